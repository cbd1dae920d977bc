"""What a learner sees, and that their work is safe."""

from dataclasses import replace

import numpy as np
import pytest

from lib.course import exercises as module
from lib.course.exercises import Exercises, master, notebooks
from lib.errors import InputError
from lib.windowing import make_windows as borrowed

NAME = "01_simple_rnn"


@pytest.fixture
def exercises():
    return Exercises(NAME)


def right(scaled, low, high):
    return np.abs(np.diff(scaled)).mean() * (high - low)


def crashes(scaled, low, high):
    return scaled[99]


def forgets_to_return(scaled, low, high):
    right(scaled, low, high)


def persistence_mae(scaled, low, high):
    return ...


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (right, "Correct: 1 of 1 points"),
        (persistence_mae, "Not attempted: 0 of 1 points"),
        (forgets_to_return, "Is a `return` missing?"),
        (lambda *_: "twenty", "expected numbers but got 'twenty'"),
        (crashes, "Crashed: 0 of 1 points"),
        (crashes, "at the line: return scaled[99]"),
    ],
)
def test_check_tells_the_outcomes_apart(exercises, capsys, answer, says):
    assert exercises.check(1, answer) is (answer is right)
    assert says in capsys.readouterr().out


def test_calling_lib_under_another_name_earns_nothing(exercises, capsys):
    def cut(values, window):
        return borrowed(values, window=window).X, values[window:, None]

    assert not exercises.check(2, cut)
    assert "it calls `make_windows`" in capsys.readouterr().out


def test_the_total_follows_the_latest_check(exercises, capsys):
    exercises.check(1, right), exercises.check(4, " C "), exercises.check(1, crashes)
    exercises.total()
    assert "\n1 of 11 points so far\n" in capsys.readouterr().out


def total_after(capsys, *cells):
    scope = {"__name__": "__main__", "np": np, "exercises": Exercises(NAME)}
    for cell in cells:
        exec(cell, scope)
    capsys.readouterr()
    scope["exercises"].total()
    return capsys.readouterr().out


ANSWER = """
misses = lambda s: np.abs(np.diff(s))
def persistence_mae(scaled, low, high):
    return misses(scaled).mean() * (high - low)
"""
CHECK = "exercises.check(1, persistence_mae)"


@pytest.mark.parametrize(
    ("cells", "points", "says"),
    [
        ([ANSWER], 0, "not counted: exercises 1, 2, 3, 4, 5, 6."),
        ([ANSWER, CHECK], 1, "not counted: exercises 2, 3, 4, 5, 6."),
        ([ANSWER, CHECK, ANSWER.replace("- low", "")], 0, "not counted: exercise 1."),
        ([ANSWER, CHECK, "misses = np.diff"], 1, "was changed: exercise 1."),
    ],
    ids=["reopened", "checked", "answer made wrong", "helper made wrong"],
)
def test_the_total_says_what_has_not_been_checked(capsys, cells, points, says):
    total = total_after(capsys, *cells)
    assert total.startswith(f"{points} of 11 points so far") and says in total


def test_running_an_unchanged_answer_again_keeps_its_points(capsys):
    again = total_after(capsys, ANSWER, CHECK, ANSWER)
    assert again == total_after(capsys, ANSWER, CHECK)


def test_a_total_with_everything_checked_has_no_reservation(capsys):
    checks = [f"exercises.check({number}, ...)" for number in range(2, 7)]
    assert total_after(capsys, ANSWER, CHECK, *checks) == "1 of 11 points\n"


@pytest.mark.parametrize("name", master.names())
def test_a_notebook_ends_by_saying_how_to_hand_it_in(name):
    last = notebooks.blank(master.load(name)).cells[-1].source
    assert f"`exercises/{name}.py`" in last and "from `.py` to `.ipynb`" in last


def test_hints_come_one_at_a_time_and_the_solution_only_on_request(
    exercises, monkeypatch
):
    shown = []
    monkeypatch.setattr(module, "display", lambda markdown: shown.append(markdown.data))
    for _ in range(3):
        exercises.hint(1)
    exercises.solution(1)
    assert [text.count("**Hint") for text in shown] == [1, 2, 2, 0]
    assert ["def persistence_mae" in text for text in shown] == [False] * 3 + [True]


def test_a_blank_notebook_gives_nothing_away():
    blank = notebooks.blank_text(master.load(NAME))
    assert "np.diff" not in blank and "def check" not in blank


def test_an_answer_that_is_marked_several_times_is_written_once():
    capstone = master.load("11_your_own_data")
    first, *rest = capstone.exercises[-4:]
    assert not first.continues and all(exercise.continues for exercise in rest)
    blank = notebooks.blank_text(capstone)
    page = "\n".join(cell.source for cell in notebooks.page(capstone).cells)
    assert blank.count(first.starter) == page.count(first.starter) == 1
    assert page.count(first.solution) == 1
    for exercise in rest:
        assert f"exercises.check({exercise.number}, forecast)" in blank
        assert exercise.reasoning in page


@pytest.mark.parametrize(
    ("number", "tags"), [(1, ["starter", "solution"]), (2, ["starter"])]
)
def test_a_forgotten_starter_is_not_taken_for_a_shared_answer(tmp_path, number, tags):
    text = (master.MASTERS / f"{NAME}.py").read_text("utf-8")
    before, heading, after = text.partition(f"# ## {number}. ")
    for tag in tags:
        after = after.replace(f'tags=["{tag}"]', 'tags=["demo"]', 1)
    (tmp_path / "master.py").write_text(before + heading + after, "utf-8")
    with pytest.raises(InputError, match=f"exercise {number}: .* 'starter'"):
        master.read(tmp_path / "master.py")


def test_only_an_untouched_notebook_is_ever_replaced(tmp_path):
    old, path = master.load(NAME), tmp_path / f"{NAME}.py"
    old, new = map(notebooks.blank, (old, replace(old, exercises=old.exercises[:-1])))
    assert notebooks.hand_out(old, path) == "written"
    assert notebooks.hand_out(old, path) == "up to date"
    assert notebooks.hand_out(new, path) == "written"

    answered = path.read_text("utf-8").replace("too_good = ...", 'too_good = "c"')
    path.write_text(answered, "utf-8")
    for edition in (old, new):
        assert notebooks.hand_out(edition, path).startswith("kept")
        assert path.read_text("utf-8") == answered
