"""Measure the effects as format 2 did: one slope for each input, and for occasions."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lib.cleaning.history import highest_power, warp
from lib.cleaning.measures import robust_std, rolling_median
from lib.effects import Effects, regression
from lib.seasons import occasions, seasonal


def measured(y: pd.Series, inputs: pd.DataFrame, season: int) -> Effects:
    """With the closures and the inputs' slopes that a file in format 2 would hold."""
    inputs = inputs.iloc[: len(y)]
    effects, used = Effects().with_closures(y, inputs)
    if not len(inputs.columns) or not used.any():
        return effects
    daily = ((y.index[-1] - y.index[0]) / max(len(y) - 1, 1)).days == 1
    days = _significant_occasions(y, used, season) if daily else {}
    X = np.column_stack([inputs, *days.values()])[used]
    controls, alone = regression.controls(y.index, season)[used], range(X.shape[1])
    found = regression.estimate(
        y.to_numpy()[used], X, controls, effects.multiply, alone
    )
    pairs = zip(inputs, found.shrunk, strict=False)
    return replace(effects, slopes={name: (slope,) for name, slope in pairs if slope})


MIN_OPEN_DAYS = 60  # to see each day of the month about twice
LEVEL_WINDOW = 9  # days in the rolling median, which a long weekend cannot move
MIN_SIGHTINGS = 3  # of an occasion, unless it is yearly and the history is long enough
YEARLY_SPACING = 250  # rows: an occasion that comes no more often is yearly
YEARLY_HISTORY = 200  # rows, beyond which one sighting of a yearly occasion will do
STANDARD_ERRORS = 5  # that an occasion must stand out by, as some forty are tried


def _significant_occasions(
    y: pd.Series, is_open: np.ndarray, season: int
) -> dict[str, np.ndarray]:
    """The occasions, such as a payday, on which daily rows nearly always stand out."""
    if is_open.sum() < MIN_OPEN_DAYS:
        return {}
    values = y.where(is_open).ffill().bfill().to_numpy()
    z = warp(values, highest_power(values))
    deseasonalised = z - seasonal(z, season)
    residuals = deseasonalised - rolling_median(deseasonalised, LEVEL_WINDOW)
    noise = robust_std(residuals[is_open])
    flags, found = occasions(y.index), {}

    def strength(name: str) -> float:
        """The residual that three sightings in four reach, times √ their number."""
        seen = residuals[flags[name] & is_open]
        yearly = flags[name].sum() <= len(y) / YEARLY_SPACING + 1
        if len(seen) < (1 if yearly and len(y) > YEARLY_HISTORY else MIN_SIGHTINGS):
            return 0
        lower, upper = np.sort(seen)[[len(seen) // 4, -1 - len(seen) // 4]]  # quartiles
        return max(lower, -upper, 0) * np.sqrt(len(seen))

    # Forward selection: take the strongest, remove what it explains, and look again.
    while strength(best := max(flags, key=strength)) > STANDARD_ERRORS * noise > 0:
        found[best] = flags[best]
        residuals[flags[best]] = 0  # so that the 30th takes no credit for the last day
    return found
