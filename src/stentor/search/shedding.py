"""Shedding the reactions that a fit has found no use for. They would slow every later fit of the lineage."""

from stentor.chemistry.genome import Genome
from stentor.search.least_squares import Refinement

_SHARE_OF_ITS_COST = 0.25
"""A reaction goes if it earns less than this. One that earns a little more may yet grow into something."""
_MOST_MISSES = 2


def without_idle_reactions(fit: Refinement[Genome], spared: int = 0) -> Genome:
    """The fit's linear model says which to try, at one evaluation each. The first `spared` are not tried."""
    genome = fit.best
    if fit.loss == float("inf"):
        return genome
    allowed_rise = _SHARE_OF_ITS_COST * genome.chemistry.cost_of_a_reaction
    knob_of = {place - genome.structure.first_rate: knob for knob, place in enumerate(genome.knobs.places)}
    options = [reaction for reaction in genome.removable if reaction >= spared and reaction in knob_of]
    idle, misses = [], 0
    for reaction in sorted(options, key=lambda each: fit.rise_on_zeroing(knob_of[each])):
        if misses >= _MOST_MISSES or fit.rise_on_zeroing(knob_of[reaction]) > allowed_rise:
            break
        if fit.try_zeroing(knob_of[reaction], allowed_rise):
            idle.append(reaction)
        else:
            misses += 1
    genome = fit.best
    for reaction in sorted(idle, reverse=True):
        genome = genome.without(reaction)
    return genome.trimmed() if idle else genome
