"""Compute a problem's ladder: the forecasts of each rung, for both periods.

A rung is the candidate of its kind that had the least error in the practice period.
Only that one forecasts the final period.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lib.baselines import Persistence
from lib.calibration import Conformal, Level, Volatility
from lib.challenge import candidates, losses
from lib.challenge.problem import Period, Problem
from lib.challenge.walking import ENTRY, LEVEL, Entry, walk
from lib.ensemble import Ensemble
from lib.errors import InputError
from lib.evaluation.table import KEYS, bounds
from lib.forecaster import Forecaster
from lib.study import FittedForecaster
from lib.study.members import FORECAST

COMMAND, NETWORK = "course forecast", "Our network"
KINDS = {
    "Naive": candidates.naive,
    "Simple method": candidates.simple,
    "Linear model": candidates.linear,
    "Boosted trees": candidates.trees,
    NETWORK: candidates.networks,
}
SEEDS = 3  # of the best network, whose forecasts are averaged
PERIODS: tuple[Period, ...] = "practice", "final"


class Command:
    """``course forecast`` as an entry: one run, which is updated at each origin."""

    def __init__(self, problem: Problem) -> None:
        self.horizon = problem.horizon
        self.saved = FittedForecaster(inputs=tuple(problem.inputs), levels=(LEVEL,))

    def fit(self, history: pd.DataFrame) -> None:
        self.saved.fit(history, self.horizon)

    def predict(self, past: pd.DataFrame, future: pd.DataFrame) -> np.ndarray:
        rows = pd.concat([past, future]) if self.saved.inputs else past
        table = self.saved.forecast(rows.reset_index(), allow_jumps=True)
        low, high = bounds(FORECAST, LEVEL)
        return table[[low, FORECAST, high]].to_numpy()


def ladder(
    problem: Problem, progress: Callable[[str], None] = lambda step: None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A backtest's table with a model for each rung, and each one's method and time.

    A kind of method that does not suit the data has no rung, and ``progress`` says why.
    """
    tables, about = [], {}
    with warnings.catch_warnings(action="ignore"):
        for rung, method, entry in _entries(problem, progress):
            try:
                runs = [walk(problem, entry, name, limited=False) for name in PERIODS]
            except InputError as error:
                progress(f"There is no rung {rung!r}. {error}")
                continue
            table = pd.concat([table for table, _ in runs], ignore_index=True)
            table.columns = table.columns.str.replace(ENTRY, rung)
            tables.append(table)
            about[rung] = {"method": method, "seconds": max(s for _, s in runs)}
    rungs = [table.drop(columns=KEYS) for table in tables]
    return tables[0][KEYS].join(rungs), pd.DataFrame.from_dict(about, "index")


def _entries(
    problem: Problem, progress: Callable[[str], None]
) -> Iterator[tuple[str, str, Entry | Forecaster]]:
    """Each rung's name, its method, and that as an entry."""
    # What the intervals grow with is chosen once. A short history gives none at all.
    recent = max([4 * problem.horizon, *problem.seasons])
    every = min(problem.seasons) if candidates.is_aligned(problem) else 1
    conformal = partial(Conformal, every=every, levels=(LEVEL,))
    scales = Volatility(), Volatility(recent), Level(recent)
    trials = {scale: conformal(Persistence(), scale) for scale in scales}
    scale = _best(problem, trials, losses.pinball)
    for rung, kind in KINDS.items():
        progress(f"Choosing the rung {rung!r}")
        if not (method := _best(problem, models := kind(problem), losses.absolute)):
            progress(f"There is no rung {rung!r}. The history is too short.")
            continue
        model: Any = models[method]
        if rung == NETWORK:
            model = Ensemble([replace(model, seed=seed) for seed in range(SEEDS)])
        # Calibration holds out a quarter of the rows, which a model may not spare.
        spare = scale and 2 * model.needs(problem.horizon) < candidates.rows(problem)
        yield rung, method, conformal(model, scale) if spare else model
    progress(f"Running {COMMAND}")
    yield COMMAND, "", Command(problem)


def _best(problem: Problem, models: Mapping[Any, Any], loss: Callable) -> Any:
    """The key of the model with the least loss in practice, if any suits the data."""
    errors = {}
    for name, model in models.items():
        with suppress(InputError):
            table, _ = walk(problem, model, "practice", limited=False)
            errors[name] = loss(problem, table)[ENTRY].mean()
    return min(errors, key=errors.__getitem__, default=None)
