"""Does the cue bring the output, or would the output have been there anyway?"""

from dataclasses import dataclass, replace

import numpy as np

from stentor.engine.simulator import Simulator
from stentor.explanation.analyses.roles import given, pulses_of, roles_of
from stentor.tasks.batch import flatten
from stentor.tasks.series import Targets
from stentor.tasks.task import Task


@dataclass(frozen=True)
class Elicitation:
    """The mean output where a response is wanted, with the cue and in a twin from which that one cue is withheld."""

    cue: str
    output: str
    with_cue: float
    without_cue: float
    wanted: float

    def __str__(self) -> str:
        cue, output = self.cue, self.output
        levels = f"where a response is wanted, {output} is {self.with_cue:.2g} "
        levels += f"after {cue} and {self.without_cue:.2g} without it"
        if self.with_cue < 0.25 * self.wanted:
            return f"{cue} elicits next to nothing: {levels}."
        if self.without_cue < 0.35 * self.with_cue:
            return f"{cue} elicits the output: {levels}."
        if self.without_cue < 0.8 * self.with_cue:
            return (
                f"{cue} elicits only part of the output, and the rest is a belief held in {output}: {levels}."
            )
        return f"{cue} does not elicit the output. The network only holds a belief in {output}: {levels}."


def elicitation(simulator: Simulator, task: Task) -> Elicitation | None:
    """None unless the task is one of conditioning."""
    if (roles := roles_of(task)) is None:
        return None
    pairs = []
    for series, answers in roles.lives:
        if any(each.is_high for each in answers):
            cue = answers[0].pulse
            pulses = pulses_of(series)
            # Read up to, but not at, the moment when the next dose may come.
            times = cue.time + roles.window * np.linspace(0.05, 0.999, 20)
            read = replace(series, targets={roles.output: Targets(times)})
            pairs += [given(read, pulses), given(read, [each for each in pulses if each != cue])]
    means = simulator.readings(flatten(pairs)).reshape(len(pairs) // 2, 2, -1).mean(axis=(0, 2)).clip(0)
    return Elicitation(roles.cue.species, roles.output, float(means[0]), float(means[1]), roles.level)
