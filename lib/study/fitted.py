"""Everything that a forecast needs, so that newer data calls for no training."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lib import saving
from lib.data import Readied, Timeline, prepare_all
from lib.data.preparing.kinds import SeriesKind
from lib.data.preparing.long import Data
from lib.data.preparing.tidying import local_dates
from lib.errors import InputError
from lib.forecaster import Forecaster, IntervalForecaster, checked_levels, name_of
from lib.networks.pretrained.zero_shot import ZeroShot
from lib.panels import Frames
from lib.study import procedure
from lib.study.aggregating import Hierarchy
from lib.study.batches import latest
from lib.study.choosing import Choice, finished
from lib.study.combination import Combination, Histories
from lib.study.forecasting import ahead
from lib.study.lateness import caught_up, widened
from lib.study.members import FALLBACK
from lib.study.reconciling import reconciled, settled
from lib.study.storage.matching import sampled
from lib.study.storage.newer import Newer, SavedSeries, compare
from lib.study.storage.record import Record
from lib.study.totals import series_correlation


@dataclass(frozen=True)
class Fitted(saving.Saved):
    """What has been settled for one series, beside its models."""

    timeline: Timeline
    choice: Choice
    record: Record  # of its latest run


@dataclass
class FittedForecaster(IntervalForecaster):
    """The fitted models of a study, their weights, and the sizes of its intervals.

    It is a forecaster like any other, so it can be backtested: ``fit`` runs the study
    again, with the same options. Chapter 11 takes its steps by hand.
    """

    column: str = "y"
    series: dict[Hashable, Fitted] = field(default_factory=dict)
    combination: Combination = field(default_factory=Combination, repr=False)
    many: bool = False  # whether the series have names of their own
    inputs: tuple[str, ...] = ()
    country: str | None = None
    alike: float = 0.0  # the correlation between two series' errors
    findings: tuple[str, ...] = ()  # what the study that made it said of its accuracy
    holidays: dict[str, list[str]] = field(default_factory=dict)  # the days of each
    hierarchy: Hierarchy | None = None  # with none, each series stands by itself
    kind: SeriesKind | None = None  # if the user stated it

    is_global = True

    def __post_init__(self) -> None:
        self.levels = tuple(checked_levels(self.levels).tolist())
        self.known = self.combination.known = self.inputs
        if self.series:
            self.horizon, self.ends, self.each = self.combination.horizon, {}, {}
            self.last_seen = self._saved(next(iter(self.series))).last_seen

    @property
    def as_is(self) -> bool:
        return self.combination.as_is

    @property
    def first(self) -> Fitted:
        """The first series' part, which is all there is unless there are ``many``."""
        return next(iter(self.series.values()))

    @property
    def timeline(self) -> Timeline:
        return self.first.timeline

    @property
    def recommended(self) -> str:
        """Whose forecast the first series gets: the combination's, or one model's."""
        return self.first.choice.recommended

    @property
    def models(self) -> dict[str, Forecaster]:
        """The first series' models, by name."""
        return self.combination.ensembles[next(iter(self.series))].fitted

    def needs(self, horizon: int) -> int:
        return 3  # to find a timeline from

    def forecast(self, series: Data, allow_jumps: bool = False) -> pd.DataFrame:
        """Forecast from the last observation: ``ds``, the intervals, and every model.

        ``series`` is what was studied, or a later version of it. Any other is refused.
        """
        newer = self.compare(series, allow_jumps)
        table = self.ahead(newer)[0].iloc[: len(newer.series) * self.horizon]
        cautions = [line for own in newer.cautions_on(table).values() for line in own]
        for caution in [*cautions, *(f"{n}: {why}" for n, why in newer.failed.items())]:
            warnings.warn(caution, stacklevel=2)
        table = finished(table, self.choices(newer.series), self.levels)
        return table if self.many else table.drop(columns="unique_id")

    def ahead(self, newer: Newer) -> tuple[pd.DataFrame, Histories]:
        """The reconciled forecasts of the series, and after them of the aggregates."""
        series = newer.series | newer.aggregates
        factors = dict.fromkeys(series, 1.0) | newer.factors
        table, histories = ahead(self.combination, series, factors)
        if self.hierarchy:
            table = widened(table, series, self.choices(series))
        if self.hierarchy and self.hierarchy.parts:
            ends = [own.series.index.values[-1] for own in series.values()]
            choices = self.choices(name for name in series if name not in newer.broken)
            origins = np.repeat(ends, self.horizon)
            table = reconciled(table, origins, choices, self.hierarchy)
        return table, {name: histories[name] for name in newer.series}

    def choices(self, names: Iterable[Hashable]) -> dict[Hashable, Choice]:
        others = self.hierarchy.choices if self.hierarchy else {}
        return {name: others.get(name) or self.series[name].choice for name in names}

    def compare(self, data: Data, allow_jumps: bool = False) -> Newer:
        """Prepare ``data``, and check each series against what is remembered of it."""
        self.require_weights()
        prepare = partial(
            prepare_all,
            self._named_alike(data),
            exchange=None if self.many else self.timeline.exchange,
            allow_jumps=allow_jumps,
            inputs=self.inputs,
            country=self.country,
            kind=self.kind,
            as_is=self.as_is,
            timelines={name: own.timeline for name, own in self.series.items()},
        )
        saved = {name: self._saved(name) for name in self.series}
        if self.hierarchy:
            fitted_to = {name: own.last_seen for name, own in saved.items()}
            readied = caught_up(prepare, self.horizon, fitted_to)
        else:
            readied = prepare(self.horizon)
        if readied.column != self.column:
            raise InputError(
                f"This forecaster was fitted to {self.column!r}, not "
                f"{readied.column!r}; if they are the same series, rename it."
            )
        return self._compared(saved, readied, self.inputs)

    def as_studied(self, readied: Readied, failed: Mapping[Hashable, str]) -> Newer:
        """Data that is taken to be what was studied, with no check of its values."""
        series = {n: own for n, own in readied.series.items() if n not in failed}
        saved = {name: self._saved(name)._replace(record=None) for name in series}
        readied = replace(readied, series=series, failed={**readied.failed, **failed})
        return self._compared(saved, readied, ())

    def require_weights(self, download: bool = False) -> None:
        """Stop, rather than go on without a pretrained member."""
        ensembles = self.combination.ensembles.values()
        for model in {id(m): m for e in ensembles for m in e.fitted.values()}.values():
            if isinstance(model, ZeroShot):
                model.files(download)

    def train(
        self, readied: Readied, horizon: int, progress: Callable[[str], None]
    ) -> tuple[list[procedure.Result], dict[Hashable, str]]:
        """Run the procedure, and keep its fits. Returns what that does."""
        series = {name: latest(ready) for name, ready in readied.series.items()}
        aggregates = self.hierarchy.aggregated(series) if self.hierarchy else {}
        results, failed = procedure.run(
            series | aggregates, self.combination, horizon, self.levels, progress
        )
        if self.hierarchy and self.hierarchy.parts:
            self.hierarchy, results = settled(self.hierarchy, results, self.levels)
            failed = {name: why for name, why in failed.items() if name in series}
        self.combination = results[0].fit
        sums = self.hierarchy.sums if self.hierarchy else {}
        parts = {n: own for n, own in results[0].choices.items() if n not in sums}
        self.alike = series_correlation(results[0].evidence, parts)
        choices: dict[Hashable, Choice] = {}
        for result in results:
            self.combination.absorb(result.fit)
            choices |= result.choices
        self.series = {
            name: Fitted(
                own.timeline, choices[name], Record(sampled(own.series[~own.filled]))
            )
            for name, own in series.items()
            if name in choices
        }
        left_out = self.combination.left_out.values()
        for member in self.combination.members:
            if all(member in own for own in left_out):
                why = next(iter(left_out))[member]
                raise InputError(f"The member {member!r} could not be used. {why}")
        self.findings, self.holidays = (), {}
        self.__post_init__()
        return results, failed

    def state(self) -> dict[str, Any]:
        return {}  # its settings hold it all

    def _fit_all(self, histories: Frames) -> None:
        frames = {name: own[["y", *self.inputs]] for name, own in histories.items()}
        if self.inputs:  # a fit needs no plan, so the last values stand in for one
            for name, ready in self._prepared(frames, ()).series.items():
                plan = frames[name].iloc[[-1] * self.horizon].set_axis(ready.future)
                frames[name] = pd.concat([frames[name], plan.assign(y=np.nan)])
        readied, self.hierarchy = self._prepared(frames, self.inputs), None
        _, failed = self.train(readied, self.horizon, lambda step: None)
        if failed := readied.failed | failed:
            raise InputError("In series {!r}: {}".format(*next(iter(failed.items()))))
        self.many = len(frames) > 1
        self.column = self.column if self.many else str(next(iter(frames)))

    def _quantiles(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        self.require_weights()
        name = self.combination._which(name_of(data))
        frames, own = {name: data[["y", *self.inputs]]}, self.series[name]
        readied = self._prepared(frames, self.inputs, {name: own.timeline})
        series = self.as_studied(readied, {}).series
        dates = series[name].series.index
        origins, order = np.unique(
            dates.get_indexer(local_dates(data.index[rows], []), "nearest"),
            return_inverse=True,
        )
        factors = {name: own.record.factor}
        table, _ = ahead(self.combination, series, factors, dates[origins])
        ends = finished(table, self.choices([name]), self.levels).filter(
            regex="^forecast(-|$)"
        )
        return np.sort(ends.to_numpy()).reshape(len(origins), self.horizon, -1)[order]

    def _prepared(
        self, frames: Frames, inputs: tuple[str, ...], timelines: Any = None
    ) -> Readied:
        return prepare_all(
            frames,
            self.horizon,
            allow_jumps=True,
            inputs=inputs,
            country=self.country,
            kind=self.kind,
            as_is=True,
            timelines=timelines,
        )

    def _last_seen_of(self, name: Hashable, origin: Any, last: Any) -> Any:
        return self.combination._last_seen_of(name, origin, last)

    def _saved(self, name: Hashable) -> SavedSeries:
        models = self.combination.ensembles[name].fitted
        record = self.series[name].record if name in self.series else None
        effects = self.combination.adjustments[name].effects
        used = self.choices([name])[name].used
        return SavedSeries(effects, models[FALLBACK].last_seen, record, used)

    def _compared(
        self,
        saved: dict[Hashable, SavedSeries],
        readied: Readied,
        inputs: Sequence[str],
    ) -> Newer:
        hierarchy = self.hierarchy or Hierarchy()
        saved = saved | {name: self._saved(name) for name in hierarchy.choices}
        return compare(saved, readied, inputs, self.country, self.holidays, hierarchy)

    def _named_alike(self, data: Data) -> Data:
        """A lone series is the same one, whether or not its table gives it a name."""
        if len(self.series) > 1 or not isinstance(data, pd.DataFrame):
            return data
        if "unique_id" not in data:
            return (
                data.assign(unique_id=[*self.series] * len(data)) if self.many else data
            )
        lone = not self.many and data["unique_id"].nunique() == 1
        return data.drop(columns="unique_id") if lone else data


def save_forecaster(
    forecaster: FittedForecaster, path: Path | str, overwrite: bool = False
) -> None:
    """Write ``forecaster`` to ``path``, whole or not at all."""
    if hasattr(forecaster, "forecaster"):
        raise InputError("This is a whole run; save its `.forecaster`.")
    saving.save(forecaster, path, overwrite)


def load_forecaster(
    path: Path | str, custom_objects: Mapping[str, Any] | None = None
) -> FittedForecaster:
    """Open a file that ``save_forecaster`` or ``course forecast`` wrote.

    For ``custom_objects``, see :func:`lib.saving.load`.
    """
    forecaster = saving.load(path, custom_objects)
    if not isinstance(forecaster, FittedForecaster):
        raise InputError(
            f"{path} holds one {type(forecaster).__name__}, with no calendar or "
            "intervals; open it with lib.saving.load, or give a run's forecaster.zip."
        )
    if not forecaster.series:
        raise InputError(f"{path} is damaged: it has no fitted model to recommend.")
    return forecaster
