"""Taking a model as a Network or as a path, whether or not it is mass action."""

from importlib.util import find_spec
from typing import TypeAlias

from stentor.engine.accurate import Accurate, Simulator
from stentor.errors import UnsupportedModelError
from stentor.files import PathLike
from stentor.formats import load, load_sbml
from stentor.network import Network
from stentor.workers import SERIAL, Workers

Model: TypeAlias = Network | PathLike


def network_of(model: Model) -> Network:
    return model if isinstance(model, Network) else load(model)


def simulator_of(
    model: Model, tolerance: float, workers: Workers = SERIAL, deadline: float = float("inf")
) -> Simulator:
    try:
        return Accurate(network_of(model), tolerance, workers, deadline)
    except UnsupportedModelError as error:
        if isinstance(model, Network):
            raise
        if find_spec("roadrunner") is None:
            raise UnsupportedModelError(
                f"{error}; to run it, install the extra 'stentor[roadrunner]'"
            ) from None
        from stentor.engine.beyond_mass_action import RoadRunner

        return RoadRunner(load_sbml(model), tolerance, deadline)
