"""What fits, pruning and the confirmation of a leader do with hard cases."""

from dataclasses import replace

import numpy as np
import pytest
from following import FOLLOW, FOLLOWS, failures, step

import stentor
from stentor import Check, Doses, Series, Targets, Task, Within
from stentor.chemistry.given import candidate_for
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import Effort
from stentor.search.attack import Attacker
from stentor.search.loss import Loss


def far(rng):
    size = rng.uniform(8, 10)
    return [Series("far", 10, levels={"I": Doses(0, size)}, targets={"O": Targets([8, 10], size)})]


def test_what_breaks_a_model_joins_its_training(model):
    """The saturating step fits the usual doses whether or not it is slow. Only the hard cases ask that it is."""
    saturates = model("$I => $I + O; 2*I; O => ; 1.3*O; 2 O => O; 0.4*O^2")
    noisy = replace(
        FOLLOW,
        protocols=lambda rng: [
            replace(s, levels={"I": Doses(0, 1)}, targets={"O": Targets([0.01, 8], [0, 1])})
            for s in step(rng)
        ],
    )
    tested = replace(noisy, checks=[Check("far larger doses", far, [Within(0.5)])])
    plain = stentor.refine(saturates, replace(noisy, general_checks=[]), restarts=0).network
    assert "far larger doses" in failures(plain, tested)
    refined = stentor.refine(saturates, tested, restarts=0)
    assert (refined.before.verdict.passed, refined.verdict.passed) == (False, True)


def test_pruning_keeps_a_reaction_that_only_the_test_needs(model):
    guarded = model(FOLLOWS + "; => W; 1; W + O => W; 1e-6*W*O; 2 W => W; W^2")
    task = replace(FOLLOW, chemistry={"keep": {"W + O -> W": "free"}})
    equations = [
        {
            each.equation()
            for each in stentor.prune(guarded, replace(task, general_checks=checks)).core.reactions
        }
        for checks in (None, [])
    ]
    assert ["2 W → W" in each for each in equations] == [True, False]


def test_a_narrow_pass_is_confirmed_on_more_cases(model):
    """One case in the last set asks for what the network cannot give."""
    drawn = []

    def cases(rng):
        drawn.append(None)
        wanted = 2.0 if len(drawn) == 3 * 16 + 5 else 1.07
        return [Series("held", 10, levels={"I": Doses(0, 1)}, targets={"O": Targets(10, wanted)})]

    task = replace(FOLLOW, checks=[Check("near", cases, [Within(0.1)], draws=4)], general_checks=[])
    attacker, candidate = Attacker(task, 0, Evaluator()), candidate_for(model(FOLLOWS), task)
    drawn.clear()
    assert attacker.confirm(candidate).shortfall == 0
    assert attacker.confirm_thoroughly(candidate, 0).shortfall > 0


def test_training_gives_up_on_a_network_whose_level_passes_the_ceiling(model):
    """W reaches e¹⁰, about 22,026, and hardly acts on the output."""
    growing = candidate_for(model(FOLLOWS + "; W => 2 W; W; W + O => W; 1e-9*W*O; W = 1"), FOLLOW)
    series = Series("step", 10, levels={"I": Doses(0, 1)}, targets={"O": Targets([0, 10], [0, 1])})
    batch = replace(FOLLOW, protocols=[series]).example
    assert Loss(FOLLOW, batch, Evaluator(), Effort(1e-4, ceiling=21_000))(growing) == np.inf
    assert Loss(FOLLOW, batch, Evaluator(), Effort(1e-4, ceiling=23_000))(growing) < 1e-3


@pytest.mark.parametrize(
    "seeded",
    [
        "$I + O => $I + 2 O; 2*I*O; O => ; O; 2 O => O; O^2; O = 1",
        "$I + O => $I + O + W; 4*I*O; W => O; 5*W; O => ; 2*O; 2 O => O; 2*O^2; O = 1",
    ],
)
def test_a_network_that_grows_back_from_nothing_is_not_confirmed(model, seeded):
    def hold(rng):
        levels = {"I": Doses([0, 1, 60], [1, 0, 1])}
        return [Series("off for long", 100, levels=levels, targets={"O": Targets([59, 100], [0, 1])})]

    task = Task("regrow", ["I"], ["O"], hold, general_checks=["skill"])
    shortfalls = [
        Attacker(task, 0, Evaluator()).confirm(candidate_for(model(text), task)).shortfall
        for text in (seeded, seeded + "; => O; 1e-3")
    ]
    assert shortfalls[0] > 0 == shortfalls[1]


def test_the_drain_spares_species_that_cannot_regrow(model):
    """Drained, the absent catalyst C would go below zero, and W with it, ever faster."""
    network = model(FOLLOWS + "; C => C + W; 100*C; C => ; 1e-9*C; W + O => W; W*O; C = 0; W = 0")
    series = Series("long", 1e4, levels={"I": Doses(0, 1)}, targets={"O": Targets(1e4, 1)})
    batch = replace(FOLLOW, protocols=[series]).example
    assert Evaluator(drain=1e-8).readings(network, batch) == pytest.approx([1], abs=1e-3)
