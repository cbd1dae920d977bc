"""Put an input's slopes in the user's terms: what goes with a change in the input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lib.effects.regression import Estimates
from lib.effects.terms import HALF_LIVES, HINGES, Column, Term, is_flag
from lib.saving import Saved

LOW, HIGH = 0.1, 0.9  # the quantiles that stand for a low value and a high one
CUT = 0.1  # the share that is taken off an input such as a price
STEADY = 0.3  # of its mean: a positive input with less spread is changed by CUT
DIGITS = 3  # significant ones, in the values that are compared


@dataclass(frozen=True)
class Response(Saved):
    """The ``effect`` of one row with an input at ``value`` in place of ``usual``.

    It is the effect at its largest, ``delay`` rows later, and ``error`` is its standard
    error. Both are in logs if the effects multiply. Chapter 13 says why it need not be
    the effect of a cause.
    """

    column: Column
    usual: float
    value: float
    effect: float
    error: float
    delay: int = 0


def responses(
    column: Column, x: np.ndarray, fitted: Sequence[object], estimates: Estimates
) -> list[Response]:
    """For one input, from its terms among those ``fitted``. Two if its effect bends."""
    own = {
        n: t for n, t in enumerate(fitted) if isinstance(t, Term) and t.column == column
    }
    if not own:
        return []
    terms, slopes = own.values(), estimates.slopes[[*own]]
    covariance = estimates.covariance[np.ix_([*own], [*own])]
    low, usual, high = (_rounded(q) for q in np.quantile(x, [LOW, 0.5, HIGH]))
    values = [_rounded(x.max()) if high == usual else high]
    if is_flag(x):
        usual, values = float(x.min()), [float(x.max())]
    elif any(term.shape in HINGES for term in terms):
        values.insert(0, low)
    elif 0 < x.min() <= (1 - CUT) * usual and x.std() < STEADY * x.mean():
        values = [(1 - CUT) * usual]
    found = []
    for value in [value for value in values if value != usual] or [float(x.min())]:
        pulse = np.r_[usual, value, np.full(max(HALF_LIVES), usual)]
        columns = np.column_stack([term.of(pulse) for term in terms])
        changes = columns[1:] - columns[0]
        delay = int(np.abs(changes @ slopes).argmax())
        change = changes[delay]
        effect, error = change @ slopes, np.sqrt(abs(change @ covariance @ change))
        found.append(Response(column, usual, value, float(effect), float(error), delay))
    return found


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")
