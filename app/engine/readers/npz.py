"""Reads a data set from NumPy's .npz format."""

from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from ...common.errors import InputError, reading
from ...common.progress import Progress
from ..data.dataset import Dataset
from ..data.make_dataset import make_dataset, require_few_variables
from ..data.targets import Task
from ..utils.arrays import Array

_KEYS = {
    "x": "values",
    "y": "targets",
    "subject": "groups",
    "channels": "variables",
    "sfreq": "sampling_rate",
    "coordinates": "coordinates",
    "input_coordinates": "input_coordinates",
}


def read_arrays(
    path: Path, kind: str, advice: str, wanted: Collection[str] = ()
) -> dict[str, Array]:
    """Those `wanted`, in lower case, or all. Arrays of Python objects would run code."""
    with (
        reading(path, kind, advice),
        path.open("rb") as file,
        NpzFile(file, allow_pickle=False) as archive,
    ):
        return {key: archive[key] for key in archive if key.casefold() in wanted or not wanted}


def read_samples(path: Path, task: Task | None, progress: Progress) -> Dataset:
    advice = "Save it with numpy.savez, as numbers or text: Python objects are unsafe to open."
    with reading(path, "a data set", advice), ZipFile(path) as archive:
        for name in archive.namelist():  # its header gives the shape at once
            if name.casefold() == "x.npy" and np.lib.format.read_magic(
                file := archive.open(name)
            ) == (1, 0):
                require_few_variables(
                    max(np.lib.format.read_array_header_1_0(file)[0][2:], default=1)
                )
    found = read_arrays(path, "a data set", advice, _KEYS)
    arrays: dict[str, Any] = {_KEYS[key.casefold()]: array for key, array in found.items()}
    if "values" not in arrays:
        raise InputError(
            f"“{path.name}” has no array called X. Save the samples as X, laid out as samples × "
            "time × variables, and their labels as y."
        )
    return make_dataset(**arrays, task=task, title=path.stem)
