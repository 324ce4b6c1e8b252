"""Makes a model of a cube that NeuCube M1 saved, and of the data set that holds its encoder."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....common.errors import InputError
from ...data.dataset import Dataset
from ...data.make_dataset import make_dataset
from ...model.model import Model
from ...readers.m1_mat import (
    CUBE,
    DATASET,
    Struct,
    expecting,
    given_names,
    m1_dataset,
    points_of,
    read_structs,
    samples_of,
    vector,
)
from ...snn.encoders.m1 import M1Encoder
from ...snn.readouts.desnn import M1Desnn
from ...snn.readouts.targets import y_of
from ...snn.settings import Settings
from ...snn.simulator.network import Cube
from .parameters import cube_changes, encoding_changes, flat_cube

M1_SUFFIXES = (".mat", ".json")

_CLASSIFIER_TRAINED = 5


def is_trained(structs: Struct) -> bool:
    return (
        isinstance(structs.get(CUBE), dict) and structs[CUBE].get("step", 0) >= _CLASSIFIER_TRAINED
    )


def m1_model(structs: Struct, path: Path, candidates: Sequence[Path] = ()) -> tuple[Model, Dataset]:
    """The model, and the samples that M1 held back from it.

    The data set is sought in the same file, then among the candidates, then beside the file.
    """
    if not is_trained(structs):
        raise InputError(
            f"“{path.name}” holds no cube with a trained classifier, so it cannot predict. "
            "Choose a saved model, or train the classifier in M1 and save the cube again."
        )
    with expecting(path, "cube"):
        cube = flat_cube(structs[CUBE])
        for other, place in datasets_near(path, structs, candidates):
            if _belong_together(cube, other[DATASET]):
                return _model(cube, other[DATASET], m1_dataset(other, place))
    raise InputError(
        f"M1's cube “{path.name}” does not hold its encoder. Save the data set that it was trained "
        "on from M1, after encoding, and put it in the same folder."
    )


def datasets_near(
    path: Path, structs: Struct, candidates: Sequence[Path] = ()
) -> Iterator[tuple[Struct, Path]]:
    if isinstance(structs.get(DATASET), dict):
        yield structs, path
    # Files of the same kind come first: JSON keeps only ten digits.
    beside = sorted(path.parent.iterdir(), key=lambda other: (other.suffix != path.suffix, other))
    for other in dict.fromkeys([*candidates, *beside]):
        if other != path and other.suffix.lower() in M1_SUFFIXES:
            found: Struct = {}
            with suppress(InputError):
                found = read_structs(other)
            if isinstance(found.get(DATASET), dict):
                yield found, other


def _belong_together(cube: Struct, saved: Struct) -> bool:
    learned = vector(cube["classifier"]["training_target_value"])
    taught = vector(saved.get("target_value_for_training"))
    same_inputs = given_names(cube["input_mapping"][1]) == given_names(saved["feature_name"])
    return same_inputs and learned.shape == taught.shape and np.allclose(learned, taught)


def _model(cube: Struct, saved: Struct, dataset: Dataset) -> tuple[Model, Dataset]:
    points = dataset.values.shape[1]
    lengths = {"encoding.training_length": saved["training_time_length"] / points}
    settings = Settings.of(
        "m1", cube_changes(cube, dataset.variables) | encoding_changes(saved["encoding"]) | lengths
    )
    trained, held_back = (
        vector(saved[f"{use}_sample_id"]).astype(int) - 1 for use in ("training", "validation")
    )
    readout = settings.readout
    weights = np.asarray(cube["classifier"]["output_neurals_train_weight"], float).reshape(
        len(trained), -1
    )
    neighbours = max(1, min(readout.neighbours, len(weights) - 1))
    model = Model(
        settings=settings,
        variables=dataset.variables,
        named=dataset.named,
        sampling_rate=None,
        time_points=points,
        classes=dataset.classes,
        encoder=M1Encoder.fit(make_dataset(samples_of(saved, "training_data")), settings.encoding),
        cube=_cube(cube, settings),
        readout=M1Desnn(
            weights,
            y_of(dataset)[trained],
            readout.mod,
            readout.drift,
            neighbours,
            readout.sigma,
        ),
        choices=("NeuCube M1 trained this model. Its file does not hold the first weights.",),
    )
    return model, replace(dataset[held_back], title=f"{dataset.title}, validation samples")


def _cube(saved: Struct, settings: Settings) -> Cube:
    positions = points_of(saved["neuron_location"])
    inputs, size = vector(saved["indices_of_input_neuron"]).astype(int) - 1, len(positions)
    weights = np.asarray(saved["neucube_weight"], float)
    pre, post = np.nonzero(np.asarray(saved["neucube_connection"]))
    return Cube(
        positions=positions,
        line_neurons=np.array([inputs, np.arange(size - len(inputs), size)], np.int32),
        pre=pre.astype(np.int32),
        post=post.astype(np.int32),
        delay=np.ones(len(pre), np.int16),
        weight=weights[pre, post],
        initial_weight=weights[pre, post],
        threshold=np.full(size, settings.cube.firing_threshold),
        decay=np.ones(size),
        leak=settings.cube.leak,
        floored=True,
        resets=True,
        refractory=settings.cube.refractory,
    )
