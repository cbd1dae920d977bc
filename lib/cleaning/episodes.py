"""A passing surge or slump, such as panic buying, that is no yearly event."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from lib.cleaning.history import (
    EASTER_DRIFT,
    GROWING_SHARE,
    RECURRING_SHARE,
    YEARLY_ABOVE,
    History,
    unwarp,
)
from lib.cleaning.measures import FEW_OUTLIERS, SIGMAS, robust_std, rolling_median
from lib.seasons import TOLERANCE, YEAR

MIN_YEARS = 2  # to compare one with another
SMOOTHING = 13  # days in a rolling median; a shorter event is left to the Hampel filter
SUSPECT = 1 / 2  # of the threshold, beyond which a row is kept out of the trend
EDGE = 1 / 3  # of the threshold, that the rows on the flanks of an episode reach
MIN_SIZE = 0.25  # of the expected value, at its peak; a smaller one does little harm
MIN_ROWS = 2  # as one alone is an outlier
FLANKS = 12  # to a year: the rows on each side of a run, that it stands out from


def without_episodes(history: History) -> History:
    """The same, with each episode that is over moved back to the usual year."""
    spacing, count = history.days_per_row, len(history.y)
    year = round(YEAR / spacing)
    if not 0.9 < spacing < YEARLY_ABOVE or count < MIN_YEARS * year:
        return history
    z = history.transformed
    level = history.deseasonalised if history.daily else z
    residuals = _residuals(level - rolling_median(level, year | 1), year, history.daily)
    # The median of only two years lies halfway between them, so there it is doubled.
    places = np.arange(count) % year
    paired = np.bincount(places)[places] == 2
    sizes = np.abs(residuals) * (1 + paired)
    if not (far := sizes > SUSPECT * _threshold(sizes, paired, z)).any():
        return history
    # An episode drags the trend towards itself, which hides it. So take that again.
    detrended = level - rolling_median(level - far * residuals, year | 1)
    residuals = _residuals(detrended, year, history.daily) * (1 + paired)
    if np.abs(residuals).max() <= (threshold := _threshold(residuals, paired, z)):
        return history

    y, expected = history.y.copy(), unwarp(z - residuals, history.power)
    for sign in 1, -1:
        runs = ndimage.label(sign * residuals > EDGE * threshold)[0]
        for (run,) in ndimage.find_objects(runs):
            peak = run.start + int(np.abs(residuals[run]).argmax())
            gap = abs(y[peak] - expected[peak])
            large = abs(residuals[peak]) > threshold and gap > MIN_SIZE * expected[peak]
            # One at either end may be a level that lasted, or that will last.
            passing = 0 < run.start <= run.stop - MIN_ROWS and run.stop < count
            if not (large and passing):
                continue
            heights = _heights(detrended, run, np.abs(residuals[run]) > threshold, year)
            moved = history.recurs_yearly(residuals, peak, drift=EASTER_DRIFT)
            if _is_odd(heights, sign, threshold) and not moved:
                y[run] = expected[run]
    return replace(history, y=y)


def _threshold(residuals: np.ndarray, paired: np.ndarray, z: np.ndarray) -> float:
    """Where only two years are ``paired``, an episode shows in both of them."""
    noise = robust_std(residuals, trim=max(FEW_OUTLIERS, paired.sum() // 2))
    return max(SIGMAS * noise, TOLERANCE * np.abs(z).max())


def _heights(
    values: np.ndarray, run: slice, core: np.ndarray, year: int
) -> dict[int, float]:
    """How far a run's ``core`` lies above its two sides, by years from its own."""
    flank, heights = max(1, year // FLANKS), {}
    for start in range(run.start % year, len(values) - len(core) + 1, year):
        stop = start + len(core)
        sides = values[max(start - flank, 0) : start], values[stop : stop + flank]
        base = np.mean([np.median(side) for side in sides if len(side)])
        heights[(start - run.start) // year] = (
            np.median(values[start:stop][core]) - base
        )
    return heights


def _is_odd(heights: dict[int, float], sign: int, threshold: float) -> bool:
    """Whether a run is its own year's oddity, and no yearly peak or dip."""
    own, near = heights[0], np.array([heights[n] for n in (-1, 1) if n in heights])
    # A yearly peak may grow or shrink, but must stand clear of the noise.
    alike = own * near > GROWING_SHARE * np.maximum(own**2, near**2)
    if (alike & (np.abs(near) > RECURRING_SHARE * threshold)).all():
        return False
    # Of two years that disagree, believe the one in which less happened.
    return len(heights) > 2 or bool(sign * own > abs(near[0]))


def _residuals(detrended: np.ndarray, year: int, daily: bool) -> np.ndarray:
    """How far each row is from the usual year."""
    smooth = rolling_median(detrended, SMOOTHING) if daily else detrended
    return smooth - _median_year(smooth, year)


def _median_year(values: np.ndarray, year: int) -> np.ndarray:
    """For each row, the median of those that are whole years from it."""
    blanks = np.full(-len(values) % year, np.nan)
    years = np.sort(np.r_[blanks, values].reshape(-1, year), axis=0)  # blanks go last
    counts, places = np.isfinite(years).sum(axis=0), np.arange(year)
    medians = (years[(counts - 1) // 2, places] + years[counts // 2, places]) / 2
    return np.resize(medians, years.size)[len(blanks) :]
