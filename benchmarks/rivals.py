"""One fixed-step evaluation as others would write it. Each builder gives a function that returns the error."""

import numpy as np
import roadrunner
from common import best_time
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


@njit(error_model="numpy", fastmath=True)
def _plain(members, forward, reverse, decay, inflow, initial, boluses, target, weight):
    """In single precision, with the series innermost, so that the compiler makes vector code of each loop."""
    n, count = len(initial), boluses.shape[2]
    x, change = np.ones((n + 1, count), np.float32), np.zeros((n + 1, count), np.float32)
    flux, error = np.empty(count, np.float32), np.zeros(count, np.float32)
    for i in range(n):
        x[i] = initial[i]
    for step in range(len(boluses)):
        for i in range(2):
            for s in range(count):
                x[i, s] += boluses[step, i, s]
        for i in range(n):
            made, lost = inflow[i], decay[i]
            for s in range(count):
                change[i, s] = made - lost * x[i, s]
        for r in range(len(forward)):
            a, b, c, d = members[r, 0], members[r, 1], members[r, 2], members[r, 3]
            ahead, back = forward[r], reverse[r]
            for s in range(count):
                flux[s] = ahead * x[a, s] * x[b, s] - back * x[c, s] * x[d, s]
            for i in (a, b):
                for s in range(count):
                    change[i, s] -= flux[s]
            for i in (c, d):
                for s in range(count):
                    change[i, s] += flux[s]
        for i in range(n):
            for s in range(count):
                x[i, s] = max(np.float32(0), x[i, s] + np.float32(STEP) * change[i, s])
        for s in range(count):
            error[s] += weight[step, s] * (x[2, s] - target[step, s]) ** 2
    return error.sum()


def plain_numba(network, batch):
    """The faster of two forms: the series as they are, or padded to whole vectors."""
    members, *values = tables(network)
    constants = (members.astype(np.uint64), *(each.astype(np.float32) for each in values))
    protocols = [np.moveaxis(each, 0, -1).astype(np.float32, "C") for each in dense_protocols(batch)]

    def padded_by(spare):
        padded = [np.pad(each, [(0, 0)] * (each.ndim - 1) + [(0, spare)]) for each in protocols]
        return lambda: _plain(*constants, *padded)

    forms = [padded_by(-len(batch.series) % whole) for whole in (1, 8, 32)]
    return min(forms, key=lambda form: best_time(form, 1))


def _stops(batch):
    """For each series, padded: the times of its stops, the boluses there, and each sample's place among them."""
    rows = [
        np.union1d(
            batch.doses.time[batch.doses.series == each], batch.samples.time[batch.samples.series == each]
        )
        for each in range(len(batch.series))
    ]
    most = max(map(len, rows))
    times = np.array([np.pad(row, (0, most - len(row)), "edge" if len(row) else "constant") for row in rows])

    def places(columns):
        return np.array(
            [np.searchsorted(rows[own], time) for own, time in zip(columns.series, columns.time, strict=True)]
        )

    boluses = np.zeros((*times.shape, 2))
    np.add.at(boluses, (batch.doses.series, places(batch.doses), batch.doses.port), batch.doses.amount)
    return times, boluses, places(batch.samples)


def with_diffrax(network, batch, factors, solver):
    """Gives a function from a tolerance to samples × variants. `factors` multiply the rates of each variant.

    It is compiled for this one network, which is not timed, and each step size is carried over the stops.
    """
    import diffrax
    import jax
    import jax.numpy as jnp

    members, forward, reverse, decay, inflow, initial = tables(network)
    n = len(initial)
    times, boluses, places = _stops(batch)

    def slopes(_, x, factor):
        levels = [*x, 1.0]
        changes = [float(inflow[i]) - float(decay[i]) * x[i] for i in range(n)] + [0.0]
        for (a, b, c, d), ahead, back in zip(members, forward.tolist(), reverse.tolist(), strict=True):
            flux = factor * (ahead * levels[a] * levels[b] - back * levels[c] * levels[d])
            for i, sign in ((a, -1), (b, -1), (c, 1), (d, 1)):
                changes[i] = changes[i] + sign * flux
        return jnp.stack(changes[:n])

    def life(factor, times, boluses, tolerance):
        controller = diffrax.PIDController(tolerance, 0.03 * tolerance, pcoeff=0.3, icoeff=0.4)

        def to_next_stop(carried, stop):
            (x, now, step), (time, bolus) = carried, stop
            # A run that has failed goes no further, or it would use up all its steps at every stop.
            time = jnp.where(jnp.isfinite(x).all(), time, now)
            solved = diffrax.diffeqsolve(
                diffrax.ODETerm(slopes),
                getattr(diffrax, solver)(),
                now,
                time,
                step,
                x,
                factor,
                stepsize_controller=controller,
                adjoint=diffrax.ForwardMode(),
                max_steps=500,
                throw=False,
            )
            x = jnp.where(solved.result == diffrax.RESULTS.successful, jnp.maximum(solved.ys[0], 0), jnp.nan)
            usual = (time - now) / jnp.maximum(1, solved.stats["num_accepted_steps"])
            return (x.at[:2].add(bolus), time, jnp.where(time > now, usual, step)), x[2]

        start = jnp.asarray(initial, jnp.float32), jnp.float32(0), jnp.float32(STEP)
        return jax.lax.scan(to_next_stop, start, (times, boluses))[1]

    lives = jax.jit(jax.vmap(jax.vmap(life, (0, None, None, None)), (None, 0, 0, None)))
    given = [jnp.asarray(each, jnp.float32) for each in (factors, times, boluses)]
    return lambda tolerance: np.asarray(lives(*given, tolerance))[batch.samples.series, :, places]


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
