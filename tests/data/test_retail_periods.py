"""Retail calendars of 4-4-5 weeks, checked against pandas' 52-53 week years."""

import numpy as np
import pandas as pd
import pytest

from lib.adjusting.year import rows_in_year
from lib.data import Timeline, prepare, prepare_all
from lib.data.calendars.holidays import NAME, holiday_flags, period_days
from lib.errors import InputError
from lib.saving import load, save
from lib.study.summary import phrases

DAY = np.timedelta64(1, "D")
PATTERNS = [(4, 4, 5), (4, 5, 4), (5, 4, 4)]


def period_ends(year, years, pattern=(4, 5, 4), long=11, **rule):
    """By default the US National Retail Federation's. ``long`` takes the 53rd week."""
    rule = {"weekday": 5, "startingMonth": 1, "variation": "nearest"} | rule
    turns = pd.date_range(
        f"{year}-01-15", periods=years + 1, freq=pd.offsets.FY5253(**rule)
    )
    weeks = np.tile(pattern, (years, 4))
    weeks[:, long] += np.diff(turns) // (7 * DAY) - 52
    return (turns[0] + pd.to_timedelta(7 * np.r_[0, weeks.cumsum()], "D")).as_unit("us")


def sales(dates):
    return pd.Series(500.5 + np.arange(len(dates)) * 37 % 101, dates, name="Sales")


def ahead(ready, count):
    return ready.timeline.after(ready.series.index[-1], count)


@pytest.mark.parametrize("seed", range(60))
def test_the_future_follows_the_rule_that_the_history_shows(seed):
    rng = np.random.default_rng(seed)
    ends = period_ends(
        rng.integers(1980, 2010),
        20,
        PATTERNS[seed % 3],
        startingMonth=int(rng.integers(1, 13)),
        variation=str(rng.choice(["nearest", "last"])),
    )
    dates = (ends + DAY * (seed % 2))[rng.integers(12) :]
    rows = rng.integers(86, 130)
    kept = np.delete(np.arange(rows), rng.integers(1, rows - 1, seed % 4))
    ready = prepare(sales(dates[kept]))
    assert ready.series.index.size == rows
    assert ready.filled.sum() == rows - len(kept)
    assert ahead(ready, 84).equals(dates[rows : rows + 84])
    assert ("start on Sundays" if seed % 2 else "end on Saturdays") in ready.notes[0]


@pytest.mark.parametrize("weekday", range(7))
@pytest.mark.parametrize("pattern", PATTERNS)
def test_with_no_53rd_week_the_pattern_goes_on(pattern, weekday):
    days = 7 * np.resize(pattern, 100).cumsum() + weekday
    dates = pd.DatetimeIndex(np.datetime64("2015-01-05", "us") + days * DAY)
    ready = prepare(sales(dates[:14]))
    assert ahead(ready, 86).equals(dates[14:])
    assert ready.timeline.seasons == (12,) and rows_in_year(ready.timeline) == 12


def test_any_period_may_take_the_53rd_week():
    dates = period_ends(2010, 14, (5, 4, 4), long=2, startingMonth=9, variation="last")
    assert ahead(prepare(sales(dates[:100])), 60).equals(dates[100:160])


def test_the_federations_published_dates():
    ready = prepare(sales(period_ends(2016, 7)[:-1] + DAY))
    assert ahead(ready, 14)[[0, 11, 12, 13]].astype(str).tolist() == [
        *("2023-01-29", "2023-12-31", "2024-02-04", "2024-03-03")
    ]


@pytest.mark.parametrize("freq", ["4W", "5W", "MS", "BME", "W"])
def test_other_spacings_are_not_retail(freq):
    dates = pd.date_range("2020", periods=40, freq=freq).delete([7, 20])
    assert not prepare(sales(dates)).timeline.weeks


def test_a_date_that_a_holiday_moved_is_put_back():
    dates = period_ends(2018, 3)
    assert prepare(
        sales(dates.where(dates != dates[11], dates - DAY))
    ).series.index.equals(dates)


@pytest.mark.parametrize("shift", [0, 1])
def test_a_period_holds_the_same_days_whichever_end_dates_it(shift):
    ends = period_ends(2016, 6)
    dates = ends[:-1] + DAY if shift else ends[1:]
    line = prepare(sales(dates)).timeline
    starts, stops = period_days(line, dates)
    assert (starts == ends[:-1] + DAY).all() and (stops == ends[1:] + DAY).all()
    flags = holiday_flags("DE", line, dates)[NAME]
    assert "Good Friday" in flags and "Christmas Day" not in flags
    assert phrases.on(dates.values[0], line) in ("on 31 Jan 2016", "on 27 Feb 2016")
    assert phrases.period(line) == "period"


def test_a_plan_and_slow_sellers_keep_to_the_periods():
    dates = period_ends(2016, 4)
    prices = np.arange(49) * 5 % 17
    table = pd.DataFrame({"ds": dates, "y": sales(dates).values, "Price": prices})
    table.loc[46:, "y"] = np.nan
    inputs = prepare_all(table, 3).series["y"].inputs
    assert inputs["Price", ""].to_dict() == dict(zip(dates, prices, strict=True))
    slow = {n: pd.Series(1 + np.arange(49) % 2, dates)[n::2] for n in (0, 1)}
    for ready in prepare_all(slow, 1).series.values():
        assert ready.series.index[-40:].equals(dates[-40:])


def test_it_is_saved_and_checked_against_newer_rows(tmp_path):
    dates = period_ends(2012, 13)
    line = prepare(sales(dates[:80])).timeline
    save(line, tmp_path / "line.zip")
    assert load(tmp_path / "line.zip") == line
    assert prepare(sales(dates[30:]), timeline=line).series.index.equals(dates[30:])
    unaware = prepare(sales(dates[13:60])).timeline
    with pytest.raises(InputError, match="with no 53rd week.*train a new one"):
        prepare(sales(dates[13:73]), timeline=unaware)
    with pytest.raises(InputError, match="The series is retail"):
        prepare(sales(dates), timeline=Timeline("monthly", (12,), "month"))
