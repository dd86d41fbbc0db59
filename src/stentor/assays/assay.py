"""`stentor.assay`."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stentor.assays.design import Design, checked_limit, design_of
from stentor.assays.examination import TESTS, Assay, examine, unfound
from stentor.assays.finding import Finding
from stentor.assays.outcome import Outcome, attempt
from stentor.assays.own_protocol import ProtocolLike, own_protocol
from stentor.assays.page import assay_page, verdict_table
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, any_model
from stentor.errors import StentorError
from stentor.model.network import Network
from stentor.support.files import PathLike
from stentor.support.page import Page, cell
from stentor.support.plan import Plan
from stentor.support.plots import require_figure_format
from stentor.support.progress import Progress, silent
from stentor.support.run_folder import new_folder, require_unused


@dataclass(frozen=True, eq=False)
class Assayed(Assay):
    name: str = ""

    @property
    def page(self) -> Page:
        return assay_page(self.name, self)

    def __str__(self) -> str:
        rows = [
            f"  {row.test:<33}{row.verdict:<12}{cell(row.effect):<9} {row.detail}"
            for row in verdict_table(self).itertuples()
        ]
        has_tests = self.used or any(each.verdict is not None for each in self.tests.values())
        return "\n".join(
            [*self.page.finding, *(["", *rows] if has_tests or "own_protocol" in self.tests else [])]
        )

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


class _AssayPlan(Plan):
    command = "assay"
    design: Design


def _by_own_protocol(model: ModelLike, protocol: ProtocolLike, design: Design, evaluator: Evaluator) -> Assay:
    if design.model_fields_set:
        raise StentorError(
            f"a protocol says all that is done, so {min(design.model_fields_set)} would be ignored; leave it out"
        )
    untested = Outcome(None, detail="not tested, since you gave a protocol of your own")
    own = Finding({"own_protocol": attempt(own_protocol, model, protocol, evaluator)})
    return Assay({"own_protocol": own} | {name: unfound(name, untested) for name in TESTS}, design)


def assay(
    model: ModelLike,
    *,
    protocol: ProtocolLike | None = None,
    time_limit: float | None = None,
    out: PathLike | None = None,
    figures: str = "svg",
    workers: int | None = None,
    progress: Progress = silent,
    **design: Any,
) -> Assayed:
    """Tests whether a model learns. Species that are not named are screened for, and other settings searched over.

    `design` may give the species (`stimulus`, `control`, `output`, `second`), the protocol (`dose`, `control_dose`,
    `period`, `gap`, `width`, `trials`, `measure`, `start`, `delivery`), noise (`molecules`, `runs`), `nulls` and
    `seed`. A `protocol` of your own is a task, or a list of series, whose first probed group is the trained one.
    """
    given = design_of(design)
    deadline = time.monotonic() + checked_limit(math.inf if time_limit is None else time_limit)
    require_figure_format(figures)
    if out is not None:
        require_unused(out)
    with Evaluator(deadline=deadline).on(workers) as evaluator:
        if protocol is None:
            examined = examine(any_model(model), given, evaluator, progress)
        else:
            examined = _by_own_protocol(model, protocol, given, evaluator)
    result = Assayed(**vars(examined), name=model.name if isinstance(model, Network) else Path(model).name)
    if out is not None:
        progress("writing the report", None)
        with new_folder(out, _AssayPlan(design=given)) as folder:
            folder.write_json("result.json", "assay", result.to_data())
            result.page.save(folder.path, figures)
    return result
