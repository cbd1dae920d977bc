"""Tell a split from a price's other moves."""

import numpy as np
import pandas as pd

from lib.checks import label
from lib.data.calendars.timeline import Timeline
from lib.data.preparing.kinds import SeriesKind, is_price_like
from lib.data.preparing.names import quoted
from lib.errors import InputError
from lib.options import option

SPLITS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100])
_SLACK = np.minimum(0.07 * np.log(SPLITS), 0.1)  # the day's own move, in logs
_LEAST, _MOST = np.log(SPLITS) - _SLACK, np.log(SPLITS) + _SLACK


def may_be_a_crash(ratio: float) -> bool:
    """Whether a fall is about a third, as crashes often are, but not exactly 3:2."""
    return 1 < ratio < 1.75 and abs(ratio / 1.5 - 1) > 0.01


def find_splits(prices: np.ndarray) -> dict[int, float]:
    """The price before over the price after, in each row that looks like a split.

    The ratio is near one that splits have, the move is ten times the usual, and the
    level holds for the rows on either side.

    Examples
    --------
    >>> find_splits(np.array([100, 101, 100, 102, 101, 50.5, 51, 50, 50.5]))
    {5: 2.0}
    """
    if prices.min() <= 0:
        return {}
    logs = np.log(prices)
    moves = logs[1:] - logs[:-1]
    found = {}
    for row in ((moves < -0.35) | (moves > 0.6)).nonzero()[0] + 1:
        size = abs(moves[row - 1])
        if not ((size > _LEAST) & (size < _MOST)).any():
            continue
        sides = logs[max(0, row - 5) : row].tolist(), logs[row : row + 5].tolist()
        if any(max(side) - min(side) >= size / 2 for side in sides):
            continue
        if 0 < np.median(np.abs(moves[max(0, row - 30) : row + 30])) < size / 10:
            found[int(row)] = float(prices[row - 1] / prices[row])
    return found


def check_splits(
    prices: pd.Series,
    timeline: Timeline,
    kind: SeriesKind | None,
    allow_jumps: bool,
    notes: list[str],
) -> None:
    """Refuse a split in an unadjusted price, and note such a move in what wanders."""
    splits = find_splits(prices.to_numpy())
    if not splits or not is_price_like(prices, kind):
        return
    unadjusted = kind == "price" and quoted(prices.name)[0] != "adjusted"
    if timeline.unit == "month" and timeline.step >= 3:
        unadjusted = False  # a price may well double in a quarter
    for row, ratio in splits.items():
        when = prices.index[row]
        jump = (
            f"On {label(when)} the value goes from {prices[when] * ratio:.6g} to "
            f"{prices[when]:.6g}"
        )
        if unadjusted and may_be_a_crash(ratio):
            jump += ", which may be a crash or an unadjusted 3:2 split"
        elif unadjusted:
            jump += ", which looks like an unadjusted split"
            # One row at either end is too little to show that the level holds.
            if not allow_jumps and 1 < row < len(prices) - 1:
                raise InputError(
                    f"{jump}; use adjusted prices, {option('allow_jumps', True)} if "
                    f"the move is real, or {option('kind')} if this is no price."
                )
        notes.append(f"{jump}; it was kept as it is.")
