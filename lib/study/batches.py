"""Group the series that can be forecast together, and choose their origins.

Series that share a timeline and a last date form a *batch*. They share their origins,
so models that learn from them all cannot see one's future in another.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from math import ceil, gcd

import numpy as np
import pandas as pd

from lib.data import Prepared
from lib.evaluation.backtesting import Fold, Plan
from lib.study import settings

Batch = Mapping[Hashable, Prepared]


def latest(ready: Prepared) -> Prepared:
    """The series' latest rows, if it has more than are worth learning from."""
    if not (first := max(len(ready.series) - settings.MOST_ROWS, 0)):
        return ready
    parts = {
        name: getattr(ready, name)[first:] for name in ("series", "filled", "inputs")
    }
    return replace(ready, **parts)


def as_frame(ready: Prepared) -> pd.DataFrame:
    """The series as a forecaster takes it: ``y``, and any inputs with their plan."""
    if not ready.inputs.shape[1]:
        return ready.series.to_frame("y")
    y = np.r_[ready.series, np.full(len(ready.future), np.nan)]
    labels = [(name, part) if part else name for name, part in ready.inputs]
    columns = pd.Index(["y", *labels], object, tupleize_cols=False)
    return pd.DataFrame(np.c_[y, ready.inputs], ready.inputs.index, columns)


def batches(series: Batch) -> list[Batch]:
    """The series in batches, largest first."""
    groups: dict[tuple, list[Hashable]] = {}
    for name, ready in series.items():
        groups.setdefault((ready.timeline, ready.series.index[-1]), []).append(name)
    found = []
    for names in sorted(groups.values(), key=len, reverse=True):
        size = ceil(len(names) / ceil(len(names) / settings.LARGEST_BATCH))
        found += [names[first : first + size] for first in range(0, len(names), size)]
    return [{name: series[name] for name in names} for names in found]


def stretches(batch: Batch, horizon: int, in_run: int) -> list[Plan]:
    """The folds of validation and of the test. A young series joins in late.

    The more series there are ``in_run``, the fewer origins each one gets.
    """
    longest = max(batch.values(), key=lambda ready: len(ready.series))
    dates = longest.series.index
    rows = int(np.median([len(ready.series) for ready in batch.values()]))
    length = max(
        rows // settings.STRETCHES, min(horizon, rows // settings.SHORT_STRETCHES)
    )
    length = min(length, settings.LONGEST_STRETCH)
    useful = max(
        settings.ORIGINS_PER_HORIZON * length / horizon, settings.ENOUGH_ORIGINS
    )
    limits = settings.FEWEST_ORIGINS, min(settings.MOST_ORIGINS, useful)
    count = np.clip(settings.ORIGINS // in_run, *limits)
    stride = coprime(max(1, ceil(length / count)), longest.timeline.seasons)
    test = np.arange(len(dates) - 1 - length, len(dates) - 1, stride)
    plans = []
    for origins in dates[test - length], dates[test]:
        plan = {}
        for name, ready in batch.items():
            index = ready.series.index
            own = index.get_indexer(origins)
            own = own[own + 1 >= max(settings.FEWEST_ROWS, settings.GROWN * len(index))]
            if len(own):
                plan[name] = Fold(index[: own[0] + 1], index[own])
        plans.append(plan)
    return [plan for plan in plans if plan]


def coprime(least: int, seasons: Sequence[int]) -> int:
    """The first stride from ``least`` on that visits every point of every season.

    Examples
    --------
    >>> coprime(2, [24, 168])
    5
    """
    while any(gcd(least, season) > 1 for season in seasons):
        least += 1
    return least
