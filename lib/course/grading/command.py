"""``course grade``: find the work, mark it, save the marks, then print them."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from lib.course.grading import gradebook, processes, submissions, supervisor
from lib.errors import InputError


def grade(
    paths: Sequence[Path],
    student: str | None,
    notebooks: Sequence[str],
    outputs: gradebook.Outputs,
    limits: supervisor.Limits,
    jobs: int,
) -> None:
    for file in filter(None, (outputs.csv, outputs.json)):
        if file.is_dir() or file.suffix.lower() in (*submissions.SUFFIXES, ".zip"):
            raise InputError(f"Results cannot go in {file}; name a .csv or .json file.")
    if outputs.feedback and outputs.feedback.is_file():
        raise InputError(f"{outputs.feedback} is a file; give --feedback a folder.")
    due = submissions.notebooks_called(notebooks)
    with (
        _tidy_on_sigterm(),
        processes.serving(supervisor.PRELOAD),
        TemporaryDirectory() as scratch,
    ):
        found = submissions.find(paths, Path(scratch), student, due, outputs.include)
        with closing(supervisor.mark_all(found, limits, jobs)) as marks:
            progress = tqdm(marks, "Marking", len(found), unit="file", disable=None)
            batch = [gradebook.Graded(*p) for p in zip(found, progress, strict=True)]
    try:
        written = outputs.write(batch)
    finally:  # if a file cannot be written, the marks are at least on the screen
        encoding = sys.stdout.encoding or "utf-8"
        text = "\n".join(map(gradebook.summary, batch))
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    for path in written:
        print(f"Wrote {path}", file=sys.stderr)


@contextmanager
def _tidy_on_sigterm() -> Iterator[None]:
    """Leave by an exception, which ends the workers and removes the scratch folders."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
