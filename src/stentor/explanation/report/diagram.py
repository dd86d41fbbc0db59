"""A network as a diagram. Species stand on a ring with their labels outside it, so no label can cross another."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from stentor.model.network import Network
from stentor.support.arrays import Floats
from stentor.support.plots import BLUE, GREEN, GREY, ORANGE, RED, Plot, short

MOST_SPECIES, MOST_REACTIONS = 20, 24
_COLOURS = {
    "long-term": GREEN,
    "short-term": ORANGE,
    "stimulus": BLUE,
    "input": BLUE,
    "control": RED,
    "output": "black",
}


def _ring(incidence: Floats) -> Floats:
    """Positions in an order that keeps each reaction's species close, by swapping pairs while that helps."""
    angles = np.pi - 2 * np.pi * (np.arange(incidence.shape[1]) + 0.25) / incidence.shape[1]
    places = np.column_stack((1.45 * np.cos(angles), np.sin(angles)))
    linked = incidence.T @ incidence

    def length() -> float:
        return float((linked * np.linalg.norm(places[:, None] - places, axis=2)).sum())

    for _ in range(3):
        for pair in zip(*np.triu_indices(len(places), 1), strict=True):
            before, swap = length(), list(pair)
            places[swap] = places[swap[::-1]]
            if length() >= before:
                places[swap] = places[swap[::-1]]
    return places


def _hubs(incidence: Floats, places: Floats) -> Floats:
    """Each reaction takes the free spot of a grid that is nearest to the middle of its species."""
    grid = np.array(
        [
            (x + 0.15 * (row % 2), y)
            for row, y in enumerate(np.arange(-3, 4) * 0.24)
            for x in np.arange(-4, 4) * 0.3
        ]
    )
    free = list(grid[(grid[:, 0] / 1.45) ** 2 + grid[:, 1] ** 2 < 0.6])
    hubs: list[Floats] = []
    for members in incidence:
        middle = 0.8 * members @ places / max(1, members.sum())
        costs = [
            np.linalg.norm(spot - middle)
            + sum(max(0.0, 0.45 - float(np.linalg.norm(spot - hub))) for hub in hubs)
            for spot in free
        ]
        hubs.append(free.pop(int(np.argmin(costs))))
    return np.array(hubs)


def diagram(network: Network, roles: Mapping[str, list[str]], ports: Sequence[str] = ()) -> Plot | None:
    reactions = network.as_shown(network.conversions, ports)
    involved = {
        each.id: (each.species | network.behind(each.reads)).intersection(network.ids) for each in reactions
    }
    ids = [name for name in network.ids if roles.get(name) or any(name in each for each in involved.values())]
    if not reactions or len(ids) > MOST_SPECIES or len(reactions) > MOST_REACTIONS:
        return None
    incidence = np.array([[name in each for name in ids] for each in involved.values()], float)

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        places = _ring(incidence)
        axes.set(xlim=(-2.75, 2.75), ylim=(-1.5, 1.5), aspect="equal")
        axes.set_axis_off()
        for number, (reaction, hub) in enumerate(zip(reactions, _hubs(incidence, places), strict=True), 1):
            axes.text(
                hub[0],
                hub[1],
                str(number),
                ha="center",
                va="center",
                bbox={"boxstyle": "square,pad=0.25", "fc": "white", "ec": GREY},
            )
            for name in sorted(involved[reaction.id]):
                place = places[ids.index(name)]
                made = name in dict(reaction.products)
                bend = f"arc3,rad={0.15 if made and name in dict(reaction.reactants) else 0}"
                style: dict[str, Any] = {
                    "shrinkA": 9,
                    "shrinkB": 9,
                    "color": "#444444",
                    "mutation_scale": 13,
                    "connectionstyle": bend,
                }
                if made:
                    axes.add_patch(FancyArrowPatch(hub, place, arrowstyle="-|>", **style))
                if not made or name in dict(reaction.reactants):
                    axes.add_patch(
                        FancyArrowPatch(
                            place,
                            hub,
                            arrowstyle="-",
                            linestyle="-" if name in dict(reaction.reactants) else ":",
                            **style,
                        )
                    )
        for name, (x, y) in zip(ids, places, strict=True):
            own = roles.get(name, [])
            colour = next(
                (colour for key, colour in _COLOURS.items() if any(role.startswith(key) for role in own)),
                "white",
            )
            axes.plot(x, y, "o", markersize=15, color=colour, markeredgecolor="black", markeredgewidth=0.8)
            polar = abs(x) < 0.3
            offset = (0, 12 * np.sign(y)) if polar else (12 * np.sign(x), 8 * y)
            align: dict[str, Any] = (
                {"ha": "center", "va": "bottom" if y > 0 else "top"}
                if polar
                else {"ha": "left" if x > 0 else "right", "va": "center"}
            )
            axes.annotate(
                "\n".join([short(name, 18), *own]),
                (x, y),
                offset,
                textcoords="offset points",
                weight="bold" if own else None,
                **align,
            )

    data = pd.DataFrame(
        {"number": range(1, len(reactions) + 1), "equation": [each.equation() for each in reactions]}
    )
    caption = (
        "Lines lead from reactants into each numbered reaction, and arrows on to its "
        "products. Dotted lines come from species that only alter its rate. "
        "Reverse steps, ∅, and decay and inflow that have no number are not drawn."
    )
    return Plot("diagram", caption, data, draw, 3.9)
