"""One model's whole assay: each behaviour in turn, and the null models for each hit."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from stentor.assays import conditioning
from stentor.assays.association import ASSOCIATION
from stentor.assays.association_finding import association_at, association_in_depth, association_verdict
from stentor.assays.calibration import KINDS, Calibration, calibrated, usual_count
from stentor.assays.design import Design
from stentor.assays.finding import UNCOUNTED, Finding
from stentor.assays.habituation_finding import HALLMARKS, habituation_in_depth, habituation_verdict
from stentor.assays.outcome import UNFINISHED, Outcome, attempt
from stentor.assays.ranges import Ranges
from stentor.assays.sensitisation_finding import sensitisation_finding
from stentor.assays.subject import Subject
from stentor.assays.survey import Screen, survey
from stentor.engine.evaluator import Evaluator
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network
from stentor.support.progress import Progress, silent

TESTS = {
    "association": ("association", "suppression", *conditioning.TESTS),
    "habituation": ("habituation", *HALLMARKS),
    "sensitisation": ("sensitisation", "sensitisation_by_repetition", "sensitisation_by_control"),
}


@dataclass(frozen=True, eq=False)
class Assay:
    """After a screen, each behaviour is told for the species that show it best. `cycle` is an oscillator's.

    `restless` says why any other model could not start from rest. The tests begin after any `last_event`.
    """

    findings: dict[str, Finding] = field(repr=False)
    design: Design = field(repr=False)
    nulls: list[Calibration] = field(default_factory=list)
    cycle: float | None = None
    restless: str = ""
    last_event: float | None = None

    @property
    def tests(self) -> dict[str, Outcome]:
        return {
            name: outcome for finding in self.findings.values() for name, outcome in finding.tests.items()
        }

    @property
    def associative(self) -> bool | None:
        return self.tests["association"].verdict

    @property
    def habituates(self) -> bool | None:
        return self.tests["habituation"].verdict

    @property
    def sensitises(self) -> bool | None:
        return self.tests["sensitisation"].verdict

    @property
    def used(self) -> dict[str, Any]:
        """The species and the protocol of the first behaviour that holds, or else of the first that was tested."""
        outcomes = [each.outcome for each in self.findings.values() if each.outcome.used]
        return min(outcomes, key=lambda each: not each.verdict).used if outcomes else {}

    def _screen(self, behaviour: str) -> Screen | None:
        found = self.findings[behaviour].survey
        return found.screen if found and found.is_a_screen else None

    @property
    def screen(self) -> Screen | None:
        return self._screen("association")

    @property
    def habituating(self) -> pd.DataFrame | None:
        screen = self._screen("habituation")
        return screen.hits[["stimulus", "output", "effect", "dose", "period"]] if screen else None

    def to_data(self) -> dict[str, Any]:
        data = {
            "associative": self.associative,
            "habituates": self.habituates,
            "sensitises": self.sensitises,
            "cycle": self.cycle,
            "restless": self.restless,
            "last_event": self.last_event,
            "used": self.used,
            "tests": {name: each.to_data() for name, each in self.tests.items()},
            "nulls": [each.to_data() for each in self.nulls],
        }
        if self.screen:
            data["screen"] = self.screen._asdict() | {"hits": self.screen.hits.to_dict("records")}
        if self.habituating is not None:
            data["habituating"] = self.habituating.to_dict("records")
        return data


def unfound(behaviour: str, reason: Outcome) -> Finding:
    return Finding(dict.fromkeys(TESTS[behaviour], reason))


def _null_counts(ranges: Ranges, finding: Finding, is_one_of_many: bool) -> dict[str, int]:
    """In a collection, each model with a verdict has a shuffled copy, from which false discoveries are counted."""
    asked, holds = ranges.subject.design.nulls, finding.outcome.verdict
    if finding.survey is None or asked == 0 or finding.strength == UNCOUNTED:
        return {}
    if holds and (asked or (finding.survey.is_a_screen and not is_one_of_many)):
        return dict.fromkeys(KINDS, asked or usual_count(ranges))
    return {"shuffled": 1} if is_one_of_many else {}


def _verdicts(ranges: Ranges, progress: Progress, is_one_of_many: bool) -> dict[str, Finding]:
    finders: dict[str, Callable[[Ranges], Finding]] = {
        "habituation": habituation_verdict,
        "association": association_verdict,
        "sensitisation": partial(sensitisation_finding, is_sparing=is_one_of_many),
    }
    findings = {}
    for behaviour, find in finders.items():
        progress(f"testing for {behaviour}", None)
        finding = attempt(find, ranges)
        findings[behaviour] = unfound(behaviour, finding) if isinstance(finding, Outcome) else finding
    return findings


def _deepened(finding: Finding, deepen: Callable[[Finding], Finding]) -> Finding:
    """Where the closer look fails, the verdict stands, and the tests that were left get the reason."""
    deeper = attempt(deepen, finding)
    if isinstance(deeper, Finding):
        return deeper
    return replace(
        finding, tests={name: deeper if each is UNFINISHED else each for name, each in finding.tests.items()}
    )


def examine(
    model: Network | ForeignModel,
    design: Design,
    evaluator: Evaluator,
    progress: Progress = silent,
    is_one_of_many: bool = False,
) -> Assay:
    """Verdicts come first and null models last, so that a time limit leaves what matters most."""
    progress("finding the resting state and the time scales", None)
    ranges = attempt(lambda: Ranges.of(Subject.of(model, design, evaluator)))
    if isinstance(ranges, Outcome):
        return Assay({behaviour: unfound(behaviour, ranges) for behaviour in TESTS}, design)
    start = ranges.subject.start
    findings = _verdicts(ranges, progress, is_one_of_many)
    for behaviour, deepen in (("association", association_in_depth), ("habituation", habituation_in_depth)):
        progress(f"looking closer at {behaviour}", None)
        findings[behaviour] = _deepened(findings[behaviour], deepen)
    nulls = []
    for behaviour in TESTS:
        finding = findings[behaviour]
        if counts := _null_counts(ranges, finding, is_one_of_many):
            progress(f"screening null models for {behaviour}", None)
            nulls += calibrated(ranges.subject, behaviour, finding.strength, counts)
    return Assay(
        {name: findings[name] for name in TESTS},
        design,
        nulls,
        start.cycle or None,
        str(start.restless or ""),
        start.last_event,
    )


def association_alone(network: Network, design: Design, evaluator: Evaluator) -> Outcome:
    """For a design that gives the species and the whole protocol."""

    def test() -> Outcome:
        found = survey(Ranges.of(Subject.of(network, design, evaluator)), ASSOCIATION)
        return association_at(found.ranges.subject, found.setup, found.output)

    return attempt(test)
