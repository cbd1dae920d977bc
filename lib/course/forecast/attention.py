"""Which of many series need a look, and why."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from lib.study.findings import Run
from lib.study.summary import surprises
from lib.study.summary.accuracy import coverage
from lib.study.summary.headline import REPAIRS
from lib.study.summary.phrases import date, percent
from lib.study.summary.series import SeriesSummary

RECENT = 12  # rows, or the horizon if that is longer
WORSE = 1.25  # times the rival's error; it is picked in hindsight, so often a bit ahead
ONE_SIDED = 0.75  # of the average miss, as bias
MATTERS = 0.05  # of a typical value
NARROW = 25  # points of coverage below an interval's name
FAR = 0.25  # of last year's figure
FEWEST_OUTCOMES = 4  # to judge a record by


def reasons(run: Run) -> dict[Hashable, list[str]]:
    """A few words for each reason. Failures come first, then surprises."""
    ends = Counter((b.timeline, b.history["ds"][-1]) for b in run.briefs)
    usual = {line: end for (line, end), _ in reversed(ends.most_common())}
    far = {
        name: [f"far {own.side} the earlier forecast"]
        for name, own in surprises.found(run).items()
    }
    found = {
        summary.name: [
            *far.get(summary.name, []),
            *_of_data(summary, usual[summary.timeline]),
            *(["has a note"] if summary.name in run.alerts else []),
            *(_of_record(summary) if len(run.backtest) else []),
            *_of_change(summary),
        ]
        for summary in run.briefs
    }
    ranked = sorted(found.items(), key=lambda item: -len(item[1]))
    return {name: ["no forecast"] for name in run.failed} | far | dict(ranked)


def _of_data(summary: SeriesSummary, usual_end: np.datetime64) -> list[str]:
    dates = summary.history["ds"][-max(RECENT, len(summary.ahead["ds"])) :]
    kinds = dict.fromkeys(r.kind for r in summary.repairs if r.ds >= dates[0])
    found = [f"recent {REPAIRS[kind][0]}" for kind in kinds]
    if dates[-1] < usual_end:
        found.append(f"ended early ({date(dates[-1], summary.timeline)})")
    return found


def _of_record(summary: SeriesSummary) -> list[str]:
    if not summary.accuracy:
        return ["not tested"]
    own = summary.undistorted
    found = ["unusual values swell its miss"] if summary.distorting.any() else []
    enough = own["outcomes"] >= FEWEST_OUTCOMES
    if enough and own["MAE"] > WORSE * own["rival MAE"] + 0.01 * own["typical"]:
        found.append("a simple method did better")
    if enough and abs(own["bias"]) > max(
        ONE_SIDED * own["MAE"], MATTERS * own["typical"]
    ):
        found.append(f"forecasts ran too {'high' if own['bias'] > 0 else 'low'}")
    if enough and any(held < n - NARROW for n, held in coverage(summary.past).items()):
        found.append("ranges too narrow")
    return found


def _of_change(summary: SeriesSummary) -> list[str]:
    change = summary.change
    if change is None or abs(change) <= FAR:
        return []
    return [f"{percent(change)} {'above' if change > 0 else 'below'} last year"]
