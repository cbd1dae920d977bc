"""A robust regression with autocorrelated errors, and its control variables."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lib.seasons import TOLERANCE, YEAR, day_number

MAX_LOG_EFFECT = 5  # a factor of about 150, either way, so that exp stays in bounds

# The trend's knots are at least this far apart, so that it cannot follow an effect.
KNOT_CYCLES, KNOT_MONTHS, KNOT_ROWS = 3, 2, 12
MAX_PIECES, MAX_SEASON = 150, 400  # each piece and position is a column, and costs time
MONTH = 30  # days


def controls(dates: pd.DatetimeIndex, season: int) -> np.ndarray:
    """Control variables: a piecewise linear trend, and seasonal dummies."""
    count, rows = len(dates), np.arange(len(dates))
    per_month = count / max((dates[-1] - dates[0]).days / MONTH, 1)
    spacing = max(
        KNOT_CYCLES * season, KNOT_MONTHS * per_month, KNOT_ROWS, count / MAX_PIECES
    )
    knots = np.linspace(0, count, max(1, round(count / spacing)) + 1)
    trend = np.maximum(0, 1 - np.abs(rows[:, None] - knots) / knots[1])
    season = season if count >= 2 * season and season <= MAX_SEASON else 1
    return np.hstack([trend, rows[:, None] % season == np.arange(1, season)])


YEAR_PIECES = 36  # of ten days, which is less than a feast such as Eid moves in a year


def yearly(dates: pd.DatetimeIndex) -> np.ndarray:
    """More control variables: a piecewise linear shape that is the same every year."""
    places = day_number(dates) % YEAR * YEAR_PIECES / YEAR
    gaps = np.abs(places[:, None] - np.arange(YEAR_PIECES))
    shapes = np.maximum(0, 1 - np.minimum(gaps, YEAR_PIECES - gaps))
    return shapes[:, shapes.any(axis=0)]


MIN_DEGREES_OF_FREEDOM = 3  # rows beyond the columns, to estimate the noise from
COLLINEAR = 1e-6  # a column this near the span of earlier ones only repeats them
# Ridge penalties. The controls' is the smaller, so they keep what an input duplicates.
INPUT_PENALTY, CONTROL_PENALTY = 1e-3, 1e-7
MIN_T_SQUARED = 3  # a slope is multiplied by max(0, 1 − this / t²)
FALSE_ALARMS = 0.02  # the chance that any of the columns that are only tried gets in
TINY = 1e-300  # so that a slope of zero does not divide by zero


def huber(residuals: np.ndarray) -> np.ndarray:
    """Weights that fall from 1 for the residuals that are far out."""
    size = np.abs(residuals)
    limit = HUBER_LIMIT * np.median(size) + MIN_HUBER_LIMIT
    return limit / np.maximum(size, limit)


def whitened(values: np.ndarray, rho: float) -> np.ndarray:
    """The Prais-Winsten transform, after which AR(1) errors are independent."""
    return np.concatenate(
        [np.sqrt(1 - rho**2) * values[:1], values[1:] - rho * values[:-1]]
    )


class Estimates(NamedTuple):
    """A regression's slopes, their covariance, and the slopes to forecast with."""

    slopes: np.ndarray
    covariance: np.ndarray
    shrunk: np.ndarray


def estimate(
    y: np.ndarray,
    X: np.ndarray,
    controls: np.ndarray,
    multiply: bool,
    groups: Sequence[Hashable],
    rho: float = 0,
) -> Estimates:
    """Each group of slopes is shrunk, the more so the smaller its F statistic."""
    std, width = X.std(axis=0), X.shape[1]
    used = std > TOLERANCE * np.abs(X).max(axis=0)
    A = np.hstack([(X - X.mean(axis=0))[:, used] / std[used], controls])
    found = Estimates(np.zeros(width), np.zeros((width, width)), np.zeros(width))
    count = used.sum()
    if not count or len(y) < A.shape[1] + MIN_DEGREES_OF_FREEDOM:
        return found
    # Collinear columns inflate each other's standard errors. So only the first is kept.
    collinear = np.abs(np.diag(np.linalg.qr(A[:, :count], "r"))) < COLLINEAR
    used[used], count = ~collinear, count - collinear.sum()
    A = np.delete(A, np.flatnonzero(collinear), axis=1)
    penalties = np.where(np.arange(A.shape[1]) < count, INPUT_PENALTY, CONTROL_PENALTY)
    slopes, covariance = _irls(y, A, np.diag(penalties), multiply, rho)
    slopes, covariance = slopes[:count], covariance[:count, :count]
    found.slopes[used] = slopes / std[used]
    found.covariance[np.ix_(used, used)] = covariance / np.outer(std[used], std[used])
    for group in dict.fromkeys(groups):
        member = np.array([own == group for own in groups])
        if (own := member[used]).any():
            inverse = np.linalg.pinv(covariance[np.ix_(own, own)])
            f = (
                slopes[own] @ inverse @ slopes[own] / own.sum()
                if inverse.any()
                else np.inf
            )
            shrinkage = max(0, 1 - MIN_T_SQUARED / max(f, TINY))
            found.shrunk[member] = shrinkage * found.slopes[member]
    return found


def logged(y: np.ndarray) -> np.ndarray:
    """Logs, but of half the mean more if there are zeros."""
    return np.log(y if y.min() > 0 else y + y.mean() / 2)


HUBER_PASSES, POISSON_PASSES = 3, 8  # in place of a test of convergence
HUBER_LIMIT = 4  # times the median absolute residual: a larger one gets less weight
MIN_HUBER_LIMIT = 1e-12  # so that a perfect fit does not divide by zero


def _irls(
    y: np.ndarray, A: np.ndarray, penalty: np.ndarray, multiply: bool, rho: float
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and their covariance, by iteratively reweighted least squares.

    It is Huber's robust regression, on logs if effects ``multiply``. Zeros have no log,
    so with any of those it is a Poisson regression.
    """
    # statsmodels' RLM and GLM are slower, and give other slopes than saved files hold.
    poisson = multiply and y.min() == 0
    target, weights = logged(y) if multiply else y, np.ones(len(y))
    if not poisson:
        target, A = whitened(target, rho), whitened(A, rho)
    for _ in range(POISSON_PASSES if poisson else HUBER_PASSES):
        weighted = A.T * weights
        inverse = np.linalg.inv(weighted @ A + penalty * weights.mean())
        coefficients = inverse @ (weighted @ target)
        fitted = A @ coefficients
        residuals = (target - fitted) * np.sqrt(weights)
        if poisson:
            lowest, highest = np.log(y.mean()) - MAX_LOG_EFFECT, np.log(y.max())
            mean = np.exp(fitted.clip(lowest, highest))
            target, weights = np.log(mean) + (y - mean) / mean, mean
        else:
            weights = huber(target - fitted)
    noise_variance = residuals @ residuals / (len(y) - A.shape[1])
    return coefficients, noise_variance * inverse
