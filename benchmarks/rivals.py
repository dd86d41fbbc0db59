"""One fixed-step evaluation as others would write it. Each builder gives a function that returns the error."""

import numpy as np
import roadrunner
from numba import njit

from stentor.engine.network_tables import tables_of
from stentor.formats import sbml_writer

STEP = 0.01


def dense_protocols(batch):
    """Boluses (series × step × input), then targets and weights (series × step)."""
    shape = (len(batch.series), round(batch.series[0].duration / STEP))
    boluses, target, weight = np.zeros((*shape, 2)), np.zeros(shape), np.zeros(shape)
    boluses[batch.doses.series, np.rint(batch.doses.time / STEP).astype(int), batch.doses.port] = (
        batch.doses.amount
    )
    at = (batch.samples.series, np.rint(batch.samples.time / STEP).astype(int) - 1)
    target[at], weight[at] = batch.samples.target, batch.samples.weight
    return boluses, target, weight


def tables(network):
    """Four species a reaction, where the last index stands for none. S, C and O come first."""
    none, count = len(network.species), len(network.conversions)
    members = [
        [i for step in r.steps for i in (*map(network.index, step.factors), none, none)[:2]]
        for r in network.conversions
    ]
    constants = tables_of(network, (), np.float64).constants
    return (
        np.array(members),
        constants[:count],
        constants[count : 2 * count],
        *constants[2 * count :].reshape(3, -1),
    )


@njit(error_model="numpy")
def _plain(members, forward, reverse, decay, inflow, initial, boluses, target, weight):
    n, error = len(initial), 0.0
    x, change = np.ones(n + 1), np.zeros(n + 1)
    for series in range(boluses.shape[0]):
        x[:n] = initial
        for step in range(boluses.shape[1]):
            x[0] += boluses[series, step, 0]
            x[1] += boluses[series, step, 1]
            for i in range(n):
                change[i] = inflow[i] - decay[i] * x[i]
            for r in range(len(forward)):
                a, b, c, d = members[r, 0], members[r, 1], members[r, 2], members[r, 3]
                flux = forward[r] * x[a] * x[b] - reverse[r] * x[c] * x[d]
                change[a] -= flux
                change[b] -= flux
                change[c] += flux
                change[d] += flux
            for i in range(n):
                x[i] = max(0.0, x[i] + STEP * change[i])
            error += weight[series, step] * (x[2] - target[series, step]) ** 2
    return error


def plain_numba(network, batch):
    arguments = (*tables(network), *dense_protocols(batch))
    return lambda: _plain(*arguments)


def with_jax(network, batch, copies):
    """`copies` networks at once, which is JAX's best case. Divide the time by it."""
    import jax
    import jax.numpy as jnp

    members, *values = tables(network)
    n = len(network.species)
    stoichiometry = np.zeros((len(members), n + 1), np.float32)
    for column, sign in enumerate((-1, -1, 1, 1)):
        np.add.at(stoichiometry, (np.arange(len(members)), members[:, column]), sign)
    steps = [jnp.asarray(each.swapaxes(0, 1)) for each in dense_protocols(batch)]

    def error(members, stoichiometry, forward, reverse, decay, inflow, initial):
        def step(x, given):
            boluses, target, weight = given
            x = x.at[:2].add(boluses.T)
            a, b, c, d = jnp.vstack((x, jnp.ones_like(x[:1])))[members.T]
            flux = forward[:, None] * a * b - reverse[:, None] * c * d
            x = jnp.maximum(0, x + STEP * (stoichiometry.T @ flux + inflow[:, None] - decay[:, None] * x))
            return x, weight @ (x[2] - target) ** 2

        return jax.lax.scan(step, jnp.tile(initial[:, None], len(batch.series)), steps)[1].sum()

    compiled = jax.jit(jax.vmap(error))
    arguments = [jnp.stack([jnp.asarray(each)] * copies) for each in (members, stoichiometry[:, :n], *values)]
    return lambda: float(compiled(*arguments)[0])


def roadrunner_readings(runner, batch, tolerance):
    """The output at every step, restarting at each bolus."""
    boluses, _, _ = dense_protocols(batch)
    runner.integrator.relative_tolerance, runner.integrator.absolute_tolerance = tolerance, tolerance * 1e-2
    runner.timeCourseSelections = ["[O]"]
    output = np.empty(boluses.shape[:2])
    for series, doses in enumerate(boluses):
        runner.reset()
        stops = np.unique([0, *np.flatnonzero(doses.any(axis=1)), len(doses)]).tolist()
        for begin, end in zip(stops, stops[1:], strict=False):  # noqa: RUF007
            runner["[S]"] += doses[begin, 0]
            runner["[C]"] += doses[begin, 1]
            output[series, begin:end] = runner.simulate(begin * STEP, end * STEP, end - begin + 1)[1:, 0]
    return output[batch.samples.series, np.rint(batch.samples.time / STEP).astype(int) - 1]


def with_roadrunner(network, batch):
    """Loads the model each time, as a search over structures must."""
    sbml = sbml_writer.write(network)
    options = roadrunner.Config
    options.setValue(options.LOADSBMLOPTIONS_RECOMPILE, True)
    return lambda: (
        batch.samples.weight
        @ (roadrunner_readings(roadrunner.RoadRunner(sbml), batch, 1e-4) - batch.samples.target) ** 2
    )
