import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from browser import check_page
from distributed import Client, LocalCluster

import stentor
from stentor.cli import run
from stentor.evolution import run as evolution
from stentor.support.job_pool import Failure, JobPool
from stentor.support.run_folder import existing_folder

PAPER = {"method": "paper", "evaluations": 4000, "report": False}
GRID = {"sigma": [0.02, 0.1], "alphabet": [1, 2, 3]}


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_run_killed_at_random_moments_ends_as_an_unbroken_one(tmp_path, monkeypatch, method):
    """Forked children keep this quick. benchmarks/studies.py does the same to the real command."""
    script = f"""
import os, random, signal, stentor
from pathlib import Path
from stentor.evolution import run as evolution
evolution.CHECKPOINT_SECONDS = 0.05
given = dict(method="{method}", evaluations={8000 if method == "paper" else 60_000}, report=False, workers=2)
stentor.evolve("two-bit", out="whole", **given)
stentor.resume
for attempt in range(21):
    if not (child := os.fork()):
        if attempt < 20:
            signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, random.Random(attempt).uniform(0.005, 0.3))
        stentor.resume("broken") if Path("broken").exists() else stentor.evolve("two-bit", out="broken", **given)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""
    statuses = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.split()
    assert statuses.count("-9") >= 15
    assert set(statuses) == {"-9", "0"}
    assert (tmp_path / "broken" / "best.xml").read_bytes() == (tmp_path / "whole" / "best.xml").read_bytes()


def test_a_torn_checkpoint_costs_one_interval_and_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(evolution, "CHECKPOINT_SECONDS", 0.1)
    whole = stentor.evolve("two-bit", out=tmp_path, **PAPER)
    checkpoint = tmp_path / "checkpoint.json"
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    assert stentor.resume(tmp_path).best == whole.best
    assert "going back one checkpoint" in caplog.text


def test_a_full_disk_says_so_and_loses_only_the_last_interval(tmp_path, monkeypatch):
    monkeypatch.setattr(evolution, "CHECKPOINT_SECONDS", 0.0)
    room = iter(range(20))

    def fill_up(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with (
        monkeypatch.context() as patch,
        pytest.raises(stentor.StentorError, match=r"No space left.*stentor resume"),
    ):
        patch.setattr(os, "fsync", fill_up)
        stentor.evolve("two-bit", out=tmp_path, **PAPER)
    with existing_folder(tmp_path) as folder:
        assert folder.load_checkpoint()["state"]["round"] == 19
    assert stentor.resume(tmp_path).best == stentor.evolve("two-bit", **PAPER).best


def test_resume_extends_a_finished_run_and_only_one_process_may_write(tmp_path, refused):
    folder = tmp_path / "run"
    short = stentor.evolve("two-bit", out=folder, **PAPER)
    with existing_folder(folder):
        other = subprocess.run(
            [sys.executable, "-m", "stentor", "resume", folder], capture_output=True, text=True, check=False
        )
    assert (other.returncode, "another process" in other.stderr) == (2, True)
    assert "new total" in refused("resume", folder, "--evaluations", "100")
    assert run(["resume", str(folder), "--evaluations", "9000"]) == 0
    stored = json.loads((folder / "result.json").read_text())
    assert stored["evaluations"] == 9000
    assert stored["error"] < short.error


def test_the_first_formats_still_open(tmp_path):
    stored = Path(__file__).parent / "stored" / "version-1"
    for name in ("plan.json", "checkpoint.json"):
        (tmp_path / name).write_bytes((stored / name).read_bytes())
    network = stentor.load(stored / "best.json")
    assert stentor.load(stored / "best.xml") == stentor.load(stored / "best.ant") == network
    assert stentor.resume(tmp_path).error == pytest.approx(stentor.score(network, "two-bit").error)


@pytest.fixture(scope="module")
def local_sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep") / "out"
    return stentor.sweep(
        "two-bit", GRID, replicates=3, method="paper", evaluations=1500, workers=2, out=folder
    ), folder


def test_failed_runs_do_not_sink_a_sweep(local_sweep):
    found, folder = local_sweep
    failed = found.results[found.results.failure != ""]
    assert (len(found.results), set(failed.alphabet)) == (18, {1})
    row = found.results.iloc[4]
    alone = stentor.evolve(
        "two-bit",
        method="paper",
        evaluations=1500,
        sigma=row.sigma,
        alphabet=int(row.alphabet),
        seed=int(row.seed),
    )
    assert alone.skill == row.skill
    assert stentor.load(folder / "networks" / "run-4.xml") == alone.best
    assert "12 of 18 runs finished" in check_page(folder / "report.html")


def test_a_resumed_sweep_redoes_only_what_is_missing(local_sweep, caplog):
    folder = local_sweep[1]
    table, journal = (folder / "results.csv").read_bytes(), folder / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-30])
    before = {path: path.stat().st_mtime_ns for path in (folder / "networks").iterdir()}
    stentor.resume(folder, workers=1)
    assert sum(path.stat().st_mtime_ns != then for path, then in before.items()) == 1
    assert (folder / "results.csv").read_bytes() == table
    assert "torn" in caplog.text


def test_a_dask_cluster_gives_the_same_table_though_a_worker_is_killed(local_sweep):
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_midway(_, done):
            if done and done > 0.4 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        found = stentor.sweep(
            "two-bit",
            GRID,
            replicates=3,
            method="paper",
            evaluations=1500,
            scheduler=cluster.scheduler_address,
            progress=kill_midway,
        )
        by_client = stentor.sweep("baldwin", replicates=2, scheduler=client)
    assert not victims
    pd.testing.assert_frame_equal(found.results, local_sweep[0].results)
    pd.testing.assert_frame_equal(
        by_client.results, stentor.sweep("baldwin", replicates=2, workers=1).results
    )


def test_a_job_that_kills_its_process_fails_alone():
    def work(number):
        time.sleep(0.05)
        return os._exit(1) if number == 2 else number

    outcomes = dict(JobPool(2).outcomes(work, enumerate(range(8))))
    assert isinstance(outcomes.pop(2), Failure)
    assert outcomes == {number: number for number in range(8) if number != 2}


def test_a_sweep_of_the_1987_model_draws_a_phase_diagram(tmp_path, refused):
    assert (
        run(
            [
                "sweep",
                "baldwin",
                "--vary",
                "trials=10,1000",
                "--vary",
                "crossover=one-point,none",
                "--workers",
                "1",
                "--out",
                str(tmp_path / "out"),
            ]
        )
        == 0
    )
    table = (
        pd.read_csv(tmp_path / "out" / "results.csv")
        .query("crossover == 'one-point'")
        .groupby("trials")
        .found.mean()
    )
    assert table[1000] > table[10]
    assert (tmp_path / "out" / "figures" / "found-phases.svg").exists()
    check_page(tmp_path / "out" / "report.html")
    assert "did you mean 'trials'" in refused("sweep", "baldwin", "--vary", "trails=1,2")
