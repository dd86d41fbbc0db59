"""SBML Levels 2 and 3 as a Network. What our engine cannot run is refused by name."""

import math
from collections import ChainMap, Counter
from typing import Any

from stentor.errors import StentorError, UnsupportedModelError
from stentor.formats.mass_action import recognised
from stentor.formats.sbml_document import parse
from stentor.formats.sbml_math import Translator
from stentor.formats.sbml_units import units_of
from stentor.model.directions import can_run_backward
from stentor.model.formula import TIME, Formula, apply, evaluate, names_in, substituted
from stentor.model.graphs import upstream
from stentor.model.network import Network
from stentor.model.parameters import in_order
from stentor.model.parts import Parameter, Reaction, Rule, Side, Species
from stentor.support.files import naming


def _refuse_other_dynamics(document: Any) -> None:
    model = document.getModel()
    plugins = [document.getPlugin(number).getPackageName() for number in range(document.getNumPlugins())]
    features = {
        "is SBML Level 1": document.getLevel() < 2,
        "has events": model.getNumEvents(),
        "has algebraic rules": any(rule.isAlgebraic() for rule in model.getListOfRules()),
        "has fast reactions": any(each.isSetFast() and each.getFast() for each in model.getListOfReactions()),
        **{f"needs the {name} package": name in plugins for name in ("qual", "multi", "spatial", "arrays")},
    }
    for what, holds in features.items():
        if holds:
            raise UnsupportedModelError(f"the model {what}")


def _references(reaction: Any) -> list[tuple[int, Any]]:
    """Its reactants and products, each with the sign of its change."""
    sides = ((-1, reaction.getListOfReactants()), (1, reaction.getListOfProducts()))
    return [(sign, each) for sign, references in sides for each in references]


def _stoichiometry(reference: Any) -> float:
    """Level 3 has no default, but tools that leave it out mean 1, as in Level 2."""
    return 1.0 if math.isnan(reference.getStoichiometry()) else float(reference.getStoichiometry())


class _Reading:
    """A model's formulas, in which a species' name has come to mean its concentration."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self._translate = Translator(model)
        self.species = {each.getId(): each for each in model.getListOfSpecies()}
        self._as_amounts: dict[str, Formula] = {
            name: apply("*", name, each.getCompartment())
            for name, each in self.species.items()
            if each.getHasOnlySubstanceUnits()
        }
        self.parameters = {each.getId(): self._value(each) for each in model.getListOfParameters()}
        self.sizes = {
            each.getId(): each.getSize() if each.isSetSize() else 1.0
            for each in model.getListOfCompartments()
        }
        references = [each for reaction in model.getListOfReactions() for _, each in _references(reaction)]
        self.counts = {each.getId(): _stoichiometry(each) for each in references if each.isSetId()}
        self.laws = self._laws()
        rules = [each for each in model.getListOfRules() if each.isSetMath()]
        self.rates = {
            each.getVariable(): self._for(each.getVariable(), each) for each in rules if each.isRate()
        }
        self.assignments = {
            each.getVariable(): self._for(each.getVariable(), each) for each in rules if not each.isRate()
        }
        self.initial_assignments = {
            each.getSymbol(): self._for(each.getSymbol(), each)
            for each in model.getListOfInitialAssignments()
            if each.isSetMath() and each.getSymbol() not in self.assignments
        }
        self.definitions = in_order(
            self._declared() | self.initial_assignments | self.assignments | self.laws
        )
        self.at_start: dict[Any, float] = {TIME: 0.0}
        for name, formula in self.definitions.items():
            self._require_defined(formula)
            self.at_start[name] = float(evaluate(formula, self.at_start))
        links = [(names_in(formula), [name]) for name, formula in (self.assignments | self.laws).items()]
        self.changing = upstream(
            [(effects, causes) for causes, effects in links], [TIME, *self.species, *self.rates]
        )

    @staticmethod
    def _value(parameter: Any) -> float:
        return float(parameter.getValue()) if parameter.isSetValue() else math.nan

    def _require_defined(self, formula: Formula) -> None:
        if undefined := [name for name in names_in(formula) if name not in self.at_start]:
            raise StentorError(f"the model uses '{min(undefined)}' and never defines it")

    def formula(self, element: Any, local: dict[str, Formula] | None = None) -> Formula:
        return self._translate(element.getMath(), ChainMap(local or {}, self._as_amounts))

    def _for(self, name: str, element: Any) -> Formula:
        with naming(f"the formula for {name}"):
            formula = self.formula(element)
        return (
            apply("/", formula, self.species[name].getCompartment()) if name in self._as_amounts else formula
        )

    def _laws(self) -> dict[str, Formula]:
        """A local parameter keeps its name if nothing else has that, and otherwise gains its reaction's."""
        laws, local = {}, {}
        for reaction in self.model.getListOfReactions():
            law = reaction.getKineticLaw()
            if law is None or not law.isSetMath():
                raise StentorError(f"reaction {reaction.getId()} has no rate law; give it one")
            listed = law.getListOfLocalParameters() if law.getLevel() > 2 else law.getListOfParameters()
            laws[reaction.getId()] = law
            local[reaction.getId()] = {each.getId(): self._value(each) for each in listed}
        taken = Counter([*self.species, *self.parameters, *self.sizes, *self.counts, *laws])
        taken.update(name for values in local.values() for name in values)
        formulas = {}
        for reaction, law in laws.items():
            renamed: dict[str, Formula] = {}
            for name, value in local[reaction].items():
                wanted = name if taken[name] == 1 else f"{reaction}_{name}"
                while wanted != name and (wanted in taken or wanted in self.parameters):
                    wanted += "_"
                renamed[name], self.parameters[wanted] = wanted, value
            with naming(f"reaction {reaction}"):
                formulas[reaction] = self.formula(law, renamed)
        return formulas

    def _declared(self) -> dict[str, Formula]:
        declared: dict[str, Formula] = {**self.parameters, **self.sizes, **self.counts}
        for name, each in self.species.items():
            if each.isSetInitialAmount():
                declared[name] = apply("/", float(each.getInitialAmount()), each.getCompartment())
            else:
                declared[name] = float(each.getInitialConcentration())
        return declared

    def fixed(self, formula: Formula, what: str) -> float:
        self._require_defined(formula)
        if names_in(formula) & self.changing:
            raise UnsupportedModelError(f"the model has {what} that changes")
        return float(evaluate(formula, self.at_start))


def _species(element: Any, reading: _Reading) -> Species:
    name, compartment = element.getId(), element.getCompartment()
    initial = reading.at_start[name]
    if name in reading.assignments:
        initial = initial if 0 <= initial < math.inf else 0.0
    elif math.isnan(initial):
        needed = upstream([(names_in(each), [key]) for key, each in reading.definitions.items()], [name])
        unset = [
            key
            for key, each in reading.definitions.items()
            if key in needed and math.isnan(reading.at_start[key])
        ]
        raise StentorError(f"{unset[0]} has no value; give it one")
    is_ruled = name in reading.assignments or name in reading.rates
    boundary = (element.getBoundaryCondition() or element.getConstant()) and not is_ruled
    return Species(
        name, initial, element.getName(), boundary, reading.fixed(compartment, "a volume"), compartment
    )


def _sides(reaction: Any, reading: _Reading) -> tuple[Side, Side]:
    sides: dict[int, dict[str, float]] = {-1: {}, 1: {}}
    for sign, reference in _references(reaction):
        name = reference.getSpecies()
        if reference.isSetStoichiometryMath():
            count = reading.fixed(reading.formula(reference.getStoichiometryMath()), "a stoichiometry")
        else:
            count = reading.fixed(reference.getId() or _stoichiometry(reference), "a stoichiometry")
        if name in reading.species:
            factor = reading.species[name].getConversionFactor() or reading.model.getConversionFactor()
            count *= reading.fixed(factor or 1.0, "a conversion factor")
        members = sides[sign if count >= 0 else -sign]
        members[name] = members.get(name, 0.0) + abs(count)
    return tuple(sides[-1].items()), tuple(sides[1].items())


def _reaction(element: Any, reading: _Reading, numbers: dict[str, float]) -> Reaction:
    """Many files call every reaction reversible, so its law must also go negative somewhere."""
    (reactants, products), law = (
        _sides(element, reading),
        substituted(reading.laws[element.getId()], numbers),
    )
    is_reversible = element.getReversible() and can_run_backward(
        law, dict(reactants), dict(products), reading.at_start
    )
    return Reaction(element.getId(), reactants, products, law=law, law_is_reversible=is_reversible)


def _rules(reading: _Reading) -> list[Rule]:
    """A parameter that is first worked out from constants alone goes on following them."""
    follows = {
        name: formula
        for name, formula in reading.initial_assignments.items()
        if name in reading.parameters and name not in reading.rates
        if names_in(formula) and names_in(formula).isdisjoint(reading.changing)
    }
    rules = [Rule(name, formula) for name, formula in (follows | reading.assignments).items()]
    rules += [Rule(name, formula, is_rate=True) for name, formula in reading.rates.items()]
    read = set().union(*map(names_in, [*reading.laws.values(), *(each.formula for each in rules)]))
    return rules + [Rule(name, law) for name, law in reading.laws.items() if name in read]


def read(text: str) -> Network:
    document = parse(text)
    _refuse_other_dynamics(document)
    model = document.getModel()
    reading = _Reading(model)
    species = tuple(_species(each, reading) for each in reading.species.values())
    numbers = {
        name: reading.at_start[name]
        for name in (*reading.sizes, *reading.counts)
        if name not in reading.changing
    }
    reactions = tuple(_reaction(each, reading, numbers) for each in model.getListOfReactions())
    rules = tuple(
        Rule(each.variable, substituted(each.formula, numbers), each.is_rate)
        for each in _rules(reading)
        if each.variable not in numbers
    )
    assigned = {each.variable for each in rules if not each.is_rate}
    used = set(reading.rates).union(
        *(each.reads for each in reactions), *(names_in(each.formula) for each in rules)
    )
    parameters = tuple(
        Parameter(name, reading.at_start[name])
        for name in (*reading.parameters, *(name for name in reading.sizes if name not in numbers))
        if name not in assigned and (name in used or not math.isnan(reading.at_start[name]))
    )
    # Antimony gives that id to a model that has no name.
    name = model.getName() or model.getId().removeprefix("__main") or "network"
    return recognised(Network(species, reactions, name, units_of(model), parameters=parameters, rules=rules))
