"""How far a forecast is likely to miss, from the series' own ups and downs.

This gives intervals their shape: by step, by point of the season, and by how rough the
latest rows have been. The backtest then gives them their size.
"""

import numpy as np
from scipy import ndimage

from lib.seasons import seasonal
from lib.study.traits import Traits

UNKNOWN = 0.2  # of the level: the miss that is assumed with next to no history


def noise(y: np.ndarray, traits: Traits, horizon: int) -> np.ndarray:
    """The mean miss at each step after the last of ``y``, in warped units.

    Examples
    --------
    >>> walk = np.random.default_rng(0).normal(size=2000).cumsum()
    >>> sizes = noise(walk, Traits("price"), horizon=4)
    >>> (sizes[3] / sizes[0]).round()
    np.float64(2.0)
    """
    steps, season = np.arange(1, horizon + 1), traits.season
    z = traits.warped(y[-max(1000, 6 * horizon, 8 * season) :])
    if len(z) < 4:
        guess = UNKNOWN * (1 if traits.power == 1 else np.abs(z).mean())
        return max(guess, np.ptp(z)) * np.sqrt(steps)
    level = z - seasonal(z, season)
    # The simple forecast: the last value, or for a slow seller the mean of many.
    memory = {"price": 1, "ordinary": 2, "intermittent": 30}[traits.kind]
    start = np.convolve(level, np.ones(memory))[: len(level)]
    start /= np.minimum(np.arange(1, len(level) + 1), memory)
    drift = (level[-1] - level[0]) / len(level) / 2

    lags = np.unique(np.geomspace(1, min(horizon, len(level) // 2), 6).astype(int))
    misses = [np.abs(level[lag:] - start[:-lag] - drift * lag) for lag in lags]
    sizes = np.maximum.accumulate([miss.mean() for miss in misses])
    if sizes[-1] <= 1e-12 * np.abs(z).max():
        return np.zeros(horizon)
    sizes = np.maximum(sizes, sizes[-1] / 100)
    # Beyond the longest lag seen, the variance goes on growing as it has.
    pace = max((sizes[-1] ** 2 - sizes[0] ** 2) / lags[-1], sizes[0] ** 2 / len(level))
    variance = np.interp(steps, lags, sizes**2) + pace * (steps - lags[-1]).clip(0)
    return (
        np.sqrt(variance)
        * _roughness(misses[0], traits)
        * _by_place(level, season, steps)
    )


def restart(level: float, stopped: int, horizon: int) -> np.ndarray:
    """The mean miss of forecasting 0 for a series that ``stopped`` so many rows ago.

    It may return to its old ``level``. The longer it has been gone, the less likely
    that is: as likely as not within as many rows again.

    Examples
    --------
    >>> restart(40, stopped=3, horizon=3)
    array([10., 16., 20.])
    """
    steps = np.arange(1, horizon + 1)
    return abs(level) * steps / (stopped + steps)


def _roughness(misses: np.ndarray, traits: Traits) -> float:
    """The latest misses against the usual ones. Calm and storm both tend to last."""
    half_life = 50 if traits.kind == "intermittent" else max(12, traits.season)
    weights = 0.5 ** (np.arange(len(misses))[::-1] / half_life)
    share = 0.8 if traits.kind == "price" else 0.7
    return float(
        1 - share + share * np.average(misses, weights=weights) / (misses.mean() or 1)
    )


def _by_place(level: np.ndarray, season: int, steps: np.ndarray) -> np.ndarray | float:
    """How much rougher each step's point of the season is than the others."""
    if season == 1 or len(level) < 4 * season:
        return 1.0
    rough = np.abs(level - ndimage.uniform_filter1d(level, max(5, min(season, 25))))
    rounds = rough[len(level) % season :].reshape(-1, season)
    share = len(rounds) / (len(rounds) + 10)
    ratio = rounds.mean(axis=0) / (rounds.mean() or 1)
    return (1 - share + share * ratio)[(steps - 1) % season]
