"""How an assay doses, starts, measures and calibrates."""

import json
import time

import numpy as np
import pytest
from known import BRUSSELATOR, CLEARING, KINDS, PAIRING, READS_M, TIRES

import stentor
from stentor import Group, Phase, Schedule
from stentor.assays.association import association_in
from stentor.assays.design import Design
from stentor.assays.experiments import Life, Reading, experiments
from stentor.assays.false_discoveries import false_discovery_rates
from stentor.assays.null_models import random_network, shuffled
from stentor.assays.responses import Responses
from stentor.assays.setups import blank_setups, changed
from stentor.assays.subject import Subject
from stentor.cli import run
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import any_model

NAMED = {"stimulus": "S", "control": "C", "output": "O"}
LEARNER = KINDS["associative"][0]
FIXED = {"dose": 3, "period": 3, "gap": 0.1}
POOL = "K => Kp; 0.01*K; Kp => K; Kp; Kp => Kp + O; Kp; O => ; O; K = 10\n"
NEVER = "z = 0; at (time > 1e20): z = 1\n"


def after_pulses(subject, species, dose):
    """Each variable at the end of the tenth pulse, and a whole period after it."""
    setup = changed(blank_setups(1), S=subject.names.index(species), S_dose=dose, period=1.0, width=0.1)
    reading = Reading(range(len(subject.names)), np.array([0.09, 0.999]), 1e-8)
    lives = [Life({"S": np.arange(1.0, 11)}, [10.0])]
    (read,) = experiments(subject, setup, lambda _: lives, reading, lambda read, _: [read])
    return dict(zip(subject.names, read[0, 0, 0, 0, [0, -1]].T, strict=True))


@pytest.mark.parametrize("engine", ["ours", "libroadrunner", "stochastic"])
def test_a_stimulus_in_a_conserved_pool_is_moved_within_it(tmp_path, engine):
    path = tmp_path / "pool.ant"
    path.write_text(POOL + (NEVER if engine == "libroadrunner" else ""))
    subject = Subject.of(any_model(path), Design(molecules=1e4, runs=10), Evaluator())
    levels = after_pulses(subject.with_noise() if engine == "stochastic" else subject, "Kp", 50)
    np.testing.assert_allclose(levels["K"] + levels["Kp"], 10, rtol=1e-4)
    assert levels["Kp"][0] == pytest.approx(10 * (1 + 100 * np.exp(-1.01 * 0.09)) / 101, rel=0.01)


@pytest.mark.parametrize(
    ("delivery", "wanted"),
    [
        ("bolus", 2 * np.exp([-0.09, -0.999]) / (1 - np.exp(-1))),
        ("hold", [2, 0]),
        ("clamp", [2, 2 * np.exp(-0.899)]),
    ],
)
def test_each_delivery_matches_its_closed_form(model, delivery, wanted):
    subject = Subject.of(model("S => ; S"), Design(delivery=delivery), Evaluator())
    np.testing.assert_allclose(after_pulses(subject, "S", 2)["S"], wanted, rtol=1e-4, atol=1e-9)


def test_peak_and_area_match_their_closed_forms(model):
    """O = 9 t exp(−5 t) after a bolus of 3."""
    for measure, wanted in (("peak", 9 / 5 / np.e), ("area", 9 / 25 / 3)):
        found = stentor.assay(model(KINDS["relay"][0]), **NAMED, **FIXED, measure=measure)
        assert found.tests["association"].data.response[0] == pytest.approx(wanted, rel=0.03)


def test_more_trials_teach_more_and_a_gap_may_be_zero(model):
    def paired(**settings):
        found = stentor.assay(model(LEARNER), **NAMED, **FIXED | settings)
        assert found.associative
        return found.tests["association"].data.response[0]

    assert paired(trials=3) < paired() < paired(gap=0)


def test_a_test_may_start_from_the_initial_levels(model):
    network = model(CLEARING + READS_M.replace("M = 0.1", "M = 50") + PAIRING)
    naive = {
        start: stentor.assay(network, **NAMED, **FIXED, start=start).tests["association"].data.response[5]
        for start in ("rest", "initial")
    }
    assert naive["initial"] / naive["rest"] == pytest.approx(
        (0.1 + 49.9 * np.exp(-0.02 * 36)) / 0.1, rel=0.02
    )


def test_an_oscillator_gets_a_verdict_that_its_phase_does_not_decide(model):
    shifted = stentor.assay(model(BRUSSELATOR + "; S => O; 30*S; C => Y; 30*C"), **NAMED)
    assert (shifted.associative, shifted.habituates) == (False, False)
    assert "oscillates" in str(shifted)
    beside_a_clock = LEARNER + BRUSSELATOR.replace("O", "X")
    found = stentor.assay(model(beside_a_clock), **NAMED)
    assert found.associative
    assert found.cycle == pytest.approx(7.157 / 3, rel=0.01)


def test_a_model_that_never_rests_is_set_against_controls_of_its_age(model):
    fading = model("S => ; 5*S; O => ; 5*O; => X; 1; X = 1; S => S + O; 100*S/(1 + X)")
    found = stentor.assay(fading, stimulus="S", output="O")
    assert (found.habituates, found.sensitises) == (False, False)
    assert "X keeps changing" in str(found)
    assert stentor.assay(fading, stimulus="S", output="O", start="rest").habituates is None


def test_a_second_stimulus_shows_specificity_and_dishabituation(model):
    other = "B => ; 5*B; B => B + O; B; B + Q + F => B + R; 5*B*Q*F; => F; 0.001; F => ; 0.001*F"
    settings = {"stimulus": "S", "output": "O", "second": "B", "dose": 3, "period": 2, "nulls": 0}
    tests = stentor.assay(model(CLEARING + TIRES + other), **settings).tests
    names = ("specificity", "dishabituation", "habituation_of_dishabituation")
    assert [tests[name].verdict for name in names] == [True, True, True]
    shared = stentor.assay(model(CLEARING + TIRES + "B => S; 50*B"), **settings).tests
    assert [shared[name].verdict for name in names] == [False, False, None]


def test_latent_inhibition_and_second_order_conditioning(model):
    spends_attention = (
        CLEARING
        + READS_M
        + "S + C + A => S + C + A + M; 2*S*C*A; S + A => S; 0.1*S*A; => A; 1e-3; A => ; 1e-3*A"
    )
    assert stentor.assay(model(spends_attention), **NAMED, **FIXED).tests["latent_inhibition"].verdict
    second = "B => ; 5*B; B + O => B + O + N; 0.1*B*O; N => ; 0.002*N; B + N => B + N + O; 0.01*B*N\n"
    for text, wanted in ((second, True), (second.replace("0.1*B*O", "0*B*O") + "B => B + O; B", False)):
        tests = stentor.assay(model(LEARNER + text), **NAMED, **FIXED, second="B").tests
        assert (tests["second_order"].verdict, tests["latent_inhibition"].verdict) == (wanted, False)


def test_noise_gives_intervals_round_the_deterministic_response(model):
    exact = stentor.assay(model(LEARNER), **NAMED, **FIXED).tests["association"]
    noisy = stentor.assay(model(LEARNER), **NAMED, **FIXED, molecules=30, runs=60).tests["association"]
    assert noisy.verdict
    assert noisy.figures["interval"][0] < exact.effect < noisy.figures["interval"][1]
    assert noisy.data.low[0] < exact.data.response[0] < noisy.data.high[0]
    faint = stentor.assay(model(LEARNER), **NAMED, **FIXED, molecules=0.2, runs=10)
    assert faint.associative is None
    assert "too noisy" in faint.tests["association"].detail


def test_a_protocol_of_ones_own(model, tmp_path, capsys, refused):
    groups = [Group(name, [Phase({"S": 0, "C": gap}, 5)], "S") for name, gap in (("near", 0.1), ("far", 1.5))]
    protocol = Schedule("O", dose=3, period=3, window=1).protocol(groups, np.random.default_rng(0))
    assert stentor.assay(model(LEARNER), protocol=protocol).tests["own_protocol"].verdict
    assert stentor.assay(model(LEARNER), protocol=protocol[::-1]).tests["own_protocol"].verdict is False
    (tmp_path / "cell.ant").write_text(LEARNER)
    assert "dose would be ignored" in refused("assay", "cell.ant", "--protocol", "blocking", "--dose", "1")


def test_a_shuffled_copy_keeps_its_wiring_and_deals_out_its_rates():
    network = random_network(5, 7, np.random.default_rng(0))
    copy = shuffled(network, dict.fromkeys(network.ids, 1.0), np.random.default_rng(1))
    rates, dealt = ([each.forward for each in one.reactions] for one in (network, copy))
    assert [each.equation() for each in copy.reactions] == [each.equation() for each in network.reactions]
    assert sorted(dealt) == pytest.approx(sorted(rates))
    assert dealt != pytest.approx(rates)


def test_a_screens_hit_is_set_against_null_models(model):
    found = stentor.assay(model(LEARNER), nulls=4)
    nulls = {each.kind: each for each in found.nulls if each.behaviour == "association"}
    assert (nulls["random"].as_strong, len(nulls["random"].nulls)) == (0, 4)
    assert f"{nulls['shuffled'].as_strong} of 4 copies with their rates shuffled" in str(found)


def test_false_discovery_rates_count_the_nulls_that_do_as_well():
    nulls = np.array([0.0] * 97 + [0.3, 0.5])
    rates = false_discovery_rates(np.array([0.9, 0.8, 0.4, *[0.0] * 7]), nulls)
    np.testing.assert_allclose(rates[:4], [0.05, 0.05, 0.02 * 10 / 3, np.nan])


def test_a_screen_that_is_cut_short_says_so_and_not_no(tmp_path, capsys):
    stentor.assay(random_network(3, 3, np.random.default_rng(0)), nulls=0)
    stentor.save(random_network(90, 200, np.random.default_rng(0)), tmp_path / "large.xml")
    began = time.monotonic()
    assert run(["assay", str(tmp_path), "--json", "--workers", "1", "--time-limit", "1"]) == 0
    (row,) = json.loads(capsys.readouterr().out)
    assert time.monotonic() - began < 30  # The whole screen takes many minutes.
    assert row["associative"] is None
    assert "time limit" in row["reason"]


def test_a_model_with_timed_events_is_taken_as_the_last_leaves_it(tmp_path):
    path = tmp_path / "scripted.ant"
    path.write_text(
        CLEARING + "S => S + O; gain*S; gain = 1; at (time > 7): gain = 3; at (time > 2): gain = 2"
    )
    found = stentor.assay(path, **NAMED, **FIXED)
    assert found.last_event == 7
    assert found.tests["association"].data.response[0] == pytest.approx(9 / 5 / np.e, rel=0.03)
    path.write_text(path.read_text() + "; at (S > 1): gain = 6")
    found = stentor.assay(path, **NAMED, **FIXED)
    assert found.last_event is None
    assert found.tests["association"].data.response[0] == pytest.approx(18 / 5 / np.e, rel=0.03)


def test_which_of_two_like_swings_is_the_larger_does_not_decide_a_comparison(model):
    subject = Subject.of(model(LEARNER), Design(), Evaluator())
    size = np.array([-1.01, 1.0, 1.0, 1.0, 1.0]).reshape(1, 5, 1)
    swings = Responses(size, 0 * size, 2 + 0 * size, size, other_side=-0.99 * np.sign(size))
    assert association_in(subject, swings).effect == pytest.approx(0.01)
    assert association_in(subject, swings._replace(other_side=0 * size)).verdict()
