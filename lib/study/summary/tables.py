"""The tables of a run, from which every sentence is made."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace

import numpy as np
import pandas as pd

from lib.data import Timeline
from lib.data.preparing.kinds import SeriesKind
from lib.data.preparing.long import UNNAMED
from lib.evaluation.series import by_series
from lib.evaluation.table import bounds
from lib.study.aggregating import ALL, Parts
from lib.study.fitted import FittedForecaster
from lib.study.members import FALLBACK, FORECAST, is_baseline
from lib.study.summary.series import Columns, SeriesSummary, held_levels, measure

VISIBLE = 0.1  # of a sum; a part's outlier that moves it so far is marked on its chart


@dataclass(frozen=True, repr=False)
class Tables:
    """What a study and an update both give. Chapter 11 reads them.

    Attributes
    ----------
    history
        ``unique_id``, ``ds`` and ``y``, which is NaN where a row was missing.
    forecast
        ``ds``, ``forecast``, its intervals and each model; ``unique_id`` too, if the
        series have names.
    totals
        The total from ``first`` to ``last`` for each series. With several, rows named
        ``(all series)`` add them up: first over the horizon, then on each date.
        Rows such as ``(State: Victoria)`` do the same for each level of the labels.
    backtest
        Past forecasts beside their outcomes; see :mod:`lib.evaluation.table`.
    repairs
        What was kept out of the fit: its ``kind``, what it ``was``, and is ``now``.
    alerts
        For each series that has any, other things that its reader must know.
    failed
        Why each series with no forecast has none.
    kinds
        How each series was treated: ``ordinary``, ``intermittent``, ``percent``, or
        ``price``, which is any that wanders as a price does.
    quantities
        What each series is, if that is known; see ``kind`` in :func:`lib.data.prepare`.
    events
        Each holiday and planned ``event``, by series and date to forecast.
    cautions
        What the reader of the whole run must know.
    currency
        To write with the figures.
    """

    forecaster: FittedForecaster
    history: pd.DataFrame
    forecast: pd.DataFrame
    totals: pd.DataFrame
    backtest: pd.DataFrame
    repairs: pd.DataFrame
    alerts: dict[Hashable, tuple[str, ...]]
    failed: dict[Hashable, str]
    kinds: dict[Hashable, str]
    quantities: dict[Hashable, SeriesKind | None]
    notes: tuple[str, ...]
    series: pd.Series  # the first, on its timeline, with any gaps filled
    events: pd.DataFrame
    cautions: tuple[str, ...]
    currency: str = field(default="", kw_only=True)

    @property
    def recommended(self) -> str:
        """The name of the model whose forecast is in the ``forecast`` column."""
        return self.forecaster.recommended

    @property
    def sums(self) -> Parts:
        """The parts of each series that was found to be a sum of others."""
        return self.forecaster.hierarchy.sums if self.forecaster.hierarchy else {}

    @property
    def subject(self) -> str:
        """What is forecast, such as ``Sales``. Empty if its name says nothing."""
        column = self.forecaster.column
        return "" if column.lower() in UNNAMED else column

    @property
    def addends(self) -> str:
        """The word for what the total over the series adds up."""
        return "parts" if self.sums else "series"

    @cached_property
    def timeline(self) -> Timeline | None:
        """That of every series, if they have the same."""
        first = self.briefs[0].timeline
        return first if all(b.timeline == first for b in self.briefs) else None

    @cached_property
    def weights(self) -> pd.DataFrame:
        """Each model's share in each series' forecast."""
        used = [self.forecaster.series[name].choice.used for name in self.kinds]
        table = pd.DataFrame(used, pd.Index(self.kinds, tupleize_cols=False))
        firsts = self.forecast[:: self.forecaster.horizon].reindex(
            columns=table.columns
        )
        table = table.where(firsts.notna().to_numpy(), 0).fillna(0)  # those that ran
        if (none := table.sum(axis=1) == 0).any():
            table[FALLBACK] = table.get(FALLBACK, 0) + 1.0 * none
        return table.loc[:, table.any()].div(table.sum(axis=1), axis=0)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """For each series in the backtest: its error and bias, and its best rival's."""
        level = self.forecaster.levels[0]
        return by_series(self.backtest, FORECAST, self.baselines, level)

    @property
    def baselines(self) -> list[str]:
        """The columns of the backtest that are simple methods."""
        given = self.forecaster.combination.members
        return [name for name in self.backtest if is_baseline(name, given)]

    @cached_property
    def briefs(self) -> list[SeriesSummary]:
        """Each series' part of these tables."""
        return _summaries(self)

    @cached_property
    def summed(self) -> tuple[SeriesSummary | None, list[SeriesSummary]]:
        """The sum over series and those that it takes in, if they can be added up."""
        return _summed(self)


def _summaries(run: Tables) -> list[SeriesSummary]:
    """A summary for each series that has a forecast."""
    saved, only = run.forecaster, next(iter(run.kinds))
    ends = [name for level in saved.levels for name in bounds("forecast", level)]
    history = _split(run.history, ["ds", "y"])
    forecast = run.forecast
    if not saved.many:
        forecast = forecast.assign(unique_id=[only] * len(forecast))
    ahead = _split(forecast, ["ds", "forecast", *ends])
    held = [n for level in held_levels(run.backtest) for n in bounds("forecast", level)]
    past = _split(
        run.backtest, ["ds", "cutoff", "y", "forecast", *held, *run.baselines]
    )
    accuracy = run.accuracy.to_dict("index")
    totals = run.totals[: len(run.kinds)].set_index("unique_id")
    total = totals.to_dict("index")
    repairs = defaultdict(list)
    for repair in run.repairs.sort_values("ds").itertuples():
        repairs[repair.unique_id].append(repair)
    events: dict[Hashable, dict] = defaultdict(lambda: defaultdict(list))
    for name, when, event in zip(
        *(run.events[n].to_numpy() for n in run.events), strict=True
    ):
        events[name][when].append(event)
    return [
        SeriesSummary(
            name,
            saved.series[name].timeline,
            measure(
                run.quantities[name],
                kind,
                np.nanmin(history[name]["y"]) < 0,
            ),
            saved.levels,
            history[name],
            ahead[name],
            total[name],
            "%" if kind == "percent" else "",
            past.get(name, {}),
            accuracy.get(name, {}),
            repairs[name],
            run.currency,
            dict(events[name]),
            saved.combination.adjustments[name].effects,
            run.quantities[name] == "running-total",
        )
        for name, kind in run.kinds.items()
    ]


def _summed(run: Tables) -> tuple[SeriesSummary | None, list[SeriesSummary]]:
    rows = run.totals[len(run.kinds) :]
    rows = rows[rows["unique_id"] == ALL]
    if rows.empty:
        return None, []
    total, steps = rows.iloc[0].to_dict(), rows[-run.forecaster.horizon :]
    span = total["first"], total["last"]
    parts = [b for b in run.briefs if (b.total["first"], b.total["last"]) == span]
    parts = [part for part in parts if part.name not in run.sums]
    if not all(part.adds_up for part in parts):
        return None, []
    dates, y = (np.concatenate([p.history[k] for p in parts]) for k in ("ds", "y"))
    dates, places = np.unique(dates, return_inverse=True)
    y = np.bincount(places, y)
    ahead = {str(name): steps[name].to_numpy() for name in steps}
    whole = SeriesSummary(
        ALL,
        parts[0].timeline,
        "total" if all(part.measure == "total" for part in parts) else "either",
        run.forecaster.levels,
        {"ds": dates, "y": y},
        ahead | {"ds": parts[0].ahead["ds"]},
        total,
        repairs=_outliers_in_sum(parts, dates, y),
        currency=run.currency,
        events=_events_in_sum(parts),
    )
    return whole, parts


def _outliers_in_sum(
    parts: list[SeriesSummary], dates: np.ndarray, y: np.ndarray
) -> list[SimpleNamespace]:
    """Like rows of ``repairs``, for the dates on which those of the parts show."""
    now = y.copy()
    for part in parts:
        for row, value in part.odd.items():
            at = dates.searchsorted(part.history["ds"][row])
            now[at] += value - part.history["y"][row]
    return [
        SimpleNamespace(ds=pd.Timestamp(dates[n]), kind="outlier", was=y[n], now=now[n])
        for n in np.flatnonzero(np.abs(y - now) > VISIBLE * np.abs(now))
    ]


def _events_in_sum(parts: list[SeriesSummary]) -> dict[np.datetime64, list[str]]:
    """The commonest first, each with its number of series unless all have it."""
    counts = Counter(
        (when, event) for p in parts for when, own in p.events.items() for event in own
    )
    found = defaultdict(list)
    for (when, event), count in counts.most_common():
        found[when].append(
            f"{event} ({count:,} series)" if count < len(parts) else event
        )
    return dict(found)


def _split(table: pd.DataFrame, names: Sequence[str]) -> dict[Hashable, Columns]:
    """Each series' rows, which lie together, as arrays."""
    if table.empty:
        return {}
    ids, columns = (
        table["unique_id"].to_numpy(),
        {n: table[n].to_numpy() for n in names},
    )
    starts = np.flatnonzero(np.r_[True, ids[1:] != ids[:-1]])
    return {
        ids[start]: {name: values[start:stop] for name, values in columns.items()}
        for start, stop in zip(starts, [*starts[1:], len(ids)], strict=True)
    }
