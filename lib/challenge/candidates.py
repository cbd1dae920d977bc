"""The forecasters that compete for each rung of a ladder.

The linear models, the trees and the networks get the same inputs and calendar, and
about as many designs each. All aim at the absolute error.
"""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from lib import baselines, statistical
from lib.challenge.problem import Problem
from lib.distributed_lag import LaggedLinear, LaggedTrees
from lib.features import calendar
from lib.forecaster import Forecaster
from lib.networks import Network, Recurrent, SequenceNetwork
from lib.study.batches import coprime
from lib.tabular import Trees
from lib.transforms import Correct, Difference, WindowScale

Candidates = dict[str, Forecaster]
SHORTEST_WINDOW = 28  # rows, unless the history is short
PATCHES = 7  # the most steps in which a GRU reads a window
MOST_WINDOWS = 10_000  # more are thinned
MOST_SAMPLES = 100_000  # rows times steps, for the tables of chapter 17's rivals
DAY, YEAR = pd.Timedelta(days=1), pd.Timedelta(days=365)


def naive(problem: Problem) -> Candidates:
    seasonal = {
        f"Seasonal naive ({s})": baselines.SeasonalNaive(s) for s in problem.seasons
    }
    return {"Persistence": baselines.Persistence(), **seasonal}


def simple(problem: Problem) -> Candidates:
    """The methods of chapters 0, 12 and 19, which read no inputs."""
    found: Candidates = {
        "Drift": baselines.Drift(),
        "Recent mean": baselines.RecentMean(4 * problem.horizon),
        "ETS": statistical.ETS(trend=None),
        "Theta": statistical.Theta(season=min(problem.seasons, default=1)),
    }
    for season in problem.seasons:
        for rounds in 3, 5:
            name = f"Seasonal median of {rounds} ({season})"
            found[name] = baselines.SeasonalMedian(season, rounds)
        shorter = tuple(s for s in problem.seasons if s < season)
        found[f"MSTL ({season})"] = statistical.MSTL(season=season, shorter=shorter)
    return found


def linear(problem: Problem) -> Candidates:
    found: Candidates = {
        f"Ridge on {name}": baselines.Ridge(**framing, robust=True, scoring="absolute")
        for name, framing in _framings(problem).items()
    }
    for penalty in (30, 1000, 30_000) if _suits_lags(problem) else ():
        model = LaggedLinear(known=_known(problem), penalty=penalty)
        found[f"Distributed lags, penalty {penalty}"] = model
    return found


def trees(problem: Problem) -> Candidates:
    found: Candidates = {}
    seasons, known = tuple(problem.seasons), _known(problem)
    for count in 30, 300:
        found[f"{count} trees on lags"] = Trees(seasons=seasons, trees=count)
        if known:
            model = Trees(seasons=seasons, known=known, trees=count)
            found[f"{count} trees on lags and inputs"] = model
        if _suits_lags(problem):
            lagged = LaggedTrees(known=known, trees=2 * count)
            found[f"{2 * count} trees on distributed lags"] = lagged
    return found


def networks(problem: Problem) -> Candidates:
    found: Candidates = {}
    for name, framing in _framings(problem).items():
        window = framing["window"]
        sizes = range(ceil(window / PATCHES), window + 1)
        patch = next(size for size in sizes if not window % size)
        build = Recurrent(
            "GRU", 64, dense=128, patch=patch, loss="mae", learning_rate=0.003
        )
        found[f"GRU on {name}"] = Network(
            **framing, build=build, epochs=40, patience=8, decay=0.93, shuffle=True
        )
    for batches in (
        (100, 300, 1000) if not problem.is_panel else ()
    ):  # it scales series alike
        network = SequenceNetwork(window=48, known=_known(problem), batches=batches)
        found[f"Sequence GRU, {batches} batches"] = network
    return found


def is_aligned(problem: Problem) -> bool:
    """Whether all origins are at one point of a season, which can be trained for."""
    return bool(problem.seasons) and not problem.every % min(problem.seasons)


def rows(problem: Problem) -> int:
    return problem.history.index.nunique()


def _framings(problem: Problem) -> dict[str, dict[str, Any]]:
    """What a model of windows may learn: levels, changes, or a baseline's errors."""
    season = max(problem.seasons, default=1)
    window = season * ceil(min(SHORTEST_WINDOW, rows(problem) / 4) / season)
    targets: dict[str, list] = {"levels": [], "changes": [Difference()]}
    if problem.seasons:
        targets["seasonal naive"] = [Correct(baselines.SeasonalNaive(season))]
        targets["the seasonal median"] = [Correct(baselines.SeasonalMedian(season, 3))]
    thinned = coprime(ceil(len(problem.history) / MOST_WINDOWS), problem.seasons)
    strides = {"": thinned}
    if is_aligned(problem):
        strides[", aligned"] = min(problem.seasons)
    return {
        name + suffix: {
            "window": window,
            "known": _known(problem),
            "transforms": transforms + [WindowScale()] * problem.is_panel,
            "stride": stride,
        }
        for name, transforms in targets.items()
        for suffix, stride in strides.items()
    }


def _known(problem: Problem) -> list[str]:
    """The inputs, and each cycle of the calendar that the history covers twice."""
    dates = problem.history.index.unique().sort_values()
    step, span = pd.Timedelta(np.median(np.diff(dates))), dates[-1] - dates[0]
    cycles = {"day": step < DAY, "week": step <= DAY, "year": step < YEAR < span / 2}
    columns = calendar(dates, [cycle for cycle, wanted in cycles.items() if wanted])
    return list(dict.fromkeys([*problem.inputs, *columns]))


def _suits_lags(problem: Problem) -> bool:
    """Chapter 17's rivals learn from one series, at every origin and step."""
    return not problem.is_panel and rows(problem) * problem.horizon <= MOST_SAMPLES
