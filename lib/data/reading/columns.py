"""Choose a table's columns of dates and of values."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from lib.data.preparing.names import CLOSES, LABELS, key, meaning
from lib.data.reading.forms import is_date, is_span
from lib.data.reading.fractions import decimal_year_columns
from lib.data.reading.numbers import are_readable, is_missing, is_number, parse_numbers
from lib.data.reading.parts import YEAR, is_part, with_parts
from lib.data.reading.spellings import PACKED_DAY, PACKED_TIME
from lib.data.reading.table import DATES, SAMPLE, mostly, sample, stripped
from lib.errors import InputError
from lib.options import option

_PACKED = re.compile(f"{PACKED_DAY}({PACKED_TIME})?")
_SHOWN = 120  # characters of a column's name in a message
TELLING = 12  # rows; fewer may count up or stay the same by chance
LATEST = 1000  # rows are plenty to compare columns by


def find_dates(table: pd.DataFrame, date: str | None) -> dict[str, str]:
    """The column of dates, or the columns that make up a date, each with its role."""
    if date is not None:
        return with_parts(table, named(table, date, "date"))
    rows = sample(table)
    found = (
        mostly(rows, is_plain_date)
        or mostly(rows, _is_packed_date, lambda name: name == table.columns[0])
        or mostly(rows, is_number, lambda name: key(name) in DATES)
        or mostly(rows, _PACKED.fullmatch)
        or mostly(rows, is_span)
        or decimal_year_columns(table)
    )
    years = [name for name in table if YEAR.fullmatch(key(name))]
    if years and all(name == years[0] or is_part(rows[name]) for name in found):
        found = years[:1]
    if len(found) > 1:
        found = [name for name in found if key(name) in ("date", "ds")] or found
    if len(found) > 1:
        raise InputError(
            f"Several columns hold dates; choose one of {listed(found)} with "
            f"{option('date')}."
        )
    if not found:
        counts = mostly(rows, lambda cell: is_date(cell) or _is_count(cell))
        raise InputError(
            "No column reads as dates; write them like 2024-01-31"
            + (
                f", or choose one of {listed(counts)} with {option('date')}."
                if counts
                else "."
            )
        )
    return with_parts(table, found[0])


def is_plain_date(cell: str) -> bool:
    """Whether ``cell`` is a date that could be nothing else."""
    # 2024 JAN is also a number, in the currency JAN.
    number = is_number(cell) and not re.search("[A-Z]{3}", cell)
    return is_date(cell) and not number and not is_span(cell)


def _is_packed_date(cell: str) -> bool:
    year = is_date(cell) and cell.startswith(("17", "18", "19", "20"))
    return (year and not is_span(cell)) or bool(_PACKED.fullmatch(cell))


def _is_count(cell: str) -> bool:
    """Whether ``cell`` could be Excel's count of days, or Unix time."""
    return bool(re.fullmatch(r"([1-7]\d{4}|\d{9,13})(\.\d+)?", cell))


def find_target(table: pd.DataFrame, column: str | None, dates: list[str]) -> str:
    """The column asked for, else a close, else the only column of numbers."""
    if column is not None:
        name = named(table, column, "column")
        if name in dates:
            raise InputError(
                f"{name!r} holds the dates; choose another {option('column')}."
            )
        return name
    others = table.drop(columns=dates)
    numeric = usual_target(others) or candidates(others)
    if len(numeric) == 1 or others.shape[1] == 1:
        return (numeric or others.columns)[0]
    raise no_target(numeric, table)


def candidates(others: pd.DataFrame) -> list[str]:
    """The columns of numbers, but for one that only numbers the rows."""
    numeric = of_numbers(others)
    return [name for name in numeric if not _counts_rows(others, name)] or numeric


def of_numbers(others: pd.DataFrame) -> list[str]:
    """The columns that mostly hold numbers."""
    rows = sample(others)
    found = set(mostly(rows, is_number))
    for name in others:  # the sample may miss every value of a young series
        if name not in found and all(map(is_missing, rows[name])):
            cells = pd.DataFrame({name: others[name].unique()[:SAMPLE]})
            found.update(mostly(cells, is_number))
    return [name for name in others if name in found]


def some_values(
    others: pd.DataFrame,
    codes: np.ndarray,
    dates: pd.DatetimeIndex,
    decimal: str | None,
) -> pd.DataFrame:
    """The longest series' latest numbers, oldest first, to tell the columns apart by.

    There are none for a very wide table, whose columns can only be series.
    """
    if others.shape[1] > SAMPLE:
        return pd.DataFrame()
    rows = np.flatnonzero(codes == np.bincount(codes).argmax())
    rows = rows[np.argsort(dates[rows], kind="stable")][-LATEST:]
    values = pd.DataFrame(np.nan, dates[rows], of_numbers(others))
    for name in values:
        cells = stripped(others[name].iloc[rows])
        with suppress(InputError):  # it is raised again if the column is used
            cells = cells.where(are_readable(cells), "")
            values[name] = parse_numbers(cells, decimal, ".", [])
    return values


def named_close(others: pd.DataFrame) -> list[str]:
    """The adjusted close, else the close, else a price beside its high and low."""
    meanings = {name: meaning(name) for name in others}
    quoted = list(meanings.values()).count("quote") >= 3
    for wanted in [*CLOSES, "price"] if quoted else CLOSES:
        if found := [name for name in others if meanings[name] == wanted]:
            return found
    return []


def usual_target(others: pd.DataFrame) -> list[str]:
    """The close, else ``y``, if there is such a column."""
    return named_close(others) or called_y(others)


def called_y(others: pd.DataFrame) -> list[str]:
    """The column named ``y``, in either case, if there is one."""
    return ["y"] if "y" in others else [name for name in others if key(name) == "y"]


def no_target(numeric: list[str], names: Iterable[str]) -> InputError:
    """The error for several ``numeric`` columns to choose from, or none."""
    if not numeric:
        return InputError(
            f"No column besides the dates holds numbers (there are {listed(names)}); "
            f"add one, or check {option('date')} and {option('column')}."
        )
    return InputError(
        f"Several columns could be the target; choose one of {listed(numeric)} with "
        f"{option('column')}."
    )


def _counts_rows(table: pd.DataFrame, name: str) -> bool:
    """Whether a column is the row number that pandas and R write."""
    labelled = meaning(name) in ("row", *LABELS)
    if not labelled and len(table) < TELLING:
        return False
    numbers = pd.to_numeric(table[name].head(SAMPLE), errors="coerce").dropna()
    steps = numbers.diff().dropna()
    if labelled:
        return steps.abs().median() == 1
    return len(steps) >= TELLING - 1 and set(steps) in ({1}, {-1})


def named(table: pd.DataFrame, wanted: str, argument: str) -> str:
    """The column that ``argument`` means by ``wanted``: a name, or a number from 1."""
    if wanted in table:
        return wanted
    found = [name for name in table if name.casefold() == wanted.casefold()]
    found = found or [name for name in table if key(name) == key(wanted)]
    found = found or [name for name in table if name[:_SHOWN] == wanted]
    if not found and wanted.isdecimal() and int(wanted) > 0:
        found = list(table.columns[int(wanted) - 1 : int(wanted)])
    if len(found) != 1:
        raise InputError(
            f"There is no column {wanted!r}; choose one of {listed(table)} with "
            f"{option(argument)}."
        )
    return found[0]


def listed(names: Iterable[str]) -> str:
    """The first few ``names``, for a message."""
    shown = [repr(name[:_SHOWN]) for name in names]
    return ", ".join(shown[:20]) + (" and more" if shown[20:] else "")
