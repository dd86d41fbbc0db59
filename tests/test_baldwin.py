import numpy as np
import pandas as pd
import pytest
from browser import check_page
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import stentor
from stentor import Population
from stentor.baldwin import theory
from stentor.baldwin.ensemble import Experiment, run_ensemble
from stentor.baldwin.measures import measures
from stentor.baldwin.model import CONTROLS, BaldwinModel
from stentor.cli import run
from stentor.studies.reproductions import mcgregor
from stentor.studies.reproductions.hinton_nowlan import good_descendants
from stentor.support import intervals


def literal_weight(genome, trials, rng):
    """The paper's lifetime, one guess at a time."""
    if (genome == 1).all():
        return 20.0
    for trial in range(1, trials + 1):
        if (np.where(genome == -1, rng.integers(0, 2, len(genome)), genome) == 1).all():
            return 1 + 19 * (trials - trial) / trials
    return 1.0


def test_exact_values():
    wanted = [19.962, 19.392, 15.233, 7.868, 3.140, 1.287, 1.009]
    np.testing.assert_allclose(stentor.expected_weight([1, 5, 8, 10, 12, 15, 20]), wanted, atol=6e-4)
    assert (stentor.expected_weight(0), stentor.expected_weight(0, cost="always")) == pytest.approx(
        (20, 19.981)
    )
    viable = theory.viable_shares(0.25, 0.5, 20)
    assert viable.sum() == pytest.approx(0.003171, rel=1e-3)
    assert viable @ theory.chance_of_success(np.arange(21), BaldwinModel()) == pytest.approx(
        5.576e-4, rel=1e-3
    )


@pytest.mark.parametrize("landscape", [None, [1.0] + [0.0] * 255])
def test_a_literal_lifetime_agrees_in_distribution_with_the_fast_ones(landscape):
    population, rng = (
        Population(3, loci=8, population=3000, trials=25, correct=0.45, landscape=landscape),
        np.random.default_rng(0),
    )
    literal = [literal_weight(genome, 25, rng) for genome in population.alleles]
    assert stats.ks_2samp(np.round(literal, 6), population.weights.round(6)).pvalue > 0.01
    assert population.weights.mean() == pytest.approx(np.mean(literal), rel=0.04)


def test_ensembles_match_stojics_statistics():
    """From the 100 runs of Stojić (ReScience, 2017), whose cuts run from 0 to L."""
    table = run_ensemble(BaldwinModel(cuts="ends-too"), Experiment(runs=400, generations=99)).generations
    ours = [table.plastic[table.generation == generation] for generation in (10, 20, 49, 99)]
    ours.append(table[table.incorrect < 0.01].groupby("run").generation.min())
    for values, mean, spread in zip(
        ours, (0.429, 0.332, 0.239, 0.191, 9.9), (0.053, 0.041, 0.024, 0.024, 3.5), strict=True
    ):
        assert abs(values.mean() - mean) < 3 * np.hypot(spread / 10, values.sem())


def test_a_large_population_follows_the_exact_theory():
    given = {"loci": 10, "trials": 40}
    simulated = run_ensemble(
        BaldwinModel(population=300_000, **given), Experiment(runs=1, generations=12)
    ).generations
    exact, rough = (stentor.infinite_population(12, linked, **given) for linked in (True, False))
    np.testing.assert_allclose(simulated[exact.columns], exact, atol=0.004)
    np.testing.assert_allclose(rough.iloc[:2], exact.iloc[:2], atol=1e-12)


def test_good_descendants_match_the_sums_done_by_hand():
    assert good_descendants("1" * 20, 1500, **CONTROLS["no learning"]).value == pytest.approx(2.1, abs=0.15)
    assert good_descendants(
        "1" * 20, 1500, **CONTROLS["no learning"], crossover="uniform"
    ).value == pytest.approx(0.13, abs=0.04)


@given(
    st.sampled_from([2, 20, 63, 64, 65, 130]),
    st.sampled_from(list(CONTROLS)),
    st.sampled_from([0, 0.02, 1]),
    st.integers(0, 99),
)
def test_stepping_is_the_ensembles_run_and_its_census_is_true(loci, arm, mutation, seed):
    settings = {
        "loci": loci,
        "population": 40,
        "correct": 0.49,
        "mutation": mutation,
        "move_every": 3,
        **CONTROLS[arm],
    }
    population = Population(seed, 1, **settings).step().step().step().step()
    row = run_ensemble(
        BaldwinModel(**settings), Experiment(runs=2, generations=4, seed=seed)
    ).generations.iloc[-1]
    assert population.census == row.drop(["run", "generation"]).to_dict()
    assert [(population.alleles == code).mean() for code in (1, 0, -1)] == pytest.approx(
        [row.correct, row.incorrect, row.plastic]
    )
    assert population.weights.mean() == pytest.approx(row.mean_weight)


def test_children_have_two_different_parents_and_one_inner_cut():
    for seed in range(30):
        child = (
            Population(seed, plant="0" * 70, loci=70, population=2, plastic=0, correct=1).step().alleles[0]
        )
        assert np.count_nonzero(np.diff(child)) == 1


def test_the_controls_do_what_they_are_named_for():
    last = {
        arm: run_ensemble(BaldwinModel(**changes), Experiment(runs=30))
        .generations.query("generation == 50")
        .mean()
        for arm, changes in CONTROLS.items()
    }
    assert last["no learning"].found < 0.3 < 0.9 < last["learning"].found
    assert last["Lamarckian"].innate > 0.9 > 0.1 > last["learning"].innate
    assert last["learning at no cost"].plastic > last["learning"].plastic + 0.03


def test_fixation_is_counted_with_its_unfinished_runs():
    short, long = (
        measures(run_ensemble(BaldwinModel(), Experiment(runs=60, until_fixation=until))).iloc[4]
        for until in (False, True)
    )
    assert short.unfinished > 0
    assert short.value == 0 < long.value < short.high
    assert long.unfinished == 0
    assert long.yes + long.no == 60


def test_hill_climbing_hides_differences_on_a_smooth_landscape():
    smooth = {"loci": 12, "landscape": "nk", "ruggedness": 0, "plastic": 1, "trials": 60}
    climbers, guessers = (
        Population(learner=learner, **smooth).census["found"] for learner in ("hill-climbing", "random")
    )
    assert climbers > 0.8 > 0.05 > guessers
    assert (
        Population(learner="hill-climbing", **smooth).weights.std()
        < Population(**smooth | {"plastic": 0}).weights.std() / 2
    )


def test_a_landscape_can_be_a_file_or_a_function(tmp_path):
    (tmp_path / "hills.csv").write_text("Hills\n\nPhenotype;Fitness\n110;2,5\n1;1\n")
    from_file = Population(landscape=tmp_path / "hills.csv")
    from_function = Population(
        loci=3, landscape=lambda bits: {(1, 1, 0): 2.5, (0, 0, 1): 1}.get(tuple(bits), 0)
    )
    assert from_file.model == from_function.model


def test_intervals_match_scipys():
    assert intervals.share(7, 30)[1:] == pytest.approx(
        stats.binomtest(7, 30).proportion_ci(method="wilson"), abs=1e-4
    )
    values = np.random.default_rng(0).random(41)
    assert intervals.median(values)[1:] == pytest.approx(
        tuple(stats.quantile_test(values).confidence_interval())
    )
    assert intervals.mean(values)[1:] == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


def test_the_command_gives_one_result_whatever_the_workers(tmp_path):
    for workers, more in (("1", []), ("3", ["--controls"])):
        assert (
            run(["baldwin", "--runs", "12", "--workers", workers, "--out", str(tmp_path / workers), *more])
            == 0
        )
    one, three = (pd.read_csv(tmp_path / workers / "generations.csv") for workers in "13")
    pd.testing.assert_frame_equal(one, three[three.arm == "learning"].drop(columns="arm"))
    assert "level off near 0.46" in check_page(tmp_path / "3" / "report.html")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--runs 0", "runs"),
        ("--population 1", "population"),
        ("--set plastic=0.8 --set correct=0.4", "more than 1"),
        ("--landscape nk --loci 40", "at most 24 loci"),
        ("--runs 1000000", "limit"),
    ],
)
def test_impossible_settings_are_refused(refused, arguments, cause):
    assert cause in refused("baldwin", *arguments.split())


def test_the_chemical_arms_share_their_founders_and_adapt(tmp_path):
    table = stentor.run_baldwin(
        chemical=True, runs=2, generations=120, workers=1, out=tmp_path / "out"
    ).generations
    founders, end = (table[table.generation == at] for at in (0, 120))
    assert (
        founders[founders.arm != "no learning"]
        .query("history == 'always associated'")
        .groupby("run")
        .first_response.nunique()
        .max()
        == 1
    )
    assert end.first_error.mean() < founders.first_error.mean()
    assert "speed adaptation" in check_page(tmp_path / "out" / "report.html")


def test_the_1987_reproduction_reports_claims_that_fail():
    claims = stentor.reproduce("hinton-nowlan", quick=True).claims.set_index("paper")
    assert claims.verdict["about 0.46"] == claims.verdict["below 1"] == "does not hold"
    assert claims.verdict["above 1"] == "holds"


def test_the_2012_reproduction_gives_verdicts_and_a_legible_page(tmp_path, monkeypatch):
    monkeypatch.setattr(mcgregor, "QUICK", mcgregor.Scale(1, 1500, 1, 2, 1))
    claims = stentor.reproduce("mcgregor", quick=True, workers=1, out=tmp_path / "out").claims
    assert set(claims.verdict[claims.paper == "Table 1"]) == {"holds"}
    check_page(tmp_path / "out" / "report.html")
