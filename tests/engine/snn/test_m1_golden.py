"""The engine against the outputs of NeuCube M1's own functions."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.model import stages
from neucube_gui.engine.snn.encoders.m1 import M1Encoder
from neucube_gui.engine.snn.plasticity.m1_stdp import train_m1
from neucube_gui.engine.snn.readouts.base import Features
from neucube_gui.engine.snn.readouts.desnn import output_potentials, output_weights
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.simulator.run import simulate
from neucube_gui.engine.snn.spikes import Spikes
from neucube_gui.engine.snn.wiring import graph_matching
from support.golden import golden_cube, golden_settings

EXACT = {"rtol": 0, "atol": 1e-12}


@pytest.fixture
def encoders(reference):
    return np.load(reference / "m1-golden/encoders.npz")


def trains(golden, values, **settings):
    encoding = Settings.of("m1", {"encoding": settings}).encoding
    counts = M1Encoder.fit(make_dataset(golden["train_data"]), encoding).encode(values).counts
    return counts[:, :, 0] - counts[:, :, 1]


def test_thresholds(encoders):
    encoder = M1Encoder.fit(make_dataset(encoders["train_data"]), Settings.of("m1").encoding)
    assert_allclose(encoder.thresholds, encoders["thresholds"], **EXACT)


@pytest.mark.parametrize("method", ["threshold", "step_forward"])
def test_change_encoders(encoders, method):
    for name, values in parts(encoders).items():
        assert_array_equal(trains(encoders, values, method=method), encoders[f"{method}_{name}"])


@pytest.mark.parametrize(("number", "name"), [(1, "short"), (2, "smooth"), (3, "long")])
def test_bsa(encoders, number, name):
    for part in ("train", "test"):
        found = trains(encoders, encoders[f"{part}_data"], method="bsa", filter=name)
        assert_array_equal(found, encoders[f"bsa{number}_{part}"])


@pytest.mark.parametrize("window", [5, 8])
def test_moving_window_is_m1s_at_first_and_with_the_three_points_that_m1_then_uses(
    encoders, window
):
    for name, values in parts(encoders).items():
        expected = encoders[f"moving_window{window}_{name}"]
        ours = trains(encoders, values, method="moving_window", window=window)
        three = trains(encoders, values, method="moving_window", window=3)
        assert_array_equal(ours[:, :window], expected[:, :window])
        assert_array_equal(three[:, window:], expected[:, window:])
        assert (ours != expected).any()


def parts(golden):
    test = golden["test_data"]
    return {"train": golden["train_data"], "test": test, "test_short": test[:, :96]}


def signed(raster, cube):
    """M1 also records a -1 at the input neuron when its twin fires."""
    raster = raster.copy()
    raster[..., cube.line_neurons[0]] -= raster[..., cube.line_neurons[1]]
    return raster


class Recorder:
    def __init__(self):
        self.frames = []

    def watching(self):
        return True

    def show(self, frame):
        self.frames.append(frame().firing)


@pytest.mark.m1_cube
def test_every_cube(reference):
    paths = sorted((reference / "m1-golden").glob("cube_*.npz"))
    assert paths
    for path in paths:
        check_cube(np.load(path), "regression" in path.name or None)


def check_cube(golden, regression):
    settings, cube = golden_settings(golden), golden_cube(golden, "weights_initial")
    train, test = (Spikes.from_signed(golden[f"{part}_input"]) for part in ("train", "test"))
    learning, random = settings.learning, np.random.default_rng(0)
    frozen = simulate(cube, train[:1], raster=True).raster[0]
    assert_array_equal(signed(frozen, cube), golden["one_frozen_raster"])

    observer = Recorder()
    once = train_m1(cube, train[:1], learning.changed({"rounds": 1}), random, observer=observer)
    assert_array_equal(signed(np.array(observer.frames), cube), golden["one_raster"])
    assert_allclose(once.weight, golden["one_weights"], **EXACT)

    observer, rounds = Recorder(), settings.learning.rounds
    watched = train_m1(cube, train, learning, random, observer=observer)
    trained = train_m1(cube, train, learning, random)
    rasters = np.reshape(observer.frames, (rounds, *golden["stdp_raster"].shape))
    assert_array_equal(signed(rasters[-1], cube), golden["stdp_raster"])
    assert_array_equal(watched.weight, trained.weight)
    assert_allclose(trained.weight, golden["weights_trained"], **EXACT)
    assert_array_equal(rasters[:, :, :-1].sum(axis=(0, 1, 2))[cube.pre], golden["traffic"])

    for part, spikes in (("train", train), ("test", test)):
        activity = simulate(trained, spikes, raster=True)
        assert_array_equal(signed(activity.raster, cube), golden[f"{part}_raster"])
        weights = output_weights(activity, settings.readout.mod, settings.readout.drift)
        assert_allclose(weights, golden[f"desnn_{part}_weights"], **EXACT)

    targets = golden["train_targets"]
    values = regression or (targets % 1).any()
    if not values:
        settings = settings.changed({"readout.sigma": 1})  # M1 ignores it for classes
    dataset = make_dataset(
        golden["train_input"], targets, task="regression" if values else "classification"
    )
    encoded = replace(stages.encode(dataset, settings), spikes=train)
    model = stages.train_readout(stages.CubeState(encoded, trained, cube, ()), settings)
    potentials = output_potentials(simulate(trained, train, raster=True), model.readout)
    assert_allclose(potentials, golden["desnn_train_potential"], rtol=1e-12)
    outputs = model.readout.predict(Features(simulate(trained, test), golden["test_input"]))
    said = outputs[:, 0] if values else np.array(model.classes, float)[outputs.argmax(axis=1)]
    assert_allclose(said, golden["predictions"], **EXACT)


def test_the_full_size_run_from_raw_files(reference):
    golden = np.load(reference / "m1-golden/wrist_workload.npz")
    data, settings = read_dataset(reference / "kedri/wrist_movement_eeg"), Settings.of("m1")
    train, test = (data[golden[f"{p}_sample_numbers"].astype(int) - 1] for p in ("train", "test"))
    wired = stages.initialise(stages.encode(train, settings), settings)
    assert_array_equal(wired.cube.positions, golden["coordinates"])
    assert_array_equal(wired.cube.line_neurons, [golden["input_ids"], golden["twin_ids"]])
    ours, theirs = wired.cube, golden_cube(golden, "weight_initial")
    assert len(ours.pre) == pytest.approx(len(theirs.pre), rel=0.002)
    for measure in (np.mean, np.std, np.max, np.count_nonzero):
        assert measure(ours.weight) == pytest.approx(measure(theirs.weight), rel=0.03)

    trained = stages.train_cube(replace(wired, cube=theirs), settings)
    assert_allclose(trained.cube.weight, golden["weight_trained"], **EXACT)
    said = stages.train_readout(trained, settings).predict(test).answers
    assert_array_equal(said.astype(float), golden["predictions"])


def test_mapping_graphs(reference):
    golden = np.load(reference / "m1-golden/mapping_graphs.npz")
    case = np.load(reference / "m1-golden/cube_classification.npz")
    spikes = Spikes.from_signed(np.concatenate([case["train_input"], case["test_input"]]))
    variables = graph_matching.neighbour_graph(1 - graph_matching.spike_similarity(spikes))
    assert_allclose(variables, golden["feature_graph"], **EXACT)
    assert_allclose(graph_matching.site_graph(golden["sites"]), golden["site_graph"], **EXACT)
