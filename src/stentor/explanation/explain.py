"""`stentor.explain` and `stentor.prune`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, as_given, network_of
from stentor.explanation.evidence import Explanation, gather_evidence
from stentor.explanation.report.page import explanation_page
from stentor.explanation.specimen import SearchRecord, Specimen
from stentor.formats import save
from stentor.search.prune import Pruned, Pruning
from stentor.support.files import PathLike
from stentor.support.page import Page
from stentor.support.plan import Plan
from stentor.support.plots import require_figure_format
from stentor.support.run_folder import new_folder, require_unused
from stentor.tasks.catalog import TaskLike, get_task


@dataclass(frozen=True, eq=False)
class Explained:
    """`evidence` holds every analysis as data, and `page` is the report."""

    evidence: Explanation
    page: Page

    def __str__(self) -> str:
        return "\n".join(self.page.finding)

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


class _ExplainPlan(Plan):
    command = "explain"
    settings: dict[str, object]


def explained(
    specimen: Specimen, settings: Mapping[str, object], search: SearchRecord | None = None
) -> Explained:
    """`settings` are only shown."""
    with specimen.evaluator.on(specimen.cores) as evaluator:
        evidence = gather_evidence(specimen, evaluator, search)
        return Explained(evidence, explanation_page(evidence, evaluator, settings))


def prune(
    model: ModelLike,
    task: TaskLike,
    *,
    rule: str = "refit",
    skill_loss: float = 0.05,
    workers: int | None = None,
    **options: Any,
) -> Pruned:
    """Removes reactions one at a time. The rule 'paper' stays within 10% of the error and refits nothing."""
    given = network_of(model)
    task = get_task(task, **options)
    pruning = Pruning(rule=rule, skill_loss=skill_loss)
    path = Specimen(network_of(given, task), task, Evaluator(), workers, pruning).pruned.path
    return Pruned((given, *(as_given(each, given, task) for each in path[1:])))


def explain(
    model: ModelLike,
    task: TaskLike,
    *,
    out: PathLike | None = None,
    rule: str = "refit",
    skill_loss: float = 0.05,
    figures: str = "svg",
    workers: int | None = None,
    **options: Any,
) -> Explained:
    """Prunes a network and runs every analysis. With `out`, writes report.html, core.xml and figures/."""
    given = network_of(model)
    task = get_task(task, **options)
    specimen = Specimen(
        network_of(given, task), task, Evaluator(), workers, Pruning(rule=rule, skill_loss=skill_loss)
    )
    require_figure_format(figures)
    if out is not None:
        require_unused(out)
    plan = _ExplainPlan(settings={"task": task.name, "pruning": rule, "skill_loss": skill_loss, **options})
    result = explained(specimen, plan.settings)
    if out is not None:
        with new_folder(out, plan) as folder:
            core = replace(as_given(specimen.core, given, task), name=f"{given.name} core")
            save(core, folder.path / "core.xml")
            result.page.save(folder.path, figures)
    return result
