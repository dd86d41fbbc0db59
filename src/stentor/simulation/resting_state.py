"""`stentor.resting_state`."""

from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, any_model
from stentor.engine.rest import RestlessError, rest_of, waste_of
from stentor.errors import SolverError


def resting_state(model: ModelLike) -> dict[str, float]:
    """The concentrations that a model comes to when it is left alone. It is an error if it never settles.

    Where species that act on nothing pile up for ever, all such species are left out.
    """
    simulator = Evaluator(tolerance=1e-9).simulator(any_model(model))
    try:
        return rest_of(simulator).levels
    except RestlessError, SolverError:
        waste = waste_of(simulator)
        if len(waste) in (0, len(simulator.species)):
            raise
    return {name: level for name, level in rest_of(simulator, waste).levels.items() if name not in waste}
