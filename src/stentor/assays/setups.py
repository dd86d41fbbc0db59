"""A setup says which species are dosed, how much and how often. Arrays of them are run together."""

from typing import Any

import numpy as np

from stentor.assays.delivery import BOLUS, CLAMP, HOLD, LOAN, MOVE
from stentor.assays.subject import Subject
from stentor.support.page import cell

ROLES = {"S": "stimulus", "C": "control", "B": "second"}
NOBODY = -1

SETUP = np.dtype(
    [(role, np.int32) for role in ROLES]
    + [(f"{role}_dose", float) for role in ROLES]
    + [("period", float), ("gap", float), ("width", float), ("trials", np.int32), ("rest", float)]
)
"""A role holds a place among the subject's names. The gap, the width and a rest are counted in periods."""

type Setups = np.ndarray[Any, Any]
type Setup = Any
"""One element of such an array."""


def blank_setups(count: int) -> Setups:
    setups = np.zeros(count, SETUP)
    for role in ROLES:
        setups[role] = NOBODY
    return setups


def changed(setups: Setups, **values: Any) -> Setups:
    copy = setups.copy()
    for name, value in values.items():
        copy[name] = value
    return copy


def second_as_first(setups: Setups) -> Setups:
    return changed(setups, S=setups["B"], S_dose=setups["B_dose"])


def at_other_doses(setups: Setups, factor: float, roles: str = "SCB") -> Setups:
    return changed(setups, **{f"{role}_dose": factor * setups[f"{role}_dose"] for role in roles})


def at_another_period(setups: Setups, factor: float, kept: tuple[str, ...]) -> Setups:
    """Of the gap and the width, those that are `kept` last as long as they did. The others stretch too."""
    shares = {name: setups[name] / factor for name in kept}
    return changed(setups, period=factor * setups["period"], **shares)


def described(subject: Subject, setup: Setup, output: int) -> dict[str, Any]:
    """In the model's names and units."""
    names = {role: subject.names[setup[role]] for role in ROLES if setup[role] != NOBODY}
    deliveries = {name: subject.deliveries[name] for name in names.values()}
    held = [name for name, each in deliveries.items() if each.kind in (HOLD, CLAMP)]
    has_width = any(each.kind not in (BOLUS, MOVE) for each in deliveries.values())
    period = float(setup["period"])
    return {
        **{word: names.get(role) for role, word in ROLES.items()},
        "output": subject.names[output],
        "doses": {name: float(setup[f"{role}_dose"]) for role, name in names.items()},
        "period": period,
        "gap": period * float(setup["gap"]) if "C" in names else None,
        "width": period * float(setup["width"]) if has_width else None,
        "trials": int(setup["trials"]),
        "delivery": {name: each.kind for name, each in deliveries.items()},
        "moved_from": {name: each.donor for name, each in deliveries.items() if each.kind == MOVE},
        "held_as_levels": held,
    }


def protocol_in_words(used: dict[str, Any]) -> str:
    def pulse(name: str, dose: float) -> str:
        kind = used["delivery"][name]
        if kind == MOVE:
            return f"up to {cell(dose)} of {used['moved_from'][name]} turned into {name}"
        if kind == BOLUS:
            return f"a bolus of {cell(dose)} of {name}"
        if kind == LOAN:
            return f"{cell(dose)} of {name} added, and taken out after {cell(used['width'])}"
        return f"{name} {'raised' if kind == HOLD else 'clamped'} by {cell(dose)} for {cell(used['width'])}"

    pulses = " and ".join(pulse(*each) for each in used["doses"].items() if each[0] != used["second"])
    gap = "" if used["gap"] is None else f", with a gap of {cell(used['gap'])}"
    return f"{pulses}, every {cell(used['period'])}{gap}"
