"""Plants, disturbances and wiring rules."""

from random import Random

import numpy as np
import pytest
import roadrunner

import stentor
from stentor import Doses, Plant, Series, StentorError, Targets, Task
from stentor.chemistry.catalog import chemistry_for
from stentor.chemistry.moves import (
    founder,
    neighbour,
    with_dormant_reactions,
    with_dormant_sources,
    with_recruit,
)
from stentor.chemistry.mutation import mutate
from stentor.evolution.plan import plan_run
from stentor.formats import sbml_writer
from stentor.model.driven import with_inputs_as_species

PLANT = """
M => M + P; k_translation*M; M => ; k_mrna_decay*M; P => ; k_protein_decay*P
k_translation = 1; k_mrna_decay = 1; k_protein_decay = 1; M = 0; P = 0
"""
DISTURBED = ("k_translation", "k_mrna_decay", "k_protein_decay")
ANTITHETIC = """
$R = 1; R => R + Z1; R; P => P + Z2; P; Z1 + Z2 => ; 10*Z1*Z2; Z1 = 0; Z2 = 0
Z1 => Z1 + M; 2*Z1; Z2 + M => Z2; 50*Z2*M
"""
HIGH_GAIN = "$R = 1; R => R + M; 100*R*R; P + M => P; 100*P*M"
FOLLOWING = """
inputs = ["I", "k_translation"]
outputs = ["P"]
duration = 10
general_checks = []
[plant]
file = "plant.ant"
reads = ["P"]
changes = ["M"]
disturbances = ["k_translation"]
[[conditions]]
levels = [{ species = "I", at = 0, value = 1 }, { species = "k_translation", at = 5, value = 2 }]
targets = [{ species = "P", at = [4, 9], value = [1, 2] }]
"""


def test_integral_feedback_passes_and_high_gain_does_not(model):
    assert stentor.score(model(PLANT + ANTITHETIC), "controller").verdict.passed
    assert not stentor.score(model(PLANT + HIGH_GAIN), "controller").verdict.passed


@pytest.mark.parametrize(
    "reaction",
    [
        "A => B; k*A",
        "A => B; 3*k*j*A",
        "A -> B; k*A - j*B",
        "A -> B; j*A - k*B",
        "A -> B; k*(A - B)",
        "A => B; k^2*A",
        "A => B; (k + j)*A",
        "A => B; k*A/(j + A)",
        "A => B; twice*A; twice := 2*k",
        "=> B; k; A => ; k*A",
    ],
)
def test_a_parameter_held_as_an_input_acts_as_in_libroadrunner(model, reaction):
    network = model(f"{reaction}; A = 2; B = 0.5; k = 1; j = 0.7")
    runner = roadrunner.RoadRunner(sbml_writer.write(network))
    runner["k"] = 0.3
    expected = np.array(runner.simulate(0, 4, 9, ["[A]", "[B]"]))
    course = stentor.simulate(with_inputs_as_species(network, ["k"]), 4, 9, levels={"k": [(0, 0.3)]})
    assert np.column_stack((course.A, course.B)) == pytest.approx(expected, rel=1e-4, abs=1e-6)


def _descendants(chemistry, seed):
    rng, generator = Random(seed), np.random.default_rng(seed)
    genome = founder(chemistry, rng)
    for _ in range(6):
        yield from (genome, with_dormant_reactions(genome, 8, rng))
        if (recruited := with_recruit(genome, rng)) is not genome:
            yield with_dormant_sources(recruited, 8, rng)
        genome = mutate(neighbour(genome, rng), 0.2, generator)[0].trimmed()


@pytest.mark.parametrize("seed", range(25))
def test_no_move_breaks_the_controllers_wiring(seed):
    task, settings = plan_run("controller", {"keep": {}, "unread": [], "initial": {"M": 3}})
    for genome in _descendants(chemistry_for(task, settings.chemistry), seed):
        network = genome.network()
        plant = [each for each in network.reactions if each.species.intersection(DISTURBED)]
        assert sorted((each.changes, each.forward) for each in plant) == [
            ((("M", -1),), 1),
            ((("P", -1),), 1),
            ((("P", 1),), 1),
        ]
        assert (network["M"].initial, network["P"].initial) == (0, 0)
        for added in set(network.reactions) - set(plant):
            changes = {name: by for name, by in added.changes if name != "B1"}
            assert changes.keys().isdisjoint({"P", "R"})
            assert "M" not in dict(added.reactants) or changes == {"M": -1}


@pytest.mark.parametrize("seed", range(10))
def test_no_move_changes_a_conserved_total(seed):
    task, settings = plan_run("switch", {"conserve": "O + 2 D", "initial": {"D": 1}})
    for genome in _descendants(chemistry_for(task, settings.chemistry), seed):
        for reaction in genome.network().reactions:
            changes = dict(reaction.changes)
            assert changes.get("O", 0) + 2 * changes.get("D", 0) == 0


@pytest.mark.parametrize(
    ("task", "settings", "cause"),
    [
        ("switch", {"unread": "Q"}, "unknown species in a wiring rule 'Q'"),
        ("switch", {"conserve": "O + o"}, "did you mean 'O'"),
        ("switch", {"conserve": "O - A"}, "cannot read the total"),
        ("switch", {"unchanged": "O"}, "no network can affect O"),
        ("switch", {"conserve": "O"}, "no network can affect O"),
        ("controller", {"unchanged": "M"}, "no network can affect P"),
        ("controller", {"conserve": "M + P"}, "must stay, and it changes M \\+ P"),
        ("controller", {"chemistry": "polymer"}, "need the open chemistry"),
        ("controller", {"dilution": 0.1}, "dilution would change the plant"),
        ("controller", {"max_reactions": 3}, "the plant alone has 3"),
        ("switch", {"conserve": "O + D", "initial": {"D": 1}, "dilution": 0.1}, "would drain the total"),
    ],
)
def test_a_rule_that_cannot_be_met_is_refused(task, settings, cause):
    with pytest.raises(StentorError, match=cause):
        stentor.evolve(task, evaluations=100, **settings)


def _task_around(plant, reads=("P",), disturbances=("k",), inputs=("I", "k"), **others):
    levels = {"I": Doses(0, 1), "k": Doses(3, 2)}
    series = [Series("disturbed", 6, levels=levels, targets={"P": Targets([2, 6], [1, 2])})]
    plant = Plant(plant, reads, ["M"], disturbances)
    return Task("held", inputs, ["P"], series, general_checks=(), plant=plant, **others)


GENE = "M => M + P; k*M; M => ; M; P => ; P; M = 0; P = 0; k = 1\n"


@pytest.mark.parametrize(
    ("text", "given", "cause"),
    [
        (GENE, {"reads": ["p"]}, "did you mean 'P'"),
        (GENE + "M => ; M/(1 + M)", {}, "mass action"),
        (GENE.replace("k = 1", "k = 0"), {}, "a value above zero"),
        (GENE.replace("k", "kk"), {}, "did you mean 'kk'"),
        (GENE, {"disturbances": []}, "under both inputs"),
        (GENE.replace("k*M", "M").replace("M = 0", "M = k"), {}, "no rate or rule"),
        (GENE + "P => B1; P; B1 = 0", {}, "give yours another id"),
        (
            GENE + "P => P + J; P; J = 0",
            {"inputs": ["I", "J", "k"], "chemistry": {"make_inputs": False}},
            "makes the input J",
        ),
    ],
)
def test_an_unfit_plant_is_refused(model, text, given, cause):
    with pytest.raises(StentorError, match=cause):
        stentor.evolve(_task_around(model(text), **given), evaluations=100)


def test_refining_and_pruning_keep_the_plant_however_it_is_spelt(model):
    plant = "=> P; k*q*M; $S => M; s*S; M => ; M; P => ; P; M = 0; P = 0; S = 1; k = 1; q = 1; s = 0.2\n"
    task, whole = _task_around(model(plant)), model(plant + "$I = 1; added: I => I + M; 0.1*I")
    before = {each.id: each.forward for each in whole.reactions if each.id != "added"}
    refined = stentor.refine(whole, task, keep={"M ->": "free"}).network
    assert refined.reactions[-1].forward > 0.2
    for result in (refined, stentor.prune(whole, task, skill_loss=1).core):
        assert {each.id: each.forward for each in result.reactions if each.id != "added"} == before


def test_a_start_that_could_hide_a_breach_of_the_rules_is_refused(model):
    with pytest.raises(StentorError, match="must be plain mass action"):
        stentor.evolve(_task_around(model(GENE)), start=model(GENE + "$I = 1; => M; I/k"), evaluations=100)


def test_a_run_resumes_without_its_plants_file_and_its_core_keeps_the_plant(tmp_path):
    (tmp_path / "plant.ant").write_text(PLANT.replace("k_mrna_decay = 1", "k_mrna_decay = 3"))
    (tmp_path / "task.toml").write_text(FOLLOWING)
    stentor.evolve(tmp_path / "task.toml", evaluations=1500, out=tmp_path / "run", report=False)
    (tmp_path / "plant.ant").unlink()
    core = stentor.resume(tmp_path / "run", evaluations=3000).core
    kinetics = {(each.equation(), each.forward) for each in core.reactions}
    assert kinetics >= {("M → ∅", 3), ("P → ∅", 1), ("M + k_translation → M + P + k_translation", 1)}
