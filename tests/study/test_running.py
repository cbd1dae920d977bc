import numpy as np
import pandas as pd
import pytest

from lib.study import load_forecaster, save_forecaster, study, update

MONTHS = pd.date_range("2018", periods=64, freq="MS")
QUICK = dict.fromkeys(["LSTM", "GRU", "Trees", "Ridge"])


def shop(seed=0):
    noise = np.random.default_rng(seed).normal(0, 8, 64)
    return pd.Series(300 + 20 * MONTHS.month + noise, MONTHS, name="Sales")


def test_every_step_of_every_run_is_scored_once_and_the_record_is_bounded(tmp_path):
    run, made = study(shop()[:48], 4, members=QUICK), {}
    for rows in 49, 49, 50, 52, 52, 53, 54, 55, 61, 62:  # with repeats and skips
        made[len(run.series)] = run.forecast.assign(step=range(1, 5))
        save_forecaster(run.forecaster, tmp_path / "run.zip", overwrite=True)
        run = update(load_forecaster(tmp_path / "run.zip"), shop()[:rows])
        assert len(run.forecaster.first.record.pending.get("ds", ())) <= 3 + 2 + 1

        past = pd.concat(made.values(), ignore_index=True)
        past = past.assign(y=past["ds"].map(shop()[:rows])).dropna(subset="y")
        found, error = run.running.set_index("step"), past["forecast"] - past["y"]
        expected = {
            "MAE": error.abs(),
            "bias": error,
            "rival MAE": (past[found["rival"][1]] - past["y"]).abs(),
            "coverage %": 100
            * past["y"].between(past["forecast-lo-80"], past["forecast-hi-80"]),
        }
        assert found["outcomes"].to_dict() == past["step"].value_counts().to_dict()
        for name, values in expected.items():
            np.testing.assert_allclose(found[name], values.groupby(past["step"]).mean())
    assert f"Over every update so far ({len(past)} outcomes)" in str(run)


def test_a_period_is_scored_when_it_is_over_and_not_before(monkeypatch):
    first = study(shop()[:48], 3, members=QUICK)
    partial = shop()[:49].mask(MONTHS[:49] == MONTHS[48], 40.0)
    with monkeypatch.context() as patch:
        patch.setattr(
            "lib.data.preparing.upcoming.today",
            lambda: MONTHS[48] + pd.Timedelta(days=4),
        )
        early = update(first.forecaster, partial)
    assert early.backtest.empty and early.running.empty
    miss = abs(first.forecast["forecast"][0] - shop().iloc[48])
    assert update(early.forecaster, shop()[:49]).running["MAE"].tolist() == [miss]
    assert update(first.forecaster, partial).backtest["y"].tolist() == [40]


def test_the_record_follows_a_split(walk):
    prices = walk(64).rename("Adj Close")
    run = update(study(prices[:60], 3, members=QUICK).forecaster, prices[:61])
    whole, halved = (update(run.forecaster, k * prices[:63]).running for k in (1, 0.5))
    np.testing.assert_allclose(halved["MAE"], whole["MAE"] / 2)
    assert halved["outcomes"].tolist() == [2, 2, 1]


def test_the_chains_forecast_is_beside_its_outcome_with_each_shop_counted_once():
    shops = {name: shop(seed) for seed, name in enumerate("abc")}
    chain = shops | {"a and b": shops["a"] + shops["b"]}
    first = study({name: y[:48] for name, y in chain.items()}, 3, members=QUICK)
    result = update(first.forecaster, {name: y[:50] for name, y in chain.items()})
    then = first.totals.query("unique_id == '(all series)'")["forecast"][1:3]
    assert result.overall["forecast"].tolist() == pytest.approx(then.tolist())
    actual = sum(shops.values())[48:50]
    assert result.overall["y"].tolist() == pytest.approx(actual.tolist())
    assert f"the actual figure was {round(actual.sum(), -1):,.0f}" in result.findings[0]
