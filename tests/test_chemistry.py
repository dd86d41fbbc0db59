from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stentor
from stentor.chemistry.catalog import chemistry_of
from stentor.chemistry.given import genome_of
from stentor.chemistry.moves import neighbour, with_dormant_reactions
from stentor.chemistry.mutation import first_genome, mutate
from stentor.chemistry.settings import ChemistrySettings, kinds_of

chemistries = st.builds(
    ChemistrySettings,
    kind=st.sampled_from(["aggregate", "rearrangement", "polymer"]),
    alphabet=st.integers(2, 4),
    max_length=st.integers(3, 6),
)
seeds = st.integers(0, 10**6)


def descendants(chemistry, seed):
    """Down one line, by the paper's mutations and then by the default search's moves."""
    genome = first_genome(chemistry_of(chemistry, ("S", "C", "O"), ("O",)), Random(seed))
    rng, choices = np.random.default_rng(seed), Random(seed)
    for step in range(50):
        yield genome
        genome = mutate(genome, 0.15, rng)[0] if step < 35 else neighbour(genome, choices)


@given(chemistries, seeds)
def test_every_mutation_conserves_building_blocks_and_ranges(chemistry, seed):
    for genome in descendants(chemistry, seed):
        species = genome.structure.species
        assert len(set(species)) == len(species)
        assert all(1 <= len(formula) <= chemistry.max_length for formula in species)
        for left, right in genome.structure.reactions:
            assert Counter("".join(left)) == Counter("".join(right))
            assert left != right
            assert genome.chemistry.is_possible((left, right))
        assert (genome.values >= 0).all()
        assert (genome.values <= [7.5, 5, 10, 5] * len(species) + [60] * genome.size).all()


@given(chemistries, seeds)
def test_rate_constants_obey_detailed_balance_round_every_cycle(chemistry, seed):
    for genome in list(descendants(chemistry, seed))[::7]:
        network = genome.network()
        reactions = [each for each in network.conversions if each.forward]
        changes = np.array(
            [[dict(each.steps[0].changes).get(name, 0) for name in network.ids] for each in reactions]
        )
        log_ratios = np.log([each.forward / each.reverse for each in reactions])
        if reactions:
            # The ratios multiply to 1 round every cycle just if some potentials explain them all.
            potentials = np.linalg.lstsq(changes, log_ratios)[0]
            np.testing.assert_allclose(changes @ potentials, log_ratios, atol=1e-9)


@given(seeds)
def test_the_open_chemistry_keeps_a_designers_constraints(seed):
    keep = {"S + X1 -> O": 2.5, "O -> B1": "free"}
    chemistry = ChemistrySettings(
        kind="open",
        max_species=5,
        max_reactions=7,
        rates=(0.1, 5),
        forbid=("autocatalysis",),
        dilution=0.3,
        keep=keep,
    )
    for genome in descendants(chemistry, seed):
        network = genome.network()
        rates = {each.equation(): each.forward for each in network.conversions}
        assert rates["S + X1 → O"] == 2.5
        assert "O → B1" in rates
        assert len(rates) <= 7
        assert sum(not each.boundary for each in network.species) <= 5
        assert all(0.1 <= rate <= 5 for rate in rates.values())
        assert {each.forward for each in network.reactions if each.is_decay} == {0.3}
        assert not any("autocatalysis" in kinds_of(each, False) for each in genome.structure.reactions)


@given(chemistries, seeds)
def test_dormant_reactions_and_new_formulas_leave_the_behaviour_alone(chemistry, seed):
    genome = list(descendants(chemistry, seed))[-1]
    before, after = (
        stentor.simulate(each.network(), 1, 3).O
        for each in (genome, with_dormant_reactions(genome, 5, Random(seed)))
    )
    np.testing.assert_allclose(after, before, rtol=1e-6, atol=1e-9)


def test_an_edited_network_loses_its_genome():
    network = next(descendants(ChemistrySettings(), 3)).network()
    assert genome_of(network).network() == network
    edited = stentor.Network(network.species, network.reactions[1:], genome=network.genome)
    assert genome_of(edited) is None


@pytest.mark.parametrize(
    "setting", [{"alphabet": 1}, {"max_length": 2}, {"rates": (5, 1)}, {"kind": "alchemy"}]
)
def test_impossible_chemistries_are_refused(setting):
    with pytest.raises(stentor.StentorError, match=next(iter(setting))):
        chemistry_of(ChemistrySettings(**setting), ["O"], ["O"])


def test_a_network_that_gains_a_rule_loses_its_genome():
    network = next(descendants(ChemistrySettings(), 3)).network()
    assert genome_of(replace(network, rules=(stentor.Rule("S", 1.0),))) is None
