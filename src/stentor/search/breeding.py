"""The default search's jobs. Each makes one child, and gives up on it as soon as it looks hopeless."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import founder, neighbour
from stentor.chemistry.protocol import Chemistry
from stentor.engine.fast import LANES
from stentor.search.least_squares import Budget, Refinement
from stentor.search.loss import Loss
from stentor.search.pricing import with_best_addition
from stentor.search.shedding import without_idle_reactions
from stentor.support.arrays import Floats


@dataclass(frozen=True)
class Breeder:
    """`quick`, `fair` and `thorough` are losses on ever more protocols, under ever tighter tolerance."""

    chemistry: Chemistry
    loss_at: Callable[[int], Loss]
    budget: Budget
    rng: Random

    @property
    def quick(self) -> Loss:
        return self.loss_at(0)

    @property
    def fair(self) -> Loss:
        return self.loss_at(1)

    @property
    def thorough(self) -> Loss:
        return self.loss_at(2)

    def loss(self, genome: Genome, measure: Loss) -> float:
        return measure(genome) if self.budget.take(measure.draws) else float("inf")

    def _sway(self, genome: Genome) -> Floats | None:
        """Which values matter most, from a batch so small that asking costs less than a second pass of a larger one."""
        if len(genome.knobs.places) < LANES or 3 * self.quick.stops > self.fair.stops:
            return None
        glance = self._fit(genome, self.quick)
        if glance.finished:
            return None
        sway = np.linalg.norm(glance.jacobian, axis=0)
        sway[-2:] = sway.max()  # The newest reactions may still be too slow to show.
        return np.asarray(sway)

    def _fit(self, genome: Genome, measure: Loss, sway: Floats | None = None) -> Refinement[Genome]:
        return Refinement(genome, measure, self.budget, sway)

    def found_lineage(self, bar: float) -> Genome | None:
        """A new lineage, if it does better than `bar`."""
        fit = self._fit(founder(self.chemistry, self.rng), self.quick).run(5)
        # Near a loss of 1 a network only gives the blind guess, and more steps rarely change that.
        if fit.loss < 0.95 or fit.loss < 1.5 * bar < float("inf"):
            fit.run(14, 0.02)
        # Most that get under the bar have only learnt their few protocols, and one cheap look at others shows it.
        if bar < float("inf") and (not fit.loss < bar or self.loss(fit.best, self.fair) > 1.2 * bar):
            return None
        if not fit.loss < 0.8:
            return fit.best
        return without_idle_reactions(self._fit(fit.best, self.fair, fit.sway).run(8, 0.02))

    def polish(self, parent: Genome) -> Genome | None:
        return self._fit(parent, self.thorough, self._sway(parent)).run(6, 0.005).best

    def shrink(self, parent: Genome) -> Genome | None:
        options = [parent.without(place).trimmed() for place in parent.removable]
        options.sort(key=lambda genome: self.loss(genome, self.quick))
        if not options:
            return None
        return self._settle(parent, options[min(int(self.rng.expovariate(1.0)), len(options) - 1)], 1.5)

    def extend(self, parent: Genome) -> Genome | None:
        child = with_best_addition(self._fit(parent, self.fair, self._sway(parent)), self.rng)
        return child and self._settle(parent, child, 1.0)

    def recruit(self, parent: Genome) -> Genome | None:
        """A new species does nothing until one reaction makes it and another uses it, so both come at once."""
        child = with_best_addition(self._fit(parent, self.quick), self.rng, recruits=True)
        return child and self._screen(parent, child)

    def vary(self, parent: Genome) -> Genome | None:
        return self._screen(parent, neighbour(parent, self.rng))

    def _screen(self, parent: Genome, child: Genome) -> Genome | None:
        level = self.loss(parent, self.quick)
        fit = self._fit(child, self.quick).run(3)
        for slack in (2.5, 1.3):
            if fit.loss < slack * level:
                fit.run(4, 0.02)
        return self._settle(parent, fit.best, 1.1, fit.sway) if fit.loss < 0.9 * level else None

    def _settle(
        self, parent: Genome, child: Genome, slack: float, sway: Floats | None = None
    ) -> Genome | None:
        fit = self._fit(child, self.fair, self._sway(child) if sway is None else sway).run(3)
        if not fit.loss < slack * self.loss(parent, self.fair):
            return None
        # A reaction may serve the task's test alone, which training seldom sees. New ones come last.
        spares_old_reactions = self.fair.task.test and self.rng.random() < 0.5
        return without_idle_reactions(fit.run(6, 0.01), parent.size if spares_old_reactions else 0)
