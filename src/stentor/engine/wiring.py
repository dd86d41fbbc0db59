"""A topology as tables, so that one compiled kernel serves every network."""

from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stentor.engine.recorder import Recorder, Row
from stentor.engine.tape import MULTIPLY, Tape, empty_tape
from stentor.support.arrays import Floats, Ints

END = 2**31 - 1
"""Ends a species' terms. With a count instead, LLVM unrolls these very short loops and slows them."""

NOT_A_SPECIES = 0
"""The key of time, of a parameter with a rate rule, or of a voltage. These may be negative, and are never kicked."""

_empty_tape = cache(empty_tape)


class Flux(NamedTuple):
    """A reaction by rows: each direction's factors, and the change in concentration."""

    forward: tuple[Row, ...]
    reverse: tuple[Row, ...]
    changes: Sequence[tuple[int, float]]


class Wiring(NamedTuple):
    """The state has a row for each species, a row of ones, a scrap row, and then the tape's rows.

    Every direction of a flux is a constant times exactly two rows: lower orders use the ones, and higher orders
    and other laws a row that the tape fills. Species i sums `coefficients × flux[sources]` from `starts[i]` to the
    next `END`. Whatever else changes by a rate counts as a species here, and if it `has_time` that is the last.

    The constants that go with it are one vector: forward rates, reverse rates, decays, inflows, the tape's fitted
    values, and initial concentrations. `keys` stand for the species' ids, so that a kick is the same in any order.
    """

    ports: Ints
    factors: Ints
    starts: Ints
    sources: Ints
    coefficients: Floats
    keys: Ints
    tape: Tape
    has_time: bool = False
    is_self_made: Ints = np.zeros(0, np.uint32)
    """For each species, or empty. Such a one is followed to a relative tolerance however low it falls."""


def keys_of(ids: Sequence[str]) -> Ints:
    return np.array([crc32(name.encode()) or 1 for name in ids], np.uint32)


def factor_rows(fluxes: Sequence[Flux], recorder: Recorder) -> list[Row]:
    """Four for each flux. This ends the recorder's laws."""
    rows: list[Row] = []
    for flux in fluxes:
        for members in (flux.forward, flux.reverse):
            if len(members) > 2:
                members = (reduce(partial(recorder.do, MULTIPLY), members[1:]), members[0])
            rows += (*members, recorder.one, recorder.one)[:2]
    recorder.end_laws(rows)
    return rows


def gathering(fluxes: Sequence[Flux], species: int, dtype: type) -> tuple[Ints, Ints, Floats]:
    """A wiring's starts, sources and coefficients."""
    gathered: list[list[tuple[int, float]]] = [[] for _ in range(species)]
    for number, flux in enumerate(fluxes):
        for member, change in flux.changes:
            gathered[member].append((number, change))
    starts = [0]
    for terms in gathered:
        terms.append((END, 0.0))
        starts.append(starts[-1] + len(terms))
    return (
        np.array(starts, np.uint32),
        np.array([number for terms in gathered for number, _ in terms], np.uint32),
        np.array([change for terms in gathered for _, change in terms], dtype),
    )


def wire(ids: Sequence[str], fluxes: Sequence[Flux], ports: Sequence[int | None], dtype: type) -> Wiring:
    """For mass action. A port that is None is a species left out of the tables; its doses go to the scrap row."""
    recorder = Recorder(ids)
    scrap = len(ids) + 1
    factors = factor_rows(fluxes, recorder)
    is_plain = max(factors, default=0) < scrap
    return Wiring(
        np.array([scrap if port is None else port for port in ports], np.uint32),
        np.array(factors, np.uint32),
        *gathering(fluxes, len(ids), dtype),
        keys_of(ids),
        _empty_tape(dtype) if is_plain else recorder.tape(dtype),
    )


def stoichiometry_of(wiring: Wiring) -> Floats:
    """Species × fluxes."""
    species = len(wiring.keys)
    real = wiring.sources != END
    changes = np.zeros((species, len(wiring.factors) // 4))
    changes[np.repeat(np.arange(species), np.diff(wiring.starts))[real], wiring.sources[real]] = (
        wiring.coefficients[real]
    )
    return changes
