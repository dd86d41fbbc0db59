"""Putting a network to a task's test: drawing the hard cases, running them, and finding the worst."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache

import numpy as np

from stentor.engine.simulator import Simulator
from stentor.errors import SolverError
from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.checks import Check, Measure, Outcome
from stentor.tasks.series import Series, Source, draw_from
from stentor.tasks.skill import steady_skill
from stentor.tasks.task import Purpose, Task
from stentor.tasks.verdict import Finding, Verdict

UNSOLVABLE = 1e6
"""The excess of a case that cannot be simulated."""

_USUAL = Check("the usual protocols")


def source_of(owner: Task, check: Check) -> Source:
    return owner.protocols if check.cases is None else check.cases


def name_of(task: Task, owner: Task, check: Check) -> str:
    return check.name if owner is task else f"{owner.name}: {check.name}"


@dataclass(frozen=True, eq=False)
class Exam:
    """Cases are numbered from `first`, and there are `share` as many as each check asks for. A check that one bad
    case can fail has `for_rare_faults` times that many.

    A case's number is the key to its random draws in every check. So a check that alters the task's usual
    protocols meets the very ones that it is compared with.
    """

    task: Task
    purpose: Purpose
    seed: int = 0
    share: float = 1.0
    first: int = 0
    for_rare_faults: int = 1
    _batches: dict[tuple[object, ...], Batch] = field(default_factory=dict)

    def case(self, owner: Task, check: Check, number: int) -> list[Series]:
        return list(
            draw_from(source_of(owner, check), np.random.default_rng([self.purpose, self.seed, number]))
        )

    def cases(self, owner: Task, check: Check, numbers: Sequence[int], watched: Sequence[str]) -> Batch:
        """`watched` are the names under which to read every species, for a check that does."""
        drawn = [(series, number) for number in numbers for series in self.case(owner, check, number)]
        series = [each for each, _ in drawn]
        ports = self.task.ports
        if check.every_species:
            series = [
                replace(each, targets=dict.fromkeys(watched, next(iter(each.targets.values()))))
                for each in series
            ]
            ports = tuple(dict.fromkeys((*ports, *watched)))
        batch = flatten(series, ports, [number for _, number in drawn], inputs=self.task.inputs)
        return replace(batch, has_long_rests=True)

    def _batch(self, owner: Task, check: Check, watched: Sequence[str]) -> Batch:
        share = self.share * (1 if check.pools_cases else self.for_rare_faults)
        count = max(1, round(share * check.draws)) if callable(source_of(owner, check)) else 1
        numbers = range(self.first, self.first + count)
        # These take much memory, so only the small ones that a search meets all the time are kept.
        if check.every_species and share >= 1:
            return self.cases(owner, check, numbers, watched)
        key = (owner, None if check.cases is None else check, count, check.every_species and tuple(watched))
        if key not in self._batches:
            if len(self._batches) > 64:
                self._batches.clear()
            return self._batches.setdefault(key, self.cases(owner, check, numbers, watched))
        return self._batches[key]

    def can_be_solved(self, simulator: Simulator) -> bool:
        try:
            for owner, check in self.task.test.checks:
                simulator.readings(self._batch(owner, check, self.task.outputs))
        except SolverError:
            return False
        return True

    def sit(
        self, read: Callable[[Batch], Floats], watched: Sequence[str], skipped: Collection[int] = ()
    ) -> Iterator[list[Finding]]:
        """The findings of one check after another, so that a caller may stop at the first failure."""
        readings = cache(lambda batch: read(batch)[:, None])
        for number, (owner, check) in enumerate(self.task.test.checks):
            if number in skipped:
                yield []
                continue
            name = name_of(self.task, owner, check)

            def usual_skill(owner: Task = owner) -> float:
                usual = self._batch(owner, _USUAL, watched)
                return float(steady_skill(usual, readings(usual))[0])

            batch = self._batch(owner, check, watched)
            try:
                measures = check.measures(
                    Outcome(batch, readings(batch), usual_skill, None if owner.parts else owner.example)
                )
            except SolverError as error:
                yield [Finding(name, str(error), None, None, True, False, UNSOLVABLE)]
            else:
                yield [_worst(name, measure, batch, readings(batch)) for measure in measures]


def _furthest_case(batch: Batch, readings: Floats) -> int:
    samples = batch.samples
    first = batch.protocol.min()
    errors = samples.weight * (batch.observed(readings)[:, 0].astype(float) - samples.ideal) ** 2
    return int(first + np.bincount(batch.protocol[samples.series] - first, errors).argmax())


def _worst(name: str, measure: Measure, batch: Batch, readings: Floats) -> Finding:
    excess = measure.excess[:, 0]
    row = int(excess.argmax())
    value = float(measure.value[row, 0])
    limit = float(np.broadcast_to(measure.limit, measure.value.shape)[row, 0])
    case = (
        _furthest_case(batch, readings)
        if measure.series is None
        else int(batch.protocol[measure.series[row]])
    )
    if not np.isfinite([value, limit]).all():
        return Finding(name, f"{measure.what} cannot be measured", None, None, True, False, UNSOLVABLE, case)
    return Finding(
        name,
        measure.what,
        value,
        limit,
        measure.at_most,
        bool(excess[row] <= 0),
        float(excess[row]),
        case,
        measure.series is None,
    )


def findings_of(simulator: Simulator, exam: Exam, skipped: Collection[int] = ()) -> Iterator[list[Finding]]:
    """The checks, and then any tests that only say yes or no."""
    task = exam.task
    watched = simulator.acting_on(task.outputs) if task.test.watches_every_species else ()
    yield from exam.sit(simulator.readings, watched, skipped)
    for verification in task.test.verifications:
        try:
            verdict = verification(simulator.readings, [each.id for each in simulator.species])
        except SolverError as error:
            verdict = Verdict(False, str(error))
        passed = bool(verdict.passed)
        yield [
            Finding(
                "the task's own test",
                verdict.evidence,
                None,
                None,
                True,
                passed,
                -1.0 if passed else UNSOLVABLE,
            )
        ]


@lru_cache(maxsize=2)
def final_exam(task: Task, seed: int = 0) -> Exam:
    """Cases that no search sees."""
    return Exam(task, Purpose.VERDICT, seed)


def passes(simulator: Simulator, task: Task) -> bool:
    """The verdict alone, which is quicker for a network that fails."""
    return all(each.passed for findings in findings_of(simulator, final_exam(task)) for each in findings)


def verdict_of(simulator: Simulator, task: Task, seed: int = 0) -> Verdict | None:
    """None where the task has no test."""
    if not task.test:
        return None
    findings = tuple(each for of_check in findings_of(simulator, final_exam(task, seed)) for each in of_check)
    if failed := [each for each in findings if not each.passed]:
        more = f"; and {len(failed) - 3} more" if len(failed) > 3 else ""
        return Verdict(False, "; ".join(map(str, failed[:3])) + more, findings)
    said = "; ".join(dict.fromkeys(each.check if each.value is not None else str(each) for each in findings))
    fixed = [check.name for owner, check in task.test.checks if not callable(source_of(owner, check))]
    caveat = (
        f". Nothing is random in “{'”, “'.join(fixed)}”, so a search meets the same cases" if fixed else ""
    )
    return Verdict(True, said + caveat, findings)
