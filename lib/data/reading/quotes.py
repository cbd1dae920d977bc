"""Recognise a file of market prices, and find its closes."""

from itertools import permutations

import numpy as np
import pandas as pd

from lib.data.preparing.kinds import FEWEST_ROWS, is_price_like
from lib.data.preparing.names import CLOSES, FIELDS, meaning, quoted
from lib.data.reading.columns import named_close

# Among more columns or fewer rows, series that move together form bars by chance.
MOST_COLUMNS, FEWEST_BARS = 12, 40
ALWAYS = 0.99  # of the rows, as real files have a bad bar now and then
ROAMS = 0.15  # of a bar's span, the least that an open or a close moves within it


def find_closes(others: pd.DataFrame, values: pd.DataFrame) -> dict[str, str]:
    """The columns of closing prices, if any, each with the name of its series."""
    if named := named_close(others):
        own = values.get(named[0], pd.Series())
        beside = any(meaning(name) in FIELDS for name in others if name not in named)
        if beside or _may_be_price(own):
            return {name: name for name in named}
    return _by_symbol(list(others), values) or {name: name for name in _by_bars(values)}


def _by_symbol(names: list[str], values: pd.DataFrame) -> dict[str, str]:
    """The closes of a header that gives the same fields for each symbol.

    If the close is the only field, as in ``Cathedral Close, Abbey Close``, the values
    must be those of prices, and if they are few, the symbols must be tickers.
    """
    fields = {name: field for name in names if (field := quoted(name))[1]}
    adjusted, plain = (
        {name: symbol for name, (what, symbol) in fields.items() if what == wanted}
        for wanted in CLOSES
    )
    closes = adjusted or plain
    if len(closes) == len(names):
        if len(values) < FEWEST_BARS and any(s != s.upper() for s in closes.values()):
            return {}
        prices = sum(_may_be_price(own) for _, own in values.items())
        return closes if prices >= values.shape[1] / 2 else {}
    symbols = {symbol for _, symbol in fields.values()}
    several = len(fields) - len(symbols) >= len(symbols) / 2  # for most symbols
    return closes if several and len(fields) > len(names) / 2 else {}


def _may_be_price(values: pd.Series) -> bool:
    """Whether ``values`` wander and, if they are too few to be sure, are not whole."""
    values = values.dropna()
    if len(values) < FEWEST_BARS and not (values % 1).any():
        return False
    return len(values) < FEWEST_ROWS or is_price_like(values)


def _by_bars(values: pd.DataFrame) -> list[str]:
    """The closes that the values show, whatever the columns are called.

    The open and the close lie anywhere from the low to the high, and each open is near
    the close before it. A middling shop keeps its place between two others.
    """
    if values.shape[1] > MOST_COLUMNS:
        return []
    cells = values.dropna(axis=1, thresh=len(values) // 2).dropna()
    if len(cells) < FEWEST_BARS:
        return []
    rows = cells.to_numpy()
    above = (rows[:, :, None] >= rows[:, None, :]).mean(axis=0) >= ALWAYS
    np.fill_diagonal(above, False)
    closes = set()
    for high, low in zip(*above.nonzero(), strict=True):
        span = np.median(rows[:, high] - rows[:, low])
        inside = [
            column
            for column in np.flatnonzero(above[high] & above[:, low])
            if _gap(rows[:, column] - rows[:, low]) > ROAMS * span
        ]
        for start, end in permutations(inside, 2):
            opened, closed = rows[:, start], rows[:, end]
            by_day = np.median(np.abs(closed - opened))
            if _gap(opened, closed) < min(by_day, _gap(closed, opened) / 2):
                closes.add(end)
    return list(cells.columns[sorted(closes)])


def _gap(now: np.ndarray, before: np.ndarray | None = None) -> float:
    """The usual distance of ``now`` from the row before, in itself or in ``before``."""
    return float(np.median(np.abs(now[1:] - (now if before is None else before)[:-1])))
