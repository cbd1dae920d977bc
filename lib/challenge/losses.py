"""Turn a table of forecasts into one of losses, which ``verdict`` can compare."""

import numpy as np
import pandas as pd

from lib.challenge.problem import Problem
from lib.challenge.walking import LEVEL, QUANTILES
from lib.evaluation.table import KEYS, bounds, model_names


def absolute(problem: Problem, table: pd.DataFrame) -> pd.DataFrame:
    """Each model's absolute errors. A panel's are scaled as for MASE."""
    losses = table[model_names(table)].sub(table["y"], axis=0).abs()
    return _scaled(problem, table, losses)


def pinball(problem: Problem, table: pd.DataFrame) -> pd.DataFrame:
    """The mean over the three quantiles, for each model that has them."""
    losses, p = pd.DataFrame(index=table.index), np.array(QUANTILES)
    for name in model_names(table):
        low, high = bounds(name, LEVEL)
        if low in table:
            miss = table[["y"]].to_numpy() - table[[low, name, high]].to_numpy()
            losses[name] = np.maximum(p * miss, (p - 1) * miss).mean(axis=1)
    return _scaled(problem, table, losses)


def means(losses: pd.DataFrame) -> pd.Series:
    """Each model's mean loss, the least first."""
    return losses.drop(columns=KEYS).mean().sort_values(kind="stable")


def decimals(means: pd.Series) -> int:
    """How many to print, for a typical one to have four figures."""
    size = np.nan_to_num(means.dropna().astype(float).median()) or 1
    return max(0, 3 - int(np.floor(np.log10(size))))


def names(problem: Problem) -> tuple[str, str]:
    """What the means of the absolute and the pinball losses are called."""
    if problem.is_panel:
        return "MASE", "Scaled pinball loss"
    return "MAE", "Pinball loss"


def _scaled(
    problem: Problem, table: pd.DataFrame, losses: pd.DataFrame
) -> pd.DataFrame:
    if problem.is_panel:
        losses = losses.div(table["unique_id"].map(problem._scales), axis=0)
    return table[KEYS].join(losses)
