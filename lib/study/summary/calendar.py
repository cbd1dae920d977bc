"""The calendar's effects on a series, and the times at which it is closed, in words."""

import re
from calendar import day_name, month_name
from functools import cache

import numpy as np
import pandas as pd

from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.effects import Effects, slots
from lib.effects.calendar import CALENDAR
from lib.effects.terms import Column
from lib.seasons import YEAR, day_number
from lib.study.summary.phrases import FEW, listed, named, period
from lib.study.summary.series import SeriesSummary

ALL_HOLIDAYS = "Holidays", "Holidays on working days"
# For each pattern of a term's name, its words. The first that matches is used.
TERMS = {
    r"Day (\d+)": r"day \1 of the month",
    r"Last (\w+)": r"the last \1 of the month",
    r"First (\w+)": r"the first \1 of the month",
    r"Days": "the number of days",
    r"Working days": "the number of working days",
    r"Days but Sundays": "the number of days other than Sundays",
    r"Fridays and Saturdays": "the number of Fridays and Saturdays",
    r"Fortnight \d+": "a two-week cycle",
    r"Days (\w+) holidays": r"the day \1 a public holiday",
    r"(Easter) [+-]\d|(.+) \(0, \d+\)": r"\1\2",
    r"(.+) \(-\d+, -\d+\)( days)?": r"the run-up to \1",
    r"(.+) \(\d+, \d+\)( days)?": r"the time just after \1",
}
A_YEAR = pd.date_range("2001-01-01", "2001-12-31")


def terms(effects: Effects) -> list[str]:
    """What in the calendar has an effect, apart from the holidays themselves."""
    parts = (part for name, part in effects.slopes if name == CALENDAR)
    return list(dict.fromkeys(term(part) for part in parts if part not in ALL_HOLIDAYS))


@cache
def term(name: str) -> str:
    """A term of the calendar, in words.

    Examples
    --------
    >>> term("Easter (-7, -1)"), term("Fortnight 4"), term("Black Friday")
    ('the run-up to Easter', 'a two-week cycle', 'Black Friday')
    """
    for pattern, words in TERMS.items():
        if match := re.fullmatch(pattern, name):
            return match.expand(words)
    return name


def closures(summary: SeriesSummary) -> list[str]:
    """When it is taken to be closed, as in ``on Sundays`` or ``when Open is 0``."""
    effects = summary.effects
    if effects.monthly:
        found = [f"in {month_name[month + 1]}" for month in effects.closed]
    else:
        found = _in_the_week(summary) if effects.closed else []
    if effects.closed_dates:
        days = A_YEAR[np.isin(day_number(A_YEAR) % YEAR, effects.closed_dates)]
        some = [f"{day.day} {day:%b}" for day in days[:FEW]]
        found.append(f"each year on {listed(some, len(days))}")
    closers = sorted(effects.closers.items(), key=lambda item: item[0][0] == HOLIDAYS)
    return found + [_closer(*item) for item in closers]


def _in_the_week(summary: SeriesSummary) -> list[str]:
    """Whole days by name, and any other times by their number."""
    closed, dates = summary.effects.closed, pd.DatetimeIndex(summary.history["ds"])
    shut = np.isin(slots(dates, monthly=False), closed)
    days = sorted({*dates.day_of_week[shut]} - {*dates.day_of_week[~shut]})
    found = [f"on {day_name[day]}s" for day in days]
    if rest := len({*slots(dates[shut & ~dates.day_of_week.isin(days)], False)}):
        other = "other " if days else ""
        found.append(f"for {rest:,} {other}{period(summary.timeline)}s of each week")
    return found


def _closer(column: Column, value: float) -> str:
    name, part = column
    if name in (CALENDAR, HOLIDAYS):
        day = term(part) if name == CALENDAR else part or "public holidays"
        return f"{'on' if value else 'except on'} {day}"
    if part:
        return f"when {name} is {'' if value else 'not '}{part}"
    return f"when {named(column)} is {'yes (1)' if value else 'no (0)'}"
