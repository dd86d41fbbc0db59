"""Antimony. The `antimony` package reads it, by way of SBML."""

import re
import threading

from stentor.errors import StentorError
from stentor.formats import native
from stentor.formats.spelling import Spelling
from stentor.network import MOST_REACTIONS, Network, Side, require_within_limits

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


def write(network: Network) -> str:
    spelling = Spelling(network)

    def written(members: Side) -> str:
        return " + ".join(
            f"{float(count)!r} " * (count != 1) + spelling.species[name] for name, count in members
        )

    lines = [
        f"compartment {spelling.compartments[name]} = {float(size)!r}"
        for name, size in spelling.volumes.items()
    ]
    for each in network.species:
        name, home = spelling.species[each.id], spelling.compartments[each.compartment]
        lines.append(f"species {'$' * each.boundary}{name} in {home} = {float(each.initial)!r}")
    lines.append("")
    for reaction in network.reactions:
        equation = (
            f"{written(reaction.reactants)} {'->' if reaction.reverse else '=>'} {written(reaction.products)}"
        )
        lines.append(f"{spelling.reactions[reaction.id]}: {equation}; {spelling.laws[reaction.id]}")
    lines += ["", *(f"{name} = {value!r}" for name, value, _ in spelling.constants), ""]
    for species, name in spelling.names.items():
        if name:
            escaped = name.replace("\\", "\\\\").replace('"', '\\"')
            lines.append(f'{spelling.species[species]} is "{escaped}"')
    body = "\n".join(f"  {line}".rstrip() for line in lines)
    return f"model {spelling.model}\n{body}\nend\n\n{_MARK}{native.write(network)}\n"
