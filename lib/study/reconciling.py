"""Make parts and sums agree, by the method that the backtest prefers (chapter 16)."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lib.calibration.pooling import CLIP
from lib.evaluation.series import series_numbers
from lib.evaluation.table import STEP
from lib.hierarchy import reconcile, shrunk_correlation, summing_matrix
from lib.study.aggregating import BOTTOM_UP, SHRUNK, WLS, Hierarchy
from lib.study.choosing import SHIFT, Choice, Choices, finished
from lib.study.combination import FLOOR, SCALE
from lib.study.outcomes import bounded, combined
from lib.study.procedure import Result

MOST_SUMS = 1000  # for least squares, which solves an equation for each
MOST_SERIES = 1000  # for MinT, whose covariance matrix has a row for each
MOST_ERRORS = 200  # of each series, the latest, to keep in a saved run
MARGIN = 0.001  # of the error; a method must gain more to displace a simpler one


def reconciled(
    table: pd.DataFrame, origins: np.ndarray, choices: Choices, hierarchy: Hierarchy
) -> pd.DataFrame:
    """``table``, with how far each forecast must shift for them all to add up.

    ``origins`` has each row's. A sum is left alone at an origin from which one of its
    parts has no forecast.
    """
    grid = _Grid(table, origins, choices, hierarchy)
    correlation = None
    if hierarchy.method == SHRUNK:
        errors = [hierarchy.errors[name] for name in grid.names]
        correlation = shrunk_correlation(np.column_stack(errors))
    found = grid.reconcile(hierarchy.method, correlation)[grid.cells]
    shift, floor = np.zeros(len(table)), table[FLOOR].to_numpy(copy=True)
    shift[grid.held] = found - grid.unbounded
    floor[grid.held] = np.minimum(floor[grid.held], found)  # a part may be negative
    return table.assign(**{SHIFT: shift, FLOOR: floor})


def settled(
    hierarchy: Hierarchy, results: Sequence[Result], levels: Sequence[float]
) -> tuple[Hierarchy, list[Result]]:
    """The hierarchy with its method, and the results for the file's series alone.

    Like the weights, the method is chosen twice: on what was known before the test,
    to be scored on it, and then on both stretches, for the forecast.
    """
    names = {*hierarchy.parts, *(p for own in hierarchy.parts.values() for p in own)}
    final = {name: own for result in results for name, own in result.choices.items()}
    kept = {name: final[name] for name in hierarchy.aggregates if name in final}
    hierarchy, results = replace(hierarchy, choices=kept), list(results)
    live = names - set(hierarchy.ended)
    tested = {
        number: result.trial
        for number, result in enumerate(results)
        if len(result.test) and not live.isdisjoint(result.choices)
    }
    if tested:
        table = pd.concat({number: trial.table for number, trial in tested.items()})
        before = {n: c for trial in tested.values() for n, c in trial.choices.items()}
        known = pd.concat([trial.known for trial in tested.values()])
        start = min(results[number].test["cutoff"].min() for number in tested)
        then = _chosen(hierarchy, table, known[known["ds"] <= start], before)
        shifted = reconciled(table, table["cutoff"].to_numpy(), before, then)
        for number, trial in tested.items():
            test = finished(shifted.loc[number].loc[trial.test], trial.choices, levels)
            results[number] = replace(results[number], test=test)
        evidence = pd.concat([results[number].evidence for number in tested])
        hierarchy = _chosen(hierarchy, table, evidence, final)
    return hierarchy, [_without(result, hierarchy.aggregates) for result in results]


def _chosen(
    hierarchy: Hierarchy, table: pd.DataFrame, known: pd.DataFrame, choices: Choices
) -> Hierarchy:
    """With the method whose forecasts came nearest to the outcomes in ``known``."""
    keys = ["unique_id", "cutoff", "ds"]
    table = table[table["ds"] <= known["ds"].max()].drop(columns="y")
    table = table.merge(known[[*keys, "y"]], "left", keys)
    if table.empty or len(hierarchy.parts) > MOST_SUMS:
        return hierarchy
    grid = _Grid(table, table["cutoff"].to_numpy(), choices, hierarchy)
    y, sizes = grid.of(table["y"]), np.where(grid.sizes > 0, grid.sizes, np.nan)
    errors = ((y - grid.forecasts) / sizes).clip(-CLIP, CLIP)
    tried = {method: grid.reconcile(method) for method in (BOTTOM_UP, WLS)}
    if len(grid.names) <= MOST_SERIES:
        # Correlations flatter the errors that they came from, so each half of the
        # dates is reconciled with those of the other half.
        early = grid.dates <= np.sort(grid.dates)[len(grid.dates) // 2]
        first, second = (
            grid.reconcile(SHRUNK, shrunk_correlation(errors[rows]))
            for rows in (~early, early)
        )
        tried[SHRUNK] = np.where(early[:, None], first, second)

    def loss(method: str) -> float:
        """The mean scaled error, in which the sums count as much as their parts."""
        misses = pd.DataFrame(np.abs(y - tried[method]) / sizes).mean()
        return misses.groupby(misses.index < len(hierarchy.parts)).mean().mean()

    best = BOTTOM_UP
    for method in tried:
        if loss(method) < (1 - MARGIN) * loss(best):
            best = method
    latest = errors[grid.dates.argsort(kind="stable")[-MOST_ERRORS:]]
    kept = dict(zip(grid.names, latest.T, strict=True)) if best == SHRUNK else {}
    return replace(hierarchy, method=best, errors=kept)


def _without(result: Result, names: dict[Hashable, tuple]) -> Result:
    choices: dict[Hashable, Choice] = {
        name: own for name, own in result.choices.items() if name not in names
    }
    return replace(
        result,
        choices=choices,
        evidence=result.evidence[series_numbers(result.evidence, names) < 0],
        test=result.test[series_numbers(result.test, names) < 0],
        untested={n: own for n, own in result.untested.items() if n not in names},
    )


class _Grid:
    """A table's forecasts, with a row for each origin and date, and a column for each
    series: the sums, and then their parts. It is NaN where there is none."""

    def __init__(
        self,
        table: pd.DataFrame,
        origins: np.ndarray,
        choices: Choices,
        hierarchy: Hierarchy,
    ) -> None:
        sums = hierarchy.parts
        bottom = list(dict.fromkeys(part for own in sums.values() for part in own))
        self.names, self.S = [*sums, *bottom], summing_matrix(sums, bottom)
        columns, series = (series_numbers(table, n) for n in (self.names, choices))
        self.held = (columns >= 0) & (series >= 0)
        keys = [origins[self.held], table["ds"].to_numpy()[self.held]]
        pairs, rows = np.unique(np.array(keys, "M8[us]"), axis=1, return_inverse=True)
        self.origins, self.dates = pairs
        self.cells = rows.ravel(), columns[self.held]

        forecasts = combined(table, {name: own.used for name, own in choices.items()})
        self.unbounded = forecasts[self.held]
        self.forecasts = self.of(bounded(table, forecasts))
        self.floors = np.nan_to_num(self.of(table[FLOOR]))
        # The standard deviation of each error is that behind its intervals.
        by_step = [
            c.calibration.deviation * c.calibration.by_step for c in choices.values()
        ]
        steps = table[STEP].to_numpy(int) - 1
        self.sizes = self.of(table[SCALE] * np.array(by_step)[series, steps])
        for name, end in hierarchy.ended.items():
            own = self.forecasts[:, self.names.index(name)]
            own[(self.origins > end) & np.isnan(own)] = 0

    def of(self, column: pd.Series | np.ndarray) -> np.ndarray:
        grid = np.full((len(self.dates), len(self.names)), np.nan)
        grid[self.cells] = np.asarray(column)[self.held]
        return grid

    def reconcile(
        self, method: str, correlation: np.ndarray | None = None
    ) -> np.ndarray:
        found, count = self.forecasts.copy(), self.S.shape[0] - self.S.shape[1]
        for origin in np.unique(self.origins):
            rows = np.flatnonzero(self.origins == origin)
            absent = np.isnan(self.forecasts[rows]).any(axis=0)
            usable = ~absent & (self.S @ absent[count:] == 0)
            kept = np.flatnonzero(np.r_[usable[:count], np.ones(len(usable) - count)])
            cells, S = np.ix_(rows, kept), self.S[kept]
            base = np.nan_to_num(self.forecasts[cells])
            W = None
            if method != BOTTOM_UP:
                W = np.mean(np.nan_to_num(self.sizes[cells]) ** 2, axis=0)
            if W is not None and correlation is not None:
                W = np.sqrt(np.outer(W, W)) * correlation[np.ix_(kept, kept)]
            # A closed day stays closed, and no part goes below its floor. Then the
            # sums must be added up again.
            moved = np.maximum(reconcile(base, S, W), self.floors[cells])
            moved = reconcile(np.where(base == 0, 0, moved), S)
            found[cells] = np.where(usable[kept], moved, found[cells])
        return found
