"""A task from a protocol generator: a logic gate with any truth table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from pydantic import field_validator

from stentor.arrays import Floats, Ints
from stentor.settings import Settings
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.series import Doses, Protocol, Series, Targets
from stentor.tasks.task import Task, Verdict

_GATES = {
    "and": "0001",
    "or": "0111",
    "xor": "0110",
    "nand": "1110",
    "nor": "1000",
    "xnor": "1001",
    "not": "10",
}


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


def _series(gate: Gate, rows: Ints, holds: Floats) -> Series:
    """The inputs step through the rows. The output has two time units to settle after each change."""
    starts = np.cumsum(holds) - holds
    levels = {name: Doses(starts, rows >> bit & 1) for bit, name in enumerate(reversed(gate.inputs))}
    times = np.linspace(starts + 2, starts + holds, 4, axis=1).ravel()
    wanted = Targets(times, np.array(list(map(int, gate.table)))[rows].repeat(4))
    return Series("every row, in a random order", float(holds.sum()), levels=levels, targets={"O": wanted})


def _draw(gate: Gate, rng: np.random.Generator) -> Protocol:
    rows = np.concatenate([rng.permutation(len(gate.table)) for _ in range(2)])
    return [_series(gate, rows, rng.uniform(3, 6, len(rows)))]


def _verify(gate: Gate, read: Callable[[Batch], Floats], _: Sequence[str]) -> Verdict:
    rows = np.indices((len(gate.table),) * 2).reshape(2, -1).T
    batch = flatten([_series(gate, np.tile(pair, 2), np.full(4, 30.0)) for pair in rows])
    worst = float(np.abs(read(batch) - batch.samples.target).max())
    return Verdict(
        worst < 0.3,
        "over every change of inputs, each held five times as long as in training, the "
        f"output is off by at most {worst:.2f}, where 0.3 passes",
    )


def logic_task(gate: Gate) -> Task:
    summary = f"The truth table {gate.table}{' (XOR; any other can be set)' * (gate.table == '0110')}"
    chemistry = {"rates": (0.01, 100), "max_initial": 5}
    return Task(
        "logic",
        gate.inputs,
        ("O",),
        partial(_draw, gate),
        summary,
        chemistry=chemistry,
        verify=partial(_verify, gate),
    )
