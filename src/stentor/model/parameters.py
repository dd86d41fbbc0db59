"""Keeping parameters, the rules that follow from them, and rate constants in step."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from stentor.errors import StentorError
from stentor.model.formula import Formula, evaluate, names_in
from stentor.model.parts import Parameter, Reaction, Rule

_DIRECTIONS = ("forward", "reverse")


def in_order(definitions: Mapping[str, Formula]) -> dict[str, Formula]:
    """So that each comes after those that it reads."""
    needs = {name: sorted(names_in(formula) & definitions.keys()) for name, formula in definitions.items()}
    try:
        return {name: definitions[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        circle = " → ".join(error.args[1][:12])
        raise StentorError(f"the model's formulas refer to each other in a circle: {circle}") from None


def formulas_of(reactions: Iterable[Reaction], rules: Iterable[Rule]) -> Iterator[Formula]:
    for each in reactions:
        given = (each.law, each.forward_formula, each.reverse_formula)
        yield from (formula for formula in given if formula is not None)
    yield from (each.formula for each in rules)


def constants_of(parameters: Iterable[Parameter], rules: Sequence[Rule]) -> dict[str, float]:
    changing = {each.variable for each in rules if each.is_rate}
    values = {each.id: each.value for each in parameters if each.id not in changing}
    for name, formula in in_order(
        {each.variable: each.formula for each in rules if not each.is_rate}
    ).items():
        if names_in(formula) <= values.keys():
            values[name] = float(evaluate(formula, values))
    return values


def _named_constants(reaction: Reaction) -> Iterator[tuple[str, float, Formula]]:
    """Each direction whose rate constant has a formula, with both."""
    for direction in _DIRECTIONS:
        if (formula := getattr(reaction, f"{direction}_formula")) is not None:
            yield direction, getattr(reaction, direction), formula


def recomputed(reactions: Iterable[Reaction], constants: Mapping[str, float]) -> tuple[Reaction, ...]:
    """With the rate constants that these values give."""
    updated = []
    for each in reactions:
        rates: dict[str, Any] = {
            direction: float(evaluate(formula, constants)) for direction, _, formula in _named_constants(each)
        }
        updated.append(replace(each, **rates))
    return tuple(updated)


def named(reactions: Iterable[Reaction], taken: set[str]) -> tuple[tuple[Reaction, ...], list[Parameter]]:
    """The reactions with a formula for every rate constant, and the new parameters in those."""
    updated, added = [], []
    for reaction in reactions:
        formulas: dict[str, Any] = {}
        for direction, prefix in zip(_DIRECTIONS, ("k", "kr"), strict=True):
            if (rate := getattr(reaction, direction)) and getattr(reaction, f"{direction}_formula") is None:
                name = f"{prefix}_{reaction.id}"
                while name in taken:
                    name += "_"
                taken.add(name)
                formulas[f"{direction}_formula"] = name
                added.append(Parameter(name, rate))
        updated.append(replace(reaction, **formulas))
    return tuple(updated), added


def reconciled(
    reactions: Sequence[Reaction], parameters: Sequence[Parameter], rules: Sequence[Rule]
) -> tuple[tuple[Reaction, ...], tuple[Parameter, ...]]:
    """Where a rate constant is not what its formula gives, a parameter of its own is scaled to fit.

    Failing that the formula is dropped, and with it any parameter that nothing else reads.
    """
    constants = constants_of(parameters, rules)
    values = {each.id: each.value for each in parameters}
    uses = Counter(name for formula in formulas_of(reactions, rules) for name in names_in(formula))

    def gives(formula: Formula, rate: float, given: Mapping[str, float]) -> bool:
        return math.isclose(evaluate(formula, given), rate, rel_tol=1e-9)

    def can_follow(formula: Formula, rate: float) -> bool:
        own = [name for name in names_in(formula) if uses[name] == 1]
        before = evaluate(formula, constants)
        if len(own) != 1 or own[0] not in values or not before:
            return False
        scaled = float(values[own[0]] * rate / before)
        if not gives(formula, rate, constants | {own[0]: scaled}):
            return False
        values[own[0]] = scaled
        return True

    kept, forgotten = [], set()
    for reaction in reactions:
        dropped: dict[str, Any] = {}
        for direction, rate, formula in _named_constants(reaction):
            if not names_in(formula) <= constants.keys():
                raise StentorError(
                    f"the {direction} formula of reaction {reaction.id} may use only constants"
                )
            if not (gives(formula, rate, constants) or can_follow(formula, rate)):
                dropped[f"{direction}_formula"] = None
                forgotten |= names_in(formula)
        kept.append(replace(reaction, **dropped) if dropped else reaction)
    if forgotten:
        forgotten.difference_update(*map(names_in, formulas_of(kept, rules)))
    return tuple(kept), tuple(
        Parameter(name, value) for name, value in values.items() if name not in forgotten
    )
