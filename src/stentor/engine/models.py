"""Taking a model as a Network or as a path, in a task's units, and choosing the simulator for it."""

from importlib.util import find_spec
from typing import TypeAlias

from stentor.engine.accurate import Accurate, Simulator
from stentor.errors import UnsupportedModelError
from stentor.formats import load, load_sbml
from stentor.model.conversion import converted
from stentor.model.network import Network
from stentor.support.files import PathLike
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.task import Task

ModelLike: TypeAlias = Network | PathLike


def network_of(model: ModelLike, task: Task | None = None) -> Network:
    """In the task's units, where both state theirs."""
    network = model if isinstance(model, Network) else load(model)
    return converted(network, task.units, task.ports) if task else network


def as_given(result: Network, given: Network, task: Task) -> Network:
    """From the task's units back to those of the user's model."""
    return converted(result, given.units, task.ports)


def simulator_of(
    model: ModelLike,
    tolerance: float,
    workers: Workers = SERIAL,
    deadline: float = float("inf"),
    task: Task | None = None,
) -> Simulator:
    try:
        return Accurate(network_of(model, task), tolerance, workers, deadline)
    except UnsupportedModelError as error:
        if isinstance(model, Network):
            raise
        if find_spec("roadrunner") is None:
            raise UnsupportedModelError(
                f"{error}; to run it, install the extra 'stentor[roadrunner]'"
            ) from None
        from stentor.engine.libroadrunner import RoadRunner

        sbml, units = load_sbml(model)
        factors = [units.factor_to(task.units, kind) for kind in ("concentration", "time")] if task else []
        return RoadRunner(sbml, tolerance, deadline, *factors)
