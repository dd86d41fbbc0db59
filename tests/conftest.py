import os
from pathlib import Path

import pytest
from hypothesis import settings

import stentor
from stentor.cli import run

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def outside():
    """Other people's models and test cases, which are not part of this repository."""
    if not os.environ.get("STENTOR_OUTSIDE_DATA"):
        pytest.skip("STENTOR_OUTSIDE_DATA is not set")
    return Path(os.environ["STENTOR_OUTSIDE_DATA"])


@pytest.fixture
def model(tmp_path):
    """Loads Antimony text."""

    def load(text):
        path = tmp_path / "typed.ant"
        path.write_text(text)
        return stentor.load(path)

    return load


@pytest.fixture
def refused(capsys, tmp_path, monkeypatch):
    """Runs a command that must fail with status 2 and one line, and gives that line."""
    monkeypatch.chdir(tmp_path)

    def check(*arguments):
        capsys.readouterr()
        assert run([str(each) for each in arguments]) == 2
        (line,) = [each for each in capsys.readouterr().err.splitlines() if each.startswith("stentor:")]
        return line

    return check


@pytest.fixture(scope="session")
def evolved(tmp_path_factory):
    """A short run's result and folder."""
    folder = tmp_path_factory.mktemp("runs") / "non-clocked"
    return stentor.evolve("non-clocked", seed=1, evaluations=70_000, out=folder, report=False), folder
