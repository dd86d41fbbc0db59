"""Every JSON file that we write says what it is, and in which version of its format."""

import json
from typing import Any

from stentor.errors import StentorError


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
    if (stored_version := data.pop("format_version", None)) not in range(1, version + 1):
        raise StentorError(
            f"format version {stored_version} is not one that this Stentor reads; upgrade Stentor"
        )
    return data, stored_version
