"""The forecast under a new plan, beside the one under the plan that was saved."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from lib.checks import counted
from lib.options import option
from lib.study.summary import headline
from lib.study.summary.phrases import listed, percent, period, precision
from lib.study.summary.series import SeriesSummary
from lib.study.summary.tables import Tables

SAVED, NEW, DIFFERENCE = "saved plan", "new plan", "difference"
NO_CAUSE = (
    "A what-if is not a cause. It shows what went with such a plan in the past. If "
    "promotions were held in weeks that were busy anyway, say, they get the credit for "
    "those weeks too, and a new one will bring less. Only an experiment, on dates or "
    "in places chosen at random, can tell."
)
MORE_PLACES = 2  # than the forecasts deserve, at most, to show a small difference


class Pair(NamedTuple):
    """A summary under the new plan, and each step's forecast under the saved one."""

    summary: SeriesSummary
    saved: np.ndarray

    @property
    def figures(self) -> tuple[float, float]:
        """The summary's figure under the saved plan, and under the new one."""
        both = np.array([self.saved, self.summary.ahead["forecast"]])
        if self.summary.measure == "last":
            return both[0, -1], both[1, -1]
        steps = 1 if self.summary.adds_up else both.shape[1]
        return both[0].sum() / steps, both[1].sum() / steps

    def texts(self, saved: np.ndarray, new: np.ndarray) -> list[list[str]]:
        """Rows of both forecasts and their difference, rounded so that they agree."""
        ahead = self.summary.ahead["forecast"]  # so that a total is rounded as they are
        places = precision(max(np.abs(self.saved).mean(), np.abs(ahead).mean()))
        if largest := np.abs(new - saved).max():
            places = int(np.clip(precision(largest) - 1, places, places + MORE_PLACES))
        text, rows = self.summary.text, []
        for old, now in np.c_[saved, new].round(places).tolist():
            sign = "+" if now > old else "-" if now < old else ""
            gap = sign + self.summary.gap(abs(now - old), places)
            rows.append([text(old, places), text(now, places), gap])
        return rows

    @property
    def total(self) -> list[str]:
        """The same for its ``figures``."""
        return self.texts(*np.array(self.figures)[:, None])[0]


def pairs(run: Tables, table: pd.DataFrame) -> dict[Hashable, Pair]:
    """From ``Update.what_if``: each series, and last their sum, if they have one."""
    if table.empty:
        return {}
    saved = table[SAVED].to_numpy().reshape(len(run.briefs), -1)
    found = {b.name: Pair(b, own) for b, own in zip(run.briefs, saved, strict=True)}
    whole, parts = run.summed
    if whole:
        total = np.sum([found[part.name].saved for part in parts], axis=0)
        found[whole.name] = Pair(whole, total)
    return found


def overall(run: Tables, found: Mapping[Hashable, Pair]) -> Pair | None:
    """The pair that the headline is about, unless the series have no sum."""
    lone = len(found) == 1 or len(found) > len(run.briefs)
    return [*found.values()][-1] if lone else None


def sentences(
    run: Tables, found: Mapping[Hashable, Pair], departures: pd.DataFrame
) -> list[str]:
    """What has changed, what that does to the forecast, and how to take it."""
    if not found:
        return []
    what = f", which changes {changes(run, departures)}" if len(departures) else ""
    lines = [f"This forecast is for a new plan{what}."]
    if pair := overall(run, found):
        lines.append(difference(pair))
    else:
        gaps = np.diff([own.figures for own in found.values()]).ravel()
        lines.append(
            f"Against the saved plan, the forecast is higher for {(gaps > 0).sum():,} "
            f"series and lower for {(gaps < 0).sum():,}."
        )
    return [
        *lines,
        NO_CAUSE,
        "The next update will still score the forecast for the saved plan. To adopt "
        f"the new one, train on this file with {option('horizon')}.",
    ]


def difference(pair: Pair) -> str:
    """The two figures, and the gap between them."""
    summary, (old, new), (was, now, gap) = pair.summary, pair.figures, pair.total
    if np.allclose(pair.saved, summary.ahead["forecast"]):
        return "The forecast is the same under the new plan as under the saved one."
    what = "forecast" if summary.single else "total" if summary.adds_up else "average"
    if old > 0 and new >= 0 and summary.measure != "average":
        gap += f" ({percent(new / old - 1)} {'more' if new > old else 'less'})"
    return (
        f"The {what} {headline.span(summary)} is {now} under the new plan and {was} "
        f"under the saved one: a difference of {gap}."
    )


def changes(run: Tables, departures: pd.DataFrame) -> str:
    """Which inputs differ from the saved plan, and how widely."""
    noun, items = period(run.briefs[0].timeline), []
    for name, rows in departures.groupby("input", sort=False):
        text = f"{name} for {counted(rows['ds'].nunique(), noun)}"
        many = len(run.briefs) > 1
        items.append(
            f"{text} in {rows['unique_id'].nunique():,} series" if many else text
        )
    return listed(items)
