"""Reads the .mat and JSON files that NeuCube M1 saves, and the data sets among them."""

import json
import re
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
from ..data.recipe import AXES
from ..data.targets import Task
from ..utils.arrays import Array
from ..utils.memory import require_memory
from .cells import read_text

DATASET, PARAMETERS, CUBE = "dataset", "gui_params", "neucube"
FILE_TYPES = {1: DATASET, 2: PARAMETERS, 3: CUBE}
TASKS: dict[int, Task] = {1: "classification", 2: "regression"}

Struct = dict[str, Any]

_RATE = re.compile(r"fs|sfreq|srate|fsample|sampl\w*(rate|freq\w*)", re.IGNORECASE)

_MOST_ELECTRODES = 256  # more positions than these are a cube's, not another montage's


class UnclearAxes(InputError):
    def __init__(self, path: Path, shape: tuple[int, ...], orders: list[str]) -> None:
        self.path, self.shape, self.orders = path, shape, orders
        super().__init__(
            f"“{path.name}” has an array of {' × '.join(map(str, shape))}, and it is not clear "
            f"which axis is which. Say so with --axes {' or '.join(orders)}."
        )

    def fitting(self, variables: int, points: int) -> str:
        """The order that a model's own samples imply."""
        sizes = {axes: dict(zip(axes.split(","), self.shape, strict=True)) for axes in self.orders}
        wide = [axes for axes, size in sizes.items() if size["variables"] == variables]
        found = [axes for axes in wide if sizes[axes]["time"] == points] or wide
        if len(found) != 1:
            raise InputError(
                f"“{self.path.name}” has an array of {' × '.join(map(str, self.shape))}, and it is "
                f"not clear which axes are the model's {points:,} time points and {variables:,} "
                "variables. Save it as time × variables × samples."
            )
        return found[0]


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


def read_samples(path: Path, task: Task | None, progress: Progress, axes: str = "") -> Dataset:
    return m1_dataset(read_structs(path), path, task, axes)


def m1_dataset(structs: Struct, path: Path, task: Task | None = None, axes: str = "") -> Dataset:
    if not isinstance(saved := structs.get(DATASET), dict):
        return _plain_dataset(structs, path, task, axes)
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
        is_cube = inputs <= neurons or len(neurons) > max(2 * variables, _MOST_ELECTRODES)
        count = variables if is_cube else len(points)
    if count != variables:
        raise InputError(
            f"“{path.name}” has {count} input positions, but there are {variables} variables. "
            "Choose a file with one row of x, y and z for each."
        )
    return InputMapping(points[:count], points if len(points) > count else None)


def _plain_dataset(structs: Struct, path: Path, task: Task | None, axes: str) -> Dataset:
    """Its variables are known by their shapes, whatever their names."""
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
    vectors: list[Any] = [array for array in arrays if array.ndim == 1]
    texts = [v for v in structs.values() if isinstance(v, list) and len(set(map(str, v))) < len(v)]
    if len(vectors := vectors or texts) > 1:
        raise InputError(f"“{path.name}” has several vectors. Save only that of the targets.")
    targets = vectors[0] if vectors else None
    order = axes.split(",") if axes else _axes_of(blocks[0].shape, structs, targets, path)
    values = blocks[0].transpose([order.index(axis) for axis in ("samples", "time", "variables")])
    names = names_of_length(structs, values.shape[2])
    facts: Struct = {"variables": names and given_names(names), "sampling_rate": rate_in(structs)}
    return make_dataset(values, targets, task=task, title=path.stem, **facts)


def _axes_of(shape: tuple[int, ...], structs: Struct, targets: Any, path: Path) -> list[str]:
    """By the lengths of the targets and the names. M1's order holds unless it looks wrong."""
    named = any(names_of_length(structs, size) for size in shape)
    fitting = {
        axes: sizes
        for axes in AXES
        if (sizes := dict(zip(axes.split(","), shape, strict=True)))
        and (targets is None or sizes["samples"] == len(targets))
        and (not named or names_of_length(structs, sizes["variables"]))
    }
    if not fitting:
        raise InputError(
            f"“{path.name}” has an array of {' × '.join(map(str, shape))}, whose axes do not match "
            "its targets and names. Save one target for each sample, and one name for each "
            "variable."
        )
    first, sizes = next(iter(fitting.items()))
    if len(fitting) == 1 or (first == AXES[0] and sizes["time"] >= sizes["variables"]):
        return first.split(",")
    raise UnclearAxes(path, shape, list(fitting))


def names_of_length(structs: Struct, count: int) -> list[str] | None:
    lists = (
        v for v in structs.values() if isinstance(v, list) and all(isinstance(n, str) for n in v)
    )
    return next((names for names in lists if len(names) == len(set(names)) == count), None)


def rate_in(structs: Struct) -> float | None:
    named = (value for name, value in structs.items() if _RATE.fullmatch(name))
    return next(
        (float(value) for value in named if isinstance(value, int | float) and value > 0), None
    )


def _unpacked(item: Struct) -> object:
    if "_ArrayData_" not in item:
        return item
    flat = [np.nan if cell == "_NaN_" else cell for cell in item["_ArrayData_"]]
    return np.array(flat, float).reshape(item["_ArraySize_"], order="F")
