"""Which method the accurate solver tries, and for how many steps. What has worked is kept for the next series.

Steps are counted and never timed, so the choice is the same on any machine and with any number of workers.
"""

from collections.abc import Mapping
from typing import NamedTuple

from stentor.engine.kernel import Allowance

FEW_SPECIES = 24

_EXPLICIT_STEPS = Allowance(20_000.0, 30.0)
_WORK_FOR_A_CANDIDATE, _MOST_WORK = 1e8, 2e9
"""In steps × rows. A search must soon give up on a candidate, and a user's large model may take many seconds."""
_GROWTH = 3.0
_HEAVY_FILL = 8.0


class Attempt(NamedTuple):
    is_implicit: bool
    allowance: Allowance


def in_turn(rows: int) -> list[Attempt]:
    """For a small network of mass action, which is seldom stiff."""
    return [Attempt(False, _EXPLICIT_STEPS), Attempt(True, Allowance(_WORK_FOR_A_CANDIDATE / rows, 100.0))]


def racing(rows: int, clocks: int, fill: float = 0.0) -> list[Attempt]:
    """Both methods get as many steps, and then more, until one finishes.

    `fill` is the size of the Jacobian's factors over that of the network. Where it is heavy, an implicit step
    costs over ten explicit ones, so those stay a round ahead.
    """
    lead = _GROWTH if fill > _HEAVY_FILL else 1.0
    most = Allowance(_MOST_WORK / rows, 100.0)
    attempts = []
    at_start, per_stop = 400.0, 4.0 / clocks
    while at_start < most.at_start / _GROWTH:
        attempts.append(Attempt(False, Allowance(lead * at_start, lead * per_stop)))
        attempts.append(Attempt(True, Allowance(at_start, per_stop)))
        at_start *= _GROWTH
        per_stop = min(_GROWTH * per_stop, most.per_stop)
    return [*attempts, Attempt(False, most), Attempt(True, most)]


def modest(clocks: int, tolerance: float, patience: float) -> list[Attempt]:
    """The start of that race, for screens, where one hard series must not take the time of a thousand others."""
    finer = patience * max(1.0, (1e-3 / tolerance) ** (1 / 4))
    last = Allowance(4000 * finer, 60 * finer / clocks)
    return [*racing(1, clocks)[:6], Attempt(False, last), Attempt(True, last)]


def without_the_laggard(attempts: list[Attempt], reached: Mapping[bool, float]) -> list[Attempt]:
    """A method that got under half as far as the other sits out a round. `reached` is by `is_implicit`."""
    if len(reached) < 2 or len(attempts) < 3 or 2 * min(reached.values()) > max(reached.values()):
        return attempts
    leader = reached[True] > reached[False]
    return [each for each in attempts[:2] if each.is_implicit == leader] + attempts[2:]
