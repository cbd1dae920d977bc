"""Adjusting as a wrapper, which is a forecaster like the one inside it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd

from lib.adjusting.adjustment import Adjustment
from lib.adjusting.history import AdjustedHistory, Form, forecast
from lib.adjusting.year import pooled_year_shape
from lib.checks import checked_frame
from lib.data import Timeline
from lib.data.calendars.spacing import infer_timeline
from lib.data.preparing.kinds import SeriesKind, check_kind
from lib.data.preparing.tidying import local_dates
from lib.errors import InputError
from lib.forecaster import Forecaster, Request, name_of
from lib.panels import Frames, naming
from lib.parallel import run_all


class Unadjustable(InputError):
    """Some series' values caused a numerical error. ``why`` has each one's reason."""

    why: dict[Hashable, str]


@dataclass
class Adjusted(Forecaster):
    """Any ``model``, on series that have been adjusted afresh at every origin.

    Its forecasts get the yearly shape and the inputs' effects back, and are never
    negative for a series that has never been. Chapter 11 teaches the cleaning, and
    chapter 13 the effects of inputs.

    Parameters
    ----------
    form
        What the model reads. ``adjusted`` is without the inputs' effects, outliers and
        shifts; ``deseasonalised`` is without any yearly shape too; and ``transformed``
        is that in logs or square roots, if its noise grows with its level.
    known
        The inputs. A regression measures their effects, and the model never sees them.
    as_is
        Keep outliers and level shifts in.
    timeline
        By default it is worked out from each series' dates.
    kind
        What the series are; see :func:`lib.data.prepare`. Of a running total, the model
        reads and forecasts the steps.
    country
        Whose public holidays, and the days around them, may have effects.

    Examples
    --------
    >>> from lib.baselines import SeasonalNaive
    >>> week = [50.0, 52, 51, 53, 60, 90, 80]
    >>> sales = pd.Series(week * 8, pd.date_range("2024", periods=56))
    >>> sales.iloc[-7] *= 10  # a typo, which seasonal naive would repeat
    >>> Adjusted(SeasonalNaive(7)).fit(sales, horizon=2).predict(sales).round()
    array([[50., 52.]])
    """

    model: Forecaster
    form: Form = "deseasonalised"
    known: Sequence[str] = ()
    as_is: bool = False
    timeline: Timeline | None = None
    kind: SeriesKind | None = None
    country: str | None = None

    is_global = True  # young series borrow the yearly shape of older ones
    saves = {"adjustments": "adjustments", "model": "fitted"}

    def __post_init__(self) -> None:
        if not isinstance(self.model, Forecaster):
            raise InputError("Adjusted takes a forecaster, such as Persistence().")
        if isinstance(self.known, str):
            raise InputError(f"Give known as a list, such as [{self.known!r}].")
        if self.model.known and self.form != "original":
            raise InputError("Give the known columns to Adjusted, not to its model.")
        if self.form not in get_args(Form):
            raise InputError(f"No form {self.form!r}; choose from {get_args(Form)}.")
        check_kind(self.kind)

    @property
    def reads(self) -> int:
        return self.model.reads

    def needs(self, horizon: int) -> int:
        return max(self.model.needs(horizon), 3)  # to find a timeline from

    def adjust(self, requests: Sequence[Request]) -> list[AdjustedHistory]:
        """Each series as it looked from its origins."""
        calls = []
        for data, rows in requests:
            name = self._which(name_of(data))
            own, apply = self._columns_of(data, name), self.adjustments[name].apply
            calls.append((name, partial(apply, own, rows, self.horizon)))
        return _by_series(calls)

    def _fit_all(self, histories: Frames) -> None:
        until = min(history.index[-1] for history in histories.values())
        pasts = (history["y"].loc[:until] for history in histories.values())
        pooled = pooled_year_shape(y.set_axis(local_dates(y.index, [])) for y in pasts)
        calls = []
        for name, history in histories.items():
            with naming(name, len(histories) > 1):
                dates = local_dates(history.index, [])
                timeline = self.timeline or infer_timeline(dates)
                blank = Adjustment(timeline, self.as_is, self._kind_of(name))
                own = self._columns_of(history, name)
            fit = partial(blank.fit, own, pooled, self.country)
            calls.append((name, partial(_fit, fit, own, self.horizon)))
        adjustments, adjusted = zip(*_by_series(calls), strict=True)
        self.adjustments = dict(zip(histories, adjustments, strict=True))
        self._learn(dict(zip(histories, adjusted, strict=True)))

    def _learn(self, histories: Mapping[Hashable, AdjustedHistory]) -> None:
        frames = {
            name: own.training(self.form, self.model) for name, own in histories.items()
        }
        self.fitted = deepcopy(self.model).fit(frames, self.horizon)

    def _forecast(self, histories: Sequence[AdjustedHistory]) -> list[np.ndarray]:
        """The forecasts of each series, with the effects put back."""
        found = forecast(self.fitted, self.form, histories)
        for history, (_, why) in zip(histories, found, strict=True):
            with naming(name_of(history.data), len(histories) > 1):
                if why:
                    model = type(self.model).__name__
                    raise InputError(f"{model} could not forecast. {why}")
        return [forecasts for forecasts, _ in found]

    def _forecast_all(
        self, method: str, requests: Sequence[Request]
    ) -> list[np.ndarray]:
        origins = [np.unique(rows, return_inverse=True) for _, rows in requests]
        pairs = zip(requests, origins, strict=True)
        histories = self.adjust([(data, rows) for (data, _), (rows, _) in pairs])
        each = zip(histories, self._forecast(histories), origins, strict=True)
        return [own.clip(h.bounds[0])[order] for h, own, (_, order) in each]

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        return self._forecast_all("_predict", [(data, rows)])[0]

    def _kind_of(self, name: Hashable) -> SeriesKind | None:
        return self.kind

    def _which(self, name: Hashable) -> Hashable:
        """The name under which a series was fitted. A lone series needs none."""
        if len(self.adjustments) == 1:
            return next(iter(self.adjustments))
        if name not in self.adjustments:
            raise InputError(
                "This is not known as one of the series that were adjusted; pass it as "
                "{name: series}, under the name that it was fitted with."
            )
        return name

    def _columns_of(self, data: pd.DataFrame, name: Hashable) -> pd.DataFrame:
        """The target and the inputs, and no other column."""
        known = list(self._known_in(data))
        if absent := [column for column in known if column not in data]:
            raise InputError(f"The data has no column {absent[0]!r}.")
        own = data.copy(deep=False)
        if list(data.columns) != ["y", *known]:
            own = data[["y", *known]]
        if known:
            checked_frame(own.iloc[:, 1:])
        own.attrs["unique_id"] = name
        return own


def _fit(
    fit: Callable[[], Adjustment], history: pd.DataFrame, horizon: int
) -> tuple[Adjustment, AdjustedHistory]:
    adjustment = fit()
    adjusted = adjustment.apply(history, np.array([len(history) - 1]), horizon)
    adjustment = adjustment.with_moments(adjusted)
    return adjustment, replace(adjusted, moments=adjustment.moments)


def _by_series(calls: Sequence[tuple[Hashable, Callable[[], Any]]]) -> list[Any]:
    """Make each series' call, and name all of those that fail."""
    found = run_all([partial(_or_why, call) for _, call in calls], label="Adjusting")
    named = zip(calls, found, strict=True)
    if why := {name: own for (name, _), own in named if isinstance(own, str)}:
        error = Unadjustable("In series {!r}: {}".format(*next(iter(why.items()))))
        error.why = why
        raise error
    return found


def _or_why(call: Callable[[], Any]) -> Any:
    try:
        return call()
    except (ArithmeticError, ValueError) as error:
        return f"Its values could not be modelled ({error})."
