"""The errors that a user can cause, and mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class StentorError(Exception):
    """Bad input. The message names the cause and the mend."""


class UnsupportedModelError(StentorError):
    """A valid model with something that our own engine cannot run, such as events."""


class SolverError(StentorError):
    """A model whose equations cannot be solved, as when it blows up in finite time."""


class TimeLimitError(StentorError):
    """Work that ran past the time it was given."""


def unknown(kind: str, name: str, known: Iterable[str]) -> StentorError:
    """The error for a name that is not among the known ones, with the nearest as a hint."""
    names = list(known)
    by_lower_case = {option.lower(): option for option in names}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    hint = f"did you mean '{by_lower_case[nearest[0]]}'? " if nearest else ""
    listed = ", ".join(names[:24]) + (", ..." if len(names) > 24 else "")
    return StentorError(f"unknown {kind} '{name}': {hint}Choose from {listed}")
