import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stentor
from stentor.support.randomness import exponential, uniform

DIMER = "2 A -> B; 0.5*A^2 - 0.2*B; A = 3"


def test_many_molecules_follow_the_ode(model):
    settings = {"until": 4, "points": 9, "boluses": {"A": [(1.2, 2.0)]}}
    counts = stentor.simulate(model(DIMER), stochastic=True, runs=20, volume=5000, **settings)
    np.testing.assert_allclose(
        counts.A.mean("run") / 5000, stentor.simulate(model(DIMER), **settings).A, rtol=0.01
    )


def test_a_pair_fires_at_k_n_n_minus_one_and_never_goes_below_zero(model):
    counts = stentor.simulate(
        model("2 A => B; 0.1*A^2; A = 3"), until=2, points=2, stochastic=True, runs=20_000
    )
    assert set(np.unique(counts.A)) == {1, 3}
    assert float((counts.A[:, 1] == 3).mean()) == pytest.approx(np.exp(-0.1 * 3 * 2 * 2), abs=0.01)
    assert stentor.simulate(model("2 A => B; 5*A; A = 3"), stochastic=True, runs=50).A.min() == 1


def test_a_path_depends_on_neither_the_grid_nor_the_workers(model):
    settings = {
        "until": 8,
        "stochastic": True,
        "runs": 40,
        "seed": 4,
        "volume": 30,
        "boluses": {"A": [(3.3, 1.0)]},
    }
    coarse, fine = (
        stentor.simulate(model(DIMER), points=5, workers=1, **settings),
        stentor.simulate(model(DIMER), points=81, workers=3, **settings),
    )
    assert np.array_equal(coarse.A, fine.A[:, ::20])
    assert len(np.unique(coarse.A[:, -1])) > 3


@given(st.integers(0, 2**64 - 1))
def test_the_inlined_logarithm_is_numpys(state):
    assert exponential(np.uint64(state))[1] == pytest.approx(-np.log(uniform(np.uint64(state))[1]), rel=1e-11)
