"""Solving for a stable steady state near a given one, by Newton's method."""

from collections.abc import Collection

import numpy as np
from numba import njit

from stentor.engine.jacobian import fill_partials
from stentor.engine.kinetics import lay_out, rows_needed, slope, start
from stentor.engine.lanes import numbers
from stentor.engine.network_tables import tables_of
from stentor.engine.sparsity import Sparsity, sparsity_of
from stentor.engine.wiring import Wiring, stoichiometry_of
from stentor.model.network import Network
from stentor.support.arrays import Floats

_MOST_STEPS = 8
_NEAR = 0.05
"""As a share of each species' scale. From further off, the network itself might go to another steady state."""


@njit(cache=True, nogil=True, error_model="numpy")
def _linearise(
    wiring: Wiring, sparsity: Sparsity, constants: Floats, workspace: Floats, slopes: Floats, partials: Floats
) -> None:
    system = lay_out(wiring, sparsity, constants, False, workspace, (True,), True)
    start(system, wiring)
    fill_partials(system, system.spare)
    for number in range(len(partials)):
        partials[number] = numbers(system.spare, number)[0]
    for i in range(system.species):
        system.slopes[i] = slope(system, system.state, i)
        slopes[i] = numbers(system.slopes, i)[0]


class SteadyStates:
    """For a network whose species are its whole state. Those in `ignored` act on no other, and need not be steady."""

    def __init__(self, network: Network, ignored: Collection[str]) -> None:
        self._wiring, self._constants, states, _ = tables_of(network, (), np.float64)
        self._sparsity = sparsity_of(self._wiring)
        self._places = [network.index(name) for name in states]
        self._changes = stoichiometry_of(self._wiring)
        species, fluxes = self._changes.shape
        self._decay, inflow = self._constants[2 * fluxes : 2 * (fluxes + species)].reshape(2, species)
        runs = self._constants[: 2 * fluxes].reshape(2, fluxes).any(axis=0)
        directions = np.hstack((self._changes[:, runs], np.diag(self._decay + inflow > 0)))
        self._moving = directions.any(axis=1) & ~np.isin(states, list(ignored))
        self._directions = directions[self._moving].astype(float)

    def _slopes_and_jacobian(self, state: Floats) -> tuple[Floats, Floats]:
        sparsity = self._sparsity
        constants = np.concatenate((self._constants[: -len(state)], state))
        workspace = np.empty((rows_needed(self._wiring) + sparsity.rows_needed, 1))
        slopes, partials = np.empty(len(state)), np.empty(len(sparsity.partials) // 4)
        _linearise(self._wiring, sparsity, constants, workspace, slopes, partials)
        by_flux = np.zeros(self._changes.T.shape)
        fluxes = np.repeat(np.arange(len(by_flux)), np.diff(sparsity.partial_starts))
        np.add.at(by_flux, (fluxes, sparsity.partials[::4]), partials)
        jacobian = self._changes @ by_flux - np.diag(self._decay)
        return slopes[self._moving], jacobian[np.ix_(self._moving, self._moving)]

    def near(self, levels: Floats, scales: Floats) -> Floats | None:
        """The one that these levels of the species are about to settle in, or None if that is in doubt."""
        state = levels[self._places]
        scale = scales[self._places][self._moving]
        if not len(scale):
            return levels
        # Steps are taken only in the directions that reactions allow, which keeps every conserved total.
        left, sizes, _ = np.linalg.svd(self._directions, full_matrices=False)
        allowed = np.linalg.qr(left[:, sizes > 1e-10 * sizes[0]] / scale[:, None])[0]
        longest = _NEAR
        for _ in range(_MOST_STEPS):
            slopes, jacobian = self._slopes_and_jacobian(state)
            reduced = allowed.T @ (jacobian * scale / scale[:, None]) @ allowed
            if not np.isfinite(reduced).all() or np.linalg.cond(reduced) > 1e12:
                return None
            step = allowed @ np.linalg.solve(reduced, -allowed.T @ (slopes / scale))
            length = np.abs(step).max()
            state[self._moving] += scale * step
            if length < 1e-9:
                break
            # Steps shrink this fast only where the network is all but linear, and so has nowhere else to go.
            if not length < longest:
                return None
            longest = 0.02 * length
        rates = np.linalg.eigvals(reduced)
        # Rounding could make a centre, round which an orbit goes on for ever, seem to attract.
        is_stable = (rates.real < -1e-9 * np.abs(rates)).all()
        if not is_stable or (state[self._moving] < -1e-9 * scale).any():
            return None
        steady = levels.copy()
        steady[self._places] = np.maximum(state, 0)
        return steady
