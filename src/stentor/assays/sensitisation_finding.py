"""The search for both kinds of sensitisation."""

from dataclasses import replace

import pandas as pd

from stentor.assays.association import MOMENTS
from stentor.assays.experiments import Reading
from stentor.assays.finding import Finding, judged_in, repeated
from stentor.assays.outcome import NO_RESPONSE, Outcome, attempt, saying
from stentor.assays.ranges import Ranges
from stentor.assays.responses import Groups, arms_of, groups_respond
from stentor.assays.sensitisation import (
    BY_CONTROL,
    BY_REPETITION,
    DELAYS,
    growth_in,
    primed_groups,
    repeated_groups,
)
from stentor.assays.subject import CAREFUL
from stentor.assays.survey import Behaviour, Survey, survey
from stentor.assays.telling import outcome_of, range_in_words
from stentor.support.page import cell


def _outcome_at_best(found: Survey, groups: Groups) -> Outcome:
    subject, setup = judged_in(found), found.setup
    responses = groups_respond(
        subject, setup, groups, Reading([found.output], MOMENTS, CAREFUL), DELAYS[groups]
    )
    arms = arms_of(groups, setup["gap"][0], setup["trials"][0], DELAYS[groups])
    outcome = outcome_of(subject, setup, found.output, growth_in(subject, responses), arms, responses)
    outcome = replace(outcome, used=outcome.used | {"gap": None})
    later, first = responses.size[0, :, 0].tolist()
    if not found.holds:
        return saying(outcome, range_in_words(found))
    if not outcome.verdict:
        return repeated(found, outcome)
    fold = later / first if abs(first) > subject.least_response and later * first > 0 else None
    growth = f"the response goes from {cell(first)} to {cell(later)}" + (
        f", {cell(fold)}-fold" if fold else ""
    )
    return saying(outcome, growth, fold=fold)


def _one_kind(ranges: Ranges, behaviour: Behaviour, groups: Groups) -> tuple[Outcome, Survey | None]:
    found = attempt(survey, ranges, behaviour)
    return (found, None) if isinstance(found, Outcome) else (attempt(_outcome_at_best, found, groups), found)


def sensitisation_finding(ranges: Ranges, is_sparing: bool = False) -> Finding:
    """If it `is_sparing`, pairs are not screened for the second kind once the first is found.

    Its strength is the effect of the first kind that holds.
    """
    by_repetition, found = _one_kind(ranges, BY_REPETITION, repeated_groups)
    by_control = Outcome(None, detail="not tested, since the other kind holds")
    if not (is_sparing and by_repetition.verdict):
        by_control, among_pairs = _one_kind(ranges, BY_CONTROL, primed_groups)
        if not by_repetition.verdict:
            found = among_pairs or found
    kinds = {"to S repeated": by_repetition, "to S after C alone": by_control}
    holding = [kind for kind, each in kinds.items() if each.verdict]
    undecided = [each for each in kinds.values() if each.verdict is None]
    if len(undecided) == 1 and undecided[0].detail.startswith(NO_RESPONSE):
        undecided = []  # A response that never comes has not grown.
    if holding:
        either = replace(kinds[holding[0]], detail=" and ".join(holding), data=pd.DataFrame())
    elif not undecided:
        either = Outcome(False, detail="of neither kind", used=by_repetition.used or by_control.used)
    else:
        either, found = Outcome(None, detail=undecided[0].detail), None
    tests = {"sensitisation_by_repetition": by_repetition, "sensitisation_by_control": by_control}
    return Finding({"sensitisation": either} | tests, found, either.effect or 0.0)
