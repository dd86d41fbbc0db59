"""Single-precision simulation for searches. Nothing that a user is shown comes from here."""

import threading
from typing import NamedTuple

import numpy as np
from numba.core.codegen import get_host_cpu_features

from stentor.engine.clocks import OUT_OF_STEPS, SOLVED
from stentor.engine.halting import NEVER
from stentor.engine.kernel import Allowance, walk
from stentor.engine.kicks import wired_kicking
from stentor.engine.kinetics import GENERAL, PLAIN, Generality, rows_needed
from stentor.engine.lanes import empty_rows, lanes_per_row
from stentor.engine.sparsity import NO_SPARSITY, sparsity_of
from stentor.engine.steppers import DORMAND_PRINCE, STABILISED, Euler, RungeKutta
from stentor.engine.switches import Switches, never_switches
from stentor.engine.timeline import Timeline, series_in_lanes, series_on_own_clocks, variants_in_lanes
from stentor.engine.wiring import NOT_A_SPECIES, Wiring
from stentor.support.arrays import Floats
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


def _generality(wiring: Wiring, timeline: Timeline) -> Generality:
    return GENERAL if timeline.holds or wiring.has_time or len(wiring.tape.operations) else PLAIN


class FixedStep:
    """Euler's method, one series a lane. Unless `clamped`, a step below zero fails the network."""

    def __init__(self, batch: Batch, step: float, clamped: bool = False) -> None:
        count = len(batch.series)
        self._used = _FEWER if -(-count // len(_FEWER)) == -(-count // LANES) else _ALL
        self._timeline = series_in_lanes(batch, len(self._used))
        self._groups = (0, len(self._timeline.bounds) - 1)
        self._method = Euler(step, -np.inf if clamped else 0.0, 1e-15 * batch.typical_level)
        self._batch = batch

    def readings(self, wiring: Wiring, constants: Floats) -> Floats | None:
        readings = np.empty(len(self._batch.samples.time), np.float32)
        space = _workspace(rows_needed(wiring))
        status, _ = walk(
            self._method,
            wiring,
            NO_SPARSITY,
            constants,
            wired_kicking(wiring, constants, self._batch),
            self._timeline,
            self._groups,
            _NO_ADAPTIVE_STEPS,
            space,
            self._used,
            _generality(wiring, self._timeline),
            readings,
            NEVER,
        )
        return readings if status == SOLVED else None


class Effort(NamedTuple):
    """A network too stiff for its allowance of steps fails, which keeps one candidate from stalling a search.

    `patience` multiplies that allowance, and with `turns_implicit` such a network is tried again by implicit steps.
    One in which any level passes the `ceiling` fails too.
    """

    tolerance: float
    patience: float = 1.0
    turns_implicit: bool = False
    ceiling: float = np.inf


class Adaptive:
    """Error control, with either up to `LANES` variants of one network or that many series in the lanes.

    Variants share their steps, so differences between them are smooth enough to serve as derivatives.
    """

    def __init__(self, batch: Batch, effort: Effort, scale: float) -> None:
        self._batch = batch
        self._timelines: dict[tuple[bool, tuple[float, ...]], Timeline] = {}
        self._turns_implicit = effort.turns_implicit
        tolerance, patience = effort.tolerance, effort.patience
        order, tableau = (5.0, _FINE) if tolerance <= FINE_TOLERANCE else (3.0, _ROUGH)
        self._method = RungeKutta(
            tolerance,
            0.03 * tolerance * scale,
            1e-15 * scale,
            True,
            order,
            tableau,
            batch.has_long_rests,
            ceiling=effort.ceiling,
        )
        self._allowance = Allowance(patience * min(2000.0, 100 * tolerance**-0.5), patience * 20.0)

    def _timeline(self, by_variant: bool, stops: tuple[float, ...]) -> Timeline:
        if (by_variant, stops) not in self._timelines:
            arrange = variants_in_lanes if by_variant else series_on_own_clocks
            self._timelines[by_variant, stops] = arrange(self._batch, LANES, stops)
        return self._timelines[by_variant, stops]

    def readings(
        self, wiring: Wiring, constants: Floats, switches: Switches = never_switches
    ) -> Floats | None:
        """From constants × variants to samples × variants."""
        timeline = self._timeline(constants.shape[1] > 1, switches(self._batch.end))
        method = self._method
        if self._batch.ports[-1] == ROWS[-1]:
            real = np.flatnonzero(wiring.keys != NOT_A_SPECIES)[::-1]
            row_of_ones = [len(wiring.keys)]
            rows = np.resize(real if len(real) else row_of_ones, len(ROWS)).astype(np.uint32)
            wiring = wiring._replace(ports=np.concatenate((wiring.ports, rows)))
        if NOT_A_SPECIES in wiring.keys.tolist():
            method = method._replace(clamped=False)
        status, readings = self._walk(method, wiring, constants, timeline)
        if status == OUT_OF_STEPS and self._turns_implicit:
            status, readings = self._walk(
                method._replace(leaps=False, is_stiff=True), wiring, constants, timeline
            )
        return readings if status == SOLVED else None

    def _walk(
        self, method: RungeKutta, wiring: Wiring, constants: Floats, timeline: Timeline
    ) -> tuple[int, Floats]:
        count, variants = constants.shape
        sparsity = sparsity_of(wiring) if method.leaps or method.is_stiff else NO_SPARSITY
        space = _workspace(count + rows_needed(wiring) + sparsity.rows_needed)
        space[:count, :variants] = constants
        space[:count, variants:] = constants[:, :1]
        columns = 1 if variants == 1 else LANES
        readings = np.empty((len(self._batch.samples.time), columns), np.float32)
        status, _ = walk(
            method,
            wiring,
            sparsity,
            space[:count],
            wired_kicking(wiring, constants, self._batch),
            timeline,
            (0, len(timeline.bounds) - 1),
            self._allowance,
            space[count:],
            _FEWER if 1 < variants <= len(_FEWER) else _ALL,
            _generality(wiring, timeline),
            readings,
            NEVER,
        )
        return status, readings[:, :variants]
