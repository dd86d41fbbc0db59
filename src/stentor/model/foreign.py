"""A model that a `Network` cannot hold, such as one with events."""

from typing import NamedTuple


class ForeignModel(NamedTuple):
    """Only libroadrunner can run it. The factors take its numbers into a task's units."""

    sbml: str
    per_level: float = 1.0
    per_time: float = 1.0
