"""``course challenge score`` and ``course grade --challenge``."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
from tqdm import tqdm

from lib.challenge import losses, scoring
from lib.challenge.problem import Period
from lib.course.challenge import entries, leaderboard
from lib.course.grading import processes, submissions
from lib.course.grading.supervisor import Limits
from lib.errors import InputError
from lib.files import replacing, write_csv


def score(notebook: Path, final: bool, limits: Limits) -> None:
    """Print one notebook's result, and save its two pictures beside it."""
    period: Period = "final" if final else "practice"
    if notebook.is_dir() or notebook.suffix.lower() not in submissions.SUFFIXES:
        raise InputError(f"{notebook} is not a .py or .ipynb file.")
    with (
        processes.serving(entries.PRELOAD),
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        found = submissions.find([notebook], Path(scratch), "you", read=entries.read)
        if found[0].statements:
            (problem := entries.problem_of(found[0])).origins(period)
            [run] = entries.run_all(found, problem, period, limits, 1)
        else:
            run = entries.unread(found[0])
    if run.table is None:
        raise InputError(f"{notebook} could not be scored: {run.fault}")
    result = scoring.placed(problem, period, run.table, run.seconds)
    print(result, flush=True)
    plt.switch_backend("agg")
    for name, draw in ("ladder", result.plot), ("errors", result.plot_errors):
        draw()
        path = notebook.with_name(f"{notebook.stem}-{period}-{name}.png")
        with replacing(path) as draft:
            plt.savefig(draft)
        print(f"Wrote {path}", file=sys.stderr)


def grade(
    paths: Sequence[Path],
    student: str | None,
    challenge: str,
    files: tuple[Path, Path],
    limits: Limits,
    jobs: int,
) -> None:
    """Score a class on the final period, and write the CSV file and the page."""
    problem = scoring.load(challenge)
    problem.origins("final")
    for file, suffix in zip(files, (".csv", ".html"), strict=True):
        if file.is_dir() or file.suffix.lower() != suffix:
            raise InputError(
                f"The leaderboard cannot go in {file}; name a {suffix} file."
            )
        if problem.folder in file.resolve().parents:
            raise InputError(f"{file} is in the problem's own folder; name another.")
    results = [file.resolve() for file in files]
    with (
        processes.serving(entries.PRELOAD),
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        found = submissions.find(
            paths,
            Path(scratch),
            student,
            is_result=lambda path: path.resolve() in results,
            read=entries.read,
        )
        with closing(entries.run_all(found, problem, "final", limits, jobs)) as each:
            runs = list(tqdm(each, "Scoring", len(found), unit="entry", disable=None))
    table = leaderboard.board(problem, runs)
    try:
        write_csv(table, files[0])
        leaderboard.write_page(problem, table, files[1])
    finally:  # if a file cannot be written, the places are at least on the screen
        print(leaderboard.text(table, losses.names(problem)[0]))
    for file in files:
        print(f"Wrote {file}", file=sys.stderr)
