"""Mark each submission in its own process, and stop any step that runs away."""

import time
from collections.abc import Generator, Sequence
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
WAITING_FACTOR = 10  # a step that only waits is stopped after this many time limits


@dataclass(frozen=True)
class Limits:
    seconds: float  # of computing, for each statement and each check
    megabytes: int  # for a worker and the processes that it starts


@dataclass
class Usage:
    seconds: float = 0  # of processor time
    megabytes: float = 0


def mark_all(
    submissions: Sequence[Submission], limits: Limits, jobs: int
) -> Generator[list[Mark], None, None]:
    """The marks for each submission, in order. Call it in ``processes.serving``."""
    cancelled = Event()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(lambda s: _mark(s, limits, cancelled), submissions)
        finally:
            cancelled.set()


def _mark(submission: Submission, limits: Limits, cancelled: Event) -> list[Mark]:
    """When a step has to be killed, start again without it."""
    if submission.notebook is None:
        return []
    exercises = master.load(submission.notebook).exercises
    steps = [("exercise", exercise.number) for exercise in exercises]
    settled: dict[Step, Mark] = {}
    for _ in range(0 if submission.fault else MOST_RESTARTS + 1):
        if cancelled.is_set() or all(step in settled for step in steps):
            break
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            task = (submission, exercises, settled, Path(folder))
            with processes.running(work, *task) as (pid, reports):
                _watch(pid, reports, settled, limits, cancelled)
    unreached = (
        submission.fault or f"The notebook had to be stopped {MOST_RESTARTS} times."
    )
    return [settled.get(step, Mark("crashed", unreached)) for step in steps]


def _watch(
    pid: int,
    reports: Connection,
    settled: dict[Step, Mark],
    limits: Limits,
    cancelled: Event,
) -> None:
    """Collect marks until the worker ends or breaks a limit; blame its last step.

    A step is over its time only when the clock and its processor time both say so.
    Neither a busy machine nor computing on many cores can then cost a mark.
    """
    step: Step = ("statement", -1)
    allowed = float(START_UP_SECONDS)
    began, used_before = time.monotonic(), 0.0
    fault = ""
    while not fault and not cancelled.is_set():
        if reports.poll(0.05):
            try:
                step, result = reports.recv()
            except (EOFError, OSError):
                fault = "It ended the Python process."
                continue
            allowed = limits.seconds
            began, used_before = time.monotonic(), _usage(pid).seconds
            if result:
                settled[step] = result
            continue
        elapsed, used = time.monotonic() - began, _usage(pid)
        if used.megabytes > limits.megabytes:
            fault = (
                f"It was stopped for using more than {limits.megabytes:,} MB of memory."
            )
        elif min(elapsed, used.seconds - used_before) > allowed:
            fault = f"It was stopped after {allowed:g} s. Is there an endless loop?"
        elif elapsed > (longest := WAITING_FACTOR * allowed):
            fault = f"It was stopped after {longest:g} s. Is it waiting for something?"
    settled.setdefault(step, Mark("crashed", fault))


def _usage(pid: int) -> Usage:
    total = Usage()
    for member in processes.family(pid):
        with suppress(psutil.Error):
            total.seconds += sum(member.cpu_times()[:4])  # with its ended children's
            total.megabytes += member.memory_info().rss / 1e6
    return total
