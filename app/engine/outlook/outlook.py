"""All that the forecast page shows."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.dataset import Dataset, plain_name
from ..data.history import History
from ..model.model import Model
from ..model.prediction import Prediction
from .forecasts import Forecasts, has_forecasts


def looks_ahead(dataset: Dataset) -> bool:
    """Whether some of these new samples are for steps that are still to come."""
    pending = dataset.timeline.pending if dataset.timeline else None
    return has_forecasts(dataset) and pending is not None and bool(pending.any())


def coming_forecasts(dataset: Dataset, said: Prediction) -> Forecasts:
    """Of new samples."""
    assert dataset.timeline is not None and dataset.timeline.pending is not None
    return Forecasts.of(dataset, said)[dataset.timeline.pending]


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
    held_out: Forecasts  # none, if the model came without its validation
    coming: Forecasts  # most likely outbreaks first
    newer: str = ""  # the title of the data that those are from, unless the model learned from them

    @classmethod
    def of(
        cls, dataset: Dataset, held_out: Forecasts, model: Model, said: Prediction | None
    ) -> "Outlook":
        """`said` is the model's prediction of the coming samples."""
        if said is None or (samples := coming_samples(dataset, model)) is None:
            return cls(dataset.target_name, held_out, held_out[np.arange(0)])
        coming = Forecasts.of(replace(samples, recipe=dataset.recipe), model.decided(said))
        return cls(dataset.target_name, held_out, coming.most_likely_first())

    @classmethod
    def of_new(cls, dataset: Dataset, said: Prediction, held_out: Forecasts | None) -> "Outlook":
        coming = coming_forecasts(dataset, said).most_likely_first()
        held_out = coming[np.arange(0)] if held_out is None else held_out
        return cls(dataset.target_name, held_out, coming, dataset.title or "the new samples")

    @property
    def history(self) -> History:
        """Its sites are the ones that are shown."""
        return self.coming.history

    @property
    def sites_without(self) -> list[str]:
        """Those that have no coming forecast."""
        return list(np.delete(self.history.names, self.coming.sites).tolist())

    def held_out_at(self, site: int) -> Forecasts:
        """By name, as newer data may have other sites. None if those tell of another past."""
        history, names = self.history, np.array(list(map(plain_name, self.held_out.history.names)))
        found = self.held_out[names[self.held_out.sites] == plain_name(history.names[site])]
        own = slice(*history.bounds[site : site + 2])
        _, ours, theirs = np.intersect1d(found.stamps, history.stamps[own], return_indices=True)
        differing = abs(found.observed[ours] - history.values[own][theirs]) > 1e-9
        return found[np.arange(0)] if 2 * differing.sum() > len(ours) else found
