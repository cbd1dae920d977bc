"""An entry's place on the ladder, whether its leads are real, and where it errs."""

from dataclasses import dataclass
from functools import cached_property
from textwrap import TextWrapper

import numpy as np
import pandas as pd

from lib.challenge import losses, pictures
from lib.challenge.problem import Period, Problem, when
from lib.challenge.walking import ENTRY, LEVEL
from lib.checks import counted
from lib.evaluation import verdict
from lib.evaluation.intervals import inside
from lib.evaluation.table import bounds
from lib.evaluation.verdicts import Verdict
from lib.study.summary.phrases import listed

fill = TextWrapper(80, break_on_hyphens=False).fill  # a series' name stays whole
WORST = 0.1  # of the forecasts, whose share of the error is given
FEW = 3  # dates or series to name
OUTCOMES = {
    "better": "is better than",
    "draw": "draws with",
    "inconclusive": "cannot be told from",
    "worse": "is worse than",
    "not tested": "has too few forecasts to be tested against",
}


@dataclass(frozen=True, repr=False)
class Result:
    """What ``score`` found. It prints as a few sentences and the ladder.

    ``table`` is a backtest's, with the entry and each rung. ``looks`` is how often the
    final period has been scored, and is 0 for the practice period.
    """

    problem: Problem
    period: Period
    table: pd.DataFrame
    seconds: float
    looks: int = 0

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The ``table``, with absolute errors in place of forecasts."""
        return losses.absolute(self.problem, self.table)

    @cached_property
    def ladder(self) -> pd.DataFrame:
        """The least error first, with the entry's skill and verdict on each rung."""
        return _ranked(self.errors, losses.names(self.problem)[0])

    @cached_property
    def quantile_ladder(self) -> pd.DataFrame | None:
        """The same by the pinball loss, if the entry forecasts quantiles."""
        if bounds(ENTRY, LEVEL)[0] not in self.table:
            return None
        pinball = losses.pinball(self.problem, self.table)
        return _ranked(pinball, losses.names(self.problem)[1])

    @property
    def place(self) -> int:
        """From 1, at the top. A rung with exactly the same error is not above it."""
        errors = self.ladder.iloc[:, 0]
        return 1 + int((errors < errors[ENTRY]).sum())

    @property
    def coverage(self) -> float:
        """The percentage of the outcomes that lay in the entry's 80% interval."""
        return float(inside(self.table, ENTRY, LEVEL).mean())

    def plot(self) -> None:
        """Draw the ladder, with an interval for the gap to each rung."""
        ladders = [
            own for own in (self.ladder, self.quantile_ladder) if own is not None
        ]
        pictures.ladder(self._standing, ladders)

    def plot_errors(self) -> None:
        """Draw the errors by step and through time, and the worst forecast."""
        best = self.ladder.index.drop(ENTRY)[0]
        pictures.errors(self.problem, self.table, self.errors, best)

    def __repr__(self) -> str:
        parts = [f"{self._standing}. {self._scored}", _verdicts(self.ladder)]
        parts = [fill(part) for part in parts] + [_printed(self.ladder)]
        if (quantiles := self.quantile_ladder) is None:
            parts.append("It gave no quantiles, so they were not scored.")
        else:
            held = f"Its {LEVEL}% interval held {self.coverage:.0f}% of the outcomes."
            text = f"{held} By its quantiles, it{_verdicts(quantiles)[2:]}"
            parts += [fill(text), _printed(quantiles)]
        return "\n\n".join([*parts, fill(self._where)])

    @property
    def _standing(self) -> str:
        where = "in practice"
        if self.period == "final":
            where = f"at look {self.looks} of the final period"
        return f"Your entry is in place {self.place} of {len(self.ladder)}, {where}"

    @property
    def _scored(self) -> str:
        dates = self.table["ds"]
        text = (
            f"It forecast {when(dates.min())} to {when(dates.max())} from "
            f"{counted(self.table['cutoff'].nunique(), 'origin')}, in "
            f"{self.seconds:.1f} s of the {self.problem.seconds:g} allowed."
        )
        if self.looks > 1:
            text += (
                f" Only the first of your {self.looks} looks was a fresh test, so "
                "report them all."
            )
        return text

    @property
    def _where(self) -> str:
        own = self.errors[ENTRY]
        if not own.sum():
            return "It made no error at all."
        by_origin = own.groupby(self.errors["cutoff"]).sum().sort_values()[::-1]
        count = max(1, round(WORST * len(by_origin)))
        worst = listed([when(date) for date in by_origin.index[: min(count, FEW)]])
        miss = self.table[ENTRY] - self.table["y"]
        lines = [
            f"The worst {count:,} of its {len(by_origin):,} origins had "
            f"{by_origin.iloc[:count].sum() / own.sum():.0%} of its error"
            f"{', led by' if count > FEW else ':'} {worst}.",
            f"It was too high for {(miss > 0).mean():.0%} of the outcomes, and too low "
            f"for {(miss < 0).mean():.0%}.",
        ]
        if self.problem.is_panel:
            by_series = own.groupby(self.errors["unique_id"]).mean().nlargest(FEW)
            lines.append(f"The hardest series were {listed([*by_series.index])}.")
        return " ".join(lines)


def outcome(found: Verdict) -> str:
    """A verdict in the words of chapter 7."""
    if not found.over:
        return "not tested"
    if found.outcome == "no evidence":
        return "draw" if found.is_draw else "inconclusive"
    return found.outcome


def _ranked(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    means, rows = losses.means(table), {}
    for rung in means.index.drop(ENTRY):
        found = verdict(table, ENTRY, [rung], losses=True)
        rows[rung] = found.skill, found.low, found.high, outcome(found)
    columns = ["your skill %", "low", "high", "you are"]
    return means.to_frame(measure).join(
        pd.DataFrame.from_dict(rows, "index", columns=columns)
    )


def _verdicts(ladder: pd.DataFrame) -> str:
    clauses = [
        f"It {words} {listed(names)}."
        for name, words in OUTCOMES.items()
        if (names := [*ladder.index[ladder["you are"] == name]])
    ]
    return " ".join(clauses)


def _printed(ladder: pd.DataFrame) -> str:
    """With four figures for the losses, and blanks in the entry's own row."""
    places = losses.decimals(ladder.iloc[:, 0])
    shown = ladder.replace([np.inf, -np.inf], np.nan)
    formats = dict.fromkeys(shown.columns[1:4], "{:z.1f}".format)
    formats[shown.columns[0]] = f"{{:,.{places}f}}".format
    widths = {name: len(name) + 2 for name in shown}  # some names are two words
    return shown.to_string(formatters=formats, na_rep="", col_space=widths)
