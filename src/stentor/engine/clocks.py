"""Choosing the length of each step, for one clock that all lanes share or for a clock in each lane.

Lanes that hold variants of one network share a clock, so that their differences are smooth. Lanes that hold
different series keep their own, or every lane would have to stop at every other lane's doses.
"""

import math
from typing import Any

from numba.extending import overload

from stentor.engine.clock_rows import (
    ACCEPTED,
    AGE,
    DONE,
    DOSED,
    ERROR,
    EXPLICIT_STEP,
    LAST_ERROR,
    MOVING,
    NEXT_READING,
    NEXT_STEP,
    SPAN,
    STEP,
    STEP_AFTER_DOSE,
)
from stentor.engine.curves import draw_explicit, draw_implicit, error_of_implicit_curve, move_to_end
from stentor.engine.kinetics import MOST_STAGES, Generality, System
from stentor.engine.lanes import (
    INLINE,
    Pointer,
    Rows,
    any_below,
    choose,
    greatest,
    inlined,
    is_below,
    lanes_below,
    larger,
    numbers,
    rough_exp2,
    rough_log2,
    smaller,
    zero_below,
)
from stentor.engine.passing import NO_READING, Itinerary, read_in_passing
from stentor.engine.steppers import (
    IMPLICIT_ORDER,
    Euler,
    RungeKutta,
    attempt_explicit,
    attempt_implicit,
    take_euler_steps,
)

SOLVED, BELOW_ZERO, OUT_OF_STEPS, DIVERGED, HALTED = range(5)

MEMORY = 7
SHARED, EXACT_SPAN, STALE, STEPS_LEFT, LEAPING, AGE_TO_LEAP, STILL_GOING = range(MEMORY)
"""What holds for all lanes. `LEAPING` counts implicit tries, and `STILL_GOING` has a bit for each clock."""

_VERY_LONG = 1e30
_IDLE_STEP = 1e-9
"""For lanes that stand still. Their results are thrown away, but must not be slow subnormal numbers."""


@inlined
def wind_up(system: System, memory: Pointer, shared: bool, steps: float) -> None:
    for row in (SPAN, DONE, LAST_ERROR, AGE):
        system.clocks[row] = 0.0
    system.clocks[NEXT_STEP] = system.clocks[STEP_AFTER_DOSE] = _VERY_LONG
    system.clocks[NEXT_READING] = NO_READING
    system.clocks[DOSED] = memory[STALE] = 1.0
    memory[SHARED], memory[STEPS_LEFT] = shared, steps
    memory[LEAPING], memory[AGE_TO_LEAP] = 0.0, 12.0


@inlined
def set_span(system: System, memory: Pointer, lane: int, span: float, dosed: bool) -> None:
    """Sends a clock on to its next stop. A shared clock is that of the first lane."""
    numbers(system.clocks, SPAN)[lane] = memory[EXACT_SPAN] = span
    numbers(system.clocks, DONE)[lane] = numbers(system.clocks, AGE)[lane] = 0.0
    if dosed:
        numbers(system.clocks, DOSED)[lane] = memory[STALE] = 1.0


@inlined
def _plan(clock: Rows, memory: Pointer) -> bool:
    """Sets each lane's `STEP`, and says whether time can still move on."""
    done = clock[DONE]
    left = clock[SPAN] - clock[DONE]
    if not memory[LEAPING]:
        clock[MOVING] = is_below(0.0, left)
    planned = choose(clock[DOSED], smaller(clock[NEXT_STEP], clock[STEP_AFTER_DOSE]), clock[NEXT_STEP])
    falls_short = is_below(1.05 * planned, left)
    clock[NEXT_STEP] = planned
    clock[STEP] = choose(clock[MOVING], choose(falls_short, planned, left), _IDLE_STEP)
    return not any_below(is_below(done, done + planned), clock[MOVING] * falls_short)


@inlined
def _adjust(clock: Rows, memory: Pointer, order: float) -> None:
    """From the `ERROR` of a try, accepts it or not and chooses the next step."""
    step = clock[STEP]
    planned = clock[NEXT_STEP]
    error = smaller(clock[ERROR], _VERY_LONG)
    falls_short = is_below(step, clock[SPAN] - clock[DONE])
    clock[ACCEPTED] = accepted = choose(clock[MOVING], is_below(error, 1.0), 0.0)
    log_error = (0.5 / order) * rough_log2(error + 1e-12)
    # Heeding the last error too (PI control) keeps a step at its limit of stability from overshooting.
    change = choose(accepted, 0.3 * clock[LAST_ERROR] - 0.7 * log_error - 0.1, -0.2 - log_error)
    proposed = step * rough_exp2(larger(smaller(change, 2.3), -2.3))
    # A step cut short by a stop says little about how long the next may be.
    was_cut = accepted * (1.0 - falls_short) * is_below(0.0, change)
    following = choose(was_cut, larger(proposed, planned), proposed)
    clock[NEXT_STEP] = choose(clock[MOVING], following, planned)
    clock[LAST_ERROR] = choose(accepted, larger(log_error, -1.44), clock[LAST_ERROR])
    clock[STEP_AFTER_DOSE] = choose(accepted * clock[DOSED], following, clock[STEP_AFTER_DOSE])
    clock[DOSED] = choose(accepted, 0.0, clock[DOSED])
    clock[DONE] = choose(accepted, choose(falls_short, clock[DONE] + step, clock[SPAN]), clock[DONE])
    clock[AGE] = clock[AGE] + accepted
    memory[STILL_GOING] = lanes_below(clock[DONE], clock[SPAN])


@inlined
def _begin_or_end_a_leap(clock: Rows, memory: Pointer, far: float) -> None:
    """At rest, stability alone keeps explicit steps short. So lanes that have `far` steps to go take implicit ones."""
    left = clock[SPAN] - clock[DONE]
    if not memory[LEAPING]:
        if any_below(far * clock[NEXT_STEP], left * is_below(memory[AGE_TO_LEAP], clock[AGE])):
            clock[EXPLICIT_STEP] = explicit = clock[NEXT_STEP]
            clock[MOVING] = is_below(30 * explicit, left) * is_below(4.0, clock[AGE])
            clock[NEXT_STEP] = 4 * explicit
            memory[LEAPING] = 1.0
        return
    clock[MOVING] = clock[MOVING] * is_below(0.0, left)
    memory[LEAPING] += 1
    if memory[LEAPING] > 6:
        pays = is_below(5 * clock[EXPLICIT_STEP], clock[NEXT_STEP])
        if any_below(pays, clock[MOVING]):  # As in an oscillation, or in a transient that is not over.
            memory[AGE_TO_LEAP] = min(2 * memory[AGE_TO_LEAP], 2000.0)
        clock[AGE] = choose(clock[MOVING], pays * clock[AGE], clock[AGE])
        clock[MOVING] = clock[MOVING] * pays
        memory[LEAPING] = 1.0
    if not any_below(0.0, clock[MOVING]):
        clock[NEXT_STEP] = clock[EXPLICIT_STEP]
        memory[LEAPING], memory[STALE] = 0.0, 1.0


@inlined
def _is_over(system: System, ceiling: float) -> bool:
    if ceiling == math.inf:
        return False
    highest = system.state[0]
    for i in range(1, system.species):
        highest = larger(highest, system.state[i])
    return any_below(ceiling, highest)


def _advance_adaptively(
    method: RungeKutta,
    system: System,
    memory: Pointer,
    way: Itinerary,
    running: int,
    halt: Pointer,
    generality: Generality,
) -> int:
    clocks = system.clocks
    shared = system.shared_clock
    no_lanes = 0.0 * system.state[system.species]
    while True:
        memory[STEPS_LEFT] -= 1
        if memory[STEPS_LEFT] < 0:
            return OUT_OF_STEPS
        if halt[0] != 0:
            return HALTED
        if not (_plan(shared, memory) if memory[SHARED] else _plan(clocks, memory)):
            return DIVERGED
        step = no_lanes + numbers(shared, STEP)[0] if memory[SHARED] else clocks[STEP]
        is_implicit = method.is_stiff or memory[LEAPING] > 0
        if is_implicit:
            error = attempt_implicit(method, system, step)
            order = IMPLICIT_ORDER
        else:
            error = attempt_explicit(method, system, step, memory[STALE] > 0)
            order = method.order
        memory[STALE] = 0.0
        is_drawn = False
        if len(generality) > 1:
            reaches = clocks[MOVING] * is_below(clocks[NEXT_READING], 1.000001 * (clocks[DONE] + step))
            is_drawn = any_below(0.0, reaches)
            if is_drawn and is_implicit:
                draw_implicit(system)
                error = choose(reaches, larger(error_of_implicit_curve(method, system, step), error), error)
            elif is_drawn:
                draw_explicit(system, step)
        if memory[SHARED]:
            shared[ERROR] = greatest(error, _VERY_LONG)
            _adjust(shared, memory, order)
            accepted = no_lanes + numbers(shared, ACCEPTED)[0]
            if method.leaps:
                _begin_or_end_a_leap(shared, memory, 60.0)
        else:
            clocks[ERROR] = error
            _adjust(clocks, memory, order)
            accepted = clocks[ACCEPTED]
            if method.leaps:
                # A lane that leaps holds up the others, so it must have further to go.
                _begin_or_end_a_leap(clocks, memory, 300.0)
        if len(generality) > 1 and is_drawn:
            read_in_passing(system, way, running & ~lanes_below(clocks[DONE], clocks[NEXT_READING]))
            move_to_end(system)
        for i in range(system.species):
            value = zero_below(system.trial[i], method.negligible)
            if not method.clamped:
                value -= zero_below(0.0 - system.trial[i], method.negligible)
            system.state[i] = choose(accepted, value, system.state[i])
            system.slopes[i] = choose(
                accepted, system.slopes[(MOST_STAGES - 1) * system.species + i], system.slopes[i]
            )
        if running & ~int(memory[STILL_GOING]) and not memory[LEAPING]:
            return DIVERGED if _is_over(system, method.ceiling) else SOLVED


def _advance_by_euler(
    method: Euler,
    system: System,
    memory: Pointer,
    way: Itinerary,
    running: int,
    halt: Pointer,
    generality: Generality,
) -> int:
    span = memory[EXACT_SPAN]
    count = 1 if span < 1.000001 * method.step else math.ceil(span / method.step - 1e-6)
    lowest = take_euler_steps(method, system, span if count == 1 else span / count, count)
    memory[STILL_GOING] = 0.0
    return BELOW_ZERO if any_below(lowest, method.floor) else SOLVED


def advance(
    method: Euler | RungeKutta,
    system: System,
    memory: Pointer,
    way: Itinerary,
    running: int,
    halt: Pointer,
    generality: Generality,
) -> int:
    """Moves on until one of the running clocks is at its stop, and gives `SOLVED` or the reason why not."""
    raise NotImplementedError("only compiled code calls this")


@overload(advance, jit_options=INLINE, strict=False)
def _advance_for(
    method: Any, system: Any, memory: Any, way: Any, running: Any, halt: Any, generality: Any
) -> Any:
    return _advance_by_euler if method.instance_class is Euler else _advance_adaptively
