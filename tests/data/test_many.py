"""Many series on their timelines, with inputs, holidays and rows dated ahead."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lib.data import load, prepare, prepare_all
from lib.data.preparing import upcoming
from lib.errors import InputError


def dates(freq="D", periods=120, start="2020-01-06"):
    return pd.date_range(start, periods=periods, freq=freq, unit="us")


def sales(index, seed=0):
    values = np.random.default_rng(seed).normal(500, 20, len(index))
    return pd.Series(values, index, name="Sales")


def one(data, horizon=3, **options):
    return next(iter(prepare_all(data, horizon, **options).series.values()))


def test_each_form_of_data_gives_the_same_series():
    series = sales(dates())
    frame = pd.DataFrame({"ds": series.index, "y": series.to_numpy()})
    named = [{"A": series}, frame.assign(unique_id="A")]
    plain = [
        series,
        frame,
        frame[::-1],
        frame.set_index("ds"),
        frame.astype({"ds": str}),
    ]
    for data in *named, *plain:
        ready = one(data)
        assert ready.series.to_dict() == series.to_dict()
        assert ready.future.equals(dates(periods=123)[120:])
        assert ready.inputs.shape == (123, 0)
    assert [prepare_all(data, 1).many for data in (*named, series)] == [1, 1, 0]
    assert list(prepare_all(series, 1).series) == ["Sales"]


def test_short_early_constant_and_broken_series_in_one_table():
    months = dates("MS", 40, "2020")
    data = {
        "new": sales(months[-1:]),
        "newish": sales(months[[-3, -1]]),
        "broken": sales(months[[0, 1, 1, 2]]),
        "old": sales(months),
        "closed": sales(months[:20]),
        "idle": sales(months) * 0,
        "quarters": sales(months[::3]),
    }
    ready = prepare_all(data, 2)
    assert list(ready.series) == [name for name in data if name != "broken"]
    assert "more than once" in ready.failed["broken"]
    lines = [each.timeline for each in ready.series.values()]
    assert len(set(lines[:-1])) == 1 and lines[-1].step == 3
    assert ready.series["new"].future.equals(ready.series["old"].future)
    assert ready.series["closed"].future.equals(months[20:22])
    assert "Every value is 0." in ready.series["idle"].notes
    with pytest.raises(InputError, match="more than once"):
        prepare_all({"broken": data["broken"]}, 2)


def test_one_shop_that_wanders_shares_the_others_calendar(walk):
    days = walk(200).index
    data = {"a": walk(200).rename(None), "b": sales(days), "c": sales(days, 1)}
    lines = {each.timeline for each in prepare_all(data, 1).series.values()}
    assert [line.seasons for line in lines] == [(5,)]


def test_a_table_of_tickers_holds_prices():
    closes = {"AAPL": load("apple")["Close"], "IXIC": load("nasdaq")["Close"]}
    data = {name: own["2020":"2020"].rename(None) for name, own in closes.items()}
    ready = prepare_all(data, 1).series.values()
    assert {(each.kind, each.timeline.exchange) for each in ready} == {
        ("price", "XNYS")
    }
    assert one(sales(dates("B")).rename(None)).kind is None


def test_a_yearly_price_may_double():
    values = np.r_[100:110, 218:228] + np.arange(20) % 2 / 2
    assert (
        len(one(pd.Series(values, dates("YS", 20, "2000"), name="Price")).series) == 20
    )


def test_saved_timelines_are_kept_by_name():
    data = {"a": sales(dates("B")), "b": sales(dates("D"))}
    line = prepare(data["a"]).timeline
    ready = prepare_all(data, 1, timelines={"a": line, "b": line})
    assert ready.series["a"].timeline == line and "same timeline" in ready.failed["b"]


@settings(max_examples=25)
@given(
    st.sampled_from(["D", "B", "W-MON", "MS", "ME", "h"]),
    st.floats(0.25, 2),
    st.integers(0, 999),
)
def test_counts_without_their_zeros_get_them_back(freq, rate, seed):
    index = dates(freq, 300, "2000-01-03")
    counts = pd.Series(np.random.default_rng(seed).poisson(rate, 300), index)
    sold = counts[counts > 0]
    ready = one(sold)
    assert ready.series.to_dict() == counts[sold.index[0] : sold.index[-1]].to_dict()
    assert not ready.filled.any()


def test_rare_products_run_to_the_tables_last_date():
    days = dates()
    data = {
        "usual": pd.Series(np.resize([1, 2, 4], 120), days).drop(days[5::11]),
        "rare": pd.Series([1, 2, 1], days[[10, 38, 66]]),
        "once": pd.Series([6], days[[100]]),
    }
    ready = prepare_all(data, 1).series
    assert {each.series.index[-1] for each in ready.values()} == {days[-1]}
    assert ready["rare"].series.sum() == 4 and len(ready["rare"].series) == 110


@pytest.mark.parametrize(
    ("values", "name"),
    [
        ([300, 500], "y"),
        ([0, 2, 3], "y"),
        ([1, 2], "Price"),
        ([17, 18], "y"),
        ([1.5], "y"),
    ],
)
def test_other_gaps_are_still_filled(values, name):
    series = pd.Series(np.resize(values, 120), dates(), name=name)
    assert one(series.drop(dates()[[40, 50]])).filled.sum() == 2


def test_rows_dated_ahead(monkeypatch):
    series = sales(dates())
    monkeypatch.setattr(upcoming, "today", lambda: dates()[99])
    ready = one(series)
    assert ready.series.index[-1] == dates()[100] and "19 rows" in ready.dropped[0]
    assert len(one(series, as_is=True).series) == 120
    monkeypatch.setattr(upcoming, "today", lambda: dates()[9])
    labels = prepare_all(series, 1)
    assert len(labels.series["Sales"].series) == 120 and "labels" in labels.notes[-1]


def with_plan(index, ahead=5):
    price = np.arange(len(index)) * 7 % 11 + 1.0
    y = sales(index).to_numpy().copy()
    y[-ahead:] = np.nan
    return pd.DataFrame({"ds": index, "y": y, "Price": price})


@pytest.mark.parametrize("freq", ["h", "D", "B", "W", "ME", "SMS"])
def test_inputs_line_up_and_their_gaps_take_the_past(freq):
    frame = with_plan(dates(freq, 60))
    expected = frame.Price.tolist()
    expected[20], expected[30] = expected[19], expected[29]
    frame.loc[20, "Price"] = np.nan
    assert one(frame.drop(30), 5).inputs["Price"].tolist() == expected


def test_a_short_plan_says_what_would_work():
    frame = with_plan(dates())
    with pytest.raises(InputError, match="add 2 rows.*horizon=5"):
        prepare_all(frame, 7)
    assert one(frame, 7, inputs=[]).inputs.shape == (122, 0)


def test_a_shop_that_closed_needs_no_plan():
    frame = with_plan(dates())
    table = pd.concat([frame.assign(unique_id=1), frame[:50].assign(unique_id=2)])
    ready = prepare_all(table, 5).series
    assert ready[1].inputs.shape == (120, 1) and ready[2].inputs.shape == (55, 0)


def flagged(index, country):
    flags = one(sales(index), 1, country=country).inputs["Public holidays"]
    return {
        n: own.index[own > 0].strftime("%Y-%m-%d").tolist() for n, own in flags.items()
    }


def test_holidays_on_days():
    found = flagged(dates("D", 360, "2021-01-02"), "us")
    assert found["Thanksgiving Day"] == ["2021-11-25"]
    japan = flagged(dates("D", 20, "2024-02-01"), "JP")
    assert list(japan.values()) == [["2024-02-11", "2024-02-12"]]
    assert found["Independence Day"] == ["2021-07-04", "2021-07-05"]
    assert flagged(dates("D", 30, "2021-01-02"), "DE-BY") == {
        "Epiphany": ["2021-01-06"]
    }


@pytest.mark.parametrize(
    ("freq", "week"), [("W-MON", "2021-11-22"), ("W-FRI", "2021-11-26")]
)
def test_holidays_in_weeks(freq, week):
    assert flagged(dates(freq, 50, "2021-01-10"), "US")["Thanksgiving Day"] == [week]


@pytest.mark.parametrize("freq", ["MS", "BME"])
def test_months_get_only_the_holidays_that_move(freq):
    found = flagged(dates(freq, 35, "2022"), "DE")
    assert [day[:7] for day in found["Good Friday"]] == [
        "2022-04",
        "2023-04",
        "2024-03",
    ]
    assert "Christmas Day" not in found


@pytest.mark.parametrize(("country", "cause"), [("XX", "no country"), ("DE-ZZ", "-BY")])
def test_an_unknown_country(country, cause):
    with pytest.raises(InputError, match=cause):
        prepare_all(sales(dates()), 1, country=country)
