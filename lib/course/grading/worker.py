"""What runs in a submission's own process."""

import gc
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from lib.course.exercises import Exercises, fingerprint
from lib.course.exercises.marking import Mark, describe, mark
from lib.course.exercises.master import Exercise
from lib.course.exercises.seeding import seeded
from lib.course.grading import shell
from lib.course.grading.statements import defines, plain, statements
from lib.course.grading.submissions import Submission

# ("statement", its position), ("check", that position, the exercise's number), or
# ("exercise", its number), whose mark is the one that counts.
Step = tuple[str, *tuple[int, ...]]


def work(
    submission: Submission,
    exercises: Sequence[Exercise],
    settled: Mapping[Step, Mark],
    folder: Path,
    report: Connection,
) -> None:
    """Run the notebook and mark it, without repeating the steps already ``settled``."""
    run = run_notebook(submission, exercises, settled, folder, report)
    for exercise in exercises:
        step = ("exercise", exercise.number)
        if step not in settled:
            report.send((step, None))
            report.send((step, run.final_mark(exercise)))


def run_notebook(
    submission: Submission,
    exercises: Sequence[Exercise],
    settled: Mapping[Step, Mark],
    folder: Path,
    report: Connection,
) -> "Run":
    """Run every statement, among copies of the student's files.

    Each step is announced first, so that the supervisor knows what to blame if it has
    to kill this process.
    """
    gc.freeze()  # searching the libraries' objects for garbage takes seconds
    _move_in(submission, folder / "files")
    _silence()
    run = Run(exercises, settled, report, shell.start(folder))
    Exercises.marker = run.check
    with seeded(0):
        for position, source in enumerate(submission.statements):
            run.execute(position, source)
    return run


class Run:
    """One pass through a notebook, from its first statement to its last."""

    def __init__(
        self,
        exercises: Sequence[Exercise],
        settled: Mapping[Step, Mark],
        report: Connection,
        ipython: shell.InteractiveShell,
    ) -> None:
        self.exercises, self.settled, self.report = exercises, settled, report
        self.ipython = ipython
        self.position = 0
        self.begun: set[Step] = set()
        self.checked: dict[int, tuple[Mark, str]] = {}  # with the answer's fingerprint
        self.failures: dict[str, str] = {}  # why a name was not defined
        self.starters = {
            plain(statement): defines(statement) & set(exercise.names)
            for exercise in exercises
            for statement in statements([exercise.starter])
        }

    def execute(self, position: int, source: str) -> None:
        self.position = position
        step = ("statement", position)
        self.report.send((step, None))
        if self.starters.get(plain(source), set()) & self.ipython.user_ns.keys():
            return  # an untouched starter, which would override an answer
        if step in self.settled:
            failure = self.settled[step].message
        else:
            result = self.ipython.run_cell(source)
            failure = _explain(result.error_before_exec or result.error_in_exec)
        self.failures |= dict.fromkeys(defines(source), failure)

    def check(self, exercise: Exercise, answers: Sequence[Any]) -> Mark:
        """Mark an exercise where the notebook checks it, as a step of its own."""
        if exercise not in self.exercises:
            return Mark("not attempted")
        step = ("check", self.position, exercise.number)
        again = step in self.begun
        self.begun.add(step)
        if again:  # a loop of checks must not keep restarting the clock
            result = mark(exercise, answers)
        elif step in self.settled:
            result = self.settled[step]
        else:
            self.report.send((step, None))
            try:
                result = mark(exercise, answers)
                self.report.send((step, result))
            finally:
                self.report.send((("statement", self.position), None))
        self.checked[exercise.number] = result, fingerprint(answers)
        return result

    def final_mark(self, exercise: Exercise) -> Mark:
        """The mark at its last check or, failing that, for the answer as it ends up."""
        scope = self.ipython.user_ns
        missing = [name for name in exercise.names if name not in scope]
        why = f"`{missing[0]}` is not defined." if missing else ""
        unchecked = Mark("not attempted", why)
        result, then = self.checked.get(exercise.number, (unchecked, ""))
        if result.status != "correct" and not missing:
            answers = [scope[name] for name in exercise.names]
            if fingerprint(answers) != then:
                last = mark(exercise, answers)
                if last.status == "correct" or result.status == "not attempted":
                    result = last
        broken = [name for name in exercise.names if self.failures.get(name)]
        if broken and result.status == "not attempted":
            why = self.failures[broken[0]]
            return Mark("crashed", f"`{broken[0]}` was not defined. {why}")
        return result


def _move_in(submission: Submission, folder: Path) -> None:
    """Work among copies of the student's files."""
    (folder / submission.place).mkdir(parents=True)
    for place, stored in submission.beside.items():
        with suppress(OSError):  # it costs only the statements that need it
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(stored, folder / place)
    os.chdir(folder / submission.place)
    sys.path.append(str(Path.cwd()))  # last, so that no file stands in for a library


def _silence() -> None:
    """Have no keyboard and no screen, and throw all output away."""
    os.environ["MPLBACKEND"] = "Agg"
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdin = sys.stdout = sys.stderr = os.fdopen(nowhere, "r+", encoding="utf-8")


def _explain(error: BaseException | None) -> str:
    if isinstance(error, SyntaxError):
        line = (error.text or "").strip()
        return f"SyntaxError: {error.msg}, at the line: {line:.200}"
    return "" if error is None else describe(error)
