"""Many series flattened into columns: the form that simulators read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from stentor.errors import StentorError, unknown
from stentor.support.arrays import Flags, Floats, Ints
from stentor.tasks.responses import WINDOW, Responses
from stentor.tasks.series import Series

MOST_SAMPLES = 50_000_000

RESTORE, START, SAMPLE, SAVE, RELEASE, HOLD, WASH_OUT, ADD, KICK, DRAW, GIVE = range(11)
"""What can happen to a network, in the order that applies when times are equal.

A `DRAW` takes up to its amount from one species, and the `GIVE` that is listed next adds that to another.
"""


class DoseColumns(NamedTuple):
    series: Ints
    port: Ints
    action: Ints
    time: Floats
    amount: Floats


class KickColumns(NamedTuple):
    series: Ints
    key: Ints
    time: Floats
    share: Floats


class SampleColumns(NamedTuple):
    series: Ints
    port: Ints
    time: Floats
    target: Floats
    weight: Floats
    ideal: Floats
    blind: Floats


@dataclass(frozen=True, eq=False)
class Batch:
    """`ports` are the species that are dosed or read; the columns refer to them by position.

    Samples stand in the order of the series, then of each one's targets. `protocol` gives each series'
    draw, or −1 where it is not random, and `part` the task that it comes from. A series with a probe stands
    twice, the second time as its twin. Times in the columns include each series' wait. Kicks spare `inputs`.
    `has_long_rests` tells solvers that implicit steps will pay. A series is the same as the one before it up to
    its time in `forks`, so a solver need not live that part again. `least_level` is the smallest that matters,
    where that is known.
    """

    series: tuple[Series, ...]
    ports: tuple[str, ...]
    doses: DoseColumns
    samples: SampleColumns
    protocol: Ints
    part: Ints
    inputs: tuple[str, ...]
    kicks: KickColumns
    responses: Responses
    has_long_rests: bool
    forks: Floats
    least_level: float | None = None

    @cached_property
    def written(self) -> tuple[Series, ...]:
        """The series as they were given, with no twins."""
        return tuple(compress(self.series, self.is_written))

    @cached_property
    def is_written(self) -> Flags:
        return ~np.isin(np.arange(len(self.series)), self.responses.series + 1)

    @cached_property
    def duration(self) -> float:
        """The time of the last reading, not counting any wait."""
        waits = np.array([each.wait for each in self.series])
        return float((self.samples.time - waits[self.samples.series]).max(initial=0))

    @cached_property
    def end(self) -> float:
        """The time of the last reading, with its wait."""
        return float(self.samples.time.max(initial=0))

    @cached_property
    def largest_dose(self) -> float:
        return float(self.doses.amount.max(initial=0))

    @cached_property
    def typical_level(self) -> float:
        return float(np.abs(self.samples.target).max(initial=0) or self.largest_dose or 1)

    def observed(self, readings: Floats) -> Floats:
        """What is to be compared with the targets, from readings for one network or for samples × variants."""
        return self.responses.scored(readings, self.samples.target)

    def only(self, part: int) -> tuple[Batch, Flags]:
        """One part as a batch of its own, and which samples are its."""
        if part not in self._parts:
            chosen = (self.part == part) & self.is_written
            series = list(compress(self.series, chosen))
            own = flatten(series, self.ports, self.protocol[chosen], inputs=self.inputs)
            self._parts[part] = own, self.part[self.samples.series] == part
        return self._parts[part]

    @cached_property
    def _parts(self) -> dict[int, tuple[Batch, Flags]]:
        return {}

    @cached_property
    def held(self) -> frozenset[str]:
        """The species that are only ever given as levels, which an evolved network has as boundary species."""
        left_free = {
            name
            for each in self.series
            for name in (*each.releases, *each.boluses.keys() - each.levels.keys())
        }
        return frozenset(name for each in self.series for name in each.levels) - left_free

    @cached_property
    def dosed(self) -> list[str]:
        return [self.ports[port] for port in np.unique(self.doses.port)]

    def denoised(self) -> Self:
        """With the ideal observer's outputs as the targets. Skill is the same on average, and far steadier."""
        return replace(self, samples=self.samples._replace(target=self.samples.ideal))

    def thinned(self, growth: float) -> Self:
        """Fewer samples that carry the same weight, for a cheaper error that is nearly the same.

        In a run of evenly spaced samples with one target, the gaps between those kept grow by `growth`,
        because fast changes follow the run's start. Each sample's weight goes to its kept neighbours.
        """
        if len(self.responses.series):
            return self
        samples = self.samples
        gap = np.diff(samples.time)
        continues = (np.diff(samples.series) == 0) & (np.diff(samples.port) == 0)
        continues &= np.diff(samples.target) == 0
        continues &= np.isclose(gap, np.median(gap) if len(gap) else 0)
        index = np.arange(len(samples.time))
        first = np.r_[True, ~continues]
        place = index - np.maximum.accumulate(np.where(first, index, 0))
        ladder = np.floor(np.log1p(place % 20) / np.log(growth) + 1e-9)
        kept = np.flatnonzero(first | np.r_[first[1:], True] | (np.diff(ladder, prepend=-1) != 0))
        between = np.interp(index, kept, np.arange(len(kept)))
        left = between.astype(int)
        weight: Floats = np.zeros(len(kept) + 1)
        weight += np.bincount(left, samples.weight * (1 - between + left), len(kept) + 1)
        weight += np.bincount(left + 1, samples.weight * (between - left), len(kept) + 1)
        fewer = SampleColumns(*(column[kept] for column in samples))  # type: ignore[arg-type]
        return replace(self, samples=fewer._replace(weight=weight[:-1]))


def _named(series: Series, with_outputs: bool) -> tuple[str, ...]:
    probe = series.probe
    dosed = (*series.boluses, *series.levels, *series.releases, *(probe.boluses if probe else ()))
    if not with_outputs:
        return dosed
    return (*series.start, *dosed, *series.targets, *([probe.output] if probe else []))


class _Rows:
    """Gathers the columns. Each row gives times, then values that are one for all the times or one for each."""

    def __init__(self, port: dict[str, int]) -> None:
        self.port = port
        self.series: list[Series] = []
        self.doses: list[tuple[ArrayLike, ...]] = []
        self.kicks: list[tuple[ArrayLike, ...]] = []
        self.samples: list[tuple[ArrayLike, ...]] = []
        self.probed: list[int] = []

    def add(self, each: Series, as_twin: bool = False) -> None:
        number = len(self.series)
        port = self.port
        wait = each.wait
        if not 0 <= wait < np.inf:
            raise StentorError(f"idle must be a finite number, zero or more; got {each.idle}")
        self.series.append(each)

        def later(times: ArrayLike) -> ArrayLike:
            return np.where(np.less(times, 0), times, np.add(times, wait)) if wait else times

        self.doses += [(0.0, number, port[name], START, level) for name, level in each.start.items()]
        for name, doses in each.boluses.items():
            self.doses.append((later(doses.times), number, port[name], ADD, doses.amounts))
            if len(each.washouts):
                self.doses.append((later(each.washouts), number, port[name], WASH_OUT, 0.0))
        for name, doses in each.levels.items():
            times = np.where(np.equal(doses.times, 0), 0.0, later(doses.times)) if wait else doses.times
            self.doses.append((times, number, port[name], HOLD, doses.amounts))
        for name, times in each.releases.items():
            if name not in each.levels:
                raise StentorError(f"{name} is released but never held; give it a level first")
            self.doses.append((later(times), number, port[name], RELEASE, 0.0))
        if kicks := each.kicks:
            keys = (kicks.seed + 7919 * np.arange(np.size(kicks.times))) % 2**31
            self.kicks.append((later(kicks.times), number, keys, kicks.share))
        for name, wanted in () if as_twin else each.targets.items():
            value = 0.0 if wanted.values is None else wanted.values
            ideal = value if wanted.ideal is None else wanted.ideal
            blind = np.nan if wanted.blind is None else wanted.blind
            self.samples.append(
                (later(wanted.times), number, port[name], value, wanted.weights, ideal, blind)
            )
        if probe := each.probe:
            # `Responses.of` fills in the first sample of the window, which stands for the response.
            weights = np.zeros(len(WINDOW))
            if not as_twin:
                self.probed.append(number)
                self.doses += [(later(probe.time), number, port[n], ADD, a) for n, a in probe.boluses.items()]
                weights[0] = 0.0 if probe.wanted is None else probe.weight
            times = later(probe.time + probe.window * WINDOW)
            self.samples.append((times, number, port[probe.output], 0.0, weights, 0.0, 0.0))


def flatten(
    series: Sequence[Series],
    ports: Sequence[str] | None = None,
    protocol: ArrayLike = -1,
    part: ArrayLike = 0,
    inputs: Sequence[str] | None = None,
) -> Batch:
    """Weights come out summing to 1, shared equally among the parts. By default, what is dosed is an input."""
    named = dict.fromkeys(name for each in series for name in _named(each, with_outputs=True))
    port = {name: index for index, name in enumerate(named if ports is None else ports)}
    if strangers := named.keys() - port.keys():
        raise unknown("input or output", min(strangers), port)
    if inputs is None:
        inputs = list(dict.fromkeys(name for each in series for name in _named(each, with_outputs=False)))
    rows = _Rows(port)
    for each in series:
        rows.add(each)
        if each.probe:
            rows.add(each, as_twin=True)
    time, *keys, amount = _columns(rows.doses, 5)
    doses = DoseColumns(*(key.astype(np.int32) for key in keys), time, amount)  # type: ignore[call-arg]
    time, owner, key, share = _columns(rows.kicks, 4)
    kicks = KickColumns(owner.astype(np.int32), key.astype(np.int32), time, share)
    time, owner, read, *values = _columns(rows.samples, 7)
    samples = SampleColumns(owner.astype(np.int32), read.astype(np.int32), time, *values)
    _require_sound(doses, kicks, samples)
    copies = [2 if each.probe else 1 for each in series]
    protocols, parts = (
        np.broadcast_to(np.asarray(column, int), len(series)).repeat(copies) for column in (protocol, part)
    )
    totals = np.bincount(parts[samples.series], samples.weight)
    samples = samples._replace(
        weight=samples.weight / np.where(totals > 0, totals, 1)[parts[samples.series]] / max(1, len(totals))
    )
    _fill_blind(samples, parts[samples.series] * len(port) + samples.port)
    responses = Responses.of(rows.series, rows.probed, samples.series)
    responses.fill(samples.target, samples.ideal, samples.blind, samples.weight, parts)
    forks = np.zeros(len(rows.series))
    forks[responses.series + 1] = [each.wait + each.probe.time for each in series if each.probe]
    return Batch(
        tuple(rows.series),
        tuple(port),
        doses,
        samples,
        protocols,
        parts,
        tuple(inputs),
        kicks,
        responses,
        any(each.wait for each in series),
        forks,
    )


def unscored_batch(
    ports: Sequence[str],
    doses: DoseColumns,
    read: tuple[Ints, Ints, Floats],
    forks: Floats,
    least_level: float,
) -> Batch:
    """For more series than could be written out one by one. `read` has each reading's series, port and time."""
    nothing = np.broadcast_to(0.0, len(read[0]))
    none, count = np.zeros(0, np.int32), len(forks)
    return Batch(
        (Series("", 0.0),) * count,
        tuple(ports),
        doses,
        SampleColumns(*read, nothing, nothing, nothing, nothing),
        np.full(count, -1),
        np.zeros(count, int),
        (),
        KickColumns(none, none, np.zeros(0), np.zeros(0)),
        Responses.of((), (), none),
        True,
        forks,
        least_level,
    )


def _columns(rows: Iterable[tuple[ArrayLike, ...]], width: int) -> Floats:
    sized = [(np.asarray(row[0]).size, row) for row in rows]
    total = sum(size for size, _ in sized)
    if total > MOST_SAMPLES:
        raise StentorError(f"that asks for {total:,} readings; the limit is {MOST_SAMPLES:,}")
    sizes = [size for size, _ in sized]
    columns = np.empty((width, total))
    for column, given in zip(columns, zip(*(row for _, row in sized), strict=True), strict=False):
        if set(map(type, given)) <= {int, float}:
            column[:] = np.repeat(given, sizes)
            continue
        at = 0
        for size, values in zip(sizes, given, strict=True):
            try:
                column[at : at + size] = values
            except ValueError, TypeError:
                raise StentorError(
                    f"a series with {size} times needs one number, or {size}, beside them"
                ) from None
            at += size
    return columns


def _require_sound(doses: DoseColumns, kicks: KickColumns, samples: SampleColumns) -> None:
    checked = {
        "time": np.r_[doses.time, kicks.time, samples.time],
        "dose": doses.amount,
        "kick": kicks.share,
        "weight": samples.weight,
    }
    for what, values in checked.items():
        sound: Flags = np.isfinite(values) & (values >= 0)
        if not sound.all():
            raise StentorError(f"every {what} must be a finite number, zero or more; got {values[~sound][0]}")
    if not np.isfinite(samples.target).all():
        raise StentorError("every target must be a finite number")


def _fill_blind(samples: SampleColumns, output: Ints) -> None:
    """The best constant for each output of each part."""
    missing = np.isnan(samples.blind)
    if missing.any():
        port = output[missing]
        weight = samples.weight[missing]
        totals = np.bincount(port, weight)
        constant = np.bincount(port, weight * samples.target[missing]) / np.where(totals > 0, totals, 1)
        samples.blind[missing] = constant[port]
