"""Running many setups through the same lives. Their series are built as columns, never one by one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from stentor.assays import delivery
from stentor.assays.setups import Setup, Setups
from stentor.assays.subject import Subject
from stentor.support.arrays import Floats, Ints
from stentor.tasks.batch import ADD, DRAW, GIVE, HOLD, RELEASE, START, WASH_OUT, DoseColumns, unscored_batch

_READINGS_A_BATCH = 400_000
_SETUPS_A_BATCH = 256


class Life(NamedTuple):
    """When each role is pulsed, and when each window of readings opens, in periods.

    Up to `fork` it is the same as the life before it. It may `start` from other levels than the subject's.
    """

    pulses: Mapping[str, Floats]
    windows: Sequence[float] | Floats | Ints
    fork: float = 0.0
    start: Mapping[int, float] = {}


class Reading(NamedTuple):
    """What is read in each window, when, as shares of a period, and how closely. A held pulse's end is read too."""

    outputs: Sequence[int]
    moments: Floats
    tolerance: float

    def moments_at(self, width: float) -> Floats:
        return np.sort(np.append(self.moments, min(width, self.moments[-1])))


def moments(count: int) -> Floats:
    """From just before a pulse to just before the next, and closer at first, so that no flash is missed."""
    return np.concatenate(
        (
            [0.0],
            np.geomspace(1e-4, 0.03, count // 3 + 1)[:-1],
            np.geomspace(0.03, 1 - 1e-9, count - count // 3),
        )
    )


def _holding(onsets: Floats, width: float) -> tuple[Floats, Ints]:
    """The times at which the number of pulses in force changes, and that number. Pulses that overlap add up."""
    onsets = np.sort(onsets)
    edges = np.unique(np.concatenate((onsets, onsets + width)))
    return edges, np.searchsorted(onsets, edges, "right") - np.searchsorted(onsets + width, edges, "right")


def _dose_rows(subject: Subject, setups: Setups, lives: Sequence[Life]) -> Iterator[tuple[Any, ...]]:
    """Each row is the columns of some doses, as setups × pulses or what broadcasts to that."""
    first = len(lives) * np.arange(len(setups))[:, None]
    for number, life in enumerate(lives):
        if life.start:
            yield first + number, list(life.start), START, 0.0, list(life.start.values())
    for role in dict.fromkeys(role for life in lives for role in life.pulses):
        onsets = [np.asarray(life.pulses.get(role, ()), float) for life in lives]
        deliveries = [subject.deliveries[subject.names[place]] for place in setups[role]]
        kinds = np.array([each.kind for each in deliveries])
        for kind in np.unique(kinds):
            own = setups[kinds == kind, None]
            port, dose = own[role], own[f"{role}_dose"]
            is_held = kind in (delivery.HOLD, delivery.CLAMP)
            edges = [_holding(each, setups["width"][0]) if is_held else (each, each) for each in onsets]
            when, counts = map(np.concatenate, zip(*edges, strict=True))
            series = first[kinds == kind] + np.repeat(np.arange(len(lives)), [len(each[0]) for each in edges])
            times = subject.start.lead + own["period"] * when
            if kind == delivery.BOLUS:
                yield series, port, ADD, times, dose
            elif kind == delivery.LOAN:
                yield series, port, ADD, times, dose
                yield series, port, DRAW, subject.start.lead + own["period"] * (when + own["width"]), dose
            elif kind == delivery.MOVE:
                ports = np.stack((subject.donors[port], port), axis=-1)
                yield series[..., None], ports, [DRAW, GIVE], times[..., None], dose[..., None]
            else:
                on, usual = counts > 0, subject.levels[port]
                yield series[:, on], port, HOLD, times[:, on], usual + counts[on] * dose
                yield series[:, ~on], port, RELEASE, times[:, ~on], 0.0
                # Nothing else would bring a boundary species back.
                returns = (kind == delivery.HOLD) | subject.is_inert[port[:, 0]]
                yield series[returns][:, ~on], port[returns], WASH_OUT, times[returns][:, ~on], usual[returns]


class _Block(NamedTuple):
    """Setups that differ only in their species, doses and period, by their places in the whole array."""

    places: Ints
    lives: Sequence[Life]
    moments: Floats


def _run(subject: Subject, setups: Setups, blocks: Sequence[_Block], reading: Reading) -> list[Floats]:
    rows, reads, forks, shapes = [], [], [], []
    lead, count = subject.start.lead, 0
    for places, lives, within in blocks:
        own = setups[places].repeat(subject.runs)
        for series, *others in _dose_rows(subject, own, lives):
            rows.append([each.ravel() for each in np.broadcast_arrays(count + series, *others)])
        periods = own["period"][:, None]
        opening = periods[..., None] * np.array([life.windows for life in lives], float)
        times = lead + opening[..., None] + periods[..., None, None] * within
        series = count + np.arange(len(own) * len(lives), dtype=np.int32).reshape(len(own), -1, 1, 1, 1)
        columns = np.broadcast_arrays(series, np.array(reading.outputs, np.int32), times[..., None])
        reads.append([each.ravel() for each in columns])
        branching = periods * np.array([life.fork for life in lives])
        forks.append(np.where(branching > 0, lead + branching, 0.0).ravel())
        shapes.append((len(places), subject.runs, *columns[0].shape[1:]))
        count += series.size
    doses = DoseColumns(*map(np.concatenate, zip(*rows, strict=True)))
    series, ports, times = map(np.concatenate, zip(*reads, strict=True))
    batch = unscored_batch(
        subject.names, doses, (series, ports, times), np.concatenate(forks), subject.least_level
    )
    readings = subject.simulator(reading.tolerance).readings(batch)
    pieces = np.split(readings, np.cumsum([np.prod(shape) for shape in shapes])[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


def _batches(
    subject: Subject, setups: Setups, lives_of: Callable[[Setup], Sequence[Life]], reading: Reading
) -> list[list[_Block]]:
    """Like setups stand together, since lanes that run side by side take as long as their slowest."""
    shape = [setups[name] for name in ("gap", "width", "trials", "rest")]
    if subject.start.cycle:
        shape.append(setups["period"])
    order = np.lexsort(
        (setups["S"], setups["S_dose"] / subject.scales[setups["S"]], setups["period"], *shape)
    )
    ends = np.flatnonzero(np.diff(np.array(shape)[:, order]).any(axis=0)) + 1
    batches: list[list[_Block]] = [[]]
    filled = 0
    for places in np.split(order, ends):
        lives = lives_of(setups[places[0]])
        within = reading.moments_at(setups["width"][places[0]])
        each = subject.runs * len(lives) * len(lives[0].windows) * len(within) * len(reading.outputs)
        room = int(np.clip(_READINGS_A_BATCH // each, max(1, 16 // subject.runs), _SETUPS_A_BATCH))
        while len(places):
            if filled >= room:
                batches.append([])
                filled = 0
            taken, places = np.split(places, [room - filled])
            batches[-1].append(_Block(taken, lives, within))
            filled += len(taken)
    return batches


def experiments(
    subject: Subject,
    setups: Setups,
    lives_of: Callable[[Setup], Sequence[Life]],
    reading: Reading,
    digest: Callable[[Floats, Floats], Sequence[Floats]],
) -> list[Floats]:
    """`digest` is given the readings, as setups × runs × lives × windows × moments × outputs, and the moments.

    What it gives is put together for all the setups. Where the solver fails, a reading is not a number.
    """

    def run(blocks: list[_Block]) -> list[Sequence[Floats]]:
        with np.errstate(all="ignore"):
            pairs = zip(_run(subject, setups, blocks, reading), blocks, strict=True)
            return [digest(readings, block.moments) for readings, block in pairs]

    batches = _batches(subject, setups, lives_of, reading)
    digests = [each for batch in subject.evaluator.map(run, batches) for each in batch]
    places = np.argsort(np.concatenate([block.places for batch in batches for block in batch]))
    return [np.concatenate(parts)[places] for parts in zip(*digests, strict=True)]
