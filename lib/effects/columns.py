"""The columns that the regression may choose from: of the inputs, and the calendar."""

import numpy as np
import pandas as pd

from lib.data import Timeline
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.data.calendars.holidays import period_days
from lib.effects import calendar
from lib.effects.calendar import CALENDAR, Periods, Window
from lib.effects.terms import Column, Term, shapes, values_of

Columns = dict[Column, np.ndarray]
Terms = dict[Column, Term | Window]  # how to make the columns that are not given

DAY, QUARTER = pd.Timedelta(days=1), pd.Timedelta(days=100)  # the calendar's range
MIN_SIGHTINGS = 3  # of a kind of day, unless it is yearly and the history is long
YEARLY_HISTORY = 200  # rows, beyond which one sighting of a yearly day will do
MAX_SHAPED = 12  # columns; of more, the flags of a text input get only their slopes


def evaluate(
    names: list[Column], inputs: pd.DataFrame, terms: Terms, timeline: Timeline | None
) -> Columns:
    """The values of the columns with these ``names``, for each row of ``inputs``."""
    found: Columns = {}
    dated = any(name == CALENDAR for name, _ in names)
    periods = _periods(inputs.index, timeline) if dated else None
    days = calendar.counts(periods) if periods else {}
    for name in names:
        match terms.get(name, Term(name)):
            case Window() as window if periods:
                found[name] = window.count(periods)
            case Term(column) as term:
                x = days[name[1]] if name[0] == CALENDAR else values_of(inputs, column)
                found[name] = term.of(x)
    return found


def terms_to_try(
    inputs: pd.DataFrame, timeline: Timeline | None, country: str | None
) -> Terms:
    """The other shapes of the inputs, and the days around the holidays."""
    own = [column for column in inputs if column[0] != HOLIDAYS]
    if len(own) > MAX_SHAPED:
        own = [column for column in own if not column[1]]
    terms: Terms = {
        term.key: term for name in own for term in shapes(name, inputs[name].to_numpy())
    }
    if country and (gap := spacing(dates := inputs.index)) < QUARTER:
        periods = _periods(dates, timeline)
        windows = calendar.holiday_windows(country, periods, each=gap >= DAY)
        days = {(CALENDAR, n): window.count(periods) for n, window in windows.items()}
        seen = often_seen(days, dates, np.ones(len(dates), bool))
        terms |= {name: windows[name[1]] for name in seen}
    return terms


def of_calendar(
    dates: pd.DatetimeIndex, timeline: Timeline | None, used: np.ndarray
) -> Columns:
    """The calendar's own columns, for rows from a day to a quarter apart."""
    gap = spacing(dates)
    if not DAY <= gap < QUARTER or (gap.days > 1 and not timeline):
        return {}
    counts = calendar.counts(_periods(dates, timeline))
    return often_seen({(CALENDAR, n): x for n, x in counts.items()}, dates, used)


def often_seen(days: Columns, dates: pd.DatetimeIndex, used: np.ndarray) -> Columns:
    """Those kinds of day that have come often enough in the rows ``used``."""
    if not days or not used.any():
        return {}
    X = np.array(list(days.values()))[:, used]
    seen = sightings(X)
    enough = seen >= MIN_SIGHTINGS
    if len(dates) > YEARLY_HISTORY and spacing(dates).days <= 1:
        enough |= (seen > 0) & (np.count_nonzero(X, axis=1) == seen)
    return {name: days[name] for name, ok in zip(days, enough, strict=True) if ok}


def _periods(dates: pd.DatetimeIndex, timeline: Timeline | None) -> Periods:
    days = dates.to_numpy().astype("M8[D]")
    return period_days(timeline, dates) if timeline else (days, days + 1)


def sightings(counts: np.ndarray) -> np.ndarray:
    """How many runs of rows have other than the usual count, along the last axis."""
    unusual = counts != np.median(counts, axis=-1, keepdims=True)
    return unusual[..., 0] + (unusual[..., 1:] > unusual[..., :-1]).sum(axis=-1)


def spacing(dates: pd.DatetimeIndex) -> pd.Timedelta:
    """The mean time from one row to the next."""
    return (dates[-1] - dates[0]) / max(len(dates) - 1, 1)
