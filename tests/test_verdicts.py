"""Verdicts on networks whose behaviour is known, and what a search, pruning and the commands do with them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import judge
import known
import numpy as np
import pandas as pd
import pytest
from browser import check_page

import stentor
from stentor import Check, Doses, Series, Targets, Task, Within
from stentor.chemistry.given import candidate_for
from stentor.cli import run
from stentor.engine.evaluator import Evaluator
from stentor.engine.exam import Exam, final_exam
from stentor.engine.fast import Effort
from stentor.evolution import run as evolution
from stentor.formats import sbml_writer
from stentor.search.attack import Attacker, Lesson
from stentor.search.loss import Loss
from stentor.tasks.checks import Outcome
from stentor.tasks.general_checks import stays_bounded
from stentor.tasks.task import Purpose
from stentor.tasks.verdict import Verdict

STORED = Path(__file__).parent / "stored" / "version-1"


def failures(network, task, **options):
    verdict = stentor.score(network, task, protocols=4, **options).verdict
    assert verdict.passed == all(each.passed for each in verdict.findings)
    return " ".join(f"{each.check}: {each.what}" for each in verdict.findings if not each.passed)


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


def step(rng):
    size = rng.uniform(0.5, 2)
    return [Series("step", 10, levels={"I": Doses(0, size)}, targets={"O": Targets([6, 8, 10], size)})]


FOLLOW = Task("follow", ["I"], ["O"], step)
FOLLOWS = "$I => $I + O; 2*I; O => ; 2*O"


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


def far(rng):
    size = rng.uniform(8, 10)
    return [Series("far", 10, levels={"I": Doses(0, size)}, targets={"O": Targets([8, 10], size)})]


def test_what_breaks_a_model_joins_its_training(model):
    """The saturating step fits the usual doses whether or not it is slow. Only the hard cases ask that it is."""
    saturates = model("$I => $I + O; 2*I; O => ; 1.3*O; 2 O => O; 0.4*O^2")
    noisy = replace(
        FOLLOW,
        protocols=lambda rng: [
            replace(s, levels={"I": Doses(0, 1)}, targets={"O": Targets([0.01, 8], [0, 1])})
            for s in step(rng)
        ],
    )
    tested = replace(noisy, checks=[Check("far larger doses", far, [Within(0.5)])])
    plain = stentor.refine(saturates, replace(noisy, general_checks=[]), restarts=0).network
    assert "far larger doses" in failures(plain, tested)
    refined = stentor.refine(saturates, tested, restarts=0)
    assert (refined.before.verdict.passed, refined.verdict.passed) == (False, True)


def test_pruning_keeps_a_reaction_that_only_the_test_needs(model):
    guarded = model(FOLLOWS + "; => W; 1; W + O => W; 1e-6*W*O; 2 W => W; W^2")
    task = replace(FOLLOW, chemistry={"keep": {"W + O -> W": "free"}})
    equations = [
        {
            each.equation()
            for each in stentor.prune(guarded, replace(task, general_checks=checks)).core.reactions
        }
        for checks in (None, [])
    ]
    assert ["2 W → W" in each for each in equations] == [True, False]


def test_a_narrow_pass_is_confirmed_on_more_cases(model):
    """One case in the last set asks for what the network cannot give."""
    drawn = []

    def cases(rng):
        drawn.append(None)
        wanted = 2.0 if len(drawn) == 3 * 16 + 5 else 1.07
        return [Series("held", 10, levels={"I": Doses(0, 1)}, targets={"O": Targets(10, wanted)})]

    task = replace(FOLLOW, checks=[Check("near", cases, [Within(0.1)], draws=4)], general_checks=[])
    attacker, candidate = Attacker(task, 0, Evaluator()), candidate_for(model(FOLLOWS), task)
    drawn.clear()
    assert attacker.confirm(candidate).shortfall == 0
    assert attacker.confirm_thoroughly(candidate, 0).shortfall > 0


def test_training_gives_up_on_a_network_whose_level_passes_the_ceiling(model):
    """W reaches e¹⁰, about 22,026, and hardly acts on the output."""
    growing = candidate_for(model(FOLLOWS + "; W => 2 W; W; W + O => W; 1e-9*W*O; W = 1"), FOLLOW)
    series = Series("step", 10, levels={"I": Doses(0, 1)}, targets={"O": Targets([0, 10], [0, 1])})
    batch = replace(FOLLOW, protocols=[series]).example
    assert Loss(FOLLOW, batch, Evaluator(), Effort(1e-4, ceiling=21_000))(growing) == np.inf
    assert Loss(FOLLOW, batch, Evaluator(), Effort(1e-4, ceiling=23_000))(growing) < 1e-3


@pytest.mark.parametrize(
    "seeded",
    [
        "$I + O => $I + 2 O; 2*I*O; O => ; O; 2 O => O; O^2; O = 1",
        "$I + O => $I + O + W; 4*I*O; W => O; 5*W; O => ; 2*O; 2 O => O; 2*O^2; O = 1",
    ],
)
def test_a_network_that_grows_back_from_nothing_is_not_confirmed(model, seeded):
    def hold(rng):
        levels = {"I": Doses([0, 1, 60], [1, 0, 1])}
        return [Series("off for long", 100, levels=levels, targets={"O": Targets([59, 100], [0, 1])})]

    task = Task("regrow", ["I"], ["O"], hold, general_checks=["skill"])
    shortfalls = [
        Attacker(task, 0, Evaluator()).confirm(candidate_for(model(text), task)).shortfall
        for text in (seeded, seeded + "; => O; 1e-3")
    ]
    assert shortfalls[0] > 0 == shortfalls[1]


def test_the_drain_spares_species_that_cannot_regrow(model):
    """Drained, the absent catalyst C would go below zero, and W with it, ever faster."""
    network = model(FOLLOWS + "; C => C + W; 100*C; C => ; 1e-9*C; W + O => W; W*O; C = 0; W = 0")
    series = Series("long", 1e4, levels={"I": Doses(0, 1)}, targets={"O": Targets(1e4, 1)})
    batch = replace(FOLLOW, protocols=[series]).example
    assert Evaluator(drain=1e-8).readings(network, batch) == pytest.approx([1], abs=1e-3)


NEVER = replace(FOLLOW, verify=lambda read, ids: Verdict(False, "it never passes"))


def test_a_search_waits_for_a_pass_up_to_its_limit(monkeypatch):
    monkeypatch.setattr(evolution, "MOST_EVALUATIONS_TO_PASS", 60_000)
    assert stentor.evolve(FOLLOW, target_skill=0.9).run.state.evaluations < 30_000
    monkeypatch.setattr("stentor.search.lineages.Lineages.has_settled", lambda *_: True)
    result = stentor.evolve(NEVER, target_skill=0.9)
    assert result.skill > 0.95
    assert (result.run.stopped_by, result.verdict.passed) == ("the limit of effort", False)
    assert result.run.state.evaluations >= 60_000


def test_with_no_pass_the_files_are_written_and_all_lead_with_the_failure(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["evolve", "logic", "--evaluations", "300", "--out", "run"]) == 3
    assert capsys.readouterr().out.startswith("NO NETWORK PASSED")
    stored = json.loads(Path("run/result.json").read_text())
    assert (stored["verification"]["passed"], stored["core"]["verification"]["passed"]) == (False, False)
    assert not pd.read_csv("run/front.csv").passed.any()
    assert run(["resume", "run"]) == 3
    assert run(["refine", "run/best.xml", "logic", "--restarts", "0"]) == 3
    assert Path("best-refined.xml").exists()
    capsys.readouterr()
    assert run(["score", "run/best.xml", "logic", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"] == stored["verification"]
    shown = check_page(tmp_path / "run" / "report.html")
    assert shown.split("\n\n")[1].startswith("This network FAILS")
    assert "solves" not in shown


@pytest.mark.parametrize("task", ["oscillator", "logic", "adaptation"])
def test_libroadrunner_finds_the_behaviour_in_the_winner_and_the_core(task, tmp_path):
    result = stentor.evolve(
        task, seed=2, target_skill=None if task == "oscillator" else 0.9, out=tmp_path, report=False
    )
    assert (result.verdict.passed, result.core_verdict.passed) == (True, True)
    for name in ("best.xml", "core.xml"):
        assert judge.faults_of(task, (tmp_path / name).read_text()) == []


def test_the_papers_tasks_have_no_test_and_say_whether_s_elicits(evolved):
    result, folder = evolved
    assert result.verdict is None
    assert json.loads((folder / "result.json").read_text())["verification"] is None
    assert str(result.elicitation) in str(result)


@pytest.mark.parametrize("name", ["switch", "oscillator", "switch-paper"])
def test_a_first_releases_run_of_a_task_that_has_changed_is_judged_anew_and_goes_on(name, tmp_path):
    folder = shutil.copytree(STORED / name, tmp_path / name)
    (folder / "best.xml").write_text("the first release's winner")
    old = json.loads((folder / "checkpoint.json").read_text())["data"]["state"]
    result = stentor.resume(folder, evaluations=old["evaluations"] + 1500)
    state = result.run.state
    assert state.evaluations > old["evaluations"] or state.solved
    assert not {each["loss"] for each in old["front"]} & {each.loss for each in state.front}
    assert result.verdict == stentor.score(folder / "best.xml", result.run.task).verdict
    assert stentor.resume(folder).best == result.best
    assert (folder / "before-the-task-changed" / "best.xml").read_text() == "the first release's winner"


def test_a_sweep_does_not_average_runs_from_before_and_after_a_task_changed(tmp_path):
    whole = stentor.sweep("logic", replicates=2, evaluations=600, workers=1, out=tmp_path).results
    old = {"skill": 0.123, "error": 0.2, "reactions": 3, "spent": 600, "verified": True}
    (tmp_path / "journal.jsonl").write_text(json.dumps({"format_version": 1, "key": "0", "outcome": old}))
    found = stentor.resume(tmp_path, workers=1)
    assert (found.results.skill[0], found.results.outdated.tolist()) == (0.123, [True, False])
    assert found.summary.set_index("measure").value["skill"] == whole.skill[1]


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
