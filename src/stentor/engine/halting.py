"""Stopping a kernel from outside. It cannot see Ctrl-C or a clock, so it watches a flag."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait

import numpy as np

from stentor.errors import TimeLimitError
from stentor.support.arrays import Ints
from stentor.support.workers import Workers, in_a_thread

NEVER = np.zeros(1, np.int64)


def require_time_left(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeLimitError("the time limit was reached")


def run_until[Job, Done](
    deadline: float, workers: Workers, solve: Callable[[Job, Ints], Done], jobs: Sequence[Job]
) -> list[Done]:
    """Gives each job a flag, which is raised at the deadline or on Ctrl-C. Only the main thread sees that."""
    # Asked here, since the thread below cannot tell that a job of the same pool is waiting for it.
    available = workers.available

    def work(halt: Ints) -> list[Done]:
        return available.map(lambda job: solve(job, halt), jobs)

    if deadline == math.inf and threading.current_thread() is not threading.main_thread():
        return work(workers.halt)
    halt = np.zeros(1, np.int64)
    outcome = in_a_thread(lambda: work(halt))
    try:
        while not wait([outcome], min(0.2, max(0.0, deadline - time.monotonic()))).done:
            require_time_left(deadline)
        return outcome.result()
    finally:
        halt[0] = 1
