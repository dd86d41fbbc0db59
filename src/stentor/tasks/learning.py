"""The five tasks of McGregor et al. 2012, each with its ideal Bayesian observer.

Times here count steps of 0.01. A bolus arrives as its step begins, and the output is read as a step ends.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from pydantic import Field

from stentor.support.arrays import Flags, Floats, Ints
from stentor.support.settings import Settings
from stentor.tasks.series import Doses, Protocol, Series, Targets
from stentor.tasks.task import Task

STEP = 0.01
GAP = 20
"""Steps from one bolus of a pair to the other, and the length of a response window."""

_WINDOW = np.arange(GAP)
_SHORTEST, _LONGEST, _LAST_START = 100, 300, 980


class Stimulation(Settings):
    """`tempo` stretches the time between events, but not the gap within a pair."""

    bolus: float = Field(3.0, gt=0, le=1000)
    tempo: float = Field(1.0, ge=0.45, le=100)

    def steps(self, usual: int) -> int:
        return round(usual * self.tempo)


@dataclass(frozen=True)
class Lifetime:
    """One environment. `belief` gives the ideal observer's posterior at the end of any steps."""

    associated: bool
    length: int
    stimuli: Ints
    controls: Ints
    scored: Ints
    belief: Callable[[Ints], Floats]


def _by_counting(known_at: Ints, paired: Flags, odds: float) -> Callable[[Ints], Floats]:
    """The posterior when each event multiplies or divides the odds of association by `odds`."""
    lead = np.concatenate(([0], np.cumsum(np.where(paired, 1, -1))))
    with np.errstate(over="ignore"):
        posterior = 1 / (1 + odds ** -lead.astype(float))
    return lambda steps: posterior[np.searchsorted(known_at, steps, side="right")]


def _clocked(flip: float, given: Stimulation, rng: np.random.Generator) -> list[Lifetime]:
    ticks = given.steps(50) + given.steps(100) * np.arange(10)
    stimuli = ticks[rng.random(10) < 0.5]
    flipped = rng.random(len(stimuli)) < flip
    odds = (1 - flip) / flip if flip else np.inf
    return [
        Lifetime(
            associated,
            given.steps(1000),
            stimuli,
            stimuli[paired] + GAP,
            stimuli,
            _by_counting(stimuli + GAP, paired, odds),
        )
        for associated, paired in ((True, ~flipped), (False, flipped))
    ]


def _non_clocked(given: Stimulation, rng: np.random.Generator) -> list[Lifetime]:
    shortest, longest, end = (given.steps(usual) for usual in (_SHORTEST, _LONGEST, _LAST_START))
    choices = longest - shortest + 1
    trains = np.cumsum(rng.integers(shortest, longest + 1, (2, 10)), axis=1)
    stimuli, independent = (train[train < end] for train in trains)

    def belief(controls: Ints, steps: Ints) -> Floats:
        departs = np.setxor1d(controls, stimuli + GAP, assume_unique=True)
        previous = np.concatenate(([0], controls))
        intervals = np.diff(previous)
        possible = (intervals >= shortest) & (intervals <= longest) & (controls < end)
        seen = np.searchsorted(controls, steps, side="right")
        just_these = np.concatenate(([1.0], np.cumprod(possible / choices)))[seen]
        no_more = np.clip((longest - (np.minimum(steps, end - 1) - previous[seen])) / choices, 0, 1)
        return np.where(steps < departs.min(initial=2**62), 1 / (1 + just_these * no_more), 0.0)

    return [
        Lifetime(associated, end + GAP, stimuli, controls, stimuli, partial(belief, controls))
        for associated, controls in ((True, stimuli + GAP), (False, independent))
    ]


def _ab_ba(given: Stimulation, rng: np.random.Generator) -> list[Lifetime]:
    pause, length = given.steps(50), given.steps(2000)
    starts = np.cumsum(rng.geometric(0.025 / given.tempo, 48) - 1 + pause) - pause
    starts = starts[starts < length - 2 * GAP]
    typical = rng.random(len(starts)) < 0.75
    lifetimes = []
    for associated, s_first in ((True, typical), (False, ~typical)):
        stimuli = starts + GAP * ~s_first
        controls = starts + GAP * s_first
        belief = _by_counting(starts, s_first, 3.0)
        lifetimes.append(
            Lifetime(associated, length, stimuli, controls, stimuli[starts >= length // 2], belief)
        )
    return lifetimes


def as_series(lifetime: Lifetime, bolus: float) -> Series:
    steps = (lifetime.scored[:, None] + _WINDOW).ravel()
    return Series(
        "associated" if lifetime.associated else "unassociated",
        lifetime.length * STEP,
        boluses={"S": Doses(lifetime.stimuli * STEP, bolus), "C": Doses(lifetime.controls * STEP, bolus)},
        targets={
            "O": Targets((steps + 1) * STEP, float(lifetime.associated), 1.0, lifetime.belief(steps), 0.5)
        },
    )


def _two_bit(given: Stimulation) -> Protocol:
    starts = given.steps(50) + given.steps(100) * np.arange(7)
    around_probe = np.arange(-10, GAP)
    read = (starts[[4, 6], None] + around_probe).ravel()
    in_window = np.tile(around_probe >= 0, 2).astype(float)
    arrivals = (starts[:, None] + [0, GAP]).ravel() * STEP
    series = []
    for typical, noise in product(("SC", "CC", "CS", "SS"), repeat=2):
        associated = typical == "SC"
        probe = "SC" if associated else "SS"
        order = np.array(list(noise + 3 * typical + probe + noise + probe))
        wanted = Targets(
            (read + 1) * STEP, in_window * associated, 3 if associated else 1, blind=in_window / 2
        )
        boluses = {name: Doses(arrivals[order == name], given.bolus) for name in "SC"}
        label = f"typical {typical}, noise {noise}"
        series.append(Series(label, given.steps(700) * STEP, boluses, targets={"O": wanted}))
    return series


class _World(NamedTuple):
    summary: str
    lifetimes: Callable[[Stimulation, np.random.Generator], list[Lifetime]]


WORLDS = {
    "clocked": _World("S comes on a clock; respond to it if C follows it", partial(_clocked, 0.0)),
    "noisy-clocked": _World("The same, but one event in ten misleads", partial(_clocked, 0.1)),
    "non-clocked": _World("C comes as often in both worlds; respond if it is paired with S", _non_clocked),
    "ab-ba": _World("Respond if S mostly comes before C, not after it", _ab_ba),
}
"""The tasks whose environments are random, so that a posterior exists at every step."""

FIVE = (*WORLDS, "two-bit")


class Observed(NamedTuple):
    """One of these tasks, whatever it has since been named."""

    name: str
    stimulation: Stimulation

    @property
    def world(self) -> str:
        """Its own, or the hardest where it has none."""
        return self.name if self.name in WORLDS else "ab-ba"

    def at_tempo(self, tempo: float) -> Task:
        return learning_task(self.name, self.stimulation.changed(tempo=tempo))


def _draw(name: str, given: Stimulation, rng: np.random.Generator) -> Protocol:
    return [as_series(lifetime, given.bolus) for lifetime in WORLDS[name].lifetimes(given, rng)]


def learning_task(name: str, given: Stimulation) -> Task:
    task = Task(
        name,
        inputs=("S", "C"),
        outputs=("O",),
        observed=Observed(name, given),
        general_checks=(),
        step=STEP,
        chemistry={"kind": "aggregate"},
        yardstick="0 is the best guess that ignores history, 1 is the ideal Bayesian observer",
    )
    if name == "all":
        parts = tuple(learning_task(part, given) for part in FIVE)
        return replace(
            task, parts=parts, pools_parts=True, summary="The five learning tasks at once, weighed equally"
        )
    if name == "two-bit":
        return replace(task, protocols=_two_bit(given), summary="Respond if the typical pair is S then C")
    return replace(task, protocols=partial(_draw, name, given), summary=WORLDS[name].summary)
