"""A passing surge or slump, such as panic buying, that no other year has had."""

import numpy as np
from scipy import ndimage

from lib.cleaning.history import YEARLY_ABOVE, History, unwarp
from lib.cleaning.measures import SIGMAS, robust_std, rolling_median
from lib.seasons import TOLERANCE, YEAR

MIN_YEARS = 3  # so that the median year outvotes an odd one
SMOOTHING = 13  # days in a rolling median; a shorter event is left to the Hampel filter
EDGE = 1 / 3  # of the threshold, that the rows on the flanks of an episode reach
MIN_SIZE = 0.25  # of the expected value, at its peak; a smaller one does little harm
MIN_ROWS = 2  # as one alone is an outlier


def without_episodes(history: History) -> np.ndarray:
    """The values, with each episode that is over moved back to the usual year."""
    spacing, count = history.days_per_row, len(history.y)
    year = round(YEAR / spacing)
    if not 0.9 < spacing < YEARLY_ABOVE or count < MIN_YEARS * year:
        return history.y
    z = history.transformed
    level = history.deseasonalised if history.daily else z
    residuals = _residuals(level - rolling_median(level, year | 1), year, history.daily)
    threshold = max(SIGMAS * robust_std(residuals), TOLERANCE * np.abs(z).max())
    if np.abs(residuals).max() <= threshold:
        return history.y
    # An episode drags the trend towards itself, so take that again without it.
    calm = level - np.where(np.abs(residuals) > threshold, residuals, 0)
    residuals = _residuals(level - rolling_median(calm, year | 1), year, history.daily)

    y, expected = history.y.copy(), unwarp(z - residuals, history.power)
    for sign in 1, -1:
        runs = ndimage.label(sign * residuals > EDGE * threshold)[0]
        for (run,) in ndimage.find_objects(runs):
            peak = run.start + int(np.abs(residuals[run]).argmax())
            gap = abs(y[peak] - expected[peak])
            large = abs(residuals[peak]) > threshold and gap > MIN_SIZE * expected[peak]
            # One at either end may be a level that lasted, or that will last.
            passing = 0 < run.start <= run.stop - MIN_ROWS and run.stop < count
            if large and passing and not history.recurs_yearly(residuals, peak):
                y[run] = expected[run]
    return y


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
