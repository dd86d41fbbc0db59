"""Changing one thing about a network, and measuring what that does to its behaviour."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stentor.engine.evaluator import Evaluator
from stentor.engine.scoring import score_readings
from stentor.errors import SolverError
from stentor.explanation.analyses.roles import roles_of
from stentor.model.network import Network
from stentor.model.notation import written
from stentor.model.parts import Reaction, side
from stentor.simulation.courses import Course, courses, shown_series
from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch
from stentor.tasks.task import Purpose, Task

TOLERANCE = 1e-4
"""For analyses, whose figures are shown to three digits."""

EXTRA_DECAY, EXTRA_INFLOW = 100.0, 5.0
"""At the paper's step of 0.01 and its target of 1. They scale with a task's own."""

_RUNAWAY = 1000
"""An error that grows by this factor says only that the output has run away, so it is left blank."""


def _with(network: Network, added: Reaction) -> Network:
    while added.id in {each.id for each in network.reactions}:
        added = replace(added, id=added.id + "_")
    return network.with_reactions((*network.reactions, added))


def with_decay(network: Network, species: str, rate: float) -> Network:
    """The network with this much more first-order decay of one species."""
    return _with(
        network, Reaction(f"extra_decay_{species}", side(species), (), rate * network[species].volume)
    )


def with_inflow(network: Network, species: str, rate: float) -> Network:
    """The network with this much more inflow of one species, in concentration per time."""
    return _with(
        network, Reaction(f"extra_inflow_{species}", (), side(species), rate * network[species].volume)
    )


def pushed(network: Network, task: Task, species: str) -> dict[str, Network]:
    pace = 0.01 / task.fixed_step
    return {
        "more decay": with_decay(network, species, EXTRA_DECAY * pace),
        "more inflow": with_inflow(network, species, EXTRA_INFLOW * pace * task.example.typical_level),
    }


def skill_lost(before: float, after: Floats) -> Floats:
    """No more can be lost than there was, however far a broken network runs away."""
    return np.fmin(before - after, max(before, 0.0))


def trial(networks: Sequence[Network], task: Task, batch: Batch, evaluator: Evaluator) -> pd.DataFrame:
    """For each network: its skill or error, and its mean output where the target is high and where it is low.

    A network that cannot be solved has blanks.
    """
    samples = batch.samples
    high = samples.target > np.average(samples.target, weights=samples.weight)
    low = ~high & (samples.weight > 0)
    steady = batch.denoised()

    def one(network: Network) -> tuple[float, ...]:
        try:
            readings = evaluator.at(TOLERANCE).readings(network, batch)
        except SolverError:
            return (np.nan,) * 3
        observed = batch.observed(readings)
        means = (float(observed[chosen].mean()) if chosen.any() else np.nan for chosen in (high, low))
        return score_readings(readings, task, steady).skill_or_error, *means

    return pd.DataFrame(
        evaluator.map(one, networks),
        columns=["skill_or_error", "output_when_high", "output_when_low"],
        dtype=float,
    )


def manipulations(network: Network, task: Task, evaluator: Evaluator) -> pd.DataFrame:
    """The paper's Figure 13 for every species. The first row is the untouched network."""
    variants = {("", "none"): network}
    for species in network.species:
        if species.id in network.reacting:
            variants |= {(species.id, how): each for how, each in pushed(network, task, species.id).items()}
    table = trial(
        list(variants.values()), task, task.batch(8 if task.parts else 32, Purpose.ANALYSIS), evaluator
    )
    return pd.concat([pd.DataFrame(list(variants), columns=["species", "manipulation"]), table], axis=1)


def importance(network: Network, task: Task, evaluator: Evaluator) -> pd.DataFrame:
    """How much worse the network does without each reaction, with nothing refitted."""
    conversions = network.conversions
    batch = task.batch(8 if task.parts else 32, Purpose.ANALYSIS)
    lacking = [
        network.with_reactions(tuple(each for each in network.reactions if each is not gone))
        for gone in conversions
    ]
    results = trial([network, *lacking], task, batch, evaluator).skill_or_error.to_numpy()
    if score_readings(batch.samples.target, task, batch).skill is None:
        worse = results[1:] - results[0]
        worse[worse > _RUNAWAY * max(results[0], batch.typical_level**2)] = np.nan
    else:
        worse = skill_lost(results[0], results[1:])
    conversions = tuple(network.as_shown(conversions, task.ports))
    table = pd.DataFrame(
        {
            "reaction": [each.id for each in conversions],
            "equation": [each.equation() for each in conversions],
            "forward": [each.forward if each.law is None else np.nan for each in conversions],
            "reverse": [each.reverse if each.law is None else np.nan for each in conversions],
            "importance": worse,
        }
    )
    if network.laws:
        table.insert(
            2, "law", ["" if each.law is None else written(each.law, digits=4) for each in conversions]
        )
    return table


def pushed_courses(
    network: Network, task: Task, species: Sequence[str], evaluator: Evaluator
) -> list[Course]:
    """More decay where a response is wanted, and more inflow where it is not."""
    shown = shown_series(task)[:2]
    roles = roles_of(task)
    if roles and not task.observed:
        by_wanted = {
            any(each.is_high for each in answers): series for series, answers in reversed(roles.lives)
        }
        shown = [(by_wanted[wanted].condition, by_wanted[wanted]) for wanted in (True, False)]
    return [
        course
        for name in species
        for (how, changed), (title, series) in zip(pushed(network, task, name).items(), shown, strict=True)
        for course in courses(evaluator.simulator(changed), [(f"{how} of {name}, {title}", series)])
    ]
