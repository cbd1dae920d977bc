"""Write out dates whose meaning shows only in the column as a whole."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from lib.data.reading.fractions import from_decimal_years
from lib.data.reading.table import SAMPLE

PACKED_DAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
PACKED_TIME = r"(?:[01]\d|2[0-4])(?:[0-5]\d){0,2}"
TWO_YEARS = r"(?:FY ?)?(\d{4}) ?[-/] ?(\d\d|\d{4})"


class _Spelling(NamedTuple):
    pattern: str  # with two numbers, which most cells must match
    holds: Callable[[pd.Series, pd.Series, str], bool]  # given those, and the name
    plain: str
    meaning: str


def _follow(first: pd.Series, second: pd.Series, name: str) -> bool:
    return first.nunique() > 1 and ((second - first) % 100 == 1).mean() > 0.8


def _are_weeks(year: pd.Series, week: pd.Series, name: str) -> bool:
    named = re.search("week|wk|kw|woche|semaine|semana", name, re.IGNORECASE)
    return bool(named) or (week.max() in (52, 53) and (week > 12).mean() > 0.5)


_SPELLINGS = [
    _Spelling(
        f"({PACKED_DAY})({PACKED_TIME})",
        lambda *_: True,
        r"\1T\2",
        "a date and a time in one number",
    ),
    _Spelling(
        TWO_YEARS, _follow, r"\1", "years that span New Year, each dated by the first"
    ),
    _Spelling(
        r"((?:19|20)\d\d)(?:[-/ ]|(?=\d\d))(\d\d?)",
        _are_weeks,
        r"\1-W\2",
        "years and weeks",
    ),
]


def spelled_out(text: pd.Series, epoch: str, notes: list[str]) -> pd.Series:
    """``text`` in forms that can be read cell by cell. Day counts start at ``epoch``.

    Examples
    --------
    >>> spelled_out(pd.Series(["2007-08", "2008-09"], name="Year"), "", []).tolist()
    ['2007', '2008']
    """
    top = text.head(SAMPLE)
    top = top[top.str.contains(r"\d")]
    for pattern, holds, plain, meaning in _SPELLINGS:
        whole = re.compile(f"^{pattern}$")
        found = top.str.extract(whole).dropna().astype("int64")
        if len(found) > len(top) / 2 and holds(found[0], found[1], text.name):
            notes.append(f"Took {text.name!r} as {meaning}.")
            return text.str.replace(whole, plain, regex=True)
    if decimal := from_decimal_years(text):
        months, kind = decimal
        notes.append(
            f"Took {text.name!r} as decimal years that count {kind}, each dated by its "
            f"start: {text.iloc[0]} is {months.iloc[0]}."
        )
        return months
    return _from_counts(text, epoch, notes)


def _from_counts(text: pd.Series, epoch: str, notes: list[str]) -> pd.Series:
    """Write out dates that are counts of days or seconds."""
    middle = pd.to_numeric(text.head(SAMPLE), errors="coerce").dropna().median()
    for low, high, unit, origin, meaning in [
        (1e4, 8e4, "D", epoch, f"Excel's count of days from {epoch}"),
        (1e8, 5e9, "s", "unix", "seconds since 1970, in UTC"),
        (3e11, 5e12, "ms", "unix", "milliseconds since 1970, in UTC"),
    ]:
        if low < middle < high:
            counts = pd.to_numeric(text, errors="coerce")
            counts = counts.where(counts.between(0, high))
            times = pd.to_datetime(counts, unit=unit, origin=origin).dt.round("s")
            notes.append(f"Took {text.name!r} as {meaning}.")
            return times.astype(str).astype(object).where(counts.notna(), text)
    return text
