"""All that the forecast page shows."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset
from ..evaluation.cross_validation import Evaluation
from ..model.model import Model
from ..model.prediction import Prediction
from .forecasts import Forecasts, has_forecasts


def coming_samples(dataset: Dataset | None, model: Model) -> Dataset | None:
    """Those for the steps after the data, of the horizons that the model has."""
    if dataset is None or not has_forecasts(dataset) or (upcoming := dataset.upcoming) is None:
        return None
    if model.forecasts_every_horizon or upcoming.timeline is None or dataset.forecast is None:
        return upcoming
    farthest = upcoming.timeline.ahead == dataset.forecast.horizon
    return upcoming[np.flatnonzero(farthest)]


@dataclass(frozen=True)
class Outlook:
    target: str
    held_out: Forecasts
    coming: Forecasts  # most likely outbreaks first

    @classmethod
    def of(
        cls, dataset: Dataset, evaluation: Evaluation, model: Model, said: Prediction | None
    ) -> "Outlook":
        """`said` is the model's prediction of the coming samples."""
        held_out = Forecasts.by_horizon(dataset, evaluation.prediction, evaluation.tested)
        if said is None or (samples := coming_samples(dataset, model)) is None:
            return cls(dataset.target_name, held_out, held_out[np.arange(0)])
        coming = Forecasts.of(replace(samples, recipe=dataset.recipe), model.decided(said))
        return cls(dataset.target_name, held_out, coming.most_likely_first())
