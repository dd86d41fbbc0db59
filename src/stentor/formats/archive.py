"""COMBINE archives: a zip file with a manifest, from which we read the SBML model."""

import posixpath
import zipfile
import zlib
from xml.parsers import expat

from stentor.errors import StentorError
from stentor.support.files import PathLike, naming, text_of


def _member(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(posixpath.normpath(name)) as file:
        return text_of(file, name)


def _model_name(manifest: str) -> str:
    entries: list[dict[str, str]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda _, attributes: entries.append(attributes)
    parser.Parse(manifest, True)
    models = [each for each in entries if "/sbml" in each.get("format", "") and "location" in each]
    chosen = [each for each in models if each.get("master") in ("true", "1")] or models
    if len(chosen) != 1:
        listed = ", ".join(each["location"] for each in chosen[:12]) or "none"
        raise StentorError(f"the archive must hold one SBML model, and holds {listed}; unpack it and choose")
    return chosen[0]["location"]


def model_in(path: PathLike) -> str:
    with naming(path):
        try:
            with zipfile.ZipFile(path) as archive:
                return _member(archive, _model_name(_member(archive, "manifest.xml")))
        except (
            OSError,
            KeyError,
            RuntimeError,
            EOFError,
            zlib.error,
            zipfile.BadZipFile,
            expat.ExpatError,
        ) as error:
            raise StentorError(f"cannot read it as a COMBINE archive ({error})") from None
