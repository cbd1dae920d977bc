"""A text file or a workbook as a grid of text, its rows numbered as in the file."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lib.data.reading.aligned import split_aligned
from lib.data.reading.forms import is_date
from lib.data.reading.fractions import DECIMAL_YEAR
from lib.data.reading.limits import check_size
from lib.data.reading.shapes import only
from lib.data.reading.workbooks import EPOCH, XLS, ZIP, read_workbook
from lib.errors import InputError
from lib.options import option

ENDS = 2_000_000  # characters at each end of a file, which tell its separator and width
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
}


class Cells(NamedTuple):
    """The rows of a file that hold anything, and what else it takes to read them."""

    grid: pd.DataFrame
    separator: str | None  # in a text file
    epoch: str  # the date from which a spreadsheet counts days


def read_cells(
    path: Path, sheet: str | None, encoding: str | None, notes: list[str]
) -> Cells:
    """The cells of the text file or workbook at ``path``."""
    if not path.exists() or path.is_dir():
        raise InputError(f"There is no file {path}; name a CSV file or a workbook.")
    check_size(path.stat().st_size)
    data = path.read_bytes()
    if data.startswith((ZIP, XLS)):
        grid, epoch = read_workbook(data, sheet, notes)
        return Cells(grid, None, epoch)
    if sheet is not None:
        raise InputError(
            f"This is not a workbook and has no sheets; leave out {option('sheet')}."
        )
    grid, separator = _split(decode(data, encoding, notes), notes)
    return Cells(only(grid, (grid.to_numpy() != "").any(axis=1)), separator, EPOCH)


def decode(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text in ``data``, with a note if its encoding had to be worked out."""
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"The file cannot be read as {encoding!r}; give another "
                f"{option('encoding')}."
            ) from error
    if data.isascii() and b"\0" not in data:
        return data.decode()
    from bs4 import UnicodeDammit  # slow to import

    # A byte-order mark decides; without one, the first of these that fits.
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if data and text.original_encoding != "utf-8":
        notes.append(
            f"Read the text as {text.original_encoding}; {option('encoding')} changes "
            "that."
        )
    return text.unicode_markup or ""


def _split(text: str, notes: list[str]) -> tuple[pd.DataFrame, str]:
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_size(0, rows := text.count("\n"))
    if not text or text.isspace():
        raise InputError("The file is empty; download or save it again.")
    if "\0" in text or text[:200].lstrip().lower().startswith(("<!", "<html", "<?")):
        raise InputError(
            "The file is a web page or binary data, not a table; save it as CSV or "
            f"xlsx, or name its {option('encoding')}."
        )
    lines = text[:ENDS].split("\n", 200)[:200] + text[-ENDS:].rsplit("\n", 50)[-50:]
    separator = _separator([line[:2000] for line in lines])
    if stated := re.match(r'"?sep=([\t;|, ]).*', text, re.IGNORECASE):
        separator, text = stated[1], text[stated.end() :]
    notes.append(f"Cells are separated by {SEPARATORS[separator]}.")
    if separator == " " and (cells := split_aligned(text, notes)) is not None:
        return cells, separator
    width = max(_width(line, separator) for line in lines) + 1
    check_size(width * rows)
    try:
        cells = pd.read_csv(
            io.BytesIO(("\n" + text).encode()),
            sep=separator,
            names=range(width),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        line = re.search(r"in line (\d+)", str(error))
        raise InputError(
            f"Line {int(line[1]) - 1} has more cells than the others; put quotes round "
            f"any value that holds {SEPARATORS[separator]}."
            if line
            else "A quotation mark is never closed; remove it or save the file again."
        ) from error
    return cells.iloc[1:], separator


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    """Each line's cells. A stray quotation mark spoils only its own line."""
    return [
        next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        for line in lines
    ]


def _width(line: str, separator: str) -> int:
    """The number of cells in ``line``, or a few more if it is very long."""
    return len(_rows([line[:100_000]], separator)[0]) + line.count(separator, 100_000)


def _may_be_date(cell: str) -> bool:
    return is_date(cell) or bool(DECIMAL_YEAR.fullmatch(cell))


def _separator(lines: list[str]) -> str:
    """The mark that splits most lines into a date and something else."""
    split = {m: [row for row in _rows(lines, m) if len(row) > 1] for m in SEPARATORS}
    if any(len(split[mark]) >= len(split[" "]) for mark in "\t;|,"):
        del split[" "]
    scores = {m: sum(any(map(_may_be_date, row)) for row in split[m]) for m in split}
    if not any(scores.values()):
        scores = {mark: len(rows) for mark, rows in split.items()}
    # Commas and spaces also occur inside dates and numbers, so they come last.
    return next(mark for mark in scores if scores[mark] >= max(scores.values()) / 2)
