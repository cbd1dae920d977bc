"""Dates spread over several columns, such as Year and Week, or Date and Hour."""

import re
from typing import NamedTuple

import pandas as pd

from lib.data.preparing.names import key
from lib.data.reading.forms import TIME, form_of
from lib.data.reading.fractions import refines
from lib.data.reading.shapes import quote, shape
from lib.data.reading.spellings import TWO_YEARS
from lib.data.reading.table import SAMPLE, mostly, sample, stripped
from lib.errors import InputError

YEAR = re.compile("(iso|epi|mmwr|calendar)?year|yr|yyyy|jahr|ann[ée]e|a[ñn]o|anno|jaar")
_NUMBERED = r"(?:[A-Za-z]+\.? ?)?(\d{1,6})h?(?: ?[-–] ?\d\d?h?)?"  # 7, HE07 and 07-08
_SHORT = r"\D*\d?\d?\D*"
_SLOTS = (288, 96, 48, 24)  # into which a day is cut


class _Part(NamedTuple):
    role: str
    names: str  # the keys of such columns
    cells: str  # what most of their cells are like
    least: int = 2  # different values
    sure: bool = True  # that a column so named is no measurement, as mm may be


_OF_YEAR = [
    _Part("quarter", "quarter|qtr|quartal|trimestre|kwartaal", _SHORT),
    _Part("month", "month|monat|mois|m[eê]se?|maand", _SHORT),
    _Part("month", "mm|mo|mon|mth", "0?[1-9]|1[0-2]|[A-Za-z]{3}", sure=False),
    _Part("day", "day|tag|jour|d[ií]a|giorno|dag", _SHORT),
    _Part("day", "dd|dy", r"0?[1-9]|[12]\d|3[01]", sure=False),
    _Part(
        "week",
        "(iso|epi|mmwr|calendar)?(week|wk)(no|nr|num|number|ofyear)?"
        "|kw|(kalender)?woche|semaine|semana|settimana",
        _SHORT,
    ),
    _Part("period", "period|half|semester", r"[HMQSW]\d\d?|[A-Za-z]{3,9}"),
]
_OF_DAY = [
    _Part(
        "hour",
        "(hour|hr)(end|ending|beginning|start|starting|ofday)?"
        "|he|time|stunde|heure|h?ora|uur",
        _NUMBERED,
    ),
    _Part("hour", "hours|(settlement|trading)?(period|interval)", _NUMBERED, 24),
    _Part("hour", ".*", r"\d\d?:\d\d.{0,6}([-–—~]|to) ?\d\d?:\d\d.{0,6}"),
    _Part("minute", "minute", _SHORT),
]
_JOINTS = {"quarter": " Q", "month": "-", "day": "-", "week": " W", "minute": ":"}
_FINER = {"quarter": {"month", "week", "period"}, "month": {"week", "period"}}


def is_part(column: pd.Series) -> bool:
    """Whether ``column`` says no more than where in a year or a day its rows are."""
    named = any(re.fullmatch(p.names, key(column.name)) for p in _OF_YEAR if p.sure)
    named |= key(column.name) in ("hour", "minute")
    return named and not column.str.contains(r"\d\D+\d|\d{3}").any()


def with_parts(table: pd.DataFrame, first: str) -> dict[str, str]:
    """The column ``first`` and those that complete its dates, each with its role."""
    rows = sample(table)
    if yearly := YEAR.fullmatch(key(first)):
        roles = _completed({first: "year"}, _OF_YEAR, table, rows)
        if len(roles) > 1 or table[first].head(SAMPLE).duplicated().any():
            top = table.head(SAMPLE).reset_index(drop=True)
            roles |= {n: "fraction" for n in top if refines(top[n], top[first])}
        if "day" not in roles.values():
            return roles
    else:
        roles = {first: "date"}
        forms = filter(None, map(form_of, map(shape, rows[first])))
        if any(f.clock for f in forms) or rows[first].str.contains(r":|\d{10}").any():
            return roles
    rest = rows.drop(columns=list(roles))
    times = mostly(rest, lambda cell: bool(TIME.match(shape(cell).lower())))
    packed = mostly(rest, _is_packed_time, lambda name: key(name) == "time")
    times = packed or [time for time in times if key(time) == "time"] or times
    if times and (not yearly or _tells_apart(table, list(roles), times[0])):
        return roles | {times[0]: "hour"}
    return _completed(roles, _OF_DAY, table, rows)


def _is_packed_time(cell: str) -> bool:
    return shape(cell) in ("9999", "999999")


def _completed(
    roles: dict[str, str], parts: list[_Part], table: pd.DataFrame, rows: pd.DataFrame
) -> dict[str, str]:
    """``roles`` and a column for each of ``parts`` that the table has."""
    for role, names, cells, least, sure in parts:
        taken = set(roles.values())
        if role in taken or (role in ("week", "period") and taken & {"day", "week"}):
            continue
        free = [n for n in rows if n not in roles and re.fullmatch(names, key(n))]
        for name in mostly(rows[free], re.compile(cells).fullmatch):
            # Under any but its plainest name, it could be a measurement.
            plain = key(name) == role and role not in ("week", "period")
            plain = plain and (role == "hour" or is_part(rows[name]))
            if not sure and table.columns.get_loc(name) == len(roles):  # yyyy mm dd
                plain = table[list(roles)].duplicated().any()
            if plain or (
                table[name].nunique() >= least
                and _tells_apart(table, list(roles), name)
            ):
                roles = roles | {name: role}
                break
    return roles


def _tells_apart(table: pd.DataFrame, names: list[str], other: str) -> bool:
    """Whether many rows are alike in ``names``, and fewer with ``other`` as well."""
    before = table[names].duplicated().mean()
    return before > 0.3 and table[[*names, other]].duplicated().mean() < before


def joined(table: pd.DataFrame, roles: dict[str, str], notes: list[str]) -> pd.Series:
    """The dates in the columns of ``roles`` as one column of text."""
    first, *others = roles
    if [roles[name] for name in others] == ["fraction"]:
        return stripped(table[others[0]])
    others = [name for name in others if roles[name] != "fraction"]
    text = stripped(table[first])
    if roles[first] == "year" and others:
        if (spans := text.head(SAMPLE).str.fullmatch(TWO_YEARS)).any():
            raise InputError(
                f"{quote(text, spans.to_numpy().argmax())} does not say in which year "
                f"its {roles[others[0]]} falls; write the calendar year of each row."
            )
        # A year is often written only beside its first month.
        text = text.where(text != "").ffill().where(table[others[0]] != "", text)
        text = text.where(text.notna(), "")
    for name in others:
        role, cells = roles[name], stripped(table[name])
        if _FINER.get(role, set()) & set(roles.values()):
            continue
        written = {cell: cell for cell in cells.unique()}
        if role == "hour" and "minute" not in roles.values():
            written |= _times(list(written), name, notes)
        elif role == "minute":
            written = {cell: cell and cell.zfill(2) for cell in written}
        elif role in ("quarter", "week"):
            written = {cell: re.sub(r"^\D+(?=\d)", "", cell) for cell in written}
        joint = _JOINTS.get(role, " ")
        tails = {cell: plain and joint + plain for cell, plain in written.items()}
        text = (text + cells.map(tails).astype(object)).str.strip(" -:")
    return text.rename(first)


def _times(cells: list[str], name: str, notes: list[str]) -> dict[str, str]:
    """The time of day for each of ``cells`` that gives it as a bare number."""
    digits = {c: match[1] for c in cells if (match := re.fullmatch(_NUMBERED, c))}
    width = max(map(len, digits.values()), default=0)
    if width > 3:  # 930 and 1400, or 093000
        return {
            cell: ":".join(re.findall("..", number.zfill(width + width % 2)))
            for cell, number in digits.items()
        }
    seen = set(map(int, digits.values()))
    start = int(0 not in seen)
    # The day on which clocks go back has an hour more.
    whole = [
        n
        for n in _SLOTS
        if {start, start + n - 1} <= seen <= {*range(n * 25 // 24 + 1)}
    ]
    if not (seen and (whole or re.fullmatch("he|.*end(ing)?", key(name)))):
        start = 0
    length = 1440 // (whole or [24])[0]
    if start or length < 60:
        notes.append(
            f"Took {name!r} as counting each day's periods of {length} minutes from "
            f"{start}, and dated each by its start."
        )
    minutes = {cell: (int(number) - start) * length for cell, number in digits.items()}
    return {cell: f"{n // 60:02}:{n % 60:02}" for cell, n in minutes.items()}
