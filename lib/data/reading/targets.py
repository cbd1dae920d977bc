"""Decide whether a table's columns of numbers are many series, or one with its plan."""

import numpy as np
import pandas as pd

from lib.data.preparing.names import LABELS, meaning
from lib.data.preparing.upcoming import in_future
from lib.data.reading.columns import TELLING, candidates, listed
from lib.data.reading.numbers import are_missing
from lib.data.reading.parts import YEAR, is_part
from lib.data.reading.table import SAMPLE, key
from lib.options import option

_DRIVERS = ("price", "weather", "promotion", "input")  # as ``names`` has them
SLOW = 3  # the most that a slow seller's median may be


def find_targets(
    others: pd.DataFrame,
    values: pd.DataFrame,
    codes: np.ndarray,
    dates: pd.DatetimeIndex,
    inputs: bool | None,
    notes: list[str],
) -> tuple[list[str], dict[str, str]]:
    """The columns to forecast, and why some of the others are no series.

    ``values`` are from ``some_values``. ``inputs`` is whether any were asked for.
    """
    if "y" in others:
        return ["y"], {}
    numeric = candidates(others)
    if len(numeric) < 2:
        return numeric or list(others.columns[: others.shape[1] == 1]), {}
    labels = _labels(others, numeric, values, codes)
    numeric = [name for name in numeric if name not in labels] or numeric
    settings = _settings(others, numeric, values)
    series = [name for name in numeric if name not in settings] or numeric
    why = dict.fromkeys(labels, ", as labels of the rows")
    why |= dict.fromkeys(
        settings, ", as the values look like an input's and there is no plan"
    )
    # Among very many, some end early by chance.
    if len(series) < 2 or (len(series) > SAMPLE and not inputs):
        return series, why
    ended = _ending_early(others[numeric], codes, dates)
    later = [name for name in numeric if name not in ended]
    early = [n for n in series if n in ended and meaning(n) not in _DRIVERS]
    named = [meaning(name) for name in later]
    if early and (
        inputs
        or any(name in settings or meaning(name) in _DRIVERS for name in later)
        or ("flow" in map(meaning, early) and "flow" not in named)
        or (inputs is None and len(series) == 2 and early == series[:1])
        or _runs_into_future(others[later], dates)
        or _are_unlike(
            values.filter(early), values.filter(later), early[0] == series[0]
        )
    ):
        return early, why
    if len(early) == 1:
        notes.append(
            f"{listed(early)} ends before the others, but its values are like theirs; "
            f"if they are its plan, choose it with {option('column')}."
        )
    return series, why


def _labels(
    others: pd.DataFrame, numeric: list[str], values: pd.DataFrame, codes: np.ndarray
) -> set[str]:
    """The numbers that are a part of the date, or that only say whose rows they are."""
    lone = len(values) >= TELLING and (values.nunique() > 1).sum() == 1
    many = codes.max() > 0

    def is_label(name: str) -> bool:
        column, coded = others[name], meaning(name) in LABELS
        if YEAR.fullmatch(key(name)) or key(name) in ("weekday", "dayofweek"):
            return True
        if is_part(column):
            return True
        if many:
            return coded or column.groupby(codes).nunique().max() == 1
        if coded and name in values:  # Store may well be a series beside Online
            return values[name].is_monotonic_increasing
        return lone and column.nunique() == 1 and bool(values[name].any())

    return set(filter(is_label, numeric))


def _settings(
    others: pd.DataFrame, numeric: list[str], values: pd.DataFrame
) -> set[str]:
    """The columns that switch something on and off, such as a promotion.

    A slow seller looks much the same, so beside one of those it takes a name too.
    """

    def switches(name: str) -> bool:
        on = values[name][values[name].fillna(0) != 0]
        if _is_flag(others[name]):
            return 0 < len(on) < len(values) and len(values) >= TELLING
        few = on.nunique() <= min(5, len(on) / 3) and 1 not in on.to_numpy()
        return few and 0 < len(on) < len(values) * 2 / 3

    named = {
        name
        for name in numeric
        if (meaning(name) in _DRIVERS and _is_flag(others[name]))
        or (meaning(name) == "promotion" and (others[name] == "").any())
    }
    if values.empty:
        return named
    found = named | set(filter(switches, numeric))
    rest = values[[name for name in numeric if name not in found]].fillna(0)
    return found if (rest.quantile(0.75) > SLOW).all() else named


def _is_flag(column: pd.Series) -> bool:
    return {cell.strip() for cell in column.unique()} <= {"0", "1", "0.0", "1.0", ""}


def _are_unlike(early: pd.DataFrame, later: pd.DataFrame, first: bool) -> bool:
    """Whether ``later`` holds another sort of number than ``early``, as shops do not.

    If the early columns stand ``first``, as targets do, one of the others may be alike.
    """

    def form(column: pd.Series) -> tuple[bool, ...]:
        known = column.dropna()
        whole = not (known % 1).any()
        chance = whole * (known.value_counts(normalize=True) ** 2).sum()
        holds = (known.diff() == 0).mean() > chance + 1 / 3  # as a set price does
        return whole, (known < 0).any(), holds

    if len(early) < TELLING or later.empty:
        return False
    forms, size = {form(early[name]) for name in early}, early.abs().mean().min()
    unlike = [
        form(own) not in forms or own.max() < size / 10 for _, own in later.items()
    ]
    return all(unlike) or (first and sum(unlike) == len(unlike) - 1 > 0)


def _ending_early(
    numbers: pd.DataFrame, codes: np.ndarray, dates: pd.DatetimeIndex
) -> list[str]:
    """The columns that stop before others do. Zeros for dates to come do not count."""
    cells = numbers.to_numpy()
    filled = ~are_missing(pd.Series(cells.ravel())).reshape(cells.shape)
    ahead = in_future(dates, np.ones(len(dates), bool), [])
    flags = [ahead.any() and _is_flag(numbers[name]) for name in numbers]
    zeros = np.isin(cells[ahead], ["0", "0.0", "0.00", "0,00"]) & ~np.array(flags)
    filled[ahead] &= ~zeros
    ranks = pd.factorize(dates, sort=True)[0]
    last = pd.DataFrame(np.where(filled, ranks[:, None], -1)).groupby(codes).max()
    early = last.lt(last.max(axis=1), axis=0).mean() > 0.5
    return list(numbers.columns[early.to_numpy()])


def _runs_into_future(later: pd.DataFrame, dates: pd.DatetimeIndex) -> bool:
    ahead = in_future(dates, np.ones(len(dates), bool), [])
    return ahead.sum() > 1 and bool((later.to_numpy()[ahead] != "").any())
