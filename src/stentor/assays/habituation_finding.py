"""The search for habituation, and then for its hallmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stentor.assays import habituation, hallmarks, second_stimulus
from stentor.assays.finding import Finding, observed_in, region_of, remembering, spread_over
from stentor.assays.mechanism import memory_of
from stentor.assays.outcome import Outcome, attempt, saying
from stentor.assays.ranges import Ranges
from stentor.assays.responses import arms_of
from stentor.assays.sensitisation import (
    repeated_groups,
)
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
    return {
        "decrement": decrement,
        "recovery": saying(
            recovery,
            f"a rest of up to {cell(rests[-1])} brings back {np.nanmax(shares):.0%} of the first response",
        ),
    }


def _each(names: tuple[str, ...], outcomes: dict[str, Outcome] | Outcome) -> dict[str, Outcome]:
    return dict.fromkeys(names, outcomes) if isinstance(outcomes, Outcome) else outcomes


def habituation_finding(ranges: Ranges, is_brief: bool = False) -> Finding:
    """Its strength is the number of hallmarks that hold at one protocol."""
    found = survey(ranges, habituation.HABITUATION)
    subject, observed, output, setup = ranges.subject, observed_in(found), found.output, found.setup
    tests = dict.fromkeys(HALLMARKS, Outcome(None, detail="there is no habituation to test"))
    if is_brief and not found.holds:
        return Finding({"habituation": Outcome(False)}, found)
    region, strength, figures, memory = None, 0, {}, None
    if found.holds or not found.is_a_screen:
        setups = found.whole_range
        evidence = habituation.HABITUATION.test(subject, setups, [output])
        region = region_of(setups, evidence)
    if found.holds:
        profiled = np.unique(np.concatenate((setup, spread_over(setups[evidence.holds[:, 0]]))))
        profile = attempt(hallmarks.profile_of, subject, profiled, output)
        if isinstance(profile, Outcome):
            tests |= _each(hallmarks.HALLMARKS, profile)
        else:
            setup, strength, figures = profile.setup, profile.holding, profile.figures
            tests |= profile.outcomes
            peaks = profile.peaks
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
            outcome = replace(outcome, data=peaks)
        outcome = remembering(saying(outcome, *said, hallmarks=strength, **figures), memory)
    elif not found.holds:
        outcome = saying(
            outcome,
            "responses fall, but rest does not bring them back" if decrement.verdict else "",
            range_in_words(found),
        )
    return Finding({"habituation": outcome} | tests, found, strength, region, memory)
