"""Reading and writing models: SBML, Antimony and our own JSON, chosen by the file's suffix."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from stentor.errors import StentorError
from stentor.files import PathLike, naming, read_text, refuse_existing, write_atomically
from stentor.formats import antimony_text, native, sbml_reader, sbml_writer
from stentor.network import Network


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


def load(path: PathLike) -> Network:
    """Reads a mass-action model. Any other raises `UnsupportedModelError`, which names what it found."""
    text, standard = read_text(path), _standard(path)
    with naming(path):
        if standard is None:
            return native.read(text)
        network = sbml_reader.read(standard.as_sbml(text))
        try:
            exact = native.read(standard.exact_copy(text))
            # The copy counts only if nobody has edited the model around it.
            return exact if sbml_reader.read(standard.as_sbml(standard.write(exact))) == network else network
        except StentorError:
            return network


def load_sbml(path: PathLike) -> str:
    """Any SBML or Antimony model as SBML text that refers to no other file."""
    text, standard = read_text(path), _standard(path) or _SBML
    with naming(path):
        sbml = standard.as_sbml(text)
        sbml_reader.parse(sbml)
        return sbml


def require_writable(path: PathLike, overwrite: bool) -> None:
    """Lets a long job fail before it starts."""
    _standard(path)
    refuse_existing(path, overwrite)


def save(network: Network, path: PathLike, overwrite: bool = False) -> None:
    """Writes SBML Level 3 (.xml), Antimony (.ant) or JSON (.json). Each loads back as an equal network."""
    standard = _standard(path)
    refuse_existing(path, overwrite)
    write_atomically(path, standard.write(network) if standard else native.write(network, indent=1))
