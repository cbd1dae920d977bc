"""Explain a series' zeros: by flags such as Open, and by the calendar."""

import numpy as np
import pandas as pd
from scipy import special

from lib.cleaning.measures import SIGNIFICANCE, zero_probability
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.effects.calendar import CALENDAR
from lib.effects.columns import often_seen, spacing
from lib.effects.terms import Column
from lib.seasons import MONTHS, WEEK, YEAR, day_number, occasions

MONTHLY_ABOVE = pd.Timedelta(days=27)  # between rows: just under the shortest month


def explain(
    zero: np.ndarray, inputs: pd.DataFrame
) -> tuple[dict[Column, float], list[int], tuple[int, ...]]:
    """The flags, the ``slots`` and the days of the year that mean closed."""
    dates, found = inputs.index, closers(inputs, zero)
    is_open, monthly = np.ones(len(zero), bool), is_monthly(dates)
    for column, value in found.items():
        is_open &= inputs[column].to_numpy() != value
    slot = slots(dates, monthly)
    closed = closed_slots(zero[is_open], slot[is_open])
    is_open &= ~np.isin(slot, closed)
    yearly = () if monthly else closed_dates(zero[is_open], dates[is_open])
    is_open &= ~np.isin(day_number(dates) % YEAR, yearly)
    flags = inputs
    if spacing(dates).days == 1:
        days = {(CALENDAR, n): 1.0 * x for n, x in occasions(dates).items()}
        flags = pd.DataFrame(dict(inputs) | often_seen(days, dates, is_open), dates)
    # A rare flag shows only once the closed days are out.
    found |= closers(flags[is_open], zero[is_open])
    return found | holiday_closers(inputs[is_open], zero[is_open]), closed, yearly


def is_monthly(dates: pd.DatetimeIndex) -> bool:
    """Whether the rows are a month apart, or more."""
    return spacing(dates) > MONTHLY_ABOVE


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


def holiday_closers(inputs: pd.DataFrame, zero: np.ndarray) -> dict[Column, float]:
    """The holidays that mean closed, judged all at once, as each may be seen only once.

    The rows are those that nothing else has closed. If most holidays have meant closed,
    so do those that are yet to fall on such a row.
    """
    flags = {c: inputs[c].to_numpy() > 0 for c in inputs if c[0] == HOLIDAYS}
    off = np.any([np.zeros(len(zero), bool), *flags.values()], axis=0)
    chance = special.bdtrc(zero[off].sum() - 1, off.sum(), zero_probability(zero[~off]))
    if chance >= SIGNIFICANCE:
        return {}
    seen = {column: zero[flag].all() for column, flag in flags.items() if flag.any()}
    mostly = sum(seen.values()) > max(1, len(seen) / 2)
    return {column: 1.0 for column in flags if seen.get(column, mostly)}
