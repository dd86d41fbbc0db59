"""A task: a source of protocols, with what is needed to run and judge them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stentor.arrays import Floats
from stentor.errors import StentorError, unknown
from stentor.network import Units
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.checks import Check
from stentor.tasks.general_checks import NAMES, Name, Subject, general_check
from stentor.tasks.series import Series, Source, draw_from
from stentor.tasks.verdict import Verdict as Verdict
from stentor.tasks.verdict import Verification

MOST_PROTOCOLS = 20_000

Objective: TypeAlias = Callable[[Batch, Floats], Floats]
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


class Test(NamedTuple):
    """Each check with the task or part that it belongs to, and what is not tested, with the reasons."""

    checks: tuple[tuple["Task", Check], ...]
    verifications: tuple[Verification, ...]
    left_out: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.checks or self.verifications)


@dataclass(frozen=True, eq=False)
class Task:
    """`protocols` is one fixed protocol, or a function that draws one from a random generator.

    `step` is the fixed step of the paper's method, by default a thousandth of the duration.
    `chemistry` holds the settings that the task runs with
    unless the user chooses others. A task with `parts` weighs them equally and has no protocols of its own.
    Its skill is their mean skill or, with `pools_parts`, that of their mean error.
    A winner must pass `checks`, `verify` and `general_checks`; a task with neither of the first two gets all
    the general ones unless it says otherwise.
    With `solved_below`, a search ends at the first network that has a lower loss and passes.
    `smooth` says that targets come in long, even windows, so that a search may read only part of each.
    `stimulation` holds the settings of the paper's tasks, for the analyses that use their ideal observers.
    `is_measured` says that targets are noisy data, so that a larger network must earn its size.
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
    smooth: bool = False
    stimulation: Any = None
    is_measured: bool = False
    parts: tuple["Task", ...] = ()
    yardstick: str = "0 is the best constant output, 1 is no error"
    checks: Sequence[Check] = ()
    general_checks: Sequence[Name] | None = None
    pools_parts: bool = False
    recipe: Mapping[str, Any] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.outputs or isinstance(self.inputs, str) or isinstance(self.outputs, str):
            raise StentorError("a task needs its inputs and at least one output, each as a list of names")
        object.__setattr__(self, "inputs", tuple(self.inputs))
        object.__setattr__(self, "outputs", tuple(self.outputs))
        object.__setattr__(self, "chemistry", {"kind": "open", **self.chemistry})
        object.__setattr__(
            self, "parts", tuple(each for part in self.parts for each in part.parts or (part,))
        )
        for name in self.general_checks or ():
            if name not in NAMES:
                raise unknown("general check", name, NAMES)

    @cached_property
    def test(self) -> Test:
        """The cheaper and more basic checks come first, since a search stops at the first that fails."""
        names = self.general_checks
        if self.is_measured and names is None:
            left_out = ["data say nothing of what happens beyond them"]
            names = ()
        else:
            left_out = []
        if names is None:
            names = () if self.checks or self.verify or self.parts else NAMES
        general: list[Check] = []
        for name in names if not self.parts else ():
            subject = Subject(
                self.protocols,
                self.example,
                self.outputs,
                self.objective is None,
                "initial" in self.chemistry,
            )
            if isinstance(check := general_check(name, subject), str):
                left_out.append(f"{name}, since {check}")
            else:
                general.append(check)
        ordered = sorted([*self.checks, *general], key=lambda check: check.cases is not None)
        of_parts = [part.test for part in self.parts]
        return Test(
            (*(pair for test in of_parts for pair in test.checks), *((self, check) for check in ordered)),
            (
                *(each for test in of_parts for each in test.verifications),
                *([self.verify] if self.verify else []),
            ),
            (*left_out, *(f"{part.name}: {each}" for part in self.parts for each in part.test.left_out)),
        )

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
        said = [f"{self.name}: {self.summary}", f"{ports} Chemistry: {self.chemistry['kind']}.", judged]
        if self.test.checks:
            said.append(f"A winner must pass: {'; '.join(check.name for _, check in self.test.checks)}.")
        if self.test.left_out:
            said.append(f"Not tested: {'; '.join(self.test.left_out)}.")
        return "\n".join(said)

    def as_many_as_pairs(self, count: int) -> int:
        """How many protocols to draw where `count` would do for a task with two conditions."""
        conditions = 2 if self.parts else len(self.example.written) / max(1, self.example.protocol.max() + 1)
        return max(1, round(count * 2 / max(2, conditions)))

    def thin(self, batch: Batch, growth: float) -> Batch:
        return batch.thinned(growth) if self.smooth and not self.has_objective else batch

    def batch(self, count: int, purpose: Purpose, seed: int = 0, turn: int = 0) -> Batch:
        """`count` protocols, or the only one. The same arguments give the same batch."""
        if not 1 <= count <= MOST_PROTOCOLS:
            raise StentorError(f"protocols: give a number from 1 to {MOST_PROTOCOLS:,}, got {count}")
        if seed < 0:
            raise StentorError(f"seed: give zero or more, got {seed}")
        series: list[Series] = []
        protocol: list[int] = []
        part: list[int] = []
        for number, task in enumerate(self.parts or (self,)):
            rng = np.random.default_rng([purpose, seed, turn])
            for draw in range(count) if callable(task.protocols) else (-1,):
                drawn = draw_from(task.protocols, rng)
                series += drawn
                protocol += [draw] * len(drawn)
                part += [number] * len(drawn)
        batch = flatten(series, self.ports, protocol, part, self.inputs)
        if not len(batch.samples.time):
            raise StentorError(f"task '{self.name}' reads no output; give each series some targets")
        if not np.bincount(batch.part[batch.samples.series], batch.samples.weight).all():
            raise StentorError("nothing is scored: give at least one target with a weight above zero")
        return batch
