"""Trains and tests one fold. Nothing is carried into it from any other."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from ...common.progress import Progress
from ..data.dataset import Dataset
from ..model import stages
from ..model.model import Prediction
from ..snn.settings import Settings
from ..utils.arrays import Array
from .baseline_models import classical_baselines
from .baselines import NO_CUBE, NO_STDP, simple_baselines
from .splits import Fold

MODEL, NO_RECURRENCE = "NeuCube", "no recurrence"


class Comparison(IntEnum):
    """How many baselines run beside the model."""

    NONE = 0
    BASIC = 1
    ALL = 2


def run_fold(
    dataset: Dataset, fold: Fold, settings: Settings, comparison: Comparison, progress: Progress
) -> dict[str, Array]:
    """The outputs of the model and of each baseline for the fold's test samples."""
    train, test = dataset[fold[0]], dataset[fold[1]]
    own = progress.part(0.4 if comparison == Comparison.ALL else 1)

    def tested(wired: stages.CubeState, share: Progress) -> Array:
        heard = replace(wired, encoded=for_readout(wired.encoded, settings))
        model = stages.train_readout(heard, settings, share.part(0.8))
        prediction = model.predict(test, tested_length(settings), share.part(0.2))
        return in_classes(prediction, dataset.classes)

    wired = stages.initialise(
        stages.encode(train, settings, own.part(0.1)), settings, own.part(0.1)
    )
    outputs = {MODEL: tested(stages.train_cube(wired, settings, own.part(0.3)), own.part(0.45))}
    if comparison >= Comparison.BASIC:
        outputs |= simple_baselines(dataset, *fold)
        outputs[NO_CUBE] = tested(stages.without_cube(wired), own.part(0.05))
    if comparison == Comparison.ALL:
        if settings.cube.wiring == "m1":
            outputs[NO_STDP] = tested(wired, progress.part(0.2))
        else:
            at_random = settings.changed({"learning.rule": "random"})
            outputs[NO_STDP] = tested(stages.train_cube(wired, at_random), progress.part(0.1))
            outputs[NO_RECURRENCE] = tested(wired, progress.part(0.1))
        found = classical_baselines(
            train, test, tested_length(settings), settings.seed, progress.part(0.4)
        )
        outputs |= {name: in_classes(p, dataset.classes) for name, p in found.items()}
    return outputs


def tested_length(settings: Settings) -> float:
    """Only M1's readout is given more of a test sample than it learned from, as M1 allows."""
    asked, learned = settings.validation.length, settings.encoding.training_length
    return asked if asked and (asked < learned or settings.readout.method == "desnn") else learned


def for_readout(encoded: stages.Encoded, settings: Settings) -> stages.Encoded:
    """The readout learns from as much of each sample as it will be tested on; M1's does not."""
    return encoded if settings.readout.method == "desnn" else encoded.first(tested_length(settings))


def in_classes(prediction: Prediction, classes: tuple[str, ...]) -> Array:
    """Outputs with a column for every class, even one that the fold never saw."""
    if prediction.classes == classes:
        return prediction.outputs
    outputs = np.zeros((len(prediction.outputs), len(classes)))
    outputs[:, [classes.index(label) for label in prediction.classes]] = prediction.outputs
    return outputs
