"""What any search is given."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from stentor.chemistry.genome import Genome
from stentor.chemistry.protocol import Chemistry
from stentor.engine.evaluator import Evaluator
from stentor.support.settings import Seed, Settings
from stentor.tasks.task import Task


class PaperSettings(Settings):
    """With `solver = "euler"` the search trusts plain clamped Euler steps, which evolution exploits."""

    population: int = Field(50, ge=2, le=100_000)
    sigma: float = Field(0.02, gt=0, le=1)
    protocols: int = Field(10, ge=1, le=1000)
    spatial: bool = False
    solver: Literal["guarded", "euler"] = "guarded"


class SearchSettings(Settings):
    seed: Seed = 0
    method: str = "default"
    robust: float = Field(0.0, ge=0, le=0.5)
    paper: PaperSettings = Field(default_factory=PaperSettings)

    @model_validator(mode="after")
    def _robust_is_possible(self) -> Self:
        if self.robust and self.method == "paper":
            raise ValueError("robust needs the default method; the paper's has no errors in its rates")
        return self


class Problem(NamedTuple):
    task: Task
    chemistry: Chemistry
    settings: SearchSettings
    evaluator: Evaluator
    start: Genome | None = None
