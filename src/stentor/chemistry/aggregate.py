"""The paper's benchmark chemistry, in which the order of a species' blocks does not matter."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

from stentor.chemistry.blocks import BuildingBlocks


class Aggregate(BuildingBlocks):
    def tidy(self, blocks: str) -> str:
        return "".join(sorted(blocks))

    def formulas(self, symbols: str, length: int) -> Iterable[Sequence[str]]:
        return combinations_with_replacement(symbols, length)
