"""The task's test inside a search: attacking a candidate with hard cases, and training on those that break it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import tee
from typing import NamedTuple

import numpy as np

from stentor.candidates.candidate import Candidate
from stentor.engine.evaluator import REPORTING_TOLERANCE, Evaluator
from stentor.engine.exam import UNSOLVABLE, Exam, findings_of, source_of
from stentor.engine.fast import ROWS, Adaptive, Effort
from stentor.engine.simulator import Simulator
from stentor.errors import SolverError
from stentor.search.loss import Loss, tolerance_for
from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch
from stentor.tasks.checks import Check, Outcome
from stentor.tasks.skill import hard_case_baselines
from stentor.tasks.task import Purpose, Task
from stentor.tasks.verdict import Finding

MOST_LESSONS = 4

ROOM_TO_ATTACK, ROOM_TO_CONFIRM, _ROOM_TO_TRAIN = 1.0, 0.6, 2.0
"""How far inside its limits a candidate must be. Each stage asks more than the next, so few fail late."""
_ROOM_TO_TRUST = 2.0
_SETS_TO_CONFIRM, _SETS_FOR_RUNNING_AWAY = 4, 12
_CASES_A_SET = 100_000
_ANY_CASE = -1
_PATIENCE = 30.0
_DRAIN = 1e-7


class Lesson(NamedTuple):
    """A case that broke a network: its check's place in the test, and its number there.

    Where a check pools its cases, no one of them is to blame, so the lesson is any of them.
    """

    check: int
    case: int


class Damage(NamedTuple):
    """`shortfall` runs from 0 for a pass to 1 for failing the first check by far."""

    shortfall: float
    lessons: tuple[Lesson, ...] = ()


def remembered(new: Iterable[Lesson], old: Iterable[Lesson]) -> tuple[Lesson, ...]:
    return tuple(dict.fromkeys((*new, *old)))[:MOST_LESSONS]


def _quick_readings(candidate: Candidate, engine_for: Callable[[Batch], Adaptive], batch: Batch) -> Floats:
    constants = candidate.constants(candidate.values[:, None])
    readings = engine_for(batch).readings(candidate.wiring, constants, candidate.switches)
    if readings is None:
        raise SolverError("it cannot be solved")
    return readings[:, 0]


def _sets_for(owner: Task, check: Check, findings: Iterable[Finding]) -> int:
    """How many sets of cases settle a check, given the findings of the first."""
    if check.pools_cases or not callable(source_of(owner, check)):
        return 1
    if check.every_species:
        # Often only a rare history sets a species growing, and no near miss gives warning of it.
        return _SETS_FOR_RUNNING_AWAY
    is_narrow = any(each.excess > -_ROOM_TO_TRUST for each in findings)
    return _SETS_TO_CONFIRM if is_narrow else 1


class Drill:
    """One hard case as residuals: how far it is from passing with room to spare."""

    def __init__(self, exam: Exam, lesson: Lesson, evaluator: Evaluator, tolerance: float) -> None:
        owner, check = exam.task.test.checks[lesson.check]
        self.batch = batch = exam.cases(owner, check, [lesson.case], ROWS)
        self._check = check.for_one_case(batch)
        self._engine = evaluator.for_variants(batch, Effort(tolerance, _PATIENCE / 3), batch.typical_level)
        self._scale = np.sqrt(batch.samples.weight / hard_case_baselines(owner.example).gap / MOST_LESSONS)[
            :, None
        ]
        self.stops = len(np.unique(batch.samples.time)) + len(batch.doses.time)

    def residuals(self, candidate: Candidate, constants: Floats) -> Floats | None:
        readings = self._engine.readings(candidate.wiring, constants, candidate.switches)
        if readings is None:
            return None
        batch = self.batch
        rows = []
        pools = False
        for measure in self._check.measures(Outcome(batch, readings, lambda: 1.0)):
            if measure.series is None:
                pools = True
            else:
                # A rule that is missed by far must not drown the task itself.
                lacking = np.arcsinh(np.maximum(0, measure.excess + _ROOM_TO_TRAIN) / 3)
                rows.append(0.1 * lacking / max(1, len(lacking) / 8) ** 0.5)
        if pools:
            rows.append((batch.observed(readings) - batch.samples.ideal[:, None]) * self._scale)
        return np.vstack(rows)


class Attacker:
    """`attack` is quick and always uses the same cases. `confirm` is accurate, and uses others."""

    def __init__(self, task: Task, seed: int, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._task = task
        self._exam = Exam(task, Purpose.ATTACKING, seed, share=0.4)
        self._confirming = [
            Exam(task, Purpose.ATTACKING, seed, first=_CASES_A_SET * (number + 1), for_rare_faults=4)
            for number in range(_SETS_FOR_RUNNING_AWAY)
        ]
        self._glimpse = Exam(task, Purpose.ATTACKING, seed, share=0.06)
        self.drain = _DRAIN
        self._engine = lru_cache(maxsize=64)(self._engine_for)
        self._drill = lru_cache(maxsize=512)(self._drill_for)
        self.cost = len(task.test.checks) + len(task.test.verifications)
        """In evaluations, one for each check."""

    def _engine_for(self, batch: Batch) -> Adaptive:
        effort = Effort(tolerance_for(self._task, 0.01), _PATIENCE)
        return self._evaluator.for_variants(batch, effort, batch.typical_level)

    def _drill_for(self, lesson: Lesson, tolerance: float) -> Drill:
        return Drill(self._exam, lesson, self._evaluator, tolerance)

    def attack(self, candidate: Candidate, room: float = ROOM_TO_ATTACK) -> Damage:
        return self._damage(self._exam.sit(partial(_quick_readings, candidate, self._engine), ROWS), room)

    def _drained(self, candidate: Candidate, tolerance: float) -> Simulator:
        """A species that grows back from next to nothing gives whatever a solver's rounding makes of it.

        Under a faint drain it runs away below zero, so that it cannot go unseen.
        """
        drain = self.drain * self._task.example.typical_level / self._task.duration
        return replace(self._evaluator, tolerance=tolerance, drain=drain).simulator(candidate.network())

    def is_fragile(self, candidate: Candidate) -> bool:
        """Whether a few cases of some check cannot be solved under the drain."""
        return not self._glimpse.can_be_solved(self._drained(candidate, 1e-4))

    def confirm(self, candidate: Candidate, turn: int = 0, room: float = ROOM_TO_CONFIRM) -> Damage:
        simulator = self._drained(candidate, REPORTING_TOLERANCE)
        return self._damage(findings_of(simulator, self._confirming[turn % _SETS_TO_CONFIRM]), room)

    def confirm_thoroughly(self, candidate: Candidate, turn: int) -> Damage:
        """A check that one rare case could fail faces more sets, or the verdict would too often find that case.

        The solvers have just agreed, so those sets go to the quick one.
        """
        simulator = self._drained(candidate, REPORTING_TOLERANCE)
        first = turn % _SETS_TO_CONFIRM
        results, kept = tee(findings_of(simulator, self._confirming[first]))
        if (damage := self._damage(results, ROOM_TO_CONFIRM)).shortfall:
            return damage
        sets = [
            _sets_for(*check, findings) for check, findings in zip(self._task.test.checks, kept, strict=False)
        ]
        read = partial(_quick_readings, candidate, self._engine_for)
        others = (exam for number, exam in enumerate(self._confirming) if number != first)
        for done, exam in enumerate(others, start=1):
            settled = [number for number, needed in enumerate(sets) if needed <= done]
            if (damage := self._damage(exam.sit(read, ROWS, settled), 0.0)).shortfall:
                break
        return damage

    def _damage(self, results: Iterable[list[Finding]], room: float) -> Damage:
        """Stops at the first check that fails, and counts those after it as failed."""
        checks = self._task.test.checks
        for number, findings in enumerate(results):
            broken = sorted((each for each in findings if each.excess > -room), key=lambda each: -each.excess)
            if not broken:
                continue
            missed = np.arcsinh((broken[0].excess + room) / 3)
            shortfall = (self.cost - number - 1 + 0.15 + 0.85 * missed / (missed + 1.5)) / self.cost
            teaches = [each for each in broken if each.excess < UNSOLVABLE]
            if number < len(checks) and checks[number][1].cases is None:
                # Training is on the usual protocols already.
                teaches = [each for each in teaches if not each.pools]
            lessons = (Lesson(number, _ANY_CASE if each.pools else each.case or 0) for each in teaches)
            return Damage(float(shortfall), remembered(lessons, ())[:2])
        return Damage(0.0)

    def taught(
        self, loss: Loss, lessons: Sequence[Lesson], turn: int = 0, most_stops: float = np.inf
    ) -> Loss:
        """The loss with as many of the lessons as fit within `most_stops` doses and readings."""
        drills = []
        for lesson in lessons:
            case = turn % 32 if lesson.case == _ANY_CASE else lesson.case
            drill = self._drill(Lesson(lesson.check, case), loss.tolerance)
            if drill.stops <= most_stops:
                drills.append(drill)
                most_stops -= drill.stops
        return loss.with_extras(drills)
