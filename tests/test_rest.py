"""Resting states, against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stentor
from stentor import Network, Reaction, Species, side


@given(st.floats(-9, 9), st.floats(-9, 3), st.floats(0.1, 10))
def test_binding_rests_at_its_equilibrium_in_any_units(log_pace, log_level, tightness):
    pace, level = 10**log_pace, 10**log_level
    binding = Reaction("R", side("A", "B"), side("C"), pace * tightness / level, pace)
    network = Network((Species("A", 2 * level), Species("B", level), Species("C")), (binding,))
    bound = np.roots([tightness, -3 * tightness - 1, 2 * tightness]).min()
    wanted = {"A": (2 - bound) * level, "B": (1 - bound) * level, "C": bound * level}
    assert stentor.resting_state(network) == pytest.approx(wanted, rel=1e-8, abs=0)


@pytest.mark.parametrize(("start", "rest"), [(1.9999, 1), (2.0001, 3), (50, 3)])
def test_a_switch_rests_on_the_side_where_it_starts_and_never_on_the_ridge(model, start, rest):
    switch = model(f"=> X; 6*X^2 + 6; X => ; X^3 + 11*X; X = {start}")
    assert stentor.resting_state(switch) == pytest.approx({"X": rest}, rel=1e-9)


def test_an_oscillation_that_takes_millions_of_cycles_to_fade_is_solved_for(model):
    spiral = model("species X, Y; X' = (Y - 1) - 1e-8*(X - 1); Y' = (1 - X) - 1e-8*(Y - 1); X = 1.02; Y = 1")
    assert stentor.resting_state(spiral) == pytest.approx({"X": 1, "Y": 1}, rel=1e-9)


def test_a_product_is_given_unless_it_piles_up(model):
    assert stentor.resting_state(model("A => P; A; A = 2")) == pytest.approx({"A": 0, "P": 2}, abs=1e-8)
    assert stentor.resting_state(model("=> A; 3; A => P; 2*A")) == pytest.approx({"A": 1.5})


def test_a_limit_cycle_has_no_rest_even_from_beside_its_steady_state(model):
    brusselator = model("=> X; 1; 2 X + Y => 3 X; X^2*Y; X => Y; 3*X; X => ; X; X = 1.001; Y = 3")
    with pytest.raises(stentor.StentorError, match="oscillates"):
        stentor.resting_state(brusselator)


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("=> A; piecewise(1, time < 100, 5); A => ; A", 5),
        ("=> A; k; A => ; A; k = 1; at time > 100: k = 5", 5),
        (
            "=> A; piecewise(5, time > 5000 && time < 5010, 0) + 4*A^2/(1 + A^2); A => ; A; A = 0.01",
            2 + 3**0.5,
        ),
        ("=> A; piecewise(1, p < 1, 5); A => ; A; p' = 1e-3*(2 - p); p = 0", 5),
        ("species A = 0; A' = -70 - A", -70),
        ("A' = 1 - A; A = 0", 1),
    ],
)
def test_rest_comes_after_all_that_a_model_will_yet_do(tmp_path, text, rest):
    (tmp_path / "model.ant").write_text(text)
    assert stentor.resting_state(tmp_path / "model.ant")["A"] == pytest.approx(rest, rel=1e-5)


@pytest.mark.parametrize(
    "text",
    [
        "X => 2 X; X; X + Y => 2 Y; X*Y; Y => ; Y; X = 1.03; Y = 1",
        "=> A; piecewise(1, time - 1440*floor(time/1440) < 720, 5); A => ; A",
        "=> A; 1",
    ],
)
def test_what_never_settles_has_no_rest(model, text):
    with pytest.raises(stentor.StentorError, match="no resting state"):
        stentor.resting_state(model(text))
