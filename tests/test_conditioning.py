"""pavlov, the language of trials and probes, kicks, and tasks made of parts."""

from dataclasses import replace

import judge
import known
import numpy as np
import pytest
from browser import check_page
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import stentor
from stentor import Doses, Group, Kicks, Phase, Probe, Schedule, Series, Targets, Task
from stentor.engine.accurate import Accurate
from stentor.engine.fast import Adaptive, Effort
from stentor.engine.kicks import Kicking, kick
from stentor.engine.libroadrunner import RoadRunner
from stentor.engine.network_tables import tables_of
from stentor.engine.scoring import score_readings
from stentor.explanation.analyses.elicitation import elicitation
from stentor.explanation.analyses.roles import roles_of
from stentor.formats import sbml_writer
from stentor.tasks.arithmetic import calculate
from stentor.tasks.batch import flatten
from stentor.tasks.catalog import example_text
from stentor.tasks.task import Purpose


def test_pavlovs_observer_is_calibrated_and_matches_an_independent_one():
    task = stentor.get_task("pavlov")
    batch = task.batch(3000, Purpose.REPORTING)
    samples, rng = batch.samples, np.random.default_rng(0)
    after_s = samples.blind > 0
    for low, high in ((0, 0.15), (0.15, 0.5), (0.5, 0.85), (0.85, 1)):
        chosen = after_s & (samples.ideal >= low) & (samples.ideal <= high)
        assert samples.target[chosen].mean() == pytest.approx(samples.ideal[chosen].mean(), abs=0.02)
    assert samples.target[after_s].mean() == pytest.approx(samples.blind.max(), abs=0.015)
    _, target, ideal, theirs = np.vstack([judge.pavlov_lifetime(rng)[1] for _ in range(1500)]).T
    assert after_s.mean() == pytest.approx(theirs.mean(), abs=0.003)
    assert score_readings(samples.ideal, task, batch).ideal == pytest.approx(
        np.mean((target - ideal) ** 2), abs=0.003
    )


def test_pavlov_evolves_a_network_that_answers_only_after_pairing(tmp_path):
    result = stentor.evolve("pavlov", target_skill=0.8, out=tmp_path)
    assert (result.verdict.passed, result.core_verdict.passed) == (True, True)
    assert judge.faults_of("pavlov", (tmp_path / "core.xml").read_text(), lives=80) == []
    shown = check_page(tmp_path / "report.html")
    for words in ("S elicits the output", "naive", "trained", "unpaired", "keeps what it has learnt"):
        assert words in shown


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (known.TWO_MEMORIES.replace("8*S*L", "30*S*L"), "S elicits the output"),
        ("S + C => S + C + O; S*C; O => ; 0.02*O; S => ; 5*S; C => ; 5*C", "only holds a belief in O"),
        (known.CLEARING, "elicits next to nothing"),
    ],
)
def test_a_response_is_told_from_a_standing_belief(model, text, words):
    assert words in str(elicitation(Accurate(model(text)), stentor.get_task("non-clocked")))


RELAY = "S => O; 3*S; O => ; O; => O; 2; C => O; C"


@pytest.mark.parametrize(
    ("measure", "expected"), [("peak", 2 * 3**-0.5), ("mean", 3 * (1 - np.exp(-1)) - (1 - np.exp(-3)))]
)
def test_a_response_is_what_the_probe_adds_in_every_simulator(model, measure, expected):
    """The probe adds 3·(e⁻ᵗ − e⁻³ᵗ) to whatever O is doing."""
    network = model(RELAY)
    series = Series(
        "", 5, {"C": Doses([1, 2.5], 4)}, idle=3, probe=Probe(2, {"S": 2}, "O", 1, 0.0, measure=measure)
    )
    batch = flatten([series, replace(series, boluses={})])
    wiring, constants = tables_of(network, batch.ports, np.float32)[:2]
    for readings in (
        Accurate(network).readings(batch),
        RoadRunner(sbml_writer.write(network)).readings(batch),
        Adaptive(batch, Effort(1e-3), 1).readings(wiring, np.repeat(constants[:, None], 32, axis=1))[:, 5],
    ):
        assert batch.responses.elicited(readings) == pytest.approx([expected] * 2, rel=0.02)


def test_a_start_from_rest_is_at_the_steady_state_of_the_first_levels(model):
    series = Series(
        "", 10, levels={"I": Doses([0, 5], [2, 0])}, targets={"O": Targets([0, 5, 10])}, from_rest=True
    )
    readings = Accurate(model("$I => $I + O; 0.1*I; O => ; 0.05*O; 2 O -> D; 900*O^2 - 1e12*D")).readings(
        flatten([series])
    )
    assert readings == pytest.approx([4, 4, 4 * np.exp(-0.25)], rel=1e-5)


@given(st.lists(st.floats(0, 3), min_size=4, max_size=4), st.integers(0, 1000))
def test_a_kick_gives_the_nearest_allowed_state(levels, key):
    before, totals = np.array(levels), np.linalg.qr(np.array([[1.0, 1, 0, 2], [0, 1, 1, 0]]).T)[0].T.copy()
    rows, keys = np.arange(4), np.arange(4, dtype=np.uint32)
    lifted, kicked = before + 100, before.copy()
    kick(lifted, 0.0, key, Kicking(rows, keys, np.zeros((0, 4)), 1.0))
    pushed = before + np.sign(lifted - before - 100) * (0.3 * before + 0.1)
    kick(kicked, 0.3, key, Kicking(rows, keys, totals, 0.1))
    nearest = minimize(
        lambda x: ((x - pushed) ** 2).sum(),
        before,
        bounds=[(0, None)] * 4,
        constraints={"type": "eq", "fun": lambda x: totals @ (x - before)},
        method="SLSQP",
        tol=1e-14,
    )
    assert kicked == pytest.approx(nearest.x, abs=1e-4)


def test_kicks_keep_totals_spare_inputs_and_agree_between_simulators(model):
    network = model("S + X => O; 1e-9*S*X; O => X; 1e-9*O; Y => ; 1e-9*Y; X = 1; O = 1; Y = 1")
    read = dict.fromkeys(["S", "X", "O", "Y"], Targets([2], 1))
    batch = flatten(
        [Series("", 2, {"S": Doses(0, 1)}, targets=read, kicks=Kicks(1, 0.2, seed)) for seed in range(12)]
    )
    ours = Accurate(network).readings(batch)
    s, x, o, y = ours.reshape(-1, 4).T.round(6)
    assert (set(s), set(x + o), set(o), set(y)) == ({1}, {2}, {0.7, 1, 1.3}, {0.7, 1.3})
    assert RoadRunner(sbml_writer.write(network)).readings(batch) == pytest.approx(ours, abs=1e-6)


def test_formulas_have_powers_with_the_usual_precedence():
    assert calculate("2 * u^4 / (0.5^4 + u**4)", {"u": 0.5}) == 1
    assert calculate("-2^2 + 2^3^2 + max(0, exp(0))", {}) == 509
    for wild in ("9^9^9^9", "(-1)^0.5", "exp", "open(1)"):
        with pytest.raises(stentor.StentorError):
            calculate(wild, {})


BELL = """
inputs = ["bell", "meat"]
outputs = ["drool"]
idle = "wait"
random = { wait = { log = [1, 100] }, n = { whole = [3, 5] } }
schedule = { dose = 3, period = 2, window = 0.2 }
trials = { paired = { bell = 0, meat = 0.2 }, alone = { bell = 0 } }
phases = { pairing = { trials = "paired", count = "n" }, exposure = { trials = "alone", count = 2 } }

[groups]
exposed = { phases = "exposure", probe = "bell", response = 0 }
trained = { phases = ["exposure", "pairing"], probe = "bell", at_least = 0.5 }

[[checks]]
holds = "trained > 2 * exposed"
"""


def bell_task(tmp_path, text=BELL):
    (tmp_path / "bell.toml").write_text(text)
    return stentor.get_task(tmp_path / "bell.toml")


def test_groups_in_toml_and_in_python_give_the_trials_that_they_name(tmp_path):
    lives = bell_task(tmp_path).batch(300, Purpose.TRAINING).written[1::2]
    assert {len(each.boluses["meat"].times) for each in lives} == {3, 4, 5}
    assert np.mean([each.idle < 10 for each in lives]) == pytest.approx(0.5, abs=0.08)
    phases = [Phase({"bell": 0}, 2), Phase({"bell": 0, "meat": 0.2}, 3)]
    (python,) = Schedule("drool", 3, 2, 0.2).protocol(
        [Group("trained", phases, "bell", (0.5, np.inf))], np.random.default_rng(0)
    )
    for series in (python, next(each for each in lives if len(each.boluses["meat"].times) == 3)):
        assert series.boluses["bell"].times.tolist() == [2, 4, 6, 8, 10]
        assert series.boluses["meat"].times.tolist() == [6.2, 8.2, 10.2]
        assert series.probe == Probe(14, {"bell": 3}, "drool", 0.2, (0.5, np.inf))


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        (
            'trials = "pared"',
            'trials = "paired"',
            "phases.pairing: unknown trial 'pared': did you mean 'paired'",
        ),
        ('phases = "exposur"', 'phases = "exposure"', "groups.exposed: unknown phase 'exposur'"),
        ("2 * exposd", "2 * exposed", "unknown group with a probe 'exposd'"),
        ("trained = 2", "trained > 2", "write one comparison"),
        ("meet = 0.2", "meat = 0.2", "trials.paired: unknown input 'meet'"),
        ("meat = 2.2", "meat = 0.2", "runs into what follows"),
        ("n = [3, 5]", "n = { whole = [3, 5] }", "give a whole number"),
        ("log = [0, 100]", "log = [1, 100]", "random.wait: a log range must be above zero"),
        ("count = 1e9", "count = 2", "from 0 to 10,000 trials"),
        ('"exposure", response', '"exposure", probe = "bell", response', "has no probe"),
    ],
)
def test_a_mistake_among_the_groups_is_named(tmp_path, wrong, right, message):
    with pytest.raises(stentor.StentorError, match=r"bell\.toml") as caught:
        bell_task(tmp_path, BELL.replace(right, wrong))
    assert message in str(caught.value)


def test_memory_and_motifs_are_found_in_a_users_own_conditioning_task(model, tmp_path):
    network = model(known.TWO_MEMORIES.translate(str.maketrans({"S": "bell", "C": "meat", "O": "drool"})))
    task = bell_task(tmp_path)
    evidence = stentor.explain(
        stentor.refine(network, task, restarts=0).network, task, skill_loss=0.01
    ).evidence
    assert evidence.verdict.passed
    assert (evidence.memory.long_term, evidence.memory.short_term) == (("L",), ("T",))
    assert [motif.name for motif in evidence.conditioning.motifs] == ["two memories"]


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("ab-ba", "SC"),
        ("two-bit", "SC"),
        ("pavlov", "SC"),
        ("blocking", "BC"),
        ("latent-inhibition", "AC"),
        ("switch", None),
        ("logic", None),
    ],
)
def test_the_cue_and_the_reinforcer_are_read_from_the_protocols(name, roles):
    found = roles_of(replace(stentor.get_task(name), name="mine", observed=None))
    assert (found and found.cue.species + found.reinforcer.species) == roles


@pytest.mark.parametrize("name", ["blocking", "latent-inhibition", "second-order", "two-cues"])
def test_a_conditioning_task_is_short_and_gives_no_skill_for_ignoring_history(model, name):
    assert len([line for line in example_text(name).splitlines() if line]) <= 30
    relay = model("A => O; 9*A; B => O; 9*B; O => ; 60*O; C => ; C")
    refined = stentor.refine(relay, replace(stentor.get_task(name), checks=(), general_checks=()), restarts=1)
    assert refined.score.skill < (0.3 if name == "second-order" else 0.05)


@pytest.mark.parametrize("chemistry", ["open", "aggregate"])
def test_a_network_can_be_forbidden_to_make_its_own_stimuli(chemistry):
    def makes_inputs(allowed):
        run = stentor.evolve("two-bit", chemistry=chemistry, make_inputs=allowed, evaluations=6000).run
        networks = [member.genome.network() for member in run.state.population]
        made = {
            name for each in networks for step in each.steps for name, change in step.changes if change > 0
        }
        return bool(made & {"S", "C"}), any(each["S"].initial for each in networks)

    assert (makes_inputs(True), makes_inputs(False)) == ((True, True), (False, False))


def part(name, low, high):
    series = [Series(name, 2, {"I": Doses(1, 1)}, targets={"O": Targets([1, 2], [low, high])})]
    return Task(name, ["I"], ["O"], series, general_checks=["skill"])


def test_each_part_keeps_its_own_baseline_and_test(model):
    small, large = part("small", 0, 1), part("large", 100, 300)
    constant, both = model("species I, O; O = 0.5"), Task("both", ["I"], ["O"], parts=(small, large))
    found = stentor.score(constant, both)
    alone = [stentor.score(constant, each).skill for each in (small, large)]
    assert alone[0] == pytest.approx(0)
    assert [each.skill for each in found.parts.values()] == pytest.approx(alone)
    assert found.skill == pytest.approx(np.mean(alone))
    assert [each.check for each in found.verdict.findings] == [
        "small: the usual protocols",
        "large: the usual protocols",
    ]


def test_a_wholes_checks_apply_to_each_part():
    parts = (part("a", 0, 1), part("b", 0, 2))
    whole = Task("both", ["I"], ["O"], parts=parts, checks=[stentor.Check("mine")], general_checks=[])
    assert [(owner.name, check.name) for owner, check in whole.test.checks] == [("a", "mine"), ("b", "mine")]
    assert not Task("both", ["I"], ["O"], parts=parts, general_checks=[]).test


def test_a_part_keeps_its_objective(model):
    series = [Series("free", 1, targets={"O": Targets([1])})]
    three = Task("three", [], ["O"], series, objective=stentor.on_trajectories(lambda _, read: read["O"] - 3))
    both = Task("both", ["I"], ["O"], parts=(part("step", 3, 5), three))
    found = stentor.score(model("species I, O; O = 1"), both)
    assert (found.skill, found.parts["three"].error, found.parts["step"].error) == (None, 4, 10)
    assert stentor.evolve(both, evaluations=8000).error < 0.01


def test_rates_are_shown_as_effective_ones_and_no_loss_exceeds_the_skill(model):
    text = "$I => $I + O; 2*I; $B + O => 2 O; 33.33*B*O; 2 O => $B; 2*O^2; O => ; 2*O; B = 0.01485"
    series = [Series("step", 60, levels={"I": Doses(1, 1)}, targets={"O": Targets([1, 60], [0, 0.55])})]
    table = stentor.explain(
        model(text.replace("O => ; 2*O", "O => ; 0.1*O")), Task("step", ["I"], ["O"], series)
    ).evidence.importance
    assert table.set_index("equation").forward.round(3).to_dict() == {
        "I → I + O": 2,
        "O → 2 O": 0.495,
        "2 O → ∅": 2,
    }
    assert 0.5 < table.importance.max() <= 1
