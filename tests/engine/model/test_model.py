"""Promises that every preset keeps."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui.common.errors import InputError
from neucube_gui.common.progress import Cancelled, Progress
from neucube_gui.common.settings import declared_settings
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.snn.settings import Preset, Settings
from support.samples import small, wave_dataset, waves


@pytest.fixture(params=get_args(Preset))
def settings(request):
    return small(request.param)


def outputs(train, test, settings):
    return fit_model(train, settings).predict(test).outputs


def test_it_learns_and_labels_keep_their_names(settings):
    test = wave_dataset(seed=1)
    prediction = fit_model(wave_dataset(), settings).predict(test)
    assert (prediction.answers == test.targets).mean() > 0.9
    assert_allclose(prediction.outputs.sum(axis=1), 1)


def test_it_estimates_values(settings):
    (values, kind), (others, truth) = (waves(seed=s, labels=(1.5, 20.5)) for s in (0, 1))
    said = fit_model(make_dataset(values, kind), settings).predict(make_dataset(others)).answers
    assert np.sqrt(np.mean((said - truth) ** 2)) < truth.std() / 2


def test_a_prediction_does_not_depend_on_its_companions(settings):
    model, values = fit_model(wave_dataset(), settings), waves(count=40, seed=1)[0]
    values[::3, 25:] = np.nan
    together = model.predict(make_dataset(values)).outputs
    for sample in (0, 1, 17, 39):
        alone = model.predict(make_dataset(values[[sample]])).outputs
        assert_array_equal(alone[0], together[sample])


def test_one_seed_fixes_a_run_on_any_number_of_threads(settings, monkeypatch):
    train, test = wave_dataset(count=40), wave_dataset(seed=1)
    first = fit_model(train, settings)
    monkeypatch.setenv("NEUCUBE_THREADS", "1")
    assert_array_equal(outputs(train, test, settings), first.predict(test).outputs)
    other = fit_model(train, settings.changed({"seed": 1}))
    assert not np.array_equal(other.cube.weight, first.cube.weight)


def test_units_and_offsets_do_not_matter(settings):
    (values, labels), others = waves(), waves(seed=1)[0]
    scale, offset = np.array([1e-6, 1, 3e4]), np.array([0, 273.15, -5e5])
    plain = outputs(make_dataset(values, labels), make_dataset(others), settings)
    scaled = [make_dataset(v * scale + offset, y) for v, y in ((values, labels), (others, None))]
    assert_allclose(outputs(*scaled, settings), plain, atol=1e-6)


def awkward(values, kind):
    random, values = np.random.default_rng(0), values.copy()
    if kind == "unequal":
        values[np.arange(40) >= random.integers(28, 41, (len(values), 1))] = np.nan
    elif kind == "gaps":
        values[random.random(values.shape) < 0.1] = np.nan
    elif kind in ("constant", "empty"):
        values[:, :, 0] = 7 if kind == "constant" else np.nan
    return values[:, :, :1] if kind == "one variable" else values


@pytest.mark.parametrize("kind", ["unequal", "gaps", "constant", "empty", "one variable"])
def test_awkward_data(settings, kind):
    train, test = (make_dataset(awkward(v, kind), y) for v, y in (waves(), waves(seed=1)))
    assert (fit_model(train, settings).predict(test).answers == test.targets).mean() > 0.8


@pytest.mark.parametrize("shape", [(3, 1, 1), (3, 2, 5), (4, 3, 1)])
def test_the_smallest_data(settings, shape):
    for values in (np.random.default_rng(0).random(shape), np.zeros(shape)):
        for targets in (["a", "b", "a", "b"], [0.5, 1.5, 2.5, 3.5]):
            dataset = make_dataset(values, targets[: shape[0]])
            assert np.isfinite(outputs(dataset, dataset, settings)).all()


@pytest.mark.parametrize("method", dict(declared_settings(Settings))["encoding.method"].choices)
def test_nothing_after_the_cut_is_seen(settings, method):
    model = fit_model(wave_dataset(), settings.changed({"encoding.method": method}))
    values = waves(seed=1)[0]
    altered = values.copy()
    altered[:, 20:] = 1000
    altered[::2, 30:] = np.nan
    early = [model.predict(make_dataset(v), length=0.5).outputs for v in (values, altered)]
    assert_array_equal(*early)


def test_variables_are_matched_by_name(settings):
    values, labels = waves()
    train = make_dataset(values, labels, variables=["Rain", "Wind", "Air temp"])
    model = fit_model(train, settings)
    moved = make_dataset(values[:, :, [2, 0, 0, 1]], variables=["air  TEMP", "x", "rain", "wind"])
    assert_array_equal(model.predict(moved).outputs, model.predict(train).outputs)
    with pytest.raises(InputError, match="needs Wind"):
        model.predict(make_dataset(values, variables=["Rain", "Sun", "Air temp"]))
    with pytest.raises(InputError, match="expects 3 variables"):
        model.predict(make_dataset(values[:, :, :2]))


def test_another_sampling_rate_is_refused(settings):
    dataset = replace(wave_dataset(), sampling_rate=100)
    with pytest.raises(InputError, match="Resample them to 100 Hz"):
        fit_model(dataset, settings).predict(replace(dataset, sampling_rate=250))


def test_progress_adds_up_and_can_stop_the_work_anywhere(settings):
    gains = []
    fit_model(wave_dataset(), settings, Progress(lambda gain, _: gains.append(gain)))
    assert sum(gains) == pytest.approx(1)
    for calls in {0, len(gains) // 2, len(gains) - 1}:
        remaining = iter(range(calls))

        def stop(gain, label, remaining=remaining):
            if next(remaining, None) is None:
                raise Cancelled

        with pytest.raises(Cancelled):
            fit_model(wave_dataset(), settings, Progress(stop))


def test_a_job_that_cannot_fit_is_refused_before_any_work(settings):
    def no_work(gain, label):
        raise AssertionError("work began")

    huge = settings.changed({"cube.grid": (100, 100, 100)})
    with pytest.raises(InputError, match=r"GB of memory.*Most samples"):
        fit_model(wave_dataset(count=60_000, steps=2), huge, Progress(no_work))
