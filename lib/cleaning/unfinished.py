"""A last row that may be the total of a period that was cut short."""

from dataclasses import replace

import numpy as np

from lib.cleaning.history import History, naive_forecasts, unwarp
from lib.cleaning.measures import robust_std, rolling_median
from lib.cleaning.outliers import WINDOW

# The row must be under a share of its forecast, and some standard deviations below it.
IF_INCOMPLETE = 0.95, 2  # the period is known not to be over, so a small shortfall does
IF_UNKNOWN = 0.75, 4  # the shortfall is the only evidence


def falls_short(history: History, period_incomplete: bool) -> bool:
    """Whether the last row is well below what the rows before it forecast."""
    y, z, last = history.y, history.transformed, len(history.y) - 1
    if y.min() < 0:
        return False
    share, sigmas = IF_INCOMPLETE if period_incomplete else IF_UNKNOWN
    forecasts = naive_forecasts(z, last, history.season)
    expected = np.median(forecasts)
    if y[-1] >= share * unwarp(expected, history.power):
        return False
    before = replace(history, y=y[:-1], max_power=history.power)
    noise = robust_std(np.diff(before.deseasonalised))
    # If the row before was low too, this is a fall that had already begun.
    if min(expected, forecasts[-1]) - z[-1] <= sigmas * noise:
        return False
    if history.season > 1:  # the forecasts have allowed for the season
        return True
    residuals = z - rolling_median(z, WINDOW)
    return bool(residuals[-1] < 0) and not history.recurs_yearly(residuals, last)
