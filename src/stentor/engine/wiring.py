"""A topology as tables, so that one compiled kernel serves every network."""

from collections.abc import Collection, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from stentor.arrays import Floats, Ints
from stentor.network import Network

END = 2**31 - 1
"""Ends a species' terms. With a count instead, LLVM unrolls these very short loops and slows them."""


class Flux(NamedTuple):
    """A reaction by species' positions: each direction's sorted factors, and the change in concentration."""

    forward: tuple[int, ...]
    reverse: tuple[int, ...]
    changes: Sequence[tuple[int, float]]
    quantum: float = 0.0


class Wiring(NamedTuple):
    """The state has a row for each species, a row of ones, a scrap row, then partial products.

    Every direction of a flux multiplies exactly two rows: lower orders use the ones, and higher orders a
    partial product, (row − shift) × row. Species i sums `coefficients × flux[sources]` from
    `starts[i]` to the next `END`.

    The constants that go with it are one vector: forward rates, reverse rates, decays, inflows, and
    initial concentrations. `keys` stand for the species' ids, so that a kick is the same in any order of rows.
    """

    ports: Ints
    products: Ints
    shifts: Floats
    factors: Ints
    starts: Ints
    sources: Ints
    coefficients: Floats
    keys: Ints


def keys_of(ids: Sequence[str]) -> Ints:
    return np.array([crc32(name.encode()) for name in ids], np.uint32)


def wire(ids: Sequence[str], fluxes: Sequence[Flux], ports: Sequence[int | None], dtype: type) -> Wiring:
    """A port that is None is a species left out of the tables; its doses go to the scrap row."""
    species = len(ids)
    ones, scrap = species, species + 1
    products: list[int] = []
    shifts: list[float] = []

    def two_rows(members: tuple[int, ...], quantum: float) -> tuple[int, ...]:
        if len(members) <= 2 and not quantum:
            return (*members, ones, ones)[:2]
        row = ones
        for place, member in enumerate(members):
            products.extend((member, row))
            shifts.append(quantum * members[:place].count(member))
            row = scrap + len(shifts)
        return row, ones

    factors: list[int] = []
    gathered: list[list[tuple[int, float]]] = [[] for _ in range(species)]
    for number, flux in enumerate(fluxes):
        factors += two_rows(flux.forward, flux.quantum) + two_rows(flux.reverse, flux.quantum)
        for member, change in flux.changes:
            gathered[member].append((number, change))
    starts = [0]
    for terms in gathered:
        terms.append((END, 0.0))
        starts.append(starts[-1] + len(terms))
    return Wiring(
        np.array([scrap if port is None else port for port in ports], np.uint32),
        np.array(products, np.uint32),
        np.array(shifts, dtype),
        np.array(factors, np.uint32),
        np.array(starts, np.uint32),
        np.array([number for terms in gathered for number, _ in terms], np.uint32),
        np.array([change for terms in gathered for _, change in terms], dtype),
        keys_of(ids),
    )


def wire_network(
    network: Network, ports: Sequence[str], held: Collection[str], dtype: type
) -> tuple[Wiring, Floats]:
    """The tables and their constants. Species in `held` change only when they are dosed."""
    free = {each.id: each.volume for each in network.species if not (each.boundary or each.id in held)}
    fluxes = [
        Flux(
            tuple(map(network.index, reaction.steps[0].factors)),
            tuple(map(network.index, reaction.steps[1].factors)),
            [
                (network.index(name), change / free[name])
                for name, change in reaction.steps[0].changes
                if name in free
            ],
            reaction.quantum,
        )
        for reaction in network.conversions
    ]
    wiring = wire(network.ids, fluxes, [network.index(port) for port in ports], dtype)
    return wiring, network_constants(network, held).astype(dtype)


def network_constants(network: Network, held: Collection[str]) -> Floats:
    decay, inflow = np.zeros((2, len(network.species)))
    for reaction in network.reactions:
        if reaction.is_decay or reaction.is_inflow:
            species = network[(reaction.reactants or reaction.products)[0][0]]
            if not (species.boundary or species.id in held):
                (decay if reaction.is_decay else inflow)[network.index(species.id)] += (
                    reaction.forward / species.volume
                )
    forward = [reaction.forward for reaction in network.conversions]
    reverse = [reaction.reverse for reaction in network.conversions]
    return np.concatenate((forward, reverse, decay, inflow, [each.initial for each in network.species]))
