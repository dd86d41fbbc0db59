"""Three arms of evolution, in a world that is fixed and in one that first varies."""

from dataclasses import dataclass
from itertools import product
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from stentor.chemistry.catalog import chemistry_of
from stentor.chemistry.draft import INITIAL
from stentor.chemistry.genome import Genome
from stentor.chemistry.mutation import first_genome, mutate
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine.evaluator import Evaluator
from stentor.search.paper import tournaments
from stentor.support import intervals
from stentor.support.arrays import Floats
from stentor.support.journal import JobRunner
from stentor.support.settings import Seed, Settings
from stentor.tasks.batch import flatten
from stentor.tasks.learning import GAP, STEP
from stentor.tasks.series import Doses, Series, Targets

ARMS = ("learning", "no learning", "Lamarck")
HISTORIES = ("always associated", "varying, then associated")

_CHEMISTRY = chemistry_of(ChemistrySettings(), ("S", "C", "O"), ("O",))
_ROWS = tuple(f"row {row}" for row in range(_CHEMISTRY.settings.max_species))
_TRIAL_STEPS, _STIMULUS_AT = 100, 30
_READ = np.arange(-10, GAP)
_TESTED_MEMBERS, _TESTS = 5, 20


class ChemicalExperiment(Settings):
    """The world of the second history varies for the first half of the generations."""

    runs: int = Field(10, ge=2, le=10_000)
    generations: int = Field(1000, ge=2, le=1_000_000)
    seed: Seed = 0
    population: int = Field(30, ge=_TESTED_MEMBERS, le=10_000)
    trials: int = Field(5, ge=2, le=100)
    sigma: float = Field(0.02, gt=0, le=1)


def _lifetime(trials: int, associated: bool, **more: Targets) -> Series:
    """The output must be low just before each S, and high after it only in an associated world."""
    stimuli = _STIMULUS_AT + _TRIAL_STEPS * np.arange(trials)
    wanted = Targets(
        ((stimuli[:, None] + _READ).ravel() + 1) * STEP, np.tile((_READ >= 0) * float(associated), trials)
    )
    boluses = {
        "S": Doses(stimuli * STEP, 3.0),
        "C": Doses((stimuli + GAP)[: trials * associated] * STEP, 3.0),
    }
    return Series("", trials * _TRIAL_STEPS * STEP, boluses, targets={"O": wanted, **more})


class _World:
    """Scores one lifetime with fixed steps, and can read every species at its end."""

    def __init__(self, trials: int, associated: bool, reads_all: bool, evaluator: Evaluator) -> None:
        finals = dict.fromkeys(_ROWS if reads_all else (), Targets(trials * _TRIAL_STEPS * STEP))
        batch = flatten([_lifetime(trials, associated, **finals)], _CHEMISTRY.ports + _ROWS)
        self._engine = evaluator.with_fixed_steps(batch, STEP)
        self._target = batch.samples.target[: trials * len(_READ)]
        self._reads_all = reads_all

    def live(self, genome: Genome) -> tuple[float, Floats | None]:
        wiring = genome.wiring
        if self._reads_all:
            rows = np.minimum(np.arange(len(_ROWS), dtype=np.uint32), len(wiring.starts) - 1)
            wiring = wiring._replace(ports=np.concatenate((wiring.ports, rows)))
        readings = self._engine.readings(wiring, genome.constants(genome.values).astype(np.float32))
        if readings is None or not readings.max() < 1e15:
            return np.inf, None
        miss = readings[: len(self._target)] - self._target
        return float(miss @ miss) / len(miss), readings[len(miss) :] if self._reads_all else None


def _born_as_it_ended(genome: Genome, finals: Floats | None) -> Genome:
    if finals is None:
        return genome
    species = np.array(genome.structure.live[0])
    values = genome.values.copy()
    values[4 * species + INITIAL] = np.minimum(finals[: len(species)], _CHEMISTRY.settings.max_initial)
    return genome.with_values(values)


def _common_test(genomes: list[Genome], trials: int, evaluator: Evaluator) -> dict[str, float]:
    """Accurate, and the same for every arm: concentrations carry over. A response is the rise after S."""
    batch = flatten([_lifetime(trials, True), _lifetime(trials, False)])
    measured = []
    for genome in genomes:
        readings = evaluator.readings(genome.trimmed().network(), batch).reshape(2, trials, -1)
        response = readings[..., _READ >= 0].mean(axis=2) - readings[..., _READ < 0].mean(axis=2)
        errors = ((readings[0] - (_READ >= 0)) ** 2).mean(axis=1)
        measured.append((response[0, 0], response[0, -1], response[1, -1], errors.mean(), errors[0]))
    names = ("first_response", "last_response", "last_response_without_C", "lifetime_error", "first_error")
    return dict(zip(names, np.median(measured, axis=0).tolist(), strict=True))


def evolve_arm(job: tuple[ChemicalExperiment, str, str, int]) -> list[dict[str, Any]]:
    given, arm, history, run = job
    evaluator = Evaluator(tolerance=1e-5)
    # After a reset every trial is like the first, so one stands for all.
    worlds = [
        _World(1 if arm == "no learning" else given.trials, associated, arm == "Lamarck", evaluator)
        for associated in (False, True)
    ]
    choices = Random(f"{given.seed} {run}")
    switch = given.generations // 2
    genomes = [first_genome(_CHEMISTRY, choices) for _ in range(given.population)]
    lives: dict[tuple[Genome, bool], tuple[float, Floats | None]] = {}
    tested = {switch, *np.linspace(0, given.generations, _TESTS + 1).astype(int).tolist()}
    rows = []
    for generation in range(given.generations + 1):
        rng = np.random.default_rng([given.seed, run, generation])
        associated = bool(rng.random() < 0.5) or history == HISTORIES[0] or generation >= switch
        living = set(genomes)
        lives = {key: life for key, life in lives.items() if key[0] in living}
        lives |= {
            (genome, associated): worlds[associated].live(genome)
            for genome in living
            if (genome, associated) not in lives
        }
        pairs = tournaments([lives[genome, associated][0] for genome in genomes], False, rng)
        if generation in tested:
            rows.append(
                {"generation": generation}
                | _common_test(
                    [genomes[winner] for winner, _ in pairs[:_TESTED_MEMBERS]], given.trials, evaluator
                )
            )
        for winner, loser in pairs:
            parent = _born_as_it_ended(genomes[winner], lives[genomes[winner], associated][1])
            genomes[loser] = mutate(parent, given.sigma, rng)[0]
    return rows


@dataclass(frozen=True, eq=False)
class ChemicalStudy:
    given: ChemicalExperiment
    generations: pd.DataFrame
    answers: pd.DataFrame

    def bands(self, measure: str) -> pd.DataFrame:
        groups = self.generations.groupby(["history", "arm", "generation"], sort=False)[measure]
        rows = [(*key, *intervals.mean(values)) for key, values in groups]
        return pd.DataFrame(rows, columns=["history", "arm", "generation", "value", "low", "high"]).assign(
            measure=measure
        )


def _answers(table: pd.DataFrame, given: ChemicalExperiment) -> pd.DataFrame:
    """Differences are paired by run, since the arms of a run share their founders."""
    rows = []

    def ask(history: str, question: str, values: pd.Series, yes: str, no: str) -> None:
        estimate = intervals.mean(values)
        rows.append(
            (
                history,
                question,
                *estimate,
                yes if estimate.low > 0 else no if estimate.high < 0 else "no clear effect",
            )
        )

    for history, runs in table.groupby("history", sort=False):
        start = 0 if history == HISTORIES[0] else given.generations // 2
        for measure, words in (
            ("lifetime_error", "error over a lifetime"),
            ("first_error", "error on the first trial"),
        ):
            means = runs[runs.generation >= start].pivot_table(measure, "run", "arm")
            for arm in ("learning", "Lamarck"):
                question = f"Did {arm} speed adaptation? Mean {words} once always associated: no learning minus {arm}"
                ask(history, question, means["no learning"] - means[arm], "faster", "slower")
        learners = runs[runs.arm == "learning"].assign(
            learnt=lambda each: each.last_response - each.first_response
        )
        middle, end = (
            learners[learners.generation == at].set_index("run")
            for at in (given.generations // 2, given.generations)
        )
        ask(
            history,
            "Did the learning arm learn? Last response with C minus without, half way",
            middle.last_response - middle.last_response_without_C,
            "yes",
            "C lowers it",
        )
        ask(
            history,
            "Did the innate response grow? First response, end minus half way",
            end.first_response - middle.first_response,
            "grew",
            "shrank",
        )
        ask(
            history,
            "Did the learnt response become innate? Last minus first response, half way minus end",
            middle.learnt - end.learnt,
            "gap closed",
            "gap widened",
        )
    return pd.DataFrame(rows, columns=["history", "question", "value", "low", "high", "answer"])


def chemical_study(given: ChemicalExperiment, runner: JobRunner) -> ChemicalStudy:
    jobs = {
        f"{arm}, {history}, {run}": (given, arm, history, run)
        for run, history, arm in product(range(given.runs), HISTORIES, ARMS)
    }
    outcomes = runner.complete_all(evolve_arm, jobs)
    rows = [
        {"run": run, "history": history, "arm": arm} | row
        for key, (_, arm, history, run) in jobs.items()
        for row in outcomes[key]
    ]
    return ChemicalStudy(given, pd.DataFrame(rows), _answers(pd.DataFrame(rows), given))
