"""Recognise counts from a system that writes no row when nothing was sold."""

import re

import numpy as np
import pandas as pd

from lib.data.prices import is_price_like

SMALL = 20  # the most that a small count's median may be
_MEASURE = re.compile(
    r"temp|°|price|rating|score|\brate|rank|index|level|stock|inventory|%|percent",
    re.IGNORECASE,
)


def omits_zeros(series: pd.Series) -> bool:
    """Whether ``series`` holds small whole counts, none of them zero.

    A count that stays well clear of zero, such as 15 to 18 staff, is not one of them.

    Examples
    --------
    >>> omits_zeros(pd.Series([1, 4, 2, 1])), omits_zeros(pd.Series([15, 18, 16, 17]))
    (True, False)
    """
    values = series.to_numpy()
    if (values % 1).any() or values.min() < 1 or _MEASURE.search(str(series.name)):
        return False
    usual = np.median(values)
    if usual > SMALL or values.min() > max(3, usual / 2):
        return False
    return np.ptp(values) < 3 or not is_price_like(series)
