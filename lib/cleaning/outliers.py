"""Rows that lie far from their neighbours: typos, and events that will not recur."""

from dataclasses import replace

import numpy as np

from lib.cleaning.history import FAR, History, deviation, last_run, medians, unwarp
from lib.seasons import DECEMBER, YEAR

NARROW = 5  # rows, among which two odd ones are outvoted


def outliers(history: History) -> np.ndarray:
    """Which rows are odd, by their season's standards too."""
    odd = np.zeros(len(history.y), bool)
    if len(odd) < 4 * history.season:
        # So few rounds would take a gross typo for part of the season.
        odd = _far(history, NARROW, gross=True)
        history = history.patched(odd)
    odd |= _far(history, NARROW)
    wide = max(29, 4 * history.season + 1)  # for a run, such as a week in the news
    if history.daily and len(odd) > wide:
        odd |= _far(history, wide)
    return odd


def _far(history: History, width: int, gross: bool = False) -> np.ndarray:
    """The rows that stand out among ``width``. ``gross`` ones need no season."""
    z, season = history.z, history.season
    level = replace(history, season=1).level if gross else history.level
    rest = level - medians(level, width)
    noise = deviation(np.diff(level), spared=4) / np.sqrt(2)
    # Spikes that come often are the series' own, and raise the bar.
    often = np.sort(np.abs(rest))[-3 - len(z) // 40] if width == NARROW else 0
    bar = max(FAR * noise, FAR * deviation(rest), 2 * often, 1e-9 * np.abs(z).max())
    ratio = _ratio(history.y, unwarp(z - rest, history.power))
    far = (np.abs(rest) > bar) | _towering(history.y)
    # A late spike costs most if it is believed, so less is asked of it.
    far[-2:] |= ((rest > 2 * bar / 3) & (ratio > 3) & np.isfinite(ratio))[-2:]
    if not far.any():
        return far

    if gross:
        far &= ratio > 3
    far &= (ratio > 1.5) | (np.abs(rest) > 3 * bar) & (noise > 0)
    # A row that merely lacks its season's peak is not odd, unless it is very recent.
    plain = z - medians(z, max(width, season | 1))
    stands_out = plain * np.sign(rest) > np.abs(rest) / 3
    stands_out[-3:] |= history.daily & (ratio[-3:] > 3)
    far &= stands_out
    if width > NARROW:  # a trend leaves the first rows far from so wide a median
        far[: width // 2] = False
    # Odd rows at the very end may be the start of a new level.
    start = last_run(rest * np.sign(rest[-1]) > bar / 3)
    least = (1.5 if history.daily else 3) if far[start:].sum() == 1 else 4
    far[start:] &= (width == NARROW) & (ratio[start:] > least)

    for row in np.flatnonzero(far).tolist():
        rounds = plain[row % season :: season] * np.sign(rest[row])
        every_round = gross and len(rounds) > 1 and rounds.min() > rounds.max() / 2
        far[row] = not (every_round or _yearly(history, plain, row, ratio[row]))
    return far


def _towering(y: np.ndarray) -> np.ndarray:
    """The row or two, if any, that are five times all the rest of a level series."""
    third = np.sort(y)[-3]
    return (y > 5 * third) & (0 < third < 2 * np.median(y))


def _yearly(history: History, sizes: np.ndarray, row: int, ratio: float) -> bool:
    """Whether a row may be part of the year's shape."""
    zero = history.y == 0
    again = history.echoed(sizes, row) or history.echoed(zero * 1.0 * zero[row], row)
    if again is not None or history.daily:
        return bool(again)
    # With no other year to ask, go by its size. The latest rows sway a forecast most.
    if row >= len(sizes) - 2:
        return ratio < 3
    return ratio < (8 if history.days[row] % YEAR >= DECEMBER else 5)


def _ratio(y: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The larger over the smaller; infinite unless both are positive."""
    low, high = np.minimum(y, usual), np.maximum(y, usual)
    return np.divide(high, low, out=np.full(len(y), np.inf), where=low > 0)


def slips(prices: np.ndarray) -> np.ndarray:
    """Which prices are several times those around them, or a fraction of them."""
    usual = medians(prices, NARROW)
    far = (usual > 0) & (_ratio(prices, usual) > 3)
    # A last fall may be a crash, unless it looks like a misplaced decimal point.
    for row in range(last_run(far), len(prices)):
        tens = np.log10(max(prices[row] / usual[row], 1e-9))
        far[row] = tens > 0.9 or abs(tens - round(tens)) < 0.04
    return far


def giants(orders: np.ndarray) -> np.ndarray:
    """Which order, if any, is five times all the others and ten times the usual."""
    *others, largest = np.sort(orders[orders > 0]).tolist() or [0]
    alone = len(others) >= 5 and largest > max(5 * others[-1], 10 * np.median(others))
    return (orders == largest) & alone
