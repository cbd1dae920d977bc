"""Why to believe a forecast, or not: how past forecasts did, in sentences."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lib.checks import counted
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.evaluation.intervals import inside
from lib.evaluation.series import series_numbers
from lib.evaluation.table import steps
from lib.evaluation.verdicts import Verdict
from lib.study.members import FORECAST
from lib.study.settings import ROUNDING
from lib.study.summary import effects
from lib.study.summary.phrases import (
    FEW,
    NEGLIGIBLE,
    does,
    listed,
    on,
    percent,
    percentage,
    period,
)
from lib.study.summary.rivals import Contest
from lib.study.summary.series import SeriesSummary, held_levels
from lib.study.summary.tables import Tables

TRIALS = "Trial forecasts"
NOT_TESTED = (
    "Accuracy is not tested: the history is too short to try a forecast on, so take "
    "the forecast and its ranges as rough."
)
STOCKS_NOTHING = "always says 0, which misses least but stocks nothing."
ROUGH = (
    "One forecast is little to judge the method by. If the misses stay large from one "
    "update to the next, train it again."
)
COUNTS = "Such misses still count."
NOTHING_NEW = "No date of the earlier forecast has an outcome yet: nothing to score."
SLIGHT = 0.25  # a bias below this share of the average miss is not worth a thought
FEWEST_OUTCOMES = 5  # to quote a coverage from
NARROW = 10  # points of coverage below an interval's name
UNTRIED = 0.2  # of the weight; members with less could not change the findings much
TIE = 100 * NEGLIGIBLE  # in percent


def of_study(
    run: Tables, worth: pd.Series, lead: Contest | None, alone: Contest | None
) -> list[str]:
    """Error, bias, coverage, the inputs and the network ``alone``, in the test."""
    inputs = _inputs(worth, effects.found(run.briefs))
    if not lead:
        return [NOT_TESTED, *inputs]
    first, *rest = _record(run, lead, TRIALS)
    compared = f"The forecasts' misses were {_compared(lead.skill)} that method's"
    lines = [first, f"{compared}, {_judged(lead.verdict, lead.skill)}.", *rest, *inputs]
    return [*lines, _alone(run, alone, "the neural network's")] if alone else lines


def untried(run: Tables) -> list[str]:
    """What the test cannot speak for: members that it lacked, and the later steps."""
    if run.backtest.empty:
        return []
    weights, table = run.weights, run.backtest
    counts = table.groupby("unique_id", sort=False).count()
    tried = counts.reindex(columns=weights.columns, fill_value=0) > 0
    rows = series_numbers(table.drop_duplicates("unique_id"), weights.index)
    lacking = weights.iloc[rows].mask(tried.to_numpy(), 0)
    lines = []
    if (share := lacking.mean().sum()) >= UNTRIED:
        whose = f" for {lacking.any(axis=1).sum():,} of the series" * (len(weights) > 1)
        lines.append(
            f"The trials lacked {listed(lacking.columns[lacking.any()].tolist())}"
            f"{whose}, having less history to go on, so {percent(share)} of the "
            "forecast's blend of methods is untried."
        )
    if (reach := steps(table).max()) < (horizon := run.forecaster.horizon):
        ahead = counted(horizon, period(run.timeline) if run.timeline else "step")
        lines.append(f"The trials looked only {reach:,} of the {ahead} ahead.")
    return lines


def of_member(run: Tables, name: str, alone: Contest | None) -> str:
    """What became of a member of the user's."""
    share = percent(run.weights[name].mean()) if name in run.weights else "none"
    if not alone:
        return f"{name} has {share} of the weight, and was not in the trials."
    return f"{name} has {share} of the weight. {_alone(run, alone, 'its')}"


def of_update(run: Tables, lead: Contest | None) -> list[str]:
    """How the earlier forecast did."""
    return _record(run, lead, "The earlier forecast") if lead else [NOTHING_NEW]


def of_series(summary: SeriesSummary, subject: str) -> list[str]:
    """One series' error beside its best simple method's, its bias and its coverage."""
    own, rest, odd = summary.accuracy, summary.undistorted, summary.distorting
    miss, rival = (_size(own[k], summary) for k in ("MAE", "rival MAE"))
    noun, dates = period(summary.timeline), len(np.unique(summary.past["ds"]))
    text = (
        f"{subject} missed by {miss}{f' per {noun}' * summary.adds_up} on average "
        f"over {counted(dates, noun)}"
        f"{'' if odd.any() else _share(own, summary)}, against {rival} for "
        f"{own['rival']}, the best simple method in hindsight, which "
        f"{does(own['rival'], summary.timeline)}."
    )
    if own["typical"] and not summary.past[own["rival"]].any():
        text += f" Here it {STOCKS_NOTHING}"
    lines = [text, *_distortion(summary)]
    if rest["outcomes"] > 1 and not odd.all():  # one miss has to lean
        lean = "the misses did not lean much either way"
        if abs(rest["bias"]) > max(SLIGHT * rest["MAE"], ROUNDING * rest["typical"]):
            side = "high" if rest["bias"] > 0 else "low"
            bias = _size(rest["bias"], summary)
            lean = f"{subject.lower()} ran too {side}, by {bias} on average"
        lean = f"apart from that, {lean}" if odd.any() else lean
        lines.append(f"{lean[0].upper()}{lean[1:]}.")
    return [*lines, _coverage(summary.past, dates)]


def _size(error: float, summary: SeriesSummary) -> str:
    """An error's size, which is 0 if it is only the computer's rounding."""
    rounding = ROUNDING * summary.undistorted["typical"]
    return summary.gap(abs(error) * (abs(error) > rounding))


def _share(own: Mapping[str, Any], summary: SeriesSummary) -> str:
    if own["MAE"] > ROUNDING * own["typical"] > 0 and summary.measure != "average":
        return f" ({percent(own['MAE'] / own['typical'])} of a typical value)"
    return ""


def _distortion(summary: SeriesSummary) -> list[str]:
    """A sentence, if values that were set aside make up much of the average miss."""
    odd, rest = summary.distorting, summary.undistorted
    if not len(dates := np.unique(summary.past["ds"][odd])):
        return []
    what, them = f"{len(dates):,} values that were", "them"
    if len(dates) == 1:
        what, them = f"the value {on(dates[0], summary.timeline)}, which was", "it"
    text = (
        f"{'All' if odd.all() else 'Much'} of the miss comes from {what} set aside. "
        + COUNTS
    )
    if not odd.all():
        miss, rival = (_size(rest[k], summary) for k in ("MAE", "rival MAE"))
        text += (
            f" Without {them}, the average miss is {miss}{_share(rest, summary)}, and "
            f"that method's is {rival}."
        )
    return [text]


def _record(run: Tables, lead: Contest, subject: str) -> list[str]:
    if len(run.briefs) == 1:
        return of_series(run.briefs[0], subject)
    table, (miss, rival, bias) = run.accuracy, lead.shares
    gap = (table["MAE"] - table["rival MAE"]) / table["typical"].clip(lower=1e-300)
    side = "high" if bias > 0 else "low"
    rows = (
        lead.rows[["y", lead.rival]]
        .ne(0)
        .groupby(lead.rows["unique_id"], sort=False)
        .any()
    )
    zeros = (rows["y"] & ~rows[lead.rival]).sum()
    idle = f" For {zeros:,} of them, that method {STOCKS_NOTHING}" if zeros else ""
    lines = [
        f"{subject} missed by {percentage(miss)} of a typical value, against "
        f"{percentage(rival)} for {lead.rival}, the best simple method in hindsight, "
        f"which {does(lead.rival, run.timeline)}. Those are the middle figures of "
        f"{len(lead.accuracy):,} series: as many did better as did worse.{idle}",
        "Picking the best simple method for each series in hindsight is a harder test: "
        f"the forecast beat it in {(gap < -ROUNDING).sum():,} of {len(table):,} "
        f"series, and lost in {(gap > ROUNDING).sum():,}.",
        f"{subject} ran too {side} in at least half of the series, by "
        f"{percentage(abs(bias))} or more."
        if abs(bias) > max(SLIGHT * miss, ROUNDING)
        else "Over the series, the misses did not lean much either way.",
        _coverage(
            {str(name): run.backtest[name].to_numpy() for name in run.backtest},
            len(run.backtest.drop_duplicates(["unique_id", "ds"])),
        ),
    ]
    if odd := [str(b.name) for b in run.briefs if b.past and b.distorting.any()]:
        lines.append(
            f"For {listed(odd[:FEW], len(odd))}, much of the miss comes from values "
            f"that were set aside. {COUNTS}"
        )
    if untested := len(run.briefs) - len(table):
        verb = "is" if untested == 1 else "are"
        lines.append(
            f"{untested:,} series had no outcome to score and {verb} not tested."
        )
    return lines


def coverage(past: Mapping[str, np.ndarray]) -> dict[float, float]:
    """The percentage of outcomes that fell inside the interval at each level."""
    held = {level: inside(past, FORECAST, level) for level in held_levels(past)}
    return {n: np.nanmean(own) for n, own in held.items() if np.isfinite(own).any()}


def _coverage(past: Mapping[str, np.ndarray], outcomes: int) -> str:
    """Trials overlap, so the rows may be more than the distinct ``outcomes``."""
    held = coverage(past)
    parts = [f"the {n:g}% range {share:.0f}% of the time" for n, share in held.items()]
    text = f"What happened fell inside {listed(parts)}"
    if outcomes < FEWEST_OUTCOMES:
        return f"{text}; {counted(outcomes, 'outcome')} cannot test them."
    if any(share < level - NARROW for level, share in held.items()):
        return f"{text}, so the ranges may be too narrow."
    return f"{text}."


def _compared(skill: float) -> str:
    if abs(skill) < TIE:
        return "about the same as"
    if skill <= -200:
        return "over three times"
    return f"{percent(skill / 100)} {'smaller' if skill > 0 else 'larger'} than"


def _judged(verdict: Verdict, skill: float) -> str:
    """Whether the gap that was quoted, ``skill``, is to be believed."""
    if not verdict.over:
        return "but whether that is luck is not tested, as the history is too short"
    if verdict.outcome == "no evidence":
        return "a gap that could be chance" if abs(skill) >= TIE else "a tie"
    change = "gain" if verdict.skill > 0 else "loss"
    if skill * np.sign(verdict.skill) < TIE:
        how = "over all the series" if verdict.series > 1 else "small as it is,"
        return f"though {how} there was a clear {change} in the period that was tested"
    if verdict.over == "origins":
        return f"a {change} too steady to be chance"
    return (
        f"a clear {change} in the period that was tested, with smaller misses in "
        f"{verdict.won:,} of {verdict.series:,} series; one period cannot show that it "
        "will last"
    )


def _alone(run: Tables, alone: Contest, whose: str) -> str:
    """One member, whose rows and rival need not be those of the forecast."""
    text = (
        f"On its own, {whose} misses were {_compared(alone.skill)} those of "
        f"{alone.rival}"
    )
    if len(alone.rows) < len(run.backtest):
        text += f" on the {counted(len(alone.rows), 'outcome')} that both forecast"
    return f"{text}, {_judged(alone.verdict, alone.skill)}."


def _inputs(worth: pd.Series, clear: Collection[str]) -> list[str]:
    """An effect is measured on the whole history, and its worth on the backtest."""
    lines = []
    for column, gain in worth.items():
        name = "the public holidays" if column == HOLIDAYS else column
        if np.isnan(gain):
            lines.append(f"What it is worth to know {name} is not tested.")
            continue
        text = f"Knowing {name} in advance made next to no difference in the trials"
        if abs(gain) >= TIE:
            effect, side = ("helped", "larger") if gain > 0 else ("hurt", "smaller")
            text = (
                f"Knowing {name} in advance {effect}: without it, the misses would "
                f"have been {percent(gain / 100)} {side}"
            )
        if column in clear and gain < TIE:
            text += (
                ". The history does show an effect, but the trials did not gain by it"
            )
        elif column not in clear and abs(gain) >= TIE:
            text += ". As no clear effect was found, that may be chance"
        lines.append(f"{text}.")
    if worth.drop(HOLIDAYS, errors="ignore").notna().any():
        lines.append(
            "The trials knew the plan exactly. Any part of it that is itself a "
            "forecast, such as the weather, will help less."
        )
    return lines
