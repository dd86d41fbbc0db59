"""The sections on a network's reactions: its core, and what its size buys."""

import pandas as pd
from matplotlib.figure import Figure

from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.memory import LONG_TERM, SHORT_TERM
from stentor.explanation.evidence import Explanation
from stentor.explanation.report.diagram import diagram
from stentor.model.network import Network
from stentor.support.page import Block, Section, Table
from stentor.support.plots import Plot, legend_below, lines

_REACTIONS = (
    "Rates are effective ones: a boundary species is written ∅, and its level is part of the rate. "
    "Nothing is refitted when a reaction is taken out, and it can cost at most all the skill that there is."
)


def _roles(evidence: Explanation) -> dict[str, list[str]]:
    task = evidence.task
    named = {name: list[str]() for name in evidence.core.ids}
    fed = [name for each in evidence.core.reactions if each.is_inflow for name in each.species]
    inputs = {"input": list(task.inputs)}
    if evidence.conditioning:
        reinforcer = evidence.conditioning.roles.reinforcer.species
        inputs = {"stimulus": [name for name in task.inputs if name != reinforcer], "control": [reinforcer]}
    groups = {
        **inputs,
        "output": task.outputs,
        LONG_TERM: evidence.memory.long_term,
        SHORT_TERM: evidence.memory.short_term,
        "food": fed,
    }
    for role, members in groups.items():
        for name in members:
            named.setdefault(name, []).append(role)
    return named


def _reactions(importance: pd.DataFrame, measure: str) -> pd.DataFrame:
    table = importance.rename(
        columns={"importance": "skill lost without it" if measure == "skill" else "error gained without it"}
    )
    return table if table.reverse.any() else table.drop(columns="reverse").rename(columns={"forward": "rate"})


def _rules_and_parameters(network: Network) -> list[Block]:
    if not (network.laws or network.rules or network.shares_parameters):
        return []
    tables = {
        "core-rules": pd.DataFrame({"rule": [str(each) for each in network.rules]}),
        "core-parameters": pd.DataFrame(
            [(each.id, each.value) for each in network.parameters], columns=["parameter", "value"]
        ),
    }
    return [Table(name, table) for name, table in tables.items() if len(table)]


def _sizes(evidence: Explanation, measure: str) -> Plot:
    data = evidence.pruning.rename(columns={"skill_or_error": measure}).assign(
        networks="this one, pruned step by step"
    )
    if evidence.search:
        front = evidence.search.front
        data = pd.concat(
            [data, front[["reactions", measure]].assign(networks="the search's best of each size")]
        )

    def draw(figure: Figure) -> None:
        lines(figure.subplots(), data, "reactions", measure, "networks", marker="o")
        legend_below(figure)

    return Plot("size", f"Size against {measure}, on protocols that no search saw.", data, draw, 2.4)


def core_section(evidence: Explanation, _: Evaluator) -> Section:
    core = evidence.core
    numbered = evidence.core_importance.assign(reaction=range(1, len(evidence.core_importance) + 1))
    turnover = [(each.equation(), each.forward) for each in core.reactions if each.is_decay or each.is_inflow]
    blocks: list[Block] = [
        diagram(core, _roles(evidence), evidence.task.ports),
        Table("core", _reactions(numbered, evidence.score.measure), _REACTIONS),
    ]
    if turnover:
        blocks.append(Table("core-turnover", pd.DataFrame(turnover, columns=["decay or inflow", "rate"])))
    return Section("The core", blocks + _rules_and_parameters(core), is_open=True)


def size_section(evidence: Explanation, _: Evaluator) -> Section:
    measure = evidence.score.measure
    caption = f"The whole network. Its connection density is {evidence.density:.2f} reactions a species."
    importance = Table("importance", _reactions(evidence.importance, measure), caption)
    return Section("Size", [_sizes(evidence, measure), importance])
