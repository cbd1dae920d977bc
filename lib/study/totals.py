"""Totals over the horizon and over the series, each with an interval of its own."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from lib.evaluation.table import bounds
from lib.study.intervals import correlation, of_sum, towards

ALL = "(all series)"
FREEDOM = 6  # of Student's t: totals have heavier tails than a bell curve's


@dataclass(frozen=True)
class Path:
    """One series' forecast, with the standard deviation of each step's error."""

    dates: pd.DatetimeIndex
    forecast: np.ndarray
    deviations: np.ndarray
    together: float  # the correlation between its steps
    floor: float

    @property
    def deviation(self) -> float:
        """That of its total."""
        return float(of_sum(self.deviations, self.together))


def totals(
    paths: Mapping[Hashable, Path], alike: float, levels: Sequence[float]
) -> pd.DataFrame:
    """Each series' total. With several, also their sum on each date and over all.

    ``alike`` is the correlation between two series' errors. The sums take in the series
    that have the commonest dates, and ``series`` says how many those are.
    """
    rows = [
        (name, *p.dates[[0, -1]], 1, p.forecast.sum(), p.deviation, p.floor)
        for name, p in paths.items()
    ]
    spans = Counter((first, last) for _, first, last, *_ in rows)
    span, count = spans.most_common(1)[0]
    if count > 1:
        summed = [p for p in paths.values() if tuple(p.dates[[0, -1]]) == span]
        forecast = np.sum([p.forecast for p in summed], axis=0)
        by_step = of_sum(np.transpose([p.deviations for p in summed]), alike)
        whole = of_sum(np.array([p.deviation for p in summed]), alike)
        floor = min(p.floor for p in summed)
        rows.append((ALL, *span, count, forecast.sum(), whole, floor))
        if len(forecast) > 1:
            each = zip(summed[0].dates, forecast, by_step, strict=True)
            rows += [(ALL, ds, ds, count, mean, size, floor) for ds, mean, size in each]
    names = ["unique_id", "first", "last", "series", "forecast", "deviation", "floor"]
    table = pd.DataFrame(rows, columns=names)
    unit = table.pop("deviation") / stats.t.std(FREEDOM)
    floors = table.pop("floor")
    for level in levels:
        low, high = bounds("forecast", level)
        reach = stats.t.ppf(0.5 + level / 200, FREEDOM) * unit
        table[low] = np.maximum(table["forecast"] - reach, floors)
        table[high] = table["forecast"] + reach
    return table


def likeness(errors: Sequence[pd.Series], separate: float) -> float:
    """The correlation between series, from each one's scaled errors by origin."""
    if len(errors) < 2:
        return 0.0
    measured = correlation(pd.concat(errors, axis=1).to_numpy().clip(-8, 8))
    guess = 0.2  # shops of one firm share their weather and their customers
    return guess if measured is None else towards(guess, max(measured, 0), separate)
