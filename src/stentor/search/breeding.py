"""The default search's jobs. Each makes one child, and gives up on it as soon as it looks hopeless."""

from dataclasses import dataclass
from random import Random

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import founder, neighbour
from stentor.chemistry.protocol import Chemistry
from stentor.search.least_squares import Budget, Refinement
from stentor.search.loss import Loss
from stentor.search.pricing import with_best_addition


@dataclass(frozen=True)
class Breeder:
    """`quick`, `fair` and `thorough` are losses on ever more protocols, under ever tighter tolerance."""

    chemistry: Chemistry
    quick: Loss
    fair: Loss
    thorough: Loss
    budget: Budget
    rng: Random

    def loss(self, genome: Genome, measure: Loss) -> float:
        return measure(genome) if self.budget.take(measure.draws) else float("inf")

    def _fit(self, genome: Genome, measure: Loss) -> Refinement[Genome]:
        return Refinement(genome, measure, self.budget)

    def found_lineage(self, bar: float) -> Genome | None:
        """A new lineage, if it does better than `bar`."""
        fit = self._fit(founder(self.chemistry, self.rng), self.quick).run(5)
        # Near a loss of 1 a network only gives the blind guess, and more steps rarely change that.
        if fit.loss < 0.95 or fit.loss < 1.5 * bar < float("inf"):
            fit.run(14, 0.02)
        if bar < float("inf") and not fit.loss < bar:
            return None
        return self._fit(fit.best, self.fair).run(8, 0.02).best if fit.loss < 0.8 else fit.best

    def polish(self, parent: Genome) -> Genome | None:
        return self._fit(parent, self.thorough).run(8, 0.005).best

    def shrink(self, parent: Genome) -> Genome | None:
        options = [parent.without(place).trimmed() for place in parent.removable]
        options.sort(key=lambda genome: self.loss(genome, self.quick))
        if not options:
            return None
        return self._settle(parent, options[min(int(self.rng.expovariate(1.0)), len(options) - 1)], 1.5)

    def extend(self, parent: Genome) -> Genome | None:
        child = with_best_addition(parent, self.fair, self.budget, self.rng)
        return child and self._settle(parent, child, 1.0)

    def recruit(self, parent: Genome) -> Genome | None:
        """A new species does nothing until one reaction makes it and another uses it, so both come at once."""
        child = with_best_addition(parent, self.quick, self.budget, self.rng, recruits=True)
        return child and self._screen(parent, child)

    def vary(self, parent: Genome) -> Genome | None:
        return self._screen(parent, neighbour(parent, self.rng))

    def _screen(self, parent: Genome, child: Genome) -> Genome | None:
        level = self.loss(parent, self.quick)
        fit = self._fit(child, self.quick).run(3)
        for slack in (2.5, 1.3):
            if fit.loss < slack * level:
                fit.run(4, 0.02)
        return self._settle(parent, fit.best, 1.1) if fit.loss < 0.9 * level else None

    def _settle(self, parent: Genome, child: Genome, slack: float) -> Genome | None:
        fit = self._fit(child, self.fair).run(3)
        return fit.run(8, 0.01).best if fit.loss < slack * self.loss(parent, self.fair) else None
