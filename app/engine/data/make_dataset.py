"""Turns raw arrays into a Dataset, or says what is wrong with them."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...common.errors import InputError, listing
from ..utils.arrays import Array
from .dataset import Dataset, plain_name, spelled_as
from .infer_groups import with_structure
from .targets import Task, as_task, guess_positive_class, refuse_mistyped
from .time_axis import TimeAxis

MOST_VARIABLES = 10_000


def make_dataset(
    values: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    task: Task | None = None,
    variables: ArrayLike | None = None,
    sample_names: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    sampling_rate: ArrayLike | None = None,
    coordinates: ArrayLike | None = None,
    input_coordinates: ArrayLike | None = None,
    positive_class: object = None,
    **description: Any,
) -> Dataset:
    """Checks samples x time x variables, with NaN for gaps, and settles what they mean.

    `groups` names each sample's subject, and `static` may map names to one value per sample.
    The values are examined here, once, for copies and for windows of one series.
    """
    samples, rate = _samples(values), None if sampling_rate is None else _rate(sampling_rate)
    description.setdefault("time_axis", TimeAxis.of_seconds(1 / rate) if rate else TimeAxis())
    count, _, width = samples.shape
    coordinates = None if coordinates is None else as_points(coordinates)
    if input_coordinates is None and coordinates is not None and len(coordinates) == width:
        # No cube can have as few neurons as variables, so these are voxels or sensors.
        coordinates, input_coordinates = None, coordinates
    names = np.arange(1, count + 1) if sample_names is None else sample_names
    dataset = Dataset(
        values=samples,
        variables=_variable_names(variables, width),
        sample_names=_one_each(names, count, "sample names").astype(str),
        targets=None if targets is None else as_task(_one_each(targets, count, "targets"), task),
        groups=None if groups is None else _one_each(groups, count, "subjects").astype(str),
        sampling_rate=rate,
        coordinates=coordinates,
        input_coordinates=None if input_coordinates is None else _inputs(input_coordinates, width),
        named=variables is not None,
        **description,
    )
    if np.isinf(samples).any():
        sample, time, variable = np.argwhere(np.isinf(samples))[0]
        raise InputError(
            f"Sample {dataset.sample_names[sample]} has an infinite value at time point "
            f"{time + 1} of {dataset.variables[variable]}. Correct it, or leave the cell empty."
        )
    empty = (dataset.lengths == 1) & np.isnan(samples[:, 0]).all(axis=1)
    if empty.any() and (targets is not None or empty.all()):  # a model declines new ones itself
        raise InputError(
            f"Sample {listing(dataset.sample_names[empty])} has no values. Remove it and try again."
        )
    if task is None and len(dataset.classes) > 2:
        owners = dataset.groups if dataset.group_count > 1 else None
        refuse_mistyped(dataset.known_targets, dataset.sample_names if owners is None else owners)
    dataset = replace(dataset, values=samples[:, : dataset.lengths.max()])
    return with_positive_class(with_structure(dataset), positive_class)


def with_task(dataset: Dataset, task: Task | None) -> Dataset:
    """The same samples, with their targets read as classes or as values."""
    if dataset.targets is None or task in (None, dataset.task):
        return dataset
    if dataset.recipe is None or dataset.timeline is None:  # no importer stated these
        dataset = replace(dataset, timeline=None, forecast=None)
    targets = as_task(dataset.known_targets, task)
    dataset = replace(dataset, targets=targets, clusters=None, inferred="")
    return with_positive_class(with_structure(dataset))


def guessed_positive_class(dataset: Dataset) -> str | None:
    two = len(dataset.classes) == 2
    return guess_positive_class(dataset.classes, dataset.known_targets) if two else None


def with_positive_class(dataset: Dataset, wanted: object = None) -> Dataset:
    name = (
        guessed_positive_class(dataset)
        if wanted is None
        else spelled_as(str(wanted), dataset.classes)
    )
    if wanted is not None and (len(dataset.classes) != 2 or name not in dataset.classes):
        raise InputError(
            f"The positive class must be one of exactly two classes, but “{wanted}” was asked for "
            f"and the data have {listing(dataset.classes) or 'none'}. Correct it, or leave it out."
        )
    prevalence, turned = dataset.prevalence, dataset.positive_class in set(dataset.classes) - {name}
    prevalence = 1 - prevalence if prevalence and turned else prevalence
    return replace(dataset, positive_class=name, prevalence=prevalence)


def require_few_variables(count: int) -> None:
    if count > MOST_VARIABLES:
        raise InputError(
            f"These data have {count:,} variables, and the limit is {MOST_VARIABLES:,}. Choose or "
            "average variables first. If time runs along the columns, turn the data round."
        )


def as_points(points: ArrayLike) -> Array:
    array = np.asarray(points, float)
    if array.ndim != 2 or array.shape[1] != 3 or not len(array) or not np.isfinite(array).all():
        raise InputError("Coordinates must be rows of three numbers: x, y and z, with no gaps.")
    return array


def _samples(values: ArrayLike) -> Array:
    try:
        samples = np.asarray(values).astype(float, casting="unsafe", copy=False)
    except (ValueError, TypeError):
        raise InputError(
            "The samples must be numbers, in one array of samples × time × variables. "
            "Pad short samples with NaN."
        ) from None
    if samples.ndim == 2:
        samples = samples[:, :, None]
    if samples.ndim != 3 or not samples.size:
        raise InputError(
            f"The samples have the shape {samples.shape}. "
            "Give an array of samples × time × variables, with at least one of each."
        )
    require_few_variables(samples.shape[2])
    return samples


def _one_each(items: ArrayLike, count: int, what: str) -> Array:
    array = np.asarray(items)
    if array.size != count:
        raise InputError(f"There are {count} samples but {array.size} {what}. Give one for each.")
    return array.ravel()


def _variable_names(variables: ArrayLike | None, width: int) -> tuple[str, ...]:
    if variables is None:
        return tuple(f"feature {number + 1}" for number in range(width))
    given = np.asarray(variables).ravel()
    if given.dtype.kind == "S":
        given = np.char.decode(given, "utf-8", "replace")
    names = tuple(" ".join(str(name).split()) for name in given)
    if len(names) != width:
        raise InputError(
            f"There are {width} variables but {len(names)} names. Give one name for each, "
            "and check that the samples are laid out as samples × time × variables."
        )
    uses = Counter(map(plain_name, names))
    if twice := sorted({name for name in names if uses[plain_name(name)] > 1}):
        raise InputError(f"More than one variable is called {listing(twice)}. Name each its own.")
    return names


def _rate(rate: ArrayLike) -> float:
    value = np.asarray(rate)
    if value.size != 1 or value.dtype.kind not in "fiu" or not 0 < value.item() < np.inf:
        raise InputError("The sampling rate (sfreq) must be one positive number, in hertz.")
    return float(value.item())


def _inputs(points: ArrayLike, width: int) -> Array:
    array = np.asarray(points, float)
    if array.shape != (width, 3) or np.isinf(array).any():
        raise InputError(
            f"The input positions must be {width} rows of x, y and z: one for each variable."
        )
    return array
