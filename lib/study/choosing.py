"""Settle each series' weights and intervals, on what was known at one round's fit."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lib.evaluation.table import bounds
from lib.saving import Saved
from lib.study.evidence import Evidence, blend, lasting
from lib.study.intervals import Spread, calibrate
from lib.study.members import COMBINATION
from lib.study.replay import Batch, Round, Rounds
from lib.study.weighing import recommend, weigh


@dataclass(frozen=True)
class Choice(Saved):
    """How one series' members become its forecast."""

    weights: dict[str, float]  # of the combination
    recommended: str  # the combination, or one member
    spread: Spread

    @property
    def used(self) -> dict[str, float]:
        """The weights behind the forecast that is recommended."""
        return _used(self.weights, self.recommended)

    def plain(self, fit: Round) -> np.ndarray:
        """The forecast before the plan. If all its members fail, persistence."""
        forecast = blend(fit.forecasts, self.used)
        return np.where(np.isnan(forecast), fit.forecasts["Persistence"], forecast)

    def deviations(self, fit: Round) -> tuple[np.ndarray, float]:
        """The standard deviation of each error, and the correlation between steps."""
        unit = fit.outlook.unit(self.plain(fit))
        return self.spread.deviations(unit), self.spread.together

    def columns(self, fit: Round, levels: Sequence[float]) -> dict[str, np.ndarray]:
        """The forecast, its intervals, and every model: each (origins, steps)."""
        outlook, plain = fit.outlook, self.plain(fit)
        forecast, unit = outlook.planned(plain), outlook.unit(plain)
        columns = {"forecast": forecast}
        for level in levels:
            (low, high), (below, above) = (
                bounds("forecast", level),
                self.spread.reach(unit, level),
            )
            columns[low] = (forecast - below).clip(*outlook.bounds)
            columns[high] = (forecast + above).clip(*outlook.bounds)
        columns |= {name: outlook.planned(own) for name, own in fit.forecasts.items()}
        if self.recommended == COMBINATION:
            return columns | {COMBINATION: forecast}
        return columns | {
            COMBINATION: outlook.planned(blend(fit.forecasts, self.weights))
        }


def choose(
    batch: Batch, rounds: Mapping[Hashable, Rounds], stage: int
) -> dict[Hashable, Choice]:
    """The choices for a batch's round ``stage``. Series of one kind pool evidence."""
    kinds: dict[str, list[Hashable]] = {}
    for name in batch:
        if stage in rounds[name]:
            kinds.setdefault(rounds[name][stage].outlook.traits.kind, []).append(name)
    choices: dict[Hashable, Choice] = {}
    for names in kinds.values():
        fits = [rounds[name][stage] for name in names]
        evidence = [Evidence.before(stage, rounds[name], batch[name]) for name in names]
        weights = weigh(fits, evidence)
        best = list(map(recommend, fits, evidence, weights))
        errors = list(map(scaled_errors, evidence, map(_used, weights, best)))
        spreads = calibrate(
            errors,
            [own.separate for own in evidence],
            [lasting(fit.outlook.noise[0]) for fit in fits],
        )
        choices |= dict(zip(names, map(Choice, weights, best, spreads), strict=True))
    return choices


def scaled_errors(evidence: Evidence, weights: Mapping[str, float]) -> np.ndarray:
    """A blend's errors over their unit. A certain value, being closed, has none."""
    unit = evidence.each(lambda r: r.outlook.unit(blend(r.forecasts, weights)))
    return evidence.errors(weights) / np.where(unit > 0, unit, np.nan)


def _used(weights: dict[str, float], recommended: str) -> dict[str, float]:
    return weights if recommended == COMBINATION else {recommended: 1.0}
