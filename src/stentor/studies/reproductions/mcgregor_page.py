"""The page for the reproduction of McGregor et al. 2012."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from stentor.explanation.report.beliefs import belief_plot, coefficient_table
from stentor.explanation.report.diagram import diagram
from stentor.model.units import Units
from stentor.simulation.figures import dynamics_plot
from stentor.studies.reproductions.mcgregor import BELIEF_WORLDS
from stentor.studies.reproductions.mcgregor_claims import FIT, McGregorStudy
from stentor.support.page import Block, Page, Table
from stentor.support.plots import Plot, dots_by_group, legend_below, lines, panels


def claims_finding(claims: pd.DataFrame) -> str:
    return (
        "Verdicts: "
        + ", ".join(f"{verdict} {count}" for verdict, count in claims.verdict.value_counts().items())
        + "."
    )


def _dots(name: str, caption: str, data: pd.DataFrame, *values: str) -> Plot:
    def draw(figure: Figure) -> None:
        for axes, value in zip(panels(figure, 1, len(values), sharey=True), values, strict=True):
            dots_by_group(axes, data, "group", value)

    return Plot(name, caption, data[["group", "seed", *values]], draw, 0.8 + 0.27 * data.group.nunique())


def _mutations(table: pd.DataFrame) -> Plot:
    pooled = table.groupby(["encoding", "density_change"])[["count", "helpful"]].sum().reset_index()
    pooled = pooled[pooled["count"] >= 100].assign(share_helpful=lambda each: each.helpful / each["count"])

    def draw(figure: Figure) -> None:
        lines(figure.subplots(), pooled, "density_change", "share_helpful", "encoding", marker="o")
        legend_below(figure, 3)

    return Plot(
        "mutations", "How often a mutation raised fitness, by its effect on connection density.", table, draw
    )


def mcgregor_page(study: McGregorStudy) -> Page:
    runs, scale = study.runs.runs, study.runs.scale
    evolved = runs[runs.method.isin(["paper", "default"]) & (runs.variant == "benchmark")].sort_values(
        "task", kind="stable"
    )
    papers = runs[runs.method.isin(["paper", "random"]) & (runs.variant == "benchmark")]
    correlations = pd.concat(
        [
            papers.assign(group=f"{world}: " + papers.task.replace("", "random"), correlation=papers[world])
            for world in BELIEF_WORLDS
        ]
    ).dropna(subset="correlation")
    encodings = runs[(runs.method == "paper") & (runs.task == "two-bit")]
    ports = (("S", "C"), ("O",), Units())
    roles = {"S": ["stimulus"], "C": ["control"], "O": ["output"]}
    for name, role in zip(study.memories, ("long-term memory", "short-term memory"), strict=False):
        roles.setdefault(name, []).append(role)
    sections: dict[str, Sequence[Block]] = {
        "Claims": [
            Table(
                "claims",
                study.claims,
                f"Values have 95% intervals. Claims about evolved networks count those with skill over {FIT}.",
            )
        ],
        "Skill and size": [
            _dots(
                "skill",
                "Every run.",
                evolved.assign(group=evolved.task + ", " + evolved.method),
                "skill",
                "reactions",
                "core_reactions",
            )
        ],
        "Dynamics (Figures 6 to 10)": [
            dynamics_plot(f"dynamics-{task}", f"The best network for {task}.", each, *ports)
            for task, each in study.courses.items()
        ],
        "Mechanisms (Figures 11 to 13)": [
            "The core of the best ab-ba network:",
            diagram(study.core, roles),
            Table(
                "core",
                pd.DataFrame(
                    [(n, r.equation(), r.constants) for n, r in enumerate(study.core.conversions, 1)],
                    columns=["reaction", "equation", "rates"],
                ),
            ),
            dynamics_plot("manipulations", "That core with a memory species pushed.", study.pushed, *ports, 2)
            if study.pushed
            else None,
            Table("census", study.census, "The distinct mechanisms among the pruned networks."),
            Table(
                "pavlov-census",
                study.pavlov_census,
                "The same for the cores that pass the test of pavlov, where S must elicit the response.",
            ),
        ],
        "Beliefs (Table 2, Figures 14 and 15)": [
            _dots(
                "belief-correlations",
                "Each row names the environment, then what the networks evolved for.",
                correlations,
                "correlation",
            ),
            belief_plot(study.beliefs),
            coefficient_table(study.beliefs),
        ],
        "Chemistries and encodings": [
            _dots("encodings", "On two-bit.", encodings.assign(group=encodings.variant), "skill", "density"),
            _mutations(study.runs.mutations),
        ],
    }
    method = (
        f"The paper's algorithm made {scale.runs} runs of {scale.evaluations:,} evaluations "
        "for each task and encoding. The default search made "
        f"{scale.default_runs} for each task on the same budget, and "
        f"{scale.pavlov_runs} for pavlov on half as much again. Every figure comes "
        "from the accurate solver on unseen protocols."
    )
    return Page("McGregor et al. 2012, reproduced", [method, claims_finding(study.claims)], sections)
