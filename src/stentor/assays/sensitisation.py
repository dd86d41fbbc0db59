"""Sensitisation: a response that grows, because S itself is repeated or because C has come alone."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from stentor.assays.experiments import Reading, moments
from stentor.assays.responses import Evidence, Groups, Responses, enough, groups_respond, judged
from stentor.assays.setups import Setups
from stentor.assays.subject import CAREFUL, ROUGH, Subject
from stentor.assays.survey import Behaviour
from stentor.tasks.trials import Group, Phase

GROWTH = 0.3


def repeated_groups(gap: float, trials: int) -> list[Group]:
    return [
        Group("after S repeated", [Phase({"S": 0}, trials)], "S"),
        Group("naive", [Phase({}, trials)], "S"),
    ]


def primed_groups(gap: float, trials: int) -> list[Group]:
    return [Group("after C alone", [Phase({"C": 0}, trials)], "S"), Group("naive", [Phase({}, trials)], "S")]


DELAYS: dict[Groups, float] = {repeated_groups: 1.0, primed_groups: 2.0}
"""In periods, from the last trial to the probe. What is left of C must have gone by then."""


def growth_in(subject: Subject, responses: Responses) -> Evidence:
    """A response that turns round has not grown, unless there was next to none."""
    later, first = responses.size[:, 0], responses.size[:, 1]
    turns = (np.sign(later) == -np.sign(first)) & (np.abs(first) > 0.1 * np.abs(later))
    margin = np.where(turns, -1, 1) * np.abs(later) - np.abs(first)
    error = np.hypot(responses.error[:, 0], responses.error[:, 1])
    return judged(subject, margin, error, enough(first, responses.level.max(axis=1), GROWTH), responses)


def _test(
    groups: Groups, is_rough: bool, subject: Subject, setups: Setups, outputs: Sequence[int]
) -> Evidence:
    reading = Reading(outputs, moments(9), ROUGH) if is_rough else Reading(outputs, moments(24), CAREFUL)
    return growth_in(subject, groups_respond(subject, setups, groups, reading, DELAYS[groups]))


def _behaviour(roles: str, groups: Groups, trials: int, glance_trials: int) -> Behaviour:
    return Behaviour(
        roles,
        trials,
        partial(_test, groups, False),
        partial(_test, groups, True),
        glance_trials,
        promising=32,
    )


BY_REPETITION = _behaviour("S", repeated_groups, 32, 8)
BY_CONTROL = _behaviour("SC", primed_groups, 10, 3)
