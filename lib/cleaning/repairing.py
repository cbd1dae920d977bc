"""Run the checks in turn, and mend what they find."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from lib.cleaning.history import History, Repair, medians
from lib.cleaning.outliers import NARROW, giants, outliers, slips
from lib.cleaning.shifts import largest_shift
from lib.cleaning.stoppages import end, launch, outages
from lib.cleaning.unfinished import falls_short
from lib.seasons import day_number

FEWEST_ROWS = 6
MOST_SHIFTS = 3


def clean(
    y: pd.Series,
    season: int = 1,
    power: float = 1,
    kind: Literal["ordinary", "price", "intermittent"] = "ordinary",
    running: bool = False,
) -> tuple[np.ndarray, list[Repair]]:
    """The values to learn from, and what was changed.

    An outlier or an unfinished last period is replaced with what the rows before it
    suggest. The rows before a level shift are moved to the new level, so that their
    season is not lost. A launch is a shift from zero, and a lasting stop one to zero.
    Whatever also happened a year before or after is left alone.

    Parameters
    ----------
    season, power
        The season that the series shows, and how its noise grows; see ``warp``.
    kind
        A price's moves are real unless they are absurd and undone at once. So are a
        slow seller's orders, unless one dwarfs all the others.
    running
        The last period is known not to be over, so a smaller shortfall counts.

    Examples
    --------
    >>> months = pd.date_range("2020", periods=36, freq="MS")
    >>> sales = pd.Series(np.resize([100.0, 104, 98, 101, 97], 36), months)
    >>> sales.iloc[[11, 23, 35]] *= 3  # every December
    >>> sales.iloc[16] *= 10  # a slip
    >>> clean(sales, season=12)[1][0].row
    16
    """
    values = y.to_numpy(dtype=float, copy=True)
    if len(values) < FEWEST_ROWS or not np.ptp(values):
        return values, []
    if kind == "price":
        better = np.where(slips(values), medians(values, NARROW), values)
        return better, _differences(values, better)
    history = History(values, day_number(y.index), season, power)
    if row := end(history):
        was = values[:row][-max(12, season) :].mean()
        return np.zeros(len(values)), [Repair("shift", row, was, 0)]
    if kind == "intermittent":
        odd = giants(values)
        better = np.where(odd, np.median(values[values != 0]), values)
        return better, _differences(values, better)

    if not (row := launch(history)):
        return _mended(history, running)
    since = replace(history, y=values[row:], days=history.days[row:])
    values, repairs = _mended(since, running)
    # The first round stands in for the rows before the launch.
    level = np.median(values[: max(5, season)])
    first = values[:season] if 1 < season <= len(values) else np.array([level])
    return np.r_[first[np.arange(-row, 0) % len(first)], values], [
        Repair("shift", row, 0, level),
        *(replace(repair, row=row + repair.row) for repair in repairs),
    ]


def _mended(history: History, running: bool) -> tuple[np.ndarray, list[Repair]]:
    """Outages first, as they would hide outliers, and those would hide the rest."""
    values = history.y
    if len(values) < FEWEST_ROWS:
        return values, []
    history = history.patched(outages(history))
    odd = outliers(history)
    last = np.arange(len(values)) == len(values) - 1
    history = history.patched(odd & ~last)
    short = falls_short(history, running) and history.y[-2] <= values[-2]
    history = history.patched(last & (odd | short))
    repairs = _differences(values, history.y)
    if short:
        repairs[-1] = replace(repairs[-1], kind="unfinished")

    for _ in range(MOST_SHIFTS):
        if not (shift := largest_shift(history)):
            break
        repairs.append(shift)
        y = history.y.copy()
        if history.power and shift.was > 0:
            y[: shift.row] *= shift.now / shift.was
        else:
            y[: shift.row] += shift.now - shift.was
        history = replace(history, y=y)
    return history.y, repairs


def _differences(was: np.ndarray, now: np.ndarray) -> list[Repair]:
    rows = np.flatnonzero(was != now)
    return [Repair("outlier", int(row), was[row], now[row]) for row in rows]
