"""Count how often each problem's final period has been scored, for this user."""

import hashlib
from datetime import datetime
from pathlib import Path

from typer import get_app_dir

from lib.challenge.problem import DATA, Problem


def record(problem: Problem, error: float) -> int:
    """Add a look, and return how many there have been, with this one."""
    path = file_of(problem)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        print(f"{datetime.now():%Y-%m-%d %H:%M},{error:.6g}", file=file)
    return len(path.read_text("utf-8").splitlines())


def file_of(problem: Problem) -> Path:
    """It is named after the data, so a new notebook or folder does not start afresh."""
    digest = hashlib.sha256((problem.folder / DATA).read_bytes()).hexdigest()
    return Path(get_app_dir("beat-the-baseline"), "looks", f"{digest[:16]}.csv")
