"""What a test finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stentor.support.arrays import Floats
from stentor.tasks.batch import Batch


@dataclass(frozen=True)
class Finding:
    """One measure in the case where it is worst. `case` is that case's number, though the value may `pool` all.

    `excess` is how far the value is past its limit, in the measure's rooms: zero or less passes.
    """

    check: str
    what: str
    value: float | None
    limit: float | None
    at_most: bool
    passed: bool
    excess: float
    case: int | None = None
    pools: bool = False

    @property
    def needed(self) -> str:
        return "" if self.limit is None else f"at {'most' if self.at_most else 'least'} {self.limit:.3g}"

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.check}: {self.what}"
        return f"{self.check}: {self.what} is {self.value:.3g}, where {self.needed} passes"


@dataclass(frozen=True)
class Verdict:
    """`evidence` says why in words, and `findings` holds each measure."""

    passed: bool
    evidence: str
    findings: tuple[Finding, ...] = ()

    def __str__(self) -> str:
        return f"{'passed' if self.passed else 'FAILED'}: {self.evidence}"


type Verification = Callable[[Callable[[Batch], Floats], Sequence[str]], Verdict]
"""A test that only says yes or no, and so cannot guide a search. It is given a simulator and the species' ids."""
