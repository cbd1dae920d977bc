"""The tag by which a file names each class that can be saved.

A tag never changes. If its class is moved or renamed, only the path beside it does.
"""

from importlib import import_module
from typing import Any

PATHS = {
    "Adjustment": "lib.adjusting.adjustment.Adjustment",
    "Adjusted": "lib.adjusting.forecaster.Adjusted",
    "Traits": "lib.adjusting.traits.Traits",
    "AlwaysUp": "lib.baselines.AlwaysUp",
    "Drift": "lib.baselines.Drift",
    "HistoricMedian": "lib.baselines.HistoricMedian",
    "Line": "lib.baselines.Line",
    "Persistence": "lib.baselines.Persistence",
    "RecentMean": "lib.baselines.RecentMean",
    "Ridge": "lib.baselines.Ridge",
    "SeasonalMedian": "lib.baselines.SeasonalMedian",
    "SeasonalNaive": "lib.baselines.SeasonalNaive",
    "Boosted": "lib.boosted.Boosted",
    "Calibration": "lib.calibration.calibration.Calibration",
    "Conformal": "lib.calibration.conformal.Conformal",
    "Level": "lib.calibration.scales.Level",
    "Scale": "lib.calibration.scales.Scale",
    "Volatility": "lib.calibration.scales.Volatility",
    "Timeline": "lib.data.calendars.timeline.Timeline",
    "LaggedLinear": "lib.distributed_lag.LaggedLinear",
    "LaggedTrees": "lib.distributed_lag.LaggedTrees",
    "Window": "lib.effects.calendar.Window",
    "Effects": "lib.effects.effects.Effects",
    "Response": "lib.effects.responses.Response",
    "Term": "lib.effects.terms.Term",
    "Ensemble": "lib.ensemble.Ensemble",
    "Recurrent": "lib.networks.architectures.Recurrent",
    "Network": "lib.networks.forecasters.Network",
    "QuantileNetwork": "lib.networks.forecasters.QuantileNetwork",
    "Forward": "lib.networks.forward.Forward",
    "FlowState": "lib.networks.pretrained.flowstate.FlowState",
    "Pretrained": "lib.networks.pretrained.forecaster.Pretrained",
    "SamplingNetwork": "lib.networks.sampling.SamplingNetwork",
    "SequenceNetwork": "lib.networks.sequence.SequenceNetwork",
    "BuildNotSaved": "lib.networks.stored.BuildNotSaved",
    "KerasModel": "lib.networks.stored.KerasModel",
    "Estimator": "lib.regression.Estimator",
    "Linear": "lib.regression.Linear",
    "Regression": "lib.regression.Regression",
    "Scaling": "lib.scaling.Scaling",
    "YearShape": "lib.seasons.YearShape",
    "ARIMA": "lib.statistical.ARIMA",
    "AutoARIMA": "lib.statistical.AutoARIMA",
    "ETS": "lib.statistical.ETS",
    "Intermittent": "lib.statistical.Intermittent",
    "MSTL": "lib.statistical.MSTL",
    "Theta": "lib.statistical.Theta",
    "Hierarchy": "lib.study.aggregating.Hierarchy",
    "Choice": "lib.study.choosing.Choice",
    "Combination": "lib.study.combination.Combination",
    "Fitted": "lib.study.fitted.Fitted",
    "FittedForecaster": "lib.study.fitted.FittedForecaster",
    "Record": "lib.study.storage.record.Record",
    "Smoothing": "lib.retired.smoothing.Smoothing",
    "Trees": "lib.tabular.Trees",
    "Correct": "lib.transforms.Correct",
    "Difference": "lib.transforms.Difference",
    "Log": "lib.transforms.Log",
    "WindowScale": "lib.transforms.WindowScale",
    "Empirical": "lib.volatility.Empirical",
    "Garch": "lib.volatility.Garch",
}
_TAGS = {path: tag for tag, path in PATHS.items()}


def tag_of(kind: type) -> str | None:
    """None for a class that is not one of these, even if it extends one."""
    return _TAGS.get(f"{kind.__module__}.{kind.__qualname__}")


def class_of(tag: str) -> Any:
    module, _, name = PATHS[tag].rpartition(".")
    return getattr(import_module(module), name)
