"""Find the holidays of a file in format 2, which has their names and not their dates.

A renamed one is known by its effect, or by its place in the year if the series no
longer has the rows to measure that.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from lib.adjusting.adjustment import regression_season
from lib.data import Prepared
from lib.data.calendars.holidays import NAME
from lib.effects import Effects
from lib.retired.effects import measured

Names = Mapping[str, list[str]]
CLOSED = -1e30  # stands for the slope of a holiday on which nothing is sold
YEAR = pd.Timedelta(days=365)
EXACT = 1e-4  # the gap between two slopes that is only rounding
LIKELY = 0.5  # the gap beyond which they are the slopes of two holidays
MEASURED = 20  # series for each holiday that has to be known by its effect


class SeriesEffects(NamedTuple):
    """One series' effects, the last date that they learned from, and its rows now."""

    effects: Effects
    last_seen: pd.Timestamp
    ready: Prepared


def guess(
    undated: list[str],
    matched: Names,
    installed: Names,
    series: Sequence[SeriesEffects],
) -> tuple[dict[str, list[str]], set[str]]:
    """The installed name of each ``undated`` holiday, and which are only likely."""
    names, unsure = dict(matched), set()
    if undated:
        free = sorted(set(installed).difference(*names.values()))
        for old, new, gap in _by_effects(undated, free, series):
            names[old] = [new]
            if gap > EXACT:
                unsure.add(old)
        for own in series:
            for old, new in _by_place(own, names, installed):
                if old in undated:
                    names[old] = [new]
                    unsure.add(old)
    return names, unsure


def holiday_slopes(effects: Effects) -> dict[str, float]:
    """The slope of each holiday that has an effect."""
    slopes = {name: s[0] for (of, name), s in effects.slopes.items() if of == NAME}
    return slopes | {name: CLOSED for of, name in effects.closers if of == NAME}


def _by_effects(
    olds: list[str], news: list[str], series: Sequence[SeriesEffects]
) -> list[tuple[str, str, float]]:
    """Measure the effects again, and pair the names whose slopes are closest.

    Each pair has the gap between its slopes, as a share of the larger. That is 0 if the
    series still has all the rows that it was fitted on.
    """
    chosen: set[int] = set()
    for old in olds:
        having = [
            n for n, own in enumerate(series) if old in holiday_slopes(own.effects)
        ]
        chosen.update(having[:MEASURED])
    gaps, counts = np.zeros((2, len(olds), len(news)))
    for effects, last_seen, ready in (series[n] for n in sorted(chosen)):
        dates = ready.series.index
        # A year, if there is one, so that every holiday has its turn.
        rows = (dates <= max(last_seen, dates[0] + YEAR)).sum()
        again = measured(
            ready.series[:rows], ready.inputs, regression_season(ready.timeline)
        )
        before, now = holiday_slopes(effects), holiday_slopes(again)
        a = np.array([[before.get(name, 0.0)] for name in olds])
        b = np.array([now.get(name, 0.0) for name in news])
        larger = np.maximum(np.abs(a), np.abs(b))
        gaps += np.abs(a - b) / np.where(larger > 0, larger, 1)
        counts += larger > 0
    gaps /= counts
    # In under a year, the right holiday may not be there to be measured.
    spans = (series[n].ready.series.index[[0, -1]] for n in chosen)
    widest = LIKELY if any(last - first >= YEAR for first, last in spans) else EXACT
    pairs = zip(*linear_sum_assignment(gaps), strict=True)
    return [(olds[i], news[j], gaps[i, j]) for i, j in pairs if gaps[i, j] < widest]


def _by_place(
    own: SeriesEffects, names: Mapping[str, list[str]], installed: Names
) -> list[tuple[str, str]]:
    """Pair each saved holiday with the only one left between its two neighbours.

    Slopes were saved in the calendar's order. A holiday that falls within the series is
    passed over, since its effect has been measured and did not match.
    """
    first, last = own.ready.series.index[[0, -1]].strftime("%Y-%m-%d")
    order, claimed = [*installed], {new for news in names.values() for new in news}
    places = {old: order.index(news[0]) for old, news in names.items()}
    olds = [name for of, name in own.effects.slopes if of == NAME]
    edges = [-1, *map(places.get, olds), len(order)]
    pairs = []
    for old, before, after in zip(olds, edges, edges[2:], strict=False):
        if old not in names and before is not None and after is not None:
            left = [name for name in order[before + 1 : after] if name not in claimed]
            if len(left) == 1 and not any(
                first <= d <= last for d in installed[left[0]]
            ):
                pairs.append((old, left[0]))
    return pairs
