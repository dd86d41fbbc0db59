"""The same network in other units of concentration and time."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from stentor.model.formula import TIME, Formula, apply, substituted
from stentor.model.network import Network
from stentor.model.parts import Parameter, Reaction, Rule
from stentor.model.units import Units


def converted(network: Network, units: Units, levels: Iterable[str] = ()) -> Network:
    """A unit that either side leaves unstated is not converted. `levels` are variables to be taken as concentrations.

    Parameters keep their values and their units, so formulas gain factors. Converting back removes them again.
    """
    per_level, per_time = (network.units.factor_to(units, kind) for kind in ("concentration", "time"))
    if per_level == per_time == 1.0:
        return network
    scaled = {*network.ids, *levels}.difference(network.constants)
    meanings: dict[Any, Formula] = {name: apply("*", 1 / per_level, name) for name in scaled}
    meanings[TIME] = apply("*", 1 / per_time, TIME)

    def rewritten(formula: Formula | None, factor: float) -> Formula | None:
        return None if formula is None else apply("*", factor, substituted(formula, meanings))

    def reaction_of(old: Reaction) -> Reaction:
        ahead, back = (per_level ** (1 - len(step.factors)) / per_time for step in old.steps)
        return replace(
            old,
            forward=old.forward * ahead,
            reverse=old.reverse * back,
            quantum=old.quantum * per_level,
            forward_formula=rewritten(old.forward_formula, ahead),
            reverse_formula=rewritten(old.reverse_formula, back),
            law=rewritten(old.law, per_level / per_time),
        )

    def rule_of(old: Rule) -> Rule:
        factor = (per_level if old.variable in scaled else 1.0) / (per_time if old.is_rate else 1.0)
        return replace(old, formula=apply("*", factor, substituted(old.formula, meanings)))

    own = network.units
    return Network(
        tuple(replace(each, initial=each.initial * per_level) for each in network.species),
        tuple(map(reaction_of, network.reactions)),
        network.name,
        Units(
            own.concentration and (units.concentration or own.concentration),
            own.time and (units.time or own.time),
            own.volume,
        ),
        parameters=tuple(
            Parameter(each.id, each.value * per_level) if each.id in scaled else each
            for each in network.parameters
        ),
        rules=tuple(map(rule_of, network.rules)),
    )
