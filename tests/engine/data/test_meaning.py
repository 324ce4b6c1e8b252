"""A data set says what it is, and later stages need not guess."""

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.dataset import Forecast
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.data.time_axis import TimeAxis
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.evaluation.fit_and_score import Comparison
from neucube_gui.engine.model.pipeline import fit_model
from support.raw_files import imported, saved, weather, write_edf
from support.samples import small, waves


def walk(seed, length=300):
    return 5 + np.random.default_rng(seed).normal(size=length).cumsum()


def against_the_last_value(dataset):
    result = evaluate(dataset, small("recommended"), Comparison.NONE)
    last = dataset.values[result.tested, -1, 0]
    return result.model.scores["rmse"] / np.sqrt(np.mean((last - result.truth) ** 2))


@pytest.mark.parametrize("window", [2, 4, 5, 30])
@pytest.mark.parametrize("stride", [1, 4, 9])
def test_a_random_walk_is_forecast_as_well_at_any_window_and_stride(tmp_path, window, stride):
    table = pd.DataFrame({"day": range(300), "level": walk([window, stride])})
    cut = {"windows__length": window, "windows__stride": stride}
    dataset = imported(saved(table, tmp_path / "t.csv"), roles={"level": "target"}, **cut)
    assert dataset.forecast == Forecast(horizon=1, variable=0)
    assert against_the_last_value(dataset) < 1.1
    assert against_the_last_value(make_dataset(dataset.values, dataset.targets)) < 1.1


def test_a_series_that_was_positive_in_training_may_be_forecast_below_zero():
    windows = sliding_window_view(100 + walk(0), 6)
    model = fit_model(make_dataset(windows[:, :5], windows[:, 5]), small("recommended"))
    said = model.predict_all(make_dataset(windows[:, :5] - 200)).answers
    assert abs(said - (windows[:, 5] - 200)).mean() < 1.5


def test_independent_values_are_no_forecast():
    for seed in range(20):
        values = np.random.default_rng(seed).normal(size=(30, 3, 4))
        dataset = make_dataset(values, values.mean(axis=(1, 2)))
        assert (dataset.design, dataset.forecast) == ("samples", None)


def test_the_importer_states_the_forecast_and_its_unit(tmp_path):
    dataset = imported(saved(weather(), tmp_path / "t.csv"), windows__horizon=3)
    assert (dataset.design, dataset.time_axis) == ("forecast", TimeAxis(1, "days"))
    assert dataset.forecast == Forecast(3, dataset.variables.index("cases"))
    assert dataset[np.arange(5)].forecast == dataset.forecast


def test_epochs_count_time_from_their_event(tmp_path):
    notes = [(second, None, "ab"[second % 2]) for second in range(1, 9)]
    dataset = imported(write_edf(tmp_path / "a.edf", notes=notes), signals__offset=-0.2)
    assert dataset.time_axis.at(np.array([0, 20])) == pytest.approx([-0.2, 0])


def test_the_positive_class_can_be_chosen():
    values, labels = waves()
    chosen = make_dataset(values, labels, positive_class="fast")
    result = evaluate(chosen, small("m1"), Comparison.NONE)
    assert result.classes[result.positive] == "fast" != make_dataset(values, labels).positive_class
    with pytest.raises(InputError, match="“ill” was asked for"):
        make_dataset(values, labels, positive_class="ill")


def test_copies_join_subjects_without_renaming_them():
    values, labels = waves()
    values[23] = values[1]
    dataset = make_dataset(values, labels, groups=np.arange(24) // 4)
    assert (dataset.group_count, dataset.cluster_count) == (6, 5)
    units, name = dataset.independent_units()
    assert name == "subjects" and units[0] == units[22]


def test_a_noisy_level_is_no_forecast():
    random = np.random.default_rng(0)
    scores = random.uniform(18, 30, 60)
    values = scores[:, None, None] + random.normal(0, 1.5, (60, 20, 1))
    assert make_dataset(values, scores).forecast is None
