"""What one series' backtest had shown by a given day."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from lib.data import Prepared
from lib.study.adjusting import Outlook
from lib.study.replay import Round, Rounds

SETTLING = 3  # rows after a level shift, in which no forecast could have known of it


@dataclass(frozen=True)
class Evidence:
    """Earlier rounds, with their outcomes. Arrays are (origins, steps)."""

    rounds: list[Round]
    actual: np.ndarray  # NaN where there is nothing to score on

    @classmethod
    def before(cls, stage: int, rounds: Rounds, ready: Prepared) -> "Evidence":
        """All that was known when the round ``stage`` was fitted."""
        earlier, now = [rounds[s] for s in rounds if s < stage], rounds[stage].outlook
        rows = np.concatenate([[], *(r.outlook.rows for r in earlier)]).astype(int)
        actual = outcomes(ready, rows, now)
        targets = rows[:, None] + np.arange(1, actual.shape[1] + 1)
        for shift in (repair.row for repair in now.repairs if repair.kind == "shift"):
            actual[(rows[:, None] < shift + SETTLING) & (targets >= shift)] = np.nan
        return cls(earlier, actual)

    def each(self, get: Callable[[Round], np.ndarray]) -> np.ndarray:
        """One array from every round, one under the other."""
        return np.vstack([self.actual[:0], *map(get, self.rounds)])

    def errors(
        self, weights: Mapping[str, float] | None = None, without: str | None = None
    ) -> np.ndarray:
        """Outcomes less a blend of members, by default with each round's priors.

        ``without`` names an input that is not to be known in advance.
        """
        return self.actual - self.each(
            lambda r: r.outlook.planned(
                blend(r.forecasts, weights or r.priors), without
            )
        )

    @property
    def rows(self) -> np.ndarray:
        return np.concatenate([r.outlook.rows for r in self.rounds])

    @property
    def separate(self) -> float:
        """About how many separate errors there are, since forecasts overlap."""
        origins, steps = np.nonzero(np.isfinite(self.actual))
        if not len(origins):
            return 0.0
        dates = len(np.unique(self.rows[origins] + steps))
        shared = max(lasting(self.rounds[-1].outlook.noise[-1]), 0.2)
        return dates / (1 + shared * steps.max())


def lasting(noise: np.ndarray) -> float:
    """The correlation between one forecast's misses, going by how they grow."""
    if not noise.any():
        return 0.0
    return float(np.clip(1 - noise[0] ** 2 / np.mean(noise**2), 0.1, 0.8))


def outcomes(ready: Prepared, rows: np.ndarray, now: Outlook) -> np.ndarray:
    """What followed each origin, as known ``now``: no gap, and nothing set aside."""
    horizon, last = now.noise.shape[1], now.rows[0]
    known = np.full(len(ready.series) + horizon, np.nan)
    known[: last + 1] = np.where(ready.filled, np.nan, ready.series)[: last + 1]
    known[[repair.row for repair in now.repairs if repair.kind != "shift"]] = np.nan
    return known[rows[:, None] + np.arange(1, horizon + 1)]


def blend(
    forecasts: Mapping[str, np.ndarray], weights: Mapping[str, float]
) -> np.ndarray:
    """The weighted mean of those members that have a forecast.

    Examples
    --------
    >>> blend({"a": np.array([2, 2]), "b": np.array([6, np.nan])}, {"a": 1, "b": 3})
    array([5., 2.])
    """
    stack = np.array(list(forecasts.values()))
    shares = np.array([weights.get(name, 0) for name in forecasts])
    shares = np.isfinite(stack) * shares.reshape(-1, *[1] * (stack.ndim - 1))
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(stack) * (shares / shares.sum(axis=0))).sum(axis=0)
