"""Species as strings of building blocks, and the reactions that conserve them."""

from collections.abc import Sequence
from itertools import combinations_with_replacement, product
from random import Random

from stentor.chemistry.rules import Chemistry, Sides
from stentor.errors import StentorError

_SYMBOLS = "0123456789"


def _scrambled(formula: str, rng: Random) -> str:
    return "".join(rng.sample(formula, len(formula)))


def _tidy(chemistry: Chemistry, formula: str) -> str:
    return "".join(sorted(formula)) if chemistry.kind == "aggregate" else formula


def compose(chemistry: Chemistry, first: str, second: str, rng: Random) -> str:
    joined = first + second
    return _scrambled(joined, rng) if chemistry.kind == "rearrangement" else _tidy(chemistry, joined)


def decompose(chemistry: Chemistry, formula: str, rng: Random) -> tuple[str, str]:
    """Draws among the splits that leave no part too long."""
    blocks = formula if chemistry.kind == "polymer" else _scrambled(formula, rng)
    cut = rng.randint(max(1, len(blocks) - chemistry.max_length), min(len(blocks) - 1, chemistry.max_length))
    return _tidy(chemistry, blocks[:cut]), _tidy(chemistry, blocks[cut:])


def draw_reaction(
    chemistry: Chemistry, species: Sequence[str], rng: Random, way: int | None = None
) -> Sides | None:
    """The paper's three ways: 0 splits a species, 1 joins two, and 2 joins two and splits them anew."""
    way = rng.randrange(3) if way is None else way
    first = rng.choice(species)
    if way == 0:
        return ((first,), decompose(chemistry, first, rng)) if len(first) > 1 else None
    second = rng.choice(species)
    joined = compose(chemistry, first, second, rng)
    if way == 1 and len(joined) <= chemistry.max_length:
        return (first, second), (joined,)
    return (first, second), decompose(chemistry, joined, rng)


def draw_formula(chemistry: Chemistry, rng: Random) -> str:
    length = rng.randint(1, chemistry.max_length)
    return _tidy(chemistry, "".join(rng.choices(_SYMBOLS[: chemistry.alphabet], k=length)))


def seed_formulas(chemistry: Chemistry, count: int, rng: Random) -> list[str]:
    """Distinct formulas of length 3, as in the paper, and of other lengths where those are too few."""
    symbols = _SYMBOLS[: chemistry.alphabet]
    found: list[str] = []
    for length in (3, 2, 1, *range(4, chemistry.max_length + 1)):
        unordered = chemistry.kind == "aggregate"
        spellings = (
            combinations_with_replacement(symbols, length) if unordered else product(symbols, repeat=length)
        )
        options = ["".join(blocks) for blocks in spellings]
        found += rng.sample(options, min(len(options), count - len(found)))
        if len(found) == count:
            return found
    raise StentorError(
        f"the chemistry has {len(found)} formulas and the task needs {count}; raise max_length"
    )


def is_possible(chemistry: Chemistry, reaction: Sides) -> bool:
    """Whether the chemistry could have drawn this reaction, in either direction."""
    if not all(1 <= len(members) <= 2 for members in reaction) or sum(map(len, reaction)) < 3:
        return False
    if chemistry.kind != "polymer":
        return sorted("".join(reaction[0])) == sorted("".join(reaction[1]))
    left, right = ({"".join(members), "".join(reversed(members))} for members in reaction)
    return bool(left & right)
