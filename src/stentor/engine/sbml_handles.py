"""Adding handles to an SBML model, by which libroadrunner can be made to hold and dose its species."""

from collections.abc import Collection
from typing import Any, NamedTuple

import libsbml

FIRINGS = "stentor_firings"
"""The id of the count of the model's own events."""


class Handles(NamedTuple):
    """The ids of one species' parameters. At the time `due` it is set to `level`, and while `grip` is 1 it stays."""

    grip: str
    due: str
    level: str


def handles_of(species: str) -> Handles:
    return Handles(*(f"stentor_{kind}_{species}" for kind in Handles._fields))


def _add_grip(model: Any, name: str, reactions: list[Any]) -> None:
    """A further reaction undoes all that the others do to the species."""
    grip = handles_of(name).grip
    if rule := model.getRateRule(name):
        rule.setMath(libsbml.parseL3Formula(f"(1 - {grip})*({libsbml.formulaToL3String(rule.getMath())})"))
    uses = [
        f"{sign}{each.getId() or repr(each.getStoichiometry())}*{reaction.getId()}"
        for reaction in reactions
        for sign, references in (("+", reaction.getListOfReactants()), ("-", reaction.getListOfProducts()))
        for each in references
        if each.getSpecies() == name
    ]
    if uses:
        undoing = model.createReaction()
        undoing.initDefaults()
        undoing.setId(f"{grip}_by_undoing")
        undoing.addProduct(model.getSpecies(name), 1.0)
        undoing.createKineticLaw().setMath(libsbml.parseL3Formula(f"{grip}*(0{''.join(uses)})"))


def _add_dosing(model: Any, name: str) -> None:
    """By an event, since a level that is merely set between two simulations triggers none of the model's own."""
    handles = handles_of(name)
    species = model.getSpecies(name)
    event = model.createEvent()
    species.setConstant(False)
    event.setUseValuesFromTriggerTime(True)
    trigger, change = event.createTrigger(), event.createEventAssignment()
    trigger.setInitialValue(True)
    trigger.setPersistent(True)
    trigger.setMath(libsbml.parseL3Formula(f"time >= {handles.due}"))
    change.setVariable(name)
    per_level = f"*{species.getCompartment()}" if species.getHasOnlySubstanceUnits() else ""
    change.setMath(libsbml.parseL3Formula(handles.level + per_level))


def _add_parameter(model: Any, name: str, value: float) -> None:
    parameter = model.createParameter()
    parameter.setId(name)
    parameter.setValue(value)
    parameter.setConstant(False)


def _limit_firings(model: Any, most: int) -> None:
    """An event can set itself off without end, and nothing can stop libroadrunner from outside."""
    _add_parameter(model, FIRINGS, 0.0)
    for event in model.getListOfEvents():
        if (trigger := event.getTrigger()) and trigger.isSetMath():
            both = libsbml.ASTNode(libsbml.AST_LOGICAL_AND)
            both.addChild(trigger.getMath().deepCopy())
            both.addChild(libsbml.parseL3Formula(f"{FIRINGS} < {most}"))
            trigger.setMath(both)
            count = event.createEventAssignment()
            count.setVariable(FIRINGS)
            count.setMath(libsbml.parseL3Formula(f"{FIRINGS} + 1"))


def with_handles(sbml: str, dosed: Collection[str], held: Collection[str], most_firings: int) -> str:
    document = libsbml.readSBMLFromString(sbml)
    if dosed and document.getLevel() < 3:
        document.setLevelAndVersion(3, 1, False)
    model = document.getModel()
    _limit_firings(model, most_firings)
    reactions = list(model.getListOfReactions())
    for name in sorted(dosed):
        for handle, value in zip(handles_of(name), (0.0, 1e300, 0.0), strict=True):
            _add_parameter(model, handle, value)
        _add_dosing(model, name)
        if name in held:
            _add_grip(model, name, reactions)
    return str(libsbml.writeSBMLToString(document))
