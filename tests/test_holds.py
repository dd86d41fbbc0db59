"""Held levels, releases, and doses that fire events."""

import math

import numpy as np
import pytest

import stentor
from stentor import Doses, Series, Targets, Task


@pytest.mark.parametrize("extra", ["", "; at (time > 99): P = 0"], ids=["ours", "libroadrunner"])
def test_a_level_is_held_from_its_time_until_its_release(tmp_path, extra):
    (tmp_path / "decay.ant").write_text("S => P; S; S = 10" + extra)
    found = stentor.simulate(tmp_path / "decay.ant", 4, 5, levels={"S": [(1, 2)]}, releases={"S": [3]})
    assert found.S.values == pytest.approx([10, 10 / math.e, 2, 2, 2 / math.e], rel=1e-6)
    assert float(found.P[-1]) == pytest.approx(10 - 10 / math.e + 4 + 2 - 2 / math.e, rel=1e-6)


def test_a_level_in_one_series_leaves_the_others_free(model):
    times = np.array([1.0, 10.0])
    series = [
        Series("bolus", 10, {"I": Doses(0, 1)}, targets={"O": Targets(times, 1 - np.exp(-times))}),
        Series("held", 10, levels={"I": Doses(0, 0.1)}, targets={"O": Targets(times, 0.1 * times)}),
    ]
    task = Task("mixed", ["I"], ["O"], series, general_checks=[])
    assert stentor.score(model("I => O; I"), task).skill == pytest.approx(1, abs=1e-9)
    assert stentor.refine(model("I => O; 3*I"), task, restarts=0).network.reactions[
        0
    ].forward == pytest.approx(1, rel=1e-3)


def test_a_dose_fires_an_event_and_events_do_not_leak_between_series(tmp_path):
    (tmp_path / "event.ant").write_text("species M = 0; S => ; S; at (S > 1): M = M + 1")
    found = stentor.simulate(tmp_path / "event.ant", 6, 7, boluses={"S": [(1, 3), (1.5, 1), (4, 3)]})
    assert found.M.values.tolist() == [0, 0, 1, 1, 1, 2, 2]
    (tmp_path / "clock.ant").write_text("species M = 0; S => ; S; at (time > 3), t0 = false: M = M + 1")
    series = Series("", 8, {"S": Doses(5, 1)}, targets={"M": Targets([2, 4, 8], [0, 1, 1])})
    task = Task("twice", ["S"], ["M"], [series, series], general_checks=[])
    assert stentor.score(tmp_path / "clock.ant", task).error == 0
