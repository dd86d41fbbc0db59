"""`stentor.assay`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stentor.assays.association import Design
from stentor.assays.examination import Assay, examine
from stentor.assays.page import assay_page, verdict_table
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, any_model
from stentor.model.network import Network
from stentor.support.files import PathLike
from stentor.support.page import Page, cell
from stentor.support.plan import Plan
from stentor.support.plots import require_figure_format
from stentor.support.run_folder import new_folder, require_unused


@dataclass(frozen=True, eq=False)
class Assayed(Assay):
    name: str = ""

    @property
    def page(self) -> Page:
        return assay_page(self.name, self)

    def __str__(self) -> str:
        rows = [
            f"  {row.test:<22}{row.verdict:<12}{cell(row.effect):<9} {row.detail}"
            for row in verdict_table(self).itertuples()
        ]
        return "\n".join([*self.page.finding, *(["", *rows] if self.used else [])])

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


class _AssayPlan(Plan):
    command = "assay"
    design: Design


def assay(
    model: ModelLike,
    *,
    out: PathLike | None = None,
    figures: str = "svg",
    workers: int | None = None,
    **design: Any,
) -> Assayed:
    """Tests whether a model learns. Species that are not named are found by screening.

    `design` may give `stimulus`, `control`, `output`, `second` (stimulus), `dose`, `control_dose`, `period` and `gap`.
    """
    given = Design(**design)
    subject = any_model(model)
    require_figure_format(figures)
    if out is not None:
        require_unused(out)
    with Evaluator().on(workers) as evaluator:
        examined = examine(subject, given, evaluator)
    result = Assayed(**vars(examined), name=model.name if isinstance(model, Network) else Path(model).name)
    if out is not None:
        with new_folder(out, _AssayPlan(design=given)) as folder:
            folder.write_json("result.json", "assay", result.to_data())
            result.page.save(folder.path, figures)
    return result
