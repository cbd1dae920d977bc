"""Read one dated series from a file, and say how it was read."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lib.checks import counted, label
from lib.data.reading.cells import read_cells
from lib.data.reading.columns import find_dates, find_target, listed, of_numbers
from lib.data.reading.ids import find_ids, series_names
from lib.data.reading.numbers import parse_numbers
from lib.data.reading.rows import (
    checked_options,
    dated,
    dates_as_text,
    decimal_hint,
    explained,
    gridded,
    no_values,
    oldest_first,
    summary,
)
from lib.data.reading.table import stripped
from lib.data.reading.workbooks import check_stored
from lib.errors import InputError
from lib.options import option


@dataclass(frozen=True)
class Reading:
    """A series, oldest first, and notes on what was read, dropped and assumed.

    Chapter 11 reads one.
    """

    series: pd.Series
    notes: tuple[str, ...]


def read_series(
    path: Path | str,
    date: str | None = None,
    column: str | None = None,
    order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """Read a CSV, TSV, xlsx, xls or ods file as a vendor or a spreadsheet wrote it.

    Where the file can be read in two ways, the error names the option that settles it.

    Parameters
    ----------
    date, column
        The columns of dates and of values, by name or by number from 1.
    order
        ``day-first``, ``month-first`` or ``year-first``.
    decimal
        ``point`` or ``comma``, or the mark itself.
    sheet, encoding
        The sheet of a workbook, and the encoding of a text file.

    Examples
    --------
    >>> from lib.data.datasets.market import BUNDLED
    >>> read_series(BUNDLED / "IXIC.csv").series.loc["2000-03-10"].round(2)
    np.float64(5048.62)
    """
    decimal = checked_options(order, decimal)
    notes: list[str] = []
    cells, separator, epoch = read_cells(Path(path), sheet, encoding, notes)
    with explained(cells):
        table, date = gridded(cells, date, column, notes)
        roles = find_dates(table, date)
        name = find_target(table, column, list(roles))
    when = dates_as_text(table, roles, epoch, notes)
    what = stripped(table[name])
    kept, index = dated(when, what, order, notes)
    others = table[kept].drop(columns=list(roles))
    check_stored(others[[name]])
    hint = decimal_hint(others, [name], separator)
    series = pd.Series(parse_numbers(what[kept], decimal, hint, notes), index)

    ids = find_ids(others.drop(columns=name), index.to_numpy(), target=False)
    if ids and len(names := list(series_names(others[ids])[1].index)) > 1:
        raise InputError(
            f"The file holds {len(names):,} series, told apart by column {listed(ids)} "
            f"({names[0]!r}, {names[1]!r}); read it with read_table, or save the "
            "rows of just one of them."
        )
    if series.isna().all():
        raise InputError(no_values(name))
    if column is None and (rest := of_numbers(others.drop(columns=name))):
        notes.append(f"Left out {listed(rest)}; {option('column')} chooses another.")
    if series.hasnans:
        notes.append(
            f"Dropped {counted(series.isna().sum(), 'row')} with no value, such as "
            f"{label(index[series.isna()][0])}."
        )
    series = series.dropna()
    series = series.iloc[oldest_first(series.index, notes)]
    series = series.rename(name).rename_axis(next(iter(roles)))
    return Reading(series, (summary(series, list(roles)), *notes))
