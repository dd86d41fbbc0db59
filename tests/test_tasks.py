import numpy as np
import pytest

import stentor
from stentor.engine.scoring import score_readings
from stentor.tasks.task import Purpose

LIMITS = {
    "clocked": (0.25, 0.050),
    "noisy-clocked": (0.25, 0.086),
    "non-clocked": (0.25, 0.032),
    "ab-ba": (0.25, 0.011),
    "two-bit": (1 / 6, 0),
}


@pytest.mark.parametrize("name", LIMITS)
def test_blind_and_ideal_errors_match_their_references(name):
    task = stentor.get_task(name)
    batch = task.batch(3000, Purpose.REPORTING)
    ideal, blind = (
        score_readings(guess, task, batch) for guess in (batch.samples.ideal, batch.samples.blind)
    )
    assert (blind.error, ideal.error) == pytest.approx(LIMITS[name], abs=0.004)
    assert (blind.skill, ideal.skill) == pytest.approx((0, 1), abs=1e-9)


@pytest.mark.parametrize("name", ["noisy-clocked", "non-clocked", "ab-ba"])
def test_the_posterior_is_calibrated(name):
    samples = stentor.get_task(name).batch(4000, Purpose.REPORTING).samples
    for low, high in ((0, 0.3), (0.3, 0.7), (0.7, 1)):
        chosen = (samples.ideal >= low) & (samples.ideal <= high)
        assert samples.target[chosen].mean() == pytest.approx(samples.ideal[chosen].mean(), abs=0.03)


def test_all_weighs_the_five_tasks_equally():
    task = stentor.get_task("all")
    batch = task.batch(20, Purpose.REPORTING)
    found = score_readings(np.full(len(batch.samples.time), 0.3), task, batch)
    assert found.error == pytest.approx(np.mean([part.error for part in found.parts.values()]))


def test_training_choosing_and_reporting_see_different_protocols():
    task = stentor.get_task("ab-ba")
    assert len({task.batch(2, purpose).doses.time.tobytes() for purpose in Purpose}) == len(Purpose)


def test_thinning_keeps_the_weight_and_the_mean_of_a_line():
    batch = stentor.get_task("two-bit").batch(1, Purpose.TRAINING)
    whole, thin = batch.samples, batch.thinned(3.0).samples
    assert len(thin.time) < len(whole.time) / 3
    assert thin.weight @ (thin.time + thin.target) == pytest.approx(
        whole.weight @ (whole.time + whole.target)
    )


def test_the_interval_covers_the_true_skill_about_as_often_as_it_says():
    task, covered = stentor.get_task("noisy-clocked"), 0
    for seed in range(60):
        batch = task.batch(100, Purpose.REPORTING, seed)
        low, high = score_readings((batch.samples.ideal + 0.5) / 2, task, batch).interval
        covered += low <= 0.75 <= high  # Half way to the posterior leaves a quarter of the squared distance.
    assert covered >= 52


def test_a_small_batch_with_nothing_to_score_is_drawn_again():
    def half_are_empty(rng):
        times = [1.0] if rng.random() < 0.5 else []
        return [stentor.Series("", 2, targets={"O": stentor.Targets(times, 1.0)})]

    task = stentor.Task("sparse", ("S",), ("O",), half_are_empty, general_checks=())
    assert all(len(task.batch(1, Purpose.TRAINING, 0, turn).samples.time) == 1 for turn in range(40))
