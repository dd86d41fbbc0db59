"""The paper's chemistry in which chains join end to end, and are cut."""

from random import Random

from stentor.candidates.constraints import Members
from stentor.chemistry.blocks import BuildingBlocks


class Polymer(BuildingBlocks):
    def before_splitting(self, formula: str, rng: Random) -> str:
        return formula

    def can_turn_into(self, left: Members, right: Members) -> bool:
        before, after = ({"".join(members), "".join(reversed(members))} for members in (left, right))
        return not before.isdisjoint(after)
