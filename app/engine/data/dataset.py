"""Samples with everything that is known about them."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...common.errors import InputError, listing
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .recipe import Recipe
from .targets import Task, as_task, ordered_labels

_PER_SAMPLE = ("values", "sample_names", "targets", "groups", "files")


@stored("timeline")
@dataclass(frozen=True)
class Timeline(ReadOnly):
    """When each sample happened, counted in time points on one clock."""

    start: Array
    end: Array  # the last point inside the sample
    target_time: Array  # when the target became known
    kind: Literal["forecast", "recording", "matched"]  # the last: cases with their controls
    dates: Array | None = None  # calendar date of `end`
    last_known: Array | None = None  # the target's latest value at `end`
    due: Array | None = None  # of new samples: the time that each forecast is for, in words
    pending: Array | None = None  # of new samples: whether that time lies beyond what is known

    def __getitem__(self, samples: Array) -> "Timeline":
        arrays = {part.name: getattr(self, part.name) for part in fields(self)}
        return replace(self, **{k: v[samples] for k, v in arrays.items() if np.ndim(v)})


@stored("dataset")
@dataclass(frozen=True)
class Dataset(ReadOnly):
    """Build one with `make_dataset`, which checks it."""

    values: Array  # samples x time x variables; NaN in gaps and after a short sample's end
    variables: tuple[str, ...]
    sample_names: Array
    targets: Array | None = None  # text for classes, floats for values
    groups: Array | None = None  # the subject or site of each sample
    sampling_rate: float | None = None
    coordinates: Array | None = None  # neurons that came with the data
    input_coordinates: Array | None = None  # variables x 3; NaN where unknown
    timeline: Timeline | None = None
    static: dict[str, Array] = field(default_factory=dict)  # per sample: floats, or text
    recipe: Recipe | None = None
    named: bool = True  # False when the variables' names were made up
    title: str = ""
    notes: tuple[str, ...] = ()
    files: Array | None = None  # of new samples only, as a file's name may be a patient's

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, samples: Array) -> "Dataset":
        present = (name for name in (*_PER_SAMPLE, "timeline") if getattr(self, name) is not None)
        static = {name: column[samples] for name, column in self.static.items()}
        return replace(self, static=static, **{n: getattr(self, n)[samples] for n in present})

    @property
    def task(self) -> Task | None:
        if self.targets is None:
            return None
        return "regression" if self.targets.dtype.kind == "f" else "classification"

    @property
    def known_targets(self) -> Array:
        if self.targets is None:
            raise InputError(
                "These samples have no labels or target values, so nothing can be learned from "
                "them. Choose a target when importing (--target on the command line), add a "
                "tar*.csv file to the folder or y to the .npz file, or open a saved model to "
                "predict them."
            )
        return self.targets

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return ordered_labels(self.known_targets) if self.task == "classification" else ()

    @cached_property
    def lengths(self) -> Array:
        return lengths_of(self.values)

    @cached_property
    def missing(self) -> int:
        """Gaps, not counting the padding of short samples."""
        padding = (self.values.shape[1] - self.lengths).sum() * len(self.variables)
        return int(np.isnan(self.values).sum() - padding)

    @cached_property
    def group_count(self) -> int:
        return 0 if self.groups is None else len(np.unique(self.groups))

    def with_task(self, task: Task | None) -> "Dataset":
        if self.targets is None or task in (None, self.task):
            return self
        return replace(self, targets=as_task(self.targets, task))

    def first_points(self, points: int) -> "Dataset":
        if points >= self.values.shape[1]:
            return self
        return replace(self, values=self.values[:, :points])

    def with_variables(self, wanted: tuple[str, ...], named: bool) -> "Dataset":
        """The variables of a model, in its order: by name when both have names."""
        if wanted == self.variables:
            return self
        if not (named and self.named):
            if len(wanted) != len(self.variables):
                raise InputError(
                    f"The model expects {len(wanted)} variables ({listing(wanted)}), but these "
                    f"samples have {len(self.variables)}. Give samples with the same columns."
                )
            return self
        columns = {plain_name(name): column for column, name in enumerate(self.variables)}
        if absent := [name for name in wanted if plain_name(name) not in columns]:
            raise InputError(
                f"The model needs {listing(absent)}, but these samples have "
                f"{listing(self.variables)}. Add or rename the missing variables."
            )
        chosen = [columns[plain_name(name)] for name in wanted]
        return replace(
            self, values=self.values[:, :, chosen], variables=wanted, input_coordinates=None
        )


def plain_name(name: str) -> str:
    """A name without the letter case and white space that people vary."""
    return "".join(name.split()).casefold()


def lengths_of(values: Array) -> Array:
    """Time points up to each sample's last value; 1 for a sample with none."""
    if not np.isnan(values[:, -1]).all(axis=1).any():
        return np.full(len(values), values.shape[1])
    present = np.asarray(~np.isnan(values).all(axis=2))
    last = values.shape[1] - present[:, ::-1].argmax(axis=1)
    return np.where(present.any(axis=1), last, 1)
