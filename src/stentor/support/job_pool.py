"""The one seam between studies and the machines that run them. Jobs and outcomes travel as values."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, NamedTuple

from stentor.errors import StentorError
from stentor.support.workers import worker_count


class Failure(NamedTuple):
    reason: str


def _attempt(work: Callable[[Any], Any], job: Any) -> Any:
    try:
        return work(job)
    except StentorError as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


@dataclass(frozen=True)
class JobPool:
    """This machine's cores, or a Dask cluster given as a scheduler's address or as a client."""

    workers: int | None = None
    scheduler: Any = None

    def __post_init__(self) -> None:
        worker_count(self.workers)
        if self.scheduler is not None and find_spec("distributed") is None:
            raise StentorError("a scheduler needs Dask; install the extra 'stentor[cluster]'")

    def outcomes(
        self, work: Callable[[Any], Any], jobs: Iterable[tuple[Any, Any]]
    ) -> Generator[tuple[Any, Any]]:
        """From (key, job) to (key, outcome or Failure), as they finish. Few are in flight, so memory stays flat."""
        attempt = partial(_attempt, work)
        if self.scheduler is None and worker_count(self.workers) == 1:
            yield from ((key, attempt(job)) for key, job in jobs)
            return
        with self._opened() as (executor, slots):
            suspects: list[tuple[Any, Any]] = []
            yield from _drain(executor, lambda: 2 * slots() + 2, attempt, jobs, suspects)
            # A dying process takes its neighbours' jobs with it. Alone, only the guilty job fails again.
            guilty: list[tuple[Any, Any]] = []
            yield from _drain(executor, lambda: 1, attempt, suspects, guilty)
            yield from ((key, Failure("its process died, perhaps for lack of memory")) for key, _ in guilty)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Callable[[], Executor], Callable[[], int]]]:
        if self.scheduler is None:
            from loky import get_reusable_executor

            # A worker that has grown is replaced, which loses nothing and is no news for the user.
            warnings.filterwarnings("ignore", "A worker was restarted")
            count = worker_count(self.workers)
            # The timeout lets workers end by themselves if this process is killed.
            local = partial(get_reusable_executor, count, timeout=10, env={"OPENBLAS_NUM_THREADS": "1"})
            try:
                yield local, lambda: count
            except BaseException:
                local().shutdown(kill_workers=True)
                raise
            return
        from distributed import Client

        try:
            own = isinstance(self.scheduler, str)
            client = Client(self.scheduler, timeout=10, set_as_default=False) if own else self.scheduler
        except (OSError, ValueError) as error:
            raise StentorError(
                f"cannot reach a Dask scheduler at {self.scheduler} ({error}); start it, or mend the address"
            ) from None
        remote = client.get_executor(pure=False)
        try:
            yield lambda: remote, lambda: sum(client.nthreads().values())
        finally:
            remote.shutdown(wait=False)
            if own:
                client.close()


def _drain(
    executor: Callable[[], Executor],
    room: Callable[[], int],
    work: Callable[[Any], Any],
    jobs: Iterable[tuple[Any, Any]],
    broken: list[tuple[Any, Any]],
) -> Iterator[tuple[Any, Any]]:
    waiting = iter(jobs)
    running = dict[Future[Any], tuple[Any, Any]]()
    while True:
        for key, job in islice(waiting, max(0, room() - len(running))):
            try:
                running[executor().submit(work, job)] = key, job
            except BrokenExecutor:
                broken.append((key, job))
        if not running:
            if (following := next(waiting, None)) is None:
                return
            waiting = chain([following], waiting)
        # The timeout notices workers that join a cluster while all jobs are long.
        for future in wait(running, 5, FIRST_COMPLETED).done:
            key, job = running.pop(future)
            if future.cancelled():
                raise StentorError("the cluster went away; finished runs are kept, so resume when it is back")
            if isinstance(error := future.exception(), BrokenExecutor):
                broken.append((key, job))
            else:
                yield key, Failure(f"{type(error).__name__}: {error}") if error else future.result()
