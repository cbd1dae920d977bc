"""Give each row of a table its series and its date, and choose what to forecast."""

import numpy as np
import pandas as pd

from lib.data.preparing.kinds import SeriesKind
from lib.data.preparing.names import key
from lib.data.reading.cells import Cells
from lib.data.reading.columns import (
    candidates,
    listed,
    no_target,
    some_values,
    usual_target,
)
from lib.data.reading.dates import unreal
from lib.data.reading.forms import period_days
from lib.data.reading.ids import (
    find_groups,
    find_ids,
    lookalikes,
    series_names,
    told_apart,
)
from lib.data.reading.quotes import find_closes
from lib.data.reading.rows import dated, dates_as_text, lost_rows, not_a_date
from lib.data.reading.shapes import only, quote
from lib.data.reading.targets import find_amounts, find_targets
from lib.errors import InputError
from lib.options import option

PROBED = 50  # columns are enough to find one that shows which rows hold values


class Records:
    """A table's rows as text, each with its series and date, and the series lost.

    If the file's dates ran across, ``across`` has the labels of the table's columns.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        roles: dict[str, str],
        cells: Cells,
        decimal: str | None,
        across: pd.DataFrame | None,
        notes: list[str],
    ) -> None:
        self.date_names = list(roles)
        self.when = dates_as_text(table, roles, cells.epoch, notes)
        self.has_date = period_days(self.when) > 0
        self.others = table.drop(columns=self.date_names)
        self.separator, self.decimal = cells.separator, decimal
        self.turned, self.notes = across is not None, notes
        self.ids: list[str] = []
        self.codes, self.names = np.zeros(len(table), int), [""]
        self.labels = pd.DataFrame() if across is None else across
        self.failed: dict[str, str] = {}
        self.closes: dict[str, str] = {}
        self.why: dict[str, str] = {}  # a column is no series, to follow its name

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
        rows, stated = self.has_date, bool(ids)
        if sums:
            ids = ids or [name for name in free if key(name) == "uniqueid"][:1]
        elif not ids and not self.turned and rows.any():
            ids = find_ids(
                only(free, rows), self.when.cat.codes.to_numpy()[rows], column is None
            )
        if not ids:
            return
        self.ids = ids
        self.codes, labels = series_names(self.others[ids])
        groups = {} if stated else find_groups(free.drop(columns=ids), self.codes, rows)
        order = ids if stated else [n for n in free if n in ids or n in groups]
        self.labels = pd.DataFrame({**labels, **groups})[order]
        self.names = list(labels.index)
        self.others = self.others.drop(columns=order)
        self.notes += [told_apart(ids, groups), *lookalikes(self.names)]
        # A pivot table's subtotals have a label of their own, and never a date.
        undated = np.bincount(self.codes, self.when != "") == 0
        if undated.any() and not undated.all():
            names = np.array(self.names, object)[undated]
            self.notes.append(f"Skipped {listed(names)}, whose rows have no date.")
            self._keep(~undated[self.codes])

    def date(self, column: str | None, order: str | None) -> None:
        """Keep the rows that have dates. A bad one costs only its own series."""
        numeric = [column] if column else candidates(self.others.iloc[:, :PROBED])
        probes = usual_target(self.others[numeric]) or numeric or list(self.others)
        what = self.others[probes[0]] if probes else pd.Series("", self.when.index)
        if self.ids:
            rows = self.has_date
            bad = lost_rows(self.when, what, rows)
            faults = {row: not_a_date(self.when, row) for row in bad}
            for row in np.flatnonzero(rows)[unreal(self.when[rows], order)]:
                faults[row] = f"{quote(self.when, row)} is not a real date; correct it."
            lost = {self.codes[row]: faults[row] for row in sorted(faults)[::-1]}
            if lost and len(lost) < len(np.unique(self.codes[rows])):
                self.failed |= {self.names[code]: lost[code] for code in sorted(lost)}
                sound = ~np.isin(self.codes, list(lost))
                what = what[sound]
                self._keep(sound)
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
            raise no_target(found, [*self.date_names, *self.labels, *self.others])
        return found

    def _keep(self, rows: np.ndarray) -> None:
        self.when, self.others = self.when[rows], only(self.others, rows)
        self.codes, self.has_date = self.codes[rows], self.has_date[rows]
