"""The accuracy benchmark's rivals: statsforecast, and AutoGluon with Chronos-2."""

import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from accuracy_tasks import KEYS, Task
from statsforecast import StatsForecast
from statsforecast.models import MSTL, AutoETS, AutoTheta, Naive, SeasonalNaive
from timing import cpu_seconds

HERE = Path(__file__).parent
PYTHON = HERE.parent / ".bench/autogluon/bin/python"
STORED = HERE / "autogluon.json"  # its scores, since it is slow
ETS = "ETS or MSTL"


def statistical(task: Task, past: pd.DataFrame) -> pd.DataFrame:
    """statsforecast's forecasts. Its models take no gaps, so those are filled."""
    season = task.season
    long = MSTL([24, 168] if season == 24 else season, alias=ETS)  # hours have two
    smoothing = long if season >= 24 else AutoETS(season, alias=ETS)
    models = [SeasonalNaive(season), smoothing, AutoTheta(season)]
    runner = StatsForecast(models, task.freq, n_jobs=2, fallback_model=Naive())
    filled = past[KEYS].assign(y=past.groupby("unique_id")["y"].ffill())
    with warnings.catch_warnings(action="ignore"):
        table = runner.forecast(task.horizon, filled)
    return table.assign(Mean=(table[ETS] + table["AutoTheta"]) / 2)


def autogluon(
    name: str, task: Task, past: pd.DataFrame, held: pd.DataFrame, run: bool
) -> dict[str, float]:
    """Its MASE at one origin. Only if it is ``run`` is there a time too."""
    stored = json.loads(STORED.read_text())
    key = f"{name}, {past['unique_id'].nunique()} series to {past['ds'].max():%F}"
    if not run:
        return {"AutoGluon": stored["MASE"].get(key, float("nan"))}
    with tempfile.TemporaryDirectory() as folder:
        past[[*KEYS, "y", *task.inputs]].to_csv(f"{folder}/past.csv", index=False)
        held[[*KEYS, *task.inputs]].to_csv(f"{folder}/plan.csv", index=False)
        words = HERE / "autogluon_fit.py", folder, task.horizon, task.season, task.freq
        started = cpu_seconds()
        subprocess.run([PYTHON, *map(str, words)], stdout=sys.stderr, check=True)
        seconds = cpu_seconds() - started
        found = pd.read_csv(f"{folder}/autogluon.csv", parse_dates=["ds"])
        stored["versions"] = json.loads(Path(folder, "versions.json").read_text())
    mase = task.mase(past, held, found)["AutoGluon"]
    stored["MASE"] = dict(sorted((stored["MASE"] | {key: round(mase, 4)}).items()))
    STORED.write_text(json.dumps(stored, indent=1) + "\n")
    return {"AutoGluon": mase, "AutoGluon's CPU": seconds}
