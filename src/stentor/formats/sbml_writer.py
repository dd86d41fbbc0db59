"""SBML Level 3 Version 2, with units declared so that the consistency check has nothing to say."""

import re
from typing import Any

import libsbml

from stentor.formats import native
from stentor.formats.spelling import Spelling, Written, printable
from stentor.model.network import Network
from stentor.model.units import Units

_OPENING = '<stentor:network xmlns:stentor="urn:stentor:network">'
_CLOSING = "</stentor:network>"


def exact_copy(text: str) -> str:
    annotation = re.search(r"<stentor:network[^>]*>([^<]*)", text)
    return annotation[1].replace("&quot;", '"').replace("&apos;", "'") if annotation else ""


def _as_decimal(size: float) -> tuple[int, float]:
    """A scale and a multiplier."""
    multiplier, _, scale = f"{size:.12e}".partition("e")
    return int(scale), float(multiplier)


def _define_unit(
    model: Any, units: Units, name: str, substance: int = 0, volume: int = 0, time: int = 0
) -> str:
    """A unit as powers of the network's own. Those that it does not state are dimensionless."""
    parts = []
    if molar := units.size("concentration"):
        litres = units.size("volume") or 1.0
        parts += [(libsbml.UNIT_KIND_MOLE, substance, *_as_decimal(molar * litres))]
        parts += [(libsbml.UNIT_KIND_LITRE, volume, *_as_decimal(litres))]
    if seconds := units.size("time"):
        parts += [(libsbml.UNIT_KIND_SECOND, time, 0, seconds)]
    if not any(exponent for _, exponent, _, _ in parts):
        return "dimensionless"
    if model.getUnitDefinition(name) is None:
        definition = model.createUnitDefinition()
        definition.setId(name)
        for kind, exponent, scale, multiplier in parts:
            if exponent:
                unit = definition.createUnit()
                unit.setKind(kind)
                unit.setExponent(exponent)
                unit.setScale(scale)
                unit.setMultiplier(multiplier)
    return name


def _add_reaction(model: Any, reaction: Written) -> None:
    element = model.createReaction()
    element.setId(reaction.id)
    element.setName(reaction.name)
    element.setReversible(reaction.is_reversible)
    for members, create in (
        (reaction.reactants, element.createReactant),
        (reaction.products, element.createProduct),
    ):
        for species, count in members:
            reference = create()
            reference.setSpecies(species)
            reference.setStoichiometry(float(count))
            reference.setConstant(True)
    for species in reaction.modifiers:
        element.createModifier().setSpecies(species)
    element.createKineticLaw().setMath(libsbml.parseL3Formula(reaction.law))


def _add_parameter(model: Any, name: str, value: float | None, is_constant: bool) -> Any:
    parameter = model.createParameter()
    parameter.setId(name)
    parameter.setConstant(is_constant)
    if value is not None:
        parameter.setValue(value)
    return parameter


def _add_parameters_and_rules(model: Any, network: Network, spelling: Spelling) -> None:
    for each in network.parameters:
        _add_parameter(model, spelling.symbols[each.id], each.value, each.id not in network.rate_rules)
    for name, value, order in spelling.constants:
        if order is None:
            unit = _define_unit(model, network.units, "concentration", 1, -1)
        else:
            unit = _define_unit(model, network.units, f"rate_of_order_{order}", 1 - order, order - 1, -1)
        _add_parameter(model, name, value, True).setUnits(unit)
    for rule in network.rules:
        if not rule.is_rate and rule.variable not in network.ids:
            _add_parameter(model, spelling.symbols[rule.variable], None, False)
        element = model.createRateRule() if rule.is_rate else model.createAssignmentRule()
        element.setVariable(spelling.symbols[rule.variable])
        element.setMath(libsbml.parseL3Formula(spelling.text(rule.formula)))


def write(network: Network) -> str:
    document = libsbml.SBMLDocument(3, 2)
    spelling = Spelling(network)
    units = network.units
    model = document.createModel()
    model.setId(spelling.model)
    model.setName(printable(network.name))
    model.setSubstanceUnits(_define_unit(model, units, "substance", substance=1))
    model.setExtentUnits(model.getSubstanceUnits())
    model.setVolumeUnits(_define_unit(model, units, "volume", volume=1))
    model.setTimeUnits(_define_unit(model, units, "time", time=1))
    model.setAnnotation(_OPENING + native.write(network) + _CLOSING)
    for name, volume in spelling.volumes.items():
        compartment = model.createCompartment()
        compartment.setId(spelling.compartments[name])
        compartment.setSize(float(volume))
        compartment.setSpatialDimensions(3)
        compartment.setConstant(True)
    for each in network.species:
        species = model.createSpecies()
        species.setId(spelling.symbols[each.id])
        species.setName(spelling.names[each.id])
        species.setCompartment(spelling.compartments[each.compartment])
        species.setInitialConcentration(float(each.initial))
        species.setHasOnlySubstanceUnits(False)
        species.setBoundaryCondition(each.id not in network.reacting)
        species.setConstant(False)
    _add_parameters_and_rules(model, network, spelling)
    for reaction in spelling.reactions:
        _add_reaction(model, reaction)
    return str(libsbml.writeSBMLToString(document))
