"""A fixed model that an evolved network must work with."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stentor.errors import StentorError, unknown
from stentor.model.conversion import converted
from stentor.model.driven import with_inputs_as_species
from stentor.model.network import Network
from stentor.model.parts import Step, molecules
from stentor.model.units import Units


class Fixture(NamedTuple):
    """A plant as the settings of a chemistry, under the same names."""

    keep: dict[str, float]
    initial: dict[str, float]
    unread: tuple[str, ...]
    unchanged: tuple[str, ...]


NO_FIXTURE = Fixture({}, {}, (), ())


@dataclass(frozen=True)
class Plant:
    """Added reactions may depend only on the species that it `reads`, and make or remove only those it `changes`.

    A parameter that is among the task's inputs is a disturbance, which they cannot see.
    """

    model: Network
    reads: Sequence[str] = ()
    changes: Sequence[str] = ()

    def fixture(self, inputs: Collection[str], units: Units) -> Fixture:
        if isinstance(self.reads, str) or isinstance(self.changes, str):
            raise StentorError("plant: give reads and changes each as a list of names")
        for name in (*self.reads, *self.changes):
            if name not in self.model.ids:
                raise unknown("species of the plant", name, self.model.ids)
        if fixed := set(self.changes) - self.model.reacting:
            raise StentorError(f"plant: no reaction can change {min(fixed)}; take it out of changes")
        network = with_inputs_as_species(converted(self.model, units), inputs)
        if not network.is_mass_action or any(each.quantum for each in network.reactions):
            raise StentorError(
                "plant: its reactions must be of mass action, and proportional to any parameter that is an input"
            )
        keep: dict[str, float] = {}
        for step in network.steps:
            if step.changes:
                equation, rate = _in_concentrations(step, network)
                keep[equation] = keep.get(equation, 0.0) + rate
        return Fixture(
            keep,
            {each.id: each.initial for each in network.species},
            tuple(name for name in network.ids if name not in self.reads),
            tuple(name for name in network.ids if name not in self.changes),
        )


def _in_concentrations(step: Step, network: Network) -> tuple[str, float]:
    """An equation in which catalysts and boundary species stand on both sides, and its rate constant."""
    changes = {name: change for name, change in step.changes if name in network.reacting}
    after = {name: step.factors.count(name) + changes.get(name, 0.0) for name in (*step.factors, *changes)}
    volumes = {network[name].volume for name in changes}
    if len(volumes) > 1 or any(left < 0 or left % 1 for left in after.values()):
        raise StentorError(
            f"plant: a reaction of {', '.join(changes)} crosses compartments, or does not take whole molecules "
            "of what its rate depends on; write it as plain mass action"
        )
    equation = f"{' + '.join(step.factors)} -> {' + '.join(molecules(tuple(after.items())))}"
    return equation, step.rate / min(volumes, default=1.0)
