"""Inputs reach the models, against simulations whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from lib.study import load_forecaster, save_forecaster, study, update

QUICK = {"LSTM": None, "GRU": None}


def table(y, ahead, freq="D", **inputs):
    dates = pd.date_range("2016-01-04", periods=len(y), freq=freq)
    past = np.r_[y[:-ahead], np.full(ahead, np.nan)]
    return pd.DataFrame({"ds": dates, "y": past, **inputs})


def miss(result, truth):
    ahead = result.forecast["forecast"].to_numpy()
    return np.abs(ahead - truth[-len(ahead) :]).mean() / truth[-len(ahead) :].mean()


@pytest.fixture(scope="module")
def river():
    """Rain runs off only once the soil is wet, and then drains away slowly."""
    random = np.random.default_rng(0)
    rain = random.exponential(8, 1900) * (random.random(1900) < 0.3)
    rain[-7:] = 20, 25, 0, 0, 15, 0, 0
    wet = lfilter([0.15], [1, -0.85], rain)
    flow = 1 + lfilter([0, 0.05], [1, -0.9], rain * wet)
    return table(flow * random.normal(1, 0.01, 1900), 7, rain=rain), flow


@pytest.fixture(scope="module")
def river_study(river):
    return study(river[0], 7)


def test_a_river_follows_the_rain_and_is_no_price(river, river_study):
    result = river_study
    assert list(result.kinds.values()) == ["ordinary"]
    assert miss(result, river[1]) < 0.25
    assert result.worth["rain"] > 100
    errors = result.scores["MAE"]
    assert errors["GRU"] < 0.6 * errors["ETS"] < 0.4 * errors["Persistence"]
    assert result.verdict.model == "GRU" and "LSTM" not in result.forecast


def test_a_saved_run_reads_a_new_plan(river, river_study, tmp_path):
    save_forecaster(river_study.forecaster, tmp_path / "river.zip")
    saved, data = load_forecaster(tmp_path / "river.zip"), river[0]
    pd.testing.assert_frame_equal(saved.forecast(data), river_study.forecast)
    dry = update(saved, data.assign(rain=data["rain"].mask(data["y"].isna(), 0)))
    for member in "GRU", "Trees with inputs":
        assert dry.forecast[member].iloc[-1] < river_study.forecast[member].iloc[-1] / 2


def test_no_outcome_after_an_origin_reaches_the_members_that_read_inputs(river_study):
    saved, data = river_study.forecaster, river_study.series.to_frame("y")
    days = pd.date_range(data.index[0], periods=len(data) + 40)
    data = data.reindex(days).ffill().assign(rain=1.0)
    later = data.assign(y=data["y"].mask(days > days[-30], 50))
    origins = days[[-30, -10]]
    first, second = (saved.predict(own, origins) for own in (data, later))
    np.testing.assert_allclose(first[0], second[0])
    assert (second[1] > 2 * first[1]).all()


def test_the_trees_find_an_offer_that_works_only_at_weekends():
    random = np.random.default_rng(1)
    offer = 1.0 * (random.random(707) < 0.4)
    offer[-7:] = 1
    truth = 200 * (1 + 0.8 * offer * (np.arange(707) % 7 >= 5))
    data = table(truth * random.normal(1, 0.03, 707), 7, offer=offer)
    result = study(data, 7, members=QUICK)
    assert miss(result, truth) < 0.05
    assert result.weights["Trees with inputs"].item() > 0.7


def test_a_heatwave_beyond_all_that_was_seen_raises_the_peak():
    random = np.random.default_rng(2)
    degrees = 15 - 10 * np.cos(np.arange(1290) / 58.1) + random.normal(0, 2.5, 1290)
    degrees[-4:-1] = degrees[:-7].max() + [3, 7, 3]
    truth = 500 + 25 * np.maximum(degrees - 20, 0) + 8 * np.maximum(12 - degrees, 0)
    data = table(truth * random.normal(1, 0.02, 1290), 7, degrees=degrees)
    peak = study(data, 7, members=QUICK).forecast["forecast"].max()
    assert peak == pytest.approx(truth[-7:].max(), rel=0.1)


def test_useless_inputs_cost_next_to_nothing():
    random = np.random.default_rng(3)
    y = 100 + np.resize([0, 0, 0, 0, 10, 30, 20], 514) + random.normal(0, 4, 514)
    junk = {"a": random.normal(size=514), "b": random.normal(size=514).cumsum()}
    plain = study(table(y, 14)[:-14], 14, members=QUICK)
    cluttered = study(table(y, 14, **junk), 14, members=QUICK)
    errors = [own.scores["MAE"]["Combination"] for own in (plain, cluttered)]
    assert errors[1] < 1.03 * errors[0]
    assert "Trees with inputs" not in cluttered.forecast


def test_a_baseline_is_what_its_name_says():
    random = np.random.default_rng(4)
    offer = 1.0 * (random.random(147) < 0.3)
    y = np.resize([90, 80, 85, 100, 120, 150, 60], 147) * 1.4**offer
    y *= random.normal(1, 0.02, 147)
    y[20] *= 10  # a typo
    result = study(table(y, 7, offer=offer), 7)
    np.testing.assert_allclose(result.forecast["Seasonal naive (7)"], y[-14:-7])
    np.testing.assert_allclose(result.forecast["Persistence"], y[-8])
    adjusted = result.forecast["Adjusted seasonal naive (7)"]
    np.testing.assert_allclose(adjusted, y[-7:], rtol=0.1)
    assert not result.lead.baseline.startswith("Adjusted") and result.lead.skill > 50
