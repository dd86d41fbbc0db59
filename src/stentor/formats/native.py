"""Our own lossless JSON."""

import json
from dataclasses import asdict
from functools import cache

from pydantic import TypeAdapter, ValidationError

from stentor.errors import StentorError
from stentor.model.network import Network
from stentor.support.settings import describe
from stentor.support.stamps import read_stamped, stamp

_VERSION = 2
"""Version 1 has no parameters, rules or laws, which all have defaults."""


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
