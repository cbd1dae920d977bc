"""Time the ``course`` command from outside, so that starting Python counts."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

COURSE = Path(sys.executable).with_name("course")


def cpu_seconds() -> float:
    """Of all the processes that this one has started and waited for, so far."""
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def measure(*arguments: object) -> tuple[float, int]:
    """Seconds, and the peak megabytes of the command and its workers together."""
    command, peak = [str(word) for word in (COURSE, *arguments)], 0
    started = time.perf_counter()
    process = psutil.Popen(command, stdout=sys.stderr)
    while process.poll() is None:
        with suppress(psutil.Error):  # a process may end while it is being counted
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(own.memory_info().rss for own in family))
            process.wait(0.3)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return round(time.perf_counter() - started, 1), round(peak / 1e6)
