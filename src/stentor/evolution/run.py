"""Driving a search: budgets, progress and checkpoints around its step function."""

import hashlib
import threading
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from stentor.engine.evaluator import Evaluator
from stentor.errors import StentorError
from stentor.evolution.plan import RunSettings
from stentor.model.network import Network
from stentor.search.state import Limits, Member, Search, SearchState
from stentor.support.progress import Progress, silent
from stentor.support.run_folder import RunFolder
from stentor.support.workers import SERIAL, Workers
from stentor.tasks.task import Task

CHECKPOINT_SECONDS = 2.0
MOST_EVALUATIONS_TO_PASS = 3_000_000
"""How long a run with no budget waits for a network that passes the task's test."""


class Milestone(NamedTuple):
    """The leader at one moment. `skill` is the search's own estimate, not a figure to report."""

    evaluations: int
    seconds: float
    loss: float
    skill: float | None
    reactions: int


@dataclass
class Evolution:
    task: Task
    settings: RunSettings
    evaluator: Evaluator
    search: Search
    state: SearchState = field(default_factory=SearchState)
    seconds: float = 0.0
    history: list[Milestone] = field(default_factory=list)
    stopped_by: str = ""
    is_outdated: bool = False
    """Whether the state was measured under another definition of the task."""

    @cached_property
    def _definition(self) -> str:
        example = self.task.example
        # Rounded, since processors differ in the last digit of a logarithm.
        numbers = [
            np.asarray(column, np.float32) for column in (*example.doses, *example.kicks, *example.samples)
        ]
        names = [check.name for _, check in self.task.test.checks]
        return hashlib.sha256(np.concatenate(numbers).tobytes() + repr(names).encode()).hexdigest()

    def to_data(self) -> dict[str, Any]:
        return {
            "state": self.state.to_data(),
            "seconds": self.seconds,
            "history": self.history,
            "definition": self._definition,
        }

    def restore(self, data: dict[str, Any]) -> None:
        self.state = SearchState.from_data(data["state"], self.search.chemistry)
        self.seconds = data["seconds"]
        self.history = [Milestone(*row) for row in data["history"]]
        self.is_outdated = data["definition"] != self._definition

    def network_of(self, member: Member) -> Network:
        return replace(member.genome.network(), name=self.task.name, units=self.task.units)

    @property
    def best(self) -> Network:
        winner = self.search.delivered(self.state)
        if winner is None:
            raise StentorError(
                f"no usable network was found in {self.state.evaluations:,} evaluations; give the search more time"
            )
        return self.network_of(winner)

    def run(
        self,
        workers: Workers = SERIAL,
        progress: Progress = silent,
        folder: RunFolder | None = None,
        interrupt: threading.Event | None = None,
    ) -> Evolution:
        progress("preparing the engine (compiled once, then cached)", None)
        self.search.warm_up()
        if self.is_outdated:
            progress("measuring the stored networks on the task as it is now", None)
            self.search.judge_again(self.state, workers)
            self.is_outdated = False
            self._record(progress)
        began = saved = time.monotonic()
        began -= self.seconds
        deadline = began + (self.settings.seconds or float("inf"))
        try:
            while not (reason := "interrupt" if interrupt and interrupt.is_set() else self._reason_to_stop()):
                left = (self.settings.evaluations or 2**62) - self.state.evaluations
                self.search.step(self.state, Limits(left, deadline, workers))
                self.seconds = time.monotonic() - began
                self._record(progress)
                if folder and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    folder.save_checkpoint(self.to_data())
                    saved = time.monotonic()
        finally:
            self.search.rest()
        self.stopped_by = reason
        if folder:
            folder.save_checkpoint(self.to_data())
        return self

    def _reason_to_stop(self) -> str:
        settings = self.settings
        winner = self.search.winner(self.state)
        passed = winner is not None and winner.passed
        skill = self.search.estimated_skill(winner) if winner and passed else None
        # The estimate comes from the protocols that chose the winner, so it must clear the target with room.
        if settings.target_skill and skill is not None and 1 - skill <= 0.85 * (1 - settings.target_skill):
            return "target skill"
        if self.state.solved:
            return "solution"
        if settings.evaluations:
            return (
                "evaluations"
                if self.state.evaluations + self.search.smallest_round > settings.evaluations
                else ""
            )
        if settings.seconds:
            return "seconds" if self.seconds >= settings.seconds and not self.state.pending else ""
        if not self.search.has_settled(self.state):
            return ""
        if passed or not self.task.test:
            return "no more progress"
        return "the limit of effort" if self.state.evaluations >= MOST_EVALUATIONS_TO_PASS else ""

    def _record(self, progress: Progress) -> None:
        state = self.state
        settings = self.settings
        winner = self.search.winner(self.state)
        text = f"{self.seconds:5.1f} s  {state.evaluations:>10,} evaluations"
        if winner:
            skill = self.search.estimated_skill(winner)
            if not self.history or self.history[-1].loss != winner.loss:
                self.history.append(
                    Milestone(state.evaluations, self.seconds, winner.loss, skill, winner.genome.size)
                )
            so_far = f"loss {winner.loss:.4g}" if skill is None else f"skill about {skill:.3f}"
            text += f"  {so_far}  {winner.genome.size} reactions"
            if self.task.test:
                text += "  passes its test" if winner.passed else "  no pass yet"
        done = (
            state.evaluations / settings.evaluations
            if settings.evaluations
            else settings.seconds and self.seconds / settings.seconds
        )
        progress(text, done)


def evolution(task: Task, settings: RunSettings, evaluator: Evaluator) -> Evolution:
    """A run that has not begun. Any fault in the settings shows here, before a folder is made."""
    return Evolution(task, settings, evaluator, settings.search(task, evaluator))
