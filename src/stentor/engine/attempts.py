"""Which method the accurate solver tries, and for how many steps. What has worked is kept for the next series.

Steps are counted and never timed, so the choice is the same on any machine and with any number of workers.
"""

from typing import NamedTuple

from stentor.engine.kernel import Allowance

FEW_SPECIES = 24

_EXPLICIT_STEPS = Allowance(20_000.0, 30.0)
_WORK_FOR_A_CANDIDATE, _MOST_WORK = 1e8, 2e9
"""In steps × rows. A search must soon give up on a candidate, and a user's large model may take many seconds."""
_COST_OF_AN_IMPLICIT_STEP = 2.0
_GROWTH = 3.0


class Attempt(NamedTuple):
    is_implicit: bool
    allowance: Allowance


def in_turn(rows: int) -> list[Attempt]:
    """For a small network of mass action, which is seldom stiff."""
    return [Attempt(False, _EXPLICIT_STEPS), Attempt(True, Allowance(_WORK_FOR_A_CANDIDATE / rows, 100.0))]


def racing(rows: int, clocks: int) -> list[Attempt]:
    """Both methods get equal work, and then more, until one finishes. So neither can cost much more than the other."""
    most = Allowance(_MOST_WORK / rows, 100.0)
    attempts = []
    at_start, per_stop = 400.0, 4.0 / clocks
    while at_start < most.at_start / _GROWTH:
        fewer = Allowance(at_start / _COST_OF_AN_IMPLICIT_STEP, per_stop / _COST_OF_AN_IMPLICIT_STEP)
        attempts += [Attempt(False, Allowance(at_start, per_stop)), Attempt(True, fewer)]
        at_start *= _GROWTH
        per_stop = min(_GROWTH * per_stop, most.per_stop)
    return [*attempts, Attempt(False, most), Attempt(True, most)]


def modest(clocks: int, tolerance: float) -> list[Attempt]:
    """The start of that race, for screens, where one hard series must not take the time of a thousand others."""
    finer = max(1.0, (1e-3 / tolerance) ** (1 / 4))
    last = Allowance(4000 * finer, 60 * finer / clocks)
    return [*racing(1, clocks)[:6], Attempt(False, last), Attempt(True, last)]
