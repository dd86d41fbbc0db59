"""Threads for compiled kernels, which release the interpreter lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from threadpoolctl import threadpool_limits

from stentor.errors import StentorError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MOST_WORKERS = 1024


def worker_count(asked: int | None) -> int:
    if asked is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= asked <= MOST_WORKERS:
        raise StentorError(f"workers: give a number from 1 to {MOST_WORKERS}, got {asked}")
    return asked


@dataclass(frozen=True)
class Workers:
    """Maps a function over jobs, in order. The default does so in the calling thread."""

    count: int = 1
    pool: ThreadPoolExecutor | None = None

    def map(self, work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
        return list(self.pool.map(work, jobs) if self.pool and len(jobs) > 1 else map(work, jobs))

    def map_short(self, work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
        """For jobs so short that handing each to a thread would cost as much as doing it."""
        size = max(1, -(-len(jobs) // self.count))
        chunks = [jobs[start : start + size] for start in range(0, len(jobs), size)]
        return [
            outcome for done in self.map(lambda chunk: list(map(work, chunk)), chunks) for outcome in done
        ]


SERIAL = Workers()


@contextmanager
def threads(asked: int | None) -> Iterator[Workers]:
    count = worker_count(asked)
    # BLAS threads would compete with ours, and their number can change how sums round.
    with threadpool_limits(1), ThreadPoolExecutor(count) as pool:
        yield Workers(count, pool if count > 1 else None)
