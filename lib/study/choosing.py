"""Settle each series' weights and intervals from a backtest, and apply them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lib.adjusting.noise import step_correlation
from lib.calibration import Calibration, calibrate_panel
from lib.evaluation.series import by_origin, effective_counts, series_numbers
from lib.evaluation.table import STEP, bounds
from lib.saving import Saved
from lib.study import outcomes
from lib.study.combination import SCALE, Combination
from lib.study.members import COMBINATION, FORECAST, is_reserved
from lib.study.outcomes import bounded, combined
from lib.study.weighing import recommend, weigh

SHIFT = "forecast-shift"  # the column, if any, by which reconciling moves a forecast


@dataclass(frozen=True)
class Choice(Saved):
    """How one series' members become its forecast and its intervals."""

    weights: dict[str, float]  # of the combination
    recommended: str  # the combination, or one member
    calibration: Calibration

    @property
    def used(self) -> dict[str, float]:
        """The weights behind the forecast that is recommended."""
        return _used(self.weights, self.recommended)


Choices = Mapping[Hashable, Choice]


def choose(fit: Combination, table: pd.DataFrame) -> dict[Hashable, Choice]:
    """From the rows that ``fit`` could know. Series of one kind pool their evidence."""
    kinds = defaultdict(list)
    for name, history in fit.trained_on.items():
        kinds[history.traits.kind].append(name)
    choices: dict[Hashable, Choice] = {}
    for kind, names in kinds.items():
        rows = table[series_numbers(table, names) >= 0]
        series = series_numbers(rows, names)
        together = [step_correlation(fit.trained_on[name].noise[0]) for name in names]
        counts = effective_counts(rows, series, np.array(together))

        untested = [m for m in fit.members if m not in rows or not rows[m].count()]
        priors = [
            _priors(fit.ensembles[n].weights, untested if len(rows) else [])
            for n in names
        ]
        # Absolute errors would reward a slow seller's forecast of nothing, ever.
        found = weigh(rows, series, priors, counts, squared=kind == "intermittent")
        weights = dict(zip(names, found, strict=True))
        best = dict.fromkeys(names, COMBINATION)
        if kind == "price":
            forecasts = combined(rows, weights)
            for number, name in enumerate(names):
                own, members = series == number, fit.ensembles[name].fitted
                has_drift = "Drift" in members and "Drift" in rows
                best[name] = recommend(rows[own], forecasts[own], has_drift)

        used = {name: _used(weights[name], best[name]) for name in names}
        errors = scaled_errors(rows, combined(rows, used))
        each = by_origin(rows, errors, series, (len(names), fit.horizon))
        for name, calibration in zip(
            names, calibrate_panel(each, counts.tolist(), together), strict=True
        ):
            choices[name] = Choice(weights[name], best[name], calibration)
    return choices


def scaled_errors(table: pd.DataFrame, forecasts: np.ndarray) -> np.ndarray:
    """A closed day or a stopped series, being forecast as 0, says nothing of errors."""
    scale = table[SCALE].to_numpy()
    scale = np.where((scale > 0) & (forecasts != 0), scale, np.nan)
    return outcomes.errors(table, forecasts) / scale


def finished(
    table: pd.DataFrame, choices: Choices, levels: Sequence[float]
) -> pd.DataFrame:
    """The table for users: the forecast and its intervals, and then each member."""
    shift = table[SHIFT].to_numpy() if SHIFT in table else 0
    used = {name: choice.used for name, choice in choices.items()}
    forecast = bounded(table, combined(table, used) + shift)
    offsets = np.array(
        [choice.calibration.offsets(levels) for choice in choices.values()]
    )
    offsets = offsets[series_numbers(table, choices), table[STEP].to_numpy(int) - 1]
    ends = bounded(table, forecast[:, None] + table[[SCALE]].to_numpy() * offsets)
    columns = {FORECAST: forecast}
    for distance, level in enumerate(levels, 1):
        low, high = bounds(FORECAST, level)
        columns[low] = ends[:, len(levels) - distance]
        columns[high] = ends[:, len(levels) + distance]

    keys = [key for key in ("unique_id", "ds", "cutoff", "y") if key in table]
    for name in table.columns.drop([*keys, STEP, FORECAST]):
        if not is_reserved(name) and (table.empty or table[name].count()):
            columns[name] = bounded(table, table[name].to_numpy())
    weights = {name: choice.weights for name, choice in choices.items()}
    if any(weights.values()):
        columns[COMBINATION] = bounded(table, combined(table, weights) + shift)
    return table[keys].reset_index(drop=True).join(pd.DataFrame(columns))


def _priors(weights: Any, untested: Sequence[str]) -> dict[str, float]:
    """A member of the user's has weight only once a backtest has seen it."""
    return {m: prior for m, prior in weights.items() if m not in untested} or weights


def _used(weights: dict[str, float], recommended: str) -> dict[str, float]:
    return weights if recommended == COMBINATION else {recommended: 1.0}
