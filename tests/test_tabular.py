import numpy as np
import pandas as pd
import pytest

from lib.baselines import SeasonalNaive
from lib.tabular import Trees


def test_the_simple_forecast_and_unit_are_as_worked_by_hand():
    y = pd.DataFrame({"y": [1.0, 5, 3, 7, 5, 9, 7, 11]})
    _, start, unit = Trees(seasons=(2,)).table(y, np.array([7, 7]), np.array([1, 2]))
    assert start.tolist() == [7, 11]  # a level of 9, and a season of -2 and +2
    assert unit.tolist() == [2, 2]


def test_trees_follow_a_trend_beyond_every_value_that_they_have_seen():
    noise = np.random.default_rng(0).normal(0, 0.2, 306)
    y = pd.Series(np.arange(306) + np.resize([0, 6, 2], 306) + noise)
    forecast = Trees(seasons=(3,), trees=40).fit(y[:300], 6).predict(y[:300])[0]
    assert forecast == pytest.approx(y[300:], abs=1)


def test_pooled_trees_average_out_the_noise_that_a_copy_repeats():
    random, shape = np.random.default_rng(0), np.resize([0, 3, 1, 5], 64)
    panel = {
        n: pd.Series(10.0**n * (9 + shape + random.normal(size=64))) for n in range(8)
    }
    past = {name: y[:60] for name, y in panel.items()}

    def miss(model):
        forecasts = model.fit(past, 4).predict(past) / 10.0 ** np.arange(8)[:, None]
        return np.abs(forecasts - 9 - shape[:4]).mean()

    assert miss(Trees(seasons=(4,), trees=20)) < 0.8 * miss(SeasonalNaive(4))
