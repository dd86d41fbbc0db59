import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stentor

DOCS = Path(__file__).parent.parent / "docs"


@pytest.mark.parametrize("page", sorted(DOCS.glob("tutorials/*.md")), ids=lambda page: page.stem)
def test_a_tutorial_runs_as_written(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names, blocks = {}, re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL)
    for language, code in blocks:
        subprocess.run(["bash", "-ec", code], check=True) if language == "sh" else exec(code, names)
    assert list(tmp_path.glob("*/report.html"))


def test_the_lecture_runs():
    names = {}
    for cell in json.loads((DOCS / "tutorials" / "lecture.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["findings"]._repr_html_().startswith("<iframe")


@pytest.mark.parametrize("page", ["tasks.md", "testing.md", "conditioning.md"])
def test_the_examples_of_tasks_are_tasks(tmp_path, page):
    names = {}
    for language, code in re.findall(r"```(toml|csv|python)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL):
        (tmp_path / f"task.{language}").write_text(code)
        exec(code, names) if language == "python" else names.update(task=tmp_path / f"task.{language}")
        result = stentor.evolve(names["task"], evaluations=500)
        assert result.score == stentor.score(result.best, names["task"])


def test_links_lead_somewhere_and_the_api_page_is_whole():
    for page in (*DOCS.rglob("*.md"), DOCS.parent / "README.md"):
        for link in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
            assert (page.parent / link).exists(), (page, link)
    assert [name for name in stentor.__all__ if f"`{name}" not in (DOCS / "api.md").read_text()] == []
