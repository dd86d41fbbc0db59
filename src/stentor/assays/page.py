"""The page for one model's assay."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from stentor.assays.battery import Outcome
from stentor.assays.examination import Assay
from stentor.support.page import Block, Page, Table, cell
from stentor.support.plots import BLUE, SKY, Plot, lines, log_axis, short

WORDS = {True: "yes", False: "no", None: "untestable"}

_MEANINGS = {
    "association": (
        "Holds if the paired response lies outside those to the same controls shifted "
        "early and late. The other arms do not decide."
    ),
    "sensitisation": "Holds if the control alone raises the response.",
    "habituation": "Holds if responses to a repeated stimulus fall and level off.",
    "extinction": "Holds if the stimulus alone undoes more of the training than an equal rest does.",
    "spontaneous_recovery": "Holds if an extinguished response partly returns with rest.",
    "retention": (
        "The paired response less the shifted ones, after rests of growing "
        "length. Holds if it lasts eight periods."
    ),
    "reversal": "Holds if the preference flips when the control moves from one stimulus to the other.",
    "overshadowing": "Holds if the second stimulus, B, gains less in compound with A than alone.",
    "blocking": "Holds if training A first leaves B with less.",
}


def outcome_plot(name: str, outcome: Outcome) -> Plot | None:
    data = outcome.data

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if "arm" in data:
            axes.barh(range(len(data)), data.response, 0.7, color=[BLUE] + [SKY] * (len(data) - 1))
            axes.set_yticks(range(len(data)), [short(arm) for arm in data.arm])
            axes.axvline(0, color="black", linewidth=0.8)
            axes.invert_yaxis()
            axes.locator_params(axis="x", nbins=6)
            axes.set_xlabel("response (area above the unprobed twin)")
        else:
            lines(axes, data, data.columns[0], "response", marker="o")
            axes.axhline(0, color="black", linewidth=0.5)
            if "rest" in data:
                log_axis(axes)

    return (
        Plot(
            name.replace("_", "-"),
            _MEANINGS[name],
            data,
            draw,
            0.8 + 0.24 * len(data) if "arm" in data else 2.1,
        )
        if len(data)
        else None
    )


def verdict_table(assay: Assay) -> pd.DataFrame:
    rows = [
        (name.replace("_", " "), WORDS[each.verdict], each.effect, each.detail)
        for name, each in assay.tests.items()
    ]
    return pd.DataFrame(rows, columns=["test", "verdict", "effect", "detail"])


def assay_page(name: str, assay: Assay) -> Page:
    used = assay.used
    finding = [f"Associative: {WORDS[assay.associative]}. Habituates: {WORDS[assay.habituates]}."]
    if screen := assay.screen:
        finding.append(
            f"The screen tested {screen.tested:,} triples that respond, and confirmed "
            f"{screen.hits.confirmed.sum():,} of {len(screen.hits):,} hits at neighbouring doses and timings."
            + (f" The solver failed on {screen.failed:,} more." if screen.failed else "")
        )
    if used:
        roles = ", ".join(
            f"{role.replace('second', 'second stimulus')} {used[role]}"
            for role in ("stimulus", "control", "output", "second")
            if used[role]
        )
        doses = " and ".join(
            f"{cell(dose)} of {each}" + (" (held for one gap)" if each in used["held_as_levels"] else "")
            for each, dose in used["doses"].items()
        )
        finding.append(
            f"The tests use {roles}; doses of {doses}; a period of {cell(used['period'])} "
            f"and a gap of {cell(used['gap'])}."
        )
    else:
        finding.append(f"No test was run: {assay.tests['association'].detail}.")
    sections: dict[str, Sequence[Block]] = {
        "Verdicts": [
            Table(
                "verdicts",
                verdict_table(assay),
                "An effect is a difference between arms as a share of the largest response. It must exceed 0.1.",
            )
        ],
        "Associating triples": [Table("triples", screen.hits)] if screen and len(screen.hits) else [],
        "Habituating pairs": [Table("pairs", assay.habituating)]
        if assay.habituating is not None and len(assay.habituating)
        else [],
    }
    for test, outcome in assay.tests.items():
        if plot := outcome_plot(test, outcome):
            sections[f"{test.replace('_', ' ').capitalize()}: {WORDS[outcome.verdict]}"] = [plot]
    return Page(f"Does {name} learn?", finding, sections)
