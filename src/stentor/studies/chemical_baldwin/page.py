"""The page for the chemical Baldwin experiment."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from stentor.studies.chemical_baldwin.experiment import HISTORIES, ChemicalStudy
from stentor.support.estimate import Estimate
from stentor.support.page import Block, Page, Table, settings_table, with_intervals
from stentor.support.plots import Plot, legend_below, lines, panels


def chemical_page(study: ChemicalStudy) -> Page:
    titles = {
        "first_response": "first-trial response",
        "last_response": "last-trial response",
        "lifetime_error": "error over a lifetime",
    }
    data = pd.concat(map(study.bands, titles))

    def draw(figure: Figure) -> None:
        grid = iter(panels(figure, 3, 2, sharex=True, sharey="row"))
        for measure, title in titles.items():
            for history, axes in zip(HISTORIES, grid, strict=False):
                lines(
                    axes,
                    data[(data.measure == measure) & (data.history == history)],
                    "generation",
                    "value",
                    "arm",
                )
                axes.set(ylabel=title, title=history if measure == "first_response" else "")
                axes.label_outer()
                if history == HISTORIES[1]:
                    axes.axvline(study.given.generations // 2, color="grey", linewidth=0.6)
        legend_below(figure)

    caption = (
        f"Means of {study.given.runs} runs with 95% intervals. Every arm faces one test: an "
        "associated lifetime in which concentrations carry over. "
        "A response is the output's rise after S. The grey line marks where the world stops varying."
    )
    answers = study.answers
    finding = [
        f"World {row.history}. {row.question}: {Estimate(row.value, row.low, row.high)}. {row.answer.capitalize()}."
        for _, rows in answers.groupby("history", sort=False)
        for row in rows.iloc[[2, 0, 6]].itertuples()
    ]
    finding.append(
        "The first trial is the fair test of speed, since every arm was selected on it. "
        "Over a lifetime, the arm without learning meets leftovers that it never faced."
    )
    sections: dict[str, Sequence[Block]] = {
        "Innate and learnt responses": [Plot("responses", caption, data, draw, 6.0)],
        "Answers": [
            Table(
                "answers",
                with_intervals(answers),
                "Paired by run. No correction is made for asking several questions.",
            )
        ],
        "Settings": [settings_table(study.given.model_dump())],
    }
    return Page("Does a network's learning guide its evolution?", finding, sections)
