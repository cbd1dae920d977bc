"""Read a file of one series or many, with any plan, as a long table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from lib.checks import counted, label
from lib.data.limits import check_size
from lib.data.preparing.counts import SMALL
from lib.data.preparing.inputs import input_names
from lib.data.preparing.kinds import SeriesKind, check_kind
from lib.data.preparing.names import key, quoted
from lib.data.reading import across, numbers
from lib.data.reading.cells import Cells, read_cells
from lib.data.reading.columns import (
    candidates,
    find_dates,
    find_target,
    listed,
    named,
    no_target,
    of_numbers,
    some_values,
    usual_target,
)
from lib.data.reading.dates import unreal
from lib.data.reading.forms import period_days
from lib.data.reading.ids import find_ids, find_totals, lookalikes, series_names
from lib.data.reading.plans import read_inputs
from lib.data.reading.quotes import find_closes
from lib.data.reading.rows import (
    checked_options,
    dated,
    dates_as_text,
    decimal_hint,
    explained,
    gridded,
    lost_rows,
    no_values,
    not_a_date,
    oldest_first,
    summary,
)
from lib.data.reading.shapes import only, quote
from lib.data.reading.sums import PERIODS, summed
from lib.data.reading.table import SAMPLE, stripped
from lib.data.reading.targets import find_amounts, find_targets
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
        A row for each series, with a column for each of the file's id columns.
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
        table = None if date else across.turned(cells.grid, _split(ids), notes)
        if turned := table is not None:
            date, ids = "1", []
        else:
            if column is None and cells.grid.shape[1] > SAMPLE:  # surely a wide file
                filled = cells.grid.to_numpy()[1:, 1:] != ""
                check_size(int(filled.sum()), int(filled.any(axis=0).sum()))
            table, date = gridded(cells.grid, date, column, notes)
        reader = _Reader(table, find_dates(table, date), cells, decimal, turned, notes)
        if column is not None:
            column = find_target(table, column, reader.date_names)
        wanted = None if inputs is None else _columns(table, inputs, "inputs")
        reader.split(_columns(table, ids, "ids"), column, wanted, bool(sum_by))
        reader.date(column, order)
        targets = reader.targets(column, wanted, bool(sum_by), kind)
    return reader.read(targets, wanted, sum_by, kind)


def _split(given: Sequence[str]) -> list[str]:
    return [
        name.strip() for names in given for name in names.split(",") if name.strip()
    ]


def _columns(table: pd.DataFrame, given: Sequence[str], argument: str) -> list[str]:
    """The columns that an option names, one by one or with commas between."""
    names = [n for one in given for n in ([one] if one in table else _split([one]))]
    return list(dict.fromkeys(named(table, name, argument) for name in names))


class _Reader:
    """A table on its way from text to series, and the series that it has lost."""

    def __init__(
        self,
        table: pd.DataFrame,
        roles: dict[str, str],
        cells: Cells,
        decimal: str | None,
        turned: bool,
        notes: list[str],
    ) -> None:
        self.date_names = list(roles)
        self.when = dates_as_text(table, roles, cells.epoch, notes)
        self.has_date = period_days(self.when) > 0
        self.others = table.drop(columns=self.date_names)
        self.separator, self.decimal = cells.separator, decimal
        self.turned, self.notes = turned, notes
        self.ids: list[str] = []
        self.codes, self.names = np.zeros(len(table), int), [""]
        self.labels = pd.DataFrame()
        self.failed: dict[str, str] = {}
        self.closes: dict[str, str] = {}
        self.why: dict[str, str] = {}  # a column is no series, to follow its name
        self.left_out: list[str] = []

    def split(
        self, ids: list[str], column: str | None, inputs: list[str] | None, sums: bool
    ) -> None:
        """Give each row its series."""
        taken = [*self.date_names, *filter(None, [column]), *ids, *(inputs or ())]
        if twice := [name for name in taken if taken.count(name) > 1]:
            raise InputError(
                f"Column {twice[0]!r} can be only one of the dates, the "
                f"{option('column')}, an {option('ids')} and one of the "
                f"{option('inputs')}."
            )
        free = self.others.drop(columns=taken, errors="ignore")
        rows = self.has_date
        if sums:
            ids = ids or [name for name in free if key(name) == "uniqueid"][:1]
        elif not ids and not self.turned and rows.any():
            ids = find_ids(
                only(free, rows), self.when.cat.codes.to_numpy()[rows], column is None
            )
        if not ids:
            return
        self.ids = ids
        self.codes, self.labels = series_names(self.others[ids])
        self.names = list(self.labels.index)
        self.others = self.others.drop(columns=ids)
        self.notes += lookalikes(self.names)
        # A pivot table's subtotals have a label of their own, and never a date.
        undated = np.bincount(self.codes, self.when != "") == 0
        if undated.any() and not undated.all():
            names = np.array(self.names, object)[undated]
            self.notes.append(f"Skipped {listed(names)}, whose rows have no date.")
            self._keep(~undated[self.codes])

    def date(self, column: str | None, order: str | None) -> None:
        """Keep the rows that have dates. A bad one costs only its own series."""
        numeric = [column] if column else candidates(self.others.iloc[:, :50])
        if not (numeric := numeric or list(self.others)):
            self.others = self.others.assign(**{"": ""})
        probe = (usual_target(self.others[numeric]) or numeric or [""])[0]
        if self.ids:
            rows = self.has_date
            bad = lost_rows(self.when, self.others[probe], rows)
            faults = {row: not_a_date(self.when, row) for row in bad}
            for row in np.flatnonzero(rows)[unreal(self.when[rows], order)]:
                faults[row] = f"{quote(self.when, row)} is not a real date; correct it."
            lost = {self.codes[row]: faults[row] for row in sorted(faults)[::-1]}
            if lost and len(lost) < len(np.unique(self.codes[rows])):
                self.failed |= {self.names[code]: lost[code] for code in sorted(lost)}
                self._keep(~np.isin(self.codes, list(lost)))
        what = self.others[probe]
        kept, self.dates = dated(self.when, what, order, self.notes, self.codes)
        self._keep(kept)

    def targets(
        self,
        column: str | None,
        inputs: list[str] | None,
        sums: bool,
        kind: SeriesKind | None,
    ) -> list[str]:
        """The columns to forecast: several if the file is wide, none to count rows."""
        others = self.others.drop(columns=inputs or [])
        values = some_values(others, self.codes, self.dates, self.decimal)
        if kind != "flow" and not sums:
            self.closes = find_closes(others, values)
        if column:
            return [column]
        if self.closes:
            found = list(self.closes)
            self.why = dict.fromkeys(
                others,
                ", as the file looks like a market's prices, of which the close is "
                f"forecast ({option('kind', 'flow')} says that it is not)",
            )
        elif sums:
            if not (found := usual_target(others) or find_amounts(others, values)):
                return []
        else:
            said = None if inputs is None else bool(inputs)
            found, self.why = find_targets(
                others, values, self.codes, self.dates, said, self.notes
            )
        if not found or (len(found) > 1 and (self.ids or sums) and not self.turned):
            raise no_target(found, [*self.date_names, *self.ids, *self.others])
        return found

    def read(
        self,
        targets: list[str],
        inputs: list[str] | None,
        sum_by: str | None,
        kind: SeriesKind | None,
    ) -> Table:
        """The values of ``targets``, with their inputs or added up."""
        self.hint = decimal_hint(self.others, targets, self.separator)
        rest = self.others.drop(columns=targets)
        column, rows, cells = self._stacked(targets)
        check_stored(cells.to_frame())
        said: list[str] = []
        y = self._numbers(cells, said)
        self.notes += dict.fromkeys(said)
        data = pd.DataFrame(
            {"code": self.codes, "ds": self.dates[rows], "y": y}, copy=False
        )
        if len(targets) > 1:
            self.notes.append(
                f"Took each {'row' if self.turned else 'column'} as a series; "
                f"{option('column')} chooses just one."
            )
        if not sum_by and (
            inputs or (inputs is None and not self.closes and rest.shape[1])
        ):
            found = read_inputs(
                rest,
                rows,
                self.codes,
                self.dates[rows],
                ~np.isnan(y),
                inputs,
                lambda text: self._numbers(text, []),
            )
            data = data.assign(**{n: values[data.index] for n, values in found.items()})
        unused = [n for n in rest if n not in data and f"{n} (input)" not in data]
        self._explain(rest[unused], len(targets) > 1, bool(sum_by))
        if unused and sum_by and not self.ids:
            self.notes.append(
                f"All rows make one series; {option('ids')} splits them by "
                f"{listed(unused)}."
            )
        unknown = {} if sum_by else self._unknown(data, cells)
        data = self._survivors(data, column)
        if sum_by:
            data = self._survivors(summed(data, sum_by, self.notes), column, data)
        units = {n[len(numbers.IN) : -1] for n in said if n.startswith(numbers.IN)}
        if not kind and (sum_by or self.closes.keys() & targets):
            kind = "flow" if sum_by else "price"
        facts = {"kind": kind, "percent": "%" in units, "unknown": unknown}
        currency = "".join(units - {"%"}) if len(units) == 1 else ""
        data = self._without_totals(data)
        return self._table(data, column, bool(inputs), facts, currency)

    def _explain(self, unused: pd.DataFrame, wide: bool, sums: bool) -> None:
        """Say why each of the ``unused`` columns is neither a series nor an input."""
        numeric = of_numbers(unused)
        reasons: dict[str, list[str]] = {}
        for name in numeric:
            reasons.setdefault(self.why.get(name, ""), []).append(name)
        remedy = f"{option('column')} forecasts such a column"
        if not sums:
            remedy += f", and {option('inputs')} uses one that has a plan"
        for why, names in reasons.items():
            self.left_out.append(f"Left out {listed(names)}{why}; {remedy}.")
        if wide and (texts := [name for name in unused if name not in numeric]):
            self.notes.append(f"Did not take {listed(texts)} as series.")

    def _without_totals(self, data: pd.DataFrame) -> pd.DataFrame:
        """The rows of the series that are not the sum or the mean of the others."""
        totals = find_totals(data, self.names)
        remedy = (
            "another name keeps it" if self.ids else f"{option('column')} chooses it"
        )
        for how in dict.fromkeys(totals.values()):
            names = [self.names[code] for code in totals if totals[code] == how]
            self.left_out.append(
                f"Left out {listed(names)}, the {how} of the other series; {remedy}."
            )
        return only(data, ~data["code"].isin(totals)) if totals else data

    def _unknown(self, data: pd.DataFrame, cells: pd.Series) -> dict[str, str]:
        """The dates that each series of small counts marks as not known, as text."""
        y = data["y"]
        if not y.hasnans:
            return {}
        counts = y.mask(y % 1 > 0, 0).groupby(self.codes).transform("min")
        rows = np.flatnonzero(y.isna() & counts.between(1, SMALL))
        marked = data.iloc[rows[numbers.are_unknown(cells.iloc[rows])]]
        dates = pd.Series(np.datetime_as_string(marked["ds"].to_numpy(), "s"))
        joined = dates.groupby(marked["code"].to_numpy()).agg(" ".join)
        return {self.names[code]: text for code, text in joined.items()}

    def _keep(self, rows: np.ndarray) -> None:
        self.when, self.others = self.when[rows], only(self.others, rows)
        self.codes, self.has_date = self.codes[rows], self.has_date[rows]

    def _stacked(self, targets: list[str]) -> tuple[str, np.ndarray, pd.Series]:
        """The target's name, and each value's row and text, series by series."""
        rows = np.arange(len(self.others))
        if not targets:
            self.notes.append("No column holds amounts, so the rows were counted.")
            return "Count", rows, pd.Series("1", self.others.index, dtype=object)
        if len(targets) == 1:
            return targets[0], rows, stripped(self.others[targets[0]])
        cells = self.others[targets].to_numpy().T.ravel()
        check_size(rows=int((cells != "").sum()), series=len(targets))
        self.names = [self.closes.get(name, name) for name in targets]
        self.codes = np.arange(len(targets)).repeat(len(rows))
        column = "Value"
        if self.closes:
            column = "Adj Close" if quoted(targets[0])[0] == "adjusted" else "Close"
        rows = np.tile(rows, len(targets))
        text = pd.Series(cells, self.others.index[rows], dtype=object, name=column)
        return column, rows, stripped(text)

    def _numbers(self, cells: pd.Series, notes: list[str]) -> np.ndarray:
        """``cells`` as floats. The series are read together, as far as they agree."""
        values = np.full(len(cells), np.nan)

        def read(rows: np.ndarray | slice) -> bool:
            part, codes, said = cells.iloc[rows], self.codes[rows], list[str]()
            alone = self.names[codes[0]] if np.ptp(codes) == 0 else None
            if alone and cells.name == "Value" and not self.ids:
                part = part.rename(alone)
            try:
                values[rows] = numbers.parse_numbers(
                    part, self.decimal, self.hint, said
                )
            except InputError as error:
                if alone is not None:
                    place = " in column " if self.turned else " on line "
                    self.failed.setdefault(
                        alone, str(error).replace(" on line ", place)
                    )
                return False
            notes.extend(said)
            return True

        if read(slice(None)):
            return values
        apart = np.isin(self.codes, self.codes[~numbers.are_readable(cells)])
        if apart.all() or not read(~apart):
            apart[:] = True
        left = np.flatnonzero(apart)
        for rows in pd.Series(left).groupby(self.codes[left]).indices.values():
            read(left[rows])
        return values

    def _survivors(
        self, data: pd.DataFrame, column: str, before: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The rows of the series that have values and no fault."""
        given = (data if before is None else before)["code"].unique()
        for code in np.setdiff1d(given, only(data, data["y"].notna())["code"].unique()):
            name = self.names[code]
            self.failed.setdefault(
                name,
                f"It has no sale in a whole period; use {option('sum_by', 'day')}."
                if before is not None
                else ("It has no values; fill them in." if name else no_values(column)),
            )
        sound = np.array([name not in self.failed for name in self.names])
        data = only(data, sound[data["code"]])
        if data.empty:
            raise InputError(next(iter(self.failed.values())))
        if data.shape[1] == 3 and data["y"].hasnans:
            if len(self.names) == 1 or self.ids:
                empty = data["ds"][data["y"].isna()]
                self.notes.append(
                    f"Dropped {counted(len(empty), 'row')} with no value, such as "
                    f"{label(empty.iloc[0])}."
                )
            data = data.dropna(subset="y")
        return data

    def _table(
        self,
        data: pd.DataFrame,
        column: str,
        chosen: bool,
        facts: Mapping[str, object],
        currency: str,
    ) -> Table:
        many = bool(self.ids) or len(self.names) > 1
        order = oldest_first(pd.DatetimeIndex(data["ds"]), [] if many else self.notes)
        data = data.take(order[np.argsort(data["code"].to_numpy()[order], stable=True)])
        data.index = pd.RangeIndex(len(data))
        codes = data.pop("code").to_numpy()
        valued = only(data, data["y"].notna())
        first = summary(
            pd.Series(valued["y"].to_numpy(), valued["ds"], name=column),
            self.date_names,
            len(pd.unique(codes)) if many else 0,
        )
        if self.ids:
            self.notes.append(
                f"Told the series apart by {listed(self.ids)}; {option('ids')} chooses."
            )
        if inputs := list(data.columns[2:]):
            self.notes.append(
                f"Took the rows after the last value as the plan for {listed(inputs)}; "
                f"{option('inputs')} chooses, and {option('inputs', 'none')} uses no "
                "plan."
            )
        if many:
            data.insert(0, "unique_id", np.array(self.names, object)[codes])
        data.attrs = {"column": column, **facts}
        data.attrs |= {"inputs": inputs} if chosen else {}
        return Table(
            data,
            column,
            (first, *self.notes),
            self.failed,
            self.labels,
            tuple(self.left_out),
            currency,
        )
