"""Inputs for the exercises of chapter 21."""

from collections.abc import Iterator

import keras
import numpy as np
import pandas as pd


def further_inputs(name: str, seed: int) -> Iterator[tuple]:
    """Arguments for the function that has this name in a solution, if there are any."""
    rng = np.random.default_rng(seed)
    n, d = (int(size) for size in rng.integers(2, 6, 2))
    dates = pd.date_range("2020-01-01", periods=12)
    readings = pd.Series(rng.integers(-2, 9, 12), dates, float).sample(
        9, random_state=seed
    )

    def positive(*shape: int) -> np.ndarray:
        return rng.lognormal(size=shape).astype("float32")

    def core(windows: np.ndarray) -> np.ndarray:
        return keras.ops.sin(windows)[:, -1, :2] + windows[:, 0, -1:]

    calls = iter(range(1000))

    def error(rate: float) -> float:
        next(calls)  # stops a search that has lost its limit
        return abs(np.log(rate) + n)

    table = {
        "best_rate": lambda: (error, 0.001 * d, n + 1, seed),
        "promised_and_delivered": lambda: (rng.uniform(1, 3, (n, d)),),
        "serve": lambda: (core, positive(3, n, d), positive(6, n, d), positive(6, 2)),
        "bad_days": lambda: (readings.sort_index(), dates[-d], n + 2, 0, 6),
        "too_dry": lambda: (rng.integers(1, 6, 12), rng.integers(0, 5, 15), n),
    }
    if name in table:
        yield table[name]()
