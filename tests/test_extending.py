"""What docs/architecture.md says of adding a chemistry, an analysis and a simulator is run as it stands there."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from known import TWO_MEMORIES

import stentor
from stentor.chemistry.catalog import CHEMISTRIES
from stentor.chemistry.given import genome_of
from stentor.engine.evaluator import Evaluator, Noise
from stentor.engine.libroadrunner import RoadRunner
from stentor.explanation.analyses.extinction import extinction_curve
from stentor.explanation.report import page
from stentor.formats import sbml_writer
from stentor.tasks.task import Purpose

PAGE = (Path(__file__).parent.parent / "docs" / "architecture.md").read_text()


def recipe(heading):
    names = {}
    exec(re.search(rf"### {heading}\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return names


def test_a_new_law_runs():
    made = stentor.resting_state(recipe("A rate law")["network"])["P"]
    assert made == pytest.approx(np.roots([1, 0, 1, -2]).real.max())


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_new_chemistry_is_searched_pruned_and_stored(monkeypatch, tmp_path, method):
    monkeypatch.setitem(CHEMISTRIES, "catalytic", recipe("A chemistry")["Catalytic"])
    settings = {"chemistry": "catalytic", "method": method, "report": False}
    result = stentor.evolve("clocked", evaluations=3000, out=tmp_path / "run", **settings)
    assert result.skill > 0
    for reaction in result.best.conversions:
        assert set(dict(reaction.reactants)) & set(dict(reaction.products))
    assert genome_of(stentor.load(tmp_path / "run" / "core.xml")).chemistry.settings.kind == "catalytic"


def test_a_new_analysis_is_in_the_report(monkeypatch, model):
    monkeypatch.setattr(page, "SECTIONS", [recipe("An analysis")["rest_section"]])
    (table,) = stentor.explain(
        model("S => O; S; O => ; 2*O; => O; 1; C => ; C"), "two-bit", skill_loss=0
    ).page.sections["At rest"]
    assert table.data.set_index("species").level["O"] == pytest.approx(0.5)


def by_libroadrunner(network, evaluator):
    return RoadRunner(sbml_writer.write(network), evaluator.tolerance)


@pytest.mark.parametrize(
    ("method", "within"), [(by_libroadrunner, 1e-3), (Noise(10_000.0), 0.1)], ids=["libroadrunner", "noise"]
)
def test_an_analysis_gives_the_same_by_any_simulator_and_after_being_sent_elsewhere(model, method, within):
    network = model(TWO_MEMORIES)
    with Evaluator(method).on(2) as evaluator:
        sent = pickle.loads(pickle.dumps(evaluator))
    usual = extinction_curve(network, Evaluator()).response
    np.testing.assert_allclose(extinction_curve(network, sent).response, usual, atol=within * usual.max())


def test_a_job_that_simulates_on_the_threads_that_run_it_finishes(model):
    task = stentor.get_task("clocked")
    batch = task.batch(200, Purpose.ANALYSIS)
    with Evaluator().on(2) as evaluator:
        nested = evaluator.map(lambda network: evaluator.readings(network, batch), [model(TWO_MEMORIES)] * 4)
    np.testing.assert_array_equal(nested[3], Evaluator().readings(model(TWO_MEMORIES), batch))
