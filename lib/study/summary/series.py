"""One series' part of a run: its rows, and the figure to act on."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from lib.data import Timeline
from lib.data.preparing.kinds import SeriesKind
from lib.effects import Effects
from lib.evaluation.table import bounds
from lib.study.summary.phrases import money, number

Columns = dict[str, np.ndarray]
USUAL_LEVEL = 80  # the interval that is nearest to this is quoted
# The figure that sums a forecast up. "either" is the average with the total after it.
Measure = Literal["total", "last", "average", "either"]
HEAVY = 1 / 4  # of the misses; so much from outliers distorts their average
YEAR = np.timedelta64(364, "D")  # whole weeks, so that weekdays match


@dataclass(frozen=True)
class SeriesSummary:
    """One series' part of each table of a run."""

    name: Hashable
    timeline: Timeline
    measure: Measure
    levels: Sequence[float]
    history: Columns
    ahead: Columns
    total: dict[str, Any]
    sign: str = ""  # to follow its values
    past: Columns = field(default_factory=dict)  # the backtest
    accuracy: dict[str, Any] = field(default_factory=dict)
    repairs: Sequence[Any] = ()
    currency: str = ""
    events: Mapping[np.datetime64, list[str]] = field(default_factory=dict)
    effects: Effects = field(default_factory=Effects)
    accumulates: bool = False  # whether it is a running total

    def text(self, value: float, places: int | None = None) -> str:
        """One of its values, with its currency or its percent sign."""
        return money(number(value, places), self.currency) + self.sign

    def gap(self, value: float, places: int | None = None) -> str:
        """The same for a difference between two values."""
        return money(number(value, places), self.currency) + " points" * bool(self.sign)

    @property
    def level(self) -> float:
        """That of the interval to quote."""
        return usual_level(self.levels)

    @property
    def adds_up(self) -> bool:
        return self.measure in ("total", "either")

    @property
    def single(self) -> bool:
        """Whether its ``figure`` is the forecast for one date."""
        return self.measure == "last" or len(self.ahead["ds"]) == 1

    def figure(self, level: float) -> tuple[float, float, float]:
        """The forecast by its ``measure``, and the ends of its interval."""
        names = "forecast", *bounds("forecast", level)
        if self.single:
            value, low, high = (self.ahead[name][-1] for name in names)
            return value, low, high
        steps = 1 if self.measure == "total" else len(self.ahead["ds"])
        value, low, high = (self.total[name] / steps for name in names)
        if self.sign:  # a total's interval knows nothing of 100%
            high = min(high, self.ahead[names[2]].max())
        return value, low, high

    @cached_property
    def year_before(self) -> np.ndarray | None:
        """The rows of history a year before those of ``figure``, if all are there."""
        dates, wanted, line = self.history["ds"], self.ahead["ds"], self.timeline
        first = -1 if self.measure == "last" else 0
        if line.unit == "month":
            back, odd = divmod(12 * max(len(line.days), 1), line.step)
            rows = (len(dates) - back + np.arange(len(wanted)))[first:]
            held = not odd and rows[0] >= 0 and rows[-1] < len(dates)
        else:
            rows = dates.searchsorted(wanted[first:] - YEAR).clip(max=len(dates) - 1)
            held = (dates[rows] == wanted[first:] - YEAR).all()
        return rows if held and np.isfinite(self.history["y"][rows]).all() else None

    @cached_property
    def odd(self) -> dict[int, float]:
        """The rows of history that were set aside, and the value used for each."""
        row = self.history["ds"].searchsorted
        points = (r for r in self.repairs if r.kind != "shift")
        return {int(row(r.ds.to_datetime64())): r.now for r in points}

    @cached_property
    def distorting(self) -> np.ndarray:
        """The backtest's rows whose outcome was set aside, if they weigh heavily."""
        odd = np.isin(self.past["ds"], self.history["ds"][list(self.odd)])
        misses = np.abs(self.past["forecast"] - self.past["y"])
        return odd & (misses[odd].sum() > HEAVY * misses.sum())

    @cached_property
    def undistorted(self) -> dict[str, Any]:
        """Its ``accuracy`` without those rows, if there are any others."""
        if not self.distorting.any() or self.distorting.all():
            return self.accuracy
        names = "y", "forecast", self.accuracy["rival"]
        y, forecast, rival = (self.past[name][~self.distorting] for name in names)
        return self.accuracy | {
            "outcomes": len(y),
            "typical": np.abs(y).mean(),
            "MAE": np.abs(forecast - y).mean(),
            "bias": (forecast - y).mean(),
            "rival MAE": np.abs(rival - y).mean(),
        }

    @cached_property
    def last_year(self) -> float | None:
        """``figure`` a year earlier. A typo then must not look like a fall now."""
        if self.year_before is None:
            return None
        values = [self.odd.get(row, self.history["y"][row]) for row in self.year_before]
        return float(sum(values) / (1 if self.measure == "total" else len(values)))

    @property
    def mended(self) -> bool:
        """Whether ``last_year`` takes in a value that was replaced."""
        rows = () if self.year_before is None else self.year_before
        return any(row in self.odd for row in rows)

    @property
    def change(self) -> float | None:
        """Since ``last_year``, as a share of it, where a share means something."""
        value, before = self.figure(self.level)[0], self.last_year
        if before is None or before <= 0 or value < 0 or self.measure == "average":
            return None
        return value / before - 1


def measure(kind: SeriesKind | None, treated: str, negative: bool) -> Measure:
    """How to sum up a series of that ``kind``, or else by how it was ``treated``.

    Examples
    --------
    >>> [measure(kind, "ordinary", False) for kind in ("level", "flow", None)]
    ['last', 'total', 'either']
    """
    if treated == "percent" or kind == "average":
        return "average"
    if kind:
        return "total" if kind == "flow" else "last"
    if treated != "ordinary":
        return "last" if treated == "price" else "total"
    return "average" if negative else "either"


def usual_level(levels: Iterable[float]) -> float:
    """That of the interval to quote."""
    return min(levels, key=lambda level: abs(level - USUAL_LEVEL))


def held_levels(columns: Iterable[Hashable]) -> list[float]:
    """The levels of the forecast's intervals, from a table's column names."""
    parts = (str(name).partition("forecast-lo-") for name in columns)
    return [float(level) for before, _, level in parts if level and not before]
