"""Threads for compiled kernels, which release the interpreter lock."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from stentor.errors import StentorError
from stentor.support.arrays import Ints

MOST_WORKERS = 1024
_this_thread = threading.local()


def worker_count(asked: int | None) -> int:
    if asked is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= asked <= MOST_WORKERS:
        raise StentorError(f"workers: give a number from 1 to {MOST_WORKERS}, got {asked}")
    return asked


def in_a_thread[Done](work: Callable[[], Done]) -> Future[Done]:
    """The thread does not keep the program from ending."""
    outcome = Future[Done]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


@dataclass(frozen=True)
class Workers:
    """Maps a function over jobs, in order. The default does so in the calling thread, and so does a job's own map."""

    count: int = 1
    pool: ThreadPoolExecutor | None = None
    halt: Ints = field(default_factory=lambda: np.zeros(1, np.int64), compare=False)
    """Kernels on other threads watch this flag. It is raised when nobody waits for them any more."""
    started: list[Future[Any]] = field(default_factory=list, compare=False)

    @property
    def available(self) -> Workers:
        """A job that waited for jobs behind it in the same queue would wait for ever."""
        return SERIAL if getattr(_this_thread, "is_a_worker", False) else self

    def __reduce__(self) -> tuple[object, ...]:
        return Workers, ()  # Threads stay behind when work goes to another process.

    def map[Job, Done](self, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        pool = self.available.pool
        return list(pool.map(work, jobs) if pool and len(jobs) > 1 else map(work, jobs))

    def start[Done](self, work: Callable[[], Done]) -> Callable[[], Done]:
        """Begins work that may itself map, and gives a function to call once for its outcome.

        With one core the work is put off until that call.
        """
        if not self.available.pool:
            return work
        self.started.append(outcome := in_a_thread(work))
        return outcome.result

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
def _taking_turns() -> Iterator[None]:
    """By default a thread that is back from a kernel may wait 5 ms for the interpreter, longer than its next takes."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(min(usual, 3e-4))
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def threads(asked: int | None) -> Iterator[Workers]:
    count = worker_count(asked)
    # BLAS threads would compete with ours, and their number can change how sums round.
    with threadpool_limits(1), _taking_turns(), ThreadPoolExecutor(count, initializer=enlist) as pool:
        workers = Workers(count, pool if count > 1 else None)
        try:
            yield workers
        finally:
            workers.halt[0] = 1
            pool.shutdown(cancel_futures=True)
            wait(workers.started)
            workers.halt[0] = 0
