"""Taking a model as a Network or as a path, in a task's units."""

from importlib.util import find_spec

from stentor.errors import UnsupportedModelError
from stentor.formats import load, load_sbml
from stentor.model.conversion import converted
from stentor.model.driven import with_inputs_as_species
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network
from stentor.model.units import Units
from stentor.support.files import PathLike
from stentor.tasks.task import Task

type ModelLike = Network | PathLike


def network_of(model: ModelLike, task: Task | None = None) -> Network:
    """In the task's units, where both state theirs, and with a species for each parameter that is an input."""
    network = model if isinstance(model, Network) else load(model)
    if task is None:
        return network
    return with_inputs_as_species(converted(network, task.units, task.ports), task.inputs)


def as_given(result: Network, given: Network, task: Task) -> Network:
    """From the task's units back to those of the user's model.

    Not where a parameter has become a species, which would then be scaled as a concentration.
    """
    if any(each.id in task.inputs and each.id in result.ids for each in given.parameters):
        return result
    return converted(result, given.units, task.ports)


def any_model(model: ModelLike, task: Task | None = None) -> Network | ForeignModel:
    try:
        return network_of(model, task)
    except UnsupportedModelError as error:
        if isinstance(model, Network):
            raise
        if find_spec("roadrunner") is None:
            raise UnsupportedModelError(
                f"{error}; to run it, install the extra 'stentor[roadrunner]'"
            ) from None
    sbml, units = load_sbml(model)
    wanted = task.units if task else Units()
    return ForeignModel(sbml, units.factor_to(wanted, "concentration"), units.factor_to(wanted, "time"))
