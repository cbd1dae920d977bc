"""Lay each series' arrays out as long tables."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.data import Prepared
from lib.evaluation.table import bounds
from lib.study.adjusting import Outlook
from lib.study.members import COMBINATION, is_simple

Columns = dict[str, np.ndarray]


def stacked(pieces: Mapping[Hashable, Columns]) -> pd.DataFrame:
    """One table, with ``unique_id`` first. A column that a series lacks is blank."""
    sizes = [len(next(iter(piece.values()))) for piece in pieces.values()]
    ids = np.empty(len(pieces), object)
    ids[:] = list(pieces)
    table: dict[str, Any] = {"unique_id": ids.repeat(sizes)}
    names = dict.fromkeys(name for piece in pieces.values() for name in piece)
    for name in sorted(names, key=lambda name: name == COMBINATION):
        parts = zip(pieces.values(), sizes, strict=True)
        table[name] = np.concatenate(
            [p[name] if name in p else np.full(size, np.nan) for p, size in parts]
        )
    return pd.DataFrame(table)


def ahead(ready: Prepared, columns: Columns) -> Columns:
    """The forecast from the last row, with its dates."""
    return {"ds": ready.future.to_numpy()} | {k: v[0] for k, v in columns.items()}


def scored(
    ready: Prepared, rows: np.ndarray, actual: np.ndarray, columns: Columns
) -> Columns:
    """The forecasts from ``rows`` that have an outcome."""
    origins, steps = cells = np.nonzero(np.isfinite(actual))
    dates = ready.series.index.to_numpy()
    keys = {"ds": dates[rows[origins] + steps + 1], "cutoff": dates[rows[origins]]}
    return keys | {"y": actual[cells]} | {k: v[cells] for k, v in columns.items()}


def history(ready: Prepared) -> Columns:
    """The series, with NaN where a row was missing."""
    y = np.where(ready.filled, np.nan, ready.series)
    return {"ds": ready.series.index.to_numpy(), "y": y}


def repairs(
    series: Mapping[Hashable, Prepared], outlooks: Mapping[Hashable, Outlook]
) -> pd.DataFrame:
    """What was kept out of the last fit."""
    rows = [
        (name, series[name].series.index[r.row], r.kind, r.was, r.now)
        for name, outlook in outlooks.items()
        for r in outlook.repairs
        if r.kind == "shift" or not series[name].filled.iloc[r.row]  # not our own guess
    ]
    return pd.DataFrame(rows, columns=["unique_id", "ds", "kind", "was", "now"])


def held_levels(columns: Iterable[Hashable]) -> list[float]:
    """The levels of the forecast's intervals, from a table's column names."""
    parts = (str(name).partition("forecast-lo-") for name in columns)
    return [float(level) for before, _, level in parts if level and not before]


def accuracy(table: pd.DataFrame, level: float) -> pd.DataFrame:
    """A row for each series that has outcomes in a backtest table.

    ``rival`` is the simple method that did best on the same rows, in hindsight.
    ``bias`` is how far the forecasts ran too high, and ``typical`` the mean outcome.
    Coverage is at ``level``, and NaN for forecasts that were made without it.

    Examples
    --------
    >>> table = pd.DataFrame({"unique_id": "a", "cutoff": 0, "y": [4, 8]})
    >>> table[["forecast", "forecast-lo-80", "forecast-hi-80"]] = 5, 3, 7
    >>> accuracy(table.assign(Persistence=1), 80).loc["a"].to_dict()
    {'origins': 1, 'outcomes': 2, 'typical': 6.0, 'MAE': 2.0, 'bias': -1.0,
     'rival': 'Persistence', 'rival MAE': 5.0, 'coverage %': 50.0}
    """

    def mean(values: Any) -> Any:
        return values.groupby(table["unique_id"], sort=False).mean()

    y, groups = table["y"], table.groupby("unique_id", sort=False)
    misses = table[[c for c in table if is_simple(c)]].sub(y, axis=0).abs()
    rivals = mean(misses).where(mean(misses.isna()) == 0)
    low, high = table.reindex(columns=list(bounds("forecast", level))).to_numpy().T
    held = y.between(low, high).astype(float).mask(np.isnan(low))
    return pd.DataFrame(
        {
            "origins": groups["cutoff"].nunique(),
            "outcomes": groups.size(),
            "typical": mean(y.abs()),
            "MAE": mean((table["forecast"] - y).abs()),
            "bias": mean(table["forecast"] - y),
            "rival": rivals.idxmin(axis=1) if len(table) else "",
            "rival MAE": rivals.min(axis=1),
            "coverage %": 100 * mean(held),
        }
    )
