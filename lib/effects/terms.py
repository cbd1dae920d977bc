"""The shapes that an input's effect can take. Each is a column of the regression."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from lib.saving import Saved

Column = tuple[str, str]  # an input, and which of its flags if it has several

HINGES = "above", "below"
LAGS = 1, 2, 3  # rows
HALF_LIVES = 1, 3, 10, 30  # rows, of an effect that builds up and fades
ROWS_PER_LAG = 20  # of history, for each row of a lag or a half-life that is tried
KNOTS = 0.1, 0.25, 0.5, 0.75, 0.9  # the quantiles at which an effect may bend
ROWS_PER_BEND = 5  # the fewest on each side of a knot
SMALLEST_SHARE = 0.1  # of the least value seen, that a later one counts as in logs


@dataclass(frozen=True)
class Term(Saved):
    """A function of one input, which reads no later row.

    ``above`` and ``below`` are hinges at the knot ``at``, so an effect can bend.
    ``lag`` is the input ``at`` rows before. ``adstock`` is its exponential mean with a
    half-life of ``at`` rows. ``log`` takes no value below ``at``.

    Examples
    --------
    >>> Term(("Rain", ""), "adstock", 1).of(np.array([0, 8, 0, 0]))
    array([0., 4., 2., 1.])
    """

    column: Column
    shape: Literal["linear", "log", "above", "below", "lag", "adstock"] = "linear"
    at: float = 0

    @property
    def key(self) -> Column:
        """Its name among the slopes."""
        name, part = self.column
        return (
            name,
            part if self.shape == "linear" else f"{part} {self.shape} {self.at}",
        )

    def of(self, x: np.ndarray) -> np.ndarray:
        """Before its first row, ``x`` is taken to have had its first value."""
        match self.shape:
            case "log":
                return np.log(np.maximum(x, self.at))
            case "above":
                return np.maximum(x - self.at, 0)
            case "below":
                return np.minimum(x - self.at, 0)
            case "lag":
                return x[np.maximum(np.arange(len(x)) - int(self.at), 0)]
            case "adstock":
                kept = 0.5 ** (1 / self.at)
                return x[0] + lfilter([1 - kept], [1, -kept], x - x[0])
        return x


def shapes(column: Column, x: np.ndarray) -> list[Term]:
    """The terms, beside the linear one, that an input with these values could have."""
    longest = max(len(x) / ROWS_PER_LAG, 1)
    terms = [Term(column, "lag", lag) for lag in LAGS if lag <= longest]
    terms += [Term(column, "adstock", rows) for rows in HALF_LIVES if rows <= longest]
    if is_flag(x):
        return terms
    if x.min() > 0:
        terms.append(Term(column, "log", float(SMALLEST_SHARE * x.min())))
    for knot in np.unique(np.quantile(x, KNOTS)).tolist():
        if min(np.sum(x < knot), np.sum(x > knot)) >= ROWS_PER_BEND:
            terms += [Term(column, "above", knot), Term(column, "below", knot)]
    return terms


def is_flag(x: np.ndarray) -> bool:
    """Whether it has no more than two values."""
    return bool(((x == x.min()) | (x == x.max())).all())


def values_of(inputs: pd.DataFrame, column: Column) -> np.ndarray:
    """An input's values, or zeros: a flag that is never set has no column."""
    return inputs[column].to_numpy() if column in inputs else np.zeros(len(inputs))
