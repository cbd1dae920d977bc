"""The table of members: what each is, when it is tried, and its prior weight.

A *prior* weight is the one that a member has before any backtest. Each is relative to
that of ETS and Theta, which are sound on most series.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lib import baselines
from lib.adjusting.history import Form
from lib.errors import InputError
from lib.evaluation.table import BOUND, KEYS, STEP
from lib.forecaster import Forecaster
from lib.networks import Pretrained
from lib.statistical import ETS, MSTL, Intermittent, Theta
from lib.study.pool import GRU_WINDOWS
from lib.study.sizing import STEADY_ROWS, Case

FORECAST, COMBINATION = "forecast", "Combination"
FALLBACK = "Persistence"
PRETRAINED = "Chronos-2", "Chronos-2 with inputs"
TRAINED = "GRU", "LSTM"  # the networks, of which a batch has one
NETWORKS = *TRAINED, *PRETRAINED
INTERMITTENT, ORDINARY, CONTINUOUS = (
    ("intermittent",),
    ("ordinary",),
    ("ordinary", "price"),
)
ALL = (*INTERMITTENT, *CONTINUOUS)
OWN = "is a model of your own"
Given = Mapping[str, Forecaster | None]


@dataclass(frozen=True)
class Member:
    """One row of the table. A ``shared`` member is fitted once for a whole batch."""

    name: str
    does: str
    make: Callable[[Case], Forecaster]  # may refuse, with an InputError that says why
    prior: float | Callable[[Case], float]
    kinds: tuple[str, ...] = CONTINUOUS
    when: Callable[[Case], Any] = lambda case: True
    form: Form = "deseasonalised"
    baseline: bool = False  # whether you could work it out by hand
    shared: bool = False

    def suits(self, case: Case) -> bool:
        return case.traits.kind in self.kinds and bool(self.when(case))

    def prior_for(self, case: Case) -> float:
        return self.prior(case) if callable(self.prior) else self.prior


# A baseline that cannot see a series' season has no weight, and is only compared with.
NAIVE = [
    Member(
        FALLBACK,
        "repeats the latest value",
        lambda case: baselines.Persistence(),
        prior=lambda case: 0.2 * case.suits_naive,
        kinds=ALL,
    ),
    Member(
        "Drift",
        "carries on the average rise or fall",
        lambda case: baselines.Drift(),
        prior=lambda case: 0.2 * case.suits_naive,
        when=lambda case: case.has_drift,
    ),
    Member(
        "Historic median",
        "takes the middle of all past values",
        lambda case: baselines.HistoricMedian(),
        prior=lambda case: 0.05 * case.suits_naive,
        kinds=(*INTERMITTENT, *ORDINARY),
    ),
]


def seasonal_naive(season: int) -> Member:
    def prior(case: Case) -> float:
        if case.slow:
            return 0
        if case.rows < 2 * season and not case.deseasonalised:
            return 1  # no other member can see a season so soon
        return 0.2 if season in case.traits.seasons else 0.02

    return Member(
        f"Seasonal naive ({season})",
        "repeats the value from the same point of the last year, week or day",
        lambda case: baselines.SeasonalNaive(season),
        prior=prior,
        kinds=(*INTERMITTENT, *ORDINARY),
    )


MODELS = [
    Member(
        "Recent mean",
        "takes the average of the latest values",
        lambda case: baselines.RecentMean(rows=200),  # as orders are rare
        prior=1.5,
        kinds=INTERMITTENT,
        baseline=True,
    ),
    Member(
        "Recent median",
        "takes the middle of the latest values",
        lambda case: baselines.SeasonalMedian(1, rounds=min(case.rows, 14)),
        prior=0.3,
        kinds=ORDINARY,
        baseline=True,
    ),
    Member(
        "Seasonal median",
        "takes the usual value at that point of the season",
        lambda case: baselines.SeasonalMedian(case.season, rounds=min(case.cycles, 5)),
        prior=0.3,
        when=lambda case: case.seasons and case.cycles >= 3,  # to outvote an odd one
        baseline=True,
    ),
    Member(
        "Steady trend",
        "carries on a straight line, or a steady rate of growth",
        lambda case: case.line,
        prior=2,  # as it has passed a test of its own
        kinds=ORDINARY,
        when=lambda case: case.is_steady,
        form="transformed",
    ),
    Member(
        "Steady rate",
        "takes the average of the whole history",
        lambda case: baselines.RecentMean(rows=STEADY_ROWS),
        prior=15,  # as it has passed a test, and the others would follow the noise
        kinds=(*INTERMITTENT, *ORDINARY),
        when=lambda case: case.has_steady_rate,
    ),
    Member(
        "ETS",
        "follows the level and any season, trusting recent values most",
        lambda case: ETS(
            season=case.short_season,
            recent=case.recent,
            # Trying trends takes a quarter of a panel's time, and MSTL has one.
            trend=False if case.slow or (case.seasons and case.pool.is_panel) else None,
            multiply=case.traits.power == 1,
        ),
        # Of a slow seller's members, only this one can follow a season.
        prior=lambda case: (12 if case.short_season > 1 else 1.5) if case.slow else 1,
        kinds=ALL,
        when=lambda case: not case.suits_mstl_alone,
    ),
    Member(
        "TSB",
        "tracks how likely an order is, and how large",
        lambda case: Intermittent("TSB"),
        prior=1,
        kinds=INTERMITTENT,
    ),
    Member(
        "Croston",
        "tracks the size of orders and the wait between them",
        lambda case: Intermittent("Croston"),
        prior=0.3,  # it is biased, and never learns that orders have stopped
        kinds=INTERMITTENT,
    ),
    Member(
        "IMAPA",
        "averages rare orders over longer periods",
        lambda case: Intermittent("IMAPA"),
        prior=0.5,
        kinds=INTERMITTENT,
    ),
    Member(
        "Theta",
        "follows the recent level and part of the long-run trend",
        lambda case: Theta(season=case.to_test, recent=case.recent, optimised=True),
        prior=1,
        when=lambda case: not case.suits_mstl_alone,
    ),
    # These two work in logs, if those suit, and so aim at the median and not the mean.
    Member(
        "MSTL",
        "forecasts the seasons and the level apart",
        lambda case: MSTL(
            season=case.season,
            shorter=case.seasons[:-1],
            recent=case.recent,
            trend=True,
            quick=True,
        ),
        prior=1,
        when=lambda case: case.seasons,
        form="transformed",
    ),
    Member(
        "Damped ETS",
        "follows the level and a trend that fades",
        lambda case: ETS(recent=case.recent, trend=True),
        prior=0.7,  # it is much like ETS
        when=lambda case: not case.seasons,
        form="transformed",
    ),
    Member(
        "Ridge",
        "weighs the latest values by a formula fitted to the past",
        lambda case: case.pool.ridge(),
        prior=lambda case: 0.6 if case.pool.is_panel else 0.32,
        shared=True,
    ),
    Member(
        "Trees",
        "learns rules from the latest values and the calendar",
        lambda case: case.pool.trees(),
        prior=lambda case: 1.5 if case.pool.is_panel else 0.8,
        when=lambda case: not case.pool.inputs,
        shared=True,
    ),
    Member(
        "Trees with inputs",
        "learns rules from the latest values, any inputs and the calendar",
        lambda case: case.pool.trees_with_inputs(),
        prior=lambda case: 3 if case.pool.windows >= GRU_WINDOWS else 1.5,
        when=lambda case: case.pool.inputs or case.pool.has_many_outliers,
        form="standardised",
        shared=True,
    ),
    Member(
        "GRU",
        "is a neural network that reads the latest values, the inputs and the calendar",
        lambda case: case.pool.sequence_network(),
        prior=3,
        when=lambda case: case.pool.suits_sequences,
        form="unadjusted",
        shared=True,
    ),
    Member(
        "LSTM",
        "is a neural network that reads the latest values",
        lambda case: case.pool.network(),
        prior=lambda case: 1.5 if case.pool.is_panel else 0.8,
        when=lambda case: not (case.pool.inputs or case.pool.suits_sequences),
        shared=True,
    ),
    # It forecasts the median, and a slow seller needs the mean.
    Member(
        PRETRAINED[0],
        "is a neural network that was trained on other series",
        lambda case: Pretrained(context=1024),
        prior=1.5,
        form="adjusted",
        shared=True,
    ),
    Member(
        PRETRAINED[1],
        "is a neural network that was trained on other series, and reads the inputs",
        lambda case: Pretrained(context=512, known=case.pool.known),
        prior=1.5,
        when=lambda case: case.pool.inputs,
        form="unadjusted",
        shared=True,
    ),
]


def table(seasons: Sequence[int], given: Given, pretrained: bool) -> list[Member]:
    """The rows for a timeline's ``seasons``, with the user's own added or dropped."""
    naive = [*NAIVE, *map(seasonal_naive, seasons)]
    rows = [*(replace(m, form="adjusted", baseline=True) for m in naive), *MODELS]
    rows = [
        m
        for m in rows
        if m.name not in given and (pretrained or m.name not in PRETRAINED)
    ]
    plain = [replace(m, form="original", prior=0) for m in rows if m.baseline]
    rows = plain + [_adjusted(m) if m.baseline else m for m in rows]
    own = [_own(name, model) for name, model in given.items() if model is not None]
    return [m for m in rows if m.name not in given] + own


def check_given(given: Given) -> None:
    """Require names that a table can hold, each with a forecaster or with None."""
    if not isinstance(given, Mapping):
        raise InputError("Give members as a dict, such as {'Mine': model}.")
    for name, model in given.items():
        taken = name in (*KEYS, STEP, FORECAST, COMBINATION, FALLBACK)
        if not isinstance(name, str) or taken or is_reserved(name):
            raise InputError(f"A member cannot be {name!r}: the study needs that name.")
        if isinstance(model, type):
            raise InputError(
                f"The member {name!r} is a class; write {model.__name__}()."
            )
        if not isinstance(model, Forecaster | None):
            raise InputError(
                f"The member {name!r} is a {type(model).__name__}, not a Forecaster; "
                "put a Keras model in a Network, or an estimator in a Regression."
            )


def check_dropped(given: Given, seasons: Sequence[int]) -> None:
    """Require each name that is given None to be a member's."""
    names = [m.name for m in table(seasons, {}, True) if m.name != FALLBACK]
    for name in (name for name in given if given[name] is None and name not in names):
        raise InputError(
            f"There is no member {name!r} to drop; they are {', '.join(names)}."
        )


def is_reserved(name: str) -> bool:
    """Whether a column of this name would say something about another's forecasts."""
    return name.startswith(f"{FORECAST}-") or bool(BOUND.fullmatch(name))


def is_baseline(name: str, given: Collection[str]) -> bool:
    return bool(name not in given and (row := _row(name)) and row.baseline)


def description(name: str, given: Collection[str] = ()) -> str:
    """What a member does, to follow its name or "which"."""
    return row.does if name not in given and (row := _row(name)) else OWN


def _adjusted(row: Member) -> Member:
    """A baseline is what its name says, so its copy in the combination has another."""
    return replace(
        row,
        name=f"Adjusted {row.name.lower()}",
        does=f"{row.does}, allowing for inputs, the calendar and unusual values",
        when=lambda case: row.when(case) and row.prior_for(case),
        baseline=False,
    )


def _own(name: str, model: Forecaster) -> Member:
    """A model that reads inputs gets the series as it came, with those beside it."""
    columns = [c for k in ("known", "inputs", "static") for c in getattr(model, k, ())]

    def make(case: Case) -> Forecaster:
        if absent := [c for c in columns if c not in case.history.data]:
            raise InputError(
                f"It reads {absent[0]!r}, which is not among the study's inputs. Those "
                "are columns of numbers or flags that have a plan."
            )
        return model

    form: Form = "original" if columns else "adjusted"
    return Member(name, OWN, make, 1, ALL, form=form, shared=model.is_global)


@cache
def _row(name: str) -> Member | None:
    seasons = [int(number) for number in re.findall("[0-9]+", name)]
    return {m.name: m for m in table(seasons, {}, True)}.get(name)
