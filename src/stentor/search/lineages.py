"""The default search: lineages change their structure at random, and least squares fits their values."""

import math, os
from dataclasses import dataclass
from functools import lru_cache
from random import Random

import numpy as np

from stentor.chemistry.genome import Genome
from stentor.chemistry.moves import founder, neighbour
from stentor.chemistry.rules import Rules
from stentor.search.measure import Loss
from stentor.search.refine import Budget, Refinement
from stentor.search.state import Limits, Member, SearchState
from stentor.tasks.task import Purpose, Task

def P(n,d): return type(d)(os.environ.get(n,d))
JOBS=P('JOBS',16); SMALL=P('SMALL',4); BIG=P('BIG',16); PEN=P('PEN',0.02); TIRE=P('TIRE',0.01); FOUND=P('FOUND',0.15); OPEN=P('OPEN',6); TOL=P('TOL',0.02); GROW=P('GROW',3.0); TEMP=P('TEMP',3.0); GATE=P('GATE',0.8); PRUNE=P('PRUNE',0.15); POL=P('POL',0.05)

class Lineages:
    def __init__(self, task: Task, rules: Rules, seed: int) -> None:
        self.task, self.rules, self.seed = task, rules, seed
        self.choosing = Loss(task, task.batch(128, Purpose.CHOOSING, seed).thinned(2.0), 3e-3)
        self.training = lru_cache(None)(self._training)
        self.stats = {}

    def _training(self, count, turn):
        return Loss(self.task, self.task.batch(count, Purpose.TRAINING, self.seed, 1000*count+turn).thinned(GROW if count<=BIG else 2.0), TOL if count<=BIG else 3e-3)

    def merit(self, m): return math.log(m.loss + 0.003) + PEN * m.genome.size

    def step(self, state: SearchState, limits: Limits) -> None:
        rng = Random(f"{self.seed} {state.round}")
        pop = state.population
        pop.sort(key=lambda m: self.merit(m) + TIRE * m.failures)
        del pop[48:]
        jobs = []
        for j in range(JOBS):
            if state.round < OPEN or not pop or rng.random() < FOUND: jobs.append((j, None))
            else: jobs.append((j, min(int(rng.expovariate(1 / TEMP)), len(pop) - 1)))
        bar = pop[min(len(pop) - 1, 12)].loss if pop else 1.0
        def work(job):
            j, at = job
            rng = Random(f"{self.seed} {state.round} {j}")
            budget = Budget(should_stop=limits.should_stop)
            small, big = self.training(SMALL, rng.randrange(32)), self.training(BIG, rng.randrange(16))
            if at is None:
                kind='found'
                fit = Refinement(founder(self.rules, rng), small, budget).run(6)
                if fit.loss < 0.95: fit.run(14, 0.02)
                if fit.loss < bar: fit = Refinement(fit.best, big, budget).run(8, 0.02)
                else: return None, budget,kind
            else:
                parent = pop[at]; u = rng.random()
                if u < POL:
                    kind='polish'
                    fit = Refinement(parent.genome, self.training(4*BIG, rng.randrange(4)), budget).run(8, 0.005)
                elif u < POL + PRUNE and parent.genome.size > 1:
                    kind='prune'
                    options = [parent.genome.without(i).trimmed() for i in parent.genome.removable]
                    options.sort(key=small)
                    fit = Refinement(options[min(int(rng.expovariate(1.0)),len(options)-1)], big, budget).run(3)
                    if fit.loss < 1.5*parent.loss: fit.run(6, 0.01)
                else:
                    kind='child'
                    base = self.base(parent.genome, small)
                    fit = Refinement(neighbour(parent.genome, rng), small, budget).run(3)
                    if fit.loss < 2.5 * base: fit.run(4, 0.02)
                    if fit.loss < 1.3 * base: fit.run(4, 0.02)
                    if fit.loss > GATE * base: return None, budget,kind
                    kind='child2'
                    base = self.base(parent.genome, big)
                    fit = Refinement(fit.best, big, budget).run(3)
                    if fit.loss > 1.1* base: return None, budget,kind
                    kind='child3'
                    fit.run(8, 0.01)
            return Member(fit.best, self.choosing(fit.best)), budget,kind
        import time
        def timed(job):
            t=time.perf_counter(); r=work(job); return *r, time.perf_counter()-t
        for (j, at), (child, budget,kind,t) in zip(jobs, limits.workers.map(timed, jobs)):
            state.evaluations += budget.spent
            s=self.stats.setdefault(kind,[0,0,0]); s[0]+=1; s[2]+=t
            if at is None:
                if child and child.loss < np.inf: pop.append(child)
            elif child and self.merit(child) < self.merit(pop[at]):
                s[1]+=1
                gain = self.merit(pop[at]) - self.merit(child)
                pop[at] = child._replace(failures=int(pop[at].failures * math.exp(-10 * gain)))
            else:
                pop[at] = pop[at]._replace(failures=pop[at].failures + 1)
            if child and (not state.front or child.loss < state.front[0].loss): state.front = [child]
        state.round += 1

    def base(self, g, loss): return loss(g)
