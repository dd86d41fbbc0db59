import json

import libsbml
import numpy as np
import pytest
import roadrunner

import stentor
from stentor.chemistry.given import genome_of
from stentor.engine.accurate import Accurate
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import Effort
from stentor.engine.scoring import score, score_readings
from stentor.explanation.analyses.manipulations import trial
from stentor.explanation.analyses.stress import with_rate_errors
from stentor.search.loss import Loss, rate_errors
from stentor.search.merit import joins
from stentor.search.state import Member
from stentor.tasks.task import Purpose


def test_the_default_search_learns_true_association(evolved):
    result, folder = evolved
    stored = json.loads((folder / "result.json").read_text())
    assert result.skill > 0.75
    assert (stored["error"], stored["skill"]) == (result.error, result.skill)
    assert stored["evaluations"] <= 70_000
    assert stentor.score(folder / "best.xml", "non-clocked").skill == result.skill


def test_the_core_and_the_front_are_smaller_networks(evolved):
    result, folder = evolved
    assert stentor.score(folder / "core.xml", "non-clocked").skill > result.skill - 0.06
    assert len(result.core.conversions) <= len(result.best.conversions)
    for size in result.front.reactions:
        assert len(stentor.load(folder / "front" / f"{size}-reactions.xml").conversions) == size


def test_libroadrunner_gives_the_same_error_for_an_exported_winner(evolved):
    result, folder = evolved
    assert libsbml.readSBML(str(folder / "best.xml")).checkConsistency() == 0
    task = stentor.get_task("non-clocked")
    batch, runner, readings = (
        task.batch(5, Purpose.REPORTING),
        roadrunner.RoadRunner(str(folder / "best.xml")),
        [],
    )
    for series in batch.series:
        runner.resetAll()
        due = {name: set(np.round(100 * doses.times)) for name, doses in series.boluses.items()}
        output = []
        for step in range(1000):
            for name in due:
                runner[f"[{name}]"] += 3.0 * (step in due[name])
            runner.oneStep(step / 100, 0.01)
            output.append(runner["[O]"])
        readings += [output[round(100 * time) - 1] for time in series.targets["O"].times]
    assert score_readings(np.array(readings), task, batch).error == pytest.approx(
        score(Accurate(result.best), task, batch).error, abs=1e-4
    )


@pytest.mark.parametrize(
    "settings",
    [{}, {"robust": 0.1}, {"method": "paper"}, {"method": "paper", "spatial": True, "chemistry": "polymer"}],
)
def test_one_seed_gives_one_result_whatever_the_workers(settings):
    budget = 3000 if "method" in settings else 30_000
    one, three = (
        stentor.evolve("two-bit", seed=5, evaluations=budget, workers=workers, **settings)
        for workers in (1, 3)
    )
    assert one.best == three.best
    assert one.run.state.evaluations == three.run.state.evaluations <= budget


@pytest.mark.parametrize("budget", [1, 40, 500])
def test_tiny_budgets_are_kept(budget):
    assert stentor.evolve("clocked", evaluations=budget).run.state.evaluations <= budget


def test_the_papers_champion_is_as_good_as_it_claims():
    result = stentor.evolve("two-bit", method="paper", evaluations=20_000, seed=2)
    assert result.skill > 0.2
    assert result.error <= 1.1 * result.history.loss.iloc[-1] + 0.002
    assert result.run.state.rejected > 0


def test_plain_euler_shows_both_figures():
    result = stentor.evolve("two-bit", method="paper", solver="euler", evaluations=2000)
    assert result.euler_score.error == pytest.approx(result.history.loss.iloc[-1], rel=1e-4)
    assert "Euler" in str(result)


def test_a_target_or_a_lack_of_progress_stops_the_search():
    reached = stentor.evolve("clocked", target_skill=0.9)
    assert (reached.run.stopped_by, reached.skill > 0.9) == ("target skill", True)
    assert stentor.evolve("clocked").run.stopped_by == "no more progress"


def test_a_search_from_an_exported_winner_is_no_worse(evolved):
    result, folder = evolved
    assert (
        stentor.evolve("non-clocked", start=folder / "best.xml", evaluations=4000, seed=9).skill
        > result.skill - 0.02
    )


def test_refinement_recovers_a_spoilt_network_and_keeps_its_reactions(evolved):
    genome = genome_of(evolved[0].core)
    spoilt = genome.with_values(0.6 * genome.values).network()
    refined = stentor.refine(spoilt, "non-clocked", restarts=2)
    assert refined.before.skill < refined.score.skill - 0.1
    assert refined.score.skill > evolved[0].core_score.skill - 0.03
    assert genome_of(refined.network).structure.reactions == genome.structure.reactions


def test_robust_refinement_does_better_under_errors_in_the_rates():
    task, start = stentor.get_task("two-bit"), stentor.evolve("two-bit", evaluations=60_000).best
    plain, robust = (stentor.refine(start, task, robust=spread, restarts=2).network for spread in (0.0, 0.2))
    rng, batch = np.random.default_rng(0), task.batch(1, Purpose.REPORTING)
    skills = [
        trial(
            [with_rate_errors(each, 0.2, rng) for _ in range(400)], task, batch, Evaluator()
        ).skill_or_error.mean()
        for each in (plain, robust)
    ]
    assert skills[1] > skills[0]


def test_a_users_even_windows_are_thinned_with_the_same_weight_and_scattered_readings_are_not():
    def task(times):
        series = stentor.Series(
            "", 2, {"S": stentor.Doses([0], 1)}, targets={"O": stentor.Targets(times, 1.0)}
        )
        return stentor.Task("mine", ("S",), ("O",), [series])

    even, scattered = task(np.linspace(1, 2, 100)), task(np.geomspace(0.01, 2, 100))
    thinned = even.thin(even.example, 3.0).samples
    assert len(thinned.time) < 30
    assert thinned.weight.sum() == pytest.approx(1)
    assert scattered.thin(scattered.example, 3.0) is scattered.example


def test_a_lone_variant_has_the_residuals_that_it_has_beside_others(evolved):
    task, genome = stentor.get_task("two-bit"), genome_of(evolved[0].best)
    errors = rate_errors(0.2, 4, np.random.default_rng(0))
    loss = Loss(task, task.example, Evaluator(), Effort(1e-4, patience=10), errors)
    alone, beside = (loss.residuals(genome, genome.values[:, None].repeat(count, axis=1)) for count in (1, 2))
    np.testing.assert_allclose(alone[:, 0], beside[:, 0], atol=1e-2 * np.abs(beside).max())


def test_a_network_that_stood_its_attack_joins_the_front_beside_a_better_one_that_fails(evolved):
    genome = genome_of(evolved[0].best)
    assert joins([Member(genome, 0.02, shortfall=0.3)], Member(genome, 0.08))
    assert not joins([Member(genome, 0.02)], Member(genome, 0.08))
