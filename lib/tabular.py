"""Boosted trees on a table of lags, with one model for every step and every series."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from lib.boosted import MOST_LEAVES, Boosted
from lib.checks import check_count, check_length
from lib.data.calendars.spacing import infer_timeline
from lib.data.calendars.timeline import DAY, Timeline
from lib.errors import InputError
from lib.forecaster import Forecaster
from lib.framing import columns_of
from lib.panels import Frames
from lib.stacking import Stacked

ROUNDS = 4  # of each season that are read
HALF_LIVES = 2, 8, 32  # in rows, of the exponential means of an input
SECOND = np.timedelta64(1, "s")
TELLING = 2000  # of the latest dates, from which a timeline is worked out


@dataclass(kw_only=True)
class Trees(Forecaster):
    """Gradient boosting, with a row of its table for each origin and step.

    A tree cannot forecast a value that it has not seen, so the table holds no levels.
    Lags and the target are measured from a simple forecast, in units of the series'
    recent changes. Lags from before a series began are left blank, which trees allow.
    For rows of a day or less, it also holds the target's day of the month and week.
    Chapter 13 teaches lag features and boosting, and then uses this class.

    Parameters
    ----------
    seasons
        Their lengths in rows, shortest first.
    known
        Columns that are known in advance. The table has each on the target's row and
        just before, and its exponential means, so an effect can bend, come late or
        build up. Series are then not rescaled, so a panel's should be alike in size.
    samples
        The most rows of the table to learn from. They are drawn with ``seed``.
    timeline
        What dates follow an origin. By default it is worked out for each series, from
        its dates up to the first origin.

    Examples
    --------
    >>> sales = pd.Series(np.resize([10.0, 30, 20], 90))
    >>> Trees(seasons=(3,), trees=5).fit(sales, horizon=3).predict(sales).round()
    array([[10., 30., 20.]])
    """

    seasons: tuple[int, ...] = ()
    known: Sequence[str] = ()
    trees: int = 100
    samples: int = 60_000
    seed: int = 0
    timeline: Timeline | None = None

    is_global = True
    saves = {"model": "model", "calendar": "calendar"}

    @property
    def reads(self) -> int:
        return self._season + 3

    @property
    def _season(self) -> int:
        return self.seasons[0] if self.seasons else 1

    def _fit_all(self, histories: Frames) -> None:
        from sklearn.ensemble import HistGradientBoostingRegressor

        check_count(trees=self.trees, samples=self.samples)
        check_length(max(map(len, histories.values())), self.reads + 1, "a lag table")
        pairs = sum(max(len(h) - self.reads, 0) for h in histories.values())
        share = min(1, self.samples / (pairs * self.horizon))
        indexes = [h.index for h in histories.values() if len(h) > self.reads]
        self.calendar = "dates" if all(map(_has_days, indexes)) else None
        random, tables, targets = np.random.default_rng(self.seed), [], []
        for history in histories.values():
            cells = max(len(history) - self.reads, 0) * self.horizon
            drawn = random.choice(cells, int(np.ceil(share * cells)), replace=False)
            rows, steps = (
                drawn // self.horizon + self.reads - 1,
                drawn % self.horizon + 1,
            )
            rows, steps = (a[rows + steps < len(history)] for a in (rows, steps))
            if len(rows):
                table, start, unit = self.table(history, rows, steps)
                if self.calendar:
                    table = np.hstack([table, _days(history.index[rows + steps])])
                miss = history["y"].to_numpy()[rows + steps] - start
                tables.append(table[unit > 0])
                targets.append(miss[unit > 0] / unit[unit > 0])
        X, y = np.vstack(tables), np.concatenate(targets)
        self.model = None
        if len(y):
            X[:, np.isnan(X).all(axis=0)] = 0
            boosting = HistGradientBoostingRegressor(
                loss="absolute_error",
                max_iter=self.trees,
                learning_rate=0.12,
                max_leaf_nodes=MOST_LEAVES,
                min_samples_leaf=self._smallest_leaf(len(y)),
                max_features=0.5,
                early_stopping=False,
                random_state=self.seed,
            )
            self.model = Boosted.fit(boosting, X, y)

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        check_length(rows.min() + 1, self.reads, "a lag table")
        if self.known:
            steps = np.tile(np.arange(1, self.horizon + 1), len(rows))
            table, start, _ = self.table(data, rows.repeat(self.horizon), steps)
            if self.calendar:
                table = np.c_[
                    table, _days(data.index[rows.repeat(self.horizon) + steps])
                ]
            return (start + (self.model(table) if self.model else 0)).reshape(
                len(rows), -1
            )
        return self._forecast(data["y"].to_numpy()[None], [data.index], rows[None])

    @property
    def _stacks(self) -> bool:
        return not self.known

    def _smallest_leaf(self, samples: int) -> int:
        """An outcome is in the table once for each step, and inputs can mark it."""
        return int(np.clip(samples // 30, 20, 200)) if self.known else 40

    def _forecast_stacked(
        self, method: str, panel: Stacked, rows: np.ndarray
    ) -> np.ndarray:
        starts = panel.starts[panel.series[rows[:, :1]]]
        rows = rows - starts
        # Each row of y ends at its last origin, and then repeats that value.
        ends = rows.max(axis=1, keepdims=True)
        y = panel.y[starts + np.minimum(np.arange(ends.max() + 1), ends)]
        bounds = zip(starts[:, 0], (starts + ends)[:, 0] + 1, strict=True)
        return self._forecast(y, (panel.dates[a:b] for a, b in bounds), rows)

    def _forecast(
        self, y: np.ndarray, indexes: Iterable[pd.Index], rows: np.ndarray
    ) -> np.ndarray:
        """``y`` and the origins' ``rows`` both have a row for each series."""
        steps = np.tile(np.arange(1, self.horizon + 1), rows.size)
        series = np.arange(len(y)).repeat(len(steps) // len(y))
        table, start, unit = self._table(y, series, rows.repeat(self.horizon), steps)
        if self.calendar:
            dates = map(self._target_dates, indexes, rows)
            table = np.hstack([table, np.vstack(list(map(_days, dates)))])
        outputs = self.model(table) if self.model else 0
        return (start + unit * outputs).reshape(rows.size, -1)

    def _target_dates(self, index: pd.Index, rows: np.ndarray) -> pd.DatetimeIndex:
        """The date of each step from each origin. No later row's date is read."""
        if not isinstance(index, pd.DatetimeIndex):
            return pd.DatetimeIndex([pd.NaT] * len(rows) * self.horizon)
        steps = np.arange(1, self.horizon + 1)
        dates = index.tz_localize(None).to_numpy("M8[us]")
        if self.calendar == "dates":  # trees in format 2 learned from even spacing
            seen = dates[: rows.min() + 1][-TELLING:]
            first, last = pd.DatetimeIndex(np.sort(dates[rows])[[0, -1]])
            with suppress(InputError):  # the times of events may follow no timeline
                line = self.timeline or _timeline(seen.tobytes())
                every = _through(line, first, last, self.horizon)
                after = every.searchsorted(dates[rows], "right")
                return pd.DatetimeIndex(every[after[:, None] + steps - 1].ravel())
        gap = (dates[rows] - dates[0]) / rows
        return pd.DatetimeIndex((dates[rows, None] + gap[:, None] * steps).ravel())

    def table(
        self, data: pd.DataFrame, rows: np.ndarray, steps: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each origin and step: its inputs but the calendar, its start and unit."""
        table, start, unit = self._table(
            data["y"].to_numpy()[None], 0 * rows, rows, steps
        )
        if not self.known:
            return table, start, unit
        inputs = _input_table(columns_of(data, self.known), rows, steps, self.seasons)
        if isinstance(dates := data.index[rows + steps], pd.DatetimeIndex):
            inputs = np.c_[inputs, dates.hour, dates.day_of_year]
        return np.c_[table, inputs], start, np.ones(len(rows))

    def _table(
        self, y: np.ndarray, series: np.ndarray, rows: np.ndarray, steps: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same for several series, each in a row of ``y``."""
        season = self._season

        def at(positions: np.ndarray) -> np.ndarray:
            return np.where(
                positions >= 0, y[series[:, None], positions.clip(0)], np.nan
            )

        def mean(values: np.ndarray, count: int, end: np.ndarray = rows) -> np.ndarray:
            sums = np.hstack([np.zeros((len(y), 1)), values.cumsum(axis=1)])
            stop = (end + 1).clip(1)
            first = (stop - count).clip(0)
            return (sums[series, stop] - sums[series, first]) / (stop - first)

        def same_point(length: int) -> np.ndarray:  # of the season as the target
            latest = rows + steps - length * -(-steps // length)
            return at(latest[:, None] - length * np.arange(ROUNDS))

        def over(count: int, back: int = 0) -> np.ndarray:  # the mean of recent rows
            return mean(y, count, rows - back)[:, None]

        changes = np.abs(y[:, season:] - y[:, :-season])
        unit = mean(changes, max(ROUNDS * season, 28), rows - season)[:, None]
        unit[unit <= 1e-9 * np.abs(y[series, rows, None])] = 0
        # The simple forecast: the latest round's level, and the usual season.
        level = over(season)
        levels = np.hstack([over(season, n * season) for n in range(ROUNDS)])
        start = level + _median(same_point(season) - levels)
        lags = at(rows[:, None] - np.arange(6))
        pace = (level - mean(y, season, 0 * rows + season - 1)[:, None]) / rows[:, None]
        columns = [
            lags - at(rows[:, None] - np.arange(6) - season),
            lags[:, :3] - start,
            level - start,
            level - over(y.shape[1]),
            pace * steps[:, None],
            over(3) - over(3, season),
        ]
        for length in self.seasons or (1, 4):
            rounds = same_point(length) - start
            gain = level - over(season, length)
            before = at(rows[:, None] - length * np.arange(1, ROUNDS + 1))
            columns += [rounds, _median(rounds), rounds[:, :1] + gain]
            columns += [gain, gain * steps[:, None] / length]
            columns += [lags[:, :1] - _median(before), level - over(ROUNDS * length)]
        columns += [mean(np.abs(np.diff(y)), 28, rows - 1)[:, None]]
        scaled, noise = np.hstack(columns), unit
        if not self.known:
            scaled = scaled / np.where(unit > 0, unit, 1)
            noise = unit / np.maximum(np.abs(level), unit + 1e-300)
        plain = [steps, (steps - 1) % season]
        return np.column_stack([scaled, noise, *plain]), start[:, 0], unit[:, 0]


def _input_table(
    x: np.ndarray, rows: np.ndarray, steps: np.ndarray, seasons: Sequence[int]
) -> np.ndarray:
    """The inputs at each target, and against the rows that its simple forecast read."""
    targets = rows + steps
    columns = [x[targets], x[targets - 1], x[targets - 2], x[targets] - x[rows]]
    for half_life in HALF_LIVES:
        means = pd.DataFrame(x).ewm(halflife=half_life).mean().to_numpy()
        columns += [means[targets], means[targets] - means[rows]]
    for season in seasons:
        latest = targets - season * -(-steps // season)
        alike = (latest[:, None] - season * np.arange(ROUNDS)).clip(0)
        columns.append(x[targets] - x[alike].mean(axis=1))
    return np.hstack(columns)


def _median(values: np.ndarray) -> np.ndarray:
    """Of the values in each row that are not blank, as a column."""
    # np.nanmedian is several times slower on rows so short, and warns of blank ones.
    ordered, count = np.sort(values), np.isfinite(values).sum(axis=1, keepdims=True)
    middle = [np.take_along_axis(ordered, n, 1) for n in ((count - 1) // 2, count // 2)]
    return (middle[0] + middle[1]) / 2


def _has_days(index: pd.Index) -> bool:
    """Whether the rows are dated, and usually from a second to three days apart."""
    if not isinstance(index, pd.DatetimeIndex):
        return False
    return bool(1 <= np.median(np.diff(index.values) / SECOND) <= 3 * DAY)


def _days(dates: pd.DatetimeIndex) -> np.ndarray:
    """The day of the month and of the week, as two columns."""
    return np.column_stack([dates.day, dates.day_of_week])


# The series of a panel mostly share their dates, so these two remember their answers.
@lru_cache(maxsize=32)
def _timeline(dates: bytes) -> Timeline:
    index = pd.DatetimeIndex(np.unique(np.frombuffer(dates, "M8[us]")))
    return infer_timeline(index, market=True)


@lru_cache(maxsize=32)
def _through(
    line: Timeline, first: pd.Timestamp, last: pd.Timestamp, horizon: int
) -> np.ndarray:
    """The timeline's dates from ``first`` until a ``horizon`` after ``last``."""
    return line.between(first, last).append(line.after(last, horizon)).to_numpy()
