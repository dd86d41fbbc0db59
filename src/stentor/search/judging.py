"""Measuring the default search's children, on protocols and hard cases to which they were not fitted."""

import math

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import LANES, Effort
from stentor.search.attack import Attacker, Damage, Lesson, remembered
from stentor.search.bounded_step import bounded_step
from stentor.search.loss import Loss, rate_errors
from stentor.search.state import Member
from stentor.tasks.task import Purpose, Task

_WORTH_ATTACKING = 0.35
"""The loss above which a network is taken to fail."""
_FAR_FROM_SOLVED = 2.0
"""The same, as a multiple of the loss at which a task counts as solved."""
_NEAR_MISS = 0.6


def _damaged(member: Member, damage: Damage) -> Member:
    return member._replace(shortfall=damage.shortfall, lessons=remembered(damage.lessons, member.lessons))


class Judge:
    """Each step costs more than the one before, so a search takes it only for children that still matter."""

    def __init__(self, task: Task, seed: int, robust: float, evaluator: Evaluator) -> None:
        errors = rate_errors(robust, LANES, np.random.default_rng([Purpose.CHOOSING, seed]))
        protocols = 24 if robust else 64 if task.parts else task.as_many_as_pairs(224)
        batch = task.thin(task.batch(protocols, Purpose.CHOOSING, seed), 1.8)
        self.choosing = Loss(task, batch, evaluator, Effort(5e-3), errors)
        self._checking = Loss(task, task.batch(8, Purpose.CHOOSING, seed), evaluator, Effort(3e-3))
        self.attacker = Attacker(task, seed, evaluator)
        silence = (
            self.choosing.of_readings(np.zeros((len(batch.samples.time), 1))) if task.objective else np.nan
        )
        self._loss_of_silence = float(np.square(silence).sum())
        self._solved_below = task.solved_below
        self._has_test = bool(task.test)

    def warm_up(self, genome: Genome) -> None:
        for variants in (2, LANES):
            self._checking.residuals(genome, np.repeat(genome.values[:, None], variants, axis=1))
        self._checking.accurately(genome)
        bounded_step(np.eye(1), *np.zeros((4, 1)))

    def measured(self, genome: Genome, lessons: tuple[Lesson, ...] = ()) -> Member:
        """Until it is attacked, it is taken to fail."""
        loss = self.choosing(genome)
        return Member(
            genome, loss, shortfall=float(self._has_test), lessons=lessons, passed=not self._has_test
        )

    def has_nothing_to_build_on(self, member: Member) -> bool:
        """An objective may give most networks just what it gives no output at all, and then show no way up."""
        return math.isclose(member.loss, self._loss_of_silence, rel_tol=0.01)

    def is_worth_attacking(self, member: Member, leads: bool) -> bool:
        """Where neither skill nor the task gives a loss a scale, any leader is."""
        if self._solved_below:
            is_good = member.loss < max(_WORTH_ATTACKING, _FAR_FROM_SOLVED * self._solved_below)
        else:
            is_good = member.loss < _WORTH_ATTACKING or (leads and not self.choosing.estimates_skill)
        return is_good and not member.passed and member.loss < math.inf

    def attacked(self, member: Member) -> Member:
        member = _damaged(member, self.attacker.attack(member.genome))
        # A lineage that could never be confirmed must not lead, whether it passes here or narrowly fails.
        if member.shortfall < _NEAR_MISS and self.attacker.is_fragile(member.genome):
            return member._replace(shortfall=1.0)
        return member

    def solvers_agree(self, genome: Genome) -> bool:
        return self._checking.accurately(genome) <= 1.1 * self._checking(genome) + 0.003

    def confirmed(self, member: Member, turn: int) -> Member:
        damage = self.attacker.confirm_thoroughly(member.genome, turn)
        return _damaged(member, damage)._replace(passed=not damage.shortfall)

    def anew(self, old: Member, leads: bool) -> Member:
        member = self.measured(old.genome)._replace(failures=old.failures, lineage=old.lineage)
        if self.is_worth_attacking(member, leads):
            member = self.attacked(member)
            if leads and not member.shortfall:
                return self.confirmed(member, 0)
        return member
