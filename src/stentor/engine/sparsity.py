"""Where a network's Jacobian is not zero, and an order of elimination that keeps its factors sparse."""

from typing import NamedTuple

import numpy as np
from numba import njit

from stentor.engine.wiring import END, Wiring
from stentor.support.arrays import Ints


class Sparsity(NamedTuple):
    """Flux r has the partial derivatives `partial_starts[r]:partial_starts[r + 1]`.

    Each is four numbers in `partials`: the species, the constant's place, and the two rows that multiply it.
    The k-th species to be eliminated is `order[k]`. Its row of the factors has the `columns` from `row_starts[k]`
    on, in the order of elimination. `diagonal` and `row_ends` are places in `columns`, for each species.
    """

    partial_starts: Ints
    partials: Ints
    order: Ints
    row_starts: Ints
    diagonal: Ints
    row_ends: Ints
    columns: Ints

    @property
    def rows_needed(self) -> int:
        """For one row being worked on, the partial derivatives and the factors."""
        return len(self.order) + len(self.partials) // 4 + len(self.columns)


NO_SPARSITY = Sparsity(*[np.zeros(0, np.uint32)] * 7)
"""For explicit steps."""


def sparsity_of(wiring: Wiring) -> Sparsity:
    partials = _partials(wiring.factors, wiring.tape.derivatives, len(wiring.keys))
    return Sparsity(*partials, *_eliminated(wiring.starts, wiring.sources, *partials))


@njit(cache=True, nogil=True)
def _partials(factors: Ints, derivatives: Ints, species: int) -> tuple[Ints, Ints]:
    fluxes = len(factors) // 4
    rows = species + 2
    for row in factors:
        rows = max(rows, row + 1)
    first, count = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    for at in range(len(derivatives) - 3, -1, -3):
        first[derivatives[at]] = at
        count[derivatives[at]] += 1
    total = 0
    for row in factors:
        total += count[row] + (row < species)
    starts = np.zeros(fluxes + 1, np.uint32)
    partials = np.empty(4 * total, np.uint32)
    end = 0
    for place in range(len(factors)):
        row, flux = factors[place], place // 4
        for number in range(count[row] + (row < species)):
            at = first[row] + 3 * number
            partials[end] = row if row < species else derivatives[at + 1]
            partials[end + 1] = flux + fluxes * (place // 2 % 2)
            partials[end + 2] = factors[place ^ 1]
            partials[end + 3] = species if row < species else derivatives[at + 2]
            end += 4
        starts[flux + 1] = end // 4
    return starts, partials


@njit(cache=True, nogil=True)
def _eliminated(
    starts: Ints, sources: Ints, partial_starts: Ints, partials: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Markowitz's rule on the diagonal: next comes the species whose elimination could fill in least."""
    n = len(starts) - 1
    present = np.zeros((n, n), np.bool_)
    in_row = np.zeros(n, np.int64)
    in_column = np.zeros(n, np.int64)
    for i in range(n):
        present[i, i] = True
        for term in range(starts[i], starts[i + 1]):
            if sources[term] != END:
                for partial in range(partial_starts[sources[term]], partial_starts[sources[term] + 1]):
                    present[i, partials[4 * partial]] = True
        for j in range(n):
            in_row[i] += present[i, j]
            in_column[j] += present[i, j]
    order = np.empty(n, np.uint32)
    done = np.zeros(n, np.bool_)
    entries = 0
    for k in range(n):
        pivot, least = 0, n * n
        for i in range(n):
            if not done[i] and (in_row[i] - 1) * (in_column[i] - 1) < least:
                pivot = i
                least = (in_row[i] - 1) * (in_column[i] - 1)
        order[k], done[pivot] = pivot, True
        entries += in_row[pivot] + in_column[pivot] - 1
        for i in range(n):
            in_column[i] -= present[pivot, i]
            if not done[i] and present[i, pivot]:
                in_row[i] -= 1
                for j in range(n):
                    fills = present[pivot, j] and not (done[j] or present[i, j])
                    present[i, j] |= fills
                    in_row[i] += fills
                    in_column[j] += fills
    row_starts = np.zeros(n + 1, np.uint32)
    diagonal = np.empty(n, np.uint32)
    row_ends = np.empty(n, np.uint32)
    columns = np.empty(entries, np.uint32)
    end = 0
    for k in range(n):
        for column in order:
            if column == order[k]:
                diagonal[column] = end
            if present[order[k], column]:
                columns[end] = column
                end += 1
        row_starts[k + 1] = row_ends[order[k]] = end
    return order, row_starts, diagonal, row_ends, columns
