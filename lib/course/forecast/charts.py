"""The shapes of a report's charts, which ``templates/parts.html`` writes as SVG.

Lines lie on a square grid that stretches to the page. Labels are placed by percentage
outside it, so they keep their size on a phone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from lib.course.forecast import axes
from lib.evaluation.table import bounds
from lib.study.summary.accuracy import coverage
from lib.study.summary.headline import REPAIRS
from lib.study.summary.series import SeriesSummary

GRID = 1000
FEWEST_ROWS, MOST_ROWS = 60, 400  # of history, unless the horizon is longer still
FEWEST_BEFORE = 6  # rows of history, to lead up to a comparison
MOST_FORECASTS = 5  # past ones, in one chart


@dataclass(frozen=True)
class Chart:
    """Paths as (class, SVG data), their key as (class, words), and ticks in percent."""

    paths: list[tuple[str, str]]
    key: list[tuple[str, str]]
    across: list[tuple[float, str]]
    down: list[tuple[float, str]]
    currency: str


class Frame:
    """Turns dates and values into places on the grid."""

    def __init__(
        self, dates: np.ndarray, values: Sequence[np.ndarray], summary: SeriesSummary
    ) -> None:
        self.timeline, self.currency = summary.timeline, summary.currency
        every = np.concatenate(values)
        self.first, self.last = self._seconds(dates[[0, -1]]).tolist()
        every = every[np.isfinite(every)]
        self.ticks = axes.values(float(every.min()), float(every.max()))
        self.low, self.high = self.ticks[0][0], self.ticks[-1][0]

    def line(self, dates: np.ndarray, y: np.ndarray) -> str:
        """A line that breaks at each NaN. A value with no neighbour is a dot."""
        seen = np.isfinite(y)
        points = self._points(dates[seen], y[seen])
        cuts = [0, *np.flatnonzero(np.diff(np.flatnonzero(seen)) > 1) + 1, len(points)]
        runs = (points[start:stop] for start, stop in pairwise(cuts))
        return "".join(f"M{' '.join(run)}h0" for run in runs if run)

    def dots(self, dates: np.ndarray, y: np.ndarray) -> str:
        return "".join(f"M{point}h0" for point in self._points(dates, y))

    def band(self, dates: np.ndarray, low: np.ndarray, high: np.ndarray) -> str:
        lower, upper = self._points(dates, low), self._points(dates, high)
        if len(dates) == 1:  # a bar, since one date has no width
            (x, foot), (_, top) = lower[0].split(","), upper[0].split(",")
            return f"M{int(x) - 8},{foot}V{top}h16V{foot}z"
        return f"M{' '.join(lower + upper[::-1])}z"

    def rules(self, dates: np.ndarray) -> str:
        """An upright line at each date."""
        feet = self._points(dates, np.full(len(dates), self.low))
        return "".join(f"M{point}V0" for point in feet)

    def holds(self, y: np.ndarray) -> bool:
        return not ((y < self.low) | (y > self.high)).any()

    def aside(self, dates: np.ndarray, y: np.ndarray) -> tuple[str, str, str]:
        """The layer of values that were set aside.

        A typo must not flatten the rest, so one that is off the scale sits on its edge.
        """
        edge = "" if self.holds(y) else " (off the chart if at its edge)"
        return "aside dots", f"Set aside{edge}", self.dots(dates, y)

    def chart(self, layers: list[tuple[str, str, str]]) -> Chart:
        """From layers of (class, words for the key, path), the lowest first."""
        layers = [layer for layer in layers if layer[2]]
        line = self.timeline
        finest = {"second": "s", "day": "D", "month": "M"}[line.unit]
        finest = "Y" if (line.unit, line.step) == ("month", 12) else finest
        dates = axes.dates(self.first, self.last, finest)
        return Chart(
            [(style, path) for style, _, path in layers],
            [(style, words) for style, words, _ in layers if words][::-1],
            [(round(self._x(at) * 100, 1), label) for at, label in dates],
            [(round(self._y(at) * 100, 1), label) for at, label in self.ticks],
            self.currency,
        )

    def _seconds(self, dates: np.ndarray) -> np.ndarray:
        """A month's row goes over that month's tick, even if it is dated the 31st."""
        if self.timeline.whole_months:
            dates = dates.astype("M8[Y]" if self.timeline.step == 12 else "M8[M]")
        return dates.astype("M8[s]").astype(int)

    def _x(self, seconds: Any) -> Any:
        return (seconds - self.first) / max(self.last - self.first, 1)

    def _y(self, values: Any) -> Any:
        return (self.high - values) / (self.high - self.low)

    def _points(self, dates: np.ndarray, values: np.ndarray) -> list[str]:
        shares = self._x(self._seconds(dates)), self._y(values).clip(0, 1)
        x, y = ((GRID * share + 0.5).astype(int).tolist() for share in shares)
        return [f"{across},{down}" for across, down in zip(x, y, strict=True)]


def forecast(summary: SeriesSummary) -> Chart:
    """The latest history, with set-aside values marked, then the forecast's bands."""
    ahead, horizon = summary.ahead, len(summary.ahead["ds"])
    rows = max(min(max(FEWEST_ROWS, 5 * horizon), MOST_ROWS), horizon)
    start = max(len(summary.history["ds"]) - rows, 0)
    dates, values = (summary.history[name][start:] for name in ("ds", "y"))
    odd = [row - start for row in summary.odd if row >= start]
    kept = values.copy()
    kept[odd] = np.nan
    levels = sorted(summary.levels, reverse=True)
    ends = [[ahead[name] for name in bounds("forecast", level)] for level in levels]
    scale = [kept, ahead["forecast"], *ends[0]]
    span = np.r_[dates[:1], ahead["ds"][-1:]]
    frame = Frame(span, scale, summary)
    planned = [when in summary.events for when in ahead["ds"]]
    events = frame.dots(ahead["ds"][planned], ahead["forecast"][planned])
    shifts = np.array([r.ds for r in summary.repairs if r.kind == "shift"], dates.dtype)
    layers = [
        (f"band b{min(n, 3)}", f"{level:g}% range", frame.band(ahead["ds"], *ends[n]))
        for n, level in enumerate(levels)
    ]
    style = "forecast dots" if horizon == 1 else "forecast"
    return frame.chart(
        [
            *layers,
            (
                "shift",
                REPAIRS["shift"][0].capitalize(),
                frame.rules(shifts[shifts >= dates[0]]),
            ),
            frame.aside(dates[odd], values[odd]),
            (style, "Forecast", frame.line(ahead["ds"], ahead["forecast"])),
            ("event dots", "Planned change, event or holiday", events),
            ("actual", "What happened", frame.line(dates, kept)),
        ]
    )


def plans(summary: SeriesSummary, saved: np.ndarray) -> Chart:
    """The forecasts under a new plan and the ``saved`` one, after a little history."""
    ahead, y = summary.ahead, summary.history["y"].copy()
    y[list(summary.odd)] = np.nan
    shown = slice(-max(len(saved), FEWEST_BEFORE), None)
    dates, y = summary.history["ds"][shown], y[shown]
    frame = Frame(np.r_[dates, ahead["ds"]], [y, saved, ahead["forecast"]], summary)
    dots = " dots" if len(saved) == 1 else ""
    return frame.chart(
        [
            (f"forecast{dots}", "New plan", frame.line(ahead["ds"], ahead["forecast"])),
            (f"rival{dots}", "Saved plan", frame.line(ahead["ds"], saved)),
            ("actual", "What happened", frame.line(dates, y)),
        ]
    )


def past(summary: SeriesSummary) -> Chart:
    """Past forecasts, end to end, and the best simple method's, over history."""
    table, pieces = summary.past, _apart(summary)
    rows, every = np.concatenate(pieces), summary.history["ds"]
    first, last = every.searchsorted(table["ds"][rows[[0, -1]]])
    shown = slice(max(first - max(len(rows) // 4, FEWEST_BEFORE), 0), last + 1)
    actual = summary.history["y"].copy()
    odd = [row for row in summary.odd if shown.start <= row < shown.stop]
    actual[odd] = np.nan
    rival = summary.accuracy["rival"]
    level = min(coverage(table), key=lambda level: abs(level - summary.level))
    low, high = (table[name] for name in bounds("forecast", level))
    scale = [actual[shown], *(own[rows] for own in (low, high, table["forecast"]))]
    frame = Frame(every[shown], scale, summary)
    # A simple method may repeat a typo, which must not flatten the rest.
    if frame.holds(summary.history["y"][list(summary.odd)]):
        frame = Frame(every[shown], [*scale, table[rival][rows]], summary)
    bands = "".join(frame.band(table["ds"][p], low[p], high[p]) for p in pieces)
    simple, own = (
        "".join(frame.line(table["ds"][p], table[name][p]) for p in pieces)
        for name in (rival, "forecast")
    )
    starts = [piece[0] for piece in pieces]
    dots = frame.dots(table["ds"][starts], table["forecast"][starts])
    return frame.chart(
        [
            ("band b1", f"{level:g}% range", bands),
            ("rival", "Best simple method", simple),
            frame.aside(every[odd], summary.history["y"][odd]),
            ("forecast dots", "Start of a forecast", dots),
            ("forecast", "Forecast then", own),
            ("actual", "What happened", frame.line(every[shown], actual[shown])),
        ]
    )


def _apart(summary: SeriesSummary) -> list[np.ndarray]:
    """The rows of the latest past forecasts that each begin where the last ended."""
    dates, origins = summary.past["ds"], summary.past["cutoff"]
    each = np.split(np.arange(len(dates)), np.flatnonzero(np.diff(origins)) + 1)
    if len(each) == len(dates):  # forecasts of one step make one line
        return [np.arange(len(dates))[-FEWEST_ROWS:]]
    pieces = each[:1]
    for rows in each[1:]:
        if origins[rows[0]] >= dates[pieces[-1][-1]]:
            pieces.append(rows)
    return pieces[-int(np.clip(MOST_ROWS // len(each[0]), 1, MOST_FORECASTS)) :]
