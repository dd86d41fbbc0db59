"""SBML Levels 2 and 3 as a Network. What is not mass action is refused by name."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.parsers import expat

import libsbml

from stentor.errors import StentorError, UnsupportedModelError
from stentor.formats.polynomial import Term, terms
from stentor.formats.sbml_math import Meanings
from stentor.network import Network, Reaction, Side, Species, molecules, require_within_limits

_DEEPEST = 250


def _screen(text: str) -> None:
    """Runs before libsbml sees the text, so that no entity is expanded and no size limit is slow to reach."""
    counts: Counter[str] = Counter()
    depth = 0

    def doctype(name: str, *_: object) -> None:
        if name.lower() == "html":
            raise StentorError("this is a web page, not SBML; download the model file itself")
        raise StentorError("SBML has no DOCTYPE, and we read no entities; remove that declaration")

    def start(tag: str, _: object) -> None:
        nonlocal depth
        name = tag.rpartition(" ")[2]
        if not depth and name != "sbml":
            found = "a web page" if name.lower() == "html" else f"an XML file of <{name}>"
            raise StentorError(f"this is {found}, not SBML; download the model file itself")
        if name == "externalModelDefinition":
            raise StentorError("the model refers to another file, which we never read; flatten it first")
        counts[name] += tag.startswith("http://www.sbml.org/sbml/level")
        depth += 1
        if depth > _DEEPEST:
            raise StentorError(f"the file nests deeper than the limit of {_DEEPEST} levels")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartDoctypeDeclHandler, parser.StartElementHandler, parser.EndElementHandler = doctype, start, end
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        if text[:14].lower() == "<!doctype html":
            doctype("html")
        raise StentorError(f"not well-formed XML, perhaps cut short ({error})") from None
    require_within_limits(counts["species"], counts["reaction"])


def parse(text: str) -> Any:
    text = text.lstrip()
    _screen(text)
    # The text is decoded already, so whatever encoding its declaration names no longer applies.
    document = libsbml.readSBMLFromString(text.partition("?>")[2] if text.startswith("<?xml") else text)
    for number in range(document.getNumErrors()):
        error = document.getError(number)
        if error.getSeverity() >= libsbml.LIBSBML_SEV_ERROR:
            raise StentorError(f"not valid SBML near line {error.getLine()}: {error.getShortMessage()}")
    if document.getModel() is None or not document.getModel().getNumSpecies():
        raise UnsupportedModelError("the model has no species")
    return document


def _refuse_other_dynamics(document: Any) -> None:
    model = document.getModel()
    plugins = [document.getPlugin(number).getPackageName() for number in range(document.getNumPlugins())]
    found = {
        "is SBML Level 1": document.getLevel() < 2,
        "has events": model.getNumEvents(),
        "has rate rules": any(rule.isRate() for rule in model.getListOfRules()),
        "has algebraic rules": any(rule.isAlgebraic() for rule in model.getListOfRules()),
        "has fast reactions": any(each.isSetFast() and each.getFast() for each in model.getListOfReactions()),
        "has submodels (the comp package)": "comp" in plugins and model.getPlugin("comp").getNumSubmodels(),
        **{f"needs the {name} package": name in plugins for name in ("qual", "multi", "spatial", "arrays")},
    }
    for what, holds in found.items():
        if holds:
            raise UnsupportedModelError(f"the model {what}")


@contextmanager
def _reading(subject: str) -> Iterator[None]:
    try:
        yield
    except UnsupportedModelError as error:
        raise UnsupportedModelError(f"{subject} has {error}") from None
    except RecursionError:
        raise StentorError(f"{subject} has formulas that refer to each other in a circle") from None
    except (ArithmeticError, ValueError, IndexError, TypeError) as error:
        raise StentorError(
            f"{subject} has a formula with no value, as when it divides by zero ({error})"
        ) from None


def _species(element: Any, meanings: Meanings) -> Species:
    name, ruled = element.getId(), element.getId() in meanings.rules
    if ruled:
        try:
            meanings.fixed(name)
        except UnsupportedModelError:
            raise UnsupportedModelError("an assignment rule") from None
    boundary = element.getBoundaryCondition() or element.getConstant() or ruled
    initial = meanings.initial_concentration(element)
    return Species(
        name, initial, element.getName(), boundary, meanings.volume(element), element.getCompartment()
    )


def _sides(element: Any, meanings: Meanings, conversion: dict[str, float]) -> tuple[Side, Side]:
    sides: dict[int, dict[str, float]] = {-1: {}, 1: {}}
    for sign, references in ((-1, element.getListOfReactants()), (1, element.getListOfProducts())):
        for reference in references:
            name = reference.getSpecies()
            count = meanings.stoichiometry(reference) * conversion.get(name, 1.0)
            members = sides[sign if count >= 0 else -sign]
            members[name] = members.get(name, 0.0) + abs(count)
    return tuple(sides[-1].items()), tuple(sides[1].items())


def _reactions(
    name: str, reactants: Side, products: Side, found: list[Term], species: dict[str, Species]
) -> list[Reaction]:
    """One reaction, or several where the law sums parallel routes, such as one with a catalyst and one without."""
    consumed, made = (
        {each for each, count in members if count > dict(other).get(each, 0) and not species[each].boundary}
        for members, other in ((reactants, products), (products, reactants))
    )
    forward, reverse = [term for term in found if term.rate > 0], [term for term in found if term.rate < 0]
    if not all(math.isfinite(term.rate) for term in found):
        raise StentorError(f"reaction {name} has a rate constant that is not a finite number")
    reverse_misfits = any(
        consumed & {*term.factors} or (made and not made & {*term.factors}) for term in reverse
    )
    forward_misfits = len(forward) > 1 and any(
        consumed and not consumed & {*term.factors} for term in forward
    )
    if (reverse_misfits and not forward) or (
        forward_misfits and any(made & {*term.factors} for term in forward)
    ):
        raise StentorError(f"reaction {name} has a negative rate constant; give zero or more")
    # A lone pair is exact however it is read, as for logistic growth or a flux toward a fixed level.
    if forward_misfits or (
        reverse_misfits and (len(found) > 2 or any(consumed & {*t.factors} for t in reverse))
    ):
        raise UnsupportedModelError("a polynomial law that is not mass action")

    def factors(term: Term, members: Side) -> tuple[str, ...] | None:
        whole = all(count % 1 == 0 and count < 100 for _, count in members)
        return None if not term.rate or (whole and term.factors == molecules(members)) else term.factors

    def repeats(term: Term) -> bool:
        return len(set(term.factors)) < len(term.factors)

    absent = Term(0.0, (), 0.0)
    pairs = [(term, absent) for term in forward] + [(absent, term) for term in reverse] or [(absent, absent)]
    if len(forward) == len(reverse) == 1 and len({term.quantum for term in found if repeats(term)}) <= 1:
        pairs = [(forward[0], reverse[0])]
    return [
        Reaction(
            name if len(pairs) == 1 else f"{name}.{number}",
            reactants,
            products,
            ahead.rate,
            abs(back.rate),
            factors(ahead, reactants),
            factors(back, products),
            ahead.quantum or back.quantum,
        )
        for number, (ahead, back) in enumerate(pairs, 1)
    ]


def read(text: str) -> Network:
    document = parse(text)
    _refuse_other_dynamics(document)
    model = document.getModel()
    meanings, listed, conversion = Meanings(model), [], {}
    for element in model.getListOfSpecies():
        with _reading(f"species {element.getId()}"):
            listed.append(_species(element, meanings))
            if factor := element.getConversionFactor() or model.getConversionFactor():
                conversion[element.getId()] = meanings.fixed(factor)
    bare = Network(tuple(listed), (), model.getName() or model.getId() or "network")
    species, volumes = {each.id: each for each in listed}, {each.id: each.volume for each in listed}
    reactions = []
    for element in model.getListOfReactions():
        with _reading(f"reaction {element.getId()}"):
            reactants, products = _sides(element, meanings, conversion)
            for name, _ in reactants + products:
                bare.index(name)
            reactions += _reactions(
                element.getId(), reactants, products, terms(meanings.law(element), volumes), species
            )
    return bare.with_reactions(tuple(reactions))
