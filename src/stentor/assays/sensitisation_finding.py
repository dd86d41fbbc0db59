"""The search for both kinds of sensitisation."""

from dataclasses import replace

import pandas as pd

from stentor.assays.association import (
    MOMENTS,
)
from stentor.assays.experiments import Reading
from stentor.assays.finding import Finding, observed_in, repeated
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
from stentor.assays.survey import Behaviour, survey
from stentor.assays.telling import outcome_of, range_in_words
from stentor.support.page import cell


def _sensitisation(ranges: Ranges, behaviour: Behaviour, groups: Groups) -> Outcome:
    found = survey(ranges, behaviour)
    subject, setup = observed_in(found), found.setup
    responses = groups_respond(
        subject, setup, groups, Reading([found.output], MOMENTS, CAREFUL), DELAYS[groups]
    )
    arms = arms_of(groups, setup["gap"][0], setup["trials"][0], DELAYS[groups])
    outcome = outcome_of(subject, setup, found.output, growth_in(subject, responses), arms, responses)
    later, first = responses.size[0, :, 0].tolist()
    if not found.holds:
        return saying(outcome, range_in_words(found))
    if not outcome.verdict:
        return repeated(found, outcome)
    fold = later / first if abs(first) > subject.least_response else None
    growth = f"the response goes from {cell(first)} to {cell(later)}" + (
        f", {cell(fold)}-fold" if fold else ""
    )
    return saying(outcome, growth, fold=fold)


def sensitisation_finding(ranges: Ranges, is_sparing: bool = False) -> Finding:
    """If it `is_sparing`, pairs are not screened for the second kind once the first is found."""
    by_repetition = attempt(_sensitisation, ranges, BY_REPETITION, repeated_groups)
    if is_sparing and by_repetition.verdict:
        primed = Outcome(None, detail="not tested, since the other kind holds")
    else:
        primed = attempt(_sensitisation, ranges, BY_CONTROL, primed_groups)
    kinds = {"to S repeated": by_repetition, "to S after C alone": primed}
    holding = [kind for kind, each in kinds.items() if each.verdict]
    undecided = [each for each in kinds.values() if each.verdict is None]
    if len(undecided) == 1 and undecided[0].detail.startswith(NO_RESPONSE):
        undecided = []  # A response that never comes has not grown.
    if holding:
        either = replace(kinds[holding[0]], detail=" and ".join(holding), data=pd.DataFrame())
    elif not undecided:
        either = Outcome(False, detail="of neither kind", used=by_repetition.used or primed.used)
    else:
        either = Outcome(None, detail=undecided[0].detail)
    return Finding(
        {
            "sensitisation": either,
            "sensitisation_by_repetition": by_repetition,
            "sensitisation_by_control": primed,
        }
    )
