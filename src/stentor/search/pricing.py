"""Pricing absent reactions: which would help most, once the present values have adjusted to it?"""

from random import Random

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import with_dormant_reactions, with_dormant_sources, with_recruit
from stentor.engine.fast import LANES
from stentor.search.measure import Loss
from stentor.search.refine import Budget, Refinement

_PROBE = 2e-4
"""The rate at which a reaction is tried, as a share of the fastest allowed."""


def with_best_addition(parent: Genome, measure: Loss, budget: Budget, rng: Random, recruits: bool = False) -> Genome | None:
    """Tries a different reaction in each lane, and keeps the one whose linear model promises most."""
    fit = Refinement(parent, measure, budget)
    recruited = with_recruit(parent, rng) if recruits else parent
    widened = (with_dormant_reactions if recruited is parent else with_dormant_sources)(recruited, LANES - 1, rng)
    parent = recruited
    chemistry, count = parent.structure.rules.chemistry, widened.size - parent.size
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
    pull, stiffness = -products[0, 1:], products.diagonal()[1:] + 1e-5 * fit.loss + 1e-300
    best = int(np.argmax(np.maximum(pull, 0) ** 2 / stiffness))
    if pull[best] <= 0:
        return None
    draft = widened.draft()
    rates = list(draft.rates.items())
    rate = probes[best] * float(np.clip(0.3 * pull[best] / stiffness[best], 1, 50))
    draft.rates = dict([*rates[: parent.size], (rates[parent.size + best][0], rate)])
    draft.drop_idle_species()
    return draft.genome()
