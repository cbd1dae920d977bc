"""Recognise counts from a system that writes no row when nothing was sold."""

import numpy as np
import pandas as pd

from lib.data.preparing.kinds import SeriesKind, is_price_like

SMALL = 20  # the most that a small count's median may be


def is_small_count(series: pd.Series, kind: SeriesKind | None = None) -> bool:
    """Whether ``series`` may be a flow of small whole counts, none of them zero.

    Examples
    --------
    >>> is_small_count(pd.Series([1, 4, 2])), is_small_count(pd.Series([1, 0, 2]))
    (True, False)
    """
    values = series.to_numpy()
    if kind not in (None, "flow") or not 1 <= values.min() <= SMALL:
        return False
    if (values % 1).any() or np.median(values) > SMALL:
        return False
    return bool(np.ptp(values) < 3) or not is_price_like(series, kind)


def nears_zero(counts: pd.Series) -> bool:
    """Whether ``counts`` come close to zero, as 15 to 18 staff do not."""
    return bool(counts.min() <= max(3, counts.median() / 2))
