"""A model at rest, with its own levels and time scales, ready to be trained and probed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from stentor.engine.rest import DECADES, RestlessError, rest_of, waste_of
from stentor.engine.simulator import OfNetwork, Simulator
from stentor.engine.trajectory import trajectories
from stentor.errors import StentorError
from stentor.support.arrays import Floats
from stentor.tasks.batch import flatten
from stentor.tasks.series import Doses, Series, Targets

TOLERANCE = 1e-8

_AFTER_PROBE = np.concatenate(([0.0], np.geomspace(1e-4, 0.1, 12)[:-1], np.linspace(0.1, 1, 19)))

Pulses: TypeAlias = Sequence[tuple[str, float]]
"""Species and times."""


class UntestableError(StentorError):
    """The message is the reason."""


class Timing(NamedTuple):
    """A boundary species is raised by its dose for as long as the gap. Any other gets a bolus."""

    doses: Mapping[str, float]
    period: float
    gap: float

    def scaled(self, dose: float = 1.0, time: float = 1.0) -> "Timing":
        return Timing(
            {name: dose * each for name, each in self.doses.items()}, time * self.period, time * self.gap
        )


class Probe(NamedTuple):
    training: Pulses
    species: str
    time: float


class Responses(NamedTuple):
    """Areas as probes × outputs, and for each output the size below which solver error could matter."""

    areas: Floats
    floor: Floats


@dataclass(frozen=True, eq=False)
class Subject:
    """`lead` is how long each experiment first waits, for a simulator that cannot start from a given state."""

    simulator: Simulator
    rest: dict[str, float]
    levels: dict[str, float]
    lead: float
    _scales: dict[tuple[str, float], float | None] = field(default_factory=dict)

    @classmethod
    def at_rest(cls, simulator: Simulator) -> Self:
        waste = waste_of(simulator)
        try:
            reached, wait = rest_of(simulator, waste)
        except RestlessError as error:
            raise UntestableError(str(error)) from None
        rest = {each.id: each.initial if each.id in waste else reached[each.id] for each in simulator.species}
        levels = {each.id: max(each.initial, rest[each.id]) for each in simulator.species}
        if isinstance(simulator, OfNetwork) and not wait:
            rested = tuple(replace(each, initial=rest[each.id]) for each in simulator.species)
            simulator = replace(simulator, network=replace(simulator.network, species=rested))
        return cls(simulator, rest, levels, wait)

    def usual_dose(self, species: str) -> float:
        """Three times the species' own level, or the model's median level if that is higher."""
        highest = max(self.levels.values())
        present = [level for level in self.levels.values() if level > 1e-6 * highest]
        return 3 * max(self.levels[species], float(np.median(present)) if present else 1.0)

    def time_scale(self, species: str, dose: float) -> float | None:
        """How long a dose takes to fall to 1/e. If it never does, how long the first thing that it moves takes."""
        if (species, dose) not in self._scales:
            self._scales[species, dose] = self._measure_scale(species, dose)
        return self._scales[species, dose]

    def _departures(self, species: str, dose: float) -> Iterator[tuple[Floats, Floats]]:
        ids = list(self.rest)
        rest = np.array(list(self.rest.values()))
        for horizon in DECADES[::3][1:]:
            times = horizon * np.geomspace(1e-4, 1, 161)
            series = self._series([(species, 0.0)], Timing({species: dose}, horizon, 2 * horizon))
            yield (
                times,
                trajectories(self.simulator.readings, ids, [series], self.lead + times)[0] - rest[:, None],
            )

    def _measure_scale(self, species: str, dose: float) -> float | None:
        own = list(self.rest).index(species)
        rise = None
        noise = 1e-5 * np.array([max(level, 1e-3 * dose) for level in self.levels.values()])
        for times, excess in self._departures(species, dose):
            if (cleared := excess[own] < dose * np.exp(-1)).any():
                return float(times[cleared.argmax()])
            size = np.abs(excess)
            # A species has answered once it has moved and then stopped growing.
            answered = (
                (size.max(axis=1) > noise)
                & (size[:, -1] < 1.3 * size[:, :-20].max(axis=1))
                & (np.arange(len(size)) != own)
            )
            if answered.any() and rise is None:
                rise = float(
                    times[
                        (size[answered] > 0.63 * size[answered].max(axis=1, keepdims=True)).argmax(axis=1)
                    ].min()
                )
            if rise is not None and times[-1] > 100 * rise:
                break
        return rise

    def _series(self, pulses: Pulses, timing: Timing, targets: Mapping[str, Targets] | None = None) -> Series:
        boundary = {each.id for each in self.simulator.species if each.boundary}
        boluses, levels = {}, {}
        for name in dict(pulses):
            times = self.lead + np.array([time for each, time in pulses if each == name])
            dose = timing.doses[name]
            if name in boundary:
                levels[name] = Doses(
                    np.r_[times, times + timing.gap], self.rest[name] + np.repeat([dose, 0.0], len(times))
                )
            else:
                boluses[name] = Doses(times, dose)
        return Series("", 0.0, boluses, levels, targets or {})

    def respond(self, probes: Sequence[Probe], timing: Timing, outputs: Sequence[str]) -> Responses:
        """Each output's area over one period after each probe, less that of a twin with no probe."""
        after = timing.period * _AFTER_PROBE
        series = []
        for training, species, time in probes:
            read = dict.fromkeys(outputs, Targets(self.lead + time + after))
            series += [
                self._series([*training, (species, time)], timing, read),
                self._series(training, timing, read),
            ]
        readings = self.simulator.readings(flatten(series)).reshape(len(probes), 2, len(outputs), len(after))
        level = np.abs(readings).max(axis=(0, 1, 3))
        floor = timing.period * 1000 * TOLERANCE * (level + 1e-3 * max(timing.doses.values()))
        return Responses(np.asarray(np.trapezoid(readings[:, 0] - readings[:, 1], after)), floor)
