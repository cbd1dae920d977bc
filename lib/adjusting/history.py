"""A series as it looked, once adjusted, from some origins; and forecasts from that."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, cast

import numpy as np
import pandas as pd

from lib.adjusting import regressors
from lib.adjusting.regressors import EFFECT, RANGE, Moments
from lib.adjusting.traits import Traits, slope
from lib.checks import counted
from lib.cleaning import Repair, unwarp
from lib.errors import InputError
from lib.forecaster import Forecaster, Request, name_of

# What a model reads. Each form goes one step further than the form before it, but the
# last is standardised with the effects and the year left in.
Form = Literal[
    "original",
    "adjusted",
    "deseasonalised",
    "transformed",
    "standardised",
    "unadjusted",
]
WITH_INPUTS: tuple[Form, ...] = ("standardised", "unadjusted")  # have columns beside y
Linear = tuple[np.ndarray, np.ndarray]  # turns x into x * times + plus

# Models that multiply can bear a refund, but not a change of sign.
SIGN_ROWS, MOST_NEGATIVE = 12, 0.25
SMALLEST_LEVEL = 0.1  # of a forecast's mean, so that no step's scale is zero
TARGET = pd.Index(["y"])


@dataclass(frozen=True)
class Vintage:
    """The history from those origins that agree on how to clean it."""

    rows: np.ndarray
    adjusted: np.ndarray
    deseasonalised: np.ndarray
    with_outliers: np.ndarray  # adjusted, but with those that are in the usual range

    def begins_with(self, earlier: Self) -> bool:
        past = slice(len(earlier.adjusted))
        return np.array_equal(earlier.adjusted, self.adjusted[past]) and np.array_equal(
            earlier.with_outliers, self.with_outliers[past]
        )


@dataclass(frozen=True)
class AdjustedHistory:
    """One series from the origins at ``rows``. Forecasts are (origins, steps)."""

    data: pd.DataFrame  # as it was given
    traits: Traits
    rows: np.ndarray
    vintages: list[Vintage]  # oldest first
    repairs: list[Repair]  # as seen from the first origin
    noise: np.ndarray  # the size of a simple forecast's miss, in transformed units
    bounds: tuple[np.ndarray, np.ndarray]  # the floor, and the ceiling if it is a share
    # These three have a row for every date, up to the end of the last horizon.
    inputs: pd.DataFrame
    effects: Linear
    year: Linear
    moments: Moments  # for the forms WITH_INPUTS
    totals: np.ndarray | None  # at each origin, if the models forecast only its steps

    @property
    def dates(self) -> pd.DatetimeIndex:
        return cast(pd.DatetimeIndex, self.inputs.index)

    @property
    def ahead(self) -> np.ndarray:
        """The row of each step from each origin."""
        return self.rows[:, None] + np.arange(1, self.noise.shape[1] + 1)

    def only(self, origins: np.ndarray) -> Self:
        """The same from some of its origins, given by their positions in ``rows``."""
        rows, (floor, ceiling) = self.rows[origins], self.bounds
        vintages = [
            replace(v, rows=np.intersect1d(v.rows, rows)) for v in self.vintages
        ]
        return replace(
            self,
            rows=rows,
            vintages=[vintage for vintage in vintages if len(vintage.rows)],
            noise=self.noise[origins],
            bounds=(floor[origins], ceiling[origins]),
            totals=None if self.totals is None else self.totals[origins],
        )

    def training(self, form: Form, model: Forecaster) -> pd.DataFrame:
        """The rows up to the first origin, to fit on."""
        frame = self._frame(self.vintages[0], form, self.rows[0], model.known)
        return (
            frame.iloc[: self.rows[0] + 1] if len(frame) > self.rows[0] + 1 else frame
        )

    def requests(self, form: Form, model: Forecaster, apart: bool) -> list[Request]:
        """What ``model`` is to forecast from.

        With ``apart`` each origin is asked for by itself, and no later value is there.
        """
        found = []
        for vintage in self.vintages:
            rows = vintage.rows[vintage.rows + 1 >= model.reads]
            if len(rows := rows[~self._changes_sign(vintage, form)[rows]]):
                for own in rows[:, None] if apart else [rows]:
                    found.append(
                        (self._frame(vintage, form, own[-1], model.known), own)
                    )
        return found

    def obstacle(self, form: Form, reads: int) -> str:
        """Why ``requests`` passes over the first origin, if it does."""
        if self.rows[0] + 1 < reads:
            return f"The series is too short: a forecast reads {counted(reads, 'row')}."
        if self._changes_sign(self.vintages[0], form)[self.rows[0]]:
            return "The series was positive, and is now often below zero."
        return ""

    def from_form(self, forecasts: np.ndarray, form: Form) -> np.ndarray:
        """Forecasts of a form of the series, in its own units and under the plan."""
        if form in WITH_INPUTS:
            mean, std = self.moments[form]
            forecasts = mean + std * forecasts
        if form in ("transformed", *WITH_INPUTS):
            forecasts = unwarp(forecasts, self.traits.power)
        if form == "unadjusted":
            times, plus = (part[self.ahead] for part in self._familiar_effects())
            forecasts = (forecasts - plus) / times
        elif form not in ("original", "adjusted"):
            forecasts = forecasts * self.year[0][self.ahead] + self.year[1][self.ahead]
        times, plus = (part[self.ahead] for part in self.effects)
        if form != "original":
            forecasts = forecasts * times + plus
            if self.totals is not None:
                forecasts = self.totals + forecasts.clip(0).cumsum(axis=1)
        return np.where(np.isfinite(forecasts), forecasts, np.nan)

    def without_effects(self, forecasts: np.ndarray) -> np.ndarray:
        """Forecasts under the plan, as forecasts of the adjusted series."""
        times, plus = (part[self.ahead] for part in self.effects)
        if self.totals is not None:
            forecasts = np.diff(forecasts, prepend=self.totals)
        return (forecasts - plus) / np.where(times > 0, times, np.inf)

    def scale(self, forecasts: np.ndarray) -> np.ndarray:
        """How far these forecasts can be expected to miss."""
        forecasts = self.without_effects(forecasts)
        least = SMALLEST_LEVEL * np.abs(forecasts).mean(axis=1, keepdims=True)
        level, times = np.maximum(forecasts, least), self.effects[0][self.ahead]
        sizes = self.noise * slope(level, self.traits.power) * times
        return sizes if self.totals is None else np.sqrt(np.cumsum(sizes**2, axis=1))

    def regressors(self, vintage: Vintage) -> dict[str, np.ndarray]:
        """The columns of the forms WITH_INPUTS and their targets, before scaling."""
        y, past = vintage.with_outliers, slice(len(vintage.adjusted))
        times, plus = self._familiar_effects()
        deseasonalised = (y - self.year[1][past]) / self.year[0][past]
        return regressors.of_inputs(self.inputs) | {
            "standardised": self.traits.transformed(deseasonalised),
            "unadjusted": self.traits.transformed(y * times[past] + plus[past]),
            EFFECT: np.log(times) + plus,
        }

    def _familiar_effects(self) -> Linear:
        """The effects, with closed days open, and within the range that the fit saw.

        A network cannot extrapolate, so what lies beyond is left to the regression.
        """
        (times, plus), ends = self.effects, self.moments.get(RANGE, (-np.inf, np.inf))
        logs = np.log(np.where(times > 0, times, 1))
        return np.exp(logs.clip(*ends)), plus.clip(*ends)

    def _changes_sign(self, vintage: Vintage, form: Form) -> np.ndarray:
        negative = vintage.deseasonalised < 0
        if form in ("original", "adjusted") or not self.traits.power:
            return np.zeros_like(negative)
        if not negative.any():
            return negative
        lately = pd.Series(negative).rolling(SIGN_ROWS, min_periods=1).mean()
        return lately.to_numpy() >= MOST_NEGATIVE

    def _frame(
        self, vintage: Vintage, form: Form, last: int, known: Sequence[str]
    ) -> pd.DataFrame:
        """The target up to the row ``last``, and any inputs for a horizon more."""
        end = last + 1 + self.noise.shape[1]
        if form == "original" and known:
            given = self.data.iloc[:end]
            return given.assign(y=given["y"].iloc[: last + 1])
        if form in WITH_INPUTS:
            frame = self._standardised(vintage, form, last, end, known)
        else:
            y = self._target(vintage, form)[: last + 1, None]
            frame = pd.DataFrame(y, self.dates[: last + 1], TARGET)
        frame.attrs["unique_id"] = name_of(self.data)
        return frame

    def _standardised(
        self, vintage: Vintage, form: Form, last: int, end: int, known: Sequence[str]
    ) -> pd.DataFrame:
        columns, dates = self.regressors(vintage), self.dates[:end]
        columns |= regressors.calendar(dates)
        columns[regressors.indicator(name_of(self.data))] = np.ones(end)
        mean, std = self.moments[form]
        y = (columns[form][: last + 1] - mean) / (std or 1)
        columns |= regressors.cycles(y, self.traits.seasons, end - len(y))
        table = regressors.standardised(columns, self.moments, known, end)
        y = np.r_[y, np.full(end - len(y), np.nan)]
        return pd.DataFrame(np.c_[y, table], dates, ["y", *known])

    def _target(self, vintage: Vintage, form: Form) -> np.ndarray:
        if form == "original":
            y = self.data["y"].to_numpy()[: len(vintage.adjusted)]
            if self.traits.kind != "price":
                return y
            # No one would take a price with a misplaced point for the latest one.
            times, plus = (part[: len(y)] for part in self.effects)
            mended = vintage.adjusted * times + plus
            return np.where(np.isclose(mended, y), y, mended)
        y = vintage.adjusted if form == "adjusted" else vintage.deseasonalised
        if form == "transformed":
            y = self.traits.transformed(y)
        elif form == "deseasonalised" and self.traits.power == 1:
            y = np.maximum(y, self.traits.floor)
        return y


def forecast(
    model: Forecaster,
    form: Form,
    histories: Sequence[AdjustedHistory],
    apart: bool = False,
) -> list[tuple[np.ndarray, str]]:
    """A fitted model's forecasts of each series, in its own units.

    They are NaN from any origin that does not suit the model, and the text says why.
    """
    requests = [history.requests(form, model, apart) for history in histories]
    with warnings.catch_warnings(action="ignore"):
        answers = iter(_attempt(model, [one for own in requests for one in own]))
    found = []
    for history, own in zip(histories, requests, strict=True):
        forecasts = np.full(history.noise.shape, np.nan)
        why = history.obstacle(form, model.reads)
        for (_, rows), (values, error) in zip(own, answers, strict=False):
            forecasts[history.rows.searchsorted(rows)], why = values, why or error
        forecasts = history.from_form(forecasts, form)
        if np.isnan(forecasts).any() and not why:
            why = "The forecasts were not finite."
        found.append((forecasts, why))
    return found


def _attempt(
    model: Forecaster, requests: Sequence[Request]
) -> list[tuple[np.ndarray, str]]:
    """Forecast all at once. After a refusal, go by series, and then by origin."""
    try:
        answers = model._forecast_all("_predict", requests) if requests else []
    except InputError as error:
        if len(requests) > 1:
            return [_attempt(model, [request])[0] for request in requests]
        frame, rows = requests[0]
        if len(rows) == 1:
            return [(np.full((1, model.horizon), np.nan), str(error))]
        each = _attempt(model, [(frame, row) for row in rows[:, None]])
        return [(np.vstack([values for values, _ in each]), str(error))]
    for (_, rows), answer in zip(requests, answers, strict=True):
        if np.shape(answer) != (shape := (len(rows), model.horizon)):
            raise InputError(
                f"{type(model).__name__} must give forecasts of shape {shape}, not "
                f"{np.shape(answer)}."
            )
    return [(answer, "") for answer in answers]
