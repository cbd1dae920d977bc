"""Next month's run: score a saved forecaster's last forecast, and make a new one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lib.checks import label
from lib.data.preparing.long import Data
from lib.study import plans, running
from lib.study.choosing import finished
from lib.study.findings import Update
from lib.study.fitted import FittedForecaster
from lib.study.forecasting import ahead, stacked
from lib.study.gathering import gather
from lib.study.members import COMBINATION, FORECAST
from lib.study.storage.matching import SAME
from lib.study.storage.newer import Newer
from lib.study.storage.record import Columns, Record
from lib.study.summary.what_if import DIFFERENCE, NEW, SAVED

Records = Mapping[Hashable, Record]
WHAT_IF = ["unique_id", "ds", SAVED, NEW, DIFFERENCE]


def update(
    saved: FittedForecaster,
    series: Data,
    allow_jumps: bool = False,
    *,
    levels: Sequence[float] | None = None,
) -> Update:
    """Forecast from a later version of the data, and score the forecast before it.

    Nothing is trained. Save the result's ``forecaster`` to score this forecast in turn.
    ``levels`` are those of the intervals; by default, the same as before.

    If the history ends where it did and the plan differs, the run is a what-if. Its
    ``forecaster`` then keeps the earlier forecast, as the one to score.

    Examples
    --------
    >>> from lib.study import study
    >>> months = pd.date_range("2018-01-31", periods=72, freq="ME")
    >>> sales = pd.Series(100 + 10 * months.month + months.year % 5, months)
    >>> result = update(study(sales[:70], horizon=3).forecaster, sales)
    >>> result.backtest["y"].tolist()
    [213.0, 223.0]
    """
    if levels:
        saved = replace(saved, levels=levels)
    newer = saved.compare(series, allow_jumps)
    before = {name: _earlier(saved, newer, name) for name in newer.series}
    tables = gather(saved, newer)
    outcomes = _outcomes(newer, tables["repairs"])
    table = stacked(
        {name: _beside(own, outcomes[name]) for name, own in before.items()}
    )
    departures = pd.DataFrame(
        [
            (n, *row)
            for n, own in before.items()
            for row in plans.departures(own, newer.series[n])
        ],
        columns=["unique_id", "ds", "input"],
    ).astype({"unique_id": object, "ds": "M8[us]"})

    forecaster = tables["forecaster"]
    after = {name: forecaster.series[name].record for name in before}
    compared = {}
    if _is_what_if(saved, before, after, len(departures)):
        compared = {name: _both(own, after[name]) for name, own in before.items()}
        tables["cautions"] += _revised(before, after)
        after = before
    else:
        after = {n: _carried(saved, before[n], after[n], outcomes[n]) for n in before}
    for name, record in after.items():
        forecaster.series[name] = replace(forecaster.series[name], record=record)
    return Update(
        **tables,
        backtest=table[sorted(table, key=lambda name: name == COMBINATION)],
        running=running.table(after, saved.combination.members),
        what_if=stacked(compared).reindex(columns=WHAT_IF),
        departures=departures,
    )


def _earlier(saved: FittedForecaster, newer: Newer, name: Hashable) -> Record:
    """The record of the run before this one, in the units of the newer data."""
    record, factor = saved.series[name].record, newer.factors[name]
    forecast = record.forecast or _made_again(saved, newer, name)
    change = factor / record.factor
    return replace(
        record,
        sample=change * record.sample,
        forecast={n: x if n == "ds" else change * x for n, x in forecast.items()},
        factor=factor,
        pending=running.rescaled(record.pending, change),
        tally=running.rescaled(record.tally, change),
    )


def _outcomes(newer: Newer, repairs: pd.DataFrame) -> dict[Hashable, pd.Series]:
    """Every value that was observed, but for that of a period that is not over."""
    found = {name: own.series[~own.filled] for name, own in newer.series.items()}
    unfinished = repairs.loc[repairs["kind"] == "unfinished", ["unique_id", "ds"]]
    for name, when in unfinished.itertuples(index=False):
        found[name] = found[name].drop(when)
    return found


def _beside(record: Record, outcomes: pd.Series) -> Columns:
    """A record's forecast as a backtest's rows, on the dates that have an outcome."""
    dates = record.forecast["ds"]
    y = outcomes.reindex(pd.DatetimeIndex(dates)).to_numpy()
    cutoff = np.full(len(y), record.origin.to_datetime64(), "M8[us]")
    columns = {"ds": dates, "cutoff": cutoff, "y": y} | record.forecast
    return {name: values[np.isfinite(y)] for name, values in columns.items()}


def _same_dates(before: Record, after: Record) -> bool:
    return np.array_equal(before.forecast["ds"], after.forecast["ds"])


def _is_what_if(
    saved: FittedForecaster, before: Records, after: Records, departures: int
) -> bool:
    """Format 2 holds no plan, so there a new one shows only in the forecast."""
    pairs = [(own, after[name]) for name, own in before.items()]
    if not saved.inputs or not all(_same_dates(*pair) for pair in pairs):
        return False
    unplanned = [(old, new) for old, new in pairs if new.plan and not old.plan]
    moved = any(_both(*pair)[DIFFERENCE].any() for pair in unplanned)
    return departures > 0 or (moved and not _revised(before, after))


def _both(before: Record, after: Record) -> Columns:
    old, new = before.forecast[FORECAST], after.forecast[FORECAST]
    gap = np.where(np.isclose(new, old, SAME, 0), 0, new - old)
    return {"ds": after.forecast["ds"], SAVED: old, NEW: new, DIFFERENCE: gap}


def _revised(before: Records, after: Records) -> tuple[str, ...]:
    """A caution, if a what-if's history is not quite the one that was saved."""
    for name, record in before.items():
        old, new = record.sample, after[name].sample
        if not old.index.equals(new.index) or not np.allclose(old, new):
            return (
                "The history has changed too, so some of the difference between the "
                "two forecasts may not come from the plan.",
            )
    return ()


def _carried(
    saved: FittedForecaster, before: Record, after: Record, outcomes: pd.Series
) -> Record:
    """``after``, with the running record, which omits a forecast that was redone."""
    pending = before.pending
    if not _same_dates(before, after):
        given = saved.combination.members
        pending = running.with_forecast(pending, before.forecast, given)
    pending, tally = running.scored(pending, before.tally, outcomes, saved.horizon)
    return replace(after, pending=pending, tally=tally)


def _made_again(
    saved: FittedForecaster, newer: Newer, name: Hashable
) -> dict[str, np.ndarray]:
    """For a forecaster that has been fitted, but holds no forecast."""
    record, ready = saved.series[name].record, newer.series[name]
    origin, dates = record.origin, ready.series.index
    if origin in dates[:-1]:
        newer.cautions[name].append(
            "The forecaster holds no forecast, so the earlier one was made again from "
            f"the rows up to {label(origin)}, with any revisions since."
        )
    else:  # there is nothing to score
        origin = dates[-1]
    table, _ = ahead(saved.combination, {name: ready}, newer.factors, [origin])
    table = finished(table, saved.choices([name]), saved.levels)
    forecast = table.iloc[:, 2:] * record.factor / newer.factors[name]
    return {str(k): v.to_numpy() for k, v in table[["ds"]].join(forecast).items()}
