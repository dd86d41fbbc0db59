"""How a pulse of each species is given, so that pulses do not pile up."""

from typing import NamedTuple

import numpy as np

from stentor.engine.kicks import conserved_totals
from stentor.engine.rest import waste_of
from stentor.engine.simulator import Simulator

BOLUS, HOLD, CLAMP, LOAN, MOVE, NO_WAY = "bolus", "hold", "clamp", "loan", "move", "none"
"""A bolus is added. A hold raises the level for the pulse's width and sets it back, and a clamp only lets it go.

A loan is added, and taken out again after the width.
"""


class Delivery(NamedTuple):
    """A move takes the dose from the `donor`, which is another form of the same molecule."""

    kind: str
    donor: str = ""


def for_a_while(is_steady: bool) -> Delivery:
    """To set back a species that moves by itself would undo its own course, whatever the dose."""
    return Delivery(HOLD if is_steady else LOAN)


def deliveries_of(simulator: Simulator, levels: dict[str, float]) -> dict[str, Delivery]:
    """For all that a rule does not set."""
    deliveries = {name: Delivery(HOLD) for name in simulator.variables if name not in simulator.assigned}
    names, changes = simulator.changes()
    # What ends up as waste has left, as far as the rest of the model can tell.
    is_live = changes.any(axis=1) & ~np.isin(names, list(waste_of(simulator)))
    if not is_live.any():
        return deliveries
    live = np.array(names)[is_live].tolist()
    for name, own in zip(live, (totals := conserved_totals(changes[is_live]).T), strict=True):
        if np.abs(own).max(initial=0) < 1e-9:
            deliveries[name] = Delivery(BOLUS)
            continue
        is_alike = np.abs(totals - own).max(axis=1) < 1e-9
        forms = [other for other, alike in zip(live, is_alike, strict=True) if alike and other != name]
        deliveries[name] = Delivery(MOVE, max(forms, key=levels.__getitem__)) if forms else Delivery(NO_WAY)
    return deliveries
