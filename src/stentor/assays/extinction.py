"""What counts as extinction, whichever way a response is measured."""

from typing import NamedTuple

from stentor.assays.responses import enough


class Extinction(NamedTuple):
    """Three responses, signed so that learning raises them, and the output's `level`."""

    just_trained: float
    after_cue_alone: float
    after_equal_rest: float
    level: float

    @property
    def falls(self) -> bool:
        """Forgetting does this too."""
        return bool(self.just_trained - self.after_cue_alone > enough(self.just_trained, self.level))

    @property
    def lost(self) -> float:
        """What the cue alone has undone, beyond what rest does."""
        return min(self.just_trained, self.after_equal_rest) - self.after_cue_alone

    @property
    def needed(self) -> float:
        return float(enough(min(self.just_trained, self.after_equal_rest), self.level))

    @property
    def holds(self) -> bool:
        return bool(self.lost > self.needed)
