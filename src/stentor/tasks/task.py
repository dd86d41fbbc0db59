"""A task: a source of protocols, with what is needed to run and judge them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from stentor.arrays import Floats
from stentor.errors import StentorError
from stentor.network import Units
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.series import Protocol, Series

MOST_PROTOCOLS = 20_000

Objective: TypeAlias = Callable[[Batch, Floats], Floats]
"""From readings (samples × candidates) to residuals (any number × candidates), whose squares sum to the error."""


class Verdict(NamedTuple):
    passed: bool
    evidence: str


Verification: TypeAlias = Callable[[Callable[[Batch], Floats], Sequence[str]], Verdict]
"""A test of a winner that owes nothing to its training. It is given a simulator and the species' ids."""


class Purpose(IntEnum):
    """Each purpose has a random stream of its own, so no figure is reported on protocols that chose it."""

    TRAINING = 1
    CHOOSING = 2
    REPORTING = 3
    DISPLAY = 4
    ANALYSIS = 5


@dataclass(frozen=True, eq=False)
class Task:
    """`protocols` is one fixed protocol, or a function that draws one from a random generator.

    `step` is the fixed step of the paper's method, by default a thousandth of the duration.
    `chemistry` holds the settings that the task runs with
    unless the user chooses others. A task with `parts` weighs them equally and has no protocols of its own.
    With `solved_below`, a search ends at the first network that has a lower loss and passes `verify`.
    `smooth` says that targets come in long, even windows, so that a search may read only part of each.
    `conditioning` holds the stimulation of the paper's tasks, to which its analyses of S, C and O apply.
    `is_measured` says that targets are noisy data, so that a larger network must earn its size.
    `recipe` is plain data from which the task can be built again; one written or altered in Python has none.
    """

    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    protocols: Protocol | Callable[[np.random.Generator], Protocol] = ()
    summary: str = ""
    step: float | None = None
    chemistry: Mapping[str, Any] = field(default_factory=dict)
    units: Units = field(default_factory=Units)
    objective: Objective | None = None
    verify: Verification | None = None
    solved_below: float | None = None
    smooth: bool = False
    conditioning: Any = None
    is_measured: bool = False
    parts: tuple["Task", ...] = ()
    yardstick: str = "0 is the best constant output, 1 is no error"
    recipe: Mapping[str, Any] | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        if not self.outputs or isinstance(self.inputs, str) or isinstance(self.outputs, str):
            raise StentorError("a task needs its inputs and at least one output, each as a list of names")
        object.__setattr__(self, "inputs", tuple(self.inputs))
        object.__setattr__(self, "outputs", tuple(self.outputs))
        object.__setattr__(self, "chemistry", {"kind": "open", **self.chemistry})

    @cached_property
    def example(self) -> Batch:
        """A few protocols, from which to tell the task's scales."""
        return self.batch(8, Purpose.TRAINING)

    @property
    def duration(self) -> float:
        return float(self.example.samples.time.max()) or 1.0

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
            if self.objective
            else f"In skill, {self.yardstick}."
        )
        ports = f"Inputs: {', '.join(self.inputs) or 'none'}. Outputs: {', '.join(self.outputs)}."
        return f"{self.name}: {self.summary}\n{ports} Chemistry: {self.chemistry['kind']}.\n{judged}"

    def thin(self, batch: Batch, growth: float) -> Batch:
        return batch.thinned(growth) if self.smooth else batch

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
                drawn = task.protocols(rng) if callable(task.protocols) else task.protocols
                series += drawn
                protocol += [draw] * len(drawn)
                part += [number] * len(drawn)
        batch = flatten(series, self.ports, protocol, part)
        if not len(batch.samples.time):
            raise StentorError(f"task '{self.name}' reads no output; give each series some targets")
        return batch
