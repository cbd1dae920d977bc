"""The facts about one series that the members are made to suit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lib.adjusting.history import AdjustedHistory
from lib.adjusting.traits import Traits
from lib.baselines import Line
from lib.statistical import LONGEST_SEASON
from lib.study import settings
from lib.study.pool import Pool, learnable

RECENT_ROWS, RECENT_CYCLES = 500, 6  # more would slow ETS and Theta, for little gain
LINE_ROWS = 15  # the fewest in which a line is told from a random walk
LINE_RISE = 4  # standard deviations of its residuals, for a trend to matter
LINE_ROUGHNESS = 1.15  # their changes over their size: √2 if they are independent
STEADY_ROWS = 1000  # the most that a steady rate is taken from
CHANGE = 3.5  # standard errors, in a CUSUM test, which noise seldom reaches
SHORTEST_CHANGE = 3  # rows, since one large order is no change


@dataclass(frozen=True)
class Case:
    """One adjusted series, as it looks when it is fitted."""

    history: AdjustedHistory
    pool: Pool

    @property
    def traits(self) -> Traits:
        return self.history.traits

    @property
    def rows(self) -> int:
        return int(self.history.rows[0]) + 1

    @property
    def slow(self) -> bool:
        return self.traits.kind == "intermittent"

    @cached_property
    def deseasonalised(self) -> bool:
        """Whether a yearly shape has been taken out."""
        own = self.history.vintages[0]
        return bool(np.ptp(own.adjusted - own.deseasonalised) > 0)

    @property
    def suits_naive(self) -> bool:
        """Whether a forecast that knows nothing of seasons or of zeros could do."""
        seasonal = self.deseasonalised or self.traits.seasons
        return self.traits.kind == "price" or not (self.slow or seasonal)

    @property
    def has_drift(self) -> bool:
        """Whether its growth over a horizon can be measured, with no season in it."""
        positive, long = self.traits.least > 0, self.rows > 2 * self.pool.horizon
        return positive and long and not self.traits.seasons

    @cached_property
    def seasons(self) -> tuple[int, ...]:
        """Those that it shows, and that are left to the members."""
        seasons = learnable(self.pool.timeline, self.rows)
        return tuple(season for season in seasons if season in self.traits.seasons)

    @property
    def season(self) -> int:
        return max(self.seasons, default=1)

    @property
    def cycles(self) -> int:
        return self.rows // self.season

    @property
    def suits_mstl_alone(self) -> bool:
        """On weeks of hours, ETS and Theta take a third of the time and add nothing."""
        hours = self.pool.timeline.unit == "second"
        return (
            hours and bool(self.seasons) and self.rows >= RECENT_ROWS and not self.slow
        )

    @property
    def short_season(self) -> int:
        return _longest_short(self.seasons)

    @property
    def to_test(self) -> int:
        """The season for Theta, which has a test of its own for one."""
        return _longest_short(learnable(self.pool.timeline, self.rows))

    @property
    def recent(self) -> int:
        stretch = min(self.rows // 3, settings.LONGEST_STRETCH)  # that a fit must last
        return max(RECENT_ROWS, RECENT_CYCLES * self.season, stretch)

    @property
    def line(self) -> Line:
        return Line(self.season, self.recent)

    @property
    def is_steady(self) -> bool:
        """Whether it climbs or falls along ``line``, and never strays for long."""
        line = self.line
        z = self.traits.transformed(self.history.vintages[0].deseasonalised)
        if len(z := z[-line.recent :]) < max(line.reads, LINE_ROWS):
            return False
        fitted = line.through(z)
        residuals, cycles = z - fitted, (len(z) - 1) // line.season
        rise, size = abs(fitted[cycles * line.season] - fitted[0]), residuals.std()
        rough = np.diff(residuals).std() > LINE_ROUGHNESS * size
        return bool(rough and rise > LINE_RISE * size)

    @property
    def has_steady_rate(self) -> bool:
        """Whether it has zeros, no season, and no change in its mean beyond chance."""
        y = self.history.vintages[0].deseasonalised[-STEADY_ROWS:]
        if (
            self.traits.least
            or self.traits.seasons
            or len(y) < LINE_ROWS
            or not y.std()
        ):
            return False
        before = np.arange(1, len(y))  # the rows before each point of change
        errors = y.std() * np.sqrt(before * (1 - before / len(y)))
        changes = np.abs(np.cumsum(y - y.mean())[:-1]) / errors
        return bool(changes[:-SHORTEST_CHANGE].max() < CHANGE)


def _longest_short(seasons: Sequence[int]) -> int:
    return max((s for s in seasons if s <= LONGEST_SEASON), default=1)
