"""What the report shows of one series, ready for the template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lib.course.forecast import charts
from lib.evaluation.table import bounds
from lib.study.summary import headline
from lib.study.summary.phrases import date, number, percent, period, precision
from lib.study.summary.series import SeriesSummary
from lib.study.summary.tables import Tables

MOST_GROUPS = 20  # rows, which a reader takes in at a glance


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
    def rows(self) -> list[list[str]]:
        return steps(self.summary, self.levels)

    @property
    def totals(self) -> list[list[str]]:
        """The horizon's total, its average or both, as far as they mean something."""
        summary = self.summary
        if summary.measure == "last" or len(summary.ahead["ds"]) == 1:
            return []
        both = [summary, replace(summary, measure="total")]
        return [
            total(b, self.levels) for b in both[: 1 + (summary.measure == "either")]
        ]

    @property
    def outcomes(self) -> list[list[str]]:
        """A row for each date: the earlier forecast, the outcome and the rival."""
        summary, past = self.summary, self.summary.past
        places = precision(summary.accuracy["typical"], summary.accuracy["MAE"])
        columns = [past[name] for name in ("forecast", "y", summary.accuracy["rival"])]
        return [
            [
                date(when, summary.timeline),
                *(number(v, places) + summary.sign for v in row),
            ]
            for when, *row in zip(past["ds"], *columns, strict=True)
        ]


def steps(summary: SeriesSummary, levels: Sequence[float]) -> list[list[str]]:
    """A row for each date: the forecast and its ranges, all rounded alike."""
    ahead = summary.ahead
    low, high = (ahead[name] for name in bounds("forecast", summary.level))
    sizes, widths = np.abs(ahead["forecast"]), (high - low)[high > low]
    places = precision(sizes.mean(), widths.min() if len(widths) else 0)

    def text(name: str) -> list[str]:
        return [number(value, places) + summary.sign for value in ahead[name].tolist()]

    dates = [date(when, summary.timeline) for when in ahead["ds"]]
    ranges = [map(_range, *map(text, bounds("forecast", level))) for level in levels]
    return [list(row) for row in zip(dates, text("forecast"), *ranges, strict=True)]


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
            value, low, high = (number(value, places) for value in values)
            rows.append([name[1:-1], f"{count:,}", value, _range(low, high)])
    return rows


def what(summary: SeriesSummary) -> str:
    """A name for the summary's figure."""
    if summary.measure == "last" or len(summary.ahead["ds"]) == 1:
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
        cells.append((None, f"was {number(summary.last_year)}{summary.sign}"))
    else:
        cells.append((None, "–"))
    miss = own["MAE"] / own["typical"] if own and own["typical"] else None
    return [*cells, (miss, "–" if miss is None else percent(miss))]


def mixture(weights: Sequence[Mapping[str, float]]) -> list[tuple[str, str]]:
    """Each model's mean share over some series, the largest first."""
    shares: dict[str, float] = {}
    for own in weights:
        for model, weight in own.items():
            shares[model] = shares.get(model, 0) + weight / len(weights)
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    return [(model, percent(share)) for model, share in ranked if share > 0]


def _range(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"
