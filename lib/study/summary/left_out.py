"""Which members a study had to do without, and why."""

import pandas as pd

from lib.study.summary.phrases import listed

NOT_USED = "Not used: "
MOST_REASONS = 10  # to give; the table has them all


def names(left_out: pd.DataFrame, count: int) -> list[str]:
    """One sentence on those that the forecasts of ``count`` series lack, if any."""
    series = (
        left_out[left_out["stage"] == "forecast"].groupby("member", sort=False).size()
    )
    parts = [
        listed(members.index.tolist()) + _for(number, count)
        for number, members in series.groupby(series, sort=False)
    ]
    why = "The notes say why such methods were left out."
    return [f"{NOT_USED}{'; '.join(parts)}. {why}"] if parts else []


def reasons(left_out: pd.DataFrame, count: int) -> list[str]:
    """Two sentences for each reason: whom it left out, and what it was."""
    lines = []
    for (stage, why), rows in left_out.groupby(["stage", "reason"], sort=False):
        members = listed(rows["member"].unique().tolist())
        whose = _for(rows["unique_id"].nunique(), count)
        what = "trials" if stage == "backtest" else stage
        lines.append(f"Left {members} out of the {what}{whose}. {why}")
    if (more := len(lines) - MOST_REASONS) > 0:
        lines[MOST_REASONS:] = [f"Other reasons for leaving a method out: {more:,}."]
    return lines


def _for(number: int, count: int) -> str:
    return f" for {number:,} of the series" if number < count else ""
