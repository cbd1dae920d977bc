"""Recognise a retail calendar: twelve periods a year, of 4, 4 and 5 weeks in turn.

4-5-4 and 5-4-4 are the same cycle, begun at another period. A year of 52 weeks is a day
or two short, so every five or six years one period takes a 53rd week.
"""

import calendar
from dataclasses import replace

import numpy as np
import pandas as pd

from lib.data.calendars.timeline import Timeline

PATTERNS = ((4, 4, 5), (4, 5, 4), (5, 4, 4))
FEWEST = 7  # rows, to see the pattern twice
LEAPS_APART = 48  # periods, at the least, from one 53rd week to the next
YEARS = 60  # each way, for which the rule for the 53rd week is worked out
FRIDAY, SATURDAY, SUNDAY = 4, 5, 6
# A year usually ends on the weekday nearest to a month's end, or on the month's last
# such weekday. These are the earliest days, counted from the 1st, for that end and for
# the start that follows it.
USUAL_ENDS, USUAL_STARTS = (-4, -7), (-3, -6)


def retail_timeline(index: pd.DatetimeIndex) -> Timeline | None:
    """The retail calendar that ``index`` follows, if any. It may lack some periods.

    Examples
    --------
    >>> weeks = np.cumsum([0, 4, 5, 4, 4, 5, 4]).astype("m8[W]")
    >>> line = retail_timeline(pd.DatetimeIndex(np.datetime64("2024-02-04") + weeks))
    >>> line.after("2024-08-04", 2).astype(str).tolist()
    ['2024-09-01', '2024-10-06']
    """
    seen = np.bincount(index.day_of_week)
    if len(index) < FEWEST or seen.max() < 0.8 * len(index):  # holidays may move a few
        return None
    weekday = int(seen.argmax())
    days = index.to_numpy().astype("M8[D]")
    days = np.busday_offset(days - 3, 0, "forward", np.arange(7) == weekday)
    waits = np.diff(days).astype(int) // 7
    steps = np.rint(waits * 12 / 52).astype(int)
    if steps.min() < 1 or np.median(steps) > 1:
        return None
    periods = np.r_[0, steps.cumsum()]
    for weeks in PATTERNS:
        line = Timeline("", (12,), "month", weeks=weeks, start=str(days[0]))
        extra = waits - np.diff(line.in_periods(periods)).astype(int) // 7
        leaps = periods[1:][extra == 1]
        if set(extra) <= {0, 1} and (np.diff(leaps) >= LEAPS_APART).all():
            return _completed(replace(line, leaps=tuple(leaps)), periods, weekday)
    return None


def _completed(line: Timeline, periods: np.ndarray, weekday: int) -> Timeline:
    """``line`` with its name, and with the 53rd weeks of the rule that fits its own."""
    ending = weekday in (FRIDAY, SATURDAY)
    rules = _rules(line, periods, weekday) if line.leaps else {}
    words = ", and no more 53rd weeks" if line.leaps else ", with no 53rd week"
    if rules:
        usual = USUAL_ENDS if ending else USUAL_STARTS
        earliest = max(rules, key=lambda day: (day in usual, day in USUAL_ENDS))
        ending |= weekday == SUNDAY and earliest in USUAL_ENDS
        line, words = rules[earliest], ", with a 53rd week every five or six years"
    first, second, third = np.roll(line.weeks, int(ending))
    name = (
        f"retail periods of {first}, {second} and {third} weeks that "
        f"{'end' if ending else 'start'} on {calendar.day_name[weekday]}s{words}"
    )
    return replace(line, name=name, day=31 if ending else 1)


def _rules(line: Timeline, periods: np.ndarray, weekday: int) -> dict[int, Timeline]:
    """The calendars that fit ``periods``, by the earliest day on which a year turns.

    The year turns on ``weekday``, within the same seven days each year. After a 53rd
    week it does so on the last of them or, after a 29 February, perhaps the one before.
    """
    turn = line.in_periods(np.array(line.leaps[-1]))
    month = (turn + 15).astype("M8[M]")
    years = np.arange(-YEARS, YEARS)
    firsts = (month + 12 * years).astype("M8[D]")
    found = {}
    for earliest in (turn - firsts[YEARS]).astype(int) - np.array([6, 5]):
        turns = np.busday_offset(
            firsts + earliest, 0, "forward", np.arange(7) == weekday
        )
        long = years[1:][np.diff(turns).astype(int) > 52 * 7]
        ruled = replace(line, leaps=tuple(line.leaps[-1] + 12 * long))
        if (ruled.in_periods(periods) == line.in_periods(periods)).all():
            found[int(earliest)] = ruled
    return found
