"""What a readout is to learn from a data set."""

import numpy as np

from ....common.errors import InputError
from ...data.dataset import Dataset
from ...data.targets import class_numbers
from ...utils.arrays import Array
from .base import Targets

_LEAST_UNITS = 5  # for held-out errors that a readout can choose by


def y_of(dataset: Dataset, classes: tuple[str, ...] = ()) -> Array:
    """What a perfect readout would give: a 1 under each sample's class, or its value."""
    if not (classes := classes or dataset.classes):
        return dataset.known_targets[:, None]
    return np.eye(len(classes))[class_numbers(dataset.known_targets, classes)]


def targets_of(dataset: Dataset, classes: tuple[str, ...] = ()) -> Targets:
    units, _ = dataset.independent_units(_LEAST_UNITS)
    return Targets(y_of(dataset, classes), bool(dataset.classes), units, dataset.forecast)


def require_learnable(dataset: Dataset) -> None:
    targets = dataset.known_targets
    if len(np.unique(targets)) < 2:
        raise InputError(
            f"Every sample has the same target, {targets[0]}, so there is nothing to tell apart. "
            "Add samples of another class, or with another value."
        )
    if dataset.classes and len(dataset.classes) == len(dataset):
        raise InputError(
            f"Each of the {len(dataset)} classes has only one sample, which is too few to learn "
            "from. Add samples, or choose regression if the targets are values."
        )
