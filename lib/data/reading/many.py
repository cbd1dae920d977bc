"""Read a file of one series or many, with any plan, as a long table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from lib.data.limits import check_size
from lib.data.preparing.inputs import input_names
from lib.data.preparing.kinds import SeriesKind, check_kind
from lib.data.reading import across, numbers
from lib.data.reading.cells import read_cells
from lib.data.reading.columns import (
    find_dates,
    find_target,
    listed,
    named,
    of_numbers,
)
from lib.data.reading.ids import find_totals
from lib.data.reading.plans import read_inputs
from lib.data.reading.records import Records
from lib.data.reading.rows import (
    checked_options,
    decimal_hint,
    explained,
    gridded,
    oldest_first,
    summary,
)
from lib.data.reading.shapes import only
from lib.data.reading.sums import PERIODS, summed
from lib.data.reading.table import SAMPLE
from lib.data.reading.values import as_one_column, marked_unknown, parsed, survivors
from lib.data.reading.workbooks import check_stored
from lib.errors import InputError
from lib.options import option


@dataclass(frozen=True)
class Table:
    """A file's series, and notes on what was read, dropped and assumed.

    Chapter 11 does the same for one series.

    Attributes
    ----------
    data
        ``unique_id`` if the file tells series apart, ``ds``, ``y`` and then the inputs.
        ``y`` is NaN in the rows of the plan. Its ``attrs`` tell ``prepare_all`` what
        else the file showed: ``column``, ``kind``, ``percent``, ``inputs``, and the
        dates of small counts that it marked as ``unknown``.
    column
        The name of the target, such as ``Sales``.
    failed
        Why each series that is not in ``data`` could not be read.
    labels
        A row for each series, with a column for each of the file's id columns and,
        unless ``ids`` chose those, for each column of text that groups the series.
    left_out
        A sentence for each reason why columns of numbers, or totals, are not in
        ``data``.
    currency
        The symbol or code that the target was written with, if there was just one.
    """

    data: pd.DataFrame
    column: str
    notes: tuple[str, ...]
    failed: dict[str, str]
    labels: pd.DataFrame
    left_out: tuple[str, ...] = ()
    currency: str = ""


def read_table(
    path: Path | str,
    date: str | None = None,
    column: str | None = None,
    order: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    ids: Sequence[str] | None = (),
    inputs: Sequence[str] | None = None,
    sum_by: str | None = None,
    kind: SeriesKind | None = None,
) -> Table:
    """Read a long or wide file, or one with a row for each sale, for ``prepare_all``.

    Parameters
    ----------
    date, column, order, decimal, sheet, encoding
        As for ``read_series``.
    ids
        The columns that tell series apart. By default they are found from the rows.
    inputs
        The columns to keep as inputs, or ``none``. By default, those that are filled in
        the rows after the last value.
    sum_by
        ``day``, ``week`` or ``month``, to add up a row for each sale.
    kind
        As for ``prepare``. A file of flows is never read as a market's prices.

    Examples
    --------
    >>> from lib.data.datasets.market import BUNDLED
    >>> table = read_table(BUNDLED / "IXIC.csv", column="Close")
    >>> table.column, list(table.data)
    ('Close', ['ds', 'y'])
    """
    decimal = checked_options(order, decimal)
    check_kind(kind)
    ids = [ids] if isinstance(ids, str) else list(ids or ())
    inputs = input_names(inputs)
    if sum_by is not None and sum_by not in PERIODS:
        raise InputError(f"{option('sum_by')} must be day, week or month.")
    if sum_by and inputs:
        raise InputError(
            f"Rows that are added up have no plan; leave out {option('inputs')}, or "
            f"give a row for each date in place of {option('sum_by')}."
        )
    notes: list[str] = []
    cells = read_cells(Path(path), sheet, encoding, notes)
    with explained(cells.grid):
        labels = None
        if turned := not date and across.turned(cells.grid, _split(ids), notes):
            (table, labels), date, ids = turned, "1", []
        else:
            if column is None and cells.grid.shape[1] > SAMPLE:  # surely a wide file
                filled = cells.grid.to_numpy()[1:, 1:] != ""
                check_size(int(filled.sum()), int(filled.any(axis=0).sum()))
            table, date = gridded(cells.grid, date, column, notes)
        records = Records(table, find_dates(table, date), cells, decimal, labels, notes)
        if column is not None:
            column = find_target(table, column, records.date_names)
        wanted = None if inputs is None else _columns(table, inputs, "inputs")
        records.split(_columns(table, ids, "ids"), column, wanted, bool(sum_by))
        records.date(column, order)
        targets = records.targets(column, wanted, bool(sum_by), kind)
    return _read(records, targets, wanted, sum_by, kind)


def _split(given: Sequence[str]) -> list[str]:
    return [
        name.strip() for names in given for name in names.split(",") if name.strip()
    ]


def _columns(table: pd.DataFrame, given: Sequence[str], argument: str) -> list[str]:
    """The columns that an option names, one by one or with commas between."""
    names = [n for one in given for n in ([one] if one in table else _split([one]))]
    return list(dict.fromkeys(named(table, name, argument) for name in names))


def _read(
    records: Records,
    targets: list[str],
    inputs: list[str] | None,
    sum_by: str | None,
    kind: SeriesKind | None,
) -> Table:
    """The values of ``targets``, with their inputs or added up."""
    hint = decimal_hint(records.others, targets, records.separator)
    rest = records.others.drop(columns=targets)
    column, rows, cells = as_one_column(records, targets)
    check_stored(cells.to_frame())
    said: list[str] = []
    y = parsed(records, cells, hint, said)
    records.notes += dict.fromkeys(said)
    data = pd.DataFrame(
        {"code": records.codes, "ds": records.dates[rows], "y": y}, copy=False
    )
    if len(targets) > 1:
        records.notes.append(
            f"Took each {'row' if records.turned else 'column'} as a series; "
            f"{option('column')} chooses just one."
        )
    if not sum_by and (
        inputs or (inputs is None and not records.closes and rest.shape[1])
    ):
        found = read_inputs(
            rest,
            rows,
            records.codes,
            records.dates[rows],
            ~np.isnan(y),
            inputs,
            lambda text: parsed(records, text, hint, []),
        )
        data = data.assign(**{n: values[data.index] for n, values in found.items()})
    unused = [n for n in rest if n not in data and f"{n} (input)" not in data]
    left_out = _explain(records, rest[unused], len(targets) > 1, bool(sum_by))
    if unused and sum_by and not records.ids:
        records.notes.append(
            f"All rows make one series; {option('ids')} splits them by "
            f"{listed(unused)}."
        )
    unknown = {} if sum_by else marked_unknown(records, data, cells)
    data = survivors(records, data, column)
    if sum_by:
        data = survivors(records, summed(data, sum_by, records.notes), column, data)
    units = {n[len(numbers.IN) : -1] for n in said if n.startswith(numbers.IN)}
    if not kind and (sum_by or records.closes.keys() & targets):
        kind = "flow" if sum_by else "price"
    facts = {"kind": kind, "percent": "%" in units, "unknown": unknown}
    currency = "".join(units - {"%"}) if len(units) == 1 else ""
    data = _without_totals(records, data, left_out)
    table = _table(records, data, column, bool(inputs), facts)
    return replace(table, left_out=tuple(left_out), currency=currency)


def _explain(
    records: Records, unused: pd.DataFrame, wide: bool, sums: bool
) -> list[str]:
    """Why each of the ``unused`` columns is neither a series nor an input."""
    numeric = of_numbers(unused)
    reasons: dict[str, list[str]] = {}
    for name in numeric:
        reasons.setdefault(records.why.get(name, ""), []).append(name)
    remedy = f"{option('column')} forecasts such a column"
    if not sums:
        remedy += f", and {option('inputs')} uses one that has a plan"
    if wide and (texts := [name for name in unused if name not in numeric]):
        records.notes.append(f"Did not take {listed(texts)} as series.")
    return [f"Left out {listed(own)}{why}; {remedy}." for why, own in reasons.items()]


def _without_totals(
    records: Records, data: pd.DataFrame, left_out: list[str]
) -> pd.DataFrame:
    """The rows of the series that are not the sum or the mean of the others."""
    totals = find_totals(data, records.names)
    remedy = (
        "another name keeps it" if records.ids else f"{option('column')} chooses it"
    )
    for how in dict.fromkeys(totals.values()):
        names = [records.names[code] for code in totals if totals[code] == how]
        left_out.append(
            f"Left out {listed(names)}, the {how} of the other series; {remedy}."
        )
    return only(data, ~data["code"].isin(totals)) if totals else data


def _table(
    records: Records,
    data: pd.DataFrame,
    column: str,
    chosen: bool,
    facts: Mapping[str, object],
) -> Table:
    many = bool(records.ids) or len(records.names) > 1
    order = oldest_first(pd.DatetimeIndex(data["ds"]), [] if many else records.notes)
    data = data.take(order[np.argsort(data["code"].to_numpy()[order], stable=True)])
    data.index = pd.RangeIndex(len(data))
    codes = data.pop("code").to_numpy()
    valued = only(data, data["y"].notna())
    first = summary(
        pd.Series(valued["y"].to_numpy(), valued["ds"], name=column),
        records.date_names,
        len(pd.unique(codes)) if many else 0,
    )
    if inputs := list(data.columns[2:]):
        records.notes.append(
            f"Took the rows after the last value as the plan for {listed(inputs)}; "
            f"{option('inputs')} chooses, and {option('inputs', 'none')} uses no "
            "plan."
        )
    if many:
        data.insert(0, "unique_id", np.array(records.names, object)[codes])
    data.attrs = {"column": column, **facts}
    data.attrs |= {"inputs": inputs} if chosen else {}
    labels = records.labels if many else pd.DataFrame()
    return Table(data, column, (first, *records.notes), records.failed, labels)
