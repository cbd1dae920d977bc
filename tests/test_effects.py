import holidays
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from lib.data import prepare_all
from lib.effects import Effects

DAYS = pd.date_range("2021-01-04", periods=900)
NONE = pd.DataFrame(index=DAYS)


def sales(seed=0):
    week = np.resize([1, 0.9, 0.95, 1, 1.25, 1.5, 0.6], 900)
    noise = np.random.default_rng(seed).normal(1, 0.05, 900)
    return pd.Series(500 * week * noise, DAYS)


def plan(values):
    return pd.DataFrame({("Plan", ""): np.asarray(values, float)}, DAYS)


def times(y, inputs=NONE):
    """The effects on the last 100 days, learned from the days before."""
    return Effects.fit(y[:800], inputs, 7).at(inputs)[0][800:]


def test_an_offer_is_measured_despite_a_typo_and_a_zero():
    offer = np.random.default_rng(1).random(900) < 0.2
    y = sales() * np.where(offer, 1.6, 1)
    y.iloc[[700, 710]] *= [500, 0]
    got = times(y, plan(offer))
    assert got.max() / got.min() == pytest.approx(1.6, rel=0.03)


@pytest.mark.parametrize(
    "values", [np.random.default_rng(2).normal(size=900), DAYS.day_of_week, range(900)]
)
def test_an_input_that_adds_nothing_has_no_effect(values):
    np.testing.assert_allclose(times(sales(), plan(values)), 1, atol=0.01)


def test_an_effect_does_not_compound_beyond_what_was_seen():
    spend = np.r_[np.random.default_rng(3).uniform(0, 100, 899), 1000]
    got = times(sales() * (1 + spend / 200), plan(spend))
    assert got[-1] == pytest.approx(6 / 1.25, rel=0.3)


@pytest.mark.parametrize(
    "shut",
    [
        DAYS.day_of_week == 6,
        (DAYS.day_of_week == 6) & (np.arange(900) > 760),
        (DAYS.month == 5) & (DAYS.day == 1),
        DAYS.month == 4,
    ],
    ids=["Sundays", "Sundays of late", "May Day", "April"],
)
def test_closed_days_stay_closed(shut):
    np.testing.assert_array_equal(times(sales() * ~shut) == 0, shut[800:])


def test_a_plan_can_open_on_a_sunday():
    is_open = (DAYS.day_of_week != 6) | (np.arange(900) > 850)
    got = times(sales() * is_open, plan(is_open))
    np.testing.assert_array_equal(got > 0, is_open[800:])


@pytest.mark.parametrize("days", [3, 10, 17, 24])
def test_an_outage_closes_no_weekday(days):
    y = sales()
    y.iloc[800 - days : 800] = 0
    assert times(y).all()


@pytest.mark.parametrize("busy", [DAYS.is_month_end, DAYS.day.isin([1, 15])])
def test_days_of_the_month_need_no_input(busy):
    got = times(sales() * np.where(busy, 2, 1))
    np.testing.assert_allclose(got / got.min(), np.where(busy, 2, 1)[800:], rtol=0.05)


@pytest.mark.parametrize("rate", [0.1, 1, 4, 200])
def test_chance_seldom_makes_an_occasion_or_a_closed_day(rate):
    counts = np.random.default_rng(4).poisson(rate, (30, 900))
    assert sum((times(pd.Series(1.0 * y, DAYS)) != 1).any() for y in counts) <= 1


@pytest.mark.parametrize("copies", [1, 2])
def test_a_flag_that_repeats_an_occasion_or_another_keeps_its_effect(copies):
    days = pd.date_range("2021", "2024-04-30")
    easter_monday = days.isin(
        pd.to_datetime(["2021-04-05", "2022-04-18", "2023-04-10", "2024-04-01"])
    )
    noise = np.random.default_rng(0).normal(1, 0.02, len(days))
    y = pd.Series(80 * np.where(easter_monday, 1.6, 1) * noise, days)
    flags = pd.DataFrame({("Fair", str(n)): easter_monday * 1.0 for n in range(copies)})
    flags.index = days
    times, _ = Effects.fit(y[:"2023"], flags).at(flags)
    assert times[easter_monday][-1] / times[-1] == pytest.approx(1.6, rel=0.05)


def test_a_flag_that_sums_up_others_leaves_each_its_effect():
    days = pd.date_range("2021", periods=400)
    fair, race = (np.arange(400) % 37 == n for n in (5, 20))
    noise = np.random.default_rng(0).normal(1, 0.02, 400)
    y = pd.Series(80 * (1 + 0.6 * fair + 0.2 * race) * noise, days)
    flags = {("Event", ""): fair | race, ("Fair", ""): fair, ("Race", ""): race}
    inputs = pd.DataFrame(flags, days, dtype=float)
    times, _ = Effects.fit(y, inputs).at(inputs)
    assert times[[5, 20]] / times[0] == pytest.approx([1.6, 1.2], rel=0.03)


@pytest.mark.parametrize(
    "shape",
    [
        lambda x: 0.03 * np.abs(x - 55),
        lambda x: 0.02 * np.maximum(x - 58, 0),
        lambda x: 0.01 * np.roll(x, 2),
        lambda x: 0.04 * pd.Series(x).ewm(halflife=3, adjust=False).mean().to_numpy(),
        lambda x: -2 * np.log(x),
    ],
    ids=["V", "threshold", "two days late", "builds up", "elasticity"],
)
def test_an_effect_may_bend_come_late_or_build_up(shape):
    x = np.random.default_rng(5).uniform(30, 80, 900)
    truth = np.exp(shape(x))
    ratio = times(sales() * truth, plan(x)) / truth[800:]
    assert ratio.std() / ratio.mean() < 0.025


def test_an_effect_reads_no_later_input():
    x = np.random.default_rng(5).exponential(3, 900)
    y = sales() * np.exp(0.1 * pd.Series(x, DAYS).ewm(halflife=3).mean())
    effects = Effects.fit(y[:800], plan(x), 7)
    other = np.r_[x[:850], 9 * x[850:]]
    assert effects.delayed
    np.testing.assert_array_equal(*(effects.at(plan(v))[0][:850] for v in (x, other)))


def test_inputs_that_wander_seldom_seem_to_have_a_clear_effect_on_what_wanders():
    walks = np.random.default_rng(6).normal(0, 0.01, (40, 2, 900)).cumsum(axis=2)
    fits = [Effects.fit(pd.Series(np.exp(y), DAYS), plan(x), 7) for y, x in walks]
    assert sum(bool(effects.clear) for effects in fits) <= 2


def test_the_interval_of_a_price_cut_holds_the_truth():
    held = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        price = 2 * np.exp(random.normal(0, 0.1, 200))
        noise = lfilter([1], [1, -0.6], random.normal(0, 0.1, 200))
        y = pd.Series(100 * price**-2.0 * np.exp(noise), DAYS[:200])
        inputs = pd.DataFrame({("Price", ""): price}, y.index)
        own = Effects.fit(y, inputs).responses[0]
        truth = -2 * np.log(own.value / own.usual)
        held.append(abs(own.effect - truth) < 1.96 * own.error)
    assert sum(held) >= 33


def through_the_calendar(truth, ahead, country=None, season=1):
    """The effects on the last rows over the true ones, which should be constant."""
    y = truth * np.random.default_rng(7).normal(1, 0.015, len(truth))
    ready = prepare_all(y[:-ahead], ahead, country=country).series["y"]
    effects = Effects.fit(ready.series, ready.inputs, season, ready.timeline, country)
    return effects.at(ready.inputs)[0][-ahead:] / truth[-ahead:].to_numpy()


@pytest.mark.parametrize(("week", "country"), [("1111110", None), ("1111100", "DE")])
def test_a_month_follows_its_working_days(week, country):
    firsts = np.arange("2014-01", "2024-02", dtype="M8[M]").astype("M8[D]")
    off = [*holidays.DE(years=range(2014, 2025))] if country else []
    days = np.busday_count(firsts[:-1], firsts[1:], week, off)
    ratio = through_the_calendar(pd.Series(50.0 * days, firsts[:-1]), 24, country, 12)
    by_month = ratio.reshape(2, 12)  # the season takes what is the same every year
    assert np.abs(by_month[1] / by_month[0] - 1).max() < 0.035


def test_every_other_thursday_needs_no_input():
    truth = pd.Series(np.where(np.arange(190) % 14 == 3, 150.0, 100), DAYS[:190])
    ratio = through_the_calendar(truth, 28, season=7)
    by_weekday = ratio.reshape(4, 7)  # the season takes what is the same every week
    assert np.abs(by_weekday / by_weekday[0] - 1).max() < 0.03


@pytest.mark.parametrize(("country", "within"), [("TR", 0.02), (None, 0.06)])
def test_the_week_before_eid_moves_with_it(country, within):
    days = pd.date_range("2019", "2024-04-20")
    firsts = ["2019-06-04", "2020-05-24", "2021-05-13", "2022-05-02", "2023-04-21"]
    before = pd.to_datetime([*firsts, "2024-04-10"]).to_numpy()[:, None]
    before = before - np.arange(1, 8).astype("m8[D]")
    truth = pd.Series(np.where(days.isin(before.ravel()), 150.0, 100), days)
    ratio = through_the_calendar(truth, 28, country)
    assert np.abs(ratio / np.median(ratio) - 1).mean() < within


@pytest.mark.parametrize("shuts", [True, False])
def test_holidays_that_were_each_seen_once_show_a_closure_together(shuts):
    days = pd.date_range("2022-03-01", "2023-01-08")
    off = days.isin(pd.to_datetime([*holidays.AT(years=[2022, 2023])])) & shuts
    y = 60.0 * (~off & (days.day_of_week < 5)) * sales()[: len(days)].to_numpy()
    ready = prepare_all(pd.Series(y, days)[:-7], 7, country="AT").series["y"]
    effects = Effects.fit(ready.series, ready.inputs, 7, ready.timeline, "AT")
    epiphany, thursday = effects.at(ready.inputs)[0][[-3, -4]]  # never seen before
    assert thursday > 0 and (epiphany == 0) == shuts


def test_a_peak_on_fixed_dates_is_seldom_taken_for_a_feast_that_moves():
    weeks, feasts = pd.date_range("2015", periods=150, freq="W"), 0
    for peak in range(5, 365, 10):
        gap = (weeks.day_of_year - peak + 182) % 365 - 182
        noise = np.random.default_rng(peak).lognormal(0, 0.04, 150)
        y = pd.Series(80 * (1 + 2 * np.exp(-((gap / 14) ** 2))) * noise, weeks)
        ready = prepare_all(y, 1).series["y"]
        slopes = Effects.fit(y, ready.inputs, 1, ready.timeline).slopes
        feasts += any(name.startswith(("Eid", "Easter")) for _, name in slopes)
    assert feasts <= 1


def step_of(y, x, values):
    """The fitted change in ``y`` between two ``values`` of its input, ``x``."""
    inputs = pd.DataFrame({("Plan", ""): np.r_[x, values]}, DAYS[: len(x) + 2])
    times, plus = Effects.fit(pd.Series(y, DAYS[: len(x)]), inputs).at(inputs)
    return times[-1] / times[-2], plus[-1] - plus[-2]


@pytest.mark.parametrize("rows", [30, 150])
@pytest.mark.parametrize("slips", [[1000], [-1e6], [1000, 100]])
@pytest.mark.parametrize("level", [-8, -300])
def test_a_huge_typo_leaves_an_effect_that_adds(rows, slips, level):
    random = np.random.default_rng(8)
    offer = 1.0 * (random.random(rows) < 0.3)
    y = level + 20 * offer + random.normal(0, 1, rows)
    y[[11, 23][: len(slips)]] *= slips
    assert step_of(y, offer, [0, 1]) == pytest.approx((1, 20), rel=0.06)


def test_a_huge_typo_leaves_an_effect_on_counts():
    random = np.random.default_rng(8)
    offer = 1.0 * (random.random(200) < 0.3)
    y = 1.0 * random.poisson(2 * 3**offer)
    y[90] = 4000
    assert step_of(y, offer, [0, 1]) == pytest.approx((3, 0), rel=0.15)


def test_a_huge_typo_leaves_a_bend():
    random = np.random.default_rng(8)
    x = random.uniform(0, 20, 150)
    y = 4 * np.maximum(x - 10, 0) - 9 + random.normal(0, 1, 150)
    y[40] *= 1000
    assert step_of(y, x, [2, 8])[1] == pytest.approx(0, abs=2)
    assert step_of(y, x, [12, 18])[1] == pytest.approx(24, abs=2)


@pytest.mark.parametrize("rows", [[31], [31, 72]])
def test_a_rare_event_with_a_huge_effect_is_no_typo(rows):
    fair = 1.0 * np.isin(np.arange(100), rows)
    y = 900 * fair + np.random.default_rng(8).normal(0, 1, 100)
    assert step_of(y, fair, [0, 1])[1] == pytest.approx(900, rel=0.01)


@pytest.mark.parametrize(("size", "least", "most"), [(1, 36, 40), (0, 0, 2)])
def test_four_months_show_a_v_that_is_as_large_as_the_noise(size, least, most):
    bends = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        x = random.normal(12, 6, 120)
        v = np.abs(x - 12)
        y = pd.Series(size * v / v.std() + random.normal(size=120), DAYS[:120])
        effects = Effects.fit(y, pd.DataFrame({("Degrees", ""): x}, y.index))
        bends += len(effects.responses) == 2  # one on each side
    assert least <= bends <= most
