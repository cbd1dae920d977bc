"""``course challenge make``: turn a teacher's file into a problem for a class."""

import json
import re
from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Any

import pandas as pd

from lib.challenge import losses, rungs
from lib.challenge.problem import DATA, LADDER, SETTINGS, Problem, store, when
from lib.checks import counted
from lib.course.challenge import starter
from lib.course.exercises import notebooks
from lib.data import Prepared, Table, prepare_all
from lib.data.preparing.long import UNNAMED
from lib.errors import InputError
from lib.evaluation import verdict
from lib.files import drafting
from lib.study.summary.phrases import FEW, listed

HANDOUT, KEEP = "handout", "keep"
SHARE = 0.2  # of the dates, for each period
MOST_ORIGINS, FEWEST_ORIGINS = 100, 10  # of a period, if it has the room
FORECASTS = 2000  # series times origins, beyond which a period has the fewest origins
FEWEST_ROWS = 12  # of history
MOST_SERIES = 500


def check_folder(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists; give --out a new folder.")


def make(
    table: Table,
    horizon: int,
    out: Path,
    seconds: float,
    say: Callable[[str], None],
    **options: Any,
) -> None:
    """Write both folders, or neither. ``options`` are for ``prepare_all``."""
    # A plan only shows which columns are inputs, so one step of it is enough.
    readied = prepare_all(table.data, 1, **options)
    for line in [*table.left_out, *table.notes, *readied.notes]:
        say(line)
    for name, why in (table.failed | readied.failed).items():
        say(f"Left out {name}: {why}")
    longest = max(readied.series.values(), key=lambda own: len(own.series))
    dates = longest.series.index
    length = max(horizon, round(SHARE * len(dates)))
    if len(dates) - 2 * length < max(FEWEST_ROWS, horizon + 1):
        raise InputError(
            f"{counted(len(dates), 'row')} leave too little history before two periods "
            f"of {length:,}; give a shorter --horizon, or a longer file."
        )
    series = _covering(readied.series, dates[-2 * length - FEWEST_ROWS :], say)
    if len(series) > MOST_SERIES:
        raise InputError(
            f"A challenge takes up to {MOST_SERIES} series, and the file has "
            f"{len(series):,}; keep some of them."
        )
    wanted = min(max(FORECASTS // len(series), FEWEST_ORIGINS), MOST_ORIGINS)
    # Forecasts overlap only if there would be too few otherwise.
    every = horizon * ceil(length / horizon / wanted)
    every = min(every, max((length - horizon) // (FEWEST_ORIGINS - 1), 1))
    rows = _rows(series)
    subject = "the series" if table.column.lower() in UNNAMED else _text(table.column)
    settings = {
        "title": f"Forecast {subject}",
        "brief": _brief(subject, horizon, rows, longest.timeline.name),
        "unit": table.column,
        "horizon": horizon,
        "every": every,
        "seasons": [
            s for s in longest.timeline.seasons if 2 * s < len(dates) - 2 * length
        ],
        "practice": str(dates[-2 * length]),
        "final": str(dates[-length]),
        "seconds": seconds,
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    with drafting(out, out.parent) as draft:
        kept = _write(draft / KEEP, settings, rows)
        ladder, about = rungs.ladder(kept, say)
        store(ladder, draft / KEEP / LADDER)
        handout = _write(
            draft / HANDOUT, settings, rows[rows.index < kept.start("final")]
        )
        store(kept.ladder("practice"), draft / HANDOUT / LADDER)
        notebooks.hand_out(starter.notebook(handout), draft / HANDOUT / "entry.py")
        lines = _findings(kept, about)
        check_folder(out)
        draft.rename(out)
    print(*lines, sep="\n")
    print(f"Hand out {out / HANDOUT}, and keep {out / KEEP} to yourself.")


def _brief(subject: str, horizon: int, rows: pd.DataFrame, calendar: str) -> str:
    inputs = [_text(name) for name in rows if name not in ("unique_id", "y")]
    text = (
        f"Forecast {subject}, which is the column `y`, {counted(horizon, 'step')} ahead"
    )
    if "unique_id" in rows:
        text += f", for each of {rows['unique_id'].nunique()} series"
    known = f"You know {listed(inputs)} in advance" if inputs else "There are no inputs"
    return f"{text}. The calendar is {calendar}. {known}."


def _covering(
    series: dict[Any, Prepared], dates: pd.Index, say: Callable[[str], None]
) -> dict[Any, Prepared]:
    """Those that have all of these dates, and no others among them."""
    kept = {
        n: own
        for n, own in series.items()
        if own.series.index[-len(dates) :].equals(dates)
    }
    if others := [str(name) for name in series if name not in kept]:
        say(
            f"Left out {listed(others[:FEW], len(others))}, for not running from "
            f"{when(dates[0])} to {when(dates[-1])} on the longest series' dates."
        )
    return kept


def _rows(series: dict[Any, Prepared]) -> pd.DataFrame:
    """The long table, in which ``y`` is blank where it had to be filled."""
    frames = {}
    for name, own in series.items():
        inputs = own.inputs.iloc[: len(own.series)]
        labels = [": ".join(filter(None, column)) for column in inputs]
        y = own.series.mask(own.filled).to_frame("y")
        frames[str(name)] = y.join(inputs.set_axis(labels, axis=1)) if labels else y
    rows = pd.concat(frames, names=["unique_id", "ds"])
    # A series that lacks an input, or one of its values, has 0 for it.
    rows = rows.fillna(dict.fromkeys(rows.columns.drop("y"), 0))
    return rows.reset_index("unique_id", drop=len(series) == 1)


def _write(folder: Path, settings: dict[str, Any], rows: pd.DataFrame) -> Problem:
    folder.mkdir(parents=True)
    # These values are the same in JSON as in TOML, which also escapes DEL.
    lines = [
        f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in settings.items()
    ]
    (folder / SETTINGS).write_text("".join(lines).replace("\x7f", r"\u007f"), "utf-8")
    rows.to_csv(folder / DATA, lineterminator="\n")
    return Problem.read(folder)


def _findings(problem: Problem, about: pd.DataFrame) -> list[str]:
    """The practice ladder, and a warning if the final period can tell nothing apart."""
    errors = losses.means(losses.absolute(problem, problem.ladder("practice")))
    ladder = errors.to_frame(losses.names(problem)[0]).join(about["method"])
    origins = problem.origins("final")
    lines = [
        f"The practice period starts at {when(problem.start('practice'))}, and the "
        f"final one at {when(problem.start('final'))}. Each has "
        f"{counted(len(origins), 'origin')}. In practice:",
        ladder.to_string(float_format="{:,.4g}".format),
    ]
    final = problem.ladder("final").assign(other=0.0)
    if not verdict(final, "other", [errors.index[0]]).over:
        lines.append(
            "There are too few separate forecasts to test a lead, so all the entries "
            "will be shown as tied. A shorter --horizon or a longer file would help."
        )
    return lines


def _text(name: str) -> str:
    """For a notebook's Markdown, in which a column's name must stay as it is."""
    return re.sub(r"([^\w ])", r"\\\1", " ".join(name.split()))
