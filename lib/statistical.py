"""Classical forecasters behind the course's interface.

Exponential smoothing, Theta and the methods for slow sellers come from statsforecast,
as does the search for an ARIMA's orders. MSTL and ARIMA itself come from statsmodels.
Each is imported when it is first needed.
"""

import warnings
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from lib.checks import check_count, check_length
from lib.errors import InputError
from lib.forecaster import Forecaster
from lib.transforms import Log

LONGEST_SEASON = 24  # that ETS keeps a state for; a longer one is taken out by STL

Order = tuple[int, int, int]
Orders = tuple[Order, Order]  # the ordinary, then the seasonal


def rows_for(season: int) -> int:
    """The rows needed to estimate a season: two cycles, and ten for the rest."""
    return 10 + 2 * season


@contextmanager
def _refusing(model: Forecaster) -> Iterator[None]:
    """Make the libraries' refusals an ``InputError``, and let any bug through."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        # statsforecast raises a bare Exception when no model can be fitted.
        numerical = isinstance(error, ArithmeticError | RuntimeError | ValueError)
        if not numerical and type(error) is not Exception:
            raise
        name = type(model).__name__
        raise InputError(f"{name} does not suit these values ({error}).") from error


@dataclass(kw_only=True)
class _Statistical(Forecaster):
    """Estimates parameters at ``fit``, and runs them over the rows before each origin.

    It learns from the ``recent`` latest rows. ``season`` is 1 if there is none.
    ``logs`` suits a season whose swing grows with the level.

    The parameters include the state in which those rows began. So data that begins
    otherwise, being cut or revised, has them estimated afresh.
    """

    season: int = 1
    recent: int = 1000
    logs: bool = False

    saves = {"parameters": "parameters", "first": "first", "opening": "opening"}

    @property
    def reads(self) -> int:
        return rows_for(self.season)

    def _fit(self, history: pd.DataFrame) -> None:
        check_count(season=self.season, recent=self.recent)
        first = max(len(history) - self.recent, 0)
        y = self._values(history, first, len(history) - 1)
        self.first, self.opening = history.index[first], y[:5].tolist()
        with _refusing(self):
            self.parameters = self._estimate(y) if np.ptp(y) else None

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        forecasts = np.empty((len(rows), self.horizon))
        first = min(data.index.searchsorted(self.first), rows.min())
        opening = data["y"].to_numpy()[first : first + 5]
        with _refusing(self):
            same = np.array_equal(
                np.log(opening) if self.logs else opening, self.opening
            )
            for i, row in enumerate(rows):
                kept = same and self.reads <= row + 1 - first <= 2 * self.recent
                y = self._values(data, first if kept else row + 1 - self.recent, row)
                if self.parameters is None or not np.ptp(y):
                    forecasts[i] = y[-1]
                else:
                    parameters = self.parameters if kept else self._estimate(y)
                    forecasts[i] = self._forecast(y, parameters)
        return Log().inverse(forecasts) if self.logs else forecasts

    def _values(self, data: pd.DataFrame, first: int, last: int) -> np.ndarray:
        rows = slice(max(first, 0), last + 1)
        y = data["y"].to_numpy()[rows]
        purpose = f"a season of {self.season}" if self.season > 1 else "the model"
        check_length(len(y), self.reads, purpose)
        if self.logs and y.min() <= 0:
            Log().forward(data[["y"]].iloc[rows])  # which names the date
        return np.log(y) if self.logs else y

    @abstractmethod
    def _estimate(self, y: np.ndarray) -> Any: ...

    @abstractmethod
    def _forecast(self, y: np.ndarray, parameters: Any) -> np.ndarray: ...


@dataclass(kw_only=True)
class ETS(_Statistical):
    """Exponential smoothing of a level, a season and, if asked, a damped trend.

    With ``trend=None`` it has no trend, a straight one or a damped one, whichever fits
    best for its number of parameters (by the AICc). With ``multiply``, the season and
    the noise are shares of the level, which must be positive. Chapter 19 builds it.
    A season of over 24 rows is taken out by STL, in two passes if ``quick``, or five.

    Examples
    --------
    >>> sales = pd.Series(np.tile([10, 30, 20], 12) + np.tile([0.01, -0.01], 18))
    >>> ETS(season=3).fit(sales, horizon=3).predict(sales).round()
    array([[10., 30., 20.]])
    """

    trend: bool | None = False
    multiply: bool = False
    quick: bool = False

    def _estimate(self, y: np.ndarray) -> dict[str, Any]:
        from statsforecast.ets import ets_f

        if self.multiply and y.min() <= 0:
            raise InputError("ETS can multiply only if every value is positive.")
        rest, _ = self._split(y)
        season = 1 if self._decomposed else self.season
        kind = "M" if self.multiply and not self._decomposed else "A"
        trend = {None: "Z", True: "A", False: "N"}[self.trend]
        form = kind + trend + (kind if season > 1 else "N")
        unit = np.abs(y).mean()
        model = ets_f(rest / unit, season, form, damped=self.trend)
        kept = {name: model[name] for name in ("m", "components", "par", "n_params")}
        return kept | {"unit": unit}

    def _forecast(self, y: np.ndarray, parameters: dict[str, Any]) -> np.ndarray:
        from statsforecast.ets import forecast_ets, forward_ets

        rest, seasonal = self._split(y)
        if not np.ptp(rest):
            return rest[-1] + seasonal
        model = forward_ets(parameters | {"fit": None}, rest / parameters["unit"])
        return parameters["unit"] * forecast_ets(model, self.horizon)["mean"] + seasonal

    @property
    def _decomposed(self) -> tuple[int, ...]:
        return (self.season,) if self.season > LONGEST_SEASON else ()

    def _split(self, y: np.ndarray) -> tuple[np.ndarray, Any]:
        """``y`` less the seasons that STL takes out, and their forecast."""
        if not (seasons := self._decomposed):
            return y, 0
        from statsmodels.tsa.seasonal import MSTL

        # It smooths every so many rows, and interpolates.
        jump = max(1, seasons[0] // (2 if self.quick else 4))
        stl = {"trend_jump": jump, "low_pass_jump": jump, "seasonal_deg": 0}
        stl["inner_iter"] = 2 if self.quick else 5
        found = MSTL(y, periods=seasons, stl_kwargs=stl).fit()
        parts = found.seasonal.reshape(len(y), -1).T
        steps = np.arange(self.horizon)
        ahead = [part[steps % s - s] for part, s in zip(parts, seasons, strict=True)]
        return y - parts.sum(axis=0), np.sum(ahead, axis=0)


@dataclass(kw_only=True)
class MSTL(ETS):
    """Take out ``season`` and any ``shorter`` ones by STL, and smooth what is left.

    Chapter 0 teaches STL, and chapter 19 the smoothing.

    Examples
    --------
    >>> load = pd.Series(np.resize([0.0, 4, 0, 4, 0, 4, 9, 13], 80))
    >>> MSTL(season=8, shorter=(2,)).fit(load, horizon=4).predict(load).round().clip(0)
    array([[0., 4., 0., 4.]])
    """

    shorter: tuple[int, ...] = ()

    @property
    def _decomposed(self) -> tuple[int, ...]:
        return tuple(sorted({*self.shorter, self.season} - {1}))


@dataclass(kw_only=True)
class Theta(_Statistical):
    """Exponential smoothing with half the trend, on the seasonally adjusted series.

    With ``optimised`` it estimates what share of the trend to carry on. Chapter 12
    introduces it.
    """

    optimised: bool = False

    @property
    def reads(self) -> int:
        return rows_for(self.season) if self.season > 1 else 5

    def _estimate(self, y: np.ndarray) -> dict[str, float]:
        unit = np.abs(y).mean()
        return {"unit": unit, **self._model(y / unit)["par"]}

    def _forecast(self, y: np.ndarray, parameters: dict[str, float]) -> np.ndarray:
        from statsforecast.theta import forecast_theta

        given = dict(parameters)
        unit = given.pop("unit")
        return (
            unit * forecast_theta(self._model(y / unit, **given), self.horizon)["mean"]
        )

    def _model(self, y: np.ndarray, **given: float) -> dict[str, Any]:
        from statsforecast.theta import auto_theta

        form = "DOTM" if self.optimised else "STM"
        kind = "additive" if self.logs else "multiplicative"  # if it is positive
        return auto_theta(y, self.season, form, decomposition_type=kind, **given)


@dataclass(kw_only=True)
class _Arima(_Statistical):
    """What every ARIMA does alike, whoever chose its orders."""

    @staticmethod
    def _unit(y: np.ndarray) -> float:
        """What to divide by, since the search expects changes of about 1."""
        return np.abs(np.diff(y)).mean()

    def _model(self, y: np.ndarray, orders: Orders, trend: str | None = None) -> Any:
        from statsmodels.tsa.arima.model import ARIMA

        order, seasonal_order = orders
        seasonal = (*seasonal_order, self.season) if self.season > 1 else (0,) * 4
        return ARIMA(y, order=order, seasonal_order=seasonal, trend=trend)

    def _run(self, model: Any, weights: Sequence[float]) -> np.ndarray:
        filtered = model.filter(weights, cov_type="none", low_memory=True)
        return filtered.forecast(self.horizon)


@dataclass(kw_only=True)
class ARIMA(_Arima):
    """ARIMA of ``order`` (p, d, q), and of ``seasonal_order`` if it has a season.

    Chapter 19 shows how to choose them.
    """

    order: Order = (0, 1, 1)
    seasonal_order: Order = (0, 1, 1)

    def _estimate(self, y: np.ndarray) -> np.ndarray:
        """The unit, and the parameters."""
        unit = self._unit(y)
        model = self._model(y / unit, (self.order, self.seasonal_order))
        return np.array([unit, *model.fit(return_params=True)])

    def _forecast(self, y: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        unit, *weights = parameters
        model = self._model(y / unit, (self.order, self.seasonal_order))
        return unit * self._run(model, weights)


@dataclass(kw_only=True)
class AutoARIMA(_Arima):
    """ARIMA with the orders that statsforecast's stepwise search chooses (chapter 19).

    The strength of the season sets the seasonal differences, and KPSS tests the
    ordinary ones. The AICc then chooses the other orders, and whether to have a mean or
    a drift. The search is slow for a ``season`` much above 12; ``MSTL`` suits those.

    Examples
    --------
    >>> steps = np.random.default_rng(0).normal(size=200)
    >>> AutoARIMA().fit(pd.Series(steps.cumsum())).orders
    ((0, 1, 0), (0, 0, 0))
    """

    @property
    def orders(self) -> Orders:
        """The (p, d, q) and the seasonal (P, D, Q) that were chosen for one series."""
        if not hasattr(self, "last_seen"):
            raise InputError("Call fit before asking for the orders.")
        if self.each:
            raise InputError("Each series has its own orders; use .each[name].orders.")
        return self.parameters["orders"] if self.parameters else ((0, 0, 0), (0, 0, 0))

    @property
    def has_constant(self) -> bool:
        """Whether it chose a mean or, if it takes a difference, a drift."""
        return bool(self.orders and self.parameters and self.parameters["trend"] != "n")

    def _estimate(self, y: np.ndarray) -> dict[str, Any]:
        from statsforecast.models import AutoARIMA

        unit = self._unit(y)
        found = AutoARIMA(season_length=self.season).fit(y / unit).model_
        p, q, P, Q, _, d, D = map(int, found["arma"])
        coefficients = [float(value) for value in found["coef"].values()]
        # statsforecast puts a mean or a drift last. statsmodels wants it first, and
        # the variance last, which does not affect a point forecast.
        lags, constant = coefficients[: p + q + P + Q], coefficients[p + q + P + Q :]
        return {
            "unit": unit,
            "orders": ((p, d, q), (P, D, Q)),
            "trend": ("t" if d + D else "c") if constant else "n",
            "weights": [*constant, *lags, 1.0],
        }

    def _forecast(self, y: np.ndarray, parameters: dict[str, Any]) -> np.ndarray:
        unit = parameters["unit"]
        model = self._model(y / unit, parameters["orders"], parameters["trend"])
        return unit * self._run(model, parameters["weights"])


@dataclass
class Intermittent(Forecaster):
    """The mean demand for something that sells now and then: the same at every step.

    ``Croston`` smooths the size of an order and the wait for one. ``TSB`` smooths the
    chance of an order in place of the wait, so it fades when orders stop. ``IMAPA``
    smooths totals over several lengths of time. Refunds, which are values below zero,
    are forecast in the same way as orders, and subtracted. Chapter 16 teaches it.

    Examples
    --------
    >>> orders = pd.Series([0, 0, 0, 8] * 10)
    >>> Intermittent("Croston").fit(orders).predict(orders).round(1)
    array([[2.]])
    """

    method: Literal["Croston", "TSB", "IMAPA"] = "TSB"
    recent: int = 1000

    is_global = True  # it learns nothing

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        from statsforecast.models import IMAPA, TSB, CrostonClassic

        methods: dict[str, Any]
        methods = {"Croston": CrostonClassic(), "TSB": TSB(0.1, 0.05), "IMAPA": IMAPA()}
        if self.method not in methods:
            raise InputError(f"No method {self.method!r}; choose from {list(methods)}.")
        y, model = data["y"].to_numpy(), methods[self.method]

        def rate(past: np.ndarray) -> np.ndarray | float:
            sizes = past.clip(0)
            return model.forecast(sizes, self.horizon)["mean"] if sizes.any() else 0.0

        forecasts = np.empty((len(rows), self.horizon))
        for i, row in enumerate(rows):
            past = y[: row + 1][-self.recent :]
            forecasts[i] = rate(past) - rate(-past)
        return forecasts
