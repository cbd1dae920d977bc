"""Kinds of series that mislead a forecast, each beside its opposite."""

import numpy as np
import pandas as pd
import pytest

from lib.study import study

MONTHS = [0.8, 0.75, 0.9, 1, 1.05, 1.15, 1.3, 1.25, 1, 0.9, 0.85, 1.1]
WEEK = [1, 0.9, 0.95, 1, 1.25, 1.5, 0.6]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def made(shape, rows, freq, end="2024-12-05"):
    dates = pd.date_range(end=end, periods=rows, freq=freq)
    return pd.Series(1000.0 * np.resize(shape, rows), dates)


def seen(truth, horizon):
    noise = np.random.default_rng(0).normal(1, 0.04, len(truth))
    return (truth * noise)[:-horizon]


def check(y, truth, repairs=(), within=0.08):
    """Forecast the rest of ``truth`` from ``y``."""
    rest = truth[len(y) :].to_numpy()
    result = study(y, len(rest))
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
