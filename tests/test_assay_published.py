"""Published learners and their look-alikes, against the figures in their papers."""

import pytest

import stentor


@pytest.fixture
def assay(outside):
    def assayed(name, **settings):
        return stentor.assay(outside / "cases" / "learners" / f"{name}.ant", nulls=0, workers=1, **settings)

    return assayed


def test_fernandos_hebbian_circuit_is_associative(assay):
    named = {"stimulus": "u2", "control": "u1", "output": "p"}
    found = assay("fernando2009", **named)
    assert found.associative
    assert found.tests["association"].figures["memory"] == ["w2"]
    published = assay("fernando2009", **named, dose=100, width=400, period=4000, gap=0).tests["association"]
    assert published.data.response[0] == pytest.approx(166, rel=0.01)
    assert published.figures["pavlovian"]


@pytest.mark.parametrize(
    ("name", "width", "dose", "period", "stimuli", "recovery"),
    [
        ("eckert_iff", 1.11, 10, 15, 14, 1558),
        ("eckert_iff", 1.11, 30, 15, 40, 2608),
        ("eckert_nf", 1.11, 15, 10, 18, 7340),
        ("eckert_nf", 1.11, 15, 15, 21, 7697),
        ("eckert_receptor_iff", 1, 5, 10, 24, 3340),
        ("eckert_receptor_iff", 1, 5, 25, 30, 3993),
    ],
)
def test_eckerts_counts_and_recovery_times(assay, name, width, dose, period, stimuli, recovery):
    found = assay(name, stimulus="S", output="R2", width=width, dose=dose, period=period)
    figures = found.tests["habituation"].figures
    assert figures["stimuli_to_habituate"] == stimuli
    assert figures["recovery_time"] == pytest.approx(recovery, rel=0.03)


def test_eckerts_hallmarks_are_found_with_only_the_species_named(assay):
    tests = assay("eckert_iff", stimulus="S", output="R2").tests
    shown = ("habituation", "recovery", "frequency", "intensity", "potentiation", "subliminal_accumulation")
    assert [name for name in shown if not tests[name].verdict] == []
    assert tests["dishabituation"].verdict is None


@pytest.mark.parametrize(
    ("name", "stimulus", "output", "published"),
    [
        ("smart_unit", "u", "y", {"period": 1, "dose": 10, "width": 0.1}),
        ("plamauri_habituation", "x", "G", {"period": 10, "dose": 1, "width": 1}),
    ],
)
def test_minimal_motifs_habituate(assay, name, stimulus, output, published):
    assert assay(name, stimulus=stimulus, output=output).habituates
    assert assay(name, stimulus=stimulus, output=output, **published).habituates


def test_pla_mauris_circuit_sensitises(assay):
    assert assay("plamauri_sensitisation", stimulus="x", output="G").sensitises
    found = assay("plamauri_sensitisation", stimulus="x", output="G", period=10, dose=1, width=1)
    assert found.tests["sensitisation_by_repetition"].figures["fold"] == pytest.approx(5.7, abs=0.05)


def test_a_slow_trace_is_found(assay):
    assert assay("slow-trace", stimulus="cue", control="food", output="response").associative


@pytest.mark.parametrize("name", ["binding", "depletion", "linear", "saturation", "summation"])
def test_decoys_neither_associate_nor_habituate(assay, name):
    found = assay(f"decoy_{name}")
    assert (found.associative, found.habituates) == (False, False)


def test_a_negative_level_is_no_rest(assay):
    found = assay("negative-rest")
    assert (found.associative, found.habituates, found.sensitises) == (None, None, None)
    assert "no resting state" in found.tests["association"].detail
