"""Every number and choice of the model, with the paper's as defaults."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from stentor.support.settings import Settings, Share

MOST_TABLE_LOCI = 24
_MOST_WORDS = 50_000_000


class BaldwinModel(Settings):
    """docs/baldwin.md describes each setting."""

    loci: int = Field(20, ge=2, le=4096)
    population: int = Field(1000, ge=2)
    trials: int = Field(1000, ge=1, le=10**12)
    gain: float = Field(19.0, ge=0, le=1e6)
    plastic: Share = 0.5
    correct: Share | None = None
    cost: Literal["unless-innate", "always", "none"] = "unless-innate"
    crossover: Literal["one-point", "uniform", "none"] = "one-point"
    cuts: Literal["inner", "ends-too"] = "inner"
    lamarckian: bool = False
    mutation: Share = 0.0
    move_every: int = Field(0, ge=0)
    learner: Literal["random", "hill-climbing"] = "random"
    landscape: Literal["needle", "nk"] = "needle"
    ruggedness: int = Field(2, ge=0)
    landscape_seed: int = Field(0, ge=0)
    fitnesses: tuple[float, ...] | None = Field(None, repr=False)
    innate_share: float = Field(1.0, gt=0, le=1)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.plastic + self.founders_correct > 1 + 1e-12:
            raise ValueError(
                f"the shares plastic ({self.plastic}) and correct ({self.correct}) sum to more than 1"
            )
        if self.population * self.words > _MOST_WORDS:
            raise ValueError(f"population: the limit for {self.loci} loci is {_MOST_WORDS // self.words:,}")
        if not self.is_needle_search and (self.loci > MOST_TABLE_LOCI or self.trials > 10**6):
            raise ValueError(
                f"hill climbing and other landscapes take at most {MOST_TABLE_LOCI} loci and a million trials"
            )
        if self.landscape == "nk" and self.ruggedness >= self.loci:
            raise ValueError(f"ruggedness must be below the number of loci, {self.loci}")
        if self.fitnesses and (
            len(self.fitnesses) != 2**self.loci or min(self.fitnesses) == max(self.fitnesses)
        ):
            raise ValueError(
                f"the landscape needs {2**self.loci:,} fitnesses for {self.loci} loci, not all equal"
            )
        return self

    @property
    def words(self) -> int:
        return -(-self.loci // 64)

    @property
    def founders_correct(self) -> float:
        return (1 - self.plastic) / 2 if self.correct is None else self.correct

    @property
    def is_needle_search(self) -> bool:
        """Then a lifetime needs no loop over trials."""
        return self.landscape == "needle" and self.learner == "random" and self.fitnesses is None


CONTROLS: dict[str, dict[str, Any]] = {
    "learning": {},
    "no learning": {"plastic": 0.0, "correct": 0.5},
    "Lamarckian": {"lamarckian": True},
    "learning at no cost": {"cost": "none"},
    "asexual": {"crossover": "none"},
    "uniform crossover": {"crossover": "uniform"},
}
"""Without learning the founders are half correct. Leaving `?` unresolved would make the needle far finer."""
