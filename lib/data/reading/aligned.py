"""Split text whose columns are lined up with spaces, below any notes."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from lib.checks import counted
from lib.data.preparing.names import key
from lib.data.reading.forms import is_date
from lib.data.reading.limits import check_size
from lib.data.reading.numbers import is_missing, is_number
from lib.data.reading.parts import YEAR
from lib.data.reading.table import DATES, SAMPLE

WORD = re.compile(r"\([^()]*\)(?!\S)|\S+")  # or several in brackets
PHRASE = re.compile(r"\S+(?: \S+)*")
HEADINGS = 3  # lines above the first row that may hold names and units
# The columns that a table may start with, and leave unnamed.
_CALENDAR = {"Year": range(1000, 2300), "Month": range(1, 13), "Day": range(1, 32)}
_NINES = re.compile(r"-99+(?:\.9+)?(?!\.?\d)")  # as in "-99.99 marks missing data"


class _Layout(NamedTuple):
    """How the rows are split, and the characters from and to which each column runs."""

    cell: re.Pattern[str]
    starts: np.ndarray
    ends: np.ndarray

    def row(self, line: str) -> list[str]:
        """The cells of ``line``. If it lacks some, their places tell which."""
        cells, count = self.cell.findall(line), len(self.starts)
        full = len(cells) >= count and _is_value(cells[count - 1])
        if full or (self.starts[1:] <= self.ends[:-1]).any():
            return cells
        return self.placed(line)

    def placed(self, line: str) -> list[str]:
        """The words of ``line`` by their nearest columns, and then any beyond them."""
        cells: list[list[str]] = [[] for _ in range(len(self.starts) + 1)]
        for word in self.cell.finditer(line):
            start, end = word.span()
            overlap = np.minimum(self.ends, end) - np.maximum(self.starts, start)
            cells[-1 if start > self.ends[-1] else overlap.argmax()].append(word[0])
        return list(map(" ".join, cells))


def split_aligned(text: str, notes: list[str]) -> pd.DataFrame | None:
    """The names and the rows in ``text``, or None if it has no such table.

    Examples
    --------
    >>> text = "Farm\\nyear  rain\\n        mm\\n2023   812\\n2024   790  Estimated"
    >>> split_aligned(text, []).to_numpy().tolist()
    [['year', 'rain', ''], ['2023', '812', ''], ['2024', '790', '']]
    """
    lines = {n: line for n, line in enumerate(text.split("\n"), 1) if line.strip()}
    numbers = [n for n, line in lines.items() if not line.lstrip().startswith("#")]
    ends = sorted({*numbers[:SAMPLE], *numbers[-SAMPLE:]})
    sample = {n: lines[n] for n in ends if _is_row(lines[n])}
    if len(sample) < 2 or any('"' in line for line in sample.values()):
        return None
    first = _first_row(sample, ends)
    above = {
        n: lines[n].replace("#", " ", lines[n][0] == "#")
        for n in range(first)
        if n in lines and re.search(r"\w", lines[n])
    }
    headings = dict(list(above.items())[-HEADINGS:])
    if any(line.lstrip().startswith('"') for line in headings.values()):
        return None
    rows = [line for n, line in sample.items() if n >= first]
    layout, top, names = _header(headings, rows)
    check_size(len(layout.starts) * len(numbers))
    body = {n: layout.row(lines[n]) for n in numbers if n >= first}
    cells = pd.DataFrame(list(body.values()), list(body), dtype=object)
    cells = cells.where(cells.notna(), "")
    if any(n < (top or first) for n in above):
        notes.append(f"Skipped the notes above line {top or first}.")
    if top and len(names) >= len(layout.starts):
        cells = _without_remarks(cells, len(names), notes)
    for code in sorted(set(_NINES.findall(" ".join(above.values())))):
        if (coded := cells == code).any(axis=None):
            notes.append(f"Took {code}, which the notes mention, as a missing value.")
            cells = cells.mask(coded, "")
    if top:
        cells = pd.concat([pd.DataFrame([names], [top], dtype=object), cells])
    cells = cells.reindex(columns=range(cells.shape[1] + 1)).astype(object)
    return cells.where(cells.notna(), "")


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_missing(cell) or is_date(cell)


def _kinds(cells: list[str]) -> str:
    """A 9 for each value and an x for each word, up to the last value."""
    return "".join("9" if _is_value(cell) else "x" for cell in cells).rstrip("x")


def _is_row(line: str) -> bool:
    return _kinds(line.split()).count("9") > 1 and bool(re.search(r"\d", line))


def _first_row(rows: dict[int, str], numbers: list[int]) -> int:
    """Where the ``rows`` start among lines so numbered. Notes may hold numbers too."""
    every = {n: _kinds(line.split()) for n, line in rows.items()}
    usual = Counter(every.values()).most_common(1)[0][0]
    kinds = [every.get(n, "") for n in numbers]
    pairs = enumerate(pairwise(kinds))
    first = next((n for n, (own, then) in pairs if own == usual and then), 0)
    # Rows with fewer cells, a longer label or a remark may come before it.
    while first and (own := kinds[first - 1]):
        if not own.startswith("99") and own.count("x") > 2 * usual.count("x"):
            break
        first -= 1
    return max(numbers[first], min(rows))


def _layout(rows: list[str], cell: re.Pattern[str]) -> _Layout:
    """Where the columns are, going by the rows that have all their cells."""
    kinds = [_kinds(cell.findall(row)) for row in rows]
    usual = Counter(kinds).most_common(1)[0][0]
    full = max((own for own in kinds if own.rstrip("9") == usual.rstrip("9")), key=len)
    spans = np.array(
        [
            [found.span() for found in cell.finditer(row)][: len(full)]
            for row, own in zip(rows, kinds, strict=True)
            if own == full
        ]
    ).reshape(-1, len(full), 2)
    return _Layout(cell, spans[..., 0].min(axis=0), spans[..., 1].max(axis=0))


def _header(
    headings: dict[int, str], rows: list[str]
) -> tuple[_Layout, int, list[str]]:
    """The layout of ``rows``, the line of their names or else 0, and the names."""
    layouts = [_layout(rows, WORD)]
    # Where two spaces part the columns, a cell such as Jan 2024 may hold one.
    if all(_splits_into_phrases(row) for row in rows):
        layouts.insert(0, _layout(rows, PHRASE))
    for layout in layouts:
        most = max(len(layout.cell.findall(row)) for row in rows)
        whole = {
            n: names
            for n, line in headings.items()
            for names in (layout.cell.findall(line), PHRASE.findall(line))
            if len(layout.starts) <= len(names) <= most
            and (n == max(headings) or "  " in line.strip() or _names_dates(names[0]))
        }
        if whole:  # any lines below it are units
            top = max(whole, key=lambda n: (_names_dates(whole[n][0]), n))
            return layout, top, whole[top]
    return layout, *_stacked_names(headings, layout, rows)


def _splits_into_phrases(row: str) -> bool:
    cells = PHRASE.findall(row)
    return _kinds(cells).count("9") > 1 and not any(
        _is_value(cell.split()[0]) and not _is_value(cell) for cell in cells
    )


def _names_dates(name: str) -> bool:
    return key(name) in DATES or bool(YEAR.fullmatch(key(name)))


def _stacked_names(
    headings: dict[int, str], layout: _Layout, rows: list[str]
) -> tuple[int, list[str]]:
    """Names from the words above each column, and the line on which they start."""
    top, names = 0, [""] * len(layout.starts)
    for n in sorted(headings, reverse=True):
        if len(PHRASE.findall(headings[n])) < 2 or (top and top - n > 1):
            break
        words = layout.placed(headings[n])
        top, names = n, [f"{a} {b}".strip() for a, b in zip(words, names, strict=False)]
    if not re.fullmatch(r"\w+", names[0]):
        calendar = _calendar_names(rows)
        names[: len(calendar)] = calendar
    return top, names


def _calendar_names(rows: list[str]) -> list[str]:
    """Year, Month and Day, as far as the first columns fit them and dates repeat."""
    names: list[str] = []
    words = [row.split() for row in rows]
    for (name, numbers), cells in zip(
        _CALENDAR.items(), zip(*words, strict=False), strict=False
    ):
        repeat = len({tuple(row[: len(names)]) for row in words}) < len(rows)
        if not (repeat and all(c.isdecimal() and int(c) in numbers for c in cells)):
            break
        names.append(name)
    return names


def _without_remarks(cells: pd.DataFrame, named: int, notes: list[str]) -> pd.DataFrame:
    """``cells`` without the words, such as Provisional, after the ``named`` columns."""
    beyond = cells.iloc[:, named:]
    remarks = beyond[(beyond != "").any(axis=1)]
    if len(remarks) and any(map(is_number, remarks.iloc[:, 0].unique())):
        return cells
    if len(remarks):
        notes.append(
            f"Ignored the words after {counted(len(remarks), 'row')}, such as "
            f"{' '.join(remarks.iloc[0]).strip()[:40]!r} on line {remarks.index[0]}."
        )
    return cells.iloc[:, :named]
