"""A step in the level that is sudden, lasts, and is no yearly event."""

import numpy as np
from scipy import ndimage

from lib.cleaning.history import History, Repair, unwarp
from lib.cleaning.measures import SIGMAS, robust_std
from lib.seasons import TOLERANCE

# A level is the median of a window of rows.
WINDOW = 6  # for weekly rows or longer
DAILY_WINDOW, DAILY_CYCLES = 14, 2  # two weeks, or two cycles if that is more rows
MIN_WINDOWS = 3  # of history: one on each side of a shift, and one to compare with
MIN_ROWS = 3  # at a new level, as fewer may be outliers
MIN_OTHER_STEPS = 4  # to estimate the size of an ordinary step from


def largest_shift(history: History) -> Repair | None:
    """The largest step, if it is far larger than the series' ordinary steps."""
    width, min_rows = WINDOW, MIN_ROWS
    if history.daily:
        width = max(DAILY_WINDOW, DAILY_CYCLES * history.season)
        min_rows = max(MIN_ROWS, history.season // 2)
    if len(history.y) < MIN_WINDOWS * width:
        return None

    level = history.deseasonalised
    rows, steps = _steps(level, width, min_rows)
    drift = np.median(steps)  # the step that the trend alone would give
    best = np.abs(steps - drift).argmax()
    # A shift inflates every step within a window of it, so the threshold omits those.
    others = steps[np.abs(rows - rows[best]) >= width]
    if len(others) < MIN_OTHER_STEPS:
        return None
    threshold = max(
        SIGMAS * robust_std(others - drift), TOLERANCE * np.abs(level).max()
    )
    if min(abs(steps[best] - drift), abs(steps[best])) <= threshold:
        return None

    row = _change_point(level, rows[best], steps[best], width)
    old, new = np.median(level[row - width : row]), np.median(level[row : row + width])
    step, count = new - old, min(width, len(level) - row)
    threshold *= np.sqrt(width / count)  # the median of fewer rows is less certain
    if count < min_rows or not step or abs(step - drift) <= threshold:
        return None
    if not _sudden_and_lasting(level, row, old, new, width, max(min_rows, count // 2)):
        return None
    step_by_row = np.zeros(len(level))
    step_by_row[rows], step_by_row[row] = steps, step
    if history.recurs_yearly(step_by_row, row, threshold):
        return None
    was, now = unwarp(np.array([old, new]), history.power)
    return Repair("shift", row, _rounded(was, now - was), _rounded(now, now - was))


MAX_PARTIAL_WINDOWS = 30  # the shortest ones are kept; each takes a median of its own


def _steps(
    level: np.ndarray, width: int, min_rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """Candidate rows, and for each the median from it on less the median before it."""
    trailing = ndimage.median_filter(level, width, origin=(width - 1) // 2)
    # Near the end, only part of a window follows a row.
    partial = np.arange(width - 1, min_rows - 1, -1)[-MAX_PARTIAL_WINDOWS:]
    rows = np.r_[width : len(level) - width + 1, len(level) - partial]
    after = np.r_[trailing[2 * width - 1 :], [np.median(level[-n:]) for n in partial]]
    return rows, after - trailing[rows - 1]


def _change_point(level: np.ndarray, around: int, step: float, width: int) -> int:
    """The first row of the new level: where a cumulative sum (CUSUM) turns upward."""
    near = np.arange(max(around - width, width), min(around + width, len(level)))
    # About 0 at the old level and 1 at the new.
    progress = (level[near] - np.median(level[around - width : around])) / step
    return int(near[np.cumsum(np.r_[0, progress - 0.5])[:-1].argmin()])


LASTING_WINDOWS = 4  # on each side of a shift, over which the two levels must hold
MIN_SHARE = 0.7  # of the step, that must show both at once and over those windows


def _sudden_and_lasting(
    level: np.ndarray, row: int, old: float, new: float, width: int, last: int
) -> bool:
    """Whether the step at ``row`` is no ramp, no passing bump, and no end of one.

    The later level is that of the ``last`` rows of the windows that follow.
    """
    span = LASTING_WINDOWS * width
    before, after = level[max(0, row - span) : row], level[row : row + span]
    at_once = np.median(after[:MIN_ROWS]) - np.median(before[-MIN_ROWS:])
    later = np.median(after[-last:]) - old
    earlier = new - np.median(before)
    return not any(step / (new - old) < MIN_SHARE for step in (at_once, later, earlier))


DIGITS = 3  # significant ones in a level, or more if the step would have under two


def _rounded(level: float, step: float) -> float:
    """Rounding keeps a repair the same from one origin to the next."""
    size = min(abs(level), 10 * abs(step))
    if not size:
        return 0.0
    return round(float(level), DIGITS - 1 - int(np.floor(np.log10(size))))
