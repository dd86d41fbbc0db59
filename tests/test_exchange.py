"""Exports with names and units, and files as other tools write them."""

import math
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import libsbml
import numpy as np
import pytest
import roadrunner

import stentor
from stentor import Network, Reaction, Species, Units, side
from stentor.formats import antimony_text, sbml_reader, sbml_writer

CASES = Path(os.environ.get("STENTOR_OUTSIDE_DATA") or "absent", "cases", "models")

needs_cases = pytest.mark.skipif(not CASES.exists(), reason="needs STENTOR_OUTSIDE_DATA")


def test_an_edited_export_keeps_its_unit_of_volume(model, tmp_path):
    for number, (units, size) in enumerate([(Units("nM", "min", "fL"), 1), (Units("nM", "min"), 2)]):
        network = replace(model(f"compartment c = {size}; species X in c; => X; k; k = 100"), units=units)
        (path := tmp_path / f"{number}.xml").write_text(
            sbml_writer.write(network).replace('value="100"', 'value="101"')
        )
        assert (stentor.load(path).units, stentor.load(path).constants) == (units, {"k": 101})


def test_libroadrunner_gives_an_exported_reversible_step_its_noise(model):
    runner = roadrunner.RoadRunner(sbml_writer.write(model("A -> B; A - B; A = 20")))
    runner.setIntegrator("gillespie")
    runner.integrator.seed, runner.integrator.variable_step_size = 1, False
    assert np.var(runner.simulate(0, 4000, 2001, ["A"])) == pytest.approx(5, rel=0.15)


def test_an_export_is_volume_times_constant_times_levels_under_the_users_names(model):
    network = model("compartment c = 2; species A in c, B in c; R: A -> B; c*(on*A - off*B); on = 3; off = 5")
    sbml = sbml_writer.write(network)
    document = libsbml.readSBMLFromString(sbml)
    laws = [each.getKineticLaw().getFormula() for each in document.getModel().getListOfReactions()]
    assert laws == ["c * on * A", "c * off * B"]
    assert sbml_reader.read(sbml).reactions == network.reactions


def test_an_archive_with_no_one_model_is_refused(tmp_path, refused):
    with zipfile.ZipFile(tmp_path / "two.omex", "w") as archive:
        entries = "".join(f'<content location="{name}.xml" format="specifications/sbml"/>' for name in "ab")
        archive.writestr("manifest.xml", f"<omexManifest>{entries}</omexManifest>")
    (tmp_path / "text.omex").write_text("not a zip file")
    assert "holds a.xml, b.xml" in refused("simulate", "two.omex")
    assert "COMBINE archive" in refused("simulate", "text.omex")


@needs_cases
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("empty-list.xml", 2),
        ("no-stoichiometry.xml", 2),
        *((name, 1 / math.e) for name in ("ode.ant", "comp_only_submodels.xml", "model.omex")),
    ],
)
def test_files_as_other_tools_write_them(name, wanted):
    assert float(stentor.simulate(CASES / name, 1, 2).to_dataarray()[0, -1]) == pytest.approx(wanted)


@needs_cases
def test_units_as_other_tools_write_them():
    assert stentor.load(CASES / "via_copasi.xml").units == Units("nM", "min")
    assert stentor.load(CASES / "edited_units.xml").units == Units("µM", "min")
    counts = stentor.simulate(CASES / "nanomolar-cell.xml", points=2, stochastic=True, runs=2000).M[:, 0]
    assert float(counts.mean()) == pytest.approx(60.22, abs=0.05)
    fitted = stentor.refine(CASES / "uM-seconds.xml", CASES / "uM-minutes.csv").network
    assert (fitted.reactions[0].forward, fitted.units.time) == (pytest.approx(0.005, rel=1e-3), "s")


@pytest.mark.parametrize("name", ["volume", "length", "area", "substance", "extent", "time_unit", "__main"])
def test_a_name_that_antimony_reserves_can_be_saved(name):
    network = Network((Species(name, 1.0),), (Reaction("R", side(name), (), 1.0),), name, Units("nM", "s"))
    (species,) = sbml_reader.read(antimony_text.as_sbml(antimony_text.write(network))).species
    assert (species.name, species.initial) == (name, 1.0)
