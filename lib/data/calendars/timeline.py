"""The dates on which a series has values, in the past and in the future."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lib.checks import check_count, label
from lib.data.calendars.exchanges import sessions
from lib.errors import InputError
from lib.saving import Saved

DAY = 86_400
SECONDS = {"second": 1, "day": DAY, "month": 31 * DAY}
WEEK = (0, 1, 2, 3, 4, 5, 6)
MAX_STEPS = 5_000_000


@dataclass(frozen=True)
class Timeline(Saved):
    """A regular calendar on the local clock. Its fields are plain, to save as JSON.

    Chapter 11 shows why every date needs a row.

    Attributes
    ----------
    name
        The calendar in words.
    seasons
        Lengths in rows of the seasons worth trying, ascending. There may be none.
    unit, step
        Rows are ``step`` of ``second``, ``day`` or ``month`` apart.
    weekdays
        The days that have rows, with Monday as 0.
    times
        Opening hours, as the second of the day of each row. Empty if always open.
    day, roll
        The day of the month, where 31 is the last, and whether one that falls on a
        weekend moves ``forward`` or ``backward``.
    exchange
        The exchange whose sessions are the days that have rows.
    closures
        Whether a day without rows is a market holiday rather than a gap.
    days
        The days of the month, in place of ``day``, where each month has several rows.
    weeks, start, leaps
        A retail calendar, whose months are periods of whole weeks: the weeks from each
        date to the next, in turn from the ISO date ``start``, and the numbers of the
        dates that a 53rd week precedes. ``day`` is 31 if a date ends its period.

    Examples
    --------
    >>> month_ends = Timeline("month ends", (12,), "month", day=31)
    >>> month_ends.after("2024-01-31", 2).strftime("%d %b").tolist()
    ['29 Feb', '31 Mar']
    """

    name: str
    seasons: tuple[int, ...]
    unit: str
    step: int = 1
    weekdays: tuple[int, ...] = WEEK
    times: tuple[int, ...] = ()
    day: int | None = None
    roll: str | None = None
    exchange: str | None = None
    closures: bool = False
    days: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    start: str | None = None
    leaps: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        # JSON gives lists.
        for field in ("seasons", "weekdays", "times", "days", "weeks", "leaps"):
            object.__setattr__(self, field, tuple(map(int, getattr(self, field))))
        check_count(step=self.step)
        if self.unit not in SECONDS or not set(self.weekdays) & set(WEEK):
            raise InputError(f"The timeline {self.name!r} has no unit or no weekdays.")

    @property
    def whole_months(self) -> bool:
        """Whether each row stands for one calendar month, or for several."""
        return self.unit == "month" and not self.days and not self.weeks

    def after(self, last: pd.Timestamp | str, count: int) -> pd.DatetimeIndex:
        """The next ``count`` dates after ``last``."""
        check_count(count=count)
        last = pd.Timestamp(last).tz_localize(None).as_unit("us")
        span = count * self.step * SECONDS[self.unit]
        while True:
            dates = self.between(last, last + np.timedelta64(span, "s"))
            dates = dates[dates > last]
            if len(dates) >= count:
                return dates[:count]
            span += span // 2 + 1

    def between(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        """Every date from ``first`` to ``last``, counting steps from ``first``."""
        # Nanoseconds, the default in pandas 2, reach only from 1677 to 2262.
        first, last = first.as_unit("us"), last.as_unit("us")
        days = (last - first).total_seconds() / DAY
        steps = days * (len(self.times) or DAY / (self.step * SECONDS[self.unit]))
        if steps > MAX_STEPS:
            raise InputError(
                f"From {label(first)} to {label(last)} is over the limit of "
                f"{MAX_STEPS:,} steps; check those dates, or use a shorter stretch."
            )
        if self.weeks:
            since = np.array([first, last], "M8[D]") - np.datetime64(self.start)
            low, high = since.astype(int) * 12 // 364
            spare = len(self.leaps) + 2
            periods = np.arange(low - spare, high + spare)
            dates = pd.DatetimeIndex(self.in_periods(periods).astype("M8[us]"))
        elif self.unit == "month":
            ends = np.array([first, last], dtype="M8[M]")
            # A date that a weekend moves may cross into another month.
            months = np.arange(ends[0] - self.step, ends[1] + 2, self.step)
            dates = self.in_months(months)
        elif self.unit == "second" and not self.times:
            dates = pd.date_range(first, last, freq=f"{self.step}s", unit="us")
        else:
            dates = self._days(first.normalize(), last.normalize())
            if self.times:
                times = np.array(self.times, dtype="m8[s]")
                dates = pd.DatetimeIndex(np.add.outer(dates.to_numpy(), times).ravel())
        return dates[(dates >= first) & (dates <= last)].as_unit("us")

    def in_months(self, months: np.ndarray) -> pd.DatetimeIndex:
        """The date that stands for each of ``months``, or one for each of ``days``."""
        months = months[:, None]
        days = months.astype("M8[D]") + (np.array(self.days or [self.day or 1]) - 1)
        days = np.minimum(days, (months + 1).astype("M8[D]") - 1).ravel()
        if self.roll:
            forward = self.roll == "forward"
            days = np.busday_offset(days, 0, "forward" if forward else "backward")
        return pd.DatetimeIndex(days.astype("M8[us]"))

    def in_periods(self, periods: np.ndarray) -> np.ndarray:
        """The day for each of a retail calendar's ``periods``. ``start`` is 0."""
        quarters, rest = np.divmod(periods, len(self.weeks))
        weeks = quarters * sum(self.weeks) + np.cumsum([0, *self.weeks])[rest]
        leaps = np.array(self.leaps, int)
        weeks += leaps.searchsorted(periods, "right") - leaps.searchsorted(0, "right")
        return np.datetime64(self.start, "D") + 7 * weeks

    def _days(self, first: pd.Timestamp, last: pd.Timestamp) -> pd.DatetimeIndex:
        if self.exchange:
            return sessions(self.exchange, first, last)
        step = self.step if self.unit == "day" else 1
        days = pd.date_range(first, last, freq=f"{step}D", unit="us")
        return days[days.day_of_week.isin(self.weekdays)]
