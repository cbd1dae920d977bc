"""A step in the level that is sudden, lasts, and is no yearly event."""

import numpy as np
from scipy import ndimage

from lib.cleaning.history import FAR, History, Repair, deviation, unwarp


def largest_shift(history: History) -> Repair | None:
    """The largest step, if it dwarfs those that the series takes all the time."""
    season = history.season
    width = max(14, 2 * season) if history.daily else 6
    least = max(3, season // 2) if history.daily else 3  # rows after it
    if len(history.y) < 3 * width:
        return None
    level = history.level
    rows, steps = _steps(level, width, least)
    pace = np.median(steps)  # what the trend alone would give
    best = np.abs(steps - pace).argmax()
    # A shift shows in the steps of a whole window, which must not set its own bar.
    apart = np.abs(rows - rows[best]) >= width
    if apart.sum() < 4:
        return None
    bar = max(FAR * deviation(steps[apart] - pace), 1e-9 * np.abs(level).max())
    if min(abs(steps[best] - pace), abs(steps[best])) <= bar:
        return None

    row = _parting(level, rows[best], steps[best], width)
    old, new = np.median(level[row - width : row]), np.median(level[row : row + width])
    step, count = new - old, min(width, len(level) - row)
    if count < least or not step or abs(step - pace) <= bar * np.sqrt(width / count):
        return None
    sudden = np.median(level[row : row + 3]) - np.median(level[row - 3 : row])
    later = np.median(level[row : row + 4 * width][-max(least, count // 2) :]) - old
    earlier = new - np.median(level[max(0, row - 4 * width) : row])
    if min(sudden / step, later / step, earlier / step) < 0.7:
        return None
    by_row = np.zeros(len(level))
    by_row[rows], by_row[row] = steps, step
    if history.echoed(by_row, row):
        return None
    was, now = unwarp(np.array([old, new]), history.power)
    return Repair("shift", row, _rounded(was, now - was), _rounded(now, now - was))


def _steps(level: np.ndarray, width: int, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Some rows, and for each the median from it on less the median before it."""
    trailing = ndimage.median_filter(level, width, origin=(width - 1) // 2)
    left = np.arange(width - 1, least - 1, -1)[-30:]  # near the end, fewer rows follow
    rows = np.r_[width : len(level) - width + 1, len(level) - left]
    after = np.r_[trailing[2 * width - 1 :], [np.median(level[-n:]) for n in left]]
    return rows, after - trailing[rows - 1]


def _parting(level: np.ndarray, around: int, step: float, width: int) -> int:
    """The row that best parts the old level from the new."""
    near = np.arange(max(around - width, width), min(around + width, len(level)))
    moved = (level[near] - np.median(level[around - width : around])) / step
    return int(near[np.cumsum(np.r_[0, moved - 0.5])[:-1].argmin()])


def _rounded(level: float, step: float) -> float:
    """Rounding keeps a repair the same from one origin to the next."""
    size = min(abs(level), 10 * abs(step))
    return round(float(level), 2 - int(np.floor(np.log10(size)))) if size else 0.0
