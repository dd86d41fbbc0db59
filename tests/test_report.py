import json
from dataclasses import replace

import pandas as pd
from browser import check_page
from known import TWO_MEMORIES

import stentor
from stentor.formats import native


def test_a_report_is_legible_offline_and_shows_names_as_typed(model, tmp_path):
    text = native.write(stentor.refine(model(TWO_MEMORIES), "two-bit", restarts=2).network)
    odd = native.read(text.replace('"L"', json.dumps("<b>x</b>")).replace('"T"', json.dumps("=$a_1$")))
    found = stentor.explain(replace(odd, name="<script>"), "two-bit", out=tmp_path / "out", figures="pdf")
    assert found.evidence.memory.long_term == ("<b>x</b>",)
    figures = tmp_path / "out" / "figures"
    assert (figures / "diagram.pdf").read_bytes().startswith(b"%PDF")
    assert "'=$a_1$" in set(pd.read_csv(figures / "memory.csv").species)
    assert "<b>x</b>" in stentor.load(tmp_path / "out" / "core.xml").ids
    shown = check_page(tmp_path / "out" / "report.html")
    assert "in the level of <b>x</b>" in shown
    assert "=$a_1$" in shown


def test_a_runs_report_has_the_search_and_results_show_themselves(tmp_path):
    result = stentor.evolve("ab-ba", evaluations=30_000, out=tmp_path / "run")
    assert f"{result.skill:.3f}" in result._repr_html_()
    assert "⇌" in result.best._repr_html_()
    shown = check_page(tmp_path / "run" / "report.html")
    assert f"skill {result.skill:.3f}" in shown
    assert "The search" in shown
