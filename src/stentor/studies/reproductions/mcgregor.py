"""The experiments of McGregor et al. 2012, run with its algorithm and with the default search."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from stentor.assays.motifs import (
    connection_density,
    density_of,
    find_motifs,
    has_output_as_trace,
)
from stentor.chemistry.given import candidate_for
from stentor.engine.evaluator import Evaluator
from stentor.engine.scoring import reporting_batch, score
from stentor.evolution.plan import plan_run
from stentor.evolution.result import Result
from stentor.evolution.run import evolution
from stentor.explanation.analyses.beliefs import fit_beliefs, random_network
from stentor.explanation.analyses.extinction import extinction_curve, extinction_in
from stentor.explanation.analyses.memory import find_memory
from stentor.explanation.analyses.stress import skill_by_period
from stentor.formats import native
from stentor.model.network import Network
from stentor.model.parts import Reaction, Species, side
from stentor.search.fitting import Fitting, fit_values
from stentor.search.paper import Birth, PaperSearch
from stentor.search.prune import Pruning, prune_greedily
from stentor.support import intervals
from stentor.support.estimate import Estimate
from stentor.support.journal import JobRunner
from stentor.tasks.catalog import get_task
from stentor.tasks.learning import FIVE, Observed, Stimulation

BELIEF_WORLDS = ("noisy-clocked", "ab-ba")
VARIANTS: dict[str, dict[str, Any]] = {
    "benchmark": {},
    "formulas up to 6": {"max_length": 6, "max_species": 200},
    "4 symbols": {"alphabet": 4, "max_species": 200},
    "rearrangement": {"chemistry": "rearrangement", "max_species": 200},
    "polymer": {"chemistry": "polymer", "max_species": 200},
}
"""On two-bit. The first four are the paper's encodings, and the benchmark is the aggregate chemistry."""


_SENSITISING = Network(
    (Species("S"), Species("C"), Species("O", 0.5), Species("M", 0.1)),
    (
        Reaction("store", side("C"), side("M"), 10.0),
        Reaction("saturate", side("M", "M"), side("M"), 0.3),
        Reaction("read", side("M"), side("M", "O"), 3.0),
        Reaction("lose_M", side("M"), (), 0.1),
        Reaction("lose_O", side("O"), (), 3.0),
        Reaction("leak", (), side("O"), 0.3),
    ),
)
"""Its output follows how much C has come, and knows nothing of S: the control for the paper's Table 1."""


class Scale(NamedTuple):
    runs: int
    evaluations: int
    default_runs: int
    random_networks: int
    pavlov_runs: int


FULL, QUICK = Scale(10, 100_000, 3, 30, 20), Scale(2, 10_000, 1, 4, 2)


class Job(NamedTuple):
    method: str
    task: str
    variant: str
    seed: int
    evaluations: int


class _MutationLog:
    """Counts mutations by kind, by their effect on connection density, and by whether they helped."""

    def __init__(self) -> None:
        self.totals: dict[tuple[str, float], list[float]] = defaultdict(lambda: [0, 0, 0, 0.0])

    def __call__(self, birth: Birth) -> None:
        before, after = (each.genome.structure for each in (birth.parent, birth.child))
        change = 0.0
        if before is not after:
            change = density_of(a + b for a, b in after.reactions) - density_of(
                a + b for a, b in before.reactions
            )
        totals = self.totals[" and ".join(birth.happened) or "values only", round(change, 1) + 0.0]
        gain = birth.parent.loss - birth.child.loss
        totals[0] += 1
        if abs(gain) < float("inf"):
            totals[1:] = totals[1] + 1, totals[2] + (gain > 0), totals[3] + gain


def _analyse(network: Network, job: Job, evaluator: Evaluator) -> dict[str, Any]:
    task = get_task(job.task)
    core = prune_greedily(network, task, Pruning(rule="paper"), evaluator).core
    memory = find_memory(core, task, evaluator)
    pushes = memory.manipulations.set_index(["species", "manipulation"])
    usual = pushes.loc["", "none"]
    named = (*memory.long_term[:1], *memory.short_term[:1])
    half = (usual.output_when_high + usual.output_when_low) / 2
    periods = skill_by_period(network, Observed(job.task, Stimulation()), evaluator)
    extinction = extinction_in(extinction_curve(network, evaluator))
    return {
        "core": native.write(core),
        "core_reactions": len(core.conversions),
        "motifs": sorted({motif.name for motif in find_motifs(core)}),
        "memories": named,
        "pushes_work": bool(named)
        and all(
            pushes.output_when_high[name, "more decay"] < half < pushes.output_when_low[name, "more inflow"]
            for name in named
        ),
        "falls": extinction.falls,
        "extinguishes": extinction.holds,
        "best_tempo": float(periods.tempo[periods.skill_or_error.idxmax()]),
    }


def _pavlov_core(job: Job, evaluator: Evaluator) -> dict[str, Any]:
    """The paper's tasks do not ask that S elicits the output, as its motifs do. `pavlov` does."""
    run = evolution(*plan_run("pavlov", {"seed": job.seed, "evaluations": job.evaluations}), evaluator)
    result = Result(run.run(), workers=1)
    return {
        "network": native.write(result.best),
        "skill": result.skill,
        "core": native.write(result.core),
        "core_reactions": len(result.core.conversions),
        "passed": result.core_verdict is not None and result.core_verdict.passed,
        "motifs": sorted({motif.name for motif in find_motifs(result.core)}),
        "output_as_trace": has_output_as_trace(result.core),
    }


def pavlov_jobs(scale: Scale, seed: int) -> list[Job]:
    return [
        Job("census", "pavlov", "benchmark", seed + each, scale.evaluations * 3 // 2)
        for each in range(scale.pavlov_runs)
    ]


def run_job(job: Job) -> dict[str, Any]:
    evaluator = Evaluator()
    if job.method == "census":
        return _pavlov_core(job, evaluator)
    if job.method == "random":
        network = random_network(job.seed)
        return {world: fit_beliefs(network, world).correlation for world in BELIEF_WORLDS}
    if job.method == "sensitising":
        task = get_task(job.task)
        fitted, _ = fit_values(candidate_for(_SENSITISING, task), task, Fitting(seed=job.seed), evaluator)
        return {
            "skill": score(
                evaluator.at(1e-5).simulator(fitted.network()), task, reporting_batch(task, 200)
            ).skill
        }
    settings = {
        "method": job.method,
        "seed": job.seed,
        "evaluations": job.evaluations,
        **VARIANTS[job.variant],
    }
    task, plan = plan_run(job.task, settings)
    run = evolution(task, plan, evaluator)
    log = _MutationLog()
    if isinstance(run.search, PaperSearch) and job.task == "two-bit":
        run.search.on_birth = log
    network = run.run().best
    scored = score(evaluator.at(1e-5).simulator(network), task, reporting_batch(task, 200))
    outcome = {
        "network": native.write(network),
        "error": scored.error,
        "skill": scored.skill,
        "worst_part": min((part.skill or 0 for part in scored.parts.values()), default=scored.skill),
        "reactions": len(network.conversions),
        "density": connection_density(network),
        "mutations": [(*key, *totals) for key, totals in sorted(log.totals.items())],
    }
    if job.variant == "benchmark":
        worlds = BELIEF_WORLDS if job.task == "two-bit" else [job.task] * (job.task in BELIEF_WORLDS)
        outcome |= _analyse(network, job, evaluator) | {
            world: fit_beliefs(network, world).correlation for world in worlds
        }
    return outcome


@dataclass(frozen=True, eq=False)
class McGregorRuns:
    """One row for each run, and one for each random network."""

    scale: Scale
    runs: pd.DataFrame

    def of(self, method: str, *tasks: str, variant: str = "benchmark") -> pd.DataFrame:
        runs = self.runs
        return runs[
            (runs.method == method) & (runs.variant == variant) & (runs.task.isin(tasks) if tasks else True)
        ]

    def best(self, task: str, column: str = "network") -> Network:
        runs = self.of("paper", task)
        return native.read(runs.loc[runs.skill.idxmax(), column])

    @property
    def mutations(self) -> pd.DataFrame:
        logged = self.runs[self.runs.method == "paper"]
        rows = [
            (variant, *row)
            for variant, log in zip(logged.variant, logged.mutations, strict=True)
            for row in log
        ]
        table = pd.DataFrame(
            rows, columns=["encoding", "mutation", "density_change", "count", "solvable", "helpful", "gain"]
        )
        table = table.groupby(["encoding", "mutation", "density_change"]).sum().reset_index()
        return table.assign(mean_fitness_change=table.gain / table.solvable).drop(columns="gain")

    def mean(self, method: str, column: str, *tasks: str) -> Estimate:
        return intervals.mean(self.of(method, *tasks)[column])


def run_mcgregor(quick: bool, seed: int, runner: JobRunner) -> McGregorRuns:
    scale = QUICK if quick else FULL
    seeds = range(seed, seed + scale.runs)
    # The longest jobs come first, so that no core is left waiting at the end.
    jobs = pavlov_jobs(scale, seed)
    jobs += [
        Job("default", task, "benchmark", each, scale.evaluations)
        for task in ("all", *FIVE)
        for each in seeds[: scale.default_runs]
    ]
    jobs += [
        Job("paper", task, "benchmark", each, scale.evaluations) for task in ("all", *FIVE) for each in seeds
    ]
    jobs += [
        Job("paper", "two-bit", variant, each, scale.evaluations)
        for variant in list(VARIANTS)[1:]
        for each in seeds
    ]
    jobs += [Job("random", "", "benchmark", seed + each, 0) for each in range(scale.random_networks)]
    jobs += [Job("sensitising", task, "benchmark", seed, 0) for task in FIVE]
    outcomes = runner.complete_all(run_job, {" ".join(map(str, job)): job for job in jobs})
    return McGregorRuns(
        scale,
        pd.DataFrame([job._asdict() | outcome for job, outcome in zip(jobs, outcomes.values(), strict=True)]),
    )
