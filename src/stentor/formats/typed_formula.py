"""`stentor.formula`."""

import libsbml

from stentor.errors import StentorError
from stentor.formats.sbml_math import Translator
from stentor.model.formula import Formula

_LONGEST = 5000
"""libSBML's parser crashes on text that nests deeply enough."""


def formula(text: str) -> Formula:
    """A law or rule from text such as "Vmax * S / (Km + S)", in the notation of Antimony and SBML."""
    if len(text) > _LONGEST:
        raise StentorError(f"a formula may have {_LONGEST:,} characters; split it with rules")
    settings = libsbml.L3ParserSettings()
    settings.setParseUnits(False)  # They would be read, and then dropped.
    tree = libsbml.parseL3FormulaWithSettings(text, settings)
    if tree is None:
        raise StentorError(libsbml.getLastParseL3Error().strip() or "the formula is empty")
    return Translator(libsbml.Model(3, 2))(tree, {})
