"""Forecast with AutoGluon, in its own environment, for ``accuracy.py``.

Usage: ``autogluon_fit.py FOLDER HORIZON SEASON FREQ``. FOLDER holds ``past.csv`` and
``plan.csv``, and gets ``autogluon.csv`` and ``versions.json``.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from autogluon.timeseries import TimeSeriesDataFrame, TimeSeriesPredictor

PACKAGES = "autogluon.timeseries", "chronos-forecasting", "lightgbm", "torch"
MODELS = {
    "SeasonalNaive": {},
    "ETS": {},
    "Theta": {},
    "RecursiveTabular": {},
    "DirectTabular": {},
    "Chronos2": {"model_path": "amazon/chronos-2"},
}


def main(folder: Path, horizon: int, season: int, freq: str) -> None:
    past, plan = (
        TimeSeriesDataFrame(
            pd.read_csv(folder / f"{name}.csv", parse_dates=["ds"]),
            id_column="unique_id",
            timestamp_column="ds",
        )
        for name in ("past", "plan")
    )
    predictor = TimeSeriesPredictor(
        target="y",
        known_covariates_names=list(plan.columns),
        prediction_length=horizon,
        freq=freq,
        eval_metric="MASE",
        eval_metric_seasonal_period=season,
        path=folder / "autogluon",
        verbosity=1,
    ).fit(past, hyperparameters=MODELS)
    if failed := len(MODELS) + 1 - len(predictor.model_names()):
        sys.exit(f"{failed} of AutoGluon's models failed, so it is no fair rival.")
    found = predictor.predict(past, plan if len(plan.columns) else None)
    found = found["mean"].rename("AutoGluon").rename_axis(["unique_id", "ds"])
    found.to_csv(folder / "autogluon.csv")
    versions = {name: version(name) for name in PACKAGES}
    (folder / "versions.json").write_text(json.dumps(versions))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
