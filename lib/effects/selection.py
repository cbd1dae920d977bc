"""Choose the columns of the regression, one at a time."""

import numpy as np
import pandas as pd
from scipy import special

from lib.cleaning.measures import robust_std
from lib.effects.calendar import CALENDAR
from lib.effects.columns import Columns, Terms, sightings
from lib.effects.regression import (
    COLLINEAR,
    CONTROL_PENALTY,
    FALSE_ALARMS,
    HUBER_PASSES,
    MIN_DEGREES_OF_FREEDOM,
    MIN_T_SQUARED,
    TINY,
    huber,
    whitened,
    yearly,
)
from lib.effects.terms import HINGES, Column, Term
from lib.seasons import TOLERANCE, YEAR

MAX_RESIDUAL = 4  # standard deviations, so that one odd row cannot let a column in
MAX_CHOSEN, MAX_AUTOCORRELATION = 40, 0.98
TRIED = 20  # about how many windows around feasts a yearly event was the best of


def choose(
    z: np.ndarray,
    columns: Columns,
    controls: np.ndarray,
    given: list[Column],
    tried: Terms,
    multiply: bool,
) -> tuple[list[Column], float]:
    """The columns to keep, and the autocorrelation of what they leave."""
    terms = {name: term for name, term in tried.items() if isinstance(term, Term)}
    X, every = np.array([*columns.values()]).T, list(columns)
    # Where effects multiply, an elasticity is as likely as a slope. But to have both
    # for one input takes as much evidence as a bend does.
    logs = [n for n in terms if terms[n].shape == "log" and multiply]
    for likely in [*given, *logs], given:
        chosen, rho = _stepwise(z, X, controls, np.array([n in likely for n in every]))
        names = [every[number] for number in chosen]
        if not any(n in names and terms[n].column in names for n in logs):
            break
    # A hinge alone would take the input to do nothing on its other side.
    bent = [terms[n].column for n in names if n in terms and terms[n].shape in HINGES]
    return list(dict.fromkeys([*bent, *names])), rho


def beyond_the_year(
    z: np.ndarray, columns: Columns, controls: np.ndarray, dates: pd.DatetimeIndex
) -> list[Column]:
    """Without any yearly event that only stands in for a peak on fixed dates."""
    most = (dates[-1] - dates[0]).days / YEAR + 1
    once = [n for n, x in columns.items() if n[0] == CALENDAR and sightings(x) <= most]
    if not once:
        return list(columns)
    others = [x for name, x in columns.items() if name not in once]
    controls = np.column_stack([controls, yearly(dates), *others])
    X = np.column_stack([columns[name] for name in once])
    chosen, _ = _stepwise(z, X, controls, np.zeros(len(once), bool), TRIED)
    return [n for n in columns if n not in once or once.index(n) in chosen]


def _stepwise(
    z: np.ndarray,
    X: np.ndarray,
    controls: np.ndarray,
    given: np.ndarray,
    tests: int = 1,
) -> tuple[list[int], float]:
    """The columns of ``X`` that explain ``z``, and the autocorrelation of the rest.

    This is stepwise selection. A column that was ``given`` by the user needs little
    evidence. The many that are only tried must pass Bonferroni's correction, for
    at least so many ``tests``.
    """
    std = X.std(axis=0)
    X = (X - X.mean(axis=0)) / np.where(std > TOLERANCE * np.abs(X).max(0), std, np.inf)
    tame, residuals = _winsorised(z, np.hstack([X[:, given], controls]))
    rho = residuals[1:] @ residuals[:-1] / (residuals @ residuals + TINY)
    rho = float(np.clip(rho, 0, MAX_AUTOCORRELATION))
    rest = _beyond(whitened(np.c_[z, tame, X], rho), whitened(controls, rho))
    tried = np.sum(~given & ((rest[:, 2:] ** 2).sum(axis=0) > COLLINEAR * len(z)))
    spare, rounding = len(z) - controls.shape[1], TOLERANCE * np.abs(z).max()

    def needed(free: int) -> np.ndarray:
        strict = special.stdtrit(free, FALSE_ALARMS / 2 / max(tried, tests)) ** 2
        return np.where(given, MIN_T_SQUARED, strict)

    chosen: list[int] = []
    left = rest
    for free in range(spare - 1, MIN_DEGREES_OF_FREEDOM - 1, -1)[:MAX_CHOSEN]:
        sizes = (left[:, 2:] ** 2).sum(axis=0)
        sizes[sizes <= COLLINEAR * len(z)] = np.inf
        gain, robust = (_t_squared(r, left[:, 2:], sizes, free) for r in left.T[:2])
        passed = np.where(
            given, np.maximum(gain, robust), np.minimum(gain, robust)
        ) > needed(free)
        if not passed.any() or np.abs(left[:, 0]).max() <= rounding:
            break
        # Penalised, as the BIC is.
        likelihood = free * np.log1p(gain / free) - needed(free)
        chosen.append(best := int(np.where(passed, likelihood, -np.inf).argmax()))
        unit = left[:, 2 + best] / np.sqrt(sizes[best])
        left = left - np.outer(unit, unit @ left)

    while len(chosen) > 1:  # drop any column that later ones have made needless
        A = rest[:, 2:][:, chosen]
        inverse = np.linalg.inv(A.T @ A)
        slopes = inverse @ (A.T @ rest[:, 0])
        noise = max(robust_std(rest[:, 0] - A @ slopes), rounding) ** 2
        least = np.maximum(needed(spare - len(chosen))[chosen] / 2, MIN_T_SQUARED)
        margins = slopes**2 / np.diag(inverse) - least * noise
        if margins.min() > 0:
            break
        chosen.pop(int(margins.argmin()))
    return sorted(chosen), rho


def _winsorised(z: np.ndarray, A: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``z`` with its residuals from a robust fit clipped, and those residuals."""
    weights = np.ones(len(z))
    for _ in range(HUBER_PASSES + 1):
        root = np.sqrt(weights)
        residuals = _beyond(z * root, A * root[:, None]) / root
        weights = huber(residuals)
        if weights.min() > 1 / 2:  # none is far out
            break
    limit = MAX_RESIDUAL * robust_std(residuals)
    clipped = residuals.clip(-limit, limit)
    return z - residuals + clipped, clipped


def _t_squared(
    r: np.ndarray, X: np.ndarray, sizes: np.ndarray, free: int
) -> np.ndarray:
    """For the slope of ``r`` on each column, whose sums of squares are ``sizes``."""
    explained = (r @ X) ** 2 / sizes
    return explained * free / np.maximum(r @ r - explained, TOLERANCE * (r @ r) + TINY)


def _beyond(values: np.ndarray, A: np.ndarray) -> np.ndarray:
    """What least squares on the columns of ``A`` leaves of ``values``."""
    normal = A.T @ A + CONTROL_PENALTY * np.eye(A.shape[1])
    return values - A @ np.linalg.solve(normal, A.T @ values)
