"""The first run: prepare the data, follow the procedure, and say what it found."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import numpy as np
import pandas as pd
from joblib import parallel_config

from lib.checks import check_count
from lib.data import prepare_all
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.data.preparing.kinds import SeriesKind
from lib.data.preparing.long import Data
from lib.errors import InputError
from lib.evaluation.series import series_numbers
from lib.forecaster import Forecaster, checked_levels
from lib.networks.pretrained.weights import configuration, locate
from lib.study import outcomes, settings, worth
from lib.study.aggregating import hierarchy_of
from lib.study.combination import Combination
from lib.study.findings import Study
from lib.study.fitted import FittedForecaster
from lib.study.gathering import gather
from lib.study.lateness import caught_up
from lib.study.members import COMBINATION, check_dropped, check_given
from lib.study.procedure import Result
from lib.study.summary import left_out


def study(
    series: Data,
    horizon: int,
    exchange: str | None = None,
    allow_jumps: bool = False,
    progress: Callable[[str], None] = lambda step: None,
    *,
    levels: Sequence[float] = (80, 95),
    inputs: Sequence[str] | None = None,
    country: str | None = None,
    as_is: bool = False,
    cluster: str | None = None,
    pretrained: bool = False,
    members: Mapping[str, Forecaster | None] | None = None,
    labels: pd.DataFrame | None = None,
    kind: SeriesKind | None = None,
) -> Study:
    """Backtest and combine several models on one series or many, and forecast.

    The last 40% of the rows are cut into two stretches. The first weighs the models and
    sizes the intervals, and the second measures the accuracy that is reported. Then
    both stretches settle the weights, and every model is fitted on all the rows.

    Parameters
    ----------
    series
        A dated Series, a dict of them, or a long table with ``ds``, ``y`` and perhaps
        ``unique_id``. Rows after the last ``y`` are the plan for any other columns.
    exchange, allow_jumps, inputs, country, kind
        See :func:`lib.data.prepare_all`.
    levels
        Of the intervals, in percent.
    as_is
        Learn from outliers, level shifts, an unfinished period and future dates too.
    cluster
        The address of a Dask scheduler to do the fitting.
    pretrained
        Add Chronos-2 to the members. Its weights are downloaded the first time.
    members
        Forecasters of your own, by name. Under a member's name, one takes its place,
        and None drops it.
    labels
        A row for each series and a column for each id, as in ``Table.labels``. With
        several columns, each level is forecast too, and the forecasts are reconciled.

    Examples
    --------
    >>> from lib.statistical import ARIMA
    >>> months = pd.date_range("2018-01-31", periods=72, freq="ME")
    >>> sales = pd.Series(100 + 10 * months.month + np.arange(72) % 5, months)
    >>> result = study(sales, 2, members={"Airline": ARIMA(season=12), "Theta": None})
    >>> result.forecast["ds"].astype(str).tolist()
    ['2024-01-31', '2024-02-29']
    >>> "Airline" in result.forecast, "Theta" in result.forecast
    (True, False)
    """
    _check_size(series, horizon)
    members = {} if members is None else members
    check_given(members)
    checked_levels(levels)
    prepare = partial(
        prepare_all,
        series,
        exchange=exchange,
        allow_jumps=allow_jumps,
        inputs=inputs,
        country=country,
        as_is=as_is,
        kind=kind,
    )
    readied = caught_up(prepare, horizon)
    if pretrained:  # before any training, since it may fail
        progress("Finding Chronos-2's weights, which are downloaded only once")
        configuration(locate())
    seasons = {n for own in readied.series.values() for n in own.timeline.seasons}
    check_dropped(members, sorted(seasons))
    used = dict.fromkeys(
        name for own in readied.series.values() for name, _ in own.inputs
    )
    forecaster = FittedForecaster(
        readied.column,
        combination=Combination(
            members=dict(members),
            pretrained=pretrained,
            as_is=as_is,
            country=country,
        ),
        many=readied.many,
        inputs=tuple(name for name in used if name != HOLIDAYS or not country),
        country=country,
        kind=kind,
        levels=levels,
        hierarchy=hierarchy_of(readied, labels),
    )
    with _workers(len(readied.series), cluster, progress):
        results, failed = forecaster.train(readied, horizon, progress)
        progress("Forecasting")
        tables = gather(forecaster, forecaster.as_studied(readied, failed))
    missing = _left_out(results, forecaster)
    tables["notes"] += tuple(left_out.reasons(missing, len(forecaster.series)))
    found = Study(
        **tables,
        backtest=_test(results, forecaster),
        worth=pd.Series({name: _worth(name, results) for name in used}, dtype=float),
        left_out=missing,
    )
    found.forecaster.findings = found.judged()
    return found


def _check_size(series: Data, horizon: int) -> None:
    check_count(horizon=horizon)
    if horizon > settings.LONGEST_HORIZON:
        raise InputError(
            f"The horizon can be at most {settings.LONGEST_HORIZON:,} steps."
        )
    count = len(series) if isinstance(series, Mapping) else 1
    if isinstance(series, pd.DataFrame) and "unique_id" in series:
        count = series["unique_id"].nunique()
    if count * horizon > settings.MOST_FORECASTS:
        raise InputError(
            f"{count:,} series times {horizon:,} steps is over the limit of "
            f"{settings.MOST_FORECASTS:,} forecasts; split the file, or shorten the "
            "horizon."
        )


def _workers(
    count: int, cluster: str | None, progress: Callable[[str], None]
) -> AbstractContextManager:
    if cluster:
        from lib.cluster import on_cluster  # which loads Dask

        return on_cluster(cluster, progress)
    # One core is left to this process, which hands out the work and trains networks.
    return parallel_config(n_jobs=-2) if count >= settings.MANY else nullcontext()


def _test(results: Sequence[Result], forecaster: FittedForecaster) -> pd.DataFrame:
    """Every batch's test stretch, with the series in the order that they came."""
    tables = [result.test for result in results if len(result.test)]
    table = pd.concat(tables or [results[0].test]).astype({"unique_id": object})
    order = series_numbers(table, forecaster.series).argsort(kind="stable")
    columns = sorted(table, key=lambda name: name == COMBINATION)
    return table[columns].iloc[order].reset_index(drop=True)


def _worth(name: str, results: Sequence[Result]) -> float:
    """By what percentage the errors grow if one input is not known in advance."""
    sums = np.zeros(2)
    for result in (own for own in results if worth.column(name) in own.evidence):
        table = result.evidence.dropna(subset=worth.column(name))
        weights = {n: choice.used for n, choice in result.choices.items()}
        unknown = outcomes.combined(worth.unplanned(table, name), weights)
        forecasts = np.c_[outcomes.combined(table, weights), unknown]
        series = series_numbers(table, result.choices)
        size = table["y"].abs().groupby(series).transform("mean").replace(0, 1)
        sums += (1 / size.to_numpy()) @ np.abs(outcomes.errors(table, forecasts))
    return 100 * (sums[1] / sums[0] - 1) if sums[0] else np.nan


def _left_out(results: Sequence[Result], forecaster: FittedForecaster) -> pd.DataFrame:
    final = {name: forecaster.combination.left_out[name] for name in forecaster.series}
    rows = [
        (n, m, "forecast", why) for n, own in final.items() for m, why in own.items()
    ]
    rows += [
        (name, member, "backtest", why)
        for result in results
        for name, own in result.untested.items()
        for member, why in own.items()
        if member not in final[name]
    ]
    return pd.DataFrame(rows, columns=["unique_id", "member", "stage", "reason"])
