"""The series that the shared members learn from, and those members, sized to suit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from lib.adjusting import regressors
from lib.adjusting.history import AdjustedHistory
from lib.adjusting.year import follows_year, rows_in_year
from lib.baselines import Ridge, SeasonalNaive
from lib.data import Timeline
from lib.effects import Effects
from lib.errors import InputError
from lib.forecaster import name_of
from lib.networks import Network, Recurrent, SequenceNetwork
from lib.seasons import YEAR
from lib.statistical import rows_for
from lib.study.batches import coprime
from lib.tabular import Trees
from lib.transforms import Correct, WindowScale

WINDOW = 28, 200  # the bounds of a window, which is otherwise two horizons
SHORTEST_WINDOW, LONGEST_CYCLE = 3, 400
RIDGE_WINDOWS, FEWEST_WINDOWS = 100, 400  # to learn a line from, and anything more
PANEL_WINDOWS = 20_000  # for the LSTM to improve on the rest, in days or longer rows
MOST_WINDOWS = 60_000  # beyond this, they are thinned
MOST_RIDGE_WINDOWS = 5000  # since a line needs far fewer
PANEL = 20  # series, from which shared models are trusted more than local ones
MOST_PATCHES = 7  # the steps of the LSTM, which is quicker the fewer they are
SAMPLES_PER_TREE = 800
FEW_SAMPLES = 30_000  # for a few series, or with inputs; more gain under 1%
SHARE_WITH_EFFECT = 0.2  # of the series; chance gives an input an effect in far fewer
MOST_INPUTS = 12  # columns, since each adds a dozen to the table of the trees
MANY_OUTLIERS = 5  # in a series, on average
GRU_WINDOWS = 1000  # with fewer, it does worse than the regression
GRU_HORIZON = 200  # steps; longer sequences train too slowly
GRU_STEPS = 2700  # in a batch of sequences, which bounds the time to train
BATCH_SIZES = 16, 64
GRU: dict[str, Any] = {
    "units": 32,
    "batches": 240,
    "learning_rate": 0.025,
    "recurrent_dropout": 0,
}
# More windows earn a larger model: each entry holds from so many on.
TREES = {0: 50, 5000: 100, 100_000: 200}
UNITS = {0: 32, 3000: 64, 100_000: 128}
TRAINING = {
    0: {"epochs": 30, "batch_size": 32, "decay": 0.9},
    3000: {"epochs": 12, "batch_size": 128, "decay": 0.8},
}


@dataclass(frozen=True)
class Pool:
    """The series that the shared members learn from, and those members."""

    timeline: Timeline
    histories: Sequence[AdjustedHistory]
    effects: Sequence[Effects]  # of each
    horizon: int
    minor: bool  # a small batch beside a larger one, such as products that have ended

    @cached_property
    def lengths(self) -> list[int]:
        return [int(history.rows[0]) + 1 for history in self.histories]

    @cached_property
    def inputs(self) -> list[str]:
        """Those with a clear effect in enough series. The rest would be noise."""
        clear = Counter(
            name
            for own in self.effects
            for name in dict.fromkeys(map(regressors.label, own.clear))
        )
        enough = SHARE_WITH_EFFECT * len(self.effects)
        return [
            name for name, count in clear.most_common(MOST_INPUTS) if count > enough
        ]

    @property
    def known(self) -> list[str]:
        """The columns for a member that reads inputs."""
        return [*self.inputs, regressors.EFFECT]

    @cached_property
    def has_many_outliers(self) -> bool:
        """Whether they may be part of the series, which only a backtest can tell."""
        vintages = [history.vintages[0] for history in self.histories]
        kept = sum(np.count_nonzero(v.adjusted != v.with_outliers) for v in vintages)
        return bool(kept > MANY_OUTLIERS * len(vintages))

    @cached_property
    def suits_sequences(self) -> bool:
        """Whether chapter 17's network takes the place of the LSTM."""
        line, rows = self.timeline, self.windows >= GRU_WINDOWS
        hours, days = line.unit == "second", (line.unit, line.step) == ("day", 1)
        # In weeks and months, little of an effect is left to act through a state.
        driven = (self.inputs and (hours or days)) or (hours and not self.is_panel)
        return bool(driven and rows and self.horizon <= GRU_HORIZON)

    @property
    def is_panel(self) -> bool:
        return len(self.lengths) >= PANEL

    @cached_property
    def typical(self) -> int:
        return sorted(self.lengths)[len(self.lengths) // 2]

    @cached_property
    def seasons(self) -> tuple[int, ...]:
        longest = min(self.typical // 2, LONGEST_CYCLE)
        seasons = learnable(self.timeline, max(self.lengths))
        return tuple(season for season in seasons if season <= longest)

    @cached_property
    def window(self) -> int:
        """Whole cycles, and no more than leaves a typical series some samples."""
        cycle = max(self.seasons, default=1)
        wanted = np.clip(2 * self.horizon, *WINDOW)
        room = min(self.typical // 2, self.typical - self._beyond_window)
        return max(
            SHORTEST_WINDOW, cycle * max(1, min(ceil(wanted / cycle), room // cycle))
        )

    @cached_property
    def windows(self) -> int:
        return sum(
            max(n + 1 - self.window - self._beyond_window, 0) for n in self.lengths
        )

    def ridge(self) -> Ridge:
        self._require(RIDGE_WINDOWS)
        return Ridge(**self._framing(MOST_RIDGE_WINDOWS), robust=True)

    def trees(self) -> Trees:
        self._require(FEWEST_WINDOWS)
        count = self._earned(TREES)
        return Trees(
            seasons=self.seasons,
            trees=count,
            samples=SAMPLES_PER_TREE * count if self.is_panel else FEW_SAMPLES,
            timeline=self.timeline,
        )

    def trees_with_inputs(self) -> Trees:
        return replace(self.trees(), known=self.known, trees=100, samples=FEW_SAMPLES)

    def sequence_network(self) -> SequenceNetwork:
        self._require(GRU_WINDOWS)
        line, dates = self.timeline, max((h.dates for h in self.histories), key=len)
        seasonal = np.mean(list(map(_returns, self.histories))) >= 1 / 2
        hours, days = line.unit == "second", (line.unit, line.step) == ("day", 1)
        years = (dates[-1] - dates[0]).days > 2 * YEAR
        known = self.known + regressors.calendar_names(
            hours, bool(seasonal) and (hours or days), years
        )
        known += regressors.CYCLES if seasonal else ()
        if 1 < len(self.histories) < PANEL:
            known += [regressors.indicator(name_of(h.data)) for h in self.histories]
        window = min(WINDOW[0], self.typical // 2)
        size = int(np.clip(GRU_STEPS // (window + self.horizon), *BATCH_SIZES))
        return SequenceNetwork(window=window, known=known, batch_size=size, **GRU)

    def network(self) -> Network:
        """An LSTM that reads its window in a few patches."""
        self._require(FEWEST_WINDOWS)
        panel = len(self.lengths) > 1 and self.timeline.unit != "second"
        if panel and self.windows < PANEL_WINDOWS:
            raise InputError(
                f"On several series with under {PANEL_WINDOWS:,} windows in all, it "
                "would double the time and add next to nothing."
            )
        window, units = self.window, self._earned(UNITS)
        sizes = range(ceil(window / MOST_PATCHES), window + 1)
        patch = next(size for size in sizes if not window % size)
        build = Recurrent(
            units=units, dense=2 * units, patch=patch, loss="mae", learning_rate=0.005
        )
        training = self._earned(TRAINING) | {"patience": 5, "shuffle": True}
        return Network(**self._framing(MOST_WINDOWS), build=build, **training)

    @property
    def _beyond_window(self) -> int:
        """The other rows that a sample takes: the baseline's, and the horizon."""
        return min(self.seasons, default=1) + self.horizon

    def _framing(self, most: int) -> dict[str, Any]:
        """Each learns how far the latest cycle of the season will be out."""
        baseline = SeasonalNaive(min(self.seasons, default=1))
        return {
            "window": self.window,
            "transforms": [Correct(baseline), WindowScale()],
            "stride": coprime(ceil(self.windows / most), self.seasons),
            "validation": 0.05 if len(self.lengths) > 1 else 0.1,
        }

    def _earned(self, sizes: dict[int, Any]) -> Any:
        return sizes[max(least for least in sizes if least <= self.windows)]

    def _require(self, windows: int) -> None:
        if not self.lengths or self.windows < windows:
            raise InputError(
                f"The history is too short: ridge needs {RIDGE_WINDOWS} windows to "
                f"learn from, and the trees and the network {FEWEST_WINDOWS}."
            )
        if windows > RIDGE_WINDOWS and self.minor:
            raise InputError("Too few series share these dates to train them.")
        lone = len(self.lengths) == 1 and self.timeline.unit == "month"
        if windows > RIDGE_WINDOWS and lone:
            raise InputError("One series of months has too little to teach them.")


def _returns(history: AdjustedHistory) -> bool:
    """Whether it is nearer to its value a season before than half a season before."""
    y, season = history.vintages[0].adjusted, min(history.traits.seasons, default=0)
    gaps = [np.abs(y[lag:] - y[:-lag]).mean() for lag in (season, season // 2) if lag]
    return bool(season and gaps[0] < gaps[-1])


def learnable(timeline: Timeline, rows: int) -> list[int]:
    """The seasons that are left in a series, and that it has the rows to teach."""
    year = None if follows_year(timeline, rows) else rows_in_year(timeline)
    return [s for s in timeline.seasons if s != year and rows >= rows_for(s)]
