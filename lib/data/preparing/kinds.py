"""What a series is: a flow, a level, an average, a running total or a price."""

import re
from typing import Literal, get_args

import numpy as np
import pandas as pd

from lib.data.calendars.timeline import Timeline
from lib.data.preparing.names import FIELDS, meaning, quoted
from lib.errors import InputError
from lib.options import option

SeriesKind = Literal["flow", "level", "average", "running-total", "price"]
FEWEST_ROWS = 20  # for values to show a kind
# Over longer steps, growing sales and economies rise just as a running total does.
LONGEST_STEP = pd.Timedelta(days=31)
ROUGH = 0.1  # of the usual step; a population's steps change by less
CREEP = 0.005  # of the first value; a flow that never falls moves by more each step
EARLY = 3  # steps' worth, the most that a total holds when it has just begun
_TICKER = re.compile(r"[A-Z]{1,5}([.-][A-Z]{1,2})?|\d{4,6}\.[A-Z]{1,2}")
_NO_NAME = ("none", "y", "value")
_NAMED: dict[str | None, SeriesKind] = {
    "adjusted": "price",
    "close": "price",
    "price": "price",
    "flow": "flow",
    "total flow": "flow",
    "level": "level",
    "average": "average",
    "mean": "average",
    "percent": "average",
    "weather": "average",
    "running-total": "running-total",
}


def check_kind(kind: object) -> None:
    """Refuse anything but a ``SeriesKind`` or None."""
    if kind is not None and kind not in get_args(SeriesKind):
        raise InputError(
            f"{option('kind')} must be flow, level, average, running-total or price, "
            f"not {kind!r}."
        )


def named_kind(name: object) -> SeriesKind | None:
    """The kind that a column's whole name suggests."""
    return _NAMED.get(meaning(name))


def is_running_total(series: pd.Series) -> bool:
    """Whether the values can only be a flow that is added up as it goes.

    A population or growing sales may never fall either. But their steps are smooth, or
    are noise round a curve, so that a long step is followed by a short one. And a flow
    neither starts from next to nothing nor moves by next to nothing.

    Examples
    --------
    >>> days = pd.date_range("2024", periods=60)
    >>> sold = pd.Series(np.random.default_rng(0).poisson(9, 60), days)
    >>> is_running_total(sold.cumsum()), is_running_total(sold.cumsum().cumsum())
    (True, False)
    """
    values = series.to_numpy()
    steps = values[1:] - values[:-1]
    if len(steps) < FEWEST_ROWS or steps.min() < 0 or (usual := np.median(steps)) == 0:
        return False
    if series.index.diff().median() > LONGEST_STEP:
        return False
    rows = np.arange(len(steps))
    noise = steps - np.polyval(np.polyfit(rows, steps, 2), rows)
    rough = np.median(np.abs(np.diff(noise))) > ROUGH * usual
    # Differencing white noise gives an autocorrelation of -1/2; this is halfway to 0.
    lasting = noise[1:] @ noise[:-1] > -0.25 * (noise @ noise)
    begins = 0 <= values[0] < EARLY * steps[: FEWEST_ROWS // 2].mean()
    return bool(rough and lasting and (begins or usual < CREEP * values[0]))


def is_price_like(series: pd.Series, kind: SeriesKind | None = None) -> bool:
    """Whether ``series`` is of the ``kind`` price, or is no flow and wanders like one.

    A random walk moves about √n times as far in n steps as in one. Sales and demand
    come back to where they were a season ago.

    Examples
    --------
    >>> from lib.data import load, load_demand
    >>> is_price_like(load("apple")["Close"])
    True
    >>> is_price_like(load_demand("electricity")["y"])
    False
    """
    if kind in ("price", "flow") or len(series) < FEWEST_ROWS:
        return kind == "price"
    values = series.to_numpy()
    values = np.log(values) if (values > 0).all() else values

    def reach(lag: int) -> float:
        moves = np.abs(values[lag:] - values[:-lag])
        return float(np.minimum(moves, np.quantile(moves, 0.8)).mean())

    lags = [lag for lag in (5, 7, 24, 168) if lag == 5 or lag * 15 <= len(values)]
    # With few seasons to go on, only a clear return to the old level counts.
    if any(reach(n) < reach(n // 2) / 2 for n in (12, 52) if 2 * n <= len(values)):
        return False
    return all(reach(lag) > 0.6 * lag**0.5 * reach(1) for lag in lags)


def is_market_price(series: pd.Series, timeline: Timeline) -> bool:
    """Whether the values and dates of ``series`` show a price from a market.

    Balances and rivers wander too, so that is not enough. It also needs days off, and
    two of three signs: an exchange's sessions, values that are not whole, and a name
    such as a download has, which is a ticker, a field with its symbol, or none.
    """
    if not 4 < len(timeline.weekdays) < 7:
        return False
    name = str(series.name)
    field, _ = quoted(name, (*FIELDS, "price"))
    listed = field or _TICKER.fullmatch(name) or name.lower() in _NO_NAME
    signs = timeline.exchange, (series % 1).any(), listed
    return sum(map(bool, signs)) >= 2 and is_price_like(series)
