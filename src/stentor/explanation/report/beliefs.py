"""The section on beliefs read from concentrations."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.beliefs import BeliefFit
from stentor.explanation.evidence import Explanation
from stentor.support.page import Block, Section, Table
from stentor.support.plots import BLUE, GREY, RED, Plot, legend_below, panels


def belief_plot(fit: BeliefFit, name: str = "beliefs") -> Plot:
    def draw(figure: Figure) -> None:
        for axes, (condition, rows) in zip(
            panels(figure, 1, 2, sharey=True), fit.example.groupby("condition"), strict=True
        ):
            axes.plot(rows.time, rows.output, color=GREY, linewidth=0.7, label="output O")
            axes.plot(rows.time, rows.posterior, color=RED, linestyle="--", label="ideal posterior")
            axes.plot(rows.time, rows.belief, color=BLUE, label="belief read from concentrations")
            axes.set(title=condition, xlabel="time", ylim=(-0.05, 1.3))
        figure.axes[0].set_ylabel("probability of association")
        legend_below(figure)

    return Plot(name, f"One pair of {fit.world} environments that the fit never saw.", fit.example, draw)


def coefficient_table(fit: BeliefFit, name: str = "belief-coefficients") -> Table:
    rows = [*fit.coefficients.items(), ("(constant)", fit.bias)]
    return Table(
        name,
        pd.DataFrame(rows, columns=["species", "weight"]),
        f"The logistic fit's coefficients for {fit.world}.",
    )


def beliefs_section(evidence: Explanation, _: Evaluator) -> Section | None:
    conditioning = evidence.conditioning
    if not (conditioning and conditioning.beliefs):
        return None
    own = conditioning.beliefs[0]
    random = conditioning.random_correlations
    correlations = pd.DataFrame(
        [(fit.world, fit.correlation) for fit in conditioning.beliefs], columns=["environment", "correlation"]
    )
    blocks: list[Block] = [
        f"A logistic function of the whole network's concentrations follows the ideal posterior for {own.world} with a "
        f"correlation of {own.correlation:.3f} on 30 new environments. For {len(random)} random networks the median is "
        f"{np.median(random):.3f} (from {min(random):.3f} to {max(random):.3f}).",
        belief_plot(own),
        Table(
            "belief-correlations",
            correlations,
            "The same reading in each kind of environment, fitted anew for each.",
        ),
        coefficient_table(own),
    ]
    return Section("Belief against posterior", blocks)
