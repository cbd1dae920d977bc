"""What to expect, and what was kept out of the fit, for whoever will act on it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lib.checks import counted
from lib.options import option
from lib.study.summary import sums, surprises, wandering
from lib.study.summary.phrases import (
    FEW,
    NEGLIGIBLE,
    date,
    dates,
    listed,
    number,
    on,
    percent,
    period,
    precision,
)
from lib.study.summary.series import SeriesSummary
from lib.study.summary.tables import Tables

MOST_LINES = 10  # of alerts, and of failures
SET_ASIDE = "Set aside, so as not to mislead the forecast"
# For each kind of repair: the one word for it, and what it means for the forecast.
REPAIRS = {
    "unfinished": ("unfinished period", SET_ASIDE),
    "outlier": ("unusual value", SET_ASIDE),
    "shift": ("sudden change", "Expected to last, so the forecast follows it"),
}
SEVERALFOLD = 3  # from here, "times as much" is clearer than a percentage


def headline(run: Tables) -> str:
    """How much, over what dates, how sure, and against the same period last year."""
    if len(run.briefs) == 1:
        return expectation(run, run.briefs[0])
    whole, parts = run.summed
    if whole is None:
        return _apart(run.briefs)
    which = f"all {len(parts):,}"
    if len(parts) < (count := len({*run.kinds, *run.failed} - {*run.sums})):
        which = f"{len(parts):,} of the {count:,}"
    across = run.subject and f"{run.subject} across "
    subject = f"{across}{which} {run.addends} together"
    return f"{_expect(whole, subject)}{_like_for_like(whole, parts)}."


def expectation(run: Tables, summary: SeriesSummary) -> str:
    """The headline of one series."""
    subject = run.subject or "the series"
    if run.forecaster.many:
        subject = f"{run.subject or 'the figure'} for {summary.name}"
    text = _expect(summary, subject)
    if summary.last_year is None:
        return f"{text}."
    return f"{text}, {_against(summary, summary.last_year, summary.mended)}."


def extent(run: Tables) -> str:
    """How much history there is, as in ``48 months of 4 series, from ... to ...``."""
    seen, line = run.history.dropna(subset="y"), run.briefs[0].timeline
    every = np.unique(seen["ds"].to_numpy())
    count = counted(len(every), period(line) if run.timeline else "date")
    what = [run.subject] if run.subject else []
    if run.forecaster.many:
        what.append(f"{len(run.briefs):,} series")
        count = f"up to {count}" if len(seen) < len(every) * len(run.briefs) else count
    return f"{count} of {' for '.join(what) or 'one series'}, {dates(every, line)}"


def figures(summary: SeriesSummary, level: float) -> list[str]:
    """The summary's figure and the ends of an interval, rounded alike."""
    return [summary.text(v, _places(summary)) for v in summary.figure(level)]


def span(summary: SeriesSummary) -> str:
    """The dates that the summary's figure is for."""
    ahead, line = summary.ahead["ds"], summary.timeline
    if summary.single:
        return dates(ahead, line) if summary.adds_up else on(ahead[-1], line)
    return f"over the {counted(len(ahead), period(line))} {dates(ahead, line)}"


def cautions(run: Tables) -> list[str]:
    """Surprises, what was left out or set aside, each alert, and each failure."""
    many = run.forecaster.many
    lines = [
        *surprises.sentences(surprises.found(run), named=many),
        *run.cautions,
        *sums.uncounted(run),
        *wandering.no_change(run, run.briefs),
        *wandering.market_days(run),
        *set_aside(run.briefs, named=many),
    ]
    whose = defaultdict(list)
    for name, alerts in run.alerts.items():
        for alert in alerts:
            whose[alert].append(str(name))
    alerted = [
        f"{listed(names[:FEW], len(names))}: {alert}" if many else alert
        for alert, names in whose.items()
    ]
    lines += _first(alerted, "note")
    as_is = option("as_is", True)
    if len(run.repairs) and not any(as_is in line for line in lines):
        lines.append(f"To learn from every value as it stands, train with {as_is}.")
    failed = [f"No forecast for {name}: {why}" for name, why in run.failed.items()]
    return lines + _first(failed, "failure")


def set_aside(briefs: Sequence[SeriesSummary], named: bool = False) -> list[str]:
    """A sentence for each kind of repair, which names the latest few."""
    lines = []
    for kind, (noun, fate) in REPAIRS.items():
        found = [(b, r) for b in briefs for r in b.repairs if r.kind == kind]
        found.sort(key=lambda pair: pair[1].ds, reverse=True)
        if items := [_repair(*pair, named) for pair in found[:FEW]]:
            count = counted(len(found), noun)
            lines.append(f"{fate}: {count}, {listed(items, len(found))}.")
    return lines + _last_values(briefs, named)


def _last_values(briefs: Sequence[SeriesSummary], named: bool) -> list[str]:
    """Only the reader can tell whether an outlier in the last row will last."""
    found = [
        (b, r)
        for b in briefs
        for r in b.repairs
        if r.kind == "outlier"
        and r.ds == b.history["ds"][np.isfinite(b.history["y"])][-1]
    ]
    lines = []
    for move in "fall", "rise":
        names = [str(b.name) for b, r in found if (r.was < r.now) == (move == "fall")]
        if not names:
            continue
        whose = f" of {listed(names[:FEW], len(names))}" if named else ""
        fault = "that period was incomplete" if move == "fall" else "it is a mistake"
        lines.append(
            f"The latest value{whose} was set aside, so the forecast does not "
            f"follow it. If {fault}, correct the value and run this again. If the "
            f"{move} is real and will last, train with {option('as_is', True)}, or "
            "update once there are a few more values."
        )
    return lines


def _repair(summary: SeriesSummary, repair: Any, named: bool) -> str:
    when = on(repair.ds.to_datetime64(), summary.timeline)
    was, now = summary.text(repair.was), summary.text(repair.now)
    what = f"{was}, where about {now} was expected"
    if repair.kind == "shift":
        what = f"from about {was} to about {now}"
    return f"{f'for {summary.name} ' if named else ''}{when} ({what})"


def _first(lines: list[str], noun: str) -> list[str]:
    if (more := len(lines) - MOST_LINES) <= 0:
        return lines
    rest = f"The report's table of series leads to {counted(more, f'more {noun}')}."
    return [*lines[:MOST_LINES], rest]


def _places(summary: SeriesSummary) -> int:
    value, low, high = summary.figure(summary.level)
    return precision(value, high - low)


def _expect(summary: SeriesSummary, subject: str) -> str:
    value, low, high = figures(summary, summary.level)
    verb = "total" if summary.measure == "total" else "average"
    verb = "be" if summary.single else verb
    sure = f"{summary.level:g}% likely to be between {low} and {high}"
    if low == high:
        y = summary.history["y"]
        varied = np.nanmin(y, initial=np.inf) < np.nanmax(y, initial=-np.inf)
        sure = (
            "next to no variation is expected"
            if varied
            else "it has not varied in the past"
        )
    if each := _each(summary):
        value += each
        total = figures(replace(summary, measure="total"), summary.level)[0]
        sure += f"; {total} in total"
    return f"Expect {subject} to {verb} about {value} {span(summary)} ({sure})"


def _each(summary: SeriesSummary) -> str:
    """Words such as `` a month``, for an average that has a total beside it."""
    if summary.measure != "either" or summary.single:
        return ""
    noun = period(summary.timeline)
    return f" {'an' if noun == 'hour' else 'a'} {noun}"


def _against(summary: SeriesSummary, before: float, mended: bool) -> str:
    value = summary.figure(summary.level)[0]
    was = summary.text(before, max(_places(summary), min(precision(before), 0)))
    was += _each(summary)
    aside = "with what was expected in place of what was set aside" if mended else ""
    when = "in the same period last year"
    if before <= 0 or value < 0 or summary.measure == "average":
        return f"against {was} {when}" + (f" ({aside})" if aside else "")
    return f"{_compared(value / before)} {when} ({was}{aside and ', ' + aside})"


def _compared(ratio: float) -> str:
    if abs(ratio - 1) < NEGLIGIBLE:
        return "about the same as"
    if ratio >= SEVERALFOLD:
        return f"{number(ratio, int(ratio < 10))} times as much as"
    return f"{percent(ratio - 1)} {'more' if ratio > 1 else 'less'} than"


def _like_for_like(whole: SeriesSummary, parts: list[SeriesSummary]) -> str:
    """The sum against last year. A new shop is not growth in the old ones."""
    totals = [replace(part, measure="total") for part in parts]
    held = [part for part in totals if part.last_year is not None]
    before = sum(part.last_year or 0 for part in held)
    if len(held) == len(parts):
        steps = 1 if whole.measure == "total" else len(whole.ahead["ds"])
        mended = any(part.mended for part in held)
        return f", {_against(whole, before / steps, mended)}"
    now = sum(part.total["forecast"] for part in held)
    if before <= 0 or now < 0:
        return ""
    return (
        f"; for the {len(held):,} with the history to compare, that is "
        f"{_compared(now / before)} in the same period last year"
    )


def _apart(briefs: list[SeriesSummary]) -> str:
    """For series that have no sum: prices, levels, or series on different dates."""
    first = min(briefs, key=lambda summary: summary.ahead["ds"][0])
    last = max(briefs, key=lambda summary: summary.ahead["ds"][-1])
    start = date(first.ahead["ds"][0], first.timeline)
    end = date(last.ahead["ds"][-1], last.timeline)
    when = f"for {end}" if start == end else f"from {start} to {end}"
    text = f"Each of {len(briefs):,} series has its own forecast, {when}"
    held = [(b.figure(b.level)[0], b.last_year) for b in briefs]
    if ups := [now > before for now, before in held if before is not None]:
        text += (
            f"; expect {sum(ups):,} of the {len(ups):,} with the history to compare "
            "to be higher than in the same period last year"
        )
    return f"{text}."
