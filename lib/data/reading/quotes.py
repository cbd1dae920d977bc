"""Recognise a file of market prices, and find its closes."""

import re
from itertools import permutations

import numpy as np
import pandas as pd

from lib.data.preparing.kinds import FEWEST_ROWS, is_price_like
from lib.data.preparing.names import CLOSES, meaning
from lib.data.reading.columns import named_close

_FIELDS = (*CLOSES, "quote")
# Among more columns or fewer rows, series that move together form bars by chance.
MOST_COLUMNS, FEWEST_BARS = 12, 40


def find_closes(others: pd.DataFrame, values: pd.DataFrame) -> dict[str, str]:
    """The columns of closing prices, if any, each with the name of its series."""
    if named := named_close(others):
        own = values.get(named[0], pd.Series()).dropna()
        beside = any(meaning(name) in _FIELDS for name in others if name not in named)
        if beside or len(own) < FEWEST_ROWS or is_price_like(own):
            return {name: name for name in named}
    return _by_symbol(list(others)) or {name: name for name in _by_bars(values)}


def _by_symbol(names: list[str]) -> dict[str, str]:
    """The closes of a header that gives the same fields for each symbol.

    Examples
    --------
    >>> _by_symbol(["Close AAPL", "Volume AAPL", "Close MSFT", "Volume MSFT"])
    {'Close AAPL': 'AAPL', 'Close MSFT': 'MSFT'}
    >>> _by_symbol(["Cathedral Close", "Abbey Close", "High Street"])
    {}
    """
    fields = {name: field for name in names if (field := _field(name))}
    symbols = {symbol for _, symbol in fields.values()}
    if len(fields) <= len(names) / 2 or len(fields) < 1.5 * len(symbols):
        return {}
    adjusted, plain = (
        {name: symbol for name, (what, symbol) in fields.items() if what == wanted}
        for wanted in CLOSES
    )
    return adjusted or plain


def _field(name: str) -> tuple[str | None, str] | None:
    """What ``Adj Close AAPL`` or ``AAPL.Close`` holds, and its symbol."""
    cuts = [(name[: m.start()], name[m.end() :]) for m in re.finditer("[ ._-]+", name)]
    for field, symbol in [*cuts[::-1], *(cut[::-1] for cut in cuts)]:
        if meaning(field) in _FIELDS:
            return meaning(field), symbol
    return None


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
    above = (rows[:, :, None] >= rows[:, None, :]).mean(axis=0) >= 0.99
    np.fill_diagonal(above, False)
    closes = set()
    for high, low in zip(*above.nonzero(), strict=True):
        span = np.median(rows[:, high] - rows[:, low])
        inside = [
            column
            for column in np.flatnonzero(above[high] & above[:, low])
            if _gap(rows[:, column] - rows[:, low]) > 0.15 * span
        ]
        for start, end in permutations(inside, 2):
            opened, closed = rows[:, start], rows[:, end]
            by_day = np.median(np.abs(closed - opened))
            if _gap(opened, closed) < min(by_day, 0.5 * _gap(closed, opened)):
                closes.add(end)
    return list(cells.columns[sorted(closes)])


def _gap(now: np.ndarray, before: np.ndarray | None = None) -> float:
    """The usual distance of ``now`` from the row before, in itself or in ``before``."""
    return float(np.median(np.abs(now[1:] - (now if before is None else before)[:-1])))
