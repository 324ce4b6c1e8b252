from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from scipy.signal import lfilter

from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.dataset import Timeline
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.cross_validation import evaluate
from neucube_gui.engine.evaluation.fit_and_score import Comparison, run_fold
from neucube_gui.engine.model import stages
from neucube_gui.engine.snn.settings import Preset
from neucube_gui.engine.storage.model_file import save_model
from neucube_gui.engine.studies.permutation import permutation_test
from support.samples import small, waves


@pytest.fixture(params=get_args(Preset))
def settings(request):
    return small(request.param)


@pytest.mark.parametrize("labels", [("a", "b"), ("a", "b", "c"), (1.5, 2.5)])
def test_altering_a_test_sample_or_label_changes_nothing_that_was_fitted(
    settings, labels, monkeypatch, tmp_path
):
    values, targets = waves(labels=labels)
    other_values, other_targets = values.copy(), targets.copy()
    other_values[-1], other_targets[-4:] = 1e4 * values[-1] + 9, targets[-4:][::-1]
    fitted, train_readout = [], stages.train_readout

    def spy(*arguments):
        model = train_readout(*arguments)
        save_model(model, tmp_path / "model")
        with np.load(tmp_path / "model") as stored:
            fitted.append({name: stored[name].tobytes() for name in stored})
        return model

    monkeypatch.setattr(stages, "train_readout", spy)
    fold = (np.arange(18), np.arange(18, 24))
    first, second = (
        run_fold(make_dataset(*data), fold, settings, Comparison.ALL, SILENT)
        for data in ((values, targets), (other_values, other_targets))
    )
    half = len(fitted) // 2
    assert half >= 3 and fitted[:half] == fitted[half:]
    for method, said in first.items():
        for part in ("outputs", "bars"):
            ours, theirs = (getattr(each, part)[:-1] for each in (said, second[method]))
            np.testing.assert_allclose(ours, theirs, atol=1e-12, err_msg=method)


def test_labels_shuffled_between_subjects_score_at_chance(settings):
    """Each subject is easy to recognise, so a split that ignores subjects is flattered."""
    random, subject = np.random.default_rng(0), np.repeat(np.arange(30), 5)
    values = random.normal(size=(30, 40, 3))[subject] + random.normal(0, 0.05, (150, 40, 3))
    honest = []
    for _ in range(4):
        labels = random.permutation(np.arange(30) % 2)[subject]
        result = evaluate(make_dataset(values, labels, groups=subject), settings, Comparison.NONE)
        honest.append(result.model.scores["accuracy"])
    leaky = evaluate(make_dataset(values, labels), settings, Comparison.NONE)
    assert 0.33 < np.mean(honest) < 0.62
    assert leaky.model.scores["accuracy"] > 0.9


def test_every_baseline_learns_an_easy_problem(settings):
    values, labels = waves(count=40)
    values[labels == "fast", :, 0] += np.linspace(0, 8, 40)
    result = evaluate(make_dataset(values, labels), settings, Comparison.ALL)
    scores = {baseline.name: baseline.scores["accuracy"] for baseline in result.baselines}
    assert scores.pop("largest class") == 0.5
    assert len(scores) >= 10 and min(scores.values()) > 0.75, scores


def test_the_calendar_exposes_a_seasonal_target(settings):
    day = np.arange(0, 4 * 365, 10)
    dates = np.datetime64("2001-01-01") + day
    values = np.random.default_rng(0).normal(size=(len(day), 8, 2))
    dataset = make_dataset(values, np.where(day % 365 < 180, "early", "late"))
    result = evaluate(
        replace(dataset, timeline=Timeline(day - 7, day, day + 1, "forecast", dates)), settings
    )
    scores = {baseline.name: baseline.scores["accuracy"] for baseline in result.baselines}
    assert scores["calendar"] > 0.8 and scores["last value"] > 0.9
    assert "not beaten chance (50.0%), and does worse than repeating the last" in result.verdict


def test_a_class_with_one_sample_is_reported(settings):
    values, labels = waves()
    labels[0] = "odd"
    result = evaluate(make_dataset(values, labels), settings)
    assert "no training sample of odd" in result.notes[0]
    assert_array_equal(result.confusion.sum(axis=1), [12, 1, 11])


def test_the_validation_length_shortens_only_the_test_samples(settings):
    (values, labels), other = waves(count=40), waves(count=40, labels=("same",), seed=1)[0]
    values[:, :20] = other[:, :20]
    late = make_dataset(values, labels)
    whole = evaluate(late, settings, Comparison.NONE)
    early = evaluate(late, settings.changed({"validation.length": 0.5}), Comparison.NONE)
    assert early.model.scores["accuracy"] < 0.7 < whole.model.scores["accuracy"]


@pytest.mark.parametrize(("memory", "most"), [(1.0, 1.15), (0.2, 0.9)])
def test_forecasts_match_the_last_value_on_a_random_walk_and_beat_it_otherwise(memory, most):
    ratios = []
    for seed in range(4):
        series = lfilter(
            [1], [1, -memory], np.random.default_rng(seed).normal(size=(100, 2)), axis=0
        )
        windows = sliding_window_view(series, 10, axis=0).transpose(0, 2, 1)[:-1]
        result = evaluate(make_dataset(windows, series[10:, 0]), small("recommended"))
        last = next(each for each in result.baselines if each.name == "last value")
        ratios.append(result.model.scores["rmse"] / last.scores["rmse"])
    assert np.mean(ratios) < most, ratios


def test_a_rare_class_is_not_overlooked():
    random = np.random.default_rng(0)
    labels = np.where(np.arange(300) % 10, "common", "rare")
    values = random.normal(size=(300, 20, 2)) + 0.3 * (labels == "rare")[:, None, None]
    scores = evaluate(
        make_dataset(values, labels), small("recommended"), Comparison.NONE
    ).model.scores
    assert min(scores["sensitivity"], scores["specificity"]) > 0.6


def test_the_permutation_test_tells_signal_from_noise(settings):
    values, labels = waves()
    assert permutation_test(make_dataset(values, labels), settings, 39).p_value == 1 / 40
    noise = [np.random.default_rng(seed).normal(size=values.shape) for seed in range(5)]
    chances = [permutation_test(make_dataset(v, labels), settings, 39).p_value for v in noise]
    assert 0.15 < np.mean(chances) < 0.85
