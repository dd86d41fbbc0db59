"""A task from a protocol generator: a logic gate with any truth table."""

from functools import partial
from typing import Any

import numpy as np
from pydantic import field_validator

from stentor.support.arrays import Floats, Ints
from stentor.support.settings import Settings
from stentor.tasks.checks import Check, Within
from stentor.tasks.series import Doses, Protocol, Series, Targets
from stentor.tasks.task import Task

_GATES = {
    "and": "0001",
    "or": "0111",
    "xor": "0110",
    "nand": "1110",
    "nor": "1000",
    "xnor": "1001",
    "not": "10",
}

_LEAK, _SLACK = 0.05, 0.1
"""An input that is off may be this high, and one that is on this far from 1."""


class Gate(Settings):
    """A gate's name, or its outputs for the inputs 00, 01, 10, 11 (and so on, for up to four inputs)."""

    table: str = "0110"

    @field_validator("table", mode="before")
    @classmethod
    def _spelt_out(cls, value: Any) -> str:
        table = _GATES.get(str(value).lower(), str(value))
        if len(table) not in (2, 4, 8, 16) or set(table) != {"0", "1"}:
            raise ValueError(f"give {', '.join(_GATES)}, or 2, 4, 8 or 16 zeros and ones, not all alike")
        return table

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple("ABCD"[: len(self.table).bit_length() - 1])


def _series(gate: Gate, rows: Ints, holds: Floats, read_after: Floats, rng: np.random.Generator) -> Series:
    """The inputs step through the rows. Half their levels are at the very ends of their ranges."""
    starts = np.cumsum(holds) - holds
    levels = {}
    for bit, name in enumerate(reversed(gate.inputs)):
        within_range = np.clip(rng.uniform(-0.5, 1.5, len(rows)), 0, 1)
        on = 1 + _SLACK * (2 * within_range - 1)
        off = _LEAK * within_range
        levels[name] = Doses(starts, np.where(rows >> bit & 1, on, off))
    outputs = np.array(list(map(int, gate.table)))[rows].repeat(read_after.shape[1])
    # The last reading of a row must not fall, by rounding, after the next row begins.
    times = np.minimum(starts[:, None] + read_after, np.append(starts[1:], np.inf)[:, None])
    wanted = {"O": Targets(times.ravel(), outputs)}
    return Series("every row, in a random order", float(holds.sum()), levels=levels, targets=wanted)


def _rows(gate: Gate, rng: np.random.Generator) -> Ints:
    return np.concatenate([rng.permutation(len(gate.table)) for _ in range(2)])


def _draw(gate: Gate, rng: np.random.Generator) -> Protocol:
    """The output has two time units to settle after each change."""
    rows = _rows(gate, rng)
    holds = rng.uniform(3, 6, len(rows))
    return [_series(gate, rows, holds, np.linspace(2, holds, 4, axis=1), rng)]


def _held(gate: Gate, lengths: tuple[float, ...], rng: np.random.Generator) -> Protocol:
    rows = rng.integers(len(gate.table), size=2 * len(gate.table))
    holds = rng.choice(lengths, len(rows))
    return [_series(gate, rows, holds, np.column_stack((np.full(len(rows), 5.0), holds)), rng)]


def logic_task(gate: Gate) -> Task:
    summary = f"The truth table {gate.table}"
    if gate.table == "0110":
        summary += " (XOR; any other can be set)"
    chemistry = {"rates": (0.01, 100), "max_initial": 5}
    return Task(
        "logic",
        gate.inputs,
        ("O",),
        partial(_draw, gate),
        summary,
        chemistry=chemistry,
        checks=[
            Check("leaky inputs, held for 5", partial(_held, gate, (5.0,)), [Within(0.3)]),
            Check("leaky inputs, held for 5 or 300", partial(_held, gate, (5.0, 300.0)), [Within(0.3)]),
        ],
        general_checks=["bounded"],
    )
