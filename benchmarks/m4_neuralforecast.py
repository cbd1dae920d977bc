"""Score neuralforecast's LSTM on M4's hourly series, beside ``m4_hourly.py``.

Usage: ``make bench NAME=m4_neuralforecast ARGS=DIR``. It gets the same logs and the
same window, and trains for ``--seconds``, which should be no less than ours takes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from m4_hourly import HORIZON, WINDOW, headline, read

from lib.baselines import Persistence
from lib.evaluation import backtest

ROOT = Path(__file__).parents[1]
PYTHON = ROOT / ".bench/m4_neuralforecast/bin/python"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--validate", action="store_true")
    parser.add_argument("--seconds", type=int, default=400)
    options = parser.parse_args()
    if not PYTHON.exists():
        sys.exit("neuralforecast is not installed; run this through `make bench`.")
    panel = read(options.folder, options.validate)
    known = {name: np.log(series.loc[:0]) for name, series in panel.items()}
    rows = pd.concat(known, names=["unique_id", "ds"]).rename("y")

    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder) / "history.csv")
        script = ROOT / "benchmarks/m4_neuralforecast_fit.py"
        command = [PYTHON, script, HORIZON, WINDOW, options.seconds]
        subprocess.run(list(map(str, command)), cwd=folder, check=True)
        forecasts = pd.read_csv(Path(folder) / "forecasts.csv")
    table = backtest(panel, {"Naive": Persistence()}, [0], HORIZON)
    table = table.merge(forecasts, how="left").eval("RNN = exp(LSTM)")
    print(json.dumps(headline(table, panel, started, options.validate)))


if __name__ == "__main__":
    main()
