"""A user's own judgement of trajectories, as an objective that a search can use."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from stentor.errors import StentorError
from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch
from stentor.tasks.series import Series
from stentor.tasks.task import Objective


def on_trajectories(judge: Callable[[Series, Mapping[str, Floats]], ArrayLike]) -> Objective:
    """`judge` gets a series and each output's readings at its target times.

    It gives a cost of zero or more, or an array of residuals whose squares sum to the cost. Residuals are
    fitted much faster. The error is the mean cost over the series.
    """

    def residuals(series: Series, readings: Floats) -> Floats:
        ends = np.cumsum([np.size(each.times) for each in series.targets.values()])
        values = np.asarray(
            judge(series, dict(zip(series.targets, np.split(readings, ends[:-1]), strict=True))), float
        )
        if values.ndim == 0 and values < 0:
            raise StentorError(f"the objective gave a cost of {values:g}; shift it so that the best is zero")
        return values.ravel() if values.ndim else np.sqrt(values)[None]

    def objective(batch: Batch, readings: Floats) -> Floats:
        bounds = np.searchsorted(batch.samples.series, np.arange(1, len(batch.series)))
        columns = [
            np.concatenate(list(map(residuals, batch.series, np.split(column, bounds), strict=True)))
            for column in readings.T.astype(float)
        ]
        return np.transpose(columns) / len(batch.series) ** 0.5

    return objective
