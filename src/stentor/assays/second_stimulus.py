"""The hallmarks of habituation that need another stimulus, B."""

import numpy as np
import pandas as pd

from stentor.assays.association import MOMENTS
from stentor.assays.experiments import Reading
from stentor.assays.habituation import FALL
from stentor.assays.outcome import Outcome, UntestableError, finite
from stentor.assays.ranges import FEW_DOSES, Ranges
from stentor.assays.responses import OF_THE_LEVEL, exceeding, groups_respond
from stentor.assays.setups import Setups, described
from stentor.assays.subject import CAREFUL
from stentor.support.arrays import Flags, Floats
from stentor.tasks.trials import Group, Phase

HALLMARKS = ("specificity", "dishabituation", "habituation_of_dishabituation")

_ROUNDS = 5
_MOST_OTHERS = 16
_MOST_REPEATED = 4
"""Rounds are long, so only the species and doses that restore the most go through them."""


def _groups(gap: float, trials: int) -> list[Group]:
    """In an order in which they can share their training."""
    train = Phase({"S": 0}, trials)
    return [
        Group("S, naive", [Phase({}, trials)], "S"),
        Group("B, naive", [Phase({}, trials)], "B"),
        Group("S, habituated", [train], "S"),
        Group("B, after S", [train], "B"),
        Group("S after B", [train, Phase({"B": 0})], "S"),
        Group("S after a pause", [train, Phase({})], "S"),
    ]


def _after_rounds(gap: float, trials: int) -> list[Group]:
    train, other = Phase({"S": 0}, trials), Phase({"B": 0})
    rounds = [train, other] * (_ROUNDS - 1)
    return [
        Group(f"S after B, round {_ROUNDS}", [*rounds, train, other], "S"),
        Group(f"S after a pause, round {_ROUNDS}", [*rounds, train, Phase({})], "S"),
    ]


def _others(ranges: Ranges, stimulus: int, output: int) -> list[int]:
    """Where the user names the stimulus, the other must be named too or be an input. Otherwise any species may be."""
    subject = ranges.subject
    design = subject.design
    if design.second or design.control:
        return ranges.candidates("B" if design.second else "C")
    others = [
        each
        for each in ranges.candidates("B")
        if each not in (stimulus, output) and subject.reaches[each, output]
    ]
    inputs = [each for each in others if subject.is_inert[each]]
    if design.stimulus is None:
        inputs += [each for each in others if each not in inputs]
    if not inputs:
        raise UntestableError("this needs a second stimulus; name one")
    return inputs[:_MOST_OTHERS]


def hallmarks_with_another(ranges: Ranges, setup: Setups, output: int) -> dict[str, Outcome]:
    """Each is told for the species and dose of B that show it best."""
    subject = ranges.subject
    setups = ranges.with_second(setup, _others(ranges, setup["S"][0], output), FEW_DOSES)
    reading = Reading([output], MOMENTS, CAREFUL)
    responses = groups_respond(subject, setups, _groups, reading, delay=1.0)
    size, level = responses.size[..., 0], responses.level[..., 0]
    direction = np.sign(size[:, :1])
    evokes = np.abs(size[:, 1]) > np.maximum(subject.least_response, OF_THE_LEVEL * level[:, 1])
    restored = exceeding(subject, responses.of([4, 5]), direction)
    restores = restored.holds[:, 0]
    size[:, 4:] = responses.facing(direction).size[:, 4:, 0]
    size = np.hstack((size, np.full((len(size), 2), np.nan)))
    if restores.any():
        strongest = np.argsort(-restored.effect[:, 0] * restores)[: min(restores.sum(), _MOST_REPEATED)]
        later = groups_respond(subject, setups[strongest], _after_rounds, reading, delay=1.0)
        size[strongest, 6:] = later.facing(direction[strongest]).size[..., 0]
    with np.errstate(all="ignore"):
        left = np.abs(size[:, 2:4] / size[:, :2])
        kept = np.where(evokes, np.minimum(1, left[:, 1]) - left[:, 0], np.nan)
        tiring = 1 - (size[:, 6] - size[:, 7]) / (size[:, 4] - size[:, 5])

    names = [each.name for each in (*_groups(0, 1), *_after_rounds(0, 1))]

    def outcome(effects: Floats, holds: Flags, arms: slice, if_untested: str) -> Outcome:
        if np.isnan(effects).all():
            return Outcome(None, detail=if_untested)
        at = int(np.lexsort((-np.nan_to_num(effects, nan=-np.inf), ~holds))[0])
        used = described(subject, setups[at], output)
        data = pd.DataFrame({"arm": names[arms], "response": size[at, arms]})
        tried = f"; the best of {len(setups)} species and doses" if len(setups) > 1 else ""
        return Outcome(bool(holds[at]), finite(effects[at]), f"B is {used['second']}{tried}", data, used)

    outcomes = (
        outcome(kept, kept > FALL, slice(0, 4), "no second stimulus evokes the output"),
        outcome(restored.effect[:, 0], restores, slice(4, 6), "solver failure"),
        outcome(tiring, tiring > FALL, slice(4, 8), "there is no dishabituation to habituate"),
    )
    return dict(zip(HALLMARKS, outcomes, strict=True))
