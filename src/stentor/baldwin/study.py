"""An ensemble of the 1987 model, with its controls and what its report shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stentor.baldwin import theory
from stentor.baldwin.ensemble import Ensemble, Experiment, run_ensemble
from stentor.baldwin.measures import bands, measures
from stentor.baldwin.model import CONTROLS, BaldwinModel
from stentor.baldwin.population import Population
from stentor.support.progress import Progress
from stentor.support.workers import Workers

ALLELES = ("correct", "incorrect", "plastic")
_MAPPED_GENERATIONS, _MAPPED_LOCI = 200, 256


@dataclass(frozen=True, eq=False)
class BaldwinStudy:
    """`arms` begins with the model itself. `locus_map` follows the first run."""

    experiment: Experiment
    arms: dict[str, Ensemble]
    locus_map: pd.DataFrame
    theories: dict[str, pd.DataFrame]

    @property
    def main(self) -> Ensemble:
        return next(iter(self.arms.values()))

    def stacked(self, table: str) -> pd.DataFrame:
        """One of each arm's tables (generations, runs or measures), with an `arm` column if there are several."""
        tables = {
            arm: measures(each) if table == "measures" else getattr(each, table)
            for arm, each in self.arms.items()
        }
        return pd.concat(
            [each.assign(arm=arm) if len(tables) > 1 else each for arm, each in tables.items()],
            ignore_index=True,
        )

    @property
    def allele_bands(self) -> pd.DataFrame:
        return pd.concat([bands(self.main, allele).assign(allele=allele) for allele in ALLELES])

    @property
    def control_bands(self) -> pd.DataFrame:
        spent = {arm: bands(each, "trials").share for arm, each in self.arms.items()}
        correct = {arm: bands(each, "correct").share for arm, each in self.arms.items()}
        return pd.concat(
            [
                bands(each, "found").assign(arm=arm, trials=spent[arm], correct=correct[arm])
                for arm, each in self.arms.items()
            ]
        )

    @property
    def needle(self) -> pd.DataFrame | None:
        """The paper's Figure 1: mean weight by a genome's distance from the target."""
        model = self.main.model
        if not model.is_needle_search:
            return None
        distance = np.arange(-min(model.loci, 24), min(model.loci, 24) + 1)
        curves = {
            "with learning": theory.expected_weight(abs(distance), **dict(model)),
            "without learning": 1 + model.gain * (distance == 0),
        }
        return pd.concat(
            [
                pd.DataFrame({"distance": distance, "weight": weight, "organisms": name})
                for name, weight in curves.items()
            ]
        )


def _locus_map(model: BaldwinModel, experiment: Experiment) -> pd.DataFrame:
    population = Population(experiment.seed, **dict(model))
    rows = []
    for generation in range(min(experiment.generations, _MAPPED_GENERATIONS) + 1):
        alleles = (population.step() if generation else population).alleles[:10_000, :_MAPPED_LOCI]
        shares = {
            name: (alleles == code).mean(axis=0) for name, code in zip(ALLELES, (1, 0, -1), strict=True)
        }
        rows.append(
            pd.DataFrame({"generation": generation, "locus": np.arange(1, alleles.shape[1] + 1), **shares})
        )
    return pd.concat(rows)


def baldwin_study(
    model: BaldwinModel, experiment: Experiment, controls: bool, workers: Workers, progress: Progress
) -> BaldwinStudy:
    arms: dict[str, Ensemble] = {}
    chosen = CONTROLS if controls else {"learning": {}}
    for place, (arm, changes) in enumerate(chosen.items()):
        recorded = None
        if arm == "no learning":
            # A generation costs it far fewer trials, so it runs on until it has spent as many.
            spent = arms["learning"].generations.groupby("run").trials.max().mean()
            last = max(experiment.generations, min(spent / model.population, 20_000), 1)
            recorded = np.union1d(
                np.arange(experiment.generations + 1), np.geomspace(1, last, 60).astype(int)
            )

        def tell(done: int, arm: str = arm, place: int = place) -> None:
            progress(
                f"{arm}: {done:,} of {experiment.runs:,} runs", (place + done / experiment.runs) / len(chosen)
            )

        arms[arm] = run_ensemble(model.changed(**changes), experiment, workers, tell, recorded)
    theories = {}
    if theory.has_theory(model) and model.crossover != "none":
        theories["infinite population, independent loci"] = theory.infinite_population(
            min(experiment.generations, 20_000), **dict(model)
        )
        if model.crossover == "one-point" and model.loci <= 16 and experiment.generations <= 200:
            theories["infinite population, exact"] = theory.infinite_population(
                experiment.generations, True, **dict(model)
            )
    return BaldwinStudy(experiment, arms, _locus_map(model, experiment), theories)
