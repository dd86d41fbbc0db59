"""Changes of structure for the default search. Refinement sees to the values afterwards."""

import math
from random import Random

from stentor.chemistry.formulas import draw_formula, is_possible
from stentor.chemistry.genome import Draft, Genome
from stentor.chemistry.mutation import first_values, new_label, propose_reaction, seed_draft, swap_places
from stentor.chemistry.rules import DECAY, INITIAL, MOST_DECAY, Rules, Sides

_TRIES = 40


def _log_uniform(low: float, high: float, rng: Random) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _lively_values(rules: Rules, rng: Random) -> list[float]:
    values = first_values(rules, rng)
    values[DECAY] = _log_uniform(0.01 * MOST_DECAY, MOST_DECAY, rng)
    return values


def _lively_rate(rules: Rules, reaction: Sides, rng: Random, gentle: bool) -> float:
    """Fast enough to matter. A gentle one leaves a working network nearly as it was."""
    low, high = (5e-4, 1e-2) if gentle else (5e-3, 0.3)
    return rules.chemistry.brisk_rate(reaction) * _log_uniform(low, high, rng)


def _add(draft: Draft, rng: Random, gentle: bool) -> None:
    for _ in range(_TRIES):
        if reaction := propose_reaction(draft, rng):
            for label in reaction[0] + reaction[1]:
                if label not in draft.species:
                    draft.species[label] = _lively_values(draft.rules, rng)
                    draft.species[label][INITIAL] *= 0.1 if gentle else 1.0
            draft.rates[reaction] = _lively_rate(draft.rules, reaction, rng, gentle)
            return


def _delete(draft: Draft, rng: Random) -> None:
    if draft.rates:
        del draft.rates[rng.choice(list(draft.rates))]
        draft.drop_idle_species()


def _respell(draft: Draft, rng: Random) -> None:
    """The same network under other formulas: it behaves the same, but other reactions become possible."""
    chemistry, labels = draft.rules.chemistry, list(draft.species)
    order = list(dict.fromkeys([*(label for each in draft.rates for label in each[0] + each[1]), *labels]))
    due: dict[str, list[Sides]] = {label: [] for label in labels}
    for reaction in draft.rates:
        due[max(reaction[0] + reaction[1], key=order.index)].append(reaction)
    options = list(dict.fromkeys([*(draw_formula(chemistry, rng) for _ in range(_TRIES)), *labels]))
    spelling: dict[str, str] = {}
    budget = 600

    def respelt(reaction: Sides) -> Sides:
        return tuple([spelling[each] for each in reaction[0]]), tuple(
            [spelling[each] for each in reaction[1]]
        )

    def assign(place: int) -> bool:
        nonlocal budget
        if place == len(order):
            return True
        label, taken = order[place], {spelling[each] for each in order[:place]}
        for formula in options:
            budget -= 1
            spelling[label] = formula
            fits = (
                budget > 0
                and formula not in taken
                and all(is_possible(chemistry, respelt(r)) for r in due[label])
            )
            if fits and assign(place + 1):
                return True
        return False

    if assign(0):
        draft.species = {spelling[label]: values for label, values in draft.species.items()}
        draft.rates = {
            draft.rules.canonical(respelt(reaction)): rate for reaction, rate in draft.rates.items()
        }


def _hears_every_input(genome: Genome) -> bool:
    return set(range(len(genome.structure.rules.ports))) <= set(genome.structure.live[0])


def founder(rules: Rules, rng: Random) -> Genome:
    """A small random network in which, if a few draws allow it, every input can reach an output."""
    for _ in range(_TRIES):
        draft = seed_draft(rules, rng)
        if rules.chemistry.has_formulas:
            _respell(draft, rng)
        draft.species = {label: _lively_values(rules, rng) for label in draft.species}
        for _ in range(rng.randint(3, 6) if rules.chemistry.has_formulas else rng.randint(8, 12)):
            _add(draft, rng, gentle=False)
        if rules.chemistry.has_formulas:
            draft.species = dict(rng.sample(list(draft.species.items()), len(draft.species)))
        genome = draft.genome().trimmed()
        if _hears_every_input(genome):
            break
    return genome


def with_dormant_reactions(genome: Genome, count: int, rng: Random) -> Genome:
    """The same network, with up to `count` more reactions at rates of zero."""
    draft = genome.draft()
    if draft.rules.chemistry.has_formulas and rng.random() < 0.5:
        _respell(draft, rng)
    present, size = list(draft.species), len(draft.rates)
    for _ in range(4 * count):
        reaction = propose_reaction(draft, rng, present) if len(draft.rates) < size + count else None
        if reaction:
            for label in reaction[0] + reaction[1]:
                if label not in draft.species:
                    draft.species[label] = _lively_values(draft.rules, rng)
                    draft.species[label][INITIAL] = 0.0
            draft.rates[reaction] = 0.0
    return _keeping_dormant(draft, size)


def with_recruit(genome: Genome, rng: Random) -> Genome:
    """The same network with one more species, which would act on it and decay, but which nothing makes yet."""
    draft, rules = genome.draft(), genome.structure.rules
    recruit, present = new_label(draft), list(draft.species)
    if rules.chemistry.has_formulas or recruit is None or genome.size + 3 > rules.chemistry.max_reactions:
        return genome
    for _ in range(_TRIES):
        left = (recruit, rng.choice(present))
        kept = [each for each in left if rng.random() < 0.4][:1]
        reaction = rules.canonical((left, (*kept, rng.choice(present))))
        if rules.permits(reaction) and left[1] in set(reaction[0]).symmetric_difference(reaction[1]) | set(
            kept
        ):
            draft.species[recruit] = [0.0] * 4
            draft.rates[reaction] = _lively_rate(rules, reaction, rng, gentle=False)
            if rules.boundary and rng.random() < 0.5:
                decay = ((recruit,), rules.boundary[:1])
                draft.rates[decay] = _lively_rate(rules, decay, rng, gentle=rng.random() < 0.5)
            return draft.genome()
    return genome


def with_dormant_sources(genome: Genome, count: int, rng: Random) -> Genome:
    """The same network, with up to `count` reactions that would make its last species, at rates of zero."""
    draft, rules = genome.draft(), genome.structure.rules
    *present, last = draft.species
    for _ in range(4 * count):
        left = tuple(rng.choices(present, k=1 if rng.random() < 0.25 else 2))
        reaction = rules.canonical((left, (last, left[0]) if rng.random() < 0.3 else (last,)))
        if rules.permits(reaction) and len(draft.rates) < genome.size + count:
            draft.rates.setdefault(reaction, 0.0)
    return _keeping_dormant(draft, genome.size)


def _keeping_dormant(draft: Draft, awake: int) -> Genome:
    """A rate of zero may be outside the chemistry's range."""
    widened = draft.genome()
    widened.values[len(widened.values) - len(draft.rates) + awake :] = 0.0
    return widened


def neighbour(genome: Genome, rng: Random) -> Genome:
    """Add one to three reactions, perhaps in place of one, or give a role to another species."""
    has_formulas = genome.structure.rules.chemistry.has_formulas
    for _ in range(_TRIES):
        draft, move = genome.draft(), rng.random()
        if move < 0.3 or genome.size == draft.rules.chemistry.max_reactions:
            _delete(draft, rng)
        if has_formulas and rng.random() < 0.3:
            _respell(draft, rng)
        if has_formulas and move > 0.88:
            swap_places(
                draft,
                rng.randrange(len(draft.rules.ports) - 1, draft.rules.roles),
                rng.randrange(len(draft.species)),
            )
        gentle = rng.random() < 0.6
        for _ in range(rng.choice((1, 1, 1, 2, 2, 3)) if move < 0.94 else 0):
            _add(draft, rng, gentle)
        child = draft.genome().trimmed()
        if child.structure.is_allowed:
            return child
    return genome
