import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lib.effects import Effects
from lib.effects.calendar import counts, holiday_windows
from lib.effects.responses import Response
from lib.study import load_forecaster, save_forecaster, study, update
from lib.study.summary import calendar, effects

DAYS = pd.date_range("2024-05-01", periods=217)  # the plan holds Thanksgiving
QUICK = dict.fromkeys(["LSTM", "GRU", "Trees", "Trees with inputs"])


def shop(seed=0, rows=206):
    rng = np.random.default_rng(seed)
    price, promo = rng.choice([9, 9.5, 10, 10.5, 11], 217), rng.random(217) < 0.2
    promo[206:] = np.arange(11) == 2
    y = 200 * (price / 10) ** -2 * (1 + 0.3 * promo) * rng.lognormal(0, 0.04, 217)
    y = np.where(DAYS.day_of_week == 6, 0, y)
    table = pd.DataFrame(
        {"ds": DAYS, "y": pd.Series(y[:rows]), "Price": price}, range(217)
    )
    return table.assign(Promo=promo, Moon=np.resize([0, 1, 2, 3.0], 217))[: rows + 7]


@pytest.fixture(scope="module")
def first():
    return study(shop(), 7, members=QUICK, country="US")


@pytest.fixture
def cheaper():
    return shop().assign(Price=lambda t: t["Price"].mask(t.index == 210, 7.0))


def test_an_effect_is_in_the_users_terms_and_near_the_truth(first):
    table = first.effects.set_index("input")
    for name, truth in ("Price", 100 / 0.9**2 - 100), ("Promo", 30):
        effect, low, high = table.loc[name, ["effect", "low", "high"]]
        assert low < effect < high and effect == pytest.approx(truth, abs=3)
        words = f"goes with {effect:.0f}% more ({low:.0f}% to {high:.0f}%)."
        change = "10% off Price (9 in place of 10)" if name == "Price" else name
        assert f"{change} {words}" in first.summary
    assert "Taken to be closed on Sundays." in first.summary


def with_effects(run, each):
    brief = run.briefs[0]
    briefs = [replace(brief, name=f"s{n}", effects=e) for n, e in enumerate(each)]
    return " ".join(effects.sentences(run, briefs, effects.found(briefs)))


def promo(effect, error, multiply=True, delay=0):
    response = Response(("Promo", ""), 0, 1, effect, error, delay)
    return Effects(multiply, responses=(response,))


def test_an_effect_may_be_unclear_negative_late_or_in_units(first):
    assert "No clear effect of Promo" in with_effects(first, [promo(0.19, 0.1)])
    text = with_effects(first, [promo(-30, 5, multiply=False, delay=2)])
    assert "Promo goes with 30 less (20 to 40), at its strongest 2 days later." in text
    old = Effects(True, {("Promo", ""): (0.3, 0, 0, 1)})  # as format 2 has it
    assert "Promo" not in with_effects(first, [old])


def test_many_series_get_one_line_and_chance_is_no_effect(first):
    real = [promo(np.log(k), 0.01) for k in (1.3, 1.1, 1.5)]
    text = with_effects(first, [*real, Effects()])
    assert re.search(
        "30% more .* in series s0.* 3 series.* 10% more to 50% more.* in 1 series", text
    )
    lucky = [promo(0.21, 0.1)] * 2 + [Effects()] * 38
    assert "No clear effect of Promo" in with_effects(first, lucky)


def test_an_inputs_worth_agrees_with_its_effect(first):
    worth = pd.Series({"Promo": 0.1, "Unseen": 3.0})
    text = " ".join(replace(first, worth=worth).judged())
    assert re.search("Promo.*next to no difference.*does show an effect", text)
    assert re.search("Unseen.*3% larger. As no clear effect was found", text)


def test_every_term_of_the_calendar_has_plain_words():
    days = DAYS.to_numpy().astype("M8[D]")
    names = [*counts((days, days + 1)), *holiday_windows("US", (days, days + 1), True)]
    for name in set(names) - {*calendar.ALL_HOLIDAYS, "Black Friday", "Cyber Monday"}:
        assert calendar.term(name) != name and not re.search(
            r"[(+]", calendar.term(name)
        )


def test_events_are_the_flags_and_holidays_to_come(first):
    events = first.events.set_index("event")["ds"].astype(str).to_dict()
    assert events == {"Promo": "2024-11-25", "Thanksgiving Day": "2024-11-28"}


def test_a_calendars_gaps_are_said_at_the_top():
    sales = shop().set_index("ds")["y"][:40]
    assert "Name your region" in study(sales, 2, country="DE", members=QUICK).summary[1]


def test_a_second_plan_gives_both_forecasts(first, cheaper):
    result = update(first.forecaster, cheaper)
    table = result.what_if
    assert table["saved plan"].equals(first.forecast["forecast"])
    assert table["new plan"].equals(result.forecast["forecast"])
    np.testing.assert_allclose(
        table["difference"], table["new plan"] - table["saved plan"], atol=0.01
    )
    assert table["difference"].idxmax() == 4
    text = str(result)
    assert "changes Price for 1 day" in text and "A what-if is not a cause" in text
    assert "takes Price to 7, outside the range that was learned from (9 to 11)" in text
    assert "outside the range" not in str(first) and "changed too" not in text
    assert update(first.forecaster, shop()).what_if.empty


def test_a_what_if_leaves_the_real_forecast_to_be_scored(first, cheaper, tmp_path):
    save_forecaster(update(first.forecaster, cheaper).forecaster, tmp_path / "if.zip")
    saved, newer = load_forecaster(tmp_path / "if.zip"), shop(rows=210)
    assert update(saved, cheaper).what_if["difference"].any()
    after, direct = update(saved, newer), update(first.forecaster, newer)
    assert after.backtest.equals(direct.backtest) and after.running.equals(
        direct.running
    )
    assert after.what_if.empty and "differs from" not in str(after)
    other = update(
        saved, newer.assign(Moon=newer["Moon"].mask(newer.index == 207, 0.5))
    )
    assert "differs from the earlier forecast's plan, in Moon for 1 day" in str(other)


def test_a_what_if_owns_up_to_a_revised_history(first, cheaper):
    cheaper.loc[205, "y"] += 9
    assert "The history has changed too" in str(update(first.forecaster, cheaper))


def test_a_forecaster_that_holds_no_plan_still_gives_a_what_if(first, cheaper):
    fitted = first.forecaster.first
    fitted = replace(fitted, record=replace(fitted.record, plan={}))
    saved = replace(first.forecaster, series={"y": fitted})
    assert (
        len(update(saved, cheaper).what_if) == 7 and update(saved, shop()).what_if.empty
    )


def test_one_shops_new_plan_moves_the_chain(cheaper):
    saved = study({"a": shop(), "b": shop(1)}, 7, members=QUICK).forecaster
    result = update(saved, {"a": cheaper, "b": shop(1)})
    assert len(result.what_if) == 14 and "for 1 day in 1 series" in str(result)
    gap = re.search(r"a difference of \+(\d+)", str(result))[1]
    assert int(gap) == pytest.approx(result.what_if["difference"].sum(), abs=10)
