"""Work out a series' timeline from its dates."""

import calendar
from dataclasses import replace

import numpy as np
import pandas as pd

from lib.data.calendars.exchanges import exchange_code, recognise
from lib.data.calendars.retail import retail_timeline
from lib.data.calendars.timeline import DAY, WEEK, Timeline
from lib.errors import InputError
from lib.options import option

MONTHS = {1: "monthly", 3: "quarterly", 6: "half-yearly", 12: "yearly"}
DAYS = {1: "daily", 7: "weekly", 14: "fortnightly"}
ROLLS = {
    None: "",
    "backward": ", or the weekday before",
    "forward": ", or the weekday after",
}


def usual_gap(index: pd.DatetimeIndex) -> float:
    """The commonest number of seconds between one row and the next."""
    return float(index.to_series().diff().mode().iloc[0].total_seconds())


def infer_timeline(
    index: pd.DatetimeIndex, market: bool = False, exchange: str | None = None
) -> Timeline:
    """The timeline that fits ``index`` best. A ``market`` closes on its holidays.

    Examples
    --------
    >>> infer_timeline(pd.date_range("2024", periods=50, freq="h")).seasons
    (24, 168)
    """
    gap = usual_gap(index)
    code = exchange_code(exchange) if exchange else None
    if gap < 1:
        raise InputError("Rows are under a second apart; average them by the second.")
    if gap <= DAY:
        return _by_day(index, round(gap), market, code)
    days = round(gap / DAY)
    if code:
        raise InputError(
            f"Rows are about {days} days apart, not one for each session; leave out "
            f"{option('exchange')}."
        )
    if 7 < days < 24 and (line := _within_months(index, days)):
        return line
    if line := retail_timeline(index):
        return line
    months = round(days / 30.44)
    fixed = days % 7 == 0 and index.day_of_week.nunique() == 1 and len(index) > 3
    if months and abs(days - months * 30.44) < 4 and not fixed:
        return _by_month(index, months)
    name = DAYS.get(days, f"every {days} days")
    if days % 7 == 0:
        weekday = int(np.bincount(index.day_of_week).argmax())
        seasons = (364 // days,) if days in (7, 14, 28) else ()
        name += f", on {calendar.day_name[weekday]}s"
        return Timeline(name, seasons, "day", days, (weekday,))
    weekdays = _open_weekdays(index)
    if weekdays != WEEK:  # such as Monday, Wednesday and Friday
        return _by_day(index, DAY, False, None)
    return Timeline(name, (), "day", days)


def smallest_step(index: pd.DatetimeIndex) -> tuple[str, int]:
    """The unit and the length of the longest step that reaches every date.

    Examples
    --------
    >>> smallest_step(pd.to_datetime(["2024-01-01", "2024-01-15", "2024-02-05"]))
    ('day', 7)
    """
    times = index.to_numpy().astype("M8[s]")
    seconds = int(np.gcd.reduce(np.diff(times).astype(int))) or 1
    if seconds % DAY:
        return "second", seconds
    days, months = times.astype("M8[D]"), times.astype("M8[M]")
    if np.ptp(days - months) == 0 or np.ptp(days - (months + 1)) == 0:
        return "month", int(np.gcd.reduce(np.diff(months).astype(int)))
    return "day", seconds // DAY if seconds % (7 * DAY) == 0 else 1


def sparse_timeline(index: pd.DatetimeIndex) -> Timeline | None:
    """The timeline of dates of which most may be absent, if they have one."""
    unit, step = smallest_step(index)
    if unit == "month":
        return _by_month(index, step if step in MONTHS else 1)
    if unit == "second" and (step < 900 or DAY % step):
        return None
    if unit == "day" and step > 1:
        weeks = pd.date_range(index[0], periods=4, freq="7D", unit="us")
        return retail_timeline(index) or infer_timeline(weeks)
    if usual_gap(index) >= 7 * DAY:  # perhaps with a few dates that a holiday moved
        line = infer_timeline(index)
        if index.isin(line.between(index[0], index[-1])).mean() >= 0.8:
            return line
    days = pd.date_range(index[0].normalize(), periods=28, unit="us")
    seen = np.unique(index.day_of_week)
    if (
        len(seen) / 7
    ) ** index.normalize().nunique() < 0.002:  # too unlikely to be chance
        days = days[days.day_of_week.isin(seen)]
    if unit == "day":
        return _by_day(days, DAY, False, None)
    # The longest stretch of the day with no row is closing time, if it is long.
    times = np.unique((index - index.normalize()).total_seconds().astype(int))
    waits = np.diff(times, append=times[0] + DAY)
    opens = times[(waits.argmax() + 1) % len(times)]
    length = DAY - waits.max() + step if waits.max() > 4 * 3600 else DAY
    slots = np.sort((opens + np.arange(0, length, step)) % DAY).astype("m8[s]")
    every = pd.DatetimeIndex(np.add.outer(days.to_numpy(), slots).ravel())
    return _by_day(every, step, False, None)


def _by_month(index: pd.DatetimeIndex, step: int) -> Timeline:
    name = MONTHS.get(step, f"every {step} months")
    seasons = (12 // step,) if step in (1, 2, 3, 4, 6) else ()
    usual = int(np.bincount(index.day).argmax())
    rules = [
        ("the first day", 1, None),
        ("the last day", 31, None),
        ("the last weekday", 31, "backward"),
        ("the first weekday", 1, "forward"),
        (f"day {usual}", usual, None),
    ]
    candidates = [
        Timeline(
            f"{name}, dated by {words} of the month",
            seasons,
            "month",
            step,
            day=day,
            roll=roll,
        )
        for words, day, roll in rules
    ]
    months = index.to_numpy().astype("M8[M]")
    return max(candidates, key=lambda line: (line.in_months(months) == index).sum())


def _within_months(index: pd.DatetimeIndex, gap: int) -> Timeline | None:
    """Two or three days of each month, unless the rows are just ``gap`` days apart."""
    if (np.diff(index.to_numpy()) // np.timedelta64(1, "D") % gap == 0).mean() > 0.9:
        return None
    seen = np.bincount(np.where(index.is_month_end, 31, index.day), minlength=32)
    commonest = np.argsort(-seen, kind="stable").tolist()
    # Weekends move some rows off their days, but those days stay the commonest.
    days = sorted(commonest[: 3 if seen[commonest[2]] > 0.75 * seen.max() else 2])
    words = [f"day {day}" if day < 31 else "the last day" for day in days]
    name = f"{'twice' if len(days) == 2 else 'three times'} a month, on "
    name += f"{', '.join(words[:-1])} and {words[-1]}"
    candidates = [
        Timeline(
            name + moved,
            (len(days), 12 * len(days)),
            "month",
            roll=roll,
            days=tuple(days),
        )
        for roll, moved in ROLLS.items()
    ]
    fits = {
        line: index.isin(line.between(*index[[0, -1]])).mean() for line in candidates
    }
    best = max(candidates, key=fits.__getitem__)
    return best if fits[best] >= 0.75 and seen[days].min() > 1 else None


def _by_day(
    index: pd.DatetimeIndex, step: int, market: bool, exchange: str | None
) -> Timeline:
    """A timeline with one row or more on each open day."""
    days = index.normalize().unique()
    weekdays = _open_weekdays(days)
    if step == DAY:
        line = Timeline("daily", (), "day", weekdays=weekdays)
        per_day = 1
    else:
        line = Timeline(_every(step), (), "second", step)
        if DAY % step:
            return line
        times = _open_times(index, step)
        per_day = len(times)
        if per_day < DAY // step:
            opens, closes = (
                f"{t // 3600:02}:{t // 60 % 60:02}" for t in times[[0, -1]]
            )
            line = replace(line, name=f"{line.name} from {opens} to {closes}")
        if per_day < DAY // step or weekdays != WEEK or exchange:
            line = replace(line, times=tuple(times), weekdays=weekdays)

    closures = market and 4 < len(weekdays) < 7
    exchange = exchange or (recognise(days) if closures else None)
    if exchange:
        open_days = f"the sessions of {exchange}"
    elif weekdays == WEEK[:5]:
        open_days = "weekdays"
    else:
        open_days = ", ".join(calendar.day_name[day] for day in weekdays)
    # Holidays are left out of a market's rows, so its weeks have no fixed length.
    seasons = {per_day} if exchange or closures else {per_day, per_day * len(weekdays)}
    if step < 300 and 3600 % step == 0:
        seasons.add(3600 // step)
    return replace(
        line,
        name=line.name + (f", on {open_days}" if exchange or weekdays != WEEK else ""),
        seasons=tuple(sorted(seasons - {1})),
        exchange=exchange,
        closures=closures and not exchange,
    )


def _open_weekdays(days: pd.DatetimeIndex) -> tuple[int, ...]:
    """The weekdays that have rows, or that the dates are too few to rule out."""
    seen = np.bincount(days.day_of_week, minlength=7)
    every_day = pd.date_range(days[0], days[-1], unit="us")
    chances = np.bincount(every_day.day_of_week, minlength=7)
    closed = (seen <= seen.max() / 10) & (chances > 1)
    if chances[5:].all() and not seen[5:].any():
        closed[5:] = True
    return tuple(np.flatnonzero(~closed).tolist())


def _open_times(index: pd.DatetimeIndex, step: int) -> np.ndarray:
    """The seconds of the day at which there are rows."""
    seconds = (index - index.normalize()).total_seconds().to_numpy().astype(int)
    times = np.arange(np.bincount(seconds % step).argmax(), DAY, step)
    seen = np.bincount(seconds, minlength=DAY)[times]
    return times[seen > seen.max() / 10] if seen.max() > 2 else times


def _every(seconds: int) -> str:
    for size, unit in [(3600, "hour"), (60, "minute"), (1, "second")]:
        if seconds % size == 0:
            count = seconds // size
            name = f"every {unit}" if count == 1 else f"every {count} {unit}s"
            break
    return "hourly" if seconds == 3600 else name
