"""The section on how a network fares away from its task."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stentor.assays.plots import outcome_plot
from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.extinction import PAIRINGS, extinction_in
from stentor.explanation.evidence import Explanation
from stentor.support.page import Block, Section
from stentor.support.plots import GREY, RED, Plot, legend_below, lines, log_axis


def _curve(
    name: str, caption: str, data: pd.DataFrame, x: str, label: str, y: str, log: bool = False
) -> Plot | None:
    data = data.rename(columns={"skill_or_error": y})

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        lines(axes, data.replace([np.inf, -np.inf], np.nan), x, y, marker="o")
        if log:
            log_axis(axes, ticks=data[x])
        axes.set_xlabel(label)
        if y == "skill":
            axes.set_ylim(max(-1.0, min(0.0, data[y].min())) - 0.05, 1.08)

    cut = " Skill below −1 is off the axis." if y == "skill" and (data[y] < -1).any() else ""
    return Plot(name, caption + cut, data, draw, 2.1) if len(data) else None


def _extinction(curve: pd.DataFrame) -> list[Block]:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        probed, rested = (rows for _, rows in curve.groupby("arm", sort=False))
        lines(axes, probed, "trial", "response", marker="o", label="S on every trial")
        axes.plot(
            rested.trial.iloc[-1],
            rested.response.iloc[-1],
            "s",
            color=RED,
            markersize=6,
            label="after an equal rest",
        )
        axes.axvspan(0.5, PAIRINGS + 0.5, color=GREY, alpha=0.12, linewidth=0, label="C follows S")
        legend_below(figure)

    extinction = extinction_in(curve)
    verdict = "does not fall by a quarter when S comes alone"
    if extinction.falls:
        verdict = "falls when S comes alone, " + (
            "further than it does with rest: extinction"
            if extinction.holds
            else "but rest does as much: forgetting"
        )
    return [
        f"After pairing, the response {verdict}.",
        Plot("extinction", "Mean output in the window after each S.", curve, draw, 2.3),
    ]


def stress_section(evidence: Explanation, _: Evaluator) -> Section:
    measure = evidence.score.measure
    blocks: list[Block] = []
    if evidence.conditioning:
        blocks.append(outcome_plot("association", evidence.conditioning.association))
    if (
        evidence.conditioning
        and evidence.conditioning.extinction is not None
        and evidence.conditioning.by_period is not None
    ):
        blocks += _extinction(evidence.conditioning.extinction)
        label = "time between events, as a multiple of the task's"
        blocks.append(
            _curve(
                "period",
                "Skill against the period of stimulation, with its 95% interval.",
                evidence.conditioning.by_period,
                "tempo",
                label,
                measure,
                log=True,
            )
        )
    counts = evidence.by_molecule_count
    blocks += [
        _curve(
            "rate-errors",
            "Every rate constant off by its own random factor: median and quartiles of 20 draws.",
            evidence.by_rate_error,
            "percent_error",
            "error in each rate (%, standard deviation)",
            measure,
        ),
        _curve(
            "molecule-count",
            "Exact stochastic runs, with the 95% interval.",
            counts,
            "molecules",
            "molecules in one dose",
            measure,
            log=True,
        ),
    ]
    if measure == "skill" and len(counts) and (skill := evidence.score.skill or 0) > 0.2:
        enough = counts.molecules[counts.skill_or_error >= 0.8 * skill]
        blocks.append(
            f"It keeps four fifths of its skill from about {enough.min():,} molecules a dose."
            if len(enough)
            else (
                f"At {counts.molecules.max():,} molecules a dose, the most that was "
                "tried, it has under four fifths of its skill."
            )
        )
    return Section("Away from the task", blocks)
