"""A network as the tables of a stochastic run: what can fire, how fast, and what that changes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stentor.engine.network_tables import define_rules, port_rows
from stentor.engine.recorder import Recorder, Row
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
    read = network.behind(
        [*(each.law for each in firings), *(name for each in firings for name in each.factors), *ports]
    )
    if network.rate_rules or TIME in read:
        raise UnsupportedModelError(
            f"a model with {'rate rules' if network.rate_rules else 'laws that read time'} has no exact stochastic run"
        )
    counted = [each for each in network.species if each.id not in network.assignments]
    place = {each.id: number for number, each in enumerate(counted)}
    scale = np.array([volume * each.volume for each in counted])
    recorder = Recorder(list(place), network.constants)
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
        scale * [each.initial for each in counted],
        np.array([each.boundary for each in counted], bool),
        recorder.placed(rows),
        molecules_per_unit(network, volume, ports),
        recorder.tape(np.float64),
    )


def molecules_per_unit(network: Network, volume: float, names: Sequence[str]) -> Floats:
    """An observable that is no species keeps its own value."""
    volumes = {each.id: volume * each.volume for each in network.species}
    return np.array([volumes.get(name, 1.0) for name in names])
