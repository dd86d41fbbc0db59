"""The linear algebra of an implicit step: a sparse Jacobian, its LU factors, and solving with them."""

from stentor.engine.kinetics import System, fill_fluxes
from stentor.engine.lanes import Lanes, Rows, choose, from_row, inlined, is_below, magnitude
from stentor.engine.tape import play
from stentor.engine.wiring import END

_LARGEST = 3e38


@inlined
def fill_partials(system: System, values: Rows) -> None:
    x, pattern = system.state, system.pattern
    fill_fluxes(system, x)
    if system.end_of_derivatives > system.end_of_laws:
        play(
            system.operations,
            system.end_of_laws,
            system.end_of_derivatives,
            x,
            system.species + 2,
            system.lanes,
        )
    for number in range(pattern.partial_starts[system.flux_count]):
        at = 4 * number
        constant = pattern.partials[at + 1]
        value = system.constants[constant] * x[pattern.partials[at + 2]] * x[pattern.partials[at + 3]]
        # A root has no derivative at zero. Leaving it out costs only a shorter step.
        value = choose(is_below(magnitude(value), _LARGEST), value, 0.0)
        values[number] = value if constant < system.flux_count else 0.0 - value


@inlined
def factors_in(system: System) -> Rows:
    """The spare rows hold one row being worked on, the partial derivatives, and then these."""
    return from_row(system.spare, system.species + system.pattern.partial_starts[system.flux_count])


@inlined
def factorise(system: System, shift: Lanes) -> Rows:
    """The factors of the Jacobian less `shift` on its diagonal, which they hold inverted.

    Lanes cannot pivot apart. A poor pivot shows as a large error, and a shorter step mends it.
    """
    pattern, row = system.pattern, system.spare
    partials = from_row(row, system.species)
    factors = factors_in(system)
    fill_partials(system, partials)
    for k in range(system.species):
        i = pattern.order[k]
        first = pattern.row_starts[k]
        last = pattern.row_starts[k + 1]
        for at in range(first, last):
            row[pattern.columns[at]] = 0.0
        row[i] = 0.0 - system.constants[2 * system.flux_count + i]
        term = system.starts[i] + 0
        while system.sources[term] != END:
            flux = system.sources[term]
            for number in range(pattern.partial_starts[flux], pattern.partial_starts[flux + 1]):
                j = pattern.partials[4 * number]
                row[j] = row[j] + system.coefficients[term] * partials[number]
            term += 1
        if system.holds:
            for at in range(first, last):
                row[pattern.columns[at]] = row[pattern.columns[at]] * system.free[i]
        row[i] = row[i] - shift
        for at in range(first, pattern.diagonal[i]):
            pivot = pattern.columns[at]
            multiple = row[pivot] * factors[pattern.diagonal[pivot]]
            factors[at] = multiple
            for above in range(pattern.diagonal[pivot] + 1, pattern.row_ends[pivot]):
                j = pattern.columns[above]
                row[j] = row[j] - multiple * factors[above]
        factors[pattern.diagonal[i]] = 1.0 / row[i]
        for at in range(pattern.diagonal[i] + 1, last):
            factors[at] = row[pattern.columns[at]]
    return factors


@inlined
def solve(system: System, factors: Rows, values: Rows) -> None:
    """Turns a right-hand side into the solution."""
    pattern = system.pattern
    for k in range(system.species):
        i = pattern.order[k]
        total = values[i]
        for at in range(pattern.row_starts[k], pattern.diagonal[i]):
            total -= factors[at] * values[pattern.columns[at]]
        values[i] = total
    for k in range(system.species - 1, -1, -1):
        i = pattern.order[k]
        total = values[i]
        for at in range(pattern.diagonal[i] + 1, pattern.row_ends[i]):
            total -= factors[at] * values[pattern.columns[at]]
        values[i] = total * factors[pattern.diagonal[i]]
