"""The base of every group of settings: immutable, checked, and with one-line errors."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from stentor.errors import StentorError, unknown

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    """A table of a user's file. Unknown keys and non-finite numbers are errors."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(
                    unknown("key", key, cls.model_fields)
                    if cls.model_fields
                    else f"unknown key '{key}'; remove it"
                )
        return given


class Settings(Strict):
    """Raises `StentorError`, not pydantic's error, when a value is wrong."""

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise StentorError(describe(error)) from None

    def changed(self, **values: Any) -> Self:
        return type(self)(**{**dict(self), **values})


def describe(error: ValidationError) -> str:
    """The first fault, as 'key: what is wrong'."""
    fault = error.errors()[0]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])[1:]
    message = (
        fault["msg"]
        .removeprefix("Value error, ")
        .replace("Input should", "should")
        .replace("tuple", "list")
        .replace("Tuple", "the list")
    )
    if fault["type"] == "missing":
        return f"{key}: missing; add it"
    got = "" if isinstance(fault["input"], dict) else f", got {str(fault['input'])[:60]!r}"
    return (f"{key}: " if key else "") + message + got


def sorted_among(given: Mapping[str, Any], *groups: Collection[str]) -> list[dict[str, Any]]:
    """The one rule for settings given as keywords: None is as if not given, and each name must belong to a group."""
    shares: list[dict[str, Any]] = [{} for _ in groups]
    for name, value in given.items():
        if value is None:
            continue
        place = next((place for place, group in enumerate(groups) if name in group), None)
        if place is None:
            raise unknown("setting", name, sorted(set().union(*groups)))
        shares[place][name] = value
    return shares
