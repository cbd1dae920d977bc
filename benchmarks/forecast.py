"""Time ``course forecast`` on one short series, on long ones, and on ten times as many.

Usage: ``make bench NAME=forecast``. The series are simulated from a seed. With
``ARGS=--many``, it runs 1,428 monthly series and then 14,280, which is slow.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import measure

from lib.data import random_walk


def prices(rows: int) -> pd.DataFrame:
    days = pd.bdate_range(end="2025-12-31", periods=rows)
    closes = 100 * np.exp(random_walk(rows, step=0.01).to_numpy())
    return pd.DataFrame({"Date": days, "Close": closes})


def shops(count: int, rows: int = 96) -> pd.DataFrame:
    random = np.random.default_rng(0)
    season = np.tile(random.normal(0, 0.1, (count, 12)), rows // 12)
    wander, noise = random.normal(0, [[[0.02]], [[0.05]]], (2, count, rows))
    return pd.DataFrame(
        {
            "unique_id": np.arange(count).repeat(rows),
            "ds": np.tile(pd.date_range(end="2025-12", periods=rows, freq="MS"), count),
            "y": (1000 * np.exp(season + wander.cumsum(axis=1) + noise))
            .round()
            .ravel(),
        }
    )


def main() -> None:
    cases = {"monthly": shops(1), "4000": prices(4_000), "40000": prices(40_000)}
    if "--many" in sys.argv:
        cases = {f"{count}_series": shops(count) for count in (1_428, 14_280)}
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, table in cases.items():
            file, out = Path(folder) / f"{name}.csv", Path(folder) / name
            table.to_csv(file, index=False)
            figures[f"inspect_{name}_s"] = measure("inspect", file)[0]
            seconds, peak = measure("forecast", file, "--horizon", 10, "--out", out)
            figures |= {f"forecast_{name}_s": seconds, f"forecast_{name}_mb": peak}
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
