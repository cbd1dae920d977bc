"""A column of text as numbers, with one decimal mark for the whole column."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from lib.checks import counted
from lib.data.reading.shapes import by_shape, distinct, quote, shape
from lib.errors import InputError
from lib.options import option

MARKS = {".": "point", ",": "comma"}
POWERS = {"": 0, "k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "t": 12}
BOUNDS = {"<": 0.5, "≤": 0.5, ">": 1.0, "≥": 1.0}  # the share of a bound that is taken
FORMULA = "#FORMULA"  # stands for one that was saved without its value
IN = "Values are in "  # starts the note that gives a column's unit

_MISSING = re.compile(
    r"[$€£]? *[-—.:?*]*|: *@?[a-z]{1,3}|n[./]?[ad]\.?|nan|nat|null|none|nil|missing"
    rf"|<na>|\\n|#(n/a|nv|value!|div/9!|ref!|num!|name\?)|{FORMULA}",
    re.IGNORECASE,
)
_UNIT = r"[A-Z]{0,2}[$¢-¥₠-₿]|[A-Z]{3}|Rs\.?|Fr\.?|kr\.?|zł|Kč|円|元|%"
# Before a number, these go with a decimal point. Brazil's R$ does not.
_POINTED = re.compile(r"(?!R\$)[A-Z]{0,2}\$|[£¥₹]|USD|GBP")
_SIGN = re.compile(r".*[$£€]|kr\.?|zł|Kč")
# Eurostat's letters, such as b for a break and p for provisional, come in this order.
_LETTERS = "(?=[a-z])b?c?d?e?f?i?n?p?r?s?u?"
_STATUS = rf"[*†‡#]+|(?<= ){_LETTERS}|\({_LETTERS}\)|\[{_LETTERS}\]"
_NUMBER = re.compile(
    rf"'?(?:(?P<bound>[{''.join(BOUNDS)}])=?)?"
    rf"(?P<before>[-+( ]*(?P<unit>{_UNIT})?[-+( ]*)"
    r"(?P<body>[.,]?9(?:[9.,' ]*[9.,])?)(?P<exponent>[eE][-+]?9{1,3})?"
    r" ?(?P<power>[KMBTk]|(?<! )[mb]|[MmBb]n)?"  # "2 m" and "2t" are not multiples
    rf"(?P<after>[-) ]*(?P<last_unit>{_UNIT})?[-) ]*)"
    rf"(?P<status>{_STATUS})?"
)
_BODY = {
    ".": re.compile(r"(9*|9{1,3}([,' ])(9{2,3}\2)*999)(\.9*)?"),
    ",": re.compile(r"(9*|9{1,3}([.' ])(9{2,3}\2)*999)(,9*)?"),
}


class _Form(NamedTuple):
    marks: frozenset[str]  # the decimal marks under which it is a number
    digits: slice
    sign: int
    power: int
    unit: str
    leads: bool  # whether the unit comes before the number
    exponent: bool
    bound: str
    status: str


def is_missing(text: str) -> bool:
    """Whether ``text`` is blank or a mark such as ``null``, ``.`` or ``#N/A``."""
    return bool(_MISSING.fullmatch(shape(text.strip())))


def are_missing(cells: pd.Series) -> np.ndarray:
    """Which of ``cells`` are blank or a mark for a missing value."""
    return _passing(cells, is_missing)


def are_unknown(cells: pd.Series) -> np.ndarray:
    """Which of ``cells`` say that a value is not known. A blank or a dash may be 0."""
    return _passing(cells, lambda text: is_missing(text) and bool(text.strip("$€£ -—")))


def are_readable(cells: pd.Series) -> np.ndarray:
    """Which of ``cells`` are numbers or missing."""
    return _passing(cells, lambda text: is_number(text) or is_missing(text))


def is_number(text: str) -> bool:
    """Whether ``text`` is a number under either decimal mark."""
    return _form(shape(text.strip())) is not None


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if some of ``cells`` need it and none needs the other."""
    forms = filter(None, map(_form, {shape(cell.strip()) for cell in cells}))
    marks = set(MARKS).intersection(*(form.marks for form in forms))
    return marks.pop() if len(marks) == 1 else None


def parse_numbers(
    cells: pd.Series, decimal: str | None, hint: str | None, notes: list[str]
) -> np.ndarray:
    """``cells`` as floats, with NaN for a missing value.

    ``hint`` is the decimal mark that the rest of the file suggests. It counts only if
    the column itself, with its currency, can be read either way.

    Examples
    --------
    >>> parse_numbers(pd.Series(["1.234,5 €", "(2,5K)", "n/a"]), None, None, [])
    array([ 1234.5, -2500. ,     nan])
    """
    kinds, cells = distinct(cells)
    groups = []
    for written, rows in by_shape(cells).items():
        if form := _form(written):
            groups.append((form, rows))
        elif not is_missing(written):
            raise InputError(
                f"Column {cells.name!r} has {quote(cells, rows[0])}, which is not a "
                "number; leave only a number or nothing in each such cell, or choose "
                f"another {option('column')}."
            )
    _check_statuses(cells, groups, notes)
    mark = _settle(cells, groups, decimal, hint, notes)
    units = sorted({form.unit for form, _ in groups} - {""})
    if len(units) > 1:
        raise InputError(
            f"Column {cells.name!r} mixes {' and '.join(units)}; keep to one unit."
        )
    if units:
        notes.append(f"{IN}{units[0]}.")
    if any(form.power for form, _ in groups):
        notes.append("Took K, M, B and T as thousand, million, billion and trillion.")

    values, texts = np.full(len(cells), np.nan), cells.to_numpy()
    for form, rows in groups:
        digits = "\0".join([text[form.digits] for text in texts[rows]])
        point = ".," if form.exponent else mark
        digits = re.sub(f"[^0-9\0eE+{point}-]", "", digits).replace(",", ".")
        numbers = np.array(digits.split("\0"), dtype=float)
        values[rows] = (
            form.sign * BOUNDS.get(form.bound, 1) * numbers * 10.0**form.power
        )
    if bounded := [rows for form, rows in groups if form.bound]:
        count = np.isin(kinds, np.concatenate(bounded)).sum()
        notes.append(
            f"Took {counted(count, 'bound')} for values, such as "
            f"{quote(cells, bounded[0][0])} for {values[bounded[0][0]]:g}."
        )
    if np.isinf(values).any():
        raise InputError(
            f"{quote(cells, np.isinf(values).argmax())} is too large; correct it."
        )
    return values[kinds]


def _passing(cells: pd.Series, test: Callable[[str], bool]) -> np.ndarray:
    kinds, cells = distinct(cells)
    passed = np.zeros(len(cells), bool)
    for written, rows in by_shape(cells).items():
        passed[rows] = test(written)
    return passed[kinds]


@lru_cache(maxsize=4096)
def _form(written: str) -> _Form | None:
    match = _NUMBER.fullmatch(written)
    if not match:
        return None
    signs = re.sub(r"[^-+()]", "", match["before"] + match["after"])
    marks = {mark for mark, body in _BODY.items() if body.fullmatch(match["body"])}
    exponent = bool(match["exponent"])
    if exponent:
        marks = set(MARKS) if re.fullmatch("9*[.,]?9*", match["body"]) else set()
    if not marks or signs not in ("", "+", "-", "()"):
        return None
    if match["bound"] and signs:  # half of -5 is not under it
        return None
    return _Form(
        frozenset(marks),
        slice(match.start("body"), match.end("exponent" if exponent else "body")),
        -1 if signs in ("-", "()") else 1,
        POWERS[(match["power"] or "").lower()],
        match["unit"] or match["last_unit"] or "",
        bool(match["unit"]),
        exponent,
        match["bound"] or "",
        match["status"] or "",
    )


def _check_statuses(
    cells: pd.Series, groups: list[tuple[_Form, np.ndarray]], notes: list[str]
) -> None:
    """Letters are a status only on numbers that are otherwise written like the rest.

    On every number, or beside ``£1`` or ``900K``, they may be pence or billions.
    """
    lettered = [(form, rows) for form, rows in groups if form.status.isalpha()]
    usual = {(form.unit, form.power) for form, _ in groups if not form.status.isalpha()}
    for form, rows in lettered:
        if usual != {(form.unit, form.power)}:
            raise InputError(
                f"Column {cells.name!r} has {quote(cells, rows[0])}, where "
                f"{form.status!r} could be a unit or a status; leave only the numbers, "
                "all in one unit."
            )
    if statuses := sorted({form.status for form, _ in groups} - {""}):
        notes.append(
            f"Ignored {', '.join(map(repr, statuses))} after numbers, as marks of "
            "their status, such as provisional."
        )


def _settle(
    cells: pd.Series,
    groups: list[tuple[_Form, np.ndarray]],
    decimal: str | None,
    hint: str | None,
    notes: list[str],
) -> str:
    needs: dict[str, str] = {}  # for each mark, a cell that allows no other
    doubtful, source = None, "the rest of the file"
    for form, rows in groups:
        mark = re.search("[.,]", cells.iloc[rows[0]][form.digits])
        if len(form.marks) == 1:
            needs.setdefault(min(form.marks), quote(cells, rows[0]))
        elif mark and not form.exponent:
            doubtful = quote(cells, rows[0])
            if _sets_off_thousands(form, mark):
                hint, source = "," if mark[0] == "." else ".", "its currency"
            zero = cells.iloc[rows].str[form.digits.start].eq("0").to_numpy()
            if zero.any():  # 0.125 is not 125
                needs.setdefault(mark[0], quote(cells, rows[zero.argmax()]))
    if decimal:
        if others := [cell for mark, cell in needs.items() if mark != decimal]:
            raise InputError(
                f"{others[0]} is not a number with a decimal {MARKS[decimal]}; change "
                f"or leave out {option('decimal')}."
            )
        return decimal
    if len(needs) > 1:
        raise InputError(
            f"Column {cells.name!r} has a decimal point in {needs['.']} but a decimal "
            f"comma in {needs[',']}; write all its numbers one way."
        )
    if needs:
        notes.append(f"Numbers have a decimal {MARKS[min(needs)]}.")
        return min(needs)
    if doubtful and not hint:
        raise InputError(
            f"The mark in {doubtful} could set off decimals or thousands; name the "
            f"decimal mark with {option('decimal', 'point')} or "
            f"{option('decimal', 'comma')}."
        )
    if doubtful and hint:
        notes.append(
            f"Assumed a decimal {MARKS[hint]} for {doubtful}, going by {source}; "
            f"{option('decimal')} changes that."
        )
    return hint or "."


def _sets_off_thousands(form: _Form, mark: re.Match[str]) -> bool:
    """Whether the one ``mark`` in a sum of money cannot start three decimals.

    Fuel and shares do have three, as in $3.459, €1,459 and 22,305 €. But a sign comes
    first where commas set off thousands, and mostly last where points do. Only a
    price under 10 is likely to have three decimals against that custom.
    """
    if mark[0] != ("," if form.leads else "."):
        return False
    if form.leads and _POINTED.fullmatch(form.unit):
        return True
    return bool(_SIGN.fullmatch(form.unit)) and mark.start() > 1 and not form.power
