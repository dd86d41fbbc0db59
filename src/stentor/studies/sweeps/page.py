"""The page that compares the points of a sweep."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from stentor.studies.sweeps.grid import Sweep
from stentor.support.estimate import Estimate
from stentor.support.page import Block, Page, Table, cell, settings_table, with_intervals
from stentor.support.plots import BLUE, Plot, short

_MOST_ROWS, _MOST_TICKS, _MOST_LABELLED = 40, 8, 8


def _label(row: pd.Series, varied: list[str]) -> str:
    return ", ".join(f"{name} {cell(row[name])}" for name in varied) or "all runs"


def _comparison(name: str, measure: str, data: pd.DataFrame, varied: list[str]) -> Plot | None:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        rows = np.arange(len(data))
        axes.hlines(rows, data.low, data.high, color=BLUE)
        axes.plot(data.value, rows, "o", color=BLUE)
        axes.set_yticks(rows, [short(_label(row, varied), 48) for _, row in data.astype(object).iterrows()])
        axes.set(xlabel=measure.replace("_", " "), ylim=(len(data) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=5)

    return (
        Plot(name, "Means with 95% intervals.", data, draw, 0.8 + 0.2 * len(data))
        if len(data) <= _MOST_ROWS
        else None
    )


def _phase_diagram(name: str, measure: str, data: pd.DataFrame, varied: list[str]) -> Plot:
    x, y = varied[:2]
    grid = (
        data.groupby([y, x]).value.mean().unstack().reindex(index=data[y].unique(), columns=data[x].unique())
    )

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        image = axes.imshow(grid, cmap="cividis", origin="lower", aspect="auto", interpolation="none")
        for set_ticks, values in ((axes.set_xticks, grid.columns), (axes.set_yticks, grid.index)):
            stride = -(-len(values) // _MOST_TICKS)
            set_ticks(
                range(0, len(values), stride),
                [short(cell(each), max(7, 56 // len(values))) for each in values[::stride]],
            )
        for (row, column), value in np.ndenumerate(grid) if max(grid.shape) <= _MOST_LABELLED else ():
            axes.text(
                column,
                row,
                cell(float(value)),
                ha="center",
                va="center",
                color="white" if value < np.mean(image.get_clim()) else "black",
            )
        axes.set(xlabel=x, ylabel=y)
        figure.colorbar(image, label=short(measure.replace("_", " "), 44))

    return Plot(
        name,
        "Means" + (f", over {', '.join(varied[2:])} too" if len(varied) > 2 else "") + ".",
        data,
        draw,
        3.3,
    )


def sweep_page(sweep: Sweep, settings: dict[str, Any]) -> Page:
    results, varied = sweep.results, sweep.varied
    failed = results[results.failure != ""]
    finding = [
        f"{len(results) - len(failed):,} of {len(results):,} runs finished."
        + (f" The other {len(failed):,} failed, and are left out of the means." if len(failed) else "")
    ]
    sections: dict[str, Sequence[Block]] = {}
    for number, (measure, data) in enumerate(
        sweep.summary.groupby("measure", sort=False) if len(sweep.summary) else ()
    ):
        name = measure.replace(" ", "-").replace("_", "-")
        phases = _phase_diagram(f"{name}-phases", measure, data, varied) if len(varied) > 1 else None
        sections[measure.replace("_", " ").capitalize()] = [phases, _comparison(name, measure, data, varied)]
        for word, place in (
            (("Highest", data.value.idxmax()), ("Lowest", data.value.idxmin()))[: len(data)]
            if not number
            else ()
        ):
            row = data.astype(object).loc[place]
            finding.append(
                f"{word} mean of “{measure}”: {Estimate(row.value, row.low, row.high)}, for {_label(row, varied)}."
            )
    sections["Every point"] = [Table("summary", with_intervals(sweep.summary))] if len(sweep.summary) else []
    sections["Failures"] = [Table("failures", failed[["run", *varied, "failure"]])] if len(failed) else []
    return Page(
        "A sweep" + (f" over {', '.join(varied)}" if varied else ""),
        finding,
        sections | {"Settings": [settings_table(settings)]},
    )
