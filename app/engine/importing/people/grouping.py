"""Joins the recordings of each person into one subject, as the user says or as is found."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ....common.errors import InputError, listing
from ...data.dataset import Dataset, People
from ...data.infer_groups import joined
from ...data.recipe import Signals
from ...utils.arrays import Array
from ..file_names import NamePart, are_one_persons_runs, name_parts, together
from .guess import Evidence, is_the_class
from .likeness import Likeness

_MOSTLY = 0.8
_SIDE = re.compile(
    r"(?<![a-z])(l|r|le|re|left|right|od|os)$|^(l|r|left|right)(?=[\W_])", re.IGNORECASE
)


def grouped_by_files(
    dataset: Dataset, files: Array, paths: Mapping[str, Path], signals: Signals, sure: bool = True
) -> Dataset:
    """`files` holds each sample's. Unless `sure` of the answer being needed, nothing is asked."""
    names, first, file = np.unique(files, return_index=True, return_inverse=True)
    paths = (
        {name: Path(f"{name}.csv") for name in names.tolist()} if set(names) - set(paths) else paths
    )
    where, count = [paths[name] for name in names.tolist()], len(names)
    # The parts are numbered over all the files, even those that gave no sample.
    place = {name: number for number, name in enumerate(paths)}
    rows = np.array([place[name] for name in names.tolist()])
    parts = [part.among(rows) for part in name_parts(list(paths.values()))]
    if signals.subjects != "auto":
        person, used = _as_chosen(where, parts, signals), signals.name_parts
        used = used if signals.subjects == "parts" else ()
        return _regrouped(dataset, person[file], People(count, "your choice", True, used))
    if 0 < dataset.group_count < count or count == 1:
        return replace(dataset, people=People(count, "the table", True) if count > 1 else None)
    parts = [part for part in parts if part.count > 1]
    labels = None if dataset.targets is None else np.unique(dataset.targets, return_inverse=True)[1]
    labels = labels[first] if labels is not None and (labels == labels[first][file]).all() else None
    # One person's runs may be sorted into a folder for each class.
    unsorted = [part for part in parts if not (part.in_folder and is_the_class(part, labels))]
    if are_one_persons_runs(where, unsorted):
        return _regrouped(dataset, 0 * file, People(count, "the files' names", True))
    classes = labels if labels is not None and dataset.classes else np.zeros(count, int)
    likeness = cache(lambda: Likeness.of(dataset, file, classes))
    try:
        key, known = Evidence(parts, labels, likeness).person() if parts else ([], False)
    except InputError:
        if sure and dataset.targets is not None:
            raise
        key, known = [], False
    person = together([part.codes for part in key], count) if key else np.arange(count)
    people = People(count, "the files' names", known, tuple(part.number for part in key))
    if person.max() + 1 == count and not known:
        people = People(count, "", False)
        if (
            sure
            and labels is not None
            and (alike := _look_alikes(dataset, likeness(), first)) is not None
        ):
            person, people = alike, People(count, "their likeness alone", False)
    if dataset.groups is None and person.max() + 1 == count:
        return dataset
    return _regrouped(dataset, person[file], people)


def grouped_across_visits(dataset: Dataset) -> Dataset:
    """Where a column's subjects are really visits, such as P01_visit2, or eyes and limbs."""
    if dataset.groups is None or dataset.group_count < 3:
        return dataset
    names, owner = np.unique(dataset.groups, return_inverse=True)
    bare = [_SIDE.sub("", name) for name in names.tolist()]
    if np.mean(names != bare) < _MOSTLY:  # of the sites A to T, L and R are no sides
        bare = names.tolist()
    parts = name_parts([Path(f"{name}.csv".replace("/", " ")) for name in bare])
    key = [part for part in parts if part.hint != "visit"]
    person = together([part.codes for part in key], len(names))
    repeats = len(key) < len(parts) or len(set(bare)) < len(names)
    if not (repeats and 1 < person.max() + 1 < len(names)):
        return dataset
    return _regrouped(
        dataset, person[owner], People(len(names), "their names, less the visit or side", True)
    )


def _look_alikes(dataset: Dataset, likeness: Likeness, first: Array) -> Array | None:
    if not dataset.classes:  # values that repeat are the only sign that a set shares a target
        values = np.unique(dataset.known_targets[first], return_inverse=True)[1]
        return likeness.look_alikes(values) if values.max() < 0.6 * len(first) else None
    return likeness.look_alikes(likeness.classes)


def _as_chosen(paths: Sequence[Path], parts: list[NamePart], signals: Signals) -> Array:
    if signals.subjects == "parts":
        chosen = [part.codes for part in parts if part.number in signals.name_parts]
        if not chosen or len(chosen) < len(set(signals.name_parts)):
            have = listing(f"{part.number} (as in “{part.example}”)" for part in parts)
            raise InputError(
                f"Choose the parts that name the person. The names have {have or 'none'}."
            )
        return together(chosen, len(paths))
    keys = {
        "file": list(map(str, paths)),
        "folder": [str(path.parent) for path in paths],
        "prefix": [re.split(r"[_ ]", path.stem)[0].casefold() for path in paths],
    }
    return np.unique(keys.get(signals.subjects, [""] * len(paths)), return_inverse=True)[1]


def _regrouped(dataset: Dataset, person: Array, people: People) -> Dataset:
    """A person goes by the name or code of their first recording."""
    names = dataset.sample_names if dataset.groups is None else dataset.groups
    distinct, own = np.unique(names, return_inverse=True)
    person = joined(person, own)
    lowest = np.full(person.max() + 1, len(distinct))
    np.minimum.at(lowest, person, own)
    clusters = person if dataset.clusters is None else joined(person, dataset.clusters)
    return replace(dataset, groups=distinct[lowest[person]], clusters=clusters, people=people)
