"""A series as the checks see it, and the measures that they share."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import ndimage, special

from lib.seasons import YEAR, seasonal

FAR = 6  # standard deviations


@dataclass(frozen=True)
class Repair:
    """One thing that was set aside. For a shift, the values are the two levels."""

    kind: Literal["outlier", "shift", "unfinished"]
    row: int
    was: float
    now: float


def warp(y: np.ndarray, power: float) -> np.ndarray:
    """Even out noise that grows as the level to ``power``: 0, 0.5, or 1 for logs."""
    if power == 0:
        return y
    return np.log(y) if power == 1 else np.sqrt(y)


def unwarp(z: np.ndarray, power: float) -> np.ndarray:
    if power == 0:
        return z
    return np.exp(z) if power == 1 else np.maximum(z, 0) ** 2


def deviation(rest: np.ndarray, spared: int = 2) -> float:
    """A standard deviation that ignores the largest tenth, and at least ``spared``."""
    count = len(rest)
    place = max(min(int(0.9 * count), count - 1 - spared), (count - 1) // 2)
    if_normal = special.ndtri(0.5 + (place + 1) / (count + 1) / 2)
    return float(np.sort(np.abs(rest))[place] / if_normal)


def medians(values: np.ndarray, width: int) -> np.ndarray:
    """The median of the ``width`` rows nearest to each."""
    if len(values) <= width:
        return np.full(len(values), np.median(values))
    found, half = ndimage.median_filter(values, width), width // 2
    found[:half], found[-half:] = found[half], found[-half - 1]
    return found


def last_run(flags: np.ndarray) -> int:
    """The first of the unbroken true ``flags`` at the end, or else their number."""
    return int(np.flatnonzero(~flags).max(initial=-1)) + 1


@dataclass(frozen=True)
class History:
    """The values so far, the day of each, their season, and how their noise grows."""

    y: np.ndarray
    days: np.ndarray
    season: int
    most_power: float

    @property
    def power(self) -> float:
        """Zero has no log, and a negative value no root."""
        least = self.y.min()
        return min(self.most_power, 1 if least > 0 else 0.5 if least == 0 else 0)

    @property
    def z(self) -> np.ndarray:
        """The values, with even noise."""
        return warp(self.y, self.power)

    @property
    def level(self) -> np.ndarray:
        """The same, without their season."""
        return self.z - seasonal(self.z, self.season)

    @property
    def gap(self) -> float:
        """The days from one row to the next."""
        return max(self.days[-1] - self.days[0], 1) / (len(self.y) - 1)

    @property
    def daily(self) -> bool:
        """Whether the rows are days or shorter."""
        return self.gap < 2

    def echoed(self, sizes: np.ndarray, row: int) -> bool | None:
        """Whether the year before or after had half as much near this date, if seen."""
        if self.gap > 200:
            return False
        # Easter moves by weeks, and Black Friday by days.
        reach = 35 if 2 < self.gap < 45 else 8
        apart = np.abs(np.abs(self.days - self.days[row]) - YEAR)
        if apart.min() > max(self.gap / 2, 1):
            return None
        return bool((sizes[apart <= reach] * sizes[row] > sizes[row] ** 2 / 2).any())

    def patched(self, odd: np.ndarray) -> Self:
        """With each ``odd`` row replaced by what the rows before it suggest."""
        if not odd.any():
            return self
        # The odd rows have no say in whether logs can be taken.
        sound = replace(self, y=np.where(odd, np.median(self.y[~odd]), self.y))
        z = sound.z.copy()
        z[:3] = np.where(odd[:3], np.median(z[~odd][:5]), z[:3])
        for row in (np.flatnonzero(odd[3:]) + 3).tolist():
            if self.daily and 1 < self.season <= row and odd[row - 3 : row].all():
                # Deep in a run, guesses built on guesses would drift.
                z[row] = np.median(z[row - self.season :: -self.season][:3])
            else:
                z[row] = np.median(guesses(z, row, self.season))
        return replace(self, y=np.where(odd, unwarp(z, sound.power), self.y))


def guesses(z: np.ndarray, row: int, season: int) -> np.ndarray:
    """Each of the three rows before, plus the step that earlier rounds took from it."""
    before = np.arange(-3, 0)
    earlier = np.arange(row - season, 2, -season)[:3]
    if season == 1 or not len(earlier):
        return z[row + before]
    steps = z[earlier, None] - z[earlier[:, None] + before]
    return z[row + before] + np.median(steps, axis=0)
