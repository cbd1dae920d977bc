"""What a run found, as tables."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lib.evaluation import by_horizon, score, score_intervals
from lib.evaluation.table import KEYS, model_names
from lib.evaluation.verdicts import Verdict
from lib.study.members import FORECAST, TRAINED
from lib.study.summary import (
    accuracy,
    effects,
    headline,
    left_out,
    since,
    sums,
    what_if,
)
from lib.study.summary.rivals import Contest, contest
from lib.study.summary.tables import Tables
from lib.study.summary.what_if import Pair


@dataclass(frozen=True, repr=False)
class Run(Tables):
    """A run's ``Tables`` and its sentences (chapter 11). It prints as ``summary``."""

    @property
    def findings(self) -> list[str]:
        """What the backtest says about accuracy, a sentence each."""
        return list(self.forecaster.findings)

    @property
    def summary(self) -> list[str]:
        """What to expect, what to know first, the effects, and the ``findings``."""
        return [
            headline.headline(self),
            *headline.cautions(self),
            *self.comparison,
            *effects.sentences(self, self.briefs, effects.found(self.briefs)),
            *self.findings,
        ]

    @property
    def comparison(self) -> list[str]:
        """For a what-if, the sentences that compare the two plans."""
        return []

    @cached_property
    def effects(self) -> pd.DataFrame:
        """What goes with each ``input`` at ``value`` in place of ``usual``, by series.

        ``part`` names a holiday, or one of an input's texts. The ``effect`` and the
        ends of its 95% interval, ``low`` and ``high``, are ``in_percent`` or else in
        the series' units. It is at its largest ``delay`` rows later. An effect that
        bends has two rows, and an input that showed none has no row.
        """
        return effects.table(self.briefs)

    @cached_property
    def _lead(self) -> Contest | None:
        return self._contest(FORECAST)

    def _contest(self, model: str) -> Contest | None:
        return contest(self.backtest, model, self.baselines)

    def __repr__(self) -> str:
        return "\n".join(self.summary)


@dataclass(frozen=True, repr=False)
class Study(Run):
    """The outcome of :func:`lib.study.study`.

    Chapter 11 makes one.

    Its ``backtest`` is the later stretch, with weights and intervals that were settled
    before it. ``worth`` gives, for each input, by what percentage the error over both
    stretches would have been higher had that input not been known in advance.
    ``left_out`` gives the ``reason`` for each ``member`` that suits a series but is
    missing from its forecast, or from its backtest.
    """

    worth: pd.Series
    left_out: pd.DataFrame

    def judged(self) -> tuple[str, ...]:
        """Work out its ``findings``."""
        table, count = self.left_out, len(self.kinds)
        given = self.forecaster.combination.members
        own = table["member"].isin(given)
        alone = None if self._network in given else self._contest(self._network)
        return (
            *accuracy.of_study(self, self.worth, self._lead, alone),
            *(
                accuracy.of_member(self, name, self._contest(name))
                for name, model in given.items()
                if model
            ),
            *accuracy.untried(self),
            *sums.method(self),
            *left_out.names(table[~own], count),
            *left_out.reasons(table[own], count),
        )

    @property
    def scores(self) -> pd.DataFrame:
        """The errors of each model that forecast the whole of the later stretch."""
        if self.backtest.empty:
            return pd.DataFrame(columns=["MAE", "RMSE", "skill %"], dtype=float)
        return score(self._complete).drop("forecast")

    @property
    def errors(self) -> pd.DataFrame:
        """Their MAE, by step."""
        if self.backtest.empty:
            return pd.DataFrame()
        return by_horizon(self._complete).drop(columns=FORECAST)

    @property
    def coverage(self) -> pd.DataFrame:
        """How the intervals did on the later stretch."""
        levels = self.forecaster.levels if len(self.backtest) else ()
        rows = {f"{n:g}%": score_intervals(self.backtest, n).iloc[0] for n in levels}
        return pd.DataFrame(rows, ["coverage %", "width", "interval score"]).T

    @cached_property
    def lead(self) -> Verdict | None:
        """The forecast against the best simple method. None if there is no backtest."""
        return self._lead.verdict if self._lead else None

    @cached_property
    def verdict(self) -> Verdict | None:
        """The same for the network alone. None if no network was tried."""
        alone = self._contest(self._network)
        return alone.verdict if alone else None

    @property
    def _network(self) -> str:
        return next((name for name in TRAINED if name in self.backtest), TRAINED[0])

    @property
    def _complete(self) -> pd.DataFrame:
        return self.backtest.dropna(axis=1)


@dataclass(frozen=True, repr=False)
class Update(Run):
    """The outcome of :func:`lib.study.update`.

    Chapter 11 makes one.

    Its ``backtest`` is the earlier forecast, on the dates that now have an outcome.

    Attributes
    ----------
    running
        The errors of all the earlier forecasts so far, by series and ``step``. The
        columns are those of ``accuracy``, and the intervals' ``level``.
    what_if
        If only the plan is new: by series and date, the forecast under the ``saved
        plan`` and under the ``new plan``, and their ``difference``. Otherwise empty.
    departures
        Each series, date and ``input`` that departs from the earlier plan.
    """

    running: pd.DataFrame
    what_if: pd.DataFrame
    departures: pd.DataFrame

    @property
    def findings(self) -> list[str]:
        """How earlier forecasts did. The study's are in ``forecaster.findings``."""
        lines = since.of_overall(self, self.overall) + accuracy.of_update(
            self, self._lead
        )
        scored = self.departures.merge(self.backtest[["unique_id", "ds"]])
        if len(scored):
            lines.append(
                "What happened differs from the earlier forecast's plan, in "
                f"{what_if.changes(self, scored)}."
            )
        record = since.of_running(self, self.running)
        return lines + (record or [accuracy.ROUGH] * bool(self._lead))

    @property
    def comparison(self) -> list[str]:
        return what_if.sentences(self, self.plans, self.departures)

    @cached_property
    def plans(self) -> dict[Hashable, Pair]:
        """The rows of ``what_if`` beside each of ``briefs``, and beside their sum."""
        return what_if.pairs(self, self.what_if)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """By date, the earlier ``forecast`` and the outcome ``y`` of ``(all series)``.

        Both are sums over the ``series`` that have an outcome on that date.
        """
        return since.overall(self)

    @property
    def scores(self) -> pd.DataFrame:
        """Each model's MAE in the earlier forecast, and how far too high it ran."""
        table, metrics = self.backtest, ["MAE", "bias"]
        names = [name for name in model_names(table) if name != FORECAST]
        own = (table[[*KEYS, name]].dropna() for name in names)
        rows = {
            n: score(t, metrics).iloc[0]
            for n, t in zip(names, own, strict=True)
            if len(t)
        }
        return pd.DataFrame(rows, metrics, dtype=float).T
