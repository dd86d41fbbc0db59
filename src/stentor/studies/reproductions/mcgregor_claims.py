"""What McGregor et al. 2012 report, beside what their algorithm and our default search give."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd

from stentor.assays.motifs import MOTIFS, census
from stentor.engine.evaluator import Evaluator
from stentor.explanation.analyses.beliefs import BeliefFit, fit_beliefs
from stentor.explanation.analyses.manipulations import pushed_courses
from stentor.formats import native
from stentor.model.network import Network
from stentor.simulation.courses import Course, courses, shown_series
from stentor.studies.reproductions.claims import FAILS, HOLDS, MEASURED, UNCLEAR, Claim, above, near
from stentor.studies.reproductions.mcgregor import BELIEF_WORLDS, VARIANTS, McGregorRuns
from stentor.support import intervals
from stentor.support.estimate import Estimate
from stentor.tasks.catalog import get_task
from stentor.tasks.learning import FIVE

FIT = 0.5
"""The skill from which a network counts as having learnt. The paper gives no threshold."""


def _share(flags: pd.Series) -> Estimate:
    return intervals.share(int(flags.astype(bool).sum()), len(flags))


def _commonest(claim: str, cores: pd.DataFrame) -> Claim:
    counts = Counter(name for names in cores.motifs for name in names)
    rival = max(counts[name] for name in MOTIFS if name != "two memories")
    lead = intervals.share(counts["two memories"], counts["two memories"] + rival)
    listed = ", ".join(f"{name} {counts[name]}" for name in MOTIFS) + f", of {len(cores)} cores"
    return Claim(claim, "commonest", listed, above(lead, 0.5))


def pavlov_claims(cores: pd.DataFrame) -> Iterator[Claim]:
    yield _commonest(
        "It is the commonest once S must elicit the response (pavlov cores, default search)", cores
    )
    yield Claim(
        "Those cores that have it with O itself as the short-term memory (share)",
        "–",
        str(_share(cores.output_as_trace)),
        MEASURED,
    )


def _claims(study: McGregorRuns, method: str) -> Iterator[Claim]:
    def row(claim: str, paper: str, estimate: Estimate, judge: Callable[[Estimate], str]) -> Claim:
        return Claim(claim, paper, str(estimate), judge(estimate))

    def always(estimate: Estimate) -> str:
        return HOLDS if estimate.value == 1 else FAILS if estimate.value < 1 else UNCLEAR

    for task in FIVE:
        yield row(
            f"Fit networks evolve for {task} (mean skill)",
            "about 10 networks",
            study.mean(method, "skill", task),
            lambda e: above(e, FIT),
        )
    generalists = study.of(method, "all")
    yield row(
        f"A few solve all five (share of runs with every skill over {FIT})",
        "a few",
        _share(generalists.worst_part > FIT),
        lambda e: HOLDS if e.value else FAILS,
    )
    runs = study.of(method, *FIVE)
    fit = runs[runs.skill > FIT]
    yield row(
        "Reactions in an evolved network (mean)",
        "11.9",
        intervals.mean(fit.reactions),
        lambda e: near(e, 11.9, 2),
    )
    yield row(
        "Reactions after pruning to within 10% (mean)",
        "4.7",
        intervals.mean(fit.core_reactions),
        lambda e: near(e, 4.7, 1),
    )
    yield _commonest("The two-memory motif is the commonest of the three", fit)
    with_motif = generalists[generalists.worst_part > FIT].motifs.map(lambda names: "two memories" in names)
    yield row("Networks for all tasks use that motif (share)", "all", _share(with_motif), always)
    yield row(
        "More decay of a memory species silences the response, and more inflow produces it (share)",
        "one example",
        _share(fit.pushes_work),
        lambda e: HOLDS if e.value else FAILS,
    )
    for world, random, transferred in zip(BELIEF_WORLDS, (0.82, 0.06), (0.83, 0.73), strict=True):
        yield row(
            f"Beliefs follow the posterior on {world} (correlation)",
            "0.97 to 0.98",
            intervals.mean(fit[fit.task == world][world]),
            lambda e: near(e, 0.975, 0.025),
        )
        if method == "paper":
            yield row(
                f"The same for random networks on {world}",
                str(random),
                study.mean("random", world),
                partial(near, value=random, margin=0.1),
            )
        yield row(
            f"The same for two-bit networks on {world}",
            str(transferred),
            intervals.mean(fit[fit.task == "two-bit"][world]),
            partial(near, value=transferred, margin=0.1),
        )
    yield row("The response falls when S comes alone (share)", "all", _share(fit.falls), always)
    yield row(
        "It falls further than with rest: true extinction (share)",
        "–",
        _share(fit.extinguishes),
        lambda _: MEASURED,
    )
    yield row(
        "Skill is best within 0.7 to 1.4 times the evolved period (share)",
        "qualitative",
        _share(fit.best_tempo.between(0.7, 1.4)),
        lambda e: above(e, 0.5),
    )
    if method == "paper":
        usual = study.of(method, "two-bit")
        for variant in ("rearrangement", "polymer"):
            lead = intervals.difference(usual.skill, study.of(method, "two-bit", variant=variant).skill)
            yield row(
                f"The aggregate chemistry beats {variant} (lead in skill on two-bit)",
                "qualitative",
                lead,
                lambda e: above(e, 0),
            )
        for variant in list(VARIANTS)[:4]:
            yield row(
                f"Connection density: {variant}",
                "method only",
                intervals.mean(study.of(method, "two-bit", variant=variant).density),
                lambda _: MEASURED,
            )


def _sensitisation_claims(study: McGregorRuns) -> Iterator[Claim]:
    for task, skill in study.of("sensitising").set_index("task").skill.items():
        possible = "clocked" in task and task != "non-clocked"
        verdict = HOLDS if (skill > FIT) == possible else FAILS
        yield Claim(
            f"Sensitisation {'can' if possible else 'cannot'} solve {task} (skill of a fitted sensitising network)",
            "Table 1",
            f"{skill:.3f}",
            verdict,
        )


@dataclass(frozen=True, eq=False)
class McGregorStudy:
    """The examples come from the best network that the paper's algorithm found for each task."""

    runs: McGregorRuns
    claims: pd.DataFrame
    census: pd.DataFrame
    pavlov_census: pd.DataFrame
    courses: dict[str, list[Course]]
    core: Network
    memories: tuple[str, ...]
    pushed: list[Course]
    beliefs: BeliefFit


def summarise(runs: McGregorRuns, evaluator: Evaluator) -> McGregorStudy:
    default = {claim.claim: claim.ours for claim in _claims(runs, "default")}
    pavlov = runs.of("census")
    pavlov = pavlov[pavlov.passed.astype(bool)]
    claims = pd.DataFrame([*_claims(runs, "paper"), *_sensitisation_claims(runs), *pavlov_claims(pavlov)])
    papers = runs.of("paper", *FIVE)
    ab_ba = runs.of("paper", "ab-ba")
    core = runs.best("ab-ba", "core")
    memories = tuple(ab_ba.memories[ab_ba.skill.idxmax()])
    return McGregorStudy(
        runs,
        claims.assign(default_search=claims.claim.map(default).fillna("–")),
        census(map(native.read, papers[papers.skill > FIT].core)),
        census(map(native.read, pavlov.core)),
        {task: courses(evaluator.simulator(runs.best(task)), shown_series(get_task(task))) for task in FIVE},
        core,
        memories,
        pushed_courses(core, get_task("ab-ba"), memories, evaluator),
        fit_beliefs(runs.best("ab-ba"), "ab-ba"),
    )
