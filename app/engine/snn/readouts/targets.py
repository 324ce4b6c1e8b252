"""What a readout is to learn from a data set."""

import numpy as np

from ....common.errors import InputError
from ...data.dataset import Dataset
from ...data.infer_forecast import infer_forecast
from ...data.overlap import Overlap, find_overlap
from ...data.targets import class_numbers
from ...utils.arrays import Array
from .base import Targets

_LEAST_UNITS = 5
_TIME_BLOCKS = 12


def y_of(dataset: Dataset, classes: tuple[str, ...] = ()) -> Array:
    """What a perfect readout would give: a 1 under each sample's class, or its value."""
    if not (classes := classes or dataset.classes):
        return dataset.known_targets[:, None]
    return np.eye(len(classes))[class_numbers(dataset.known_targets, classes)]


def targets_of(dataset: Dataset, classes: tuple[str, ...] = ()) -> Targets:
    overlap = forecast = None
    if not dataset.classes or (dataset.groups is None and dataset.timeline is None):
        overlap = find_overlap(dataset.values, dataset.lengths)
        forecast = infer_forecast(dataset, overlap) if overlap else None
    return Targets(
        y_of(dataset, classes), bool(dataset.classes), _units(dataset, overlap), forecast
    )


def _units(dataset: Dataset, overlap: Overlap | None) -> Array:
    """What a readout must hold out together when it tests its own choices."""
    timeline = dataset.timeline
    in_time = timeline is not None and timeline.kind == "forecast"
    if dataset.groups is not None and dataset.group_count >= _LEAST_UNITS and not in_time:
        return np.unique(dataset.groups, return_inverse=True)[1]
    if timeline is not None:
        times = timeline.end
    elif overlap is None:
        return np.arange(len(dataset))
    elif overlap.series.max() + 1 >= _LEAST_UNITS:
        return overlap.series
    else:
        times = overlap.start
    distinct, place = np.unique(times, return_inverse=True)
    return np.asarray(place * min(_TIME_BLOCKS, len(distinct)) // len(distinct))


def require_learnable(dataset: Dataset) -> None:
    targets = dataset.known_targets
    if len(np.unique(targets)) < 2:
        raise InputError(
            f"Every sample has the same target, {targets[0]}, so there is nothing to tell apart. "
            "Add samples with another label or value."
        )
    if dataset.classes and len(dataset.classes) == len(dataset):
        raise InputError(
            f"Each of the {len(dataset)} classes has only one sample, which is too few to learn "
            "from. Add samples, or choose regression if the targets are values."
        )
