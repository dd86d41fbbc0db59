"""What decides a verdict: each measure beside its limit, and the hard cases themselves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.deciding_cases import ShownCase
from stentor.explanation.analyses.roles import Roles, pulses_of, roles_of
from stentor.explanation.evidence import Explanation
from stentor.simulation.courses import Course
from stentor.simulation.figures import draw_given, with_unit
from stentor.support.page import Section, Table
from stentor.support.plots import GREEN, GREY, Plot, legend_below, lines, panels, short
from stentor.tasks.series import Series
from stentor.tasks.task import Task
from stentor.tasks.verdict import Finding, Verdict


def _cell(finding: Finding) -> str:
    value = "" if finding.value is None else f"{finding.value:.3g} "
    return value + ("✓" if finding.passed else "✗ fails")


def verdict_table(verdicts: Mapping[str, Verdict]) -> Table:
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for label, verdict in verdicts.items():
        for each in verdict.findings:
            row = rows.setdefault(
                (each.check, each.what), {"check": each.check, "measure": each.what, "passes at": each.needed}
            )
            # A contrast's limit is another group's response, and so differs from network to network.
            own_limit = f" (needs {each.needed})" if each.needed != row["passes at"] else ""
            row[label] = _cell(each) + own_limit
    caption = "Each value is the worst among the check's cases, but for skill, which pools them."
    return Table(
        "test", pd.DataFrame(rows.values(), columns=["check", "measure", "passes at", *verdicts]), caption
    )


def _draw_case(axes: Axes, series: Series, levels: pd.DataFrame, task: Task) -> None:
    for column in levels:
        is_core = column.endswith("in the core")
        look = {"color": GREEN, "linestyle": "--", "linewidth": 1.2} if is_core else {"color": "black"}
        axes.plot(levels.index, levels[column], label=short(column, 30), **look)
    draw_given(axes, Course("", series, pd.DataFrame()), task.inputs, task.outputs)


def _tidy(case: ShownCase) -> pd.DataFrame:
    tables = [
        levels.reset_index()
        .melt("time", var_name="curve", value_name="concentration")
        .assign(condition=series.condition)
        for series, levels in zip(case.series, case.levels, strict=True)
    ]
    return pd.concat(tables)[["condition", "curve", "time", "concentration"]]


def _side_by_side(name: str, case: ShownCase, task: Task, roles: Roles) -> Plot:
    def draw(figure: Figure) -> None:
        count = len(case.series)
        grid = figure.subplots(2, count, squeeze=False, sharey="row")
        for whole, close, series, levels in zip(*grid, case.series, case.levels, strict=True):
            cues = [
                each.time
                for each in pulses_of(series)
                if each.species in (roles.cue.species, *roles.other_cues)
            ]
            last = max(cues, default=0.0)
            begin = last - 2 * roles.window
            end = last + 6 * roles.window
            _draw_case(whole, series, levels, task)
            whole.axvspan(begin, end, color=GREY, alpha=0.2, linewidth=0)
            whole.set_title(short(series.condition, 70 // count), pad=8, weight="bold")
            whole.set_xlabel(with_unit("time", task.units.time))
            near = levels.loc[begin:end]
            for column in near:
                is_core = column.endswith("in the core")
                close.plot(
                    near.index - last,
                    near[column],
                    color=GREEN if is_core else "black",
                    linestyle="--" if is_core else "-",
                )
            close.axvline(0, color=GREY, linewidth=0.6)
            close.set_xlabel("time from last cue" if count < 5 else "from last cue")
            for axes in (whole, close):
                axes.locator_params(nbins=4 if count < 4 else 3)
        grid[0, 0].set_ylabel(with_unit("whole life", task.units.concentration))
        grid[1, 0].set_ylabel(with_unit("the last response", task.units.concentration))
        grid[1, 0].set_ylim(-0.05 * roles.level, max(1.1 * roles.level, grid[1, 0].get_ylim()[1]))
        legend_below(figure, 5)

    caption = f"The worst case of “{case.check}”, after a wait of {case.series[0].wait:.3g}. "
    caption += "The lower row enlarges the shaded moment."
    return Plot(name, caption, _tidy(case), draw, 3.9)


def _stacked(name: str, case: ShownCase, task: Task) -> Plot:
    data = _tidy(case)

    def draw(figure: Figure) -> None:
        for axes, series, levels in zip(
            panels(figure, len(case.series)), case.series, case.levels, strict=True
        ):
            if case.watches_every_species:
                lines(axes, data[data.condition == series.condition], "time", "concentration", "curve")
            else:
                _draw_case(axes, series, levels, task)
            axes.set(xlabel="", ylabel="")
            wait = f", after a wait of {series.wait:.3g}" if series.wait else ""
            axes.set_title(short(series.condition, 60) + wait, pad=8)
        figure.axes[-1].set_xlabel(with_unit("time", task.units.time))
        figure.supylabel(with_unit("concentration", task.units.concentration), fontsize=9)
        legend_below(figure)

    return Plot(name, f"The worst case of “{case.check}”.", data, draw, 1.2 + 1.4 * len(case.series))


def case_plots(cases: list[ShownCase], task: Task, roles: Roles | None) -> list[Plot]:
    plots = []
    for number, case in enumerate(cases, 1):
        if not any(np.size(levels) for levels in case.levels):
            continue
        if roles and len(case.series) > 1 and not case.watches_every_species:
            plots.append(_side_by_side(f"case-{number}", case, task, roles))
        else:
            plots.append(_stacked(f"case-{number}", case, task))
    return plots


def verdict_section(evidence: Explanation, _: Evaluator) -> Section | None:
    if not evidence.verdicts:
        return None
    plots = case_plots(evidence.cases, evidence.task, roles_of(evidence.task))
    return Section("The test", [*plots, verdict_table(evidence.verdicts)], is_open=True)
