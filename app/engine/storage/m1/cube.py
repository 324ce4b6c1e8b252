"""Takes up a cube that NeuCube M1 saved, and of the data set that holds its encoder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ....common.errors import InputError
from ...data.dataset import Dataset, Drawn
from ...data.make_dataset import make_dataset
from ...model.model import Model, shortened
from ...model.stages import CubeState, Encoded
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
from ...snn.readouts.desnn import M1Desnn, output_weights
from ...snn.readouts.targets import y_of
from ...snn.settings import Settings
from ...snn.simulator.network import Cube
from ...snn.simulator.run import simulate
from ...workflow.workflow import INHERITED, Computed, Workflow
from ..model_file import is_model_file, load_model
from .parameters import cube_changes, encoding_changes, flat_cube

M1_SUFFIXES = (".mat", ".json")

_FROM_M1 = (
    "This cube is NeuCube M1's, with M1's own training samples. Its file holds only its latest "
    "weights, so changes are counted from those."
)
_INITIALISED, _CUBE_TRAINED, _CLASSIFIER_TRAINED = 3, 4, 5


def is_trained(structs: Struct) -> bool:
    return (
        isinstance(structs.get(CUBE), dict) and structs[CUBE].get("step", 0) >= _CLASSIFIER_TRAINED
    )


def open_any_model(path: Path, candidates: Sequence[Path] = ()) -> Model:
    """One of ours, or M1's cube."""
    if path.suffix.lower() not in M1_SUFFIXES or is_model_file(path):
        return load_model(path)
    structs = read_structs(path)
    if not is_trained(structs):
        raise InputError(
            f"“{path.name}” holds no cube with a trained classifier, so it cannot predict. "
            "Choose a saved model, or train the classifier in M1 and save the cube again."
        )
    if (found := m1_experiment(structs, path, candidates)) is None:
        raise no_data_set(path)
    return found.required_model


def no_data_set(path: Path) -> InputError:
    return InputError(
        f"M1's cube “{path.name}” does not hold its encoder, and no data set beside it is the one "
        "that it was trained on. Save that from M1, after encoding, and put it in the same folder."
    )


def m1_experiment(structs: Struct, path: Path, candidates: Sequence[Path] = ()) -> Workflow | None:
    """A cube with its data set, at the step that M1 had reached. None if the two are not at hand.

    The data set is sought in the same file, then among the candidates, then beside the file.
    """
    if not isinstance(structs.get(CUBE), dict) or structs[CUBE].get("step", 0) < _INITIALISED:
        return None
    with expecting(path, "cube"):
        cube = flat_cube(structs[CUBE])
        for other, place in datasets_near(path, structs, candidates):
            if _belong_together(cube, other[DATASET]):
                found = _experiment(cube, other[DATASET], m1_dataset(other, place))
                if _gives_its_weights(found):
                    return found
    return None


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
    taught = vector(saved.get("target_value_for_training"))
    same_inputs = given_names(cube["input_mapping"][1]) == given_names(saved["feature_name"])
    same_inputs &= len(vector(cube["indices_of_input_neuron"])) == saved["feature_number"]
    if not (same_inputs and len(taught)) or cube["step"] < _CLASSIFIER_TRAINED:
        return bool(same_inputs and len(taught))
    learned = vector(cube["classifier"]["training_target_value"])
    return learned.shape == taught.shape and np.allclose(learned, taught)


def _gives_its_weights(opened: Workflow) -> bool:
    """Participants of one protocol share their names and labels, but not their spikes."""
    model, encoded = opened.model, opened.encoded
    if model is None or encoded is None or not isinstance(readout := model.readout, M1Desnn):
        return True
    activity = simulate(model.cube, encoded.spikes)
    again = output_weights(activity, readout.mod, readout.drift)
    # JSON keeps ten digits, which can move a spike in a few samples.
    return bool(np.isclose(again, readout.weights, atol=1e-6).all(axis=1).mean() > 0.5)


def _experiment(cube: Struct, saved: Struct, dataset: Dataset) -> Workflow:
    points = dataset.values.shape[1]
    lengths = {"encoding.training_length": saved["training_time_length"] / points}
    settings = Settings.of(
        "m1", cube_changes(cube, dataset.variables) | encoding_changes(saved["encoding"]) | lengths
    )
    rows = vector(saved["training_sample_id"]).astype(int) - 1
    sizes = Counter(dataset.known_targets[rows].tolist() if dataset.classes else ())
    known = replace(dataset[rows], drawn=Drawn(rows, dict(sizes), len(dataset)))
    encoder = M1Encoder.fit(make_dataset(samples_of(saved, "training_data")), settings.encoding)
    seen = shortened(known, settings.encoding.training_length, points)
    encoded, own = (
        Encoded(seen, points, encoder, encoder.encode(seen.values)),
        _cube(cube, settings),
    )
    # As the wiring too, so that training goes on from these weights.
    state = Computed(settings, CubeState(encoded, own, own, (_FROM_M1,)), INHERITED)
    flow = Workflow(dataset, settings, None, Computed(settings, encoded, INHERITED), state)
    if cube["step"] < _CLASSIFIER_TRAINED:
        return replace(flow, learning=state if cube["step"] == _CUBE_TRAINED else None)
    model = _model(cube["classifier"], state.value, settings)
    flow = replace(flow, learning=state, readout=Computed(settings, model, INHERITED))
    if not len(held_back := vector(saved["validation_sample_id"]).astype(int) - 1):
        return flow
    return flow.predicting(
        replace(dataset[held_back], title=f"{dataset.title}, validation samples")
    )


def _model(classifier: Struct, state: CubeState, settings: Settings) -> Model:
    known, readout = state.encoded.dataset, settings.readout
    weights = np.asarray(classifier["output_neurals_train_weight"], float).reshape(len(known), -1)
    neighbours = max(1, min(readout.neighbours, len(weights) - 1))
    return Model(
        settings=settings,
        variables=known.variables,
        named=known.named,
        sampling_rate=None,
        time_points=state.encoded.time_points,
        classes=known.classes,
        encoder=state.encoded.encoder,
        cube=state.cube,
        readout=M1Desnn(
            weights, y_of(known), readout.mod, readout.drift, neighbours, readout.sigma
        ),
        choices=state.choices,
    )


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
