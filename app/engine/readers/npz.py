"""Reads a data set from NumPy's .npz format."""

import zlib
from pathlib import Path
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from ...common.errors import InputError, listing
from ..data.dataset import Dataset
from ..data.make_dataset import make_dataset
from ..data.targets import Task

ARCHIVE_DAMAGE = (
    BadZipFile,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    ValueError,
    zlib.error,
)
"""What zipfile and NumPy raise on a damaged archive."""

_KEYS = {
    "X": "values",
    "y": "targets",
    "subject": "groups",
    "channels": "variables",
    "sfreq": "sampling_rate",
    "coordinates": "coordinates",
    "input_coordinates": "input_coordinates",
}


def read_npz(path: Path, task: Task | None = None) -> Dataset:
    with path.open("rb") as file:
        try:
            with NpzFile(file, allow_pickle=False) as archive:
                stored = {key.casefold(): key for key in archive}
                arrays = {
                    argument: np.asarray(archive[stored[key.casefold()]])
                    for key, argument in _KEYS.items()
                    if key.casefold() in stored
                }
        except ARCHIVE_DAMAGE as error:
            raise InputError(
                f"“{path.name}” is damaged, or holds Python objects, which are unsafe to open "
                f"({error}). Save it again with numpy.savez, using arrays of numbers or text."
            ) from None
    if "values" not in arrays:
        raise InputError(
            f"“{path.name}” has no array called X (it has {listing(stored.values()) or 'none'}). "
            "Save the samples as X, laid out as samples × time × variables, and their labels as y."
        )
    return make_dataset(**arrays, task=task, title=path.stem)
