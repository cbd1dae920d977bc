"""Get each notebook's forecasts, in its own process and under the grader's limits."""

import json
import re
import traceback
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, RLock

import pandas as pd
from tqdm import tqdm

from lib.challenge import scoring
from lib.challenge.problem import BUNDLED, NAMES, SETTINGS, Period, Problem
from lib.challenge.walking import walk
from lib.course.exercises.marking import Mark, describe
from lib.course.exercises.seeding import seeded
from lib.course.grading import submissions, supervisor, worker
from lib.course.grading.statements import code_cells, defines, plain, statements
from lib.course.grading.submissions import Submission
from lib.course.grading.uploads import Upload
from lib.course.grading.worker import Step
from lib.errors import InputError
from lib.evaluation.table import KEYS
from lib.study.summary.phrases import listed

NAME = "entry"  # of the variable, and in place of an exercise notebook's
STARTERS = (NAME, *NAMES)
SCORING: Step = (supervisor.SCORING,)
NO_ENTRY = f"no line of it sets `{NAME}`"
LOADS = re.compile(r"""\bload\(\s*r?["']([^"']+)["']\s*\)""")
PRELOAD = ["lib.course.challenge.entries", "keras"]
SPARE_SECONDS = 30  # beyond the budget, for the scorer's own work


@dataclass(frozen=True)
class Run:
    """A notebook's table from ``walk`` or, if it has none, the reason."""

    submission: Submission
    table: pd.DataFrame | None = None
    seconds: float = 0
    fault: str = ""


def read(upload: Upload) -> Submission:
    """The file as an entry. One that does not claim to be code has no fault."""
    other = Submission("", upload.path, fault=upload.fault)
    if upload.stored is None or upload.path.suffix.lower() not in submissions.SUFFIXES:
        return other
    # A broken file that has a starter's name still shows that this is a student's.
    other = replace(other, notebook=NAME if upload.path.stem in STARTERS else None)
    try:
        code = statements(code_cells(submissions.text_of(upload.stored)))
    except Exception as error:  # Jupytext lets its parsers' errors through
        return replace(other, fault=f"cannot be read as a notebook: {error}")
    if not any(NAME in defines(statement) for statement in code):
        return replace(other, fault=submissions.UNKNOWN)
    return Submission("", upload.path, NAME, code)


def unread(submission: Submission) -> Run:
    """For a file that is no entry, or a student who has none."""
    return Run(
        submission, fault=submission.fault.replace(submissions.UNKNOWN, NO_ENTRY)
    )


def problem_of(submission: Submission) -> Problem:
    """The problem that a notebook loads. A folder is taken from the notebook's own."""
    found = {}
    for name in LOADS.findall("\n".join(map(plain, submission.statements))):
        folder = BUNDLED / name if name in NAMES else submission.path.parent / name
        if (folder / SETTINGS).is_file():
            found[folder.resolve()] = name
    if not found:
        raise InputError(
            f"{submission.path} loads no problem that can be found; keep it in the "
            'problem\'s folder, or give it a line such as challenge.load("soil").'
        )
    if len(found) > 1:
        raise InputError(
            f"{submission.path} loads {listed([*found.values()])}; keep only the "
            "problem that its entry is for."
        )
    return Problem.read(*found)


def run_all(
    found: Sequence[Submission],
    problem: Problem,
    period: Period,
    limits: supervisor.Limits,
    jobs: int,
) -> Generator[Run, None, None]:
    """In the order given. Call it in ``processes.serving``."""
    limits = replace(limits, scoring=problem.seconds + SPARE_SECONDS)
    cancelled = Event()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(
                lambda own: _run(own, problem, period, limits, cancelled), found
            )
        finally:
            cancelled.set()


def _run(
    submission: Submission,
    problem: Problem,
    period: Period,
    limits: supervisor.Limits,
    cancelled: Event,
) -> Run:
    if not submission.statements:
        return unread(submission)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        answer = Path(scratch, "answer.json")
        task = submission, (problem.folder, period, answer)
        settled = dict(supervisor.settle(_work, task, [SCORING], limits, cancelled))
        mark = settled.get(SCORING, supervisor.GIVEN_UP)
        if mark.status != "correct":
            return Run(submission, fault=mark.message)
        seconds, columns = json.loads(answer.read_text())
    # The outcomes are taken from the problem, and only the forecasts from the process.
    return Run(submission, problem.ladder(period)[KEYS].assign(**columns), seconds)


def _work(
    submission: Submission,
    task: tuple[Path, Period, Path],
    settled: Mapping[Step, Mark],
    folder: Path,
    report: Connection,
) -> None:
    """In the notebook's own process: run its statements, and then walk its entry."""
    place, period, answer = task
    problem = Problem.read(place)
    scoring.MARKING.set(problem)
    tqdm.set_lock(RLock())  # its own is a semaphore, which this process would leak
    run = worker.run_notebook(submission, [], settled, folder, report)
    report.send((SCORING, None))
    try:
        # An earlier entry must not stand in for one that failed.
        if run.failures.get(NAME) or NAME not in run.ipython.user_ns:
            raise InputError(f"`{NAME}` was not defined. {_cause(run.failures, NAME)}")
        with seeded(0):
            table, seconds = walk(problem, run.ipython.user_ns[NAME], period)
        columns = table.drop(columns=KEYS).to_dict("list")
        answer.write_text(json.dumps([seconds, columns]))
        mark = Mark("correct")
    except InputError as error:
        mark = Mark("wrong", str(error))
    except BaseException as error:  # a student's code may raise anything, or exit
        missing = _cause(run.failures, getattr(error, "name", None) or "")
        mark = Mark("crashed", missing or f"{describe(error)}{_where(error)}")
    report.send((SCORING, mark))


def _cause(failures: Mapping[str, str], name: str) -> str:
    """Why a name failed or, if it only lacked another, why that one did."""
    others = dict(failures)
    why = others.pop(name, "")
    lacked = re.match(r"NameError: name '(\w+)'", why)
    return (_cause(others, lacked[1]) if lacked else "") or why


def _where(error: BaseException) -> str:
    """The last line of the notebook's own that the error passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [f.line for f in frames if f.filename.startswith("<ipython") and f.line]
    return f", at the line: {own[-1]:.200}" if own else ""
