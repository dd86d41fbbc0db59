"""Kicks: pushing a state off its course, within what its reactions conserve."""

from typing import NamedTuple

import numpy as np
from numba import njit

from stentor.engine.wiring import NOT_A_SPECIES, Wiring, stoichiometry_of
from stentor.support.arrays import Flags, Floats, Ints
from stentor.support.randomness import Word, stream
from stentor.tasks.batch import Batch


class Kicking(NamedTuple):
    """The species that a kick moves, their keys, and orthonormal rows that span their conserved totals."""

    moved: Ints
    keys: Ints
    conserved: Floats
    floor: float


NO_KICKS = Kicking(np.zeros(0, np.int64), np.zeros(0, np.uint32), np.zeros((0, 0)), 0.0)


_known: dict[tuple[object, ...], Kicking] = {}


def conserved_totals(changes: Floats) -> Floats:
    left, sizes, _ = np.linalg.svd(changes)
    return np.ascontiguousarray(left[:, int((sizes > 1e-9 * sizes.max()).sum()) :].T)


def kicking_of(changes: Floats, is_input: Flags, keys: Ints, batch: Batch) -> Kicking:
    """`changes` is species × reactions. Inputs come from outside, so no total that includes one is conserved."""
    moved = np.flatnonzero(changes.any(axis=1) & ~is_input)
    if not len(moved):
        return NO_KICKS
    return Kicking(moved, keys[moved], conserved_totals(changes[moved]), 0.1 * batch.typical_level)


def wired_kicking(wiring: Wiring, constants: Floats, batch: Batch) -> Kicking:
    """For one vector of constants, or constants × variants. A step whose rate is zero breaks no total."""
    if not len(batch.kicks.time):
        return NO_KICKS
    runs = np.asarray(constants.reshape(len(constants), -1).any(axis=1))
    inputs = wiring.ports[[batch.ports.index(name) for name in batch.inputs]]
    # A fit asks again at every step, and working it out takes as long as a short simulation.
    tables = (wiring.starts, wiring.sources, wiring.coefficients, wiring.keys, runs, inputs)
    key = (*(each.tobytes() for each in tables), batch.typical_level)
    if (kicking := _known.get(key)) is None:
        if len(_known) > 256:
            _known.clear()
        kicking = _known[key] = _kicking_where(runs, wiring, inputs, batch)
    return kicking


def _kicking_where(runs: Flags, wiring: Wiring, inputs: Ints, batch: Batch) -> Kicking:
    changes = stoichiometry_of(wiring)
    species, fluxes = changes.shape
    changes *= runs[: 2 * fluxes].reshape(2, fluxes).any(axis=0)
    turnover = np.diag(runs[2 * fluxes : 2 * (fluxes + species)].reshape(2, species).any(axis=0))
    is_spared = wiring.keys == NOT_A_SPECIES
    is_spared[inputs[inputs < species]] = True
    return kicking_of(np.hstack((changes, turnover)), is_spared, wiring.keys, batch)


@njit(cache=True, nogil=True, error_model="numpy")
def kick(levels: Floats, share: float, key: int, kicking: Kicking) -> None:
    """The nearest allowed state is found by ascent on the totals' Lagrange multipliers."""
    moved, conserved = kicking.moved, kicking.conserved
    before = np.empty(len(moved))
    pushed = np.empty(len(moved))
    size = kicking.floor
    for i in range(len(moved)):
        before[i] = max(0.0, levels[moved[i]])
        size += before[i]
        push = share * before[i] + kicking.floor
        pushed[i] = before[i] + (push if stream(key, kicking.keys[i]) >> Word(63) else -push)
    for _ in range(2000):
        worst = 0.0
        for total in range(len(conserved)):
            lacking = 0.0
            for i in range(len(moved)):
                lacking += conserved[total, i] * (before[i] - max(0.0, pushed[i]))
            for i in range(len(moved)):
                pushed[i] += lacking * conserved[total, i]
            worst = max(worst, abs(lacking))
        if not worst > 1e-12 * size:
            break
    for i in range(len(moved)):
        levels[moved[i]] = max(0.0, pushed[i])
