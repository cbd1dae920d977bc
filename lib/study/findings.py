"""What a run found, as tables."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lib.evaluation import score, score_intervals, verdict
from lib.evaluation.table import model_names, steps
from lib.evaluation.verdicts import Verdict
from lib.study import tables, trust, words
from lib.study.briefs import Brief, briefs
from lib.study.fitted import FittedForecaster
from lib.study.members import NETWORK, is_simple


@dataclass(frozen=True, repr=False)
class Run:
    """What a study and an update both give. It prints as its ``summary``.

    Attributes
    ----------
    history
        ``unique_id``, ``ds`` and ``y``, which is NaN where a row was missing.
    forecast
        ``ds``, ``forecast``, its intervals and each model; ``unique_id`` too, if the
        series have names.
    totals
        The total from ``first`` to ``last`` for each series. With several, rows named
        ``(all series)`` add them up: first over the horizon, then on each date.
    backtest
        Past forecasts beside their outcomes; see :mod:`lib.evaluation.table`.
    repairs
        What was kept out of the fit: its ``kind``, what it ``was``, and is ``now``.
    alerts
        For each series that has any, other things that its reader must know.
    failed
        Why each series with no forecast has none.
    kinds
        For each series: ``ordinary``, ``intermittent``, ``price`` or ``percent``.
    """

    forecaster: FittedForecaster
    history: pd.DataFrame
    forecast: pd.DataFrame
    totals: pd.DataFrame
    backtest: pd.DataFrame
    repairs: pd.DataFrame
    alerts: dict[Hashable, tuple[str, ...]]
    failed: dict[Hashable, str]
    kinds: dict[Hashable, str]
    notes: tuple[str, ...]
    series: pd.Series  # the first, on its timeline, with any gaps filled

    @property
    def recommended(self) -> str:
        """The name of the model whose forecast is in the ``forecast`` column."""
        return self.forecaster.recommended

    @cached_property
    def weights(self) -> pd.DataFrame:
        """Each model's share in each series' forecast."""
        used = {name: own.choice.used for name, own in self.forecaster.series.items()}
        return pd.DataFrame(used.values(), pd.Index(used, tupleize_cols=False)).fillna(
            0
        )

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """For each series in the backtest: its error and bias, and its best rival's."""
        return tables.accuracy(self.backtest, self.forecaster.levels[0])

    @cached_property
    def briefs(self) -> list[Brief]:
        """Each series' part of these tables."""
        return briefs(self)

    @property
    def findings(self) -> list[str]:
        """What the backtest says about accuracy, a sentence each."""
        return list(self.forecaster.findings)

    @property
    def summary(self) -> list[str]:
        """What to expect, what was kept out of the fit, and the ``findings``."""
        return [words.headline(self), *words.cautions(self), *self.findings]

    def __repr__(self) -> str:
        return "\n".join(self.summary)


@dataclass(frozen=True, repr=False)
class Study(Run):
    """The outcome of :func:`lib.study.study`.

    Its ``backtest`` is the later stretch, with weights and intervals that were settled
    before it. ``worth`` gives, for each input, by what percentage the error over both
    stretches would have been higher had that input not been known in advance.
    """

    worth: pd.Series

    @property
    def scores(self) -> pd.DataFrame:
        """The errors of each model that forecast the whole of the later stretch."""
        if self.backtest.empty:
            return pd.DataFrame(columns=["MAE", "RMSE", "skill %"], dtype=float)
        return score(self._complete).drop("forecast")

    @property
    def errors(self) -> pd.DataFrame:
        """Their MAE, by step."""
        table = self._complete
        misses = (
            table[model_names(table)].drop(columns="forecast").sub(table["y"], axis=0)
        )
        return misses.abs().groupby(steps(table)).mean()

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
        return self._against_simple(NETWORK)

    @property
    def _complete(self) -> pd.DataFrame:
        return self.backtest.dropna(axis=1)

    def _against_simple(self, model: str) -> Verdict | None:
        """Series too young for the best rival are left out, or the rest would be
        judged against whichever weak method fits them all."""
        if self.backtest.empty or model not in self.backtest:
            return None
        table = self.backtest.dropna(subset=model)
        simple = [name for name in table if is_simple(name)]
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

    Its ``backtest`` is the earlier forecast, on the dates that now have an outcome.
    """

    @property
    def findings(self) -> list[str]:
        """How the earlier forecast did. The study's are in ``forecaster.findings``."""
        return trust.of_update(self)

    @property
    def scores(self) -> pd.DataFrame:
        """Each model's MAE in the earlier forecast, and how far too high it ran."""
        table = self.backtest
        errors = (
            table[model_names(table)].drop(columns="forecast").sub(table["y"], axis=0)
        )
        return pd.DataFrame({"MAE": errors.abs().mean(), "bias": errors.mean()})
