"""Antimony. The `antimony` package reads it, by way of SBML."""

import re
import threading

from stentor.errors import StentorError
from stentor.formats import native
from stentor.formats.spelling import Spelling
from stentor.model.network import MOST_REACTIONS, Network, require_within_limits
from stentor.model.parts import Side
from stentor.model.units import Units

_MARK = "// stentor: "
_library = threading.Lock()


def exact_copy(text: str) -> str:
    return text.partition(_MARK)[2].partition("\n")[0]


def as_sbml(text: str) -> str:
    import antimony
    import libsbml

    code = re.sub(r'"(?:\\.|[^"\\])*"|```.*?```|/\*.*?\*/|(?://|#)[^\n]*', " ", text, flags=re.DOTALL)
    if re.search(r"\bimport\b", code):
        raise StentorError("the model imports another file, which we never read; paste that model in")
    if (arrows := len(re.findall(r"[-=]>", code))) > MOST_REACTIONS:
        require_within_limits(0, arrows)
    with _library:
        antimony.clearPreviousLoads()
        # The exact copy is one very long comment, which the parser reads slowly.
        if antimony.loadAntimonyString(text.replace(_MARK + exact_copy(text), "") + "\n") < 0:
            raise StentorError(f"not valid Antimony: {' '.join(antimony.getLastError().split())[:300]}")
        document = libsbml.readSBMLFromString(antimony.getSBMLString(antimony.getMainModuleName()))
    # Antimony's users leave out initial values of zero, and its simulators read them so.
    for species in document.getModel().getListOfSpecies() if document.getModel() else ():
        if not (species.isSetInitialAmount() or species.isSetInitialConcentration()):
            species.setInitialConcentration(0.0)
    return str(libsbml.writeSBMLToString(document))


def _side(members: Side) -> str:
    return " + ".join(name if count == 1 else f"{float(count)!r} {name}" for name, count in members)


def _unit_lines(units: Units) -> list[str]:
    lines = []
    if molar := units.size("concentration"):
        litres = units.size("volume") or 1.0
        lines += [f"unit substance = {molar * litres:.12g} mole", f"unit volume = {litres:.12g} litre"]
    if seconds := units.size("time"):
        lines.append(f"unit time_unit = {seconds:.12g} second")
    return lines


def write(network: Network) -> str:
    spelling = Spelling(network)
    lines = [
        f"compartment {spelling.compartments[name]} = {float(size)!r}"
        for name, size in spelling.volumes.items()
    ]
    lines += _unit_lines(network.units)
    for each in network.species:
        name = spelling.symbols[each.id]
        home = spelling.compartments[each.compartment]
        marked = name if each.id in network.reacting else f"${name}"
        start = "" if each.id in network.assignments else f" = {float(each.initial)!r}"
        lines.append(f"species {marked} in {home}{start}")
    lines.append("")
    for reaction in spelling.reactions:
        arrow = "->" if reaction.is_reversible else "=>"
        lines.append(
            f"{reaction.id}: {_side(reaction.reactants)} {arrow} {_side(reaction.products)}; {reaction.law}"
        )
    for rule in network.rules:
        sign = "' =" if rule.is_rate else " :="
        lines.append(f"{spelling.symbols[rule.variable]}{sign} {spelling.text(rule.formula)}")
    lines.append("")
    lines += [
        f"{spelling.symbols[each.id]} = {spelling.text(float(each.value))}" for each in network.parameters
    ]
    lines += [*(f"{name} = {value!r}" for name, value, _ in spelling.constants), ""]
    for species, name in spelling.names.items():
        if name:
            escaped = name.replace("\\", "\\\\").replace('"', '\\"')
            lines.append(f'{spelling.symbols[species]} is "{escaped}"')
    body = "\n".join(f"  {line}".rstrip() for line in lines)
    return f"model {spelling.model}\n{body}\nend\n\n{_MARK}{native.write(network)}\n"
