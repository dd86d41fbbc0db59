"""What a model's numbers mean."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from stentor.errors import unknown
from stentor.model.formula import tidied

AVOGADRO = 6.02214076e23

CONCENTRATION_UNITS = {
    "M": 1.0,
    "mM": 1e-3,
    "µM": 1e-6,
    "uM": 1e-6,
    "μM": 1e-6,
    "nM": 1e-9,
    "pM": 1e-12,
    "fM": 1e-15,
}
TIME_UNITS = {
    **dict.fromkeys(("ms", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("s", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
}
_USUAL = {
    "concentration": ("M", CONCENTRATION_UNITS),
    "time": ("s", TIME_UNITS),
    "volume": ("L", {"L": 1.0, "mL": 1e-3, "µL": 1e-6, "nL": 1e-9, "pL": 1e-12, "fL": 1e-15}),
}
"""For each kind, its base unit and the usual ones. Pint knows all others, but takes a while to load."""
_PLAIN = re.compile(r"([\d.]+(e[-+]?\d+)? )?[^\W\d]+( ?/ ?[^\W\d]+)?(\^?[23³])?")
"""Pint would work out any arithmetic, however long that took."""


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def size_of_unit(kind: str, unit: str) -> float:
    """In molar, seconds or litres."""
    base, usual = _USUAL[kind]
    if unit in usual:
        return usual[unit]
    size = 0.0
    if _PLAIN.fullmatch(unit):
        with suppress(AttributeError, TypeError, ValueError, SyntaxError):  # What Pint's errors derive from.
            size = float(_registry().Quantity(unit).m_as(base))
    if not 0 < size < math.inf:
        raise unknown(f"unit of {kind}", unit, usual)
    return size


def unit_of_size(kind: str, size: float) -> str:
    base, usual = _USUAL[kind]
    return next((name for name, each in usual.items() if math.isclose(each, size)), f"{size:.12g} {base}")


@dataclass(frozen=True)
class Units:
    """Each is empty where the user has not said. `volume` is the unit in which compartments' sizes are given."""

    concentration: str = ""
    time: str = ""
    volume: str = ""

    def __post_init__(self) -> None:
        for kind in _USUAL:
            self.size(kind)

    def size(self, kind: str) -> float | None:
        """In molar, seconds or litres."""
        return size_of_unit(kind, getattr(self, kind)) if getattr(self, kind) else None

    def factor_to(self, other: Units, kind: str) -> float:
        """What multiplies a number in our unit to give it in the other's. It is 1 unless both are known."""
        own, others = self.size(kind), other.size(kind)
        return tidied(own / others) if own and others else 1.0

    @property
    def molecules_per_amount(self) -> float | None:
        concentration, volume = self.size("concentration"), self.size("volume")
        return AVOGADRO * concentration * volume if concentration and volume else None
