"""Pairings and then the cue alone, with the response read as the paper's tasks read it."""

import numpy as np
import pandas as pd

from stentor.assays.extinction import Extinction
from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.manipulations import TOLERANCE
from stentor.model.network import Network
from stentor.tasks.batch import flatten
from stentor.tasks.learning import GAP, STEP
from stentor.tasks.series import Doses, Series, Targets

PAIRINGS, EXTINCTION_TRIALS = 10, 20


def extinction_curve(network: Network, evaluator: Evaluator, bolus: float = 3.0) -> pd.DataFrame:
    """The response to each S through pairings and then S alone, beside a twin that rests before one probe."""
    starts = 0.5 + np.arange(PAIRINGS + EXTINCTION_TRIALS)
    arms = {
        "S alone after pairing": np.arange(len(starts)),
        "rest after pairing": np.r_[:PAIRINGS, len(starts) - 1],
    }
    series = [
        Series(
            name,
            starts[-1] + 1,
            {"S": Doses(starts[trials], bolus), "C": Doses(starts[:PAIRINGS] + GAP * STEP, bolus)},
            targets={"O": Targets((starts[trials, None] + STEP * np.arange(1, GAP + 1)).ravel() - 1e-9)},
        )
        for name, trials in arms.items()
    ]
    responses = (
        evaluator.at(TOLERANCE).simulator(network).readings(flatten(series)).reshape(-1, GAP).mean(axis=1)
    )
    rows = [(name, trial + 1) for name, trials in arms.items() for trial in trials]
    return pd.DataFrame(rows, columns=["arm", "trial"]).assign(response=responses)


def extinction_in(curve: pd.DataFrame) -> Extinction:
    probed, rested = (arm.response.to_numpy() for _, arm in curve.groupby("arm", sort=False))
    trained = probed[PAIRINGS]
    return Extinction(trained, probed[-1], rested[-1], level=trained)
