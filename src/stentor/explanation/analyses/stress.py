"""How a network fares away from what it evolved for: extinction, other periods, inexact rates, few molecules."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stentor.engine.accurate import Accurate
from stentor.engine.scoring import Score, score
from stentor.engine.stochastic import Stochastic
from stentor.errors import StentorError
from stentor.explanation.analyses.manipulations import TOLERANCE, standing, trial
from stentor.model.network import Network
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.batch import flatten
from stentor.tasks.learning import GAP, STEP, Stimulation, learning_task
from stentor.tasks.series import Doses, Series, Targets
from stentor.tasks.task import Purpose, Task

PAIRINGS, EXTINCTION_TRIALS = 10, 20


def extinction(network: Network, bolus: float = 3.0) -> pd.DataFrame:
    """The response to each S through pairings and then S alone, beside a twin that rests before one probe."""
    starts = 0.5 + np.arange(PAIRINGS + EXTINCTION_TRIALS)
    arms = {
        "S alone after pairing": np.arange(len(starts)),
        "rest after pairing": np.r_[:PAIRINGS, len(starts) - 1],
    }
    series = [
        Series(
            name,
            starts[-1] + 1,
            {"S": Doses(starts[trials], bolus), "C": Doses(starts[:PAIRINGS] + GAP * STEP, bolus)},
            targets={"O": Targets((starts[trials, None] + STEP * np.arange(1, GAP + 1)).ravel() - 1e-9)},
        )
        for name, trials in arms.items()
    ]
    responses = Accurate(network, TOLERANCE).readings(flatten(series)).reshape(-1, GAP).mean(axis=1)
    rows = [(name, trial + 1) for name, trials in arms.items() for trial in trials]
    return pd.DataFrame(rows, columns=["arm", "trial"]).assign(response=responses)


def extinguishes(curve: pd.DataFrame) -> tuple[bool, bool]:
    """Whether S alone takes a tenth off the trained response, and whether it takes a tenth more than rest does."""
    probed, rested = (arm.response.to_numpy() for _, arm in curve.groupby("arm", sort=False))
    trained = probed[PAIRINGS]
    return bool(probed[-1] < 0.9 * trained), bool(probed[-1] < min(trained, rested[-1]) - 0.1 * trained)


def _row(found: Score) -> dict[str, float]:
    low, high = found.interval or (np.nan, np.nan)
    return {"standing": standing(found), "low": low, "high": high}


def skill_by_period(
    network: Network, name: str, given: Stimulation, workers: Workers = SERIAL
) -> pd.DataFrame:
    """`tempo` is the time between events as a multiple of the usual. The S–C gap stays as it is."""

    def at(tempo: float) -> dict[str, float]:
        task = learning_task(name, given.changed(tempo=tempo))
        batch = task.batch(16 if task.parts else 48, Purpose.ANALYSIS)
        return {"tempo": tempo} | _row(score(Accurate(network, TOLERANCE), task, batch.denoised()))

    return pd.DataFrame(workers.map(at, (0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 5.0)))


def with_rate_errors(network: Network, spread: float, rng: np.random.Generator) -> Network:
    """Every rate constant times its own log-normal factor. Where there are laws, every parameter."""
    if network.laws or network.rules:
        named = network.with_named_rates()
        return named.with_parameters(
            {name: named.constants[name] * rng.lognormal(0, spread) for name in named.adjustable}
        )
    factors = np.exp(spread * rng.standard_normal((len(network.reactions), 2))).tolist()
    pairs = zip(network.reactions, factors, strict=True)
    return network.with_reactions(
        tuple(replace(r, forward=r.forward * a, reverse=r.reverse * b) for r, (a, b) in pairs)
    )


def skill_by_rate_error(
    network: Network, task: Task, workers: Workers = SERIAL, draws: int = 20
) -> pd.DataFrame:
    """The median and quartiles over random draws of the errors. A draw that cannot be solved counts as the worst."""
    rng, batch = (
        np.random.default_rng([Purpose.ANALYSIS, 0, 4]),
        task.batch(4 if task.parts else 16, Purpose.ANALYSIS),
    )
    worst = np.inf if score(Accurate(network, TOLERANCE), task, batch).skill is None else -np.inf
    rows = []
    for percent in (0, 5, 10, 20):
        variants = [with_rate_errors(network, percent / 100, rng) for _ in range(draws if percent else 1)]
        standings = trial(variants, task, batch, workers).standing.fillna(worst)
        rows.append((percent, *np.quantile(standings, [0.5, 0.25, 0.75], method="nearest")))
    return pd.DataFrame(rows, columns=["percent_error", "standing", "low", "high"])


def skill_by_molecule_count(network: Network, task: Task, workers: Workers = SERIAL) -> pd.DataFrame:
    """Exact stochastic runs at growing volumes, for as long as they stay quick. `molecules` is in the largest dose."""
    batch = task.batch(4 if task.parts else 16, Purpose.ANALYSIS)
    copies, own = 1 if task.is_random else 4, batch.is_written
    protocols = batch.protocol[own] if task.is_random else np.repeat(np.arange(copies), own.sum())
    # The noise takes the place of any kicks.
    series = [replace(each, kicks=None) for each in batch.written] * copies
    batch = flatten(series, batch.ports, protocols, np.tile(batch.part[own], copies))
    dose = (
        batch.doses.amount.max(initial=0) or max((each.initial for each in network.species), default=0) or 1.0
    )
    amount = dose * next((each.volume for each in network.species if each.id in task.ports), 1.0)
    rows, batch = [], batch.denoised()
    for molecules in (3, 10, 30, 100, 300, 1000, 3000, 10_000):
        simulator = Stochastic(network, molecules / amount, 0, workers, most_events=2.5e7 / len(batch.series))
        try:
            rows.append({"molecules": molecules} | _row(score(simulator, task, batch)))
        except StentorError:
            break
    return pd.DataFrame(rows, columns=["molecules", "standing", "low", "high"])
