"""The search for habituation, and then for its hallmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stentor.assays import habituation, hallmarks, second_stimulus
from stentor.assays.finding import (
    UNCOUNTED,
    Finding,
    judged_in,
    observed_in,
    region_of,
    remembering,
    repeated,
    spread_over,
)
from stentor.assays.mechanism import memory_of
from stentor.assays.outcome import UNFINISHED, Outcome, attempt, saying
from stentor.assays.ranges import Ranges
from stentor.assays.responses import arms_of
from stentor.assays.sensitisation import repeated_groups
from stentor.assays.setups import Setups, changed
from stentor.assays.subject import Subject
from stentor.assays.survey import survey
from stentor.assays.telling import range_in_words, told, with_bands
from stentor.support.page import cell

HALLMARKS = (
    "decrement",
    "recovery",
    *hallmarks.HALLMARKS[:4],
    *second_stimulus.HALLMARKS,
    hallmarks.HALLMARKS[4],
)
"""In the order of Rankin et al. 2009."""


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
    decrement = saying(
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
    if recovery.effect is not None:
        recovery = saying(
            recovery,
            f"a rest of up to {cell(rests[-1])} brings back {recovery.effect:.0%} of the first response",
        )
    return {"decrement": decrement, "recovery": recovery}


def _verdict_at(subject: Subject, setup: Setups, output: int) -> dict[str, Outcome]:
    tests = _first_hallmarks(subject, setup, output)
    decrement, recovery = tests["decrement"], tests["recovery"]
    verdict = recovery.verdict if decrement.verdict else decrement.verdict
    detail = "responses fall, but rest does not bring them back" if recovery.verdict is False else ""
    if verdict is None:
        detail = (recovery if decrement.verdict else decrement).detail
    return {"habituation": Outcome(verdict, decrement.effect, detail, used=decrement.used)} | tests


def habituation_verdict(ranges: Ranges) -> Finding:
    found = survey(ranges, habituation.HABITUATION)
    unfinished = dict.fromkeys(("habituation", *HALLMARKS), UNFINISHED)
    if found.holds and ranges.subject.design.molecules:
        return Finding(unfinished, found, UNCOUNTED)  # With noise, the verdict waits for the recovery time.
    tests = _verdict_at(judged_in(found), found.setup, found.output)
    if found.holds and tests["habituation"].verdict:
        return Finding(unfinished | tests, found, UNCOUNTED)
    unasked = dict.fromkeys(unfinished, Outcome(None, detail="there is no habituation to test"))
    if found.holds:
        return Finding(unasked | {"habituation": repeated(found, tests["habituation"])}, found)
    return Finding(
        unasked | tests | {"habituation": saying(tests["habituation"], range_in_words(found))}, found
    )


def _pace_in_words(figures: dict[str, float | None]) -> str:
    time = figures["recovery_time"]
    recovers = "never recovers to 95%" if time is None else f"recovers in {cell(time)}"
    return f"it habituates in {figures['stimuli_to_habituate']:.0f} stimuli and {recovers}"


def habituation_in_depth(finding: Finding) -> Finding:
    """Adds the map and the hallmarks. The strength is the number of those that hold at one protocol."""
    if (found := finding.survey) is None or (found.is_a_screen and not finding.strength):
        return finding
    subject, output, setups = found.ranges.subject, found.output, found.whole_range
    evidence = habituation.HABITUATION.test(subject, setups, [output])
    finding = replace(finding, region=region_of(setups, evidence))
    if not finding.strength:
        return finding
    profiled = np.unique(np.concatenate((found.setup, spread_over(setups[evidence.holds[:, 0]]))))
    profile = attempt(hallmarks.profile_of, subject, profiled, output)
    if isinstance(profile, Outcome):
        profile = hallmarks.Profile(
            found.setup, 0, dict.fromkeys(hallmarks.HALLMARKS, profile), {}, pd.DataFrame()
        )
    setup = profile.setup
    if (observed := observed_in(found)) is not subject:
        rested = changed(setup, rest=(profile.figures.get("recovery_time") or 0) / setup["period"])
        tests = dict.fromkeys(finding.tests, Outcome(None, detail="this is tested only without noise"))
        return replace(finding, tests=tests | _verdict_at(observed, rested, output))
    others = attempt(second_stimulus.hallmarks_with_another, found.ranges, setup, output)
    if isinstance(others, Outcome):
        others = dict.fromkeys(second_stimulus.HALLMARKS, others)
    tests = finding.tests | profile.outcomes | others
    if (there := _verdict_at(subject, setup, output))["habituation"].verdict:
        tests |= there
    count = 2 + profile.holding + sum(bool(each.verdict) for each in others.values())
    memory = memory_of(subject, setup, output, arms_of(repeated_groups, 0.0, setup["trials"][0], 1.0))
    untested = sum(tests[name].verdict is None for name in HALLMARKS)
    outcome = saying(
        replace(tests["habituation"], data=profile.peaks),
        f"{count} of the 10 hallmarks hold at one protocol"
        + (f", and {untested} could not be tested" if untested else ""),
        _pace_in_words(profile.figures) if profile.figures else "",
        hallmarks=count,
        **profile.figures,
    )
    tests["habituation"] = remembering(outcome, memory)
    return replace(finding, tests=tests, strength=count, memory=memory)
