"""Many models use events only to script an experiment. Once the last has passed, our own engine can take over."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import libsbml
import numpy as np
import roadrunner

from stentor.errors import StentorError
from stentor.formats import sbml_reader
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network


class Aftermath(NamedTuple):
    """The model without its events, starting from the state that it has just after the last, at `time`."""

    network: Network
    time: float


def _fixed_value(node: Any, model: Any, changing: set[str]) -> float:
    """Not a number if the formula reads anything that may change."""
    nodes = [node]
    for each in nodes:
        nodes += [each.getChild(number) for number in range(each.getNumChildren())]
        if each.getType() == libsbml.AST_NAME_TIME or (each.isName() and each.getName() in changing):
            return np.nan
    return float(libsbml.SBMLTransforms.evaluateASTNode(node, model))


def _moments(trigger: Any, model: Any, changing: set[str]) -> Iterator[float]:
    """When a trigger may turn. Only a comparison of the time with a fixed value gives a number."""
    parts = [trigger.getChild(number) for number in range(trigger.getNumChildren())]
    for part in parts if trigger.isLogical() else ():
        yield from _moments(part, model, changing)
    if trigger.isRelational():
        others = [each for each in parts if each.getType() != libsbml.AST_NAME_TIME]
        values = [_fixed_value(each, model, changing) for each in others]
        yield from values if len(others) < len(parts) else 0 * np.array(values)
    elif not trigger.isLogical():
        yield np.nan


def _times_of_events(model: Any) -> list[float]:
    events = list(model.getListOfEvents())
    changing = {each.getId() for each in (*model.getListOfSpecies(), *model.getListOfReactions())}
    changing |= {rule.getVariable() for rule in model.getListOfRules()}
    changing |= {each.getVariable() for event in events for each in event.getListOfEventAssignments()}
    times = []
    for event in events:
        if not (event.isSetTrigger() and event.getTrigger().isSetMath()):
            continue
        has_delay = event.isSetDelay() and event.getDelay().isSetMath()
        delay = _fixed_value(event.getDelay().getMath(), model, changing) if has_delay else 0.0
        moments = _moments(event.getTrigger().getMath(), model, changing)
        times += [each + wait for each in moments for wait in (0, delay)]
    return times


def aftermath_of(foreign: ForeignModel) -> Aftermath | None:
    """None if events may come for ever or be set off by a dose, or if anything else needs libroadrunner."""
    document = libsbml.readSBMLFromString(foreign.sbml)
    times = _times_of_events(document.getModel())
    if not times or not np.isfinite(times).all():
        return None
    last = max(0.0, *times)
    stops = np.unique([0.0, *np.maximum(times, 0.0), last * (1 + 1e-6) or 1e-12])
    try:
        roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
        runner = roadrunner.RoadRunner(foreign.sbml)
        runner.integrator.relative_tolerance = 1e-8
        runner.integrator.maximum_num_steps = 200_000
        runner.simulate(times=stops.tolist())
        later = libsbml.readSBMLFromString(runner.getCurrentSBML())
        later.getModel().getListOfEvents().clear()
        later.getModel().getListOfInitialAssignments().clear()
        network = sbml_reader.read(libsbml.writeSBMLToString(later))
    except RuntimeError, StentorError:
        return None
    return None if network.reads_time else Aftermath(network, last)
