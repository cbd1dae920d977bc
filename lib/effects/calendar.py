"""The calendar as inputs. Each counts the days of some kind in a row's period."""

from calendar import FRIDAY, SATURDAY
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from lib.data.calendars.holidays import holiday_dates
from lib.saving import Saved
from lib.seasons import occasions

CALENDAR = ""  # the input that needs no column
Periods = tuple[
    np.ndarray, np.ndarray
]  # each row's first day, and the one after its last

# The days around a holiday that may differ, counted from it: a run-up, and a lull.
WINDOWS = (-1, -1), (-3, -1), (-7, -1), (-14, -1), (-30, -1), (1, 1), (1, 3), (1, 7)
FEAST_WINDOWS = (0, 2), *WINDOWS  # with no country to give a feast's own days
FORTNIGHT = 14
LUNAR_YEAR = 354.36706  # days, in twelve mean months
EID = np.datetime64("2000-12-27")  # Eid al-Fitr; its other dates follow to a day or so
YEARS_AHEAD = 12  # for which a fit keeps the dates of holidays


@dataclass(frozen=True)
class Window(Saved):
    """The days from ``first`` to ``last`` after each of ``days``, which are sorted.

    It holds the dates, as days since 1970, since a holiday may later be renamed.

    Examples
    --------
    >>> weeks = np.array(["1970-01-01", "1970-01-08", "1970-01-15"], "M8[D]")
    >>> Window((9,), first=-3, last=-1).count((weeks, weeks + 7))
    array([1., 2., 0.])
    """

    days: tuple[int, ...]
    first: int = 0
    last: int = 0

    def count(self, periods: Periods) -> np.ndarray:
        days = np.add.outer(self.days, np.arange(self.first, self.last + 1))
        days = np.unique(days).astype("M8[D]")
        return 1.0 * (days.searchsorted(periods[1]) - days.searchsorted(periods[0]))


def counts(periods: Periods) -> dict[str, np.ndarray]:
    """Working days, days of the month and the fortnight, and feasts that move.

    Examples
    --------
    >>> months = np.arange("2024-02", "2024-05", dtype="M8[M]").astype("M8[D]")
    >>> counts((months[:-1], months[1:]))["Working days"]
    array([21., 21.])
    """
    first, last = _years(periods)
    names, start, sums = _cumulative(first // 10, last // 10)
    starts, ends = ((days - start).astype(int) for days in periods)
    return dict(zip(names, 1.0 * (sums[:, ends] - sums[:, starts]), strict=True))


def holiday_windows(country: str, periods: Periods, each: bool) -> dict[str, Window]:
    """A country's holidays all together and, with ``each``, the days around each."""
    first, last = _years(periods)
    return _holiday_windows(country, first - 1, last + YEARS_AHEAD, each)


def _years(periods: Periods) -> list[int]:
    ends = np.array([periods[0].min(), periods[1].max()])
    return (1970 + ends.astype("M8[Y]").astype(int)).tolist()


@lru_cache(maxsize=16)  # a panel's series share their decades
def _cumulative(first: int, last: int) -> tuple[list[str], np.datetime64, np.ndarray]:
    """The kinds of day, a first day, and how many of each kind precede every day."""
    years = np.array([10 * first, 10 * last + 10]) - 1970
    days = np.arange(*years.astype("M8[Y]").astype("M8[D]"))
    dates, numbers = pd.DatetimeIndex(days), days.astype(int)
    flags = occasions(dates) | {
        "Days": np.ones(len(days)),
        "Working days": dates.day_of_week <= FRIDAY,
        "Days but Sundays": dates.day_of_week <= SATURDAY,
        "Fridays and Saturdays": dates.day_of_week.isin([FRIDAY, SATURDAY]),
    }
    flags |= {f"Fortnight {n}": numbers % FORTNIGHT == n for n in range(FORTNIGHT)}
    lunar = np.arange(*((days[[0, -1]] - EID).astype(int) // LUNAR_YEAR + [0, 2]))
    feasts = {
        "Easter": numbers[flags["Easter +0"] > 0],
        "Eid": EID.astype(int) + np.round(LUNAR_YEAR * lunar).astype(int),
    }
    for name, own in feasts.items():
        for ends in FEAST_WINDOWS:
            window = Window(tuple(own), *ends)
            flags[f"{name} {ends}"] = window.count((days, days + 1))
    sums = np.cumsum(list(flags.values()), axis=1, dtype=np.int32)
    return list(flags), days[0], np.pad(sums, [(0, 0), (1, 0)])


@lru_cache(maxsize=16)
def _holiday_windows(
    country: str, first: int, last: int, each: bool
) -> dict[str, Window]:
    found = holiday_dates(country, first, last)
    every = np.unique(np.array([d for days in found.values() for d in days], "M8[D]"))
    if not len(every):
        return {}
    working = _numbers(every[np.is_busday(every)])
    windows = {
        "Holidays": Window(_numbers(every)),
        "Holidays on working days": Window(working),
        "Days before holidays": Window(_numbers(every), -1, -1),
        "Days after holidays": Window(_numbers(every), 1, 1),
    }
    for name, days in found.items() if each else ():
        own = _numbers(np.array(days, "M8[D]"))
        windows |= {f"{name} {ends} days": Window(own, *ends) for ends in WINDOWS}
    return windows


def _numbers(days: np.ndarray) -> tuple[int, ...]:
    return tuple(days.astype(int).tolist())
