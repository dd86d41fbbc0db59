"""Telling the user how work goes, and hearing when they want it stopped."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

type Progress = Callable[[str, float | None], None]
"""Called with a line of text and, where it is known, the share of the work that is done."""


def silent(text: str, done: float | None) -> None:
    """The progress display that shows nothing."""


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """The first Ctrl-C sets the event, so that the work can end in good order. The second ends it at once."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def ask(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, ask)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, before)
