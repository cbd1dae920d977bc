"""Fit the effects to a history, and apply them to any rows."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from lib.data import Timeline
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.data.calendars.holidays import period_days
from lib.effects import calendar, closures, regression
from lib.effects.calendar import CALENDAR, Periods, Window
from lib.effects.regression import MAX_LOG_EFFECT
from lib.effects.responses import Response, responses
from lib.effects.terms import HINGES, Column, Term, shapes, values_of
from lib.saving import Saved
from lib.seasons import YEAR, day_number, occasions

MONTHLY_ABOVE = pd.Timedelta(days=27)  # between rows: just under the shortest month
RARE_ZEROS = 0.05  # of the open rows: fewer zeros are mishaps, and are left out
DAY, QUARTER = pd.Timedelta(days=1), pd.Timedelta(days=100)  # the calendar's range
MIN_SIGHTINGS = 3  # of a kind of day, unless it is yearly and the history is long
YEARLY_HISTORY = 200  # rows, beyond which one sighting of a yearly day will do
TRIED = 20  # about how many windows around feasts a yearly event was the best of
CLEAR = 3  # standard errors
MAX_SHAPED = 12  # columns; of more, which are mostly flags, only the slopes are tried


@dataclass(frozen=True)
class Effects(Saved):
    """The size of each input's effect, and the flags and dates that mean closed.

    An effect may bend, come late or build up, and the calendar needs no column.
    Chapter 11 teaches it.

    Examples
    --------
    >>> days = pd.date_range("2024", periods=60)
    >>> offer = pd.DataFrame({("Offer", ""): 1.0 * (np.arange(60) % 5 == 0)}, days)
    >>> sales = 100 + 50 * offer["Offer", ""]
    >>> times, plus = Effects.fit(sales, offer).at(offer)
    >>> (times[0] / times[1]).round(2)
    np.float64(1.5)
    """

    multiply: bool = False
    # Each column's slope, and its mean, least and greatest value in the past.
    slopes: dict[Column, tuple[float, ...]] = field(default_factory=dict)
    closers: dict[Column, float] = field(default_factory=dict)  # the value that closes
    closed: list[int] = field(default_factory=list)  # see `slots`
    monthly: bool = False
    closed_dates: tuple[int, ...] = ()  # days of the year
    terms: dict[Column, Term | Window] = field(
        default_factory=dict
    )  # that make columns
    timeline: Timeline | None = None  # with none, a row is a day
    responses: tuple[Response, ...] = ()

    def at(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """For each row of ``inputs``, a value is ``adjusted * times + plus``."""
        effect, is_open = np.zeros(len(inputs)), np.ones(len(inputs))
        columns = self._columns(inputs, [*self.slopes, *self.closers])
        beyond: dict[Column, np.ndarray] = {}  # what each input adds, past its range
        for column, (slope, mean, least, most) in self.slopes.items():
            x, term = columns[column], self.terms.get(column)
            effect += slope * (x.clip(least, most) - mean)
            own = term.column if isinstance(term, Term) else column
            beyond[own] = beyond.get(own, 0) + slope * (x - x.clip(least, most))
        for more in beyond.values():  # there an effect stops compounding
            effect += np.sign(more) * np.log1p(np.abs(more)) if self.multiply else more
        for column, value in self.closers.items():
            is_open *= columns[column] != value
        if self.closed:
            is_open *= ~np.isin(closures.slots(inputs.index, self.monthly), self.closed)
        if self.closed_dates:
            is_open *= ~np.isin(day_number(inputs.index) % YEAR, self.closed_dates)
        if self.multiply:
            times = np.exp(effect.clip(-MAX_LOG_EFFECT, MAX_LOG_EFFECT))
            return is_open * times, 0 * effect
        return is_open, is_open * effect

    @classmethod
    def fit(
        cls,
        y: pd.Series,
        inputs: pd.DataFrame,
        season: int = 1,
        timeline: Timeline | None = None,
        country: str | None = None,
    ) -> Self:
        """Learn from the rows of ``y``, allowing for its level and its ``season``.

        With a ``country``, the days around its holidays may have effects too.
        """
        inputs = inputs.iloc[: len(y)]
        own, used = cls(timeline=timeline).with_closures(y, inputs)
        own, values = (
            replace(own, terms=own._tried(inputs, country)),
            y.to_numpy()[used],
        )
        columns = own._columns(inputs, [*inputs, *own.terms])
        # Among rare orders, any kind of day that had a few would stand out.
        if np.count_nonzero(values) > len(values) / 2:
            columns |= own._days(y.index, used)
        columns = {name: x[used] for name, x in columns.items()}
        names: list[Column] = []
        if columns and len(values) and np.ptp(values):
            controls = regression.controls(y.index, season)[used]
            names, rho = own._selected(values, columns, controls, list(inputs))
            chosen = {name: columns[name] for name in names}
            names = own._beyond_the_year(values, chosen, controls, y.index[used])
        if not names:
            return replace(own, multiply=False, terms={})

        X = np.column_stack([columns[name] for name in names])
        terms = [own.terms.get(name, Term(name)) for name in names]
        groups = [term.column if isinstance(term, Term) else term for term in terms]
        found = regression.estimate(values, X, controls, own.multiply, groups, rho)
        slopes: dict[Column, tuple[float, ...]] = {
            name: (slope, x.mean(), x.min(), x.max())
            for name, slope, x in zip(names, found.shrunk, X.T, strict=True)
            if slope
        }
        said = [
            r for name in inputs for r in responses(name, columns[name], terms, found)
        ]
        kept = {name: term for name, term in own.terms.items() if name in slopes}
        return replace(own, slopes=slopes, terms=kept, responses=tuple(said))

    def with_closures(
        self, y: pd.Series, inputs: pd.DataFrame
    ) -> tuple[Self, np.ndarray]:
        """The same with what means closed, and the rows that are left to learn from."""
        values, dates = y.to_numpy(), y.index
        monthly, zero = _spacing(dates) > MONTHLY_ABOVE, values == 0
        own = replace(
            self, monthly=monthly, multiply=bool(values.min() >= 0 and values.any())
        )
        if not zero.any():
            return own, ~zero
        # Explain the zeros by flags such as Open first, and by the calendar next.
        slot, closers = closures.slots(dates, monthly), closures.closers(inputs, zero)
        is_open = replace(own, closers=closers).at(inputs)[0] > 0
        closed = closures.closed_slots(zero[is_open], slot[is_open])
        is_open &= ~np.isin(slot, closed)
        yearly = () if monthly else closures.closed_dates(zero[is_open], dates[is_open])
        is_open &= ~np.isin(day_number(dates) % YEAR, yearly)
        flags = inputs
        if _spacing(dates).days == 1:
            days = {(CALENDAR, n): 1.0 * x for n, x in occasions(dates).items()}
            flags = pd.DataFrame(dict(inputs) | self._seen(days, dates, is_open), dates)
        # A rare flag shows only once the closed days are out.
        closers |= closures.closers(flags[is_open], zero[is_open])
        closers |= closures.holiday_closers(inputs[is_open], zero[is_open])
        own = replace(own, closers=closers, closed=closed, closed_dates=yearly)
        used = (own.at(inputs)[0] > 0) & np.logical_or.accumulate(
            ~zero
        )  # once launched
        if own.multiply and used.any() and zero[used].mean() < RARE_ZEROS:
            used &= ~zero
        return own, used

    @property
    def clear(self) -> list[Column]:
        """The inputs whose effect is well beyond chance."""
        return [r.column for r in self.responses if abs(r.effect) > CLEAR * r.error]

    @property
    def delayed(self) -> bool:
        """Whether an input has an effect on any later row."""
        shapes = (term.shape for term in self.terms.values() if isinstance(term, Term))
        return not {"lag", "adstock"}.isdisjoint(shapes)

    def without_holidays(self) -> Self:
        """The same with no effect on the days around them."""
        windows = [
            name for name, term in self.terms.items() if isinstance(term, Window)
        ]
        return replace(
            self, slopes={n: s for n, s in self.slopes.items() if n not in windows}
        )

    def _selected(
        self,
        y: np.ndarray,
        columns: dict[Column, np.ndarray],
        controls: np.ndarray,
        given: list[Column],
    ) -> tuple[list[Column], float]:
        """The columns to keep, and the autocorrelation of what they leave."""
        terms = {n: term for n, term in self.terms.items() if isinstance(term, Term)}
        z = regression.logged(y) if self.multiply else y
        X, every = np.array([*columns.values()]).T, list(columns)
        # Where effects multiply, an elasticity is as likely as a slope. But to have
        # both for one input takes as much evidence as a bend does.
        logs = [n for n in terms if terms[n].shape == "log" and self.multiply]
        for likely in [*given, *logs], given:
            chosen, rho = regression.select(
                z, X, controls, np.array([n in likely for n in every])
            )
            names = [every[number] for number in chosen]
            if not any(n in names and terms[n].column in names for n in logs):
                break
        # A hinge alone would take the input to do nothing on its other side.
        bent = [
            terms[n].column for n in names if n in terms and terms[n].shape in HINGES
        ]
        return list(dict.fromkeys([*bent, *names])), rho

    def _beyond_the_year(
        self,
        y: np.ndarray,
        columns: dict[Column, np.ndarray],
        controls: np.ndarray,
        dates: pd.DatetimeIndex,
    ) -> list[Column]:
        """Without any yearly event that only stands in for a peak on fixed dates."""
        most = (dates[-1] - dates[0]).days / YEAR + 1
        once = [
            n for n, x in columns.items() if n[0] == CALENDAR and _sightings(x) <= most
        ]
        if not once or self.monthly:  # months have the season among their controls
            return list(columns)
        others = [x for name, x in columns.items() if name not in once]
        controls = np.column_stack([controls, regression.yearly(dates), *others])
        z = regression.logged(y) if self.multiply else y
        X = np.column_stack([columns[name] for name in once])
        chosen, _ = regression.select(z, X, controls, np.zeros(len(once), bool), TRIED)
        return [n for n in columns if n not in once or once.index(n) in chosen]

    def _columns(
        self, inputs: pd.DataFrame, names: list[Column]
    ) -> dict[Column, np.ndarray]:
        found: dict[Column, np.ndarray] = {}
        dated = any(name == CALENDAR for name, _ in names)
        periods = self._periods(inputs.index) if dated else None
        days = calendar.counts(periods) if periods else {}
        for name in names:
            match self.terms.get(name, Term(name)):
                case Window() as window if periods:
                    found[name] = window.count(periods)
                case Term(column) as term:
                    x = (
                        days[name[1]]
                        if name[0] == CALENDAR
                        else values_of(inputs, column)
                    )
                    found[name] = term.of(x)
        return found

    def _tried(
        self, inputs: pd.DataFrame, country: str | None
    ) -> dict[Column, Term | Window]:
        """The other shapes of the inputs, and the days around the holidays."""
        own = [column for column in inputs if column[0] != HOLIDAYS]
        terms: dict[Column, Term | Window] = {
            term.key: term
            for column in (
                own if len(own) <= MAX_SHAPED else [c for c in own if not c[1]]
            )
            for term in shapes(column, inputs[column].to_numpy())
        }
        if country and (spacing := _spacing(dates := inputs.index)) < QUARTER:
            periods = self._periods(dates)
            windows = calendar.holiday_windows(country, periods, each=spacing >= DAY)
            days = {
                (CALENDAR, n): window.count(periods) for n, window in windows.items()
            }
            seen = self._seen(days, dates, np.ones(len(dates), bool))
            terms |= {name: windows[name[1]] for name in seen}
        return terms

    def _days(
        self, dates: pd.DatetimeIndex, used: np.ndarray
    ) -> dict[Column, np.ndarray]:
        """The calendar's own columns, for rows from a day to a quarter apart."""
        spacing = _spacing(dates)
        if not DAY <= spacing < QUARTER or (spacing.days > 1 and not self.timeline):
            return {}
        counts = calendar.counts(self._periods(dates))
        return self._seen({(CALENDAR, n): x for n, x in counts.items()}, dates, used)

    @staticmethod
    def _seen(
        days: dict[Column, np.ndarray], dates: pd.DatetimeIndex, used: np.ndarray
    ) -> dict[Column, np.ndarray]:
        """Those kinds of day that have come often enough to be judged."""
        if not days or not used.any():
            return {}
        X = np.array(list(days.values()))[:, used]
        sightings = _sightings(X)
        enough = sightings >= MIN_SIGHTINGS
        if len(dates) > YEARLY_HISTORY and _spacing(dates).days <= 1:
            enough |= (sightings > 0) & (np.count_nonzero(X, axis=1) == sightings)
        return {name: days[name] for name, ok in zip(days, enough, strict=True) if ok}

    def _periods(self, dates: pd.DatetimeIndex) -> Periods:
        days = dates.to_numpy().astype("M8[D]")
        return period_days(self.timeline, dates) if self.timeline else (days, days + 1)


def _sightings(counts: np.ndarray) -> np.ndarray:
    """How many runs of rows have other than the usual count, along the last axis."""
    unusual = counts != np.median(counts, axis=-1, keepdims=True)
    return unusual[..., 0] + (unusual[..., 1:] > unusual[..., :-1]).sum(axis=-1)


def _spacing(dates: pd.DatetimeIndex) -> pd.Timedelta:
    return (dates[-1] - dates[0]) / max(len(dates) - 1, 1)
