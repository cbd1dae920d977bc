"""Weigh the members: start from their priors, and move as far as the evidence goes."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd

from lib.calibration.pooling import pooled_count
from lib.evaluation import diebold_mariano
from lib.evaluation.series import series_means
from lib.evaluation.table import STEP
from lib.study import settings
from lib.study.combination import ORIGIN
from lib.study.members import COMBINATION, FALLBACK, FORECAST
from lib.study.outcomes import Weights, errors


def weigh(
    table: pd.DataFrame,
    series: np.ndarray,
    priors: Sequence[Weights],
    counts: np.ndarray,
    squared: bool,
) -> list[dict[str, float]]:
    """Each series' weights, from its own backtest and that of the others.

    These are exponential weights: each is its prior times exp(-rate × loss), with a
    rate that grows as the square root of the effective number of errors. The loss is
    our own. It is how far a member is behind the best, but a small gap counts for
    little, since a mean of models that are nearly as good usually beats the best one.

    ``series`` numbers each row's series, and ``counts`` are their effective numbers of
    errors.
    """
    members = list(dict.fromkeys(name for own in priors for name in own))
    prior = np.array([[own.get(name, 0) for name in members] for own in priors])
    own = _relative_errors(table, series, members, len(priors), 2 if squared else 1)

    # Each series' own evidence is shrunk towards that of them all.
    total = pooled_count(counts, settings.WEIGHT_CORRELATION)
    seen = counts @ np.isfinite(own)
    pooled = counts @ np.nan_to_num(own) / np.where(seen > 0, seen, 1)
    share = np.minimum(1, np.sqrt(counts / (total or 1)))[:, None]
    relative = pooled + share * np.nan_to_num(own - pooled)

    best = np.where(prior > 0, relative, np.inf).min(axis=1, keepdims=True)
    gap = np.maximum(relative - best, 0)
    loss = gap**2 / (gap + settings.CLOSE)
    weights = prior * np.exp(-settings.LEARNING_RATE * np.sqrt(total) * loss)
    least = settings.SMALLEST_WEIGHT * weights.sum(axis=1, keepdims=True)
    weights[weights < np.minimum(least, weights.max(axis=1, keepdims=True))] = 0
    shares = (weights / weights.sum(axis=1, keepdims=True)).tolist()
    return [{n: x for n, x in zip(members, row, strict=True) if x} for row in shares]


def recommend(table: pd.DataFrame, combination: np.ndarray, has_drift: bool) -> str:
    """For a price's rows: persistence, until drift or the combination beats it."""
    rivals = {"Drift": table["Drift"].to_numpy()} if has_drift else {}
    best, least = FALLBACK, errors(table, table[FALLBACK].to_numpy())
    for name, forecasts in (rivals | {COMBINATION: combination}).items():
        if _beats(table, own := errors(table, forecasts), least):
            best, least = name, own
    return best


def _beats(table: pd.DataFrame, own: np.ndarray, rival: np.ndarray) -> bool:
    sizes = pd.DataFrame({"own": np.abs(own), "rival": np.abs(rival)}, table[ORIGIN])
    sums = sizes.dropna().groupby(level=0).sum()
    if len(sums) < 2:
        return False
    if sums["own"].sum() < settings.DECISIVE * sums["rival"].sum():
        return True
    overlap = ceil(table[STEP].max() / np.median(np.diff(sums.index)))
    return diebold_mariano((sums["own"] - sums["rival"]).to_numpy(), overlap).high < 0


def _relative_errors(
    table: pd.DataFrame, series: np.ndarray, members: list[str], count: int, power: int
) -> np.ndarray:
    """The log of each member's error over the priors' combination's, by series."""
    own = np.abs(errors(table, table.reindex(columns=members).to_numpy(float))) ** power
    usual = np.abs(errors(table, table[[FORECAST]].to_numpy())) ** power
    usual = np.where(np.isnan(own), np.nan, usual)
    typical = series_means(table[["y"]].abs().to_numpy(), series, count)
    tiny = (settings.ROUNDING * typical) ** power + np.finfo(float).tiny
    own, usual = (np.log(series_means(x, series, count) + tiny) for x in (own, usual))
    return (own - usual).clip(-settings.LARGEST_GAP, settings.LARGEST_GAP)
