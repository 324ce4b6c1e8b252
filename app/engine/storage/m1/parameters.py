"""Translates between NeuCube M1's parameters and the settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ....common.errors import InputError
from ...readers.m1_mat import (
    CUBE,
    PARAMETERS,
    Struct,
    expecting,
    points_of,
    read_mapping,
    read_structs,
    vector,
)
from ...snn.settings import Settings
from ...utils.arrays import Array
from ..settings_file import read_settings

METHODS = ("threshold", "bsa", "moving_window", "step_forward")
FILTERS = ("short", "smooth", "long")

_NUMBERS = {
    "encoding": {
        "spike_threshold": "encoding.spike_threshold",
        "window_size": "encoding.window",
    },
    "init": {"small_world_radius": "cube.radius"},
    "unsup": {
        "potential_leak_rate": "cube.leak",
        "STDP_rate": "learning.stdp_rate",
        "threshold_of_firing": "cube.firing_threshold",
        "training_round": "learning.rounds",
        "refactory_time": "cube.refractory",
        "LDC_probability": "learning.long_distance",
    },
    "sup": {
        "mod": "readout.mod",
        "drift": "readout.drift",
        "K": "readout.neighbours",
        "sigma": "readout.sigma",
    },
}


def read_any_settings(path: Path, variables: Sequence[str]) -> dict[str, Any]:
    """Changes to the settings, from a file of ours or of M1's."""
    if path.suffix.lower() != ".mat" and "filetype" not in (own := read_settings(path)):
        return own
    return m1_changes(read_structs(path), path, variables)


def m1_changes(structs: Struct, path: Path, variables: Sequence[str]) -> dict[str, Any]:
    """From saved parameters or, failing those, from what a saved cube shows of them."""
    with expecting(path, "file of parameters"):
        if PARAMETERS not in structs and CUBE in structs:
            return cube_changes(flat_cube(structs[CUBE]), variables)
        saved = structs[PARAMETERS]
        encoding, init = saved["encoding"], saved["init"]
        training, validation = encoding["training_time_length"], encoding["validation_time_length"]
        changes = encoding_changes(encoding) | {
            "encoding.training_length": training,
            "validation.length": 0 if validation == training else validation,
            "validation.scheme": "ratio",
            "validation.ratio": float(np.clip(encoding["training_set_ratio"], 0.05, 0.95)),
            "cube.shape": "grid",
            "cube.grid": [init[f"neuron_number_{axis}"] for axis in "xyz"],
            "cube.inputs": "matching",
        }
        for group in ("init", "unsup", "sup"):
            changes |= _numbers(group, saved[group])
        if init["neuron_coord_method"] == 2:
            changes |= {
                "cube.shape": "file",
                "cube.coordinates": points_of(init["neuron_location"]).tolist(),
            }
        if init["input_mapping"] != 1:
            changes |= given_inputs(points_of(init["mapping_coordinate"]), variables)
        return {"preset": "m1"} | changes


def flat_cube(saved: Struct) -> Struct:
    """A cube's fields under their .mat names, from either kind of file."""
    if "structure" not in saved:
        return saved
    inner = saved["structure"]
    renamed = {
        "neucube_connection": inner["connection_matrix"],
        "neucube_weight": inner["weight_matrix"],
        "indices_of_input_neuron": inner["input_indices"],
        "input_mapping": [None, inner["input_names"]],
    }
    return {**saved, **inner, **renamed}


def cube_changes(cube: Struct, variables: Sequence[str]) -> dict[str, Any]:
    positions = points_of(cube["neuron_location"])
    inputs = positions[vector(cube["indices_of_input_neuron"]).astype(int) - 1]
    return {
        "preset": "m1",
        "cube.shape": "file",
        "cube.coordinates": np.unique(positions, axis=0).tolist(),
        **given_inputs(inputs, variables),
        **_numbers("init", cube),
        **_numbers("unsup", cube),
        **_numbers("sup", cube["classifier"]),
    }


def encoding_changes(encoding: Struct) -> dict[str, Any]:
    return _numbers("encoding", encoding) | {
        "encoding.method": METHODS[int(encoding["method"]) - 1],
        "encoding.filter": FILTERS[int(encoding.get("filter_type", 1)) - 1],
    }


def mapping_changes(path: Path, variables: Sequence[str]) -> dict[str, Any]:
    mapping = read_mapping(path, len(variables))
    changes = given_inputs(mapping.inputs, variables)
    if mapping.neurons is not None:
        changes |= {"cube.shape": "file", "cube.coordinates": mapping.neurons.tolist()}
    return changes


def given_inputs(points: Array, variables: Sequence[str]) -> dict[str, Any]:
    if len(points) != len(variables):
        raise InputError(
            f"This file places {len(points)} inputs, but the data have {len(variables)} variables. "
            "Open the data that it was made for first."
        )
    return {
        "cube.inputs": "given",
        "cube.input_positions": dict(zip(variables, points.tolist(), strict=True)),
    }


def m1_parameters(settings: Settings, variables: Sequence[str]) -> Struct:
    """The reverse of `m1_changes`."""
    saved: Struct = {
        group: {field: settings.value(path) for field, path in fields.items()}
        for group, fields in _NUMBERS.items()
    }
    encoding, cube = settings.encoding, settings.cube
    given = cube.inputs == "given" and set(variables) <= cube.input_positions.keys()
    saved["encoding"] |= {
        "method": METHODS.index(encoding.method) + 1,
        "filter_type": FILTERS.index(encoding.filter) + 1,
        "training_set_ratio": settings.validation.ratio,
        "training_time_length": encoding.training_length,
        "validation_time_length": settings.validation.length or encoding.training_length,
    }
    saved["init"] |= {
        f"neuron_number_{axis}": n for axis, n in zip("xyz", cube.grid, strict=True)
    } | {
        "input_mapping": 2 if given else 1,
        "mapping_coordinate": [cube.input_positions[name] for name in variables] if given else [],
        "neuron_coord_method": 2 if cube.shape == "file" else 1,
        "neuron_location": cube.coordinates if cube.shape == "file" else [],
    }
    saved["sup"] |= {"classifier_flag": 1, "C": 1}
    return saved


def _numbers(group: str, saved: Struct) -> dict[str, Any]:
    return {path: saved[field] for field, path in _NUMBERS[group].items() if field in saved}
