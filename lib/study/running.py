"""The running record: score each step of every earlier forecast, when its date comes.

A step waits among a record's ``pending`` rows until it has an outcome. Its errors are
then added to the ``tally`` of that step, and the row is dropped. So nothing is counted
twice, and the record's size is bounded by the horizon.
"""

from collections.abc import Collection, Hashable, Mapping

import numpy as np
import pandas as pd

from lib.evaluation.table import STEP, bounds
from lib.study.members import FORECAST, is_baseline
from lib.study.storage.record import Columns, Record
from lib.study.summary.series import held_levels, usual_level

UNITLESS = "ds", STEP, "level", "outcomes", "inside"
COLUMNS = [
    *("unique_id", STEP, "outcomes", "typical", "MAE", "bias"),
    *("rival", "rival MAE", "level", "coverage %"),
]


def rescaled(columns: Columns, factor: float) -> Columns:
    """In the units of a price that has been multiplied by ``factor``."""
    return {name: x if name in UNITLESS else factor * x for name, x in columns.items()}


def with_forecast(
    pending: Columns, forecast: Columns, given: Collection[str]
) -> Columns:
    """``pending``, and then the steps of ``forecast``, in the columns of both."""
    level, count = usual_level(held_levels(forecast)), len(forecast["ds"])
    low, high = (forecast[name] for name in bounds(FORECAST, level))
    rows = {
        n: x
        for n, x in forecast.items()
        if n in ("ds", FORECAST) or is_baseline(n, given)
    }
    rows |= {STEP: np.arange(1.0, count + 1), "level": np.full(count, level)}
    rows |= {"low": low, "high": high}
    if not pending:
        return rows
    return {name: np.r_[x, rows[name]] for name, x in pending.items() if name in rows}


def scored(
    pending: Columns, tally: Columns, outcomes: pd.Series, horizon: int
) -> tuple[Columns, Columns]:
    """The rows still to come, and ``tally`` with those that have an outcome."""
    if not pending:
        return pending, tally
    y = outcomes.reindex(pd.DatetimeIndex(pending["ds"])).to_numpy()
    if (seen := np.isfinite(y)).any():
        terms = {
            "outcomes": np.ones(len(y)),
            "typical": np.abs(y),
            "bias": pending[FORECAST] - y,
            "level": pending["level"],
            "inside": (pending["low"] <= y) & (y <= pending["high"]),
        }
        models = [name for name in pending if name not in (*UNITLESS, "low", "high")]
        terms |= {name: np.abs(pending[name] - y) for name in models}
        steps = pending[STEP][seen].astype(int) - 1
        tally = {
            name: tally.get(name, 0) + np.bincount(steps, x[seen], horizon)
            for name, x in terms.items()
            if name in tally or not tally  # so that every column is of the same rows
        }
    later = pending["ds"] > outcomes.index[-1].to_datetime64()
    rest = {name: x[later] for name, x in pending.items()} if later.any() else {}
    return rest, tally


def table(records: Mapping[Hashable, Record], given: Collection[str]) -> pd.DataFrame:
    """A row for each series and each step that has been scored."""
    rows = []
    for name, record in records.items():
        if not (tally := record.tally):
            continue
        simple = [model for model in tally if is_baseline(model, given)]
        rival = min(simple, key=lambda model: tally[model].sum())
        names = "typical", FORECAST, "bias", rival, "level", "inside"
        sums = np.column_stack([tally[column] for column in names])
        for step in np.flatnonzero(counts := tally["outcomes"]).tolist():
            *own, other, level, inside = (sums[step] / counts[step]).tolist()
            count = int(counts[step])
            rows.append(
                (name, step + 1, count, *own, rival, other, level, 100 * inside)
            )
    return pd.DataFrame(rows, columns=COLUMNS)
