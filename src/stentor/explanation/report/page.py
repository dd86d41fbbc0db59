"""The page that explains one network."""

from collections.abc import Callable, Mapping

import pandas as pd
from matplotlib.figure import Figure

from stentor.engine.evaluator import Evaluator
from stentor.explanation.evidence import Explanation
from stentor.explanation.report.beliefs import beliefs_section
from stentor.explanation.report.core import core_section, size_section
from stentor.explanation.report.headline import finding
from stentor.explanation.report.memory import memory_section
from stentor.explanation.report.stress import stress_section
from stentor.explanation.report.verdict import verdict_section
from stentor.simulation.figures import dynamics_plot
from stentor.support.page import Block, Page, Section, Table, settings_table
from stentor.support.plots import Plot, lines, panels


def _progress(history: pd.DataFrame) -> Plot:
    y = "loss" if history.skill.isna().all() else "skill"

    def draw(figure: Figure) -> None:
        for axes, column in zip(panels(figure, 1, 2), (y, "reactions"), strict=True):
            lines(axes, history, "evaluations", column, drawstyle="steps-post", marker=".")
            axes.xaxis.get_major_locator().set_params(nbins=4)  # type: ignore[call-arg]
            axes.xaxis.set_major_formatter("{x:,.0f}")

    return Plot("progress", "The leader during the search, by the search's own estimate.", history, draw, 2.2)


def _search_section(evidence: Explanation, _: Evaluator) -> Section | None:
    search = evidence.search
    return Section("The search", [_progress(search.history)]) if search and len(search.history) else None


def _dynamics_section(evidence: Explanation, _: Evaluator) -> Section:
    task = evidence.task
    caption = "The whole network in each condition. Intermediates are dotted."
    blocks: list[Block] = [
        dynamics_plot("dynamics", caption, evidence.courses, task.inputs, task.outputs, task.units)
    ]
    if parts := [(name, part.error, part.skill) for name, part in evidence.score.parts.items()]:
        blocks.append(Table("parts", pd.DataFrame(parts, columns=["task", "error", "skill"])))
    return Section("Dynamics", blocks, is_open=not evidence.cases)


SECTIONS: list[Callable[[Explanation, Evaluator], Section | None]] = [
    verdict_section,
    core_section,
    _dynamics_section,
    beliefs_section,
    memory_section,
    stress_section,
    size_section,
    _search_section,
]
"""In the page's order. Each is given the evaluator, so that an analysis that no other needs can stand in its own."""


def explanation_page(evidence: Explanation, evaluator: Evaluator, settings: Mapping[str, object]) -> Page:
    name, task = evidence.network.name, evidence.task.name
    sections = [section for write in SECTIONS if (section := write(evidence, evaluator))]
    sections.append(Section("Settings", [settings_table(settings)]))
    return Page(
        f"A network for “{task}”" if name == task else f"{name} on “{task}”",
        finding(evidence),
        {each.heading: each.blocks for each in sections},
        folded=[each.heading for each in sections if not each.is_open],
        tells_of_failure=evidence.verdict is not None and not evidence.verdict.passed,
    )
