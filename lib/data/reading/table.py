"""Find the table in a grid of cells, and look at what its columns hold."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd

from lib.data.preparing.names import CLOSES, key, meaning
from lib.data.reading.forms import is_date
from lib.data.reading.numbers import BOUNDS, is_missing, is_number
from lib.data.reading.shapes import PLAIN
from lib.errors import InputError

SAMPLE = 200  # rows that are looked at to tell what a column holds
DATES = {
    "date",
    "datetime",
    "timestamp",
    "time",
    "ds",
    "period",
    "day",
    "month",
    "year",
}


def stripped(column: pd.Series) -> pd.Series:
    """``column`` in plain characters, without the space around each cell."""
    text = "".join(column.tolist())
    if text.isascii() and text.split(maxsplit=1) == [text]:
        return column
    cells = list(map(str.strip, column.tolist()))
    if not text.isascii():
        cells = [cell.translate(PLAIN) for cell in cells]
    return pd.Series(np.array(cells, object), column.index, object, column.name)


def sample(table: pd.DataFrame) -> pd.DataFrame:
    """Rows from all through ``table``, and fewer of them if it is very wide."""
    rows = SAMPLE if table.shape[1] < SAMPLE else SAMPLE // 10
    return table.iloc[:: max(1, len(table) // rows)].map(str.strip)


def find_table(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The rows under the header, with a distinct name for each column."""
    top = cells.head(SAMPLE).map(str.strip)
    top = top[(top != "").any(axis=1)]
    digits = top.map(_is_data).astype(bool)
    usual = digits.loc[:, digits.sum() >= max(1, digits.sum().max() / 2)]
    if usual.shape[1] == 0:
        raise InputError(
            f"There are no rows of data in the first {SAMPLE} lines; the file needs a "
            "row for each date, with the date and the value in separate columns."
        )
    filled = top != ""
    wide = filled.sum(axis=1) >= min(2, filled.sum(axis=1).max())
    start = (usual.sum(axis=1) >= min(2, usual.shape[1])).idxmax()
    # A header names the columns that hold the data, and holds none itself.
    named = (filled[usual.columns] & ~usual).sum(axis=1)
    headers = top[wide & (named >= usual.shape[1] / 2) & ~usual.any(axis=1)].loc[:start]
    if headers.empty:  # unless a name is a number, as in Date,7203
        above = top.loc[:start]
        dated = above.map(key).isin(DATES).any(axis=1)
        dated |= _heads_dates(top, usual.columns).loc[:start]
        headers = above[dated | above.apply(_names_years, axis=1)].tail(1)
    names = pd.Series("", cells.columns, dtype=object)
    if len(headers):
        known = headers.map(lambda cell: key(cell) in DATES or meaning(cell) in CLOSES)
        score = known.any(axis=1) + filled.loc[headers.index].sum(axis=1) / 2
        line = score[::-1].idxmax()
        names, start = headers.loc[line].copy(), line + 1
        tickers = headers[headers.iloc[:, 0] == "Ticker"].drop(line, errors="ignore")
        if len(tickers):  # yfinance: Price, Ticker and Date on three lines
            twice = names.duplicated(keep=False) & (names != "")
            names[twice] += " " + tickers.iloc[0][twice]
            names.iloc[0] = "Date"
        if line > top.index[0]:
            notes.append(f"Skipped what stands above the header on line {line}.")
    else:
        notes.append("There is no header, so the columns go by their numbers.")
        if start > top.index[0]:
            notes.append(f"Skipped what stands above line {start}.")
    table = cells.loc[start:]
    _check_width(table, names if len(headers) else top.loc[start])
    unnamed = table.loc[:, names == ""].to_numpy() != ""
    if unnamed.any():  # only what stands beside the data counts
        unnamed = unnamed[(table[usual.columns].to_numpy() != "").any(axis=1)]
    table = table.drop(columns=names.index[names == ""][~unnamed.any(axis=0)])
    labels = [" ".join(names[c].split()) or f"column {c + 1}" for c in table]
    table.columns = [
        name if labels.count(name) == 1 else f"{name} {c + 1}"
        for c, name in zip(table, labels, strict=True)
    ]
    return table


def _is_data(cell: str) -> bool:
    """Whether ``cell`` is a date or a number. A bound such as ``<5`` may be a name."""
    return is_date(cell) or (is_number(cell) and cell[0] not in BOUNDS)


def _heads_dates(top: pd.DataFrame, columns: pd.Index) -> pd.Series:
    """Which rows have words above a first column of dates, and fill all the others."""
    first = top[columns[0]]
    if not any(is_date(cell) and not is_number(cell) for cell in first):
        return first.isin([])
    words = first.str.fullmatch(r"\D+") & (top[columns] != "").all(axis=1)
    return words & (len(columns) > 2)


def _names_years(row: pd.Series) -> bool:
    """Whether ``row`` has no data but years that follow each other, as in a grid."""
    years = [cell for cell in row if _is_data(cell)]
    if len(years) < 2 or _is_data(row.iloc[0]):
        return False
    return all(re.fullmatch(r"(19|20)\d\d", year) for year in years) and all(
        int(later) - int(year) == 1 for year, later in pairwise(years)
    )


def _check_width(table: pd.DataFrame, first: pd.Series) -> None:
    """Refuse numbers beyond the last column: ``1,234`` without quotes spills there."""
    last = first[first != ""].index[-1]
    if last + 1 not in table:
        return
    beyond = table[table[last + 1].to_numpy() != ""].head(SAMPLE)
    words = not mostly(sample(table[[last]]).set_axis(["last"], axis=1), is_number)
    for line, row in beyond.iterrows():
        spilt = is_number(row[last + 1]) or (words and is_number(row[last]))
        if spilt and any(map(is_date, row.iloc[: last + 1])):
            raise InputError(
                f"Line {line} has more cells than the table has columns; put quotes "
                "round numbers that hold commas, or give every column a name."
            )


def mostly(
    rows: pd.DataFrame,
    test: Callable[[str], object],
    among: Callable[[str], bool] = bool,
) -> list[str]:
    """The columns where most cells that hold anything pass ``test``."""
    found = []
    for name in filter(among, rows):
        passed = [bool(test(cell)) for cell in rows[name] if not is_missing(cell)]
        if passed and sum(passed) >= len(passed) / 2:
            found.append(name)
    return found
