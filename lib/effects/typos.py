"""The few rows so far out that they would decide a regression by themselves.

Huber's weights tame an ordinary outlier. But they start from least squares, and so do
the tests that choose the columns, and one value a thousand times too large ruins both.
"""

from collections.abc import Iterable

import numpy as np

from lib.cleaning.measures import FEW_OUTLIERS, rolling_median
from lib.cleaning.outliers import DOMINANT_RATIO, WINDOW

MOST = 2 * FEW_OUTLIERS  # rows, as a typo in a running total spoils two of its steps
ROWS_PER_TYPO = 100  # a longer history may have one more for each of these
MIN_ROWS = 3 * MOST  # to judge by


def typos(y: np.ndarray, columns: Iterable[np.ndarray]) -> np.ndarray:
    """The rows that are many times as far from their neighbours as all the others.

    A row is spared if one of the ``columns`` singles it out, as a rare event's does.

    Examples
    --------
    >>> y = np.resize([-3.0, 1, 4, -2], 20)
    >>> y[7] *= 1000
    >>> np.flatnonzero(typos(y, [])), typos(y, [1.0 * (np.arange(20) == 7)]).any()
    (array([7]), np.False_)
    """
    if len(y) < MIN_ROWS:
        return np.zeros(len(y), bool)
    z = np.log(y) if y.min() > 0 else y
    sizes = np.abs(z - rolling_median(z, WINDOW))
    next_largest = np.sort(sizes)[-1 - MOST - len(y) // ROWS_PER_TYPO]
    far = (sizes > DOMINANT_RATIO * next_largest) & (next_largest > 0)
    found = far.copy()
    for x in columns if far.any() else ():
        squares = (x - np.median(x)) ** 2
        if squares[far].sum() > squares.sum() / 2:
            found &= squares <= squares.mean()
    return found
