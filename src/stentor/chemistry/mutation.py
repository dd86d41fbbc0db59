"""First networks and mutation, as in McGregor et al. 2012."""

from collections.abc import Sequence
from random import Random

import numpy as np

from stentor.candidates.constraints import Sides
from stentor.chemistry.draft import Draft
from stentor.chemistry.genome import Genome
from stentor.chemistry.protocol import Chemistry

_FIRST_REACTIONS = 20


def python_random(rng: np.random.Generator) -> Random:
    """Single draws cost a tenth of NumPy's."""
    return Random(int(rng.integers(2**63)))


def seed_draft(chemistry: Chemistry, rng: Random) -> Draft:
    """Only the species that have roles, and the reactions that must stay."""
    labels = chemistry.first_labels(rng)
    rates = {reaction: rng.uniform(*chemistry.rate_range) for reaction in chemistry.kept}
    return Draft(chemistry, {label: chemistry.first_values(rng) for label in labels}, rates)


def propose_reaction(draft: Draft, rng: Random, among: Sequence[str] = ()) -> Sides | None:
    """A new reaction, or None where the draw changes nothing, is there already or breaks a constraint."""
    chemistry = draft.chemistry
    drawn = chemistry.draw_reaction(draft, rng, among or list(draft.species))
    if drawn is None or len(draft.rates) >= chemistry.settings.max_reactions:
        return None
    reaction = chemistry.adapted(drawn)
    species = len({*draft.species, *reaction[0], *reaction[1]}) - len(chemistry.boundary)
    if reaction in draft.rates or species > chemistry.settings.max_species or not chemistry.permits(reaction):
        return None
    return reaction


def _add_reaction(draft: Draft, rng: Random) -> bool:
    reaction = propose_reaction(draft, rng)
    if reaction:
        for label in reaction[0] + reaction[1]:
            if label not in draft.species:
                draft.species[label] = draft.chemistry.first_values(rng)
        slowest, fastest = draft.chemistry.rate_range
        draft.rates[reaction] = slowest + rng.random() * (fastest - slowest) / 600
    return reaction is not None


def first_genome(chemistry: Chemistry, rng: Random) -> Genome:
    draft = seed_draft(chemistry, rng)
    for _ in range(_FIRST_REACTIONS):
        _add_reaction(draft, rng)
    chemistry.shuffle_roles(draft, rng)
    return Genome.of(draft)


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
    draft = mutant.draft()
    choices = python_random(rng)
    happened = []
    if add < 5 * sigma and _add_reaction(draft, choices):
        happened.append("add")
    if delete < 5 * sigma and draft.rates:
        del draft.rates[choices.choice(list(draft.rates))]
        happened.append("delete")
    if swap < sigma and draft.chemistry.swap_roles(draft, choices):
        happened.append("swap")
    if happened and (restructured := Genome.of(draft)).structure.is_allowed:
        return restructured, tuple(happened)
    return mutant, ()
