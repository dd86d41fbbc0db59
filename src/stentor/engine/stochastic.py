"""Exact stochastic simulation (Gillespie's direct method), with doses."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from stentor.engine.halting import run_until
from stentor.engine.lanes import Pointer, Rows, as_rows, inlined, pointer
from stentor.engine.network_tables import require_dosable
from stentor.engine.propensities import Lists, Propensities, firings_of, molecules_per_unit, propensities_of
from stentor.engine.simulator import OfNetwork
from stentor.engine.switches import switching_times
from stentor.engine.tape import play
from stentor.engine.timeline import Timeline, series_in_lanes
from stentor.errors import SolverError, StentorError
from stentor.support.arrays import Floats, Ints
from stentor.support.randomness import Word, exponential, stream, uniform
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.batch import ADD, DRAW, GIVE, HOLD, RELEASE, SAMPLE, Batch

MOST_EVENTS = 1e9
"""For one run."""

_MOST_MOLECULES = 1e15
_FINISHED, _TOO_MANY_EVENTS = -1, -2


@inlined
def _pointers(lists: Lists) -> tuple[Pointer, Pointer, Pointer]:
    return pointer(lists.starts), pointer(lists.members), pointer(lists.number)


@inlined
def _propensity(
    step: int, rate: float, factors: Pointer, needs: Pointer, counts: Pointer, free: Pointer
) -> float:
    """A species that is not `free` is a reservoir: it has a level, which need be no whole number of molecules."""
    for at in range(factors[0][step], factors[0][step + 1]):
        rate *= max(0.0, counts[factors[1][at]] - factors[2][at] * free[factors[1][at]])
    for at in range(needs[0][step], needs[0][step + 1]):
        rate *= counts[needs[1][at]] >= needs[2][at] * free[needs[1][at]]
    return float(rate)


@inlined
def _whole(state: Word, molecules: float) -> tuple[Word, float]:
    """Rounds up or down at random, which keeps the mean."""
    state, chance = uniform(state)
    nearest = np.floor(molecules + 0.5)
    return state, nearest if abs(molecules - nearest) < 1e-9 * max(1.0, nearest) else np.floor(
        molecules + chance
    )


@inlined
def _work_out_laws(
    counts: Pointer, per_concentration: Pointer, species: int, operations: Pointer, last: int, rows: Rows
) -> None:
    for i in range(species):
        rows[i] = counts[i] / per_concentration[i]
    play(operations, 0, last, rows, species + 2, 1)


@njit(cache=True, nogil=True, error_model="numpy")
def _run(
    tables: Propensities,
    timeline: Timeline,
    first: int,
    last: int,
    seed: int,
    most_events: float,
    work: Floats,
    out: Floats,
    halt: Ints,
) -> int:
    """Gives `_FINISHED`, `_TOO_MANY_EVENTS`, or the number of a step whose law went negative or had no value."""
    steps = len(tables.rates)
    species = len(tables.initial)
    tape = tables.tape
    rates = pointer(tables.rates)
    laws = pointer(tables.laws)
    scale = pointer(tables.per_concentration)
    factors, needs = _pointers(tables.factors), _pointers(tables.needs)
    changes, affected = _pointers(tables.changes), _pointers(tables.affected)
    propensity = pointer(work)
    counts = pointer(work[steps:])
    free = pointer(work[steps + species :])
    rows = as_rows(work[steps + 2 * species :], (True,))
    value = pointer(work[steps + 2 * species :])
    operations = pointer(tape.operations)
    operation_count = len(tape.operations) // 4
    value[species], has_laws = 1.0, False
    for place in range(len(tape.values)):
        value[species + 2 + operation_count + place] = tape.values[place]
    for step in range(steps):
        has_laws |= laws[step] != species
    for series in range(first, last):
        state = stream(seed, series)
        events_left = most_events
        for i in range(species):
            state, whole = _whole(state, tables.initial[i])
            counts[i], free[i] = (tables.initial[i], 0.0) if tables.is_fixed[i] else (whole, 1.0)
        # The next event's time survives a reading, so a path does not depend on when it is read.
        now = 0.0
        due = 0.0
        total = 0.0
        drawn = 0.0
        dosed = True
        for entry in range(timeline.bounds[series], timeline.bounds[series + 1]):
            until = timeline.times[entry]
            while dosed or due < until:
                chosen = 0
                if not dosed:
                    state, chance = uniform(state)
                    now = due
                    passed = 0.0
                    mark = chance * total
                    for step in range(steps - 1):
                        passed += propensity[step]
                        chosen += passed < mark
                    for at in range(changes[0][chosen], changes[0][chosen + 1]):
                        counts[changes[1][at]] += changes[2][at] * free[changes[1][at]]
                    events_left -= 1
                    if events_left < 0 or total >= 1e300 or pointer(halt)[0] != 0:
                        return _TOO_MANY_EVENTS
                if has_laws:
                    _work_out_laws(counts, scale, species, operations, tape.end_of_laws, rows)
                for at in (
                    range(steps)
                    if dosed
                    else range(np.int64(affected[0][chosen]), np.int64(affected[0][chosen + 1]))
                ):
                    step = at if dosed else int(affected[1][at])
                    rate = _propensity(step, rates[step], factors, needs, counts, free)
                    if has_laws and rate:
                        rate *= value[laws[step]]
                        if not rate >= 0:
                            return int(step)
                    propensity[step] = rate
                total, dosed = 0.0, False
                for step in range(steps):
                    total += propensity[step]
                state, wait = exponential(state)
                due = now + wait / total
            action, port = timeline.entries[entry, 0], timeline.entries[entry, 1]
            i = tables.ports[port]
            if tables.has_time:
                counts[species - 1] = until
            if action == SAMPLE:
                if i >= species:
                    _work_out_laws(counts, scale, species, operations, operation_count, rows)
                out[timeline.entries[entry, 4]] = (
                    counts[i] if i < species else value[i] * tables.per_port[port]
                )
                continue
            if i >= species:  # A stop for a switch, which names any port.
                now, dosed = until, True
                continue
            if action in (HOLD, RELEASE):
                free[i] = action == RELEASE and not tables.is_fixed[i]
            amount = timeline.amounts[entry] * scale[i]
            if action == DRAW:
                state, drawn = _whole(state, min(amount, counts[i]))
                amount = -drawn
            elif action == GIVE:
                amount = drawn
            level = amount + (counts[i] if action in (ADD, RELEASE, DRAW, GIVE) else 0.0)
            state, whole = _whole(state, level)
            counts[i] = whole if free[i] else level
            now = until
            dosed = True
    return _FINISHED


@dataclass(frozen=True)
class Stochastic(OfNetwork):
    """`volume` is the number of molecules in one unit of amount. Each series is an independent run."""

    volume: float = 1.0
    seed: int = 0
    workers: Workers = SERIAL
    most_events: float = MOST_EVENTS
    deadline: float = np.inf

    def recorded(self, batch: Batch) -> Floats:
        if len(batch.kicks.time):
            raise StentorError("stochastic runs take no kicks, since their noise is one; leave them out")
        require_dosable(self.assigned, batch.dosed)
        tables = propensities_of(self.network, self.volume, batch.ports)
        largest_dose = batch.largest_dose * tables.per_concentration.max(initial=0)
        if max(tables.initial.max(initial=0), largest_dose) > _MOST_MOLECULES:
            raise StentorError(
                f"more than {_MOST_MOLECULES:g} molecules of one species; choose a smaller volume"
            )
        timeline = series_in_lanes(batch, 1, switching_times(self.network, batch.end))
        out = np.empty(len(batch.samples.time))
        total = len(batch.series)
        size = max(1, total // (8 * self.workers.count))
        rows = (
            len(tables.rates)
            + 3 * len(tables.initial)
            + 2
            + len(tables.tape.operations) // 4
            + len(tables.tape.values)
        )

        def run(first: int, halt: Ints) -> None:
            last = min(first + size, total)
            work = np.empty((rows, 1))
            outcome = _run(tables, timeline, first, last, self.seed, self.most_events, work, out, halt)
            if outcome == _TOO_MANY_EVENTS:
                raise SolverError(
                    f"one run blows up or needs over {self.most_events:g} events; "
                    "choose a smaller volume or a shorter time"
                )
            if outcome != _FINISHED:
                raise SolverError(
                    f"the law of reaction {list(firings_of(self.network))[outcome].reaction} goes negative or has no "
                    "value, so it is no chance of firing; write each direction as a reaction of its own"
                )

        run_until(self.deadline, self.workers, run, range(0, total, size))
        return out

    def readings(self, batch: Batch) -> Floats:
        return (
            self.recorded(batch)
            / molecules_per_unit(self.network, self.volume, batch.ports)[batch.samples.port]
        )
