"""Pricing absent reactions: which would help most, once the present values have adjusted to it?"""

from random import Random

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import with_dormant_reactions, with_dormant_sources, with_recruit
from stentor.engine.fast import LANES
from stentor.search.least_squares import Refinement
from stentor.support.arrays import Floats

_PROBE = 2e-4
"""The rate at which a reaction is tried, as a share of the fastest allowed."""
_WORTH_A_PAIR = 1.5


def with_best_addition(fit: Refinement[Genome], rng: Random, recruits: bool = False) -> Genome | None:
    """Tries a different reaction in each lane, and keeps the one whose linear model promises most."""
    parent, measure, budget = fit.best, fit.measure, fit.budget
    recruited = with_recruit(parent, rng) if recruits else parent
    widened = (with_dormant_reactions if recruited is parent else with_dormant_sources)(
        recruited, LANES - 1, rng
    )
    parent = recruited
    chemistry = parent.chemistry
    count = widened.size - parent.size
    probes = [_PROBE * chemistry.brisk_rate(each) for each in widened.structure.reactions[parent.size :]]
    if fit.finished or not count or not budget.take((count + 1) * measure.draws):
        return None
    values = np.repeat(widened.values[:, None], count + 1, axis=1)
    values[np.arange(-count, 0), np.arange(1, count + 1)] = probes
    residuals = measure.residuals(widened, values)
    if residuals is None:
        return None
    columns = residuals.astype(float)
    columns[:, 1:] -= columns[:, :1]
    jacobian = fit.jacobian
    curvature = jacobian.T @ jacobian + fit.damping * np.eye(jacobian.shape[1])
    # What is left of each column once the present knobs have done all that they can to cancel it.
    overlap = jacobian.T @ columns
    products = columns.T @ columns - overlap.T @ np.linalg.solve(curvature, overlap)
    pull = -products[0, 1:]
    stiffness = products[1:, 1:] + (1e-5 * fit.loss + 1e-300) * np.eye(count)
    amounts = _most_promising(pull, stiffness)
    if not amounts:
        return None
    draft = widened.draft()
    rates = list(draft.rates.items())
    draft.rates = dict(rates[: parent.size])
    # A cautious part of the step, in the proportions that the linear model asks for.
    scale = min(0.3, 50 / max(amounts.values()))
    for place, amount in amounts.items():
        draft.rates[rates[parent.size + place][0]] = probes[place] * max(1.0, scale * amount)
    draft.drop_idle_species()
    child = Genome.of(draft)
    return child if child.structure.is_allowed else None


def _most_promising(pull: Floats, stiffness: Floats) -> dict[int, float]:
    """The best reaction or, where two help far more together, the best pair; each with its rate in probes."""
    own = stiffness.diagonal()
    alone = np.maximum(pull, 0) ** 2 / own
    with np.errstate(all="ignore"):
        # Row i and column j give the rate of i when it is fitted together with j.
        paired = (np.outer(pull, own) - stiffness * pull) / (np.outer(own, own) - stiffness**2)
        together = np.where((paired > 0) & (paired.T > 0), paired * pull[:, None] + paired.T * pull, 0.0)
    np.fill_diagonal(together, 0.0)
    first, second = np.unravel_index(int(np.nan_to_num(together, posinf=0.0).argmax()), together.shape)
    if together[first, second] > _WORTH_A_PAIR * alone.max():
        return {int(first): float(paired[first, second]), int(second): float(paired[second, first])}
    best = int(alone.argmax())
    return {best: float(pull[best] / own[best])} if pull[best] > 0 else {}
