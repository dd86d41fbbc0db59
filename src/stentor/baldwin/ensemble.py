"""Many independent runs, each on a random stream of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numba import njit
from pydantic import Field, model_validator

from stentor.baldwin.kernel import ASEXUAL, CENSUS, PLASTIC, WRONG, CompiledModel, WorkArrays, breed, live
from stentor.baldwin.landscapes import table_for
from stentor.baldwin.model import BaldwinModel
from stentor.baldwin.population import founders, wide
from stentor.support.arrays import Floats, Ints
from stentor.support.randomness import Word
from stentor.support.settings import Seed, Settings
from stentor.support.workers import SERIAL, Workers

MOST_ROWS = 20_000_000

EVENTS = (
    "first_found",
    "majority_found",
    "trials_to_majority",
    "learners_majority",
    "fixed",
    "lost",
    "unreachable",
    "last_generation",
)
"""The generation of each, or blank. `lost` ends the hope of an innate target, and `unreachable` of any."""
_FIRST, _MAJORITY, _TRIALS, _LEARNERS, _FIXED, _LOST, _UNREACHABLE, _LAST = range(len(EVENTS))


class Experiment(Settings):
    """With `until_fixation`, a run goes on unrecorded until the innate genome is fixed or lost."""

    runs: int = Field(100, ge=1, le=1_000_000)
    generations: int = Field(50, ge=0, le=10_000_000)
    seed: Seed = 0
    until_fixation: bool = False
    max_generations: int = Field(50_000, ge=1, le=10**9)

    @model_validator(mode="after")
    def _few_enough_rows(self) -> Self:
        if self.runs * (self.generations + 1) > MOST_ROWS:
            raise ValueError(f"runs × generations is over the limit of {MOST_ROWS:,}; ask for fewer")
        return self


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`generations` has a row for each run and recorded generation, and `runs` one for each run."""

    model: BaldwinModel
    generations: pd.DataFrame
    runs: pd.DataFrame


@njit(cache=True, nogil=True)
def _losses(model: CompiledModel, genomes: Ints) -> tuple[bool, bool]:
    """Whether some locus has no correct allele left, and whether some locus has only incorrect ones."""
    no_correct = only_wrong = False
    for word in range(genomes.shape[1]):
        never_correct = always_wrong = ~Word(0)
        for organism in range(len(genomes)):
            never_correct &= genomes[organism, word, WRONG] | genomes[organism, word, PLASTIC]
            always_wrong &= genomes[organism, word, WRONG]
        no_correct = no_correct or never_correct != 0
        only_wrong = only_wrong or always_wrong != 0
    if model.crossover == ASEXUAL:  # Alleles of different organisms never meet.
        no_correct = only_wrong = True
        for genome in genomes:
            no_correct = no_correct and genome.any()
            only_wrong = only_wrong and genome[:, WRONG].any()
    return only_wrong if model.lamarckian else no_correct, only_wrong


@njit(cache=True, nogil=True)
def _run(
    model: CompiledModel,
    table: Floats,
    genomes: Ints,
    work: WorkArrays,
    recorded: Ints,
    limit: int,
    out: Floats,
    events: Floats,
    wide: bool | None,
) -> None:
    children = np.empty_like(genomes)
    census = work.census
    row = 0
    absorbs = not (model.mutation or model.move_every)
    for generation in range(max(limit, recorded[-1]) + 1):
        count = live(model, table, genomes, work, wide)
        if row < len(recorded) and generation == recorded[row]:
            out[row] = census
            row += 1
        reaching, innate = census[3], census[4]
        # Only whether a loss has happened is reported, so it need not be looked for in every generation.
        checks = (
            absorbs
            and np.isnan(events[_UNREACHABLE])
            and (generation % 16 == 0 or generation == recorded[-1] or generation == limit)
        )
        lost, unreachable = _losses(model, genomes) if checks else (False, False)
        if reaching >= 0.5 and np.isnan(events[_MAJORITY]):
            events[_TRIALS] = census[6]
        for event, holds in (
            (_FIRST, reaching > 0),
            (_MAJORITY, reaching >= 0.5),
            (_LEARNERS, reaching - innate >= 0.5),
            (_FIXED, innate >= model.innate_share),
            (_LOST, lost),
            (_UNREACHABLE, unreachable),
        ):
            if holds and np.isnan(events[event]):
                events[event] = generation
        events[_LAST] = generation
        settled = not (np.isnan(events[_FIXED]) and np.isnan(events[_LOST]))
        if row == len(recorded) and (generation >= limit or settled):
            return
        breed(model, genomes, children, work, count, generation, wide)
        genomes, children = children, genomes


def run_ensemble(
    model: BaldwinModel,
    experiment: Experiment,
    workers: Workers = SERIAL,
    on_progress: Callable[[int], None] = lambda done: None,
    recorded: Ints | None = None,
) -> Ensemble:
    """`recorded` lists the generations to record, by default all up to the experiment's."""
    generations = np.arange(experiment.generations + 1) if recorded is None else recorded
    numbers = CompiledModel.of(model)
    table = table_for(model)
    limit = experiment.max_generations * experiment.until_fixation
    out = np.empty((experiment.runs, len(generations), len(CENSUS)))
    events = np.full((experiment.runs, len(EVENTS)), np.nan)

    def one(run: int) -> None:
        _run(
            numbers,
            table,
            *founders(model, experiment.seed, run),
            generations,
            limit,
            out[run],
            events[run],
            wide(model),
        )

    size = max(16 * workers.count, experiment.runs // 20)
    for first in range(0, experiment.runs, size):
        workers.map(one, range(first, min(first + size, experiment.runs)))
        on_progress(min(first + size, experiment.runs))
    tidy = pd.DataFrame(out.reshape(-1, len(CENSUS)), columns=CENSUS)
    tidy.insert(0, "generation", np.tile(generations, experiment.runs))
    tidy.insert(0, "run", np.repeat(np.arange(experiment.runs), len(generations)))
    return Ensemble(model, tidy, pd.DataFrame(events, columns=EVENTS).rename_axis("run").reset_index())
