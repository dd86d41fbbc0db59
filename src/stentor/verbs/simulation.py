"""`stentor.simulate`."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import xarray as xr
from pydantic import Field

from stentor.engine.stochastic import Stochastic
from stentor.engine.trajectory import require_few_enough, trajectories
from stentor.errors import StentorError
from stentor.files import PathLike, refuse_existing
from stentor.settings import Seed, Settings
from stentor.tasks.series import Doses, Series
from stentor.verbs.models import Model, network_of, simulator_of
from stentor.workers import threads

Schedule: TypeAlias = Mapping[str, Sequence[tuple[float, float]]]
"""For each species, (time, amount) pairs."""


class _Simulation(Settings):
    until: float = Field(gt=0)
    points: int = Field(ge=2)
    runs: int = Field(ge=1, le=1_000_000)
    seed: Seed
    volume: float = Field(gt=0)


def _doses(schedule: Schedule | None) -> dict[str, Doses]:
    try:
        return {
            name: Doses(*np.array(pairs, float).reshape(len(pairs), 2).T)
            for name, pairs in (schedule or {}).items()
        }
    except (ValueError, TypeError, AttributeError):
        raise StentorError("give doses as {'S': [(time, amount), ...]}") from None


def simulate(
    model: Model,
    until: float = 10.0,
    points: int = 201,
    *,
    boluses: Schedule | None = None,
    levels: Schedule | None = None,
    stochastic: bool = False,
    runs: int = 1,
    seed: int = 0,
    volume: float = 1.0,
    plot: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
) -> xr.Dataset:
    """Concentrations over time, with one variable for each species.

    Boluses add a concentration, and levels hold one until the next. With `stochastic` the result is
    molecule counts with a `run` dimension too, and `volume` is the number of molecules in a unit of amount.
    """
    given = _Simulation(until=until, points=points, runs=runs, seed=seed, volume=volume)
    if not stochastic and (runs != 1 or volume != 1):
        raise StentorError("runs and volume belong to stochastic simulation; ask for that too")
    if plot:
        refuse_existing(plot, overwrite)
    series = Series("", given.until, _doses(boluses), _doses(levels))
    with threads(workers) as pool:
        exact = Stochastic(network_of(model), given.volume, given.seed, pool) if stochastic else None
        simulator = exact or simulator_of(model, 1e-9, pool)
        ids = [each.id for each in simulator.species]
        require_few_enough(given.runs * len(ids) * given.points)
        times = np.linspace(0, given.until, given.points)
        values = trajectories(
            exact.counts if exact else simulator.readings, ids, [series] * given.runs, times
        )
    if plot:
        from stentor.report.dynamics import simulation_plot

        simulation_plot(series, times, dict(zip(ids, values[0], strict=True)), stochastic).save(plot)
    coordinates = {"run": np.arange(given.runs), "time": times} if stochastic else {"time": times}
    names = [name + "_" * (name in coordinates) for name in ids]
    by_species = values.swapaxes(0, 1).astype(np.int64) if stochastic else values[0]
    return xr.Dataset(
        {name: (tuple(coordinates), each) for name, each in zip(names, by_species, strict=True)}, coordinates
    )
