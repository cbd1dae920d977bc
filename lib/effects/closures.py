"""Explain a series' zeros: by flags such as Open, and by the calendar."""

import numpy as np
import pandas as pd

from lib.cleaning.measures import SIGNIFICANCE, zero_probability
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.effects.terms import Column
from lib.seasons import MONTHS, WEEK, YEAR, day_number


def slots(dates: pd.DatetimeIndex, monthly: bool) -> np.ndarray:
    """Each date's month, or else its minute of the week."""
    if monthly:
        return dates.to_numpy().astype("M8[M]").astype(int) % MONTHS
    return dates.to_numpy().astype("M8[m]").astype(int) % (WEEK * 24 * 60)


def _always_zero(these: np.ndarray, others: np.ndarray) -> bool:
    """Whether ``these`` rows are all zero, and too many for that to be chance."""
    if not len(these) or not len(others) or not these.all():
        return False
    return bool(zero_probability(others) ** len(these) < SIGNIFICANCE)


def closers(inputs: pd.DataFrame, zero: np.ndarray) -> dict[Column, float]:
    """The flags that mean closed, each with the value at which nothing was sold."""
    found = {}
    for column in inputs if zero.any() else ():
        x = inputs[column].to_numpy()
        for value in (0.0, 1.0) if np.isin(x, (0, 1)).all() else ():
            if _always_zero(zero[x == value], zero[x != value]):
                found[column] = value
    return found


RECENT_CYCLES = 4, 12  # tried as well as the whole history, since opening hours change
ROWS_PER_ZERO = 5  # where other zeros come this often, only the whole history counts


def closed_slots(zero: np.ndarray, slot: np.ndarray) -> list[int]:
    """The times of the week, or the months, that have lately always been zero."""
    found: set[int] = set()
    for cycles in (*RECENT_CYCLES, len(zero)) if zero.any() else ():
        recent = pd.Series(zero).groupby(slot).tail(cycles)
        groups = recent.groupby(slot[recent.index])
        closed = groups.all() & (groups.size() > 1)
        others = recent[~closed[slot[recent.index]].to_numpy()].to_numpy()
        if cycles == len(zero) or others.sum() < len(others) / ROWS_PER_ZERO:
            for candidate, count in groups.size()[closed].items():
                if _always_zero(np.ones(count, bool), others):
                    found.add(int(candidate))
    return sorted(found)


DATE_SIGNIFICANCE = 0.02 / YEAR  # every date is tested, so Bonferroni's correction


def closed_dates(zero: np.ndarray, dates: pd.DatetimeIndex) -> tuple[int, ...]:
    """The days of the year that have been zero in every year, and in more than one."""
    if not zero.any():
        return ()
    by_day = pd.Series(zero).groupby(day_number(dates)).all()
    # A row, such as a week, covers the days of the year around its date.
    span = round(np.median(np.diff(by_day.index))) if len(by_day) > 1 else 1
    covered = (by_day.index.to_numpy()[:, None] + np.arange(span) - span // 2) % YEAR
    years = np.bincount(covered.ravel(), minlength=YEAR)
    closed = (years > 1) & ~np.isin(np.arange(YEAR), covered[~by_day.to_numpy()])
    others = by_day.to_numpy()[~closed[covered[:, span // 2]]]
    p_values = zero_probability(others) ** years
    return tuple(np.flatnonzero(closed & (p_values < DATE_SIGNIFICANCE)).tolist())


def unseen_closers(
    inputs: pd.DataFrame, found: dict[Column, float]
) -> dict[Column, float]:
    """If most holidays have meant closed, so do those yet to fall on an open day.

    ``inputs`` are those of the days that nothing else has closed.
    """
    holidays = [column for column in inputs if column[0] == HOLIDAYS]
    closing = [column for column in holidays if column in found]
    unseen = [column for column in holidays if not inputs[column].any()]
    mostly = len(closing) > max(1, (len(holidays) - len(unseen)) / 2)
    return dict.fromkeys(unseen, 1.0) if mostly else {}
