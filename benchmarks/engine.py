"""The engine beside its rivals, on one core. `python benchmarks/engine.py PART`, with PART from `PARTS`."""

import os
import sys
from functools import partial
from random import Random

from stentor.chemistry.catalog import chemistry_for
from stentor.chemistry.genome import Genome

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import numpy as np
import rivals
from common import best_time, describe_machine, peak_megabytes, show, target

import stentor
from stentor.chemistry.mutation import first_genome, propose_reaction
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine.accurate import Accurate
from stentor.engine.fast import LANES, Adaptive, Effort, FixedStep
from stentor.engine.network_tables import tables_of
from stentor.tasks.learning import Stimulation, learning_task
from stentor.tasks.task import Purpose

TASK = stentor.get_task("ab-ba")
BATCH = TASK.batch(10, Purpose.TRAINING)


def random_network(reactions, seed=0, max_length=4):
    rng = Random(seed)
    draft = first_genome(
        chemistry_for(TASK, ChemistrySettings(max_length=max_length, max_species=200, max_reactions=1000)),
        rng,
    ).draft()
    draft.rates = {}
    while len(draft.rates) < reactions:
        if reaction := propose_reaction(draft, rng):
            draft.rates[reaction] = rng.uniform(0, 1)
            for label in reaction[0] + reaction[1]:
                draft.species.setdefault(label, draft.chemistry.first_values(rng))
    draft.drop_idle_species()
    return Genome.of(draft).network()


def ours(network, batch=BATCH):
    """The whole network, with nothing left out that cannot reach the output."""
    engine, tables = FixedStep(batch, 0.01, clamped=True), tables_of(network, batch.ports, np.float32)[:2]
    return lambda: batch.samples.weight @ (engine.readings(*tables) - batch.samples.target) ** 2


def compare(kind, network):
    works = {
        "ours": ours(network),
        "numba": rivals.plain_numba(network, BATCH),
        "jax": rivals.with_jax(network, BATCH, 64),
    }
    np.testing.assert_allclose([works["numba"](), works["jax"]()], works["ours"](), rtol=2e-3)
    works["roadrunner"] = rivals.with_roadrunner(network, BATCH)
    times = {name: best_time(work, 3) / (64 if name == "jax" else 1) for name, work in works.items()}
    ratios = {f"vs_{name}": times[name] / times["ours"] for name in list(times)[1:]}
    return {
        "network": kind,
        "reactions": len(network.conversions),
        "species": len(network.species),
        "ours_us": 1e6 * times["ours"],
        **ratios,
    }


def fixed_steps():
    runs = [
        stentor.evolve("ab-ba", method="paper", evaluations=30_000, seed=seed, workers=1) for seed in range(3)
    ]
    rows = [compare("random", random_network(size)) for size in (5, 12, 20, 40)] + [
        compare("evolved", each.best) for each in runs
    ]
    show("One evaluation: 20 series of 2,000 steps", rows)
    for rival, wanted in (("numba", 3), ("jax", 15), ("roadrunner", 500)):
        target(f"12 reactions, against {rival}", rows[1][f"vs_{rival}"], at_least=wanted)
    whole = np.mean([each.run.seconds / each.run.state.evaluations for each in runs])
    members = [member.genome.network() for each in runs for member in each.run.state.population[:5]]
    plain = np.mean([best_time(rivals.plain_numba(each, BATCH), 2) for each in members])
    target(
        f"a whole paper run ({1e6 * whole:.0f} µs an evaluation) against the plain loop",
        plain / whole,
        at_least=3,
    )
    long = learning_task("ab-ba", Stimulation(tempo=10)).batch(10, Purpose.TRAINING)
    usual, large = (
        best_time(ours(random_network(size, max_length=8), batch))
        for size, batch in ((12, BATCH), (120, long))
    )
    target("time at 10× the reactions and 10× the steps, over 100× the usual", large / usual / 100, at_most=1)


def _loosest(is_exact_enough):
    """To within 15%, by bisection."""
    tight, loose = 1e-4, 1.0
    while loose > 1.15 * tight:
        middle = (tight * loose) ** 0.5
        tight, loose = (middle, loose) if is_exact_enough(middle) else (tight, middle)
    return tight


def adaptive():
    """A pass of the default search: 32 variants on 12 protocols. Each rival is made just as exact."""
    batch, factors = TASK.thin(TASK.batch(12, Purpose.TRAINING), 3.0), np.linspace(1, 1.01, LANES)
    rows = []
    for seed in range(101, 104):
        network = stentor.evolve("ab-ba", evaluations=40_000, seed=seed, workers=1).best
        wiring, constants = tables_of(network, batch.ports, np.float32)[:2]
        variants = constants[:, None].repeat(LANES, axis=1)
        variants[: 2 * len(network.conversions)] *= factors
        truth = Accurate(network, 1e-9).readings(batch)

        def error_of(readings, truth=truth):
            return float(batch.samples.weight @ (readings[:, 0] - truth) ** 2) ** 0.5

        ours = partial(Adaptive(batch, Effort(0.05, patience=10), 1.0).readings, wiring, variants)
        row = {
            "reactions": len(network.conversions),
            "error": error_of(ours()),
            "ours_ms": 1e3 * best_time(ours),
        }
        for solver in ("Heun", "Bosh3", "Tsit5"):
            theirs = rivals.with_diffrax(network, batch, factors, solver)
            tolerance = _loosest(lambda each: error_of(theirs(each)) <= row["error"])
            row[f"vs_{solver}"] = 1e3 * best_time(partial(theirs, tolerance), 2) / row["ours_ms"]
        rows.append(row)
        print(row, flush=True)
    show("Adaptive steps against diffrax with vmap", rows)
    ratios = [value for row in rows for name, value in row.items() if name.startswith("vs_")]
    target("the least ratio", min(ratios), at_least=10)


def memory():
    peaks = {}
    stentor.evolve(
        "clocked",
        evaluations=1_000_000,
        workers=1,
        progress=lambda _, done: peaks.update({round(done or 0, 1): peak_megabytes()}),
    )
    target("peak MB after a million evaluations", peaks[1.0], at_most=500)
    target("growth in MB after the first fifth", peaks[1.0] - peaks[0.2], at_most=5)


PARTS = {part.__name__: part for part in (memory, fixed_steps, adaptive)}

if __name__ == "__main__":
    describe_machine()
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
