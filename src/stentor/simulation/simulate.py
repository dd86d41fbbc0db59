"""`stentor.simulate`."""

import warnings
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import xarray as xr
from pydantic import Field

from stentor.engine.evaluator import Evaluator, Noise
from stentor.engine.models import ModelLike, any_model, network_of
from stentor.engine.trajectory import require_few_enough, trajectories
from stentor.errors import StentorError
from stentor.model.parts import Species
from stentor.support.arrays import Floats
from stentor.support.files import PathLike, refuse_existing
from stentor.support.settings import Seed, Settings
from stentor.tasks.series import Doses, Series

type DoseTimes = Mapping[str, Sequence[tuple[float, float]]]
"""For each species, (time, amount) pairs."""


_TOLERANCE = 1e-9


class _Simulation(Settings):
    until: float = Field(gt=0)
    points: int = Field(ge=2)
    releases: dict[str, list[float]]
    runs: int = Field(ge=1, le=1_000_000)
    seed: Seed
    volume: float | None = Field(gt=0)


def _doses(schedule: DoseTimes | None) -> dict[str, Doses]:
    try:
        return {
            name: Doses(*np.array(pairs, float).reshape(len(pairs), 2).T)
            for name, pairs in (schedule or {}).items()
        }
    except ValueError, TypeError, AttributeError:
        raise StentorError("give doses as {'S': [(time, amount), ...]}") from None


def _unlike(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _as_counts(values: Floats) -> Floats:
    """A held level, or what a rule assigns, may be no whole number."""
    return values.astype(np.int64) if (values % 1 == 0).all() else values


def _warn_of_negative_levels(
    species: Sequence[Species], assigned: Collection[str], levels: Floats, times: Floats
) -> None:
    for each, own in zip(species, levels, strict=False):
        is_negative = own < -1e-6 * np.abs(np.nan_to_num(levels)).max()
        if is_negative.any() and each.initial >= 0 and each.id not in assigned:
            warnings.warn(
                f"{each.id} is negative by time {times[is_negative.argmax()]:g}: "
                "a law goes on removing it when none is left",
                stacklevel=3,
            )


def simulate(
    model: ModelLike,
    until: float = 10.0,
    points: int = 201,
    *,
    boluses: DoseTimes | None = None,
    levels: DoseTimes | None = None,
    releases: Mapping[str, Sequence[float]] | None = None,
    stochastic: bool = False,
    runs: int = 1,
    seed: int = 0,
    volume: float | None = None,
    plot: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
) -> xr.Dataset:
    """Concentrations over time, with one variable for each species, and for whatever else a rule changes.

    Boluses add a concentration, and levels hold one until the next, or until one of its times in `releases`.
    With `stochastic` the result is
    molecule counts with a `run` dimension too, and `volume` is the number of molecules in a unit of amount.
    That is 1 unless the model states its units and the size of its compartments.
    """
    given = _Simulation(
        until=until, points=points, releases=releases or {}, runs=runs, seed=seed, volume=volume
    )
    if not stochastic and (runs != 1 or volume not in (None, 1)):
        raise StentorError("runs and volume belong to stochastic simulation; ask for that too")
    if plot:
        refuse_existing(plot, overwrite)
    series = Series("", given.until, _doses(boluses), _doses(levels), releases=given.releases)
    with Evaluator(tolerance=_TOLERANCE).on(workers) as evaluator:
        if stochastic:
            network = network_of(model)
            molecules = given.volume or network.units.molecules_per_amount or 1.0
            simulator = evaluator.by(Noise(molecules, given.seed)).simulator(network)
        else:
            simulator = evaluator.simulator(any_model(model))
        ids = simulator.variables
        require_few_enough(given.runs * len(ids) * given.points)
        times = np.linspace(0, given.until, given.points)
        values = trajectories(simulator.recorded, ids, [series] * given.runs, times)
    _warn_of_negative_levels(simulator.species, simulator.assigned, values[0], times)
    if plot:
        from stentor.simulation.figures import simulation_plot

        simulation_plot(series, times, dict(zip(ids, values[0], strict=True)), stochastic).save(plot)
    coordinates = {"run": np.arange(given.runs), "time": times} if stochastic else {"time": times}
    names = [_unlike(name, {*coordinates, *ids}) if name in coordinates else name for name in ids]
    by_species = [_as_counts(each) for each in values.swapaxes(0, 1)] if stochastic else list(values[0])
    return xr.Dataset(
        {name: (tuple(coordinates), each) for name, each in zip(names, by_species, strict=True)}, coordinates
    )
