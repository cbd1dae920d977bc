import re
from datetime import datetime, time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lib.data import prepare, read_series
from lib.data.reading import limits
from lib.errors import InputError

EXPORTS = Path(__file__).parents[3] / "shared" / "exports"
DAYS = ["2024-01-12", "2024-01-15", "2024-01-16"]
VALUES = [1234.5, -20.25, 1234567.0]
CLEAN = "Date,Sales\n2024-01-12,1234.5\n2024-01-15,-20.25\n2024-01-16,1234567\n"
BODY = CLEAN.partition("\n")[2]


@pytest.fixture
def read(tmp_path):
    def attempt(content, **options):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_series(path, **options)

    return attempt


def table(dates=DAYS, values=VALUES):
    rows = zip(dates, values, strict=False)
    return "Date;Sales\n" + "".join(f"{date};{value}\n" for date, value in rows)


def assert_clean(reading):
    assert reading.series.to_dict() == dict(
        zip(pd.to_datetime(DAYS), VALUES, strict=True)
    )


FILES = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": table(values=["£1234.5", "-£20.25", "£1234567"]).encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + table(),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "    "),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "blank rows": CLEAN.replace("\n", "\n\n,\n"),
    "title": "Shop report\nFrom,2024-01-12\nCurrency,USD\n\n" + CLEAN,
    "title with a year": "Sales report,\nYear,2024\n,\n" + CLEAN,
    "units row": "Date,Sales\n,USD\n" + BODY,
    "footer": CLEAN + "Total,1235781.25\n\nSource: tills, 2024, all shops, net\n",
    "header again": CLEAN.replace("2024-01-15", "Date,Sales\n2024-01-15"),
    "no header": BODY,
    "a number for a name": "Date,7203\n" + BODY,
    "newest first": "Date,Sales\n" + "\n".join(BODY.split()[::-1]),
    "missing marks": CLEAN + "2024-01-17,null\n2024-01-18,.\n2024-01-19,#N/A\n",
    "row numbers": ",Date,Sales\n"
    + "".join(f"{n},{row}\n" for n, row in enumerate(BODY.split())),
    "one symbol": "Symbol,Date,Sales\n" + "".join(f"A,{r}\n" for r in BODY.split()),
    "dates last": "Sales,Day\n1234.5,20240112\n-20.25,20240115\n1234567,20240116",
    "adjusted": "DATE, close , ADJ CLOSE\n" + BODY.replace(",", ",7,"),
    "three header lines": "Price,High,Close\nTicker,A,A\nDate,,\n"
    + BODY.replace(",", ",7,"),
    "year, month, day": "Year,Month,Day,Sales\n" + BODY.replace("-01-", ",1,"),
    "german": "Datum;Umsatz\n12.01.2024;1.234,5\n15.01.2024;-20,25\n"
    "16.01.2024;1.234.567\n",
}


@pytest.mark.parametrize("form", FILES)
def test_files_as_people_save_them(read, form):
    assert_clean(read(FILES[form]))


@pytest.mark.parametrize(
    "values",
    [
        "$1,234.50|($20.25)|$1,234,567.00",
        "1 234,5 €|−20,25 €|1\u202f234\u202f567 €",
        "₹1,234.5|₹-20.25|₹12,34,567",
        "CHF 1’234.5|CHF 20.25-|CHF 1'234'567",
        "1.2345K|-20.25|1.234567M",
        "1.2345E+03|-2025e−2|+1234567",
        "１２３４．５|－２０．２５|１２３４５６７",
    ],
)
def test_number_forms(read, values):
    assert read(table(values=values.split("|"))).series.tolist() == pytest.approx(
        VALUES
    )


@pytest.mark.parametrize(
    "dates",
    [
        "12/01/2024|15/01/2024|16/01/2024",
        "1/12/24|1/15/24|1/16/24",
        "Jan 12, 2024|January 15th, 2024|Tue, 16 Jan 2024",
        "12-JAN-24|15-JAN-24|16-JAN-24",
        "12. Januar 2024|15 janv. 2024|16 de enero de 2024",
        "2024年1月12日|2024/1/15|2024.01.16",
        "2024-01-12T00:00:00+09:00|2024-01-15 00:00:00.000+0900|2024-01-16 12:00 AM",
        "45303|45306|45307",
        "1705017600|1705276800|1705363200",
    ],
)
def test_date_forms(read, dates):
    assert_clean(read(table(dates.split("|"))))


@pytest.mark.parametrize(
    ("content", "last"),
    [
        (table(["Nov-23", "Dec-23", "Jan-24"]), "2024-01-01"),
        (table(["2023M11", "2023-12", "01/2024"]), "2024-01-01"),
        (table(["202311", "202312", "202401"]), "2024-01-01"),
        (table(["2023Q4", "Q1 2024", "2024-Q2"]), "2024-04-01"),
        (table(["2020-W52", "2020-W53", "2021-W01"]), "2021-01-04"),
        ("Year,Sales\n2021,1999\n2022,2001\n2023,2010", "2023-01-01"),
        ("Year,Month,Sales\n2023,Dec,5\n2024,Jan,6\n2024,Feb,7", "2024-02-01"),
        ("Month,Year,Sales\n12,2023,5\n1,2024,6\n2,2024,7", "2024-02-01"),
        ("Year,Quarter,Sales\n2023,Q4,5\n2024,Q1,6\n2024,Q2,7", "2024-04-01"),
        (
            "Date,Time,MW\n2024-01-12,11:30 AM,5\n2024-01-12,1:30 PM,6",
            "2024-01-12 13:30",
        ),
        (
            "<DATE>,<TIME>,<CLOSE>\n20240112,093000,5\n20240112,093500,6",
            "2024-01-12 09:35",
        ),
        ("Date,Hour,MW\n2024-01-12,23,5\n2024-01-12,24,6", "2024-01-13"),
    ],
)
def test_periods_and_dates_in_parts(read, content, last):
    assert read(content).series.index[-1] == pd.Timestamp(last)


@pytest.mark.parametrize(
    ("content", "cause", "options", "last"),
    [
        (
            table(["01/02/2024", "01/03/2024"]),
            "order=",
            {"order": "day-first"},
            -20.25,
        ),
        (table(values=["1,234", "5,678"]), "decimal=", {"decimal": "comma"}, 5.678),
        (table(values=["1.234", "5.678"]), "decimal=", {"decimal": ","}, 5678),
        ("Date,Price,Units\n2024-01-12,1,2", "column=", {"column": "units"}, 2),
        ("Datum;Hoch;Schluss\n13.01.2024;1;2", "column=", {"column": "3"}, 2),
        ("From,To,y\n2024-01-12,2024-01-13,2", "date=", {"date": "To"}, 2),
        (
            "Date,Close,Close\n2024-01-12,1,2",
            "'Close 2', 'Close 3'",
            {"column": "Close 3"},
            2,
        ),
        (
            "Price,Close,Close\nTicker,A,B\nDate,,\n2024-01-12,1,2\n2024-01-15,3,4",
            "'Close A', 'Close B'",
            {"column": "Close B"},
            4,
        ),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(
    read, content, cause, options, last
):
    with pytest.raises(InputError, match=cause):
        read(content)
    assert read(content, **options).series.iloc[-1] == last


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Date,Sales\n", "no rows of data"),
        ("<!DOCTYPE html><p>Too many requests", "web page"),
        (b"PK\3\4 cut short", "damaged workbook"),
        (CLEAN.replace("1234.5", "1,234.5"), "Line 2 has more cells"),
        (BODY.replace("1234567", "1,234"), "Line 3 has more cells"),
        (CLEAN.replace("-20.25", '"-20.25'), "never closed"),
        (CLEAN.replace("-20.25", "about 20"), "'about 20' on line 3"),
        (CLEAN.replace("2024-01-15", ""), "line 3, which is not a date"),
        (CLEAN.replace("2024-01-12", "2O24-01-12"), "line 2, which is not a date"),
        (CLEAN.replace("2024-01-16", "2024-01-1x"), "line 4, which is not a date"),
        (CLEAN.replace("2024-01-15", "2024-02-30"), "line 3 is not a real date"),
        (
            "Date,y,Note\n2024-01-12,5,a\n2024-01-15,1,234,b\n2024-01-16,7,c",
            "Line 3 has",
        ),
        (CLEAN + "\nDate,Costs\n2024-01-17,5", "Another table starts on line 6"),
        (table(["Jan 30", "Jan 31", "Feb 01"]), "which part of 'Jan 30'"),
        (table(values=["12 t", "14 t"]), "not a number"),
        (CLEAN + "2024,99", "not the same kind of date"),
        (table(["13/01/2024", "01/14/2024"]), "not a real date if"),
        (table(values=["1.5", "2,5"]), "decimal point in '1.5'.*comma in '2,5'"),
        (table(values=["$1", "€2"]), "mixes"),
        (table(values=["1e999"]), "too large"),
        (table(values=["null", "null"]), "no values"),
        (
            "Date,Shop,y\n" + "".join(f"{d},{s},{s}\n" for d in DAYS for s in "12"),
            "2 series, told apart by column 'Shop'",
        ),
    ],
)
def test_a_bad_file_gets_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_the_whole_column_settles_order_and_decimal_mark(read):
    series = read(table(["01/02/2024", "13/02/2024"], ["1.234", "2,5"])).series
    assert series.to_dict() == {datetime(2024, 2, 1): 1234, datetime(2024, 2, 13): 2.5}
    assert read(table(values=["0,125", "1,250"])).series.tolist() == [0.125, 1.25]


def test_notes_say_what_was_dropped_and_assumed(read):
    notes = " ".join(read("Date,y\n1/15/24,1.234\n1/12/24,2.345\n1/11/24,\nEnd").notes)
    for part in ["month-first", "two-digit", "Assumed a decimal point", "Sorted"]:
        assert part in notes
    assert "Dropped 1 row" in notes and "'End' on line 5" in notes


def test_an_encoding_can_be_named(read):
    content = CLEAN.replace("Sales", "Цена").encode("cp1251")
    assert read(content, encoding="cp1251").series.name == "Цена"
    with pytest.raises(InputError, match="another encoding="):
        read(content, encoding="utf-8")


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["About this file"])
    real = book.create_sheet("Real")
    for row in [["Title"], [], ["Date", "Time", "MW"]]:
        real.append(row)
    real.append([datetime(2024, 1, 12), time(9), 1.234])
    real.append([datetime(2024, 1, 12), time(10), "2,5"])
    book.save(path)
    assert read_series(path).series.to_dict() == {
        datetime(2024, 1, 12, 9): 1.234,
        datetime(2024, 1, 12, 10): 2.5,
    }
    text = book.create_sheet("Text")
    for line in FILES["german"].split():
        text.append(line.split(";"))
    book.save(path)
    with pytest.raises(InputError, match="'Real', 'Text' with sheet="):
        read_series(path)
    assert_clean(read_series(path, sheet="text"))


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Berlin"])
def test_summer_time_loses_no_hour_and_keeps_the_local_day(read, zone):
    hours = pd.date_range("2023-03-01", "2023-11-30", freq="h", tz=zone)
    load = pd.Series(hours.hour + np.arange(len(hours)) * 1e-6, hours, name="load")
    series = read(load.to_csv()).series
    assert len(series) == len(load)
    for ready in prepare(series), prepare(load):
        assert (ready.series.round() == ready.series.index.hour).all()
        assert ready.filled.sum() == 1 and "Averaged" in " ".join(ready.notes)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match="over the limit"):
        read(CLEAN + BODY * 50)


@given(
    start=st.dates(datetime(1970, 1, 1).date(), datetime(2024, 1, 1).date()),
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=35, max_size=60),
    form=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%b %d, %Y"]),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    direction=st.sampled_from([1, -1]),
)
def test_round_trip(
    tmp_path_factory, start, cents, form, marks, separator, encoding, direction
):
    days = pd.date_range(start, periods=len(cents), unit="us")
    values = np.array(cents) / 100
    written = [f"{v:,.2f} €".translate(str.maketrans(",.", marks)) for v in values]
    path = tmp_path_factory.mktemp("trip") / "file.csv"
    frame = pd.DataFrame({"Day": days.strftime(form), "Sales": written})
    frame[::direction].to_csv(path, sep=separator, encoding=encoding, index=False)
    series = read_series(path).series
    assert series.index.equals(days) and series.tolist() == values.tolist()


@pytest.mark.skipif(not EXPORTS.is_dir(), reason="The vendors' files are not here.")
def test_vendors_files_read_as_their_readme_says():
    readme = (EXPORTS / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(.+?)` \|.*?" + r"\| (\S+) " * 5 + r"\|$", readme, re.M)
    assert {row[0] for row in rows} == {path.name for path in EXPORTS.glob("*.csv")}
    for name, count, first, last, value, total in rows:
        series = read_series(EXPORTS / name).series
        assert len(series) == int(count), name
        assert series.index[[0, -1]].astype(str).tolist() == [first, last], name
        assert series.iloc[-1] == pytest.approx(float(value), abs=1e-4), name
        assert series.sum() == pytest.approx(float(total), abs=0.01), name
        prepare(series)


@pytest.mark.parametrize("mark", ["*", " **", "†", " p", " bde", " (r)", "[e]"])
def test_a_status_after_a_number_is_ignored(read, mark):
    reading = read(table(values=[VALUES[0], f"{VALUES[1]}{mark}", VALUES[2]]))
    assert_clean(reading)
    assert any(f"Ignored {mark.strip()!r}" in note for note in reading.notes)


@pytest.mark.parametrize(
    "values",
    [
        *(["900", f"12 {unit}"] for unit in ["kg", "m", "t", "h", "pcs", "sec"]),
        ["900", "12p"],
        ["30 s", "2 d"],
        ["£1.20", "50 p"],
        ["900M", "1.2 b"],
    ],
    ids="/".join,
)
def test_a_unit_is_not_taken_for_a_status(read, values):
    with pytest.raises(InputError, match="not a number|a unit or a status"):
        read(table(values=values))


def test_a_multiple_is_not_taken_for_a_status(read):
    series = read(table(values=["900", "5 k", "2 bn*"])).series
    assert series.tolist() == [900, 5e3, 2e9]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        ("£22,305|£950|-£1,100", [22305, 950, -1100]),
        ("$1,204|($2,310)|$9,999", [1204, -2310, 9999]),
        ("USD 1,204|USD 2,310|USD 9,999", [1204, 2310, 9999]),
        ("€9,870|€22,305|€1,459", [9870, 22305, 1459]),
        ("22.305 €|9.870 €|950 €", [22305, 9870, 950]),
    ],
)
def test_a_currency_shows_which_mark_sets_off_thousands(
    read, separator, cells, amounts
):
    text = table(values=[f'"{cell}"' for cell in cells.split("|")])
    reading = read(text.replace(";", separator))
    assert reading.series.tolist() == amounts
    assert "going by its currency" in " ".join(reading.notes)


@pytest.mark.parametrize(
    "form",
    ["€1,45{}", "1.45{} €", "$3.45{}", "R$ 5,45{}", "1,45{} $", "£1.45{}"]  # fuel
    + ["22,30{} €", "$22.30{}", "22.30{} KWD", "12.34{}¢", "22.30{}M €", "22.30{}%"],
)
def test_a_price_that_may_have_three_decimals_is_refused(read, form):
    with pytest.raises(InputError, match="decimal="):
        read(table(values=map(form.format, "159")))


def test_the_option_and_the_other_cells_come_before_a_currency(read):
    assert read(table(values=["$1,204"]), decimal="comma").series.iloc[0] == 1.204
    assert read(table(values=["22.305 €", "22.5 €"])).series.iloc[0] == 22.305
    assert read("Date,Fuel\n2024-01-12,$3.459").series.iloc[0] == 3.459
