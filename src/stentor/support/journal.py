"""Studies made of many independent jobs. Each finished job is appended to a journal, and never redone."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stentor.errors import StentorError
from stentor.support.job_pool import Failure, JobPool
from stentor.support.progress import Progress, silent
from stentor.support.run_folder import RunFolder

_VERSION = 1
_log = logging.getLogger("stentor")


@dataclass(frozen=True)
class JobRunner:
    """Where a study runs, where it keeps its work, and whom it tells."""

    pool: JobPool = field(default_factory=JobPool)
    folder: RunFolder | None = None
    progress: Progress = silent

    def complete(
        self,
        work: Callable[[Any], Any],
        jobs: Mapping[str, Any],
        digest: Callable[[str, Any], Any] = lambda key, outcome: outcome,
    ) -> dict[str, Any]:
        """Each key's outcome, which must be plain data, or its Failure. A failed job is tried again on resuming.

        `digest` sees each outcome first, on this machine, and gives what is kept of it.
        """
        path = self.folder.path / "journal.jsonl" if self.folder else None
        done = {
            key: outcome for key, outcome in (_read(path) if path and path.exists() else ()) if key in jobs
        }
        left = [key for key in jobs if key not in done]
        self.progress(f"{len(done):,} of {len(jobs):,} runs done", len(done) / max(1, len(jobs)))
        with (
            _appending(path) as append,
            closing(self.pool.outcomes(work, ((key, jobs[key]) for key in left))) as outcomes,
        ):
            for key, outcome in outcomes:
                if not isinstance(outcome, Failure):
                    line = json.dumps(
                        {"format_version": _VERSION, "key": key, "outcome": digest(key, outcome)}
                    )
                    append(line)
                    # As a resumed study would read it, so that both give one table.
                    outcome = json.loads(line)["outcome"]
                done[key] = outcome
                self.progress(f"{len(done):,} of {len(jobs):,} runs done", len(done) / len(jobs))
        return {key: done[key] for key in jobs}

    def complete_all(self, work: Callable[[Any], Any], jobs: Mapping[str, Any]) -> dict[str, Any]:
        """For a study whose figures would be biased by a missing run."""
        outcomes = self.complete(work, jobs)
        for key, outcome in outcomes.items():
            if isinstance(outcome, Failure):
                raise StentorError(
                    f"the run '{key}' failed ({outcome.reason}); the others are kept for 'stentor resume'"
                )
        return outcomes


def _read(path: Path) -> Iterator[tuple[str, Any]]:
    with path.open("rb") as lines:
        for line in filter(bytes.strip, lines):
            try:
                entry = json.loads(line)
            except ValueError:
                _log.warning("%s has a torn entry; that one run is redone if it must be", path)
                continue
            if entry["format_version"] != _VERSION:
                raise StentorError(f"{path} is from a later Stentor; upgrade")
            yield entry["key"], entry["outcome"]


@contextmanager
def _appending(path: Path | None) -> Iterator[Callable[[str], None]]:
    if path is None:
        yield lambda line: None
        return
    with path.open("ab", buffering=0) as file:

        def append(line: str) -> None:
            # The line break comes first, so that an entry never continues a torn one.
            entry = b"\n" + line.encode()
            try:
                while entry:
                    entry = entry[file.write(entry) :]
                os.fsync(file.fileno())
            except OSError as error:
                mend = f"finished runs are kept; mend that, then run 'stentor resume {path.parent}'"
                raise StentorError(f"cannot write {path}: {error.strerror}; {mend}") from None

        yield append
