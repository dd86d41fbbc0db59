"""Readings taken between steps, and functions taken in all lanes at once."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stentor import Doses, Network, Parameter, Rule, Series, Species, Targets, formula
from stentor.engine.accurate import Accurate
from stentor.engine.trajectory import trajectories
from stentor.tasks.batch import flatten

TIMES = np.linspace(0, 20, 2001)


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("speed", [3, 1e7])
def test_a_fast_follower_is_right_between_steps(model, speed, copies):
    """At the higher speed every implicit step ends on the right value, however long it is."""
    network = model(f"x = 0; v = 1; x' = v; v' = -x; y = 0; y' = {speed}*(x^3 - y) + 3*x^2*v")
    found = trajectories(Accurate(network, 1e-7).readings, ["y"], [Series("", 20)] * copies, TIMES)
    np.testing.assert_allclose(found[-1, 0], np.sin(TIMES) ** 3, atol=5e-6)


def test_each_lane_reads_its_own_doses_and_observables_between_steps(model):
    network = model("A => ; 0.5*A; A = 1; half := A/2")
    onsets = np.linspace(1, 19, 19)
    series = [Series("", 20, {"A": Doses(onset, 2)}) for onset in onsets]
    found = trajectories(Accurate(network, 1e-9).readings, ["A", "half"], series, TIMES)
    since = TIMES - onsets[:, None]
    wanted = np.exp(-TIMES / 2) + np.where(since > 0, 2 * np.exp(-since / 2), 0)
    np.testing.assert_allclose(found, np.stack((wanted, wanted / 2), axis=1), rtol=1e-7)


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1e300) | st.floats(0, 30), min_size=3, max_size=20), st.floats(-4, 4))
def test_powers_exponentials_and_logarithms_match_numpy(levels, power):
    rules = {"p": "A^n", "e": "exp(n*A)", "l": "ln(A)"}
    network = Network(
        (Species("A"),),
        (),
        parameters=(Parameter("n", power),),
        rules=tuple(Rule(name, formula(text)) for name, text in rules.items()),
    )
    series = [Series("", 1, start={"A": each}, targets=dict.fromkeys(rules, Targets(0.0))) for each in levels]
    found = Accurate(network).recorded(flatten(series)).reshape(len(levels), 3).T
    with np.errstate(all="ignore"):
        wanted = [np.power(levels, power), np.exp(power * np.array(levels)), np.log(levels)]
    np.testing.assert_allclose(found, wanted, rtol=1e-13, atol=1e-300)


def test_a_pulse_on_a_models_own_clock_is_not_stepped_over(model):
    network = model("t = 0; t' = 1; => A; piecewise(1, t > 13 && t < 13.1, 0)")
    found = trajectories(Accurate(network).readings, ["A"], [Series("", 20)], TIMES)
    assert found[0, 0, -1] == pytest.approx(0.1, rel=1e-4)
