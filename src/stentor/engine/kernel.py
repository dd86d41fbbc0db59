"""The compiled kernel: it walks a timeline with any stepper, wiring and precision."""

from typing import NamedTuple

import numpy as np
from numba import njit

from stentor.arrays import Floats
from stentor.engine.kicks import Kicking, kick
from stentor.engine.kinetics import lay_out, start
from stentor.engine.lanes import Used, numbers, pointer
from stentor.engine.steppers import (
    JUST_DOSED,
    LAST_ERROR,
    MEMORY,
    NEXT_STEP,
    SOLVED,
    STEP_AFTER_DOSE,
    STEPS_LEFT,
    Euler,
    Rosenbrock,
    RungeKutta,
    advance,
)
from stentor.engine.timeline import Timeline
from stentor.engine.wiring import Wiring
from stentor.tasks.batch import ADD, KICK, RESTORE, SAMPLE, SAVE


class Allowance(NamedTuple):
    """How many adaptive steps a group may take: some at the start, and more for each stop."""

    at_start: float
    per_stop: float


@njit(cache=True, nogil=True, error_model="numpy")
def walk(
    method: Euler | RungeKutta | Rosenbrock,
    wiring: Wiring,
    constants: Floats,
    kicking: Kicking,
    timeline: Timeline,
    groups: tuple[int, int],
    allowance: Allowance,
    workspace: Floats,
    used: Used,
    readings: Floats,
) -> tuple[int, int, float]:
    """Fills `readings` for a range of groups. Gives the status, with the group and time where it stopped."""
    system = lay_out(wiring, constants, workspace, used)
    times, entries, ports, out = (
        pointer(timeline.times),
        pointer(timeline.entries),
        pointer(wiring.ports),
        pointer(readings),
    )
    remembered = np.empty(MEMORY)
    levels = np.empty(system.species)
    memory = pointer(remembered)
    for group in range(groups[0], groups[1]):
        start(system)
        remembered[NEXT_STEP] = remembered[STEP_AFTER_DOSE] = np.inf
        remembered[JUST_DOSED], remembered[STEPS_LEFT] = 1.0, allowance.at_start
        now = remembered[LAST_ERROR] = 0.0
        for entry in range(timeline.bounds[group], timeline.bounds[group + 1]):
            at = 5 * entry
            action, first, count, slot = entries[at], entries[at + 2], entries[at + 3], entries[at + 4]
            if times[entry] > now and action != RESTORE:
                memory[STEPS_LEFT] += allowance.per_stop
                status = advance(method, system, times[entry] - now, memory)
                if status != SOLVED:
                    return status, group, now
                now = times[entry]
            row = numbers(system.state, ports[entries[at + 1]])
            if action == SAVE:
                for i in range(system.species):
                    system.saved[i] = system.state[i]
            elif action == RESTORE:
                now = times[entry]
                for i in range(system.species):
                    system.state[i] = system.saved[i]
            elif action == KICK:
                memory[JUST_DOSED] = 1.0
                for lane in range(first, first + count):
                    for i in range(system.species):
                        levels[i] = numbers(system.state, i)[lane]
                    kick(levels, timeline.amounts[entry], slot, kicking)
                    for i in range(system.species):
                        numbers(system.state, i)[lane] = levels[i]
            elif action != SAMPLE:
                memory[JUST_DOSED] = 1.0
                for lane in range(first, first + count):
                    row[lane] = timeline.amounts[entry] + (row[lane] if action == ADD else 0.0)
            elif count == 1:
                out[slot] = row[first]
            else:
                for lane in range(count):
                    out[slot + lane] = row[lane]
    return SOLVED, groups[1], 0.0
