"""What the report shows of one series, ready for the template."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lib.course.forecast import charts
from lib.evaluation.table import bounds
from lib.study import words
from lib.study.briefs import Brief
from lib.study.phrases import date, number, percent, period, precision


@dataclass(frozen=True)
class Section:
    """The charts and the table of a brief."""

    brief: Brief

    @property
    def levels(self) -> list[float]:
        return sorted(self.brief.levels)

    @property
    def chart(self) -> charts.Chart:
        return charts.forecast(self.brief)

    @property
    def past_chart(self) -> charts.Chart:
        return charts.past(self.brief)

    @property
    def rows(self) -> list[list[str]]:
        return steps(self.brief, self.levels)

    @property
    def totals(self) -> list[list[str]]:
        """The horizon's total, its average or both, as far as they mean something."""
        brief = self.brief
        if brief.measure == "last" or len(brief.ahead["ds"]) == 1:
            return []
        both = [brief, replace(brief, measure="total")]
        return [total(b, self.levels) for b in both[: 1 + (brief.measure == "either")]]

    @property
    def outcomes(self) -> list[list[str]]:
        """A row for each date: the earlier forecast, the outcome and the rival."""
        brief, past = self.brief, self.brief.past
        places = precision(brief.accuracy["typical"], brief.accuracy["MAE"])
        columns = [past[name] for name in ("forecast", "y", brief.accuracy["rival"])]
        return [
            [date(when, brief.timeline), *(number(v, places) + brief.sign for v in row)]
            for when, *row in zip(past["ds"], *columns, strict=True)
        ]


def steps(brief: Brief, levels: Sequence[float]) -> list[list[str]]:
    """A row for each date: the forecast and its ranges, all rounded alike."""
    ahead = brief.ahead
    low, high = (ahead[name] for name in bounds("forecast", brief.level))
    sizes, widths = np.abs(ahead["forecast"]), (high - low)[high > low]
    places = precision(sizes.mean(), widths.min() if len(widths) else 0)

    def text(name: str) -> list[str]:
        return [number(value, places) + brief.sign for value in ahead[name].tolist()]

    dates = [date(when, brief.timeline) for when in ahead["ds"]]
    ranges = [map(_range, *map(text, bounds("forecast", level))) for level in levels]
    return [list(row) for row in zip(dates, text("forecast"), *ranges, strict=True)]


def total(brief: Brief, levels: Sequence[float]) -> list[str]:
    """The brief's figure as a row like those of ``steps``."""
    figures = [words.figures(brief, level) for level in levels]
    return [what(brief), figures[0][0], *(_range(*own[1:]) for own in figures)]


def what(brief: Brief) -> str:
    """A name for the brief's figure."""
    if brief.measure == "last" or len(brief.ahead["ds"]) == 1:
        return date(brief.ahead["ds"][-1], brief.timeline)
    if brief.measure == "total":
        return "Total"
    return f"Average {period(brief.timeline)}"


def overview(brief: Brief) -> list[tuple[float | None, str]]:
    """The figure, its change on last year and the typical miss, as (value, words)."""
    value, own, change = brief.figure(brief.level)[0], brief.accuracy, brief.change
    cells: list[tuple[float | None, str]] = [
        (value, words.figures(brief, brief.level)[0])
    ]
    if change is not None:
        cells.append((change, f"{change:+z,.0%}".replace("+0%", "0%")))
    elif brief.last_year is not None:
        cells.append((None, f"was {number(brief.last_year)}{brief.sign}"))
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
