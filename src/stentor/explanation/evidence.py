"""Every analysis of one network on one task, gathered."""

from dataclasses import dataclass, field, replace

import pandas as pd

from stentor.assays.association import Design
from stentor.assays.battery import Outcome
from stentor.assays.examination import association_alone
from stentor.engine.accurate import Accurate
from stentor.engine.scoring import Score
from stentor.errors import SolverError
from stentor.explanation.analyses import stress
from stentor.explanation.analyses.beliefs import BeliefFit, fit_beliefs, random_network
from stentor.explanation.analyses.deciding_cases import ShownCase, deciding_cases
from stentor.explanation.analyses.elicitation import Elicitation, elicitation
from stentor.explanation.analyses.manipulations import importance, manipulations, pushed_courses, trial
from stentor.explanation.analyses.memory import Memory, find_memory
from stentor.explanation.analyses.motifs import Motif, connection_density, find_motifs
from stentor.explanation.analyses.roles import Roles, roles_of
from stentor.model.network import Network
from stentor.search.prune import Pruned
from stentor.simulation.courses import Course, courses, shown_series
from stentor.support.workers import Workers
from stentor.tasks.learning import WORLDS
from stentor.tasks.task import Purpose, Task
from stentor.tasks.verdict import Verdict

RANDOM_NETWORKS = 8


@dataclass(frozen=True, eq=False)
class Conditioning:
    """The analyses that need a cue and a reinforcer. The last four need the paper's own tasks.

    `beliefs` begins with the task's own world, or else with ab-ba.
    """

    roles: Roles
    motifs: list[Motif]
    association: Outcome
    elicitation: Elicitation | None
    beliefs: list[BeliefFit] = field(default_factory=list)
    random_correlations: list[float] = field(default_factory=list)
    extinction: pd.DataFrame | None = None
    by_period: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Explanation:
    """The memory and the motifs are the core's. `verdicts` are of both, and the rest of the whole network."""

    task: Task
    network: Network
    score: Score
    core: Network
    core_score: Score
    verdicts: dict[str, Verdict]
    cases: list[ShownCase] = field(repr=False)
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

    @property
    def verdict(self) -> Verdict | None:
        return self.score.verdict


def _conditioning(network: Network, core: Network, task: Task, workers: Workers) -> Conditioning | None:
    if (roles := roles_of(task)) is None:
        return None
    cue, reinforcer, given = roles.cue, roles.reinforcer, task.stimulation
    gap = roles.gap or roles.window
    design = Design(
        stimulus=cue.species,
        control=reinforcer.species,
        output=roles.output,
        dose=cue.dose,
        control_dose=reinforcer.dose,
        # The paper's tasks differ in their periods, and share one here so that they can be compared.
        period=2 if given else max(roles.period, 3 * gap),
        gap=gap,
    )
    found = Conditioning(
        roles,
        [
            motif
            for each in (cue.species, *roles.other_cues)
            for motif in find_motifs(core, each, reinforcer.species, roles.output)
        ],
        association_alone(Accurate(network), design),
        elicitation(Accurate(network), task),
    )
    if not given:
        return found
    own = task.name if task.name in WORLDS else "ab-ba"
    subjects = [(network, world) for world in dict.fromkeys((own, *WORLDS))]
    controls = [(random_network(seed), own) for seed in range(RANDOM_NETWORKS)]
    fits = workers.map(lambda job: fit_beliefs(*job, given), subjects + controls)
    return replace(
        found,
        beliefs=fits[: len(subjects)],
        random_correlations=[fit.correlation for fit in fits[len(subjects) :]],
        extinction=stress.extinction(network, given.bolus),
        by_period=stress.skill_by_period(network, task.name, given, workers),
    )


def explain(pruned: Pruned, task: Task, scores: tuple[Score, Score], workers: Workers) -> Explanation:
    """`scores` are those of the whole network and of the core."""
    network, core = pruned.path[0], pruned.core
    path = trial(pruned.path, task, task.batch(24 if task.parts else 96, Purpose.REPORTING), workers)
    memory, conditioning, left_out = None, None, ""
    shown: list[Course] = []
    if roles_of(task) and not (core.is_set_by_species and set(core.ids).issuperset(task.ports)):
        left_out = "they move species' levels, and this model also depends on time or on what is no species"
    else:
        try:
            memory = find_memory(core, task, workers)
            shown = pushed_courses(core, task, (*memory.long_term[:1], *memory.short_term[:1]))
            conditioning = _conditioning(network, core, task, workers)
        except SolverError as error:
            # These go far beyond the task, where a network that conserves nothing may blow up.
            memory, shown, left_out = None, [], f"beyond the task {error}"
    memory = memory or Memory((), (), pd.DataFrame(), manipulations(core, task, workers))
    networks = {"whole network": network} | ({} if core is network else {"core": core})
    verdicts = {label: each.verdict for label, each in zip(networks, scores, strict=False) if each.verdict}
    return Explanation(
        task,
        network,
        scores[0],
        core,
        scores[1],
        verdicts,
        deciding_cases(task, networks, verdicts),
        connection_density(network),
        importance(network, task, workers),
        importance(core, task, workers),
        pd.DataFrame(
            {"reactions": [len(each.conversions) for each in pruned.path], "standing": path.standing}
        ),
        memory,
        stress.skill_by_rate_error(network, task, workers),
        stress.skill_by_molecule_count(network, task, workers),
        courses(Accurate(network), shown_series(task), task.inputs),
        shown,
        conditioning,
        left_out,
    )
