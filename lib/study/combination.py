"""The forecaster that a study backtests: an ensemble for each adjusted series."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lib.adjusting import Adjusted
from lib.adjusting.history import WITH_INPUTS, AdjustedHistory, Form, forecast
from lib.data.preparing.kinds import SeriesKind
from lib.ensemble import Ensemble
from lib.errors import InputError
from lib.evaluation.backtesting import Columns
from lib.evaluation.table import STEP
from lib.forecaster import Forecaster, name_of
from lib.panels import Data, Panel
from lib.parallel import run_all
from lib.study import members, worth
from lib.study.members import FALLBACK, FORECAST, NETWORKS, PRETRAINED, Given, Member
from lib.study.pool import Pool
from lib.study.sizing import Case

# The columns that it adds to a backtest's table, beside each member's forecasts.
ORIGIN, SCALE = "forecast-origin", "forecast-scale"  # a row's number, and a mean error
FLOOR, CEILING = "forecast-floor", "forecast-ceiling"

Histories = Mapping[Hashable, AdjustedHistory]


@dataclass(kw_only=True)
class Combination(Adjusted):
    """Adjusts each series once, for all the members that suit it.

    After ``fit``, ``ensembles`` has each series' members under their prior weights, and
    ``left_out`` says why any member that suits a series could not be used for it.
    ``trained_on`` has the adjusted series that it learned from.
    """

    model: Any = field(default=None, init=False)  # the members take its place
    members: Given = field(default_factory=dict)
    pretrained: bool = False
    minor: bool = False  # see `Pool`
    kinds: Mapping[Hashable, SeriesKind | None] = field(default_factory=dict)  # to fit

    saves = {name: name for name in ("adjustments", "ensembles", "forms")}

    def __post_init__(self) -> None:
        members.check_given(self.members)

    @property
    def reads(self) -> int:
        return 1

    def needs(self, horizon: int) -> int:
        return 1

    def set_state(self, state: Mapping[str, Any]) -> None:
        super().set_state(state)
        if state:
            self.trained_on: Histories = {}
            self.left_out: dict[Hashable, dict[str, str]] = defaultdict(dict)

    def absorb(self, other: "Combination") -> None:
        """Take in the series of another batch."""
        for name in (*self.saves, "left_out"):
            getattr(self, name).update(getattr(other, name))

    def columns(self, histories: Sequence[AdjustedHistory]) -> Columns:
        """For the table. No forecast is yet held between the floor and the ceiling."""
        return self._columns(histories, self._of_members(histories))

    def histories(
        self, data: Data | Panel, origins: ArrayLike | None = None
    ) -> list[AdjustedHistory]:
        """Each series as it looked from its origins; by default, from its last row."""
        return self.adjust(list(self._requests(data, origins)))

    def _details(self, data: Data | Panel, origins: pd.Index) -> Columns:
        """The columns of a backtest, which also say what each input was worth."""
        histories = self.histories(data, origins)
        found = self._of_members(histories)
        every = ceil(len(histories) / worth.MOST_SERIES)
        for history, own in zip(histories[::every], found[::every], strict=True):
            name = name_of(history.data)
            fits = self.ensembles[name].fitted.items()
            readers = {
                m: (fit, self.forms[m])
                for m, fit in fits
                if self.forms[m] in WITH_INPUTS and m not in PRETRAINED
            }  # which is too slow
            own |= worth.columns(history, self.adjustments[name], readers, own)
        return self._columns(histories, found)

    def _columns(
        self, histories: Sequence[AdjustedHistory], found: Sequence[Columns]
    ) -> Columns:
        ends = np.cumsum([len(history.rows) for history in histories])
        columns: Columns = {}
        for history, forecasts, end in zip(histories, found, ends, strict=True):
            own = forecasts | {
                ORIGIN: history.rows[:, None],
                STEP: np.arange(1, self.horizon + 1),
                SCALE: history.scale(forecasts[FORECAST]),
                FLOOR: history.bounds[0],
                CEILING: history.bounds[1],
            }
            for name, values in own.items():
                if name not in columns:
                    columns[name] = np.full((ends[-1], self.horizon), np.nan)
                columns[name][end - len(history.rows) : end] = values
        return columns

    def _learn(self, histories: Histories) -> None:
        timeline = next(iter(self.adjustments.values())).timeline
        fast = [h for h in histories.values() if h.traits.kind != "intermittent"]
        pooled = _earliest(fast)
        effects = [self.adjustments[name_of(own.data)].effects for own in pooled]
        pool = Pool(timeline, pooled, effects, self.horizon, self.minor)
        table = members.table(timeline.seasons, self.members, self.pretrained)
        cases = {name: Case(history, pool) for name, history in histories.items()}
        self.trained_on, self.forms = histories, {m.name: m.form for m in table}
        self.left_out = {name: {} for name in cases}

        fits = self._fit_members(table, cases)
        self.ensembles = {}
        for name, case in cases.items():
            models, priors = {}, {}
            for member in (m for m in table if (m.name, name) in fits):
                fit = fits[member.name, name]
                why = "" if isinstance(fit, Forecaster) else str(fit)
                if isinstance(fit, Forecaster):
                    models[member.name] = fit
                    why = case.history.obstacle(member.form, fit.reads)
                if (prior := member.prior_for(case)) and why:
                    self.left_out[name][member.name] = why
                elif prior:
                    priors[member.name] = prior
            self.ensembles[name] = Ensemble.prefit(models, priors or {FALLBACK: 1})

    def _fit_members(
        self, table: Sequence[Member], cases: Mapping[Hashable, Case]
    ) -> dict[tuple[str, Hashable], Forecaster | InputError]:
        """For each member and each series that it suits, its fit or its refusal."""
        # The shared fits are the slowest, so they start first.
        shared = [
            (m, [n for n in cases if m.suits(cases[n])]) for m in table if m.shared
        ]
        fits = [(member, names) for member, names in shared if names]
        here = [n for n, (m, _) in enumerate(fits) if self._stays_here(m.name)]
        for name, case in cases.items():
            fits += [(m, [name]) for m in table if not m.shared and m.suits(case)]
        calls = []
        for member, names in fits:
            model = _or_refusal(member.make, cases[names[0]])
            histories = _earliest([cases[name].history for name in names])
            calls.append(partial(_fit, model, member.form, histories, self.horizon))
        results = zip(fits, run_all(calls, here=here), strict=True)
        return {(m.name, name): fit for (m, names), fit in results for name in names}

    def _of_members(self, histories: Sequence[AdjustedHistory]) -> list[Columns]:
        """For each series, its members' forecasts and their combination."""
        ensembles = [self.ensembles[name_of(history.data)] for history in histories]
        # A fitted model forecasts all the series that it serves in one call.
        served: dict[int, tuple[str, Forecaster, list[int]]] = {}
        for number, ensemble in enumerate(ensembles):
            for member, model in ensemble.fitted.items():
                served.setdefault(id(model), (member, model, []))[2].append(number)
        calls: list[Callable] = []
        here = []
        for member, model, numbers in served.values():
            if model.is_global and self._stays_here(member):
                here.append(len(calls))
            own = [histories[number] for number in numbers]
            apart = member in self.members  # which nothing has checked for leaks
            calls.append(partial(forecast, model, self.forms[member], own, apart))
        results = run_all(calls, here=here, label="Forecasting")

        found = [dict.fromkeys(ensemble.fitted, np.empty(0)) for ensemble in ensembles]
        for (member, _, numbers), answers in zip(served.values(), results, strict=True):
            for number, (forecasts, why) in zip(numbers, answers, strict=True):
                found[number][member] = forecasts
                if why and member in (ensembles[number].weights or ()):
                    self.left_out[name_of(histories[number].data)][member] = why
        for columns, ensemble in zip(found, ensembles, strict=True):
            mean = ensemble.combine(columns)
            columns[FORECAST] = np.where(np.isnan(mean), columns[FALLBACK], mean)
        return found

    def _forecast(self, histories: Sequence[AdjustedHistory]) -> list[np.ndarray]:
        return [columns[FORECAST] for columns in self._of_members(histories)]

    def _kind_of(self, name: Hashable) -> SeriesKind | None:
        return self.kinds.get(name)

    def _stays_here(self, member: str) -> bool:
        """A worker that loads TensorFlow looks to joblib like one that leaks memory."""
        return member in (*NETWORKS, *self.members)

    def _last_seen_of(self, name: Hashable, origin: Any, last: Any) -> Any:
        return self.ensembles[self._which(name)].fitted[FALLBACK].last_seen

    def _known_in(self, data: Data) -> Sequence[Hashable]:
        """The inputs that this series has a plan for. A flag is (input, value)."""
        columns = getattr(data, "columns", ())
        return [c for c in columns if isinstance(c, tuple) or c in self.known]


def _earliest(histories: Sequence[AdjustedHistory]) -> list[AdjustedHistory]:
    """Those to learn from together. One that joins late has seen the others' future."""
    ends = [history.dates.values[history.rows[0]] for history in histories]
    first = min(ends, default=None)
    return [h for h, end in zip(histories, ends, strict=True) if end == first]


def _fit(
    model: Forecaster | InputError,
    form: Form,
    histories: Sequence[AdjustedHistory],
    horizon: int,
) -> Forecaster | InputError:
    if isinstance(model, InputError):
        return model
    frames = {
        name_of(history.data): history.training(form, model) for history in histories
    }
    with warnings.catch_warnings(action="ignore"):
        fitted = _or_refusal(deepcopy(model).fit, frames, horizon)
    if isinstance(fitted, InputError):
        return fitted
    if not hasattr(fitted, "last_seen"):
        return InputError(f"{type(model).__name__} must override _fit, and not fit.")
    fitted.ends = {}  # they all end together, so it need not remember them
    return fitted


def _or_refusal(
    call: Callable[..., Forecaster], *arguments: Any
) -> Forecaster | InputError:
    """Only a refusal is caught. Any other error is a bug, and stops the run."""
    try:
        return call(*arguments)
    except InputError as error:
        return InputError(*error.args)  # without the traceback, which holds the data
