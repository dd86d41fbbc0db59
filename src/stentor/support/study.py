"""What every study gives back, and the folder that it may be written to."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from stentor.support.csv_text import write_csv
from stentor.support.files import PathLike
from stentor.support.job_pool import JobPool
from stentor.support.journal import JobRunner
from stentor.support.page import Page
from stentor.support.plan import Plan
from stentor.support.plots import require_figure_format
from stentor.support.progress import Progress
from stentor.support.run_folder import new_folder


@dataclass(frozen=True, eq=False)
class Findings:
    """Each table is also an attribute, as in `findings.generations`, and a CSV file in the folder."""

    page: Page
    tables: dict[str, pd.DataFrame]
    details: str = ""

    def __getattr__(self, name: str) -> pd.DataFrame:
        try:
            return vars(self)["tables"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __str__(self) -> str:
        opening = [self.details, ""] if self.details else []
        return "\n".join(opening + self.page.finding)

    def __repr__(self) -> str:
        return f"<Findings with the tables {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


class StudyPlan(Plan):
    figures: str = "svg"


type Study[Planned: StudyPlan] = Callable[[Planned, JobRunner], Findings]


def carry_out[Planned: StudyPlan](study: Study[Planned], plan: Planned, runner: JobRunner) -> Findings:
    findings = study(plan, runner)
    if runner.folder:
        runner.progress("writing the report", None)
        for name, table in findings.tables.items():
            write_csv(table, runner.folder.path / f"{name}.csv")
        findings.page.save(runner.folder.path, plan.figures)
    return findings


def begin[Planned: StudyPlan](
    study: Study[Planned], plan: Planned, pool: JobPool, out: PathLike | None, progress: Progress
) -> Findings:
    require_figure_format(plan.figures)
    if out is None:
        return carry_out(study, plan, JobRunner(pool, None, progress))
    with new_folder(out, plan) as folder:
        return carry_out(study, plan, JobRunner(pool, folder, progress))
