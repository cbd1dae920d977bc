"""Turn the targets' text into numbers. A fault costs only its own series."""

import numpy as np
import pandas as pd

from lib.checks import counted, label
from lib.data.limits import check_size
from lib.data.preparing.counts import SMALL
from lib.data.preparing.names import quoted
from lib.data.reading import numbers
from lib.data.reading.records import Records
from lib.data.reading.rows import no_values
from lib.data.reading.shapes import only
from lib.data.reading.table import stripped
from lib.errors import InputError
from lib.options import option


def as_one_column(
    records: Records, targets: list[str]
) -> tuple[str, np.ndarray, pd.Series]:
    """The target's name, and each value's row and text, series by series."""
    rows = np.arange(len(records.others))
    if not targets:
        records.notes.append("No column holds amounts, so the rows were counted.")
        return "Count", rows, pd.Series("1", records.others.index, dtype=object)
    if len(targets) == 1:
        return targets[0], rows, stripped(records.others[targets[0]])
    cells = records.others[targets].to_numpy().T.ravel()
    check_size(rows=int((cells != "").sum()), series=len(targets))
    records.names = [records.closes.get(name, name) for name in targets]
    records.labels = records.labels.reindex(targets).set_axis(records.names)
    records.codes = np.arange(len(targets)).repeat(len(rows))
    column = "Value"
    if records.closes:
        column = "Adj Close" if quoted(targets[0])[0] == "adjusted" else "Close"
    rows = np.tile(rows, len(targets))
    text = pd.Series(cells, records.others.index[rows], dtype=object, name=column)
    return column, rows, stripped(text)


def parsed(
    records: Records, cells: pd.Series, hint: str | None, notes: list[str]
) -> np.ndarray:
    """``cells`` as floats. The series are read together, as far as they agree."""
    values = np.full(len(cells), np.nan)

    def read(rows: np.ndarray | slice) -> bool:
        part, codes, said = cells.iloc[rows], records.codes[rows], list[str]()
        alone = records.names[codes[0]] if np.ptp(codes) == 0 else None
        if alone and cells.name == "Value" and not records.ids:
            part = part.rename(alone)
        try:
            values[rows] = numbers.parse_numbers(part, records.decimal, hint, said)
        except InputError as error:
            if alone is not None:
                place = " in column " if records.turned else " on line "
                records.failed.setdefault(alone, str(error).replace(" on line ", place))
            return False
        notes.extend(said)
        return True

    if read(slice(None)):
        return values
    apart = np.isin(records.codes, records.codes[~numbers.are_readable(cells)])
    if apart.all() or not read(~apart):
        apart[:] = True
    left = np.flatnonzero(apart)
    for rows in pd.Series(left).groupby(records.codes[left]).indices.values():
        read(left[rows])
    return values


def survivors(
    records: Records,
    data: pd.DataFrame,
    column: str,
    before: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The rows of the series that have values and no fault."""
    given = (data if before is None else before)["code"].unique()
    for code in np.setdiff1d(given, only(data, data["y"].notna())["code"].unique()):
        name = records.names[code]
        records.failed.setdefault(
            name,
            f"It has no sale in a whole period; use {option('sum_by', 'day')}."
            if before is not None
            else ("It has no values; fill them in." if name else no_values(column)),
        )
    sound = np.array([name not in records.failed for name in records.names])
    data = only(data, sound[data["code"]])
    if data.empty:
        raise InputError(next(iter(records.failed.values())))
    if data.shape[1] == 3 and data["y"].hasnans:
        if len(records.names) == 1 or records.ids:
            empty = data["ds"][data["y"].isna()]
            records.notes.append(
                f"Dropped {counted(len(empty), 'row')} with no value, such as "
                f"{label(empty.iloc[0])}."
            )
        data = data.dropna(subset="y")
    return data


def marked_unknown(
    records: Records, data: pd.DataFrame, cells: pd.Series
) -> dict[str, str]:
    """The dates that each series of small counts marks as not known, as text."""
    y = data["y"]
    if not y.hasnans:
        return {}
    counts = y.mask(y % 1 > 0, 0).groupby(records.codes).transform("min")
    rows = np.flatnonzero(y.isna() & counts.between(1, SMALL))
    marked = data.iloc[rows[numbers.are_unknown(cells.iloc[rows])]]
    dates = pd.Series(np.datetime_as_string(marked["ds"].to_numpy(), "s"))
    joined = dates.groupby(marked["code"].to_numpy()).agg(" ".join)
    return {records.names[code]: text for code, text in joined.items()}
