"""What it is worth to know an input in advance: forecast again without it."""

from collections.abc import Hashable, Mapping
from math import ceil

import numpy as np
import pandas as pd

from lib.adjusting.adjustment import Adjustment
from lib.adjusting.history import AdjustedHistory, Form, forecast
from lib.adjusting.regressors import label
from lib.evaluation.backtesting import Columns
from lib.forecaster import Forecaster
from lib.study.members import FORECAST, is_reserved

MOST_SERIES = 20  # evenly spaced through a batch; each costs a forecast for each input
APART = 3  # horizons between two origins, for the later to have forgotten the earlier


def column(name: Hashable, member: str = FORECAST) -> str:
    """How much a member's forecast changes if this input is not known."""
    return f"{FORECAST}-effect-{name}-{member}"


def columns(
    history: AdjustedHistory,
    adjustment: Adjustment,
    readers: Mapping[str, tuple[Forecaster, Form]],
    forecasts: Columns,
) -> Columns:
    """One for each input and each member that reads it, and one for all the others."""
    found: Columns = {}
    adjusted, count = history.without_effects(forecasts[FORECAST]), len(history.rows)
    is_open = history.effects[0][history.ahead] > 0  # the rest get an open day's value
    adjusted = np.where(is_open, adjusted, adjusted.sum() / max(is_open.sum(), 1))
    # An effect that lasts would carry from one origin's horizon into the next's past.
    groups = 1
    if count > 1 and (readers or adjustment.effects.delayed):
        stride = np.diff(history.rows).min()
        groups = min(ceil(APART * adjusted.shape[1] / stride), count)
    for name in dict.fromkeys(name for name, _ in history.inputs):
        labels = {label(own) for own in history.inputs if own[0] == name}
        members = [
            m for m, (fit, _) in readers.items() if not labels.isdisjoint(fit.known)
        ]
        changes = {member: np.zeros(adjusted.shape) for member in (FORECAST, *members)}
        for origins in (np.arange(first, count, groups) for first in range(groups)):
            own = adjustment.unplanned(history.only(origins), name)
            again = {FORECAST: own.from_form(adjusted[origins], "adjusted")}
            for member in members:
                [(again[member], _)] = forecast(*readers[member], [own])
            for member, values in again.items():
                changes[member][origins] = values - forecasts[member][origins]
        found |= {column(name, member): own for member, own in changes.items()}
    return found


def unplanned(table: pd.DataFrame, name: Hashable) -> pd.DataFrame:
    """A backtest's table, had that input not been known."""
    usual, members = (
        table[column(name)],
        table.select_dtypes("number").columns.drop("y"),
    )
    changed = {
        member: table[member] + table.get(column(name, member), usual).fillna(usual)
        for member in members
        if not is_reserved(member)
    }
    return table.assign(**changed)
