"""The search for an association, and what is then asked of it."""

from dataclasses import replace

import numpy as np

from stentor.assays import conditioning
from stentor.assays.association import (
    ASSOCIATION,
    MOMENTS,
    association_in,
    deciding_groups,
    paired_responses,
    shown_groups,
    suppression_in,
)
from stentor.assays.experiments import Reading
from stentor.assays.finding import (
    Finding,
    judged_in,
    observed_in,
    region_of,
    remembering,
    repeated,
    spread_over,
)
from stentor.assays.mechanism import memory_of
from stentor.assays.motifs import find_motifs
from stentor.assays.outcome import NO_RESPONSE, UNFINISHED, Outcome, UntestableError, attempt, saying
from stentor.assays.ranges import Ranges
from stentor.assays.responses import Evidence, arms_of, exceeding, groups_respond
from stentor.assays.setups import Setups, changed, described, second_as_first
from stentor.assays.subject import CAREFUL, Subject
from stentor.assays.survey import Survey, survey
from stentor.assays.telling import outcome_of, range_in_words
from stentor.model.network import Network
from stentor.support.page import cell


def association_at(subject: Subject, setup: Setups, output: int) -> Outcome:
    arms = arms_of(shown_groups, setup["gap"][0], setup["trials"][0])
    responses = groups_respond(subject, setup, shown_groups, Reading([output], MOMENTS, CAREFUL))
    naive = float(responses.size[0, 5, 0])
    responses = responses.facing(np.sign(responses.size[:, 0]))
    outcome = outcome_of(
        subject, setup, output, association_in(subject, responses.of(slice(5))), arms, responses
    )
    paired, *controls, _, _, to_control = responses.size[0, :, 0].tolist()
    strongest = max(controls, key=lambda each: np.sign(paired) * each)
    said = [f"paired {cell(paired)}, strongest control {cell(strongest)}, naive {cell(naive)}"]
    is_pavlovian = bool(outcome.verdict) and abs(naive) < 0.25 * abs(paired) and to_control / paired > 0.25
    if is_pavlovian:
        said.append(
            "C evokes the output and a naive S hardly does, which is conditioning in Pavlov's full sense"
        )
    is_acquired = (
        bool(outcome.verdict) and exceeding(subject, responses.of([0, 5]), np.sign(paired)).verdict()
    )
    if outcome.verdict and is_acquired is False:
        said.append("it does not exceed the naive response, so pairing only spares what the controls lose")
    return saying(outcome, *said, pavlovian=is_pavlovian, acquired=is_acquired)


def _with_second_cue(found: Survey) -> Setups:
    """The one that is named, or else the species that the same control best teaches to evoke the same output."""
    ranges, setup = found.ranges, found.setup
    subject = ranges.subject
    others = [
        each for each in ranges.candidates("B") if each not in (setup["S"][0], setup["C"][0], found.output)
    ]
    if not subject.design.second:
        others = [each for each in others if subject.reaches[each, found.output]]
    if not others:
        return setup
    setups = ranges.with_second(setup, others, setup["S_dose"] / subject.scales[setup["S"]])
    evidence = ASSOCIATION.test(subject, second_as_first(setups), [found.output])
    effects = np.where(evidence.holds[:, 0], evidence.effect[:, 0], -np.inf)
    return setups[[effects.argmax()]] if subject.design.second or evidence.holds.any() else setup


def _suppression(subject: Subject, setups: Setups, output: int, evidence: Evidence) -> Outcome:
    best = [int(np.lexsort((-np.nan_to_num(evidence.effect[:, 0], nan=-np.inf), ~evidence.holds[:, 0]))[0])]
    responses = paired_responses(subject, setups[best], [output])
    arms = arms_of(deciding_groups, setups["gap"][best[0]], setups["trials"][0])
    outcome = outcome_of(subject, setups[best], output, suppression_in(subject, responses), arms, responses)
    return saying(
        outcome,
        f"it holds at {evidence.holds.sum()} of {len(setups)} protocols with the association's species",
    )


def _conditioning(
    subject: Subject, setup: Setups, others: Setups, output: int, direction: float
) -> dict[str, Outcome]:
    others = changed(others, B=setup["B"], B_dose=setup["B_dose"] * (others["S_dose"] / setup["S_dose"]))
    others = others[others != setup]
    best, *rest = (
        conditioning.Conditioning(subject, each, output, direction) for each in (setup, *others[:, None])
    )
    return {name: conditioning.at_any_of(name, best, rest) for name in conditioning.TESTS}


def _has_one_input(subject: Subject) -> bool:
    """Whether a screen's outputs are each reached by one species at most, and some by one."""
    causes = subject.evokes[np.isin(subject.names, list(subject.deliveries))][:, subject.outputs].sum(axis=0)
    return subject.design.control is None and causes.max(initial=0) == 1


def _surveyed(ranges: Ranges) -> Survey:
    """Two species' own levels may say little of the doses that they get, so named ones are also tried alike."""
    found = survey(ranges, ASSOCIATION)
    are_alike = np.allclose(found.setup["S_dose"], found.setup["C_dose"], rtol=0.3, atol=0)
    if found.holds or found.is_a_screen or are_alike or ranges.subject.design.dose_of("C"):
        return found
    try:
        alike = survey(replace(ranges, doses_are_equal=True), ASSOCIATION)
    except UntestableError as error:
        if str(error).startswith(NO_RESPONSE):
            return found
        raise
    return alike if alike.holds or alike.screen.hits.undecided.any() else found


def _unconfirmed(found: Survey, nearest: Outcome) -> Outcome:
    """A failure of the solver is never a no."""
    hits = found.screen.hits
    if hits.undecided.any():
        return Outcome(None, detail="solver failure beside a protocol at which it passes", used=nearest.used)
    if nearest.verdict:
        nearest = replace(nearest, verdict=False)
    narrow = "it passes only at isolated protocols, and not at their neighbours" if len(hits) else ""
    return saying(nearest, narrow, range_in_words(found), "at the nearest miss")


def association_verdict(ranges: Ranges) -> Finding:
    unasked = dict.fromkeys(conditioning.TESTS, Outcome(None, detail="there is no association to test"))
    if _has_one_input(ranges.subject):
        outcome = Outcome(
            False, detail="no output can be reached by pulses of two species, so pairing can change nothing"
        )
        return Finding({"association": outcome, "suppression": outcome} | unasked)
    found = _surveyed(ranges)
    outcome = repeated(found, association_at(judged_in(found), found.setup, found.output))
    suppression = UNFINISHED
    if outcome.verdict and found.holds:
        unasked = dict.fromkeys(unasked, UNFINISHED)
    if not found.holds:
        outcome = _unconfirmed(found, outcome)
        if found.is_a_screen:
            suppression = Outcome(
                None, detail="this is tested for named species, or for those of an association"
            )
    return Finding(
        {"association": outcome, "suppression": suppression} | unasked,
        found,
        found.strength if outcome.verdict else 0.0,
    )


def association_in_depth(finding: Finding) -> Finding:
    """Adds the map, suppression and, for an association, its kin and its mechanism."""
    if (found := finding.survey) is None or finding.tests["suppression"] is not UNFINISHED:
        return finding
    subject, observed, output = found.ranges.subject, observed_in(found), found.output
    setups = found.whole_range
    responses = paired_responses(subject, setups, [output])
    evidence = association_in(subject, responses)
    suppression = attempt(_suppression, observed, setups, output, suppression_in(subject, responses))
    finding = replace(
        finding, tests=finding.tests | {"suppression": suppression}, region=region_of(setups, evidence)
    )
    if not (outcome := finding.outcome).verdict:
        return finding
    direction = float(np.sign(outcome.data.response[0]))
    setup = _with_second_cue(found)
    paired, *controls = arms_of(deciding_groups, setup["gap"][0], setup["trials"][0])
    memory = memory_of(subject, setup, output, [paired, controls[1]])
    outcome = remembering(replace(outcome, used=described(subject, setup[0], output)), memory)
    if isinstance(model := subject.start.model, Network):
        roles = (outcome.used[role] for role in ("stimulus", "control", "output"))
        outcome = saying(outcome, motifs=sorted({each.name for each in find_motifs(model, *roles)}))
    # Stochastic runs cost too much to repeat all over the region.
    is_alike = evidence.holds[:, 0] & (direction * responses.size[:, 0, 0] > 0) & (observed is subject)
    kin = _conditioning(observed, setup, spread_over(setups[is_alike]), output, direction)
    return replace(finding, tests=finding.tests | kin | {"association": outcome}, memory=memory)
