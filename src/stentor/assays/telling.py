"""From evidence to an outcome in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stentor.assays.outcome import Outcome, finite
from stentor.assays.responses import STANDARD_ERRORS, Arm, Evidence, Responses
from stentor.assays.setups import Setups, described
from stentor.assays.subject import Subject
from stentor.assays.survey import Survey
from stentor.support.estimate import Estimate
from stentor.support.page import cell


def with_bands(subject: Subject, table: pd.DataFrame, errors: np.ndarray) -> pd.DataFrame:
    """With 95% intervals, where there is noise."""
    if subject.runs == 1:
        return table
    return table.assign(
        low=table.response - STANDARD_ERRORS * errors, high=table.response + STANDARD_ERRORS * errors
    )


def told(subject: Subject, setup: Setups, output: int, evidence: Evidence, data: pd.DataFrame) -> Outcome:
    """For the evidence of one setup and output."""
    effect, verdict = float(evidence.effect[0, 0]), evidence.verdict()
    used = described(subject, setup[0], output)
    if np.isnan(effect):
        return Outcome(None, detail="solver failure", used=used)
    if subject.runs == 1:
        # An oscillator's effect that is lost among its phases has not been shown.
        return Outcome(bool(verdict), finite(effect), "", data, used)
    if not evidence.responds[0, 0]:
        return Outcome(None, detail=f"no response in {subject.runs} runs, so give more molecules", used=used)
    doubt = STANDARD_ERRORS * float(evidence.error[0, 0])
    interval = Estimate(effect, effect - doubt, effect + doubt)
    detail = f"effect {interval} in {subject.runs} runs" + (
        "; too noisy to tell, so give more runs" if verdict is None else ""
    )
    return Outcome(verdict, effect, detail, data, used, {"interval": [interval.low, interval.high]})


def outcome_of(
    subject: Subject,
    setup: Setups,
    output: int,
    evidence: Evidence,
    arms: Sequence[Arm],
    responses: Responses,
) -> Outcome:
    bars = pd.DataFrame({"arm": [arm.name for arm in arms], "response": responses.size[0, :, 0]})
    return told(subject, setup, output, evidence, with_bands(subject, bars, responses.error[0, :, 0]))


def range_in_words(survey: Survey) -> str:
    """What was tried, which is all that a no is said of."""
    tried = survey.tried

    def span(values: np.ndarray) -> str:
        low, high = cell(float(values.min())), cell(float(values.max()))
        return low if low == high else f"{low} to {high}"

    spans = [f"doses of {span(tried['S_dose'])}", f"periods of {span(tried['period'])}"]
    if survey.behaviour.has_gap:
        spans.append(f"gaps of {span(tried['gap'] * tried['period'])}")
    choice = (
        "1 choice of species" if survey.screen.tested == 1 else f"{survey.screen.tested:,} choices of species"
    )
    choices = f"{choice}, at " if survey.is_a_screen else ""
    failures = ""
    if survey.unsolved:
        failures = f"; the solver failed at {survey.unsolved:,} of {survey.unsolved + len(tried):,} protocols"
    return f"tried {choices}{', '.join(spans)}{failures}"
