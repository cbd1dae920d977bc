"""Columns lined up with spaces, decimal years, and labels after the dates."""

import numpy as np
import pandas as pd
import pytest

from lib.data import read_table
from lib.errors import InputError

MONTHS = pd.date_range("2015-03", periods=40, freq="MS", unit="us")
VALUES = [round(20.5 + n * 37 % 101 / 10, 1) for n in range(40)]
ROWS = list(zip(MONTHS, VALUES, strict=True))
NOTES = [
    "Hill Farm",
    "Location: 4509E 2072N, Lat 51.761 Lon -1.262, 63 metres, since 1853",
    "Averages for 1961 1990",
    "A * marks an estimate, a # another sensor, and  --- a month with no data.",
]


@pytest.fixture
def read(tmp_path):
    def attempt(lines, **options):
        (tmp_path / "file.txt").write_text("\n".join(lines) + "\n")
        return read_table(tmp_path / "file.txt", **options)

    return attempt


def pairs(table, name=None):
    data = table.data[table.data["unique_id"] == name] if name else table.data
    return list(zip(data["ds"], data["y"], strict=True))


@pytest.mark.parametrize("seed", range(40))
def test_a_weather_stations_file(read, seed):
    rng = np.random.default_rng(seed)
    lines = (
        NOTES[: seed % 5] + [""] * (seed % 2) + ["   yyyy  mm   tmax    rain     sun"]
    )
    lines += ["              degC      mm   hours"] * (seed % 3 > 0)
    lines += ["   ----  --   ----    ----    ----"] * (seed % 7 == 0)
    values = rng.uniform(-9, 200, (40, 3)).round(1)
    absent, blank = rng.random((40, 3)) < 0.1, rng.choice(["---", ""])
    absent[: rng.integers(30), 2], absent[-1] = True, False
    for n, day in enumerate(MONTHS):
        cells = [
            f"{blank:>7} " if gone else f"{value:7}{rng.choice([*'    *#'])}"
            for value, gone in zip(values[n], absent[n], strict=True)
        ]
        remark = " Provisional" * (n > 35) + " Moved to site 2" * (n == 9)
        lines.append(f"{day.year:7}{day.month:4}{''.join(cells)}{remark}")
    table = read(lines + ["Site closed"] * (seed % 2))
    assert table.data["unique_id"].unique().tolist() == ["tmax", "rain", "sun"]
    for n, name in enumerate(["tmax", "rain", "sun"]):
        there = ~absent[:, n]
        assert pairs(table, name) == list(
            zip(MONTHS[there], values[there, n], strict=True)
        )
    assert "Ignored the words after 5 rows" in " ".join(table.notes)


def middle(day):
    return day.year + (day.day_of_year + 13.5) / (365 + day.is_leap_year)


COMMENTED = {
    "monthly mean": [
        "#            decimal     monthly    #days",
        "#             date         mean",
    ],
    "mean": [
        "#            decimal       mean     #days",
        "#             date               (of data)",
    ],
    "average": ["# year month decimal average ndays"],
    "ppm": ["#  (yr, mon, decimal)      ppm    #days"],
    "4": [],
}


@pytest.mark.parametrize("column", COMMENTED)
def test_names_in_comments(read, column):
    lines = [
        "# Free to use, with credit",
        "#",
        "# (-99.99 is missing, since 1974)",
        "#",
    ]
    lines += COMMENTED[column]
    for n, (day, value) in enumerate(ROWS):
        value = -99.99 if n == 3 else value
        lines.append(f"{day.year:5}{day.month:4}{middle(day):12.4f}{value:10}{n:9}")
    options = {"date": "3"} if column == "4" else {}
    assert pairs(read(lines, column=column, **options)) == ROWS[:3] + ROWS[4:]


LAYOUTS = {
    "two words above two names": (["Hill Farm", "when value"], "{d:%Y-%m} {v}"),
    "units for the dates": (["date     rain", "yyyy-mm  mm"], "{d:%Y-%m}  {v}"),
    "spaces in cells": ([*NOTES, "Month     Net sales"], "{d:%b %Y}  {v:9}"),
    "spaces in names": ([*NOTES, "Month end   Net sales"], "{d:%F}  {v:9}"),
    "a label": ([*NOTES, "Site       Date        Rain"], "Hill Farm  {d:%F}  {v}"),
    "a last column of words": (["Date Rain Status"], "{d:%F} {v} final"),
    "no names": (NOTES, "{d:%F}  {v}"),
    "row numbers": (["         date value"], "{n:<2} {d:%F}  {v}"),
    "quotes": (['"date" "net sales"'], "{d:%F} {v}"),
    "commas": (["# Notes, and more", "yyyy,mm,rain", ",,mm"], "{d:%Y,%m},{v}#"),
    "a year and its fraction": (["year,t,rain"], "{d:%Y},{t:.3f},{v}"),
    "all three": (["year,month,decimal date,rain"], "{d:%Y,%m},{t:.4f},{v}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts(read, layout):
    top, row = LAYOUTS[layout]
    rows = [row.format(d=d, v=v, n=n, t=middle(d)) for n, (d, v) in enumerate(ROWS, 1)]
    assert pairs(read(top + rows)) == ROWS


def test_days_in_three_columns(read):
    days = pd.date_range("2023-12-10", periods=40)
    rows = [f"{d:%Y %m %d} {v}" for d, v in zip(days, VALUES, strict=True)]
    table = read([*NOTES, "yyyy mm dd rain", *rows])
    assert pairs(table) == list(zip(days, VALUES, strict=True))


def test_mm_beside_single_years_is_rain(read):
    table = read(["yyyy,mm", *(f"{2000 + n},{1 + n % 12}" for n in range(20))])
    assert table.column == "mm" and len(table.data) == 20


def test_nines_that_no_note_mentions_are_values(read):
    lines = ["Profit", "Date  Value", *(f"{d:%F}  -99" for d in MONTHS)]
    assert read(lines).data["y"].tolist() == [-99] * 40


@pytest.mark.parametrize("form", ["time,y", '"","x","y"', '"";"Index";"y"', "Year y"])
@pytest.mark.parametrize("places", [2, 3, 11])
@pytest.mark.parametrize("shift", [0, 0.5])
@pytest.mark.parametrize("months", [1, 3, 6])
def test_decimal_years(read, months, shift, places, form):
    dates = pd.date_range("1998-07", periods=40, freq=f"{months}MS")
    lines = [form]
    for n, value in enumerate(VALUES):
        time = round(1998.5 + (n + shift) * months / 12, places)
        row = f'"{n + 1}",' * ('"' in form) + f"{time:.15g},{value}"
        row = row.replace(",", ";").replace(".", ",") if ";" in form else row
        lines.append(row.replace(",", " ") if " " in form else row)
    assert pairs(read(lines)) == list(zip(dates, VALUES, strict=True))


def test_months_after_a_point_are_no_fractions(read):
    assert pairs(read(["time,y", *(f"{d:%Y.%m},{v}" for d, v in ROWS)])) == ROWS


@pytest.mark.parametrize("header", ["Year,Level", "Date,Level", "When,time"])
def test_measurements_like_years_stay_values(read, header):
    levels = [2019 + n / 2 for n in range(12)]
    when = "{}" if "Year" in header else "{}-01-01"
    rows = [f"{when.format(2019 + n)},{level}" for n, level in enumerate(levels)]
    assert read([header, *rows]).data["y"].tolist() == levels


def test_uneven_numbers_like_years_are_no_dates(read):
    with pytest.raises(InputError, match="No column reads as dates"):
        read(["Weight,Height", *(f"{v},{2000 + v}" for v in VALUES)])


@pytest.mark.parametrize(
    ("left", "right", "ids", "names"),
    [
        (["", "", ""], [",Shop,Total", ",A,6", ",B,15"], [], ["A", "B"]),
        (["Area,", "N,", "N,"], [",Shop", ",A", ",B"], [], ["A", "B"]),
        (["Area,", "N,", "S,"], [",Remark", ",new", ",average"], [], ["N", "S"]),
        (["Area,", "N,", "S,"], [",Code", ",7", ",8"], ["code"], ["7", "8"]),
        (["", "", ""], [",Unit", ",kg", ",kg"], [], ["line 2", "line 3"]),
    ],
)
def test_labels_after_dates_that_run_across(read, left, right, ids, names):
    middle = ["Jan 2024,Feb 2024,Mar 2024", "1,2,3", "4,5,6"]
    table = read(list(map("".join, zip(left, middle, right, strict=True))), ids=ids)
    assert table.data["unique_id"].unique().tolist() == names
    assert table.data["y"].tolist() == [1, 2, 3, 4, 5, 6]
