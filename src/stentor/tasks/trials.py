"""Conditioning in an experimenter's words: trials make phases, groups live through phases, and a probe ends each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from stentor.errors import StentorError
from stentor.support.arrays import Floats, Ints
from stentor.tasks.series import Doses, Probe, Protocol, Series, Targets

MOST_TRIALS = 10_000

type Trial = Mapping[str, float | Sequence[float]]
"""When each stimulus comes, counted from the trial's start. An empty one is a rest."""

type Spread = float | tuple[float, float]
"""A value, or a range from which each use draws its own."""

_READINGS = np.array([0.25, 0.5, 0.95])
"""When the output is read in a scored trial, as shares of the window."""


@dataclass(frozen=True)
class Phase:
    """`count` of each of the trials, in a random order. `output` is what each of them should bring, if anything."""

    trials: Trial | Sequence[Trial] = field(default_factory=dict)
    count: int = 1
    output: float | Sequence[float] | None = None

    @property
    def kinds(self) -> Sequence[Trial]:
        return [self.trials] if isinstance(self.trials, Mapping) else self.trials

    def lived(self, rng: np.random.Generator) -> Iterator[tuple[Trial, float]]:
        """Each trial with its wanted output, which is not a number where none is."""
        outputs = np.atleast_1d(np.nan if self.output is None else self.output)
        if len(outputs) not in (1, len(self.kinds)):
            raise StentorError(f"give one output, or one for each of the {len(self.kinds)} trials")
        for kind in rng.permutation(self.count * len(self.kinds)) % len(self.kinds):
            yield self.kinds[kind], float(outputs[kind % len(outputs)])


@dataclass(frozen=True)
class Group:
    """`probe` names the stimuli given after the phases, and `response` what they should elicit: a value or a range."""

    name: str
    phases: Sequence[Phase] = ()
    probe: str | Sequence[str] = ()
    response: float | tuple[float, float] | None = None
    repeat: int = 1


def _drawn(spread: Spread, chances: Floats) -> Floats:
    low, high = np.broadcast_to(np.asarray(spread, float), 2)
    return low + (high - low) * chances


@dataclass(frozen=True)
class Schedule:
    """The timing that all groups share.

    A trial starts one `period` after the last, and the probe one `delay` (by default two periods) after the
    last trial. A response is read within `window`. If `quiet`, the output should be 0 between trials.
    """

    output: str
    dose: Spread | Mapping[str, Spread]
    period: Spread
    window: float
    delay: float | None = None
    quiet: bool = True
    measure: Literal["peak", "mean"] = "peak"
    idle: float = 0.0
    from_rest: bool = False

    def protocol(self, groups: Sequence[Group], rng: np.random.Generator) -> Protocol:
        """One series for each group. Their nth trials share their random timing and doses."""
        if not 0 < self.window <= np.min(self.period):
            raise StentorError("a schedule's window must be above zero, and no longer than its period")
        lives = [self._life(group, rng) for group in groups]
        outputs = [output for life in lives for _, output in life if not np.isnan(output)]
        stimuli = sorted(
            {name for life in lives for trial, _ in life for name in trial}.union(*map(_probes, groups))
        )
        chances = rng.random((1 + len(stimuli), 1 + max(map(len, lives))))
        periods = _drawn(self.period, chances[0])
        doses = {
            name: _drawn(self._dose_of(name), own) for name, own in zip(stimuli, chances[1:], strict=True)
        }
        blind = float(np.mean(outputs)) if outputs else 0.0
        return [self._series(*pair, periods, doses, blind) for pair in zip(groups, lives, strict=True)]

    def _dose_of(self, name: str) -> Spread:
        if isinstance(self.dose, Mapping) and name not in self.dose:
            raise StentorError(f"the schedule gives no dose for '{name}'; add one")
        return self.dose[name] if isinstance(self.dose, Mapping) else self.dose

    def _life(self, group: Group, rng: np.random.Generator) -> list[tuple[Trial, float]]:
        counts = [phase.count * len(phase.kinds) for phase in group.phases]
        if min(counts, default=0) < 0 or not 0 <= group.repeat * max(1, sum(counts)) <= MOST_TRIALS:
            raise StentorError(f"group '{group.name}' must have from 0 to {MOST_TRIALS:,} trials")
        return [each for _ in range(group.repeat) for phase in group.phases for each in phase.lived(rng)]

    def _series(
        self,
        group: Group,
        life: list[tuple[Trial, float]],
        periods: Floats,
        doses: dict[str, Floats],
        blind: float,
    ) -> Series:
        starts = np.cumsum(periods[: len(life) + 1])
        given: dict[str, list[tuple[float, float]]] = {}
        ends = starts[:-1].copy()
        for number, (trial, _) in enumerate(life):
            for name, offsets in trial.items():
                for offset in np.atleast_1d(offsets):
                    given.setdefault(name, []).append((starts[number] + offset, doses[name][number]))
                    ends[number] = max(ends[number], starts[number] + offset)
        probe = None
        if group.probe:
            if life:
                starts[-1] = starts[-2] + (2 * np.mean(self.period) if self.delay is None else self.delay)
            boluses = {name: float(doses[name][-1]) for name in _probes(group)}
            probe = Probe(
                float(starts[-1]), boluses, self.output, self.window, group.response, 1.0, self.measure
            )
        elif group.response is not None:
            raise StentorError(f"group '{group.name}' wants a response and has no probe; add one")
        if (ends >= starts[1:]).any():
            raise StentorError(
                f"a trial of group '{group.name}' runs into what follows; lengthen the period or delay"
            )
        outputs = np.array([output for _, output in life])
        lengths = [phase.count * len(phase.kinds) for phase in group.phases] * group.repeat
        phases = np.repeat(np.arange(len(lengths)), lengths) if lengths else np.zeros(0, int)
        return Series(
            group.name,
            float(starts[-1] + max(np.mean(self.period), self.window)),
            {name: Doses(*np.transpose(pairs)) for name, pairs in given.items()},
            targets=self._targets(starts, ends, outputs, phases, blind),
            idle=self.idle,
            from_rest=self.from_rest,
            probe=probe,
        )

    def _targets(
        self, starts: Floats, ends: Floats, outputs: Floats, phases: Ints, blind: float
    ) -> dict[str, Targets]:
        """A group's scored trials together weigh as much as a probe, and so do its quiet readings."""
        scored, kinds = ~np.isnan(outputs), []
        if scored.any():
            times = (starts[:-1][scored, None] + self.window * _READINGS).ravel()
            kinds.append(
                np.broadcast_arrays(
                    times, outputs[scored].repeat(3), 1 / len(times), blind, phases[scored].repeat(3)
                )
            )
        if self.quiet:
            half_way = (np.maximum(ends + self.window, starts[:-1]) + starts[1:]) / 2
            times = np.r_[starts, half_way[half_way < starts[1:]]]
            kinds.append(np.broadcast_arrays(times, 0.0, 1 / len(times), 0.0, -1))
        if not kinds:
            return {}
        times, values, weights, guesses, numbers = np.hstack(kinds)
        return {self.output: Targets(times, values, weights, blind=guesses, phases=numbers.astype(int))}


def _probes(group: Group) -> Sequence[str]:
    return [group.probe] if isinstance(group.probe, str) else group.probe
