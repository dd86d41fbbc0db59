"""From text to a flat libSBML document that refers to no other file."""

import re
from collections import Counter
from functools import cache
from typing import Any
from xml.parsers import expat

import libsbml

from stentor.errors import StentorError, UnsupportedModelError
from stentor.model.network import MOST_REACTIONS, require_within_limits

_HARMLESS = {
    libsbml.EmptyListElement,
    libsbml.EmptyListInReaction,
    libsbml.EmptyListInKineticLaw,
    libsbml.EmptyListOfUnits,
    libsbml.EmptyUnitListElement,
    libsbml.InvalidSBOTermSyntax,
    libsbml.InvalidMetaidSyntax,
    libsbml.InvalidUnitIdSyntax,
    *range(libsbml.MissingAnnotationNamespace, libsbml.MultipleAnnotations + 1),
    *range(libsbml.NotesNotInXHTMLNamespace, libsbml.OnlyOneNotesElementAllowed + 1),
}
"""Flaws that leave the dynamics plain. So does any in the packages that only draw a model."""
_DRAWING = ("layout", "render")
_ABOUT_DRAWING = re.compile(r"[Pp]ackage '?(layout|render)")
_DEEPEST = 250


def _screen(text: str) -> None:
    """Runs before libsbml sees the text, so that no entity is expanded and no size limit is slow to reach."""
    counts: Counter[str] = Counter()
    depth = 0

    def doctype(name: str, *_: object) -> None:
        if name.lower() == "html":
            raise StentorError("this is a web page, not SBML; download the model file itself")
        raise StentorError("SBML has no DOCTYPE, and we read no entities; remove that declaration")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        name = tag.rpartition(" ")[2]
        if not depth and name != "sbml":
            kind = "a web page" if name.lower() == "html" else f"an XML file of <{name}>"
            raise StentorError(f"this is {kind}, not SBML; download the model file itself")
        if name == "externalModelDefinition":
            raise StentorError("the model refers to another file, which we never read; flatten it first")
        if name == "csymbol" and "/distrib/" in attributes.get("definitionURL", ""):
            raise StentorError(
                "the model draws random numbers (the distrib package), so no seed of ours would fix its result; "
                "give those values as numbers"
            )
        counts[name] += tag.startswith("http://www.sbml.org/sbml/level")
        depth += 1
        if depth > _DEEPEST:
            raise StentorError(f"the file nests deeper than the limit of {_DEEPEST} levels")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler = doctype
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        if text[:14].lower() == "<!doctype html":
            doctype("html")
        raise StentorError(f"not well-formed XML, perhaps cut short ({error})") from None
    require_within_limits(counts["species"], counts["reaction"])


def _flatten(document: Any) -> None:
    plugin = document.getPlugin("comp")

    @cache
    def pieces(name: str | None) -> int:
        model = document.getModel() if name is None else plugin.getModelDefinition(name)
        if model is None:
            raise StentorError(f"the model uses the submodel '{name}' and never defines it")
        inner = sum(pieces(each.getModelRef()) for each in model.getPlugin("comp").getListOfSubmodels())
        return int(1 + model.getNumSpecies() + model.getNumReactions() + model.getNumRules() + inner)

    try:
        if pieces(None) > 2 * MOST_REACTIONS:
            raise StentorError(f"the submodels expand past the limit of {2 * MOST_REACTIONS:,} pieces")
    except RecursionError:
        raise StentorError("the submodels contain each other in a circle") from None
    options = libsbml.ConversionProperties()
    options.addOption("flatten comp", True)
    options.addOption("performValidation", False)
    if document.convert(options) != libsbml.LIBSBML_OPERATION_SUCCESS:
        raise StentorError("the model's submodels (the comp package) cannot be joined into one")


def parse(text: str) -> Any:
    text = text.lstrip()
    _screen(text)
    # The text is decoded already, so whatever encoding its declaration names no longer applies.
    document = libsbml.readSBMLFromString(text.partition("?>")[2] if text.startswith("<?xml") else text)
    for error in map(document.getError, range(document.getNumErrors())):
        only_draws = error.getPackage() in _DRAWING or _ABOUT_DRAWING.search(error.getMessage())
        is_harmless = error.getErrorId() in _HARMLESS or only_draws
        if error.getSeverity() >= libsbml.LIBSBML_SEV_ERROR and not is_harmless:
            raise StentorError(f"not valid SBML near line {error.getLine()}: {error.getShortMessage()}")
    model = document.getModel()
    if model is not None and model.getPlugin("comp") and model.getPlugin("comp").getNumSubmodels():
        _flatten(document)
        model = document.getModel()
    if model is None or not (model.getNumSpecies() or model.getNumRules()):
        raise UnsupportedModelError("the model has no species")
    return document
