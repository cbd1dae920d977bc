"""What plans, holidays and closed days do to a series.

A regression measures each effect. Taking them out of the history leaves a plainer
series, which any model can forecast, and putting them back applies the plan.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from lib.saving import Saved

Column = tuple[str, str]  # an input, and which of its flags if it has several


@dataclass(frozen=True)
class Effects(Saved):
    """The size of each input's effect, and what means that nothing is sold.

    Examples
    --------
    >>> days = pd.date_range("2024", periods=60)
    >>> offer = pd.DataFrame({("Offer", ""): np.arange(60) % 5 == 0}, days).astype(float)
    >>> sales = 100 + 50 * offer["Offer", ""]
    >>> times, plus = Effects.fit(sales, offer).at(offer)
    >>> (times[0] / times[1]).round(2)
    np.float64(1.5)
    """

    multiply: bool = False
    slopes: dict[Column, tuple[float, float]] = field(default_factory=dict)  # and means
    closers: dict[Column, float] = field(default_factory=dict)  # the value that closes
    closed: list[int] = field(default_factory=list)  # see `slots`
    monthly: bool = False

    def at(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """For each row of ``inputs``, a value is ``plain * times + plus``."""
        effect, is_open = np.zeros(len(inputs)), np.ones(len(inputs))
        for column, (slope, mean) in self.slopes.items():
            effect += slope * (_values(inputs, column) - mean)
        for column, value in self.closers.items():
            is_open *= _values(inputs, column) != value
        if self.closed:
            is_open *= ~np.isin(slots(inputs.index, self.monthly), self.closed)
        if self.multiply:
            return is_open * np.exp(effect.clip(-5, 5)), 0 * effect
        return is_open, is_open * effect

    @classmethod
    def fit(cls, y: pd.Series, inputs: pd.DataFrame, season: int = 1) -> Self:
        """Learn from the rows of ``y``, allowing for its level and its ``season``."""
        values, inputs = y.to_numpy(), inputs.iloc[: len(y)]
        gap = (y.index[-1] - y.index[0]) / max(len(y) - 1, 1)
        monthly, zero = gap > pd.Timedelta(days=27), values == 0
        closed = _closed_slots(zero, slots(y.index, monthly), monthly)
        is_open = ~np.isin(slots(y.index, monthly), closed)
        closers = {}
        for column in inputs:
            x = inputs[column].to_numpy()
            for value in (0.0, 1.0) if np.isin(x, (0, 1)).all() else ():
                if _always(zero[is_open & (x == value)], zero[is_open & (x != value)]):
                    closers[column] = value
        for column, value in closers.items():
            is_open &= inputs[column].to_numpy() != value
        if not len(inputs.columns) or not is_open.any():
            return cls(False, {}, closers, closed, monthly)

        multiply = bool(values.min() >= 0 and values.any())
        X = inputs.to_numpy()[is_open]
        background = _background(y.index, season)[is_open]
        slopes = _slopes(values[is_open], X, background, multiply)
        found = zip(inputs, slopes, X.mean(axis=0), strict=True)
        kept = {column: (slope, mean) for column, slope, mean in found if slope}
        return cls(multiply, kept, closers, closed, monthly)


def slots(dates: pd.DatetimeIndex, monthly: bool) -> np.ndarray:
    """Each date's month, or else its minute of the week."""
    if monthly:
        return dates.to_numpy().astype("M8[M]").astype(int) % 12
    return dates.to_numpy().astype("M8[m]").astype(int) % (7 * 24 * 60)


def _values(inputs: pd.DataFrame, column: Column) -> np.ndarray:
    """A flag that newer data never raises has no column there."""
    return inputs[column].to_numpy() if column in inputs else np.zeros(len(inputs))


def _always(these: np.ndarray, others: np.ndarray) -> bool:
    """Whether ``these`` rows are all zero, and too many for that to be chance."""
    if not len(these) or not len(others) or not these.all():
        return False
    return bool(((others.sum() + 0.5) / (len(others) + 1)) ** len(these) < 0.005)


def _closed_slots(zero: np.ndarray, slot: np.ndarray, monthly: bool) -> list[int]:
    """The times of the week, or the months, that have lately always been zero."""
    if not zero.any():
        return []
    rounds = 4 if monthly else 12
    recent = pd.Series(zero).groupby(slot).tail(rounds)
    groups = recent.groupby(slot[recent.index])
    shut = groups.all() & (groups.size() >= 2)
    others = recent[~shut[slot[recent.index]].to_numpy()].to_numpy()
    counts = groups.size()[shut]
    return [int(s) for s, n in counts.items() if _always(np.ones(n, bool), others)]


def _background(dates: pd.DatetimeIndex, season: int) -> np.ndarray:
    """Columns for a level that bends now and then, and for the season."""
    rows = np.arange(len(dates))
    per_month = len(dates) / max((dates[-1] - dates[0]).days / 30, 1)
    spacing = max(3 * season, 2 * per_month, 12, len(dates) / 150)
    knots = np.linspace(0, len(dates), max(2, round(len(dates) / spacing) + 1))
    level = np.maximum(0, 1 - np.abs(rows[:, None] - knots) / knots[1])
    season = season if len(dates) >= 2 * season and season <= 400 else 1
    return np.hstack([level, rows[:, None] % season == np.arange(1, season)])


def _slopes(
    y: np.ndarray, X: np.ndarray, background: np.ndarray, multiply: bool
) -> np.ndarray:
    """Each input's slope, shrunk to zero unless it stands out from its own error."""
    spread = X.std(axis=0)
    varies = spread > 1e-9 * np.abs(X).max(axis=0)
    A = np.hstack([(X - X.mean(axis=0))[:, varies] / spread[varies], background])
    slopes, count = np.zeros(X.shape[1]), varies.sum()
    if not count or len(y) < A.shape[1] + 3:
        return slopes
    # The background is all but free, so it keeps whatever an input merely repeats.
    penalty = np.diag(np.r_[np.full(count, 1e-3), np.full(A.shape[1] - count, 1e-7)])
    counts = multiply and y.min() == 0  # zeros have no log: use Poisson's steps instead
    target, weights = y, np.ones(len(y))
    if multiply:
        target = np.log(y + y.mean() / 2 * counts)
    for _ in range(8 if counts else 3):
        inverse = np.linalg.inv((A.T * weights) @ A + penalty * weights.mean())
        fit = inverse @ (A.T * weights) @ target
        misses = (target - A @ fit) * np.sqrt(weights)
        if counts:
            mean = np.exp((A @ fit).clip(np.log(y.mean()) - 5, np.log(y.max())))
            target, weights = np.log(mean) + (y - mean) / mean, mean
        else:  # an outlier counts for less on the next pass
            size = np.abs(target - A @ fit)
            usual = 4 * np.median(size) + 1e-12
            weights = usual / np.maximum(size, usual)
    variance = misses @ misses / (len(y) - A.shape[1]) * np.diag(inverse)[:count]
    own = fit[:count]
    own = own * np.maximum(0, 1 - 3 * variance / np.maximum(own**2, 1e-300))
    slopes[varies] = own / spread[varies]
    return slopes
