"""Mark each submission in its own process, and stop any step that runs away."""

import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import psutil

from lib.course.exercises import master
from lib.course.exercises.marking import Mark
from lib.course.grading import processes
from lib.course.grading.submissions import Submission
from lib.course.grading.worker import Step, work

PRELOAD = ["lib.course.grading.worker", "lib.baselines", "lib.evaluation", "keras"]
MOST_RESTARTS = 20
START_UP_SECONDS = 300
WAITING = 0.05  # a step that computes for less than this share of its time is waiting
SCORING = "scoring"  # the step that walks a challenge's entry through a period
GIVEN_UP = Mark("crashed", f"The notebook had to be stopped {MOST_RESTARTS} times.")
UNREACHED = Mark(
    "not marked", "Marking was stopped before it got this far, as when time runs out."
)


@dataclass(frozen=True)
class Limits:
    seconds: float  # of computing, for each statement and each check
    megabytes: int  # for a worker and the processes that it starts
    scoring: float = 0  # seconds, for that step


@dataclass
class Usage:
    seconds: float = 0  # of processor time
    megabytes: float = 0


def mark_all(
    submissions: Sequence[Submission],
    limits: Limits,
    jobs: int,
    on_progress: Callable[[Submission, list[Mark]], None],
) -> Generator[list[Mark], None, None]:
    """The marks for each submission, in order. Call it in ``processes.serving``.

    Meanwhile, other threads give ``on_progress`` a submission's marks so far.
    """
    cancelled = Event()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(
                lambda s: _mark(s, limits, cancelled, on_progress), submissions
            )
        finally:
            cancelled.set()


def marks_so_far(
    submission: Submission, settled: Mapping[Step, Mark], unreached: Mark = UNREACHED
) -> list[Mark]:
    """Each exercise's final mark or, until it has one, that of its latest check."""
    if submission.notebook is None:
        return []
    if submission.fault:
        unreached = Mark("not marked", submission.fault)
    # Sorted, the checks come in the notebook's order, and then the final marks.
    latest = {s[-1]: settled[s] for s in sorted(settled) if s[0] != "statement"}
    exercises = master.load(submission.notebook).exercises
    return [latest.get(exercise.number, unreached) for exercise in exercises]


def _mark(
    submission: Submission,
    limits: Limits,
    cancelled: Event,
    on_progress: Callable[[Submission, list[Mark]], None],
) -> list[Mark]:
    if submission.notebook is None or submission.fault:
        return marks_so_far(submission, {})
    exercises = master.load(submission.notebook).exercises
    steps = [("exercise", exercise.number) for exercise in exercises]
    settled: dict[Step, Mark] = {}
    for step, mark in settle(work, (submission, exercises), steps, limits, cancelled):
        settled[step] = mark
        on_progress(submission, marks_so_far(submission, settled))
    return marks_so_far(submission, settled, GIVEN_UP)


def settle(
    work: Callable,
    task: tuple,
    last: Sequence[Step],
    limits: Limits,
    cancelled: Event,
) -> Iterator[tuple[Step, Mark]]:
    """Yield each step's mark, up to the ``last``. After one is killed, start again.

    ``work`` is called apart, with the ``task`` and then as :func:`worker.work` is.
    """
    settled: dict[Step, Mark] = {}
    for _ in range(MOST_RESTARTS + 1):
        if cancelled.is_set() or all(step in settled for step in last):
            return
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            processes.running(work, *task, settled, Path(folder)) as (pid, reports),
        ):
            for step, result in _watch(pid, reports, limits, cancelled):
                yield step, settled.setdefault(step, result)


def _watch(
    pid: int, reports: Connection, limits: Limits, cancelled: Event
) -> Iterator[tuple[Step, Mark]]:
    """Yield marks until the worker ends or breaks a limit; blame its last step.

    A step is over its time only when the clock and its processor time both say so, or
    when it has hardly computed at all. Neither a busy machine nor computing on many
    cores can then cost a mark.
    """
    step: Step = ("statement", -1)
    allowed = float(START_UP_SECONDS)
    began, used_before = time.monotonic(), 0.0
    fault = ""
    while not fault:
        if cancelled.is_set():
            return
        try:  # once the worker has ended, recv raises; on Windows, poll does
            report = reports.recv() if reports.poll(0.05) else None
        except (EOFError, OSError):
            fault = "It ended the Python process, or the machine ran out of memory."
            break
        if report:
            step, result = report
            if result:
                yield step, result
            allowed = limits.scoring if step[0] == SCORING else limits.seconds
            began, used_before = time.monotonic(), _usage(pid).seconds
            continue
        elapsed, used = time.monotonic() - began, _usage(pid)
        computed = used.seconds - used_before
        if used.megabytes > limits.megabytes:
            fault = (
                f"It was stopped for using more than {limits.megabytes:,} MB of memory."
            )
        elif min(elapsed, computed) > allowed:
            fault = f"It was stopped after {allowed:g} s. Is there an endless loop?"
        elif elapsed > allowed and computed < WAITING * elapsed:
            fault = f"It was stopped after {allowed:g} s. Is it waiting for something?"
    yield step, Mark("crashed", fault)


def _usage(pid: int) -> Usage:
    total = Usage()
    for member in processes.family(pid):
        with suppress(psutil.Error):
            total.seconds += sum(member.cpu_times()[:4])  # with its ended children's
            total.megabytes += member.memory_info().rss / 1e6
    return total
