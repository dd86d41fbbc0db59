"""Models that nothing has designed or evolved to learn, to set a screen's hits against."""

from dataclasses import replace
from typing import Any

import numpy as np

from stentor.model.formula import TIME, Formula, apply, evaluate
from stentor.model.network import Network
from stentor.model.parts import Reaction, Species, side
from stentor.support.arrays import Floats


def _speeds(network: Network, levels: dict[str, float]) -> Floats:
    """Per time, so that any laws and units can be compared: each reaction's two directions, then each rate rule."""
    values: dict[Any, Any] = {**network.constants, **levels, TIME: 0.0}
    for name, formula in network.assignments.items():
        values[name] = evaluate(formula, values)
    speeds = []
    for each in network.reactions:
        amounts = [
            levels[name] * network[name].volume for name, _ in each.changes if name in network.reacting
        ]
        if each.law is None:
            fluxes = [step.rate * np.prod([values[name] for name in step.factors]) for step in each.steps]
        else:
            fluxes = [evaluate(each.law, values), 0.0]
        speeds += [flux / min(amounts, default=np.inf) for flux in fluxes]
    speeds += [evaluate(formula, values) / levels[name] for name, formula in network.rate_rules.items()]
    return np.abs(np.array(speeds, float))


def shuffled(network: Network, levels: dict[str, float], rng: np.random.Generator) -> Network:
    """The same wiring and laws, with the steps' speeds at these levels dealt out anew.

    Where all levels are 1, that shuffles the rate constants.
    """
    with np.errstate(all="ignore"):
        speeds = _speeds(network, levels)
    runs = np.isfinite(speeds) & (speeds > 0)
    factors = np.ones(len(speeds))
    factors[runs] = rng.permutation(speeds[runs]) / speeds[runs]
    dealt = iter(factors.tolist())

    def faster(law: Formula | None, factor: float) -> Formula | None:
        return None if law is None else apply("*", factor, law)

    reactions = [
        replace(
            each,
            forward=each.forward * forward,
            reverse=each.reverse * reverse,
            law=faster(each.law, forward),
            forward_formula=None,
            reverse_formula=None,
        )
        for each, forward, reverse in zip(network.reactions, dealt, dealt, strict=False)
    ]
    rules = [
        replace(each, formula=apply("*", next(dealt), each.formula)) if each.is_rate else each
        for each in network.rules
    ]
    return replace(network, reactions=tuple(reactions), rules=tuple(rules), genome="")


def random_network(species: int, reactions: int, rng: np.random.Generator) -> Network:
    """Steps of mass action with one or two reactants and products, and rate constants from 0.1 to 10.

    No step makes more molecules than it uses. Every species decays, at 0.01 to 10, and half of them flow in.
    """
    names = [f"X{number + 1}" for number in range(species)]
    listed: list[Reaction] = []
    while len(listed) < reactions:
        used = int(rng.integers(1, 3))
        left, right = (
            sorted(rng.choice(names, count).tolist()) for count in (used, rng.integers(1, used + 1))
        )
        if left != right:
            listed.append(
                Reaction(f"R{len(listed) + 1}", side(*left), side(*right), float(10 ** rng.uniform(-1, 1)))
            )
    for place, name in enumerate(names):
        decay = float(10 ** rng.uniform(-2, 1))
        listed.append(Reaction(f"out_{name}", side(name), (), decay))
        if place % 2 == 0:
            listed.append(Reaction(f"in_{name}", (), side(name), decay))
    return Network(tuple(Species(name, 1.0) for name in names), tuple(listed), "random")
