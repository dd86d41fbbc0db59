"""Each behaviour's part of an assay: its survey, and then the tests that follow from what that finds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stentor.assays import conditioning, habituation, hallmarks, second_stimulus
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
from stentor.assays.mechanism import holders_in, memory_of
from stentor.assays.motifs import find_motifs
from stentor.assays.outcome import NO_RESPONSE, Outcome, attempt
from stentor.assays.ranges import Ranges
from stentor.assays.responses import Evidence, Groups, arms_of, groups_respond
from stentor.assays.sensitisation import (
    BY_CONTROL,
    BY_REPETITION,
    DELAYS,
    growth_in,
    primed_groups,
    repeated_groups,
)
from stentor.assays.setups import Setups, changed, described
from stentor.assays.subject import CAREFUL, Subject
from stentor.assays.survey import Behaviour, Survey, survey
from stentor.assays.telling import outcome_of, range_in_words, told, with_bands
from stentor.model.network import Network
from stentor.support.page import cell

HALLMARKS = (
    "decrement",
    "recovery",
    *hallmarks.HALLMARKS[:4],
    *second_stimulus.HALLMARKS,
    hallmarks.HALLMARKS[4],
)
"""In the order of Rankin et al. 2009."""

_PROFILED_SETUPS = 9


@dataclass(frozen=True, eq=False)
class Finding:
    """The first of `tests` is the behaviour's own. `strength` is what a null model must match, and 0 for a no.

    `region` has the verdict at each protocol, and `memory` what each species carries.
    """

    tests: dict[str, Outcome]
    survey: Survey | None = None
    strength: float = 0.0
    region: pd.DataFrame | None = None
    memory: pd.DataFrame | None = None

    @property
    def outcome(self) -> Outcome:
        return next(iter(self.tests.values()))


def _saying(outcome: Outcome, *details: str, **figures: object) -> Outcome:
    detail = "; ".join(filter(None, (*details, outcome.detail)))
    return replace(outcome, detail=detail, figures=outcome.figures | figures)


def _observed(survey: Survey) -> Subject:
    """A survey is always deterministic. What it finds is then tested with the noise that the user asks for."""
    subject = survey.ranges.subject
    return subject.with_noise() if subject.design.molecules else subject


def _region(setups: Setups, evidence: Evidence) -> pd.DataFrame:
    holds, effect = evidence.holds[:, 0], evidence.effect[:, 0]
    verdict = np.where(holds, "yes", np.where(np.isnan(effect), "solver failure", "no"))
    columns = {"dose": setups["S_dose"], "period": setups["period"], "gap_share": setups["gap"]}
    return pd.DataFrame(columns | {"effect": effect, "verdict": verdict})


def _remembering(outcome: Outcome, memory: pd.DataFrame | Outcome | None) -> Outcome:
    if not isinstance(memory, pd.DataFrame):
        return outcome
    return replace(outcome, figures=outcome.figures | {"memory": holders_in(memory)})


def association_at(subject: Subject, setup: Setups, output: int) -> Outcome:
    arms = arms_of(shown_groups, setup["gap"][0], setup["trials"][0])
    responses = groups_respond(subject, setup, shown_groups, Reading([output], MOMENTS, CAREFUL))
    outcome = outcome_of(
        subject, setup, output, association_in(subject, responses.of(slice(5))), arms, responses
    )
    paired, *controls, naive, _, to_control = responses.size[0, :, 0].tolist()
    strongest = max(controls, key=lambda each: np.sign(paired) * each)
    said = [f"paired {cell(paired)}, strongest control {cell(strongest)}, naive {cell(naive)}"]
    is_pavlovian = bool(outcome.verdict) and abs(naive) < 0.25 * abs(paired) and to_control / paired > 0.25
    if is_pavlovian:
        said.append(
            "C evokes the output and a naive S hardly does, which is conditioning in Pavlov's full sense"
        )
    return _saying(outcome, *said, pavlovian=is_pavlovian)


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
    as_cues = changed(setups, S=setups["B"], S_dose=setups["B_dose"])
    evidence = ASSOCIATION.test(subject, as_cues, [found.output])
    effects = np.where(evidence.holds[:, 0], evidence.effect[:, 0], -np.inf)
    return setups[[effects.argmax()]] if subject.design.second or evidence.holds.any() else setup


def _suppression(subject: Subject, setups: Setups, output: int, evidence: Evidence) -> Outcome:
    best = [int(np.lexsort((-np.nan_to_num(evidence.effect[:, 0], nan=-np.inf), ~evidence.holds[:, 0]))[0])]
    responses = paired_responses(subject, setups[best], [output])
    arms = arms_of(deciding_groups, setups["gap"][best[0]], setups["trials"][0])
    outcome = outcome_of(subject, setups[best], output, suppression_in(subject, responses), arms, responses)
    return _saying(
        outcome,
        f"it holds at {evidence.holds.sum()} of {len(setups)} protocols with the association's species",
    )


def association_finding(ranges: Ranges, is_brief: bool = False) -> Finding:
    """A brief one has only the verdict and its strength."""
    found = survey(ranges, ASSOCIATION)
    if is_brief:
        return Finding({"association": Outcome(found.holds)}, found, found.strength)
    subject, observed, output = ranges.subject, _observed(found), found.output
    outcome = association_at(observed, found.setup, output)
    tests = dict.fromkeys(conditioning.TESTS, Outcome(None, detail="there is no association to test"))
    if not found.holds:
        narrow = (
            "it passes only at isolated protocols, and not at their neighbours"
            if len(found.screen.hits)
            else ""
        )
        outcome = replace(outcome, verdict=False) if outcome.verdict or observed is subject else outcome
        outcome = _saying(_saying(outcome, "at the nearest miss"), narrow, range_in_words(found))
    if not found.holds and found.is_a_screen:
        suppression = Outcome(None, detail="this is tested for named species, or for those of an association")
        return Finding({"association": outcome, "suppression": suppression} | tests, found)
    setups = found.whole_range
    responses = paired_responses(subject, setups, [output])
    region = _region(setups, association_in(subject, responses))
    suppression = attempt(_suppression, observed, setups, output, suppression_in(subject, responses))
    memory = None
    if outcome.verdict:
        direction = float(np.sign(outcome.data.response[0]))
        setup = _with_second_cue(found)
        tests = conditioning.Conditioning(observed, setup, output, direction).run()
        paired, *controls = arms_of(deciding_groups, setup["gap"][0], setup["trials"][0])
        memory = memory_of(subject, setup, output, [paired, controls[1]])
        outcome = _remembering(replace(outcome, used=described(subject, setup[0], output)), memory)
        if isinstance(model := subject.start.model, Network):
            roles = (outcome.used[role] for role in ("stimulus", "control", "output"))
            outcome = _saying(outcome, motifs=sorted({each.name for each in find_motifs(model, *roles)}))
    return Finding(
        {"association": outcome, "suppression": suppression} | tests, found, found.strength, region, memory
    )


def _first_hallmarks(subject: Subject, setup: Setups, output: int) -> dict[str, Outcome]:
    train = habituation.careful_train(subject, setup, [output])
    numbers = habituation.watched_pulses(setup["trials"][0])
    falling = pd.DataFrame({"stimulus_number": numbers, "response": train.rises[0, :, 0]})
    decrement = told(
        subject,
        setup,
        output,
        habituation.decrement_in(subject, train),
        with_bands(subject, falling, train.errors[0, :, 0]),
    )
    decrement = _saying(
        decrement,
        f"in {numbers[-1]} stimuli the peak goes from {cell(train.peaks[0, 0, 0])} to {cell(train.peaks[0, -1, 0])}, "
        f"and the rise ends at {cell(train.rises[0, -1, 0])}",
    )
    if not decrement.verdict:
        return {
            "decrement": decrement,
            "recovery": Outcome(None, detail="there is no decrement to recover from"),
        }
    shares, errors = habituation.recovered(subject, setup, [output], train)
    rests = habituation.rests_for(subject, setup[0]) * setup["period"][0]
    regained = with_bands(
        subject, pd.DataFrame({"rest": rests, "response": shares[0, :, 0]}), errors[0, :, 0]
    )
    recovery = told(subject, setup, output, habituation.recovery_in(shares, errors, train), regained)
    return {
        "decrement": decrement,
        "recovery": _saying(
            recovery,
            f"a rest of up to {cell(rests[-1])} brings back {np.nanmax(shares):.0%} of the first response",
        ),
    }


def _spread_over(setups: Setups, best: Setups) -> Setups:
    """The survey's best, and some of the others from all over the region."""
    places = (
        np.unique(np.linspace(0, len(setups) - 1, _PROFILED_SETUPS).round().astype(int))
        if len(setups)
        else []
    )
    return np.unique(np.concatenate((best, setups[places])))


def _each(names: tuple[str, ...], outcomes: dict[str, Outcome] | Outcome) -> dict[str, Outcome]:
    return dict.fromkeys(names, outcomes) if isinstance(outcomes, Outcome) else outcomes


def habituation_finding(ranges: Ranges, is_brief: bool = False) -> Finding:
    """Its strength is the number of hallmarks that hold at one protocol."""
    found = survey(ranges, habituation.HABITUATION)
    subject, observed, output, setup = ranges.subject, _observed(found), found.output, found.setup
    tests = dict.fromkeys(HALLMARKS, Outcome(None, detail="there is no habituation to test"))
    if is_brief and not found.holds:
        return Finding({"habituation": Outcome(False)}, found)
    region, strength, figures, memory = None, 0, {}, None
    if found.holds or not found.is_a_screen:
        setups = found.whole_range
        evidence = habituation.HABITUATION.test(subject, setups, [output])
        region = _region(setups, evidence)
    if found.holds:
        profile = attempt(
            hallmarks.profile_of, subject, _spread_over(setups[evidence.holds[:, 0]], setup), output
        )
        if isinstance(profile, Outcome):
            tests |= _each(hallmarks.HALLMARKS, profile)
        else:
            setup, strength, figures = profile.setup, profile.count, profile.figures
            tests |= profile.outcomes
        others = _each(
            second_stimulus.HALLMARKS, attempt(second_stimulus.hallmarks_with_another, ranges, setup, output)
        )
        tests |= others
        strength += 2 + sum(bool(each.verdict) for each in others.values())
        if is_brief:
            return Finding({"habituation": Outcome(True)}, found, strength)
        memory = memory_of(subject, setup, output, arms_of(repeated_groups, 0.0, setup["trials"][0], 1.0))
    if observed is not subject:
        setup = changed(setup, rest=(figures.get("recovery_time") or 0) / setup["period"])
        if found.holds:
            tests = dict.fromkeys(HALLMARKS, Outcome(None, detail="this is tested only without noise"))
    tests |= _first_hallmarks(observed, setup, output)
    decrement, recovery = tests["decrement"], tests["recovery"]
    verdict = recovery.verdict if decrement.verdict else decrement.verdict
    outcome = Outcome(verdict, decrement.effect, used=decrement.used)
    if verdict and observed is subject:
        said = [f"{strength} of the 10 hallmarks hold at one protocol"]
        if figures:
            recovery_time = figures["recovery_time"]
            recovers = (
                "never recovers to 95%" if recovery_time is None else f"recovers in {cell(recovery_time)}"
            )
            said.append(f"it habituates in {figures['stimuli_to_habituate']:.0f} stimuli and {recovers}")
            outcome = replace(outcome, data=profile.peaks)
        outcome = _remembering(_saying(outcome, *said, hallmarks=strength, **figures), memory)
    elif not found.holds:
        outcome = _saying(
            outcome,
            "responses fall, but rest does not bring them back" if decrement.verdict else "",
            range_in_words(found),
        )
    return Finding({"habituation": outcome} | tests, found, strength, region, memory)


def _sensitisation(ranges: Ranges, behaviour: Behaviour, groups: Groups) -> Outcome:
    found = survey(ranges, behaviour)
    subject, setup = _observed(found), found.setup
    responses = groups_respond(
        subject, setup, groups, Reading([found.output], MOMENTS, CAREFUL), DELAYS[groups]
    )
    arms = arms_of(groups, setup["gap"][0], setup["trials"][0], DELAYS[groups])
    outcome = outcome_of(subject, setup, found.output, growth_in(subject, responses), arms, responses)
    later, first = responses.size[0, :, 0].tolist()
    if not found.holds:
        return _saying(outcome, range_in_words(found))
    fold = later / first if abs(first) > subject.least_response else None
    growth = f"the response goes from {cell(first)} to {cell(later)}" + (
        f", {cell(fold)}-fold" if fold else ""
    )
    return _saying(outcome, growth, fold=fold)


def sensitisation_finding(ranges: Ranges, is_sparing: bool = False) -> Finding:
    """If it `is_sparing`, pairs are not screened for the second kind once the first is found."""
    repeated = attempt(_sensitisation, ranges, BY_REPETITION, repeated_groups)
    if is_sparing and repeated.verdict:
        primed = Outcome(None, detail="not tested, since the other kind holds")
    else:
        primed = attempt(_sensitisation, ranges, BY_CONTROL, primed_groups)
    kinds = {"to S repeated": repeated, "to S after C alone": primed}
    holding = [kind for kind, each in kinds.items() if each.verdict]
    undecided = [each for each in kinds.values() if each.verdict is None]
    if len(undecided) == 1 and undecided[0].detail.startswith(NO_RESPONSE):
        undecided = []  # A response that never comes has not grown.
    if holding:
        either = replace(kinds[holding[0]], detail=" and ".join(holding), data=pd.DataFrame())
    elif not undecided:
        either = Outcome(False, detail="of neither kind", used=repeated.used or primed.used)
    else:
        either = Outcome(None, detail=undecided[0].detail)
    return Finding(
        {"sensitisation": either, "sensitisation_by_repetition": repeated, "sensitisation_by_control": primed}
    )
