import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import stentor
from stentor import Doses, Network, Reaction, Series, Species, Targets, side
from stentor.chemistry.catalog import chemistry_of
from stentor.chemistry.moves import founder
from stentor.chemistry.settings import ChemistrySettings
from stentor.engine import attempts
from stentor.engine.accurate import Accurate
from stentor.engine.fast import Adaptive, Effort, FixedStep
from stentor.engine.kernel import Allowance
from stentor.engine.network_tables import tables_of
from stentor.tasks.batch import flatten
from stentor.tasks.task import Purpose

DIMER = Network((Species("A", 2.0), Species("B")), (Reaction("R", side("A", "A"), side("B"), 0.7),))
TIMES = np.linspace(0, 2, 11)
READ_A = flatten([Series("", 2.0, targets={"A": Targets(TIMES)})])
EXACT = 2 / (1 + 2 * 0.7 * 2 * TIMES)


def euler(network, batch, step, clamped=False):
    return FixedStep(batch, step, clamped).readings(*tables_of(network, batch.ports, np.float32)[:2])


def test_a_dimer_follows_its_closed_form_with_no_half():
    np.testing.assert_allclose(Accurate(DIMER).readings(READ_A), EXACT, rtol=1e-7)


def test_euler_converges_at_first_order():
    coarse, fine = (np.abs(euler(DIMER, READ_A, step) - EXACT).max() for step in (0.004, 0.002))
    assert coarse / fine == pytest.approx(2, rel=0.03)


def test_a_step_below_zero_fails_unless_clamping_is_asked_for():
    fast = DIMER.with_reactions((replace(DIMER.reactions[0], forward=60.0),))
    assert euler(fast, READ_A, 0.01) is None
    assert euler(fast, READ_A, 0.01, clamped=True)[-1] == 0


def test_boluses_add_levels_hold_and_readings_come_first():
    leaky = Network((Species("X", 1.0), Species("Y")), (Reaction("R", side("X"), side("Y"), 1.0),))
    bolus = Series("", 2.0, boluses={"X": Doses(0.37, 3.0)}, targets={"X": Targets([0.37, 1.0])})
    np.testing.assert_allclose(
        Accurate(leaky).readings(flatten([bolus])), [np.exp(-0.37), np.exp(-1) + 3 * np.exp(-0.63)], rtol=1e-7
    )
    held = Series("", 2.0, levels={"X": Doses([0, 1], [2, 5])}, targets={"Y": Targets(2.0)}, start={"Y": 10})
    assert Accurate(leaky).readings(flatten([held])) == pytest.approx([17.0])


def test_a_stiff_model_matches_scipys_radau(model):
    robertson = model("A => B; 0.04*A; 2 B => B + C; 3e7*B^2; B + C => A + C; 1e4*B*C; A = 1")

    def slope(_, y):
        first, second, third = 0.04 * y[0], 3e7 * y[1] ** 2, 1e4 * y[1] * y[2]
        return [third - first, first - second - third, second]

    found = stentor.simulate(robertson, until=1e5, points=5)
    wanted = solve_ivp(slope, (0, 1e5), [1, 0, 0], "Radau", found.time.values, rtol=1e-10, atol=1e-16).y
    np.testing.assert_allclose(found.to_dataarray().values, wanted, rtol=1e-6)


def test_the_two_accurate_steppers_agree_on_high_orders(model, monkeypatch):
    network = model("2 A + B -> 3 C; 0.5*A*(A-1)*B - 0.1*C^3; A = 5; B = 2")
    explicit = Accurate(network).readings(READ_A)
    monkeypatch.setattr(attempts, "_EXPLICIT_STEPS", Allowance(0.0, 0.0))
    np.testing.assert_allclose(Accurate(network).readings(READ_A), explicit, rtol=1e-6)


@given(st.integers(0, 10**6))
def test_a_genomes_fast_tables_agree_with_its_network(seed):
    genome = founder(chemistry_of(ChemistrySettings(), ("S", "C", "O"), ("O",)), Random(seed))
    batch = stentor.get_task("ab-ba").batch(2, Purpose.TRAINING, seed)
    wanted = Accurate(genome.network()).readings(batch)
    for variants in (1, 3):
        constants = genome.constants(np.repeat(genome.values[:, None], variants, axis=1))
        found = Adaptive(batch, Effort(1e-4), 1.0).readings(genome.wiring, constants)
        np.testing.assert_allclose(found[:, -1], wanted, rtol=5e-3, atol=1e-3)


def test_a_blow_up_names_its_species(model):
    with pytest.raises(stentor.SolverError, match="A grows without bound"):
        stentor.simulate(model("2 A => 3 A; A^2; A = 1"), until=5)


def test_the_kernel_is_right_without_wide_registers(tmp_path):
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    check = (
        "import test_engine as t; t.test_a_dimer_follows_its_closed_form_with_no_half(); "
        "t.test_euler_converges_at_first_order()"
    )
    subprocess.run(
        [sys.executable, "-c", check], env=os.environ | generic, cwd=Path(__file__).parent, check=True
    )


def test_the_published_network_gives_its_reference_values(outside):
    network = stentor.load(outside / "models" / "published-clocked.ant")
    stimuli = np.array([2.0, 5.0, 8.0])
    windows = {"O": Targets((stimuli[:, None] + 0.01 * np.arange(1, 21)).ravel())}
    alone, paired = {"S": Doses(stimuli, 3)}, {"S": Doses(stimuli, 3), "C": Doses(stimuli + 0.2, 3)}
    means = Accurate(network).readings(
        flatten([Series("", 10, each, targets=windows) for each in (alone, paired)])
    )
    np.testing.assert_allclose(
        means.reshape(6, 20).mean(axis=1), [0.63511, 0.26106, 0.25662, 0.63511, 1.02272, 1.08808], atol=2e-5
    )
    assert stentor.score(network, "clocked").skill == pytest.approx(0.77, abs=0.01)
