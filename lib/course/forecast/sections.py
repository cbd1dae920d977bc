"""What the report shows of one series, ready for the template."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lib.course.forecast import charts
from lib.evaluation.table import bounds
from lib.study.summary import headline
from lib.study.summary.phrases import (
    date,
    listed,
    money,
    number,
    percent,
    period,
    precision,
)
from lib.study.summary.series import SeriesSummary
from lib.study.summary.tables import Tables
from lib.study.summary.what_if import Pair

MOST_GROUPS = 20  # rows, which a reader takes in at a glance
MOST_EVENTS = 3  # to name on one date
PLANS = ["Saved plan", "New plan", "Difference"]


@dataclass(frozen=True)
class Section:
    """The charts and the table of a summary."""

    summary: SeriesSummary

    @property
    def levels(self) -> list[float]:
        return sorted(self.summary.levels)

    @property
    def chart(self) -> charts.Chart:
        return charts.forecast(self.summary)

    @property
    def past_chart(self) -> charts.Chart:
        return charts.past(self.summary)

    @property
    def headings(self) -> list[str]:
        return headings(self.summary, self.levels)

    @property
    def rows(self) -> list[list[str]]:
        return steps(self.summary, self.levels)

    @property
    def totals(self) -> list[list[str]]:
        """The horizon's total, its average or both, as far as they mean something."""
        summary = self.summary
        if summary.single:
            return []
        both = [summary, replace(summary, measure="total")]
        rows = [
            total(b, self.levels) for b in both[: 1 + (summary.measure == "either")]
        ]
        return [row + [""] * bool(summary.events) for row in rows]

    @property
    def cancels(self) -> bool:
        """Whether a total is shown, with a narrower range than its steps' added up."""
        summary = self.summary
        low, high = bounds("forecast", summary.level)
        added = (summary.ahead[high] - summary.ahead[low]).sum()
        narrower = summary.total[high] - summary.total[low] < added
        return summary.adds_up and not summary.single and narrower

    @property
    def outcomes(self) -> list[list[str]]:
        """A row for each date: the earlier forecast, the outcome and the rival."""
        summary, past = self.summary, self.summary.past
        places = precision(*(summary.undistorted[name] for name in ("typical", "MAE")))
        columns = [past[name] for name in ("forecast", "y", summary.accuracy["rival"])]
        return [
            [
                date(when, summary.timeline),
                *(summary.text(v, places) for v in row),
            ]
            for when, *row in zip(past["ds"], *columns, strict=True)
        ]


@dataclass(frozen=True)
class WhatIf:
    """The chart and the table of two plans."""

    pair: Pair

    @property
    def chart(self) -> charts.Chart:
        return charts.plans(*self.pair)

    @property
    def rows(self) -> list[list[str]]:
        summary, saved = self.pair
        rows = self.pair.texts(saved, summary.ahead["forecast"])
        dates = (date(when, summary.timeline) for when in summary.ahead["ds"])
        return [[when, *row] for when, row in zip(dates, rows, strict=True)]

    @property
    def totals(self) -> list[list[str]]:
        summary = self.pair.summary
        if summary.single:
            return []
        return [["Total" if summary.adds_up else what(summary), *self.pair.total]]


def most_changed(
    run: Tables, plans: Mapping[Hashable, Pair], count: int = MOST_GROUPS
) -> list[list[str]]:
    """A row for each series under both plans, the largest difference first."""
    gaps = {b.name: abs(np.diff(plans[b.name].figures).item()) for b in run.briefs}
    names = sorted(gaps, key=gaps.__getitem__, reverse=True)[:count]
    return [[str(name), *plans[name].total] for name in names]


def overall(whole: SeriesSummary, table: pd.DataFrame) -> list[list[str]]:
    """A row for each date of ``Update.overall``."""
    places = precision(table["y"].abs().median())
    return [
        [
            date(when, whole.timeline),
            *(whole.text(v, places) for v in row),
            f"{count:,}",
        ]
        for when, count, *row in zip(*(table[n].to_numpy() for n in table), strict=True)
    ]


def headings(summary: SeriesSummary, levels: Sequence[float]) -> list[str]:
    """Those of ``steps``."""
    ranges = [f"{level:g}% range" for level in levels]
    return ["Date", "Forecast", *ranges, *["Planned"] * bool(summary.events)]


def steps(summary: SeriesSummary, levels: Sequence[float]) -> list[list[str]]:
    """A row for each date: the forecast and its ranges, rounded alike, and events."""
    ahead = summary.ahead
    low, high = (ahead[name] for name in bounds("forecast", summary.level))
    sizes, widths = np.abs(ahead["forecast"]), (high - low)[high > low]
    places = precision(sizes.mean(), widths.min() if len(widths) else 0)

    def text(name: str) -> list[str]:
        return [summary.text(value, places) for value in ahead[name].tolist()]

    dates = [date(when, summary.timeline) for when in ahead["ds"]]
    ranges = [map(_range, *map(text, bounds("forecast", level))) for level in levels]
    rows = [list(row) for row in zip(dates, text("forecast"), *ranges, strict=True)]
    for row, when in zip(rows, ahead["ds"], strict=True) if summary.events else ():
        events = summary.events.get(when, [""])
        row.append(listed(events[:MOST_EVENTS], len(events)))
    return rows


def total(summary: SeriesSummary, levels: Sequence[float]) -> list[str]:
    """The summary's figure as a row like those of ``steps``."""
    figures = [headline.figures(summary, level) for level in levels]
    return [what(summary), figures[0][0], *(_range(*own[1:]) for own in figures)]


def groups(run: Tables, level: float) -> list[list[str]]:
    """A row for each group of the coarsest levels, the largest first within each."""
    totals = run.totals[len(run.kinds) :].drop_duplicates("unique_id")
    columns = ["unique_id", "series", "forecast", *bounds("forecast", level)]
    hierarchy = run.forecaster.hierarchy
    rows: list[list[str]] = []
    for names in hierarchy.levels.values() if hierarchy else ():
        if rows and len(rows) + len(names) > MOST_GROUPS:
            break
        own = totals[totals["unique_id"].isin(list(names))][columns]
        for name, count, *values in own.nlargest(MOST_GROUPS, "forecast").to_numpy():
            places = precision(values[0], values[2] - values[1])
            value, low, high = (money(number(v, places), run.currency) for v in values)
            rows.append([name[1:-1], f"{count:,}", value, _range(low, high)])
    return rows


def what(summary: SeriesSummary) -> str:
    """A name for the summary's figure."""
    if summary.single:
        return date(summary.ahead["ds"][-1], summary.timeline)
    if summary.measure == "total":
        return "Total"
    return f"Average {period(summary.timeline)}"


def overview(summary: SeriesSummary) -> list[tuple[float | None, str]]:
    """The figure, its change on last year and the typical miss, as (value, words)."""
    value, own, change = (
        summary.figure(summary.level)[0],
        summary.accuracy,
        summary.change,
    )
    cells: list[tuple[float | None, str]] = [
        (value, headline.figures(summary, summary.level)[0])
    ]
    if change is not None:
        cells.append((change, f"{change:+z,.0%}".replace("+0%", "0%")))
    elif summary.last_year is not None:
        cells.append((None, f"was {summary.text(summary.last_year)}"))
    else:
        cells.append((None, "–"))
    miss = own["MAE"] / own["typical"] if own and own["typical"] else None
    return [*cells, (miss, "–" if miss is None else percent(miss))]


def mixture(weights: Mapping[str, float]) -> list[tuple[str, str]]:
    """The share of each model that has any, the largest first."""
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return [(model, percent(share)) for model, share in ranked if share > 0]


def _range(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"
