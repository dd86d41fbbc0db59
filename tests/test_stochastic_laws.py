"""Stochastic runs with laws, reservoirs and held levels."""

import math

import numpy as np
import pytest

import stentor


def test_a_reservoir_of_under_one_molecule_keeps_its_level(model):
    network = model("species $B = 0.01; B => B + O; 100*B; O => ; O")
    counts = stentor.simulate(network, 20, 2, stochastic=True, runs=2000, volume=30).O.values[:, -1]
    assert (counts.mean(), counts.var()) == pytest.approx((30, 30), rel=0.1)


def test_a_stochastic_level_is_held_and_released(model):
    doses = {"levels": {"S": [(1, 50)]}, "releases": {"S": [3]}}
    found = stentor.simulate(model("S => P; S; S = 100"), 4, 5, stochastic=True, runs=2000, **doses)
    assert found.S.mean("run").values == pytest.approx([100, 100 / math.e, 50, 50, 50 / math.e], rel=0.02)


def test_a_hill_propensity_gives_the_exact_stationary_distribution(model):
    network = model("=> X; 20/(1 + (X/5)^2); X => ; X; twice := 2*X")
    weights = np.cumprod([1, *(20 / (1 + (n / 5) ** 2) / (n + 1) for n in range(40))])
    found = stentor.simulate(network, 10, 2, stochastic=True, runs=20_000)
    shares = np.bincount(found.X.values[:, -1], minlength=41) / 20_000
    assert shares == pytest.approx(weights / weights.sum(), abs=0.01)
    assert (found.twice == 2 * found.X).all()


def test_a_reversible_law_fires_both_ways_and_a_negative_one_is_refused(model):
    counts = stentor.simulate(
        model("A -> B; (A - B)/(1 + A + B); A = 20"), 200, 2, stochastic=True, runs=4000
    ).A
    assert (counts[:, -1].mean(), counts[:, -1].var()) == pytest.approx((10, 5), rel=0.08)
    with pytest.raises(stentor.SolverError, match="reaction R goes negative"):
        stentor.simulate(model("R: A => B; (A - B)/(1 + A); B = 5; A = 1"), stochastic=True)
    with pytest.raises(stentor.UnsupportedModelError, match="smoothly with time"):
        stentor.simulate(model("=> A; time"), stochastic=True)


@pytest.mark.parametrize(
    "text",
    [
        "-> X; 100*(1 - X^2/(25 + X^2)); X => ; X",
        "X -> ; 10*X*(1 - y)/(1 + X); y = 0.9; X = 20",
        "$S -> X; S*(1 - X/(5 + X)); S = 9",
    ],
)
def test_a_law_that_is_never_negative_has_the_same_noise_with_either_arrow(model, text):
    first, second = (
        stentor.simulate(model(each), stochastic=True, runs=20) for each in (text, text.replace("->", "=>"))
    )
    assert first.equals(second)


def test_species_called_run_and_run__are_both_kept(model):
    found = stentor.simulate(model("run => run_; run; run = 100"), stochastic=True)
    assert (found.run__ + found.run_ == 100).all()


def test_a_law_that_is_switched_on_for_a_while_makes_a_poisson_number_in_that_while(model):
    pulsed = model("on := piecewise(1, time > 2 && time < 2.5, 0); => A; 20*on")
    counts = stentor.simulate(pulsed, 6, 7, stochastic=True, runs=4000).A
    assert not counts.sel(time=2).any()
    assert (counts.sel(time=6) == counts.sel(time=3)).all()
    assert [counts.sel(time=6).mean(), counts.sel(time=6).var()] == pytest.approx([10, 10], rel=0.06)
