"""What counts as extinction, whichever way a response is measured."""

from typing import NamedTuple

from stentor.assays.association import THRESHOLD


class Extinction(NamedTuple):
    """Three responses, signed so that learning raises them. Differences count as shares of the `scale`."""

    just_trained: float
    after_cue_alone: float
    after_equal_rest: float
    scale: float

    @property
    def falls(self) -> bool:
        """Forgetting does this too."""
        return bool(self.just_trained - self.after_cue_alone > THRESHOLD * self.scale)

    @property
    def lost(self) -> float:
        """What the cue alone has undone, beyond what rest does."""
        return min(self.just_trained, self.after_equal_rest) - self.after_cue_alone

    @property
    def holds(self) -> bool:
        return bool(self.lost > THRESHOLD * self.scale)
