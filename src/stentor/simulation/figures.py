"""Time courses in the manner of the paper's Figures 6 to 10."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stentor.model.units import Units
from stentor.simulation.courses import Course
from stentor.support.arrays import Floats
from stentor.support.plots import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    Plot,
    legend_below,
    lines,
    panels,
    short,
)
from stentor.tasks.series import Series, probed_plainly

_MOST_NAMED = 10
_INPUT_COLOURS = (BLUE, RED, GREEN, PINK)
_MARKERS = ("v", "^", "s", "D")


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def _given(course: Course) -> pd.DataFrame:
    series = probed_plainly(course.series)
    probe = course.series.probe
    parts: list[tuple[Any, ...]] = [
        (kind, name, d.times, d.amounts)
        for kind, doses in (("bolus", series.boluses), ("level", series.levels))
        for name, d in doses.items()
    ]
    parts += [("target", name, t.times, t.values) for name, t in series.targets.items() if t.shown]
    if series.kicks:
        parts.append(("kick", "", series.kicks.times, series.kicks.share))
    if probe and probe.wanted is not None:
        parts.append(
            ("target", probe.output, probe.time + probe.window, np.clip(0, *np.broadcast_to(probe.wanted, 2)))
        )
    rows = [
        (kind, name, *pair)
        for kind, name, *columns in parts
        for pair in zip(*np.broadcast_arrays(*map(np.atleast_1d, columns)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["kind", "species", "time", "value"])


def draw_given(axes: Axes, course: Course, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    for (kind, name), rows in _given(course).sort_values("time").groupby(["kind", "species"]):
        number = inputs.index(name) % 4 if name in inputs else 0
        if kind == "target":
            every = max(1, len(rows) // 60)
            marker = "osD^"[outputs.index(name) % 4 if name in outputs else 0]
            label = f"target for {short(name, 12)}"
            axes.plot(
                rows.time[::every],
                rows.value[::every],
                marker,
                color=ORANGE,
                fillstyle="none",
                label=label,
                zorder=4,
            )
        elif kind == "kick":
            axes.vlines(
                rows.time, 0, 1, transform=axes.get_xaxis_transform(), color=PINK, linestyle=":", label="kick"
            )
        elif kind == "bolus":
            style: dict[str, Any] = {
                "color": _INPUT_COLOURS[number],
                "clip_on": False,
                "label": f"{short(name, 14)} bolus",
            }
            axes.plot(
                rows.time, np.ones(len(rows)), _MARKERS[number], transform=axes.get_xaxis_transform(), **style
            )
        elif course.levels.empty:
            times = [0, *rows.time, course.series.duration]
            levels = [0, *rows.value, rows.value.iloc[-1]]
            if rows.time.iloc[0] == 0:  # A level that is there from the start does not rise from zero.
                del times[0], levels[0]
            axes.step(times, levels, where="post", color=_INPUT_COLOURS[number], label=short(name, 18))


def _draw_levels(axes: Axes, levels: pd.DataFrame, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    others = [name for name in levels if name not in (*inputs, *outputs)]
    looks = zip(cycle((GREEN, PINK, GREY, SKY, ORANGE)), [":"] * 5 + [(0, (3, 1, 1, 1))] * len(others))
    for number, (name, (colour, dashes)) in enumerate(zip(others, looks, strict=False)):
        label = short(name, 18) if number < _MOST_NAMED else None
        axes.plot(levels.index, levels[name], color=colour, linestyle=dashes, linewidth=1.1, label=label)
    for name, colour in zip(inputs, cycle(_INPUT_COLOURS)):
        if name in levels:
            axes.plot(
                levels.index, levels[name], color=colour, linewidth=0.9, alpha=0.75, label=short(name, 18)
            )
    for name, dashes in zip(outputs, cycle(("-", "--", "-."))):
        if name in levels:
            axes.plot(
                levels.index,
                levels[name],
                color="black",
                linestyle=dashes,
                linewidth=1.7,
                label=short(name, 18),
                zorder=3,
            )


def dynamics_plot(
    name: str,
    caption: str,
    courses: list[Course],
    inputs: Sequence[str],
    outputs: Sequence[str],
    units: Units,
    columns: int = 1,
) -> Plot:
    """The axis follows the inputs, outputs and targets. Other species may run off its top."""
    given = [_given(each) for each in courses]
    ports = [each.levels[[c for c in each.levels if c in (*inputs, *outputs)]].to_numpy() for each in courses]
    wanted = max(each.value[each.kind == "target"].to_numpy(float).max(initial=0) for each in given)
    top = max(
        wanted,
        *(each.max(initial=0) for each in ports),
        *(each.value[each.kind == "level"].to_numpy(float).max(initial=0) for each in given),
    )
    top = min(top, 4 * wanted) if wanted else top
    rows = -(-len(courses) // columns)

    def draw(figure: Figure) -> None:
        for axes, course in zip(panels(figure, rows, columns, sharey=True), courses, strict=False):
            _draw_levels(axes, course.levels, inputs, outputs)
            draw_given(axes, course, inputs, outputs)
            axes.set_title(short(course.title, 90 // columns), pad=8)
            axes.set_xlim(0, course.series.duration or 1)
            if top:
                axes.set_ylim(-0.05 * top, 1.12 * top)
        for axes in figure.axes[-columns:]:
            axes.set_xlabel(with_unit("time", units.time))
        figure.supylabel(with_unit("concentration", units.concentration), fontsize=9)
        legend_below(
            figure,
            5
            if all(len(c) < 9 for c in courses[0].levels) and max(map(len, (*inputs, *outputs, ""))) < 5
            else 4,
        )

    simulated = [
        each.levels.rename_axis(columns="species").unstack().reset_index(name="value")
        if len(each.levels)
        else pd.DataFrame()
        for each in courses
    ]
    tidy = [
        part.assign(condition=course.title)
        for course, doses, levels in zip(courses, given, simulated, strict=True)
        for part in (doses, levels.assign(kind="concentration"))
        if len(part)
    ]
    data = pd.concat(tidy or given).reindex(columns=["condition", "kind", "species", "time", "value"])
    return Plot(name, caption, data, draw, 1.2 + 1.55 * rows)


def simulation_plot(series: Series, times: Floats, levels: dict[str, Floats], counts: bool) -> Plot:
    """With no task to give roles, every species is drawn alike."""
    table = pd.DataFrame(levels, index=pd.Index(times, name="time")).rename_axis(columns="species")
    data = table.unstack().reset_index(name="molecules" if counts else "concentration")

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        lines(axes, data, "time", data.columns[-1], "species")
        draw_given(axes, Course("", series, table), list(series.boluses), ())
        if len(levels) <= 24:
            legend_below(figure)

    return Plot("simulation", "", data, draw, 4.0)
