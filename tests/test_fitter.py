"""The steps of a fit, and the reactions that it sheds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

import stentor
from stentor import Doses, Series, Targets, Task
from stentor.chemistry.catalog import chemistry_for
from stentor.chemistry.given import settings_to_start_from, starting_genome
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import Effort
from stentor.search.bounded_step import bounded_step
from stentor.search.least_squares import Budget, Refinement
from stentor.search.loss import Loss
from stentor.search.shedding import without_idle_reactions


def linear_problem(seed, count):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((3 * count, count)), rng.standard_normal(3 * count), rng


def step_for(jacobian, residuals, least, most):
    return bounded_step(jacobian.T @ jacobian, np.zeros(len(least)), residuals @ jacobian, least, most)


@given(st.integers(0, 1000), st.integers(1, 40))
def test_a_step_that_meets_one_bound_is_the_one_that_scipy_finds(seed, count):
    jacobian, residuals, _ = linear_problem(seed, count)
    least, most = np.full(count, -100.0), np.full(count, 100.0)
    most[0] = abs(np.linalg.lstsq(jacobian, -residuals)[0][0]) / 2
    least[0] = -most[0]
    best = lsq_linear(jacobian, -residuals, (least, most), method="bvls").x
    assert step_for(jacobian, residuals, least, most) == pytest.approx(best, abs=1e-8)


@given(st.integers(0, 1000), st.integers(1, 40))
def test_a_step_stays_within_any_bounds(seed, count):
    jacobian, residuals, rng = linear_problem(seed, count)
    least, most = np.sort(rng.choice([-0.1, -0.01, 0.0, 0.01, 0.1], (2, count)), axis=0)
    step = step_for(jacobian, residuals, least, most)
    assert ((least <= step) & (step <= most)).all()


@pytest.mark.parametrize(("spared", "kept"), [(0, 2), (3, 3)])
def test_a_fit_sheds_a_reaction_that_only_harms_unless_it_is_spared(model, spared, kept):
    times = np.linspace(0.01, 5, 500)
    noise = np.resize([0.01, -0.01], len(times))  # No smooth curve can fit any of it.
    wanted = Targets(times, np.exp(-times) - np.exp(-2 * times) + noise)
    task = Task("a pulse", ("S",), ("O",), [Series("", 5, {"S": Doses([0.0], 1.0)}, targets={"O": wanted})])
    network = model("S => O; 1.2*S; O => ; 1.5*O; S + O => 2 S; 0.3*S*O")
    settings = settings_to_start_from(network, task, {"initial": {"S": 0.0, "O": 0.0}})
    start = starting_genome(network, chemistry_for(task, settings))
    fit = Refinement(start, Loss(task, task.example, Evaluator(), Effort(1e-4)), Budget()).run(30)
    lighter = without_idle_reactions(fit, spared)
    assert lighter.structure.reactions == start.structure.reactions[:kept]
    assert stentor.score(lighter.network(), task).error < 1.5e-4
