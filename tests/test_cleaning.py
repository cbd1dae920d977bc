import numpy as np
import pandas as pd
import pytest

from lib.cleaning import clean, unwarp, warp

MONTHS = [0.8, 0.75, 0.9, 1, 1.05, 1.15, 1.3, 1.25, 1, 0.9, 0.85, 1.1]
WEEK = [1, 0.9, 0.95, 1, 1.25, 1.5, 0.6]
DAY = 1 + 0.5 * np.sin(np.arange(24) * np.pi / 12)
SHAPES = {"MS": MONTHS, "D": WEEK, "h": DAY, "W": [1], "YS": [1]}


def sales(freq, rows, seed=0, shape=None):
    noise = np.random.default_rng(seed).normal(1, 0.04, rows)
    values = 1000 * np.resize(shape or SHAPES[freq], rows) * noise
    return pd.Series(values, pd.date_range("2015", periods=rows, freq=freq))


def found(y, *settings, **named):
    return [(r.kind, r.row) for r in clean(y, *settings, **named)[1]]


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_unwarp_undoes_warp(power):
    y = np.array([0.01, 1, 250])
    np.testing.assert_allclose(unwarp(warp(y, power), power), y)


@pytest.mark.parametrize(
    ("freq", "rows"), [("MS", 30), ("MS", 60), ("D", 90), ("W", 70), ("h", 300)]
)
@pytest.mark.parametrize("slips", [{-1: 10}, {-2: 0.1}, {-4: 0}, {-2: 10, -6: 100}])
def test_typos_are_replaced_and_nothing_else_is(freq, rows, slips):
    truth = sales(freq, rows)
    y = truth.copy()
    y.iloc[list(slips)] *= list(slips.values())
    values, repairs = clean(y, len(SHAPES[freq]))
    assert {r.row - rows for r in repairs} == set(slips)
    np.testing.assert_allclose(values, truth, rtol=0.2)


@pytest.mark.parametrize("scale", [1e-12, 1e9, -1])
@pytest.mark.parametrize("row", [0, 7])
def test_a_typo_is_found_in_eight_rows_of_any_size_or_sign(scale, row):
    y = scale * sales("YS", 8)
    y.iloc[row] *= 10
    assert found(y) == [("outlier", row)]


@pytest.mark.parametrize(("rows", "season"), [(14, 1), (24, 1), (24, 12), (36, 12)])
def test_decembers_are_kept(rows, season):
    y = sales("MS", rows, shape=[1] * 11 + [4])
    assert found(y, season) == []


@pytest.mark.parametrize(("freq", "days"), [("D", 20), ("D", 3), ("W", 5), ("h", 30)])
def test_an_outage_is_filled(freq, days):
    truth = sales(freq, 300)
    y = truth.copy()
    y.iloc[-1 - days : -1] = 0
    values, repairs = clean(y, len(SHAPES[freq]))
    assert [r.row for r in repairs] == list(range(299 - days, 299))
    np.testing.assert_allclose(values, truth, rtol=0.25)


@pytest.mark.parametrize("rows", [14, 27, 39])
def test_a_closed_season_is_no_launch_outage_or_end(rows):
    assert found(sales("MS", rows, shape=[0] * 4 + [1] * 8)) == []


@pytest.mark.parametrize(("freq", "rows", "ago"), [("D", 200, 10), ("MS", 60, 4)])
@pytest.mark.parametrize("times", [0, 0.6, 1.5, 3])
def test_the_past_is_moved_to_a_new_level(freq, rows, ago, times):
    truth = sales(freq, rows)
    y = truth * np.where(np.arange(rows) < rows - ago, 1, times)
    values, repairs = clean(y, len(SHAPES[freq]))
    assert [(r.kind, r.row) for r in repairs] == [("shift", rows - ago)]
    np.testing.assert_allclose(values, times * truth, rtol=0.1)


def test_a_small_step_in_a_large_level_is_not_rounded_away():
    y = 1e7 + sales("W", 80) + np.where(np.arange(80) < 60, 0, 2000)
    values = clean(y)[0]
    assert abs(values[:60].mean() - values[60:].mean()) < 100


def test_the_zeros_before_a_launch_take_the_first_weeks_values():
    truth = sales("D", 500)
    values, repairs = clean(truth.where(np.arange(500) >= 440, 0), 7)
    assert [(r.kind, r.row, r.was) for r in repairs] == [("shift", 440, 0)]
    np.testing.assert_allclose(values, truth, rtol=0.3)


def test_a_summer_is_no_shift():
    y = sales("D", 900)
    assert found(y * np.where(y.index.month.isin([6, 7, 8]), 2, 1), 7) == []


@pytest.mark.parametrize("share", [0.1, 0.5, 0.65])
def test_a_short_last_month_is_unfinished_only_if_it_is_not_over(share):
    y = sales("MS", 50)
    y.iloc[-1] *= share
    assert found(y, 12, running=True) == [("unfinished", 49)]
    assert found(y, 12) == [("outlier", 49)]


def test_a_second_low_month_is_not_unfinished():
    y = sales("MS", 50)
    y.iloc[-2:] *= 0.6
    assert "unfinished" not in dict(found(y, 12, running=True))


@pytest.mark.parametrize(("rows", "season"), [(13, 1), (37, 12)])
def test_a_usual_low_is_not_unfinished(rows, season):
    assert found(sales("MS", rows, shape=[0.4] + [1] * 11), season) == []


@pytest.mark.parametrize(
    ("rows", "times", "slip"),
    [([-1], 10, True), ([-1], 0.01, True), ([-3, -2], 100, True), ([-1], 0.25, False)],
)
def test_a_price_loses_its_slips_and_keeps_its_crash(rows, times, slip):
    moves = np.random.default_rng(0).normal(1, 0.01, 100)
    y = pd.Series(50 * moves.cumprod(), pd.bdate_range("2020", periods=100))
    y.iloc[rows] *= times
    assert [row - 100 for _, row in found(y, kind="price")] == rows * slip


def test_a_slow_seller_loses_only_a_giant_order():
    y = sales("W", 100, shape=[0, 2, 0, 0, 9, 0, 3]).round(-3) / 1000
    assert found(y, kind="intermittent") == []
    y.iloc[50] = 200
    assert found(y, kind="intermittent") == [("outlier", 50)]


@pytest.mark.parametrize(
    "make",
    [
        lambda random, n: random.normal(100, 10, n),
        lambda random, n: 100 * np.exp(random.normal(0, 0.05, n).cumsum()),
        lambda random, n: 1.03 ** np.arange(n) * random.normal(100, 5, n),
        lambda random, n: random.poisson(5, n),
    ],
    ids=["noise", "walk", "growth", "counts"],
)
@pytest.mark.parametrize(("freq", "rows"), [("YS", 15), ("MS", 48), ("D", 200)])
def test_sound_series_are_seldom_repaired(make, freq, rows):
    random, dates = np.random.default_rng(1), sales(freq, rows).index
    alarms = [bool(found(pd.Series(make(random, rows), dates))) for _ in range(100)]
    assert sum(alarms) <= 5


@pytest.mark.filterwarnings("error")
def test_any_values_come_back_finite_and_every_change_is_named():
    random = np.random.default_rng(2)
    for _ in range(1000):
        rows, freq = random.integers(1, 70), random.choice(list(SHAPES))
        pool = random.choice([0, 0, 1, 1, 2, 50, -3, 1e-9, 1e12], random.integers(1, 5))
        runs = np.repeat(random.choice(pool, rows), random.integers(1, 9, rows))
        y = sales(freq, rows) ** random.integers(2) * runs[:rows]
        kind = random.choice(["ordinary", "ordinary", "price", "intermittent"])
        season = random.choice([1, len(SHAPES[freq])])
        values, repairs = clean(y, season, random.choice([0, 0.5, 1]), kind)
        assert np.isfinite(values).all()
        moved = max((r.row for r in repairs if r.kind == "shift"), default=0)
        if values.any():
            changed = {row for row in np.flatnonzero(values != y) if row >= moved}
            assert changed <= {r.row for r in repairs}


YEARS = {"W": (52, 1), "MS": (12, 12), "D": (365, 7)}  # rows in a year, and the season


def years_of(freq, years):
    """Sales that follow the sun, up to the end of February."""
    dates = pd.date_range(
        end="2023-02-28", periods=int(years * YEARS[freq][0]), freq=freq
    )
    truth = 400 * (1 - 0.15 * np.cos(dates.day_of_year.to_numpy() / 58))
    noise = np.random.default_rng(3).normal(1, 0.02, len(dates))
    return pd.Series(truth * noise, dates)


@pytest.mark.parametrize("freq", YEARS)
@pytest.mark.parametrize("year", [2021, 2022])
@pytest.mark.parametrize("times", [0.5, 1.9])
def test_of_two_springs_that_differ_the_calm_one_is_believed(freq, year, times):
    truth = years_of(freq, 2.4)
    odd = (truth.index.year == year) & truth.index.month.isin([4, 5])
    values = clean(truth * np.where(odd, times, 1), YEARS[freq][1])[0]
    assert values[odd].mean() == pytest.approx(truth[odd].mean(), rel=0.08)
    assert np.abs(values / truth - 1)[~odd].max() < 0.1


@pytest.mark.parametrize("freq", YEARS)
@pytest.mark.parametrize("sizes", [(1.9, 1.9), (1.6, 2.4), (2.4, 1.6), (0.4, 0.6)])
def test_a_peak_or_dip_that_both_years_show_stays(freq, sizes):
    y = years_of(freq, 2.4)
    spring = y.index.month.isin([4, 5])
    y *= np.where(spring, np.where(y.index.year == 2021, *sizes), 1)
    assert found(y, YEARS[freq][1]) == []


@pytest.mark.parametrize("freq", ["W", "D"])
def test_a_peak_that_moves_by_some_weeks_stays(freq):
    y = years_of(freq, 2.4)
    y["2021-05-01":"2021-05-21"] *= 1.4
    y["2022-05-25":"2022-06-14"] *= 1.4
    assert found(y, YEARS[freq][1]) == []


@pytest.mark.parametrize(
    ("freq", "days"), [("MS", 1), ("W", 7), ("W", 28), ("D", 1), ("D", 28)]
)
@pytest.mark.parametrize("years", [2.4, 4.4])
@pytest.mark.parametrize("power", [0, 1])
def test_a_peak_that_doubles_each_year_stays(freq, days, years, power):
    y = years_of(freq, years)
    peak = (y.index.month == 11) & (y.index.day <= days)
    y *= 1 + peak * 3 * 2.0 ** (y.index.year.to_numpy() - 2022)
    values = clean(y, YEARS[freq][1], power)[0]
    np.testing.assert_array_equal(values[peak][-days:], y[peak][-days:])


@pytest.mark.parametrize(("freq", "days"), [("MS", 1), ("W", 7), ("D", 1)])
def test_a_typo_on_a_yearly_peak_is_no_growth(freq, days):
    y = years_of(freq, 4.4)
    peak = (y.index.month == 11) & (y.index.day <= days)
    y *= 1 + 2 * peak
    y.iloc[row := np.flatnonzero(peak)[-1]] *= 10
    assert ("outlier", row) in found(y, YEARS[freq][1])
