"""A small problem with a naive rung, which needs no training."""

import numpy as np
import pandas as pd
import pytest

from lib.baselines import Persistence
from lib.challenge import load
from lib.challenge.problem import DATA, LADDER, SETTINGS, store
from lib.challenge.walking import ENTRY, walk

SETTING = """\
title = "Sales"
brief = "Forecast them."
unit = "Units"
horizon = 2
every = 2
seasons = [7]
practice = "2024-03-01"
final = "2024-05-01"
seconds = {seconds}
"""


@pytest.fixture(autouse=True)
def own_looks(monkeypatch, tmp_path):
    monkeypatch.setattr("lib.challenge.looks.get_app_dir", lambda name: tmp_path / name)


def sales(names=None):
    """Six months of days. A promotion adds 30, and the noise has a deviation of 2."""
    random, days = np.random.default_rng(0), pd.date_range("2024", "2024-06-29")
    tables = []
    for size, name in enumerate(names or [None], 1):
        promotion = 1.0 * (random.random(len(days)) < 0.3)
        y = size * (100 + 30 * promotion + random.normal(0, 2, len(days)))
        rows = {"ds": days, "unique_id": name, "y": y.round(1), "promotion": promotion}
        tables.append(pd.DataFrame(rows).dropna(axis=1))
    return pd.concat(tables, ignore_index=True)


@pytest.fixture
def problem_of(tmp_path):
    def make(rows=None, seconds=300, names=None, edit=lambda rows: rows):
        folder = tmp_path / f"problem {len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        (folder / SETTINGS).write_text(SETTING.format(seconds=seconds))
        edit(sales(names) if rows is None else rows).to_csv(folder / DATA, index=False)
        problem = load(folder)
        runs = [
            walk(problem, Persistence(), p, False)[0] for p in ("practice", "final")
        ]
        store(pd.concat(runs).rename(columns={ENTRY: "Naive"}), folder / LADDER)
        return problem

    return make
