"""`stentor.explain` and `stentor.prune`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stentor.engine.models import ModelLike, as_given, network_of
from stentor.engine.scoring import reported_score
from stentor.explanation import evidence as explanation
from stentor.explanation.evidence import Explanation
from stentor.explanation.report.page import explanation_page
from stentor.formats import save
from stentor.search.prune import Pruned, Pruning, prune_greedily
from stentor.support.files import PathLike
from stentor.support.page import Page
from stentor.support.plots import require_figure_format
from stentor.support.run_folder import new_folder, require_unused
from stentor.support.workers import threads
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
    given, found = network_of(model), get_task(task, **options)
    with threads(workers) as pool:
        pruned = prune_greedily(
            network_of(given, found), found, Pruning(rule=rule, skill_loss=skill_loss), pool
        )
    return Pruned((given, *(as_given(each, given, found) for each in pruned.path[1:])))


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
    given, found = network_of(model), get_task(task, **options)
    network = network_of(given, found)
    require_figure_format(figures)
    if out is not None:
        require_unused(out)
    settings = {"task": found.name, "pruning": rule, "skill_loss": skill_loss, **options}
    with threads(workers) as pool:
        whole = reported_score(network, found, pool)
        pruned = prune(network, found, rule=rule, skill_loss=skill_loss, workers=workers)
        evidence = explanation.explain(
            pruned,
            found,
            (whole, whole if pruned.core is network else reported_score(pruned.core, found, pool)),
            pool,
        )
    page = explanation_page(evidence, settings)
    if out is not None:
        with new_folder(out, {"command": "explain", "settings": settings}):
            save(
                replace(as_given(pruned.core, given, found), name=f"{network.name} core"),
                Path(out, "core.xml"),
            )
            page.save(Path(out), figures)
    return Explained(evidence, page)
