"""Time ``course forecast`` on one short series, on long ones, and on ten times as many.

Usage: ``make bench NAME=forecast``. The series are simulated from a seed. With
``ARGS=--many``, it runs 1,428 monthly series and then 14,280, which is slow. With
``ARGS=--inspect``, it only inspects 20,000 series and a wide file with gaps.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import cpu_seconds, measure

from lib.data import random_walk

HORIZON = 10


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


def hours() -> pd.DataFrame:
    """A year of demand that follows the day, the week and a wandering level."""
    random, hour = np.random.default_rng(0), np.arange(8760)
    shape = (2 - np.cos(hour * np.pi / 12)) * np.where(hour // 24 % 7 < 5, 1, 0.7)
    wander, noise = random.normal(0, [[0.005], [0.05]], (2, len(hour)))
    dates = pd.date_range("2024", periods=len(hour), freq="h")
    demand = 500 * shape * np.exp(wander.cumsum() + noise)
    return pd.DataFrame({"ds": dates, "y": demand.round()})


def planned(count: int = 50, rows: int = 166) -> pd.DataFrame:
    """Weekly sales with a price and a promotion, whose last ten weeks are the plan."""
    random, shape = np.random.default_rng(0), (count, rows)
    promotion = random.random(shape) < 0.15
    price = (random.uniform(2, 9, (count, 1)) * random.normal(1, 0.06, shape)).round(2)
    year = 1 + 0.2 * np.sin(np.arange(rows) * np.pi / 26)
    sales = (
        9000 * year * price**-1.5 * 1.4**promotion * random.lognormal(0, 0.08, shape)
    )
    sales[:, -HORIZON:] = np.nan
    dates = pd.date_range("2022", periods=rows, freq="W")
    keys = {"unique_id": np.arange(count).repeat(rows), "ds": np.tile(dates, count)}
    columns = {"y": sales.round(), "price": price, "promotion": 1 * promotion}
    return pd.DataFrame(keys | {name: x.ravel() for name, x in columns.items()})


def eurostat(count: int = 2_131, months: int = 434) -> pd.DataFrame:
    """A row for each series, with late starts, holes, status letters and empty rows."""
    random = np.random.default_rng(0)
    shape = count, months
    values = 100 * np.exp(random.normal(0, 0.02, shape).cumsum(axis=1))
    status = random.choice(["", "p", "e", "b", "be"], shape, p=[0.92, *[0.02] * 4])
    late = np.arange(months) < random.integers(-100, months + 100, (count, 1))
    holes = random.random(shape) < random.choice([0, 0.03], (count, 1))
    cells = np.where(
        late | holes,
        random.choice([": ", ": c"], shape, p=[0.9, 0.1]),
        np.char.mod("%.1f ", values) + status,
    )
    dates = pd.date_range("1990", periods=months, freq="MS").strftime("%Y-%m ")
    names = [f"M,I{row // 40},G{row % 40}" for row in range(count)]
    return pd.DataFrame(
        cells, pd.Index(names, name=r"freq,unit,geo\TIME_PERIOD"), dates
    )


def inspections(folder: Path) -> dict[str, float]:
    long, wide = folder / "20000_series.csv", folder / "eurostat.tsv"
    shops(20_000).to_csv(long, index=False)
    eurostat().to_csv(wide, sep="\t")
    figures: dict[str, float] = {}
    for file in long, wide:
        seconds, peak = measure("inspect", file)
        figures |= {f"inspect_{file.stem}_s": seconds, f"inspect_{file.stem}_mb": peak}
    return figures


def forecasts(folder: Path) -> dict[str, float]:
    cases = {"monthly": shops(1), "4000": prices(4_000), "40000": prices(40_000)}
    cases |= {"hours": hours(), "planned": planned()}
    if "--many" in sys.argv:
        cases = {f"{count}_series": shops(count) for count in (1_428, 14_280)}
    figures: dict[str, float] = {}
    for name, table in cases.items():
        file, out = folder / f"{name}.csv", folder / name
        table.to_csv(file, index=False)
        figures[f"inspect_{name}_s"] = measure("inspect", file)[0]
        started = cpu_seconds()
        seconds, peak = measure("forecast", file, "--horizon", HORIZON, "--out", out)
        figures |= {f"forecast_{name}_s": seconds, f"forecast_{name}_mb": peak}
        figures[f"forecast_{name}_cpu"] = round(cpu_seconds() - started, 1)
    return figures


def main() -> None:
    run = inspections if "--inspect" in sys.argv else forecasts
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(run(Path(folder))))


if __name__ == "__main__":
    main()
