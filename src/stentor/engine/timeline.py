"""A batch as one list of things to do, sorted by time, for each clock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stentor.errors import StentorError
from stentor.support.arrays import Floats, Ints
from stentor.tasks.batch import ADD, DRAW, HOLD, KICK, RESTORE, SAMPLE, SAVE, Batch

LATEST = 1e27
"""The kernel takes times far beyond this to mean never."""


class Timeline(NamedTuple):
    """Track t is the entries `bounds[t]:bounds[t + 1]`. `clocks` tracks run at once, each in its own lane.

    An entry is an action, a port, its first lane, its number of lanes, and where a reading goes or a kick's key.
    """

    bounds: Ints
    times: Floats
    entries: Ints
    amounts: Floats
    holds: bool
    clocks: int = 1


class _Events(NamedTuple):
    series: Ints
    action: Ints
    port: Ints
    slot: Ints
    time: Floats
    amount: Floats


def _joined(*kinds: tuple[ArrayLike, ...]) -> _Events:
    columns = zip(*(np.broadcast_arrays(*kind) for kind in kinds), strict=True)
    return _Events(*map(np.concatenate, columns))


def _events(batch: Batch, per_sample: int, stops: Sequence[float] = ()) -> _Events:
    """At the `stops`, every series gets a dose of nothing."""
    doses, kicks, samples = batch.doses, batch.kicks, batch.samples
    slots = per_sample * np.arange(len(samples.time))
    return _joined(
        (doses.series, doses.action, doses.port, 0, doses.time, doses.amount),
        (kicks.series, KICK, 0, kicks.key, kicks.time, kicks.share),
        (samples.series, SAMPLE, samples.port, slots, samples.time, 0.0),
        (np.arange(len(batch.series)).repeat(len(stops)), ADD, 0, 0, np.tile(stops, len(batch.series)), 0.0),
    )


def series_in_lanes(batch: Batch, width: int, stops: Sequence[float] = ()) -> Timeline:
    """Each lane runs another series of one network, all on one clock. There is one reading for each sample."""
    events = _events(batch, 1, stops)
    count = len(batch.series)
    # Spare lanes copy the last series' doses, so that they cannot fail where no real series does.
    copied = (events.series == count - 1) & (events.action != SAMPLE)
    lanes = np.where(copied, 1 + -count % width, 1)
    return _sorted(events, events.series // width, -(-count // width), events.series % width, lanes)


def series_on_own_clocks(batch: Batch, width: int, stops: Sequence[float] = ()) -> Timeline:
    """Each lane runs another series of one network at its own pace."""
    return series_in_lanes(batch, 1, stops)._replace(clocks=min(width, len(batch.series)))


def families_on_own_clocks(batch: Batch, width: int, stops: Sequence[float] = ()) -> Timeline:
    """The same, but a series and those that fork from it are one track."""
    events = _with_shared_pasts(_events(batch, 1, stops), batch)
    series = events.series
    by_series = _sorted(events, series, len(batch.series), np.zeros_like(series), np.ones_like(series))
    bounds = by_series.bounds[np.append(batch.forks == 0, True)]
    return by_series._replace(bounds=bounds, clocks=min(width, len(bounds) - 1))


def variants_in_lanes(batch: Batch, width: int, stops: Sequence[float] = ()) -> Timeline:
    """Each lane runs the same series with other constants. There is a row of readings for each sample."""
    events = _with_shared_pasts(_events(batch, width, stops), batch)
    series = events.series
    return _sorted(events, series, len(batch.series), np.zeros_like(series), np.full_like(series, width))


def _with_shared_pasts(events: _Events, batch: Batch) -> _Events:
    """A series that forks takes up the state of the one before it, which saves living that life again."""
    forked = np.flatnonzero(batch.forks)
    if not len(forked):
        return events
    kept = events.time >= batch.forks[events.series]
    return _joined(
        tuple(column[kept] for column in events),
        (forked - 1, SAVE, 0, 0, batch.forks[forked], 0.0),
        (forked, RESTORE, 0, 0, batch.forks[forked], 0.0),
    )


def _sorted(events: _Events, group: Ints, groups: int, lane: Ints, lanes: Ints) -> Timeline:
    times = events.time
    reads = (events.action == SAMPLE) | (events.action == SAVE)
    last_reading = np.full(groups, -1.0)
    np.maximum.at(last_reading, group[reads], times[reads])
    if last_reading.max(initial=0) > LATEST:
        raise StentorError(f"that runs until time {last_reading.max():g}; the limit is {LATEST:g}")
    order = np.argsort(np.minimum(events.action, DRAW).astype(np.uint8), kind="stable")
    # Complex numbers sort by one part and then the other, which is quick where most are in order already.
    order = order[np.argsort((group + 1j * times)[order], kind="stable")]
    order = order[times[order] <= last_reading[group[order]]]
    entries = np.empty((len(order), 5), np.uint32)
    for place, column in enumerate((events.action, events.port, lane, lanes, events.slot)):
        entries[:, place] = column[order]
    bounds = np.searchsorted(group[order], np.arange(groups + 1))
    return Timeline(bounds, times[order], entries, events.amount[order], bool((events.action == HOLD).any()))
