"""Species that only they themselves can make, such as a population that breeds.

However low such a species falls, what is left decides what grows back, so a solver may not round it away.
"""

from stentor.model.formula import Formula, names_in
from stentor.model.graphs import causes_in, reached
from stentor.model.network import Network


def _is_proportional(formula: Formula, name: str) -> bool:
    if not isinstance(formula, tuple):
        return formula == name
    operation, *arguments = formula
    if operation == "*":
        return any(_is_proportional(each, name) for each in arguments)
    if operation in ("+", "-"):
        return all(_is_proportional(each, name) for each in arguments)
    return operation == "/" and _is_proportional(arguments[0], name)


def self_made(network: Network) -> set[str]:
    made, made_by_others = set(), set()
    for step in network.steps:
        gained = {name for name, change in step.changes if change > 0}
        made |= gained
        made_by_others |= gained.difference(step.factors)
    for reaction in network.laws:
        made |= {name for name, change in reaction.changes if change > 0}
        made_by_others |= {
            name for name, _ in reaction.changes if not _is_proportional(reaction.law or 0.0, name)
        }
    ruled = {name for name, formula in network.rate_rules.items() if _is_proportional(formula, name)}
    return (made - made_by_others) & network.reacting | ruled


def able_to_regrow(network: Network) -> set[str]:
    """Those that help to make more of themselves, directly or by way of others. A law may run either way."""
    links = [
        (set(step.factors), {name for name, change in step.changes if change > 0}) for step in network.steps
    ]
    links += [(set(each.reads), set(dict(each.changes))) for each in network.laws]
    links = [(makers, made & network.reacting) for makers, made in links]
    makers_of = causes_in([*links, *((names_in(each.formula), {each.variable}) for each in network.rules)])
    return {name for name in network.reacting if name in reached(makers_of, makers_of.get(name, ()))}
