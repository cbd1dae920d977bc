"""What a run found, as tables."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lib.evaluation import by_horizon, score, score_intervals, verdict
from lib.evaluation.table import KEYS, model_names
from lib.evaluation.verdicts import Verdict
from lib.study.members import FORECAST, TRAINED
from lib.study.summary import accuracy, headline, left_out, sums
from lib.study.summary.tables import Tables


@dataclass(frozen=True, repr=False)
class Run(Tables):
    """A run's ``Tables`` and its sentences (chapter 11). It prints as ``summary``."""

    @property
    def findings(self) -> list[str]:
        """What the backtest says about accuracy, a sentence each."""
        return list(self.forecaster.findings)

    @property
    def summary(self) -> list[str]:
        """What to expect, what was kept out of the fit, and the ``findings``."""
        return [headline.headline(self), *headline.cautions(self), *self.findings]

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
        own, network = table["member"].isin(given), self._network not in given
        return (
            *accuracy.of_study(
                self, self.worth, self.lead, self.verdict if network else None
            ),
            *(
                accuracy.of_member(
                    name, self.weights.get(name), self._against_simple(name)
                )
                for name, model in given.items()
                if model
            ),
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
        return self._against_simple("forecast")

    @cached_property
    def verdict(self) -> Verdict | None:
        """The same for the network alone. None if no network was tried."""
        return self._against_simple(self._network)

    @property
    def _network(self) -> str:
        return next((name for name in TRAINED if name in self.backtest), TRAINED[0])

    @property
    def _complete(self) -> pd.DataFrame:
        return self.backtest.dropna(axis=1)

    def _against_simple(self, model: str) -> Verdict | None:
        """Series too young for the best rival are left out, or the rest would be
        judged against whichever weak method fits them all."""
        if self.backtest.empty or model not in self.backtest:
            return None
        table = self.backtest.dropna(subset=model)
        simple = self.baselines
        misses = table[[*simple, model]].sub(table["y"], axis=0).abs()
        by_series = misses.groupby(table["unique_id"], sort=False).mean()
        shares = by_series[simple] / by_series[simple].add(by_series[model], axis=0)
        usual = shares.fillna(0.5).where(by_series[simple].notna()).mean()
        rival = usual[by_series[simple].notna().mean() >= 0.5].idxmin()
        table = table.dropna(subset=rival).dropna(axis=1)
        return verdict(table, model, [name for name in simple if name in table])


@dataclass(frozen=True, repr=False)
class Update(Run):
    """The outcome of :func:`lib.study.update`.

    Chapter 11 makes one.

    Its ``backtest`` is the earlier forecast, on the dates that now have an outcome.
    """

    @property
    def findings(self) -> list[str]:
        """How the earlier forecast did. The study's are in ``forecaster.findings``."""
        return accuracy.of_update(self)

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
        return pd.DataFrame(rows, metrics, names, float).T
