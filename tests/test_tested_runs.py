"""What whole runs and the commands do with a verdict, also when a task has changed."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import judge
import pandas as pd
import pytest
from browser import check_page
from following import FOLLOW

import stentor
from stentor.cli import run
from stentor.evolution import run as evolution
from stentor.tasks.verdict import Verdict

STORED = Path(__file__).parent / "stored" / "version-1"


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
