"""Every analysis of one network on one task, gathered."""

from dataclasses import dataclass, field

import pandas as pd

from stentor.analysis import stress
from stentor.analysis.assay.association import Design
from stentor.analysis.assay.battery import Outcome
from stentor.analysis.assay.examination import association_alone
from stentor.analysis.beliefs import BeliefFit, fit_beliefs, random_network
from stentor.analysis.dynamics import Course, courses, pushed_courses, shown_series
from stentor.analysis.manipulations import importance, manipulations, trial
from stentor.analysis.memory import Memory, find_memory
from stentor.analysis.motifs import Motif, connection_density, find_motifs
from stentor.engine.accurate import Accurate
from stentor.engine.scoring import Score, verify
from stentor.errors import SolverError
from stentor.network import Network
from stentor.search.prune import Pruned
from stentor.tasks.learning import WORLDS
from stentor.tasks.task import Purpose, Task, Verdict
from stentor.workers import Workers

RANDOM_NETWORKS = 8


@dataclass(frozen=True, eq=False)
class Conditioning:
    """The analyses that need S, C and O. `beliefs` begins with the task's own world, or else with ab-ba."""

    motifs: list[Motif]
    beliefs: list[BeliefFit]
    random_correlations: list[float]
    extinction: pd.DataFrame
    by_period: pd.DataFrame
    association: Outcome


@dataclass(frozen=True, eq=False)
class Explanation:
    """The memory and the motifs are the core's. The other tests are of the whole network."""

    task: Task
    network: Network
    score: Score
    core: Network
    core_score: Score
    verdict: Verdict
    density: float
    importance: pd.DataFrame
    core_importance: pd.DataFrame
    pruning: pd.DataFrame
    memory: Memory
    by_rate_error: pd.DataFrame
    by_molecule_count: pd.DataFrame
    courses: list[Course] = field(repr=False)
    pushed_courses: list[Course] = field(repr=False)
    conditioning: Conditioning | None = field(repr=False)
    left_out_because: str


def _conditioning(network: Network, core: Network, task: Task, workers: Workers) -> Conditioning:
    given = task.conditioning
    own = task.name if task.name in WORLDS else "ab-ba"
    subjects = [(network, world) for world in dict.fromkeys((own, *WORLDS))]
    controls = [(random_network(seed), own) for seed in range(RANDOM_NETWORKS)]
    fits = workers.map(lambda job: fit_beliefs(*job, given), subjects + controls)
    return Conditioning(
        find_motifs(core),
        fits[: len(subjects)],
        [fit.correlation for fit in fits[len(subjects) :]],
        stress.extinction(network, given.bolus),
        stress.skill_by_period(network, task.name, given, workers),
        association_alone(
            Accurate(network),
            Design(stimulus="S", control="C", output="O", dose=given.bolus, period=2, gap=0.2),
        ),
    )


def explain(pruned: Pruned, task: Task, scores: tuple[Score, Score], workers: Workers) -> Explanation:
    """`scores` are those of the whole network and of the core."""
    network, core = pruned.path[0], pruned.core
    path = trial(pruned.path, task, task.batch(24 if task.parts else 96, Purpose.REPORTING), workers)
    try:
        memory = find_memory(core, task, workers)
        shown = pushed_courses(core, task, (*memory.long_term[:1], *memory.short_term[:1]))
        conditioning, left_out = (
            _conditioning(network, core, task, workers) if task.conditioning else None,
            "",
        )
    except SolverError as error:
        # These go far beyond the task, where a network that conserves nothing may blow up.
        memory = Memory((), (), pd.DataFrame(), manipulations(core, task, workers))
        shown, conditioning, left_out = [], None, str(error)
    return Explanation(
        task,
        network,
        scores[0],
        core,
        scores[1],
        verify(Accurate(network), task),
        connection_density(network),
        importance(network, task, workers),
        importance(core, task, workers),
        pd.DataFrame(
            {"reactions": [len(each.conversions) for each in pruned.path], "standing": path.standing}
        ),
        memory,
        stress.skill_by_rate_error(network, task, workers),
        stress.skill_by_molecule_count(network, task, workers),
        courses(Accurate(network), shown_series(task)),
        shown,
        conditioning,
        left_out,
    )
