"""Run the checks in turn, and repair what they find."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from lib.cleaning.episodes import without_episodes
from lib.cleaning.history import START_ROWS, History, Repair
from lib.cleaning.measures import rolling_median
from lib.cleaning.outliers import WINDOW, order_outliers, outliers, price_outliers
from lib.cleaning.shifts import largest_shift
from lib.cleaning.stoppages import end_row, launch_row, outages
from lib.cleaning.unfinished import falls_short
from lib.seasons import day_number

MIN_ROWS = 6  # in fewer, nothing can be called unusual
MAX_SHIFTS = 3  # that are repaired in one series, the largest first
END_ROWS = 12  # whose mean is reported as the level before an end; a cycle if longer


def clean(
    y: pd.Series,
    season: int = 1,
    power: float = 1,
    kind: Literal["ordinary", "price", "intermittent"] = "ordinary",
    running: bool = False,
) -> tuple[np.ndarray, list[Repair]]:
    """The values to learn from, and what was changed.

    An outlier or a low last value is replaced with what the rows before it suggest, and
    a passing surge or slump with what the other years do. The rows before a level shift
    are moved to the new level, so that their season is not lost. A launch is a shift
    from zero, and a lasting stop one to zero. Whatever also happened a year before or
    after is left alone.

    Parameters
    ----------
    season, power
        The season that the series shows, and how its noise grows; see ``warp``.
    kind
        A price's moves are kept, unless one is several times its neighbours. An
        intermittent series' orders are kept, unless one is many times all the others.
    running
        The last period is known not to be over. A smaller shortfall then counts, and is
        called unfinished; otherwise a low last value is an outlier.

    Examples
    --------
    >>> months = pd.date_range("2020", periods=36, freq="MS")
    >>> sales = pd.Series(np.resize([100.0, 104, 98, 101, 97], 36), months)
    >>> sales.iloc[[11, 23, 35]] *= 3  # every December
    >>> sales.iloc[16] *= 10  # a typo
    >>> clean(sales, season=12)[1][0].row
    16
    """
    values = y.to_numpy(dtype=float, copy=True)
    if len(values) < MIN_ROWS or not np.ptp(values):
        return values, []
    if kind == "price":
        medians = rolling_median(values, WINDOW)
        repaired = np.where(price_outliers(values), medians, values)
        return repaired, _outlier_repairs(values, repaired)
    history = History(values, day_number(y.index), season, power)
    if row := end_row(history):
        was = values[:row][-max(END_ROWS, season) :].mean()
        return np.zeros(len(values)), [Repair("shift", row, was, 0)]
    if kind == "intermittent":
        usual_order = np.median(values[values != 0])
        repaired = np.where(order_outliers(values), usual_order, values)
        return repaired, _outlier_repairs(values, repaired)

    if not (row := launch_row(history)):
        return _repaired(history, running)
    since = replace(history, y=values[row:], days=history.days[row:])
    values, repairs = _repaired(since, running)
    # The first cycle stands in for the rows before the launch.
    level = np.median(values[: max(START_ROWS, season)])
    first = values[:season] if 1 < season <= len(values) else np.array([level])
    return np.r_[first[np.arange(-row, 0) % len(first)], values], [
        Repair("shift", row, 0, level),
        *(replace(repair, row=row + repair.row) for repair in repairs),
    ]


def _repaired(
    history: History, period_incomplete: bool
) -> tuple[np.ndarray, list[Repair]]:
    """Outages first, as they would hide outliers, and those would hide the rest."""
    values = history.y
    if len(values) < MIN_ROWS:
        return values, []
    history = history.imputed(outages(history))
    history = without_episodes(history)
    is_outlier = outliers(history)
    last = np.arange(len(values)) == len(values) - 1
    history = history.imputed(is_outlier & ~last)
    # If the row before was raised by a repair, the last one continues a dip.
    short = falls_short(history, period_incomplete) and history.y[-2] <= values[-2]
    history = history.imputed(last & (is_outlier | short))
    repairs = _outlier_repairs(values, history.y)
    if short and period_incomplete:
        repairs[-1] = replace(repairs[-1], kind="unfinished")

    for _ in range(MAX_SHIFTS):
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


def _outlier_repairs(was: np.ndarray, now: np.ndarray) -> list[Repair]:
    rows = np.flatnonzero(was != now)
    return [Repair("outlier", int(row), was[row], now[row]) for row in rows]


# The usual range of a series: between these quantiles, and this share beyond them.
EXTREME, RANGE_MARGIN = 0.005, 0.3


def with_outliers(cleaned: np.ndarray, repairs: list[Repair]) -> np.ndarray:
    """Put back the outliers that are odd only for their time, and so are no typos."""
    if not (outliers := [repair for repair in repairs if repair.kind == "outlier"]):
        return cleaned
    values, ends = cleaned.copy(), np.quantile(cleaned, [EXTREME, 1 - EXTREME])
    low, high = ends + RANGE_MARGIN * np.abs(ends) * [-1, 1]
    for repair in (repair for repair in outliers if low <= repair.was <= high):
        values[repair.row] += repair.was - repair.now
    return values
