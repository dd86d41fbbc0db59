"""One experiment on one network: what goes in, when, and what should come out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from stentor.support.arrays import Floats

DURATIONS_TO_REST = 100


@dataclass(frozen=True)
class Doses:
    """One amount for all the times, or one for each."""

    times: ArrayLike
    amounts: ArrayLike


@dataclass(frozen=True)
class Targets:
    """What a species should read at these times. A reading comes before a dose at the same time.

    `ideal` and `blind` are the outputs of the best observer with and without memory. They default to
    the target itself and to the best constant. `phases` numbers the phase of each reading in a scored trial,
    and is −1 for the others.
    """

    times: ArrayLike
    values: ArrayLike | None = None
    weights: ArrayLike = 1.0
    ideal: ArrayLike | None = None
    blind: ArrayLike | None = None
    phases: ArrayLike | None = None

    @property
    def shown(self) -> bool:
        """False for bare readings, which an objective judges in its own way."""
        return self.values is not None


@dataclass(frozen=True)
class Kicks:
    """Pushes each level but the inputs' up or down, by `share` of itself plus a tenth of the typical level.

    The network then takes the nearest state with the same conserved totals and no negative level. `seed` and
    a species' id decide its direction.
    """

    times: ArrayLike
    share: float
    seed: int = 0


@dataclass(frozen=True)
class Probe:
    """Boluses at one time, and the response that they elicit: the output, less that of a twin with no probe.

    The response is the peak of that difference within `window`, or its mean. `wanted` is a value, or the
    lowest and highest of a range.
    """

    time: float
    boluses: Mapping[str, float]
    output: str
    window: float
    wanted: float | tuple[float, float] | None = None
    weight: float = 1.0
    measure: Literal["peak", "mean"] = "peak"


@dataclass(frozen=True)
class Series:
    """Boluses add to what is there. A species with `levels` is held at each from its time on, until the next or
    until one of its times in `releases`. Before that, and after, it reacts like any other.

    `start` overrides the network's initial concentrations. The network is first left alone for `idle`, and
    with `from_rest` for a hundred durations more; times count from the end of that wait, and levels that are
    given for time 0 hold throughout it. At each time in `washouts`, what is left of the boluses is removed.
    """

    condition: str
    duration: float
    boluses: Mapping[str, Doses] = field(default_factory=dict)
    levels: Mapping[str, Doses] = field(default_factory=dict)
    targets: Mapping[str, Targets] = field(default_factory=dict)
    start: Mapping[str, float] = field(default_factory=dict)
    idle: float = 0.0
    from_rest: bool = False
    kicks: Kicks | None = None
    probe: Probe | None = None
    washouts: Sequence[float] = ()
    releases: Mapping[str, ArrayLike] = field(default_factory=dict)

    @property
    def wait(self) -> float:
        return self.idle + (DURATIONS_TO_REST * self.duration if self.from_rest else 0.0)


type Protocol = Sequence[Series]
"""One series for each condition, drawn together so that they match."""

type Source = Protocol | Callable[[np.random.Generator], Protocol]
"""One fixed protocol, or a function that draws one."""


def draw_from(source: Source, rng: np.random.Generator) -> Protocol:
    return source(rng) if callable(source) else source


def columns_of(doses: Doses) -> tuple[Floats, Floats]:
    """The times, and an amount for each."""
    times = np.atleast_1d(np.asarray(doses.times, float))
    return times, np.broadcast_to(np.asarray(doses.amounts, float), times.shape)


def probed_plainly(series: Series) -> Series:
    """With its probe as ordinary boluses, and so with no twin."""
    if series.probe is None:
        return series
    boluses = dict(series.boluses)
    for name, amount in series.probe.boluses.items():
        times, amounts = columns_of(boluses.get(name, Doses([], [])))
        boluses[name] = Doses(np.append(times, series.probe.time), np.append(amounts, amount))
    return replace(series, boluses=boluses, probe=None)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """A draw that is as likely to fall in one decade as in another."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
