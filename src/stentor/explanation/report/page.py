"""The page that explains one network."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stentor.assays.page import outcome_plot
from stentor.explanation.analyses.beliefs import BeliefFit
from stentor.explanation.analyses.manipulations import measure_name
from stentor.explanation.analyses.memory import LONG_TERM, SHORT_TERM
from stentor.explanation.analyses.roles import roles_of
from stentor.explanation.analyses.stress import PAIRINGS, extinguishes
from stentor.explanation.evidence import Conditioning, Explanation
from stentor.explanation.report.diagram import diagram
from stentor.explanation.report.headline import finding
from stentor.explanation.report.verdict import case_plots, verdict_table
from stentor.model.network import Network
from stentor.simulation.figures import dynamics_plot
from stentor.support.page import Block, Page, Table, settings_table
from stentor.support.plots import BLUE, GREY, RED, Plot, legend_below, lines, log_axis, panels

_REACTIONS = (
    "Rates are effective ones: a boundary species is written ∅, and its level is part of the rate. "
    "Nothing is refitted when a reaction is taken out, and it can cost at most all the skill that there is."
)


def roles(found: Explanation) -> dict[str, list[str]]:
    task, named = found.task, {name: list[str]() for name in found.core.ids}
    fed = [name for each in found.core.reactions if each.is_inflow for name in each.species]
    inputs = {"input": list(task.inputs)}
    if found.conditioning:
        reinforcer = found.conditioning.roles.reinforcer.species
        inputs = {"stimulus": [name for name in task.inputs if name != reinforcer], "control": [reinforcer]}
    groups = {
        **inputs,
        "output": task.outputs,
        LONG_TERM: found.memory.long_term,
        SHORT_TERM: found.memory.short_term,
        "food": fed,
    }
    for role, members in groups.items():
        for name in members:
            named.setdefault(name, []).append(role)
    return named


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


def _beliefs(found: Conditioning) -> list[Block]:
    own, random = found.beliefs[0], found.random_correlations
    correlations = pd.DataFrame(
        [(fit.world, fit.correlation) for fit in found.beliefs], columns=["environment", "correlation"]
    )
    return [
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


def _curve(
    name: str, caption: str, data: pd.DataFrame, x: str, label: str, y: str, log: bool = False
) -> Plot | None:
    data = data.rename(columns={"standing": y})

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

    falls, beyond_rest = extinguishes(curve)
    verdict = "does not fall by a tenth when S comes alone"
    if falls:
        verdict = "falls when S comes alone, " + (
            "further than it does with rest: extinction"
            if beyond_rest
            else "but rest does as much: forgetting"
        )
    return [
        f"After pairing, the response {verdict}.",
        Plot("extinction", "Mean output in the window after each S.", curve, draw, 2.3),
    ]


def _stress(found: Explanation, measure: str) -> list[Block]:
    blocks: list[Block] = []
    if found.conditioning:
        blocks.append(outcome_plot("association", found.conditioning.association))
    if (
        found.conditioning
        and found.conditioning.extinction is not None
        and found.conditioning.by_period is not None
    ):
        blocks += _extinction(found.conditioning.extinction)
        label = "time between events, as a multiple of the task's"
        blocks.append(
            _curve(
                "period",
                "Skill against the period of stimulation, with its 95% interval.",
                found.conditioning.by_period,
                "tempo",
                label,
                measure,
                log=True,
            )
        )
    counts = found.by_molecule_count
    blocks += [
        _curve(
            "rate-errors",
            "Every rate constant off by its own random factor: median and quartiles of 20 draws.",
            found.by_rate_error,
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
    if measure == "skill" and len(counts) and (skill := found.score.skill or 0) > 0.2:
        enough = counts.molecules[counts.standing >= 0.8 * skill]
        blocks.append(
            f"It keeps four fifths of its skill from about {enough.min():,} molecules a dose."
            if len(enough)
            else (
                f"At {counts.molecules.max():,} molecules a dose, the most that was "
                "tried, it has under four fifths of its skill."
            )
        )
    return blocks


def _sizes(found: Explanation, front: pd.DataFrame | None, measure: str) -> Plot:
    data = found.pruning.rename(columns={"standing": measure}).assign(
        networks="this one, pruned step by step"
    )
    if front is not None:
        data = pd.concat(
            [data, front[["reactions", measure]].assign(networks="the search's best of each size")]
        )

    def draw(figure: Figure) -> None:
        lines(figure.subplots(), data, "reactions", measure, "networks", marker="o")
        legend_below(figure)

    return Plot("size", f"Size against {measure}, on protocols that no search saw.", data, draw, 2.4)


def _progress(history: pd.DataFrame) -> Plot:
    y = "loss" if history.skill.isna().all() else "skill"

    def draw(figure: Figure) -> None:
        for axes, column in zip(panels(figure, 1, 2), (y, "reactions"), strict=True):
            lines(axes, history, "evaluations", column, drawstyle="steps-post", marker=".")
            axes.xaxis.get_major_locator().set_params(nbins=4)  # type: ignore[call-arg]
            axes.xaxis.set_major_formatter("{x:,.0f}")

    return Plot("progress", "The leader during the search, by the search's own estimate.", history, draw, 2.2)


def _reactions(importance: pd.DataFrame, measure: str) -> pd.DataFrame:
    table = importance.rename(
        columns={"importance": "skill lost without it" if measure == "skill" else "error gained without it"}
    )
    return table if table.reverse.any() else table.drop(columns="reverse").rename(columns={"forward": "rate"})


def _pushes(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    outputs = table[["output_when_high", "output_when_low"]].abs().max(axis=1)
    shown = table.rename(columns={"standing": measure})
    shown.loc[outputs > 30 * outputs[0], [measure, "output_when_high", "output_when_low"]] = np.nan
    return shown


def _rules_and_parameters(network: Network) -> list[Block]:
    if not (network.laws or network.rules):
        return []
    tables = {
        "core-rules": pd.DataFrame({"rule": [str(each) for each in network.rules]}),
        "core-parameters": pd.DataFrame(
            [(each.id, each.value) for each in network.parameters], columns=["parameter", "value"]
        ),
    }
    return [Table(name, table) for name, table in tables.items() if len(table)]


def explanation_page(
    found: Explanation,
    settings: dict[str, Any],
    front: pd.DataFrame | None = None,
    history: pd.DataFrame | None = None,
) -> Page:
    task, measure, memory = found.task, measure_name(found.score), found.memory
    core = _reactions(
        found.core_importance.assign(reaction=range(1, len(found.core_importance) + 1)), measure
    )
    turnover = [
        (each.equation(), each.forward) for each in found.core.reactions if each.is_decay or each.is_inflow
    ]
    shown = {
        name: dynamics_plot(name, caption, courses, task.inputs, task.outputs, task.units, columns)
        for name, caption, courses, columns in (
            ("dynamics", "The whole network in each condition. Intermediates are dotted.", found.courses, 1),
            (
                "manipulations-dynamics",
                "The core with a memory species pushed, as in the paper's Figure 13.",
                found.pushed_courses,
                2,
            ),
        )
        if courses
    }
    evidence = (
        "“Response carried” is the share of the learnt response that moves when "
        "only that species is copied between a trained and "
        "an untrained network. “Trace carried” is the share of a pairing's effect "
        "that is lost when only that species is reset "
        "within the gap. Half-lives are of those differences, at rest."
    )
    parts = pd.DataFrame(
        [(name, part.error, part.skill) for name, part in found.score.parts.items()],
        columns=["task", "error", "skill"],
    )
    page = Page(
        f"{found.network.name} on “{task.name}”"
        if found.network.name != task.name
        else f"A network for “{task.name}”",
        finding(found),
        {
            "The test": [*case_plots(found.cases, task, roles_of(task)), verdict_table(found.verdicts)]
            if found.verdicts
            else [],
            "The core": [
                diagram(found.core, roles(found), task.ports),
                Table("core", core, _REACTIONS),
                Table("core-turnover", pd.DataFrame(turnover, columns=["decay or inflow", "rate"]))
                if turnover
                else None,
                *_rules_and_parameters(found.core),
            ],
            "Dynamics": [shown["dynamics"], Table("parts", parts) if len(parts) else None],
            "Belief against posterior": _beliefs(found.conditioning)
            if found.conditioning and found.conditioning.beliefs
            else [],
            "Where the memory is" if found.conditioning else "Pushing each species": [
                Table("memory", memory.evidence, evidence) if found.conditioning else None,
                shown.get("manipulations-dynamics"),
                Table(
                    "manipulations",
                    _pushes(memory.manipulations, measure),
                    "The core's mean output where the target is high, and where it is low. Few "
                    "protocols are used, so compare with the first row. A row is blank where the output runs away.",
                ),
            ],
            "Away from the task": _stress(found, measure),
            "Size": [
                _sizes(found, front, measure),
                Table(
                    "importance",
                    _reactions(found.importance, measure),
                    f"The whole network. Its connection density is {found.density:.2f} reactions a species.",
                ),
            ],
            "The search": [_progress(history)] if history is not None and len(history) else [],
            "Settings": [settings_table(settings)],
        },
    )
    first = ("The test", "The core") if found.cases else ("The test", "The core", "Dynamics")
    folded = [heading for heading in page.sections if heading not in first]
    return replace(
        page, folded=folded, tells_of_failure=found.verdict is not None and not found.verdict.passed
    )
