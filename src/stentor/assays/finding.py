"""One behaviour's part of an assay: its survey, and the tests that follow from what that finds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stentor.assays.mechanism import holders_in
from stentor.assays.outcome import Outcome
from stentor.assays.responses import Evidence
from stentor.assays.setups import Setups
from stentor.assays.subject import Subject
from stentor.assays.survey import Survey
from stentor.model.network import Network

UNCOUNTED = np.inf
"""The strength of a habituation whose hallmarks were not counted. As a null model, it beats any hit."""
_FEW_SETUPS = 9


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


def observed_in(survey: Survey) -> Subject:
    """A survey is always deterministic. What it finds is then tested with the noise that the user asks for."""
    subject = survey.ranges.subject
    return subject.with_noise() if subject.design.molecules else subject


def judged_in(survey: Survey) -> Subject:
    """Among thousands of tests the solver's errors can make a hit, so a hit is run again far more exactly.

    A null model's is run again at the usual tolerance. Nulls come last, and a slow run would lose their hits alone
    to a time limit.
    """
    subject = observed_in(survey)
    can_be_finer = subject.runs == 1 and isinstance(subject.start.model, Network)
    return subject.most_exactly() if survey.holds and can_be_finer and not subject.is_null else subject


def repeated(survey: Survey, outcome: Outcome) -> Outcome:
    """For the outcome of that run."""
    if survey.holds and outcome.verdict is False and not survey.ranges.subject.design.molecules:
        return Outcome(
            None,
            detail="a hit was gone when run more exactly, so it came from the solver's errors",
            used=outcome.used,
        )
    return outcome


def region_of(setups: Setups, evidence: Evidence) -> pd.DataFrame:
    holds, effect = evidence.holds[:, 0], evidence.effect[:, 0]
    verdict = np.where(holds, "yes", np.where(np.isnan(effect), "solver failure", "no"))
    columns = {"dose": setups["S_dose"], "period": setups["period"], "gap_share": setups["gap"]}
    return pd.DataFrame(columns | {"effect": effect, "verdict": verdict})


def spread_over(setups: Setups) -> Setups:
    """A few from all over a region."""
    count = min(len(setups), _FEW_SETUPS)
    return setups[np.linspace(0, len(setups) - 1, count).round().astype(int)]


def remembering(outcome: Outcome, memory: pd.DataFrame | Outcome | None) -> Outcome:
    if not isinstance(memory, pd.DataFrame):
        return outcome
    return replace(outcome, figures=outcome.figures | {"memory": holders_in(memory)})
