import os
from dataclasses import replace
from pathlib import Path
from random import Random

import libsbml
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stentor
from stentor import Network, Reaction, Species, Units, side
from stentor.chemistry.catalog import chemistry_of
from stentor.chemistry.given import genome_of
from stentor.chemistry.mutation import first_genome
from stentor.chemistry.settings import ChemistrySettings
from stentor.formats import antimony_text, sbml_reader, sbml_writer

AWKWARD = Network(
    (
        Species("gamma", 1 / 3, 'say "<b>" & go'),
        Species("2x", 7.0, volume=2.0, compartment="time"),
        Species("time", 0.5, boundary=True),
        Species("<b>x</b>"),
    ),
    (
        Reaction("1st", side("gamma", "time"), side("2x"), 0.1, 1e-9),
        Reaction("at", side("2x", "2x"), (("<b>x</b>", 0.5),), 0.05, quantum=0.5),
        Reaction("k_at", side("gamma"), (), 0.3, forward_factors=("2x", "gamma")),
    ),
    "pi",
    Units("nM", "minutes"),
)


def cases(kind):
    folder = Path(os.environ.get("STENTOR_OUTSIDE_DATA") or "absent", "sbml-cases", kind)
    return pytest.mark.parametrize("path", sorted(folder.glob("*-sbml-*.xml")), ids=lambda path: path.stem)


def read_case(path):
    lines = path.with_name(f"{path.name[:5]}-settings.txt").read_text().splitlines()
    settings = {key: value.strip() for key, _, value in (line.partition(":") for line in lines)}
    wanted = pd.read_csv(path.with_name(f"{path.name[:5]}-results.csv"), skipinitialspace=True)
    return settings, wanted, {"until": float(settings["duration"]), "points": int(settings["steps"]) + 1}


def check_deterministic_case(path, network):
    settings, wanted, grid = read_case(path)
    found = stentor.simulate(network, **grid)
    amounts = settings["amount"].replace(" ", "").split(",")
    names = [name for name in network.ids if name in wanted]
    assert names
    for name in names:
        values = found[name] * (network[name].volume if name in amounts else 1)
        np.testing.assert_allclose(
            values, wanted[name], float(settings["relative"]), float(settings["absolute"])
        )


@cases("mass-action")
def test_the_sbml_suites_mass_action_cases(path):
    check_deterministic_case(path, stentor.load(path))


@cases("other")
def test_the_sbml_suites_other_cases_are_right_or_refused(path):
    try:
        network = stentor.load(path)
    except stentor.UnsupportedModelError as error:
        assert " has " in str(error)
    else:
        check_deterministic_case(path, network)


@cases("stochastic")
def test_the_sbml_suites_stochastic_cases(path):
    settings, wanted, grid = read_case(path)
    runs = 2000
    found = stentor.simulate(path, **grid, stochastic=True, runs=runs, seed=1)
    for name in settings["variables"].replace(" ", "").split(","):
        mean, spread, counts = (
            wanted[f"{name}-mean"].to_numpy(),
            wanted[f"{name}-sd"].to_numpy(),
            found[name].to_numpy(),
        )
        varies = spread > 0
        assert (counts[:, ~varies] == mean[~varies]).all()
        z = runs**0.5 * (counts.mean(axis=0) - mean)[varies] / spread[varies]
        y = (runs / 2) ** 0.5 * (((counts - mean) ** 2).mean(axis=0)[varies] / spread[varies] ** 2 - 1)
        # The suite expects a correct simulator to miss at a point or so.
        assert (np.abs(z) > 3).sum() <= 1
        assert (np.abs(y) > 5).sum() <= 1


@pytest.mark.parametrize("suffix", [".xml", ".ant", ".json"])
def test_awkward_names_survive_a_round_trip(tmp_path, suffix):
    stentor.save(AWKWARD, tmp_path / f"model{suffix}")
    assert stentor.load(tmp_path / f"model{suffix}") == AWKWARD


def test_the_standard_formats_hold_the_dynamics_without_our_annotation():
    sbml = sbml_writer.write(AWKWARD)
    assert libsbml.readSBMLFromString(sbml).checkConsistency() == 0
    for text in (sbml, antimony_text.as_sbml(antimony_text.write(AWKWARD))):
        plain = sbml_reader.read(text)
        assert [each.name for each in plain.species] == ['say "<b>" & go', "2x", "time", "<b>x</b>"]
        np.testing.assert_allclose(
            stentor.simulate(plain).to_dataarray(), stentor.simulate(AWKWARD).to_dataarray(), rtol=1e-7
        )


@given(
    st.integers(0, 10**6),
    st.sampled_from(["aggregate", "polymer", "open"]),
    st.sampled_from([".xml", ".ant"]),
)
def test_a_genome_survives_a_round_trip(tmp_path_factory, seed, kind, suffix):
    genome = first_genome(chemistry_of(ChemistrySettings(kind=kind), ("S", "C", "O"), ("O",)), Random(seed))
    path = tmp_path_factory.mktemp("trip") / f"model{suffix}"
    stentor.save(genome.network(), path)
    assert np.array_equal(genome_of(stentor.load(path)).values, genome.values)


def test_an_edit_by_hand_beats_the_annotation(tmp_path):
    path = tmp_path / "model.xml"
    path.write_text(sbml_writer.write(AWKWARD).replace('value="0.15"', 'value="0.45"'))
    assert stentor.load(path).reactions[2].forward == 0.9


@pytest.mark.parametrize(
    "law",
    [
        "6*A*B - 3*P",
        "3*(2*B*A - P)",
        "6*A*B*(1 - P/(2*A*B))",
        "f(A, B)*exp(ln(6)) + -3*P^1",
        "piecewise(6*A*B - P/(1/3), 2 > 1, 0)",
    ],
)
def test_mass_action_is_recognised_by_its_mathematics(model, law):
    (reaction,) = model(f"function f(x, y)\n x*y\nend\nR: A + B -> P; {law}").reactions
    assert replace(reaction, forward=6.0, reverse=3.0) == Reaction("R", side("A", "B"), side("P"), 6.0, 3.0)
    assert (reaction.forward, reaction.reverse) == pytest.approx((6, 3))


def test_a_counting_law_keeps_its_meaning(model):
    found = stentor.simulate(model("2 P => Q; 0.4*P*(P-1)/2; P = 10"), until=3, points=2)
    assert float(found.P[-1]) == pytest.approx(1 / (1 - 0.9 * np.exp(-0.4 * 3)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A => B; A; at (time > 1): A = 2", "the model has events"),
        ("A => B; delay(A, 1)", "a formula with 'delay'"),
        ("A => B; k*A; k = uniform(0, 1)", "distrib"),
        ("A => B; k*A; k = -1", "negative rate"),
        ("A -> B; k*A - B; k = -1", "negative rate"),
        ("A -> B; A - k*B; k = -1", "negative rate"),
        ("A => B; k*A", "k has no value"),
        ("A => B; A/0", "no value"),
        ("A => B; A; A = -1", "negative"),
        ('import "other.ant"', "imports another file"),
        ("A => ;; (", "not valid Antimony"),
    ],
)
def test_anything_else_is_refused_by_name(model, text, cause):
    with pytest.raises(stentor.StentorError, match=cause):
        model(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        ("<!doctype html>\n<html lang=en>", "web page"),
        (sbml_writer.write(AWKWARD)[:900], "cut short"),
        ('<!DOCTYPE sbml [<!ENTITY x SYSTEM "secret.txt">]><sbml>&x;</sbml>', "no entities"),
        (
            '<sbml xmlns="http://www.sbml.org/sbml/level3/version2/core">' + "<species/>" * 1001 + "</sbml>",
            "limit is 1,000 species",
        ),
    ],
    ids=range(6),
)
def test_broken_files_get_one_clear_line(refused, tmp_path, content, cause):
    (tmp_path / "model.xml").write_text(content)
    assert cause in refused("simulate", "model.xml")


def test_an_unknown_species_gets_the_nearest_as_a_hint():
    with pytest.raises(stentor.StentorError, match="did you mean 'gamma'"):
        stentor.simulate(AWKWARD, boluses={"gama": [(1, 1)]})


def test_a_model_with_events_runs_through_libroadrunner(tmp_path):
    (tmp_path / "enzyme.ant").write_text("S => P; 2*S/(0.5 + S); S = 0; at (time > 9): S = 0")
    found = stentor.simulate(tmp_path / "enzyme.ant", until=2, points=5, boluses={"S": [(1, 3)]})
    left = found.S.values[3:]
    np.testing.assert_allclose(0.5 * np.log(3 / left) + 3 - left, [1, 2], rtol=1e-6)
