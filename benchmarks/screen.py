"""The manual's screen of BioModels, from a finished `stentor assay FOLDER --time-limit 12 --out SCREEN`.

`python benchmarks/screen.py SCREEN` writes docs/biomodels.csv, and replays and draws the strongest hits.
"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
from assay_judge import MOMENTS, Replay, verdict_of
from common import show, target
from matplotlib.figure import Figure

from stentor.assays.association_finding import association_verdict
from stentor.assays.design import Design
from stentor.assays.ranges import Ranges
from stentor.assays.subject import Subject
from stentor.engine.evaluator import Evaluator
from stentor.engine.models import any_model
from stentor.formats import sbml_writer
from stentor.support.plots import BLUE, GREY, RED

DOCS = Path(__file__).parents[1] / "docs"
TIME_LIMIT, STRONGEST = 12, 10
VERDICTS = ["associative", "habituates", "sensitises"]
KEPT = [
    "model",
    "start",
    *VERDICTS,
    *("stimulus", "control", "output", "effect", "acquired", "memory", "motifs"),
    *("association_nulls_as_strong", "association_false_discovery_rate"),
    *("habituation_stimulus", "habituation_output", "hallmarks", "habituation_false_discovery_rate"),
    *("sensitisation_effect", "sensitisation_false_discovery_rate"),
    "reason",
]


def number_of(path):
    return int(re.search(r"(\d+)\.\w+$", path)[1])


def replayed(path):
    """One hit's row, and its traces from libroadrunner."""
    subject = (ranges := Ranges.of(Subject.of(any_model(path), Design(), Evaluator()))).subject
    finding, start = association_verdict(ranges), subject.start
    used = finding.outcome.used
    sbml = Path(path).read_text() if start.last_event is None else sbml_writer.write(start.model)
    levels = {name: level for name, level in start.levels.items() if name in subject.deliveries}
    for tolerance in (1e-9, 1e-7, 1e-6):
        with suppress(RuntimeError):  # CVODE gives up on some stiff models at the tightest.
            traces = Replay(sbml, used, levels, start.lead, tolerance).traces(start.cycle)
            break
    else:
        return {"model": number_of(path), "confirmed": False, "name": "libroadrunner cannot solve it"}, {}
    is_confirmed, effect = verdict_of(traces)
    row = {"model": number_of(path), "name": getattr(start.model, "name", "")[:50]}
    row |= {role: used[role] for role in ("stimulus", "control", "output")}
    row |= {"effect": finding.outcome.effect, "libroadrunner": effect, "confirmed": is_confirmed}
    print(row, flush=True)
    return row, traces


def draw(hits):
    figure = Figure((10, 4.6), layout="constrained")
    looks = {"paired": (BLUE, "-", 2.2), "naive": (RED, ":", 1.5)}
    for axes, (row, traces) in zip(figure.subplots(2, 5).flat, hits, strict=False):
        for name, (probed, twin) in reversed(traces.items()):
            colour, style, width = looks.get(name, (GREY, "-", 1))
            label = name if name in looks else "the four controls"
            axes.plot(MOMENTS, probed - twin, style, color=colour, linewidth=width, label=label)
        axes.set_title(f"BioModel {row['model']}", fontsize=10)
        axes.tick_params(labelsize=8)
        axes.yaxis.get_offset_text().set_fontsize(8)
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    figure.legend(lines.values(), lines, loc="outside upper center", ncols=3, frameon=False)
    figure.supxlabel("time after the probe, in periods", fontsize=10)
    figure.supylabel("response, in the model's units", fontsize=10)
    figure.savefig(DOCS / "figures" / "biomodels-hits.svg", metadata={"Date": None})
    return figure


def main(folder):
    table = pd.read_csv(folder / "results.csv")
    target("the share with a verdict", table[VERDICTS].notna().any(axis=1).mean(), at_least=0.75)
    cut_off = table.seconds.isna() & table.reason.str.contains("time limit")
    target("core hours", (table.seconds.sum() + (TIME_LIMIT + 1) * cut_off.sum()) / 3600, at_most=2)
    target("seconds past the limit", table.seconds.max() - TIME_LIMIT, at_most=1)
    small = table[KEPT].assign(model=table.model.map(number_of), reason=table.reason.str[:70])
    small.to_csv(DOCS / "biomodels.csv", index=False, float_format="%.3g")
    strongest = table[table.associative.eq(True) & table.acquired.eq(True)].nlargest(STRONGEST, "effect")
    with ProcessPoolExecutor(2) as pool:
        hits = list(pool.map(replayed, strongest.model))
    show("The strongest associations that exceed the naive response too", [row for row, _ in hits])
    target("those that libroadrunner confirms", sum(row["confirmed"] for row, _ in hits), at_least=STRONGEST)
    draw(hits)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
