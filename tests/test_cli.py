import json
import signal
import subprocess
import sys

import pytest

import stentor
from stentor.cli import run


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("evolve abba", "did you mean 'ab-ba'"),
        ("evolve clocked --seconds -1", "seconds"),
        ("evolve clocked --seconds nan", "seconds"),
        ("evolve clocked --seconds soon", "--seconds"),
        ("evolve clocked --seconds 1 --evaluations 5", "not both"),
        ("evolve clocked --workers 0", "workers"),
        ("evolve clocked --method papyrus", "'paper'"),
        ("evolve clocked --set alphabet=1", "alphabet"),
        ("evolve clocked --set sigma=0.1", "paper's method"),
        ("evolve clocked --set alfabet=3", "did you mean 'alphabet'"),
        ("evolve clocked --from nothing.xml", "No such file"),
        ("score nothing.xml clocked", "No such file"),
        ("resume .", "not a run folder"),
        ("evolv", "evolve"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(refused, tmp_path, arguments, cause):
    assert cause in refused(*arguments.split())
    assert not list(tmp_path.iterdir())


def test_results_are_never_overwritten(refused, evolved):
    folder = evolved[1]
    before = (folder / "best.xml").read_bytes()
    assert "in use" in refused("evolve", "clocked", "--out", folder)
    assert "in use" in refused("explain", folder / "best.xml", "--task", "clocked", "--out", folder)
    assert "exists" in refused("refine", folder / "core.xml", "clocked", "--out", folder / "best.xml")
    assert "exists" in refused("simulate", folder / "core.xml", "--out", folder / "best.xml")
    assert (folder / "best.xml").read_bytes() == before


def test_score_simulate_and_tasks(evolved, capsys, tmp_path):
    result, folder = evolved
    assert run(["score", str(folder / "best.ant"), "non-clocked", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["skill"] == result.skill
    assert (
        run(
            [
                "simulate",
                str(folder / "best.json"),
                "--points",
                "3",
                "--bolus",
                "S=3@1,2",
                "--plot",
                str(tmp_path / "a.png"),
            ]
        )
        == 0
    )
    assert capsys.readouterr().out.startswith("time,S,C,O,")
    assert run(["tasks"]) == 0
    assert "two-bit" in capsys.readouterr().out
    assert run(["tasks", "all", "--out", str(tmp_path / "all.svg")]) == 0
    assert "S bolus" in (tmp_path / "all.svg").read_text()


def test_help_loads_no_heavy_library():
    check = "import sys, stentor.cli; stentor.cli.run(['--help']); assert not {'numpy', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, capture_output=True)


def test_every_public_name_loads():
    assert all(getattr(stentor, name) for name in stentor.__all__)


def test_ctrl_c_keeps_the_best_so_far(tmp_path):
    command = [
        sys.executable,
        "-m",
        "stentor",
        "evolve",
        "two-bit",
        "--seconds",
        "200",
        "--no-report",
        "--out",
        tmp_path,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        while "skill about" not in process.stderr.readline():
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert "stopped by interrupt" in process.communicate()[0]
    assert process.returncode == 130
    assert stentor.load(tmp_path / "best.xml").conversions
