"""Boosted trees on a table of lags, with one model for every step and every series."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lib.data.checks import check_count, check_length
from lib.forecaster import Forecaster
from lib.panels import Frames
from lib.regression import Estimator

ROUNDS = 4  # of each season that are read


@dataclass(kw_only=True)
class Trees(Forecaster):
    """Gradient boosting, with a row of its table for each origin and step.

    A tree cannot forecast a value that it has not seen, so the table holds no levels.
    Lags and the target are measured from a simple forecast, in units of the series'
    recent changes. Lags from before a series began are left blank, which trees allow.

    Parameters
    ----------
    seasons
        Their lengths in rows, shortest first.
    samples
        The most rows of the table to learn from. They are drawn with ``seed``.

    Examples
    --------
    >>> sales = pd.Series(np.resize([10.0, 30, 20], 90))
    >>> Trees(seasons=(3,), trees=5).fit(sales, horizon=3).predict(sales).round()
    array([[10., 30., 20.]])
    """

    seasons: tuple[int, ...] = ()
    trees: int = 100
    samples: int = 60_000
    seed: int = 0

    is_global = True
    saves = {"model": "model"}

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
                min_samples_leaf=40,
                max_features=0.5,
                early_stopping=False,
                random_state=self.seed,
            )
            self.model = Estimator(boosting.fit(X, y))

    def _predict(self, data: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
        check_length(rows.min() + 1, self.reads, "a lag table")
        steps = np.tile(np.arange(1, self.horizon + 1), len(rows))
        table, start, unit = self.table(data, rows.repeat(self.horizon), steps)
        outputs = self.model(table)[:, 0] if self.model else 0
        return (start + unit * outputs).reshape(len(rows), -1)

    def table(
        self, data: pd.DataFrame, rows: np.ndarray, steps: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inputs for each origin and step, and the start and unit of its output."""
        y, season = data["y"].to_numpy(), self._season

        def at(positions: np.ndarray) -> np.ndarray:
            return np.where(positions >= 0, y[positions.clip(0)], np.nan)

        def mean(values: np.ndarray, count: int, end: np.ndarray = rows) -> np.ndarray:
            sums, stop = np.r_[0, np.cumsum(values)], (end + 1).clip(1)
            first = (stop - count).clip(0)
            return (sums[stop] - sums[first]) / (stop - first)

        def same_point(length: int) -> np.ndarray:  # of the season as the target
            latest = rows + steps - length * -(-steps // length)
            return at(latest[:, None] - length * np.arange(ROUNDS))

        def over(count: int, back: int = 0) -> np.ndarray:  # the mean of recent rows
            return mean(y, count, rows - back)[:, None]

        changes = np.abs(y[season:] - y[:-season])
        unit = mean(changes, max(ROUNDS * season, 28), rows - season)[:, None]
        unit[unit <= 1e-9 * np.abs(y[rows, None])] = 0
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
            level - over(len(y)),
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
        scaled = np.hstack(columns) / np.where(unit > 0, unit, 1)
        noise = unit / np.maximum(np.abs(level), unit + 1e-300)
        plain = [steps, (steps - 1) % season, *_calendar(data.index, rows, steps)]
        return np.column_stack([scaled, noise, *plain]), start[:, 0], unit[:, 0]


def _median(values: np.ndarray) -> np.ndarray:
    """Of the values in each row that are not blank, as a column."""
    ordered, count = np.sort(values), np.isfinite(values).sum(axis=1, keepdims=True)
    middle = [np.take_along_axis(ordered, n, 1) for n in ((count - 1) // 2, count // 2)]
    return (middle[0] + middle[1]) / 2


def _calendar(index: pd.Index, rows: np.ndarray, steps: np.ndarray) -> list[np.ndarray]:
    """Each target's day of the month and of the week, for rows of a day or less."""
    if not isinstance(index, pd.DatetimeIndex):
        return []
    dates = index.to_numpy()
    gap = dates[1] - dates[0]
    if gap > np.timedelta64(3, "D"):
        return []
    # Reckoned from the origin, since the dates after it may not be in the data.
    pace = (dates[rows] - dates[0]) / rows
    targets = pd.DatetimeIndex(dates[rows] + pace * steps)
    return [targets.day.to_numpy(), targets.day_of_week.to_numpy()]
