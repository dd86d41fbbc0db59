"""The paper's chemistry in which the order of a species' blocks matters, and every reaction shuffles them."""

from random import Random

from stentor.chemistry.blocks import BuildingBlocks, scrambled


class Rearrangement(BuildingBlocks):
    def join(self, first: str, second: str, rng: Random) -> str:
        return scrambled(first + second, rng)
