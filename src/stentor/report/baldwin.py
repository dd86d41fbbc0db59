"""The pages for the 1987 model and for its chemical counterpart."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from stentor.baldwin.measures import measures
from stentor.baldwin.model import Model
from stentor.intervals import Estimate
from stentor.report.page import Block, Page, Table, settings_table
from stentor.report.plots import COLOURS, DASHES, Plot, legend_below, lines, log_axis, panels
from stentor.studies.baldwin_runs import ALLELES, BaldwinStudy
from stentor.studies.chemical_baldwin import HISTORIES, ChemicalStudy

_PRINTED_PLASTIC = 0.46


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    shown = table.assign(value=[str(Estimate(*row)) for row in table[["value", "low", "high"]].to_numpy()])
    return shown.drop(columns=["low", "high"]).rename(columns={"value": "value (95% interval)"})


def _needle(data: pd.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        lines(axes, data, "distance", "weight", "organisms", marker=".")
        axes.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
        axes.set(xlabel="loci that are not innately correct", ylabel="mean mating weight")
        legend_below(figure)

    caption = (
        "Figure 1, exact, and mirrored about the needle. With learning those loci "
        "are plastic, and without it they are incorrect."
    )
    return Plot("figure-1", caption, data, draw)


def _alleles(study: BaldwinStudy) -> list[Block]:
    data, is_papers = study.allele_bands, study.main.model == Model()

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        lines(axes, data, "generation", "share", "allele")
        for (name, theory), dashes in zip(study.theories.items(), (":", DASHES[4]), strict=False):
            for allele in ALLELES:
                axes.plot(
                    theory.generation,
                    theory[allele],
                    color="black",
                    linewidth=0.7,
                    linestyle=dashes,
                    label=name,
                )
        if is_papers:
            axes.plot(
                [data.generation.max()],
                [_PRINTED_PLASTIC],
                "*",
                color=COLOURS[2],
                markersize=9,
                label="plastic, as printed in 1987",
            )
        axes.set(ylabel="share of alleles", ylim=(-0.02, 1.02))
        legend_below(figure, 2)

    tidy = pd.concat(
        [
            data.assign(source="simulation"),
            *(
                t.melt("generation", var_name="allele", value_name="share").assign(source=name)
                for name, t in study.theories.items()
            ),
        ]
    )
    last = data[data.allele == "plastic"].iloc[-1]
    comparison = "These settings are not the paper's, so its printed curve does not apply."
    if is_papers:
        comparison = (
            "The printed Figure 2 shows one run, in which plastic alleles level off near "
            f"{_PRINTED_PLASTIC}. Here their share at generation "
            f"{last.generation} is {last.share:.3f}, and nine runs in ten lie "
            f"between {last.low:.3f} and {last.high:.3f}."
        )
    caption = (
        f"Figure 2: the mean of {study.experiment.runs:,} runs, with bands that hold the middle 90% of them."
    )
    linkage = (
        "Thin lines are theory. Taking loci to be independent breaks up each "
        "good genome at once, so it gives a much later "
        "takeover than one-point crossover does. The exact curve, drawn for up "
        "to 16 loci and by “reproduce”, keeps the linkage."
    )
    return [Plot("figure-2", caption, tidy, draw, 3.6), comparison, linkage if study.theories else None]


def _locus_map(data: pd.DataFrame) -> Plot:
    def draw(figure: Figure) -> None:
        extent = (-0.5, data.generation.max() + 0.5, 0.5, data.locus.max() + 0.5)
        for axes, allele in zip(panels(figure, 1, 3, sharey=True), ALLELES, strict=True):
            grid = data.pivot(index="locus", columns="generation", values=allele)
            image = axes.imshow(
                grid,
                cmap="cividis",
                vmin=0,
                vmax=1,
                aspect="auto",
                origin="lower",
                extent=extent,
                interpolation="none",
            )
            axes.set(title=allele, xlabel="generation")
        figure.axes[0].set_ylabel("locus")
        figure.axes[0].yaxis.get_major_locator().set_params(integer=True, nbins=5)  # type: ignore[call-arg]
        figure.colorbar(image, ax=figure.axes, label="share of organisms")

    caption = (
        "The first run, locus by locus. Plastic alleles that the first learners happened to "
        "carry hitch-hike with them, and show as lasting bright rows."
    )
    return Plot("locus-map", caption, data, draw)


def _controls(study: BaldwinStudy) -> Plot:
    data = study.control_bands

    def draw(figure: Figure) -> None:
        by_generation, by_trials, innate = panels(figure, 3)
        early = data[data.generation <= study.experiment.generations]
        lines(by_generation, early, "generation", "share", "arm")
        lines(by_trials, data, "trials", "share", "arm")
        lines(innate, early.drop(columns=["low", "high"]), "generation", "correct", "arm")
        log_axis(by_trials)
        by_generation.set(ylabel="reach the target")
        by_trials.set(ylabel="reach the target", xlabel="mean trials spent by the whole population")
        innate.set(ylabel="correct alleles")
        legend_below(figure, 3)

    caption = (
        "Means, with the middle 90% of runs. An organism with nothing to learn spends one trial, and the "
        "arm without learning runs on until it has spent as many in all."
    )
    return Plot("controls", caption, data, draw, 6.4)


def baldwin_page(study: BaldwinStudy) -> Page:
    model, needle = study.main.model, study.needle
    wordings = {
        0: "The share of runs in which learning was selected is {}.",
        2: "The median generation at which half the population reaches the target is {}.",
        4: "The share of runs in which the trait became wholly innate is {}.",
    }
    finding = [
        words.format(Estimate(row.value, row.low, row.high))
        + f" {row.unfinished:,} runs ended before that was settled." * bool(row.unfinished)
        for words, row in zip(
            wordings.values(), measures(study.main).iloc[list(wordings)].itertuples(), strict=True
        )
    ]
    definitions = (
        "Learning counts as selected once half the organisms reach the target by learning. "
        "The trait is innate once the all-correct genome is "
        "fixed, and never can be once a correct allele is lost. Unfinished runs rank "
        "last in medians and widen the intervals of shares."
    )
    return Page(
        "How learning guides evolution",
        [f"{study.experiment.runs:,} runs of Hinton and Nowlan's model, with 95% intervals.", *finding],
        {
            "The needle": [] if needle is None else [_needle(needle)],
            "Alleles over time": _alleles(study),
            "Hitch-hiking": [_locus_map(study.locus_map)],
            "Controls": [_controls(study)] if len(study.arms) > 1 else [],
            "Measures": [Table("measures", with_intervals(study.stacked("measures")), definitions)],
            "Settings": [
                settings_table(
                    study.experiment.model_dump()
                    | model.model_dump(exclude={"fitnesses"})
                    | ({"landscape": "the user's"} if model.fitnesses else {})
                )
            ],
        },
    )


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
