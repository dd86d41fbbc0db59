"""The units that an SBML model states. Level 2 has defaults, but files that lean on them seldom mean them."""

import math
from collections.abc import Iterable
from typing import Any

import libsbml

from stentor.model.units import Units, unit_of_size

_SIZES = {
    "substance": {("mole", 1): 1.0},
    "volume": {("litre", 1): 1.0, ("metre", 3): 1000.0},
    "time": {("second", 1): 1.0},
}
_MINUTE_BY_COPASI = ("second", 60, -3)
"""As written it would be 60 ms, but this is how COPASI exports a minute."""


def _size(model: Any, kind: str, name: str) -> float | None:
    """In moles, litres or seconds."""
    name = name or (getattr(model, f"get{kind.title()}Units")() if model.getLevel() > 2 else kind)
    definition = model.getUnitDefinition(name)
    if definition is None:
        return _SIZES[kind].get((name, 1))
    if definition.getNumUnits() != 1:
        return None
    unit = definition.getUnit(0)
    base = libsbml.UnitKind_toString(unit.getKind())
    exponent = unit.getExponentAsDouble()
    if (base, unit.getMultiplier(), unit.getScale()) == _MINUTE_BY_COPASI:
        return 60.0
    if (
        (base, exponent) not in _SIZES[kind]
        or abs(unit.getScale()) > 50
        or not 1e-50 < unit.getMultiplier() < 1e50
    ):
        return None
    return float(_SIZES[kind][base, exponent] * (unit.getMultiplier() * 10.0 ** unit.getScale()) ** exponent)


def _shared(sizes: Iterable[float | None]) -> float | None:
    first, *others = [*sizes] or [None]
    return first if first and all(each and math.isclose(each, first) for each in others) else None


def units_of(model: Any) -> Units:
    """A concentration has a unit only if every species has the same."""
    species = list(model.getListOfSpecies())
    homes = [model.getCompartment(name) for name in {each.getCompartment() for each in species}]
    substance = _shared(
        _size(model, "substance", name) for name in {each.getSubstanceUnits() for each in species}
    )
    volume = None
    if all(each is not None and not each.getSpatialDimensionsAsDouble() < 3 for each in homes):
        # A model that defines its substance and leaves the volume alone does mean litres.
        unstated = 1.0 if model.getLevel() == 2 and model.getUnitDefinition("volume") is None else None
        volume = _shared(
            _size(model, "volume", each.getUnits()) or (None if each.getUnits() else unstated)
            for each in homes
        )
    time = _size(model, "time", "")
    # Tools give a compartment the size 1 when nobody has thought about it.
    has_sizes = volume and any(each.isSetSize() and each.getSize() != 1 for each in homes)
    return Units(
        unit_of_size("concentration", substance / volume) if substance and volume else "",
        unit_of_size("time", time) if time else "",
        unit_of_size("volume", volume) if substance and volume and has_sizes else "",
    )
