"""Bring a series that reports late up to the others' last date, to stay in totals."""

import warnings
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from lib.adjusting import Adjusted
from lib.baselines import Persistence
from lib.checks import counted, label
from lib.data import Prepared, Readied
from lib.errors import InputError
from lib.statistical import LONGEST_SEASON, Theta
from lib.study.batches import Batch
from lib.study.choosing import Choices
from lib.study.combination import SCALE

# How many days a report may plausibly be held up, by the unit of its rows. A series
# that is further behind, and by more than one row, has ended.
LATE = {"second": 2, "day": 35, "month": 95}
QUORUM = 1 / 3  # of the most series that share a last date; fewer are merely early
ROWS = 1000  # are plenty to estimate the next few from


def adds_up(ready: Prepared) -> bool:
    """Whether its sum with other series means something, as that of prices does not."""
    return not ready.percent and ready.kind not in ("price", "average")


def current(series: Batch) -> Batch:
    """Those on the commonest timeline that end on the latest date that many share."""
    lines = Counter(own.timeline for own in series.values())
    line = max(lines, key=lines.__getitem__, default=None)
    ends = {
        n: own.series.index[-1] for n, own in series.items() if own.timeline == line
    }
    counts = Counter(ends.values())
    least = QUORUM * max(counts.values(), default=0)
    last = max((end for end, count in counts.items() if count >= least), default=None)
    return {name: series[name] for name, end in ends.items() if end == last}


def caught_up(
    prepare: Callable[[int], Readied],
    horizon: int,
    fitted_to: Mapping[Hashable, pd.Timestamp] | None = None,
) -> Readied:
    """The prepared series, with an estimate in each row that one has yet to report.

    ``prepare`` takes a horizon. A series also catches up with the date that its models
    were ``fitted_to``, since they forecast from no earlier one.
    """
    prepare = cache(prepare)
    readied = prepare(horizon)
    series, usual = dict(readied.series), next(iter(current(readied.series).values()))
    for name, own in readied.series.items():
        end, line = own.series.index[-1], own.timeline
        last = usual.series.index[-1] if line == usual.timeline else end
        last = max(last, (fitted_to or {}).get(name, last))
        if end >= last or not adds_up(own):
            continue
        if last > max(end + pd.Timedelta(days=LATE[line.unit]), own.future[0]):
            continue
        if rows := len(line.between(end, last)) - 1:
            with suppress(InputError, KeyError):  # its plan does not reach so far
                own = prepare(horizon + rows).series[name] if own.inputs.size else own
            if len(own.future) > horizon or not own.inputs.size:
                series[name] = _extended(own, rows, horizon)
    return replace(readied, series=series)


def widened(table: pd.DataFrame, series: Batch, choices: Choices) -> pd.DataFrame:
    """A forecast's table, with a larger scale for each series that was late.

    Step h is h + k rows from its last report. The share of the variance that all steps
    have in common is taken to grow with that distance, as a random walk's does.
    """
    scale = table[SCALE].to_numpy(copy=True).reshape(len(series), -1)
    steps = np.arange(1, scale.shape[1] + 1)
    for row, (name, ready) in enumerate(series.items()):
        if late := ready.filled.to_numpy()[::-1].argmin():
            scale[row] *= np.sqrt(
                1 + choices[name].calibration.correlation * late / steps
            )
    return table.assign(**{SCALE: scale.ravel()})


def _extended(ready: Prepared, rows: int, horizon: int) -> Prepared:
    y = ready.series
    ahead = ready.timeline.after(y.index[-1], rows + horizon).rename(y.index.name)
    dates = y.index.append(ahead[:rows])
    note = (
        f"It has no value since {label(y.index[-1])}, so {counted(rows, 'row')} had to "
        "be estimated, to forecast it over the same dates as the others. If it has "
        "closed, give it zeros, or take it out of the file."
    )
    return replace(
        ready,
        series=pd.Series(np.r_[y, _estimate(ready, rows)], dates, name=y.name),
        filled=ready.filled.reindex(dates, fill_value=True),
        future=ahead[rows:],
        inputs=ready.inputs.reindex(y.index.append(ahead)),
        dropped=(*ready.dropped, note),
    )


def _estimate(ready: Prepared, rows: int) -> np.ndarray:
    """A quick forecast that follows the season, as far as the history allows."""
    y, line = ready.series.iloc[-ROWS:], ready.timeline
    season = max((s for s in line.seasons if s <= LONGEST_SEASON), default=1)
    for model in Theta(season=season), Theta(), Persistence():
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            return (
                Adjusted(model, timeline=line, kind=ready.kind)
                .fit(y, rows)
                .predict(y)[0]
            )
    return np.full(rows, y.iloc[-1])
