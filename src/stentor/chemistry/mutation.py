"""First networks and mutation, as in McGregor et al. 2012."""

from collections.abc import Sequence
from itertools import count
from random import Random

import numpy as np

from stentor.chemistry.formulas import draw_reaction, seed_formulas
from stentor.chemistry.genome import Draft, Genome
from stentor.chemistry.rules import MOST_POTENTIAL, Rules, Sides
from stentor.errors import StentorError

_FIRST_REACTIONS = 20
_DOUBLING, _REPEATING, _TWO_PRODUCTS = 0.3, 0.3, 0.35
"""Uniform draws would almost never give catalysis, so the open chemistry favours it by these chances."""
_DECAYING = 0.15
"""Nor would they often give plain decay, which the other chemistries have for nothing."""


def python_random(rng: np.random.Generator) -> Random:
    """Single draws cost a tenth of NumPy's."""
    return Random(int(rng.integers(2**63)))


def first_values(rules: Rules, rng: Random) -> list[float]:
    """Potential, initial concentration, decay and inflow, from the paper's initial ranges."""
    return [rng.uniform(0, high) for high in (MOST_POTENTIAL, 0.4 * rules.chemistry.max_initial, 1.0, 1.0)]


def seed_draft(rules: Rules, rng: Random) -> Draft:
    """Only the species that have roles, and the reactions that must stay."""
    chemistry = rules.chemistry
    if chemistry.has_formulas and chemistry.keep:
        raise StentorError("keep: with formulas, reactions can be kept only from a starting model; give one")
    labels = seed_formulas(chemistry, rules.roles, rng) if chemistry.has_formulas else rules.required
    rates = {reaction: rng.uniform(*chemistry.rate_range) for reaction in rules.kept}
    return Draft(rules, {label: first_values(rules, rng) for label in labels}, rates)


def new_label(draft: Draft) -> str | None:
    """For one more species in the open chemistry, if there is room."""
    if len(draft.species) - len(draft.rules.boundary) >= draft.rules.chemistry.max_species:
        return None
    return next(name for number in count(1) if (name := f"X{number}") not in draft.species)


def _draw_open_reaction(draft: Draft, rng: Random) -> Sides:
    """One or two species a side, among those present and one that is new."""
    labels, newcomer = list(draft.species), new_label(draft)
    if draft.rules.boundary and rng.random() < _DECAYING:
        return (rng.choice(labels),), draft.rules.boundary[:1]
    left = rng.choices(labels, k=rng.randint(1, 2))
    if rng.random() < _DOUBLING:
        return tuple(left), (left[0], left[0])
    products, others = 2 if rng.random() < _TWO_PRODUCTS else 1, [*labels, newcomer] if newcomer else labels
    return tuple(left), tuple(
        rng.choice(left if rng.random() < _REPEATING else others) for _ in range(products)
    )


def propose_reaction(draft: Draft, rng: Random, among: Sequence[str] = ()) -> Sides | None:
    """A new reaction, or None where the draw changes nothing, is there already or breaks a constraint."""
    rules, chemistry = draft.rules, draft.rules.chemistry
    if chemistry.has_formulas:
        drawn = draw_reaction(chemistry, among or list(draft.species), rng)
    else:
        drawn = _draw_open_reaction(draft, rng)
    if drawn is None or len(draft.rates) >= chemistry.max_reactions:
        return None
    reaction = rules.canonical(drawn)
    species = len({*draft.species, *reaction[0], *reaction[1]}) - len(rules.boundary)
    if reaction in draft.rates or species > chemistry.max_species or not rules.permits(reaction):
        return None
    return reaction


def _add_reaction(draft: Draft, rng: Random) -> bool:
    reaction = propose_reaction(draft, rng)
    if reaction:
        for label in reaction[0] + reaction[1]:
            if label not in draft.species:
                draft.species[label] = first_values(draft.rules, rng)
        slowest, fastest = draft.rules.chemistry.rate_range
        draft.rates[reaction] = slowest + rng.random() * (fastest - slowest) / 600
    return reaction is not None


def swap_places(draft: Draft, first: int, second: int) -> None:
    order = list(draft.species.items())
    order[first], order[second] = order[second], order[first]
    draft.species = dict(order)


def first_genome(rules: Rules, rng: Random) -> Genome:
    draft = seed_draft(rules, rng)
    for _ in range(_FIRST_REACTIONS):
        _add_reaction(draft, rng)
    if rules.chemistry.has_formulas:
        draft.species = dict(rng.sample(list(draft.species.items()), len(draft.species)))
    return draft.genome()


def mutate(genome: Genome, sigma: float, rng: np.random.Generator) -> tuple[Genome, tuple[str, ...]]:
    """The mutant, and which of 'add', 'delete' and 'swap' happened to it beside the noise on every value."""
    lower, upper = genome.structure.limits
    width = upper - lower
    moved = np.abs(genome.values - lower + sigma * width * rng.standard_normal(len(width)))
    # The maximum matters only after a jump of more than the whole range.
    mutant = genome.with_values(np.maximum(upper - np.abs(width - moved), lower))
    add, delete, swap = rng.random(3).tolist()
    if min(add, delete) >= 5 * sigma and swap >= sigma:
        return mutant, ()
    draft, choices, happened = mutant.draft(), python_random(rng), []
    if add < 5 * sigma and _add_reaction(draft, choices):
        happened.append("add")
    if delete < 5 * sigma and draft.rates:
        del draft.rates[choices.choice(list(draft.rates))]
        happened.append("delete")
    if swap < sigma and draft.rules.chemistry.has_formulas:
        swap_places(draft, *choices.sample(range(len(draft.species)), 2))
        happened.append("swap")
    if happened and (restructured := draft.genome()).structure.is_allowed:
        return restructured, tuple(happened)
    return mutant, ()
