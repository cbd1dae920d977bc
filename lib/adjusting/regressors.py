"""What a model that reads inputs is given beside a series, all on one scale."""

from collections.abc import Hashable, Sequence
from math import ceil

import numpy as np
import pandas as pd

from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.effects.terms import Column
from lib.seasons import WEEK, YEAR, day_number

Moments = dict[str, tuple[float, float]]  # each column's mean and standard deviation

EFFECT = "effect"  # what the regression took out, so that a model can correct it
RANGE = "range"  # among the moments, the least and the greatest effect
CYCLES = "latest short cycle", "latest long cycle", "usual long cycle"
ROUNDS = 3  # cycles in the median, so that an odd one is outvoted
LIMIT = 6  # standard deviations, beyond which a network has learned nothing
HOUR = np.timedelta64(1, "h")


def label(column: Column) -> str:
    """An input's name among the regressors. The holidays share one."""
    name, part = column
    return f"input {name}" + (f": {part}" if part and name != HOLIDAYS else "")


def indicator(series: Hashable) -> str:
    """The name of the column that is 1 for this series, and 0 for any other."""
    return f"series {series!r}"


def of_inputs(inputs: pd.DataFrame) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = {}
    for column, values in zip(inputs, inputs.to_numpy().T, strict=True):
        own = label(column)
        found[own] = np.maximum(found[own], values) if own in found else values
    return found


def calendar_names(hours: bool, week: bool, year: bool) -> list[str]:
    """The columns of :func:`calendar` that give these cycles."""
    waves = ["day"] * hours + ["year"] * year
    days = [f"weekday {number}" for number in range(WEEK)] * week
    return [f"{wave} {cycle}" for cycle in waves for wave in ("sin", "cos")] + days


def calendar(dates: pd.DatetimeIndex) -> dict[str, np.ndarray]:
    """A sine and a cosine for the day and the year, and a flag for each weekday."""
    turns = {
        "day": (dates - dates.normalize()).to_numpy() / (24 * HOUR),
        "year": day_number(dates) / YEAR,
    }
    weekday = dates.day_of_week.to_numpy()
    return {
        f"weekday {number}": 1.0 * (weekday == number) for number in range(WEEK)
    } | {
        f"{wave.__name__} {cycle}": wave(2 * np.pi * own)
        for cycle, own in turns.items()
        for wave in (np.sin, np.cos)
    }


def cycles(
    y: np.ndarray, seasons: Sequence[int], horizon: int
) -> dict[str, np.ndarray]:
    """Earlier values at the same point of a season, from at least a horizon before."""

    def earlier(season: int, back: int = 0) -> np.ndarray:
        rows = np.arange(len(y) + horizon) - season * (ceil(horizon / season) + back)
        return np.where(rows >= 0, y[rows.clip(0)], 0)

    if not seasons:
        return {}
    usual = np.median([earlier(seasons[-1], back) for back in range(ROUNDS)], axis=0)
    return dict(
        zip(CYCLES, [earlier(seasons[0]), earlier(seasons[-1]), usual], strict=True)
    )


def standardised(
    columns: dict[str, np.ndarray], moments: Moments, names: Sequence[str], rows: int
) -> np.ndarray:
    """Shape (rows, names). A column that is absent, or that never moved, is 0."""
    table = np.zeros((rows, len(names)))
    for number, name in enumerate(names):
        mean, std = moments.get(name, (0, 1))
        if name in columns and std:
            table[:, number] = (columns[name][:rows] - mean) / std
    return table.clip(-LIMIT, LIMIT)
