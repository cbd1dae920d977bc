"""The series whose new outcomes have left the earlier forecast's intervals."""

from collections.abc import Hashable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from lib.calibration.calibration import deviation_of_sum
from lib.checks import counted
from lib.evaluation.series import LEAST_CORRELATION
from lib.evaluation.table import bounds
from lib.study.members import FALLBACK, FORECAST
from lib.study.settings import DEGREES
from lib.study.summary.phrases import FEW, dates, listed, percent, period, precision
from lib.study.summary.series import SeriesSummary, held_levels, usual_level
from lib.study.summary.tables import Tables

FALSE_ALARMS = 0.02  # the chance that a run names any series for its luck alone
FEWEST_LATEST = 3  # outcomes, to judge apart from the ones before them
ADVICE = (
    "Misses so large are unlikely to be chance. Check the figures, and what has "
    "changed; the new forecast may not have caught up yet."
)


class Surprise(NamedTuple):
    """A series' ``latest`` outcomes, and how many were ``outside`` the range."""

    summary: SeriesSummary
    latest: int
    outside: int
    miss: float  # of their total, in standard deviations; above the forecast if > 0

    @property
    def side(self) -> str:
        return "above" if self.miss > 0 else "below"


def found(run: Tables) -> dict[Hashable, Surprise]:
    """The furthest out first. A study has none, as it was fitted to its outcomes."""
    saved = run.forecaster
    scored = [b for b in run.briefs if b.past]
    surprises = []
    for brief in scored:
        fitted_to = saved.combination.ensembles[brief.name].fitted[FALLBACK].last_seen
        if brief.past["ds"][0] > fitted_to:
            correlation = saved.series[brief.name].choice.calibration.correlation
            surprises.append(judged(brief, correlation, len(scored)))
    ranked = sorted(filter(None, surprises), key=lambda own: -abs(own.miss))
    return {own.summary.name: own for own in ranked}


def judged(summary: SeriesSummary, correlation: float, series: int) -> Surprise | None:
    """Try all of its outcomes, then the later half of them, and so on.

    Most must lie beyond one end of the interval, which a lone typo cannot bring about.
    The miss of their total must also pass Bonferroni's correction, for each of these
    tries in each of the ``series``.
    """
    past, levels = summary.past, held_levels(summary.past)
    low, high = (past[name] for name in bounds(FORECAST, usual_level(levels)))
    misses, beyond = past["y"] - past[FORECAST], (past["y"] < low, past["y"] > high)
    counts = [len(misses)]
    while counts[-1] // 2 >= FEWEST_LATEST:
        counts.append(counts[-1] // 2)
    limit = _deviations(FALSE_ALARMS / (series * len(counts)))
    for count in counts:
        total = misses[-count:].sum()
        if (outside := beyond[int(total > 0)][-count:].sum()) <= count / 2:
            continue
        each = _spread(past, max(levels), total > 0)[-count:]
        spread = deviation_of_sum(each, max(LEAST_CORRELATION, correlation))
        if abs(total) > limit * spread > 0:
            return Surprise(summary, count, int(outside), float(total / spread))
    return None


def sentences(surprises: Mapping[Hashable, Surprise], named: bool) -> list[str]:
    """One for each of the first few, one on the rest, and what to do."""
    every = list(surprises.values())
    lines = [sentence(own, named) for own in every[:FEW]]
    for side in "below", "above":
        if names := [str(own.summary.name) for own in every[FEW:] if own.side == side]:
            lines.append(
                f"Also far {side} the earlier forecast: "
                f"{listed(names[:FEW], len(names))}."
            )
    return [*lines, ADVICE] if lines else []


def sentence(own: Surprise, named: bool = False) -> str:
    """Who, when, by how much, and how often outside the range."""
    summary, count = own.summary, own.latest
    past, line = summary.past, summary.timeline
    steps = 1 if summary.adds_up else count
    y, forecast = (past[name][-count:].sum() / steps for name in ("y", FORECAST))
    places = precision(max(abs(y), abs(forecast)))
    places = max(places, precision(y - forecast) - 2)  # so that the two differ
    gap = "far"
    if forecast > 0 and y >= 0 and summary.measure != "average":
        gap = percent(y / forecast - 1)
    how = "" if count == 1 else " in total" if summary.adds_up else " on average"
    often = f" in {own.outside:,} of {counted(count, period(line))}" * (count > 1)
    return (
        f"{summary.name if named else 'What happened'} came in {gap} {own.side} the "
        f"earlier forecast {dates(past['ds'][-count:], line)} "
        f"({summary.text(y, places)}{how}, against {summary.text(forecast, places)}), "
        f"and was {own.side} the {usual_level(held_levels(past)):g}% range{often}."
    )


def _spread(past: Mapping[str, np.ndarray], level: float, above: bool) -> np.ndarray:
    """Each error's standard deviation, from its interval, which may be lopsided."""
    low, high = (past[name] for name in bounds(FORECAST, level))
    reach = high - past[FORECAST] if above else past[FORECAST] - low
    return np.maximum(reach, (high - low) / 2) / _deviations(1 - level / 100)


@cache
def _deviations(chance: float) -> float:
    """How many standard deviations an error exceeds, either way, with that chance."""
    return float(stats.t.isf(chance / 2, DEGREES) / stats.t.std(DEGREES))
