"""Walk an entry through a period, and hand it only what was known at each origin."""

import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd

from lib.challenge.problem import Period, Problem
from lib.checks import label
from lib.errors import InputError
from lib.evaluation.backtesting import Columns, Fold, backtest_folds
from lib.evaluation.table import bounds
from lib.features import calendar
from lib.forecaster import Forecaster
from lib.panels import Frames, by_name

ENTRY = "Your entry"
LEVEL, QUANTILES = 80, (0.1, 0.5, 0.9)
DIGITS = 3  # beyond the first of a typical change, to which forecasts are rounded


class Entry(Protocol):
    """What the scorer asks of a forecaster that is not one of ``lib``'s.

    Every table is indexed by date, and has the problem's inputs. That of a panel has a
    ``unique_id`` column too, and runs series by series.
    """

    def fit(self, history: pd.DataFrame) -> Any:
        """Learn from the rows up to the period's first origin."""

    def predict(self, past: pd.DataFrame, future: pd.DataFrame) -> Any:
        """For each row of ``future``, a value, or its 10%, 50% and 90% quantiles.

        ``past`` ends at the origin. ``future`` is the horizon, and has no ``y``.
        """


def walk(
    problem: Problem, entry: Entry | Forecaster, period: Period, limited: bool = True
) -> tuple[pd.DataFrame, float]:
    """A backtest's table of the outcomes that were observed, and the entry's seconds.

    A copy of the entry is fitted once, at the first origin. Unless ``limited`` is
    False, it is stopped when it has spent the budget.
    """
    if isinstance(entry, type):
        raise InputError(f"The entry is a class; write {entry.__name__}().")
    if not all(hasattr(entry, method) for method in ("fit", "predict")):
        raise InputError(
            "An entry needs the methods fit(history) and predict(past, future)."
        )
    try:
        deepcopy(entry)
    except Exception as error:  # as for a Keras model with a loss of its own
        raise InputError(
            "The scorer fits a copy of the entry, and this one cannot be copied; build "
            "its model in fit, not in __init__."
        ) from error
    if isinstance(entry, Forecaster):
        entry = _FromLib(entry, problem.horizon)
    clock = _Clock(problem.seconds if limited else np.inf)
    walker = _Walker(entry, problem.is_panel, clock)
    origins = problem.origins(period)
    plan = {
        name: Fold(history=rows.index[rows.index <= origins[0]], origins=origins)
        for name, rows in problem._frames.items()
    }
    models = {ENTRY: walker}
    table = backtest_folds(problem._frames, models, [plan], problem.horizon, fits=[])
    # So that a stored rung and an entry that forecast alike are exactly level.
    places = DIGITS - int(np.floor(np.log10(problem._scales.min())))
    table = table.round(dict.fromkeys([ENTRY, *bounds(ENTRY, LEVEL)], places))
    observed = pd.concat({n: own["y"] for n, own in by_name(problem._rows).items()})
    seen = observed.reindex(pd.MultiIndex.from_frame(table[["unique_id", "ds"]]))
    return table[seen.notna().to_numpy()].reset_index(drop=True), clock.spent


@dataclass
class _Clock:
    """Counts the lesser of the time that passes and the processor's time.

    Neither a busy machine nor one with many cores then counts against an entry.
    """

    budget: float
    spent: float = 0

    def __call__(self, method: Callable, *arguments: pd.DataFrame) -> Any:
        began = time.monotonic(), time.process_time()
        answer = method(*arguments)
        self.spent += min(time.monotonic() - began[0], time.process_time() - began[1])
        if self.spent > self.budget:
            raise InputError(
                f"The entry has used up its budget of {self.budget:g} s; train for "
                "fewer epochs, or in predict call Keras's predict_on_batch."
            )
        return answer

    def __deepcopy__(self, _: dict) -> "_Clock":
        return self  # a backtest copies its model, and the copy runs on the same clock


@dataclass
class _Walker(Forecaster):
    """An entry as a model for a backtest. This is where the future is cut off."""

    entry: Entry
    is_panel: bool
    clock: _Clock

    is_global = True

    def _fit_all(self, histories: Frames) -> None:
        self.clock(self.entry.fit, self._long(histories))

    def _details(self, data: Any, origins: pd.Index) -> Columns:
        rows, answers = self._long(by_name(data)), []
        dates = rows.index.unique().sort_values()
        for origin in origins:
            last = dates[dates.get_loc(origin) + self.horizon]
            past = rows[rows.index <= origin].copy()
            future = rows[(rows.index > origin) & (rows.index <= last)].drop(
                columns="y"
            )
            answer = self.clock(self.entry.predict, past, future.copy())
            answers.append(_checked(answer, future, origin))
        if len({answer.shape for answer in answers}) > 1:
            raise InputError("predict gave quantiles at some origins, but not at all.")
        # From (origins, series and steps, quantiles) to the order of a backtest.
        found = np.reshape(answers, (len(origins), -1, self.horizon, len(answers[0].T)))
        each = found.swapaxes(0, 1).reshape(-1, *found.shape[2:]).T
        names = [ENTRY]
        if len(each) > 1:
            names = [bounds(ENTRY, LEVEL)[0], ENTRY, bounds(ENTRY, LEVEL)[1]]
        return {name: own.T for name, own in zip(names, each, strict=True)}

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        return self._details(data, data.index[rows])[ENTRY]

    def _long(self, frames: Any) -> pd.DataFrame:
        rows = pd.concat(frames, names=["unique_id", "ds"])
        return rows.reset_index("unique_id", drop=not self.is_panel)


def _checked(answer: Any, future: pd.DataFrame, origin: pd.Timestamp) -> np.ndarray:
    """Shape (rows, 1), or (rows, quantiles) sorted so that they do not cross."""
    rows = len(future)
    shapes = f"({rows},), or ({rows}, {len(QUANTILES)}) for quantiles"
    try:
        values = np.array(answer, float)
    except (TypeError, ValueError):
        values = None
    if answer is None or values is None:
        raise InputError(f"predict must return numbers, of shape {shapes}.")
    if values.shape[:1] == (1,) and values.shape[1:2] == (rows,):  # a batch of one
        values = values[0]
    if values.shape not in [(rows,), (rows, 1), (rows, len(QUANTILES))]:
        raise InputError(
            f"predict returned the shape {values.shape}, and must return {shapes}: one "
            "row for each row of future."
        )
    if isinstance(answer, pd.Series | pd.DataFrame) and _is_reordered(answer, future):
        raise InputError(
            "predict returned the rows of future in another order; keep them as they "
            "are, series by series and then by date."
        )
    if not np.isfinite(values).all():
        raise InputError(
            f"The forecast from {label(origin)} holds NaN or infinity; did training "
            "diverge, or was a zero logged or divided by?"
        )
    return np.sort(values.reshape(rows, -1))


def _is_reordered(answer: pd.Series | pd.DataFrame, future: pd.DataFrame) -> bool:
    """Whether its index has the dates or series of ``future``, in another order."""
    given = answer.index.to_frame()
    asked = future.filter(["unique_id"]).reset_index()
    return any(
        set(labels) == set(own) and [*labels] != [*own]
        for _, labels in given.items()
        for _, own in asked.items()
    )


@dataclass
class _FromLib:
    """One of ``lib``'s forecasters as an entry. It may know the calendar's columns."""

    model: Forecaster
    horizon: int

    def fit(self, history: pd.DataFrame) -> None:
        if len(self.model.levels) and LEVEL not in self.model.levels:
            raise InputError(f"Quantiles are scored at {LEVEL}%; add that to levels.")
        self.model.fit(self._with_calendar(history), self.horizon)

    def predict(self, past: pd.DataFrame, future: pd.DataFrame) -> np.ndarray:
        data = pd.concat([past, future]) if self.model.known else past
        data = self._with_calendar(data)
        if not len(self.model.levels):
            return self.model.predict(data).ravel()
        wanted = np.isin(self.model.probabilities, QUANTILES)
        return self.model.quantiles(data)[..., wanted].reshape(len(future), -1)

    def _with_calendar(self, rows: pd.DataFrame) -> pd.DataFrame:
        columns = calendar(rows.index)
        wanted = [n for n in self.model.known if n in columns and n not in rows]
        return rows.assign(**{name: columns[name].to_numpy() for name in wanted})
