"""Kinds of series that mislead a forecast, each beside its opposite."""

import numpy as np
import pandas as pd
import pytest

from lib.data.preparing import upcoming
from lib.study import study

MONTHS = [0.8, 0.75, 0.9, 1, 1.05, 1.15, 1.3, 1.25, 1, 0.9, 0.85, 1.1]
WEEK = [1, 0.9, 0.95, 1, 1.25, 1.5, 0.6]
QUICK = {"LSTM": None, "GRU": None}
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def made(shape, rows, freq, end="2024-12-05"):
    dates = pd.date_range(end=end, periods=rows, freq=freq)
    return pd.Series(1000.0 * np.resize(shape, rows), dates)


def seen(truth, horizon):
    noise = np.random.default_rng(0).normal(1, 0.04, len(truth))
    return (truth * noise)[:-horizon]


def check(y, truth, repairs=(), within=0.08, members=None):
    """Forecast the rest of ``truth`` from ``y``."""
    rest = truth[len(y) :].to_numpy()
    result = study(y, len(rest), members=members)
    miss = np.abs(result.forecast["forecast"].to_numpy() - rest).mean()
    assert miss <= within * np.abs(rest).mean()
    assert set(result.repairs["kind"]) == set(repairs)


@pytest.mark.parametrize(
    ("shape", "rows", "freq"), [(MONTHS, 42, "MS"), (WEEK, 40, "D"), ([1], 20, "YS")]
)
def test_two_late_typos_are_not_carried_forward(shape, rows, freq):
    truth = made(shape, rows, freq)
    y = seen(truth, 12)
    y.iloc[[-1, -4]] *= [10, 100]
    check(y, truth, ["outlier"])


@pytest.mark.parametrize("months", [14, 24, 36])
def test_december_comes_again(months):
    truth = made([1], months + 12, "MS", "2025-06")
    truth[truth.index.month == 12] *= 4
    check(seen(truth, 12), truth, within=0.12)


def test_black_friday_comes_again_on_another_date():
    truth = made(WEEK, 500, "D")
    truth[["2023-11-24", "2024-11-29"]] *= 4
    check(seen(truth, 14), truth)


def test_an_outage_passes():
    truth = made([1], 90, "W")
    y = seen(truth, 8)
    y.iloc[-6:-1] = 0
    check(y, truth, ["outlier"])


@pytest.mark.parametrize(("before", "after"), [(1, 0.6), (1, 1.4), (1, 0), (0, 1)])
def test_a_new_level_lasts(before, after):
    truth = made(WEEK, 140, "D") * np.repeat([before, after], [112, 28])
    check(seen(truth, 7), truth, ["shift"])


def test_steady_growth_is_no_new_level():
    truth = made(MONTHS, 48, "MS") * 1.01 ** np.arange(48)
    check(seen(truth, 12), truth, within=0.1)


def test_half_a_month_is_not_carried_forward():
    truth = made(MONTHS, 52, "MS")
    y = seen(truth, 12)
    y.iloc[-1] /= 2
    check(y, truth, ["outlier"])  # as the month is over


def test_a_quiet_august_is_not_half_a_month():
    truth = made([1], 25, "MS", "2024-08")
    truth[truth.index.month == 8] *= 0.4
    check(seen(truth, 12), truth)


def test_weekly_sales_that_follow_the_year_are_no_price():
    truth = made(1 + 0.4 * np.sin(np.arange(115) * np.pi / 26.1), 115, "W")
    check(seen(truth, 26), truth, within=0.1)


def test_a_shop_that_shuts_at_weekends_is_no_price():
    truth = made([1, 1, 1, 1, 1, 0, 0], 70, "D")
    for seed in range(5):
        y = truth * np.random.default_rng(seed).normal(1, 0.12, 70)
        assert list(study(y, 7).kinds.values()) == ["ordinary"]


def test_a_crash_in_a_price_stands():
    moves = np.r_[np.random.default_rng(0).normal(1, 0.01, 119), 0.62, np.ones(3)]
    truth = made(moves.cumprod(), 123, "B").rename("Adj Close")
    check(truth[:-3], truth, within=0.02)


@pytest.mark.parametrize("stopped", [False, True])
def test_a_slow_seller_keeps_its_rate_until_it_stops(stopped):
    truth = made([0.001], 128, "W")
    truth.iloc[60:] *= not stopped
    orders = 3 * (np.random.default_rng(0).random(120) < 1 / 3)
    check(truth[:120] * orders, truth, ["shift"] * stopped, within=0.4)


@pytest.mark.parametrize("size", [0, 1e-12, 1, 1e9])
@pytest.mark.parametrize("rows", [3, 30])
def test_a_constant_stays_constant(size, rows):
    truth = made([size], rows + 2, "MS")
    check(truth[:rows], truth, within=1e-6)


@pytest.mark.parametrize(
    ("freq", "year", "rows"), [("W", 52, 7), ("MS", 12, 3), ("D", 364, 45)]
)
@pytest.mark.parametrize("every_year", [False, True])
def test_a_surge_comes_again_only_if_it_came_every_year(freq, year, rows, every_year):
    horizon = year // 3
    truth = made([1], 4 * year + horizon, freq)
    surge = (np.arange(len(truth)) - year // 12) % year < rows
    surged = truth * np.where(surge, 1.45, 1)
    y = seen(surged if every_year else truth, horizon)
    y[-year:] = seen(surged, horizon)[-year:]
    repairs = [] if every_year else ["outlier"]
    check(y, surged if every_year else truth, repairs, within=0.06, members=QUICK)


@pytest.mark.parametrize("freq", ["MS", "ME"])
@pytest.mark.parametrize(
    ("today", "over"), [("2025-01-02", True), ("2024-12-20", False)]
)
def test_a_month_is_unfinished_only_until_it_ends(freq, today, over, monkeypatch):
    monkeypatch.setattr(upcoming, "today", lambda: pd.Timestamp(today))
    y = seen(made(MONTHS, 61, freq, "2025-01-31"), 1)
    y.iloc[-1] *= 0.6
    result = study(y, 2)
    if freq == "ME" and not over:  # then its date is still to come
        assert "dated in the future" in str(result)
    else:
        assert result.repairs["kind"].tolist() == ["outlier" if over else "unfinished"]
    assert (y.iloc[-1] in result.backtest["y"].to_numpy()) == over


def test_a_steady_slow_seller_is_forecast_at_its_rate():
    orders = (
        np.random.default_rng(1).poisson(0.4, (12, 100))
        * made([0.001], 100, "W").values
    )
    dates = made([1], 100, "W").index
    rates = [study(pd.Series(y, dates), 8).forecast["forecast"].mean() for y in orders]
    assert np.abs(rates / orders.mean(axis=1) - 1).max() < 0.2


def test_a_slow_seller_that_has_slowed_is_not_held_to_its_old_rate():
    orders = np.random.default_rng(1).poisson(np.repeat([1.2, 0.2], 60))
    y = made([0.001], 120, "W") * orders
    assert study(y, 8).forecast["forecast"].mean() < 0.45


def test_a_running_total_goes_on_by_its_steps():
    steps = made([0.05, 0.1, 0.4, 1, 2, 3, 3, 2, 1, 0.4, 0.1, 0.05], 60, "MS")
    y = 5e4 + seen(steps, 12).cumsum()
    ahead = study(y, 12, kind="running-total").forecast
    assert ahead["forecast-lo-95"].min() >= y.iloc[-1]
    added = np.diff(ahead["forecast"], prepend=y.iloc[-1])
    np.testing.assert_allclose(added, steps[-12:], rtol=0.12)


def test_jams_that_come_back_are_learned_from_but_a_typo_is_not():
    random, hour = np.random.default_rng(2), np.arange(24 * 7 * 24)
    term = hour // 168 % 8 < 5  # five weeks with jams, and three without
    jams = (hour % 24 == 8) & (hour // 24 % 7 < 5) & term
    truth = (
        made([1], len(hour), "h") * (1.5 + np.sin(hour * np.pi / 12)) * (1 + 2 * jams)
    )
    truth = truth[: 168 * 18 + 24]
    y = truth[:-24] * random.normal(1, 0.04, len(truth) - 24)
    y.iloc[-2] *= 100
    result = study(y, 24, members=QUICK | {"MSTL": None})
    ratio = result.forecast["forecast"].to_numpy() / truth[-24:].to_numpy()
    assert ratio.min() > 0.8 and ratio.max() < 1.3
    assert y.index[-2] in result.repairs["ds"].tolist()
