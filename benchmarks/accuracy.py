"""Score ``course forecast`` beside statsforecast and AutoGluon, on real series.

Usage: ``make bench NAME=accuracy ARGS="DIR ..."``. The folders hold the sets that no
package has; ``docs/benchmarks.md`` lists them. Without its files, a set is left out.

With ``--back 1`` it scores the stretch before the test, and with 2 the one before that.
Make every change to the method that way. ``--pretrained`` is passed to the command.
``--most 100`` takes at most so many series from each set. AutoGluon's scores are read
from ``autogluon.json``, unless ``--autogluon`` runs it again, and so times it too.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy_rivals import ETS, HERE, autogluon, statistical
from accuracy_tasks import KEYS, Task, tasks
from timing import cpu_seconds, measure

STATISTICAL = ["SeasonalNaive", ETS, "AutoTheta", "Mean"]


def ours(
    task: Task, past: pd.DataFrame, held: pd.DataFrame, pretrained: bool
) -> dict[str, float]:
    """The command's MASE, coverage, time and memory, at one origin."""
    rows = pd.concat([past, held.drop(columns="y")]) if task.inputs else past
    options = ["--horizon", task.horizon, *["--pretrained"] * pretrained]
    if task.ids:
        rows, options = (
            rows.drop(columns="unique_id"),
            [*options, "--id", ",".join(task.ids)],
        )
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder) / "series.csv", Path(folder) / "run"
        rows.to_csv(file, index=False)
        started = cpu_seconds()
        seconds, peak = measure("forecast", file, "--out", out, *options)
        cpu = cpu_seconds() - started
        steps = pd.read_csv(out / "forecast.csv", parse_dates=["ds"])
        totals = pd.read_csv(out / "totals.csv").drop_duplicates("unique_id")
    outcomes = held[[*KEYS, "y"]]
    sums = outcomes.groupby("unique_id")["y"].sum(min_count=task.horizon)
    totals = totals.join(sums, "unique_id", "inner")

    def coverage(table: pd.DataFrame, level: int) -> float:
        table = table.dropna(subset="y")
        ends = (table[f"forecast-{end}-{level}"] for end in ("lo", "hi"))
        return 100 * table["y"].between(*ends).mean()

    return {
        "series": past["unique_id"].nunique(),
        "refused": past["unique_id"].nunique() - steps["unique_id"].nunique(),
        "Ours": task.mase(past, held, steps[[*KEYS, "forecast"]])["forecast"],
        "held_80": coverage(outcomes.merge(steps, on=KEYS), 80),
        "held_95": coverage(outcomes.merge(steps, on=KEYS), 95),
        "totals_80": coverage(totals, 80),
        "seconds": seconds,
        "CPU": cpu,
        "mb": peak,
    }


def score(name: str, task: Task, options: argparse.Namespace) -> pd.Series:
    """The means over a stretch's origins, and the ratios of those."""
    rows = [
        ours(task, past, held, options.pretrained)
        | task.mase(past, held, statistical(task, past)).to_dict()
        | autogluon(name, task, past, held, options.autogluon)
        for past, held in task.splits(options.back)
    ]
    table = pd.DataFrame(rows)
    means = table.mean().mask(table.isna().any() & (table.columns == "AutoGluon"))
    means["origins"], means["won"] = len(table), sum(table["Ours"] < table["AutoGluon"])
    means["to_statsforecast"] = means["Ours"] / means[STATISTICAL].min()
    means["to_autogluon"] = means["Ours"] / means["AutoGluon"]
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--back", type=int, default=0)
    parser.add_argument("--pretrained", action="store_true")
    parser.add_argument("--autogluon", action="store_true")
    parser.add_argument("--most", type=int, default=10**6)
    parser.add_argument(
        "--only", nargs="+", metavar="TASK", help="Such as 'M3 yearly'."
    )
    options = parser.parse_args()
    if options.autogluon:
        subprocess.run(
            ["make", ".bench/autogluon/installed"], cwd=HERE.parent, check=True
        )
    every, rows = tasks(options.folders), {}
    for name in options.only or every:
        rows[name] = score(name, every[name].sample(options.most), options)
        print(name, rows[name].round(3).to_json(), flush=True)
    table = pd.DataFrame(rows).T
    print(table.round(3).to_string())
    logs = np.log(table[["to_statsforecast", "to_autogluon"]])
    with_inputs = [name for name in rows if every[name].inputs]
    headline = {
        **np.exp(logs.mean()),
        "with_inputs": np.exp(logs.loc[with_inputs, "to_autogluon"].mean()),
        "worst": table["to_statsforecast"].max(),
        "refused": table["refused"].sum(),
        **table[["held_80", "totals_80"]].mean(),
    }
    print(json.dumps({name: round(value, 3) for name, value in headline.items()}))


if __name__ == "__main__":
    main()
