"""Following causes back from their effects."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any


def causes_in(links: Iterable[tuple[Collection[str], Collection[str]]]) -> dict[str, set[Any]]:
    """Each effect's causes, where each link is some causes and their effects."""
    causes: dict[str, set[Any]] = {}
    for sources, effects in links:
        for effect in effects:
            causes.setdefault(effect, set()).update(sources)
    return causes


def upstream(links: Iterable[tuple[Collection[str], Collection[str]]], ends: Collection[Any]) -> set[Any]:
    """The ends and all that lead to them."""
    return reached(causes_in(links), ends)


def reached(causes: Mapping[str, set[Any]], ends: Collection[Any]) -> set[Any]:
    visited, waiting = set(ends), list(ends)
    while waiting:
        new = causes.get(waiting.pop(), set()) - visited
        visited |= new
        waiting += new
    return visited
