"""What a search carries from round to round, and the shape that every search has.

Random streams are keyed by the seed and the number of a round or a job, so those are the whole random state.
"""

import math
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Protocol, Self

from stentor.chemistry.genome import Genome
from stentor.chemistry.protocol import Chemistry
from stentor.search.attack import Lesson
from stentor.support.workers import SERIAL, Workers


class Member(NamedTuple):
    """`loss` is the search's own measure, lower being better. `failures` counts children that did not beat it.

    `shortfall` is how far it is from passing the task's test, and `lessons` are the cases that have broken its
    lineage. It has `passed` once the accurate solver confirms that, and at once where the task has no test.
    A `lineage` goes by the number of the job that founded it.
    """

    genome: Genome
    loss: float
    failures: int = 0
    shortfall: float = 0.0
    lessons: tuple[Lesson, ...] = ()
    passed: bool = False
    lineage: int | None = None

    def to_data(self) -> dict[str, Any]:
        return self._asdict() | {"genome": self.genome.to_data()}

    @classmethod
    def from_data(cls, data: dict[str, Any], chemistry: Chemistry) -> Member:
        genome = Genome.from_data(data["genome"], chemistry)
        lessons = tuple(map(Lesson._make, data["lessons"]))
        return cls(**{**data, "genome": genome, "lessons": lessons})


class Job(NamedTuple):
    """The making of one child, as plain data. Its outcome is taken in before job number `due` is issued.

    A founder must have a loss under the `bar`. `front` has the leaders' marks, as `marks_of` gives them.
    """

    number: int
    due: int
    move: str
    parent: dict[str, Any] | None
    allowance: int
    bar: float
    front: list[tuple[int, float, int]]


@dataclass
class SearchState:
    """`front` holds the best network of each size that the accurate solver has checked.

    `rejected` counts candidates that diverged, stepped below zero or could not be solved, and `demoted`
    would-be champions that failed the accurate check. `improved_at` is the count of evaluations at the
    last real progress, and `progress_mark` the loss then. Of the jobs `issued`, the
    `pending` ones have not been taken in.
    """

    round: int = 0
    evaluations: int = 0
    rejected: int = 0
    demoted: int = 0
    improved_at: int = 0
    progress_mark: float = float("inf")
    solved: bool = False
    population: list[Member] = field(default_factory=list)
    front: list[Member] = field(default_factory=list)
    issued: int = 0
    pending: list[Job] = field(default_factory=list)

    def note_progress(self, loss: float, least_gain: float) -> None:
        if loss < 0.97 * self.progress_mark - least_gain:
            self.progress_mark = loss
            self.improved_at = self.evaluations

    def to_data(self) -> dict[str, Any]:
        data = {each.name: getattr(self, each.name) for each in fields(self)}
        for key in ("population", "front"):
            data[key] = [member.to_data() for member in data[key]]
        return data

    @classmethod
    def from_data(cls, data: dict[str, Any], chemistry: Chemistry) -> Self:
        members = {
            key: [Member.from_data(each, chemistry) for each in data[key]] for key in ("population", "front")
        }
        return cls(**{**data, **members, "pending": list(map(Job._make, data["pending"]))})


class Limits(NamedTuple):
    """What is left to spend. Long jobs end early at the `deadline`, which is by the monotonic clock."""

    evaluations: int = 2**62
    deadline: float = math.inf
    workers: Workers = SERIAL


class Search(Protocol):
    chemistry: Chemistry
    smallest_round: int
    """The fewest evaluations with which a round can do anything."""

    def warm_up(self) -> None:
        """Loads or compiles the kernels, so that a budget in seconds goes to searching."""

    def step(self, state: SearchState, limits: Limits) -> None:
        """Advances the state by one round."""

    def rest(self) -> None:
        """Ends any work that was begun for later rounds. The state is enough to begin it again."""

    def judge_again(self, state: SearchState, workers: Workers) -> None:
        """Measures every member anew, for a state that was saved under another definition of the task."""

    def winner(self, state: SearchState) -> Member | None:
        """The best member that has passed or, with none, the nearest to passing."""

    def delivered(self, state: SearchState) -> Member | None:
        """The winner, unless it has not passed and another passes narrowly. It leaves the state as it is."""

    def estimated_skill(self, member: Member) -> float | None:
        """From the search's own protocols: good for progress and for stopping, never for reporting."""

    def has_settled(self, state: SearchState) -> bool:
        """Whether more rounds are unlikely to pay."""
