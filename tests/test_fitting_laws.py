"""Scoring, fitting and explaining models with laws, in any units."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import ENZYME, TWO_MEMORIES
from scipy.special import lambertw

import stentor
from stentor import Doses, Network, Reaction, Series, Species, Targets, Task, Units, side
from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.memory import find_memory
from stentor.formats import sbml_reader, sbml_writer
from stentor.formats.antimony_text import as_sbml
from stentor.model.conversion import converted
from stentor.model.formula import TIME, evaluate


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


def test_a_fit_sees_a_short_pulse_of_the_models_own_and_leaves_its_times_alone(model):
    pulsed = model(
        "=> X; piecewise(v, time > start && time < start + 0.1, 0); X => ; k*X; v = 3; k = 0.03; start = 40"
    )
    times = np.linspace(45, 100, 12)
    exact = 20 / 0.05 * (np.exp(-0.05 * (times - 40.1)) - np.exp(-0.05 * (times - 40)))
    task = Task(
        "pulse", [], ["X"], [Series("", 100, targets={"X": Targets(times, exact)})], general_checks=[]
    )
    fitted = stentor.refine(pulsed, task, restarts=0).network
    assert fitted.constants == pytest.approx({"v": 20, "k": 0.05, "start": 40}, rel=5e-3)


def test_a_parameter_that_two_reactions_of_mass_action_share_stays_shared(model):
    times = np.linspace(0, 8, 17)
    series = Series("", 8, targets={"B": Targets(times, 0.4 * times * np.exp(-0.4 * times))})
    chain = model("A => B; k*A; B => C; k*B; k = 1.5; A = 1")
    fitted = stentor.refine(chain, Task("chain", [], ["B"], [series], general_checks=[])).network
    assert fitted.constants == pytest.approx({"k": 0.4}, rel=1e-3)


def test_a_law_can_be_typed_as_text():
    law = stentor.formula("Vmax * S^2 / (Km^2 + S^2) - exp(-time)")
    assert evaluate(law, {"Vmax": 3, "S": 2, "Km": 1, TIME: 1}) == pytest.approx(2.4 - np.exp(-1))
    for text in ("Vmax * (S", "", "hill(S)", "(" * 2000 + "S", "-" * 4000 + "S" + "^S" * 400):
        with pytest.raises(stentor.StentorError):
            stentor.Rule("x", stentor.formula(text))


@cache
def in_units(concentration, unit_of_time):
    """All that is said of one learner on one task, with both written in these units."""
    usual, other = Units("µM", "min"), Units(concentration, unit_of_time)
    level, pace = usual.factor_to(other, "concentration"), usual.factor_to(other, "time")
    network = converted(replace(sbml_reader.read(as_sbml(TWO_MEMORIES)), units=usual), other)
    schedule = stentor.Schedule("O", 3 * level, 2 * pace, 0.2 * pace)
    groups = [
        stentor.Group(name, [stentor.Phase({"S": 0, "C": lag * pace}, 8)], "S", response * level)
        for name, lag, response in (("paired", 0.2, 1), ("apart", 1.1, 0))
    ]
    task = Task(
        "pairing", ["S", "C"], ["O"], schedule.protocol(groups, np.random.default_rng(0)), units=other
    )
    scored = stentor.score(network, task)
    memory = find_memory(network, task, Evaluator())
    assay = stentor.assay(network, stimulus="S", control="C", output="O")
    verdicts = [each.passed for each in scored.verdict.findings] + [
        each.verdict for each in assay.tests.values()
    ]
    return [scored.skill, *memory.manipulations.skill_or_error], (
        verdicts,
        memory.long_term,
        memory.short_term,
    )


@settings(max_examples=6)
@given(st.sampled_from(["M", "nM", "fM"]), st.sampled_from(["ms", "h", "d"]))
def test_other_units_give_the_same_test_memory_and_assay(concentration, unit_of_time):
    (skills, verdicts), (usual_skills, usual_verdicts) = (
        in_units(concentration, unit_of_time),
        in_units("µM", "min"),
    )
    assert skills == pytest.approx(usual_skills, rel=0.01, abs=0.01)
    assert verdicts == usual_verdicts
