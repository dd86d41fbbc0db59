"""How the default search ranks networks: by loss, by nearness to passing the task's test, and by size."""

import math
from collections.abc import Iterable

from stentor.search.state import Member, SearchState

COST_OF_A_REACTION = 0.005
"""In choosing the winner. Within a lineage it is the chemistry's."""
_COST_OF_FAILING_THE_TEST = 0.15


def tested_loss(member: Member) -> float:
    return member.loss + _COST_OF_FAILING_THE_TEST * member.shortfall


def merit(member: Member, cost_of_a_reaction: float | None = None) -> float:
    """Lower is better. Gains count by their ratio, until the loss is too small to matter."""
    if cost_of_a_reaction is None:
        cost_of_a_reaction = member.genome.chemistry.cost_of_a_reaction
    return math.log(tested_loss(member) + 0.003) + cost_of_a_reaction * member.genome.size


def _assurance(member: Member) -> int:
    """2 for one that has passed, 1 for one that has stood its attack, and 0 for one that fails."""
    return member.passed + (not member.shortfall)


def marks_of(front: Iterable[Member]) -> list[tuple[int, float, int]]:
    return [(each.genome.size, tested_loss(each), _assurance(each)) for each in front]


def beats(marks: Iterable[tuple[int, float, int]], child: Member) -> bool:
    """Whether the child beats all that are no larger, by its loss or by being surer to pass."""
    return all(
        tested_loss(child) < loss or _assurance(child) > assurance
        for size, loss, assurance in marks
        if size <= child.genome.size
    )


def joins(front: list[Member], child: Member) -> bool:
    return beats(marks_of(front), child)


def join(state: SearchState, child: Member) -> None:
    kept = [each for each in state.front if joins([child], each)]
    state.front = sorted([*kept, child], key=lambda each: each.genome.size)
