"""A series as the checks see it: transformed, deseasonalised, and year against year."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from lib.seasons import YEAR, seasonal

# In days from one row to the next. Each limit lies between two usual spacings.
DAILY_BELOW, MONTHLY_BELOW, YEARLY_ABOVE = 2, 45, 200
# In days, how far a yearly event may move from one year's date to the next's.
DATE_DRIFT = 8  # as Black Friday does
EASTER_DRIFT = 35  # which is allowed for in weekly and monthly rows, and in long runs
RECURRING_SHARE = 0.5  # of an event's size, that another year must show to repeat it
GROWING_SHARE = 0.3  # enough with other evidence, so that a peak may double each year

LAGS = 3  # rows that a value is imputed from, so that one bad row is outvoted
CYCLES = 3  # earlier cycles of the season that it is imputed from, likewise
START_ROWS = 5  # whose median stands for the level at the start of a series


@dataclass(frozen=True)
class Repair:
    """One thing that was set aside. For a shift, the values are the two levels.

    Chapter 11 reads a list of them.
    """

    kind: Literal["outlier", "shift", "unfinished"]
    row: int
    was: float
    now: float


def warp(y: np.ndarray, power: float) -> np.ndarray:
    """Stabilise the variance of noise that grows as the level to ``power``.

    A ``power`` of 0 leaves ``y`` as it is, 0.5 takes square roots and 1 takes logs. Up
    to a scale and a shift, this is the Box-Cox transform with λ = 1 − ``power``.
    """
    if power == 0:
        return y
    return np.log(y) if power == 1 else np.sqrt(y)


def unwarp(z: np.ndarray, power: float) -> np.ndarray:
    """The inverse of ``warp``."""
    if power == 0:
        return z
    return np.exp(z) if power == 1 else np.maximum(z, 0) ** 2


def highest_power(y: np.ndarray) -> float:
    """The most that ``warp`` can do: zero has no log, and a negative value no root."""
    least = y.min()
    return 1 if least > 0 else 0.5 if least == 0 else 0


@dataclass(frozen=True)
class History:
    """The values so far, the day of each, their season, and how their noise grows."""

    y: np.ndarray
    days: np.ndarray
    season: int
    max_power: float

    @cached_property
    def power(self) -> float:
        return min(self.max_power, highest_power(self.y))

    @cached_property
    def transformed(self) -> np.ndarray:
        """The values, with their variance stabilised. The checks call them ``z``."""
        return warp(self.y, self.power)

    @cached_property
    def deseasonalised(self) -> np.ndarray:
        """The transformed values, less their seasonal component."""
        z = self.transformed
        return z - seasonal(z, self.season)

    @cached_property
    def days_per_row(self) -> float:
        return max(self.days[-1] - self.days[0], 1) / (len(self.y) - 1)

    @property
    def daily(self) -> bool:
        """Whether the rows are days or shorter."""
        return self.days_per_row < DAILY_BELOW

    def recurs_yearly(
        self,
        sizes: np.ndarray,
        row: int,
        threshold: float = np.inf,
        drift: int = DATE_DRIFT,
    ) -> bool | None:
        """Whether ``sizes`` has an event like that at ``row`` a year before or after.

        A yearly event may grow. So a smaller share of it will do, if that is well on
        the way to the ``threshold`` that tells an event from noise.

        It is ``None`` if the history does not reach that date in either year.
        """
        spacing = self.days_per_row
        if spacing > YEARLY_ABOVE:
            return False
        if DAILY_BELOW < spacing < MONTHLY_BELOW:
            drift = EASTER_DRIFT
        from_anniversary = np.abs(np.abs(self.days - self.days[row]) - YEAR)
        if from_anniversary.min() > max(spacing / 2, 1):
            return None
        size, others = float(sizes[row]), sizes[from_anniversary <= drift]
        least = max(GROWING_SHARE * abs(size), RECURRING_SHARE * threshold)
        needed = min(RECURRING_SHARE * abs(size), least)
        return bool((others * np.sign(size) > needed).any())

    def imputed(self, bad: np.ndarray) -> Self:
        """With each ``bad`` row replaced by a forecast from the rows before it."""
        if not bad.any():
            return self
        # A bad zero must not stop the other rows from being logged.
        good = replace(self, y=np.where(bad, np.median(self.y[~bad]), self.y))
        z, season = good.transformed.copy(), self.season
        z[:LAGS] = np.where(bad[:LAGS], np.median(z[~bad][:START_ROWS]), z[:LAGS])
        for row in (np.flatnonzero(bad[LAGS:]) + LAGS).tolist():
            if self.daily and 1 < season <= row and bad[row - LAGS : row].all():
                # Forecasts from imputed rows would drift, so take a seasonal median.
                z[row] = np.median(z[row - season :: -season][:CYCLES])
            else:
                z[row] = np.median(naive_forecasts(z, row, season))
        return replace(self, y=np.where(bad, unwarp(z, good.power), self.y))


def naive_forecasts(z: np.ndarray, row: int, season: int) -> np.ndarray:
    """A forecast of ``row`` from each of the ``LAGS`` rows before it, the oldest first.

    Each is that row's value, plus the median change over the same rows of past cycles.
    """
    lags = np.arange(-LAGS, 0)
    earlier = np.arange(row - season, LAGS - 1, -season)[:CYCLES]
    if season == 1 or not len(earlier):
        return z[row + lags]
    changes = z[earlier, None] - z[earlier[:, None] + lags]
    return z[row + lags] + np.median(changes, axis=0)
