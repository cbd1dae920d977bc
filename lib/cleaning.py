"""Find what should not be learned from: outliers, level shifts, an unfinished period.

Every judgement uses only the rows that it is given. In a backtest, give it the rows up
to each origin, and it knows no more than you would have known on that day.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import ndimage

from lib.seasons import YEAR, day_number, seasonal

FAR = 6  # standard deviations
FEWEST_ROWS = 8


@dataclass(frozen=True)
class Repair:
    """One thing that was set aside. For a shift, the values are the two levels."""

    kind: Literal["outlier", "shift", "unfinished"]
    row: int
    was: float
    now: float


def warp(y: np.ndarray, power: float) -> np.ndarray:
    """Even out noise that grows as the level to ``power``: 0, 0.5, or 1 for logs."""
    if power == 0:
        return y
    return np.log(y) if power == 1 else np.sqrt(y)


def unwarp(z: np.ndarray, power: float) -> np.ndarray:
    if power == 0:
        return z
    return np.exp(z) if power == 1 else np.maximum(z, 0) ** 2


def clean(
    y: pd.Series,
    season: int = 1,
    power: float = 1,
    kind: Literal["ordinary", "price", "intermittent"] = "ordinary",
    running: bool = False,
) -> tuple[np.ndarray, list[Repair]]:
    """The values to learn from, and what was changed.

    An outlier or an unfinished last period is replaced with what the rows before it
    suggest. The rows before a level shift are moved to the new level, so that their
    season is not lost. Whatever also happened a year before or after is left alone.

    Parameters
    ----------
    season, power
        The season that the series shows, and how its noise grows; see ``warp``.
    kind
        A price's moves are real unless they are absurd and undone at once. So are a
        slow seller's orders, unless one dwarfs all the others.
    running
        The last period is known not to be over, so a smaller shortfall counts.

    Examples
    --------
    >>> months = pd.date_range("2020", periods=36, freq="MS")
    >>> sales = pd.Series(np.resize([100.0, 104, 98, 101, 97], 36), months)
    >>> sales.iloc[[11, 23, 35]] *= 3  # every December
    >>> sales.iloc[16] *= 10  # a slip
    >>> clean(sales, season=12)[1][0].row
    16
    """
    values = y.to_numpy(dtype=float, copy=True)
    if len(values) < FEWEST_ROWS or not np.ptp(values):
        return values, []
    if kind != "ordinary":
        rows = _slips(values) if kind == "price" else _giants(values)
        typical = np.median(values[values > 0]) if len(rows) else 0
        better = [values[row - 1] if kind == "price" else typical for row in rows]
        repairs = [
            Repair("outlier", int(row), values[row], now)
            for row, now in zip(rows, better, strict=True)
        ]
        values[rows] = better
        return values, repairs

    power = 0 if values.min() < 0 else min(power, 1 if values.min() > 0 else 0.5)
    z, days = warp(values, power).copy(), day_number(y.index)
    odd = _outliers(z, values, days, season, power)
    short = _falls_short(z, values, days, season, power, running) and not odd[-2]
    odd[-1] |= short
    repairs = []
    for row in np.flatnonzero(odd):
        z[row] = _expected(z, row, season, odd)
        was, values[row] = values[row], unwarp(z[row], power)
        last = short and row == len(z) - 1
        repairs.append(
            Repair("unfinished" if last else "outlier", int(row), was, values[row])
        )
    for _ in range(3):
        if not (shift := _shift(warp(values, power), days, season, power)):
            break
        repairs.append(shift)
        if power and shift.was > 0:
            values[: shift.row] *= shift.now / shift.was
        else:
            values[: shift.row] += shift.now - shift.was
    return values, repairs


def _deviation(rest: np.ndarray) -> float:
    """A standard deviation that the largest tenth of ``rest`` has no say in."""
    sizes = np.sort(np.abs(rest))
    return float(sizes[min(int(0.9 * len(sizes)), len(sizes) - 3)] / 1.645)


def _outliers(
    z: np.ndarray, y: np.ndarray, days: np.ndarray, season: int, power: float
) -> np.ndarray:
    """Which rows lie far from their neighbours, by a season's standards too."""
    odd, level = np.zeros(len(z), bool), z - seasonal(z, season)
    daily = days[-1] - days[0] < 2 * len(days)
    noise = _deviation(np.diff(level)) / np.sqrt(2)
    # The wider window finds a run of odd rows, such as a week's outage.
    for width in [5, max(29, 4 * season + 1)] if daily else [5]:
        if len(z) <= width:
            break
        rest = level - _median(level, width)
        plain = z - _median(z, max(width, season | 1))
        # Spikes that come often are the series' own, and raise the bar.
        often = np.sort(np.abs(rest))[-3 - len(z) // 40] if width == 5 else 0
        bar = max(FAR * max(noise, _deviation(rest)), 2 * often, 1e-9 * np.abs(z).max())
        if not (far := np.abs(rest) > bar).any():
            continue
        usual = unwarp(z - rest, power)
        ratio = np.maximum(y, usual) / np.maximum(np.minimum(y, usual), 1e-300)
        ratio[(y < 0) | (usual < 0)] = np.inf
        far &= (ratio > 1.5) | (np.abs(rest) > 3 * bar) & (noise > 0)
        far &= plain * np.sign(rest) > np.abs(rest) / 3
        if far[-1]:  # it may be the start of a new level
            start = len(z) - np.argmin(far[::-1])
            far[start:] = width == 5 and (ratio[start:] > (1.5 if daily else 3)).all()
        for row in np.flatnonzero(far):
            again = _echoed(plain, days, row)
            # With no other year to ask, one month's peak may be the season.
            odd[row] |= (daily or ratio[row] > 5) if again is None else not again
    return odd


def _median(values: np.ndarray, width: int) -> np.ndarray:
    """The median of the ``width`` rows nearest to each."""
    medians, half = ndimage.median_filter(values, width), width // 2
    if len(values) >= width:
        medians[:half], medians[-half:] = medians[half], medians[-half - 1]
    return medians


def _echoed(sizes: np.ndarray, days: np.ndarray, row: int) -> bool | None:
    """Whether the year before or after had half as much near this date, if seen."""
    gap = (days[-1] - days[0]) / len(days)
    if gap > 200:
        return False
    reach = 35 if 2 < gap < 45 else 8  # Easter moves by weeks, and Black Friday by days
    apart = np.abs(np.abs(days - days[row]) - YEAR)
    if apart.min() > max(gap / 2, 1):
        return None
    return bool((sizes[apart <= reach] / sizes[row] > 0.5).any())


def _expected(z: np.ndarray, row: int, season: int, odd: np.ndarray) -> float:
    """The latest level, plus the step that earlier rounds took at this point."""
    if row < 3:
        return float(np.median(z[:7][~odd[:7]] if not odd[:7].all() else z))
    earlier = np.arange(row - season, 2, -season)[:3] if season > 1 else []
    before = np.arange(-3, 0)
    steps = [z[other] - z[other + before] for other in earlier] or [np.zeros(3)]
    return float(np.median(z[row + before] + np.median(steps, axis=0)))


def _falls_short(
    z: np.ndarray,
    y: np.ndarray,
    days: np.ndarray,
    season: int,
    power: float,
    running: bool,
) -> bool:
    """Whether the last row looks like the total of a period that was cut short."""
    if y.min() < 0:
        return False
    last = len(z) - 1
    expected = _expected(z, last, season, np.zeros(len(z), bool))
    if y[-1] >= (0.95 if running else 0.75) * unwarp(np.array(expected), power):
        return False
    noise = _deviation(np.diff(z[:-1] - seasonal(z[:-1], season)))
    if min(expected, z[-2] if season == 1 else np.inf) - z[-1] <= noise * (
        2 if running else 4
    ):
        return False
    if season > 1:  # the season has been allowed for
        return True
    falls = np.diff(z, prepend=z[0])
    return bool(falls[-1]) and not _echoed(falls, days, last)


def _shift(z: np.ndarray, days: np.ndarray, season: int, power: float) -> Repair | None:
    """The largest step in the level that is sudden, lasts, and is no yearly event."""
    daily = days[-1] - days[0] < 2 * len(days)
    width = max(14, 2 * season) if daily else 6
    least = max(3, season // 2) if daily else 3  # rows after it
    if len(z) < 3 * width:
        return None
    level = z - seasonal(z, season)
    medians = ndimage.median_filter(level, width, origin=(width - 1) // 2)  # trailing
    after = medians[2 * width - 1 :]
    tail = [np.median(level[-n:]) for n in range(width - 1, least - 1, -1)[-30:]]
    rows = np.r_[
        width : len(z) - width + 1, len(z) - least - np.arange(len(tail))[::-1]
    ]
    steps = np.r_[after, tail] - medians[rows - 1]
    pace = np.median(steps)
    # A shift shows in the steps of a whole window, which must not set its own bar.
    best = np.abs(steps - pace).argmax()
    apart = np.abs(rows - rows[best]) >= width
    if apart.sum() < 4:
        return None
    bar = FAR * _deviation((steps - pace)[apart])
    if min(abs(steps[best] - pace), abs(steps[best])) <= max(
        bar, 1e-9 * np.abs(z).max()
    ):
        return None
    # The row that best parts the old level from the new.
    old, step = medians[rows[best] - 1], steps[best]
    near = np.arange(max(rows[best] - width, width), min(rows[best] + width, len(z)))
    row = int(near[np.cumsum(np.r_[0, (level[near] - old) / step - 0.5])[:-1].argmin()])
    old, new = np.median(level[row - width : row]), np.median(level[row : row + width])
    step, count = new - old, min(width, len(z) - row)
    if count < least or abs(step - pace) <= bar * np.sqrt(width / count):
        return None
    sudden = (np.median(level[row : row + 3]) - np.median(level[row - 3 : row])) / step
    later = np.median(level[row : row + 4 * width][-max(least, count // 2) :]) - old
    earlier = new - np.median(level[max(0, row - 4 * width) : row])
    if min(sudden, later / step, earlier / step) < 0.7:
        return None
    by_row = np.zeros(len(z))
    by_row[rows], by_row[row] = steps, step
    if _echoed(by_row, days, row):
        return None
    was, now = unwarp(np.array([old, new]), power)
    # Rounding keeps the repair the same from one origin to the next.
    return Repair("shift", row, *(float(f"{value:.3g}") for value in (was, now)))


def _slips(prices: np.ndarray) -> np.ndarray:
    """Rows that are several times the prices on both sides, or a fraction of them."""
    before, now, after = prices[:-2], prices[1:-1], prices[2:]
    low, high = np.minimum(before, after), np.maximum(before, after)
    calm = (low > 0) & (high < 1.5 * low)
    rows = np.flatnonzero(calm & ((now > 3 * high) | (now < low / 3))) + 1
    soared = 0 < 8 * prices[-3:-1].max() < prices[-1]  # but a last fall may be a crash
    return np.append(rows, len(prices) - 1) if soared else rows


def _giants(orders: np.ndarray) -> np.ndarray:
    """The one order, if any, that is over ten times as large as all the others."""
    *others, largest = np.sort(orders[orders > 0], kind="stable").tolist() or [0]
    alone = len(others) >= 5 and largest > 10 * others[-1]
    return np.flatnonzero((orders == largest) & alone)
