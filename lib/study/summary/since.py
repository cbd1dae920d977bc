"""What an update adds to the scores: the chain's outcome, and the running record."""

import numpy as np
import pandas as pd

from lib.checks import counted
from lib.evaluation.table import STEP
from lib.study.summary.accuracy import FEWEST_OUTCOMES
from lib.study.summary.phrases import NEGLIGIBLE, dates, percent, percentage, period
from lib.study.summary.tables import Tables

MEANS = ["typical", "MAE", "rival MAE"]


def overall(run: Tables) -> pd.DataFrame:
    """On each date, the sum over the series of ``(all series)`` with an outcome."""
    names = [part.name for part in run.summed[1]]
    groups = run.backtest[run.backtest["unique_id"].isin(names)].groupby("ds")
    sums = groups[["forecast", "y"]].sum()
    return groups.size().to_frame("series").join(sums).reset_index()


def of_overall(run: Tables, table: pd.DataFrame) -> list[str]:
    """The earlier forecast of the sum, beside its outcome."""
    whole, parts = run.summed
    if whole is None or table.empty:
        return []
    when = dates(table["ds"].to_numpy(), whole.timeline)
    which = f"the {len(parts):,} {run.addends} together"
    if (table["series"] < len(parts)).any():
        which = "the series together, leaving out any figure that has not come in"
    forecast, y = table["forecast"].sum(), table["y"].sum()
    text = (
        f"For {which}, the earlier forecast came to {whole.text(forecast)} {when}, and "
        f"the actual figure was {whole.text(y)}"
    )
    if y > 0 and forecast >= 0 and abs(forecast / y - 1) >= NEGLIGIBLE:
        side = "high" if forecast > y else "low"
        text += f": the forecast was {percent(forecast / y - 1)} too {side}"
    odd = whole.history["ds"][list(whole.odd)]
    if np.isin(odd, table["ds"]).any():
        text += ". The actual figure includes a value that was set aside"
    return [f"{text}."]


def by_step(run: Tables, running: pd.DataFrame) -> list[list[str]]:
    """A row for each step: its outcomes, the two misses, and the share in range.

    There are none until the running record holds more than this run's backtest.
    """
    if running["outcomes"].sum() <= len(run.backtest):
        return []
    noun, groups = period(run.briefs[0].timeline), running.groupby(STEP)
    return [
        [counted(int(own[STEP].iloc[0]), noun), *_figures(run, own)]
        for _, own in groups
    ]


def rival(run: Tables, running: pd.DataFrame) -> str:
    """The name of what the running record compares with."""
    if len(run.briefs) == 1:
        return str(running["rival"].iloc[0])
    return "each series' own best simple method"


def of_running(run: Tables, running: pd.DataFrame) -> list[str]:
    """The misses of all the earlier forecasts, and how they grow with the step."""
    if not (rows := by_step(run, running)):
        return []
    count, miss, other, inside = _figures(run, running)
    unit = "" if len(run.briefs) == 1 else " of a typical value"
    where = "on average" if len(run.briefs) == 1 else "in the middle series"
    text = (
        f"Over every update so far ({count} outcomes), the forecasts missed by {miss}"
        f"{unit} {where}, against {other} for {rival(run, running)}."
    )
    if len(rows) > 1:
        first, last = rows[0], rows[-1]
        text += (
            f" Looking {first[0]} ahead they missed by {first[2]}, and looking "
            f"{last[0]} ahead by {last[2]}."
        )
    if running["outcomes"].sum() >= FEWEST_OUTCOMES:
        level = np.average(running["level"], weights=running["outcomes"])
        text += f" Ranges meant to hold {level:.0f}% of the outcomes held {inside}."
    return [text]


def _figures(run: Tables, rows: pd.DataFrame) -> list[str]:
    """Of many series, the misses are the median of their shares of a typical value."""
    counts = rows["outcomes"]
    sums = rows[MEANS].mul(counts, axis=0).groupby(rows["unique_id"], sort=False).sum()
    if len(run.briefs) == 1:
        misses = [run.briefs[0].gap(sums[n].sum() / counts.sum()) for n in MEANS[1:]]
    else:
        sums = sums[sums["typical"] > 0]
        shares = [(sums[name] / sums["typical"]).median() for name in MEANS[1:]]
        misses = [percentage(share if len(sums) else 0) for share in shares]
    inside = np.average(rows["coverage %"], weights=counts)
    return [f"{counts.sum():,}", *misses, f"{inside:.0f}%"]
