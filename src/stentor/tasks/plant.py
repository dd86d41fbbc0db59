"""A fixed model that an evolved network must work with."""

from collections.abc import Collection, Mapping, Sequence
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

    def kept_after(self, others: Mapping[str, float | str]) -> dict[str, float | str]:
        """Of two spellings of one reaction the later counts, so the plant's come last."""
        return {**{each: rate for each, rate in others.items() if each not in self.keep}, **self.keep}


NO_FIXTURE = Fixture({}, {}, (), ())


@dataclass(frozen=True)
class Plant:
    """Added reactions may depend only on the species that it `reads`, and make or remove only those it `changes`.

    `disturbances` are those of its parameters that the task gives as inputs. No added reaction can see them.
    """

    model: Network
    reads: Sequence[str] = ()
    changes: Sequence[str] = ()
    disturbances: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.model, Network):
            raise StentorError("plant: give its model as a network, such as one from stentor.load")
        if not all(isinstance(each, list | tuple) for each in (self.reads, self.changes, self.disturbances)):
            raise StentorError("plant: give reads, changes and disturbances each as a list of names")
        for name in (*self.reads, *self.changes):
            if name not in self.model.ids:
                raise unknown("species of the plant", name, self.model.ids)
        if fixed := set(self.changes) - self.model.reacting:
            raise StentorError(f"plant: no reaction can change {min(fixed)}; take it out of changes")

    def _require_disturbances(self, inputs: Collection[str]) -> None:
        """Otherwise a slip of the pen would make an ordinary input of one, which a network could read."""
        parameters = [each.id for each in self.model.parameters]
        for name in self.disturbances:
            if name not in parameters:
                raise unknown("parameter of the plant", name, parameters)
        for name in parameters:
            if (name in inputs) != (name in self.disturbances):
                raise StentorError(
                    f"list {name} under both inputs and the plant's disturbances, or under neither"
                )

    def fixture(self, inputs: Collection[str], units: Units) -> Fixture:
        self._require_disturbances(inputs)
        network = with_inputs_as_species(converted(self.model, units), inputs)
        if not network.is_mass_action or any(each.quantum for each in network.reactions):
            raise StentorError(
                "plant: its reactions must be of mass action, and proportional to any parameter that is an input"
            )
        keep: dict[str, float] = {}
        for step in network.steps:
            if network.reacting.intersection(dict(step.changes)):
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
    changes = [name for name, _ in step.changes if name in network.reacting]
    after = network.left_after(step)
    volumes = {network[name].volume for name in changes}
    if len(volumes) > 1 or any(left < 0 or left % 1 for left in after.values()):
        raise StentorError(
            f"plant: a reaction of {', '.join(changes)} crosses compartments, or does not take whole molecules "
            "of what its rate depends on; write it as plain mass action"
        )
    equation = f"{' + '.join(step.factors)} -> {' + '.join(molecules(tuple(after.items())))}"
    return equation, step.rate / min(volumes, default=1.0)
