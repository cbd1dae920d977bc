"""Which of a run's series are sums, and which other sums to forecast beside them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lib.data import Prepared, Readied
from lib.errors import InputError
from lib.hierarchy import ROWS, find_sums, levels_of
from lib.saving import Saved
from lib.study.batches import Batch
from lib.study.choosing import Choice
from lib.study.lateness import adds_up, current

ALL = "(all series)"
BOTTOM_UP, WLS, SHRUNK = "bottom-up", "weighted least squares", "MinT"
# An aggregate takes as long as any other series, so they may add half to a run.
SHARE, FEWEST, MOST = 0.5, 20, 500
FILLED = 0.1  # of an aggregate's value; if more of it is a guess, it is not scored
BROKEN = 0.02  # of a sum's usual size; a smaller gap to its parts may be a revision

Parts = dict[Hashable, tuple[Hashable, ...]]


@dataclass(frozen=True, eq=False)
class Hierarchy(Saved):
    """How a run's series add up, and how their forecasts are made to agree.

    Attributes
    ----------
    sums, ended
        The parts of each of the file's series that is a sum, and the last date of any
        such part that has ended.
    levels
        For each id column and each pair, the series that share each label.
    aggregates, choices
        The parts of those of these groups that are forecast as series of their own,
        and their weights and intervals.
    method, errors
        How to reconcile, and for MinT, each series' scaled errors in the backtest.
    """

    sums: Parts = field(default_factory=dict)
    ended: dict[Hashable, pd.Timestamp] = field(default_factory=dict)
    levels: dict[tuple[str, ...], Parts] = field(default_factory=dict)
    aggregates: Parts = field(default_factory=dict)
    choices: dict[Hashable, Choice] = field(default_factory=dict)
    method: str = BOTTOM_UP
    errors: dict[Hashable, np.ndarray] = field(default_factory=dict)

    @property
    def parts(self) -> Parts:
        """Of every series that must agree with others."""
        return self.sums | self.aggregates

    def aggregated(self, series: Batch) -> dict[Hashable, Prepared]:
        """Each aggregate whose parts are all there, and end together."""
        live = current(series) if self.aggregates else {}
        return {
            name: _sum([live[part] for part in parts])
            for name, parts in self.aggregates.items()
            if all(part in live for part in parts)
        }

    def is_broken(self, name: Hashable, series: Batch, fitted_to: pd.Timestamp) -> bool:
        """Whether a sum has parted from its parts in the rows since a fit."""
        names = [name, *(part for part in self.sums[name] if part not in self.ended)]
        if not all(own in series for own in names):
            return False
        table = _observed({own: series[own] for own in names}, series[name]).dropna()
        gaps = (2 * table.iloc[:, 0] - table.sum(axis=1)).abs()
        rounding = 2 * np.nan_to_num(gaps[:fitted_to].median())
        least = rounding + BROKEN * table.iloc[:, 0].abs().mean()
        return bool((gaps[gaps.index > fitted_to].iloc[-1:] > least).any())


def hierarchy_of(readied: Readied, labels: pd.DataFrame | None) -> Hierarchy:
    """Find the sums among the series, and the levels that their ``labels`` give."""
    if not isinstance(labels, pd.DataFrame | None):
        raise InputError("Give labels as a DataFrame, with a row for each series.")
    series = {n: own for n, own in readied.series.items() if adds_up(own)}
    if len(live := current(series)) < 2:
        return Hierarchy()
    longest = max(live.values(), key=lambda own: len(own.series))
    ends = {n: own.series.index[-1] for n, own in series.items() if n not in live}
    ended = {n: end for n, end in ends.items() if end < longest.series.index[-1]}
    table = _observed(
        {n: series[n] for n in series if n in live or n in ended}, longest
    )
    groups = [g for own in _levels(labels, list(table)).values() for g in own.values()]
    sums = {n: parts for n, parts in find_sums(table, groups).items() if n in live}
    ended = {p: ended[p] for parts in sums.values() for p in parts if p in ended}

    bottom = [name for name in live if name not in sums]
    levels = _levels(labels, bottom)
    return Hierarchy(sums, ended, levels, _aggregates(levels, bottom, sums))


def _levels(
    labels: pd.DataFrame | None, names: Sequence[Hashable]
) -> dict[tuple[str, ...], Parts]:
    if labels is None or labels.shape[1] < 2:
        return {}
    labels = labels[~labels.index.duplicated()]  # as "a/b", "c" and "a", "b/c" are
    if not set(names) <= set(labels.index):
        raise InputError("The labels must have one row for each series, by its name.")
    return levels_of(labels.loc[names].rename(columns=str))


def _aggregates(
    levels: dict[tuple[str, ...], Parts], bottom: Sequence[Hashable], sums: Parts
) -> Parts:
    """Whole levels from the top, while there is room, with no series a second time."""
    if not levels:
        return {}
    room = np.clip(SHARE * len(bottom), FEWEST, MOST)
    found: Parts = {}
    known = {frozenset(parts) for parts in sums.values()}
    top: Parts = {ALL: tuple(bottom)}
    for level in top, *levels.values():
        new = {n: p for n, p in level.items() if p[1:] and frozenset(p) not in known}
        if len(found) + len(new) <= room:
            found |= new
            known |= {frozenset(parts) for parts in new.values()}
    return found


def _observed(series: Batch, on: Prepared) -> pd.DataFrame:
    """A column for each series, on another's latest dates, with NaN in its gaps."""
    dates = on.series.index[-ROWS:]
    values = np.full((len(dates), len(series)), np.nan)
    for column, own in enumerate(series.values()):
        rows = own.series.index.get_indexer(dates)
        y = np.where(own.filled.to_numpy(), np.nan, own.series.to_numpy())
        values[rows >= 0, column] = y[rows[rows >= 0]]
    return pd.DataFrame(values, dates, pd.Index(list(series), tupleize_cols=False))


def _sum(parts: Sequence[Prepared]) -> Prepared:
    """Of series that end together. Each input is its mean over those that have it."""
    longest = max(parts, key=lambda own: len(own.series))
    y, size, guessed = np.zeros((3, len(longest.series)))
    for own in parts:
        values = own.series.to_numpy()
        y[-len(values) :] += values
        size[-len(values) :] += np.abs(values)
        guessed[-len(values) :] += np.abs(values) * own.filled.to_numpy()
    inputs = longest.inputs
    if given := [own.inputs for own in parts if own.inputs.size]:
        means = pd.concat(given).groupby(level=0).mean()
        inputs = means.reindex(inputs.index).bfill()
    dates, column = longest.series.index, longest.series.name
    filled = pd.Series(guessed > FILLED * size, dates)
    series = pd.Series(y, dates, name=column)
    return Prepared(
        series, filled, longest.timeline, (), longest.future, inputs, kind=longest.kind
    )
