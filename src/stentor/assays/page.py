"""The page for one model's assay."""

from collections.abc import Sequence

import pandas as pd

from stentor.assays.examination import Assay
from stentor.assays.finding import Finding
from stentor.assays.outcome import WORDS, Outcome
from stentor.assays.plots import outcome_plot, region_plot
from stentor.assays.setups import protocol_in_words
from stentor.support.page import Block, Page, Table, cell

_HIT_TABLES = {"association": "triples", "habituation": "pairs", "sensitisation": "sensitising"}


def _title(test: str) -> str:
    return (
        test.replace("_", " ")
        .replace("second order", "second-order conditioning")
        .replace("long term", "long-term")
    )


def _goes_without_saying(test: Outcome, behaviour: Outcome) -> bool:
    """As when a model that does not habituate has no hallmarks to test."""
    has_same_reason = test.detail == behaviour.detail or test.detail.startswith("there is no")
    return test.verdict is None and not behaviour.verdict and has_same_reason


def verdict_table(assay: Assay) -> pd.DataFrame:
    rows = []
    for finding in assay.findings.values():
        for place, (name, each) in enumerate(finding.tests.items()):
            if not place or not _goes_without_saying(each, finding.outcome):
                effect = None if each.effect is None else round(each.effect, 3) + 0.0
                rows.append(
                    (("– " if place else "") + _title(name), WORDS[each.verdict], effect, each.detail)
                )
    return pd.DataFrame(rows, columns=["test", "verdict", "effect", "detail"])


def _mechanism(outcome: Outcome) -> str:
    said = []
    if (memory := outcome.figures.get("memory")) is not None:
        said.append(
            f"The memory is in {' and '.join(memory)}."
            if memory
            else "No one species holds a quarter of the memory."
        )
    if (motifs := outcome.figures.get("motifs")) is not None:
        said.append(
            f"It has the 2012 paper's motif: {', '.join(motifs)}."
            if motifs
            else "It has none of the 2012 paper's motifs."
        )
    return " ".join(said)


def _hit_in_words(assay: Assay, behaviour: str, outcome: Outcome) -> str:
    used = outcome.used
    cause = used["stimulus"] + (f" with {used['control']}" if used["control"] else "")
    said = [
        f"{behaviour.capitalize()} of {cause}, read in {used['output']}: {protocol_in_words(used)}.",
        _mechanism(outcome),
    ]
    if nulls := [str(each) for each in assay.nulls if each.behaviour == behaviour and each.nulls]:
        said.append(f"The same search finds as much in {' and in '.join(nulls)}.")
    return " ".join(filter(None, said))


def _summary(assay: Assay) -> list[str]:
    if own := assay.findings.get("own_protocol"):
        return [
            f"Does the first group of your protocol exceed the others? {WORDS[own.outcome.verdict].capitalize()}."
        ]
    verdicts = {
        "Associative": assay.associative,
        "Habituates": assay.habituates,
        "Sensitises": assay.sensitises,
    }
    said = [" ".join(f"{word}: {WORDS[verdict]}." for word, verdict in verdicts.items())]
    if assay.last_event is not None:
        said.append(f"The model is taken as its last event leaves it, at time {cell(assay.last_event)}.")
    if assay.restless:
        said.append(
            f"The model has {assay.restless}. "
            "So the tests start from its initial levels, with controls of the same age."
        )
    if all(each is None for each in verdicts.values()) and not assay.used:
        return [*said, f"No test was run: {assay.tests['habituation'].detail}."]
    if assay.cycle:
        said.append(
            f"The model oscillates, with a cycle of {cell(assay.cycle)}, so each response is a mean over its phases."
        )
    if molecules := assay.design.molecules:
        said.append(
            f"These verdicts are from {assay.design.runs} stochastic runs with {molecules:g} molecules in one unit, "
            "at the protocols that do best without noise."
        )
    if any(
        each.survey and each.survey.is_a_screen and each.outcome.verdict for each in assay.findings.values()
    ):
        said.append(
            "This was a screen: a yes says that some species show the behaviour, not that a cell uses them so."
        )
    holding = {name: each.outcome for name, each in assay.findings.items() if each.outcome.verdict}
    return said + [_hit_in_words(assay, *each) for each in holding.items()]


def _section(assay: Assay, behaviour: str, finding: Finding) -> list[Block]:
    used, found = finding.outcome.used, finding.survey
    blocks: list[Block] = []
    if used and not finding.outcome.verdict:
        blocks.append(f"The nearest miss is read in {used['output']}, after {protocol_in_words(used)}.")
    blocks.append(outcome_plot(behaviour, finding.outcome))
    blocks.append(
        region_plot(behaviour, finding.region, behaviour == "association" and assay.design.gap is None)
    )
    for name, outcome in list(finding.tests.items())[1:]:
        if plot := outcome_plot(name, outcome):
            said = f"{_title(name).capitalize()}: {WORDS[outcome.verdict]}."
            if outcome.used and (protocol := protocol_in_words(outcome.used)) != (
                used and protocol_in_words(used)
            ):
                said += f" Read in {outcome.used['output']}, after {protocol}."
            blocks += [said, plot]
    if finding.memory is not None:
        caption = (
            "Each level at the probe, and the share of the change in the response that goes with it "
            "when it is moved from a trained model to a control."
        )
        blocks.append(Table(f"{behaviour}-memory", finding.memory, caption))
    if found and found.is_a_screen and len(hits := found.screen.hits):
        if not found.behaviour.needs_neighbours:
            hits = hits.drop(columns=["weakest_effect", "neighbours_agreeing", "confirmed", "undecided"])
        caption = "The screen's hits, among the species that a first glance found most promising."
        blocks.append(Table(_HIT_TABLES[behaviour], hits, caption))
    return blocks


def assay_page(name: str, assay: Assay) -> Page:
    caption = (
        "An effect is the difference between groups as a share of the output's level or, in habituation, "
        "the share by which something changes."
    )
    sections: dict[str, Sequence[Block]] = {"Verdicts": [Table("verdicts", verdict_table(assay), caption)]}
    for behaviour, finding in assay.findings.items():
        if blocks := list(filter(None, _section(assay, behaviour, finding))):
            sections[f"{_title(behaviour).capitalize()}: {WORDS[finding.outcome.verdict]}"] = blocks
    return Page(f"Does {name} learn?", _summary(assay), sections)
