"""Which species hold what a model has learnt: move one's level from a trained model to a control, and see."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stentor.assays.association import MOMENTS
from stentor.assays.experiments import Life, Reading, experiments
from stentor.assays.responses import Arm, measured
from stentor.assays.setups import Setups
from stentor.assays.subject import CAREFUL, Subject
from stentor.support.arrays import Floats

LEAST_SHARE = 0.25


def transplants(host: Floats, donor: Floats) -> Floats:
    """The host, the donor, then the host with each one species taken from the donor."""
    return np.vstack((host, donor, np.where(np.eye(len(host), dtype=bool), donor, host)))


def shares_carried(outcomes: Floats, least: float) -> Floats:
    """From the outcomes of `transplants`, the share of the whole difference that each species brings."""
    whole = outcomes[1] - outcomes[0]
    return (outcomes[2:] - outcomes[0]) / whole if abs(whole) > least else np.zeros(len(outcomes) - 2)


def memory_of(subject: Subject, setup: Setups, output: int, arms: Sequence[Arm]) -> pd.DataFrame | None:
    """Between two arms, both ways round. None where the species' levels are not the model's whole state."""
    if subject.start.lead or not subject.is_plain:
        return None
    places = [
        place
        for place, name in enumerate(subject.names)
        if name in subject.deliveries and not subject.is_inert[place]
    ]
    trained = [Life(arm.pulses, [arm.time]) for arm in arms]
    at_probe = Reading(places, np.zeros(1), CAREFUL)
    states = experiments(subject, setup, lambda _: trained, at_probe, lambda read, _: [read[:, 0, :, 0, 0]])[
        0
    ][0]
    starts = np.vstack((transplants(*states), transplants(*states[::-1])))
    lives = [
        Life(pulses, [0.0], start=dict(zip(places, start, strict=True)))
        for start in starts
        for pulses in ({"S": np.zeros(1)}, {})
    ]

    def digest(read: Floats, within: Floats) -> list[Floats]:
        return [measured(read[:, 0, ::2, 0] - read[:, 0, 1::2, 0], within, subject.design.measure == "peak")]

    (sizes,) = experiments(subject, setup, lambda _: lives, Reading([output], MOMENTS, CAREFUL), digest)
    carried = np.mean([shares_carried(each, subject.least_response) for each in sizes.reshape(2, -1)], axis=0)
    table = pd.DataFrame(
        {
            "species": [subject.names[place] for place in places],
            "trained": states[0],
            "control": states[1],
            "response_carried": carried,
        }
    )
    return table.sort_values("response_carried", ascending=False, kind="stable", ignore_index=True)


def holders_in(memory: pd.DataFrame) -> list[str]:
    return list(memory.species[memory.response_carried >= LEAST_SHARE])
