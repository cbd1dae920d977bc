"""Any form of ``lib.panels`` as one sorted table, on the local clock."""

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lib import panels
from lib.data.limits import check_size
from lib.data.preparing.kinds import SeriesKind, is_running_total, named_kind
from lib.data.preparing.names import meaning
from lib.data.preparing.tidying import local_dates
from lib.errors import InputError

Data: TypeAlias = pd.Series | pd.DataFrame | Mapping[Hashable, panels.Data]
UNNAMED = ("y", "value")  # a target so called leaves each series to say what it is
_PERCENT = re.compile(r"^%|[^\d\s]\s*%[)\]]?$")  # a unit by the name, and not 100%


@dataclass(frozen=True)
class Long:
    """Rows in order of series and then of date. ``codes`` are places in ``names``."""

    names: list[Hashable]
    codes: np.ndarray
    dates: pd.DatetimeIndex
    y: pd.Series
    others: pd.DataFrame
    column: str
    many: bool
    attrs: Mapping[Hashable, Any]  # what the reader knew: see ``Table``

    @cached_property
    def rows(self) -> list[slice]:
        """The rows of each series."""
        starts = self.codes.searchsorted(np.arange(len(self.names) + 1))
        return [slice(*ends) for ends in pairwise(starts.tolist())]

    def series(self, kept: np.ndarray) -> Iterator[pd.Series]:
        """Each series' ``kept`` rows. Those with the same dates share one index."""
        numeric = pd.api.types.is_numeric_dtype(self.y)
        y = self.y.to_numpy(float, na_value=np.nan) if numeric else self.y.to_numpy()
        times, unnamed = self.dates.asi8, self.column.lower() in UNNAMED
        indexes: dict[bytes, pd.DatetimeIndex] = {}
        for name, rows in zip(self.names, self.rows, strict=True):
            own = kept[rows]
            if (key := times[rows][own].tobytes()) not in indexes:
                indexes[key] = self.dates[rows][own]
            title = name if unnamed else self.column
            series = pd.Series(y[rows][own], indexes[key], name=title, copy=False)
            yield series if numeric else series.infer_objects()

    def is_percent(self, series: pd.Series) -> bool:
        """Whether ``series`` is a share of a whole, from 0 to 100."""
        name = str(series.name)
        said = self.attrs.get("percent") or _PERCENT.search(name)
        said = said or meaning(name) == "percent"
        return bool(said and series.between(0, 100).all())

    def kind(self, series: pd.Series) -> SeriesKind | None:
        """What the reader knew ``series`` to be, or its name or its values show.

        Sales that grow steadily from nothing rise as a running total does, so the name
        comes first.
        """
        if known := self.attrs.get("kind") or named_kind(series.name):
            return known
        if self.is_percent(series):
            return "average"
        return "running-total" if is_running_total(series) else None

    def unknown(self, code: int) -> pd.DatetimeIndex | None:
        """The dates on which the file marked a series' value as not known, if any."""
        dates = self.attrs.get("unknown", {}).get(self.names[code] if self.many else "")
        return pd.DatetimeIndex(dates.split(), dtype="M8[us]") if dates else None


def as_long(data: Data, notes: list[str]) -> Long:
    """``data`` in order, with its dates on the local clock."""
    attrs = getattr(data, "attrs", {})
    column = attrs.get("column", "y")
    if isinstance(data, Mapping):
        data, column = _stacked(data, notes)
    elif isinstance(data, pd.Series) and data.name is not None:
        column = data.name
    table, many = _checked(data), panels.is_panel(data)
    check_size(rows=len(table.rows), series=len(table.names))
    if table.rows.empty:
        raise InputError("The series is too short: it has no rows.")
    dates = local_dates(table.rows.index, notes)
    order = table.order(dates)
    rows = table.rows.iloc[order].reset_index(drop=True)
    y = rows.pop("y").infer_objects()
    names: list[Hashable] = table.names if many else [str(column)]
    return Long(
        names, table.series[order], dates[order], y, rows, str(column), many, attrs
    )


def _checked(data: object) -> panels.LongTable:
    if not isinstance(data, pd.Series | pd.DataFrame):
        raise InputError(
            "Expected a dated Series, a DataFrame with the dates in 'ds' and the "
            "values in 'y', or a dict of either."
        )
    return panels.long_table(data)


def _stacked(
    data: Mapping[Hashable, panels.Data], notes: list[str]
) -> tuple[pd.DataFrame, Hashable]:
    """A dict of series as a long table, and the name that they share."""
    check_size(series=len(data))
    frames = [_checked(one).rows for one in panels.by_name(data).values()]
    zones: list[str] = []
    dates = [local_dates(frame.index, zones).to_numpy() for frame in frames]
    notes.extend(dict.fromkeys(zones))
    names = pd.Series(list(data), dtype=object).repeat(list(map(len, dates)))
    table = pd.concat(frames, ignore_index=True)
    table = table.assign(unique_id=names.to_numpy(), ds=np.concatenate(dates))
    shared = {one.name if isinstance(one, pd.Series) else None for one in data.values()}
    return table, (shared.pop() if len(shared) == 1 else None) or "y"
