"""Time the marking of thirty submissions of one notebook.

Usage: ``make bench NAME=grading ARGS=02_univariate_monthly``. Every submission answers
every exercise, training included; one in three has mistakes, and one loops for ever.
With ``--against COMMIT``, the code of that commit marks the same files in the same run.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from lib.course.exercises import master, notebooks

STUDENTS = 30
ROOT = Path(__file__).parents[1]


def submission(name: str, student: int) -> str:
    text = notebooks.blank_text(master.load(name))
    for exercise in master.load(name).exercises:
        slips = student % 3 == 1 and (student + exercise.number) % 2
        answer = exercise.wrong[0] if slips else exercise.solution
        text = text.replace(exercise.starter, answer)
    return text + ("\n# %%\nwhile True:\n    pass\n" if student == 0 else "")


def unpack(commit: str, folder: Path) -> Path:
    archive = folder.with_suffix(".zip")
    subprocess.run(["git", "archive", "-o", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    compileall.compile_dir(folder / "lib", quiet=1)
    return folder


def timed(code: Path, folder: Path) -> dict[str, int]:
    """Mark the class in ``folder`` with the ``lib`` that is in ``code``."""
    course = Path(sys.executable).with_name("course")
    started = time.perf_counter()
    subprocess.run(
        [str(course), "grade", "class", "--csv", "marks.csv"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(code)},
        check=True,
        stdout=subprocess.DEVNULL,
    )
    seconds = round(time.perf_counter() - started)
    full_marks = len(pd.read_csv(folder / "marks.csv").query("score == max_score"))
    return {"full_marks": full_marks, "seconds": seconds}


def main(name: str, against: str | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "class").mkdir()
        for student in range(STUDENTS):
            path = folder / "class" / f"{student}.py"
            path.write_text(submission(name, student), "utf-8")
        figures: dict[str, object] = {"submissions": STUDENTS, **timed(ROOT, folder)}
        if against:
            figures[against] = timed(unpack(against, folder / "other"), folder)
    print(json.dumps(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", nargs="?", default="02_univariate_monthly")
    parser.add_argument("--against", metavar="COMMIT")
    arguments = parser.parse_args()
    main(arguments.notebook, arguments.against)
