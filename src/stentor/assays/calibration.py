"""How often the same screen finds as much in null models."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from stentor.assays.association_finding import association_verdict
from stentor.assays.design import Design
from stentor.assays.finding import UNCOUNTED, Finding
from stentor.assays.habituation_finding import habituation_in_depth, habituation_verdict
from stentor.assays.null_models import random_network, shuffled
from stentor.assays.outcome import Outcome, attempt, finite
from stentor.assays.ranges import Ranges
from stentor.assays.sensitisation_finding import sensitisation_finding
from stentor.assays.subject import Subject
from stentor.model.network import Network

KINDS = {"shuffled": "copies with their rates shuffled", "random": "random networks of its size"}
_VERDICTS: dict[str, Callable[[Ranges], Finding]] = {
    "association": association_verdict,
    "habituation": habituation_verdict,
    "sensitisation": partial(sensitisation_finding, is_sparing=True),
}

_PAIRS_FOR_NULLS, _FEWEST, _MOST = 300, 1, 10
"""By default a small model gets the most nulls of each kind, and a large one fewer, since each is a whole screen."""


class Calibration(NamedTuple):
    """The strength of each null model of one kind that got a verdict, beside the model's own."""

    behaviour: str
    kind: str
    strength: float
    nulls: list[float]

    @property
    def as_strong(self) -> int:
        return sum(each >= self.strength for each in self.nulls)

    def __str__(self) -> str:
        return f"{self.as_strong} of {len(self.nulls)} {KINDS[self.kind]}"

    def to_data(self) -> dict[str, object]:
        strengths = {"nulls": [finite(each) for each in self.nulls]}
        return self._asdict() | strengths | {"tested": len(self.nulls), "as_strong": self.as_strong}


def usual_count(ranges: Ranges) -> int:
    return int(np.clip(_PAIRS_FOR_NULLS // len(ranges.subject.deliveries) ** 2, _FEWEST, _MOST))


def _shuffled_copy(subject: Subject, design: Design, rng: np.random.Generator) -> Subject:
    assert isinstance(subject.start.model, Network)
    scales = dict(zip(subject.names, subject.scales.tolist(), strict=True))
    copy = Subject.of(shuffled(subject.start.model, scales, rng), design, subject.evaluator)
    least_scales = np.array([scales[name] for name in copy.names])
    return replace(copy, start=copy.start.as_a_copy_of(subject.start), least_scales=least_scales)


def _random_peer(subject: Subject, design: Design, rng: np.random.Generator) -> Subject:
    """It has other names and units, so it takes as many named species, and none of the user's numbers."""
    model = subject.start.model
    size = max(3, len(subject.deliveries))
    reactions = len(model.conversions) if isinstance(model, Network) else 0
    peer = random_network(size, max(size, reactions), rng)
    names = iter(peer.ids)
    roles = {
        role: next(names, None)
        for role in ("stimulus", "control", "output", "second")
        if getattr(design, role)
    }
    design = design.changed(**roles, **dict.fromkeys(("dose", "control_dose", "period", "gap", "width")))
    return Subject.of(peer, design, subject.evaluator)


def null_model(subject: Subject, kind: str, number: int) -> Subject:
    design = subject.design.changed(molecules=None)
    rng = np.random.default_rng([design.seed, list(KINDS).index(kind), number])
    make = _shuffled_copy if kind == "shuffled" else _random_peer
    return replace(make(subject, design, rng), is_null=True)


def null_strength(subject: Subject, behaviour: str, kind: str, number: int) -> float | None:
    """None for a null model that gets no verdict."""
    finding = attempt(lambda: _VERDICTS[behaviour](Ranges.of(null_model(subject, kind, number))))
    if isinstance(finding, Outcome) or finding.outcome.verdict is None:
        return None
    # To drop a null whose hallmarks were cut short would drop only those that habituate.
    if finding.strength == UNCOUNTED and isinstance(
        deeper := attempt(habituation_in_depth, finding), Finding
    ):
        return deeper.strength
    return finding.strength


def calibrated(
    subject: Subject, behaviour: str, strength: float, counts: dict[str, int]
) -> list[Calibration]:
    """A model with events has no shuffled copies."""
    calibrations = []
    for kind, count in counts.items():
        if count and (kind != "shuffled" or isinstance(subject.start.model, Network)):
            strengths = subject.evaluator.map(partial(null_strength, subject, behaviour, kind), range(count))
            known = [each for each in strengths if each is not None]
            calibrations.append(Calibration(behaviour, kind, strength, known))
    return calibrations
