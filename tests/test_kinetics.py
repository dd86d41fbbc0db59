"""Laws beyond mass action, rules, held levels and units, against closed forms and libroadrunner."""

import math
import os
import signal
import threading
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import libsbml
import numpy as np
import pytest
import roadrunner
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.special import lambertw

import stentor
from stentor import Doses, Network, Parameter, Reaction, Rule, Series, Species, Targets, Task, Units, side
from stentor.engine.accurate import Accurate
from stentor.engine.network_tables import tables_of
from stentor.engine.sparsity import sparsity_of
from stentor.errors import TimeLimitError
from stentor.formats import antimony_text, sbml_reader, sbml_writer
from stentor.model.conversion import converted
from stentor.model.formula import OPERATIONS, evaluate
from stentor.tasks.batch import flatten

CASES = Path(os.environ.get("STENTOR_OUTSIDE_DATA") or "absent", "cases", "models")
needs_cases = pytest.mark.skipif(not CASES.exists(), reason="needs STENTOR_OUTSIDE_DATA")

ENZYME = "R: S => P; Vmax*S/(Km + S); Vmax = 2; Km = 0.5; S = 3"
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
    np.testing.assert_allclose(found.to_array(), wanted, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("suffix", [".xml", ".ant", ".json"])
def test_a_model_with_laws_survives_a_round_trip_with_its_names(model, tmp_path, suffix):
    network = replace(model(MIXED), units=Units("nM", "min", "fL"))
    stentor.save(network, tmp_path / f"model{suffix}")
    assert stentor.load(tmp_path / f"model{suffix}") == network
    for sbml in (sbml_writer.write(network), antimony_text.as_sbml(antimony_text.write(network))):
        plain = sbml_reader.read(sbml)
        assert (plain.constants, plain.units) == (network.constants, network.units)
        wanted = stentor.simulate(network, points=5).to_array()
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


@pytest.mark.parametrize("extra", ["", "; at (time > 99): P = 0"], ids=["ours", "libroadrunner"])
def test_a_level_is_held_from_its_time_until_its_release(tmp_path, extra):
    (tmp_path / "decay.ant").write_text("S => P; S; S = 10" + extra)
    found = stentor.simulate(tmp_path / "decay.ant", 4, 5, levels={"S": [(1, 2)]}, releases={"S": [3]})
    assert found.S.values == pytest.approx([10, 10 / math.e, 2, 2, 2 / math.e], rel=1e-6)
    assert float(found.P[-1]) == pytest.approx(10 - 10 / math.e + 4 + 2 - 2 / math.e, rel=1e-6)


def test_a_level_in_one_series_leaves_the_others_free(model):
    times = np.array([1.0, 10.0])
    series = [
        Series("bolus", 10, {"I": Doses(0, 1)}, targets={"O": Targets(times, 1 - np.exp(-times))}),
        Series("held", 10, levels={"I": Doses(0, 0.1)}, targets={"O": Targets(times, 0.1 * times)}),
    ]
    task = Task("mixed", ["I"], ["O"], series, general_checks=[])
    assert stentor.score(model("I => O; I"), task).skill == pytest.approx(1, abs=1e-9)
    assert stentor.refine(model("I => O; 3*I"), task, restarts=0).network.reactions[
        0
    ].forward == pytest.approx(1, rel=1e-3)


def test_a_dose_fires_an_event_and_events_do_not_leak_between_series(tmp_path):
    (tmp_path / "event.ant").write_text("species M = 0; S => ; S; at (S > 1): M = M + 1")
    found = stentor.simulate(tmp_path / "event.ant", 6, 7, boluses={"S": [(1, 3), (1.5, 1), (4, 3)]})
    assert found.M.values.tolist() == [0, 0, 1, 1, 1, 2, 2]
    (tmp_path / "clock.ant").write_text("species M = 0; S => ; S; at (time > 3), t0 = false: M = M + 1")
    series = Series("", 8, {"S": Doses(5, 1)}, targets={"M": Targets([2, 4, 8], [0, 1, 1])})
    task = Task("twice", ["S"], ["M"], [series, series], general_checks=[])
    assert stentor.score(tmp_path / "clock.ant", task).error == 0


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
    with pytest.raises(stentor.UnsupportedModelError, match="read time"):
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


def test_an_edited_export_keeps_its_unit_of_volume(model, tmp_path):
    for number, (units, size) in enumerate([(Units("nM", "min", "fL"), 1), (Units("nM", "min"), 2)]):
        network = replace(model(f"compartment c = {size}; species X in c; => X; k; k = 100"), units=units)
        (path := tmp_path / f"{number}.xml").write_text(
            sbml_writer.write(network).replace('value="100"', 'value="101"')
        )
        assert (stentor.load(path).units, stentor.load(path).constants) == (units, {"k": 101})


def test_libroadrunner_is_as_accurate_in_other_units(tmp_path):
    path = tmp_path / "molar.ant"
    path.write_text("unit substance = mole; unit volume = litre; S => P; S; at (time > 1e6): P = 0")
    times = np.array([1.0, 5.0])
    series = Series("", 5, {"S": Doses(0, 1)}, targets={"P": Targets(times, 1 - np.exp(-times))})
    task = Task("pM", ["S"], ["P"], [series], general_checks=[], units=Units("pM"))
    assert stentor.score(path, task).skill == pytest.approx(1, abs=1e-8)


def test_an_observable_can_be_fitted_and_follows_the_fit(model):
    times = np.linspace(0, 3, 7)
    task = Task("flux", [], ["flux"], [Series("", 3, targets={"flux": Targets(times, np.exp(-times))})])
    refined = stentor.refine(model("A => B; k*A; flux := k*A; k = 3; A = 1"), task, restarts=0)
    assert (refined.network.constants["k"], refined.score.skill) == pytest.approx((1, 1), rel=1e-3)


def test_libroadrunner_gives_an_exported_reversible_step_its_noise(model):
    runner = roadrunner.RoadRunner(sbml_writer.write(model("A -> B; A - B; A = 20")))
    runner.setIntegrator("gillespie")
    runner.integrator.seed, runner.integrator.variable_step_size = 1, False
    assert np.var(runner.simulate(0, 4000, 2001, ["A"])) == pytest.approx(5, rel=0.15)


def test_an_export_is_volume_times_constant_times_levels_under_the_users_names(model):
    network = model("compartment c = 2; species A in c, B in c; R: A -> B; c*(on*A - off*B); on = 3; off = 5")
    sbml = sbml_writer.write(network)
    document = libsbml.readSBMLFromString(sbml)
    laws = [each.getKineticLaw().getFormula() for each in document.getModel().getListOfReactions()]
    assert laws == ["c * on * A", "c * off * B"]
    assert sbml_reader.read(sbml).reactions == network.reactions


def test_a_parameter_and_the_rate_constants_that_use_it_stay_in_step(model):
    network = model("R: A => B; 2*own*A; S: B => C; both*B; T: C => ; both*C; own = 1; both = 4")
    assert [each.forward for each in network.with_parameters({"both": 7}).reactions] == [2, 7, 7]
    tripled = network.with_reactions(
        tuple(replace(each, forward=3 * each.forward) for each in network.reactions)
    )
    assert tripled.constants == {"own": 3}
    assert [each.forward for each in sbml_reader.read(sbml_writer.write(tripled)).reactions] == [6, 12, 12]


def enzyme_task(level=1.0, pace=1.0, units=None):
    times = np.linspace(0.25, 3, 12)
    left = 0.5 * lambertw(6 * np.exp(6 - 4 * times)).real
    series = Series("", 3 * pace, targets={"S": Targets(pace * times, level * left)})
    return Task("enzyme", [], ["S"], [series], units=units or Units())


def test_refining_recovers_the_parameters_of_a_law_in_the_models_own_units(model):
    guess = replace(model(ENZYME).with_parameters({"Vmax": 0.3, "Km": 4}), units=Units("µM", "min"))
    fitted = stentor.refine(guess, enzyme_task(1000, 60, Units("nM", "s")), restarts=2).network
    assert fitted.constants == pytest.approx({"Vmax": 2, "Km": 0.5}, rel=1e-3)
    assert (fitted.reactions, fitted.species, fitted.units) == (guess.reactions, guess.species, guess.units)


def test_a_fit_turns_to_implicit_steps_for_a_stiff_model(model):
    stiff = model("bind: E + S -> C; 1e6*E*S - 5e5*C; cut: C => E + P; k*C; k = 300; E = 0.002; S = 3")
    keep = {"E + S -> C": 1e6}
    fitted = stentor.refine(stiff, enzyme_task(), keep=keep, restarts=0).network
    assert fitted.constants["k"] == pytest.approx(1000, rel=0.01)


def test_explaining_prunes_an_idle_law_and_shows_the_other(model):
    found = stentor.explain(model(ENZYME + "; idle: P => Q; w*P/(1 + P); w = 1"), enzyme_task())
    assert [each.id for each in found.evidence.core.reactions] == ["R"]
    assert found.evidence.core.constants == pytest.approx({"Vmax": 2, "Km": 0.5}, rel=0.01)
    assert found.evidence.core_importance.law.tolist() == ["Vmax*S/(Km + S)"]


@given(
    st.sampled_from(["M", "nM", "fM", "nmol/mL"]),
    st.sampled_from(["ms", "h", "d", "week"]),
    st.sampled_from([1.0, 1.6]),
)
def test_other_units_give_the_same_skill_and_verdict(concentration, unit_of_time, speed):
    law = ("/", ("*", 2 * speed, "S"), ("+", 0.5, "S"))
    usual, other = Units("µM", "min"), Units(concentration, unit_of_time)
    network = Network((Species("S", 3),), (Reaction("R", side("S"), (), law=law),), units=usual)
    task = enzyme_task(usual.factor_to(other, "concentration"), usual.factor_to(other, "time"), other)
    wanted = stentor.score(network, enzyme_task(units=usual))
    for found in (
        stentor.score(network, task),
        stentor.score(converted(network, other), enzyme_task(units=usual)),
    ):
        assert found.skill == pytest.approx(wanted.skill, abs=1e-5)
        assert found.verdict.passed == wanted.verdict.passed == (speed == 1)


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


def test_an_archive_with_no_one_model_is_refused(tmp_path, refused):
    with zipfile.ZipFile(tmp_path / "two.omex", "w") as archive:
        entries = "".join(f'<content location="{name}.xml" format="specifications/sbml"/>' for name in "ab")
        archive.writestr("manifest.xml", f"<omexManifest>{entries}</omexManifest>")
    (tmp_path / "text.omex").write_text("not a zip file")
    assert "holds a.xml, b.xml" in refused("simulate", "two.omex")
    assert "COMBINE archive" in refused("simulate", "text.omex")


@needs_cases
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("empty-list.xml", 2),
        ("no-stoichiometry.xml", 2),
        *((name, 1 / math.e) for name in ("ode.ant", "comp_only_submodels.xml", "model.omex")),
    ],
)
def test_files_as_other_tools_write_them(name, wanted):
    assert float(stentor.simulate(CASES / name, 1, 2).to_array()[0, -1]) == pytest.approx(wanted)


@needs_cases
def test_units_as_other_tools_write_them():
    assert stentor.load(CASES / "via_copasi.xml").units == Units("nM", "min")
    assert stentor.load(CASES / "edited_units.xml").units == Units("µM", "min")
    counts = stentor.simulate(CASES / "nanomolar-cell.xml", points=2, stochastic=True, runs=2000).M[:, 0]
    assert float(counts.mean()) == pytest.approx(60.22, abs=0.05)
    fitted = stentor.refine(CASES / "uM-seconds.xml", CASES / "uM-minutes.csv").network
    assert (fitted.reactions[0].forward, fitted.units.time) == (pytest.approx(0.005, rel=1e-3), "s")


def test_species_called_run_and_run__are_both_kept(model):
    found = stentor.simulate(model("run => run_; run; run = 100"), stochastic=True)
    assert (found.run__ + found.run_ == 100).all()


@pytest.mark.parametrize("name", ["volume", "length", "area", "substance", "extent", "time_unit", "__main"])
def test_a_name_that_antimony_reserves_can_be_saved(name):
    network = Network((Species(name, 1.0),), (Reaction("R", side(name), (), 1.0),), name, Units("nM", "s"))
    (species,) = sbml_reader.read(antimony_text.as_sbml(antimony_text.write(network))).species
    assert (species.name, species.initial) == (name, 1.0)
