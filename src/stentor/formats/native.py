"""Our own lossless JSON."""

import json
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from stentor.errors import StentorError
from stentor.model.network import Network
from stentor.settings import describe

_VERSION = 2
"""Version 1 has no parameters, rules or laws, which all have defaults."""


def stamp(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"stentor-{kind}", "format_version": version}


def read_stamped(text: str, kind: str, version: int) -> tuple[dict[str, Any], int]:
    """The content and version of any JSON file that we write, once it is known to be no later than `version`."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise StentorError(f"not valid JSON, perhaps cut short ({error})") from None
    if not isinstance(data, dict) or data.pop("format", None) != f"stentor-{kind}":
        raise StentorError(f"not a Stentor {kind} file")
    if (found := data.pop("format_version", None)) not in range(1, version + 1):
        raise StentorError(f"format version {found} is not one that this Stentor reads; upgrade Stentor")
    return data, found


@cache
def _validator() -> TypeAdapter[Network]:
    return TypeAdapter(Network)


def read(text: str) -> Network:
    try:
        return _validator().validate_python(read_stamped(text, "network", _VERSION)[0])
    except ValidationError as error:
        raise StentorError(describe(error)) from None


def write(network: Network, indent: int | None = None) -> str:
    """ASCII with no markup characters, so that it can stand inside XML or a comment."""
    text = json.dumps(stamp("network", _VERSION) | asdict(network), indent=indent)
    return text.replace("&", r"\u0026").replace("<", r"\u003c").replace(">", r"\u003e")
