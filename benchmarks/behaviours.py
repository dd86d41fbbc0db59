"""Do winners really have their task's behaviour? `python benchmarks/behaviours.py PART`, with PART from `PARTS`.

Each winner and its core are judged by libroadrunner, through `judge.py`. No seed from 701 on was used in tuning.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import pandas as pd
from common import describe_machine, show, target
from judge import faults_of

import stentor
from stentor.formats import sbml_writer

FIRST_SEED = 701
FIRST_PASS = 0.5
"""A target skill so low that a run stops as soon as a network passes."""


class Part(NamedTuple):
    """Runs with one worker go two at a time. A second worker would find the same networks sooner."""

    task: str
    settings: dict
    least_passing: int | None = None
    seeds: int = 10
    workers: int = 2


PARTS = {
    "pavlov": Part("pavlov", {"seconds": 45}, 10),
    "oscillator": Part("oscillator", {}, 48, seeds=50),
    "period": Part("oscillator", {"period": 5}, 48, seeds=50),
    "controller": Part("controller", {"seconds": 30, "target_skill": FIRST_PASS}, 9),
    **{name: Part(name, {"seconds": 15, "target_skill": FIRST_PASS}, 10) for name in ("switch", "logic")},
    **{
        name: Part(name, {"seconds": 15, "target_skill": 0.95}, workers=1)
        for name in ("adaptation", "habituation")
    },
    **{
        name: Part(name, {"seconds": 120, "target_skill": FIRST_PASS}, 7) for name in ("two-cues", "blocking")
    },
    **{
        name: Part(name, {"seconds": 120, "target_skill": FIRST_PASS}, workers=1)
        for name in ("latent-inhibition", "second-order")
    },
}


def evolved(part, seed):
    result = stentor.evolve(part.task, seed=seed, workers=part.workers, **part.settings)
    row = {
        "seed": seed,
        "seconds": result.run.seconds,
        "skill": result.skill,
        "reactions": len(result.best.conversions),
        "passed": result.verdict.passed,
        "core_skill": result.core_score.skill,
        "core_reactions": len(result.core.conversions),
        "core_passed": result.core_verdict.passed,
        "sbml": [sbml_writer.write(each) for each in (result.best, result.core)],
    }
    if part.task == "pavlov":
        row["associative"] = stentor.assay(result.best, stimulus="S", control="C", output="O").associative
    return row


def judged(part, row):
    options = {"period": part.settings["period"]} if "period" in part.settings else {}
    faults = [faults_of(part.task, sbml, **options) if row["passed"] else [] for sbml in row.pop("sbml")]
    return row | {"faults": "; ".join(faults[0]), "core_faults": "; ".join(faults[1])}


def measure(name, part):
    seeds, parts = range(FIRST_SEED, FIRST_SEED + part.seeds), [part] * part.seeds
    with ProcessPoolExecutor(2 // part.workers) as pool:
        rows = list(pool.map(evolved, parts, seeds))
    with ProcessPoolExecutor(2) as pool:
        table = pd.DataFrame(pool.map(judged, parts, rows))
    show(name, table)
    print("Medians:", table.drop(columns="seed").select_dtypes("number").median().round(3).to_dict())
    refuted = (table.faults != "") | (table.core_passed & (table.core_faults != ""))
    target("runs that we pass and libroadrunner fails", refuted.sum(), at_most=0)
    confirmed = (table.passed & table.core_passed & ~refuted).sum()
    target("winners and cores that both pass", confirmed, at_least=part.least_passing or 0)
    if name == "pavlov":
        target("median skill", table.skill.median(), at_least=0.9)
        target("winners that the assay calls associative", table.associative.eq(True).sum(), at_least=10)
        target("median reactions in a core", table.core_reactions.median(), at_most=10)
    if part.task == "oscillator":
        target("median seconds", table.seconds.median(), at_most=5)


if __name__ == "__main__":
    describe_machine()
    for name in sys.argv[1:] or PARTS:
        measure(name, PARTS[name])
