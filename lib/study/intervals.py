"""Size a study's intervals from its backtest, for single steps and for totals.

Errors are measured in the unit of :mod:`lib.study.noise`, so the series of a batch can
pool them. With few errors, the sizes stay near what that unit implies by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from lib.calibration import ranked
from lib.saving import Saved

GRID = np.array([1, 20, 40, 50, 60, 70, 80, 85, 90, 95, 98, 99, 99.9]) / 100
ALIKE = 0.02  # the correlation assumed between the sizes of two series' errors
MARGIN = 1.07  # the errors were seen with weights that had been fitted to them
WILD = 8  # units; a larger error counts as no more, except in the tails


@dataclass(frozen=True)
class Spread(Saved):
    """The errors to expect, in units times ``size * step ** growth``."""

    size: float
    growth: float
    below: np.ndarray  # how far each central share of GRID reaches
    above: np.ndarray
    deviation: float  # their root mean square
    together: float  # the correlation between the steps of one forecast
    separate: float  # the number of errors behind all this

    def reach(self, unit: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """How far below and above the forecasts an interval reaches."""
        at, grid = (stats.norm.ppf(0.5 + p / 2) for p in (level / 100, GRID))
        below, above = (np.interp(at, grid, side) for side in (self.below, self.above))
        return below * self._scaled(unit), above * self._scaled(unit)

    def deviations(self, unit: np.ndarray) -> np.ndarray:
        """The standard deviation of each step's error."""
        return self.deviation * self._scaled(unit)

    def _scaled(self, unit: np.ndarray) -> np.ndarray:
        return unit * self.size * np.arange(1, unit.shape[-1] + 1) ** self.growth


def calibrate(
    errors: Sequence[np.ndarray], counts: Sequence[float], lasting: Sequence[float]
) -> list[Spread]:
    """A spread for each series, from its (origins, steps) errors over their unit.

    ``counts`` says how many of each one's errors are separate, and ``lasting`` what
    correlation between steps to assume until the errors show it.
    """
    pooled, tested = np.vstack(errors), int(np.count_nonzero(counts))
    separate = sum(counts) / (1 + ALIKE * max(tested - 1, 0))
    size, growth = _curve(np.abs(pooled).clip(max=WILD), separate)
    curve = size * np.arange(1, pooled.shape[1] + 1) ** growth
    seen = (pooled / curve)[np.isfinite(pooled)]

    # A bell curve with heavy tails, until there are errors enough to rank.
    below = above = 1.15 * stats.t.ppf(0.5 + GRID / 2, min(3 + separate, 7))
    deviation = 1.3
    if len(seen):
        tails = separate * (1 - GRID)  # the errors that lie outside each interval
        trust, lopsided = tails / (tails + 4), tails / (tails + 12)
        even = (1 - trust) * below + trust * ranked(np.abs(seen), GRID)
        below, above = (
            np.maximum.accumulate(
                (1 - lopsided) * even
                + lopsided * ranked(side, 0.5 + GRID / 2).clip(even / 4)
            )
            for side in (-seen, seen)
        )
        square = np.mean(seen.clip(-WILD, WILD) ** 2)
        deviation = float(np.sqrt(towards(deviation**2, square, separate / 5)))
    shared = Spread(size, growth, below, above, deviation, 0, separate)

    usual = np.abs(seen).clip(max=WILD).mean() if seen.any() else 1
    together = correlation((pooled / curve).clip(-WILD, WILD))
    paths = separate / max(1, pooled.shape[1] / 4)
    spreads = []
    for own, count, prior in zip(errors, counts, lasting, strict=True):
        ratio = 1.0
        if np.isfinite(own).any():
            ratio = np.nanmean(np.abs(own / curve).clip(max=WILD)) / usual
        if together is not None:
            prior = towards(prior, together + prior - np.mean(lasting), paths / 2)
        size_now = MARGIN * size * towards(1, ratio, count / 12)
        spreads.append(replace(shared, size=size_now, together=np.clip(prior, 0, 1)))
    return spreads


def correlation(errors: np.ndarray) -> float | None:
    """The mean correlation between the errors in one row, measured from zero."""
    counts, values = np.isfinite(errors).sum(axis=1), np.nan_to_num(errors)
    squares = (values**2).sum(axis=1)
    most = (counts - 1).clip(0) @ squares
    return float((values.sum(axis=1) ** 2 - squares).sum() / most) if most else None


def of_sum(deviations: np.ndarray, together: float) -> np.ndarray:
    """The standard deviation of a sum, along the last axis, of correlated errors.

    Intervals do not add up, since some of the errors cancel.

    Examples
    --------
    >>> of_sum(np.array([3, 4]), together=0), of_sum(np.array([3, 4]), together=1)
    (np.float64(5.0), np.float64(7.0))
    """
    apart, joint = (deviations**2).sum(axis=-1), deviations.sum(axis=-1) ** 2
    return np.sqrt((1 - together) * apart + together * joint)


def _curve(sizes: np.ndarray, separate: float) -> tuple[float, float]:
    """``size`` and ``growth``, such that the mean error is ``size * step**growth``."""
    counts = np.isfinite(sizes).sum(axis=0)
    if not np.nansum(sizes):
        return towards(1, 0, separate / 20), 0.0
    seen = np.flatnonzero(counts)
    means = np.nanmean(sizes[:, seen], axis=0)
    growth = 0.0
    if len(seen) > 1:
        logs = np.log(means + means.mean() / 10)
        slope = np.polyfit(np.log(seen + 1), logs, 1, w=np.sqrt(counts[seen]))[0]
        growth = towards(0, np.clip(slope, -0.3, 0.4), separate / 30)
    size = np.average(means / (seen + 1) ** growth, weights=counts[seen])
    return towards(1, size, separate / 3), growth


def towards(prior: float, measured: float, weight: float) -> float:
    """A compromise in which the prior weighs 1."""
    return float((prior + weight * measured) / (1 + weight))
