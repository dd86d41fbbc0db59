"""Many series flattened into columns: the form that simulators read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from stentor.arrays import Flags, Floats, Ints
from stentor.errors import StentorError, unknown
from stentor.tasks.series import Series

MOST_SAMPLES = 50_000_000

START, SAMPLE, HOLD, ADD = range(4)
"""What can happen to a species, in the order that applies when times are equal."""


class DoseColumns(NamedTuple):
    series: Ints
    port: Ints
    action: Ints
    time: Floats
    amount: Floats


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
    draw, or −1 where it is not random, and `part` the task that it comes from.
    """

    series: tuple[Series, ...]
    ports: tuple[str, ...]
    doses: DoseColumns
    samples: SampleColumns
    protocol: Ints
    part: Ints

    @cached_property
    def held(self) -> frozenset[str]:
        return frozenset(name for each in self.series for name in each.levels)

    def denoised(self) -> Self:
        """With the ideal observer's outputs as the targets. Skill is the same on average, and far steadier."""
        return replace(self, samples=self.samples._replace(target=self.samples.ideal))

    def thinned(self, growth: float) -> Self:
        """Fewer samples that carry the same weight, for a cheaper error that is nearly the same.

        In a run of evenly spaced samples with one target, the gaps between those kept grow by `growth`,
        because fast changes follow the run's start. Each sample's weight goes to its kept neighbours.
        """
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


def flatten(
    series: Sequence[Series],
    ports: Sequence[str] | None = None,
    protocol: ArrayLike = -1,
    part: ArrayLike = 0,
) -> Batch:
    """Weights come out summing to 1, shared equally among the parts."""
    named = dict.fromkeys(
        name for each in series for name in (*each.start, *each.boluses, *each.levels, *each.targets)
    )
    port = {name: index for index, name in enumerate(named if ports is None else ports)}
    for name in named.keys() - port.keys():
        raise unknown("input or output", name, port)
    dose_rows: list[tuple[ArrayLike, ...]] = []
    sample_rows: list[tuple[ArrayLike, ...]] = []
    for number, each in enumerate(series):
        dose_rows += [(0.0, number, port[name], START, level) for name, level in each.start.items()]
        for action, given in ((ADD, each.boluses), (HOLD, each.levels)):
            dose_rows += [(d.times, number, port[name], action, d.amounts) for name, d in given.items()]
        for name, wanted in each.targets.items():
            value = 0.0 if wanted.values is None else wanted.values
            ideal = value if wanted.ideal is None else wanted.ideal
            blind = np.nan if wanted.blind is None else wanted.blind
            sample_rows.append((wanted.times, number, port[name], value, wanted.weights, ideal, blind))
    time, *keys, amount = _columns(dose_rows, 5)
    doses = DoseColumns(*(key.astype(np.int32) for key in keys), time, amount)  # type: ignore[call-arg]
    time, owner, read, *values = _columns(sample_rows, 7)
    samples = SampleColumns(owner.astype(np.int32), read.astype(np.int32), time, *values)
    _require_sound(doses, samples)
    parts = np.broadcast_to(np.asarray(part, int), len(series))
    totals = np.bincount(parts[samples.series], samples.weight)
    if not totals.all():
        raise StentorError("nothing is scored: give at least one target with a weight above zero")
    samples = samples._replace(weight=samples.weight / totals[parts[samples.series]] / max(1, len(totals)))
    _fill_blind(samples)
    protocols = np.broadcast_to(np.asarray(protocol, int), len(series))
    return Batch(tuple(series), tuple(port), doses, samples, protocols, parts)


def _columns(rows: Iterable[tuple[ArrayLike, ...]], width: int) -> Floats:
    """Each row gives times first, then values that are either one for all the times or one for each."""
    sized = [(np.size(row[0]), row) for row in rows]
    total = sum(size for size, _ in sized)
    if total > MOST_SAMPLES:
        raise StentorError(f"that asks for {total:,} readings; the limit is {MOST_SAMPLES:,}")
    columns, at = np.empty((width, total)), 0
    for size, row in sized:
        try:
            for column, values in enumerate(row):
                columns[column, at : at + size] = values
        except (ValueError, TypeError):
            raise StentorError(
                f"a series with {size} times needs one number, or {size}, beside them"
            ) from None
        at += size
    return columns


def _require_sound(doses: DoseColumns, samples: SampleColumns) -> None:
    checked = {"time": np.r_[doses.time, samples.time], "dose": doses.amount, "weight": samples.weight}
    for what, values in checked.items():
        sound: Flags = np.isfinite(values) & (values >= 0)
        if not sound.all():
            raise StentorError(f"every {what} must be a finite number, zero or more; got {values[~sound][0]}")
    if not np.isfinite(samples.target).all():
        raise StentorError("every target must be a finite number")


def _fill_blind(samples: SampleColumns) -> None:
    missing = np.isnan(samples.blind)
    if missing.any():
        port, weight = samples.port[missing], samples.weight[missing]
        totals = np.bincount(port, weight)
        constant = np.bincount(port, weight * samples.target[missing]) / np.where(totals > 0, totals, 1)
        samples.blind[missing] = constant[port]
