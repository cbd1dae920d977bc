"""Fit the effects to a history, and apply them to any rows."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from lib.data import Timeline
from lib.effects import closures, columns, regression, selection
from lib.effects.calendar import Window
from lib.effects.regression import MAX_LOG_EFFECT
from lib.effects.responses import Response, responses
from lib.effects.terms import Column, Term
from lib.effects.typos import typos
from lib.saving import Saved
from lib.seasons import YEAR, day_number

RARE_ZEROS = 0.05  # of the open rows: fewer zeros are mishaps, and are left out
CLEAR = 3  # standard errors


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
    terms: columns.Terms = field(default_factory=dict)
    timeline: Timeline | None = None  # with none, a row is a day
    responses: tuple[Response, ...] = ()

    def at(self, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """For each row of ``inputs``, a value is ``adjusted * times + plus``."""
        effect, is_open = np.zeros(len(inputs)), np.ones(len(inputs))
        names = [*self.slopes, *self.closers]
        values = columns.evaluate(names, inputs, self.terms, self.timeline)
        beyond: dict[Column, np.ndarray] = {}  # what each input adds, past its range
        for column, (slope, mean, least, most) in self.slopes.items():
            x, term = values[column], self.terms.get(column)
            effect += slope * (x.clip(least, most) - mean)
            own = term.column if isinstance(term, Term) else column
            beyond[own] = beyond.get(own, 0) + slope * (x - x.clip(least, most))
        for more in beyond.values():  # there an effect stops compounding
            effect += np.sign(more) * np.log1p(np.abs(more)) if self.multiply else more
        for column, value in self.closers.items():
            is_open *= values[column] != value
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
        tried = columns.terms_to_try(inputs, timeline, country)
        every = columns.evaluate([*inputs, *tried], inputs, tried, timeline)
        # Among rare orders, any kind of day that had a few would stand out.
        if np.count_nonzero(y.to_numpy()[used]) > used.sum() / 2:
            every |= columns.of_calendar(y.index, timeline, used)
        if every:
            used[used] = ~typos(y.to_numpy()[used], (x[used] for x in every.values()))
        values, every = y.to_numpy()[used], {n: x[used] for n, x in every.items()}
        names: list[Column] = []
        if every and len(values) and np.ptp(values):
            own = replace(own, multiply=bool(values.min() >= 0))  # but for the typos
            controls = regression.controls(y.index, season)[used]
            z = regression.logged(values) if own.multiply else values
            names, rho = selection.choose(
                z, every, controls, list(inputs), tried, own.multiply
            )
            if not own.monthly:  # months have the season among their controls
                chosen = {name: every[name] for name in names}
                names = selection.beyond_the_year(z, chosen, controls, y.index[used])
        if not names:
            return replace(own, multiply=False)

        X = np.column_stack([every[name] for name in names])
        terms = [tried.get(name, Term(name)) for name in names]
        groups = [term.column if isinstance(term, Term) else term for term in terms]
        found = regression.estimate(values, X, controls, own.multiply, groups, rho)
        slopes: dict[Column, tuple[float, ...]] = {
            name: (slope, x.mean(), x.min(), x.max())
            for name, slope, x in zip(names, found.shrunk, X.T, strict=True)
            if slope
        }
        said = [r for n in inputs for r in responses(n, every[n], terms, found)]
        kept = {name: term for name, term in tried.items() if name in slopes}
        return replace(own, slopes=slopes, terms=kept, responses=tuple(said))

    def with_closures(
        self, y: pd.Series, inputs: pd.DataFrame
    ) -> tuple[Self, np.ndarray]:
        """The same with what means closed, and the rows that are left to learn from."""
        values = y.to_numpy()
        monthly, zero = closures.is_monthly(y.index), values == 0
        own = replace(
            self, monthly=monthly, multiply=bool(values.min() >= 0 and values.any())
        )
        if not zero.any():
            return own, ~zero
        closers, closed, yearly = closures.explain(zero, inputs)
        own = replace(own, closers=closers, closed=closed, closed_dates=yearly)
        launched = np.logical_or.accumulate(~zero)
        used = (own.at(inputs)[0] > 0) & launched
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
