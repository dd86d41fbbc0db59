"""Recognising mass action by a law's mathematics, however it is written."""

import math
from collections.abc import Iterable
from dataclasses import replace

from stentor.errors import StentorError
from stentor.formats.polynomial import Expander, NotMassActionError, Term, terms
from stentor.model.formula import Formula, apply, names_in
from stentor.model.network import Network
from stentor.model.parameters import formulas_of
from stentor.model.parts import Reaction, Side, molecules

REVERSE = "_reverse"
"""Ends the id under which an export holds a reaction's reverse step."""

_ABSENT = Term(0.0, 0.0, (), 0.0)


def _require_mass_action(reaction: Reaction, law_terms: list[Term], network: Network) -> None:
    changes = [(name, change) for name, change in reaction.changes if name in network.reacting]
    consumed, made = ({name for name, change in changes if sign * change > 0} for sign in (-1, 1))
    forward, reverse = ([set(term.factors) for term in law_terms if sign * term.rate > 0] for sign in (1, -1))
    reverse_consumes = any(consumed & factors for factors in reverse)
    reverse_misfits = reverse_consumes or any(made and not made & factors for factors in reverse)
    forward_misfits = len(forward) > 1 and any(consumed and not consumed & factors for factors in forward)
    runs_backward = (reverse_misfits and not forward) or (
        forward_misfits and any(made & each for each in forward)
    )
    named = reaction.reads & network.constants.keys()
    if runs_backward and any(network.constants[name] < 0 for name in named) and not network.rules:
        raise StentorError(f"reaction {reaction.id} has a negative rate constant; give zero or more")
    # A lone pair is exact however it is read, as for logistic growth or a flux toward a fixed level.
    if runs_backward or forward_misfits or reverse_consumes or (reverse_misfits and len(law_terms) > 2):
        raise NotMassActionError


def _factors(term: Term, members: Side) -> tuple[str, ...] | None:
    whole = all(count % 1 == 0 and count < 100 for _, count in members)
    return None if not term.rate or (whole and term.factors == molecules(members)) else term.factors


def _formula(term: Term) -> Formula | None:
    if not names_in(term.formula):
        return None
    return term.formula if term.rate > 0 else apply("-", term.formula)


def _routes(reaction: Reaction, law_terms: list[Term]) -> list[Reaction]:
    """One reaction, or several where the law sums parallel routes, such as one with a catalyst and one without."""
    forward = [term for term in law_terms if term.rate > 0]
    reverse = [term for term in law_terms if term.rate < 0]
    pairs = [(term, _ABSENT) for term in forward] + [(_ABSENT, term) for term in reverse] or [
        (_ABSENT, _ABSENT)
    ]
    quanta = {term.quantum for term in law_terms if len(set(term.factors)) < len(term.factors)}
    if len(forward) == len(reverse) == 1 and len(quanta) <= 1:
        pairs = [(forward[0], reverse[0])]
    return [
        Reaction(
            reaction.id if len(pairs) == 1 else f"{reaction.id}.{number}",
            reaction.reactants,
            reaction.products,
            ahead.rate,
            abs(back.rate),
            _factors(ahead, reaction.reactants),
            _factors(back, reaction.products),
            ahead.quantum or back.quantum,
            _formula(ahead),
            _formula(back),
        )
        for number, (ahead, back) in enumerate(pairs, 1)
    ]


def _is_reverse_of(first: Reaction, second: Reaction) -> bool:
    mirrored = (set(first.reactants), set(first.products)) == (set(second.products), set(second.reactants))
    one_way = first.law is None and second.law is None and not (first.reverse or second.reverse)
    counting = [
        each for each in (first, second) if len(set(each.steps[0].factors)) < len(each.steps[0].factors)
    ]
    return mirrored and one_way and len({each.quantum for each in counting}) <= 1


def _paired(reactions: Iterable[Reaction]) -> tuple[Reaction, ...]:
    """Joins the one-way steps of our exports again."""
    by_id = {each.id: each for each in reactions}
    for name in list(by_id):
        first = by_id.get(name)
        second = by_id.get(name + REVERSE)
        if first and second and _is_reverse_of(first, second):
            del by_id[second.id]
            by_id[name] = replace(
                first,
                reverse=second.forward,
                reverse_factors=second.forward_factors,
                reverse_formula=second.forward_formula,
                quantum=first.quantum or second.quantum,
            )
    return tuple(by_id.values())


def recognised(network: Network) -> Network:
    """From a network whose every reaction has a law, to one in which those of mass action have rate constants."""
    ruled = network.assignments.keys()
    observables = {name: network.assignments[name] for name in ruled if name not in network.ids}
    expander = Expander([name for name in network.ids if name not in ruled], network.constants, observables)
    volumes = {each.id: each.volume for each in network.species}

    def routes(reaction: Reaction) -> list[Reaction]:
        try:
            law_terms = terms(expander.expanded(reaction.law or 0.0), volumes)
            _require_mass_action(reaction, law_terms, network)
        except NotMassActionError:
            return [reaction]
        except (ArithmeticError, ValueError) as error:
            raise StentorError(
                f"reaction {reaction.id} has a formula with no value, as when it divides by zero ({error})"
            ) from None
        if not all(math.isfinite(term.rate) for term in law_terms):
            raise StentorError(f"reaction {reaction.id} has a rate constant that is not a finite number")
        return _routes(reaction, law_terms)

    def is_whole(reaction: Reaction, parts: list[Reaction]) -> bool:
        """Whether one reaction still reads all that the law did. A term vanishes if its parameter is zero."""
        kept = parts[0].reads.union(*map(names_in, formulas_of(parts, ())))
        return len(parts) == 1 and reaction.reads <= kept

    split = [routes(each) for each in network.reactions]
    if any(each[0].law is not None for each in split) or network.rate_rules:
        # In a model that needs laws anyway, taking one apart would only hide how its author wrote it.
        pairs = zip(network.reactions, split, strict=True)
        split = [parts if is_whole(reaction, parts) else [reaction] for reaction, parts in pairs]
    return network.with_reactions(_paired(each for parts in split for each in parts))
