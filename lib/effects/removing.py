"""Take the effects out of a series."""

import numpy as np
import pandas as pd

from lib.effects.closures import is_monthly, slots


def without(y: pd.Series, effects: tuple[np.ndarray, np.ndarray]) -> pd.Series:
    """``y`` without the inputs' effects. A closed day borrows an open day's value."""
    times, plus = (part[: len(y)] for part in effects)
    if times.all():
        return pd.Series((y.to_numpy() - plus) / times, y.index)
    adjusted = (y - plus) / np.where(times > 0, times, np.nan)
    alike = adjusted.groupby(slots(y.index, is_monthly(y.index)))  # by weekday or month
    filled = alike.ffill().ffill()
    if np.isnan(filled.iloc[0]):  # the first night takes after the second
        filled = filled.groupby(y.index.time).bfill()
    return filled.bfill().fillna(0)
