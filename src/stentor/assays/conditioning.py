"""What else a model does once it associates. S is the first cue, B the second, and + means followed by C."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stentor.assays.association import MOMENTS, deciding_groups, paired_responses
from stentor.assays.experiments import Reading
from stentor.assays.extinction import Extinction
from stentor.assays.outcome import Outcome, UntestableError, attempt, saying
from stentor.assays.responses import (
    OF_ITSELF,
    Arm,
    Evidence,
    Groups,
    Responses,
    arms_of,
    exceeding,
    judged,
    respond,
)
from stentor.assays.setups import NOBODY, Setups, described, protocol_in_words, second_as_first
from stentor.assays.subject import CAREFUL, Subject
from stentor.assays.telling import outcome_of
from stentor.support.page import cell
from stentor.tasks.trials import Group, Phase

TESTS = (
    "extinction",
    "spontaneous_recovery",
    "retention",
    "latent_inhibition",
    "reversal",
    "overshadowing",
    "blocking",
    "second_order",
)

_HALF = 0.5
_RESTS = 2.0 ** np.arange(14) - 1
"""In periods, beyond the usual two."""
_FEW_TRIALS = 3


def _reinforced(cues: str, gap: float, count: int) -> Phase:
    return Phase(dict.fromkeys(cues, 0.0) | {"C": gap}, count)


def _extinction(gap: float, trials: int) -> list[Group]:
    pairing = _reinforced("S", gap, trials)
    return [
        Group("just trained", [pairing], "S"),
        Group("after S alone", [pairing, Phase({"S": 0}, trials)], "S"),
        Group("after equal rest", [pairing, Phase({}, trials)], "S"),
    ]


def _latent_inhibition(gap: float, trials: int) -> list[Group]:
    few = _reinforced("S", gap, _FEW_TRIALS)
    return [
        Group("rest, then S+", [Phase({}, 2 * trials), few], "S"),
        Group("S alone, then S+", [Phase({"S": 0}, 2 * trials), few], "S"),
    ]


def _reversal(gap: float, trials: int) -> list[Group]:
    before = [_reinforced("S", gap, 1), Phase({"B": 0})] * trials
    after = before + [Phase({"S": 0}), _reinforced("B", gap, 1)] * 2 * trials
    return [
        Group("S before", before, "S"),
        Group("B before", before, "B"),
        Group("B after", after, "B"),
        Group("S after", after, "S"),
    ]


def _overshadowing(gap: float, trials: int) -> list[Group]:
    return [Group(f"after {cues}+", [_reinforced(cues, gap, trials)], "B") for cues in ("B", "SB")]


def _blocking(gap: float, trials: int) -> list[Group]:
    compound = _reinforced("SB", gap, trials)
    return [
        Group("after SB+", [Phase({}, trials), compound], "B"),
        Group("after S+, then SB+", [_reinforced("S", gap, trials), compound], "B"),
    ]


def _second_order(gap: float, trials: int) -> list[Group]:
    return [
        Group(name, [_reinforced("S", gap, trials), Phase({"B": 0, "S": gap + shift}, trials)], "B")
        for name, shift in (("B, then S", 0), ("S early", -0.5), ("S late", 0.5))
    ]


@dataclass(frozen=True, eq=False)
class Conditioning:
    """At one setup, where pairing moves the response in `direction`."""

    subject: Subject
    setup: Setups
    output: int
    direction: float

    def _arms(self, groups: Groups) -> list[Arm]:
        arms = arms_of(groups, self.setup["gap"][0], self.setup["trials"][0])
        if self.setup["B"][0] == NOBODY and any("B" in (*arm.pulses, arm.probe) for arm in arms):
            raise UntestableError("no second stimulus was named or found")
        return arms

    @cached_property
    def _can_b_be_taught(self) -> bool:
        responses = paired_responses(self.subject, second_as_first(self.setup), [self.output])
        return bool(exceeding(self.subject, responses, self.direction).verdict())

    def _require_competition(self, groups: Groups) -> None:
        """Two cues can compete only if each can be taught. Otherwise they merely differ."""
        self._arms(groups)
        if not self._can_b_be_taught:
            raise UntestableError(
                "pairing with the control does not teach the second stimulus, even by itself"
            )

    def _respond(self, arms: Sequence[Arm]) -> Responses:
        reading = Reading([self.output], MOMENTS, CAREFUL)
        return respond(self.subject, self.setup, lambda _: arms, reading).facing(self.direction)

    def _told(self, evidence: Evidence, arms: Sequence[Arm], responses: Responses) -> Outcome:
        return outcome_of(self.subject, self.setup, self.output, evidence, arms, responses)

    def _first_is_stronger(self, groups: Groups, share: float = OF_ITSELF) -> Outcome:
        responses = self._respond(arms := self._arms(groups))
        return self._told(exceeding(self.subject, responses, self.direction, share), arms, responses)

    def extinction(self) -> Outcome:
        responses = self._respond(arms := self._arms(_extinction))
        trained, extinguished, rested = self.direction * responses.size.ravel()
        extinction = Extinction(trained, extinguished, rested, float(responses.level.max()))
        error = np.hypot(responses.error[:, 1], responses.error[:, ::2].max(axis=1))
        lost, needed = np.full((1, 1), extinction.lost), np.full((1, 1), extinction.needed)
        return self._told(judged(self.subject, lost, error, needed, responses), arms, responses)

    def spontaneous_recovery(self) -> Outcome:
        if not self.extinction().verdict:
            raise UntestableError("there is no extinction to recover from")
        extinguished = self._arms(_extinction)[1]
        arms = [
            extinguished._replace(name=f"rest of {2 + rest} periods", time=extinguished.time + rest)
            for rest in (0, 3, 13, 48)
        ]
        responses = self._respond(arms)
        best = 1 + int((self.direction * responses.size[0, 1:, 0]).argmax())
        return self._told(exceeding(self.subject, responses.of([best, 0]), self.direction), arms, responses)

    def retention(self) -> Outcome:
        """The paired response less the shifted ones' mean. It holds if a tenth is left after seven periods more."""
        if not self.subject.is_plain:
            raise UntestableError("rests of thousands of periods need a steady start and no noise")
        arms = [
            arm._replace(time=arm.time + rest) for arm in self._arms(deciding_groups)[:3] for rest in _RESTS
        ]
        sizes = self.direction * self._respond(arms).size.reshape(3, len(_RESTS))
        learnt, rests = sizes[0] - sizes[1:].mean(axis=0), _RESTS * self.setup["period"][0]
        if not np.isfinite(learnt).all():
            raise UntestableError("solver failure during a long rest")
        half_life = None
        detail = f"permanent: over half is left after a rest of {cell(rests[-1])}"
        if (faded := np.flatnonzero(learnt < learnt[0] / 2)).size:
            around = [faded[0], faded[0] - 1]
            half_life = float(
                np.interp(np.log(0.5), np.log(np.maximum(learnt[around] / learnt[0], 1e-9)), rests[around])
            )
            detail = f"half-life {half_life:.3g}"
        left = float(learnt[3] / learnt[0])
        data = pd.DataFrame({"rest": rests + 2 * self.setup["period"][0], "response": learnt})
        return Outcome(left > 0.1, left, detail, data, figures={"half_life": half_life})

    def latent_inhibition(self) -> Outcome:
        return self._first_is_stronger(_latent_inhibition, _HALF)

    def reversal(self) -> Outcome:
        """S leads at first, B leads in the end, and B has gained."""
        self._require_competition(_reversal)
        responses = self._respond(arms := self._arms(_reversal))
        steps = [
            exceeding(self.subject, responses.of(pair), self.direction) for pair in ([0, 1], [2, 3], [2, 1])
        ]
        weakest = min(steps, key=lambda each: each.effect[0, 0])._replace(
            holds=np.all([each.holds for each in steps], axis=0),
            fails=np.any([each.fails for each in steps], axis=0),
        )
        return self._told(weakest, arms, responses)

    def overshadowing(self) -> Outcome:
        self._require_competition(_overshadowing)
        return self._first_is_stronger(_overshadowing)

    def blocking(self) -> Outcome:
        self._require_competition(_blocking)
        return self._first_is_stronger(_blocking, _HALF)

    def second_order(self) -> Outcome:
        return self._first_is_stronger(_second_order, _HALF)


def at_any_of(name: str, best: Conditioning, others: Sequence[Conditioning]) -> Outcome:
    """A test at the association's best protocol, or else at the first of the others at which it holds."""
    outcome = attempt(getattr(best, name))
    if outcome.verdict or not others:
        return outcome
    tested = int(outcome.verdict is False)
    for other in others:
        there = attempt(getattr(other, name))
        if there.verdict:
            protocol = protocol_in_words(described(other.subject, other.setup[0], other.output))
            return saying(there, f"only with another protocol: {protocol}")
        if there.verdict is False and not tested:
            outcome = there
        tested += there.verdict is False
    return saying(outcome, f"at none of {tested} protocols at which it associates" if tested > 1 else "")
