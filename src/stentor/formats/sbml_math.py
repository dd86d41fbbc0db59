"""The meaning of an SBML model's formulas, as polynomials in its species' concentrations."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any

import libsbml

from stentor.errors import StentorError, UnsupportedModelError
from stentor.formats.polynomial import Polynomial, add, constant, multiply, negate, power, value_of

_MOST_NODES = 2_000_000


def _chain(compare: Callable[[float, float], bool]) -> Callable[..., bool]:
    return lambda *values: all(compare(a, b) for a, b in pairwise(values))


def _trigonometry() -> dict[str, Callable[..., float]]:
    table: dict[str, Callable[..., float]] = {}
    for name, reciprocal in (("sin", "csc"), ("cos", "sec"), ("tan", "cot")):
        for h in ("", "h"):
            direct, inverse = getattr(math, name + h), getattr(math, f"a{name}{h}")
            table[name + h], table[f"arc{name}{h}"] = direct, inverse
            table[reciprocal + h] = lambda x, f=direct: 1 / f(x)
            table[f"arc{reciprocal}{h}"] = lambda x, f=inverse: f(1 / x)
    return table


_FUNCTIONS: dict[str, Callable[..., float]] = {
    **_trigonometry(),
    "abs": abs,
    "ceiling": math.ceil,
    "floor": math.floor,
    "exp": math.exp,
    "ln": math.log,
    "log": lambda base, x: math.log(x, base),
    "factorial": lambda x: math.gamma(x + 1),
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "rem": math.fmod,
    "quotient": lambda a, b: math.trunc(a / b),
}
_OF_NUMBERS: dict[int, Callable[..., float]] = {
    **{getattr(libsbml, f"AST_FUNCTION_{name.upper()}"): function for name, function in _FUNCTIONS.items()},
    libsbml.AST_RELATIONAL_EQ: _chain(operator.eq),
    libsbml.AST_RELATIONAL_NEQ: operator.ne,
    libsbml.AST_RELATIONAL_GT: _chain(operator.gt),
    libsbml.AST_RELATIONAL_GEQ: _chain(operator.ge),
    libsbml.AST_RELATIONAL_LT: _chain(operator.lt),
    libsbml.AST_RELATIONAL_LEQ: _chain(operator.le),
    libsbml.AST_LOGICAL_AND: lambda *values: all(values),
    libsbml.AST_LOGICAL_OR: lambda *values: any(values),
    libsbml.AST_LOGICAL_XOR: lambda *values: sum(map(bool, values)) % 2,
    libsbml.AST_LOGICAL_NOT: operator.not_,
    libsbml.AST_LOGICAL_IMPLIES: lambda a, b: not a or bool(b),
    libsbml.AST_CONSTANT_TRUE: lambda: 1,
    libsbml.AST_CONSTANT_FALSE: lambda: 0,
    libsbml.AST_CONSTANT_PI: lambda: math.pi,
    libsbml.AST_CONSTANT_E: lambda: math.e,
    libsbml.AST_NAME_AVOGADRO: lambda: 6.02214179e23,  # The value that SBML Level 3 fixes.
}


def _number(polynomial: Polynomial, what: str) -> float:
    value = value_of(polynomial)
    if value is None:
        raise UnsupportedModelError(f"{what} that depends on a concentration")
    return value


class Meanings:
    """Evaluates formulas either during the run, where species vary, or `at_start`, where all is numbers."""

    def __init__(self, model: Any) -> None:
        self.rules = {
            rule.getVariable(): rule.getMath() for rule in model.getListOfRules() if rule.isSetMath()
        }
        self._assignments = {
            each.getSymbol(): each.getMath()
            for each in model.getListOfInitialAssignments()
            if each.isSetMath()
        }
        self._functions = {each.getId(): each for each in model.getListOfFunctionDefinitions()}
        reactions = list(model.getListOfReactions())
        references = [each for r in reactions for each in (*r.getListOfReactants(), *r.getListOfProducts())]
        elements = (
            *model.getListOfCompartments(),
            *model.getListOfSpecies(),
            *model.getListOfParameters(),
            *reactions,
        )
        self._elements = {each.getId(): each for each in (*references, *elements) if each.isSetId()}
        self._known: dict[tuple[str, bool], Polynomial] = {}
        self._nodes = 0

    def fixed(self, name: str) -> float:
        return _number(self._symbol(name, at_start=False), f"a value, {name},")

    def volume(self, species: Any) -> float:
        return self.fixed(species.getCompartment())

    def initial_concentration(self, species: Any) -> float:
        return _number(
            self._symbol(species.getId(), at_start=True), "an initial value"
        ) / self._per_concentration(species)

    def stoichiometry(self, reference: Any) -> float:
        if reference.isSetStoichiometryMath():
            return _number(
                self._evaluate(reference.getStoichiometryMath().getMath(), {}, False), "a stoichiometry"
            )
        return self.fixed(reference.getId()) if reference.isSetId() else self._declared(reference)

    def law(self, reaction: Any, at_start: bool = False) -> Polynomial:
        law = reaction.getKineticLaw()
        if law is None or not law.isSetMath():
            raise StentorError(f"reaction {reaction.getId()} has no rate law; give it one")
        local = law.getListOfLocalParameters() if law.getLevel() > 2 else law.getListOfParameters()
        return self._evaluate(
            law.getMath(), {each.getId(): constant(self._declared(each)) for each in local}, at_start
        )

    def _per_concentration(self, species: Any) -> float:
        """A species' symbol stands for its amount or for its concentration."""
        return self.volume(species) if species.getHasOnlySubstanceUnits() else 1.0

    def _symbol(self, name: str, at_start: bool) -> Polynomial:
        if (name, at_start) not in self._known:
            self._known[name, at_start] = self._look_up(name, at_start)
        return self._known[name, at_start]

    def _look_up(self, name: str, at_start: bool) -> Polynomial:
        element = self._elements.get(name)
        if element is None:
            raise StentorError(f"the model uses '{name}' and never defines it")
        if name in self.rules:
            return self._evaluate(self.rules[name], {}, at_start)
        if isinstance(element, libsbml.Reaction):
            return self.law(element, at_start)
        if isinstance(element, libsbml.Species) and not at_start:
            return {((name, 1.0),): self._per_concentration(element)}
        if name in self._assignments:
            return self._evaluate(self._assignments[name], {}, at_start=True)
        return constant(self._declared(element))

    def _declared(self, element: Any) -> float:
        if isinstance(element, libsbml.Compartment):
            return float(element.getSize()) if element.isSetSize() else 1.0
        if isinstance(element, libsbml.SpeciesReference):
            if math.isnan(element.getStoichiometry()):
                raise StentorError(f"a reaction of {element.getSpecies()} has no stoichiometry; give it one")
            return float(element.getStoichiometry())
        if isinstance(element, libsbml.Species):
            if element.isSetInitialAmount():
                return (
                    float(element.getInitialAmount())
                    / self.volume(element)
                    * self._per_concentration(element)
                )
            if element.isSetInitialConcentration():
                return float(element.getInitialConcentration()) * self._per_concentration(element)
        elif element.isSetValue():
            return float(element.getValue())
        raise StentorError(f"{element.getId()} has no value; give it one")

    def _evaluate(self, node: Any, bound: Mapping[str, Polynomial], at_start: bool) -> Polynomial:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            raise StentorError(
                f"the model's formulas expand to more than the limit of {_MOST_NODES:,} operations"
            )
        kind = node.getType()
        if kind == libsbml.AST_NAME:
            return (
                bound[node.getName()] if node.getName() in bound else self._symbol(node.getName(), at_start)
            )
        if node.isNumber():
            return constant(node.getValue())
        if kind == libsbml.AST_NAME_TIME:
            if at_start:
                return {}
            raise UnsupportedModelError("a formula that depends on time")
        children = [node.getChild(number) for number in range(node.getNumChildren())]
        if kind == libsbml.AST_FUNCTION_PIECEWISE:
            while len(children) > 1 and not _number(
                self._evaluate(children[1], bound, at_start), "a piecewise law"
            ):
                children = children[2:]
            return self._evaluate(children[0], bound, at_start)
        return self._apply(node, [self._evaluate(child, bound, at_start) for child in children], at_start)

    def _apply(self, node: Any, arguments: list[Polynomial], at_start: bool) -> Polynomial:
        match node.getType():
            case libsbml.AST_PLUS:
                return reduce(add, arguments, {})
            case libsbml.AST_TIMES:
                return reduce(multiply, arguments, constant(1))
            case libsbml.AST_MINUS:
                return add(arguments[0] if len(arguments) > 1 else {}, negate(arguments[-1]))
            case libsbml.AST_DIVIDE:
                return multiply(arguments[0], power(arguments[1], -1))
            case libsbml.AST_POWER | libsbml.AST_FUNCTION_POWER:
                return power(arguments[0], _number(arguments[1], "an exponent"))
            case libsbml.AST_FUNCTION_ROOT:
                return power(
                    arguments[-1], 1 / _number(arguments[0], "a root") if len(arguments) > 1 else 0.5
                )
            case libsbml.AST_FUNCTION:
                function = self._functions.get(node.getName())
                if function is None or function.getBody() is None:
                    raise StentorError(f"the model calls '{node.getName()}' and never defines it")
                names = [
                    function.getArgument(number).getName() for number in range(function.getNumArguments())
                ]
                return self._evaluate(function.getBody(), dict(zip(names, arguments, strict=True)), at_start)
            case kind if kind in _OF_NUMBERS:
                return constant(
                    _OF_NUMBERS[kind](
                        *(_number(each, f"a law with '{node.getName()}'") for each in arguments)
                    )
                )
        raise UnsupportedModelError(
            f"a formula with '{'delay' if node.getType() == libsbml.AST_FUNCTION_DELAY else node.getName()}'"
        )
