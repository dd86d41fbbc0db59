"""The claims of Hinton & Nowlan 1987, each measured."""

import numpy as np
import pandas as pd

from stentor.baldwin import theory
from stentor.baldwin.ensemble import Experiment, run_ensemble
from stentor.baldwin.model import CONTROLS, BaldwinModel
from stentor.baldwin.population import Population
from stentor.baldwin.study import BaldwinStudy, baldwin_study
from stentor.studies.reproductions.claims import FAILS, HOLDS, MEASURED, Claim, above, below, near
from stentor.support import intervals
from stentor.support.estimate import Estimate
from stentor.support.progress import Progress
from stentor.support.workers import Workers


def good_descendants(genome: str, replicates: int, **settings: object) -> Estimate:
    """How many more children with no incorrect allele there are when one founder has this genome."""

    def good(run: int, plant: str) -> int:
        return int((Population(0, run, plant, **settings).step().alleles != 0).all(axis=1).sum())

    return intervals.mean([good(run, genome) - good(run, "0" * len(genome)) for run in range(replicates)])


def reproduce_hinton_nowlan(
    quick: bool, seed: int, workers: Workers, progress: Progress
) -> tuple[BaldwinStudy, pd.DataFrame]:
    model = BaldwinModel()
    runs = 40 if quick else 1000
    replicates = 400 if quick else 4000
    study = baldwin_study(
        model, Experiment(runs=runs, seed=seed, until_fixation=True), True, workers, progress
    )
    progress("theory, descendants and hill climbing", None)
    if not quick:
        study.theories["infinite population, exact"] = theory.infinite_population(50, linked=True)
    events = study.main.runs
    unaided = study.arms["no learning"].runs
    at = study.main.generations.groupby("generation")
    plastic, incorrect = (intervals.mean(at.get_group(50)[allele]) for allele in ("plastic", "incorrect"))
    organisms = intervals.median((events.majority_found.fillna(np.inf) + 1) * model.population)
    trials = intervals.median(events.trials_to_majority.fillna(np.inf))
    first_trials = intervals.median(
        [row.trials.where(row.found > 0).min() for _, row in study.main.generations.groupby("run")]
    )
    soon, ever = (intervals.share(int((unaided.majority_found <= last).sum()), runs) for last in (50, np.inf))
    innate = intervals.share(int(events.fixed.notna().sum()), runs)
    with_learning = good_descendants("1?" * 10, replicates)
    without = good_descendants("1" * 20, replicates, **CONTROLS["no learning"])
    shuffled = good_descendants("1" * 20, replicates, **CONTROLS["no learning"], crossover="uniform")

    def reaches_summit(**changes: object) -> pd.Series:
        """On one NK landscape a run, so that no single landscape decides."""
        rugged = [
            model.changed(
                loci=16,
                population=200,
                trials=50,
                landscape="nk",
                ruggedness=4,
                landscape_seed=run,
                **changes,
            )
            for run in range(runs // 4)
        ]
        one_run = Experiment(runs=1, generations=30, seed=seed)
        return pd.Series(
            workers.map(lambda each: run_ensemble(each, one_run).runs.first_found.notna().iloc[0], rugged),
            dtype=float,
        )

    climbing = intervals.mean(
        reaches_summit(learner="hill-climbing") - reaches_summit(**CONTROLS["no learning"])
    )
    founder = float(theory.viable_shares(0.25, 0.5, 20) @ theory.chance_of_success(np.arange(21), model))
    claims = [
        Claim(
            "With learning, the target spreads after far fewer organisms than there are genotypes",
            "far below 1,048,576",
            f"{organisms} organisms",
            below(organisms, 2**20 / 10),
        ),
        Claim(
            "Incorrect alleles are eliminated (share at generation 50)",
            "about 0",
            str(incorrect),
            below(incorrect, 0.01),
        ),
        Claim(
            "Plastic alleles level off (share at generation 50)",
            "about 0.46",
            str(plastic),
            near(plastic, 0.46, 0.05),
        ),
        Claim(
            "There is little pressure to fix the last plastic alleles (share of runs that ever do)",
            "qualitative",
            str(innate),
            below(innate, 0.5),
        ),
        Claim(
            "Without learning the problem is never solved (share of runs solved by generation 50)",
            "never",
            str(soon),
            FAILS if soon.value else HOLDS,
        ),
        Claim("The same, with no limit on generations", "never", str(ever), FAILS if ever.value else HOLDS),
        Claim(
            "With learning, a good genotype (half plastic) has more than one good child",
            "above 1",
            str(with_learning),
            above(with_learning, 1),
        ),
        Claim(
            "Without learning, a good genotype has fewer than one good child",
            "below 1",
            str(without),
            below(without, 1),
        ),
        Claim("The same under uniform crossover, which the paper does not use", "–", str(shuffled), MEASURED),
        Claim(
            "A learning trial helps almost as much as a new organism (trials by the "
            "end of the generation that first finds the target)",
            "about 1,048,576",
            str(first_trials),
            near(first_trials, 2**20, 2**20),
        ),
        Claim("Trials until half the population reaches the target", "–", str(trials), MEASURED),
        Claim(
            "Hill climbing helps a genetic search (gain in the share of NK landscapes whose summit is found)",
            "qualitative",
            str(climbing),
            above(climbing, 0),
        ),
        Claim("A founder's chance of learning the target (exact)", "–", f"{founder:.4g}", MEASURED),
    ]
    return study, pd.DataFrame(claims)
