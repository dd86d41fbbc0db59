"""The 1987 model beside vectorised NumPy, and at scale."""

import time

import numpy as np
from common import best_time, describe_machine, peak_megabytes, target

from stentor.baldwin.ensemble import Experiment, run_ensemble
from stentor.baldwin.model import BaldwinModel
from stentor.support.workers import threads


def with_numpy(rng, size=1000, loci=20, trials=1000, generations=50):
    """No loop over organisms or trials: one matrix of alleles, and a geometric draw for each lifetime."""
    genomes, shares = rng.choice(np.int8([1, 0, -1]), (size, loci), p=[0.25, 0.25, 0.5]), []
    for _ in range(generations):
        wrong, plastic = (genomes == 0).sum(axis=1), (genomes == -1).sum(axis=1)
        shares.append((wrong.mean(), plastic.mean()))
        used = np.where(plastic, rng.geometric(0.5**plastic), 0)
        ladder = np.cumsum(1 + 19 * np.maximum(trials - used, 0) / trials * (wrong == 0))
        mothers, fathers = np.searchsorted(ladder, ladder[-1] * rng.random((2, size)))
        while (same := mothers == fathers).any():
            fathers[same] = np.searchsorted(ladder, ladder[-1] * rng.random(same.sum()))
        genomes = np.where(
            np.arange(loci) < rng.integers(1, loci, (size, 1)), genomes[mothers], genomes[fathers]
        )
    return shares


def seconds(model, **experiment):
    with threads(2) as pool:
        began = time.perf_counter()
        run_ensemble(model, Experiment(**experiment), pool)
        return time.perf_counter() - began


if __name__ == "__main__":
    describe_machine()
    rng = np.random.default_rng(0)
    theirs = best_time(lambda: [with_numpy(rng) for _ in range(10)]) / 500
    ours = best_time(lambda: run_ensemble(BaldwinModel(), Experiment(runs=200))) / 10_000
    target(
        f"one core, against NumPy ({1e6 * ours:.1f} and {1e6 * theirs:.0f} µs a generation)",
        theirs / ours,
        at_least=25,
    )
    target("seconds for 1,000 runs of 50 generations", seconds(BaldwinModel(), runs=1000), at_most=2)
    target(
        "seconds for 1,000 runs to fixation or loss",
        seconds(BaldwinModel(), runs=1000, until_fixation=True),
        at_most=15,
    )
    small, large = (seconds(BaldwinModel(population=size), runs=1) for size in (100_000, 1_000_000))
    target(f"time for a million organisms ({large:.1f} s) over that for 100,000", large / small, at_most=15)
    target("peak MB", peak_megabytes(), at_most=1000)
