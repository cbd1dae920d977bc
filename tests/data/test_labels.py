"""The labels that name a file's series, and those that put them in groups."""

import numpy as np
import pandas as pd
import pytest

from lib.data import prepare_all, read_table
from lib.errors import InputError
from lib.study.aggregating import hierarchy_of

MONTHS = pd.date_range("2022-01", periods=14, freq="MS").strftime("%Y-%m").tolist()
TOWNS = {"Ayr": "North", "Oban": "North", "Bath": "South", "Rye": "South"}
LABELS = pd.DataFrame(
    [(area, town, item) for town, area in TOWNS.items() for item in ("Tea", "Buns")],
    [f"{town}/{item}" for town in TOWNS for item in ("Tea", "Buns")],
    ["Area", "Town", "Item"],
)
SALES = pd.DataFrame(
    np.random.default_rng(0).integers(100, 900, (8, 14)), LABELS.index, MONTHS
)
ACROSS = LABELS.join(SALES)
LONG = LABELS.join(
    SALES.stack().rename_axis([None, "Date"]).reset_index(1, name="Sold")
)
LONG = LONG.reset_index(drop=True)


@pytest.fixture
def read(tmp_path):
    def attempt(frame, **options):
        frame.to_csv(tmp_path / "file.csv", index=False)
        return read_table(tmp_path / "file.csv", **options)

    return attempt


def once(frame):
    return frame.assign(Area=frame.Area.mask(frame.Area.duplicated()))


FILES = {
    "long": LONG,
    "long, by date": LONG.sort_values("Date"),
    "long, each area written once": once(LONG),
    "long, with no area in the last rows": LONG.assign(
        Area=LONG.Area.mask(LONG.Date == MONTHS[-1])
    ),
    "long, with a footer": pd.concat([LONG, pd.DataFrame({"Area": ["Source: tills"]})]),
    "long, with a slip": LONG.assign(Area=["north.", *LONG.Area[1:]]),
    "across": ACROSS,
    "across, with a slip": ACROSS.assign(Area=["NORTH", *ACROSS.Area[1:]]),
    "across, each area written once": once(ACROSS),
    "across, the area last": ACROSS[["Town", "Item", *MONTHS, "Area"]],
}


@pytest.mark.parametrize("file", FILES)
def test_a_column_that_groups_the_series_is_a_label_but_no_part_of_a_name(read, file):
    table = read(FILES[file])
    found = table.labels.loc[table.data["unique_id"].unique()]
    assert found.to_dict("index") == LABELS.to_dict("index")
    assert "by 'Town', 'Item', and grouped them by 'Area'" in " ".join(table.notes)
    levels = hierarchy_of(prepare_all(table.data, 1), table.labels).levels
    assert len(levels) == 4
    assert set(levels["Area",]["(Area: South)"]) == set(LABELS.index[4:])


@pytest.mark.parametrize("frame", [LONG, ACROSS])
@pytest.mark.parametrize("ids", [["Item", "Town"], ["Town", "Area", "Item"]])
def test_the_ids_that_are_chosen_are_the_only_labels(read, frame, ids):
    labels = read(frame, ids=ids).labels
    assert list(labels) == ids
    assert labels.values.tolist() == LABELS[ids].values.tolist()
    assert labels.index.tolist() == list(map("/".join, LABELS[ids].values))


@pytest.mark.parametrize(
    "other",
    [
        "EUR",
        LONG.Town + LONG.Item,
        (LONG.Town + LONG.Item).replace("AyrTea", "RyeTea"),
        LONG.Area.mask(LONG.index == 20, "South"),
        LONG.Area.where(LONG.Date == MONTHS[3]),
        LONG.Area.map({"North": "2019-05-01", "South": "2020-07-01"}),
        LONG.Town.str.len(),
    ],
    ids=["one", "unique", "mostly unique", "changes", "remarks", "dates", "numbers"],
)
def test_other_columns_are_no_labels(read, other):
    frame = LONG.assign(unique_id=LONG.Town + LONG.Item, Other=other)
    assert list(read(frame).labels) == [*LABELS, "unique_id"]


def test_rows_across_need_names_of_their_own_but_for_the_totals_of_blocks(read):
    rows = SALES[:4].reset_index(drop=True)
    blocks = pd.concat([pd.Series(["Fig", "Total", "Date", "Total"]), rows], axis=1)
    blocks = blocks.rename(columns={0: "Fruit"})
    assert read(blocks).data["unique_id"].unique().tolist() == ["Fig", "Date"]
    with pytest.raises(InputError, match="Lines 3 and 5 are both named 'Plum'"):
        read(blocks.replace("Total", "Plum"))


@pytest.mark.parametrize("frame", [LONG[["Date"]][:14], LONG.drop(columns="Sold")])
def test_a_file_of_dates_and_labels_alone_is_told_to_add_numbers(read, frame):
    with pytest.raises(InputError, match="No column besides the dates holds numbers"):
        read(frame)


def test_one_row_of_many_has_no_labels(read):
    assert read(ACROSS, column="Ayr/Tea").labels.empty
