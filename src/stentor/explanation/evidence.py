"""Every analysis of one network on one task, gathered."""

from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from stentor.assays.design import Design
from stentor.assays.examination import association_alone
from stentor.assays.motifs import Motif, connection_density, find_motifs
from stentor.assays.outcome import Outcome
from stentor.engine.evaluator import Evaluator
from stentor.engine.scoring import Score
from stentor.errors import SolverError
from stentor.explanation.analyses import stress
from stentor.explanation.analyses.beliefs import BeliefFit, fit_beliefs, random_network
from stentor.explanation.analyses.deciding_cases import ShownCase, deciding_cases
from stentor.explanation.analyses.elicitation import Elicitation, elicitation
from stentor.explanation.analyses.extinction import extinction_curve
from stentor.explanation.analyses.manipulations import importance, manipulations, pushed_courses, trial
from stentor.explanation.analyses.memory import Memory, find_memory
from stentor.explanation.analyses.roles import Roles, roles_of
from stentor.explanation.specimen import SearchRecord, Specimen
from stentor.model.network import Network
from stentor.simulation.courses import Course, courses, shown_series
from stentor.tasks.learning import WORLDS
from stentor.tasks.task import Purpose, Task
from stentor.tasks.verdict import Verdict

RANDOM_NETWORKS = 8
SOME_SKILL = 0.2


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
    search: SearchRecord | None = field(repr=False)

    @property
    def verdict(self) -> Verdict | None:
        return self.score.verdict


def _at_the_tasks_scale(association: Outcome, wanted: float) -> Outcome:
    """The assay knows no scale but the model's own, so it would count a response that is nothing to the task."""
    if not association.verdict or abs(association.data.response[0]) > 0.01 * wanted:
        return association
    detail = "pairing does change the response, but that stays under 1% of what the task asks for"
    return replace(association, verdict=False, detail=detail, figures={})


def _conditioning(network: Network, task: Task, evaluator: Evaluator) -> Conditioning | None:
    """Without the motifs, which must wait for the core."""
    if (roles := roles_of(task)) is None:
        return None
    cue, reinforcer, observed = roles.cue, roles.reinforcer, task.observed
    gap = roles.gap
    design = Design(
        stimulus=cue.species,
        control=reinforcer.species,
        output=roles.output,
        dose=cue.dose,
        control_dose=reinforcer.dose,
        # The paper's tasks differ in their periods, and share one here so that they can be compared.
        period=2 if observed else max(roles.period, 3 * gap, 3 * (cue.width or 0)),
        gap=gap,
        width=cue.width,
    )
    conditioning = Conditioning(
        roles,
        [],
        _at_the_tasks_scale(association_alone(network, design, evaluator), roles.level),
        elicitation(evaluator.simulator(network), task),
    )
    if not observed:
        return conditioning
    own, given = observed.world, observed.stimulation
    subjects = [(network, world) for world in dict.fromkeys((own, *WORLDS))]
    controls = [(random_network(seed), own) for seed in range(RANDOM_NETWORKS)]
    fits = evaluator.map(
        lambda job: fit_beliefs(job[0], job[1], given, evaluator=evaluator), subjects + controls
    )
    return replace(
        conditioning,
        beliefs=fits[: len(subjects)],
        random_correlations=[fit.correlation for fit in fits[len(subjects) :]],
        extinction=extinction_curve(network, evaluator, given.bolus),
        by_period=stress.skill_by_period(network, observed, evaluator),
    )


def _with_motifs(conditioning: Conditioning, core: Network) -> Conditioning:
    roles = conditioning.roles
    motifs = [
        motif
        for cue in (roles.cue.species, *roles.other_cues)
        for motif in find_motifs(core, cue, roles.reinforcer.species, roles.output)
    ]
    return replace(conditioning, motifs=motifs)


def shows_no_learning(score: Score, conditioning: Conditioning) -> bool:
    """Any slow species differs after two histories, which alone is no reason to call it a memory."""
    return score.skill is not None and score.skill < SOME_SKILL and not conditioning.association.verdict


def _can_be_moved(network: Network, task: Task) -> bool:
    return network.is_set_by_species and set(network.ids).issuperset(task.ports)


def gather_evidence(specimen: Specimen, evaluator: Evaluator, search: SearchRecord | None) -> Explanation:
    network, task, score = specimen.network, specimen.task, specimen.score
    # What concerns the whole network goes on while it is pruned, which uses one core most of the time.
    start = evaluator.workers.start
    by_molecule_count = start(lambda: stress.skill_by_molecule_count(network, task, evaluator))
    by_rate_error = start(lambda: stress.skill_by_rate_error(network, task, evaluator))
    of_whole = partial(_conditioning, network, task, evaluator)
    # Where only the core can be moved, this is put off until that is known.
    whole_conditioning = start(of_whole) if _can_be_moved(network, task) else of_whole
    scores = score, specimen.core_score
    pruned, core = specimen.pruned, specimen.core
    path = trial(pruned.path, task, task.batch(24 if task.parts else 96, Purpose.REPORTING), evaluator)
    memory, conditioning, left_out = None, None, ""
    shown: list[Course] = []
    if roles_of(task) and not _can_be_moved(core, task):
        left_out = "they move species' levels, and this model also depends on time or on what is no species"
    else:
        try:
            memory = find_memory(core, task, evaluator)
            if conditioning := whole_conditioning():
                conditioning = _with_motifs(conditioning, core)
                memory = memory.unnamed() if shows_no_learning(score, conditioning) else memory
            shown = pushed_courses(core, task, (*memory.long_term[:1], *memory.short_term[:1]), evaluator)
        except SolverError as error:
            # These go far beyond the task, where a network that conserves nothing may blow up.
            memory = conditioning = None
            left_out = f"beyond the task {error}"
    memory = memory or Memory((), (), pd.DataFrame(), manipulations(core, task, evaluator))
    networks = {"whole network": network} | ({} if core is network else {"core": core})
    verdicts = {label: each.verdict for label, each in zip(networks, scores, strict=False) if each.verdict}
    return Explanation(
        task,
        network,
        scores[0],
        core,
        scores[1],
        verdicts,
        deciding_cases(task, networks, verdicts, evaluator),
        connection_density(network),
        importance(network, task, evaluator),
        importance(core, task, evaluator),
        pd.DataFrame(
            {
                "reactions": [len(each.conversions) for each in pruned.path],
                "skill_or_error": path.skill_or_error,
            }
        ),
        memory,
        by_rate_error(),
        by_molecule_count(),
        courses(evaluator.simulator(network), shown_series(task), task.inputs, task.outputs),
        shown,
        conditioning,
        left_out,
        search,
    )
