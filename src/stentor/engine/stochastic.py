"""Exact stochastic simulation (Gillespie's direct method), with doses."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from stentor.arrays import Floats, Ints
from stentor.engine.lanes import Pointer, inlined, pointer
from stentor.engine.timeline import Timeline, series_in_lanes
from stentor.errors import SolverError, StentorError
from stentor.network import Network, Species
from stentor.randomness import Word, exponential, stream, uniform
from stentor.tasks.batch import ADD, SAMPLE, Batch
from stentor.workers import SERIAL, Workers

MOST_EVENTS = 1e9
"""For one run."""

_MOST_MOLECULES = 1e15


class _Lists(NamedTuple):
    """For step j, the (member, number) pairs `starts[j]:starts[j + 1]`."""

    starts: Ints
    members: Ints
    number: Floats


class _Tables(NamedTuple):
    """A step fires at its rate times max(0, count − number) over its factors, if all it needs is there."""

    rates: Floats
    factors: _Lists
    needs: _Lists
    changes: _Lists
    affected: _Lists
    per_concentration: Floats
    initial: Floats
    ports: Ints


def _lists(rows: Iterable[Iterable[tuple[int, float]]]) -> _Lists:
    listed = [list(row) for row in rows]
    pairs = np.array([pair for row in listed for pair in row], float).reshape(-1, 2)
    starts = np.cumsum([0, *map(len, listed)])
    return _Lists(starts.astype(np.uint32), pairs[:, 0].astype(np.uint32), pairs[:, 1].copy())


def _tables(network: Network, volume: float, ports: Sequence[str], held: Collection[str]) -> _Tables:
    scale = np.array([volume * each.volume for each in network.species])
    free = {each.id for each in network.species if not (each.boundary or each.id in held)}
    rates, factors, needs, changes = [], [], [], []
    readers: dict[int, set[int]] = {}
    for number, step in enumerate(network.steps):
        moved = [(name, change) for name, change in step.changes if name in free]
        if any(change % 1 for _, change in moved):
            raise StentorError("stochastic runs need whole stoichiometries; this model has fractions")
        rates.append(step.rate * volume / math.prod(scale[network.index(name)] for name in step.factors))
        factors.append(
            [(network.index(name), step.factors[:at].count(name)) for at, name in enumerate(step.factors)]
        )
        needs.append(
            [(network.index(name), -change) for name, change in moved if -change > step.factors.count(name)]
        )
        changes.append([(network.index(name), change) for name, change in moved])
        for species, _ in (*factors[-1], *needs[-1]):
            readers.setdefault(species, set()).add(number)
    affected = [
        [(step, 0.0) for step in sorted({s for species, _ in row for s in readers.get(species, ())})]
        for row in changes
    ]
    initial = scale * [each.initial for each in network.species]
    places = np.array([network.index(port) for port in ports], np.uint32)
    return _Tables(
        np.array(rates, float),
        _lists(factors),
        _lists(needs),
        _lists(changes),
        _lists(affected),
        scale,
        initial,
        places,
    )


@inlined
def _pointers(lists: _Lists) -> tuple[Pointer, Pointer, Pointer]:
    return pointer(lists.starts), pointer(lists.members), pointer(lists.number)


@inlined
def _propensity(step: int, rates: Pointer, factors: Pointer, needs: Pointer, counts: Pointer) -> float:
    rate = rates[step]
    for at in range(factors[0][step], factors[0][step + 1]):
        rate *= max(0.0, counts[factors[1][at]] - factors[2][at])
    for at in range(needs[0][step], needs[0][step + 1]):
        rate *= counts[needs[1][at]] >= needs[2][at]
    return float(rate)


@inlined
def _whole(state: Word, molecules: float) -> tuple[Word, float]:
    """Rounds up or down at random, which keeps the mean."""
    state, chance = uniform(state)
    nearest = np.floor(molecules + 0.5)
    return state, nearest if abs(molecules - nearest) < 1e-9 * max(1.0, nearest) else np.floor(
        molecules + chance
    )


@njit(cache=True, nogil=True, error_model="numpy")
def _run(
    tables: _Tables,
    timeline: Timeline,
    first: int,
    last: int,
    seed: int,
    most_events: float,
    work: Floats,
    out: Floats,
) -> float:
    """Gives the events fired, or −1 where one run has too many."""
    steps, rates = len(tables.rates), pointer(tables.rates)
    factors, needs = _pointers(tables.factors), _pointers(tables.needs)
    changes, affected = _pointers(tables.changes), _pointers(tables.affected)
    propensity, counts = pointer(work), pointer(work[steps:])
    fired = 0
    for series in range(first, last):
        state, limit = stream(seed, series), fired + most_events
        for i in range(len(tables.initial)):
            state, counts[i] = _whole(state, tables.initial[i])
        # The next event's time survives a reading, so a path does not depend on when it is read.
        now, due, total, dosed = 0.0, 0.0, 0.0, True
        for entry in range(timeline.bounds[series], timeline.bounds[series + 1]):
            until = timeline.times[entry]
            while dosed or due < until:
                if dosed:
                    dosed = False
                    for step in range(steps):
                        propensity[step] = _propensity(step, rates, factors, needs, counts)
                else:
                    state, chance = uniform(state)
                    now, chosen, passed, mark = due, 0, 0.0, chance * total
                    for step in range(steps - 1):
                        passed += propensity[step]
                        chosen += passed < mark
                    for at in range(changes[0][chosen], changes[0][chosen + 1]):
                        counts[changes[1][at]] += changes[2][at]
                    for at in range(affected[0][chosen], affected[0][chosen + 1]):
                        propensity[affected[1][at]] = _propensity(
                            affected[1][at], rates, factors, needs, counts
                        )
                    fired += 1
                    if fired > limit or not total < 1e300:
                        return -1.0
                total = 0.0
                for step in range(steps):
                    total += propensity[step]
                state, wait = exponential(state)
                due = now + wait / total
            action, species = timeline.entries[entry, 0], tables.ports[timeline.entries[entry, 1]]
            if action == SAMPLE:
                out[timeline.entries[entry, 4]] = counts[species]
            else:
                state, dose = _whole(state, timeline.amounts[entry] * tables.per_concentration[species])
                counts[species] = dose + (counts[species] if action == ADD else 0.0)
                now, dosed = until, True
    return float(fired)


@dataclass(frozen=True)
class Stochastic:
    """`volume` is the number of molecules in one unit of amount. Each series is an independent run."""

    network: Network
    volume: float = 1.0
    seed: int = 0
    workers: Workers = SERIAL
    most_events: float = MOST_EVENTS

    @property
    def species(self) -> Sequence[Species]:
        return self.network.species

    def acting_on(self, outputs: Sequence[str]) -> list[str]:
        return self.network.acting_on(outputs)

    def counts(self, batch: Batch) -> Floats:
        if len(batch.kicks.time):
            raise StentorError("stochastic runs take no kicks, since their noise is one; leave them out")
        tables = _tables(self.network, self.volume, batch.ports, batch.held)
        if (
            max(tables.initial.max(), batch.doses.amount.max(initial=0) * tables.per_concentration.max())
            > _MOST_MOLECULES
        ):
            raise StentorError(
                f"more than {_MOST_MOLECULES:g} molecules of one species; choose a smaller volume"
            )
        timeline, out, total = series_in_lanes(batch, 1), np.empty(len(batch.samples.time)), len(batch.series)
        size = max(1, total // (8 * self.workers.count))

        def run(first: int) -> None:
            work = np.empty(len(tables.rates) + len(tables.initial))
            if (
                _run(
                    tables, timeline, first, min(first + size, total), self.seed, self.most_events, work, out
                )
                < 0
            ):
                raise SolverError(
                    f"one run blows up or needs over {self.most_events:g} events; "
                    "choose a smaller volume or a shorter time"
                )

        self.workers.map(run, range(0, total, size))
        return out

    def readings(self, batch: Batch) -> Floats:
        volumes = np.array([self.network[port].volume for port in batch.ports])
        return self.counts(batch) / (self.volume * volumes[batch.samples.port])
