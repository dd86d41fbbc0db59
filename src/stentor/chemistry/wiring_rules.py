"""What added reactions may read and change, and the totals that they must keep."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from stentor.candidates.constraints import Members, Sides, parse_equation
from stentor.chemistry.settings import ChemistrySettings
from stentor.errors import StentorError, unknown
from stentor.model.graphs import upstream


def _changes(reaction: Sides) -> dict[str, int]:
    net = Counter(reaction[1])
    net.subtract(reaction[0])
    return {name: change for name, change in net.items() if change}


def _keeps(total: Members, reaction: Sides) -> bool:
    changes = _changes(reaction)
    return sum(changes.get(name, 0) for name in total) == 0


@dataclass(frozen=True)
class WiringRules:
    """An `unread` species is a reactant only where it is removed and nothing else changes, so nothing learns its level.

    Each of the `totals` has an entry for each molecule that counts in it.
    """

    unread: frozenset[str]
    unchanged: frozenset[str]
    totals: tuple[Members, ...]

    @classmethod
    def of(cls, settings: ChemistrySettings) -> Self:
        totals = tuple(parse_equation(f"{each} ->")[0] for each in settings.conserve)
        return cls(frozenset(settings.unread), frozenset(settings.unchanged), totals)

    def __bool__(self) -> bool:
        return bool(self.unread or self.unchanged or self.totals)

    def usable(self, labels: Sequence[str]) -> list[str]:
        return [name for name in labels if not (name in self.unread and name in self.unchanged)]

    def permit(self, reaction: Sides, boundary: Collection[str]) -> bool:
        changes = {name: by for name, by in _changes(reaction).items() if name not in boundary}
        unread = [name for name in reaction[0] if name in self.unread]
        only_removes = len(unread) == 1 and changes == {unread[0]: -1}
        return (
            bool(changes)
            and (not unread or only_removes)
            and self.unchanged.isdisjoint(changes)
            and all(_keeps(total, reaction) for total in self.totals)
        )

    def mended(self, reaction: Sides, boundary: Sequence[str]) -> Sides:
        """The nearest that reads and changes only what it may, since few random reactions do."""
        left, right = reaction
        if self.unread.isdisjoint(left):
            catalysts = [name for name in left if name in self.unchanged]
            products = catalysts + [name for name in right if name not in self.unchanged]
            if sorted(products) == sorted(right):
                return reaction
        else:
            products = [name for name in left if name not in self.unread]
        return left, tuple([name for name in products if name not in boundary] or boundary[:1])

    def require_possible(self, named: Sequence[str], kept: Collection[Sides], outputs: Sequence[str]) -> None:
        for name in sorted(self.unread.union(self.unchanged, *self.totals)):
            if name not in named:
                raise unknown("species in a wiring rule", name, named)
        for total in self.totals:
            if broken := [each for each in kept if not _keeps(total, each)]:
                equation = " → ".join(" + ".join(members) or "∅" for members in broken[0])
                raise StentorError(
                    f"conserve: the reaction {equation} must stay, and it changes {' + '.join(total)}"
                )
        fixed = self.unchanged.union(total[0] for total in self.totals if len(set(total)) == 1)
        links = [(each[0], list(_changes(each))) for each in kept]
        for output in outputs:
            if upstream(links, [output]) <= fixed:
                raise StentorError(
                    f"no network can affect {output} under these wiring rules; "
                    f"let it change {output}, or something that acts on it"
                )
