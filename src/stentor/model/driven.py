"""Parameters that a task gives as inputs, such as the rates that it disturbs."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from stentor.errors import StentorError
from stentor.model.formula import Formula, apply, evaluate, names_in
from stentor.model.network import Network
from stentor.model.parameters import formulas_of
from stentor.model.parts import Reaction, Species, side


def _catalysed(reaction: Reaction, network: Network, driven: Collection[str]) -> Reaction:
    """For a one-way reaction. Where its rate is not simply proportional to the driven parameters, it gets a law."""
    formula = reaction.forward_formula
    if formula is None or network.behind([formula]).isdisjoint(driven):
        return reaction
    factors: Iterable[Formula] = (
        formula[1:] if isinstance(formula, tuple) and formula[0] == "*" else [formula]
    )
    catalysts = [each for each in factors if isinstance(each, str) and each in driven]
    rest = apply("*", 1.0, 1.0, *(each for each in factors if each not in catalysts))
    if not network.behind([rest]).isdisjoint(driven):
        return reaction.as_law()
    own_factors = reaction.forward_factors
    return replace(
        reaction,
        reactants=reaction.reactants + side(*catalysts),
        products=reaction.products + side(*catalysts),
        forward=float(evaluate(rest, network.constants)),
        forward_formula=rest if names_in(rest) else None,
        forward_factors=None if own_factors is None else (*own_factors, *catalysts),
    )


def with_inputs_as_species(network: Network, inputs: Collection[str]) -> Network:
    """Each such parameter becomes a boundary species with its id, so that it can be held at a level."""
    driven = {each.id: each.value for each in network.parameters if each.id in inputs}
    driven = {name: value for name, value in driven.items() if name not in network.rate_rules}
    if not driven:
        return network
    read = network.behind(formulas_of(network.reactions, network.rules))
    for name, value in driven.items():
        # Reading a file drops each term whose value is zero, and the parameter's part in it.
        if value <= 0:
            raise StentorError(
                f"{name} is an input, so give it a value above zero in the model; the task's levels replace that"
            )
        if name not in read:
            raise StentorError(f"{name} is an input, but no rate or rule of the model depends on it")
    reactions = []
    for reaction in network.reactions:
        if reaction.law is not None or network.behind(formulas_of([reaction], ())).isdisjoint(driven):
            reactions.append(reaction)
        elif reaction.quantum or (reaction.reverse_formula is not None and not reaction.reverse):
            reactions.append(reaction.as_law())
        else:
            reactions += [_catalysed(each, network, driven) for each in reaction.one_way("_back")]
    home = next(iter(network.species), Species(""))
    species = [
        Species(name, value, "", True, home.volume, home.compartment) for name, value in driven.items()
    ]
    return replace(
        network,
        species=(*network.species, *species),
        reactions=tuple(reactions),
        parameters=tuple(each for each in network.parameters if each.id not in driven),
        genome="",
    )
