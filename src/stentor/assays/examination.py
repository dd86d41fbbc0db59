"""One model's whole assay: screen for the species that were not named, then run the battery."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from stentor.assays.association import Design, Screen, candidates, screen
from stentor.assays.battery import Battery, Outcome, attempt, habituation_of, repeated
from stentor.assays.subject import TOLERANCE, Subject, UntestableError
from stentor.engine.evaluator import Evaluator
from stentor.errors import SolverError, StentorError, unknown
from stentor.model.foreign import ForeignModel
from stentor.model.network import Network
from stentor.support.workers import Workers

MOST_SCREENED_PAIRS = 10_000


@dataclass(frozen=True, eq=False)
class Assay:
    """After a screen, `associative` and `habituates` say whether any species do so, and `tests` are of the best."""

    associative: bool | None
    habituates: bool | None
    tests: dict[str, Outcome]
    used: dict[str, Any] = field(default_factory=dict)
    screen: Screen | None = field(default=None, repr=False)
    habituating: pd.DataFrame | None = field(default=None, repr=False)

    def to_data(self) -> dict[str, Any]:
        tests = {
            name: {"verdict": each.verdict, "effect": each.effect, "detail": each.detail}
            for name, each in self.tests.items()
        }
        data = {
            "associative": self.associative,
            "habituates": self.habituates,
            "used": self.used,
            "tests": tests,
        }
        if self.screen:
            data["screen"] = self.screen._asdict() | {"hits": self.screen.hits.to_dict("records")}
        if self.habituating is not None:
            data["habituating"] = self.habituating.to_dict("records")
        return data


def _untestable(reason: str) -> dict[str, Outcome]:
    return dict.fromkeys(Battery.TESTS, Outcome(None, detail=reason))


def _habituating_pairs(subject: Subject, design: Design, workers: Workers) -> tuple[pd.DataFrame, bool]:
    """Also gives whether anything responded at all."""

    def test(stimulus: str) -> list[tuple[str, str, float, bool]]:
        outputs = [name for name in candidates(subject, design, "output") if name != stimulus]
        try:
            responses = (
                repeated(subject, design.timing(subject, [stimulus], None), stimulus, outputs)
                if outputs
                else None
            )
        except (UntestableError, SolverError):
            return []
        if responses is None:
            return []
        rows = zip(
            outputs,
            *habituation_of(responses),
            abs(responses.areas).max(axis=0) > responses.floor,
            strict=True,
        )
        return [
            (stimulus, output, float(effect), bool(holds))
            for output, effect, holds, responds in rows
            if responds
        ]

    rows = [
        row for responses in workers.map(test, candidates(subject, design, "stimulus")) for row in responses
    ]
    table = pd.DataFrame([row[:3] for row in rows if row[3]], columns=["stimulus", "output", "effect"])
    return table.sort_values("effect", ascending=False, kind="stable", ignore_index=True), bool(rows)


def _battery(subject: Subject, design: Design, workers: Workers) -> tuple[dict[str, Outcome], dict[str, Any]]:
    if design.stimulus is None or design.output is None:
        return _untestable("the screen found no species that learn"), {}
    second = design.second
    if second is None and design.control is not None:
        others = screen(subject, design.changed(stimulus=None, second=design.stimulus), workers).hits
        second = next(iter(others.stimulus[others.confirmed.astype(bool)]), None)
    timing = design.timing(subject, [design.stimulus], design.control)
    timing = timing._replace(
        doses={**timing.doses, **({second: design.dose or subject.usual_dose(second)} if second else {})}
    )
    held = [each.id for each in subject.simulator.species if each.boundary and each.id in timing.doses]
    roles: dict[str, Any] = design.model_dump(include={"stimulus", "control", "output"}) | {"second": second}
    return Battery(subject, timing, **roles).run(), roles | timing._asdict() | {"held_as_levels": held}


def examine(model: Network | ForeignModel, design: Design, evaluator: Evaluator) -> Assay:
    simulator = evaluator.at(TOLERANCE).simulator(model)
    ids = [each.id for each in simulator.species]
    for name in design.named:
        if name not in ids:
            raise unknown("species", name, ids)
    if design.stimulus is None and design.control is None and len(ids) ** 2 > MOST_SCREENED_PAIRS:
        raise StentorError(
            f"a screen takes at most 100 species, and the model has {len(ids)}; name the stimulus or the control"
        )
    try:
        return _examine(Subject.at_rest(simulator), design, evaluator.workers)
    except UntestableError as error:
        return Assay(None, None, _untestable(str(error)))
    except SolverError as error:
        return Assay(None, None, _untestable(f"solver failure: {error}"))


def _examine(subject: Subject, design: Design, workers: Workers) -> Assay:
    pair_named = design.stimulus is not None and design.output is not None
    screened = None if pair_named and design.control is not None else screen(subject, design, workers)
    habituating, responds = (None, True) if pair_named else _habituating_pairs(subject, design, workers)
    confirmed = screened is not None and bool(screened.hits.confirmed.any())
    if screened and confirmed:
        design = design.changed(**screened.hits.iloc[0][["stimulus", "control", "output"]])
    elif habituating is not None and len(habituating):
        design = design.changed(**habituating.iloc[0][["stimulus", "output"]])
    tests, used = _battery(subject, design, workers)
    associative = (
        tests["association"].verdict
        if screened is None
        else confirmed or (False if screened.tested else None)
    )
    habituates = (
        tests["habituation"].verdict if habituating is None else bool(len(habituating)) if responds else None
    )
    return Assay(associative, habituates, tests, used, screened, habituating)


def association_alone(network: Network, design: Design, evaluator: Evaluator) -> Outcome:
    """For a design that names the stimulus, the control and the output."""

    def test() -> Outcome:
        subject = Subject.at_rest(evaluator.at(TOLERANCE).simulator(network))
        stimulus = str(design.stimulus)
        return Battery(
            subject,
            design.timing(subject, [stimulus], design.control),
            stimulus,
            design.control,
            str(design.output),
        ).association()

    return attempt(test)
