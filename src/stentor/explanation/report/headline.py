"""The first thing that a network's page says: its verdict, its size and its mechanism, in words."""

from stentor.assays.page import WORDS
from stentor.explanation.analyses.motifs import MOTIFS
from stentor.explanation.evidence import Explanation


def _headline(found: Explanation) -> list[str]:
    """Nothing that fails the task's test is said to solve the task."""
    task, skill, verdict = found.task, found.score.skill, found.verdict
    scored = f"{found.score} {'on unseen protocols' if task.is_random else 'on the fixed protocol'}."
    if skill is not None:
        scored += f" In skill, {task.yardstick}."
    if verdict and not verdict.passed:
        return [f"This network FAILS the test of “{task.name}”: {verdict.evidence}.", f"It has {scored}"]
    if skill is None:
        verb = "solves" if verdict and not task.test.left_out else "runs"
    else:
        verb = "solves" if skill >= 0.8 else "partly solves" if skill >= 0.2 else "does not solve"
    passes = [f"It passes the task's independent test: {verdict.evidence}."] if verdict else []
    return [f"This network {verb} “{task.name}”: {scored}", *passes]


def finding(found: Explanation) -> list[str]:
    task, memory, core_verdict = found.task, found.memory, found.core_score.verdict
    sizes = f"It has {found.network.size_in_words}. Its core has {found.core.size_in_words}, with {found.core_score}"
    if core_verdict:
        sizes += ", and passes the test" if core_verdict.passed else ", and fails the test"
    said = [*_headline(found), f"{sizes}."]
    if task.test.left_out:
        said.append(f"Not tested: {'; '.join(task.test.left_out)}.")
    if found.left_out_because:
        said.append(f"The tests of memory and belief are left out, since {found.left_out_because}.")
    if found.conditioning:
        kept = "No single species of the core carries a learnt response."
        if memory.long_term:
            kept = f"The core keeps what it has learnt in the level of {' and '.join(memory.long_term)}."
        if memory.short_term:
            kept += (
                f" The gap from one stimulus to the other is bridged by {' and '.join(memory.short_term)}."
            )
        names = dict.fromkeys(motif.name for motif in found.conditioning.motifs)
        motifs = " and ".join(f"“{name}” ({MOTIFS[name]})" for name in names)
        if not found.core.is_mass_action:
            kept += " The paper's motifs are of mass action, so they were not looked for."
        else:
            kept += f" It has the paper's motif {motifs}." if names else " It has none of the paper's motifs."
        said.append(kept)
        tested = found.conditioning.association
        if found.conditioning.elicitation:
            said.append(str(found.conditioning.elicitation))
        said.append(
            "Is it associative by the assay, which starts from rest and counts only what "
            f"{found.conditioning.roles.cue.species} adds to "
            f"the output? {WORDS[tested.verdict].capitalize()} ({tested.detail})."
        )
    return said
