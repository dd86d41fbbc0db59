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

_ROUNDS, _MOST_OTHERS = 5, 16


def _groups(gap: float, trials: int) -> list[Group]:
    train, other, pause = Phase({"S": 0}, trials), Phase({"B": 0}), Phase({})
    rounds = [train, other] * (_ROUNDS - 1)
    return [
        Group("S, naive", [Phase({}, trials)], "S"),
        Group("S, habituated", [train], "S"),
        Group("B, naive", [Phase({}, trials)], "B"),
        Group("B, after S", [train], "B"),
        Group("S after B", [train, other], "S"),
        Group("S after a pause", [train, pause], "S"),
        Group(f"S after B, round {_ROUNDS}", [*rounds, train, other], "S"),
        Group(f"S after a pause, round {_ROUNDS}", [*rounds, train, pause], "S"),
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
    responses = groups_respond(subject, setups, _groups, Reading([output], MOMENTS, CAREFUL), delay=1.0)
    size, level = responses.size[..., 0], responses.level[..., 0]
    direction = np.sign(size[:, :1])
    evokes = np.abs(size[:, 2]) > np.maximum(subject.least_response, OF_THE_LEVEL * level[:, 2])
    restored = exceeding(subject, responses.of([4, 5]), direction)
    restores = restored.holds[:, 0]
    with np.errstate(all="ignore"):
        kept = np.where(evokes, np.minimum(1, size[:, 3] / size[:, 2]) - size[:, 1] / size[:, 0], np.nan)
        tiring = np.where(restores, 1 - (size[:, 6] - size[:, 7]) / (size[:, 4] - size[:, 5]), np.nan)

    def outcome(effects: Floats, holds: Flags, arms: slice, if_untested: str) -> Outcome:
        if np.isnan(effects).all():
            return Outcome(None, detail=if_untested)
        at = int(np.lexsort((-np.nan_to_num(effects, nan=-np.inf), ~holds))[0])
        used = described(subject, setups[at], output)
        data = pd.DataFrame({"arm": [each.name for each in _groups(0, 1)][arms], "response": size[at, arms]})
        tried = f"; the best of {len(setups)} species and doses" if len(setups) > 1 else ""
        return Outcome(bool(holds[at]), finite(effects[at]), f"B is {used['second']}{tried}", data, used)

    outcomes = (
        outcome(kept, kept > FALL, slice(0, 4), "no second stimulus evokes the output"),
        outcome(restored.effect[:, 0], restores, slice(4, 6), "solver failure"),
        outcome(tiring, tiring > FALL, slice(4, 8), "there is no dishabituation to habituate"),
    )
    return dict(zip(HALLMARKS, outcomes, strict=True))
