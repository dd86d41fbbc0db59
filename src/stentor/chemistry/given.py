"""A user's network as a genome or a candidate: through its own genome if it has one, and as it stands otherwise."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stentor.candidates.by_parameters import ByParameters
from stentor.candidates.by_rates import ByRates
from stentor.candidates.candidate import Candidate
from stentor.candidates.constraints import Constraints, kept_reactions, parse_equation, spellings_in
from stentor.chemistry.catalog import FOR_ANY_MODEL, chemistry_for, chemistry_of, settings_for, with_plant
from stentor.chemistry.genome import Genome
from stentor.chemistry.grafting import Grafting
from stentor.chemistry.open import is_plain
from stentor.chemistry.protocol import Chemistry
from stentor.chemistry.settings import ChemistrySettings
from stentor.errors import StentorError
from stentor.model.network import Network
from stentor.tasks.task import Task


def _chemistry_in(data: dict[str, Any]) -> Chemistry:
    return chemistry_of(ChemistrySettings(**data["chemistry"]), data["ports"], data["outputs"], data["held"])


def genome_of(network: Network) -> Genome | None:
    """The network's genome, unless it has none or has been edited since."""
    if network.rules:
        return None
    try:
        data = json.loads(network.genome)
        genome = Genome.from_data(data, _chemistry_in(data))
        expressed = genome.network()
    except ValueError, KeyError, TypeError, IndexError, StentorError:
        return None

    def outline(each: Network) -> tuple[object, list[float]]:
        rates = [rate for reaction in each.reactions for rate in (reaction.forward, reaction.reverse)]
        return (each.species, [replace(reaction, forward=0, reverse=0) for reaction in each.reactions]), rates

    (shape, rates), (own_shape, own_rates) = outline(expressed), outline(network)
    # Processors differ in the last digit of exp.
    return genome if shape == own_shape and np.allclose(rates, own_rates, rtol=1e-12, atol=0) else None


def _own_genome(network: Network, ports: tuple[str, ...]) -> Genome | None:
    """Unless it was evolved for other inputs or outputs."""
    genome = genome_of(network)
    return genome if genome and genome.chemistry.ports == ports else None


def _makes(network: Network, inputs: Sequence[str]) -> bool:
    made = {name for step in network.steps for name, change in step.changes if change > 0}
    made.update(each.id for each in network.species if each.initial)
    return not made.isdisjoint(inputs)


def settings_to_start_from(network: Network, task: Task, chosen: Mapping[str, object]) -> ChemistrySettings:
    """Unless the user says otherwise, an evolved network keeps its chemistry, and any other gets one that admits it."""
    admitting: dict[str, object] = {"make_inputs": True} if _makes(network, task.inputs) else {}
    own = _own_genome(network, task.ports)
    if own and chosen.get("kind") in (None, own.chemistry.settings.kind):
        inherited = own.chemistry.settings
        of_task = task.chemistry if task.chemistry["kind"] == inherited.kind else {}
        return with_plant(inherited.changed(**{**of_task, **admitting, **chosen}), task)
    usual = settings_for(task, {"kind": FOR_ANY_MODEL, **chosen})
    room = chemistry_for(task, usual).room_for(network)
    return with_plant(usual.changed(**{**room, **admitting, **chosen}), task)


def starting_genome(network: Network, chemistry: Chemistry) -> Genome:
    """The network as a genome of this chemistry, with the same dynamics."""
    network.require_readable(chemistry.ports)
    if chemistry.settings.kind == FOR_ANY_MODEL and not is_plain(network):
        if chemistry.wiring_rules:
            raise StentorError(
                "with a plant or wiring rules, the starting model must be plain mass action: "
                "no laws, rules, shared parameters or volumes"
            )
        chemistry = Grafting.around(network, chemistry)
    fixed = {each.id for each in network.species if each.boundary}.difference(chemistry.boundary)
    chemistry = replace(chemistry, held=chemistry.held | fixed)
    own = _own_genome(network, chemistry.ports)
    draft = chemistry.draft_of(network, own.draft() if own else None)
    genome = Genome.of(draft)
    if not genome.structure.is_allowed or not all(map(chemistry.permits, draft.rates)):
        raise StentorError(
            "the starting model breaks the chemistry's limits on size, forbid, keep or wiring; widen them"
        )
    lower, upper = genome.structure.limits
    if (~np.isclose(genome.values, draft.values, atol=0) & (lower < upper)).any():
        raise StentorError(
            "the starting model has values outside the chemistry's ranges; widen rates or max_initial"
        )
    return genome


def _require_plant(network: Network, task: Task) -> None:
    """A fit would be free to alter a part of the plant that it could not find."""
    if task.plant:
        present = spellings_in(network)
        for equation in task.fixture.keep:
            if parse_equation(equation) not in present:
                raise StentorError(f"the model lacks the plant's reaction '{equation}', by mass action")


def candidate_for(network: Network, task: Task, keep: Mapping[str, float | str] | None = None) -> Candidate:
    """What the task or the caller wants kept is kept. An evolved network also keeps its own ranges and constraints."""
    network.require_readable(task.ports)
    _require_plant(network, task)
    wanted = task.fixture.kept_after({**task.chemistry.get("keep", {}), **(keep or {})})
    kept = ChemistrySettings(keep=wanted).keep
    own = _own_genome(network, task.ports)
    if own is None:
        by_name = network.laws or network.rules or network.shares_parameters
        return (ByParameters if by_name else ByRates).of(
            network, Constraints(task.ports, kept_reactions(kept))
        )
    inherited = own.chemistry
    chemistry = replace(
        inherited,
        settings=inherited.settings.changed(keep=task.fixture.kept_after(inherited.settings.keep | kept)),
        outputs=task.outputs,
        held=task.example.held | inherited.held,
    )
    return Genome.of(replace(own.draft(), chemistry=chemistry))
