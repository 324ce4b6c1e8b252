"""Each readout against a small example worked by hand from its equations."""

from math import e, exp

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui.common.settings import declared_settings
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.importing.load import read_dataset
from neucube_gui.engine.model import stages
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.stages import fit_readout
from neucube_gui.engine.snn.readouts import span
from neucube_gui.engine.snn.readouts.base import Features, Targets
from neucube_gui.engine.snn.readouts.timing import TIME_BINS, alpha_smoothing
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.simulator.network import Cube
from neucube_gui.engine.snn.simulator.run import simulate
from neucube_gui.engine.snn.spikes import Activity, Spikes
from neucube_gui.engine.storage.model_file import load_model, save_model
from support.samples import small, wave_dataset, waves

METHODS = list(dict(declared_settings(Settings))["readout.method"].choices)


def features(*samples, values=None):
    """Each sample is a string per neuron, with | for a spike."""
    raster = np.array(
        [[[mark == "|" for mark in train] for train in s] for s in samples]
    ).transpose(0, 2, 1)
    first = np.where(raster.any(axis=1), raster.argmax(axis=1), -1).astype(np.int32)
    lengths = np.full(len(raster), raster.shape[1])
    return Features(Activity(raster.astype(np.float32), first, lengths, raster, raster), values)


def fitted(known, labels, **settings):
    targets = Targets(np.eye(2)[labels], True, np.arange(len(labels)))
    return fit_readout(known, targets, Settings.of("m1", {"readout": settings}))


KNOWN = (("||..", "..|."), ("|...", ".|.."), ("..|.", "|||."), ("....", "|..."))


def test_desnn_weights_and_the_nearest_neighbour():
    readout = fitted(features(*KNOWN), [0, 1, 1, 1], method="desnn_1nn", mod=0.5, drift=0.1)
    expected = [
        [0.5 - 0.1, 0.25 - 0.1],
        [0.5 - 0.3, 0.25 - 0.2],
        [0.25 - 0.1, 0.5 + 0.1],
        [-0.4, 0.5 - 0.3],
    ]
    assert_allclose(readout.weights, expected)
    assert_array_equal(readout.predict(features(("|||.", "...|"))), [[1, 0]])


def test_weighted_knn_and_its_probability_threshold():
    settings = {"method": "desnn_wknn", "mod": 0.5, "drift": 0.1, "neighbours": 3}
    query = features(("|||.", "...|"))  # weights 0.6 and 0.25
    near = np.hypot([0.2, 0.4, 0.45], [0.1, 0.2, 0.35])
    votes = (near.max() - (near - near.min())) / near.max()
    share = votes[1:].sum() / votes.sum()
    assert_allclose(
        fitted(features(*KNOWN), [0, 1, 1, 1], **settings).predict(query), [[1 - share, share]]
    )
    for threshold, chosen in ((share - 0.01, 1), (share + 0.01, 0)):
        readout = fitted(
            features(*KNOWN), [0, 1, 1, 1], **settings, probability_threshold=threshold
        )
        assert readout.predict(query).argmax() == chosen


@pytest.mark.parametrize(("fraction", "chosen"), [(0.3, 0), (0.8, 1)])
def test_desnnm_is_a_race_that_a_lower_fraction_ends_sooner(fraction, chosen):
    known = features(("||||", "...."), ("....", "||.."))
    readout = fitted(known, [0, 1], method="desnnm", rank_mod=0.5, drift=0.1, fraction=fraction)
    assert_allclose(readout.weights, [[1.3, 0], [0, 1.1]])
    assert_allclose(readout.thresholds, fraction * np.array([1.3, 1.1]))
    # The inputs total 2 and 8 x 0.5, of size 4.47. The first neuron reaches 45 % of its full
    # potential by step 2, and stays there; the second reaches 89 % by step 10.
    assert readout.predict(features(("||........", "..||||||||"))).argmax() == chosen


def test_esnn_ranks_its_receptive_fields_and_merges():
    def of(*levels):
        values = np.zeros((len(levels), TIME_BINS, 1))
        values[:, 0, 0] = levels
        return features(*[("|",)] * len(levels), values=values)

    settings = {"method": "eesnn", "fields": 4, "rank_mod": 0.5, "fraction": 0.8}
    # On 0 to 10, the fields' centres are -2.5, 2.5, 7.5 and 12.5.
    readout = fitted(of(0, 3, 10), [0, 0, 1], **settings, merge_distance=0)
    weights = [[1, 0.5, 0.25, 0.125], [0.25, 1, 0.5, 0.125], [0.125, 0.25, 1, 0.5]]
    assert_allclose(readout.weights, weights)
    assert_allclose(readout.thresholds, 0.8 * (1 + 1 / 4 + 1 / 16 + 1 / 64))
    assert_array_equal(readout.predict(of(4, 8)).argmax(axis=1), [0, 1])
    merged = fitted(of(0, 3, 10), [0, 0, 1], **settings, merge_distance=1)
    assert_allclose(merged.weights, [np.mean(weights[:2], axis=0), weights[2]])


def test_span_smooths_fires_and_corrects():
    def alpha(time):
        return e * time / 3 * exp(-time / 3) if time > 0 else 0

    assert_allclose(alpha_smoothing(4)[:, 1], [0, alpha(0.5), alpha(1.5), alpha(2.5)], rtol=1e-6)
    assert_array_equal(span.fire(np.full((1, 6, 1), 0.6)).ravel(), [0, 0, 1, 0, 0, 1])
    inputs, times = np.ones((1, TIME_BINS, 1)), range(TIME_BINS)
    desired = sum(alpha(t - spike + 0.5) for t in times for spike in times[3::4])
    actual = sum(alpha(t - spike + 0.5) for t in times for spike in times[2::3])
    change = span.weight_change(inputs, np.array([[0.6, 0.6]]), np.array([[1, 0]]))
    assert_allclose(change, np.array([[desired - actual, -actual]]) / TIME_BINS, rtol=1e-5)


def test_resnn_listens_to_the_cube_as_it_was_before_learning():
    cube = fit_model(wave_dataset(), small("m1", readout__method="resnn")).cube
    assert_array_equal(cube.weight, cube.initial_weight)


@pytest.mark.parametrize("delay", [1, 2])
def test_probabilistic_neurons_pass_on_the_stated_share_of_spikes(delay):
    one = np.ones(1)
    lines, ends = np.array([[0]]), (np.array([0]), np.array([1]), np.array([delay]))
    cube = Cube(
        np.eye(2, 3), lines, *ends, one, one, np.ones(2), np.zeros(2), 0, True, True, 0, 0.6, 0.5
    )
    counts = np.ones((3, 4000, 1, 1), np.int8)
    counts[1, 0] = 0
    spikes = Spikes(counts, np.full(3, 4000))
    fired = simulate(cube, spikes).counts[:, 0, 1]
    assert_allclose(fired / 4000, 0.3, atol=0.025)
    assert fired[0] == fired[2] != fired[1] == simulate(cube, spikes[1:2]).counts[0, 0, 1]


@pytest.mark.parametrize("method", METHODS)
def test_new_classes_are_added_without_forgetting_the_old(method, tmp_path):
    def levels(seed):
        values, labels = waves(count=36, seed=seed, labels=tuple("abc"))
        return make_dataset(values + 3 * (labels[:, None, None] == list("abc")), labels)

    data, test = levels(0), levels(1)
    model = fit_model(
        data[np.flatnonzero(data.targets != "b")], small("recommended", readout__method=method)
    )
    save_model(model, tmp_path / "model")
    taught = stages.partial_fit(
        load_model(tmp_path / "model"), data[np.flatnonzero(data.targets == "b")]
    )
    right = taught.predict(test).answers == test.targets
    assert taught.classes == ("a", "c", "b")
    assert_array_equal(taught.cube.weight, model.cube.weight)
    assert min(right[test.targets == label].mean() for label in "abc") > 0.7


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_each_beats_chance_on_real_eeg(method, reference):
    wrist = read_dataset(reference / "kedri/wrist_movement_eeg")
    result = evaluate(wrist, Settings.of(None, {"readout.method": method}), Comparison.NONE)
    assert result.model.intervals["accuracy"][0] > 1 / 3
