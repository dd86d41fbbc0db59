"""The assay's figures."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from stentor.assays.outcome import Outcome
from stentor.support.plots import BLUE, GREY, RED, SKY, Plot, legend_below, lines, log_axis, panels, short

_MEANINGS = {
    "association": "The paired response must exceed the next four, which get the same pulses at other times. "
    "The last three do not decide.",
    "suppression": "Holds if pairing leaves a smaller response than every control.",
    "extinction": "Holds if S alone undoes more of the training than an equal rest does.",
    "spontaneous_recovery": "Holds if an extinguished response partly returns with rest.",
    "retention": "The paired response less the shifted ones, after rests of growing length. "
    "Holds if a tenth is left seven periods after the usual probe.",
    "latent_inhibition": "Holds if meeting S alone first halves what a few pairings teach.",
    "reversal": "Holds if the preference flips when C moves from one stimulus to the other.",
    "overshadowing": "Holds if the second stimulus, B, gains less together with S than alone.",
    "blocking": "Holds if training S first leaves B with under half as much.",
    "second_order": "Holds if B, followed by a trained S, comes to draw twice what it does when they are apart.",
    "habituation": "Each stimulus's peak, counted from the resting level.",
    "decrement": "The rise that each stimulus brings, from the level just before it.",
    "recovery": "The response after a rest, as a share of the first.",
    "specificity": "Holds if B keeps much more of its response than the habituated S does.",
    "dishabituation": "Holds if one pulse of B restores the response to S.",
    "habituation_of_dishabituation": "Holds if B restores 30% less in the last round than in the first.",
    "sensitisation_by_repetition": "Holds if repeating S raises its response by 30%.",
    "sensitisation_by_control": "Holds if C alone raises the response to S by 30%.",
    "own_protocol": "Holds if the first group's response exceeds every other's.",
}
_MARKS = {"yes": ("s", BLUE, 7), "no": (".", GREY, 3), "solver failure": ("x", RED, 4)}


def outcome_plot(name: str, outcome: Outcome) -> Plot | None:
    data = outcome.data

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        if "arm" in data:
            errors = data.high - data.response if "high" in data else None
            axes.barh(
                range(len(data)), data.response, 0.7, color=[BLUE] + [SKY] * (len(data) - 1), xerr=errors
            )
            axes.set_yticks(range(len(data)), [short(arm, 30) for arm in data.arm])
            axes.axvline(0, color="black", linewidth=0.8)
            axes.invert_yaxis()
            axes.locator_params(axis="x", nbins=6)
            axes.set_xlabel("response (the output less that of a twin with no probe)")
        else:
            lines(axes, data, data.columns[0], "response", marker="o")
            axes.axhline(0, color="black", linewidth=0.5)
            if "rest" in data:
                log_axis(axes)

    height = 0.8 + 0.24 * len(data) if "arm" in data else 2.1
    return Plot(name.replace("_", "-"), _MEANINGS[name], data, draw, height) if len(data) else None


def region_plot(behaviour: str, region: pd.DataFrame | None, are_gaps_searched: bool) -> Plot | None:
    """Doses against periods, with a panel for each gap."""
    if region is None or len(region) == 1:
        return None
    gaps = list(region.groupby("gap_share")) if are_gaps_searched else [(None, region)]

    def draw(figure: Figure) -> None:
        for axes, (gap, cells) in zip(
            panels(figure, 1, len(gaps), sharex=True, sharey=True), gaps, strict=True
        ):
            for verdict, (marker, colour, size) in _MARKS.items():
                if len(own := cells[cells.verdict == verdict]):
                    axes.plot(own.period, own.dose, marker, color=colour, markersize=size, label=verdict)
            for which, values in (("x", region.period), ("y", region.dose)):
                levels = sorted({float(f"{each:.2g}") for each in values})
                log_axis(
                    axes, which, levels[:: -(-len(levels) // (3 if which == "x" and len(gaps) > 1 else 7))]
                )
                getattr(axes, f"{which}axis").set_minor_locator(NullLocator())
            axes.margins(0.1)
            axes.set(
                xlabel="period",
                ylabel="dose of S",
                title="" if gap is None else f"gap: {gap:.0%} of the period",
            )
            axes.label_outer()
        legend_below(figure)

    count = int((region.verdict == "yes").sum())
    return Plot(
        f"{behaviour}-map",
        f"With these species, the rule for {behaviour} holds at {count} of {len(region)} protocols.",
        region,
        draw,
        2.6,
    )
