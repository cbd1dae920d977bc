"""Rows that lie far from their neighbours: typos, and events that will not recur.

The method is a Hampel filter: it flags the rows that are many robust standard
deviations from a rolling median. Then it clears those that may be real after all.
"""

import numpy as np

from lib.cleaning.history import RECURRING_SHARE, History, unwarp
from lib.cleaning.measures import (
    FEW_OUTLIERS,
    SIGMAS,
    final_run_start,
    robust_std,
    rolling_median,
)
from lib.seasons import DECEMBER, TOLERANCE, YEAR

WINDOW = 2 * FEW_OUTLIERS + 1  # rows, whose median those outliers cannot move
WIDE_WINDOW = 29  # rows at least, to find a run of outliers, such as a week in the news
ENOUGH_CYCLES = 4  # of the season, to tell an outlier from the seasonal pattern


def outliers(history: History) -> np.ndarray:
    """Which rows are outliers, once the season is allowed for."""
    found, enough = np.zeros(len(history.y), bool), ENOUGH_CYCLES * history.season
    if len(found) < enough:
        # With so few cycles, a gross typo would be learned as part of the season.
        found = _hampel(history, WINDOW, gross=True)
        history = history.imputed(found)
    found |= _hampel(history, WINDOW)
    wide = max(WIDE_WINDOW, enough + 1)
    if history.daily and len(found) > wide:
        found |= _hampel(history, wide)
    return found


# As ratios of a value to its expected value, or the reverse if that is larger.
MIN_RATIO = 1.5  # a smaller error does little harm, however smooth the series
GROSS_RATIO = 3  # an error so large needs less other evidence
FINAL_RUN_RATIO = 4  # asked of several outliers at the end, which may be a new level
# As multiples of the threshold for a residual.
EXTREME = 3  # an outlier even if it is under MIN_RATIO
LATE_SPIKE = 2 / 3  # enough for a gross spike in the last LATE_SPIKE_ROWS
RUN_MEMBER = 1 / 3  # enough to belong to a run at the end
LATE_SPIKE_ROWS = 2  # at the end, where a spike that is kept sways a forecast most
LATE_DAILY_ROWS = 3  # at the end, where a missing seasonal peak is an outlier too
VISIBLE_SHARE = 1 / 3  # of a residual, that must show before the season is removed


def _hampel(history: History, width: int, gross: bool = False) -> np.ndarray:
    """The rows that are far from the rolling median of ``width`` rows.

    With ``gross``, the season is left in, and only errors of ``GROSS_RATIO`` count.
    """
    z, season = history.transformed, history.season
    level = z if gross else history.deseasonalised
    residuals = level - rolling_median(level, width)
    size, sign = np.abs(residuals), np.sign(residuals)
    ratio = _ratio(history.y, unwarp(z - residuals, history.power))
    # Differencing doubles the variance of noise, and the number of outliers.
    noise = robust_std(np.diff(level), trim=2 * FEW_OUTLIERS) / np.sqrt(2)
    threshold = max(_threshold(residuals, noise, width), TOLERANCE * np.abs(z).max())

    found = (size > threshold) | _dominant(history.y)
    spike = (residuals > LATE_SPIKE * threshold) & (ratio > GROSS_RATIO)
    found[-LATE_SPIKE_ROWS:] |= (spike & np.isfinite(ratio))[-LATE_SPIKE_ROWS:]
    if not found.any():
        return found

    # Clear the rows whose error is too small to matter.
    if gross:
        found &= ratio > GROSS_RATIO
    found &= (ratio > MIN_RATIO) | ((size > EXTREME * threshold) & (noise > 0))

    # Clear those that merely lack their season's peak, unless they are very recent.
    detrended = z - rolling_median(z, max(width, season | 1))  # an odd width
    visible = detrended * sign > VISIBLE_SHARE * size
    visible[-LATE_DAILY_ROWS:] |= (
        history.daily & (ratio > GROSS_RATIO)[-LATE_DAILY_ROWS:]
    )
    found &= visible

    # Clear those at the start that may be a trend, and at the end a new level.
    if width > WINDOW:
        found[: width // 2] = False
    start = final_run_start(residuals * sign[-1] > RUN_MEMBER * threshold)
    if found[start:].sum() == 1:
        needed = MIN_RATIO if history.daily else GROSS_RATIO
    else:
        needed = FINAL_RUN_RATIO
    found[start:] &= (width == WINDOW) & (ratio[start:] > needed)

    # Clear those that come in every cycle, or in another year.
    events = residuals if history.daily else detrended
    for row in np.flatnonzero(found).tolist():
        cycles = detrended[row % season :: season] * sign[row]
        repeats = len(cycles) > 1 and cycles.min() > RECURRING_SHARE * cycles.max()
        if (gross and repeats) or _yearly_event(history, detrended, row, ratio[row]):
            found[row] = False
        elif history.recurs_yearly(events, row, threshold):
            # A peak may grow from year to year, but not by as much as a typo.
            alike = _ratio(history.y, history.y[row]) < GROSS_RATIO
            found[row] = not history.recurs_yearly(events * alike, row, threshold)
    return found


ROWS_PER_OUTLIER = 40  # spikes that come more often are part of the series
SPIKE_MARGIN = 2  # times the size of those, that an outlier must exceed


def _threshold(residuals: np.ndarray, noise: float, width: int) -> float:
    """The size beyond which a residual is an outlier."""
    threshold = SIGMAS * max(noise, robust_std(residuals))
    if width > WINDOW:  # a run may hold many outliers
        return threshold
    allowed = FEW_OUTLIERS + len(residuals) // ROWS_PER_OUTLIER
    usual_spike = np.sort(np.abs(residuals))[-1 - allowed]
    return max(threshold, SPIKE_MARGIN * usual_spike)


DOMINANT_RATIO = 5  # times every ordinary value: an outlier, however noisy the series
STEADY_RATIO = 2  # times its median, that a steady series' ordinary values stay under


def _dominant(y: np.ndarray) -> np.ndarray:
    """The row or two, if any, that are many times all the rest of a steady series."""
    next_largest = np.sort(y)[-1 - FEW_OUTLIERS]
    steady = 0 < next_largest < STEADY_RATIO * np.median(y)
    return (y > DOMINANT_RATIO * next_largest) & steady


PEAK_RATIO = 5  # the most that a yearly peak or dip, seen only once, is believed to be
DECEMBER_PEAK_RATIO = 8  # the same in December, when shops have their highest peaks


def _yearly_event(history: History, sizes: np.ndarray, row: int, ratio: float) -> bool:
    """Whether a row may be a peak, a dip or a closure that comes every year."""
    zero = history.y == 0
    closures = 1.0 * (zero & zero[row])
    recurs = history.recurs_yearly(sizes, row) or history.recurs_yearly(closures, row)
    if recurs is not None or history.daily:
        return bool(recurs)
    # There is no other year to compare it with, so judge by its size.
    if row >= len(sizes) - LATE_SPIKE_ROWS:
        return ratio < GROSS_RATIO
    in_december = history.days[row] % YEAR >= DECEMBER
    return ratio < (DECEMBER_PEAK_RATIO if in_december else PEAK_RATIO)


def _ratio(y: np.ndarray, expected: np.ndarray | float) -> np.ndarray:
    """The larger over the smaller; infinite unless both are positive."""
    low, high = np.minimum(y, expected), np.maximum(y, expected)
    return np.divide(high, low, out=np.full(len(y), np.inf), where=low > 0)


# In powers of ten, for a price at the end, which no later row can contradict.
IMPOSSIBLE_RISE = 0.9  # about eight times
DECIMAL_TOLERANCE = 0.04  # about 10%: so near a power of ten, the point is misplaced


def price_outliers(prices: np.ndarray) -> np.ndarray:
    """Which prices are several times those around them, or a fraction of them."""
    expected = rolling_median(prices, WINDOW)
    found = (expected > 0) & (_ratio(prices, expected) > GROSS_RATIO)
    # A move at the end may be a real crash or jump.
    for row in range(final_run_start(found), len(prices)):
        tens = np.log10(max(prices[row] / expected[row], TOLERANCE))
        misplaced_point = abs(tens - round(tens)) < DECIMAL_TOLERANCE
        found[row] = misplaced_point or tens > IMPOSSIBLE_RISE
    return found


MIN_ORDERS = 5  # other orders, to know what is usual
ORDER_RATIO = 10  # times their median, since orders vary widely in size


def order_outliers(orders: np.ndarray) -> np.ndarray:
    """Which order of an intermittent series, if any, is many times all the others."""
    *others, largest = np.sort(orders[orders > 0]).tolist() or [0]
    if len(others) < MIN_ORDERS:
        return np.zeros(len(orders), bool)
    threshold = max(DOMINANT_RATIO * others[-1], ORDER_RATIO * np.median(others))
    return (orders == largest) & (largest > threshold)
