"""Give each of many series a timeline, and the same one to those that share it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from lib.checks import check_length
from lib.data.calendars.spacing import infer_timeline, smallest_step, sparse_timeline
from lib.data.calendars.timeline import SECONDS, Timeline
from lib.data.preparing.counts import is_small_count, nears_zero
from lib.data.preparing.kinds import SeriesKind, is_price_like
from lib.data.preparing.placing import MAX_GAPS, check_timeline

VOTERS = 25  # series that settle whether a table holds prices
TELLING = 8  # rows; fewer may be evenly spaced by chance


class Calendars:
    """The timelines of one table's tidy series. Ask about the longest first."""

    def __init__(
        self,
        series: Sequence[pd.Series],
        kinds: Sequence[SeriesKind | None],
        exchange: str | None,
    ) -> None:
        self._series, self._exchange = series, exchange
        votes = list(map(is_price_like, series[:VOTERS], kinds))
        self._market = sum(votes) > len(votes) / 2
        self._used: Counter[Timeline] = Counter()
        self._inferred: dict[bytes, Timeline] = {}
        self._complete: dict[tuple[bytes, Timeline], bool] = {}
        self._sparse = 0

    def choose(
        self,
        series: pd.Series,
        kind: SeriesKind | None,
        saved: Timeline | None,
        unknown: pd.DatetimeIndex | None,
    ) -> tuple[Timeline, bool]:
        """The series' timeline, and whether the rows that it lacks had no sale.

        A date whose value is ``unknown`` is no sign of that.
        """
        index = series.index
        counts = not self._exchange and is_small_count(series, kind)
        if counts and unknown is not None:
            series = series.reindex(index.union(unknown))
        line = self._of_counts(series, saved) if counts else None
        zeros = line is not None
        if line is None:
            line = self._of_values(index, saved)
        self._used[line] += 1
        return line, zeros

    def forget(self, line: Timeline, zeros: bool) -> None:
        """Take back what ``choose`` gave, so that it sways no later choice."""
        self._used -= Counter([line])
        self._sparse -= zeros

    def is_complete(self, index: pd.DatetimeIndex, line: Timeline) -> bool:
        """Whether ``index`` is a stretch of ``line``, with no date added or missing."""
        key = index.asi8.tobytes(), line
        if (complete := self._complete.get(key)) is None:
            span = (index[-1] - index[0]).total_seconds()
            near = span < 100 * len(index) * line.step * SECONDS[line.unit]
            complete = self._complete[key] = near and np.array_equal(
                line.between(index[0], index[-1]).asi8, index.asi8
            )
        return complete

    @cached_property
    def dates(self) -> pd.DatetimeIndex:
        """Every date that some series has."""
        every = np.concatenate([one.index.to_numpy() for one in self._series])
        return pd.DatetimeIndex(np.unique(every))

    @cached_property
    def _shared(self) -> Timeline | None:
        """The timeline of the table as a whole."""
        return sparse_timeline(self.dates) if len(self.dates) > 2 else None

    def _of_values(self, index: pd.DatetimeIndex, saved: Timeline | None) -> Timeline:
        known = [saved] if saved else [line for line, _ in self._used.most_common(5)]
        for line in known:
            if self.is_complete(index, line):
                return line
        if len(index) < 3 and known:
            return known[0]
        if len(index) < 3 and len(self._series) > 1 and self._shared:
            return self._shared
        check_length(len(index), 3, "finding its timeline")
        if saved:
            check_timeline(index, saved)
            return saved
        if len(index) < TELLING:  # with a gap, so its own steps may mislead
            for line in known:
                grid = line.between(index[0], index[-1])
                if len(grid) <= 1.5 * len(index) and index.isin(grid).all():
                    return line
        return self._own(index)

    def _own(self, index: pd.DatetimeIndex) -> Timeline:
        key = index.asi8.tobytes()
        if key not in self._inferred:
            self._inferred[key] = infer_timeline(index, self._market, self._exchange)
        return self._inferred[key]

    def _of_counts(self, series: pd.Series, saved: Timeline | None) -> Timeline | None:
        """The timeline on which small counts have left out zeros, if they have."""
        index, line = series.index, saved or self._shared
        if len(index) >= TELLING and (
            line is None
            or (not line.weeks and smallest_step(index) != (line.unit, line.step))
        ):
            line = sparse_timeline(index)
            if saved and line != saved:
                return None
        if line is None:
            return None
        others_have = self._sparse > self._used.total() / 2
        if self.is_complete(index, line):  # though its last sale may be long ago
            return line if others_have else None
        if len(index) >= TELLING and self.is_complete(index, self._own(index)):
            return None
        present = len(index) / max(1, len(line.between(index[0], index[-1])))
        if not (others_have or nears_zero(series) or present < 1 - MAX_GAPS):
            return None
        self._sparse += 1
        return line
