"""How far a forecast is likely to miss, from the series' own ups and downs.

This gives intervals their shape: by step, by point of the season, and by how volatile
the latest rows have been. A backtest then gives them their size.
"""

import numpy as np
from scipy import ndimage

from lib.adjusting.traits import FEWEST_ROWS, Traits
from lib.seasons import seasonal, seasonal_means

UNKNOWN = 0.2  # of the level: the miss that is assumed with next to no history
ROWS, HORIZONS, CYCLES = 1000, 6, 8  # it reads whichever of these is the longest
LAGS = 6  # at which misses are measured; those between are interpolated
SMALLEST = 0.01  # of the largest miss, so that no step is taken to be certain
ROUNDING = 1e-12  # of the values; a smaller miss is none
# The simple forecast is the mean of so many rows: a slow seller's needs many.
MEMORY = {"price": 1, "ordinary": 2, "intermittent": 30}
HALF_LIFE = {"price": 12, "ordinary": 12, "intermittent": 50}  # of the volatility
PERSISTENCE = {"price": 0.8, "ordinary": 0.7, "intermittent": 0.7}  # of the same
FEWEST_CYCLES = 4  # to tell which points of a season are noisier
CYCLES_EVIDENCE = 10  # at which that pattern is half believed
SMOOTHING = 5, 25  # the fewest and most rows in the moving average that it is seen from
MOST_PARAMETERS = 0.7  # for each row; shrinkage keeps a fit from having more
TREND = 2  # the variance of a change from the first row to the last, in squared misses
CORRELATIONS = 0.1, 0.8  # steps are never taken to be quite independent, or identical


def noise(y: np.ndarray, traits: Traits, horizon: int) -> np.ndarray:
    """The mean miss at each step after the last of ``y``, in transformed units.

    Examples
    --------
    >>> walk = np.random.default_rng(0).normal(size=2000).cumsum()
    >>> sizes = noise(walk, Traits("price"), horizon=4)
    >>> (sizes[3] / sizes[0]).round()
    np.float64(2.0)
    """
    steps, season = np.arange(1, horizon + 1), traits.season
    z = traits.transformed(y[-max(ROWS, HORIZONS * horizon, CYCLES * season) :])
    if len(z) < FEWEST_ROWS:
        guess = UNKNOWN * (1 if traits.power == 1 else np.abs(z).mean())
        return max(guess, np.ptp(z)) * np.sqrt(steps)
    level, memory = z - seasonal(z, season), MEMORY[traits.kind]
    start = np.convolve(level, np.ones(memory))[: len(level)]
    start /= np.minimum(np.arange(1, len(level) + 1), memory)
    drift = (level[-1] - level[0]) / len(level) / 2  # half the trend, as in Theta

    lags = np.unique(np.geomspace(1, min(horizon, len(level) // 2), LAGS).astype(int))
    misses = [np.abs(level[lag:] - start[:-lag] - drift * lag) for lag in lags]
    sizes = np.maximum.accumulate([miss.mean() for miss in misses])
    if sizes[-1] <= ROUNDING * np.abs(z).max():
        return np.zeros(horizon)
    sizes = np.maximum(sizes, SMALLEST * sizes[-1])
    # Beyond the longest lag seen, the variance goes on growing as it has.
    pace = max((sizes[-1] ** 2 - sizes[0] ** 2) / lags[-1], sizes[0] ** 2 / len(level))
    variance = np.interp(steps, lags, sizes**2) + pace * (steps - lags[-1]).clip(0)
    by_season = _by_season(level, season)[(len(level) + steps - 1) % season]
    return np.sqrt(variance) * _volatility(misses[0], traits) * by_season


def with_estimation(sizes: np.ndarray, rows: int, parameters: float) -> np.ndarray:
    """``sizes``, allowing for what had to be estimated from so many ``rows``.

    A fit with p ``parameters`` leaves residuals whose variance is (n - p) / (n + p) of
    its forecasts' errors, as in Akaike's final prediction error. And the trend is known
    only to within one miss over the whole history, which grows with every step.

    Examples
    --------
    >>> with_estimation(np.ones(12), rows=12, parameters=0)[[0, -1]].round(1)
    array([1. , 1.7])
    """
    parameters = min(parameters, MOST_PARAMETERS * rows)
    trend = TREND * (np.arange(1, len(sizes) + 1) / rows) ** 2
    return sizes * np.sqrt((rows + parameters) / (rows - parameters) * (1 + trend))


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


def step_correlation(sizes: np.ndarray) -> float:
    """The correlation between one forecast's errors, from how their ``sizes`` grow.

    Whatever variance the later steps have beyond the first's, they share.
    """
    if not sizes.any():
        return 0.0
    return float(np.clip(1 - sizes[0] ** 2 / np.mean(sizes**2), *CORRELATIONS))


def _volatility(misses: np.ndarray, traits: Traits) -> float:
    """The latest misses against the usual ones, since volatility clusters."""
    season = 1 if traits.kind == "intermittent" else traits.season
    half_life = max(HALF_LIFE[traits.kind], season)
    weights = 0.5 ** (np.arange(len(misses))[::-1] / half_life)
    ratio = np.average(misses, weights=weights) / (misses.mean() or 1)
    return float(1 + PERSISTENCE[traits.kind] * (ratio - 1))


def _by_season(level: np.ndarray, season: int) -> np.ndarray:
    """How much noisier each point of the season is than the others."""
    cycles, spare = divmod(len(level), season)
    if season == 1 or cycles < FEWEST_CYCLES:
        return np.ones(season)
    smooth = ndimage.uniform_filter1d(level, int(np.clip(season, *SMOOTHING)))
    sizes = np.roll(seasonal_means(np.abs(level - smooth)[spare:], season), spare)
    return 1 + cycles / (cycles + CYCLES_EVIDENCE) * (sizes / (sizes.mean() or 1) - 1)
