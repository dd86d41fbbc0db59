"""Laws beyond mass action and rules, solved against closed forms and libroadrunner."""

import math
import signal
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
import roadrunner
from hypothesis import assume, given
from hypothesis import strategies as st
from known import ENZYME
from scipy.linalg import expm
from scipy.special import lambertw

import stentor
from stentor import Network, Parameter, Reaction, Rule, Series, Species, Targets, Task, Units, side
from stentor.engine.accurate import Accurate
from stentor.engine.kernel import walk
from stentor.engine.network_tables import tables_of
from stentor.engine.sparsity import sparsity_of
from stentor.errors import TimeLimitError
from stentor.formats import antimony_text, sbml_reader, sbml_writer
from stentor.model.formula import OPERATIONS, evaluate
from stentor.tasks.batch import flatten

MIXED = """
compartment cell = 2; species A in cell, B in cell, C in cell, Total in cell
make: => A; cell*v*K^n/(K^n + C^n)*(1 + 0.5*sin(time)); swap: A -> B; cell*(A - B/Keq)/(1 + A + B)
use: B => C; cell*k*B; lose: C => ; cell*k*C*w; w' = (A - w)/4; Total := A + B + C; share := C/(1 + Total)
v = 3; K = 0.7; n = 2.5; Keq = 4; k = 0.8; w = -0.2; A = 1
"""


def by_libroadrunner(sbml, names, until, points):
    runner = roadrunner.RoadRunner(sbml)
    runner.integrator.relative_tolerance, runner.integrator.absolute_tolerance = 1e-11, 1e-14
    species = {*runner.model.getFloatingSpeciesIds(), *runner.model.getBoundarySpeciesIds()}
    return np.array(runner.simulate(0, until, points, [f"[{n}]" if n in species else n for n in names])).T


def test_michaelis_menten_follows_its_closed_form(model):
    found = stentor.simulate(model(ENZYME), until=3, points=7)
    assert found.S.values == pytest.approx(
        0.5 * lambertw(6 * np.exp(6 - 4 * found.time.values)).real, rel=1e-7
    )


def test_laws_rules_and_time_agree_with_libroadrunner(model):
    found = stentor.simulate(model(MIXED), until=20, points=21)
    assert set(found) == {"A", "B", "C", "Total", "w", "share"}
    wanted = by_libroadrunner(antimony_text.as_sbml(MIXED), list(found), 20, 21)
    np.testing.assert_allclose(found.to_dataarray(), wanted, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("suffix", [".xml", ".ant", ".json"])
def test_a_model_with_laws_survives_a_round_trip_with_its_names(model, tmp_path, suffix):
    network = replace(model(MIXED), units=Units("nM", "min", "fL"))
    stentor.save(network, tmp_path / f"model{suffix}")
    assert stentor.load(tmp_path / f"model{suffix}") == network
    for sbml in (sbml_writer.write(network), antimony_text.as_sbml(antimony_text.write(network))):
        plain = sbml_reader.read(sbml)
        assert (plain.constants, plain.units) == (network.constants, network.units)
        wanted = stentor.simulate(network, points=5).to_dataarray()
        np.testing.assert_allclose(
            by_libroadrunner(sbml, network.variables, 10, 5), wanted, rtol=1e-6, atol=1e-9
        )


def _applications(inner):
    return st.one_of(
        st.tuples(st.just(name), *[inner] * (each.arguments or 3))
        for name, each in sorted(OPERATIONS.items())
    )


FORMULAS = st.recursive(st.sampled_from(["A", "B", "k", -2.0, 0.5, 3.0]), _applications, max_leaves=6)

LEVELS = {"A": 0.7, "B": 0.31, "k": 1.9}


def with_observable(formula):
    species = (Species("A", LEVELS["A"]), Species("B", LEVELS["B"]))
    return Network(
        species, (), parameters=(Parameter("k", LEVELS["k"]),), rules=(Rule("y", ("+", "A", formula)),)
    )


def is_defined_throughout(formula):
    inside = all(map(is_defined_throughout, formula[1:])) if isinstance(formula, tuple) else True
    return inside and abs(evaluate(formula, LEVELS)) < 1e6


@given(FORMULAS)
def test_any_formula_has_one_value_in_numpy_on_the_tape_and_after_an_export(formula):
    assume(is_defined_throughout(formula))
    network, wanted = with_observable(formula), LEVELS["A"] + evaluate(formula, LEVELS)
    batch = flatten([Series("", 1, targets={"y": Targets(0.0)})])
    for each in (network, sbml_reader.read(sbml_writer.write(network))):
        assert Accurate(each).readings(batch)[0] == pytest.approx(wanted, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    "pull",
    [
        "exp(A) - 1",
        "ln(1 + A)",
        "sin(A)",
        "tanh(A)",
        "arcsin(A)",
        "arctan(A)",
        "1 - cos(A)",
        "A^1.5",
        "2^A - 1",
        "A/(1 + A)",
        "abs(A)",
        "min(A, 5)",
    ],
)
def test_derivatives_are_right_or_a_very_stiff_law_could_not_be_solved(model, pull):
    """A follows the slow B so closely that the pull equals B throughout."""
    network = model(f"A' = 1e9*(B - y); B' = -0.1*B; y := {pull}; A = 0.5; B = 0.5")
    found = stentor.simulate(network, until=10, points=3)
    assert found.y.values[1:] == pytest.approx(0.5 * np.exp([-0.5, -1]), rel=1e-6)


def chain(species):
    rates = 10 ** np.random.default_rng(0).uniform(-1, 6, (species - 1, 2))
    listed = tuple(
        Reaction(f"R{n}", side(f"x{n}"), side(f"x{n + 1}"), *pair) for n, pair in enumerate(rates.tolist())
    )
    return Network(tuple(Species(f"x{n}", 1.0) for n in range(species)), listed), rates


@pytest.mark.parametrize("series", [1, 20])
def test_a_long_stiff_chain_follows_the_matrix_exponential_and_fills_nothing_in(series):
    network, rates = chain(120)
    matrix = np.diag(rates[:, 0], -1) + np.diag(rates[:, 1], 1)
    matrix -= np.diag(matrix.sum(axis=0))
    batch = flatten([Series("", 2, targets=dict.fromkeys(network.ids, Targets(2.0)))] * series)
    found = Accurate(network).readings(batch).reshape(series, -1)
    np.testing.assert_allclose(found[-1], expm(2 * matrix).sum(axis=1), rtol=1e-5, atol=1e-9)
    assert len(sparsity_of(tables_of(network, (), np.float64).wiring).columns) == 3 * 120 - 2


def test_no_model_or_law_compiles_the_kernel_again(model):
    def compiled_after(text):
        network = model(text)
        stentor.simulate(network, until=1)
        stentor.score(network, "clocked", protocols=8)
        return len(walk.signatures)

    start = "S = 0; C = 0; O = 0; S => ; S; C => ; C; O => ; O; "
    first = compiled_after(start + "=> O; S/(1 + S)")
    others = (
        "=> O; exp(-C)*S^2.5",
        "S + C => O; S*C",
        "=> O; piecewise(1, time > 2, 0)",
        "w' = S - w; w = 0",
    )
    assert [compiled_after(start + each) for each in others] == [first] * len(others)


def test_a_brief_pulse_of_the_models_own_is_not_stepped_over(model):
    network = model("phase := time - 100*floor(time/100); => X; piecewise(1, phase > 70 && phase < 70.01, 0)")
    assert float(stentor.simulate(network, until=1000, points=2).X[-1]) == pytest.approx(0.1, rel=1e-6)


@pytest.mark.parametrize("deaths", ["10*X*D", "10*X*D/(1 + 1e-30*D)"])
def test_a_population_grows_back_rightly_from_a_deep_trough(model, deaths):
    """It falls to e⁻⁶⁷ on the way."""
    found = stentor.simulate(model(f"D => ; 0.1*D; X + D => D; {deaths}; X => 2 X; X; X = 1; D = 1"), 100, 2)
    assert float(found.X[-1]) == pytest.approx(math.exp(100 * math.exp(-10)), rel=1e-6)


def test_a_level_that_goes_negative_is_named_and_its_law_is_printed(model):
    network = model("W => ; v; v = 2; W = 5")
    assert str(network) == "W → ∅   rate = 2"
    with pytest.warns(UserWarning, match="W is negative by time 3"):
        stentor.simulate(network, 10, 11)


def test_a_rule_with_no_value_leaves_a_gap_and_cannot_be_scored_or_dosed(model):
    network = model("species share; => A; 1; => B; 3; share := A/(A + B)")
    assert stentor.simulate(network, 2, 3).share.values == pytest.approx([math.nan, 0.25, 0.25], nan_ok=True)
    with pytest.raises(stentor.SolverError, match="share has no value at time 0"):
        stentor.score(
            network, Task("t", [], ["share"], [Series("", 1, targets={"share": Targets([0, 1], [0, 1])})])
        )
    with pytest.raises(stentor.StentorError, match="share is set by a rule"):
        stentor.simulate(network, boluses={"share": [(1, 1)]})


def test_a_long_chain_of_rules_runs_and_a_circle_is_named():
    rules = (Rule("y0", 1.0, is_rate=True), *(Rule(f"y{n + 1}", ("+", f"y{n}", 1.0)) for n in range(1200)))
    network = sbml_reader.read(
        sbml_writer.write(Network((), (), parameters=(Parameter("y0", 0),), rules=rules))
    )
    assert float(stentor.simulate(network, 1, 2).y1200[-1]) == pytest.approx(1201)
    with pytest.raises(stentor.StentorError, match="circle: a → b → a"):
        Network((), (), rules=(Rule("a", "b"), Rule("b", "a"))).assignments  # noqa: B018


def endless():
    """A fast oscillation that is read 300,000 times, about once a cycle."""
    network = Network(
        (),
        (),
        parameters=(Parameter("x", 1), Parameter("y", 0)),
        rules=(Rule("x", "y", True), Rule("y", ("-", "x"), True)),
    )
    batch = flatten([Series("", 1, targets={"x": Targets(np.linspace(0, 2e6, 300_000))})] * 2)
    Accurate(network).readings(flatten([Series("", 1, targets={"x": Targets(1.0)})]))
    return network, batch


def test_a_solve_stops_at_its_deadline_and_on_ctrl_c():
    network, batch = endless()
    with pytest.raises(TimeLimitError):
        Accurate(network, deadline=time.monotonic() + 0.5).readings(batch)
    if threading.current_thread() is threading.main_thread():
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            Accurate(network).readings(batch)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A => B; delay(A, 1)", "has a delay"),
        ("species A, B; A => ; A; 0 = A + B - 1", "has algebraic rules"),
    ],
)
def test_what_libroadrunner_cannot_run_either_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "model.ant").write_text(text)
    with pytest.raises(stentor.UnsupportedModelError, match=cause):
        stentor.simulate(tmp_path / "model.ant")
