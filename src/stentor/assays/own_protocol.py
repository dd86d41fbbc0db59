"""The assay's rule on a protocol of the user's: the first probed group against all the others."""

import os

import numpy as np
import pandas as pd

from stentor.assays.outcome import Outcome
from stentor.assays.responses import enough
from stentor.assays.subject import FINE
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import ModelLike, any_model
from stentor.errors import StentorError
from stentor.tasks.batch import flatten
from stentor.tasks.catalog import TaskLike, get_task
from stentor.tasks.series import Protocol
from stentor.tasks.task import Task

type ProtocolLike = TaskLike | Protocol


def own_protocol(model: ModelLike, protocol: ProtocolLike, evaluator: Evaluator) -> Outcome:
    if isinstance(protocol, str | os.PathLike | Task):
        task = get_task(protocol)
        loaded, batch = any_model(model, task), task.example
    else:
        loaded, batch = any_model(model), flatten(protocol)
    responses = batch.responses
    if len(responses.series) < 2:
        raise StentorError(
            "a protocol needs two or more groups with a probe: the trained one first, then its controls"
        )
    readings = evaluator.at(FINE).simulator(loaded).readings(batch)
    rises, falls = responses.elicited(readings), responses.elicited(-readings)
    # All are taken in the direction of the first group's response.
    direction, sizes = (1.0, rises) if rises[0] >= falls[0] else (-1.0, falls)
    level = float(np.abs(readings[np.concatenate((responses.probed, responses.twin))]).max())
    names = [batch.series[number].condition for number in responses.series]
    data = pd.DataFrame({"arm": names, "response": direction * sizes})
    if not max(rises.max(), falls.max()) > 100 * FINE * level:
        return Outcome(None, detail="no response: no probe changes the output", data=data)
    margin = float(sizes[0] - sizes[1:].max())
    detail = ", ".join(f"{name} {size:.3g}" for name, size in zip(names, data.response, strict=True))
    return Outcome(bool(margin > enough(sizes[0], level)), margin / level, detail, data)
