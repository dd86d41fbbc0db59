"""A task: a source of protocols, with what is needed to run and judge them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic import JsonValue

from stentor.errors import StentorError, unknown
from stentor.model.units import Units
from stentor.support.arrays import Floats
from stentor.support.settings import Settings
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.checks import Check, SkillAtLeast, SkillKept
from stentor.tasks.general_checks import NAMES, Name, Subject, general_check, slowest_rate_in
from stentor.tasks.plant import NO_FIXTURE, Fixture, Plant
from stentor.tasks.series import Series, Source, draw_from
from stentor.tasks.verdict import Verdict as Verdict
from stentor.tasks.verdict import Verification

if TYPE_CHECKING:
    from stentor.tasks.learning import Observed

_MOST_ATTEMPTS = 20
MOST_PROTOCOLS = 20_000

type Objective = Callable[[Batch, Floats], Floats]
"""From readings (samples × candidates) to residuals (any number × candidates), whose squares sum to the error."""


class Purpose(IntEnum):
    """Each purpose has a random stream of its own, so no figure is reported on protocols that chose it."""

    TRAINING = 1
    CHOOSING = 2
    REPORTING = 3
    DISPLAY = 4
    ANALYSIS = 5
    ATTACKING = 6
    VERDICT = 7


class Recipe(Settings):
    """It holds its file's text and its plant, so a run can be resumed, or sent elsewhere, without their files."""

    source: str
    options: dict[str, JsonValue]
    text: str | None = None
    plant: str | None = None


class Test(NamedTuple):
    """Each check with the task or part that it belongs to, and what is not tested, with the reasons."""

    checks: tuple[tuple[Task, Check], ...]
    verifications: tuple[Verification, ...]
    left_out: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.checks or self.verifications)

    @property
    def watches_every_species(self) -> bool:
        return any(check.every_species for _, check in self.checks)


@dataclass(frozen=True, eq=False)
class Task:
    """`protocols` is one fixed protocol, or a function that draws one from a random generator.

    `step` is the fixed step of the paper's method, by default a thousandth of the duration.
    `chemistry` holds the settings that the task runs with
    unless the user chooses others. A task with `parts` weighs them equally and has no protocols of its own.
    Its skill is their mean skill or, with `pools_parts`, that of their mean error.
    A winner must pass `checks`, `verify` and `general_checks`; unless it says otherwise, a task with neither of
    the first two gets all the general ones, and one with `checks` gets that of skill.
    With `solved_below`, a search ends at the first network that has a lower loss and passes.
    `observed` is for the analyses that need an ideal observer's posterior at every moment, as the paper's tasks have.
    `is_measured` says that targets are noisy data, so that a larger network must earn its size.
    Every network that is evolved for it contains its `plant`.
    `recipe` is plain data from which the task can be built again; one written or altered in Python has none.
    """

    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    protocols: Source = ()
    summary: str = ""
    step: float | None = None
    chemistry: Mapping[str, Any] = field(default_factory=dict)
    units: Units = field(default_factory=Units)
    objective: Objective | None = None
    verify: Verification | None = None
    solved_below: float | None = None
    observed: Observed | None = None
    is_measured: bool = False
    parts: tuple[Task, ...] = ()
    yardstick: str = "0 is the best constant output, 1 is no error"
    checks: Sequence[Check] = ()
    general_checks: Sequence[Name] | None = None
    pools_parts: bool = False
    plant: Plant | None = None
    recipe: Recipe | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.outputs or isinstance(self.inputs, str) or isinstance(self.outputs, str):
            raise StentorError("a task needs its inputs and at least one output, each as a list of names")
        if not isinstance(self.plant, Plant | None):
            raise StentorError("plant: give it as Plant(model, reads, changes)")
        object.__setattr__(self, "inputs", tuple(self.inputs))
        object.__setattr__(self, "outputs", tuple(self.outputs))
        object.__setattr__(self, "chemistry", {"kind": "open", **self.chemistry})
        object.__setattr__(self, "parts", tuple(self._plain_parts()))
        for name in self.general_checks or ():
            if name not in NAMES:
                raise unknown("general check", name, NAMES)

    def _plain_parts(self) -> Iterator[Task]:
        """The parts, with none nested. What this task asks of its usual protocols, it asks of each part's."""
        for part in self.parts:
            if part.plant and part.plant != self.plant:
                raise StentorError(f"the part '{part.name}' has a plant; give it to the whole task too")
            if part.parts and (part.checks or part.verify or part.objective):
                raise StentorError(
                    f"the part '{part.name}' has parts too; move its test or objective to one of them"
                )
            for each in part.parts or (part,):
                yield (
                    each if self.general_checks is None else replace(each, general_checks=self.general_checks)
                )
        for check in self.checks if self.parts else ():
            if check.cases is not None and any(isinstance(rule, SkillKept) for rule in check.holds):
                raise StentorError(
                    f"check '{check.name}' compares skills; give it to the part that it is about"
                )

    def _general_names(self) -> Sequence[Name]:
        if self.parts:
            return ()
        if self.general_checks is not None:
            return self.general_checks
        if self.is_measured or self.verify:
            return ()
        if not self.checks:
            return NAMES
        # Hard cases alone could pass a network that is no good at the task itself.
        usual = (rule for check in self.checks if check.cases is None for rule in check.holds)
        return () if self.objective or any(isinstance(rule, SkillAtLeast) for rule in usual) else ("skill",)

    @cached_property
    def test(self) -> Test:
        """The cheaper and more basic checks come first, since a search stops at the first that fails."""
        checks = [pair for part in self.parts for pair in part.test.checks]
        left_out = [f"{part.name}: {reason}" for part in self.parts for reason in part.test.left_out]
        if self.is_measured and self.general_checks is None:
            left_out.append("data say nothing of what happens beyond them")
        own = list(self.checks)
        for name in self._general_names():
            has_targets = self.objective is None
            has_start = "initial" in self.chemistry
            check_or_reason = general_check(
                name,
                Subject(
                    self.protocols,
                    self.example,
                    self.outputs,
                    has_targets,
                    has_start,
                    slowest_rate_in(self.chemistry),
                ),
            )
            if isinstance(check_or_reason, str):
                left_out.append(f"{name}, since {check_or_reason}")
            else:
                own.append(check_or_reason)
        for check in sorted(own, key=lambda check: check.cases is not None):
            checks += [
                (owner, check) for owner in (self.parts if self.parts and check.cases is None else (self,))
            ]
        verifications = [each.verify for each in (*self.parts, self) if each.verify]
        return Test(tuple(checks), tuple(verifications), tuple(left_out))

    @cached_property
    def fixture(self) -> Fixture:
        return self.plant.fixture(self.inputs, self.units) if self.plant else NO_FIXTURE

    @property
    def has_objective(self) -> bool:
        return any(each.objective for each in (self, *self.parts))

    @cached_property
    def example(self) -> Batch:
        """A few protocols, from which to tell the task's scales."""
        return self.batch(8, Purpose.TRAINING)

    @property
    def duration(self) -> float:
        return self.example.duration or 1.0

    @property
    def fixed_step(self) -> float:
        return self.step or self.duration / 1000

    @property
    def ports(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.inputs, *self.outputs)))

    @property
    def is_random(self) -> bool:
        return callable(self.protocols) or any(part.is_random for part in self.parts)

    def __str__(self) -> str:
        judged = (
            "It has an objective of its own, and so no skill."
            if self.has_objective
            else f"In skill, {self.yardstick}."
        )
        ports = f"Inputs: {', '.join(self.inputs) or 'none'}. Outputs: {', '.join(self.outputs)}."
        said = [
            f"{self.name}: {self.summary}" if self.summary else self.name,
            f"{ports} Chemistry: {self.chemistry['kind']}.",
            judged,
        ]
        if self.test.checks:
            said.append(f"A winner must pass: {'; '.join(check.name for _, check in self.test.checks)}.")
        if self.test.left_out:
            said.append(f"Not tested: {'; '.join(self.test.left_out)}.")
        return "\n".join(said)

    def as_many_as_pairs(self, count: int) -> int:
        """How many protocols to draw where `count` would do for a task with two conditions."""
        conditions = 2 if self.parts else len(self.example.written) / max(1, self.example.protocol.max() + 1)
        return max(1, round(count * 2 / max(2, conditions)))

    @cached_property
    def has_even_windows(self) -> bool:
        """Whether most targets come in long, even windows, so that a search may read only part of each."""
        if self.has_objective or self.is_measured or self.solved_below:
            return False
        return 2 * len(self.example.thinned(3.0).samples.time) < len(self.example.samples.time)

    def thin(self, batch: Batch, growth: float) -> Batch:
        return batch.thinned(growth) if self.has_even_windows else batch

    def batch(self, count: int, purpose: Purpose, seed: int = 0, turn: int = 0) -> Batch:
        """`count` protocols, or the only one. The same arguments give the same batch."""
        if not 1 <= count <= MOST_PROTOCOLS:
            raise StentorError(f"protocols: give a number from 1 to {MOST_PROTOCOLS:,}, got {count}")
        if seed < 0:
            raise StentorError(f"seed: give zero or more, got {seed}")
        key = [int(purpose), seed, turn]
        for attempt in range(1, (_MOST_ATTEMPTS if self.is_random else 1) + 1):
            batch = self._drawn(count, key)
            part = batch.part[batch.samples.series]
            if np.bincount(part, batch.samples.weight, len(self.parts) or 1).all():
                return batch
            # A few random protocols may by chance have nothing to score, as when no stimulus comes.
            key = [*key[:3], attempt]
        if not len(batch.samples.time):
            raise StentorError(f"task '{self.name}' reads no output; give each series some targets")
        raise StentorError("nothing is scored: give at least one target with a weight above zero")

    def _drawn(self, count: int, key: list[int]) -> Batch:
        series: list[Series] = []
        protocol: list[int] = []
        part: list[int] = []
        for number, task in enumerate(self.parts or (self,)):
            rng = np.random.default_rng(key)
            for draw in range(count) if callable(task.protocols) else (-1,):
                drawn = draw_from(task.protocols, rng)
                series += drawn
                protocol += [draw] * len(drawn)
                part += [number] * len(drawn)
        return flatten(series, self.ports, protocol, part, self.inputs)
