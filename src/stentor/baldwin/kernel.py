"""Lifetimes and mating, compiled. A genome is two bit masks: its incorrect loci and its plastic ones.

`wide` is None for genomes of one word, which lets the compiler drop the loops over words.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from stentor.baldwin.model import BaldwinModel
from stentor.support.arrays import Floats, Ints
from stentor.support.randomness import Word, draw, exponential, uniform

WRONG, PLASTIC = range(2)
ONE_POINT, UNIFORM, ASEXUAL = range(3)

CENSUS = ("correct", "incorrect", "plastic", "found", "innate", "mean_weight", "trials")
"""Shares of alleles; shares of organisms that reach the target at all, and at birth; then two totals."""

_compiled = njit(cache=True, nogil=True, error_model="numpy")
_inlined = njit(forceinline=True, error_model="numpy")
_ONE = Word(1)
_NONE = Word(0)
_EVERY = Word(2**64 - 1)


class CompiledModel(NamedTuple):
    """The model in the types that compiled code takes."""

    loci: int
    trials: int
    gain: float
    plastic: float
    correct: float
    innate_pays: bool
    free: bool
    crossover: int
    first_cut: int
    lamarckian: bool
    mutation: float
    move_every: int
    climbs: bool
    innate_share: float

    @classmethod
    def of(cls, model: BaldwinModel) -> CompiledModel:
        return cls(
            model.loci,
            model.trials,
            model.gain,
            model.plastic,
            model.founders_correct,
            model.cost == "always",
            model.cost == "none",
            ("one-point", "uniform", "none").index(model.crossover),
            int(model.cuts == "inner"),
            model.lamarckian,
            model.mutation,
            model.move_every,
            model.learner == "hill-climbing",
            model.innate_share,
        )


class WorkArrays(NamedTuple):
    """Working arrays. `achievers` and `bonuses` list those whose mating weight is above 1, and by how much."""

    random: Ints
    achievers: Ints
    bonuses: Floats
    census: Floats
    learnt: Ints
    parents: Ints


@intrinsic
def _bits_set(_: Any, word: Any) -> Any:
    return types.int64(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@_inlined
def _below(locus: int) -> Word:
    """The mask of the bits under this place in a word, for any place."""
    return _NONE if locus <= 0 else _EVERY >> Word(64 - min(locus, 64))


@_compiled
def found_population(model: CompiledModel, genomes: Ints, work: WorkArrays) -> None:
    state = work.random[0]
    for organism in range(len(genomes)):
        for word in range(genomes.shape[1]):
            wrong = plastic = _NONE
            for locus in range(min(64, model.loci - 64 * word)):
                state, chance = uniform(state)
                plastic |= Word(chance < model.plastic) << Word(locus)
                wrong |= Word(chance >= model.plastic + model.correct) << Word(locus)
            genomes[organism, word, WRONG] = wrong
            genomes[organism, word, PLASTIC] = plastic
    work.random[0] = state


@_inlined
def _explore(
    model: CompiledModel, table: Floats, wrong: Word, plastic: Word, state: Word
) -> tuple[Word, float, int, Word]:
    """A lifetime trial by trial. Gives the mean over it of the best fitness so far, the trials used, and the best."""
    state, bits = draw(state)
    here = best = wrong | (bits & plastic)
    # Each trial pays off only from the next one on, as the successful trial does for the needle.
    lived, used, worse = 0.0, 1, _NONE
    while used < model.trials and table[best] < 1 and worse != plastic:
        lived += table[best]
        used += 1
        state, bits = draw(state)
        if model.climbs:
            flip = plastic
            for _ in range(int((bits >> Word(32)) * Word(_bits_set(plastic)) >> Word(32))):
                flip &= flip - _ONE
            flip &= ~flip + _ONE
            tried = here ^ flip
            here, worse = (tried, _NONE) if table[tried] >= table[here] else (here, worse | flip)
        else:
            here = wrong | (bits & plastic)
        if table[here] > table[best]:
            best = here
    return state, (lived + float(table[best]) * (model.trials - used)) / model.trials, used, best


@_compiled
def live(model: CompiledModel, table: Floats, genomes: Ints, work: WorkArrays, wide: bool | None) -> int:
    """Fills the work arrays, and gives the number of achievers."""
    size = len(genomes)
    words = 1 if wide is None else genomes.shape[1]
    state = work.random[0]
    achievers = work.achievers
    bonuses = work.bonuses
    learnt = work.learnt
    trials_per_wait = -1 / np.log1p(-(0.5 ** np.arange(1, min(model.loci, 1000) + 1)))
    per_trial = 1 / model.trials
    count = all_wrong = all_plastic = reaching = innate = 0
    spent = total_bonus = 0.0
    for organism in range(size):
        wrong = plastic = 0
        for word in range(words):
            wrong += _bits_set(genomes[organism, word, WRONG])
            plastic += _bits_set(genomes[organism, word, PLASTIC])
        all_wrong, all_plastic = all_wrong + wrong, all_plastic + plastic
        innate += wrong + plastic == 0
        if len(table):
            state, payoff, steps, best = _explore(
                model, table, genomes[organism, 0, WRONG], genomes[organism, 0, PLASTIC], state
            )
            used = float(steps)
            reached = table[best] == 1
            learnt[organism] = best
            if model.free or not (plastic or model.innate_pays):
                payoff = table[best]
        elif wrong or plastic > 1000:
            spent += model.trials if plastic else 1
            continue
        else:
            # The trial of first success is geometric. Unused draws keep the loop free of hard branches.
            state, wait = exponential(state)
            first = np.floor(wait * trials_per_wait[Word(max(plastic, 1) - 1)]) + 1
            first = first if plastic else 1.0
            used = min(first, model.trials)
            reached = first <= model.trials
            payoff = (
                1.0 * reached
                if model.free or not (plastic or model.innate_pays)
                else (model.trials - used) * per_trial
            )
            if model.lamarckian and reached:
                learnt[organism] = _NONE
        reaching = reaching + reached
        spent = spent + used
        total_bonus = total_bonus + model.gain * payoff
        achievers[Word(count)] = organism
        bonuses[Word(count)] = model.gain * payoff
        count += model.gain * payoff > 0
    alleles = size * model.loci
    census = work.census
    census[0] = (alleles - all_wrong - all_plastic) / alleles
    census[1] = all_wrong / alleles
    census[2] = all_plastic / alleles
    census[3], census[4], census[5], census[6] = (
        reaching / size,
        innate / size,
        1 + total_bonus / size,
        census[6] + spent,
    )
    work.random[0] = state
    return count


@_inlined
def _draw_parents(
    state: Word, size: int, count: int, tallest: float, work: WorkArrays, first: int, last: int
) -> Word:
    """Exact and in constant time: everyone has weight 1, and bonuses are drawn by rejection against the tallest.

    A rejected draw is written too, and then written over, since a branch here would often be mispredicted.
    """
    parents = work.parents
    achievers = work.achievers
    bonuses = work.bonuses
    span = count + size / tallest
    while first < last:
        state, chance = uniform(state)
        spot = chance * span
        place = min(int(spot), count)
        height = (spot - place) * tallest
        anyone = min(int(height), size - 1)
        achiever = int(achievers[Word(place)])
        parents[Word(first)] = achiever + (anyone - achiever) * (place == count)
        first += (place == count) | (height < bonuses[Word(place)])
    return state


@_inlined
def _inherit_learning(genomes: Ints, learnt: Ints) -> None:
    for organism in range(len(genomes)):
        if learnt[organism] != _EVERY:
            genomes[organism, :, PLASTIC] = _NONE
            genomes[organism, 0, WRONG] = learnt[organism]
            learnt[organism] = _EVERY


@_inlined
def _mutate(model: CompiledModel, genomes: Ints, state: Word) -> Word:
    """A hit allele becomes either of the other two. Founders with no `?` never gain one."""
    at = -1.0
    per_log = 1 / math.log1p(-model.mutation)
    while True:
        state, chance = uniform(state)
        at += np.floor(math.log(chance) * per_log) + 1
        if at >= len(genomes) * model.loci:
            return state
        organism, locus = divmod(int(at), model.loci)
        masks = genomes[organism, locus // 64]
        bit = _ONE << Word(locus % 64)
        state, chance = uniform(state)
        if masks[PLASTIC] & bit:
            masks[PLASTIC] ^= bit
            masks[WRONG] |= bit if chance < 0.5 else _NONE
        elif chance < 0.5 and model.plastic > 0:
            masks[PLASTIC] |= bit
            masks[WRONG] &= ~bit
        else:
            masks[WRONG] ^= bit


@_compiled
def breed(
    model: CompiledModel,
    genomes: Ints,
    children: Ints,
    work: WorkArrays,
    count: int,
    generation: int,
    wide: bool | None,
) -> None:
    """Fills `children`, who are generation `generation` + 1."""
    size = len(genomes)
    words = 1 if wide is None else genomes.shape[1]
    state = work.random[0]
    parents = work.parents
    tallest = max(1.0, model.gain)
    cuts = Word(model.loci + 1 - 2 * model.first_cut)
    if model.lamarckian:
        _inherit_learning(genomes, work.learnt)
    state = _draw_parents(state, size, count, tallest, work, 0, 2 * size)
    for child in range(size):
        while parents[2 * child + 1] == parents[2 * child] and model.crossover != ASEXUAL:
            state = _draw_parents(state, size, count, tallest, work, 2 * child + 1, 2 * child + 2)
        mother = parents[2 * child]
        father = parents[2 * child + (model.crossover != ASEXUAL)]
        state, bits = draw(state)
        cut = model.first_cut + int((bits >> Word(32)) * cuts >> Word(32))
        for word in range(words):
            maternal = _below(cut - 64 * word)
            if model.crossover == UNIFORM:
                state, maternal = draw(state)
            for kind in range(2):
                children[child, word, kind] = (
                    genomes[mother, word, kind] & maternal | genomes[father, word, kind] & ~maternal
                )
    if model.mutation:
        state = _mutate(model, children, state)
    if model.move_every and (generation + 1) % model.move_every == 0:
        state, chance = uniform(state)
        word, locus = divmod(int(chance * model.loci), 64)
        for child in range(size):
            children[child, word, WRONG] ^= _ONE << Word(locus) & ~children[child, word, PLASTIC]
    work.random[0] = state
