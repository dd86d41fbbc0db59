"""Other ways to search. Each takes a task, a seed, its seconds and its settings, and gives (seconds, leader) pairs.

All are fitted to the ideal observer where their method allows it, as ours is, and none is charged for compiling.
"""

import time
from itertools import combinations_with_replacement, product
from random import Random

import numpy as np
from rivals import STEP

from stentor import Network, Reaction, Species, side
from stentor.chemistry.catalog import chemistry_for
from stentor.chemistry.moves import founder
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine.evaluator import Evaluator
from stentor.engine.fast import LANES, Effort
from stentor.evolution.plan import plan_run
from stentor.evolution.run import evolution
from stentor.search.judging import Judge
from stentor.search.loss import Loss
from stentor.support.workers import threads
from stentor.tasks.task import Purpose


def watched(task, workers=1, prepare=lambda run: None, **settings):
    """One of our own runs. Its leaders are functions that give a network, and only those that pass count."""
    run, leaders, genomes = evolution(*plan_run(task, settings), Evaluator()), [], [None]
    prepare(run)

    def watch(*_):
        winner = run.search.winner(run.state)
        if winner and winner.passed and winner.genome is not genomes[-1]:
            genomes.append(genome := winner.genome)
            leaders.append((run.seconds, lambda: genome.trimmed().network()))

    with threads(workers) as pool:
        run.run(pool, watch)
    return run, leaders


def paper(task, seed, seconds, **settings):
    return watched(task, method="paper", seed=seed, seconds=seconds, **settings)[1]


def cma_es(task, seed, seconds, sigma, protocols):
    """Restarts on one random structure after another, with the default search's loss, lanes and choosing protocols."""
    import cma

    rng, leaders, best = Random(seed), [], np.inf
    chemistry = chemistry_for(task, ChemistrySettings())
    batch = task.thin(task.batch(protocols, Purpose.TRAINING, seed), 3.0)
    loss = Loss(task, batch, Evaluator(), Effort(0.05))
    judge = Judge(task, seed, 0.0, Evaluator())
    judge.warm_up(founder(chemistry, rng))
    began = time.perf_counter()
    while time.perf_counter() - began < seconds:
        genome = founder(chemistry, rng)
        knobs = genome.knobs
        options = {
            "popsize": LANES,
            "seed": rng.randrange(1, 2**31),
            "verbose": -9,
            "tolfun": 5e-3,
            "maxiter": 100,
            "bounds": [knobs.encode(knobs.lower), knobs.encode(knobs.upper)],
        }
        strategy = cma.CMAEvolutionStrategy(knobs.encode(genome.values[knobs.places]), sigma, options)
        record = 1.5 * best
        while not strategy.stop() and time.perf_counter() - began < seconds:
            points = strategy.ask()
            values = np.repeat(genome.values[:, None], len(points), axis=1)
            values[knobs.places] = knobs.decode(np.transpose(points))
            if (residuals := loss.residuals(genome, values)) is None:
                break
            losses = np.square(residuals).sum(axis=0)
            strategy.tell(points, losses.tolist())
            if losses.min() < 0.97 * record:
                record, claimant = losses.min(), genome.with_values(values[:, losses.argmin()])
                if (unseen := judge.choosing(claimant)) < best:
                    best = unseen
                    leaders.append((time.perf_counter() - began, claimant.network))
    return leaders


def _on_the_grid(batch, steps):
    """Boluses (step × input × series), and the ideal outputs and weights (step × series)."""
    doses, samples, count = batch.doses, batch.samples, len(batch.series)
    boluses, ideal, weight = np.zeros((steps, 2, count)), np.zeros((steps, count)), np.zeros((steps, count))
    boluses[np.rint(doses.time / STEP).astype(int), doses.port, doses.series] = doses.amount
    at = np.rint(samples.time / STEP).astype(int) - 1, samples.series
    ideal[at], weight[at] = samples.ideal, samples.weight
    return boluses, ideal, weight


def gradient_descent(task, seed, seconds, species, rate, penalty):
    """Adam on every reaction of up to two molecules a side, with a penalty on their rates (Mordvintsev et al. 2023).

    It is freer than ours, since its reactions need conserve nothing and need not run backward.
    """
    import jax
    import jax.numpy as jnp

    names = ["S", "C", "O", *(f"X{number}" for number in range(species - 3))]
    pairs = np.array(
        list(combinations_with_replacement(range(species + 1), 2))
    )  # The last stands for nothing.
    counts = (pairs[:, :, None] == np.arange(species)).sum(axis=1).astype(np.float32)
    pickers = [jnp.eye(species + 1)[each] for each in pairs.T]

    def loss(values, grid):
        rates, initial = values
        changes = (rates @ counts - rates.sum(axis=1, keepdims=True) * counts).T

        def step(x, given):
            boluses, ideal, weight = given
            x = x.at[:2].add(boluses)
            levels = jnp.vstack((x, jnp.ones_like(x[:1])))
            x = jnp.clip(x + STEP * changes @ ((pickers[0] @ levels) * (pickers[1] @ levels)), 0, 100)
            return x, weight @ (x[2] - ideal) ** 2

        errors = jax.lax.scan(step, jnp.tile(initial[:, None], grid[1].shape[1]), grid)[1]
        return errors.sum() + penalty * rates.sum()

    @jax.jit
    def improved(values, means, squares, turn, grid):
        error, slopes = jax.value_and_grad(loss)(values, grid)
        slopes = jax.tree.map(lambda each: jnp.nan_to_num(each / (jnp.linalg.norm(each) + 1e-9)), slopes)
        means = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, means, slopes)
        squares = jax.tree.map(lambda old, new: 0.99 * old + 0.01 * new**2, squares, slopes)
        pace = rate * jnp.sqrt(1 - 0.99**turn) / (1 - 0.9**turn)

        def moved(value, mean, square):
            # Steps grow with the value, so that slow and fast reactions can both be tuned.
            return jnp.clip(value - pace * (value + 0.01) * mean / (jnp.sqrt(square) + 1e-9), 0, 60)

        return jax.tree.map(moved, values, means, squares), means, squares, error

    def network(rates, initial):
        sides = [side(*(names[each] for each in pair if each < species)) for pair in pairs]
        reactions = [
            Reaction(f"R{left}_{right}", sides[left], sides[right], float(rates[left, right]))
            for left, right in product(range(len(pairs)), repeat=2)
            if left != right and rates[left, right] > 0
        ]
        return Network(tuple(map(Species, names, initial.tolist(), strict=True)), tuple(reactions))

    batches = [task.batch(4, Purpose.TRAINING, seed, turn) for turn in range(64 if task.is_random else 1)]
    steps = round(batches[0].series[0].duration / STEP)
    grids = [jax.tree.map(jnp.asarray, _on_the_grid(each, steps)) for each in batches]
    rng = np.random.default_rng(seed)
    rates = rng.exponential(0.2 / len(pairs), (len(pairs),) * 2)
    rates[(pairs == species).sum(axis=1) == 1, -1] = 10 ** rng.uniform(-1, 0.7, species)  # Decay.
    values = jnp.asarray(rates, jnp.float32), jnp.full(species, 0.3, jnp.float32)
    means = squares = jax.tree.map(jnp.zeros_like, values)
    jax.block_until_ready(improved(values, means, squares, 1, grids[0]))
    began, leaders, turn = time.perf_counter(), [], 0
    errors, best = [], np.inf
    while time.perf_counter() - began < seconds:
        turn += 1
        now = jax.device_get(values)
        values, means, squares, error = improved(values, means, squares, turn, grids[turn % len(grids)])
        # Adam wanders, so the leader is the one with the best recent errors.
        errors.append(float(error))
        if (recent := np.mean(errors[-min(16, len(grids)) :])) < best:
            best = recent
            leaders.append((time.perf_counter() - began, lambda now=now: network(*now)))
    return leaders


def _grid(**choices):
    return [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]


RIVALS = {
    "the paper's method": (paper, _grid(sigma=(0.02, 0.05, 0.1), population=(30, 100))),
    "CMA-ES": (cma_es, _grid(sigma=(0.4, 0.8), protocols=(3, 6, 12))),
    "gradient descent": (gradient_descent, _grid(species=(5, 7), rate=(0.01, 0.03, 0.06), penalty=(1e-4,))),
}
"""Each with the settings among which it is tuned."""
