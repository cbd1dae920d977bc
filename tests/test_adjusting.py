import numpy as np
import pandas as pd
import pytest

from lib.adjusting import Adjusted
from lib.baselines import Line, Persistence, SeasonalMedian, SeasonalNaive
from lib.errors import InputError

DAYS = pd.date_range("2021", periods=800)
NOISE = np.random.default_rng(0).normal(1, 0.01, 800)


def test_an_inputs_effect_is_taken_out_and_put_back():
    offer = 1.0 * (np.random.default_rng(1).random(800) < 0.2)
    offer[-3:] = 1, 0, 1
    data = pd.DataFrame({"y": 100 * 1.5**offer * NOISE, "offer": offer}, DAYS)
    model = Adjusted(Persistence(), known=["offer"]).fit(data[:-2], horizon=2)
    assert model.predict(data, DAYS[[-3]])[0] == pytest.approx([100, 150], rel=0.03)


def test_the_year_is_put_back_only_for_a_model_that_never_saw_it():
    year = 100 + 40 * np.sin(np.arange(800) * 2 * np.pi / 365)
    y = pd.Series(year * NOISE, DAYS)[:740]
    following, flat = (
        Adjusted(SeasonalMedian(1, 5), form, kind="flow").fit(y, 60).predict(y)[0]
        for form in ("deseasonalised", "adjusted")
    )
    assert following == pytest.approx(year[740:], rel=0.05) and not np.ptp(flat)


def test_each_origin_is_cleaned_with_what_was_known_then():
    """A step looks like a typo on its first day, and is a level shift a month later."""
    y = pd.Series(np.where(np.arange(800) < 200, 100, 1000) * NOISE, DAYS)[:240]
    model = Adjusted(Persistence()).fit(y[:190])
    forecasts = model.predict(y, DAYS[[239, 200, 239]]).ravel()
    assert forecasts == pytest.approx([1000, 100, 1000], rel=0.05)


def test_sales_that_were_never_negative_are_not_forecast_to_be():
    y = pd.Series(np.linspace(40, 1, 40), DAYS[:40])
    assert Adjusted(Line(), "adjusted").fit(y, 5).predict(y).min() == 0


def test_what_it_cannot_do_is_refused_by_name():
    y = pd.Series(NOISE[:20], DAYS[:20])
    with pytest.raises(InputError, match="needs dates"):
        Adjusted(Persistence()).fit(y.reset_index(drop=True))
    with pytest.raises(InputError, match="SeasonalNaive could not.*30 rows"):
        Adjusted(SeasonalNaive(30)).fit(y).predict(y)
    with pytest.raises(InputError, match="no column 'price'"):
        Adjusted(Persistence(), known=["price"]).fit(y)
    with pytest.raises(InputError, match="No form 'logs'"):
        Adjusted(Persistence(), "logs")


@pytest.mark.parametrize("rows", [[37], [20, 55]])
@pytest.mark.parametrize("slip", [1000, 0.1])
def test_a_typo_inside_a_running_total_leaves_an_inputs_effect(rows, slip):
    offer = 1.0 * (np.random.default_rng(1).random(80) < 0.3)
    offer[-2:] = 0, 1
    total = np.cumsum(30 * 2**offer * NOISE[:80])
    data = pd.DataFrame({"y": total, "offer": offer}, DAYS[:80])
    data.loc[DAYS[rows], "y"] *= slip
    model = Adjusted(Persistence(), known=["offer"], kind="running-total")
    ahead = model.fit(data[:-2], horizon=2).predict(data, DAYS[[77]])[0]
    assert ahead - total[77] == pytest.approx([30, 90], rel=0.05)
