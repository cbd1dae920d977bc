"""Fit every member three times: for two stretches of backtest, and for the forecast.

Series that share a timeline and a last date form a *batch*. They share their origins,
so models that learn from them all cannot see one's future in another.
"""

import warnings
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from lib.data import Prepared
from lib.errors import InputError
from lib.seasons import YearShape
from lib.study.adjusting import UNSUITED, Adjustment, Outlook
from lib.study.members import NETWORK, Member, out_of_step, own_members, shared_members
from lib.study.workers import Job, Workers, run

Batch = dict[Hashable, Prepared]
EARLIER, LATER, FINAL = range(3)
LARGEST_BATCH = 2000  # series
MOST_ROWS = 50_000  # of each series
FEWEST_ROWS = 4  # before an origin of the backtest
WORTH_A_NETWORK = 100  # series, in any batch but the largest


@dataclass(frozen=True)
class Round:
    """One fit to one series, and each member's forecasts from the origins after it."""

    adjustment: Adjustment
    members: dict[str, Member]
    outlook: Outlook
    forecasts: dict[str, np.ndarray]  # (origins, steps), in plain units
    priors: dict[str, float]

    def joined(self, name: str, member: Member, forecasts: np.ndarray) -> "Round":
        """The same with one more member's forecasts, if it has made any."""
        if np.isnan(forecasts).all():
            return self
        return replace(
            self,
            forecasts=self.forecasts | {name: forecasts},
            priors=self.priors | {name: member.prior},
        )


Rounds = dict[int, Round]  # by EARLIER, LATER and FINAL; a young series lacks some


def latest(ready: Prepared) -> Prepared:
    """The series' latest rows, if it has more than are worth learning from."""
    if not (first := max(len(ready.series) - MOST_ROWS, 0)):
        return ready
    parts = {
        name: getattr(ready, name)[first:] for name in ("series", "filled", "inputs")
    }
    return replace(ready, **parts)


def batches(series: Mapping[Hashable, Prepared]) -> list[Batch]:
    """The series in batches, largest first."""
    groups: dict[tuple, list[Hashable]] = {}
    for name, ready in series.items():
        groups.setdefault((ready.timeline, ready.series.index[-1]), []).append(name)
    found = []
    for names in sorted(groups.values(), key=len, reverse=True):
        size = -(-len(names) // -(-len(names) // LARGEST_BATCH))
        found += [names[first : first + size] for first in range(0, len(names), size)]
    return [{name: series[name] for name in names} for names in found]


def origins(batch: Batch, horizon: int, series: int) -> list[pd.DatetimeIndex]:
    """The dates to forecast from, in each round. A stretch is a fifth of the rows.

    The more ``series`` there are in the run, the fewer origins each one gets.
    """
    longest = max(batch.values(), key=lambda ready: len(ready.series))
    dates = longest.series.index
    rows = int(np.median([len(ready.series) for ready in batch.values()]))
    length = max(rows // 5, min(horizon, rows // 4))
    count = int(np.clip(200 // series, 4, 100))
    stride = out_of_step(max(1, -(-length // count)), longest.timeline.seasons)
    later = np.arange(len(dates) - 1 - length, len(dates) - 1, stride)
    return [dates[later - length], dates[later], dates[-1:]]


def replay(
    groups: list[Batch],
    horizon: int,
    as_is: bool,
    workers: Workers,
    progress: Callable[[str], None],
) -> tuple[dict[Hashable, Rounds], list[dict[str, Member]], dict[Hashable, str]]:
    """Each series' rounds, each batch's final shared members, and what failed."""
    names, calls = [name for batch in groups for name in batch], []
    for batch in groups:
        dates = origins(batch, horizon, len(names))
        elders = [_elders(batch, own[0]) if len(own) else None for own in dates]
        settings = dates, elders, horizon, as_is
        calls += [partial(_own_rounds, ready, *settings) for ready in batch.values()]
    size = int(np.clip(len(calls) // 100, 1, 50))
    jobs = [Job(calls[first : first + size]) for first in range(0, len(calls), size)]
    results = run(workers, jobs, "Fitting each series' own models", progress)
    found = dict(zip(names, results, strict=True))
    failed = {name: why for name, why in found.items() if isinstance(why, str)}
    rounds = {name: own for name, own in found.items() if name not in failed}

    places, jobs = [], []
    for number, batch in enumerate(groups):
        timeline = next(iter(batch.values())).timeline
        for stage, dates in enumerate(origins(batch, horizon, len(names))):
            outlooks = {
                name: rounds[name][stage].outlook
                for name in batch
                if stage in rounds.get(name, ())
                and rounds[name][stage].outlook.traits.kind != "intermittent"
            }
            teach = [
                name
                for name, outlook in outlooks.items()
                if batch[name].series.index[outlook.rows[0]] == dates[0]
            ]
            lengths = [outlooks[name].rows[0] + 1 for name in teach]
            members = shared_members(timeline, lengths, horizon) if teach else {}
            if number and len(batch) < WORTH_A_NETWORK:  # such as products that ended
                members = {n: m for n, m in members.items() if n == "Ridge"}
            for name, member in members.items():
                places.append((number, stage, name))
                call = partial(_shared_round, member, outlooks, teach, horizon)
                jobs.append(Job([call], stays=name == NETWORK))
    shared: list[dict[str, Member]] = [{} for _ in groups]
    results = run(workers, jobs, "Fitting the shared models", progress)
    for (number, stage, name), (member, forecasts) in zip(places, results, strict=True):
        for series, own in forecasts.items():
            rounds[series][stage] = rounds[series][stage].joined(name, member, own)
        if stage == FINAL and forecasts:
            shared[number][name] = member
    return rounds, shared, failed


def run_members(
    adjustment: Adjustment, members: Mapping[str, Member], outlook: Outlook
) -> Round:
    """The forecasts of members that have been fitted."""
    result = Round(adjustment, dict(members), outlook, {}, {})
    for name, member in members.items():
        forecasts = outlook.forecast(member.model, member.form)
        result = result.joined(name, member, forecasts)
    return result


def _own_rounds(
    ready: Prepared,
    dates: list[pd.DatetimeIndex],
    elders: list[YearShape | None],
    horizon: int,
    as_is: bool,
) -> Rounds | str:
    """One series' rounds with the members that are its alone, or why it has none."""
    rounds, index = {}, ready.series.index
    for stage, own in enumerate(dates):
        rows = index.get_indexer(own)
        if stage != FINAL:  # a young series joins in once it is half grown
            rows = rows[rows + 1 >= max(FEWEST_ROWS, len(index) / 2)]
        if not len(rows):
            continue
        try:
            adjustment = Adjustment.fit(ready, rows[0], as_is, elders[stage])
            outlook = adjustment.outlook(ready, rows, horizon)
        except (ArithmeticError, ValueError) as error:
            return f"Its values could not be modelled ({error})."
        members = own_members(outlook, ready.timeline)
        fitted = {
            name: member
            for name, member in members.items()
            if _fits(member, outlook.history(member.form), horizon)
        }
        rounds[stage] = run_members(adjustment, fitted, outlook)
        if stage != FINAL:
            rounds[stage] = replace(rounds[stage], members={})
    return rounds


def _shared_round(
    member: Member,
    outlooks: dict[Hashable, Outlook],
    teach: list[Hashable],
    horizon: int,
) -> tuple[Member, dict[Hashable, np.ndarray]]:
    histories = {name: outlooks[name].history(member.form) for name in teach}
    with warnings.catch_warnings(action="ignore"):
        try:
            member.model.fit(histories, horizon)
        except InputError:  # such as too few windows that vary
            return member, {}
        member.model.ends = {}  # they all end together, so it need not remember them
        return member, {
            name: outlook.forecast(member.model, member.form)
            for name, outlook in outlooks.items()
        }


def _fits(member: Member, history: pd.DataFrame, horizon: int) -> bool:
    """Fit the member. One that cannot be fitted is left out, and the rest carry on."""
    try:
        member.model.fit(history, horizon)
    except UNSUITED:
        return False
    return True


def _elders(batch: Batch, until: pd.Timestamp) -> YearShape | None:
    """The usual yearly shape of a batch's older series, if a young one needs it."""
    pasts = [ready.series.loc[:until] for ready in batch.values()]
    pasts = [y for y in pasts if len(y) and y.min() > 0]
    old = [y for y in pasts if (y.index[-1] - y.index[0]).days >= 690]
    if not 0 < len(old) < len(pasts):
        return None
    shapes = [YearShape.fit(np.log(y)).by_day for y in old[:: 1 + len(old) // 100]]
    return YearShape(np.median(shapes, axis=0))
