"""The page for the 1987 model."""

import pandas as pd
from matplotlib.figure import Figure

from stentor.baldwin.measures import measures
from stentor.baldwin.model import BaldwinModel
from stentor.baldwin.study import ALLELES, BaldwinStudy
from stentor.support.estimate import Estimate
from stentor.support.page import Block, Page, Table, settings_table, with_intervals
from stentor.support.plots import COLOURS, DASHES, Plot, legend_below, lines, log_axis, panels
from stentor.support.study import Findings

_PRINTED_PLASTIC = 0.46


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
    data = study.allele_bands
    is_papers = study.main.model == BaldwinModel()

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
    model = study.main.model
    needle = study.needle
    wordings = {
        0: "The share of runs in which learning was selected is {}.",
        2: "The median generation at which half the population reaches the target is {}.",
        4: "The share of runs in which the trait became wholly innate is {}.",
    }
    finding = [
        words.format(Estimate(row.value, row.low, row.high))
        + (f" {row.unfinished:,} runs ended before that was settled." if row.unfinished else "")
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


def baldwin_findings(study: BaldwinStudy) -> Findings:
    return Findings(
        baldwin_page(study), {name: study.stacked(name) for name in ("generations", "runs", "measures")}
    )
