"""Read a backtest's table as it stood on the day of one fit."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from lib.ensemble import weighted_mean
from lib.evaluation.series import series_numbers
from lib.evaluation.table import STEP
from lib.study import settings
from lib.study.batches import Batch
from lib.study.combination import CEILING, FLOOR, ORIGIN, Histories
from lib.study.members import FALLBACK

Weights = Mapping[str, float]


def capped(table: pd.DataFrame, batch: Batch) -> pd.DataFrame:
    """With a ceiling only for the series that are percentages."""
    shares = [name for name, ready in batch.items() if ready.percent]
    ceiling = table[CEILING].where(series_numbers(table, shares) >= 0, np.inf)
    return table.assign(**{CEILING: ceiling})


def observed(table: pd.DataFrame, trained_on: Histories, batch: Batch) -> pd.DataFrame:
    """The rows whose outcome a fit had seen. A gap or an unfinished period is none."""
    scored = []
    for name, history in trained_on.items():
        own = ~batch[name].filled.to_numpy()
        own[history.rows[0] + 1 :] = False
        own[[r.row for r in history.repairs if r.kind == "unfinished"]] = False
        scored.append(own)
    series = series_numbers(table, trained_on)
    starts = np.cumsum([0, *map(len, scored)])
    targets = (table[ORIGIN] + table[STEP]).to_numpy(int)
    rows = np.where(series < 0, -1, starts[series] + targets)
    return table[np.concatenate([*scored, [False]])[rows]]


def from_fit_on(table: pd.DataFrame, trained_on: Histories) -> pd.DataFrame:
    """The rows whose origin is that of a fit, or later."""
    first = np.array([*(history.rows[0] for history in trained_on.values()), np.inf])
    return table[table[ORIGIN] >= first[series_numbers(table, trained_on)]]


def foreseeable(table: pd.DataFrame, trained_on: Histories) -> pd.DataFrame:
    """The rows to weigh and calibrate on: no likely typo, and no step across a shift.

    No model could foresee those. They are still scored in the test.
    """
    series, origins = series_numbers(table, trained_on), table[ORIGIN].to_numpy()
    targets, kept = origins + table[STEP].to_numpy(), np.ones(len(table), bool)
    for number, history in enumerate(trained_on.values()):
        own = history.vintages[0]
        for repair in history.repairs:
            if repair.kind == "shift":
                before = origins < repair.row + settings.SETTLING
                kept &= ~((series == number) & before & (targets >= repair.row))
            elif own.with_outliers[repair.row] == own.adjusted[repair.row]:
                kept &= (series != number) | (targets != repair.row)
    return table[kept]


def combined(table: pd.DataFrame, weights: Mapping[Hashable, Weights]) -> np.ndarray:
    """Each row's forecast, under its series' weights. If all fail, persistence's."""
    members = list(dict.fromkeys(m for own in weights.values() for m in own))
    shares = np.array([[own.get(m, 0) for m in members] for own in weights.values()])
    forecasts = table.reindex(columns=members).to_numpy(float)
    mean = weighted_mean(forecasts, shares[series_numbers(table, weights)])
    return np.where(np.isnan(mean), table[FALLBACK], mean)


def bounded(table: pd.DataFrame, forecasts: np.ndarray) -> np.ndarray:
    """``forecasts``, with a row for each of the table's, between floor and ceiling."""
    return forecasts.T.clip(table[FLOOR].to_numpy(), table[CEILING].to_numpy()).T


def errors(table: pd.DataFrame, forecasts: np.ndarray) -> np.ndarray:
    return (table["y"].to_numpy() - bounded(table, forecasts).T).T
