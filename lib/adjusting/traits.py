"""What kind of series this is, judged from the rows up to a fit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import ndimage

from lib.cleaning import warp
from lib.data import Timeline
from lib.data.preparing.kinds import SeriesKind, is_market_price, is_price_like
from lib.saving import Saved
from lib.seasons import seasonal, seasonal_means, shown

Kind = Literal["ordinary", "price", "intermittent"]
FEWEST_ROWS = 4  # to judge anything by
RECENT = 200  # rows, in which zeros are counted
MANY_ZEROS = 0.2  # of those, for a series to be intermittent
MANY_OTHER_ZEROS = 0.15  # the same, without its longest run, which may be an outage
SHORTEST_OUTAGE = 3  # rows
RECENT_CYCLES = 20  # of a season, in which to see where zeros fall
RARE = 0.05  # a point of the season with fewer zeros than this is a busy one
FLOOR_RATIO = 10  # in logs, a later zero counts as the smallest value so far over this
LATEST = 3000  # rows are plenty to choose among three powers
LOGS_BONUS = 4  # in log likelihood, so that a close call goes to logs
WINSORISED = 0.95  # the quantile at which residuals are cut, so no outlier decides
SMALLEST_LEVEL = 0.01  # of the mean, so that a zero does not decide either


@dataclass(frozen=True)
class Traits(Saved):
    """The few facts about a series that decide how it is treated."""

    kind: Kind = "ordinary"
    seasons: tuple[int, ...] = ()  # those of the calendar that it shows
    power: float = 0  # noise grows as the level to this power; see `lib.cleaning.warp`
    least: float = 0  # its smallest value

    @property
    def season(self) -> int:
        return self.seasons[-1] if self.seasons else 1

    @property
    def floor(self) -> float:
        """The smallest value that its transform can take."""
        return {0: -np.inf, 0.5: 0, 1: self.least / FLOOR_RATIO}[self.power]

    def transformed(self, y: np.ndarray) -> np.ndarray:
        """``y``, its square root or its log: whichever has the most even noise."""
        return warp(np.maximum(y, self.floor), self.power)


def slope(level: np.ndarray, power: float) -> np.ndarray:
    """How much a series changes at ``level``, for each unit of its transform."""
    return (2 if power == 0.5 else 1) * level**power


def describe(
    y: pd.Series,
    timeline: Timeline,
    closes: bool = False,
    stated: SeriesKind | None = None,
) -> Traits:
    """Look at a series. One that ``closes`` has had its closed days filled in.

    If its kind is ``stated``, that settles whether it is a price.

    Examples
    --------
    >>> from lib.data import load, prepare
    >>> ready = prepare(load("apple")["Close"])
    >>> describe(ready.series, ready.timeline).kind
    'price'
    """
    values, least = y.to_numpy(), float(y.min())
    if len(values) < FEWEST_ROWS or not np.ptp(values):
        return Traits(power=float(least > 0), least=least)
    even = warp(values, 0 if least < 0 else 1 if least > 0 else 0.5)
    launched = even[(values != 0).argmax() :]
    seasons = shown(launched, timeline.seasons)
    slow = least == 0 and _often_zero(values)
    if slow and (not seasons or _zero_by_chance(values, seasons[-1])):
        return Traits("intermittent", seasons)
    daily = timeline.unit == "second" or (timeline.unit, timeline.step) == ("day", 1)
    # Weekly sales that follow the year wander too, so only finer rows can show a price.
    may_wander = daily and not (seasons or closes or least == 0)
    if stated == "price" or (
        not stated and (is_market_price(y, timeline) or may_wander and is_price_like(y))
    ):
        return Traits("price", seasons, float(least > 0), least)
    return Traits("ordinary", seasons, _power(values, max(seasons, default=1)), least)


def _often_zero(y: np.ndarray) -> bool:
    """Whether many recent rows are zero, but for one outage or a late launch."""
    zero = y == 0
    if zero[-RECENT:].mean() < MANY_ZEROS:
        return False
    if (~zero).sum() < FEWEST_ROWS:
        return True
    runs = ndimage.label(zero[zero.argmin() :])[0]
    lengths = np.bincount(runs)[1:]
    if len(lengths) < 2:
        return False
    if lengths.max() >= SHORTEST_OUTAGE:
        runs = runs[runs != 1 + lengths.argmax()]
    return bool((runs[-RECENT:] > 0).mean() >= MANY_OTHER_ZEROS)


def _zero_by_chance(y: np.ndarray, season: int) -> bool:
    """Whether zeros come even in the busiest quarter of the season."""
    cycles = min(len(y) // season, RECENT_CYCLES)
    shares = seasonal_means(1.0 * (y[-cycles * season :] == 0), season)
    return bool(np.quantile(shares, 1 / 4) > RARE)


def _power(y: np.ndarray, season: int) -> float:
    """The Box-Cox choice among three powers, by the likelihood of Laplace errors."""
    if y.min() < 0:
        return 0
    powers, y = (0, 0.5, 1) if y.min() > 0 else (0, 0.5), y[-LATEST:]
    level = ndimage.median_filter(y, 3) if season == 1 else y
    level = np.maximum(level[1:], SMALLEST_LEVEL * y.mean())
    likelihoods = {}
    for power in powers:
        z = warp(y, power)
        residuals = np.abs(np.diff(z - seasonal(z, season)))
        size = np.minimum(residuals, np.quantile(residuals, WINSORISED)).mean()
        sizes = slope(level, power) * size + np.finfo(float).tiny
        likelihoods[power] = LOGS_BONUS * power - np.log(sizes).sum()
    return max(likelihoods, key=likelihoods.__getitem__)
