import runpy
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

from lib.data import load, load_daily_bikes, load_demand, load_retail, load_river
from lib.features import log_changes

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(autouse=True)
def no_snapshots(monkeypatch):
    monkeypatch.delenv("COURSE_DATA", raising=False)


def test_the_checksums_hold_and_list_every_file():
    lines = (DATA / "SHA256SUMS").read_text().splitlines()
    assert {name: digest for digest, name in map(str.split, lines)} == {
        path.relative_to(DATA).as_posix(): sha256(path.read_bytes()).hexdigest()
        for path in [*DATA.rglob("*.csv"), *DATA.glob("licences/*")]
    }


def test_every_series_has_the_licence_of_its_package():
    sources = runpy.run_path(str(DATA / "cut.py"))["SOURCES"]
    for path in DATA.rglob("*.csv"):
        package = sources[path.relative_to(DATA).as_posix()].package.split("==")[0]
        text = (DATA / "licences" / f"{package}.txt").read_text("utf-8")
        assert "Copyright" in text and '"AS IS"' in text


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("sp500", ["2023-05-24"]),
        ("nasdaq", ["2015-05-12", "2018-01-09"]),
        ("apple", []),
    ],
)
def test_the_zero_volume_days_are_known_and_make_no_spike(name, days):
    volume = load(name)["Volume"]
    assert volume.index[volume == 0].strftime("%Y-%m-%d").tolist() == days
    changes = log_changes(volume)
    for day in days:
        assert changes.loc[day:].iloc[:2].abs().max() < 0.5


def test_black_monday_is_the_worst_day():
    returns = load("sp500")["Close"].pct_change()
    assert str(returns.idxmin().date()) == "1987-10-19"
    assert returns.min() == pytest.approx(-0.2047, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("electricity", "2012", "2014-12-31 23:00"),
        ("bikes", "2017", "2019-08-31 23:00"),
    ],
)
def test_the_hourly_series_miss_no_hour(name, first, last):
    data = load_demand(name)
    assert data.index.equals(pd.date_range(first, last, freq="h"))
    assert data.notna().all(axis=None) and data["y"].min() >= 0


def test_the_daily_bikes_miss_no_day_and_are_zero_only_when_shut():
    hires = load_daily_bikes()["y"]
    assert hires.index.equals(pd.date_range("2011", "2016-12-31"))
    assert hires.index[hires <= 0].equals(pd.date_range("2016-01-23", "2016-01-26"))


def test_the_river_misses_no_day_and_never_runs_dry():
    river = load_river()
    assert river.index.equals(pd.date_range("1979", "1988-12-31"))
    assert river.notna().all(axis=None)
    assert river["y"].min() > 0 and river["rain"].min() == 0


def test_the_shop_has_one_row_for_each_day_and_product_that_traded():
    till = load_retail()
    assert till.index.is_monotonic_increasing
    assert not till.reset_index().duplicated(["Date", "product"]).any()
    counts = till[["sold", "returned"]]
    assert counts.min(axis=None) == 0 and counts.sum(axis=1).min() > 0
    assert (till["price"] > 0).equals(till["sold"] > 0)
    assert (till["product"].str[:5].astype(int) % 9 == 0).all()


def test_the_giant_order_was_cancelled_on_its_day():
    largest = load_retail().nlargest(1, "sold").loc["2011-01-18"]
    assert largest.tolist() == ["23166", 74215, 74215, 1.04]


def test_the_days_that_the_source_repeats_count_once():
    paper_chains = load_retail().query("product == '22086'")["sold"]
    # Added up from the first of the source's two sheets alone.
    assert paper_chains["2010-12-01":"2010-12-03"].tolist() == [274, 136, 140]
