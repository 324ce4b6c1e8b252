"""What is particular to the recommended preset."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge as Reference

from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.importing.examples import simulated_eeg
from neucube_gui.engine.model import stages
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.snn.encoders.population import PopulationEncoder
from neucube_gui.engine.snn.plasticity.reward import rewarded_sums
from neucube_gui.engine.snn.readouts import ridge
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.simulator.run import simulate
from support.samples import small, wave_dataset, waves

SETTINGS = small("recommended")


def trained(dataset, settings=SETTINGS):
    return stages.train_cube(
        stages.initialise(stages.encode(dataset, settings), settings), settings
    )


@pytest.fixture(scope="module")
def eeg():
    return simulated_eeg()[np.arange(12)]


@given(st.integers(1, 127))
def test_encoding_is_causal(eeg, step):
    encoder = PopulationEncoder.fit(eeg, Settings().encoding)
    whole, start = (encoder.encode(v).counts for v in (eeg.values[:2], eeg.values[:2, : 2 * step]))
    assert encoder.points_per_step == 2
    assert_array_equal(start, whole[:, :step])


@pytest.mark.parametrize(
    ("points", "rate", "steps", "expected"),
    [
        (120, 128, 0, 60),  # as many as the bands need
        (100, 500, 0, 50),  # but a brief epoch keeps its detail
        (640, 128, 0, 128),
        (120, None, 0, 120),
        (120, 128, 128, 120),  # a number that the user gave holds
    ],
)
def test_the_number_of_steps(points, rate, steps, expected):
    values = np.random.default_rng(0).normal(size=(4, points, 2))
    dataset = make_dataset(values, list("abab"), sampling_rate=rate)
    spikes = stages.encode(dataset, SETTINGS.changed({"encoding.steps": steps})).spikes
    assert spikes.lengths.tolist() == [expected] * 4


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_very_few_steps_still_hear_a_level(steps):
    classes = np.arange(40) % 2
    values = np.random.default_rng(0).normal(size=(40, 64, 2)) + 2 * classes[:, None, None]
    dataset = make_dataset(values, classes, sampling_rate=128)
    model = fit_model(dataset[np.arange(30)], SETTINGS.changed({"encoding.steps": steps}))
    new = dataset[np.arange(30, 40)]
    assert model.predict(new).answers.tolist() == [str(each) for each in classes[30:]]


def test_band_encoding_ignores_each_channels_unit_and_offset(eeg):
    scale, offset = np.geomspace(1e-6, 1e3, 11), np.linspace(-40, 4000, 11)
    other = make_dataset((eeg.values + offset) * scale, variables=eeg.variables, sampling_rate=128)
    counts = [stages.encode(data, Settings()).spikes.counts for data in (eeg, other)]
    assert (counts[0] != counts[1]).mean() < 1e-4


def test_a_rhythm_is_heard_in_its_own_band():
    random, loud = np.random.default_rng(0), np.arange(20) % 2 == 1
    values = random.normal(size=(20, 256, 1))
    values[loud, :, 0] += np.sin(2 * np.pi * 11.5 * np.arange(256) / 128)
    encoded = stages.encode(make_dataset(values, sampling_rate=128), Settings())
    means = encoded.spikes.counts[..., 0].mean(axis=1)
    assert (
        encoded.encoder.lines[(means[loud].mean(0) - means[~loud].mean(0)).argmax()].name
        == "power 10–13 Hz"
    )


def test_the_level_can_be_rebuilt_from_its_spikes():
    dataset = wave_dataset()
    rebuilt = PopulationEncoder.fit(dataset, Settings().encoding).reconstruct(dataset.values[0])
    assert abs(rebuilt - dataset.values[0]).max() < 0.11 * dataset.values.std()


@pytest.mark.parametrize("scale", [1e-9, 1e9])
@pytest.mark.parametrize("kind", ["noise", "walk", "heavy tails"])
def test_no_cube_is_silent_or_saturated(kind, scale):
    noise = np.random.default_rng(0).normal(size=(20, 60, 3))
    values = {"noise": noise, "walk": noise.cumsum(axis=1), "heavy tails": np.exp(2 * noise)}[kind]
    wired = trained(make_dataset(scale * values))
    activity = simulate(wired.cube, wired.encoded.spikes)
    rates = (activity.counts.sum(axis=(0, 1)) / activity.lengths.sum())[~wired.cube.is_line]
    assert 0.15 < rates.mean() < 0.35
    assert ((rates > 0.003) & (rates < 0.75)).mean() > 0.95


def test_stdp_keeps_the_links_whose_spikes_predict_the_receivers():
    wired = trained(wave_dataset(count=20))
    cube, before = wired.cube, simulate(wired.untrained, wired.encoded.spikes, raster=True).raster
    links = np.flatnonzero(~cube.is_line[cube.pre])
    centred = before - before.mean(axis=(0, 1))
    centred /= np.sqrt((centred**2).sum(axis=(0, 1))) + 1e-6
    found = np.array(
        [
            (centred[:, :-d, a] * centred[:, d:, b]).sum()
            for a, b, d in zip(cube.pre[links], cube.post[links], cube.delay[links], strict=True)
        ]
    ).reshape(-1, 24)
    weights = cube.weight[links].reshape(-1, 24)
    for own, weight in zip(found, weights, strict=True):
        kept = weight != 0
        assert kept.sum() == 4 and abs(own[kept]).min() >= abs(own[~kept]).max() - 1e-6
        assert_allclose(
            weight[kept] / np.linalg.norm(weight), own[kept] / np.linalg.norm(own[kept]), atol=1e-4
        )


def test_neurons_mostly_hear_nearby_variables():
    settings = Settings()
    cube = stages.initialise(stages.encode(wave_dataset(variables=12), settings), settings).cube
    heard = cube.is_line[cube.pre]
    lengths = np.linalg.norm(cube.positions[cube.pre] - cube.positions[cube.post], axis=1)
    anywhere = np.linalg.norm(cube.positions[:, None] - cube.positions[cube.input_neurons], axis=2)
    assert lengths[heard].mean() < 0.85 * anywhere.mean()
    assert lengths[~heard].mean() < 25


@given(st.integers(0, 1000), st.sampled_from([1, 3]))
def test_held_out_errors_are_those_of_really_holding_out(seed, size):
    random = np.random.default_rng(seed)
    features, answers, units = (
        random.normal(size=(14, 30)),
        random.normal(size=(14, 2)),
        np.arange(14) // size,
    )
    candidate = ridge._Expert(features @ features.T, ridge._by_size(units), np.array([0.5]))
    errors = candidate.fit(answers)[1][0]
    for unit in np.unique(units):
        out = units == unit
        model = Reference(0.5, fit_intercept=False).fit(features[~out], answers[~out])
        assert_allclose(errors[out], answers[out] - model.predict(features[out]), atol=1e-8)


def test_many_samples_are_solved_in_parts(monkeypatch):
    monkeypatch.setattr(ridge, "_MOST_JUDGED", 30)
    monkeypatch.setattr(ridge, "_MOST_SOLVED", 40)
    labels, test = tuple("abc"), wave_dataset(seed=1, labels=tuple("abc"))
    model = fit_model(make_dataset(*waves(count=120, labels=labels)), SETTINGS, SILENT)
    assert_array_equal(model.predict(test).answers, test.targets)


def test_the_average_is_subtracted_only_when_the_channels_share_something(eeg):
    shared = 20 * np.random.default_rng(0).normal(size=(*eeg.values.shape[:2], 1))
    noisy = make_dataset(eeg.values + shared, variables=eeg.variables, sampling_rate=128)
    assert not PopulationEncoder.fit(eeg, Settings().encoding).reference.any()
    assert PopulationEncoder.fit(noisy, Settings().encoding).reference.all()


def test_counts_are_never_predicted_below_zero():
    values = np.random.default_rng(0).normal(size=(80, 10, 1))
    counts = np.maximum(0, 10 * values.mean(axis=(1, 2)))
    for shift, lowest in ((0, 0), (-1, -1)):
        model = fit_model(make_dataset(values, counts + shift, task="regression"), SETTINGS)
        said = model.predict(make_dataset(values - 0.5)).answers
        assert said.min() == 0 if lowest == 0 else said.min() < lowest


@given(st.integers(0, 1000))
def test_rewarded_sums_are_arrival_times_spike_times_worth(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(5, 40, 7)
    fired = (random.random((7, 6, lengths.max())) < 0.4) & (
        np.arange(lengths.max()) < lengths[:, None, None]
    )
    trains = (fired << np.arange(7)[:, None, None]).sum(axis=0).astype(np.uint16)
    worth = random.normal(size=(7, 16, 6)).astype(np.float32)
    ends = (random.integers(6, size=12), np.arange(12) // 2, random.integers(1, 45, 12))
    expected = [
        sum(
            worth[s, t * 16 // n, b]
            for s, n in enumerate(lengths)
            for t in range(d, n)
            if fired[s, a, t - d] and fired[s, b, t]
        )
        for a, b, d in zip(*ends, strict=True)
    ]
    assert_allclose(rewarded_sums(trains, lengths, worth, *ends), expected, atol=1e-4)


def test_labels_guide_the_cube_only_if_asked_and_for_clear_independent_classes():
    values, labels = waves(count=36, labels=tuple("abc"))
    noise = np.random.default_rng(0).normal(size=values.shape)
    rewarding = SETTINGS.changed({"learning.rule": "auto"})
    assert not trained(make_dataset(values, labels)).cube.rewarded
    assert trained(make_dataset(values, labels), rewarding).cube.rewarded
    for dataset in (
        make_dataset(noise, labels),
        make_dataset(values, labels, groups=np.arange(36) // 6),
        wave_dataset(),
    ):
        shuffled = replace(dataset, targets=np.roll(dataset.targets, 1))
        assert_array_equal(*(trained(each, rewarding).cube.weight for each in (dataset, shuffled)))
        assert not trained(dataset).cube.rewarded
