"""One long run's jobs, on threads at first and on processes once those have started.

Threads cost nothing to start, but they queue for the interpreter between kernels, so more than a few gain nothing.
"""

import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import cloudpickle

from stentor.support.workers import enlist

_SECONDS_ON_THREADS = 1.0
"""A run that is over by then would not repay starting processes."""
_JOBS_A_PROCESS = 2
"""One waits while the other runs, so that no process idles while its outcome travels."""

_work_of_this_process: list[Callable[[Any], Any]] = []


def _set_up(pickled: bytes) -> None:
    # Ctrl-C is for the main process, which keeps the best so far.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _work_of_this_process.append(cloudpickle.loads(pickled)())


def _work_here(job: Any) -> Any:
    return _work_of_this_process[0](job)


class Crew[Job, Done]:
    """`work` does a job here, and `rebuild` gives another process the same. Jobs and outcomes travel as values."""

    def __init__(
        self, cores: int, work: Callable[[Job], Done], rebuild: Callable[[], Callable[[Job], Done]]
    ) -> None:
        self._cores, self._work = cores, work
        self._rebuild: Callable[[], Callable[[Job], Done]] | None = rebuild
        self._began = time.monotonic()
        self._is_closed = False
        self._threads = ThreadPoolExecutor(_JOBS_A_PROCESS * cores, initializer=enlist)
        self._processes: Executor | None = None
        self._places = SimpleQueue[Callable[[Job], Done]]()
        self._threads_to_relieve = threading.Semaphore(0)
        for _ in range(cores):
            self._places.put(work)

    def submit(self, job: Job) -> Callable[[], Done]:
        """Gives what waits for the outcome. With one core, that is when the job is done."""
        if self._cores == 1:
            return lambda: self._work(job)
        if self._rebuild and time.monotonic() - self._began > _SECONDS_ON_THREADS:
            self._start_processes()
        return self._threads.submit(self._in_a_free_place, job).result

    def close(self) -> None:
        """Jobs that nobody has waited for are dropped."""
        self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._processes:
            self._processes.shutdown(wait=False, kill_workers=True)  # type: ignore[call-arg]

    def _start_processes(self) -> None:
        from loky import ProcessPoolExecutor

        # A process that has grown is replaced, which loses nothing and is no news for the user.
        warnings.filterwarnings("ignore", "A worker was restarted")
        rebuild, self._rebuild = self._rebuild, None
        # A task written in Python may hold what cannot travel, and a process of the user's may not start others.
        with suppress(Exception):
            self._processes = ProcessPoolExecutor(
                self._cores - 1,
                timeout=10,
                initializer=_set_up,
                initargs=(cloudpickle.dumps(rebuild),),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )
            for _ in range(self._cores - 1):
                self._processes.submit(int).add_done_callback(self._take_on)

    def _take_on(self, started: Future[int]) -> None:
        if not started.cancelled() and not started.exception():
            self._threads_to_relieve.release()
            for _ in range(_JOBS_A_PROCESS):
                self._places.put(self._in_a_process)

    def _in_a_free_place(self, job: Job) -> Done:
        place = self._places.get()
        while place is self._work and self._threads_to_relieve.acquire(blocking=False):
            place = self._places.get()
        try:
            if self._is_closed:
                raise CancelledError
            return place(job)
        finally:
            self._places.put(place)

    def _in_a_process(self, job: Job) -> Done:
        assert self._processes
        try:
            done: Done = self._processes.submit(_work_here, job).result()
        except BrokenExecutor:
            return self._work(job)
        return done
