"""The first thing that a network's page says: its verdict, its size and its mechanism, in words."""

from stentor.assays.motifs import MOTIFS
from stentor.assays.outcome import WORDS
from stentor.explanation.evidence import SOME_SKILL, Explanation, shows_no_learning


def _headline(evidence: Explanation) -> list[str]:
    """Nothing that fails the task's test is said to solve the task."""
    task = evidence.task
    skill = evidence.score.skill
    verdict = evidence.verdict
    scored = f"{evidence.score} {'on unseen protocols' if task.is_random else 'on the fixed protocol'}."
    if skill is not None:
        scored += f" In skill, {task.yardstick}."
    if verdict and not verdict.passed:
        return [f"This network FAILS the test of “{task.name}”: {verdict.evidence}.", f"It has {scored}"]
    if skill is None:
        verb = "solves" if verdict and not task.test.left_out else "runs"
    else:
        verb = "solves" if skill >= 0.8 else "partly solves" if skill >= SOME_SKILL else "does not solve"
    passes = [f"It passes the task's independent test: {verdict.evidence}."] if verdict else []
    return [f"This network {verb} “{task.name}”: {scored}", *passes]


def finding(evidence: Explanation) -> list[str]:
    task = evidence.task
    memory = evidence.memory
    core_verdict = evidence.core_score.verdict
    sizes = f"It has {evidence.network.size_in_words}. "
    sizes += f"Its core has {evidence.core.size_in_words}, with {evidence.core_score}"
    if evidence.core is evidence.network and (evidence.score.skill or 0) < 0:
        sizes = f"It has {evidence.network.size_in_words}. With a skill below 0, it is left as its own core"
    elif core_verdict:
        sizes += ", and passes the test" if core_verdict.passed else ", and fails the test"
    said = [*_headline(evidence), f"{sizes}."]
    if task.test.left_out:
        said.append(f"Not tested: {'; '.join(task.test.left_out)}.")
    if evidence.left_out_because:
        said.append(f"The tests of memory and belief are left out, since {evidence.left_out_because}.")
    if evidence.conditioning:
        learns = not shows_no_learning(evidence.score, evidence.conditioning)
        kept = "No single species of the core carries a learnt response."
        if not learns:
            kept = "It shows next to no learning, so no species is named as its memory."
        if memory.long_term:
            kept = f"The core keeps what it has learnt in the level of {' and '.join(memory.long_term)}."
        if memory.short_term:
            kept += (
                f" The gap from one stimulus to the other is bridged by {' and '.join(memory.short_term)}."
            )
        names = dict.fromkeys(motif.name for motif in evidence.conditioning.motifs)
        motifs = " and ".join(f"“{name}” ({MOTIFS[name]})" for name in names)
        if not evidence.core.is_mass_action:
            kept += " The paper's motifs are of mass action, so they were not looked for."
        else:
            kept += f" It has the paper's motif {motifs}." if names else " It has none of the paper's motifs."
        said.append(kept)
        tested = evidence.conditioning.association
        if learns and evidence.conditioning.elicitation:
            said.append(str(evidence.conditioning.elicitation))
        said.append(
            "Is it associative by the assay, which starts from rest and counts only what "
            f"{evidence.conditioning.roles.cue.species} adds to "
            f"the output? {WORDS[tested.verdict].capitalize()} ({tested.detail})."
        )
    return said
