"""What the chemistries of McGregor et al. 2012 share. A species' label is its formula: a string of building blocks."""

from collections.abc import Iterable, Sequence
from itertools import product
from random import Random

from stentor.candidates.constraints import Members, Sides
from stentor.chemistry.draft import Draft
from stentor.chemistry.protocol import Chemistry
from stentor.errors import StentorError

_SYMBOLS = "0123456789"
_FORMULAS_TO_TRY, _SPELLINGS_TO_TRY = 40, 600


def scrambled(formula: str, rng: Random) -> str:
    return "".join(rng.sample(formula, len(formula)))


class BuildingBlocks(Chemistry):
    """Reactions are reversible and conserve the blocks. Every species decays, and the one after the ports is food."""

    is_reversible = True
    usual_rates = (0.0, 60.0)
    first_reactions = (3, 6)

    def tidy(self, blocks: str) -> str:
        """The formula of the species with these blocks."""
        return blocks

    def formulas(self, symbols: str, length: int) -> Iterable[Sequence[str]]:
        return product(symbols, repeat=length)

    def join(self, first: str, second: str, rng: Random) -> str:
        return self.tidy(first + second)

    def before_splitting(self, formula: str, rng: Random) -> str:
        return scrambled(formula, rng)

    def can_turn_into(self, left: Members, right: Members) -> bool:
        return sorted("".join(left)) == sorted("".join(right))

    def is_possible(self, reaction: Sides) -> bool:
        """Whether the chemistry could have drawn this reaction, in either direction."""
        if not all(1 <= len(members) <= 2 for members in reaction) or sum(map(len, reaction)) < 3:
            return False
        return self.can_turn_into(*reaction)

    @property
    def roles(self) -> int:
        return len(self.ports) + 1

    @property
    def food(self) -> int:
        return len(self.ports)

    @property
    def has_decay(self) -> bool:
        return True

    @property
    def _symbols(self) -> str:
        return _SYMBOLS[: self.settings.alphabet]

    def ids_of(self, labels: Sequence[str]) -> Sequence[str]:
        """Formulas take the ids of the ports whose places they hold."""
        prefix = "m"
        while any(port.startswith(prefix) and port[len(prefix) :].isdigit() for port in self.ports):
            prefix += "_"
        return (*self.ports, *(prefix + label for label in labels[len(self.ports) :]))

    def name_of(self, label: str) -> str:
        return label

    def first_labels(self, rng: Random) -> list[str]:
        """Distinct formulas of length 3, as in the paper, and of other lengths where those are too few."""
        if self.settings.keep:
            raise StentorError(
                "keep: with formulas, reactions can be kept only from a starting model; give one"
            )
        labels: list[str] = []
        for length in (3, 2, 1, *range(4, self.settings.max_length + 1)):
            options = ["".join(blocks) for blocks in self.formulas(self._symbols, length)]
            labels += rng.sample(options, min(len(options), self.roles - len(labels)))
            if len(labels) == self.roles:
                return labels
        raise StentorError(
            f"the chemistry has {len(labels)} formulas and the task needs {self.roles}; raise max_length"
        )

    def _split(self, formula: str, rng: Random) -> tuple[str, str]:
        """Draws among the splits that leave no part too long."""
        blocks = self.before_splitting(formula, rng)
        longest = self.settings.max_length
        cut = rng.randint(max(1, len(blocks) - longest), min(len(blocks) - 1, longest))
        return self.tidy(blocks[:cut]), self.tidy(blocks[cut:])

    def draw_reaction(self, draft: Draft, rng: Random, among: Sequence[str]) -> Sides | None:
        way = rng.choice(("split", "join", "join and split"))
        first = rng.choice(among)
        if way == "split":
            return ((first,), self._split(first, rng)) if len(first) > 1 else None
        second = rng.choice(among)
        joined = self.join(first, second, rng)
        if way == "join" and len(joined) <= self.settings.max_length:
            return (first, second), (joined,)
        return (first, second), self._split(joined, rng)

    def _draw_formula(self, rng: Random) -> str:
        length = rng.randint(1, self.settings.max_length)
        return self.tidy("".join(rng.choices(self._symbols, k=length)))

    def relabel(self, draft: Draft, rng: Random, chance: float | None = None) -> None:
        """Spells one species after another, and backs up where a reaction would not conserve its blocks."""
        if chance is not None and rng.random() >= chance:
            return
        labels = list(draft.species)
        order = list(
            dict.fromkeys([*(label for each in draft.rates for label in each[0] + each[1]), *labels])
        )
        due: dict[str, list[Sides]] = {label: [] for label in labels}
        for reaction in draft.rates:
            due[max(reaction[0] + reaction[1], key=order.index)].append(reaction)
        options = list(dict.fromkeys([*(self._draw_formula(rng) for _ in range(_FORMULAS_TO_TRY)), *labels]))
        spelling: dict[str, str] = {}
        tries_left = _SPELLINGS_TO_TRY

        def respelt(reaction: Sides) -> Sides:
            left, right = reaction
            return tuple([spelling[each] for each in left]), tuple([spelling[each] for each in right])

        def assign(place: int) -> bool:
            nonlocal tries_left
            if place == len(order):
                return True
            label = order[place]
            taken = {spelling[each] for each in order[:place]}
            for formula in options:
                tries_left -= 1
                spelling[label] = formula
                fits = (
                    tries_left > 0
                    and formula not in taken
                    and all(self.is_possible(respelt(each)) for each in due[label])
                )
                if fits and assign(place + 1):
                    return True
            return False

        if assign(0):
            draft.species = {spelling[label]: values for label, values in draft.species.items()}
            draft.rates = {self.canonical(respelt(reaction)): rate for reaction, rate in draft.rates.items()}

    def shuffle_roles(self, draft: Draft, rng: Random) -> None:
        draft.species = dict(rng.sample(list(draft.species.items()), len(draft.species)))

    def recast_output(self, draft: Draft, rng: Random) -> None:
        draft.swap_places(rng.randrange(len(self.ports) - 1, self.roles), rng.randrange(len(draft.species)))

    def swap_roles(self, draft: Draft, rng: Random) -> bool:
        draft.swap_places(*rng.sample(range(len(draft.species)), 2))
        return True
