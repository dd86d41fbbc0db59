"""`stentor.refine`."""

from dataclasses import dataclass, replace
from typing import Any

from stentor.chemistry.given import candidate_for
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, as_given, network_of
from stentor.engine.scoring import Score, reported_score
from stentor.formats import require_writable, save
from stentor.model.network import Network
from stentor.search.fitting import Fitting, fit_values
from stentor.support.files import PathLike
from stentor.tasks.catalog import TaskLike, get_task
from stentor.tasks.verdict import Verdict


@dataclass(frozen=True)
class Refined:
    network: Network
    before: Score
    score: Score
    evaluations: int

    @property
    def verdict(self) -> Verdict | None:
        return self.score.verdict

    def __str__(self) -> str:
        said = [str(self.network), ""]
        if self.verdict and not self.verdict.passed:
            said[:0] = [f"The fitted model FAILS the task's test: {self.verdict.evidence}.", ""]
        for label, scored in (("Before:", self.before), ("After: ", self.score)):
            outcome = (
                ""
                if scored.verdict is None
                else f"; {'passes' if scored.verdict.passed else 'fails'} the test"
            )
            said.append(f"{label} {scored}{outcome}")
        return "\n".join(said)


def refine(
    model: ModelLike,
    task: TaskLike,
    *,
    seed: int = 0,
    restarts: int = 8,
    robust: float = 0.0,
    keep: dict[str, float | str] | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    **options: Any,
) -> Refined:
    """Fits a model's values to a task, and leaves its reactions as they are.

    An evolved network stays within its chemistry. In any other, each rate may move a thousandfold,
    detailed balance is kept, and initial concentrations stay. A reaction given a rate in `keep` is not fitted.
    In a model with laws, rules or shared parameters it is the parameters that move, except those in exponents.
    """
    given = network_of(model)
    task = get_task(task, **options)
    network = network_of(given, task)
    settings = Fitting(seed=seed, restarts=restarts, robust=robust)
    if out is not None:
        require_writable(out, overwrite)
    with Evaluator().on(workers) as evaluator:
        before = reported_score(evaluator.simulator(network), task)
        fitted, evaluations = fit_values(candidate_for(network, task, keep), task, settings, evaluator)
        result = replace(fitted.network(), name=network.name, units=network.units)
        after = reported_score(evaluator.simulator(result), task)
    result = as_given(result, given, task)
    if out is not None:
        save(result, out, overwrite)
    return Refined(result, before, after, evaluations)
