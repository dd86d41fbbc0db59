"""Readings that a lane takes in passing, from the curve of the step that covers them."""

from typing import NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from stentor.engine.clock_rows import DONE, NEXT_READING, STEP
from stentor.engine.curves import move_along
from stentor.engine.kinetics import System, observe
from stentor.engine.lanes import Pointer, inlined, numbers, smaller
from stentor.tasks.batch import RESTORE, SAMPLE

NO_READING = 1e30


class Itinerary(NamedTuple):
    """A `Timeline` as pointers. For each clock: its next entry's `place`, and the times of its last and next stops."""

    times: Pointer
    entries: Pointer
    ports: Pointer
    readings: Pointer
    place: Pointer
    left_at: Pointer
    stop_at: Pointer


@inlined
def next_stop(way: Itinerary, entry: int, end: int) -> int:
    """The first entry from here on that is more than a reading, or else the last of its series."""
    while entry < end - 1 and way.entries[5 * entry] == SAMPLE and way.entries[5 * entry + 5] != RESTORE:
        entry += 1
    return entry


@inlined
def until_reading(way: Itinerary, clock: int) -> float:
    """The time from the clock's last stop to its next reading on the way."""
    time = way.times[way.place[clock]]
    return time - way.left_at[clock] if time < way.stop_at[clock] else NO_READING


@inlined
def read_in_passing(system: System, way: Itinerary, clocks: int) -> None:
    """For the clocks whose bits are set, which have just taken a step."""
    rows = system.clocks
    reading, done = numbers(rows, NEXT_READING), numbers(rows, DONE)
    while clocks:
        # The other lanes stay at the step's end, where their numbers are ordinary ones.
        move_along(system, smaller(1.0 - (rows[DONE] - rows[NEXT_READING]) / rows[STEP], 1.0))
        is_observed = False
        waiting = clocks
        while waiting:
            clock = trailing_zeros(waiting)
            waiting &= waiting - 1
            entry = way.place[clock]
            time = way.times[entry]
            while way.times[entry] == time:
                port = way.ports[way.entries[5 * entry + 1]]
                if port > system.species + 1 and not is_observed:
                    observe(system, system.trial)
                    is_observed = True
                way.readings[way.entries[5 * entry + 4]] = numbers(system.trial, port)[clock]
                entry += 1
            way.place[clock] = entry
            reading[clock] = until_reading(way, clock)
            if reading[clock] > done[clock]:
                clocks &= ~(1 << clock)
