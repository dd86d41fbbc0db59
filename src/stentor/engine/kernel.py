"""The compiled kernel: it walks a timeline with any stepper, wiring and precision."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from stentor.engine.clock_rows import DONE, NEXT_READING
from stentor.engine.clocks import MEMORY, SOLVED, STEPS_LEFT, STILL_GOING, advance, set_span, wind_up
from stentor.engine.kicks import Kicking, kick
from stentor.engine.kinetics import Generality, System, lay_out, observe, start
from stentor.engine.lanes import Used, inlined, numbers, pointer
from stentor.engine.passing import Itinerary, next_stop, until_reading
from stentor.engine.sparsity import Sparsity
from stentor.engine.steppers import Euler, RungeKutta
from stentor.engine.switches import SWITCH_MARGIN
from stentor.engine.tape import has_conditions
from stentor.engine.timeline import Timeline
from stentor.engine.wiring import Wiring
from stentor.support.arrays import Floats, Ints
from stentor.tasks.batch import ADD, DRAW, GIVE, HOLD, KICK, RELEASE, RESTORE, SAMPLE, SAVE


class Allowance(NamedTuple):
    """How many adaptive steps a group may take: some at the start, and more for each stop."""

    at_start: float
    per_stop: float


@inlined
def _kick_lane(system: System, lane: int, levels: Floats, share: float, key: int, kicking: Kicking) -> None:
    for i in range(system.species):
        levels[i] = numbers(system.state, i)[lane]
    kick(levels, share, key, kicking)
    for i in range(system.species):
        numbers(system.state, i)[lane] = levels[i]


@inlined
def _save_or_restore_lane(system: System, lane: int, saves: bool) -> None:
    for i in range(2 * system.species):
        saved, live = numbers(system.saved, i), numbers(system.free if i % 2 else system.state, i // 2)
        if saves:
            saved[lane] = live[lane]
        else:
            live[lane] = saved[lane]


@inlined
def _time_reached(system: System, way: Itinerary, running: int) -> float:
    """By the clock that is furthest behind."""
    earliest = np.inf
    while running:
        clock = trailing_zeros(running)
        running &= running - 1
        earliest = min(earliest, way.left_at[clock] + numbers(system.clocks, DONE)[clock])
    return earliest


@njit(cache=True, nogil=True, error_model="numpy")
def walk(
    method: Euler | RungeKutta,
    wiring: Wiring,
    sparsity: Sparsity,
    constants: Floats,
    kicking: Kicking,
    timeline: Timeline,
    tracks: tuple[int, int],
    allowance: Allowance,
    workspace: Floats,
    used: Used,
    generality: Generality,
    readings: Floats,
    halt: Ints,
) -> tuple[int, float]:
    """Fills `readings` for a range of tracks. Gives the status, with the time after which it stopped."""
    is_general = len(generality) > 0
    system = lay_out(wiring, sparsity, constants, timeline.holds, workspace, used, is_general)
    times = pointer(timeline.times)
    entries = pointer(timeline.entries)
    ports = pointer(wiring.ports)
    out = pointer(readings)
    clocks = timeline.clocks
    bounds = pointer(timeline.bounds)
    remembered = np.empty(MEMORY)
    levels = np.empty(system.species)
    places = np.empty(clocks, np.int64)
    stops = np.empty(clocks)
    departures = np.empty(clocks)
    memory, place, now = pointer(remembered), pointer(places), pointer(stops)
    has_time = wiring.has_time and is_general
    way = Itinerary(times, entries, ports, out, place, pointer(departures), now)
    # Laws that read the time or have conditions may hold a pulse, which a long step would pass over unseen.
    reads_in_passing = len(generality) > 1 and not (has_time or has_conditions(wiring.tape))
    halted = pointer(halt)
    drawn = 0.0
    reach = 1 + 3 * SWITCH_MARGIN if has_time else 1.0
    for first_track in range(tracks[0], tracks[1], clocks):
        start(system, wiring)
        wind_up(system, memory, clocks == 1, allowance.at_start)
        running = waiting = (1 << min(clocks, tracks[1] - first_track)) - 1
        for clock in range(min(clocks, tracks[1] - first_track)):
            place[clock] = bounds[first_track + clock]
            now[clock] = 0.0
        while True:
            is_observed = False
            while waiting:
                clock = trailing_zeros(waiting)
                waiting &= waiting - 1
                entry = place[clock]
                end = bounds[first_track + clock + 1]
                dosed = False
                while entry < end and (times[entry] <= reach * now[clock] or entries[5 * entry] == RESTORE):
                    at = 5 * entry
                    action = entries[at]
                    first = entries[at + 2] + clock
                    count = entries[at + 3]
                    slot = entries[at + 4]
                    port = ports[entries[at + 1]]
                    row = numbers(system.state, port)
                    dosed |= action != SAMPLE
                    if has_time:
                        # Summed steps are not exact, and a reading may fall on the very moment of a switch.
                        clock_row = numbers(system.state, system.species - 1)
                        is_observed &= clock_row[first] == times[entry]
                        now[clock] = times[entry]
                        for lane in range(first, first + count):
                            clock_row[lane] = times[entry]
                    if action != SAMPLE:
                        is_observed = False
                    elif is_general and port > system.species + 1 and not is_observed:
                        observe(system, system.state)
                        is_observed = True
                    if action == SAMPLE and count == 1:
                        out[slot] = row[first]
                    elif action == SAMPLE:
                        for lane in range(count):
                            out[slot + lane] = row[lane]
                    elif action == SAVE and clocks == 1:
                        for i in range(system.species):
                            system.saved[2 * i] = system.state[i]
                            system.saved[2 * i + 1] = system.free[i]
                    elif action == RESTORE and clocks == 1:
                        now[clock] = times[entry]
                        for i in range(system.species):
                            system.state[i] = system.saved[2 * i]
                            system.free[i] = system.saved[2 * i + 1]
                    elif action in (SAVE, RESTORE):
                        now[clock] = times[entry]
                        _save_or_restore_lane(system, clock, action == SAVE)
                    elif action == DRAW:
                        drawn = min(timeline.amounts[entry], max(row[first], 0.0))
                        row[first] -= drawn
                    elif action == GIVE:
                        row[first] += drawn
                    elif action == KICK:
                        for lane in range(first, first + count):
                            _kick_lane(system, lane, levels, timeline.amounts[entry], slot, kicking)
                    else:
                        keeps, grips = action in (ADD, RELEASE), action in (HOLD, RELEASE)
                        for lane in range(first, first + count):
                            row[lane] = timeline.amounts[entry] + (row[lane] if keeps else 0.0)
                            if system.holds and grips and port < system.species:
                                numbers(system.free, port)[lane] = action == RELEASE
                    entry += 1
                if entry == end:
                    running &= ~(1 << clock)
                    continue
                stop = next_stop(way, entry, end) if reads_in_passing else entry
                set_span(system, memory, clock, times[stop] - now[clock], dosed)
                place[clock] = entry
                way.left_at[clock] = now[clock]
                now[clock] = times[stop]
                memory[STEPS_LEFT] += allowance.per_stop
                if reads_in_passing:
                    numbers(system.clocks, NEXT_READING)[clock] = until_reading(way, clock)
                    for passed in range(entry, stop):
                        memory[STEPS_LEFT] += allowance.per_stop * (times[passed] < times[passed + 1])
            if not running:
                break
            status = advance(method, system, memory, way, running, halted, generality)
            if status != SOLVED:
                return status, _time_reached(system, way, running)
            waiting = running & ~int(memory[STILL_GOING])
    # Numba would free these arrays after their last use, while the pointers still lead to them.
    return SOLVED, 0.0 * (len(remembered) + len(places) + len(stops) + len(departures))
