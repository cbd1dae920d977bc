"""What is learned about one series before any model sees it, and how it is applied."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

from lib.adjusting import running_totals
from lib.adjusting.history import AdjustedHistory, Linear, Vintage
from lib.adjusting.noise import noise, restart, with_estimation
from lib.adjusting.regressors import EFFECT, RANGE, Moments
from lib.adjusting.traits import Traits, describe
from lib.adjusting.year import fit_year, follows_year, rows_in_year
from lib.calibration import Scale
from lib.cleaning import Repair, clean
from lib.cleaning.repairing import with_outliers
from lib.data import Timeline
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.data.calendars.holidays import period_days
from lib.data.preparing import upcoming
from lib.data.preparing.kinds import SeriesKind
from lib.data.preparing.tidying import local_dates
from lib.effects import Effects, slots
from lib.effects.removing import without
from lib.saving import Saved
from lib.seasons import YearShape
from lib.statistical import LONGEST_SEASON

FEWEST_CYCLES = 4  # of a long season, for outliers to be judged against it
MONTHS = 12  # a longer yearly season would give the regression too many columns
USUAL_CYCLES = 6  # enough to average out offers, and few enough to follow the year
_after = lru_cache(maxsize=256)(Timeline.after)  # a panel's series share their dates


@dataclass(frozen=True)
class Adjustment(Saved):
    """How to adjust one series. ``fit`` learns its traits, effects and yearly shape.

    Those stay as they are until the next fit, while ``apply`` cleans it at each origin.
    """

    timeline: Timeline
    as_is: bool = False
    kind: SeriesKind | None = None
    traits: Traits = field(default_factory=Traits)
    effects: Effects = field(default_factory=Effects)
    year: YearShape | None = None  # in logs if the traits have a power
    scale: Scale | None = None  # of its errors; by default, see `lib.adjusting.noise`
    moments: Moments = field(default_factory=dict)  # see `with_moments`
    parameters: int | None = None  # that were estimated; with None, intervals ignore it

    def fit(
        self, history: pd.DataFrame, pooled: YearShape | None, country: str | None
    ) -> Self:
        """Learn from ``history``. ``pooled`` is the yearly shape of older series."""
        y, inputs = self._parts(history, len(history) - 1, 0)
        if self._accumulates and running_totals.keeps_falling(y):  # a year to date
            return replace(self, kind="level").fit(history, pooled, country)
        y, season = self._flow(y), regression_season(self.timeline)
        effects = Effects.fit(y, inputs, season, self.timeline, country)
        times, plus = effects.at(inputs)
        y, closes = without(y, (times, plus)), not times.all()
        # A river wanders as a price does, but the rain foretells its moves.
        kind = self.kind or ("level" if effects.clear else None)
        traits = describe(y, self.timeline, closes, kind)
        own = replace(self, traits=traits, effects=effects)
        values, repairs = own._cleaned(y, period_incomplete=False)
        if repairs:
            y = pd.Series(values, y.index)
            own = replace(own, traits=describe(y, self.timeline, closes, kind))
        year, parameters = None, len(effects.slopes)
        if own.traits.kind != "price" and not follows_year(self.timeline, len(y)):
            year = fit_year(y, own.traits, pooled)
            parameters += (rows_in_year(self.timeline) or MONTHS) if year else 0
        return replace(own, year=year, parameters=parameters)

    def apply(
        self, data: pd.DataFrame, rows: np.ndarray, horizon: int
    ) -> AdjustedHistory:
        """The series from each of ``rows``, using no value after that row."""
        observed, inputs = self._parts(data, rows[-1], horizon)
        dates, effects = inputs.index, self.effects.at(inputs)
        y, year = without(self._flow(observed), effects), self._year(dates)
        taken = rows_in_year(self.timeline) if self.year else None
        seasons = tuple(season for season in self.traits.seasons if season != taken)
        remaining = replace(self.traits, seasons=seasons)

        vintages: list[Vintage] = []
        noises, ends = [], period_days(self.timeline, dates)[1]
        running = ends > upcoming.today().to_datetime64()  # periods that are not over
        latest = []
        for row in rows[::-1]:  # so that an origin can share a later one's vintage
            past = slice(row + 1)
            values, repairs = self._cleaned(
                y.iloc[past], running[row] and self.timeline.unit != "second"
            )
            if self._accumulates:
                last = [r for r in repairs if r.row == row]
                last = [self._in_own_units(r, observed, effects) for r in last]
                latest.append(running_totals.latest(observed, row, last))
            deseasonalised = (values - year[1][past]) / year[0][past]
            if self.scale:
                noises.append(self.scale.at(observed, row).repeat(horizon))
            elif repairs and not values.any():  # it has stopped
                stopped = row + 1 - repairs[0].row
                noises.append(restart(repairs[0].was, stopped, horizon))
            else:
                noises.append(self._noise(deseasonalised, remaining, horizon))
            own = Vintage(
                np.array([row]), values, deseasonalised, with_outliers(values, repairs)
            )
            if vintages and vintages[-1].begins_with(own):
                own = replace(later := vintages.pop(), rows=np.r_[row, later.rows])
            vintages.append(own)

        totals = np.array(latest)[::-1, None] if self._accumulates else None
        floor, ceiling = _bounds(observed.to_numpy(), rows)
        # A closed day's value is borrowed, and so is a running total's first step.
        own_value = (effects[0] > 0) & (np.arange(len(dates)) >= self._accumulates)
        return AdjustedHistory(
            data=data,
            traits=self.traits,
            rows=rows,
            vintages=vintages[::-1],
            repairs=[
                self._in_own_units(repair, observed, effects)
                for repair in repairs
                if repair.kind == "shift" or own_value[repair.row]
            ],
            noise=np.array(noises[::-1]),
            bounds=(floor if totals is None else totals, ceiling),
            inputs=inputs,
            effects=effects,
            year=year,
            moments=self.moments,
            totals=totals,
        )

    def with_moments(self, history: AdjustedHistory) -> Self:
        """The same, able to standardise a series as it stood in ``history``."""
        columns, end = history.regressors(history.vintages[0]), history.rows[0] + 1
        moments = {
            n: (float(x[:end].mean()), float(x[:end].std() * (np.ptp(x[:end]) > 0)))
            for n, x in columns.items()
        }
        effect = np.r_[0, columns[EFFECT][:end]]
        return replace(self, moments=moments | {RANGE: (effect.min(), effect.max())})

    def unplanned(self, history: AdjustedHistory, name: Hashable) -> AdjustedHistory:
        """``history``, had one input not been known beyond each origin.

        There it takes its mean of late, on that weekday or in that month.
        """
        inputs, rows = history.inputs, np.unique(history.ahead)
        cycle = len(np.unique(slots(history.dates, self.effects.monthly)))
        back = ceil(history.ahead.shape[1] / cycle) + np.arange(USUAL_CYCLES)
        own, values = [of == name for of, _ in inputs], inputs.to_numpy(copy=True)
        earlier = (rows[:, None] - cycle * back).clip(0)
        values[np.ix_(rows, own)] = values[:, own][earlier].mean(axis=1)
        inputs = pd.DataFrame(values, inputs.index, inputs.columns)
        effects = self.effects.without_holidays() if name == HOLIDAYS else self.effects
        changed = [part.copy() for part in history.effects]
        for part, new in zip(changed, effects.at(inputs), strict=True):
            part[rows] = new[rows]
        return replace(history, inputs=inputs, effects=(changed[0], changed[1]))

    def _parts(
        self, data: pd.DataFrame, last: int, horizon: int
    ) -> tuple[pd.Series, pd.DataFrame]:
        """The target up to the row ``last``, and the inputs for a horizon more."""
        dates = local_dates(data.index, [])
        if missing := last + 1 + horizon - len(dates):
            dates = dates.append(_after(self.timeline, dates[-1], missing))
        rows, known = np.arange(len(dates)).clip(max=len(data) - 1), data.columns != "y"
        values = data.to_numpy(float)
        labels = [c if isinstance(c, tuple) else (c, "") for c in data.columns[known]]
        columns = pd.Index(labels, object, tupleize_cols=False)
        y = pd.Series(values[: last + 1, known.argmin()], dates[: last + 1])
        return y, pd.DataFrame(values[rows][:, known], dates, columns)

    @property
    def _accumulates(self) -> bool:
        return self.kind == "running-total"

    def _flow(self, y: pd.Series) -> pd.Series:
        """What is modelled: for a running total, the amount added in each row."""
        return running_totals.steps(y) if self._accumulates else y

    def _in_own_units(self, repair: Repair, y: pd.Series, effects: Linear) -> Repair:
        """Unless it is a shift: with the effects back, and as a total if ``y`` is."""
        if repair.kind == "shift":
            return repair
        was, row = y.iloc[repair.row], repair.row
        now = repair.now * effects[0][row] + effects[1][row]
        before = was - self._flow(y).iloc[row] if self._accumulates else 0
        return replace(repair, was=was, now=before + now)

    def _cleaned(
        self, y: pd.Series, period_incomplete: bool
    ) -> tuple[np.ndarray, list[Repair]]:
        if self.as_is:
            return y.to_numpy(), []
        traits, longest = self.traits, max(LONGEST_SEASON, len(y) / FEWEST_CYCLES)
        season = max((s for s in traits.seasons if s <= longest), default=1)
        return clean(y, season, traits.power, traits.kind, period_incomplete)

    def _noise(self, y: np.ndarray, traits: Traits, horizon: int) -> np.ndarray:
        sizes = noise(y, traits, horizon)
        if self.parameters is None:
            return sizes
        return with_estimation(sizes, len(y), self.parameters + traits.season - 1)

    def _year(self, dates: pd.DatetimeIndex) -> Linear:
        shape = self.year.at(dates) if self.year else np.zeros(len(dates))
        if self.traits.power:
            return np.exp(shape), np.zeros(len(dates))
        return np.ones(len(dates)), shape


def _bounds(y: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """0 for what was never negative, and 100 for what was never above it."""
    least, most = (f.accumulate(y)[rows, None] for f in (np.minimum, np.maximum))
    return np.where(least >= 0, 0, -np.inf), np.where(most <= 100, 100, np.inf)


def regression_season(timeline: Timeline) -> int:
    """The longest season that the regression of the effects can have columns for."""
    short = [s for s in timeline.seasons if s != rows_in_year(timeline) or s <= MONTHS]
    return max(short, default=1)
