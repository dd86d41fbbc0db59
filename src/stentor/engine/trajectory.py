"""Every species over time, where tasks read only their outputs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from stentor.engine.simulator import Simulator
from stentor.errors import StentorError
from stentor.support.arrays import Floats
from stentor.tasks.batch import MOST_SAMPLES, Batch, flatten
from stentor.tasks.series import Series, Targets, probed_plainly


def require_few_enough(readings: int) -> None:
    if readings > MOST_SAMPLES:
        raise StentorError(f"runs × species × points is over the limit of {MOST_SAMPLES:,}; ask for fewer")


def trajectories(
    read: Callable[[Batch], Floats],
    ids: Sequence[str],
    series: Sequence[Series],
    times: Floats,
    inputs: Sequence[str] | None = None,
) -> Floats:
    """Series × species × times."""
    everything = dict.fromkeys(ids, Targets(times))
    batch = flatten([replace(probed_plainly(each), targets=everything) for each in series], inputs=inputs)
    return read(batch).reshape(len(series), len(ids), len(times))


def time_course(
    simulator: Simulator,
    series: Series,
    points: int = 600,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] = (),
) -> tuple[Floats, dict[str, Floats]]:
    """One series on a grid that also shows the jump at each dose. `outputs` may name what is no species."""
    series = probed_plainly(series)
    given = [doses.times for doses in (*series.boluses.values(), *series.levels.values())]
    given += [*series.releases.values(), series.washouts, series.kicks.times if series.kicks else []]
    dosed = np.concatenate([np.ravel(times) for times in given])
    times = np.unique(
        np.concatenate((np.linspace(0, series.duration, points + 1), dosed, dosed + 1e-6 * series.duration))
    )
    ids = list(dict.fromkeys([*(each.id for each in simulator.species), *outputs]))
    return times, dict(
        zip(ids, trajectories(simulator.readings, ids, [series], times, inputs)[0], strict=True)
    )
