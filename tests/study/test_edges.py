"""Running totals and passing surges in their more awkward forms."""

import numpy as np
import pandas as pd
import pytest

from lib.cleaning import clean
from lib.study import load_forecaster, save_forecaster, study, update

QUICK = {"LSTM": None, "GRU": None}
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def steps(rows=100, freq="D"):
    dates = pd.date_range(end="2025-03-01", periods=rows, freq=freq)
    return pd.Series(np.random.default_rng(0).normal(50, 2, rows), dates)


def of_total(total, horizon=7):
    return study(total, horizon, kind="running-total", members=QUICK)


def check(result, truth):
    ahead = result.forecast["forecast"].to_numpy()
    rest = truth.to_numpy()[-len(ahead) :]
    assert np.abs(ahead - rest).mean() < 0.05 * np.abs(rest).mean()


def test_a_typo_in_the_latest_total_is_not_carried_forward():
    truth = steps().cumsum()
    total = truth[:-7].copy()
    total.iloc[-1] *= 10
    check(of_total(total), truth)


def test_a_large_order_stays_in_the_total():
    added = steps()
    added.iloc[-8] *= 20
    check(of_total(added.cumsum()[:-7]), added.cumsum())


def test_a_year_to_date_starts_afresh(tmp_path):
    added = steps(54, "MS")
    truth = added.groupby(added.index.year).cumsum()
    result = of_total(truth[:-6], 6)
    check(result, truth)
    save_forecaster(result.forecaster, tmp_path / "run.zip")
    check(update(load_forecaster(tmp_path / "run.zip"), truth[:-6]), truth)


def test_a_total_of_losses_goes_on_falling():
    truth = -steps().cumsum()
    check(of_total(truth[:-14], 14), truth)


def test_a_totals_first_row_is_no_outlier():
    offer = 1.0 * (np.arange(100) % 6 == 1)
    total = (steps() * (1 + offer)).cumsum()
    total.iloc[-7:] = np.nan
    table = pd.DataFrame({"ds": total.index, "y": total, "offer": offer})
    assert of_total(table).repairs.empty


def test_a_surge_does_not_raise_the_level_that_replaces_it():
    y = steps(1100)
    truth = 50 + 10 * np.sin(2 * np.pi * np.arange(len(y)) / 365)
    y *= truth / 50
    y.iloc[700:760] *= 2
    assert clean(y)[0][700:760].mean() == pytest.approx(truth[700:760].mean(), rel=0.06)


def test_a_random_walk_is_seldom_said_to_follow_a_holiday():
    days = pd.date_range("2021", periods=500)
    walks = 100 * np.exp(np.random.default_rng(0).normal(0, 0.01, (12, 500)).cumsum(1))
    own = dict.fromkeys(["LSTM", "Trees", "Trees with inputs", "Ridge", "ETS", "Theta"])
    runs = [study(pd.Series(y, days), 2, country="US", members=own) for y in walks]
    assert sum("goes with" in str(run) for run in runs) <= 2
