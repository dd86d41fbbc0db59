"""Mass action on lanes: the one place that says how fast concentrations change."""

from typing import NamedTuple

from stentor.arrays import Floats
from stentor.engine.lanes import Lanes, Pointer, Rows, Used, as_rows, first_lane, from_row, inlined, pointer
from stentor.engine.wiring import END, Wiring

MOST_STAGES = 7
CLOCK_ROWS = 12


class System(NamedTuple):
    """A wiring, its constants and its working rows, all as pointers."""

    species: int
    product_count: int
    flux_count: int
    products: Pointer
    shifts: Pointer
    factors: Pointer
    starts: Pointer
    sources: Pointer
    coefficients: Pointer
    constants: Rows
    state: Rows
    trial: Rows
    flux: Rows
    slopes: Rows
    saved: Rows
    clocks: Rows
    shared_clock: Rows
    spare: Rows


def rows_needed(wiring: Wiring) -> int:
    """Working rows up to `spare`."""
    species = len(wiring.starts) - 1
    return (
        2 * (species + 2 + len(wiring.shifts))
        + len(wiring.factors) // 4
        + (MOST_STAGES + 1) * species
        + CLOCK_ROWS
    )


@inlined
def lay_out(wiring: Wiring, constants: Floats, workspace: Floats, used: Used) -> System:
    species, product_count, flux_count = len(wiring.starts) - 1, len(wiring.shifts), len(wiring.factors) // 4
    state = as_rows(workspace, used)
    trial = from_row(state, species + 2 + product_count)
    flux = from_row(trial, species + 2 + product_count)
    slopes = from_row(flux, flux_count)
    clocks = from_row(slopes, (MOST_STAGES + 1) * species)
    return System(
        species,
        product_count,
        flux_count,
        pointer(wiring.products),
        pointer(wiring.shifts),
        pointer(wiring.factors),
        pointer(wiring.starts),
        pointer(wiring.sources),
        pointer(wiring.coefficients),
        as_rows(constants, used),
        state,
        trial,
        flux,
        slopes,
        from_row(slopes, MOST_STAGES * species),
        clocks,
        first_lane(clocks),
        from_row(clocks, CLOCK_ROWS),
    )


@inlined
def start(system: System) -> None:
    for i in range(system.species):
        system.state[i] = system.constants[2 * system.flux_count + 2 * system.species + i]
    system.state[system.species] = 1.0
    system.trial[system.species] = 1.0
    system.state[system.species + 1] = 0.0


@inlined
def fill_fluxes(system: System, x: Rows) -> None:
    k, at = system.constants, system.factors
    for p in range(system.product_count):
        x[system.species + 2 + p] = (x[system.products[2 * p]] - system.shifts[p]) * x[
            system.products[2 * p + 1]
        ]
    for r in range(system.flux_count):
        forward = k[r] * x[at[4 * r]] * x[at[4 * r + 1]]
        system.flux[r] = forward - k[system.flux_count + r] * x[at[4 * r + 2]] * x[at[4 * r + 3]]


@inlined
def _gather(system: System, i: int, total: Lanes) -> Lanes:
    term = system.starts[i] + 0
    while system.sources[term] != END:
        total += system.coefficients[term] * system.flux[system.sources[term]]
        term += 1
    return total


@inlined
def slope(system: System, x: Rows, i: int) -> Lanes:
    """How fast species i changes, once `fill_fluxes` has run. It reads no other species' row."""
    decay = 2 * system.flux_count + i
    return _gather(system, i, system.constants[decay + system.species] - system.constants[decay] * x[i])


@inlined
def fill_jacobian(system: System, matrix: Rows) -> None:
    """Exact, by carrying one species' derivative at a time through the tables. Uses `trial` and `flux`."""
    x, dx, k, at, n = system.state, system.trial, system.constants, system.factors, system.species
    fill_fluxes(system, x)
    for j in range(n):
        for i in range(n + 1):
            dx[i] = 1.0 if i == j else 0.0
        for p in range(system.product_count):
            a, b = system.products[2 * p], system.products[2 * p + 1]
            dx[n + 2 + p] = dx[a] * x[b] + (x[a] - system.shifts[p]) * dx[b]
        for r in range(system.flux_count):
            a, b, c, d = at[4 * r], at[4 * r + 1], at[4 * r + 2], at[4 * r + 3]
            forward = k[r] * (dx[a] * x[b] + x[a] * dx[b])
            system.flux[r] = forward - k[system.flux_count + r] * (dx[c] * x[d] + x[c] * dx[d])
        for i in range(n):
            matrix[i * n + j] = _gather(system, i, 0.0 - k[2 * system.flux_count + i] * dx[i])
    dx[n] = 1.0
