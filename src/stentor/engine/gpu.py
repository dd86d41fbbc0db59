"""Variants of one network on an NVIDIA GPU, which runs all the series of a batch at once."""

from functools import cached_property
from typing import Any

import numpy as np
from numba import cuda

from stentor.engine.fast import LANES, Adaptive, generality_of
from stentor.engine.halting import NEVER
from stentor.engine.kinetics import rows_needed
from stentor.engine.sparsity import NO_SPARSITY, sparsity_of
from stentor.engine.steppers import RungeKutta
from stentor.engine.timeline import Timeline, variants_in_lanes
from stentor.engine.warps import MOST_ROWS, WARP, walk_families
from stentor.engine.wiring import Wiring
from stentor.support.arrays import Floats

_WARPS_A_BLOCK = 2


def _sent(value: Any, stream: Any) -> Any:
    """Arrays go to the GPU, also from within named tuples, and plain numbers to single precision."""
    if isinstance(value, np.ndarray):
        return cuda.to_device(value, stream)
    if hasattr(value, "_fields"):
        return type(value)(*(_sent(each, stream) for each in value))
    return np.float32(value) if isinstance(value, float) else value


class OnGpu(Adaptive):
    """A lone variant, a batch with kicks, and a network too large for a thread's rows stay on the processor."""

    @cached_property
    def _sent_timelines(self) -> dict[tuple[float, ...], Timeline]:
        return {}

    @cached_property
    def _families(self) -> Any:
        return cuda.to_device(np.flatnonzero(np.append(self._batch.forks == 0, True)))

    def _walk(
        self, method: RungeKutta, wiring: Wiring, constants: Floats, stops: tuple[float, ...]
    ) -> tuple[int, Floats]:
        count, variants = constants.shape
        sparsity = sparsity_of(wiring) if method.leaps or method.is_stiff else NO_SPARSITY
        is_too_large = count + rows_needed(wiring) + sparsity.rows_needed > MOST_ROWS
        if variants == 1 or len(self._batch.kicks.time) or is_too_large:
            return super()._walk(method, wiring, constants, stops)
        if stops not in self._sent_timelines:
            # Each thread walks as if it were alone, but leaves room for the other lanes' readings.
            timeline = variants_in_lanes(self._batch, 1, stops)
            timeline.entries[:, -1] *= WARP
            self._sent_timelines[stops] = _sent(timeline._replace(entries=timeline.entries.ravel()), 0)
        timeline, stream = self._sent_timelines[stops], cuda.per_thread_default_stream()
        in_lanes = np.hstack((constants, constants[:, :1].repeat(LANES - variants, axis=1)))
        readings = cuda.device_array(len(self._batch.samples.time) * WARP, np.float32, stream=stream)
        statuses = cuda.device_array(len(self._families) - 1, np.int64, stream=stream)
        walk_families[-(-len(statuses) // _WARPS_A_BLOCK), WARP * _WARPS_A_BLOCK, stream](
            *(_sent(each, stream) for each in (method, wiring, sparsity, in_lanes.astype(np.float32, "C"))),
            timeline,
            self._families,
            self._allowance,
            generality_of(wiring, timeline),
            readings,
            statuses,
            _sent(NEVER, stream),
        )
        worst, read = statuses.copy_to_host(stream=stream), readings.copy_to_host(stream=stream)
        stream.synchronize()
        return int(worst.max()), read.reshape(-1, WARP)[:, :variants]
