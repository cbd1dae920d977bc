"""Set a model against one simple method, on the same rows, for every sentence on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lib.evaluation.series import by_series
from lib.evaluation.table import KEYS
from lib.evaluation.verdicts import Verdict, verdict
from lib.study.settings import ROUNDING


@dataclass(frozen=True)
class Contest:
    """The ``rows`` of a backtest on which ``model`` is compared with its ``rival``."""

    rows: pd.DataFrame
    model: str
    rival: str

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.rows, self.model, [self.rival])

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        return by_series(self.rows, self.model, [self.rival])

    @cached_property
    def shares(self) -> list[float]:
        """The model's error, the rival's, and the bias, as shares of a typical value.

        Each is the median over the series. One that was always zero has no share.
        """
        sized = self.accuracy[self.accuracy["typical"] > 0]
        shares = sized[["MAE", "rival MAE", "bias"]].div(sized["typical"], axis=0)
        return shares.median().fillna(0).tolist()

    @property
    def skill(self) -> float:
        """The percentage by which the first of ``shares`` is below the second."""
        if len(self.accuracy) == 1 and not self.accuracy["typical"].iloc[0]:
            return self.verdict.skill
        own, rival = (share * (share > ROUNDING) for share in self.shares[:2])
        return 100 * (1 - own / rival) if rival else -np.inf if own else 0


def contest(table: pd.DataFrame, model: str, simple: Sequence[str]) -> Contest | None:
    """Against the best of the ``simple`` methods, if the table has any forecast.

    A method counts for a series only if it forecast all of its rows. Series too young
    for the best one are left out, or the rest would be judged against whichever weak
    method fits them all.
    """
    if model not in table or (table := table.dropna(subset=model)).empty:
        return None
    misses = table[[*simple, model]].sub(table["y"], axis=0).abs()
    groups = misses.groupby(table["unique_id"], sort=False)
    errors = groups.mean().where(groups.count().eq(groups.size(), axis=0))
    rivals = errors[list(simple)]
    rivals = rivals.loc[:, rivals.notna().mean() >= 1 / 2]
    shares = (rivals / rivals.add(errors[model], axis=0)).fillna(1 / 2)
    usual, error = shares.where(rivals.notna()).mean(), rivals.mean()
    rival = min(rivals, key=lambda name: (usual[name], error[name]))
    covered = table["unique_id"].isin(rivals[rival].dropna().index)
    return Contest(table.loc[covered, [*KEYS, model, rival]], model, str(rival))
