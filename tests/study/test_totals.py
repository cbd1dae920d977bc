"""Totals count each series once, keep late ones in, and agree with their parts."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

from lib.course.forecast import report
from lib.errors import InputError
from lib.study import load_forecaster, save_forecaster, settings, study, update
from lib.study.aggregating import ALL, BOTTOM_UP, SHRUNK, WLS

YEAR = np.array([7, 7, 8.5, 9.5, 10.5, 12, 13.5, 13, 10.5, 9, 8, 11.5]) / 10
QUICK = dict.fromkeys(["LSTM", "Trees", "ETS", "MSTL"])
ENDS = ["forecast", "forecast-lo-80", "forecast-hi-80"]
PARTS = ["Tea", "Buns", "Jam"]


def shops(sizes, rows=48, noise=0.04, seed=0):
    dates = pd.date_range("2019", periods=rows, freq="MS", name="ds")
    luck = np.random.default_rng(seed).normal(1, noise, (rows, len(sizes)))
    values = np.outer(np.resize(YEAR, rows), list(sizes.values())) * luck
    return pd.DataFrame(values.round(), dates, list(sizes))


def long(table):
    rows = table.reset_index().melt("ds", var_name="unique_id", value_name="y")
    return rows.dropna()


def run(table, horizon=6, **options):
    return study(long(table), horizon, members=QUICK, **options)


def wide(table, keys="ds"):
    return table.pivot(index=keys, columns="unique_id", values="forecast")


def rows_of(result, name):
    return result.totals[result.totals["unique_id"] == name]


def grocer(rows=48):
    table = shops({"Tea": 900, "Soap": 700, "Buns": 400, "Jam": 250}, rows)
    return table.assign(Food=table[PARTS].sum(axis=1))


@pytest.fixture(scope="module")
def food():
    return run(grocer(52)[:48])


@pytest.fixture(scope="module")
def chain():
    """Four towns within two states, each with three products."""
    rows = [
        (town[0], town, item) for town, item in product(["N1", "N2", "S1", "S2"], "xyz")
    ]
    labels = pd.DataFrame(
        rows, ["/".join(row) for row in rows], ["State", "Town", "Item"]
    )
    table = shops(dict(zip(labels.index, range(100, 1300, 100), strict=True)), 51, 0.2)
    return table, labels, run(table[:48], labels=labels)


def test_a_sum_counts_once_and_agrees_with_its_parts(food):
    forecast, past = wide(food.forecast), wide(food.backtest, ["cutoff", "ds"]).dropna()
    for table in forecast, past:
        assert np.allclose(table["Food"], table[PARTS].sum(axis=1)) and len(table)
    whole = rows_of(food, ALL).iloc[0]
    assert whole["series"] == 4
    assert whole["forecast"] == pytest.approx(forecast[["Food", "Soap"]].sum().sum())
    assert "all 4 parts" in food.summary[0]
    assert "Food is the sum of Tea, Buns and Jam" in food.summary[1]
    assert food.forecast["forecast"].equals(food.forecast["Combination"])


def test_a_series_that_is_only_near_a_sum_counts():
    table = grocer()
    table["Food"] *= np.random.default_rng(1).normal(1, 0.01, 48)
    result = run(table.round())
    assert not result.sums and rows_of(result, ALL)["series"].iloc[0] == 5


def test_a_sum_whose_part_has_ended_agrees_with_the_rest():
    table = grocer()
    table.loc["2021":, "Jam"] = np.nan
    table["Food"] = table[PARTS].sum(axis=1)
    forecast = wide(run(table).forecast).dropna(subset="Food")
    assert np.allclose(forecast["Food"], forecast["Tea"] + forecast["Buns"])


def test_a_sum_that_gains_a_part_is_no_longer_forced_to_agree(food):
    newer = grocer(52)
    assert not update(food.forecaster, long(newer)).alerts
    newer.iloc[48:, -1] += 200
    assert "no longer the sum" in update(food.forecaster, long(newer)).alerts["Food"][0]


def test_each_level_is_in_the_totals_alone(chain):
    _, labels, result = chain
    hierarchy = result.forecaster.hierarchy
    assert list(hierarchy.levels) == [
        ("State",),
        ("Item",),
        ("Town",),
        ("State", "Item"),
    ]
    assert len(hierarchy.choices) == 1 + 2 + 3 + 4 + 6
    for table in result.forecast, result.backtest, result.history:
        assert set(table["unique_id"]) == set(labels.index)
    assert list(result.weights.index) == list(labels.index)
    north = wide(result.forecast).filter(regex="^N.*x$").sum(axis=1)
    found = rows_of(result, "(State: N, Item: x)")
    assert np.allclose(found["forecast"], [north.sum(), *north])
    assert (found[ENDS[1]] < found[ENDS[0]]).all() and (found["series"] == 2).all()
    assert "<th>State: S<td>6" in report.render(result, "chain.csv")


@pytest.mark.parametrize("method", [BOTTOM_UP, WLS, SHRUNK])
def test_every_method_adds_up_and_is_saved(chain, method, tmp_path):
    table, labels, result = chain
    hierarchy, draw = result.forecaster.hierarchy, np.random.default_rng(0).normal
    errors = {name: draw(size=9) for name in [*hierarchy.parts, *labels.index]}
    hierarchy = replace(hierarchy, method=method, errors=errors)
    forecaster = replace(result.forecaster, hierarchy=hierarchy)
    save_forecaster(forecaster, tmp_path / "f.zip")
    saved = load_forecaster(tmp_path / "f.zip")
    newer = update(saved, long(table))
    pd.testing.assert_frame_equal(newer.totals, update(forecaster, long(table)).totals)
    pd.testing.assert_frame_equal(newer.forecast, saved.forecast(long(table)))
    assert np.allclose(
        rows_of(newer, ALL)["forecast"][1:], wide(newer.forecast).sum(axis=1)
    )

    alone = update(replace(saved, hierarchy=None), long(table)).forecast
    off_the_floor = np.minimum(newer.forecast[ENDS[1]], alone[ENDS[1]]) > 0
    moved = (newer.forecast[ENDS] - alone[ENDS])[off_the_floor].to_numpy()
    assert np.allclose(moved, moved[:, :1])  # the intervals move with the forecast
    assert np.allclose(moved, 0) == (method == BOTTOM_UP)

    fewer = update(saved, long(table.drop(columns="N/N1/x")))
    assert list(fewer.failed) == ["N/N1/x"]
    north = wide(fewer.forecast).filter(regex="^N").sum(axis=1)
    assert np.allclose(rows_of(fewer, "(State: N)")["forecast"][1:], north)


def test_later_rows_do_not_reach_the_reconciled_backtest(chain):
    table, labels, result = chain
    changed = table[:48].copy()
    changed.iloc[-4:] *= np.linspace(0.7, 1.3, 12)
    changed.iloc[-3, 0] *= 50  # which is set aside, and so not scored
    keys = ["unique_id", "cutoff", "ds"]
    both = result.backtest.merge(run(changed, labels=labels).backtest, on=keys)
    both = both[both["cutoff"] < changed.index[-4]]
    assert len(both) > 100 and np.allclose(both["forecast_x"], both["forecast_y"])


def test_floors_do_not_break_the_adding_up():
    table = shops({"Tea": 900, "Buns": 400, "Jam": 0})
    table["Jam"] = (
        np.random.default_rng(0).poisson(0.4, 48) * np.linspace(900, 1, 48) // 1
    )
    saved = run(table := table.assign(Food=table.sum(axis=1))).forecaster
    saved.hierarchy = replace(saved.hierarchy, method=WLS)
    forecast = wide(saved.forecast(long(table)))
    assert forecast.min().min() >= 0
    assert np.allclose(forecast["Food"], forecast[PARTS].sum(axis=1))


def test_a_hierarchy_may_span_several_batches(monkeypatch):
    monkeypatch.setattr(settings, "LARGEST_BATCH", 3)
    result = run(grocer())
    for table in (
        wide(result.forecast),
        wide(result.backtest, ["cutoff", "ds"]).dropna(),
    ):
        assert np.allclose(table["Food"], table[PARTS].sum(axis=1))


def test_percentages_are_not_added_up(chain):
    table, labels, _ = chain
    data = long(table / 30)
    data.attrs = {"column": "Occupancy %", "percent": True}
    result = study(data, 3, members=QUICK, labels=labels)
    assert result.totals["unique_id"].tolist() == list(labels.index)


def test_labels_must_name_every_series(chain):
    table, labels, _ = chain
    with pytest.raises(InputError, match="one row for each series"):
        run(table, labels=labels[1:])


@pytest.mark.parametrize("late", [1, 3])
def test_a_late_shop_stays_in_the_total_and_an_ended_one_does_not(late, tmp_path):
    table = shops({"A": 2000, "B": 900, "Late": 3000, "Shut": 500}, 50)
    table.loc["2022":, "Shut"] = np.nan
    known = table[:48].copy()
    known.iloc[-late:, 2] = np.nan
    result = run(known, 12)
    whole = rows_of(result, ALL).iloc[0]
    assert whole["series"] == 3 and whole["first"] == table.index[48]
    assert whole["forecast"] == pytest.approx(5900 * YEAR.sum(), rel=0.03)
    assert f"so {late} row" in result.alerts["Late"][0]
    assert "Shut (last value Dec 2021)" in str(result)
    assert result.backtest.query("unique_id == 'Late'")["ds"].max() < known.index[-late]
    assert "Late" in report.render(result, "shops.csv")

    save_forecaster(result.forecaster, tmp_path / "f.zip")
    saved = load_forecaster(tmp_path / "f.zip")
    assert not update(saved, long(table)).alerts
    alone = update(saved, long(known[["Late"]])).forecast
    assert np.allclose(alone["forecast"], wide(result.forecast)["Late"].dropna())
    known.iloc[-late - 1, 2] = np.nan
    assert "ends on" in update(saved, long(known)).failed["Late"]


@pytest.mark.parametrize(("planned", "counted"), [(7, 3), (5, 2)])
def test_a_late_shop_needs_a_plan_that_reaches_the_others_dates(planned, counted):
    days, draw = pd.date_range("2024", periods=127), np.random.default_rng(0)
    frames = {}
    for name, rows, ahead in ("A", 120, 7), ("B", 120, 7), ("Late", 118, 2 + planned):
        promo = draw.random(127) < 0.2
        promo[122] = True
        y = 100 * (1 + promo) * draw.normal(1, 0.03, 127)
        y[rows:] = np.nan
        frames[name] = pd.DataFrame({"y": y, "Promo": 1 * promo}, days)[: rows + ahead]
    result = study(frames, 7, members=QUICK, country="US")
    assert rows_of(result, ALL)["series"].iloc[0] == counted
    assert wide(result.forecast)["Late"][days[122]] == pytest.approx(200, rel=0.1)


def test_a_total_over_one_step_has_that_steps_interval():
    table = grocer().drop(columns="Soap")
    result = run(table, 1)
    assert np.array_equal(result.totals[ENDS][:4], result.forecast[ENDS])
    assert np.array_equal(rows_of(result, ALL)[ENDS], rows_of(result, "Food")[ENDS])
