"""The section on where a network keeps its memory."""

import numpy as np
import pandas as pd

from stentor.engine.evaluator import Evaluator
from stentor.explanation.evidence import Explanation
from stentor.simulation.figures import dynamics_plot
from stentor.support.page import Block, Section, Table

_COLUMNS = (
    "“Response carried” is the share of the learnt response that moves when only that species is copied between "
    "a trained and an untrained network. “Trace carried” is the share of a pairing's effect that is lost when only "
    "that species is reset within the gap. Half-lives are of those differences, at rest."
)
_PUSHES = (
    "The core's mean output where the target is high, and where it is low. Few protocols are used, so compare "
    "with the first row. A row is blank where the output runs away."
)


def _pushes(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    outputs = table[["output_when_high", "output_when_low"]].abs().max(axis=1)
    shown = table.rename(columns={"skill_or_error": measure})
    shown.loc[outputs > 30 * outputs[0], [measure, "output_when_high", "output_when_low"]] = np.nan
    return shown


def memory_section(evidence: Explanation, _: Evaluator) -> Section:
    task = evidence.task
    pushes = Table("manipulations", _pushes(evidence.memory.manipulations, evidence.score.measure), _PUSHES)
    if not evidence.conditioning:
        return Section("Pushing each species", [pushes])
    blocks: list[Block] = [Table("memory", evidence.memory.evidence, _COLUMNS)]
    if pushed := evidence.pushed_courses:
        caption = "The core with a memory species pushed, as in the paper's Figure 13."
        blocks.append(
            dynamics_plot("manipulations-dynamics", caption, pushed, task.inputs, task.outputs, task.units, 2)
        )
    return Section("Where the memory is", [*blocks, pushes])
