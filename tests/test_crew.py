"""A run's jobs on threads and processes."""

import multiprocessing
import os
import threading
import time
from contextlib import closing

import pytest

import stentor
from stentor.support import crew
from stentor.support.crew import Crew
from stentor.support.workers import threads


def where(_):
    time.sleep(0.01)
    return os.getpid()


def places_of_a_few_jobs(team):
    return {outcome() for outcome in [team.submit(None) for _ in range(8)]}


def test_processes_join_once_they_have_started(monkeypatch):
    monkeypatch.setattr(crew, "_SECONDS_ON_THREADS", 0)
    with closing(Crew(2, where, lambda: where)) as team:
        places, patience = places_of_a_few_jobs(team), time.monotonic() + 60
        while len(places) < 2 and time.monotonic() < patience:
            places |= places_of_a_few_jobs(team)
    assert len(places) == 2


def test_work_that_cannot_travel_stays_on_threads(monkeypatch):
    monkeypatch.setattr(crew, "_SECONDS_ON_THREADS", 0)
    lock = threading.Lock()
    with closing(Crew(2, where, lambda: lock and where)) as team:
        assert places_of_a_few_jobs(team) == {os.getpid()}


def test_a_search_on_another_process_finds_the_same_network(monkeypatch):
    alone = stentor.evolve("two-bit", seed=3, evaluations=15_000, workers=1)

    def in_a_process(team, job):
        if team._rebuild:
            team._start_processes()
        return team._processes.submit(crew._work_here, job).result

    monkeypatch.setattr(Crew, "submit", in_a_process)
    apart = stentor.evolve("two-bit", seed=3, evaluations=15_000, workers=2)
    assert apart.best == alone.best
    assert apart.run.state.evaluations == alone.run.state.evaluations


def test_a_process_that_may_not_start_others_stays_on_threads(monkeypatch):
    monkeypatch.setattr(crew, "_SECONDS_ON_THREADS", 0)
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    with closing(Crew(2, where, lambda: where)) as team:
        assert places_of_a_few_jobs(team) == {os.getpid()}


def test_work_that_is_started_runs_beside_its_caller_and_hands_on_its_error():
    meeting = threading.Barrier(2, timeout=30)
    with threads(2) as workers:
        outcome = workers.start(lambda: (meeting.wait(), workers.map(abs, [-1, -2]))[1])
        meeting.wait()
        assert outcome() == [1, 2]
        with pytest.raises(ZeroDivisionError):
            workers.start(lambda: 1 / 0)()
