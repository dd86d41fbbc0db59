"""A small task with a network that solves it, and a verdict's failures in words."""

import stentor
from stentor import Doses, Series, Targets, Task


def step(rng):
    size = rng.uniform(0.5, 2)
    return [Series("step", 10, levels={"I": Doses(0, size)}, targets={"O": Targets([6, 8, 10], size)})]


FOLLOW = Task("follow", ["I"], ["O"], step)
FOLLOWS = "$I => $I + O; 2*I; O => ; 2*O"


def failures(network, task, **options):
    verdict = stentor.score(network, task, protocols=4, **options).verdict
    assert verdict.passed == all(each.passed for each in verdict.findings)
    return " ".join(f"{each.check}: {each.what}" for each in verdict.findings if not each.passed)
