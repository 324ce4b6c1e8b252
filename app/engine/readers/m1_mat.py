"""Reads the .mat and JSON files that NeuCube M1 saves, and the data sets among them."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...common.errors import InputError, listing, reading
from ...common.progress import Progress
from ..data.dataset import Dataset
from ..data.make_dataset import make_dataset
from ..data.targets import Task
from ..utils.arrays import Array
from ..utils.memory import require_memory
from .cells import read_text

DATASET, PARAMETERS, CUBE = "dataset", "gui_params", "neucube"
FILE_TYPES = {1: DATASET, 2: PARAMETERS, 3: CUBE}
TASKS: dict[int, Task] = {1: "classification", 2: "regression"}

Struct = dict[str, Any]


def read_structs(path: Path) -> Struct:
    """A file's variables by name. A JSON export goes by the name that it has in a .mat file."""
    require_memory(6 * path.stat().st_size, f"Reading “{path.name}”", "Save fewer samples in it.")
    with reading(path, "saved by MATLAB or NeuCube M1", "Save it again."):
        if path.suffix.lower() == ".json":
            content = json.loads(read_text(path), object_hook=_unpacked)
            return {FILE_TYPES[content["filetype"]]: content}
        from pymatreader import read_mat

        with warnings.catch_warnings(action="ignore"):
            return {name: v for name, v in read_mat(path).items() if not name.startswith("__")}


@contextmanager
def expecting(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"“{path.name}” is not a complete M1 {what} ({error}). Save it again from M1."
        ) from None


def read_samples(path: Path, task: Task | None, progress: Progress) -> Dataset:
    return m1_dataset(read_structs(path), path, task)


def m1_dataset(structs: Struct, path: Path, task: Task | None = None) -> Dataset:
    if not isinstance(saved := structs.get(DATASET), dict):
        return _plain_dataset(structs, path, task)
    with expecting(path, "data set"):
        targets = vector(saved["target_value"])
        return make_dataset(
            samples_of(saved, "data"),
            targets if targets.size else None,
            task=task or TASKS.get(int(saved["type"])),
            variables=given_names(saved["feature_name"]),
            title=path.stem,
        )


def samples_of(saved: Struct, field: str) -> Array:
    """MATLAB's time x variables x samples, with any axis of one put back."""
    shape = int(saved["length_per_sample"]), int(saved["feature_number"]), -1
    return np.asarray(saved[field], float).reshape(shape).transpose(2, 0, 1)


def vector(value: object) -> Array:
    return np.asarray([] if value is None else value, float).ravel()


def points_of(value: object) -> Array:
    return vector(value).reshape(-1, 3)


def given_names(value: object) -> list[str] | None:
    names = [str(name) for name in np.ravel(np.array(value, object))]
    made_up = all(name == f"feature {number}" for number, name in enumerate(names, 1))
    return None if made_up else names


@dataclass(frozen=True)
class InputMapping:
    inputs: Array
    neurons: Array | None = None


def read_mapping(path: Path, variables: int) -> InputMapping:
    """Where the inputs sit. The earlier M1's files go on to list every neuron."""
    if path.suffix.lower() == ".mat":
        with expecting(path, "mapping, with neuinput and neuron_location"):
            saved = read_structs(path)
            parts = [points_of(saved[name]) for name in ("neuinput", "neuron_location")]
        count, points = len(parts[0]), np.vstack(parts)
    else:
        from .numbers import read_points  # pandas is slow to import

        points = read_points(path)
        inputs, neurons = (set(map(tuple, part.tolist())) for part in np.split(points, [variables]))
        count = variables if inputs <= neurons or len(neurons) > 2 * variables else len(points)
    if count != variables:
        raise InputError(
            f"“{path.name}” has {count} input positions, but there are {variables} variables. "
            "Choose a file with one row of x, y and z for each."
        )
    return InputMapping(points[:count], points if len(points) > count else None)


def _plain_dataset(structs: Struct, path: Path, task: Task | None) -> Dataset:
    """Its variables are known by their shapes, whatever their names."""
    if any(isinstance(s, dict) and {"trial", "label"} <= s.keys() for s in structs.values()):
        raise InputError(
            f"“{path.name}” holds a FieldTrip struct. Export it from FieldTrip as EDF, with "
            "ft_write_data('name.edf', data.trial{1}, 'header', ft_fetch_header(data)), one file "
            "per trial, and open those files."
        )
    for key, held in ((CUBE, "cube"), (PARAMETERS, "parameters")):
        if key in structs:
            raise InputError(
                f"“{path.name}” holds M1's {held}, not samples. Open the data set instead."
            )
    arrays = [v for v in structs.values() if isinstance(v, np.ndarray) and v.dtype.kind in "fiub"]
    blocks = [array for array in arrays if array.ndim == 3]
    if len(blocks) != 1:
        raise InputError(
            f"“{path.name}” must hold one array of time × variables × samples, but it has "
            f"{listing(structs) or 'nothing'}. Save that array, with a vector of targets."
        )
    _, width, count = blocks[0].shape
    vectors = [array for array in arrays if array.ndim == 1]
    if len(vectors) > 1 or any(len(targets) != count for targets in vectors):
        raise InputError(
            f"“{path.name}” has {count} samples along its array's last axis, and so needs one "
            f"vector of {count} targets. Save it as time × variables × samples, with that vector."
        )
    names = next((v for v in structs.values() if isinstance(v, list) and len(v) == width), None)
    values, targets = blocks[0].transpose(2, 0, 1), vectors[0] if vectors else None
    variables = names and given_names(names)
    return make_dataset(values, targets, task=task, variables=variables, title=path.stem)


def _unpacked(item: Struct) -> object:
    if "_ArrayData_" not in item:
        return item
    flat = [np.nan if cell == "_NaN_" else cell for cell in item["_ArrayData_"]]
    return np.array(flat, float).reshape(item["_ArraySize_"], order="F")
