import json
from dataclasses import replace

import numpy as np
import pytest
from browser import check_page
from known import CLEARING, KINDS, READS_M, TWO_CUES

import stentor
from stentor.cli import run
from stentor.explanation.analyses.stress import with_rate_errors

NAMED = {"stimulus": "S", "control": "C", "output": "O"}


def verdicts(found):
    return {name: outcome.verdict for name, outcome in found.tests.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_known_kinds_are_told_apart_at_any_speed(model, kind):
    text, associative, habituates = KINDS[kind]
    network = model(text)
    slow = network.with_reactions(
        tuple(replace(each, forward=each.forward / 1000) for each in network.reactions)
    )
    found = stentor.assay(network, **NAMED)
    assert (found.associative, found.habituates) == (associative, habituates)
    assert verdicts(stentor.assay(slow, **NAMED)) == verdicts(found)


@pytest.mark.parametrize(
    "kind", [kind for kind, (_, associative, _) in KINDS.items() if associative is False]
)
def test_no_false_positive_when_rates_are_scaled_at_random(model, kind):
    network, rng = model(KINDS[kind][0]), np.random.default_rng(0)
    assert not any(stentor.assay(with_rate_errors(network, 0.4, rng), **NAMED).associative for _ in range(5))


def test_sensitisation_and_retention(model):
    assert stentor.assay(model(KINDS["sensitising"][0]), **NAMED).tests["sensitisation"].verdict
    tests = stentor.assay(model(KINDS["associative"][0]), **NAMED).tests
    assert (tests["sensitisation"].verdict, tests["extinction"].verdict) == (False, False)
    assert float(tests["retention"].detail.split()[-1]) == pytest.approx(np.log(2) / 0.02, rel=0.02)


def test_cues_that_compete_show_reversal_overshadowing_and_blocking(model, tmp_path):
    found = stentor.assay(model(TWO_CUES.replace("0.3*", "0.1*")), **NAMED, out=tmp_path / "out")
    assert found.used["second"] == "B"
    assert all(
        verdicts(found)[name]
        for name in ("association", "extinction", "reversal", "overshadowing", "blocking")
    )
    assert verdicts(found)["spontaneous_recovery"] is False
    assert "Blocking: yes" in check_page(tmp_path / "out" / "report.html")


def test_the_published_network_is_not_associative(outside):
    path = outside / "models" / "published-clocked.ant"
    found = stentor.assay(path, **NAMED, dose=3, period=1, gap=0.2, measure="area", delivery="bolus")
    np.testing.assert_allclose(found.tests["association"].data.response[:3], [0.504, 0.510, 0.516], rtol=0.02)
    assert found.associative is False
    assert stentor.assay(path, **NAMED).associative is False


def test_a_screen_finds_the_triple_and_nothing_in_a_relay(model):
    found = stentor.assay(model(KINDS["associative"][0]))
    assert found.associative
    assert {role: found.used[role] for role in NAMED} == NAMED
    assert stentor.assay(model(KINDS["relay"][0])).associative is False
    assert stentor.assay(model(KINDS["habituating"][0])).habituates


def test_boundary_species_get_held_levels(model):
    found = stentor.assay(
        model(
            "species $S, $C; O => ; 5*O\n"
            + READS_M
            + "S + C => S + C + M; 0*S; S => S + T; 5*S; T => ; 5*T; T + C => T + C + M; T*C"
        ),
        **NAMED,
    )
    assert found.associative
    assert found.used["held_as_levels"] == ["S", "C"]


def test_a_model_beyond_mass_action_is_assayed_too(tmp_path):
    (tmp_path / "saturating.ant").write_text(CLEARING + READS_M + "=> M; 2*S*C/(1 + S*C)")
    assert stentor.assay(tmp_path / "saturating.ant", **NAMED).associative


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("S => S + X; S; X => ; X", "no response"),
        ("=> X; 1; X => X + O; X", "keeps changing"),
        ("2 X => 3 X; X^2; X = 1", "blows up"),
    ],
)
def test_untestable_models_get_a_reason(model, text, reason):
    found = stentor.assay(model(CLEARING + text), **NAMED, start="rest")
    assert found.associative is None
    assert reason in found.tests["association"].detail


def test_a_folder_gives_one_table_with_a_reason_for_each_skip(tmp_path, capsys, refused):
    for kind in ("associative", "relay"):
        (tmp_path / f"{kind}.ant").write_text(KINDS[kind][0])
    (tmp_path / "page.xml").write_text("<html></html>")
    assert run(["assay", str(tmp_path), "--json", "--workers", "1"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert [row["associative"] for row in rows] == [True, None, False]
    assert "web page" in rows[1]["reason"]
    assert "time limit" in stentor.assay_many(tmp_path, time_limit=1e-6, workers=1).results.reason[0]
    assert "did you mean 'O'" in refused("assay", "relay.ant", "--output", "o")


def test_one_models_verdicts_as_json(tmp_path, capsys):
    (tmp_path / "cell.ant").write_text(KINDS["association on habituation"][0])
    assert run(["assay", str(tmp_path / "cell.ant"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["associative"], found["habituates"]) == (True, True)
