"""What a run folder is for."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from stentor.support.settings import Settings


class Plan(Settings):
    """All that decides a command's result. A folder stores it, so that `resume` can go on."""

    command: ClassVar[str]

    def to_data(self) -> dict[str, Any]:
        return {"command": self.command, **self.model_dump(mode="json")}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{name: value for name, value in data.items() if name in cls.model_fields})
