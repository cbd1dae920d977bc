"""Check the options of ``course forecast``, before anything slow is imported."""

import gc
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from lib.errors import InputError


def levels(given: list[str] | None) -> list[float] | None:
    """The percentages in ``--level``, which may be repeated or hold commas.

    Examples
    --------
    >>> levels(["50,90", "99%"])
    [50.0, 90.0, 99.0]
    """
    words = [word.strip(" %") for text in given or [] for word in text.split(",")]
    for word in words:
        if not word.replace(".", "", 1).isdecimal() or not 1 <= float(word) < 100:
            raise InputError(f"--level is a percentage such as 90, not {word!r}.")
    return list(map(float, words)) or None


def check_job(using: Path | None, training: Mapping[str, object]) -> None:
    """Require either a saved forecaster or the ``training`` options, and not both."""
    given = [option for option, value in training.items() if value]
    if using and given:
        raise InputError(
            "A saved forecaster keeps the settings that it was trained with; with "
            f"--using, leave out {' and '.join(given)}."
        )
    if not using and "--horizon" not in given:
        raise InputError("Say how many steps to forecast, as in --horizon 10.")


@contextmanager
def importing() -> Iterator[None]:
    """Import a second sooner, which is most of the time that one series takes.

    New modules are not searched for garbage. And statsforecast is told that Dask has no
    dataframes, which it would load only in case it is given one.
    """
    gc.disable()
    hidden = "dask.dataframe" not in sys.modules
    if hidden:
        sys.modules["dask.dataframe"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["dask.dataframe"]
        gc.freeze()
        gc.set_threshold(50_000)  # a study makes many objects, and few cycles
        gc.enable()
