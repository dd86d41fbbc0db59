"""What every command shows: progress (a live bar on a terminal, plain lines elsewhere), then its result."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stentor.support.progress import Progress

_SECONDS_BETWEEN_LINES = 2.0


@contextmanager
def progress_display() -> Iterator[Progress]:
    if sys.stderr.isatty():
        from rich import console, progress

        columns = (
            progress.SpinnerColumn(),
            progress.BarColumn(20),
            progress.TextColumn("{task.description}", markup=False),
        )
        with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
            line = bar.add_task("starting", total=None)

            def update(text: str, done: float | None) -> None:
                bar.tasks[0].total = None if done is None else 1.0
                bar.update(line, description=text, completed=min(done or 0.0, 0.999))

            yield update
        return
    printed, last_kind = 0.0, ""

    def write(text: str, done: float | None) -> None:
        nonlocal printed, last_kind
        kind = "figures" if any(map(str.isdigit, text)) else text
        if kind != last_kind or time.monotonic() - printed > _SECONDS_BETWEEN_LINES:
            print(text, file=sys.stderr, flush=True)
            printed = time.monotonic()
            last_kind = kind

    yield write


def status_of(result: Any) -> int:
    """3 where the work was done and written, but what it delivers fails the task's test."""
    if getattr(result, "interrupted", False):
        return 130
    verdict = getattr(result, "verdict", None)
    return 3 if verdict is not None and not verdict.passed else 0


def conclude(result: Any, out: Path) -> int:
    """Prints what a command that fills a folder has found, and gives the exit status."""
    names = (
        "report.html",
        "best.xml",
        "core.xml",
        "front.csv",
        "result.json",
        "generations.csv",
        "results.csv",
        "claims.csv",
    )
    print(f"{result}\n\nFiles in {out}: {', '.join(name for name in names if (out / name).exists())}")
    return status_of(result)
