"""SBML Level 3 Version 2, with units declared so that the consistency check has nothing to say."""

import re
from typing import Any

import libsbml

from stentor.formats import native
from stentor.formats.spelling import Spelling, printable
from stentor.network import CONCENTRATION_UNITS, TIME_UNITS, Network, Reaction, Units

_OPENING, _CLOSING = '<stentor:network xmlns:stentor="urn:stentor:network">', "</stentor:network>"


def exact_copy(text: str) -> str:
    found = re.search(r"<stentor:network[^>]*>([^<]*)", text)
    return found[1].replace("&quot;", '"').replace("&apos;", "'") if found else ""


def _define_unit(
    model: Any, units: Units, name: str, substance: int = 0, volume: int = 0, time: int = 0
) -> str:
    """A unit as powers of the network's own. Those that it does not state are dimensionless."""
    parts = []
    if units.concentration:
        parts += [(libsbml.UNIT_KIND_MOLE, substance, CONCENTRATION_UNITS[units.concentration], 1.0)]
        parts += [(libsbml.UNIT_KIND_LITRE, volume, 0, 1.0)]
    if units.time:
        parts += [(libsbml.UNIT_KIND_SECOND, time, 0, TIME_UNITS[units.time])]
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


def _add_reaction(model: Any, reaction: Reaction, spelling: Spelling) -> None:
    written = model.createReaction()
    written.setId(spelling.reactions[reaction.id])
    if written.getId() != reaction.id:
        written.setName(printable(reaction.id))
    written.setReversible(bool(reaction.reverse))
    for members, create in (
        (reaction.reactants, written.createReactant),
        (reaction.products, written.createProduct),
    ):
        for species, count in members:
            reference = create()
            reference.setSpecies(spelling.species[species])
            reference.setStoichiometry(float(count))
            reference.setConstant(True)
    for catalyst in sorted(reaction.species.difference(dict(reaction.reactants + reaction.products))):
        written.createModifier().setSpecies(spelling.species[catalyst])
    written.createKineticLaw().setMath(libsbml.parseL3Formula(spelling.laws[reaction.id]))


def write(network: Network) -> str:
    document, spelling, units = libsbml.SBMLDocument(3, 2), Spelling(network), network.units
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
        species.setId(spelling.species[each.id])
        species.setName(spelling.names[each.id])
        species.setCompartment(spelling.compartments[each.compartment])
        species.setInitialConcentration(float(each.initial))
        species.setHasOnlySubstanceUnits(False)
        species.setBoundaryCondition(each.boundary)
        species.setConstant(False)
    for name, value, order in spelling.constants:
        parameter = model.createParameter()
        parameter.setId(name)
        parameter.setValue(value)
        parameter.setConstant(True)
        if order is None:
            parameter.setUnits(_define_unit(model, units, "concentration", 1, -1))
        else:
            parameter.setUnits(_define_unit(model, units, f"rate_of_order_{order}", 1 - order, order, -1))
    for reaction in network.reactions:
        _add_reaction(model, reaction, spelling)
    return str(libsbml.writeSBMLToString(document))
