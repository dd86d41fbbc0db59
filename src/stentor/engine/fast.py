"""Single-precision simulation for searches. Nothing that a user is shown comes from here."""

import threading
from functools import cached_property

import numpy as np
from numba.core.codegen import get_host_cpu_features

from stentor.arrays import Floats
from stentor.engine.clocks import MOST_SPECIES_TO_LEAP, SOLVED
from stentor.engine.kernel import Allowance, walk
from stentor.engine.kicks import wired_kicking
from stentor.engine.kinetics import rows_needed
from stentor.engine.lanes import empty_rows, lanes_per_row
from stentor.engine.steppers import DORMAND_PRINCE, STABILISED, Euler, RungeKutta
from stentor.engine.timeline import Timeline, series_in_lanes, series_on_own_clocks, variants_in_lanes
from stentor.engine.wiring import Wiring
from stentor.tasks.batch import Batch

LANES = lanes_per_row(np.float32)
FINE_TOLERANCE = 1e-4
"""From here down a fifth-order method is the cheaper one. It also adds no growth of its own to an oscillation."""

ROWS = tuple(f"\0row {number}" for number in range(16))
"""Ports that stand for whatever species a wiring has, so that one batch can watch every species of any network."""

_ALL = (True,) * LANES
_FEWER = _ALL if "+avx512f" in get_host_cpu_features() else _ALL[:24]
"""Each width is compiled apart, so there are only two. The narrower saves a quarter without AVX-512."""
_NO_ADAPTIVE_STEPS = Allowance(0.0, 0.0)
_ROUGH, _FINE = (
    tuple(tuple(row) for row in tableau.astype(np.float32)) for tableau in (STABILISED, DORMAND_PRINCE)
)
_per_thread = threading.local()


def _workspace(rows: int) -> Floats:
    if len(getattr(_per_thread, "rows", ())) < rows:
        _per_thread.rows = empty_rows(2 * rows, np.float32)
    return _per_thread.rows


class FixedStep:
    """Euler's method, one series a lane. Unless `clamped`, a step below zero fails the network."""

    def __init__(self, batch: Batch, step: float, clamped: bool = False) -> None:
        count = len(batch.series)
        self._used = _FEWER if -(-count // len(_FEWER)) == -(-count // LANES) else _ALL
        self._timeline = series_in_lanes(batch, len(self._used))
        self._groups = (0, len(self._timeline.bounds) - 1)
        self._method = Euler(step, -np.inf if clamped else 0.0)
        self._batch = batch

    def readings(self, wiring: Wiring, constants: Floats) -> Floats | None:
        readings = np.empty(len(self._batch.samples.time), np.float32)
        space = _workspace(rows_needed(wiring))
        status, _ = walk(
            self._method,
            wiring,
            constants,
            wired_kicking(wiring, constants, self._batch),
            self._timeline,
            self._groups,
            _NO_ADAPTIVE_STEPS,
            space,
            self._used,
            readings,
        )
        return readings if status == SOLVED else None


class Adaptive:
    """Error control, with either up to `LANES` variants of one network or that many series in the lanes.

    Variants share their steps, so differences between them are smooth enough to serve as derivatives.
    A network too stiff for the allowance of steps fails, which keeps one candidate from stalling a search.
    """

    def __init__(
        self, batch: Batch, tolerance: float, scale: float, patience: float = 1.0, ceiling: float = np.inf
    ) -> None:
        self._batch = batch
        order, tableau = (5.0, _FINE) if tolerance <= FINE_TOLERANCE else (3.0, _ROUGH)
        self._method = RungeKutta(
            tolerance,
            0.03 * tolerance * scale,
            1e-15 * scale,
            True,
            order,
            tableau,
            batch.has_long_rests,
            ceiling=ceiling,
        )
        self._allowance = Allowance(patience * min(2000.0, 100 * tolerance**-0.5), patience * 20.0)

    @cached_property
    def _by_variant(self) -> Timeline:
        return variants_in_lanes(self._batch, LANES)

    @cached_property
    def _by_series(self) -> Timeline:
        return series_on_own_clocks(self._batch, LANES)

    def readings(self, wiring: Wiring, constants: Floats) -> Floats | None:
        """From constants × variants to samples × variants."""
        count, variants = constants.shape
        species = len(wiring.keys)
        if self._batch.ports[-1] == ROWS[-1]:
            rows = (species - 1 - np.arange(len(ROWS))) % species
            wiring = wiring._replace(ports=np.concatenate((wiring.ports, rows.astype(np.uint32))))
        leaps = self._batch.has_long_rests and species <= MOST_SPECIES_TO_LEAP
        space = _workspace(count + rows_needed(wiring) + (species**2 if leaps else 0))
        space[:count, :variants] = constants
        space[:count, variants:] = constants[:, :1]
        timeline, columns = (self._by_series, 1) if variants == 1 else (self._by_variant, LANES)
        readings = np.empty((len(self._batch.samples.time), columns), np.float32)
        used = _FEWER if 1 < variants <= len(_FEWER) else _ALL
        groups = (0, len(timeline.bounds) - 1)
        status, _ = walk(
            self._method if leaps == self._method.leaps else self._method._replace(leaps=leaps),
            wiring,
            space[:count],
            wired_kicking(wiring, constants, self._batch),
            timeline,
            groups,
            self._allowance,
            space[count:],
            used,
            readings,
        )
        return readings[:, :variants] if status == SOLVED else None
