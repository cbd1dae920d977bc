import csv
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from lib.baselines import Persistence
from lib.challenge import candidates, load, rungs, score
from lib.challenge.problem import NAMES
from lib.course.challenge import entries, leaderboard, making, starter
from lib.course.exercises import notebooks
from lib.course.grading.submissions import Submission, find
from lib.data import read_table
from lib.errors import InputError
from lib.evaluation.table import model_names

ROOT = Path(__file__).parents[2]
ENTRY = """\
import numpy as np
from lib import challenge
problem = challenge.load(".")
{before}
class Entry:
    def fit(self, history):
        {fit}
    def predict(self, past, future):
        return {predict}
entry = Entry()
challenge.score(problem, entry, final=True)
"""
TRUTH = '100 + 30 * future["promotion"]'


def entry(predict=TRUTH, fit="pass", before=""):
    return ENTRY.format(predict=predict, fit=fit, before=before)


def course(*words, folder):
    command = [sys.executable, "-c", "from lib.course.cli import main; main()"]
    return subprocess.run(
        [*command, *map(str, words)], cwd=folder, capture_output=True, encoding="utf-8"
    )


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    for variable in "XDG_CONFIG_HOME", "HOME", "APPDATA":
        monkeypatch.setenv(variable, str(tmp_path / "home"))


def test_a_class_is_ranked_and_a_faulty_entry_costs_the_others_nothing(
    problem_of, tmp_path
):
    problem = problem_of(seconds=2)
    files = {
        "ada/entry.py": entry(before="print(undefined)"),
        "=ben<b>/entry.ipynb": jupytext.writes(
            jupytext.reads(
                entry(f"{TRUTH} + helper.SHIFT", before="import helper"), "py"
            ),
            "ipynb",
        ),
        "=ben<b>/helper.py": "SHIFT = 0.01",
        "flat/entry.py": entry("np.tile([95, 100, 130], (2, 1))"),
        "crash/entry.py": entry(fit="1 / 0"),
        "exit/entry.py": entry(fit="import os; os._exit(0)"),
        "shape/entry.py": entry("np.zeros(5)"),
        "slow/entry.py": entry(
            fit="import time; t = time.process_time()\n"
            "        while time.process_time() < t + 2.1: pass"
        ),
        "syntax/entry.py": entry("(1 +"),
        "lacks/entry.py": "import absent\nmodel = absent.Model()\nentry = model",
        "essay/report.pdf": "no code",
        "notes/scratch.py": "x = 1",
    }
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    done = course("grade", "class.zip", "--challenge", problem.folder, folder=tmp_path)
    assert done.returncode == 0, done.stderr
    with (tmp_path / "leaderboard.csv").open(encoding="utf-8") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    ranked = {n: (row["place"], row["tied"]) for n, row in rows.items() if row["place"]}
    assert ranked == {
        "ada": ("1", "True"),
        "'=ben<b>": ("1", "True"),
        "flat": ("3", "False"),
    }
    final = pd.read_csv(problem.folder / "data.csv").tail(60)
    expected = (final["y"] - 100 - 30 * final["promotion"]).abs().mean()
    assert float(rows["ada"]["error"]) == pytest.approx(expected)
    assert rows["ada"]["beats"] == "Naive" and not rows["ada"]["pinball"]
    assert float(rows["flat"]["pinball"]) > 0
    reasons = {
        "crash": "ZeroDivisionError: division by zero, at the line: 1 / 0",
        "exit": "ended the Python process",
        "shape": "shape (5,)",
        "slow": "budget of 2 s",
        "syntax": "SyntaxError",
        "lacks": "No module named 'absent'",
        "essay": "no .py or .ipynb file",
        "notes": "no line of it sets `entry`",
    }
    assert rows.keys() == ranked.keys() | reasons.keys()
    for name, reason in reasons.items():
        assert reason in rows[name]["note"]
    page = BeautifulSoup(
        (tmp_path / "leaderboard.html").read_text("utf-8"), "html.parser"
    )
    assert not page.select("b, script, link, img") and "=ben<b>" in page.get_text()
    assert [td.text for td in page.select(".wide tbody td:first-child")][:2] == [
        "=1"
    ] * 2
    assert not (tmp_path / "home").exists() or not [*tmp_path.glob("home/**/looks")]


@pytest.mark.parametrize(
    ("name", "text"), [("entry.py", ""), ("entry.ipynb", "{"), ("soil.py", "x = 1")]
)
def test_a_class_with_one_sound_entry_is_still_a_class(name, text, tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr("ada/entry.py", entry())
        archive.writestr(f"ben/{name}", text)
    ada, ben = find([tmp_path / "class.zip"], tmp_path, read=entries.read)
    assert (ada.student, ada.fault, ben.student) == ("ada", "", "ben")
    assert ben.fault and not ben.statements


def test_the_command_scores_a_starter_and_counts_its_looks(problem_of):
    folder = problem_of().folder
    notebooks.hand_out(starter.notebook(load(folder)), folder / "entry.py")
    notebook = Path(folder.name, "entry.py")
    done = course("challenge", "score", notebook, "--final", folder=folder.parent)
    assert done.returncode == 0, done.stderr
    assert "place 1 of 2, at look 1 of the final period" in done.stdout
    assert "draws with Naive" in done.stdout and "Warning" not in done.stderr
    assert len([*folder.glob("entry-final-*.png")]) == 2
    missing = course("challenge", "score", "absent.py", folder=folder)
    assert "absent.py does not exist" in missing.stderr


def test_the_command_scores_only_the_problem_that_a_notebook_loads(tmp_path):
    def loaded(*statements):
        submission = Submission("", tmp_path / "entry.py", "entry", [*statements])
        return entries.problem_of(submission).folder.name

    (tmp_path / "weights").mkdir()
    assert loaded('# load("soil")\nload("weights")', 'load("oil")') == "oil"
    with pytest.raises(InputError, match="loads soil and oil"):
        loaded('load("soil")', 'load("oil")')
    with pytest.raises(InputError, match="keep it in the problem's folder"):
        loaded('load(".")')


@pytest.mark.filterwarnings("error")
def test_a_class_of_broken_entries_gets_rows_that_can_be_told_apart(
    problem_of, tmp_path
):
    problem, student = problem_of(), "Ada_7_assignsubmission_file_"
    found = [Submission(student, Path("entry.py"), place=Path(f)) for f in "ab"]
    table = leaderboard.board(problem, [entries.Run(s, fault="Broken") for s in found])
    assert leaderboard.text(table, "MAE").splitlines() == [
        f"  -  {student} ({folder}/entry.py)  NOT RANKED: Broken" for folder in "ab"
    ]
    leaderboard.write_page(problem, table, tmp_path / "page.html")
    assert "Ada_7<small>b/entry.py" in (tmp_path / "page.html").read_text("utf-8")


def losses(**columns):
    rows = np.arange(len(next(iter(columns.values()))))
    keys = {"unique_id": "a", "ds": rows + 1, "cutoff": rows, "y": 0.0}
    return pd.DataFrame(keys | columns)


def test_equal_entries_are_seldom_parted_and_a_real_gap_is_found():
    random, parted, found = np.random.default_rng(0), 0, 0
    for _ in range(15):
        noise = {name: random.exponential(1, 100) for name in "abcd"}
        places = leaderboard.places(losses(**noise, worse=random.exponential(2.5, 100)))
        parted += len({places[name] for name in noise}) > 1
        found += places["worse"] == 5
    assert parted <= 2 and found >= 14


def test_with_too_few_forecasts_all_are_tied():
    assert leaderboard.places(losses(a=[9.0] * 3, b=[1.0] * 3)) == {"b": 1, "a": 1}


@pytest.fixture
def quick_rungs(monkeypatch):
    kinds = {"Naive": candidates.naive, "Linear model": candidates.linear}
    monkeypatch.setattr(rungs, "KINDS", kinds)
    monkeypatch.setattr(candidates, "MOST_SAMPLES", 0)


def shops(months=100):
    """Two shops, of which one has a gap, and a third that closed."""
    random, dates = (
        np.random.default_rng(0),
        pd.date_range("2015", periods=months, freq="MS"),
    )
    tables = []
    for name, count in {"007": months, "North": months, "Closed": 30}.items():
        offer = random.random(count) < 0.3
        sales = (500 + 200 * offer + random.normal(0, 10, count)).round()
        rows = {"Month": dates[:count], "Shop": name, "Sales *net*": sales}
        tables.append(pd.DataFrame(rows).assign(Offer=np.where(offer, "yes", "no")))
    return pd.concat(tables, ignore_index=True).drop(months - 30)


def test_a_teachers_file_becomes_a_problem_whose_handout_has_no_final_period(
    quick_rungs, tmp_path, capsys
):
    rows = shops()
    rows.loc[rows["Month"] == rows["Month"].max(), "Sales *net*"] = None  # the plan
    rows.to_csv(tmp_path / "shops.csv", index=False)
    table, said = read_table(tmp_path / "shops.csv"), []
    making.make(table, 2, tmp_path / "set", 60, said.append)
    assert any("Left out Closed" in line for line in said)
    kept, handout = (load(tmp_path / "set" / name) for name in ("keep", "handout"))
    assert kept.inputs == ["Offer"] and kept.history.equals(handout.history)
    assert [*kept.history["unique_id"].unique()] == ["007", "North"]
    assert r"Sales \*net\*" in kept.title
    for name in "data.csv", "ladder.csv.gz":
        dates = pd.read_csv(handout.folder / name, parse_dates=["ds"])["ds"]
        assert dates.max() < kept.start("final")
    with pytest.raises(InputError, match="whoever set it"):
        score(handout, Persistence(), final=True)

    result = score(handout, Persistence())
    assert result.table.equals(score(kept, Persistence()).table)
    assert model_names(result.table)[1:] == ["Naive", "Linear model", "course forecast"]
    assert (
        result.ladder["you are"][["Linear model", "course forecast"]] == "worse"
    ).all()
    filled = (result.table["unique_id"] == "007") & (result.table["ds"] == "2020-11-01")
    assert not filled.any() and (result.table["ds"] == "2020-11-01").any()
    assert "too few separate" not in capsys.readouterr().out


def test_a_problem_keeps_any_character_in_a_name(problem_of, tmp_path):
    problem = problem_of()
    settings = tomllib.loads((problem.folder / "problem.toml").read_text())
    unit = "".join(map(chr, range(256))) + "€📈"
    made = making._write(tmp_path / "made", settings | {"unit": unit}, problem._rows)
    assert made.unit == unit


def test_a_teacher_is_told_when_a_file_is_too_short(quick_rungs, tmp_path, capsys):
    shops(40).query("Shop == 'North'").to_csv(tmp_path / "shop.csv", index=False)
    table = read_table(tmp_path / "shop.csv")
    with pytest.raises(InputError, match="too little history"):
        making.make(table, 18, tmp_path / "set", 60, print)
    assert not (tmp_path / "set").exists()
    making.make(table, 6, tmp_path / "set", 60, print)
    assert "all the entries will be shown as tied" in capsys.readouterr().out
    with pytest.raises(InputError, match="exists"):
        making.check_folder(tmp_path / "set")


@pytest.mark.parametrize("name", NAMES)
def test_a_starter_runs_as_it_is(name):
    notebook, scope = starter.notebook(load(name)), {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, scope)
    assert scope["result"].period == "practice" and len(scope["result"].ladder) == 7
    plt.close("all")


@pytest.mark.skipif(not os.environ.get("CI"), reason="a learner may have worked in it")
@pytest.mark.parametrize("name", NAMES)
def test_the_starters_that_are_handed_out_are_blank(name):
    blank = notebooks.as_text(starter.notebook(load(name)))
    assert (ROOT / "challenges" / f"{name}.py").read_text("utf-8") == blank
