"""The two parts of a forecaster in format 1 that nothing newer can stand in for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from lib.calibration import Calibration
from lib.errors import InputError
from lib.evaluation.table import bounds
from lib.forecaster import Forecaster
from lib.saving import Saved
from lib.study.replay import Round

LEVELS = (80, 95)


@dataclass(kw_only=True)
class Smoothing(Forecaster):
    """Additive exponential smoothing, with parameters as statsmodels estimated them."""

    season: int = 1
    recent: int = 1000
    logs: bool = False
    trend: bool = False

    saves = {"parameters": "parameters"}

    @property
    def reads(self) -> int:
        return 10 + 2 * self.season

    def _fit(self, history: pd.DataFrame) -> None:
        y = self._values(history, len(history) - 1)
        fit = self._model(y).fit if np.ptp(y) else None
        self.parameters = fit(disp=False, return_params=True) if fit else None

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        forecasts = np.empty((len(rows), self.horizon))
        for i, row in enumerate(rows):
            y = self._values(data, row)
            forecasts[i] = y[-1]
            if self.parameters is not None and np.ptp(y):
                smoothed = self._model(y).smooth(self.parameters)
                forecasts[i] = smoothed.forecast(self.horizon)
        return np.exp(forecasts) if self.logs else forecasts

    def _values(self, data: pd.DataFrame, row: int) -> np.ndarray:
        y = data["y"].to_numpy()[: row + 1][-self.recent :]
        return np.log(y) if self.logs else y

    def _model(self, y: np.ndarray) -> ETSModel:
        return ETSModel(
            y,
            trend="add" if self.trend else None,
            damped_trend=self.trend,
            seasonal="add" if self.season > 1 else None,
            seasonal_periods=self.season,
            initialization_method="heuristic",
        )


@dataclass(frozen=True)
class Winner(Saved):
    """In place of a ``Choice``: one model, with fixed widths for two intervals."""

    recommended: str
    calibration: Calibration

    @property
    def used(self) -> dict[str, float]:
        return {self.recommended: 1.0}

    def deviations(self, fit: Round) -> tuple[np.ndarray, float]:
        """How its steps' errors go together is not known, so take the worst."""
        ends = self._ends(fit)
        return (ends[..., 3] - ends[..., 2]) / stats.norm.ppf(0.9), 1.0

    def columns(self, fit: Round, levels: Sequence[float]) -> dict[str, np.ndarray]:
        if not set(levels) <= set(LEVELS):
            raise InputError(
                "A forecaster in format 1 has only 80% and 95% intervals; leave out "
                "--level, or train a new one with --horizon in place of --using."
            )
        ends = self._ends(fit).clip(fit.outlook.bounds[0][..., None])
        columns = {"forecast": ends[..., 2]}
        for level in levels:
            low, high = bounds("forecast", level)
            distance = LEVELS.index(level) + 1
            columns |= {low: ends[..., 2 - distance], high: ends[..., 2 + distance]}
        return columns | {n: fit.outlook.planned(f) for n, f in fit.forecasts.items()}

    def _ends(self, fit: Round) -> np.ndarray:
        if self.recommended not in fit.forecasts:
            raise InputError(
                f"The saved {self.recommended} cannot forecast from these rows; give "
                "it more of them, or train a new one with --horizon."
            )
        outlook = fit.outlook
        forecasts = outlook.planned(fit.forecasts[self.recommended])
        return self.calibration.quantiles(
            forecasts, outlook.views[0].plain, outlook.rows
        )
