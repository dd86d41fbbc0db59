"""A batch as one list of things to do, sorted by time, for each group of lanes."""

from typing import NamedTuple

import numpy as np

from stentor.arrays import Floats, Ints
from stentor.tasks.batch import SAMPLE, Batch


class Timeline(NamedTuple):
    """Group g runs the entries `bounds[g]:bounds[g + 1]`.

    An entry is an action, a port, its first lane, its number of lanes, and where a reading goes.
    """

    bounds: Ints
    times: Floats
    entries: Ints
    amounts: Floats


def series_in_lanes(batch: Batch, width: int) -> Timeline:
    """Each lane runs another series of one network. There is one reading for each sample."""
    series = np.concatenate((batch.doses.series, batch.samples.series))
    lanes = np.ones_like(series)
    # Spare lanes copy the last series' doses, so that they cannot fail where no real series does.
    lanes[: len(batch.doses.series)][batch.doses.series == len(batch.series) - 1] += (
        -len(batch.series) % width
    )
    return _sorted(batch, series // width, -(-len(batch.series) // width), series % width, lanes, 1)


def variants_in_lanes(batch: Batch, width: int) -> Timeline:
    """Each lane runs the same series with other constants. There is a row of readings for each sample."""
    series = np.concatenate((batch.doses.series, batch.samples.series))
    return _sorted(
        batch, series, len(batch.series), np.zeros_like(series), np.full_like(series, width), width
    )


def _sorted(batch: Batch, group: Ints, groups: int, lane: Ints, lanes: Ints, per_sample: int) -> Timeline:
    doses, samples = batch.doses, batch.samples
    count = len(samples.time)
    times = np.concatenate((doses.time, samples.time))
    action = np.concatenate((doses.action, np.full(count, SAMPLE)))
    slot = np.concatenate((np.zeros(len(doses.time), int), per_sample * np.arange(count)))
    entries = np.stack((action, np.concatenate((doses.port, samples.port)), lane, lanes, slot), 1).astype(
        np.uint32
    )
    last_reading = np.full(groups, -1.0)
    np.maximum.at(last_reading, group[len(doses.time) :], samples.time)
    order = np.lexsort((action, times, group))
    order = order[times[order] <= last_reading[group[order]]]
    amounts = np.concatenate((doses.amount, np.zeros(count)))
    return Timeline(
        np.searchsorted(group[order], np.arange(groups + 1)), times[order], entries[order], amounts[order]
    )
