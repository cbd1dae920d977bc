"""A series starts after a gap that is too long to fill, and only after such a gap."""

import numpy as np
import pandas as pd
import pytest

from lib.data import prepare, prepare_all
from lib.errors import InputError


def sales(freq, periods, start="1900-01-01"):
    index = pd.date_range(start, periods=periods, freq=freq, unit="us")
    return pd.Series(500.5 + np.arange(periods) * 37 % 101, index, name="Sales")


def without(series, start, stop):
    return series.drop(series.index[start:stop])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "freq", ["s", "5min", "h", "bh", "D", "B", "10D", "W", "SMS", "ME", "QS"]
)
def test_the_result_is_that_of_the_stretch_alone(freq, seed):
    old, gap, kept = np.random.default_rng(seed).integers([1, 60, 90], [40, 400, 200])
    whole = sales(freq, old + gap + kept)
    ready, alone = prepare(without(whole, old, old + gap)), prepare(whole[-kept:])
    assert ready.series.equals(alone.series) and ready.timeline == alone.timeline
    assert f"Left out {old} row" in ready.notes[1]


def test_the_note_names_the_rows():
    assert prepare(without(sales("MS", 408, "1990"), 12, 264)).notes[1] == (
        "Left out 12 rows (1990-01-01 to 1990-12-01) before a gap that is too long to "
        "fill, and used the 144 from 2012-01-01 on."
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (sales("YS", 10, "1970"), sales("MS", 60, "2015")),
        (sales("YS", 5, "1950"), sales("YS", 15, "2005")),
        (sales("MS", 120, "1990"), sales("MS", 120, "2003")),
        (sales("2W-FRI", 9, "2010"), sales("2W-MON", 60, "2020")),
        (sales("s", 30, "2010"), sales("s", 300, "2020")),
        (sales("D", 30, "2010") // 50 - 9, sales("D", 300, "2020") // 50 - 9),
    ],
)
def test_the_old_rows_may_be_of_any_kind(old, new):
    assert prepare(pd.concat([old, new])).series.equals(new)


@pytest.mark.parametrize(
    "series",
    [
        without(sales("MS", 200), 3, 12),
        without(sales("MS", 200), 160, 175),  # too little follows it
        without(sales("D", 1000), 300, 400),
        without(sales("YS", 100), 40, 46),
        without(sales("5min", 2000).between_time("09:00", "16:00")[80:], 50, 51),
        without(sales("D", 400) // 50 - 9, 30, 230),  # small counts: nothing was sold
    ],
)
def test_other_gaps_are_filled(series):
    assert prepare(series).series.index[0] == series.index[0]


def test_a_short_stretch_or_a_closed_season_is_still_refused():
    days = sales("D", 1400)
    for series in without(sales("MS", 300), 30, 290), days[days.index.month < 6]:
        with pytest.raises(InputError, match="of it is missing"):
            prepare(series)


def test_a_table_says_how_many_series_were_cut():
    whole = sales("MS", 300)
    ready = prepare_all({"a": whole, "b": without(whole, 12, 200)}, 1)
    assert [len(one.series) for one in ready.series.values()] == [300, 100]
    assert "In 1 series, left out the rows before a gap" in " ".join(ready.notes)
