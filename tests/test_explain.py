import numpy as np
import pytest
from known import KINDS, TWO_MEMORIES, USELESS

import stentor
from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.beliefs import random_network
from stentor.explanation.analyses.extinction import extinction_curve, extinction_in
from stentor.explanation.analyses.memory import find_memory

RESTORED = "S + M -> O; 9*S*M - O; C + O => M + W; 5*C*O"
LINGERING = "S + C => M; 5*S*C; M + S => O + W; M*S; S => ; 1*S; C => ; 9*C"


def names(network, *ports):
    return [motif.name for motif in stentor.find_motifs(network, *ports)]


@pytest.mark.parametrize("rule", ["refit", "paper"])
def test_planted_useless_reactions_go(model, rule):
    planted = model(TWO_MEMORIES + USELESS)
    fitted = stentor.refine(planted, "two-bit").network
    assert stentor.score(fitted, "two-bit").skill > 0.5
    left = {each.id for each in stentor.prune(fitted, "two-bit", rule=rule).core.conversions}
    assert {"read", "write"} <= left
    assert not left & {"idle1", "idle2", "idle3"}


def test_a_network_that_is_worse_than_no_output_is_not_pruned_to_nothing(model):
    too_loud = model(TWO_MEMORIES + "=> O; 50")
    assert stentor.score(too_loud, "two-bit").skill < -1
    assert stentor.prune(too_loud, "two-bit").core == too_loud


def test_a_network_that_is_only_worse_than_a_blind_guess_is_still_pruned(model):
    network = model(TWO_MEMORIES + USELESS)
    assert -1 < stentor.score(network, "two-bit").skill < 0
    assert {each.id for each in stentor.prune(network, "two-bit", rule="paper").core.conversions} == {
        "read",
        "write",
    }


def test_an_association_that_is_nothing_to_the_task_is_not_reported_as_one(model):
    def reported(gain):
        network = model(KINDS["associative"][0].replace("M + O; 2*S*M", f"M + O; {gain}*S*M"))
        return stentor.explain(network, "pavlov").evidence.conditioning.association.verdict

    assert (reported(0.1), reported(1e-4)) == (True, False)


def test_the_planted_memories_are_named_and_a_bystander_is_not(model):
    # Y records pairings as well as L does, but nothing reads it.
    network = model(TWO_MEMORIES + "C + T => C + T + Y; 5*C*T; Y => ; 0.01*Y")
    memory = find_memory(network, stentor.get_task("non-clocked"), Evaluator())
    assert (memory.long_term, memory.short_term) == (("L",), ("T",))
    pushes = memory.manipulations.set_index(["species", "manipulation"])
    assert pushes.output_when_high["L", "more decay"] < 0.1 * pushes.output_when_high["", "none"]
    assert pushes.output_when_low["L", "more inflow"] > 3 * pushes.output_when_low["", "none"]


def test_a_slow_species_of_a_network_that_learns_nothing_is_no_memory(model):
    sluggish = model("S => ; 5*S; C => ; 5*C; O => ; O; => O; 2; S => S + O; 3*S; O + C => ; O*C")
    explained = stentor.explain(sluggish, "non-clocked")
    memory = explained.evidence.memory
    assert (memory.long_term, memory.short_term) == ((), ())
    assert "no species is named" in str(explained)


def test_a_network_with_no_memory_has_none_named(model):
    memory = find_memory(
        model("S => O; 9*S; O => ; 9*O; C => ; 9*C"), stentor.get_task("non-clocked"), Evaluator()
    )
    assert (memory.long_term, memory.short_term) == ((), ())


@pytest.mark.parametrize(
    ("text", "motif"),
    [(TWO_MEMORIES, "two memories"), (RESTORED, "restored memory"), (LINGERING, "lingering stimulus")],
)
def test_each_motif_is_found_under_renaming(model, text, motif):
    assert names(model(text)) == [motif]
    renamed = text.translate(
        str.maketrans({"S": "bell", "C": "meat", "O": "drool", "L": "O", "T": "S", "M": "C"})
    )
    assert names(model(renamed), "bell", "meat", "drool") == [motif]


@pytest.mark.parametrize(
    "text",
    [
        TWO_MEMORIES.replace("C + T => 2 L; 20*C*T", "C + T => W; 20*C*T"),
        TWO_MEMORIES.replace("C + T => 2 L; 20*C*T", "C + Z => L; 20*C*Z"),
        TWO_MEMORIES.replace("C + T => 2 L; 20*C*T", "L -> C + T; 20*L - 1e-4*C*T"),
        RESTORED.replace("M + W", "W"),
        LINGERING.replace("1*S", "9*S"),
    ],
)
def test_look_alikes_are_not_motifs(model, text):
    assert names(model(text)) == []


def test_the_census_ignores_names_rates_and_order(model):
    twin = "\n".join(reversed(TWO_MEMORIES.replace("L", "Q").replace("8*", "3*").splitlines()))
    swapped = TWO_MEMORIES.translate(str.maketrans("SC", "CS"))
    table = stentor.census([model(text) for text in (TWO_MEMORIES, RESTORED, twin, swapped)])
    assert list(table.networks) == [2, 1, 1]
    assert table.motifs[0] == "two memories"


def test_connection_density_skips_species_in_no_reaction(model):
    assert stentor.connection_density(model("A + B => C; A*B; C => A; C; D => ; D")) == pytest.approx(5 / 3)


def test_a_counter_of_evidence_gives_the_posterior_with_the_right_weights(model):
    # Lasting S and C count the events, and the log odds are ln 9 × (paired − unpaired) = ln 9 × (2C − S) / 3.
    fit = stentor.fit_beliefs(model("species S, C, O"), "noisy-clocked")
    assert fit.correlation > 0.95
    assert fit.coefficients["C"] == pytest.approx(2 * np.log(9) / 3, rel=0.25)
    assert fit.coefficients["S"] == pytest.approx(-np.log(9) / 3, rel=0.25)
    assert stentor.fit_beliefs(random_network(0), "ab-ba").correlation < 0.5


def test_extinction_is_told_from_forgetting(model):
    unlearns = extinction_in(extinction_curve(model(TWO_MEMORIES.replace("0.05*L^2", "0*L^2")), Evaluator()))
    assert (unlearns.falls, unlearns.holds) == (True, True)
    forgets = "C => M; 9*C; M => ; 0.3*M; S + M => O + M; S*M; S => ; 9*S; O => ; 9*O"
    fades = extinction_in(extinction_curve(model(forgets), Evaluator()))
    assert (fades.falls, fades.holds) == (True, False)
