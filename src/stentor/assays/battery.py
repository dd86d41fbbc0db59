"""The tests of learning on one choice of species. All share one measure of response and one threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from stentor.assays.association import ARMS, THRESHOLD, TRIALS, association, probes, train
from stentor.assays.extinction import Extinction
from stentor.assays.subject import Probe, Pulses, Responses, Subject, Timing, UntestableError
from stentor.errors import SolverError
from stentor.support.arrays import Flags, Floats

_REPEATS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32])
_RESTS = 2.0 ** np.arange(1, 14)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A verdict of None is untestable, and `detail` says why. `data` has a label or a number, then the response."""

    verdict: bool | None
    effect: float | None = None
    detail: str = ""
    data: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)


def attempt(test: Callable[[], Outcome]) -> Outcome:
    try:
        return test()
    except UntestableError as error:
        return Outcome(None, detail=str(error))
    except SolverError as error:
        return Outcome(None, detail=f"solver failure: {error}")


def repeated(subject: Subject, timing: Timing, stimulus: str, outputs: Sequence[str]) -> Responses:
    series = [
        Probe(train(timing, [stimulus], None, trials=int(count) - 1), stimulus, count * timing.period)
        for count in _REPEATS
    ]
    return subject.respond(series, timing, outputs)


def habituation_of(responses: Responses) -> tuple[Floats, Flags]:
    """For each output, the share by which responses fall, and whether they both fall and level off."""
    size = np.abs(responses.areas)
    fall = size[0] - size[-1]
    slopes = -np.diff(size, axis=0) / np.diff(_REPEATS)[:, None]
    effect = fall / np.maximum(size.max(axis=0), responses.floor)
    return effect, (effect > THRESHOLD) & (fall > responses.floor) & (
        np.abs(slopes[-1]) <= 0.5 * slopes.max(axis=0)
    )


def _bars(responses: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame({"arm": list(responses), "response": list(responses.values())})


@dataclass(frozen=True, eq=False)
class Battery:
    subject: Subject
    timing: Timing
    stimulus: str
    control: str | None
    output: str
    second: str | None = None

    TESTS = (
        "association",
        "sensitisation",
        "habituation",
        "extinction",
        "spontaneous_recovery",
        "retention",
        "reversal",
        "overshadowing",
        "blocking",
    )

    def run(self) -> dict[str, Outcome]:
        return {name: attempt(getattr(self, name)) for name in self.TESTS}

    def _control(self) -> str:
        if self.control is None:
            raise UntestableError("no control was named or found")
        return self.control

    def _respond(self, arms: dict[str, tuple[Pulses, str, float]]) -> tuple[dict[str, float], float]:
        """Each arm is its training, its probe and the probe's time in periods. Also gives the scale for effects."""
        asked = [
            Probe(training, cue, periods * self.timing.period) for training, cue, periods in arms.values()
        ]
        areas, floor = self.subject.respond(asked, self.timing, [self.output])
        if np.abs(areas).max() <= floor[0]:
            raise UntestableError(f"no response: {self.output} does not answer the probe")
        return dict(zip(arms, areas[:, 0].tolist(), strict=True)), max(
            float(np.abs(areas).max()), floor[0] / THRESHOLD
        )

    def _train(
        self, cues: Sequence[str], paired: bool, first: int = 1, trials: int = TRIALS, every: int = 1
    ) -> Pulses:
        return train(self.timing, cues, self._control() if paired else None, first, trials, every=every)

    def association(self) -> Outcome:
        stimulus = self.stimulus
        control = self._control()
        probe = TRIALS + 2
        paired = association(self.subject, self.timing, stimulus, control, [self.output])
        if not paired.responds[0]:
            raise UntestableError(f"no response: {self.output} does not answer {stimulus}")
        backward = train(self.timing, [stimulus], control, shift=-2 * self.timing.gap / self.timing.period)
        others = {
            "C alone": self._train([], True),
            "S alone": self._train([stimulus], False),
            "backward": backward,
        }
        shown = self.subject.respond(
            [Probe(each, stimulus, probe * self.timing.period) for each in others.values()],
            self.timing,
            [self.output],
        )
        responses = dict(zip((*ARMS, *others), [*paired.areas[:, 0], *shown.areas[:, 0]], strict=True))
        return Outcome(
            bool(paired.holds[0]),
            float(paired.effect[0]),
            ", ".join(f"{arm} {responses[arm]:.3g}" for arm in ARMS),
            _bars(responses),
        )

    @cached_property
    def _learnt(self) -> float:
        """+1 if pairing raises the response, and −1 if it lowers it."""
        paired = association(self.subject, self.timing, self.stimulus, self._control(), [self.output])
        if not paired.holds[0]:
            raise UntestableError("there is no association to test")
        return float(np.sign(paired.effect[0]))

    def _weaker(self, arms: dict[str, tuple[Pulses, str, float]]) -> Outcome:
        """Whether the first arm shows less of the learnt response than every other."""
        direction = self._learnt
        responses, scale = self._respond(arms)
        first, *others = (direction * each for each in responses.values())
        effect = (min(others) - first) / scale
        return Outcome(bool(effect > THRESHOLD), float(effect), "", _bars(responses))

    def sensitisation(self) -> Outcome:
        arms = {"C alone": self._train([], True), "naive": []}
        responses, scale = self._respond(
            {arm: (training, self.stimulus, TRIALS + 2) for arm, training in arms.items()}
        )
        effect = (abs(responses["C alone"]) - abs(responses["naive"])) / scale
        return Outcome(bool(effect > THRESHOLD), float(effect), "", _bars(responses))

    def habituation(self) -> Outcome:
        responses = repeated(self.subject, self.timing, self.stimulus, [self.output])
        if np.abs(responses.areas).max() <= responses.floor[0]:
            raise UntestableError(f"no response: {self.output} does not answer {self.stimulus}")
        (effect,), (holds,) = habituation_of(responses)
        data = pd.DataFrame({"stimulus_number": _REPEATS, "response": responses.areas[:, 0]})
        count = int(_REPEATS[-1])
        if not holds:
            return Outcome(
                False,
                float(effect),
                ("responses fall without levelling off" if effect > THRESHOLD else ""),
                data,
            )
        first, last = np.abs(responses.areas[[0, -1], 0])
        rested, _ = self._respond(
            {
                f"{rest}": (self._train([self.stimulus], False, trials=count), self.stimulus, count + rest)
                for rest in (1, 10, 100)
            }
        )
        said = [
            f"after {rest} periods of rest {(abs(rested[rest]) - last) / (first - last):.0%} of the fall is regained"
            for rest in ("10", "100")
        ]
        changed = {
            "twice the frequency": self.timing._replace(period=self.timing.period / 2),
            "twice the dose": self.timing.scaled(dose=2),
        }
        for words, timing in changed.items():
            said.append(
                f"at {words} the fall is "
                f"{habituation_of(repeated(self.subject, timing, self.stimulus, [self.output]))[0][0]:.0%}"
            )
        return Outcome(True, float(effect), "; ".join(said), data)

    def _extinguished(self) -> Pulses:
        return [*self._train([self.stimulus], True), *self._train([self.stimulus], False, TRIALS + 1)]

    def extinction(self) -> Outcome:
        direction = self._learnt
        cue = self.stimulus
        paired = self._train([cue], True)
        end = 2 * TRIALS + 2
        responses, scale = self._respond(
            {
                "after S alone": (self._extinguished(), cue, end),
                "after equal rest": (paired, cue, end),
                "just trained": (paired, cue, TRIALS + 2),
            }
        )
        after_cue_alone, after_rest, trained = (direction * each for each in responses.values())
        extinction = Extinction(trained, after_cue_alone, after_rest, scale)
        return Outcome(extinction.holds, extinction.lost / scale, "", _bars(responses))

    def spontaneous_recovery(self) -> Outcome:
        if not self.extinction().verdict:
            raise UntestableError("there is no extinction to recover from")
        arms = {
            f"rest of {rest}": (self._extinguished(), self.stimulus, 2 * TRIALS + rest)
            for rest in (2, 5, 15, 50)
        }
        responses, scale = self._respond(
            {**arms, "just trained": (self._train([self.stimulus], True), self.stimulus, TRIALS + 2)}
        )
        first, *later, _ = (self._learnt * each for each in responses.values())
        effect = (max(later) - first) / scale
        return Outcome(bool(effect > THRESHOLD), float(effect), "rests are in periods", _bars(responses))

    def retention(self) -> Outcome:
        direction = self._learnt
        asked = [
            probe
            for rest in _RESTS
            for probe in probes(self.timing, self.stimulus, self._control(), rest)[:3]
        ]
        areas = self.subject.respond(asked, self.timing, [self.output]).areas.reshape(len(_RESTS), 3)
        learnt = direction * (areas[:, 0] - areas[:, 1:].mean(axis=1))
        rests = _RESTS * self.timing.period
        detail = f"permanent: over half is left after a rest of {rests[-1]:.3g}"
        if (faded := np.flatnonzero(learnt < learnt[0] / 2)).size:
            around = [faded[0], faded[0] - 1]
            left = np.log(np.maximum(learnt[around] / learnt[0], 1e-9))
            detail = f"half-life {np.interp(np.log(0.5), left, rests[around]) - rests[0]:.3g}"
        effect = float(learnt[2] / np.abs(areas[0]).max())
        return Outcome(effect > THRESHOLD, effect, detail, pd.DataFrame({"rest": rests, "response": learnt}))

    def _cues(self) -> tuple[str, str]:
        _ = self._learnt
        if self.second is None:
            raise UntestableError("no second stimulus was named or found")
        return self.stimulus, self.second

    def reversal(self) -> Outcome:
        a, b = self._cues()
        before = [*self._train([a], True, 1, every=2), *self._train([b], False, 2, every=2)]
        after = [
            *before,
            *self._train([a], False, 2 * TRIALS + 1, 2 * TRIALS, 2),
            *self._train([b], True, 2 * TRIALS + 2, 2 * TRIALS, 2),
        ]
        phases = {"before": (before, 2 * TRIALS + 2), "after": (after, 6 * TRIALS + 2)}
        responses, scale = self._respond(
            {
                f"{cue} {phase}": (training, cue, end)
                for phase, (training, end) in phases.items()
                for cue in (a, b)
            }
        )
        a_before, b_before, a_after, b_after = (self._learnt * each for each in responses.values())
        effect = min(a_before - b_before, b_after - a_after) / scale
        return Outcome(bool(effect > THRESHOLD), float(effect), "", _bars(responses))

    def overshadowing(self) -> Outcome:
        a, b = self._cues()
        return self._weaker(
            {
                "after AB+": (self._train([a, b], True), b, TRIALS + 2),
                "after B+": (self._train([b], True), b, TRIALS + 2),
            }
        )

    def blocking(self) -> Outcome:
        a, b = self._cues()
        compound = self._train([a, b], True, TRIALS + 1)
        end = 2 * TRIALS + 2
        return self._weaker(
            {"after A+, AB+": ([*self._train([a], True), *compound], b, end), "after AB+": (compound, b, end)}
        )
