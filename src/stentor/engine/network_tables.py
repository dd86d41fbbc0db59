"""Any Network as the kernel's tables."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from stentor.engine.recorder import Recorder, Row
from stentor.engine.wiring import NOT_A_SPECIES, Flux, Wiring, factor_rows, gathering, keys_of
from stentor.errors import StentorError
from stentor.model.formula import TIME, Formula, apply, names_in
from stentor.model.network import Network
from stentor.model.parts import Reaction
from stentor.support.arrays import Floats


class Tables(NamedTuple):
    """`states` names the rows, and `fitted_formulas` are those of the tape's fitted values."""

    wiring: Wiring
    constants: Floats
    states: list[Any]
    fitted_formulas: list[Formula]


def require_dosable(assigned: Collection[str], dosed: Iterable[str]) -> None:
    if ruled := set(dosed).intersection(assigned):
        raise StentorError(f"{min(ruled)} is set by a rule, so it cannot be dosed; dose what the rule reads")


def define_rules(recorder: Recorder, network: Network, names: Iterable[Any]) -> None:
    """Records the assignments that these names need."""
    if network.assignments:
        needed = network.behind(names)
        for name, formula in network.assignments.items():
            if name in needed and name not in network.constants:
                recorder.define(name, formula)


def port_rows(recorder: Recorder, network: Network, ports: Sequence[str]) -> list[Row]:
    network.require_readable(ports)
    define_rules(recorder, network, ports)
    return [recorder.row(port) for port in ports]


def _states(network: Network) -> dict[Any, float]:
    """With their initial values."""
    states: dict[Any, float] = {
        each.id: each.initial for each in network.species if each.id not in network.assignments
    }
    states |= {each.id: each.value for each in network.parameters if each.id in network.rate_rules}
    return states | {TIME: 0.0} if network.reads_time or not states else states


def _flux(reaction: Reaction, network: Network, recorder: Recorder) -> Flux:
    changes = [
        (recorder.row(name), change / network[name].volume)
        for name, change in reaction.changes
        if name in network.reacting
    ]
    if reaction.law is not None:
        return Flux((recorder.row(reaction.law),), (), changes)

    def rows(factors: tuple[str, ...]) -> tuple[Row, ...]:
        if not reaction.quantum:
            return tuple(map(recorder.row, factors))
        less = [-reaction.quantum * factors[:place].count(name) for place, name in enumerate(factors)]
        return tuple(recorder.row(apply("+", *pair)) for pair in zip(factors, less, strict=True))

    return Flux(rows(reaction.steps[0].factors), rows(reaction.steps[1].factors), changes)


def tables_of(network: Network, ports: Sequence[str], dtype: type, fitted: Collection[str] = ()) -> Tables:
    """The fluxes are the network's conversions, and then its rate rules."""
    states = _states(network)
    recorder = Recorder(list(states), network.constants, fitted)
    if network.assignments:
        read = [*(each.reads for each in network.reactions), *map(names_in, network.rate_rules.values())]
        define_rules(recorder, network, set().union(*read))
    fluxes = [_flux(each, network, recorder) for each in network.conversions]
    fluxes += [
        Flux((recorder.row(formula),), (), [(recorder.row(name), 1.0)])
        for name, formula in network.rate_rules.items()
    ]
    factors = factor_rows(fluxes, recorder)
    read_rows = port_rows(recorder, network, ports)
    keys = np.full(len(states), NOT_A_SPECIES, np.uint32)
    species = [name for name in network.ids if name in states]
    keys[: len(species)] = keys_of(species)
    keys[np.less(list(states.values()), 0)] = NOT_A_SPECIES
    tape = recorder.tape(dtype)
    wiring = Wiring(
        recorder.placed(read_rows),
        recorder.placed(factors),
        *gathering(fluxes, len(states), dtype),
        keys,
        tape,
        TIME in states,
    )
    constants = np.concatenate(
        (_rates(network, list(states)), np.zeros(len(tape.fitted)), list(states.values()))
    )
    return Tables(wiring, constants.astype(dtype), list(states), recorder.fitted_formulas)


def _rates(network: Network, states: list[Any]) -> Floats:
    rows = {name: row for row, name in enumerate(states)}
    decay, inflow = np.zeros((2, len(states)))
    if TIME in rows:
        inflow[rows[TIME]] = 1.0
    for reaction in network.reactions:
        if reaction.is_decay or reaction.is_inflow:
            name = reaction.changes[0][0]
            if name in network.reacting:
                (decay if reaction.is_decay else inflow)[rows[name]] += (
                    reaction.forward / network[name].volume
                )
    forward = [each.forward if each.law is None else 1.0 for each in network.conversions]
    reverse = [each.reverse for each in network.conversions]
    rules = len(network.rate_rules)
    return np.concatenate((forward, np.ones(rules), reverse, np.zeros(rules), decay, inflow))
