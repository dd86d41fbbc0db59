"""One population, to be stepped and inspected from Python."""

from typing import Any

import numpy as np
import pandas as pd

from stentor.baldwin import kernel
from stentor.baldwin.kernel import CENSUS, PLASTIC, WRONG, CompiledModel, WorkArrays
from stentor.baldwin.landscapes import model_with, table_for
from stentor.baldwin.model import BaldwinModel
from stentor.errors import StentorError
from stentor.support.arrays import Floats, Ints
from stentor.support.randomness import stream


def founders(model: BaldwinModel, seed: int, run: int) -> tuple[Ints, WorkArrays]:
    size = model.population
    work = WorkArrays(
        np.array([stream(seed, run)], np.uint64),
        np.zeros(size + 1, np.uint32),
        np.zeros(size + 1),
        np.zeros(len(CENSUS)),
        np.full(size, 2**64 - 1, np.uint64),
        np.empty(2 * size, np.uint32),
    )
    genomes = np.empty((size, model.words, 2), np.uint64)
    kernel.found_population(CompiledModel.of(model), genomes, work)
    return genomes, work


def wide(model: BaldwinModel) -> bool | None:
    return True if model.words > 1 else None


class Population:
    """A generation that has lived and not yet mated. With one seed it is the ensemble's run of that number.

    `settings` are the model's. `plant` puts a genome such as "11??10" in place of the first founder.
    """

    def __init__(self, seed: int = 0, run: int = 0, plant: str = "", **settings: Any) -> None:
        self.model = model_with(**settings)
        self.generation = 0
        if not (0 <= seed < 2**63 and run >= 0):
            raise StentorError(f"seed and run must be zero or more, got {seed} and {run}")
        self._numbers = CompiledModel.of(self.model)
        self._genomes, self._work = founders(self.model, seed, run)
        if plant:
            if len(plant) != self.model.loci or plant.strip("01?"):
                raise StentorError(f"plant: give {self.model.loci} letters, each 1 (correct), 0 or ?")
            for kind, letter in ((WRONG, "0"), (PLASTIC, "?")):
                bits = np.array([each == letter for each in plant.ljust(64 * self.model.words)])
                self._genomes[0, :, kind] = np.packbits(bits, bitorder="little").view(np.uint64)
        self._live()

    def _live(self) -> None:
        self._achievers = kernel.live(
            self._numbers, table_for(self.model), self._genomes, self._work, wide(self.model)
        )

    def step(self) -> Population:
        """Mates this generation, and lets the next one live."""
        children = np.empty_like(self._genomes)
        kernel.breed(
            self._numbers,
            self._genomes,
            children,
            self._work,
            self._achievers,
            self.generation,
            wide(self.model),
        )
        self._genomes = children
        self.generation = self.generation + 1
        self._live()
        return self

    @property
    def alleles(self) -> Ints:
        """Organisms × loci: 1 for correct, 0 for incorrect and −1 for plastic."""
        wrong, plastic = (
            np.unpackbits(
                self._genomes[:, :, kind].copy().view(np.uint8),
                axis=1,
                count=self.model.loci,
                bitorder="little",
            ).view(np.int8)
            for kind in (WRONG, PLASTIC)
        )
        return 1 - wrong - 2 * plastic

    @property
    def weights(self) -> Floats:
        """Each organism's mating weight, from the lifetime that it has just had."""
        weights = np.ones(self.model.population)
        count = self._achievers
        weights[self._work.achievers[:count]] += self._work.bonuses[:count]
        return weights

    @property
    def census(self) -> dict[str, float]:
        return dict(zip(CENSUS, self._work.census.tolist(), strict=True))

    def organisms(self) -> pd.DataFrame:
        """Everyone, the heaviest first."""
        genomes = ["".join(row) for row in np.array(list("01?"))[self.alleles]]
        return pd.DataFrame({"genome": genomes, "weight": self.weights}).sort_values(
            "weight", ascending=False, kind="stable"
        )

    def __repr__(self) -> str:
        return (
            f"<Generation {self.generation}: "
            + ", ".join(f"{name} {share:.3f}" for name, share in list(self.census.items())[:5])
            + ">"
        )
