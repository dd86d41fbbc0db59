import libsbml
import numpy as np
import pytest
from browser import check_page

import stentor
from stentor import Series, Targets, Task
from stentor.tasks.catalog import NAMES

CLEAN = (
    "condition,time,input I,O\nlow,0,1.5,0\nlow,0.25,,\nlow,1.1,0,0.75\nlow,4,,0.1\nhigh,0,3,\nhigh,2,3,2.5\n"
)
SAVED = "\ufeffRun of 3 May;;;\r\n\r\nCONDITION;Time;Input I;O\r\n"
SAVED += "low;0;1,5;0\r\n;;;\r\nLow;0,25;;\r\n;1,1;0;0,75\r\nlow; 4 ;;0,1\r\nhigh;2;3;2,5\r\nhigh;0;3;NA\r\n"

PULSE = """
inputs = ["I"]
outputs = ["O"]
duration = 600

[units]
concentration = "nM"
time = "min"

[chemistry]
max_reactions = 5
forbid = ["autocatalysis"]
keep = { "O -> B1" = 0.05 }

[random]
size = [100, 400]

[[conditions]]
levels = [{ species = "I", at = [0, 300], value = ["size", 0] }]
targets = [{ species = "O", at = [150, 450], lasting = 140, value = ["2 * size", 0] }]
"""


def task_from(tmp_path, name, text, **options):
    (tmp_path / name).write_bytes(text.encode())
    return stentor.get_task(tmp_path / name, **options)


def columns(task):
    return [np.asarray(column).tolist() for column in (*task.example.doses, *task.example.samples)]


def test_a_spreadsheets_csv_reads_as_the_clean_one(tmp_path):
    clean = task_from(tmp_path, "clean.csv", CLEAN)
    assert clean.example.samples.target.tolist() == [0, 0.75, 0.1, 2.5]
    assert clean.example.doses.amount.tolist() == [1.5, 0, 3]
    assert columns(task_from(tmp_path, "saved.CSV", SAVED)) == columns(clean)
    assert columns(task_from(tmp_path, "bare.csv", CLEAN.replace("input I", "I"), inputs="I")) == columns(
        clean
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("input I", "I"), "cannot tell inputs from outputs"),
        (CLEAN.replace("0.75", "lots"), "line 4, column 'O': 'lots' is not a number"),
        (CLEAN.replace("0.75", "0,75"), "line 4 has a value in a column with no heading"),
        ("time;O\n0;1.250\n1;2\n", "decimal or thousands"),
        (CLEAN + "Total,7,7,3\n", "looks like a summary"),
        (CLEAN.replace("high", "low"), "two values at time 0"),
        (CLEAN.replace("time", "when"), "column 'time'"),
        ("time,O (nM),output P (uM)\n1,1,1\n", "cannot tell"),
        ("time,output O (nM),output P (uM)\n1,1,1\n", "mix the units"),
    ],
)
def test_an_ambiguous_csv_names_the_cause(tmp_path, text, cause):
    with pytest.raises(stentor.StentorError, match=f"data.csv: .*{cause}"):
        task_from(tmp_path, "data.csv", text)


@pytest.mark.parametrize(
    ("wrong", "right", "message"),
    [
        ("durration", "duration", "unknown key 'durration': did you mean 'duration'"),
        ("lastign", "lasting", "conditions[1].targets[1]: unknown key 'lastign': did you mean 'lasting'"),
        ("max_reaction ", "max_reactions ", "chemistry: unknown key 'max_reaction'"),
        ("2 * sise", "2 * size", "targets[1]: value: unknown name from [random] 'sise': did you mean 'size'"),
        ("__import__('os')", "2 * size", "cannot work out"),
        ("duration = 500", "duration = 600", "past the duration"),
        ('species = "o"', 'species = "O"', "unknown output 'o'"),
        ("furlong", "min", "unit of time"),
        ("[400, 100]", "[100, 400]", "random.size: give the lowest value first"),
        ("[[conditions]", "[[conditions]]", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_task_file_names_the_file_the_key_and_the_mend(
    refused, tmp_path, wrong, right, message
):
    (tmp_path / "pulse.toml").write_text(PULSE.replace(right, wrong))
    line = refused("evolve", "pulse.toml")
    assert "pulse.toml" in line
    assert message in line


def test_a_task_in_its_own_units_is_solved_within_its_constraints(tmp_path):
    result = stentor.evolve(
        task_from(tmp_path, "pulse.toml", PULSE), evaluations=15_000, out=tmp_path / "run"
    )
    assert result.skill > 0.97
    for network in (result.best, result.core):
        assert {each.equation(): each.forward for each in network.reactions}["O → B1"] == 0.05
        assert len(network.conversions) <= 5
    document = libsbml.readSBML(str(tmp_path / "run" / "best.xml"))
    assert document.checkConsistency() == 0
    assert document.getModel().getUnitDefinition("substance").getUnit(0).getScale() == -9
    assert document.getModel().getUnitDefinition("time").getUnit(0).getMultiplier() == 60
    assert "best constant" in check_page(tmp_path / "run" / "report.html")


def test_refinement_recovers_known_rates_and_leaves_kept_ones(model, tmp_path):
    times = np.linspace(0.2, 6, 15)
    rows = "".join(f"{t},{2 * (np.exp(-0.5 * t) - np.exp(-1.5 * t))}\n" for t in times)
    task = task_from(tmp_path, "decay.csv", f"time,B\n{rows}")
    start = model("A => B; 1*A; B => C; 0.3*B; A = 2")
    assert [each.forward for each in stentor.refine(start, task).network.reactions] != pytest.approx([1, 0.3])
    start = model("A => B; 0.2*A; B => C; 1.5*B; A = 4")
    fitted = stentor.refine(start, task, keep={"B -> C": 1.5}).network
    assert [each.forward for each in fitted.reactions] == [pytest.approx(0.5, rel=1e-3), 1.5]


def test_an_objective_on_trajectories_has_an_error_and_no_skill():
    def peak_then_nothing(series, readings):
        return [readings["O"].max() - 3, readings["O"][0], readings["O"][-1]]

    series = Series("pulse", 10, targets={"O": Targets(np.linspace(0, 10, 40))})
    task = Task("pulse", [], ["O"], [series], objective=stentor.on_trajectories(peak_then_nothing))
    result = stentor.evolve(task, evaluations=15_000)
    assert result.skill is None
    assert result.error < 0.01
    assert float(stentor.simulate(result.best).O.max()) == pytest.approx(3, abs=0.4)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("chemistry", ["open", "polymer"])
def test_every_task_runs_in_every_kind_of_chemistry_that_can_hold_its_plant(name, chemistry):
    if chemistry == "polymer" and stentor.get_task(name).plant:
        with pytest.raises(stentor.StentorError, match="need the open chemistry"):
            stentor.evolve(name, chemistry=chemistry, evaluations=600)
    else:
        assert stentor.evolve(name, chemistry=chemistry, evaluations=600).best.species


def test_a_typed_model_can_start_a_search_with_its_dynamics_unchanged(model):
    typed = model("Set + X -> O; 4*Set*X - 0.02*O; Reset + O => X; 3*Reset*O; X = 1")
    assert stentor.evolve("switch", start=typed, evaluations=4).score.error == pytest.approx(
        stentor.score(typed, "switch").error, rel=1e-4
    )
