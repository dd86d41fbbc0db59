"""The Bayesian reading: can a logistic function of the concentrations recover the ideal posterior?"""

from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import expit

from stentor.chemistry.catalog import chemistry_of
from stentor.chemistry.mutation import first_genome, mutate
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine.evaluator import Evaluator
from stentor.engine.simulator import Simulator
from stentor.engine.trajectory import trajectories
from stentor.errors import unknown
from stentor.explanation.analyses.manipulations import TOLERANCE
from stentor.model.network import Network
from stentor.support.arrays import Floats
from stentor.tasks.learning import STEP, WORLDS, Lifetime, Stimulation, as_series
from stentor.tasks.task import Purpose

_FITTING_PAIRS, _TESTING_PAIRS = 100, 15


@dataclass(frozen=True, eq=False)
class BeliefFit:
    """`correlation` pools the time steps of 30 environments that the fit never saw.

    `example` follows one associated environment and its unassociated twin, step by step.
    """

    world: str
    coefficients: pd.Series
    bias: float
    correlation: float
    example: pd.DataFrame


@lru_cache(maxsize=8)
def _environments(world: str, given: Stimulation) -> list[Lifetime]:
    rng = np.random.default_rng([Purpose.ANALYSIS, 0, 2])
    return [
        each for _ in range(_FITTING_PAIRS + _TESTING_PAIRS) for each in WORLDS[world].lifetimes(given, rng)
    ]


def _observe(
    simulator: Simulator, lifetimes: list[Lifetime], bolus: float, stride: int
) -> tuple[Floats, Floats]:
    """Concentrations (environments × steps × species) and the posteriors beside them."""
    steps = np.arange(0, lifetimes[0].length, stride)
    ids = [each.id for each in simulator.species]
    series = [as_series(each, bolus) for each in lifetimes]
    levels = trajectories(simulator.readings, ids, series, (steps + 1) * STEP)
    return levels.transpose(0, 2, 1), np.array([each.belief(steps) for each in lifetimes])


def _logistic_fit(levels: Floats, posterior: Floats) -> tuple[Floats, float]:
    """Unregularised Levenberg–Marquardt. Standardising only conditions the problem; it is undone after."""
    mean, spread = levels.mean(axis=0), levels.std(axis=0)
    varies = spread > 1e-7 * np.abs(mean) + 1e-12
    design = np.column_stack(((levels - mean)[:, varies] / spread[varies], np.ones(len(levels))))

    def jacobian(weights: Floats) -> Floats:
        belief = expit(design @ weights)
        return design * (belief * (1 - belief))[:, None]

    start = np.linalg.lstsq(design, 4 * (posterior - 0.5), rcond=1e-8)[0]
    fitted = least_squares(
        lambda w: expit(design @ w) - posterior, start, jacobian, method="lm", ftol=1e-3, max_nfev=30
    ).x
    weights = np.zeros(levels.shape[1])
    weights[varies] = fitted[:-1] / spread[varies]
    return weights, float(fitted[-1] - weights @ mean)


def fit_beliefs(
    network: Network,
    world: str,
    given: Stimulation | None = None,
    stride: int | None = None,
    evaluator: Evaluator | None = None,
) -> BeliefFit:
    """Fits on 100 + 100 environments, at every `stride`-th step (by default about 100 steps of each)."""
    if world not in WORLDS:
        raise unknown("task with a posterior", world, WORLDS)
    given = given or Stimulation()
    simulator = (evaluator or Evaluator()).at(TOLERANCE).simulator(network)
    lifetimes = _environments(world, given)
    cut = 2 * _FITTING_PAIRS
    # One more than a round number, so that the samples do not keep step with a clock.
    levels, posterior = _observe(simulator, lifetimes, given.bolus, stride or lifetimes[0].length // 100 + 1)
    weights, bias = _logistic_fit(levels[:cut].reshape(-1, len(network.ids)), posterior[:cut].ravel())
    belief = expit(levels[cut:] @ weights + bias).ravel()
    correlation = float(np.corrcoef(belief, posterior[cut:].ravel())[0, 1]) if belief.std() > 1e-12 else 0.0
    levels, posterior = _observe(simulator, lifetimes[cut : cut + 2], given.bolus, 2)
    example = pd.DataFrame(
        {
            "condition": np.repeat(["associated", "unassociated"], posterior.shape[1]),
            "time": np.tile((2 * np.arange(posterior.shape[1]) + 1) * STEP, 2),
            "posterior": posterior.ravel(),
            "belief": expit(levels @ weights + bias).ravel(),
            "output": levels[:, :, network.index("O")].ravel(),
        }
    )
    return BeliefFit(world, pd.Series(weights, network.ids, name="weight"), bias, correlation, example)


def random_network(seed: int, sigma: float = 0.02) -> Network:
    """The paper's control: a first network after 200 mutations, with no selection."""
    genome = first_genome(chemistry_of(ChemistrySettings(), ("S", "C", "O"), ("O",)), Random(seed))
    rng = np.random.default_rng([Purpose.ANALYSIS, seed, 3])
    for _ in range(200):
        genome, _ = mutate(genome, sigma, rng)
    return replace(genome.network(), name=f"random {seed}")
