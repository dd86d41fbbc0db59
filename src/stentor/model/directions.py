"""A law as the difference of what drives it forward and what drives it back."""

from collections import ChainMap
from collections.abc import Iterable
from typing import Any

import numpy as np

from stentor.model.formula import Formula, apply, evaluate


def directions(law: Formula) -> tuple[Formula, Formula]:
    """Two formulas whose difference is the law. The second is 0 unless a minus sign reaches the top.

    A factor such as (1 − P/(S·Keq)) splits too.
    """
    if not isinstance(law, tuple):
        return (0.0, -law) if isinstance(law, float) and law < 0 else (law, 0.0)
    operation, *arguments = law
    if operation == "-":
        return directions(arguments[0])[::-1]
    if operation == "+":
        gains, losses = zip(*map(directions, arguments), strict=True)
        return apply("+", *gains), apply("+", *losses)
    if operation == "/":
        ahead, back = directions(arguments[0])
        return ahead and apply("/", ahead, arguments[1]), back and apply("/", back, arguments[1])
    if operation == "*":
        split = [directions(each) for each in arguments]
        signed = [place for place, (_, back) in enumerate(split) if back]
        if len(signed) == 1:
            before = arguments[: signed[0]]
            after = arguments[signed[0] + 1 :]
            ahead, back = (part and apply("*", *before, part, *after) for part in split[signed[0]])
            return ahead, back
    return law, 0.0


def can_run_backward(
    law: Formula, reactants: Iterable[str], products: Iterable[str], values: dict[Any, Any]
) -> bool:
    """Whether the law is negative at some levels of the reactants and products. A factor such as 1 − Hill never is."""
    ahead, back = directions(law)
    if not back:
        return False
    levels = np.logspace(-15, 15, 16)
    scanned = dict.fromkeys(reactants, levels[:, None]) | dict.fromkeys(products, levels)
    gain, loss = (evaluate(each, ChainMap(scanned, values)) for each in (ahead, back))
    return bool(np.any(loss > (1 + 1e-9) * gain))
