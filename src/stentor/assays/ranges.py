"""The species that may be stimuli, and the doses, periods and gaps that are tried with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from stentor.assays.delivery import MOVE, NO_WAY
from stentor.assays.design import Design
from stentor.assays.outcome import UntestableError
from stentor.assays.setups import Setups, at_another_period, at_other_doses, blank_setups, changed
from stentor.assays.subject import Subject
from stentor.assays.time_scales import TimeScales, with_time_scales
from stentor.support.arrays import Floats, Ints

DOSES, FEW_DOSES = np.geomspace(0.1, 100, 7), np.geomspace(0.1, 100, 7)[1::2]
"""As multiples of a species' scale."""
GAPS, FEW_GAPS = np.array([0.0, 0.02, 0.06, 0.2]), np.array([0.06])
WIDTH = 0.1
"""These are shares of the period."""
_CYCLES = np.array([1.37, 4.37])
"""An oscillator's periods, in cycles. They are no simple ratio, so that pulses fall on all its phases."""
_MOST_PERIODS, _FEW_PERIODS = 12, 4
_CLEARINGS = {1: 5, 2: 10}
"""The shortest period with one stimulus and with two, which may come half a period apart, in times to clear."""


def _can_be_pulsed(subject: Subject, name: str) -> bool:
    kind, donor = subject.deliveries.get(name, (NO_WAY, ""))
    return kind != NO_WAY and (kind != MOVE or subject.start.sizes[donor] > subject.least_response)


def _room_for_pulses(design: Design) -> float:
    """The shortest period that holds the gap and the width that the user gave."""
    return max(2.5 * (design.gap or 0), 2 * (design.width or 0))


def _settled_periods(subject: Subject) -> list[float]:
    """The user's period or an oscillator's, shortest first. Any other model has none."""
    design, cycle = subject.design, subject.start.cycle
    if design.period or not cycle:
        return [design.period] if design.period else []
    more_cycles = max(0.0, np.ceil(_room_for_pulses(design) / cycle - _CYCLES[0]))
    return list(cycle * (_CYCLES + more_cycles))


@dataclass(frozen=True, eq=False)
class Ranges:
    """`scales` has every species that can be pulsed and can reach an output.

    Each stimulus is dosed by its own level or, if `doses_are_equal`, all by the lowest of theirs.
    """

    subject: Subject
    scales: dict[int, TimeScales]
    doses_are_equal: bool = False

    @classmethod
    def of(cls, subject: Subject) -> Self:
        named = subject.design.named
        stimuli = [
            place
            for place, name in enumerate(subject.names)
            if name != subject.design.output and _can_be_pulsed(subject, name)
            if name in named or subject.reaches[place, subject.outputs].any()
        ]
        return cls(*with_time_scales(subject, stimuli, min(_settled_periods(subject), default=None)))

    def candidates(self, role: str) -> list[int]:
        subject, design = self.subject, self.subject.design
        if (name := design.name_of(role)) is None:
            return [place for place in self.scales if subject.names[place] not in design.named]
        if not _can_be_pulsed(subject, name):
            raise UntestableError(
                f"{name} is in a conserved pool that has no other free form to make it from, so doses would pile "
                "up; to give them all the same, choose a delivery"
            )
        if subject.names.index(name) not in self.scales:
            raise UntestableError(f"solver failure: the model cannot be solved after a pulse of {name}")
        return [subject.names.index(name)]

    @cached_property
    def _table(self) -> Floats:
        """Variables × time scales. A stimulus that moves nothing by itself takes those of the whole model."""
        table = np.full((len(self.subject.names), 3), np.nan)
        for place, each in self.scales.items():
            table[place] = each
        is_silent = np.isnan(table).all(axis=1)
        table[is_silent, 1:] = np.fmin.reduce(table.ravel()), np.fmax.reduce(table.ravel())
        return table

    def _periods(self, species: Ints, most: int, per_decade: int) -> list[Floats]:
        """For each row of species: long enough for boluses to clear, and up to past the slowest answer."""
        subject, design = self.subject, self.subject.design
        if settled := _settled_periods(subject):
            return [np.array(settled)] * len(species)
        own = self._table[species]
        clearing, last = np.fmax.reduce(own[..., 0], axis=1), np.fmax.reduce(own[..., 2], axis=1)
        unbound = np.fmin(3 * np.fmin.reduce(own[..., 1], axis=1), last / 30)
        shortest = np.where(np.isnan(clearing), unbound, _CLEARINGS[species.shape[1]] * clearing)
        shortest = np.maximum(shortest, _room_for_pulses(design))
        if np.isfinite(longest := subject.start.longest_period):
            shortest = np.fmin(shortest, longest / 10)
        if np.isnan(shortest).any():
            raise UntestableError("no response: a dose changes nothing that takes any time")
        decades = np.log10(np.fmax(10.0, np.minimum(3 * last, longest) / shortest))
        counts = np.minimum(most, np.round(per_decade * decades) + 1).astype(int)
        return [
            low * np.logspace(0, span, count)
            for low, span, count in zip(shortest, decades, counts, strict=True)
        ]

    def grid(self, roles: str, species: Ints, trials: int, is_coarse: bool = False) -> Setups:
        """Every dose, period and gap for each row of species."""
        subject, design = self.subject, self.subject.design
        periods = self._periods(species, *((_FEW_PERIODS, 1) if is_coarse else (_MOST_PERIODS, 2)))
        are_doses_given = all(design.dose_of(role) for role in roles)
        doses = [1.0] if are_doses_given else FEW_DOSES if is_coarse else DOSES
        gaps = [0.0] if design.gap is not None or "C" not in roles else FEW_GAPS if is_coarse else GAPS
        factor, gap = np.array(list(product(doses, gaps))).T
        owner = np.repeat(np.arange(len(species)), [len(each) * len(gap) for each in periods])
        period = np.concatenate(periods).repeat(len(gap))
        factor, gap = np.resize(factor, len(owner)), np.resize(gap, len(owner))
        setups = changed(
            blank_setups(len(owner)),
            period=period,
            gap=design.gap / period if design.gap and "C" in roles else gap,
            width=design.width / period if design.width else WIDTH,
            trials=trials,
        )
        levels = subject.scales[species[owner]]
        for role, places, own in zip(roles, species[owner].T, levels.T, strict=True):
            level = levels.min(axis=1) if self.doses_are_equal else own
            setups[role] = places
            setups[f"{role}_dose"] = design.dose_of(role) or factor * level
        return setups

    def neighbours(self, setups: Setups) -> list[Setups]:
        """At half and twice the doses, and at 0.7 and 1.5 times the timing, as far as those were not given.

        A screen makes so many tests that its hits must stand all four.
        """
        design, near = self.subject.design, []
        if None in (design.stimulus, design.control, design.output):
            design = Design()
        if free := "".join(role for role in "SC" if not design.dose_of(role)):
            near += [at_other_doses(setups, factor, free) for factor in (0.5, 2.0)]
        if not design.period:
            kept = tuple(name for name in ("gap", "width") if getattr(design, name))
            stretched = [at_another_period(setups, factor, kept) for factor in (0.7, 1.5)]
            near += [changed(each, gap=np.minimum(each["gap"], 0.45)) for each in stretched]
        return near

    def with_second(self, setup: Setups, places: Sequence[int], factors: Floats) -> Setups:
        """One setup with each of these species as B, at each multiple of its scale."""
        second, factor = np.array(list(product(places, factors))).T
        second = second.astype(int)
        design = self.subject.design
        is_the_control = self.subject.names[second[0]] == design.control
        doses = design.dose_of("C" if is_the_control else "B") or factor * self.subject.scales[second]
        return np.unique(changed(setup.repeat(len(second)), B=second, B_dose=doses))
