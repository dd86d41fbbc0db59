"""The hallmarks of habituation (Rankin et al. 2009) that need only one stimulus, beyond decrement and recovery."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from stentor.assays.bouts import (
    MOST_STIMULI,
    RESTS,
    Bouts,
    bout,
    bouts_of,
    recovery_curve,
    rest_to_recover,
    stimuli_to_habituate,
    stimuli_to_settle,
)
from stentor.assays.outcome import Outcome, UntestableError, finite
from stentor.assays.setups import (
    Setups,
    at_another_period,
    at_other_doses,
    changed,
    described,
    protocol_in_words,
)
from stentor.assays.subject import Subject
from stentor.support.arrays import Floats
from stentor.support.page import cell

HALLMARKS = ("potentiation", "frequency", "intensity", "subliminal_accumulation", "long_term")

_LEAST_CHANGE = 0.02
_SLOWER, _STRONGER = 1.5, 2.0
_LONG_REST, _STILL_LOST = 5, 0.1
"""Long-term habituation: after a rest so many times as long as the training, this share is still lost."""


class Hallmark(NamedTuple):
    """`effects` has one for each setup, and `in_words` tells of the setup at a place."""

    effects: Floats
    least: float
    in_words: Callable[[int], str]


class Profile(NamedTuple):
    """`setup` shows the most hallmarks at once, which is `holding` of them."""

    setup: Setups
    holding: int
    outcomes: dict[str, Outcome]
    figures: dict[str, float | None]
    peaks: pd.DataFrame


def _less(smaller: Floats, larger: Floats) -> Floats:
    """By what share. Anything finite is wholly less than what is endless."""
    with np.errstate(all="ignore"):
        return np.asarray(1 - smaller / larger)


def _count(value: float) -> str:
    return f"over {MOST_STIMULI}, if ever" if value == np.inf else cell(float(value))


def _potentiation(subject: Subject, usual: Bouts, output: int) -> Hallmark:
    """The second bout follows half the time that recovery takes."""
    rests = np.where(np.isfinite(usual.recovery), usual.recovery / usual.setups["period"] / 2, 0)
    again = stimuli_to_settle(bout(subject, changed(usual.setups, rest=rests), output, is_second=True))
    effects = np.where(rests > 0, _less(again, usual.stimuli), np.nan)
    return Hallmark(
        effects,
        _LEAST_CHANGE,
        lambda at: f"{_count(usual.stimuli[at])} stimuli, then {_count(again[at])} in a second bout",
    )


def _subliminal(subject: Subject, usual: Bouts, output: int) -> Hallmark:
    longer = changed(usual.setups, trials=2 * usual.setups["trials"])
    recovery = (
        rest_to_recover(recovery_curve(subject, longer, output) / usual.peaks[:, :1]) * longer["period"]
    )
    return Hallmark(
        _less(usual.recovery, recovery),
        _LEAST_CHANGE,
        lambda at: (
            f"recovery takes {cell(usual.recovery[at])}, and {cell(recovery[at])} after twice the training"
        ),
    )


def _frequency(usual: Bouts, faster: Bouts, slower: Bouts) -> Hallmark:
    pairs = (usual, slower), (faster, usual)
    effects = np.array(
        [
            np.minimum(_less(often.stimuli, seldom.stimuli), _less(often.recovery, seldom.recovery))
            + np.where(np.isfinite(seldom.recovery), 0, np.nan)
            for often, seldom in pairs
        ]
    )

    def in_words(at: int) -> str:
        return "; ".join(
            f"every {cell(each.setups['period'][at])}, {_count(each.stimuli[at])} stimuli "
            f"and recovery in {cell(each.recovery[at])}"
            for each in pairs[int(np.nan_to_num(effects[:, at], nan=-np.inf).argmax())]
        )

    return Hallmark(np.fmax.reduce(effects), _LEAST_CHANGE, in_words)


def _intensity(subject: Subject, usual: Bouts, output: int) -> Hallmark:
    doses = np.concatenate([at_other_doses(usual.setups, factor) for factor in (1 / _STRONGER, _STRONGER)])
    weaker, stronger = np.split(stimuli_to_habituate(bout(subject, doses, output)), 2)
    return Hallmark(
        np.where((weaker > usual.stimuli) | (usual.stimuli > stronger), 0, _less(weaker, stronger)),
        _LEAST_CHANGE,
        lambda at: (
            "stimuli at half, the same and twice the dose: "
            + "; ".join(_count(each[at]) for each in (weaker, usual.stimuli, stronger))
        ),
    )


def _long_term(usual: Bouts) -> Hallmark:
    rests = np.log1p(_LONG_REST * usual.setups["trials"])
    left = np.array(
        [np.interp(*pair) for pair in zip(rests, [np.log1p(RESTS)] * len(rests), usual.regained, strict=True)]
    )
    return Hallmark(
        1 - left,
        _STILL_LOST,
        lambda at: (
            f"{left[at]:.0%} of the first response after a rest {_LONG_REST} times as long as the training"
        ),
    )


def profile_of(subject: Subject, setups: Setups, output: int) -> Profile:
    """Each hallmark is told at the best setup, or at another if it holds only there."""
    if not subject.is_plain:
        raise UntestableError(
            "this counts differences of 1% between peaks, which needs a steady start and no noise"
        )
    paces = [at_another_period(setups, factor, ("width",)) for factor in (1, 1 / _SLOWER, _SLOWER)]
    paced = np.concatenate(paces)
    together = bouts_of(subject, changed(paced, width=np.minimum(paced["width"], 0.99)), output)
    usual, faster, slower = (
        Bouts(*parts) for parts in zip(*(np.split(each, 3) for each in together), strict=True)
    )
    if not np.isfinite(usual.stimuli).any():
        raise UntestableError(f"the peaks have not settled after {MOST_STIMULI} stimuli")
    marks = (
        _potentiation(subject, usual, output),
        _frequency(usual, faster, slower),
        _intensity(subject, usual, output),
        _subliminal(subject, usual, output),
        _long_term(usual),
    )
    holding = np.array([each.effects > each.least for each in marks]) & np.isfinite(usual.stimuli)
    best = int((holding.sum(axis=0) + np.isfinite(usual.stimuli)).argmax())
    outcomes = {}
    for name, mark, holds in zip(HALLMARKS, marks, holding, strict=True):
        at = best if holds[best] or not holds.any() else int(holds.argmax())
        used = described(subject, usual.setups[at], output)
        detail = mark.in_words(at) + (
            "" if at == best else f", but only with another protocol: {protocol_in_words(used)}"
        )
        if len(setups) > 1:
            detail += f" (it holds at {holds.sum()} of {len(setups)} protocols tried)"
        if not holds.any() and np.isnan(mark.effects).all():
            outcomes[name] = Outcome(
                None, detail="this needs peaks that settle and recover to 95% of the first, and they do not"
            )
        else:
            outcomes[name] = Outcome(bool(holds.any()), finite(mark.effects[at]), detail, used=used)
    figures = {
        "stimuli_to_habituate": finite(usual.stimuli[best]),
        "recovery_time": finite(usual.recovery[best]),
    }
    shown = usual.peaks[best, : max(12, 2 * usual.setups["trials"][best])]
    peaks = pd.DataFrame({"stimulus_number": np.arange(1, len(shown) + 1), "response": shown})
    return Profile(setups[best : best + 1], int(holding[:, best].sum()), outcomes, figures, peaks)
