"""Totals over the horizon and over the series, each with an interval of its own."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from lib.calibration.calibration import deviation_of_sum
from lib.calibration.pooling import CLIP, mean_correlation, shrink
from lib.evaluation.series import effective_counts, series_numbers
from lib.evaluation.table import bounds
from lib.study import settings
from lib.study.aggregating import ALL, Hierarchy, Parts
from lib.study.batches import Batch
from lib.study.choosing import Choices, finished, scaled_errors
from lib.study.combination import FLOOR, SCALE
from lib.study.lateness import adds_up, current
from lib.study.members import FORECAST
from lib.study.outcomes import combined


@dataclass(frozen=True)
class _Steps:
    """The forecast of one series, or of a sum of several."""

    dates: np.ndarray
    values: np.ndarray  # (steps, columns): the forecast, and then its intervals' ends
    by_step: np.ndarray  # the standard deviation of each step's error
    whole: float  # and that of their sum
    floor: float
    count: int = 1  # of series


def groups_of(series: Batch, hierarchy: Hierarchy) -> Parts:
    """The series in ``(all series)``, and in each group of each level.

    They are those that are current, and are no sums of others.
    """
    usual = next(iter(current(series).values())).future
    counted = [
        name
        for name, own in series.items()
        if name not in hierarchy.sums and own.future.equals(usual)
    ]
    if len(counted) < 2 or not all(adds_up(series[name]) for name in counted):
        return {}
    groups: Parts = {ALL: tuple(counted)}
    present = set(counted)
    for level in hierarchy.levels.values():
        groups |= {n: tuple(p for p in own if p in present) for n, own in level.items()}
    return {name: parts for name, parts in groups.items() if parts}


def totals(
    table: pd.DataFrame,
    choices: Choices,
    groups: Parts,
    hierarchy: Hierarchy,
    alike: float,
    levels: Sequence[float],
) -> pd.DataFrame:
    """Each series' total, and then each group's, over the horizon and on each date.

    ``table`` has one whole forecast for each of ``choices``. A group that was forecast
    as a series has that one's intervals. The others' come from their parts', and from
    ``alike``, the correlation between two series' errors.
    """
    columns = [FORECAST, *(end for level in levels for end in bounds(FORECAST, level))]
    unit = stats.t.ppf(0.5 + np.array(levels) / 200, settings.DEGREES)
    reach = np.r_[0, np.c_[-unit, unit].ravel()] / stats.t.std(settings.DEGREES)
    each = _each(table, choices, finished(table, choices, levels)[columns])
    rows = [
        next(_rows(name, own, reach))
        for name, own in each.items()
        if name not in hierarchy.aggregates
    ]
    forecast = {
        frozenset(parts).difference(hierarchy.ended): each[name]
        for name, parts in hierarchy.parts.items()
        if name in each
    }
    for name, parts in groups.items():
        found = _sum([each[part] for part in parts], alike, reach)
        own = forecast.get(frozenset(parts)) if parts[1:] else each[parts[0]]
        if own and np.allclose(own.values[:, 0], found.values[:, 0], atol=0):
            found = replace(own, count=len(parts))
        rows += _rows(name, found, reach)
    return pd.DataFrame(
        rows, columns=["unique_id", "first", "last", "series", *columns]
    )


def _each(
    table: pd.DataFrame, choices: Choices, forecasts: pd.DataFrame
) -> dict[Hashable, _Steps]:
    values = forecasts.to_numpy().reshape(len(choices), -1, forecasts.shape[1])
    dates, scale, floor = (
        table[name].to_numpy().reshape(len(choices), -1)
        for name in ("ds", SCALE, FLOOR)
    )
    sizes = [choice.calibration for choice in choices.values()]
    by_step = scale * [own.deviation * own.by_step for own in sizes]
    whole = deviation_of_sum(by_step, np.array([own.correlation for own in sizes]))
    steps = map(_Steps, dates, values, by_step, whole, floor.min(axis=1))
    return dict(zip(choices, steps, strict=True))


def _sum(parts: Sequence[_Steps], alike: float, reach: np.ndarray) -> _Steps:
    by_step = deviation_of_sum(np.array([own.by_step for own in parts]).T, alike)
    whole = deviation_of_sum(np.array([own.whole for own in parts]), alike)
    floor = min(own.floor for own in parts)
    forecast = np.sum([own.values[:, :1] for own in parts], axis=0)
    values = np.maximum(forecast + by_step[:, None] * reach, floor)
    return _Steps(parts[0].dates, values, by_step, float(whole), floor, len(parts))


def _rows(name: Hashable, own: _Steps, reach: np.ndarray) -> Iterator[tuple]:
    """The total, and then each step. A total over one step is that step."""
    if len(own.dates) > 1:
        total = np.maximum(own.values[:, 0].sum() + own.whole * reach, own.floor)
        yield name, own.dates[0], own.dates[-1], own.count, *total
    for date, values in zip(own.dates, own.values, strict=True):
        yield name, date, date, own.count, *values


def series_correlation(evidence: pd.DataFrame, choices: Choices) -> float:
    """Between two series' errors, each taken over a whole forecast."""
    if len(choices) < 2:
        return 0.0
    evidence = evidence[series_numbers(evidence, choices) >= 0]
    series = series_numbers(evidence, choices)
    forecasts = combined(evidence, {name: own.used for name, own in choices.items()})
    errors = pd.Series(scaled_errors(evidence, forecasts))
    means = errors.groupby([evidence["cutoff"].to_numpy(), series]).mean().unstack()
    measured = mean_correlation(means.to_numpy(float).clip(-CLIP, CLIP))
    if measured is None:
        return settings.SERIES_CORRELATION
    together = np.array([own.calibration.correlation for own in choices.values()])
    count = effective_counts(evidence, series, together).max()
    return shrink(settings.SERIES_CORRELATION, max(measured, 0), count)
