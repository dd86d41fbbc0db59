"""The base of every group of settings: immutable, checked, and with one-line errors."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from stentor.errors import StentorError, unknown

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]


class Strict(BaseModel):
    """A table of a user's file. Unknown keys and non-finite numbers are errors."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Settings(Strict):
    """Raises `StentorError`, not pydantic's error, when a value is wrong."""

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
                raise unknown("setting", str(first["loc"][0]), type(self).model_fields) from None
            raise StentorError(describe(error)) from None

    def changed(self, **values: Any) -> Self:
        return type(self)(**{**dict(self), **values})


def describe(error: ValidationError) -> str:
    """The first fault, as 'key: what is wrong'. An unknown key comes first, since it explains a missing one."""
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])[1:]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        return f"{key}: unknown key; remove it or mend its spelling"
    if fault["type"] == "missing":
        return f"{key}: missing; add it"
    if not key:
        return message
    return f"{key}: {message[0].lower()}{message[1:]}, got {str(fault['input'])[:60]!r}"
