"""Forecast, and gather what a study and an update both report."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lib.adjusting.history import WITH_INPUTS
from lib.data.calendars import holidays
from lib.data.calendars.exchanges import guessed_sessions
from lib.study import plans, settings
from lib.study.aggregating import Hierarchy
from lib.study.batches import Batch
from lib.study.choosing import finished
from lib.study.combination import Histories
from lib.study.fitted import Fitted, FittedForecaster
from lib.study.forecasting import stacked
from lib.study.storage.matching import sampled
from lib.study.storage.newer import Newer
from lib.study.storage.record import Record
from lib.study.totals import groups_of, totals


def gather(saved: FittedForecaster, newer: Newer) -> dict[str, Any]:
    """The fields of a ``Run``, but for its backtest."""
    series, choices = newer.series, saved.choices(newer.series)
    whole, histories = saved.ahead(newer)
    table = whole.iloc[: len(series) * saved.horizon]
    forecast = finished(table, choices, saved.levels)
    alerts = {}
    for name, cautions in newer.cautions_on(table).items():
        if saved.inputs and not any(n in saved.inputs for n, _ in series[name].inputs):
            cautions.append("It has no plan, so the inputs were not used.")
        if saved.inputs:
            fitted_to = newer.saved[name].last_seen
            cautions += plans.beyond_history(series[name], fitted_to, len(series) > 1)
        alerts[name] = (*series[name].dropped, *cautions)
    observed = {
        name: {
            "ds": own.series.index.values,
            "y": np.where(own.filled, np.nan, own.series),
        }
        for name, own in series.items()
    }
    return {
        "forecaster": replace(
            saved,
            series=saved.series | _recorded(saved, newer, forecast),
            holidays=saved.holidays | newer.holidays.dates(),
        ),
        "history": stacked(observed),
        "forecast": forecast if saved.many else forecast.drop(columns="unique_id"),
        "totals": _totals(saved, newer, whole),
        "repairs": _repairs(saved, series, histories),
        "alerts": {name: lines for name, lines in alerts.items() if lines},
        "failed": newer.failed,
        "kinds": {
            name: "percent" if series[name].percent else history.traits.kind
            for name, history in histories.items()
        },
        "quantities": {name: own.kind for name, own in series.items()},
        "notes": _notes(newer),
        "series": next(iter(series.values())).series,
        "events": _events(newer),
        "cautions": _of_holidays(saved.country, series),
    }


def _totals(saved: FittedForecaster, newer: Newer, table: pd.DataFrame) -> pd.DataFrame:
    hierarchy = saved.hierarchy or Hierarchy()
    groups = groups_of(newer.series, hierarchy)
    choices = saved.choices([*newer.series, *newer.aggregates])
    return totals(table, choices, groups, hierarchy, saved.alike, saved.levels)


def _recorded(
    saved: FittedForecaster, newer: Newer, forecast: pd.DataFrame
) -> dict[Hashable, Fitted]:
    """Each series with a record of this run, for the next one to score."""
    shape = len(newer.series), saved.horizon
    columns = {n: forecast[n].to_numpy().reshape(shape) for n in forecast.columns[1:]}
    found = {}
    for row, (name, ready) in enumerate(newer.series.items()):
        own = {n: x[row] for n, x in columns.items() if not np.isnan(x[row, 0])}
        sample = sampled(ready.series[~ready.filled])
        record = Record(sample, own, newer.factors[name], plans.planned(ready))
        found[name] = replace(saved.series[name], record=record)
    return found


def _repairs(
    saved: FittedForecaster, series: Batch, histories: Histories
) -> pd.DataFrame:
    """What was kept out of the fit, or of the members that have most of the weight."""
    rows = []
    for name, history in histories.items():
        forms, weights = saved.combination.forms, saved.series[name].choice.used
        share = sum(x for member, x in weights.items() if forms[member] in WITH_INPUTS)
        own = history.vintages[0]
        read = (own.with_outliers != own.adjusted) & (share > 1 / 2)
        skipped = read | series[name].filled.to_numpy()  # a filled row is our own guess
        rows += [
            (name, history.dates[r.row], r.kind, r.was, r.now)
            for r in history.repairs
            if r.kind == "shift" or not skipped[r.row]
        ]
    return pd.DataFrame(rows, columns=["unique_id", "ds", "kind", "was", "now"])


def _events(newer: Newer) -> pd.DataFrame:
    """From the series as they were read, where each holiday has just one flag."""
    read = newer.readied.series
    rows = [(name, *own) for name in newer.series for own in plans.events(read[name])]
    return pd.DataFrame(rows, columns=["unique_id", "ds", "event"])


def _of_holidays(country: str | None, series: Batch) -> tuple[str, ...]:
    if not country:
        return ()
    first = min(own.series.index[0].year for own in series.values())
    last = max(own.future[-1].year for own in series.values())
    return tuple(holidays.cautions(country, first, last))


def _notes(newer: Newer) -> tuple[str, ...]:
    notes, series = list(newer.readied.notes), newer.series.values()
    calendars = {(own.timeline.exchange, own.future[0]): own.future for own in series}
    for (exchange, _), future in calendars.items():
        notes += guessed_sessions(exchange, future.to_series())
    if any(
        len(own.series) > settings.MOST_ROWS for own in newer.readied.series.values()
    ):
        notes.append(
            f"Only the latest {settings.MOST_ROWS:,} rows of a series were used."
        )
    return tuple(dict.fromkeys(notes))
