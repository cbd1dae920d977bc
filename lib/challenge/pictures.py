"""Draw an entry's ladder, and where its errors lie."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lib import plots
from lib.challenge import losses
from lib.challenge.problem import Problem, when
from lib.challenge.walking import ENTRY, LEVEL
from lib.evaluation.table import bounds
from lib.plots.style import BASELINES

OWN, RUNG = plots.NETWORK, BASELINES["persistence"]
MARGIN = 0.2  # of the range of the losses, at each side; a longer bar runs off it


def ladder(title: str, ladders: Sequence[pd.DataFrame]) -> None:
    """A panel for each ladder, with the best at the top."""
    panels = plots.panels(title, len(ladders), height=0.9 + 2.3 * len(ladders))
    for ax, own in zip(panels, ladders, strict=True):
        _rungs(ax, own)
    panels[0].set_title("A lead is real if the rung's bar does not reach your line")


def _rungs(ax: Axes, ladder: pd.DataFrame) -> None:
    """A bar is the 95% interval of the skill, as the rung's loss beside the entry's."""
    means, heights = ladder.iloc[:, 0], np.arange(len(ladder))
    ends = means[ENTRY] / (1 - ladder[["low", "high"]].clip(upper=99.9) / 100)
    ax.hlines(heights, ends["low"], ends["high"], color=RUNG, linewidth=2.5, alpha=0.5)
    ax.axvline(means[ENTRY], color=OWN, linestyle="--")
    for height, (name, mean) in enumerate(means.items()):
        colour, marker = (OWN, "D") if name == ENTRY else (RUNG, "o")
        ax.scatter(mean, height, color=colour, marker=marker, zorder=3)
    left, right = ax.get_xlim()
    room = np.ptp(means) + MARGIN * means.max()
    ax.set_xlim(max(left, means.min() - room, 0), min(right, means.max() + room))
    ax.set_yticks(heights, means.index)
    ax.get_yticklabels()[means.index.get_loc(ENTRY)].set_fontweight("bold")
    ax.set(xlabel=f"{means.name} (lower is better)", ylim=(len(means) - 0.5, -0.5))


def errors(
    problem: Problem, table: pd.DataFrame, errors: pd.DataFrame, rung: str
) -> None:
    """The entry beside one ``rung``: by step, by origin, and at its worst."""
    title = f"Your errors, beside those of the best rung ({rung})"
    by_step, by_origin, worst = plots.panels(title, rows=3, height=7.2)
    dates = problem._rows.index.unique().sort_values()
    steps = dates.get_indexer(table["ds"]) - dates.get_indexer(table["cutoff"])
    keys = [errors["unique_id"], errors["cutoff"]]
    series, origin = errors[ENTRY].groupby(keys).sum().idxmax()
    shown = table[(table["unique_id"] == series) & (table["cutoff"] == origin)]
    ahead = steps[shown.index]
    worst.plot(ahead, shown["y"], ".-", color=plots.ACTUAL, label="Actual")
    for name, colour, line in (rung, RUNG, "--"), (ENTRY, OWN, "-"):
        by_step.plot(errors[name].groupby(steps).mean(), line, color=colour, marker=".")
        by_origin.plot(
            errors[name].groupby(errors["cutoff"]).mean(), line, color=colour
        )
        worst.plot(ahead, shown[name], line, color=colour, label=name)
    if bounds(ENTRY, LEVEL)[0] in table:
        low, high = (shown[end] for end in bounds(ENTRY, LEVEL))
        key = f"Your {LEVEL}% interval"
        worst.fill_between(ahead, low, high, color=OWN, alpha=0.2, lw=0, label=key)
    measure, whose = losses.names(problem)[0], f"{series}, " * problem.is_panel
    by_step.set(title="By step", xlabel="Step", ylabel=measure, ylim=(0, None))
    by_origin.set(title="By origin", ylabel=measure, ylim=(0, None))
    worst.set_title(
        f"Your worst forecast: {whose}from {when(origin)}", parse_math=False
    )
    worst.set_ylabel(problem.unit, parse_math=False, wrap=True)
    worst.set_xlabel("Step")
    for ax in by_step, worst:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    plots.legend(worst)
