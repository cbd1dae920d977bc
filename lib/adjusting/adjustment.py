"""What is learned about one series before any model sees it, and how it is applied."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from lib.adjusting.history import AdjustedHistory, Linear, Vintage
from lib.adjusting.noise import noise, restart
from lib.adjusting.traits import Traits, describe
from lib.adjusting.year import fit_year, follows_year, rows_in_year
from lib.calibration import Scale
from lib.cleaning import Repair, clean
from lib.data import Timeline
from lib.data.preparing import upcoming
from lib.data.preparing.kinds import named_kind
from lib.data.preparing.tidying import local_dates
from lib.effects import Effects, slots
from lib.saving import Saved
from lib.seasons import YearShape
from lib.statistical import LONGEST_SEASON

FEWEST_CYCLES = 4  # of a long season, for outliers to be judged against it
MONTHS = 12  # a longer yearly season would give the regression too many columns
_after = lru_cache(maxsize=256)(Timeline.after)  # a panel's series share their dates


@dataclass(frozen=True)
class Adjustment(Saved):
    """How to adjust one series. ``fit`` fills in the traits, effects and year."""

    timeline: Timeline
    as_is: bool = False
    traits: Traits = field(default_factory=Traits)
    effects: Effects = field(default_factory=Effects)
    year: YearShape | None = None  # in logs if the traits have a power
    scale: Scale | None = None  # of its errors; by default, see `lib.adjusting.noise`

    def fit(self, history: pd.DataFrame, column: str, pooled: YearShape | None) -> Self:
        """Learn from ``history``. ``pooled`` is the yearly shape of older series."""
        y, inputs = self._parts(history, len(history) - 1, 0)
        effects = fit_effects(y, inputs, self.timeline)
        times, plus = effects.at(inputs)
        y, closes = _without(y, (times, plus)).rename(column), not times.all()
        kind = named_kind(column)
        own = replace(
            self, traits=describe(y, self.timeline, closes, kind), effects=effects
        )
        values, repairs = own._cleaned(y, period_incomplete=False)
        if repairs:
            y = pd.Series(values, y.index, name=column)
            own = replace(own, traits=describe(y, self.timeline, closes, kind))
        if own.traits.kind == "price" or follows_year(self.timeline, len(y)):
            return own
        return replace(own, year=fit_year(y, own.traits, pooled))

    def apply(
        self, data: pd.DataFrame, rows: np.ndarray, horizon: int
    ) -> AdjustedHistory:
        """The series from each of ``rows``, using no value after that row."""
        observed, inputs = self._parts(data, rows[-1], horizon)
        dates, ahead = inputs.index, rows[:, None] + np.arange(1, horizon + 1)
        effects = self.effects.at(inputs)
        y, year = _without(observed, effects), self._year(dates)
        taken = rows_in_year(self.timeline) if self.year else None
        seasons = tuple(season for season in self.traits.seasons if season != taken)
        remaining = replace(self.traits, seasons=seasons)

        vintages: list[Vintage] = []
        noises, today = [], upcoming.today()
        for row in rows[::-1]:  # so that an origin can share a later one's vintage
            past = slice(row + 1)
            values, repairs = self._cleaned(y.iloc[past], dates[row + 1] > today)
            deseasonalised = (values - year[1][past]) / year[0][past]
            if self.scale:
                noises.append(self.scale.at(observed, row).repeat(horizon))
            elif repairs and not values.any():  # it has stopped
                stopped = row + 1 - repairs[0].row
                noises.append(restart(repairs[0].was, stopped, horizon))
            else:
                noises.append(noise(deseasonalised, remaining, horizon))
            if vintages and np.array_equal(values, vintages[-1].adjusted[past]):
                vintages[-1] = replace(vintages[-1], rows=np.r_[row, vintages[-1].rows])
            else:
                vintages.append(Vintage(np.array([row]), values, deseasonalised))

        def beyond(parts: Linear) -> Linear:
            return parts[0][ahead], parts[1][ahead]

        names = dict.fromkeys(name for name, _ in inputs)
        return AdjustedHistory(
            data=data,
            dates=dates,
            traits=self.traits,
            rows=rows,
            vintages=vintages[::-1],
            repairs=[_in_own_units(repair, observed, effects) for repair in repairs],
            effects=beyond(effects),
            unplanned={n: beyond(self._unplanned(inputs, n, rows[0])) for n in names},
            year=beyond(year),
            noise=np.array(noises[::-1]),
            bounds=self._bounds(observed.to_numpy(), rows),
        )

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

    def _cleaned(
        self, y: pd.Series, period_incomplete: bool
    ) -> tuple[np.ndarray, list[Repair]]:
        if self.as_is:
            return y.to_numpy(), []
        traits, longest = self.traits, max(LONGEST_SEASON, len(y) / FEWEST_CYCLES)
        season = max((s for s in traits.seasons if s <= longest), default=1)
        return clean(y, season, traits.power, traits.kind, period_incomplete)

    def _year(self, dates: pd.DatetimeIndex) -> Linear:
        shape = self.year.at(dates) if self.year else np.zeros(len(dates))
        if self.traits.power:
            return np.exp(shape), np.zeros(len(dates))
        return np.ones(len(dates)), shape

    def _unplanned(self, inputs: pd.DataFrame, name: Hashable, row: int) -> Linear:
        """The effects with one input at its usual value for that weekday or month."""
        slot = slots(inputs.index, self.effects.monthly)
        own = np.array([of == name for of, _ in inputs])
        past = inputs.iloc[: row + 1, own]
        usual = past.groupby(slot[: row + 1]).mean().reindex(slot).to_numpy()
        values = inputs.to_numpy(copy=True)
        values[:, own] = np.where(np.isnan(usual), past.mean(), usual)
        return self.effects.at(pd.DataFrame(values, inputs.index, inputs.columns))

    def _bounds(self, y: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """0 for what was never negative, and 100 for what was never above it."""
        least, most = (f.accumulate(y)[rows, None] for f in (np.minimum, np.maximum))
        ceiling = np.where(most <= 100, 100, np.inf)
        return np.where(least >= 0, 0, -np.inf), ceiling


def fit_effects(y: pd.Series, inputs: pd.DataFrame, timeline: Timeline) -> Effects:
    """The effects of inputs and closed days, beside the longest season that suits."""
    short = [s for s in timeline.seasons if s != rows_in_year(timeline) or s <= MONTHS]
    return Effects.fit(y, inputs, max(short, default=1))


def _without(y: pd.Series, effects: Linear) -> pd.Series:
    """``y`` without the inputs' effects. A closed day borrows an open day's value."""
    times, plus = (part[: len(y)] for part in effects)
    if times.all():
        return pd.Series((y.to_numpy() - plus) / times, y.index)
    adjusted = (y - plus) / np.where(times > 0, times, np.nan)
    monthly = len(y) > 1 and (y.index[1] - y.index[0]).days > 27
    alike = adjusted.groupby(slots(y.index, monthly))  # the same weekday or month
    filled = alike.ffill().ffill()
    if np.isnan(filled.iloc[0]):  # the first night takes after the second
        filled = filled.groupby(y.index.time).bfill()
    return filled.bfill().fillna(0)


def _in_own_units(repair: Repair, y: pd.Series, effects: Linear) -> Repair:
    if repair.kind == "shift":
        return repair
    now = repair.now * effects[0][repair.row] + effects[1][repair.row]
    return replace(repair, was=y.iloc[repair.row], now=now)
