"""Threads for compiled kernels, which release the interpreter lock."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from stentor.errors import StentorError

MOST_WORKERS = 1024
_this_thread = threading.local()


def worker_count(asked: int | None) -> int:
    if asked is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= asked <= MOST_WORKERS:
        raise StentorError(f"workers: give a number from 1 to {MOST_WORKERS}, got {asked}")
    return asked


@dataclass(frozen=True)
class Workers:
    """Maps a function over jobs, in order. The default does so in the calling thread, and so does a job's own map."""

    count: int = 1
    pool: ThreadPoolExecutor | None = None

    @property
    def available(self) -> Workers:
        """A job that waited for jobs behind it in the same queue would wait for ever."""
        return SERIAL if getattr(_this_thread, "is_a_worker", False) else self

    def __reduce__(self) -> tuple[object, ...]:
        return Workers, ()  # Threads stay behind when work goes to another process.

    def map[Job, Done](self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        pool = self.available.pool
        return list(pool.map(work, jobs) if pool and len(jobs) > 1 else map(work, jobs))

    def map_short[Job, Done](self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        """For jobs so short that handing each to a thread would cost as much as doing it."""
        size = max(1, -(-len(jobs) // self.count))
        chunks = [jobs[start : start + size] for start in range(0, len(jobs), size)]
        return [
            outcome for done in self.map(lambda chunk: list(map(work, chunk)), chunks) for outcome in done
        ]


SERIAL = Workers()


def enlist() -> None:
    """Marks this thread as one that does jobs."""
    _this_thread.is_a_worker = True


@contextmanager
def threads(asked: int | None) -> Iterator[Workers]:
    count = worker_count(asked)
    # BLAS threads would compete with ours, and their number can change how sums round.
    with threadpool_limits(1), ThreadPoolExecutor(count, initializer=enlist) as pool:
        yield Workers(count, pool if count > 1 else None)
