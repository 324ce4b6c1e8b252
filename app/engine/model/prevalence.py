"""Risks for a population in which the class to detect is not as common as in the study."""

from dataclasses import replace

import numpy as np

from ..data.dataset import Dataset
from ..snn.settings import Settings
from ..utils.arrays import Array
from .prediction import Prediction

FOR_A_POPULATION = "Risks are for a population in which"

_RAREST = 1e-5


def real_prevalence(dataset: Dataset, settings: Settings) -> float | None:
    """The user's, or else that of the times from which cases and controls were cut."""
    if len(dataset.classes) != 2:
        return None
    return settings.readout.prevalence or dataset.prevalence


def with_prevalence_for(dataset: Dataset, settings: Settings, given_for: str | None) -> Settings:
    """It stays the rate of its own class, and lapses where there is no such class."""
    share = settings.readout.prevalence
    if not share or given_for in (None, dataset.positive_class):
        return settings
    is_other = len(dataset.classes) == 2 and given_for in dataset.classes
    return settings.changed({"readout.prevalence": is_other * round(1 - max(share, _RAREST), 9)})


def describe_prevalence(dataset: Dataset, settings: Settings) -> str:
    if not (share := real_prevalence(dataset, settings)):
        return ""
    return f"{FOR_A_POPULATION} {share:.2%} are {dataset.positive_class}."


def restated(risks: Array, seen: Array | float, real: Array | float) -> Array:
    """By Bayes's rule, from a rate of `seen` to one of `real`."""
    raised = risks * real / seen
    return np.asarray(raised / (raised + (1 - risks) * (1 - real) / (1 - seen)))


def at_real_prevalence(outputs: Array, dataset: Dataset, settings: Settings) -> Array:
    """The last axis of `outputs` holds the classes of these samples."""
    if not (share := real_prevalence(dataset, settings)):
        return outputs
    seen = (dataset.known_targets[:, None] == dataset.classes).mean(axis=0)
    return restated(outputs, seen, np.where(np.arange(2) == dataset.positive, share, 1 - share))


def for_the_population(said: Prediction, study: Dataset, settings: Settings) -> Prediction:
    """The thresholds move with the risks, so that no answer changes."""
    if not real_prevalence(study, settings):
        return said
    said = said.in_classes(study.classes)
    outputs, bars, usual = (
        at_real_prevalence(each, study, settings)
        for each in (said.outputs, said.bars, said.usual_risks)
    )
    return replace(said, outputs=outputs, thresholds=bars, usual=usual)
