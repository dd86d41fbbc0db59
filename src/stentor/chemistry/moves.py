"""Changes of structure for the default search. Refinement sees to the values afterwards."""

from random import Random

from stentor.chemistry.draft import DECAY, INITIAL, MOST_DECAY, Draft
from stentor.chemistry.genome import Genome
from stentor.chemistry.mutation import propose_reaction, seed_draft
from stentor.chemistry.protocol import Chemistry, draw_on_log_scale

_TRIES = 40


def _lively_values(chemistry: Chemistry, rng: Random) -> list[float]:
    values = chemistry.first_values(rng)
    values[DECAY] = draw_on_log_scale(0.01 * MOST_DECAY, MOST_DECAY, rng)
    return values


def _add(draft: Draft, rng: Random, gentle: bool) -> None:
    for _ in range(_TRIES):
        if reaction := propose_reaction(draft, rng):
            for label in reaction[0] + reaction[1]:
                if label not in draft.species:
                    draft.species[label] = _lively_values(draft.chemistry, rng)
                    draft.species[label][INITIAL] *= 0.1 if gentle else 1.0
            draft.rates[reaction] = draft.chemistry.lively_rate(reaction, rng, gentle)
            return


def _delete(draft: Draft, rng: Random) -> None:
    if draft.rates:
        del draft.rates[rng.choice(list(draft.rates))]
        draft.drop_idle_species()


def _hears_every_input(genome: Genome) -> bool:
    return set(range(len(genome.chemistry.ports))) <= set(genome.structure.live[0])


def founder(chemistry: Chemistry, rng: Random) -> Genome:
    """A small random network in which, if a few draws allow it, every input can reach an output."""
    for _ in range(_TRIES):
        draft = seed_draft(chemistry, rng)
        chemistry.relabel(draft, rng)
        draft.species = {label: _lively_values(chemistry, rng) for label in draft.species}
        for _ in range(rng.randint(*chemistry.first_reactions)):
            _add(draft, rng, gentle=False)
        chemistry.shuffle_roles(draft, rng)
        genome = Genome.of(draft).trimmed()
        if _hears_every_input(genome):
            break
    return genome


def with_dormant_reactions(genome: Genome, count: int, rng: Random) -> Genome:
    """The same network, with up to `count` more reactions at rates of zero."""
    draft = genome.draft()
    genome.chemistry.relabel(draft, rng, chance=0.5)
    present, size = list(draft.species), len(draft.rates)
    for _ in range(4 * count):
        reaction = propose_reaction(draft, rng, present) if len(draft.rates) < size + count else None
        if reaction:
            for label in reaction[0] + reaction[1]:
                if label not in draft.species:
                    draft.species[label] = _lively_values(draft.chemistry, rng)
                    draft.species[label][INITIAL] = 0.0
            draft.rates[reaction] = 0.0
    return _keeping_dormant(draft, size)


def with_recruit(genome: Genome, rng: Random) -> Genome:
    draft = genome.draft()
    return Genome.of(draft) if genome.chemistry.recruit(draft, rng) else genome


def with_dormant_sources(genome: Genome, count: int, rng: Random) -> Genome:
    """The same network, with up to `count` reactions that would make its last species, at rates of zero."""
    draft = genome.draft()
    chemistry = genome.chemistry
    *present, last = chemistry.wiring_rules.usable(list(draft.species))
    for _ in range(4 * count):
        left = tuple(rng.choices(present, k=1 if rng.random() < 0.25 else 2))
        reaction = chemistry.adapted((left, (last, left[0]) if rng.random() < 0.3 else (last,)))
        if chemistry.permits(reaction) and len(draft.rates) < genome.size + count:
            draft.rates.setdefault(reaction, 0.0)
    return _keeping_dormant(draft, genome.size)


def _keeping_dormant(draft: Draft, awake: int) -> Genome:
    """A rate of zero may be outside the chemistry's range."""
    widened = Genome.of(draft)
    widened.values[len(widened.values) - len(draft.rates) + awake :] = 0.0
    return widened


def neighbour(genome: Genome, rng: Random) -> Genome:
    """Add one to three reactions, perhaps in place of one, or give a role to another species."""
    chemistry = genome.chemistry
    for _ in range(_TRIES):
        draft, move = genome.draft(), rng.random()
        if move < 0.3 or genome.size == chemistry.settings.max_reactions:
            _delete(draft, rng)
        chemistry.relabel(draft, rng, chance=0.3)
        if move > 0.88:
            chemistry.recast_output(draft, rng)
        gentle = rng.random() < 0.6
        for _ in range(rng.choice((1, 1, 1, 2, 2, 3)) if move < 0.94 else 0):
            _add(draft, rng, gentle)
        child = Genome.of(draft).trimmed()
        if child.structure.is_allowed:
            return child
    return genome
