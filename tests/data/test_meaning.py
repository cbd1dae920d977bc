"""What a column holds comes from its values or an option, not from part of a name."""

import numpy as np
import pandas as pd
import pytest

from lib.adjusting.traits import describe
from lib.data import load, load_competition, prepare, prepare_all, read_table
from lib.data.preparing.kinds import is_running_total
from lib.data.preparing.names import NAMES, meaning
from lib.errors import InputError
from lib.study import study

DAYS = pd.date_range("2023-01-02", periods=98, unit="us")
BARS = load("apple").loc["2017", ["Open", "High", "Low", "Close", "Volume"]]
WORDS = [
    *(word for names in NAMES.values() for word in names.split()[:12]),
    *["NO", "ID", "attempts", "New York", "Cathedral", "is", "Adj", "100%"],
]


@pytest.fixture
def read(tmp_path):
    def attempt(frame, **options):
        frame.to_csv(tmp_path / "file.csv", index=False)
        return read_table(tmp_path / "file.csv", **options)

    return attempt


def sold(mean, seed=0):
    return np.random.default_rng(seed).poisson(mean, len(DAYS))


def table(**columns):
    return pd.DataFrame({"Date": DAYS, **columns})


def ended(values):
    return np.where(np.arange(len(DAYS)) < 91, values, np.nan)


def names(table):
    return table.data["unique_id"].unique().tolist()


def one(data, horizon=7, **options):
    return next(iter(prepare_all(data, horizon, **options).series.values()))


def misleading(count, seed):
    """Names made of words from the table, none of which is wholly in it."""
    random, found = np.random.default_rng(seed), {}
    while len(found) < count:
        name = " ".join(random.choice(WORDS, random.integers(2, 4))).title()
        if not meaning(name):
            found[name] = None
    return list(found)


WEEKS = np.repeat(np.arange(14) % 3, 7)
FILES = {
    "shops": table(A=sold(200), B=sold(700, 1), C=sold(710, 2), D=sold(2000, 3)),
    "a shop that closed": table(A=sold(700, 1), B=ended(sold(90)), C=sold(400, 2)),
    "a sum": table(A=sold(90), B=sold(70, 1), C=sold(90) + sold(70, 1)),
    "small counts": table(A=sold(1.5))[sold(1.5) > 0],
    "a plan": table(A=ended(sold(300)), B=4.5 + WEEKS, C=sold(20, 1) / 10),
    "discounts": table(A=ended(sold(300)), B=np.where(WEEKS, 10 * WEEKS, np.nan)),
    "a flag": table(A=sold(300), B=WEEKS // 2),
    "a running total": table(A=sold(9).cumsum()),
    "codes": pd.concat([table(A=n, B=sold(80, n)) for n in (4, 7)]),
    "labels": pd.concat([table(A=n, B=sold(8, ord(n))) for n in "CD"]),
    "bars": BARS.set_axis(list("ABCDE"), axis=1).reset_index(),
}


def renamed(frame, new):
    mapping = dict(zip("ABCDE", new, strict=True))
    return frame.rename(columns=mapping).replace(mapping)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("file", FILES)
def test_a_name_that_is_not_in_the_table_changes_nothing(read, file, seed):
    def prepared(frame):
        found = read(frame)
        return len(found.left_out), [
            (r.series.tolist(), r.inputs.values.tolist(), r.timeline, r.kind, r.percent)
            for r in prepare_all(found.data, 7).series.values()
        ]

    assert prepared(renamed(FILES[file], misleading(5, seed))) == prepared(FILES[file])


@pytest.mark.parametrize("file", ["small counts", "a running total"])
def test_nor_does_it_change_the_forecast(read, file):
    frames = FILES[file], renamed(FILES[file], misleading(5, 0))
    first, second = (study(read(frame).data, 7).forecast for frame in frames)
    assert first.equals(second)


@pytest.mark.parametrize(
    "shops",
    [
        ["High Street", "Low Road", "Cathedral Close", "Abbey Close"],
        ["Sales DK", "Sales FI", "Sales NO", "Sales SE"],
        ["Store DK", "Store FI", "Store NO", "Store ID"],
        ["Market", "Close", "Total", "Z"],
    ],
)
def test_shops_are_series_whatever_they_are_called(read, shops):
    found = read(FILES["shops"].set_axis(["Date", *shops], axis=1))
    assert names(found) == shops and not found.left_out


@pytest.mark.parametrize("order", [1, -1])
def test_bars_show_a_price_file_in_any_language(read, order):
    german = ["Eröffnung", "Hoch", "Tief", "Schluss", "Stück"]
    frame = BARS.set_axis(german, axis=1).reset_index()[::order]
    found = read(frame)
    assert found.column == "Schluss" and one(found.data).kind == "price"
    assert "'Hoch', 'Tief', 'Stück'" in found.left_out[0]
    assert names(read(frame, kind="flow")) == german


@pytest.mark.parametrize("seed", range(5))
def test_series_that_move_together_are_no_bars(read, seed):
    random = np.random.default_rng(seed)
    shared = random.normal(0, 2, (48, 1)).cumsum(axis=0)
    fuel = 150 + shared + np.arange(12) / 2 + random.normal(0, 0.7, (48, 12))
    frame = pd.DataFrame(fuel, DAYS[:48].rename("Date")).add_prefix("Town ")
    assert len(names(read(frame.reset_index()))) == 12


@pytest.mark.parametrize("file", ["shops", "a shop that closed", "a sum"])
def test_each_column_of_like_numbers_is_a_series(read, file):
    assert names(read(FILES[file])) == list(FILES[file])[1:]


@pytest.mark.parametrize("order", ["Date", "A"])
def test_numbers_may_name_products_that_seldom_sell(read, order):
    rows = [table(A=n, B=1 + sold(1, n))[sold(0.6, 2 * n) > 0] for n in range(101, 110)]
    found = read(pd.concat(rows).sort_values(order))
    assert found.column == "B" and len(names(found)) == 9


def test_other_sorts_of_number_are_a_plan(read):
    assert list(read(FILES["a plan"]).data) == ["ds", "y", "B", "C"]


def test_every_column_of_numbers_that_is_not_used_is_named(read):
    frame = table(Line=range(98), Site=4, Pies=sold(300), Fair=WEEKS // 2, Note="a")
    said = " ".join(read(frame).left_out)
    assert all(repr(name) in said for name in ("Line", "Site", "Fair"))
    assert "column=" in said and "Note" not in said and "Pies" not in said
    assert "'B', 'C', 'D'" in read(FILES["shops"], column="A").left_out[0]
    assert names(read(table(Rare=WEEKS // 2, Slow=sold(1)))) == ["Rare", "Slow"]


@pytest.mark.parametrize("layout", ["wide", "long", "across"])
@pytest.mark.parametrize(("share", "kept"), [(1, False), (0.5, False), (0.8, True)])
def test_a_total_is_left_out_only_if_it_is_one(read, layout, share, kept):
    frame = (
        FILES["a sum"].assign(C=lambda f: f.C * share).rename(columns={"C": "Total"})
    )
    if layout == "long":
        frame = frame.melt("Date", var_name="Shop")
    elif layout == "across":
        frame = frame.astype({"Date": str}).set_index("Date").T.reset_index()
    found = read(frame)
    assert ("Total" in names(found)) == kept == (not found.left_out)


def test_subtotals_with_no_date_are_skipped(read):
    rows = FILES["labels"].astype({"Date": str})
    subtotal = pd.DataFrame({"Date": [""], "A": "C Total", "B": 5})
    found = read(pd.concat([rows[:98], subtotal, rows[98:]]))
    assert names(found) == ["C", "D"] and not found.failed


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (sold(9).cumsum(), "running-total"),
        (45_000 + sold(9).cumsum(), "running-total"),
        (sold(9).cumsum()[:12], None),
        (5e6 * 1.001 ** np.arange(98), None),
        (100 * 1.03 ** np.arange(98) * (1 + sold(9) / 2000), None),
        (20 * np.arange(98) + sold(9), None),
        (sold(300), None),
    ],
)
def test_what_the_values_show(values, kind):
    series = pd.Series(values, DAYS[: len(values)])
    assert prepare(series).kind == kind
    assert prepare(series, kind="level").kind == "level"


def test_a_stated_kind_governs():
    prices = BARS["Close"].mask(BARS.index > "2017-06-01", BARS["Close"] / 2)
    with pytest.raises(InputError, match="split.*kind="):
        prepare(prices)
    flow = prepare(prices, kind="flow")
    assert flow.timeline.seasons == (5,) and "kept as it is" not in " ".join(flow.notes)
    assert describe(prices, flow.timeline, stated="flow").kind == "ordinary"
    assert describe(prices, flow.timeline).kind == "price"
    counts = pd.Series(sold(2), DAYS, name="Stock")[sold(2) > 0]
    assert one(counts, kind="flow").series.min() == 0 < one(counts).series.min()
    assert one(counts.rename(None), kind="level").series.min() > 0
    with pytest.raises(InputError, match="kind= must be flow, level"):
        one(counts, kind="stock")


@pytest.mark.parametrize(
    ("forms", "currency"),
    [
        (["£{}"] * 2, "£"),
        (["{} EUR", "{}"], "EUR"),
        (["£{}", "${}"], ""),
        (["{}%"], ""),
    ],
)
def test_the_currency_is_kept(read, forms, currency):
    columns = {
        f"S{n}": list(map(form.format, sold(50))) for n, form in enumerate(forms)
    }
    assert read(table(**columns)).currency == currency


@pytest.mark.parametrize("horizon", [7, 10])
@pytest.mark.parametrize(
    ("yes", "no", "planned"),
    [("yes", "", True), ("TV", "", True), ("1", "", True), ("15", "", True)]
    + [("yes", "no", False), ("1", "0", False)],
)
def test_a_blank_plan_says_no_if_the_past_does(read, yes, no, planned, horizon):
    offers = np.where(DAYS[91] > DAYS, np.where(WEEKS == 0, yes, no), "")
    ready = one(read(table(Deal=offers, Pies=ended(sold(300)))).data, horizon)
    assert len(ready.series) == 91 and ready.series.min() > 200
    assert ready.inputs.shape[1] == planned
    assert not ready.inputs.loc[ready.future].any(axis=None)


def test_a_price_that_is_written_when_it_changes_holds(read):
    changes = np.where(np.arange(98) % 7 == 0, 4.5 + WEEKS / 4, np.nan)
    ready = one(read(table(A=ended(sold(300)), B=changes)).data, 1)
    assert ready.inputs["B"].min() == 4.5


@pytest.mark.parametrize("absent", [[], [20, 30, 40]])
@pytest.mark.parametrize(
    ("mark", "known"), [(":", False), ("n/a", False), ("", True), ("-", True)]
)
def test_a_value_marked_as_missing_is_no_zero(read, mark, known, absent):
    cells = (1 + sold(1)).astype(object)
    cells[[10, 50, 97]] = mark
    for frame in table(A=cells), table(A=cells, B=1 + sold(1, 1), C=1 + sold(1, 2)):
        ready = one(read(frame.drop(absent)).data)
        zeros = set(np.flatnonzero(ready.series[:97] == 0))
        assert zeros == {*absent, *([10, 50] if known else [])}
        assert known or (ready.filled.sum(), len(ready.series)) == (2, 97)


@pytest.mark.parametrize("rows", [12, 250])
@pytest.mark.parametrize(
    ("form", "column"),
    [("Close {}", "Close"), ("{}.Close", "Close"), ("{} Adj Close", "Adj Close")],
)
def test_closes_alone_are_named_by_their_symbols(read, walk, form, column, rows):
    closes = {form.format(s): walk(rows, n) for n, s in enumerate(["AAPL", "MSFT"])}
    found = read(pd.DataFrame(closes).rename_axis("Date").reset_index())
    assert (found.column, names(found)) == (column, ["AAPL", "MSFT"])


@pytest.mark.parametrize("rows", [14, 98])
def test_shops_in_two_closes_stay_shops(read, rows):
    shops = {"Cathedral Close": sold(300) + 0.5, "Abbey Close": sold(200, 1) + 0.5}
    frame = table(**shops)[:rows]
    assert names(read(frame)) == list(shops)
    assert one(read(frame.iloc[:, :2]).data).kind is None


def test_a_few_rows_under_close_are_prices_only_if_they_are_not_whole(read):
    frame = table(Market=sold(200), Close=sold(700, 1))[:14]
    assert names(read(frame)) == ["Market", "Close"]
    assert read(frame.assign(Close=frame.Close / 100)).column == "Close"


def test_weekday_is_part_of_the_date_only_if_its_values_fit(read):
    frame = table(Weekday=sold(900), Weekend=sold(400, 1))
    assert names(read(frame)) == ["Weekday", "Weekend"]
    assert read(frame.assign(Weekday=DAYS.dayofweek)).column == "Weekend"


def like(*header, early=0, rows=7, season=0):
    """Columns of like numbers, of which one ends some ``rows`` early."""
    columns = [sold(600, n) + season * (DAYS.dayofweek > 4) for n in range(len(header))]
    columns[early] = np.where(np.arange(98) < 98 - rows, columns[early], np.nan)
    return table(**dict(zip(header, columns, strict=True)))


@pytest.mark.parametrize(
    ("frame", "target"),
    [
        (like("Units shipped", "TV spend", "Radio spend", rows=1), "Units shipped"),
        (like("Colis", "Affichage", "Presse"), "Colis"),
        (like("Colis (EUR)", "Affichage (EUR)", "Presse (EUR)"), "Colis (EUR)"),
        (like("Werbung TV", "Werbung Radio", "Menge", early=2), "Menge"),
        (like("Rain mm", "Discharge", early=1), "Discharge"),
    ],
)
def test_like_numbers_that_run_on_are_a_plan(read, frame, target):
    found = read(frame)
    assert found.column == target and found.data.shape[1] == frame.shape[1]


@pytest.mark.parametrize(
    "frame",
    [
        like("North", "South", "East", rows=2),
        like("Store 1", "Store 2", "Store 3"),
        like("1001", "1002", "1003"),
        like(*"ABCDEF"),
        like("North", "South", early=1, season=300),
    ],
)
def test_a_shop_that_is_late_or_closed_has_no_plan(read, frame):
    assert names(read(frame)) == list(frame)[1:]


@pytest.mark.parametrize(
    "frame",
    [like(*"ABC", season=300), like(*"ABC", rows=50), like("B", "A", early=1)],
)
def test_what_may_be_a_plan_or_a_closed_shop_is_refused(read, frame):
    with pytest.raises(InputError, match="column=.*inputs='none'"):
        read(frame)
    assert names(read(frame, inputs=["none"])) == list(frame)[1:]
    assert "B" in read(frame, column="A").data


def test_no_later_value_is_copied_back_over_an_inputs_first_rows(read):
    begun = np.where(np.arange(98) < 60, np.nan, 1)
    amounts = np.random.default_rng(0).exponential(5000, 98).round(2)
    frame = table(Pies=ended(sold(300)), MarkDown1=begun * amounts, P=begun * 9 + WEEKS)
    inputs = one(read(frame).data).inputs
    assert not inputs["MarkDown1"][:60].any()
    assert inputs["P"][:60].tolist() == pytest.approx([frame.P[60:91].mean()] * 60)


@pytest.mark.parametrize("name", ["Temperature", "Temp °C", "Rate", "% full", "Mean"])
def test_rates_and_temperatures_are_averages(name):
    ready = one(pd.Series(sold(2), DAYS, name=name)[sold(2) > 0])
    assert ready.kind == "average" and ready.series.min() > 0


@pytest.mark.parametrize("name", ["River flow", "Kontostand", "AAPL Adj Close"])
def test_only_an_unadjusted_market_price_is_refused_for_halving(walk, name):
    halved = walk(250) / np.repeat([1, 2], 125)
    assert "kept as it is" in prepare(halved.rename(name)).notes[-1]
    with pytest.raises(InputError, match="split"):
        prepare(halved.rename("AAPL Close"))


def test_a_target_may_be_called_capital_y(read):
    found = read(table(X=sold(300), Y=sold(300, 1)))
    assert found.column == "Y" and "'X'" in found.left_out[0]


@pytest.mark.parametrize(
    "label",
    [{"Bon": 5000 + np.arange(294) // 2}, {"PatientID": np.arange(294) * 37 % 90}],
)
def test_the_numbers_of_sales_are_not_added_up(read, label):
    till = pd.DataFrame({"Date": DAYS.repeat(3), **label})
    assert set(read(till, sum_by="day").data["y"]) == {3}
    assert set(read(till.assign(Paid=2.5), sum_by="day").data["y"]) == {7.5}


def test_days_of_growing_sales_are_added_up(read):
    assert read(table(Pies=sold(2).cumsum()), sum_by="week").column == "Pies"


def test_subtotals_are_left_out_if_they_are_sums(read):
    shops = {"East/A": sold(90), "East/B": sold(70, 1), "West/C": sold(50, 2)}
    totals = {"East/Total": sold(90) + sold(70, 1), "West/Total": sold(50, 2)}
    totals["Total/Total"] = sum(shops.values())
    assert names(read(table(**shops, **totals))) == list(shops)
    assert names(read(table(**shops, **{"Total sales": totals["Total/Total"]}))) == [
        *shops
    ]


@pytest.mark.parametrize(("rows", "freq"), [("yearly", "YS"), ("quarterly", "QS")])
def test_what_grows_steadily_is_no_running_total(rows, freq):
    whole = load_competition("M3", rows)
    for _, y in whole.groupby("unique_id")["y"]:
        dates = pd.date_range("1950", periods=len(y), freq=freq)
        assert not is_running_total(y.set_axis(dates))
    assert prepare(pd.Series(sold(9).cumsum(), DAYS, name="Sales")).kind == "flow"


def test_spending_with_a_gap_is_still_a_series(read):
    frame = table(Income=sold(900), Spend=np.where(DAYS[9] == DAYS, np.nan, sold(800)))
    assert names(read(frame)) == ["Income", "Spend"]
