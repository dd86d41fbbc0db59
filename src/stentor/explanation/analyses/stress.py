"""How a network fares away from what it evolved for: other periods, inexact rates, few molecules."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stentor.engine.evaluator import Evaluator, Noise
from stentor.engine.scoring import Score, score
from stentor.errors import StentorError
from stentor.explanation.analyses.manipulations import TOLERANCE, trial
from stentor.model.network import Network
from stentor.tasks.batch import flatten
from stentor.tasks.learning import Observed
from stentor.tasks.task import Purpose, Task


def _row(scored: Score) -> dict[str, float]:
    low, high = scored.interval or (np.nan, np.nan)
    return {"skill_or_error": scored.skill_or_error, "low": low, "high": high}


def skill_by_period(network: Network, observed: Observed, evaluator: Evaluator) -> pd.DataFrame:
    """`tempo` is the time between events as a multiple of the usual. The S–C gap stays as it is."""

    def at(tempo: float) -> dict[str, float]:
        task = observed.at_tempo(tempo)
        batch = task.batch(16 if task.parts else 48, Purpose.ANALYSIS)
        return {"tempo": tempo} | _row(
            score(evaluator.at(TOLERANCE).simulator(network), task, batch.denoised())
        )

    return pd.DataFrame(evaluator.map(at, (0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 5.0)))


def with_rate_errors(network: Network, spread: float, rng: np.random.Generator) -> Network:
    """Every rate constant times its own log-normal factor. With laws or shared parameters, every parameter."""
    if network.laws or network.rules or network.shares_parameters:
        named = network.with_named_rates()
        return named.with_parameters(
            {name: named.constants[name] * rng.lognormal(0, spread) for name in named.adjustable}
        )
    factors = np.exp(spread * rng.standard_normal((len(network.reactions), 2))).tolist()
    pairs = zip(network.reactions, factors, strict=True)
    return network.with_reactions(
        tuple(replace(r, forward=r.forward * a, reverse=r.reverse * b) for r, (a, b) in pairs)
    )


def skill_by_rate_error(network: Network, task: Task, evaluator: Evaluator, draws: int = 20) -> pd.DataFrame:
    """The median and quartiles over random draws of the errors. A draw that cannot be solved counts as the worst."""
    rng = np.random.default_rng([Purpose.ANALYSIS, 0, 4])
    batch = task.batch(4 if task.parts else 16, Purpose.ANALYSIS)
    worst = (
        np.inf if score(evaluator.at(TOLERANCE).simulator(network), task, batch).skill is None else -np.inf
    )
    rows = []
    for percent in (0, 5, 10, 20):
        variants = [with_rate_errors(network, percent / 100, rng) for _ in range(draws if percent else 1)]
        results = trial(variants, task, batch, evaluator).skill_or_error.fillna(worst)
        rows.append((percent, *np.quantile(results, [0.5, 0.25, 0.75], method="nearest")))
    return pd.DataFrame(rows, columns=["percent_error", "skill_or_error", "low", "high"])


def skill_by_molecule_count(network: Network, task: Task, evaluator: Evaluator) -> pd.DataFrame:
    """Exact stochastic runs at growing volumes, for as long as they stay quick. `molecules` is in the largest dose."""
    batch = task.batch(4 if task.parts else 16, Purpose.ANALYSIS)
    copies = 1 if task.is_random else 4
    own = batch.is_written
    protocols = batch.protocol[own] if task.is_random else np.repeat(np.arange(copies), own.sum())
    # The noise takes the place of any kicks.
    series = [replace(each, kicks=None) for each in batch.written] * copies
    batch = flatten(series, batch.ports, protocols, np.tile(batch.part[own], copies))
    dose = batch.largest_dose or max((each.initial for each in network.species), default=0) or 1.0
    amount = dose * next((each.volume for each in network.species if each.id in task.ports), 1.0)
    rows, batch = [], batch.denoised()
    for molecules in (3, 10, 30, 100, 300, 1000, 3000, 10_000):
        noise = Noise(molecules / amount, most_events=2.5e7 / len(batch.series))
        simulator = evaluator.by(noise).simulator(network)
        try:
            rows.append({"molecules": molecules} | _row(score(simulator, task, batch)))
        except StentorError:
            break
    return pd.DataFrame(rows, columns=["molecules", "skill_or_error", "low", "high"])
