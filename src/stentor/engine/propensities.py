"""A network as the tables of a stochastic run: what can fire, how fast, and what that changes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stentor.engine.network_tables import define_rules, port_rows
from stentor.engine.recorder import Recorder, Row
from stentor.engine.switches import changes_smoothly_with_time
from stentor.engine.tape import Tape
from stentor.errors import StentorError, UnsupportedModelError
from stentor.model.directions import directions
from stentor.model.formula import TIME, Formula, apply
from stentor.model.network import Network
from stentor.model.parts import Side
from stentor.support.arrays import Flags, Floats, Ints


class Lists(NamedTuple):
    """For step j, the (member, number) pairs `starts[j]:starts[j + 1]`."""

    starts: Ints
    members: Ints
    number: Floats


def _lists(rows: Iterable[Iterable[tuple[int, float]]]) -> Lists:
    listed = [list(row) for row in rows]
    pairs = np.array([pair for row in listed for pair in row], float).reshape(-1, 2)
    starts = np.cumsum([0, *map(len, listed)])
    return Lists(starts.astype(np.uint32), pairs[:, 0].astype(np.uint32), pairs[:, 1].copy())


class Propensities(NamedTuple):
    """A step fires at its rate times its row in `laws` and max(0, count − number) over its factors, if all that it
    needs is there. The tape works on concentrations. `per_port` turns a reading of its row into a count.
    If it `has_time`, that stands after the species.
    """

    rates: Floats
    laws: Ints
    factors: Lists
    needs: Lists
    changes: Lists
    affected: Lists
    per_concentration: Floats
    initial: Floats
    is_fixed: Flags
    ports: Ints
    per_port: Floats
    tape: Tape
    has_time: bool


class _Firing(NamedTuple):
    reaction: str
    rate: float
    factors: tuple[str, ...]
    law: Formula
    changes: Side


def firings_of(network: Network) -> Iterator[_Firing]:
    for reaction in network.reactions:
        forward, reverse = reaction.steps
        if reaction.law is None:
            laws: Sequence[Formula] = (float(bool(forward.rate)), float(bool(reverse.rate)))
        else:
            laws = directions(reaction.law) if reaction.law_is_reversible else (reaction.law, 0.0)
        for step, law in zip(reaction.steps, laws, strict=True):
            if law:
                yield _Firing(reaction.id, step.rate or 1.0, step.factors, law, step.changes)


def propensities_of(network: Network, volume: float, ports: Sequence[str]) -> Propensities:
    firings = list(firings_of(network))
    in_laws = [*(each.law for each in firings), *(name for each in firings for name in each.factors)]
    read = network.behind([*in_laws, *ports])
    if network.rate_rules or (TIME in read and changes_smoothly_with_time(network, in_laws)):
        cause = "rate rules" if network.rate_rules else "laws that change smoothly with time"
        raise UnsupportedModelError(f"a model with {cause} has no exact stochastic run")
    counted = [each for each in network.species if each.id not in network.assignments]
    place = {each.id: number for number, each in enumerate(counted)}
    clock = [TIME] if TIME in read else []
    scale = np.array([volume * each.volume for each in counted] + [1.0] * len(clock))
    recorder = Recorder([*place, *clock], network.constants)
    define_rules(recorder, network, read)
    rates, factors, needs, changes = [], [], [], []
    laws: list[Row] = []
    readers: dict[int, set[int]] = {}
    for number, firing in enumerate(firings):
        moved = [(name, change) for name, change in firing.changes if name in network.reacting]
        if any(change % 1 for _, change in moved):
            raise StentorError("stochastic runs need whole stoichiometries; this model has fractions")
        own = [name for name in firing.factors if name in place]
        law = apply("*", firing.law, *(name for name in firing.factors if name not in place))
        laws.append(recorder.row(law))
        rates.append(firing.rate * volume / math.prod(scale[place[name]] for name in own))
        factors.append([(place[name], own[:at].count(name)) for at, name in enumerate(own)])
        needs.append([(place[name], -change) for name, change in moved if -change > own.count(name)])
        changes.append([(place[name], change) for name, change in moved])
        in_law = [place[name] for name in network.behind([law]) if name in place] if law != 1.0 else []
        for species in (*(each for each, _ in (*factors[-1], *needs[-1])), *in_law):
            readers.setdefault(species, set()).add(number)
    affected = [
        [(step, 0.0) for step in sorted({s for species, _ in row for s in readers.get(species, ())})]
        for row in changes
    ]
    recorder.end_laws(())
    rows = port_rows(recorder, network, ports)
    return Propensities(
        np.array(rates, float),
        recorder.placed(laws),
        _lists(factors),
        _lists(needs),
        _lists(changes),
        _lists(affected),
        scale,
        scale * ([each.initial for each in counted] + [0.0] * len(clock)),
        np.array([each.boundary for each in counted] + [True] * len(clock), bool),
        recorder.placed(rows),
        molecules_per_unit(network, volume, ports),
        recorder.tape(np.float64),
        bool(clock),
    )


def molecules_per_unit(network: Network, volume: float, names: Sequence[str]) -> Floats:
    """An observable that is no species keeps its own value."""
    volumes = {each.id: volume * each.volume for each in network.species}
    return np.array([volumes.get(name, 1.0) for name in names])
