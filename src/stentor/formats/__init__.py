"""Reading and writing models: SBML, Antimony and our own JSON, chosen by the file's suffix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import libsbml
import numpy as np

from stentor.errors import StentorError, UnsupportedModelError
from stentor.formats import antimony_text, native, sbml_reader, sbml_writer
from stentor.formats.archive import model_in
from stentor.formats.sbml_document import parse
from stentor.formats.sbml_units import units_of
from stentor.model.formula import names_in
from stentor.model.network import Network
from stentor.model.parameters import formulas_of
from stentor.model.units import Units
from stentor.support.files import PathLike, naming, read_text, refuse_existing, write_atomically


class _Format(NamedTuple):
    """`exact_copy` finds the JSON that our exports carry, since both standards round numbers and ids."""

    write: Callable[[Network], str]
    as_sbml: Callable[[str], str]
    exact_copy: Callable[[str], str]


_SBML = _Format(sbml_writer.write, str, sbml_writer.exact_copy)
_ANTIMONY = _Format(antimony_text.write, antimony_text.as_sbml, antimony_text.exact_copy)
_STANDARDS = {".xml": _SBML, ".sbml": _SBML, ".ant": _ANTIMONY, ".antimony": _ANTIMONY, ".txt": _ANTIMONY}

SUFFIXES = (*_STANDARDS, ".json")


def _standard(path: PathLike) -> _Format | None:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise StentorError(f"{path}: a model's name must end in .xml (SBML), .ant (Antimony) or .json")
    return _STANDARDS.get(suffix)


def _outline(network: Network) -> tuple[object, list[float]]:
    """What an edit could change, apart from the names of rate constants. The numbers stand apart, to be rounded."""
    numbers = [rate for each in network.reactions for rate in (each.forward, each.reverse, each.quantum)]
    bare = [
        replace(each, forward=0, reverse=0, quantum=0, forward_formula=None, reverse_formula=None)
        for each in network.reactions
    ]
    read = set().union(*map(names_in, formulas_of(bare, network.rules)))
    parameters = [each for each in network.parameters if each.id in read]
    return (network.name, network.species, bare, network.rules, parameters), numbers


def _is_unedited(loaded: Network, as_written: Network) -> bool:
    (shape, numbers), (written_shape, written_numbers) = _outline(loaded), _outline(as_written)
    # The first release's Antimony files state their units in the exact copy alone.
    same_units = loaded.units in (as_written.units, Units())
    return same_units and shape == written_shape and np.allclose(numbers, written_numbers, rtol=1e-13, atol=0)


def _read(path: PathLike) -> tuple[str, _Format | None]:
    if Path(path).suffix.lower() == ".omex":
        return model_in(path), _SBML
    return read_text(path), _standard(path)


def load(path: PathLike) -> Network:
    """Reads a model with any rate laws. Events, delays and the like raise `UnsupportedModelError`, which names them."""
    text, standard = _read(path)
    with naming(path):
        if standard is None:
            return native.read(text)
        network = sbml_reader.read(standard.as_sbml(text))
        try:
            exact = native.read(standard.exact_copy(text))
            as_written = sbml_reader.read(standard.as_sbml(standard.write(exact)))
        except StentorError:
            return network
        if _is_unedited(network, as_written):
            return exact
        # A file cannot say whether its compartments' sizes are meant, and the copy can.
        return replace(network, units=exact.units) if network.units == as_written.units else network


def from_antimony(text: str) -> Network:
    return sbml_reader.read(antimony_text.as_sbml(text))


def load_sbml(path: PathLike) -> tuple[str, Units]:
    """A model for libroadrunner, as SBML text that refers to no other file, with its units."""
    text, standard = _read(path)
    with naming(path):
        document = parse((standard or _SBML).as_sbml(text))
        sbml = str(libsbml.writeSBMLToString(document))
        if any(rule.isAlgebraic() for rule in document.getModel().getListOfRules()):
            raise UnsupportedModelError(
                "the model has algebraic rules, which neither we nor libroadrunner can run"
            )
        if "sbml/symbols/delay" in sbml:
            raise UnsupportedModelError("the model has a delay, which neither we nor libroadrunner can run")
        return sbml, units_of(document.getModel())


def require_writable(path: PathLike, overwrite: bool) -> None:
    """Lets a long job fail before it starts."""
    _standard(path)
    refuse_existing(path, overwrite)


def save(network: Network, path: PathLike, overwrite: bool = False) -> None:
    """Writes SBML Level 3 (.xml), Antimony (.ant) or JSON (.json). Each loads back as an equal network."""
    standard = _standard(path)
    refuse_existing(path, overwrite)
    write_atomically(path, standard.write(network) if standard else native.write(network, indent=1))
