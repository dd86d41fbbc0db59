"""How the default search ranks networks: by loss, by nearness to passing the task's test, and by size."""

import math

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


def joins(front: list[Member], child: Member) -> bool:
    """Whether the child beats all that are no larger. Having passed beats not having passed."""
    return all(
        tested_loss(child) < tested_loss(each) or child.passed > each.passed
        for each in front
        if each.genome.size <= child.genome.size
    )


def join(state: SearchState, child: Member) -> None:
    kept = [each for each in state.front if joins([child], each)]
    state.front = sorted([*kept, child], key=lambda each: each.genome.size)
