"""An ensemble's settings, from the keywords of `run_baldwin` or of a sweep."""

from collections.abc import Mapping
from typing import Any

from stentor.baldwin.ensemble import Experiment
from stentor.baldwin.landscapes import model_with
from stentor.baldwin.model import BaldwinModel
from stentor.support.settings import Settings, sorted_among


class EnsembleSettings(Settings):
    experiment: Experiment
    model: BaldwinModel

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> EnsembleSettings:
        experiment, model = sorted_among(given, Experiment.model_fields, BaldwinModel.model_fields)
        return cls(experiment=Experiment(**experiment), model=model_with(**model))
