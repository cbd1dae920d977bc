"""Where the fitting is done: in this process, on every core, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from joblib import Parallel, delayed

from lib.errors import InputError

PATIENCE = 10  # seconds to wait for a scheduler
WORTH_PROCESSES = 100  # series; with fewer, starting the processes takes too long


@dataclass(frozen=True)
class Job:
    """Some calls that are made together."""

    calls: Sequence[Callable]
    # Stay in this process, unless there is a cluster. A network does, since a worker
    # that loads TensorFlow looks to joblib like one that leaks, and is restarted.
    stays: bool = False

    def __call__(self) -> list[Any]:
        return [call() for call in self.calls]


# Runs jobs, and yields each one's results, in order.
Workers = Callable[[Sequence[Job]], Iterator[list[Any]]]


def run(
    workers: Workers, jobs: Sequence[Job], what: str, progress: Callable[[str], None]
) -> list[Any]:
    """The result of every call, with word of each tenth that is done."""
    count = sum(len(job.calls) for job in jobs)
    results: list[Any] = []
    if jobs:
        progress(what)
    for piece in workers(jobs):
        before = 10 * len(results) // count
        results += piece
        if count > 1 and 10 * len(results) // count > before:
            progress(f"  {len(results):,} of {count:,}")
    return results


@contextmanager
def hire(series: int, cluster: str | None = None) -> Iterator[Workers]:
    """The workers for a run on so many ``series``. ``cluster`` is Dask's address."""
    if cluster is None:
        yield partial(_on_cores, -1 if series >= WORTH_PROCESSES else 1)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask; install the `dask` extra.") from None
    try:
        client = Client(cluster, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {cluster}; check the address."
        ) from error

    def on_cluster(jobs: Sequence[Job]) -> Iterator[list[Any]]:
        # The scheduler keeps each job, so another worker can take over a lost one.
        futures = [client.submit(job.__call__, pure=False) for job in jobs]
        return (future.result() for future in futures)

    with client:
        yield on_cluster


def _on_cores(processes: int, jobs: Sequence[Job]) -> Iterator[list[Any]]:
    pool = Parallel(processes, return_as="generator", max_nbytes=None)
    sent = pool(delayed(job.__call__)() for job in jobs if not job.stays)
    for job in jobs:
        yield job() if job.stays else next(sent)
    yield from sent  # which has run out, and tidies up
