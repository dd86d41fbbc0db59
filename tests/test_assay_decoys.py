"""Models and settings that invite a wrong verdict."""

import numpy as np
import pytest
from known import BRUSSELATOR, CLEARING, KINDS, READS_M, TIRES

import stentor
from stentor import Group, Phase, Schedule, StentorError
from stentor.assays import association_finding
from stentor.assays.association import ASSOCIATION
from stentor.assays.calibration import null_model
from stentor.assays.design import Design
from stentor.assays.outcome import UntestableError, attempt
from stentor.assays.ranges import Ranges
from stentor.assays.subject import Subject
from stentor.assays.survey import survey
from stentor.engine.evaluator import Evaluator

NAMED = {"stimulus": "S", "control": "C", "output": "O"}
ONE_CUE = {"stimulus": "S", "output": "O", "nulls": 0}
FIXED = {"dose": 3, "period": 3, "gap": 0.1}
LEARNER = KINDS["associative"][0]
SLOW_TO_CLEAR = "S => ; 0.002*S; O => ; 5*O; => O; S^2\n"


@pytest.mark.parametrize(
    "text",
    [
        "S => ; 5*S; M' = S - 0.05*M; O' = S - 2*M - O; M = 0; O = 0",
        "S => ; 5*S; X' = S - 0.05*X - O; O' = X - 0.05*O; X = 0; O = 0",
    ],
)
def test_a_linear_model_never_habituates(model, text):
    assert stentor.assay(model(text), **ONE_CUE).habituates is False


def test_a_response_that_turns_round_and_grows_has_not_habituated(model):
    turning = model("S => ; 5*S; M' = S - 0.01*M; O' = 20*S*(1 - M) - 5*O; M = 0; O = 0")
    assert stentor.assay(turning, **ONE_CUE, dose=1, period=1).habituates is False


def test_a_second_cue_that_cannot_be_taught_does_not_compete(model):
    fixed_reflex = model(LEARNER + "B => ; 5*B; B => B + O; B")
    tests = stentor.assay(fixed_reflex, **NAMED, **FIXED, second="B").tests
    assert tests["association"].verdict
    assert [tests[name].verdict for name in ("reversal", "overshadowing", "blocking")] == [None] * 3


@pytest.mark.parametrize(("clock", "period"), [("", {"period": 20}), (BRUSSELATOR.replace("O", "X"), {})])
def test_a_bolus_does_not_pile_up_at_a_settled_period(model, clock, period):
    found = stentor.assay(model(SLOW_TO_CLEAR + clock), **ONE_CUE, **period)
    assert found.tests["sensitisation_by_repetition"].verdict is False


@pytest.mark.parametrize("bystander", ["$Z = 1e-4", "Z => ; Z; => Z; 1e7", "$ATP = 3e6; R => Q; 0*ATP*R"])
def test_a_bystanders_level_changes_nothing(model, bystander):
    alone, beside = (stentor.assay(model(CLEARING + TIRES + each), **ONE_CUE) for each in ("", bystander))
    assert beside.habituates
    assert beside.used["doses"] == pytest.approx(alone.used["doses"])


def test_a_no_is_said_only_of_protocols_that_were_solved(model):
    explosive = model("S => ; 5*S; O => ; 5*O; S => S + O; S; 2 O => 3 O; 2*O^2")
    outcome = stentor.assay(explosive, **ONE_CUE).tests["habituation"]
    assert outcome.verdict is False
    assert "the solver failed at" in outcome.detail
    assert "to 100," not in outcome.detail


@pytest.mark.parametrize("solved_calls", [0, 1])
def test_a_failure_of_the_solver_is_never_a_no(model, monkeypatch, solved_calls):
    """The first call is the whole test, and the second is of its hits' neighbours."""
    calls = []

    def failing(*arguments):
        calls.append(evidence := ASSOCIATION.test(*arguments))
        nowhere = np.zeros_like(evidence.holds)
        unsolved = evidence._replace(effect=np.nan * evidence.effect, holds=nowhere, fails=nowhere)
        return evidence if len(calls) <= solved_calls else unsolved

    monkeypatch.setattr(association_finding, "ASSOCIATION", ASSOCIATION._replace(test=failing))
    outcome = stentor.assay(model(LEARNER), **NAMED).tests["association"]
    assert outcome.verdict is None
    assert "solver failure" in outcome.detail


@pytest.mark.parametrize("named", [NAMED, {}])
def test_a_solver_failure_at_just_the_protocols_that_would_decide_is_untestable(model, monkeypatch, named):
    """With named species the failure is beside each hit that would be confirmed, and in a screen at each hit."""
    calls = []

    def failing(*arguments):
        calls.append(evidence := ASSOCIATION.test(*arguments))
        if named and len(calls) % 2:
            return evidence
        holds = evidence.holds.any(axis=1)
        lost = np.flatnonzero(holds.reshape(4, -1).all(axis=0) if named else holds)
        evidence.effect[lost], evidence.holds[lost] = np.nan, False
        return evidence

    monkeypatch.setattr(association_finding, "ASSOCIATION", ASSOCIATION._replace(test=failing))
    ranges = Ranges.of(Subject.of(model(LEARNER), Design(**named), Evaluator()))
    outcome = attempt(lambda: association_finding.association_verdict(ranges).outcome)
    assert outcome.verdict is None
    assert "solver failure" in outcome.detail


def test_a_learner_whose_long_training_cannot_be_solved_is_untestable(model):
    explosive = model(LEARNER + "2 M => 3 M; 0.045*M^2")
    given = NAMED | {"dose": 3, "control_dose": 3, "nulls": 0}
    assert stentor.assay(explosive, **given, trials=2).associative
    assert stentor.assay(explosive, **given).associative is None


def test_a_late_learner_that_cannot_be_solved_once_it_has_learnt_is_untestable(model):
    late = CLEARING + "=> O; S; => O; S*piecewise(0, M < 4, M - 4); => M; 2*S*C; M => ; 0.002*M; M = 0\n"
    given = NAMED | {"dose": 2, "control_dose": 2, "nulls": 0}
    assert stentor.assay(model(late), **given).associative
    assert stentor.assay(model(late + "2 M => 3 M; piecewise(0, M < 4.2, M^2)"), **given).associative is None


def test_a_response_that_only_unsolved_doses_evoke_is_not_said_to_be_absent(model):
    explosive = model(CLEARING + "=> O; piecewise(0, S < 2, S - 2); 2 O => 3 O; 1e4*O^2")
    outcome = stentor.assay(explosive, **ONE_CUE).tests["habituation"]
    assert outcome.verdict is None
    assert outcome.detail.startswith("solver failure")


def test_a_solver_failure_at_equal_doses_is_no_no(model, monkeypatch):
    def failing(ranges, behaviour):
        if ranges.doses_are_equal:
            raise UntestableError("solver failure at every dose")
        return survey(ranges, behaviour)

    relay = model(KINDS["relay"][0] + "\nC = 1e3; C => C + O; 1e-3*C; S = 1")
    assert stentor.assay(relay, **NAMED, nulls=0).associative is False
    monkeypatch.setattr(association_finding, "survey", failing)
    assert stentor.assay(relay, **NAMED, nulls=0).associative is None


def test_no_species_of_a_shuffled_copy_is_dosed_below_the_models(model):
    with_traces = model(
        "=> A; 10; A => ; A; A => A + B; 1e-7*A; B => ; B; B => B + O; 1*B; O => ; O;"
        "S + A => S + A + O; 1e-3*S*A; S => ; 5*S"
    )
    subject = Subject.of(with_traces, Design(), Evaluator())
    for number in range(4):
        assert (null_model(subject, "shuffled", number).scales >= subject.scales).all()


def test_a_shuffled_copy_is_dosed_like_a_model_whose_levels_run_down(model):
    running_down = model("S => X; S; X => O; 2*X; O => ; 3*O; S = 100")
    subject = Subject.of(running_down, Design(), Evaluator())
    assert null_model(subject, "shuffled", 0).scales == pytest.approx([100, 100, 100])
    assert subject.scales == pytest.approx([100, 100, 100])


def test_no_molecules_give_no_verdict(model):
    found = stentor.assay(model(LEARNER), **NAMED, **FIXED, molecules=1e-4, runs=10)
    assert (found.associative, found.habituates, found.sensitises) == (None, None, None)


def test_an_oscillators_period_holds_the_width_and_the_gap(model):
    beside_a_clock = model(CLEARING + "S => S + O; S; C => C + O; C\n" + BRUSSELATOR.replace("O", "X"))
    found = stentor.assay(beside_a_clock, **NAMED, dose=1, width=6, gap=5)
    assert found.associative is False
    assert found.used["period"] > 12.5


def test_endless_times_are_refused(model):
    with pytest.raises(StentorError, match="period"):
        stentor.assay(model(LEARNER), period=1e29)
    with pytest.raises(StentorError, match="the limit is"):
        stentor.simulate(model(LEARNER), until=1e31)


def test_ones_own_protocol_sees_a_response_that_goes_down(model):
    groups = [Group(name, [Phase({"S": 0, "C": gap}, 5)], "S") for name, gap in (("near", 0.1), ("far", 1.5))]
    protocol = Schedule("O", dose=3, period=3, window=1).protocol(groups, np.random.default_rng(0))
    lowering = LEARNER.replace(READS_M, "S + M + O => S + M; 2*S*M*O; M => ; 0.02*M; => O; 5; O = 1\n")
    outcome = stentor.assay(model(lowering), protocol=protocol).tests["own_protocol"]
    assert outcome.verdict
    assert outcome.data.response[0] < 0


def test_a_stimulus_that_starts_high_is_also_dosed_like_its_control(model):
    saturating = LEARNER + "2 S => 2 S + M; 0.1*S^2; S = 100; => E; 0.1; E => ; E; => M; 0.001*E"
    found = stentor.assay(model(saturating), **NAMED)
    assert found.associative
    assert found.used["doses"]["S"] == found.used["doses"]["C"]


def test_events_that_never_stop_firing_end_in_a_reason(tmp_path):
    (tmp_path / "chatter.ant").write_text(LEARNER + "x = 0.5; x' = -1; at (x < 0): x = 1e-3")
    assert stentor.assay(tmp_path / "chatter.ant", **NAMED, **FIXED, start="initial").associative is None
