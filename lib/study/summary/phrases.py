"""Numbers, dates and models, as people write them."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from math import floor, isfinite, log10

import numpy as np

from lib.data import Timeline
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.effects.terms import Column
from lib.study.members import description
from lib.study.settings import ROUNDING

PERIODS = {
    ("second", 60): "minute",
    ("second", 3600): "hour",
    ("day", 1): "day",
    ("day", 7): "week",
    ("day", 14): "fortnight",
    ("month", 1): "month",
    ("month", 3): "quarter",
    ("month", 12): "year",
}
FEW = 3  # to name, before counting the rest
FIGURES = 3  # significant ones; no forecast is good for more
NEGLIGIBLE = 0.0095  # a smaller share would be rounded to under 1%


def precision(value: float, width: float = 0) -> int:
    """The decimal places worth giving of a value whose interval is ``width`` wide.

    That is three figures, or fewer if the interval is wide. It is more only where
    three could not tell the interval's ends apart.
    """
    width = width if isfinite(width) else 0
    size = abs(value) or width
    places = FIGURES - 1 - floor(log10(size)) if size else 0
    if width <= ROUNDING * size:
        return places
    justified = 1 - floor(log10(2 * width))
    justified += 0 < abs(value) < 10.0**-justified  # rather than call it nothing
    return max(min(places, justified), -floor(log10(width / 2)))


def number(value: float, places: int | None = None) -> str:
    """Rounded to ``places``, or else to three figures.

    Examples
    --------
    >>> number(24_312.7), number(0.04567), number(1_234_567), number(7.0)
    ('24,300', '0.0457', '1.23 million', '7')
    >>> number(24_312.7, precision(24_312.7, width=15_000))
    '24,000'
    """
    if not isfinite(value):
        return "unknown"
    own = precision(value) if places is None else places
    value = round(float(value), own)
    if abs(value) >= 1e15 or own > 9:
        return f"{value:z.3g}"
    for power, word in (12, "trillion"), (9, "billion"), (6, "million"):
        if abs(value) >= 10**power and own + power <= FIGURES:
            return f"{value / 10**power:.{max(own + power, 0)}f} {word}"
    text = f"{value:z,.{max(own, 0)}f}"
    return text.rstrip("0").rstrip(".") if places is None and own > 0 else text


def exact(value: float) -> str:
    """A value of the user's, such as a price, much as it was written."""
    return f"{value:z,.5g}" if abs(value) < 10_000 else f"{value:z,.0f}"


def money(text: str, currency: str) -> str:
    """A number with its currency, if it has one.

    Examples
    --------
    >>> money("-1,200", "£"), money("1.2 million", "EUR"), money("7", "")
    ('-£1,200', '1.2 million EUR', '7')
    """
    if currency[-1:].isalpha() or currency.endswith("."):
        return f"{text} {currency}"
    return f"-{currency}{text[1:]}" if text.startswith("-") else currency + text


def named(column: Column) -> str:
    """An input, one of its flags, or a holiday."""
    name, part = column
    if name == HOLIDAYS and part:
        return part
    return f"{name}: {part}" if part else name


def percent(share: float) -> str:
    """A share's size, whatever its sign: ``12%``, or ``under 1%``."""
    size = abs(share)
    return "under 1%" if size < NEGLIGIBLE else f"{number(round(100 * size))}%"


def percentage(share: float) -> str:
    """A share to three figures, so that two of them can be compared."""
    return f"{number(100 * share * (share > ROUNDING))}%"


def period(timeline: Timeline) -> str:
    """What one row is: a ``month``, a ``day``, or else a ``period``."""
    key = timeline.unit, timeline.step
    return "period" if timeline.days or timeline.weeks else PERIODS.get(key, "period")


def date(when: np.datetime64, timeline: Timeline) -> str:
    """A row's date, with no more in it than tells the rows apart.

    Examples
    --------
    >>> date(np.datetime64("2027-01-31"), Timeline("months", (12,), "month"))
    'Jan 2027'
    >>> date(np.datetime64("2027-01-05T09"), Timeline("hours", (), "second", 3600))
    '5 Jan 2027 09:00'
    """
    at: datetime = when.astype("M8[s]").item()
    if timeline.unit == "second":
        return f"{at.day} {at:%b %Y %H:%M}" + (
            f":{at:%S}" if timeline.step < 60 else ""
        )
    if not timeline.whole_months:
        return f"{at.day} {at:%b %Y}"
    if timeline.step == 12:
        return str(at.year)
    if timeline.step == 3 and (at.month % 3 == 0 or (at.month % 3, at.day) == (1, 1)):
        return f"Q{(at.month + 2) // 3} {at.year}"
    return f"{at:%b %Y}"


def on(when: np.datetime64, timeline: Timeline) -> str:
    """A date after its preposition: ``in Jan 2027``, or ``on 5 Jan 2027``."""
    return f"{'in' if timeline.whole_months else 'on'} {date(when, timeline)}"


def dates(run: np.ndarray, timeline: Timeline) -> str:
    """A run of dates: ``from Jan 2027 to Mar 2027``, or ``in Jan 2027``."""
    if len(run) == 1:
        week = period(timeline) == "week"
        return (
            f"in the week of {date(run[0], timeline)}" if week else on(run[0], timeline)
        )
    return f"from {date(run[0], timeline)} to {date(run[-1], timeline)}"


def does(model: str, timeline: Timeline | None, given: Collection[str] = ()) -> str:
    """What a model does, to follow its name or "which"."""
    text, season = description(model, given), re.search(r"naive \((\d+)\)", model)
    if season and timeline:
        return re.sub(
            "from the same.* day", f"{season[1]} {period(timeline)}s before", text
        )
    return text


def listed(items: Sequence[str], total: int = 0) -> str:
    """``a, b and c``, or ``a, b and 5 more`` if they are the first of a ``total``."""
    if total > len(items):
        items = [*items, f"{total - len(items):,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
