"""Learn which of two stimuli predicts C, and learn again when they swap."""

from collections.abc import Callable, Sequence

import numpy as np

from stentor.arrays import Floats
from stentor.tasks.batch import Batch, flatten
from stentor.tasks.series import Doses, Protocol, Series, Targets
from stentor.tasks.task import Task, Verdict

_TRIALS, _UNSCORED = 12, 6


def _draw(rng: np.random.Generator, phases: int = 2) -> Protocol:
    """Cues come in a random order, so only knowing which one predicts C can help."""
    cues = np.concatenate([rng.permutation(_UNSCORED) % 2 for _ in range(phases * _TRIALS // _UNSCORED)])
    times, phase = np.cumsum(rng.uniform(0.9, 1.3, len(cues))), np.arange(len(cues)) // _TRIALS
    scored, series = np.arange(len(cues)) % _TRIALS >= _UNSCORED, []
    for first, name in enumerate("AB"):
        predicts = cues == (first + phase) % 2
        boluses = {
            "A": Doses(times[cues == 0], 3),
            "B": Doses(times[cues == 1], 3),
            "C": Doses(times[predicts] + 0.2, 3),
        }
        wanted = Targets((times[scored, None] + [0.05, 0.1, 0.19]).ravel(), predicts[scored].repeat(3))
        series.append(Series(f"{name} predicts C first", times[-1] + 1, boluses, targets={"O": wanted}))
    return series


def _verify(read: Callable[[Batch], Floats], _: Sequence[str]) -> Verdict:
    rng = np.random.default_rng(0)
    batch = flatten([series for _ in range(8) for series in _draw(rng, phases=6)])
    right = float(((read(batch) > 0.5) == (batch.samples.target > 0.5)).mean())
    return Verdict(
        right >= 0.9,
        f"through five swaps, where training had one, {right:.0%} of readings "
        "are on the right side of 0.5, and 90% passes",
    )


def two_cues_task() -> Task:
    summary = "Learn which of two stimuli predicts C, and relearn when they swap"
    return Task(
        "two-cues",
        ("A", "B", "C"),
        ("O",),
        _draw,
        summary,
        chemistry={"rates": (0.01, 100), "max_initial": 5},
        verify=_verify,
    )
