"""Turn a table with dates across and a row for each series, so that dates run down."""

import re

import numpy as np
import pandas as pd

from lib.data.limits import check_size
from lib.data.preparing.names import key, meaning
from lib.data.reading.columns import is_plain_date, named
from lib.data.reading.forms import is_date, is_span, named_month
from lib.data.reading.ids import BLANK, find_groups, told_apart
from lib.data.reading.numbers import is_missing, is_number
from lib.data.reading.table import SAMPLE, mostly, sample, stripped
from lib.errors import InputError
from lib.options import option

DATE = "Date"
FEWEST = 3  # dates in a header
_SERIAL = re.compile(r"[34]\d{4}")  # Excel's count of days, from 1982 to 2036


def turned(
    cells: pd.DataFrame, ids: list[str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """A column of dates and one for each row, if the header is a run of dates.

    Its rows are numbered by their columns in the file. The series' labels come second.
    """
    if not (found := _header(cells)):
        return None
    line, dated = found
    header, body = stripped(cells.loc[line]), cells.loc[line + 1 :]
    body = body[(body[dated].to_numpy() != "").any(axis=1)]
    body = body[(body[dated[0]].to_numpy() != cells.loc[line, dated[0]])]
    left = [c for c in body if c < dated[0]]
    labels = _labels(body, header, left)
    rows = sample(body[dated[:: max(1, len(dated) // 5)]].rename(columns=str))
    if body.empty or mostly(rows, is_plain_date) or _is_calendar(labels, header[dated]):
        return None
    # Labels after the dates name the series if they are asked for, or needed.
    asked = set(map(key, ids))
    right = [
        c
        for c in body.loc[:, dated[-1] + 1 :]
        if (key(header[c]) in asked if ids else _is_label(body[c]))
    ]
    both = _labels(body, header, left + right)
    if ids or (not _tell_apart(labels) and _tell_apart(both)):
        labels = both
    # A lone label that comes again under each block of rows cannot name a series.
    again = labels.duplicated(keep=False) & (labels.shape[1] == 1)
    totals = ((labels.map(meaning) == "total").any(axis=1) & again).to_numpy(bool)
    if totals.any() and not totals.all():
        notes.append(f"Left out totals, such as line {body.index[totals][0]}.")
        body, labels = body[~totals], labels[~totals]
    check_size(series=len(body))
    notes.append(f"Dates run across line {line}, with a row for each series.")
    after = both.loc[body.index].drop(columns=labels.columns)
    labels = _by_name(labels, after, ids, notes)
    table = pd.DataFrame(body[dated].to_numpy().T, np.array(dated) + 1, labels.index)
    title = f"{DATE} (line {line})" if DATE in table else DATE
    table.insert(0, title, header[dated].to_numpy())
    return table.astype(object), labels


def _header(cells: pd.DataFrame) -> tuple[int, list[int]] | None:
    """The first line of dates, and their columns, unless numbers come before it."""
    for line, row in cells.head(SAMPLE).iterrows():
        filled = stripped(row)[lambda cell: cell != ""]
        dates = filled[[is_date(c) or bool(_SERIAL.fullmatch(c)) for c in filled]]
        if len(dates) >= max(FEWEST, len(filled) / 3) and dates.is_unique:
            if all(is_plain_date(cell) or is_span(cell) for cell in dates):
                return line, dates.index.tolist()
            if _count_up(dates):
                return line, dates.index.tolist()
        if sum(map(is_number, filled)) >= 2:
            break
    return None


def _count_up(dates: pd.Series) -> bool:
    """Whether numbers in order are years, periods like 202401, or Excel's days."""
    if all(map(_SERIAL.fullmatch, dates)):
        gaps = set(np.diff(dates.astype("int64")))
        return gaps in ({1}, {7}) or gaps <= {28, 29, 30, 31}
    if not all(re.fullmatch(r"(19|20)\d\d([01]\d([0-3]\d)?)?", cell) for cell in dates):
        return False
    steps = np.diff(dates.astype("int64"))
    years = len(dates.iloc[0]) == 4
    return abs(np.sign(steps).sum()) == len(steps) and (
        not years or bool((abs(steps) == 1).all())
    )


def _is_calendar(labels: pd.DataFrame, dates: pd.Series) -> bool:
    """Whether the rows are the months or quarters of the years across, or are dated."""
    if dates.str.len().max() > 9 or not dates.str.fullmatch(r"[FY \d/-]+").all():
        return False
    for name, column in labels.items():
        kinds = column.unique()[:SAMPLE]
        parts = sum(
            bool(
                is_plain_date(kind)
                or re.fullmatch(r"(q|qtr|quarter) ?[1-4]|m\d\d", kind.lower())
                or named_month(kind.lower().rstrip("."))
            )
            for kind in kinds
        )
        if parts > len(kinds) / 2 or str(name).lower() in ("month", "quarter"):
            return True
    return False


def _labels(body: pd.DataFrame, header: pd.Series, columns: list[int]) -> pd.DataFrame:
    """Those of ``columns`` that hold anything, under their names."""
    labels = body[columns].map(str.strip)
    labels.columns = [header[c] or f"column {c + 1}" for c in labels]
    return labels.loc[:, (labels != "").any() & ~labels.columns.duplicated()]


def _is_label(column: pd.Series) -> bool:
    """Whether a column after the dates has words in most rows, unlike a total."""
    return sum(not is_number(c) and not is_missing(c) for c in column) > len(column) / 2


def _tell_apart(labels: pd.DataFrame) -> bool:
    return labels.shape[1] > 0 and not _filled_down(labels).duplicated().any()


def _filled_down(labels: pd.DataFrame) -> pd.DataFrame:
    """A group's label is often written only on its first row."""
    labels = labels.where(labels != "").astype(object)
    return labels.apply(lambda column: _carried(column, labels))


def _by_name(
    labels: pd.DataFrame, after: pd.DataFrame, ids: list[str], notes: list[str]
) -> pd.DataFrame:
    """Each row's labels under its name. Those ``after`` them may only group rows."""
    if labels.shape[1] == 0:
        return pd.DataFrame(index=[f"line {line}" for line in labels.index])
    labels = _filled_down(labels)
    asked = dict.fromkeys(named(labels, name, "ids") for name in ids)
    chosen = list(asked) or _fewest(labels)
    names = _names(labels[chosen], bool(ids))
    labels, rows = labels.join(after), np.arange(len(labels))
    groups = {} if ids else find_groups(labels.drop(columns=chosen), rows, rows >= 0)
    notes.append(told_apart(chosen, groups))
    found = pd.DataFrame({**labels[chosen].replace("", BLANK), **groups}, dtype=object)
    return found.filter(chosen if ids else labels.columns).set_axis(names)


def _fewest(labels: pd.DataFrame) -> list[str]:
    """The fewest columns that tell the rows apart, as far as any do."""
    chosen: list[str] = []
    while not chosen or labels.duplicated(chosen).any():
        left = {n: labels.duplicated([*chosen, n]).sum() for n in labels}
        best = min(left, key=left.__getitem__)
        if best in chosen or (chosen and left[best] == labels.duplicated(chosen).sum()):
            break
        chosen = [name for name in labels if name in (*chosen, best)]
    return chosen


def _names(labels: pd.DataFrame, stated: bool) -> list[str]:
    names = labels.agg("/".join, axis=1)
    if names.duplicated().any():
        lines = names.index[names == names[names.duplicated()].iloc[0]]
        raise InputError(
            f"Lines {lines[0]} and {lines[1]} are both named {names[lines[0]]!r}; give "
            "each row a name of its own"
            + (f", or leave out {option('ids')}." if stated else ".")
        )
    return [name or f"line {line}" for line, name in names.items()]


def _carried(column: pd.Series, labels: pd.DataFrame) -> pd.Series:
    outer = column.name != labels.columns[-1]
    last = np.maximum.accumulate(np.where(column.notna(), np.arange(len(column)), 0))
    column = pd.Series(column.to_numpy()[last], column.index) if outer else column
    return column.where(column.notna(), "")
