"""Verdicts on networks whose behaviour is known."""

from dataclasses import replace

import judge
import known
import numpy as np
import pytest
from following import FOLLOW, FOLLOWS, failures

import stentor
from stentor import Check, Doses, Series, Targets, Task
from stentor.chemistry.given import candidate_for
from stentor.engine.evaluator import Evaluator
from stentor.engine.exam import Exam, final_exam
from stentor.engine.fast import Effort
from stentor.formats import sbml_writer
from stentor.search.attack import Attacker, Lesson
from stentor.search.loss import Loss
from stentor.tasks.checks import Outcome
from stentor.tasks.general_checks import stays_bounded
from stentor.tasks.task import Purpose


@pytest.mark.parametrize(
    ("task", "text", "cause"),
    [
        ("oscillator", known.BRUSSELATOR, ""),
        ("oscillator", known.BRUSSELATOR + "; O => O + Waste; O", ""),
        ("oscillator", known.BRUSSELATOR + "; O => O + W; O; W + O => W; 1e-5*W*O", "runs away"),
        ("oscillator", known.BRUSSELATOR.replace("9*O", "5.9*O"), "a kick of 30%"),
        ("oscillator", known.LOTKA_VOLTERRA, "a kick of 30%: the relative change in amplitude"),
        ("switch", known.SCHLOEGL, ""),
        ("switch", known.SCHLOEGL + "=> X; 1; X + O => X; 1e-6*X*O", "runs away"),
        ("switch", known.SCHLOEGL + "Reset => Reset + W; Reset; W + O => W; 0.5*W*O", "six cycles"),
        (
            "switch",
            known.SCHLOEGL + "=> X; 1; X + O => O; X*O; X + O => X; 1e-7*X*O",
            "runs away, in either state",
        ),
        ("switch", known.ACCUMULATOR, "a kick in each state"),
        ("logic", known.XOR, "leaky inputs"),
    ],
)
def test_verdicts_on_textbook_networks_agree_with_libroadrunner(model, task, text, cause):
    network = model(text)
    found = failures(network, task)
    assert cause in found
    assert bool(found) == bool(cause) == bool(judge.faults_of(task, sbml_writer.write(network)))


def test_a_memory_in_the_leftover_input_is_no_switch(model):
    assert "washout" in failures(model(known.MEMORY_IN_THE_INPUT), "switch")


def test_two_cues_asks_about_each_cue_apart(model):
    """B always draws a response, but not together with A, and whatever has happened before."""
    found = failures(
        model("B => O; 7*B; O => ; 5*O; A + B => ; 200*A*B; A => ; 5*A; C => ; 10*C"), "two-cues"
    )
    assert "naive_B" in found and "B_lost" in found


def test_a_lead_is_measured_in_each_phase_apart():
    """A draws e⁻¹ in one phase and e⁻³ in the next, and B nothing."""
    phase = stentor.Phase([{"A": 0}, {"B": 0}], output=[1, 0])
    schedule = stentor.Schedule("O", 1, 1, 0.2, quiet=False)
    protocol = schedule.protocol([stentor.Group("g", [phase], repeat=2)], np.random.default_rng(0))
    task = Task(
        "t", ["A", "B"], ["O"], protocol, checks=[Check("c", holds=[stentor.Lead(0.1)])], general_checks=[]
    )
    readings = task.example.samples.target * np.repeat([np.exp(-1), np.exp(-3)], 6)
    (measure,) = task.checks[0].measures(Outcome(task.example, readings[:, None], lambda: 1.0))
    assert measure.value[:, 0] == pytest.approx([np.exp(-1), np.exp(-3)])


def test_a_switch_must_be_settable_from_the_very_start(model):
    guarded = known.SCHLOEGL + "G + O => G; 50*G*O; G => ; 4*G; G = 20"
    assert "from the very start" in failures(model(guarded), "switch")


def test_a_given_period_is_part_of_the_test(model):
    period = 7.1569 / 3  # The Brusselator's at a = 1 and b = 3, and this one runs three times as fast.
    assert failures(model(known.BRUSSELATOR), "oscillator", period=period) == ""
    assert "distance from a period" in failures(model(known.BRUSSELATOR), "oscillator", period=1.05 * period)


def test_a_model_beyond_mass_action_faces_the_same_test(tmp_path):
    hill = "=> O; 5*(1.0016*O^4/(0.5^4 + O^4) + Set); O => ; 4.71*O + 40*Reset*O; Set => ; 4*Set; Reset => ; 4*Reset"
    for text, passes in ((hill, True), (hill.replace("^4", ""), False)):
        (tmp_path / "hill.ant").write_text(text)
        assert stentor.score(tmp_path / "hill.ant", "switch", protocols=2).verdict.passed is passes


def test_no_built_in_task_loses_a_check_that_it_asks_for():
    assert [task.name for task in stentor.list_tasks() if task.test.left_out] == []


def test_hard_cases_alone_pass_no_useless_network(model):
    assert "the output with no probe" in failures(
        model("=> O; 50; O => ; 10*O; A + B + C => ; A*B*C"), "blocking"
    )
    groups = [stentor.Group(name, probe="I", response=wanted) for name, wanted in (("a", 0), ("b", 1))]
    protocol = stentor.Schedule("O", 1, 1, 0.2).protocol(groups, np.random.default_rng(0))
    task = Task("deaf", ["I"], ["O"], protocol, checks=[Check("it learns", holds="b > 3 * a")])
    found = failures(model("I => ; I; O => ; O"), task)
    assert ("it learns" in found, "the usual protocols" in found) == (True, True)


def test_no_search_sees_the_verdicts_cases():
    task = stentor.get_task("pavlov")
    owner, check = task.test.checks[2]
    exams = (final_exam(task), Exam(task, Purpose.ATTACKING), Exam(task, Purpose.TRAINING))
    firsts = {exam.case(owner, check, number)[0].duration for exam in exams for number in range(50)}
    assert len(firsts) == 150


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FOLLOWS, ""),
        ("$I + F => $I + F + O; 2*I*F; O => ; 2*O; F => ; 0.01*F; F = 1.08", "a later onset"),
        (FOLLOWS + "; $I => $I + W; 0.01*I; W + O => W; W*O", "a longer run"),
        (FOLLOWS + "; => W; 1; W + O => W; 1e-9*W*O", "no species runs away"),
        ("$I => $I + O; I; O => ; 2*O", "the usual protocols"),
    ],
)
def test_a_task_with_no_test_of_its_own_gets_the_general_one(model, text, cause):
    found = failures(model(text), FOLLOW)
    assert cause in found
    assert bool(found) == bool(cause)


def test_general_checks_that_would_contradict_a_task_are_left_out_with_the_reason(model):
    times = np.linspace(1, 10, 10)
    ramp = Task("ramp", [], ["O"], [Series("ramp", 10, targets={"O": Targets(times, times)})])
    assert [each.split(",")[0] for each in ramp.test.left_out] == ["later onset", "longer run", "bounded"]
    assert "still be rising" in str(ramp)
    assert failures(model("=> O; 1"), ramp) == ""
    total = [
        Series("total", 10, levels={"I": Doses(0, size)}, targets={"O": Targets(10, 10 * size)})
        for size in (1, 2)
    ]
    assert failures(model("$I => $I + O; I"), Task("total", ["I"], ["O"], total)) == ""
    assert stentor.score(model(FOLLOWS), replace(FOLLOW, general_checks=[])).verdict is None


@pytest.mark.parametrize("unit", [1e-10, 100])
def test_a_checks_verdict_does_not_depend_on_the_unit(model, tmp_path, unit):
    lines = f"""levels = [{{ species = "I", at = 5, value = {unit} }}]
        targets = [{{ species = "O", at = [1, 4, 6, 9], value = [{unit}, {unit}, {2 * unit}, {unit}] }}]"""
    path = tmp_path / "peak.toml"
    path.write_text(
        f'inputs = ["I"]\noutputs = ["O"]\nduration = 10\n[[conditions]]\n{lines}\n[[checks]]\n{lines}'
    )
    findings = stentor.score(model(f"species $I, O; O = {unit}"), path).verdict.findings
    assert [each.value for each in findings] == pytest.approx([-1 / 3] * 2)


def test_a_check_with_nearly_flat_targets_measures_against_the_tasks_spread(model):
    def flat(rng):
        size = rng.uniform(0.99, 1.01)
        return [Series("flat", 10, levels={"I": Doses(0, size)}, targets={"O": Targets([8, 10], size)})]

    task = replace(FOLLOW, checks=[Check("flat", flat)], general_checks=[])
    assert [bool(failures(model(FOLLOWS.replace("2*I", f"{k}*I")), task)) for k in (1.92, 1.3)] == [
        False,
        True,
    ]


def test_a_lead_is_wanted_between_each_output_and_the_next():
    phase = stentor.Phase([{"A": 0}, {"B": 0}, {"D": 0}], output=[1, 0.5, 0])
    schedule = stentor.Schedule("O", 1, 1, 0.2, quiet=False)
    protocol = schedule.protocol([stentor.Group("g", [phase])], np.random.default_rng(0))
    batch = Task("t", ["A", "B", "D"], ["O"], protocol).example
    (measure,) = stentor.Lead(0.1)(Outcome(batch, 1.0 * (batch.samples.target != 0.5)[:, None], lambda: 1.0))
    assert measure.value[:, 0] == pytest.approx([-1, 1])


def test_a_case_with_no_scored_phase_can_still_be_trained_on():
    def protocol(rng):
        phase = stentor.Phase([{"A": 0}, {"B": 0}], int(rng.integers(2)), [1, 0])
        return stentor.Schedule("O", 1, 1, 0.2).protocol([stentor.Group("g", [phase])], rng)

    check = Check("c", protocol, [stentor.Lead(0.1), stentor.SkillAtLeast()])
    task = Task("t", ["A", "B"], ["O"], protocol, checks=[check], general_checks=[])
    inert = candidate_for(stentor.Network(tuple(map(stentor.Species, "ABO")), ()), task)
    plain = Loss(task, task.example, Evaluator(), Effort(1e-3))
    added = [
        Attacker(task, 0, Evaluator()).taught(plain, [Lesson(0, case)])(inert) - plain(inert)
        for case in range(8)
    ]
    assert min(added) == pytest.approx(0) and max(added) > 0.1


ANY_C_WILL_DO = """
A => a; 20*A; B => b; 20*B; C => ; 20*C; a => ; 8*a; b => ; 8*b; O => ; 20*O
U + a + C => W + a + C; 6*U*a*C; Y + C => F + C; 100*Y*C; H + b + A + F => V + b + A + F; 6*H*b*A*F
A + W => A + W + O; 17*A*W; B + V => B + V + O; 17*B*V; U = 1; Y = 1; H = 1
"""


@pytest.mark.parametrize(
    ("added", "runs_away"),
    [
        ("Z = 5; => Z; 0.001; Z + O => Z; 0.001*Z*O", True),
        ("Y2 = 1; Y2 => Z; 0.001*Y2; Z + O => Z; 0.001*Z*O", False),
    ],
)
def test_second_order_needs_a_cue_that_predicts_and_tells_slow_filling_from_growth(model, added, runs_away):
    failed = failures(model(ANY_C_WILL_DO + added), "second-order")
    assert "sham" in failed
    assert ("runs away" in failed) == runs_away


def test_a_run_to_find_growth_outlasts_a_dose_that_comes_after_the_last_reading(model):
    series = Series("", 400, levels={"I": Doses(300, 2)}, targets={"O": Targets([5, 10], 0)})
    late = Task("late", ["I"], ["O"], [series], general_checks=[])
    task = replace(late, checks=[stays_bounded("bounded", [series], late.example, "O", 0)])
    assert not stentor.score(model("I => I + O; I"), task).verdict.passed
