"""Evolving from a model with any kinetics."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import stentor
from stentor import Series, Targets, Task
from stentor.chemistry.catalog import chemistry_for
from stentor.chemistry.given import starting_genome
from stentor.chemistry.moves import neighbour
from stentor.chemistry.mutation import mutate
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import Effort
from stentor.evolution.plan import plan_run
from stentor.formats import antimony_text, sbml_reader
from stentor.search.loss import Loss

HOST = """
compartment cell = 2; species S in cell, P in cell, X1 in cell
R: S => P; cell*Vmax*S/(Km + S); side: P => X1; cell*B1*P
total := S + P; S = 3; Vmax = 1; Km = 1; B1 = 0.01
"""
TIMES = np.linspace(0.25, 6, 24)


def task_with_a_second_route():
    """The host's enzyme, and P helping S to become P."""

    def slopes(_, levels):
        flux = 0.5 * levels[0] / (0.5 + levels[0]) + 0.6 * levels[0] * levels[1]
        return [-flux, flux - 0.2 * levels[1]]

    exact = solve_ivp(slopes, (0, 6), [3, 0], t_eval=TIMES, rtol=1e-10).y
    targets = {name: Targets(TIMES, levels) for name, levels in zip("SP", exact, strict=True)}
    return Task("route", [], ["S", "P"], [Series("", 6, targets=targets)], general_checks=["skill"])


def host():
    return sbml_reader.read(antimony_text.as_sbml(HOST))


@given(st.integers(0, 10**6))
def test_what_a_search_simulates_is_the_network_that_it_would_deliver(seed):
    task, settings = plan_run(task_with_a_second_route(), {"start": host()})
    genome = starting_genome(host(), chemistry_for(task, settings.chemistry))
    rng = Random(seed)
    for _ in range(3):
        genome = neighbour(mutate(genome, 0.003, np.random.default_rng(seed))[0], rng)
    network = genome.network()
    assert network.reactions[0] == host().reactions[0]
    assert all("total" not in each.species for each in network.reactions)
    loss = Loss(task, task.example, Evaluator(), Effort(1e-5, 30, turns_implicit=True))
    if loss.accurately(genome) < 100 and stentor.simulate(network, 6).to_dataarray().max() < 100:
        assert loss(genome) == pytest.approx(loss.accurately(genome), rel=0.01)


def test_a_search_adds_what_a_fit_alone_lacks_and_can_be_resumed(tmp_path):
    task = task_with_a_second_route()
    stentor.evolve(task, start=host(), evaluations=3000, out=tmp_path / "run", report=False)
    result = stentor.resume(tmp_path / "run", evaluations=12_000, task=task)
    assert result.error < stentor.refine(host(), task).score.error / 30
    assert result.best.reactions[0].law == host().reactions[0].law
    assert {"Vmax", "Km", "B1"} <= result.best.constants.keys()
    assert stentor.load(tmp_path / "run" / "best.xml") == result.best


def test_a_report_draws_an_output_that_is_no_species(tmp_path):
    series = Series("", 6, {"S": stentor.Doses(1, 1)}, targets={"total": Targets(TIMES, 3.0 + (TIMES > 1))})
    result = stentor.evolve(
        Task("sum", ["S"], ["total"], [series]), start=host(), evaluations=600, out=tmp_path / "run"
    )
    drawn = pd.read_csv(tmp_path / "run" / "figures" / "dynamics.csv").query("kind == 'concentration'")
    simulated = stentor.simulate(result.best, 6, boluses={"S": [(1, 1)]})
    assert drawn[drawn.species == "total"].value.iloc[-1] == pytest.approx(
        float(simulated.total[-1]), rel=1e-4
    )
