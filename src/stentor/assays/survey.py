"""Searching species and protocols for one behaviour. Effort goes to those that a first glance finds promising."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from stentor.assays.design import Design
from stentor.assays.outcome import UntestableError
from stentor.assays.ranges import Ranges
from stentor.assays.responses import Evidence
from stentor.assays.setups import ROLES, Setups, changed
from stentor.assays.subject import Subject
from stentor.support.arrays import Flags, Floats, Ints

MOST_PAIRS = 10_000
_FEW_CHOICES = 4
"""Up to so many choices of species are tested over the whole range, with no glance."""
_SETUPS_A_CHOICE = 3
_LEAST_PROMISE = 0.003
_MOST_CONFIRMED = 48
_STEPS_OF_EFFECT = 20
_WHERE_IT_COUNTS = "solver failure at the most promising protocol"

type Test = Callable[[Subject, Setups, Sequence[int]], Evidence]


class Behaviour(NamedTuple):
    """`glance` is a cheap test whose effect grows with that of `test`, which the most `promising` setups then get.

    A hit may need its neighbours to agree.
    """

    roles: str
    trials: int
    test: Test
    glance: Test
    glance_trials: int
    promising: int
    needs_neighbours: bool = False
    has_gap: bool = False


class Screen(NamedTuple):
    """`hits` is ranked: confirmed ones first, then by their weakest effect among the neighbouring protocols.
    One is undecided if the only neighbours that do not agree could not be solved.

    `tested` counts the choices of species whose output responds, and `failed` those that the solver could never run.
    """

    hits: pd.DataFrame
    tested: int
    failed: int


@dataclass(frozen=True, eq=False)
class Survey:
    """`setup` is an array of the best one alone. It and `output` are of the best hit, or else the nearest miss.

    `tried` has the protocols that were solved, and `unsolved` counts the others.
    """

    ranges: Ranges
    behaviour: Behaviour
    screen: Screen
    setup: Setups
    output: int
    tried: Setups
    unsolved: int
    is_a_screen: bool

    @property
    def holds(self) -> bool:
        return bool(self.screen.hits.confirmed.any())

    @property
    def strength(self) -> float:
        return float(self.screen.hits.weakest_effect.iloc[0]) if self.holds else 0.0

    @property
    def whole_range(self) -> Setups:
        """For the best species."""
        roles = self.behaviour.roles
        return self.ranges.grid(
            roles, np.array([[self.setup[role][0] for role in roles]]), self.setup["trials"][0]
        )


def _choices(ranges: Ranges, roles: str) -> Ints:
    """Rows of species, one for each role, that can all reach some output."""
    subject = ranges.subject
    candidates = [ranges.candidates(role) for role in roles]
    if np.prod([len(each) for each in candidates]) > MOST_PAIRS:
        raise UntestableError(
            f"a screen takes at most {MOST_PAIRS:,} pairs; name the stimulus or the control"
        )
    rows = np.array([each for each in product(*candidates) if len(set(each)) == len(each)], int)
    rows = rows.reshape(-1, len(roles))
    reaches = subject.evokes[:, subject.outputs]
    # A control that is named and cannot reach the output is still tested, and then it plainly teaches nothing.
    needed = [place for place, role in enumerate(roles) if role == "S" or not subject.design.name_of(role)]
    return rows[reaches[rows[:, needed]].all(axis=1).any(axis=1)]


def _allowed(subject: Subject, setups: Setups, roles: str, outputs: Sequence[int]) -> Flags:
    """Setups × outputs: what a pulse itself changes is never its output."""
    allowed = subject.reaches[setups["S"]][:, outputs]
    for role in roles:
        allowed = allowed & (setups[role][:, None] != outputs)
        if subject.design.output is None:
            allowed &= subject.donors[setups[role]][:, None] != outputs
    return allowed


def _leading(groups: Ints, scores: Floats, each: int, in_all: int) -> Ints:
    """The places of the highest scores. Every group's best comes before any group's second."""
    order = np.argsort(-scores, kind="stable")
    rank = pd.Series(groups[order]).groupby(groups[order]).cumcount().to_numpy()
    order = order[np.argsort(rank, kind="stable")]
    return order[np.sort(rank) < each][:in_all]


def _choice_numbers(setups: Setups) -> Ints:
    return setups["S"].astype(np.int64) * 2**16 + setups["C"]


def _counts(setups: Setups, evidence: Evidence, allowed: Flags) -> tuple[int, int]:
    choices = _choice_numbers(setups)
    responds, is_solved, wanted = (
        pd.DataFrame(flags).groupby(choices).any().to_numpy()
        for flags in (evidence.responds & allowed, _solved(evidence, allowed), allowed)
    )
    return int(responds.sum()), int((wanted & ~is_solved).sum())


def _solved(evidence: Evidence, allowed: Flags) -> Flags:
    """Setups × outputs."""
    return np.isfinite(evidence.effect) & allowed


def _scores(evidence: Evidence, allowed: Flags) -> Floats:
    return np.where(evidence.responds & _solved(evidence, allowed), evidence.effect, -np.inf)


def _hits(ranges: Ranges, behaviour: Behaviour, setups: Setups, scores: Floats, holds: Flags) -> pd.DataFrame:
    """The best protocol for each choice of species and output at which the behaviour holds."""
    subject = ranges.subject
    rows, columns = np.nonzero(holds)
    effects, outputs = scores[rows, columns], np.array(subject.outputs)[columns]
    triples = _choice_numbers(setups[rows]) * 2**16 + outputs
    weakest, needed = effects.copy(), 0
    agreeing = unsolved = np.zeros(len(rows), int)
    if behaviour.needs_neighbours and len(rows) and (needed := len(ranges.neighbours(setups[:1]))):
        tried = np.unique(rows[_leading(triples, effects, _MOST_CONFIRMED, _MOST_CONFIRMED)])
        read = np.unique(outputs)
        near = behaviour.test(subject, np.concatenate(ranges.neighbours(setups[tried])), read.tolist())
        kept = np.isin(rows, tried)
        rows, effects, outputs, triples = rows[kept], effects[kept], outputs[kept], triples[kept]
        places = np.searchsorted(tried, rows), np.searchsorted(read, outputs)
        agreeing = near.holds.reshape(needed, len(tried), -1).sum(axis=0)[places]
        unsolved = np.isnan(near.effect).reshape(needed, len(tried), -1).sum(axis=0)[places]
        weakest = np.minimum(
            effects, np.nan_to_num(near.effect).reshape(needed, len(tried), -1).min(axis=0)[places]
        )
    names = np.array(subject.names, object)
    own = setups[rows]
    hits = pd.DataFrame(
        {
            **{ROLES[role]: names[own[role]] for role in behaviour.roles},
            "output": names[outputs],
            "effect": effects,
            "weakest_effect": weakest,
            "neighbours_agreeing": agreeing,
            "confirmed": agreeing == needed,
            "undecided": (unsolved > 0) & (agreeing + unsolved == needed),
            "dose": own["S_dose"],
            "period": own["period"],
        },
        index=rows,
    )
    # Among near ties, the natural reading is an output that starts low, and the telling protocol a mild one.
    strength = own["S_dose"] / subject.scales[own["S"]]
    ties = (own["period"], strength, np.abs(subject.levels[outputs]))
    grade = np.floor(_STEPS_OF_EFFECT * np.minimum(weakest, 0.999))
    order = np.lexsort((*ties, -grade, ~hits.undecided, ~hits.confirmed))
    return hits.iloc[order[np.sort(np.unique(triples[order], return_index=True)[1])]]


def _most_promising(setups: Setups, promise: Floats, most: int) -> Ints:
    chosen = _leading(_choice_numbers(setups), promise, _SETUPS_A_CHOICE, len(setups))
    chosen = chosen[promise[chosen] >= min(_LEAST_PROMISE, float(promise.max()))]
    return chosen[np.argsort(-promise[chosen], kind="stable")][:most]


def _why_nothing_responds(design: Design, is_solved: Flags, failed: int) -> str:
    if failed or not is_solved.all():
        return "solver failure at some protocols, and no response at the others"
    return f"no response: {design.output or 'the model'} does not answer {design.stimulus or 'any stimulus'}"


def _require_only_extremes_unsolved(
    subject: Subject, behaviour: Behaviour, grid: Setups, is_solved: Flags
) -> None:
    """A no may leave out large doses that we chose ourselves, unless a short training points to one of them."""
    unsolved = grid[~is_solved]
    if subject.design.dose or (unsolved["S_dose"] <= subject.scales[unsolved["S"]]).any():
        raise UntestableError("solver failure at an ordinary dose")
    glance = behaviour.glance(subject, changed(grid, trials=behaviour.glance_trials), subject.outputs)
    promise = _scores(glance, _allowed(subject, grid, behaviour.roles, subject.outputs)).max(axis=1)
    if promise.max() >= _LEAST_PROMISE and not is_solved[promise.argmax()]:
        raise UntestableError(_WHERE_IT_COUNTS)


def survey(ranges: Ranges, behaviour: Behaviour) -> Survey:
    subject, roles = ranges.subject, behaviour.roles
    design, outputs = subject.design, subject.outputs
    choices = _choices(ranges, roles)
    if not len(choices):
        inputs = "stimulus" if len(roles) == 1 else "two stimuli"
        raise UntestableError(
            f"no response: no {inputs} can be given that can reach {design.output or 'an output'}"
        )
    trials = design.trials or behaviour.trials
    is_glanced = len(choices) > _FEW_CHOICES
    setups = ranges.grid(roles, choices, behaviour.glance_trials if is_glanced else trials, is_glanced)
    if not behaviour.has_gap:
        setups = np.unique(changed(setups, gap=0.0))
    evidence = (behaviour.glance if is_glanced else behaviour.test)(subject, setups, outputs)
    allowed = _allowed(subject, setups, roles, outputs)
    tested, failed = _counts(setups, evidence, allowed)
    is_solved = np.isfinite(evidence.effect).any(axis=1)
    if failed and not _solved(evidence, allowed).any():
        raise UntestableError("solver failure at every dose")
    if not tested:
        raise UntestableError(_why_nothing_responds(design, is_solved, failed))
    grid, promise = setups, None
    if is_glanced:
        promise = _scores(evidence, allowed).max(axis=1)
        chosen = _most_promising(setups, promise, behaviour.promising // (4 if subject.is_costly else 1))
        setups = changed(grid[chosen], trials=trials)
        evidence = behaviour.test(subject, setups, outputs)
        allowed = _allowed(subject, setups, roles, outputs)
        is_solved[chosen] = _solved(evidence, allowed).any(axis=1)
    scores = _scores(evidence, allowed)
    hits = _hits(ranges, behaviour, setups, scores, evidence.holds & allowed)
    if not (hits.confirmed.any() or is_solved.all()):
        if promise is None:
            _require_only_extremes_unsolved(subject, behaviour, grid, is_solved)
        elif not is_solved[promise.argmax()]:
            raise UntestableError(_WHERE_IT_COUNTS)
    if len(hits):
        best, output = hits.index[0], subject.names.index(hits.output.iloc[0])
    else:
        best, column = np.unravel_index(scores.argmax(), scores.shape)
        output = outputs[column]
    is_a_screen = None in (design.output, *map(design.name_of, roles))
    screen = Screen(hits.reset_index(drop=True), tested, failed)
    tried, unsolved = grid[is_solved], int((~is_solved).sum())
    return Survey(ranges, behaviour, screen, setups[best : best + 1], output, tried, unsolved, is_a_screen)
