"""Is the assay right, and how fast? `python benchmarks/assay.py PART`, with PART from `PARTS`."""

import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from common import describe_machine, show, target

import stentor
from stentor import Network, Parameter, Reaction, Species, formula, side
from stentor.assays.null_models import random_network

FIRST_SEED = 1001
"""No network from here on was used in setting the assay's rules."""


def verdicts_of_random(seed):
    found = stentor.assay(random_network(6, 9, np.random.default_rng(seed)), nulls=0, workers=1)
    return {name: outcome.verdict for name, outcome in found.tests.items()}


def random():
    with ProcessPoolExecutor(2) as pool:
        table = pd.DataFrame(pool.map(verdicts_of_random, range(FIRST_SEED, FIRST_SEED + 100)))
    counts = {"yes": table.eq(True).sum(), "no": table.eq(False).sum(), "untestable": table.isna().sum()}
    show("100 random networks of six species", pd.DataFrame(counts).reset_index(names="test"))
    target("those called associative", counts["yes"]["association"], at_most=10)


def gene_network(species, rng):
    """Each protein is made under one activator and one repressor, and decays."""
    names = [f"P{number}" for number in range(species)]
    reactions, parameters = [], []
    for name in names:
        up, down = rng.choice([each for each in names if each != name], 2, replace=False)
        decay = 10 ** rng.uniform(-1.5, 0.5)
        law = f"v_{name}*(0.05 + {up}^n_{name}/(1 + {up}^n_{name}))/(1 + {down}^2)"
        parameters += [
            Parameter(f"v_{name}", decay * rng.uniform(1, 4)),
            Parameter(f"n_{name}", rng.uniform(1.5, 3)),
        ]
        reactions += [
            Reaction(f"make_{name}", (), side(name), law=formula(law)),
            Reaction(f"lose_{name}", side(name), (), decay),
        ]
    return Network(
        tuple(Species(name, 1.0) for name in names), tuple(reactions), parameters=tuple(parameters)
    )


def hill():
    stentor.assay(gene_network(3, np.random.default_rng(0)))
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + 5):
        began = time.perf_counter()
        found = stentor.assay(gene_network(20, np.random.default_rng(seed)))
        verdicts = {"associative": found.associative, "habituates": found.habituates, "cycle": found.cycle}
        rows.append({"seed": seed, "seconds": time.perf_counter() - began} | verdicts)
    show("Whole screens of 20 species with Hill laws, null models included", rows)
    target("the longest, in seconds", max(row["seconds"] for row in rows), at_most=10)


PARTS = {"random": random, "hill": hill}

if __name__ == "__main__":
    describe_machine()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
