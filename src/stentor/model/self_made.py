"""Species that only they themselves can make, such as a population that breeds.

However low such a species falls, what is left decides what grows back, so a solver may not round it away.
"""

from stentor.model.formula import Formula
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
