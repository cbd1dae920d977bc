"""The method: backtest, weigh, calibrate and refit, for each batch of series."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from lib.adjusting.forecaster import Unadjustable
from lib.errors import InputError
from lib.evaluation.backtesting import backtest_folds
from lib.evaluation.table import KEYS, STEP
from lib.parallel import run_all
from lib.study import settings
from lib.study.batches import Batch, as_frame, batches, stretches
from lib.study.choosing import Choice, choose, finished
from lib.study.combination import CEILING, FLOOR, ORIGIN, SCALE, Combination
from lib.study.members import FALLBACK, FORECAST
from lib.study.outcomes import capped, foreseeable, from_fit_on, observed

COLUMNS = [*KEYS, STEP, ORIGIN, SCALE, FLOOR, CEILING, FORECAST, FALLBACK]
NO_BACKTEST = pd.DataFrame(columns=COLUMNS, dtype=float)


@dataclass(frozen=True)
class Trial:
    """A batch's backtest, and what was settled at the start of its test."""

    table: pd.DataFrame
    known: pd.DataFrame  # its rows whose outcomes were known then
    choices: dict[Hashable, Choice]  # from those
    test: pd.Index  # of its rows that are scored


@dataclass(frozen=True)
class Result:
    """What the method gives for one batch."""

    fit: Combination  # to all the rows
    choices: dict[Hashable, Choice]
    evidence: pd.DataFrame  # the rows of both stretches that the choices rest on
    test: pd.DataFrame  # the second stretch, with the choices made before it
    untested: dict[Hashable, dict[str, str]]  # why a member is missing from that
    trial: Trial


def run_batch(
    batch: Batch, model: Combination, horizon: int, levels: Sequence[float], in_run: int
) -> Result:
    """The method, for one batch of a run that has ``in_run`` series in all."""
    data = {name: as_frame(ready) for name, ready in batch.items()}
    # 1. Backtest two stretches, validation and test, with a fit at the start of each.
    table = NO_BACKTEST
    fits: list[Any] = []
    if plans := stretches(batch, horizon, in_run):
        models = {FORECAST: model}
        table = backtest_folds(data, models, plans, horizon, jobs=1, fits=fits)
        table = capped(table, batch)
    # 2. Refit on all the rows.
    final = model.fit(data, horizon)

    def known_to(fit: Combination) -> pd.DataFrame:
        return foreseeable(observed(table, fit.trained_on, batch), fit.trained_on)

    # 3. Weigh and calibrate on what was known before the test, and score that on it.
    tested = fits[-1] if fits else final
    test = from_fit_on(observed(table, final.trained_on, batch), tested.trained_on)
    trial = Trial(table, known := known_to(tested), choose(tested, known), test.index)
    test = finished(test, trial.choices, levels)
    # 4. Weigh and calibrate again on both stretches, for the forecast.
    choices = choose(final, evidence := known_to(final))
    for name, choice in choices.items():
        final.ensembles[name].weights = choice.used
    final.trained_on, final.ends, final.kinds = {}, {}, {}  # not needed in a saved run
    return Result(
        final, choices, evidence, test, tested.left_out if fits else {}, trial
    )


def run(
    series: Batch,
    model: Combination,
    horizon: int,
    levels: Sequence[float],
    progress: Callable[[str], None] = lambda step: None,
) -> tuple[list[Result], dict[Hashable, str]]:
    """Each batch's result, the largest first, and why any series has none."""
    groups = batches(series)
    results, small = [], []
    for number, batch in enumerate(groups):
        minor = number > 0 and len(batch) < settings.MANY
        timeline = next(iter(batch.values())).timeline
        kinds = {name: ready.kind for name, ready in batch.items()}
        own = replace(model, timeline=timeline, minor=minor, kinds=kinds)
        call = partial(_without_failures, batch, own, horizon, levels, len(series))
        if minor and not (model.pretrained or model.members):
            small.append(call)  # too small to share out, so one worker takes it whole
        else:
            progress(f"Backtesting and fitting {len(batch):,} series")
            results.append(call())
    results += run_all(small)
    failed = {name: why for _, own in results for name, why in own.items()}
    if len(failed) == len(series):
        raise InputError(next(iter(failed.values())))
    return [result for result, _ in results if result], failed


def _without_failures(
    batch: Batch, model: Combination, horizon: int, levels: Sequence[float], in_run: int
) -> tuple[Result | None, dict[Hashable, str]]:
    """Start again without any series that fails, so it costs the others nothing."""
    failed: dict[Hashable, str] = {}
    while rest := {name: ready for name, ready in batch.items() if name not in failed}:
        try:
            return run_batch(rest, replace(model), horizon, levels, in_run), failed
        except Unadjustable as error:
            failed |= error.why
    return None, failed
