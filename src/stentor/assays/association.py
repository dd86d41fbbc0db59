"""The test of association, for one triple of species or for all of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from stentor.assays.subject import Probe, Pulses, Subject, Timing, UntestableError
from stentor.errors import SolverError
from stentor.support.arrays import Flags, Floats
from stentor.support.settings import Settings
from stentor.support.workers import Workers

THRESHOLD = 0.1
TRIALS = 10
ARMS = ("paired", "early", "late", "naive")

_NEIGHBOURS = ((0.5, 1.0), (2.0, 1.0), (1.0, 0.7), (1.0, 1.5))
"""Factors on the doses and on the timing."""


class Design(Settings):
    """What is not given comes from the model itself."""

    stimulus: str | None = None
    control: str | None = None
    output: str | None = None
    second: str | None = None
    dose: float | None = Field(None, gt=0)
    control_dose: float | None = Field(None, gt=0)
    period: float | None = Field(None, gt=0)
    gap: float | None = Field(None, gt=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.named)) < len(self.named):
            raise ValueError("the stimuli, the control and the output must be different species")
        if self.gap and self.period and self.gap >= self.period / 2:
            raise ValueError("the gap must be under half the period")
        return self

    @property
    def named(self) -> list[str]:
        return [name for name in (self.stimulus, self.control, self.output, self.second) if name is not None]

    def timing(self, subject: Subject, stimuli: Sequence[str], control: str | None) -> Timing:
        """The gap lets a stimulus half clear, and the period lets all inputs clear before the shifted trains come."""
        doses = {name: self.dose or subject.usual_dose(name) for name in stimuli}
        if control:
            doses[control] = self.control_dose or self.dose or subject.usual_dose(control)
        if self.period and self.gap:
            return Timing(doses, self.period, self.gap)
        scales = [scale for name, dose in doses.items() if (scale := subject.time_scale(name, dose))]
        if not scales and not self.period:
            raise UntestableError("no response: a dose changes nothing")
        period = self.period or 10 * max(*scales, self.gap or 0)
        return Timing(doses, period, self.gap or min(period / 5, 0.7 * scales[0] if scales else period))


def train(
    timing: Timing,
    cues: Sequence[str],
    control: str | None,
    first: float = 1,
    trials: int = TRIALS,
    shift: float = 0,
    every: int = 1,
) -> Pulses:
    """Trials from period `first` on. The control comes one gap after the cues, plus `shift` periods."""
    starts = timing.period * (first + every * np.arange(trials))
    controls = [(control, start + timing.gap + shift * timing.period) for start in starts] if control else []
    return [(cue, start) for cue in cues for start in starts] + controls


def probes(timing: Timing, stimulus: str, control: str, rest: float = 2) -> list[Probe]:
    """The four arms, each probed `rest` periods after its last stimulus."""
    trainings = [train(timing, [stimulus], control, shift=shift) for shift in (0, -0.5, 0.5)]
    return [Probe(training, stimulus, (TRIALS + rest) * timing.period) for training in (*trainings, [])]


class Association(NamedTuple):
    """For each output. The effect is how far the paired response lies outside the shifted ones, as a share of
    the largest.
    """

    areas: Floats
    effect: Floats
    responds: Flags
    holds: Flags


def association(
    subject: Subject, timing: Timing, stimulus: str, control: str, outputs: Sequence[str]
) -> Association:
    areas, floor = subject.respond(probes(timing, stimulus, control), timing, outputs)
    outside = areas[0] - np.clip(areas[0], areas[1:3].min(axis=0), areas[1:3].max(axis=0))
    largest = np.abs(areas).max(axis=0)
    effect = outside / np.maximum(largest, floor)
    return Association(
        areas, effect, largest > floor, (np.abs(effect) > THRESHOLD) & (np.abs(outside) > floor)
    )


class Screen(NamedTuple):
    """`hits` is ranked: confirmed ones first, then by their weakest effect among the neighbouring designs."""

    hits: pd.DataFrame
    tested: int
    failed: int


def candidates(subject: Subject, design: Design, role: str) -> list[str]:
    named = getattr(design, role)
    species = subject.simulator.species
    unfit = {each.id for each in species if each.boundary} if role == "output" else subject.simulator.assigned
    movable = [each.id for each in species if each.id not in unfit]
    return [named] if named is not None else [name for name in movable if name not in design.named]


def screen(subject: Subject, design: Design, workers: Workers) -> Screen:
    """One simulation serves every output, so the work grows with the number of pairs."""

    def test_pair(pair: tuple[str, str]) -> tuple[list[tuple[object, ...]], int, int]:
        outputs = [name for name in candidates(subject, design, "output") if name not in pair]
        if not outputs:
            return [], 0, 0
        try:
            timing = design.timing(subject, pair[:1], pair[1])
            paired = association(subject, timing, *pair, outputs)
            hit = [name for name, holds in zip(outputs, paired.holds, strict=True) if holds]
            nearby = [
                association(subject, timing.scaled(*factors), *pair, hit) for factors in _NEIGHBOURS if hit
            ]
        except UntestableError:
            return [], 0, 0
        except SolverError:
            return [], 0, len(outputs)
        rows: list[tuple[object, ...]] = []
        for place, (name, effect) in enumerate(zip(hit, paired.effect[paired.holds], strict=True)):
            effects = [float(each.effect[place] * np.sign(effect)) for each in nearby]
            agree = sum(each.holds[place] and same > 0 for each, same in zip(nearby, effects, strict=True))
            rows.append(
                (
                    *pair,
                    name,
                    float(effect),
                    min(abs(effect), *effects),
                    int(agree),
                    bool(agree >= len(_NEIGHBOURS) - 1),
                )
            )
        return rows, int(paired.responds.sum()), 0

    pairs = [
        (s, c)
        for s in candidates(subject, design, "stimulus")
        for c in candidates(subject, design, "control")
        if s != c
    ]
    results = workers.map(test_pair, pairs)
    columns = [
        "stimulus",
        "control",
        "output",
        "effect",
        "weakest_effect",
        "neighbours_agreeing",
        "confirmed",
    ]
    hits = pd.DataFrame([row for rows, _, _ in results for row in rows], columns=columns)
    # Outputs that mirror one another tie, and then one that rises is the more natural reading.
    keys = (hits.effect < 0, -hits.weakest_effect.astype(float).round(2), ~hits.confirmed.astype(bool))
    ranked = hits.iloc[np.lexsort(keys)].reset_index(drop=True)
    return Screen(ranked, sum(each[1] for each in results), sum(each[2] for each in results))
