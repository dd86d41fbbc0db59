"""Kernels under a time limit."""

import threading
import time

from stentor.engine.halting import run_until
from stentor.support.workers import threads


def test_jobs_with_a_time_limit_do_not_wait_for_their_own_pool():
    all_busy = threading.Barrier(2)
    with threads(2) as pool:

        def job(number):
            all_busy.wait()
            return run_until(time.monotonic() + 20, pool, lambda each, _: number * each, [1, 2])

        assert pool.map(job, [1, 10]) == [[1, 2], [10, 20]]
