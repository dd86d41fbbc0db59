"""The algorithm of McGregor et al. 2012: in each tournament a mutant of the winner replaces the loser.

One departure: a round holds disjoint tournaments, so that its result cannot depend on the order of work.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.mutation import first_genome, mutate, python_random
from stentor.engine.scoring import score_readings
from stentor.errors import SolverError
from stentor.search.attack import Attacker
from stentor.search.problem import Problem
from stentor.search.state import Limits, Member, SearchState
from stentor.support.arrays import Floats
from stentor.support.workers import Workers
from stentor.tasks.skill import Baselines
from stentor.tasks.task import Purpose

_USUAL_EVALUATIONS = 100_000


class Birth(NamedTuple):
    parent: Member
    child: Member
    happened: tuple[str, ...]


def tournaments(losses: list[float], spatial: bool, rng: np.random.Generator) -> list[tuple[int, int]]:
    """Disjoint (winner, loser) pairs: of any two members, or of neighbours on a ring."""
    count = len(losses)
    order = (np.roll(np.arange(count), rng.integers(count)) if spatial else rng.permutation(count)).tolist()
    return [
        (a, b) if losses[a] <= losses[b] else (b, a) for a, b in zip(order[::2], order[1::2], strict=False)
    ]


def euler_lied(fixed_step_error: float, accurate_error: float, blind: float) -> bool:
    return not accurate_error <= 1.1 * fixed_step_error + 0.01 * blind


class PaperSearch:
    """The front holds the champion and, if that fails the task's test, the last champion that passed.

    A loss is the error on the training protocols. Hard cases only judge champions, and never join the training.
    """

    smallest_round = 1

    def __init__(self, problem: Problem) -> None:
        task, self.chemistry, given, self._evaluator, self._start = problem
        self.task = task
        self.seed = given.seed
        self.settings = given.paper
        self.on_birth: Callable[[Birth], None] | None = None
        self._example = self._start or first_genome(self.chemistry, Random(self.seed))
        self.batch = task.batch(self.settings.protocols, Purpose.TRAINING, self.seed)
        clamped = self.settings.solver == "euler"
        self._engine = self._evaluator.with_fixed_steps(self.batch, task.fixed_step, clamped)
        self._attacker = Attacker(task, self.seed, self._evaluator)
        samples = self.batch.samples
        blind = score_readings(samples.blind, task, self.batch)
        weight = samples.weight
        if task.parts and not task.pools_parts and blind.skill is not None:
            # Each part counts against its own baseline, as it does in the skill.
            gaps = np.array([(part.blind or 0) - (part.ideal or 0) for part in blind.parts.values()])
            weight = weight * (gaps.mean() / gaps)[self.batch.part[samples.series]]
        self._blind_error = blind.error
        self._baselines = None if blind.skill is None else Baselines.of(samples, weight)
        self._target = samples.target.astype(np.float32)
        self._weight = weight.astype(np.float32)

    def _error_of(self, readings: Floats | None) -> float:
        if readings is None or not readings.max() < 1e15:
            return np.inf
        if self.task.has_objective:
            return float(np.nan_to_num(score_readings(readings, self.task, self.batch).error, nan=np.inf))
        difference = self.batch.observed(readings) - self._target
        return float((difference * difference) @ self._weight)

    def error(self, genome: Genome) -> float:
        """One evaluation."""
        return self._error_of(
            self._engine.readings(genome.wiring, genome.constants(genome.values).astype(np.float32))
        )

    def warm_up(self) -> None:
        self.error(self._example)
        self._accurate_error(self._example)

    def step(self, state: SearchState, limits: Limits) -> None:
        rng = np.random.default_rng([self.seed, state.round])
        population = state.population
        # Leave one evaluation for the accurate check.
        room = max(1, limits.evaluations - 1)
        children: list[tuple[Genome, tuple[str, ...]]]
        if missing := min(self.settings.population - len(population), room):
            choices = python_random(rng)
            pairs = []
            children = [(self._start or first_genome(self.chemistry, choices), ()) for _ in range(missing)]
        else:
            pairs = tournaments([each.loss for each in population], self.settings.spatial, rng)[:room]
            children = [mutate(population[winner].genome, self.settings.sigma, rng) for winner, _ in pairs]
        genomes = [genome for genome, _ in children]
        born = list(map(Member, genomes, limits.workers.map_short(self.error, genomes), strict=True))
        state.rejected += sum(each.loss == np.inf for each in born)
        checks = self._crown(state, born, limits.evaluations - len(born))
        for (winner, loser), child, (_, happened) in zip(pairs, born, children, strict=False):
            if self.on_birth:
                self.on_birth(Birth(population[winner], child, happened))
            population[loser] = child
        population += born if missing else []
        state.evaluations += len(born) + checks
        state.round += 1

    def _crown(self, state: SearchState, born: list[Member], allowed: int) -> int:
        """Checks would-be champions, best first, and demotes those that fail. Gives the number of checks."""
        checks = 0
        for place in sorted(range(len(born)), key=lambda place: born[place].loss):
            claimant = born[place]
            if claimant.loss >= (state.front[0].loss if state.front else np.inf):
                break
            if self.settings.solver == "guarded":
                if checks >= allowed:
                    break
                checks += 1
                if euler_lied(claimant.loss, self._accurate_error(claimant.genome), self._blind_error):
                    born[place] = claimant._replace(loss=np.inf)
                    state.demoted += 1
                    continue
            has_room = checks + 2 * self._attacker.cost <= allowed
            checks += 2 * self._attacker.cost if has_room else 0
            self._enthrone(state, self._tested(claimant) if has_room else claimant)
            state.note_progress(claimant.loss, 0.0)
        return checks

    def _tested(self, member: Member) -> Member:
        attacker, genome = self._attacker, member.genome
        fails = self.task.test and (attacker.attack(genome).shortfall or attacker.confirm(genome).shortfall)
        return member._replace(passed=not fails)

    def _enthrone(self, state: SearchState, champion: Member) -> None:
        earlier = [] if champion.passed else [each for each in state.front if each.passed]
        state.front = [champion, *earlier[:1]]

    def rest(self) -> None:
        """A round leaves nothing running."""

    def judge_again(self, state: SearchState, workers: Workers) -> None:
        def judged(old: Member) -> Member:
            # One that was demoted stays so.
            return old if old.loss == np.inf else Member(old.genome, self.error(old.genome))

        state.population = workers.map_short(judged, state.population)
        champions = sorted(map(judged, state.front), key=lambda each: -each.loss)
        state.front = []
        for champion in champions:
            self._enthrone(state, self._tested(champion))

    def _accurate_error(self, genome: Genome) -> float:
        try:
            return self._error_of(self._evaluator.at(1e-4).readings(genome.trimmed().network(), self.batch))
        except SolverError:
            return np.inf

    def winner(self, state: SearchState) -> Member | None:
        return state.front[-1] if state.front else None

    def delivered(self, state: SearchState) -> Member | None:
        return self.winner(state)

    def estimated_skill(self, member: Member) -> float | None:
        return None if self._baselines is None else float(self._baselines.skill(member.loss))

    def has_settled(self, state: SearchState) -> bool:
        return state.evaluations - state.improved_at >= _USUAL_EVALUATIONS // 2
