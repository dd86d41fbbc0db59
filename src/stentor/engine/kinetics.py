"""Kinetics on lanes: the one place that says how fast concentrations change."""

from typing import NamedTuple

from stentor.engine.clock_rows import CLOCK_ROWS
from stentor.engine.lanes import Lanes, Pointer, Rows, Used, as_rows, first_lane, from_row, inlined, pointer
from stentor.engine.sparsity import Sparsity
from stentor.engine.tape import play
from stentor.engine.wiring import END, Wiring
from stentor.support.arrays import Floats

MOST_STAGES = 7

type Generality = tuple[bool, ...]
PLAIN, GENERAL, WITH_CURVES = (), (True,), (True, True)
"""These differ in type, so a search gets a kernel with no tape and no held levels, which is a tenth faster.

Only the last can take readings between its steps.
"""


class Pattern(NamedTuple):
    """A `Sparsity` as pointers."""

    partial_starts: Pointer
    partials: Pointer
    order: Pointer
    row_starts: Pointer
    diagonal: Pointer
    row_ends: Pointer
    columns: Pointer


class System(NamedTuple):
    """A wiring, its constants and its working rows, all as pointers.

    If anything `holds` a species at a level, `free` is 0 for it in that lane, and otherwise 1.
    """

    species: int
    flux_count: int
    lanes: int
    holds: bool
    has_self_made: bool
    is_self_made: Pointer
    operations: Pointer
    end_of_laws: int
    end_of_derivatives: int
    end_of_tape: int
    factors: Pointer
    starts: Pointer
    sources: Pointer
    coefficients: Pointer
    pattern: Pattern
    constants: Rows
    state: Rows
    trial: Rows
    flux: Rows
    slopes: Rows
    free: Rows
    saved: Rows
    curve: Rows
    clocks: Rows
    shared_clock: Rows
    spare: Rows


@inlined
def _state_rows(wiring: Wiring) -> int:
    return len(wiring.keys) + 2 + len(wiring.tape.operations) // 4 + len(wiring.tape.values)


def rows_needed(wiring: Wiring) -> int:
    """Working rows up to `spare`."""
    species = len(wiring.keys)
    return (
        2 * _state_rows.py_func(wiring) + len(wiring.factors) // 4 + (MOST_STAGES + 7) * species + CLOCK_ROWS
    )


@inlined
def lay_out(
    wiring: Wiring,
    sparsity: Sparsity,
    constants: Floats,
    holds: bool,
    workspace: Floats,
    used: Used,
    is_general: bool,
) -> System:
    species = len(wiring.keys)
    flux_count = len(wiring.factors) // 4
    tape = wiring.tape
    state_rows = _state_rows(wiring)
    state = as_rows(workspace, used)
    trial = from_row(state, state_rows)
    flux = from_row(trial, state_rows)
    slopes = from_row(flux, flux_count)
    free = from_row(slopes, MOST_STAGES * species)
    clocks = from_row(free, 7 * species)
    pattern = Pattern(
        pointer(sparsity.partial_starts),
        pointer(sparsity.partials),
        pointer(sparsity.order),
        pointer(sparsity.row_starts),
        pointer(sparsity.diagonal),
        pointer(sparsity.row_ends),
        pointer(sparsity.columns),
    )
    return System(
        species,
        flux_count,
        len(used),
        holds and is_general,
        len(wiring.is_self_made) > 0 and is_general,
        pointer(wiring.is_self_made),
        pointer(tape.operations),
        tape.end_of_laws if is_general else 0,
        tape.end_of_derivatives if is_general else 0,
        len(tape.operations) // 4,
        pointer(wiring.factors),
        pointer(wiring.starts),
        pointer(wiring.sources),
        pointer(wiring.coefficients),
        pattern,
        as_rows(constants, used),
        state,
        trial,
        flux,
        slopes,
        free,
        from_row(free, species),
        from_row(free, 3 * species),
        clocks,
        first_lane(clocks),
        from_row(clocks, CLOCK_ROWS),
    )


@inlined
def start(system: System, wiring: Wiring) -> None:
    tape, n = wiring.tape, system.species
    first_fitted = 2 * system.flux_count + 2 * n
    first_value = n + 2 + len(tape.operations) // 4
    for i in range(n):
        system.state[i] = system.constants[first_fitted + len(tape.fitted) + i]
        system.free[i] = 1.0
    for x in (system.state, system.trial):
        x[n], x[n + 1] = 1.0, 0.0
        for place in range(len(tape.values)):
            x[first_value + place] = pointer(tape.values)[place]
        for place in range(len(tape.fitted)):
            x[first_value + pointer(tape.fitted)[place]] = system.constants[first_fitted + place]


@inlined
def fill_fluxes(system: System, x: Rows) -> None:
    k, at = system.constants, system.factors
    if system.end_of_laws:
        play(system.operations, 0, system.end_of_laws, x, system.species + 2, system.lanes)
    for r in range(system.flux_count):
        forward = k[r] * x[at[4 * r]] * x[at[4 * r + 1]]
        system.flux[r] = forward - k[system.flux_count + r] * x[at[4 * r + 2]] * x[at[4 * r + 3]]


@inlined
def observe(system: System, x: Rows) -> None:
    """Works out what the rules assign, for this state."""
    for first, last in ((0, system.end_of_laws), (system.end_of_derivatives, system.end_of_tape)):
        play(system.operations, first, last, x, system.species + 2, system.lanes)


@inlined
def slope(system: System, x: Rows, i: int) -> Lanes:
    """How fast species i changes, once `fill_fluxes` has run. It reads no other species' row."""
    decay = 2 * system.flux_count + i
    term = system.starts[i] + 0
    total = system.constants[decay + system.species] - system.constants[decay] * x[i]
    while system.sources[term] != END:
        total += system.coefficients[term] * system.flux[system.sources[term]]
        term += 1
    return total * system.free[i] if system.holds else total
