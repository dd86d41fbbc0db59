"""Association: a response that pairing makes, and that the same pulses at other times do not."""

from collections.abc import Sequence

import numpy as np

from stentor.assays.experiments import Reading, moments
from stentor.assays.responses import Evidence, Responses, enough, exceeding, groups_respond, judged
from stentor.assays.setups import Setups
from stentor.assays.subject import CAREFUL, ROUGH, Subject
from stentor.assays.survey import Behaviour
from stentor.tasks.trials import Group, Phase

MOMENTS = moments(24)
_FEW_MOMENTS = moments(9)


def deciding_groups(gap: float, trials: int) -> list[Group]:
    """The paired group, and four controls that get as many pulses of each kind."""
    like_pairs = [Phase({"S": [0, gap]}), Phase({"C": [0, gap]})]
    # With an odd number of trials, the controls get one pulse more of each, which only makes them stronger.
    turns = (trials + 1) // 2
    lead_in = [Phase({}, trials % 2)]
    return [
        Group("paired", [*lead_in, Phase({"S": 0, "C": gap}, trials)], "S"),
        Group("C early", [*lead_in, Phase({"S": 0, "C": gap - 0.5}, trials)], "S"),
        Group("C late", [*lead_in, Phase({"S": 0, "C": gap + 0.5}, trials)], "S"),
        Group("S with S, then C with C", like_pairs, "S", repeat=turns),
        Group("C with C, then S with S", like_pairs[::-1], "S", repeat=turns),
    ]


def shown_groups(gap: float, trials: int) -> list[Group]:
    return [
        *deciding_groups(gap, trials),
        Group("naive", [Phase({}, trials)], "S"),
        Group("backward", [Phase({"S": gap, "C": 0}, trials)], "S"),
        Group("naive, probed with C", [Phase({}, trials)], "C"),
    ]


def _paired_and_late(gap: float, trials: int) -> list[Group]:
    return [
        Group(name, [Phase({"S": 0, "C": gap + shift}, trials)], "S")
        for name, shift in (("paired", 0), ("late", 0.5))
    ]


def paired_responses(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Responses:
    return groups_respond(subject, setups, deciding_groups, Reading(outputs, MOMENTS, CAREFUL))


def association_in(subject: Subject, responses: Responses) -> Evidence:
    return exceeding(subject, responses, np.sign(responses.size[:, 0]))


def suppression_in(subject: Subject, responses: Responses) -> Evidence:
    """Pairing leaves a smaller response than every control does."""
    direction = np.sign(responses.size[:, 1])
    signed = responses.facing(direction).size * direction[:, None]
    weakest = signed[:, 1:].min(axis=1)
    error = np.hypot(responses.error[:, 0], responses.error[:, 1:].max(axis=1))
    margin = weakest - np.abs(responses.size[:, 0])
    return judged(subject, margin, error, enough(weakest, responses.level.max(axis=1)), responses)


def _test(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Evidence:
    return association_in(subject, paired_responses(subject, setups, outputs))


def _glance(subject: Subject, setups: Setups, outputs: Sequence[int]) -> Evidence:
    reading = Reading(outputs, _FEW_MOMENTS, ROUGH)
    return association_in(subject, groups_respond(subject, setups, _paired_and_late, reading))


ASSOCIATION = Behaviour(
    "SC", 10, _test, _glance, glance_trials=3, promising=96, needs_neighbours=True, has_gap=True
)
