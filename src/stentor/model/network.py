"""A model with any kinetics. Immutable, and the same whether evolved, typed or imported."""

import html
import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from stentor.errors import StentorError, unknown
from stentor.model.formula import TIME, Formula, names_in, parts_of
from stentor.model.graphs import causes_in, reached
from stentor.model.parameters import constants_of, formulas_of, in_order, named, recomputed, reconciled
from stentor.model.parts import Parameter, Reaction, Rule, Species, Step
from stentor.model.units import Units

MOST_SPECIES = 1000
MOST_REACTIONS = 10_000


@dataclass(frozen=True)
class Network:
    """Decay and inflow are reactions like any other. `genome` is JSON that the chemistry layer writes.

    Where a rate constant has been changed and its formula no longer gives it, the number wins: the parameter
    behind it follows if it can, and is forgotten if not. `with_parameters` goes the other way.
    """

    species: tuple[Species, ...]
    reactions: tuple[Reaction, ...]
    name: str = "network"
    units: Units = field(default_factory=Units)
    genome: str = field(default="", repr=False)
    parameters: tuple[Parameter, ...] = ()
    rules: tuple[Rule, ...] = ()

    def __post_init__(self) -> None:
        require_within_limits(len(self.species), len(self.reactions))
        observables = [
            each.variable for each in self.rules if not each.is_rate and each.variable not in self._indices
        ]
        names = [*self.ids, *(each.id for each in self.parameters), *observables]
        for kind, ids in (
            ("species", self.ids),
            ("reactions", [each.id for each in self.reactions]),
            ("rules", [each.variable for each in self.rules]),
            ("species, parameters or rules", names),
        ):
            for name, count in Counter(ids).items():
                if count > 1:
                    raise StentorError(f"{count} {kind} have the id '{name}'; give each its own")
        for reaction in self.reactions:
            for name in reaction.species:
                self.index(name)
        for each in self.species:
            if each.initial < 0 and each.id not in self.rate_rules:
                raise StentorError(
                    f"the initial concentration of {each.id} is negative ({each.initial}); give zero or more"
                )
        volumes = {(each.compartment, each.volume) for each in self.species}
        if len(volumes) > len(dict(volumes)):
            raise StentorError(
                "species of one compartment have different volumes; name a compartment for each"
            )
        if undefined := self._named_in_formulas().difference(names, [TIME]):
            raise StentorError(f"the model uses '{min(undefined)}' and never defines it")
        if self.parameters or self.rules:
            reactions, parameters = reconciled(self.reactions, self.parameters, self.rules)
            object.__setattr__(self, "reactions", reactions)
            object.__setattr__(self, "parameters", parameters)

    def _named_in_formulas(self) -> set[Any]:
        named = {each.variable for each in self.rules}
        return named.union(*map(names_in, formulas_of(self.reactions, self.rules)))

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(species.id for species in self.species)

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.ids)}

    def index(self, species: str) -> int:
        if species not in self._indices:
            raise unknown("species", species, self.ids)
        return self._indices[species]

    def require_readable(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._indices and name not in self.assignments and name not in self.rate_rules:
                raise unknown("species", name, self.variables)

    def __getitem__(self, species: str) -> Species:
        return self.species[self.index(species)]

    @cached_property
    def assignments(self) -> dict[str, Formula]:
        """Each comes after those that it reads."""
        return in_order({each.variable: each.formula for each in self.rules if not each.is_rate})

    @cached_property
    def rate_rules(self) -> dict[str, Formula]:
        return {each.variable: each.formula for each in self.rules if each.is_rate}

    @cached_property
    def constants(self) -> dict[str, float]:
        """The parameters that never change, and what is assigned from them alone."""
        values = constants_of(self.parameters, self.rules)
        return {name: value for name, value in values.items() if name not in self._indices}

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """All that can be read over time: the species, and then whatever else has a rule and changes."""
        ruled = (each.variable for each in self.rules if each.variable not in self.constants)
        return tuple(dict.fromkeys((*self.ids, *ruled)))

    @cached_property
    def reacting(self) -> frozenset[str]:
        """The species that reactions can change."""
        ruled = {each.variable for each in self.rules}
        return frozenset(each.id for each in self.species if not (each.boundary or each.id in ruled))

    @cached_property
    def laws(self) -> tuple[Reaction, ...]:
        """The reactions that are not mass action."""
        return tuple(each for each in self.reactions if each.law is not None)

    @cached_property
    def reads_time(self) -> bool:
        return any(TIME in names_in(each) for each in formulas_of(self.laws, self.rules))

    @property
    def is_set_by_species(self) -> bool:
        """Whether the species' levels are its whole state, so that it can be started anew from them."""
        if self.reads_time or any(each.initial < 0 for each in self.species):
            return False
        return self._indices.keys() >= self.rate_rules.keys()

    @cached_property
    def is_mass_action(self) -> bool:
        """Whether its steps are all that moves it. It may still have observables."""
        return not (self.laws or self.rate_rules) and self.assignments.keys().isdisjoint(self.ids)

    def with_parameters(self, values: Mapping[str, float]) -> Self:
        """The same network with these values, in every law and rate constant that uses them."""
        given = {each.id: each.value for each in self.parameters}
        for name in values:
            if name not in given:
                raise unknown("parameter", name, given)
        parameters = tuple(Parameter(name, float(value)) for name, value in (given | dict(values)).items())
        reactions = recomputed(self.reactions, constants_of(parameters, self.rules))
        return replace(self, reactions=reactions, parameters=parameters, genome="")

    def behind(self, formulas: Iterable[Formula]) -> set[Any]:
        """All that these formulas read, directly or through assignments."""
        return reached(self._read_by_assignments, set().union(*map(names_in, formulas)))

    @cached_property
    def _read_by_assignments(self) -> dict[str, set[Any]]:
        return {name: names_in(formula) for name, formula in self.assignments.items()}

    @cached_property
    def adjustable(self) -> tuple[str, ...]:
        """The parameters that a fit may scale: those in use that are not zero, and not in an exponent."""
        formulas = list(formulas_of(self.reactions, self.rules))
        parts = (part for formula in formulas for part in parts_of(formula) if isinstance(part, tuple))
        exponents = self.behind(part[2] for part in parts if part[0] == "^")
        free = self.behind(formulas).difference(exponents, self.rate_rules)
        return tuple(each.id for each in self.parameters if each.id in free and each.value)

    @property
    def shares_parameters(self) -> bool:
        """Whether any parameter is in more than one formula."""
        uses = Counter(name for each in formulas_of(self.reactions, ()) for name in self.behind([each]))
        return any(uses[each.id] > 1 for each in self.parameters)

    def with_named_rates(self) -> Self:
        """With a parameter for each rate constant that has none."""
        reactions, added = named(self.reactions, {*self.variables, *self.constants})
        return replace(self, reactions=reactions, parameters=(*self.parameters, *added))

    def without(self, gone: Reaction, kept: Iterable[str] = ()) -> Self:
        """Less one conversion, and less the species and parameters that only it needed, unless they are `kept`."""
        others = [each for each in self.conversions if each is not gone]
        needed = {*kept, *(each.variable for each in self.rules)}.union(*(each.species for each in others))
        idle = gone.species.difference(needed, self.behind(formulas_of(others, self.rules)))
        reactions = tuple(each for each in self.reactions if each is not gone and not each.species & idle)
        unread = self.behind(formulas_of(self.reactions, ())) - self.behind(
            formulas_of(reactions, self.rules)
        )
        return replace(
            self,
            species=tuple(each for each in self.species if each.id not in idle),
            reactions=reactions,
            parameters=tuple(each for each in self.parameters if each.id in needed or each.id not in unread),
            # An imported rule with a reaction's id stands for its flux.
            rules=tuple(Rule(gone.id, 0.0) if each.variable == gone.id else each for each in self.rules),
            genome="",
        )

    @cached_property
    def conversions(self) -> tuple[Reaction, ...]:
        """The reactions that are neither decay nor inflow: what 'size' counts."""
        return tuple(each for each in self.reactions if not (each.is_decay or each.is_inflow))

    @property
    def steps(self) -> tuple[Step, ...]:
        """Every one-way step that can fire, decay and inflow included."""
        return tuple(step for reaction in self.reactions for step in reaction.steps if step.rate)

    def left_after(self, step: Step) -> dict[str, float]:
        """What a step's factors become. Catalysts and boundary species are among them, as they were."""
        changes = {name: change for name, change in step.changes if name in self.reacting}
        return {name: step.factors.count(name) + changes.get(name, 0.0) for name in (*step.factors, *changes)}

    @property
    def size_in_words(self) -> str:
        count = len(self.conversions)
        reactions = "1 reaction" if count == 1 else f"{count} reactions"
        if self.is_mass_action:
            return f"{reactions} ({len(self.steps)} one-way steps, with decay and inflow)"
        return f"{reactions} (laws beyond mass action: {len(self.laws)}; rules: {len(self.rules)})"

    @cached_property
    def _causes(self) -> dict[str, set[Any]]:
        links = [(each.reads, self.reacting.intersection(dict(each.changes))) for each in self.reactions]
        links += [(names_in(each.formula), frozenset([each.variable])) for each in self.rules]
        return causes_in(links)

    def upstream_of(self, outputs: Collection[str]) -> set[Any]:
        """The outputs, and every name that can change them."""
        return reached(self._causes, outputs)

    def acting_on(self, outputs: Collection[str]) -> list[str]:
        """The species among those."""
        acting = self.upstream_of(outputs)
        return [name for name in self.ids if name in acting]

    def with_reactions(self, reactions: tuple[Reaction, ...]) -> Self:
        return replace(self, reactions=reactions, genome="")

    def as_shown(self, reactions: Iterable[Reaction], ports: Collection[str]) -> list[Reaction]:
        """With effective rates, and ∅ for each boundary species that is not one of a task's ports."""
        levels = {each.id: each.initial for each in self.species if each.boundary and each.id not in ports}
        return [each.effective(levels) for each in reactions]

    def __str__(self) -> str:
        # Only an evolved network knows its ports. In any other, a boundary species may be an input.
        try:
            ports = json.loads(self.genome)["ports"]
        except ValueError, KeyError, TypeError:
            ports = self.ids
        shown = self.as_shown(self.reactions, ports)
        width = max((len(each.equation()) for each in shown), default=0)
        lines = [f"{each.equation():<{width}}   {each.kinetics}" for each in shown]
        lines += map(str, self.rules)
        if self.laws or self.rules:
            lines += [f"{each.id} = {each.value:.4g}" for each in self.parameters]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        size = f"{len(self.species)} species, {self.size_in_words}"
        return f"<b>{html.escape(self.name)}</b>: {size}<pre>{html.escape(str(self))}</pre>"


def require_within_limits(species: int, reactions: int) -> None:
    if species > MOST_SPECIES or reactions > MOST_REACTIONS:
        size = f"{species:,} species" if species > MOST_SPECIES else f"{reactions:,} reactions"
        raise StentorError(
            f"the model has {size}; the limit is {MOST_SPECIES:,} species and {MOST_REACTIONS:,} reactions"
        )
