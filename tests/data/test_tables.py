"""Files of many series, with plans, and with a row for each sale."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lib.data import limits, prepare_all, read_series, read_table
from lib.data.preparing import upcoming
from lib.errors import InputError

MONTHS = pd.date_range("2021-01-01", periods=24, freq="MS", unit="us")
DAYS = pd.date_range("2023-01-02", periods=70, unit="us")
RANDOM = np.random.default_rng(0)
WIDE = pd.DataFrame(
    RANDOM.integers(100, 900, (24, 3)), MONTHS.rename("Date"), ["North", "South", "007"]
)
LONG = WIDE.melt(var_name="Shop", value_name="Sales", ignore_index=False).reset_index()
ACROSS = WIDE.T.rename_axis("Shop").set_axis(MONTHS.strftime("%b %Y"), axis=1)


@pytest.fixture
def read(tmp_path):
    def attempt(content, **options):
        path = tmp_path / "file.csv"
        text = content if isinstance(content, str) else content.to_csv(index=False)
        path.write_text(text, "utf-8")
        return read_table(path, **options)

    return attempt


def values(table):
    rows = table.data.dropna(subset="y")
    return {
        name: dict(zip(own.ds, own.y, strict=True))
        for name, own in rows.groupby("unique_id")
    }


def planned(**columns):
    sales = np.r_[np.arange(60) * 37 % 53 + 200, [np.nan] * 10]
    return pd.DataFrame({"Date": DAYS, "Sales": sales, **columns})


LAYOUTS = {
    "long": LONG,
    "by date, newest first": LONG.sort_values("Date", ascending=False),
    "shuffled": LONG.sample(frac=1, random_state=0),
    "nixtla": LONG.set_axis(["ds", "unique_id", "y"], axis=1),
    "with a region": LONG.assign(Region=np.where(LONG.Shop == "007", "A", "B")),
    "with a size and a year": LONG.assign(
        Size=LONG.Shop.str.len(), Year=LONG.Date.dt.year
    ),
    "long with totals": pd.concat(
        [LONG, WIDE.sum(axis=1).rename("Sales").reset_index().assign(Shop="Total")]
    ),
    "labels written once": LONG.assign(Shop=LONG.Shop.mask(LONG.Shop.duplicated())),
    "wide": WIDE.to_csv(),
    "wide with totals": WIDE.assign(Total=WIDE.sum(axis=1)).to_csv() + "Total,1,2,3,6",
    "across": ACROSS.to_csv(),
    "across in Excel's days": ACROSS.set_axis(
        (MONTHS - pd.Timestamp("1899-12-30")).days, axis=1
    ).to_csv(),
    "across with a title and totals": "Sales by shop\n\n"
    + ACROSS.assign(Total=1).to_csv()
    + ",".join(["Grand Total", *map(str, WIDE.sum(axis=1)), "3"]),
    "across with two labels": ACROSS.reset_index()
    .assign(Unit="EUR")
    .set_index(["Unit", "Shop"])
    .to_csv(sep=";"),
    "a grid for each shop": LONG.assign(Year=LONG.Date.dt.year, M=LONG.Date.dt.month)
    .pivot(index=["Shop", "Year"], columns="M", values="Sales")
    .to_csv(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_series(read, layout):
    table = read(LAYOUTS[layout])
    assert values(table) == WIDE.to_dict() and not table.failed
    assert list(table.data) == ["unique_id", "ds", "y"]


def test_years_across_are_series_unless_months_run_down(read):
    table = read("Country,Code,2019,2020,2021\nPeru,PE,,5,6\nChad,TD,1,2,3\n")
    assert table.data.y.tolist() == [5, 6, 1, 2, 3]
    assert table.data.ds.dt.year.tolist() == [2020, 2021, 2019, 2020, 2021]
    grid = "".join(f"Q{n},{n},1{n},2{n}\n" for n in range(1, 5))
    assert read("Quarter,2019,2020,2021\n" + grid).data.y.tolist()[3:5] == [4, 11]


@pytest.mark.parametrize("names", [("Store", "Dept"), ("A", "B")])
def test_pairs_of_numeric_codes(read, names):
    index = pd.MultiIndex.from_product(
        [[1, 2], [1, 2, 3], MONTHS], names=[*names, "Date"]
    )
    frame = pd.Series(np.arange(144) * 7 % 5, index, name="Units").reset_index()
    table = read(frame)
    assert table.column == "Units" and table.data.y.tolist() == frame.Units.tolist()
    assert list(values(table)) == ["1/1", "1/2", "1/3", "2/1", "2/2", "2/3"]
    for ids in [",".join(names[::-1])], names[::-1]:
        assert "3/2" in values(read(frame, ids=ids))


@pytest.mark.parametrize(
    ("column", "cell"), [("Sales", "tbc"), ("Date", "2021-02-30"), ("Date", "soon 1")]
)
def test_a_bad_cell_costs_only_its_series(read, column, cell):
    frame = LONG.astype(str)
    frame.loc[25, column] = cell
    table = read(frame)
    assert values(table) == WIDE.drop(columns="South").to_dict()
    assert list(table.failed) == ["South"]
    assert f"{cell!r} on line 27" in table.failed["South"]


def test_a_bad_cell_in_a_wide_file_or_a_lone_series(read):
    frame = WIDE.astype(str).reset_index()
    frame.loc[3, "North"] = "tbc"
    assert "'North' has 'tbc' on line 5" in read(frame).failed["North"]
    with pytest.raises(InputError, match="'tbc' on line 5"):
        read(frame, column="North")


def test_a_shop_that_closed_is_not_a_target_with_a_plan(read):
    frame = WIDE.astype(float)
    frame.iloc[-5:, 0] = frame.iloc[:9, 1] = np.nan
    got = values(read(frame.to_csv()))
    assert got == {name: own.dropna().to_dict() for name, own in frame.items()}


def test_names_that_are_numbers_or_towns(read):
    frame = WIDE.astype(float).rename_axis("Week ending")
    frame.iloc[-5:, 2] = np.nan
    for names in ["1001", "1002", "2003"], ["Plano", "Ukraine", "Austin"]:
        assert set(values(read(frame.set_axis(names, axis=1).to_csv()))) == set(names)


def test_a_name_spelled_two_ways_is_pointed_out(read):
    frame = LONG.assign(Shop=LONG.Shop.mask(LONG.index == 5, "north."))
    assert "'North' and 'north.'" in " ".join(read(frame).notes)
    assert "spell" not in " ".join(read(LONG).notes)


def test_a_code_may_follow_the_values(read):
    frame = LONG[["Date", "Sales"]].assign(Outlet=np.arange(72) // 24)
    assert list(values(read(frame))) == ["0", "1", "2"]


def test_each_series_may_have_its_own_kind_of_period(read):
    rows = [f"a,{month:%Y-%m},50" for month in MONTHS]
    rows += [f"b,{month.year}Q{month.quarter},150" for month in MONTHS[::3]]
    ready = prepare_all(read("\n".join(["id,ds,y", *rows])).data, 1).series
    assert [one.timeline.seasons for one in ready.values()] == [(12,), (4,)]


def test_a_total_that_is_no_sum_of_the_others_is_a_series(read):
    assert "Total" in values(read(WIDE.rename(columns={"007": "Total"}).to_csv()))


def test_price_files_keep_their_close(read):
    bars = pd.DataFrame({"Date": DAYS, "Open": 1.5, "High": 3.5, "Low": range(70)})
    table = read(bars.assign(Close=[*range(69), None]))
    assert table.column == "Close" and list(table.data) == ["ds", "y"]
    table = read(
        "Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,\n"
        "2024-01-12,1,2,7,8\n2024-01-15,3,4,7,8"
    )
    assert table.column == "Close" and table.data.y.tolist() == [1, 3, 2, 4]
    assert list(values(table)) == ["A", "B"]


def test_read_series_points_to_read_table(tmp_path):
    LONG.to_csv(tmp_path / "shops.csv", index=False)
    with pytest.raises(InputError, match="3 series.*read_table"):
        read_series(tmp_path / "shops.csv")


def test_the_plan_names_the_target_and_the_inputs(read):
    frame = planned(
        Price=[f"${4 + n % 3}.50" for n in range(70)],
        Promo=np.resize(["TV", "", "", "Mail", ""], 70),
        Open=np.resize(["TRUE"] * 8 + ["FALSE"], 70),
        Fair=["x" if n in (3, 30) else "" for n in range(70)],
        Weekday=DAYS.day_name(),
        Month=DAYS.month,
        Currency="USD",
    )
    table = read(frame)
    assert table.column == "Sales"
    assert list(table.data) == ["ds", "y", "Price", "Promo", "Open", "Fair"]
    ready = prepare_all(table.data, 10).series["Sales"]
    assert ready.inputs.loc[DAYS[63]].to_dict() == {
        ("Price", ""): 4.5,
        ("Promo", "Mail"): 1,
        ("Promo", "TV"): 0,
        ("Open", ""): 1,
        ("Fair", ""): 0,
    }
    assert list(read(frame, inputs=["none"]).data) == ["ds", "y"]
    chosen = read(frame, inputs=["weekday, price"]).data
    assert prepare_all(chosen, 3).series["Sales"].inputs["Weekday"].shape == (63, 7)


def test_what_is_not_planned_is_no_input(read):
    frame = planned(Customers=planned().Sales // 3, Promo=np.arange(70) % 4 // 3)
    assert list(read(frame, column="Sales").data) == ["ds", "y", "Promo"]
    assert list(read(frame[:60], column="Sales").data) == ["ds", "y"]
    with pytest.raises(InputError, match="add a row for each date"):
        read(frame[:60], column="Sales", inputs=["Promo"])


def test_a_bad_cell_in_an_input_is_named(read):
    frame = planned(Price=[*np.arange(69) % 9 + 1.5, "tbc"])
    with pytest.raises(InputError, match="'tbc' on line 71"):
        read(frame)


def test_a_plan_for_each_shop_or_for_all(read):
    promo = np.arange(70) % 4 // 3
    long = pd.concat(planned(Promo=promo, Store=store) for store in (1, 2))
    wide = planned(South=planned().Sales + 1, Promo=promo)
    for frame in long, wide:
        ready = prepare_all(read(frame).data, 10).series
        assert [one.inputs["Promo"].tolist() for one in ready.values()] == [
            [*promo]
        ] * 2


def test_zeros_for_days_to_come_leave_the_plan(read, monkeypatch):
    monkeypatch.setattr(upcoming, "today", lambda: DAYS[58])
    table = read(planned(Price=np.arange(70) % 4 + 1).fillna(0))
    ready = prepare_all(table.data, 10).series["Sales"]
    assert ready.future.equals(DAYS[60:]) and list(ready.inputs) == [("Price", "")]


def test_percentages_are_carried_to_the_series(read):
    frame = pd.DataFrame({"Date": MONTHS, "Full": [f"{60 + n}%" for n in range(24)]})
    assert prepare_all(read(frame).data, 1).series["Full"].percent
    assert not prepare_all(read(frame.assign(Full=70)).data, 1).series["Full"].percent


SALES = """Time,Product,Amount
2024-01-01 09:30,Tea,2.50
2024-01-01 09:30,Tea,2.50
2024-01-02 11:00,Cake,4.00
2024-01-02 16:10,Tea,3.00
2024-01-04 10:00,Tea,-2.50
"""


def test_sales_are_added_up(read):
    assert read(SALES, sum_by="day").data.y.tolist() == [5, 7, 0, -2.5]
    got = values(read(SALES, sum_by="day", ids=["Product"]))
    assert [*got["Tea"].values()] == [5, 3, 0, -2.5]
    assert got["Cake"] == dict(
        zip(pd.date_range("2024-01-02", periods=3), [4, 0, 0], strict=True)
    )
    counted = read(
        "Date,Product\n2024-01-01,Tea\n2024-01-01,Tea\n2024-01-03,Tea", sum_by="day"
    )
    assert counted.data.y.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("days", "by", "totals"),
    [
        (pd.date_range("2024-01-03", "2024-01-23"), "week", [7, 7]),
        (pd.bdate_range("2024-01-01", "2024-01-19"), "week", [5, 5, 5]),
        (pd.date_range("2024-01-10", "2024-04-03"), "month", [29, 31]),
        (pd.bdate_range("2024-06-03", "2024-08-30"), "month", [20, 23, 22]),
        (pd.date_range("2024-01-01", periods=4, freq="MS"), "month", [1, 1, 1, 1]),
    ],
)
def test_only_whole_periods_are_kept(read, days, by, totals):
    table = read(pd.DataFrame({"Date": days, "Units": 1}), sum_by=by)
    assert table.data.y.tolist() == totals
    assert ("Left out" in " ".join(table.notes)) == (sum(totals) < len(days))


def test_a_sale_with_a_mistyped_year_adds_no_zeros(read):
    table = read(SALES + "2204-01-03 10:00,Tea,1.00\n", sum_by="day")
    ready = prepare_all(table.data, 1).series["Amount"]
    assert len(ready.series) == 4 and "2204-01-03" in ready.dropped[0]


@pytest.mark.parametrize("prices", [[25], [25, 30, 45, 70]])
def test_repeated_dates_get_advice_that_works(read, prices):
    days = DAYS.repeat(np.arange(70) % 3 + 1)
    frame = pd.DataFrame({"Date": days, "Amount": np.resize(prices, len(days))})
    with pytest.raises(InputError, match="sum_by='day'.*ids="):
        prepare_all(read(frame).data, 1)
    ready = prepare_all(read(frame, sum_by="day").data, 1).series["Amount"]
    assert ready.series.sum() == frame.Amount.sum()


@settings(max_examples=20)
@given(st.lists(st.tuples(*[st.integers(0, n) for n in (40, 2, 99)]), min_size=2))
def test_sums_match_a_count_by_hand(tmp_path_factory, sales):
    path = tmp_path_factory.mktemp("sums") / "sales.csv"
    lines = [f"{DAYS[day]:%Y-%m-%d},P{item},{paid}" for day, item, paid in sales]
    path.write_text("\n".join(["Date,unique_id,Paid", *lines]))
    last = max(day for day, _, _ in sales)
    expected = {}
    for day, item, paid in sorted(sales):
        own = expected.setdefault(f"P{item}", dict.fromkeys(DAYS[day : last + 1], 0))
        own[DAYS[day]] += paid
    assert values(read_table(path, sum_by="day")) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ids": ["Town"]}, "no column 'Town'.*ids="),
        ({"ids": ["Sales"], "column": "Sales"}, "only one of"),
        ({"sum_by": "year"}, "day, week or month"),
        ({"sum_by": "day", "inputs": ["Shop"]}, "leave out inputs="),
    ],
)
def test_bad_options(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read(LONG, **options)


@pytest.mark.parametrize("layout", ["long", "wide", "across"])
@pytest.mark.parametrize("limit", ["MAX_SERIES", "MAX_ROWS"])
def test_limits(read, monkeypatch, layout, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="over the limit of 2;"):
        prepare_all(read(LAYOUTS[layout]).data, 1)


def test_a_file_from_eurostat(read):
    rows = {
        "M,NR,AT": ["10.5 ", "11.5 b", "12.5 ", "4.5 be"],
        "M,NR,BE": [": ", ": c", "7 ", "8 p"],
        "M,NR,CZ": ["1 e", ": ", "3 e", "4 e"],
        "M,NR,DE": ["1 ", "2 kg", "3 ", "4 "],
    }
    header = ["freq,unit,geo\\TIME_PERIOD", *MONTHS[:4].strftime("%Y-%m ")]
    lines = [header, *([name, *cells] for name, cells in rows.items())]
    table = read("\n".join(map("\t".join, lines)))
    assert table.data.assign(ds=table.data["ds"].dt.month).to_numpy().tolist() == [
        *(["M,NR,AT", n + 1, y] for n, y in enumerate([10.5, 11.5, 12.5, 4.5])),
        *(["M,NR,BE", 3, 7], ["M,NR,BE", 4, 8]),
        *(["M,NR,CZ", 1, 1], ["M,NR,CZ", 3, 3], ["M,NR,CZ", 4, 4]),
    ]
    assert "'2 kg' in column 3" in table.failed["M,NR,DE"]
    assert any("Ignored 'b', 'be', 'e', 'p'" in note for note in table.notes)


def test_series_whose_numbers_disagree_are_read_apart(read):
    table = read("Date;A;B;C\n2021-01;$1.5;2,5 €;1\n2021-02;$2.5;3,5 €;x\n2021-03;;;2")
    assert table.data["y"].tolist() == [1.5, 2.5, 2.5, 3.5]
    assert list(table.failed) == ["C"]


def test_among_hundreds_of_series_none_is_the_plan_of_those_that_end_early(read):
    wide = pd.DataFrame(RANDOM.integers(100, 900, (24, 300)), MONTHS.rename("Date"))
    wide = wide.add_prefix("S").astype(object).assign(Zeros=0, Empty=":")
    wide.iloc[-2:, :200] = ":"
    table = read(wide.reset_index())
    assert list(table.data) == ["unique_id", "ds", "y"]
    assert table.data["unique_id"].unique().tolist() == list(wide)[:-1]
