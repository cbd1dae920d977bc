"""A run cut into one brief for each series: its rows, and the figure to act on."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from lib.data import Timeline
from lib.evaluation.table import bounds
from lib.study.members import is_simple
from lib.study.tables import Columns, held_levels
from lib.study.totals import ALL

if TYPE_CHECKING:
    from lib.study.findings import Run

# The figure that sums a forecast up. "either" is the average with the total after it.
Measure = Literal["total", "last", "average", "either"]
HINTS: tuple[tuple[Measure, str], ...] = (  # the first that fits a name wins
    (
        "average",
        "average avg mean median percent percentage pct ratio rate share occupancy "
        "temperature temp humidity pressure speed score",
    ),
    ("total", "new sold added lost cancelled"),
    (
        "last",
        "price close balance stock inventory level index subscriber subscription "
        "member follower headcount employee population backlog debt mrr arr",
    ),
    (
        "total",
        "sale revenue turnover takings income profit spend cost expense amount order "
        "unit quantity qty count demand volume call visit visitor view pageview click "
        "booking ticket transaction passenger hire rental shipment signup download "
        "arrival admission consumption usage kwh rainfall",
    ),
)
YEAR = np.timedelta64(364, "D")  # whole weeks, so that weekdays match


@dataclass(frozen=True)
class Brief:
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

    @property
    def level(self) -> float:
        """That of the interval to quote."""
        return min(self.levels, key=lambda level: abs(level - 80))

    @property
    def adds_up(self) -> bool:
        return self.measure in ("total", "either")

    def figure(self, level: float) -> tuple[float, float, float]:
        """The forecast by its ``measure``, and the ends of its interval."""
        names = "forecast", *bounds("forecast", level)
        if self.measure == "last" or len(self.ahead["ds"]) == 1:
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


def measure(names: Sequence[Hashable], kind: str, negative: bool) -> Measure:
    """How to sum up a series, by the first of its ``names`` that gives a hint.

    Examples
    --------
    >>> [measure([n], "ordinary", False) for n in ("Members", "NewMembers", "y")]
    ['last', 'total', 'either']
    """
    if kind == "percent":
        return "average"
    for name in names:
        words = {w.lower() for w in re.findall("[A-Z]?[a-z]+|[A-Z]+", str(name))}
        words |= {word.removesuffix("s") for word in words}
        for found, hints in HINTS:
            if not words.isdisjoint(hints.split()):
                return found
    if kind != "ordinary":
        return "last" if kind == "price" else "total"
    return "average" if negative else "either"


def briefs(run: "Run") -> list[Brief]:
    """A brief for each series that has a forecast."""
    saved, only = run.forecaster, next(iter(run.kinds))
    ends = [name for level in saved.levels for name in bounds("forecast", level)]
    history = _split(run.history, ["ds", "y"])
    forecast = run.forecast
    if not saved.many:
        forecast = forecast.assign(unique_id=[only] * len(forecast))
    ahead = _split(forecast, ["ds", "forecast", *ends])
    held = [n for level in held_levels(run.backtest) for n in bounds("forecast", level)]
    simple = [name for name in run.backtest if is_simple(name)]
    past = _split(run.backtest, ["ds", "cutoff", "y", "forecast", *held, *simple])
    accuracy = run.accuracy.to_dict("index")
    totals = run.totals[run.totals["series"] == 1].set_index("unique_id")
    total = totals.to_dict("index")
    repairs = defaultdict(list)
    for repair in run.repairs.sort_values("ds").itertuples():
        repairs[repair.unique_id].append(repair)
    return [
        Brief(
            name,
            saved.series[name].timeline,
            measure([saved.column, name], kind, np.nanmin(history[name]["y"]) < 0),
            saved.levels,
            history[name],
            ahead[name],
            total[name],
            "%" if kind == "percent" else "",
            past.get(name, {}),
            accuracy.get(name, {}),
            repairs[name],
        )
        for name, kind in run.kinds.items()
    ]


def summed(run: "Run") -> tuple[Brief | None, list[Brief]]:
    """The sum over series and those that it takes in, if they can be added up."""
    rows = run.totals[run.totals["series"] > 1]
    if rows.empty:
        return None, []
    total, steps = rows.iloc[0].to_dict(), rows[-run.forecaster.horizon :]
    span = total["first"], total["last"]
    parts = [b for b in run.briefs if (b.total["first"], b.total["last"]) == span]
    if not all(part.adds_up for part in parts):
        return None, []
    dates, y = (np.concatenate([p.history[k] for p in parts]) for k in ("ds", "y"))
    dates, places = np.unique(dates, return_inverse=True)
    ahead = {str(name): steps[name].to_numpy() for name in steps}
    whole = Brief(
        ALL,
        parts[0].timeline,
        "total" if all(part.measure == "total" for part in parts) else "either",
        run.forecaster.levels,
        {"ds": dates, "y": np.bincount(places, y)},
        ahead | {"ds": parts[0].ahead["ds"]},
        total,
    )
    return whole, parts


def _split(table: pd.DataFrame, names: Sequence[str]) -> dict[Hashable, Columns]:
    """Each series' rows, which lie together, as arrays."""
    if table.empty:
        return {}
    ids, columns = (
        table["unique_id"].to_numpy(),
        {n: table[n].to_numpy() for n in names},
    )
    starts = np.flatnonzero(np.r_[True, ids[1:] != ids[:-1]])
    return {
        ids[start]: {name: values[start:stop] for name, values in columns.items()}
        for start, stop in zip(starts, [*starts[1:], len(ids)], strict=True)
    }
