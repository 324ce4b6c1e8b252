from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.dataset import Timeline
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.cross_validation import plan_validation
from neucube_gui.engine.snn.settings import Settings
from support.samples import wave_dataset, waves

SCHEMES = st.sampled_from(["folds", "ratio", "leave_one_out"])
SEEDS = st.integers(0, 10**6)


def split_of(dataset, scheme="folds", **validation):
    return plan_validation(
        dataset, Settings.of(None, {"validation": validation | {"scheme": scheme}})
    ).split


def windows(seed, count=40, width=12, horizon=1):
    series = np.random.default_rng(seed).normal(size=(count + width + horizon, 2)).cumsum(axis=0)
    values = sliding_window_view(series, width, axis=0).transpose(0, 2, 1)[:count]
    return values, series[width - 1 + horizon :, 1][:count]


@given(st.integers(8, 50), st.integers(2, 9), SCHEMES)
def test_no_sample_is_on_both_sides_or_tested_twice(count, folds, scheme):
    split = split_of(wave_dataset(count=count), scheme, folds=folds)
    assert all(not set(train) & set(test) for train, test in split.folds)
    assert len(set(split.tested)) == len(split.tested)
    assert scheme == "ratio" or len(split.tested) == count


def test_classes_are_shared_out_evenly():
    dataset = wave_dataset(count=30, labels=tuple("abc"))
    for _, test in split_of(dataset).folds:
        assert sorted(dataset.targets[test]) == list("aabbcc")
    [(train, _)] = split_of(dataset, "ratio", ratio=0.75).folds
    assert sorted(dataset.targets[train]) == sorted("abc" * 7)


@given(SEEDS, st.integers(4, 12), SCHEMES)
def test_a_subject_stays_on_one_side(seed, people, scheme):
    groups = np.random.default_rng(seed).permutation(np.arange(48) % people)
    split = split_of(make_dataset(*waves(count=48), groups=groups), scheme)
    assert "by subject" in split.description
    assert all(not set(groups[train]) & set(groups[test]) for train, test in split.folds)


@given(SEEDS, st.integers(1, 5), SCHEMES)
def test_overlapping_windows_go_forward_in_time_in_any_file_order(seed, horizon, scheme):
    values, targets = windows(seed, horizon=horizon)
    when = np.random.default_rng(seed).permutation(len(values))
    split = split_of(make_dataset(values[when], 100 * targets[when] + 3), scheme)
    assert "forward in time" in split.description
    for train, test in split.folds:
        assert when[train].max() + horizon == when[test].min()


def test_the_last_value_is_found_in_the_targets_unit():
    values, targets = windows(0, horizon=3)
    timeline = plan_validation(
        make_dataset(values, 100 * targets + 3), Settings.of()
    ).dataset.timeline
    assert_allclose(timeline.last_known, 100 * values[:, -1, 1] + 3)


def test_one_calendar_cut_serves_all_sites():
    end = np.concatenate([np.arange(20), np.arange(10, 30)])
    dataset = make_dataset(*waves(count=40), groups=np.repeat(["north", "south"], 20))
    split = split_of(replace(dataset, timeline=Timeline(end - 5, end, end + 4, "forecast")))
    assert all(end[train].max() + 4 <= end[test].min() for train, test in split.folds)


def test_one_recording_is_split_in_blocks_that_share_no_time_point():
    values, _ = windows(0, count=200)
    labels = np.where(np.arange(200) // 10 % 2, "open", "closed")
    split = split_of(make_dataset(values, labels, groups=["me"] * 200))
    assert "within-subject" in split.description
    for train, test in split.folds:
        assert_array_equal(np.diff(test), 1)
        assert abs(train[:, None] - test).min() == 12


def test_copies_of_a_sample_stay_together():
    values, labels = waves()
    split = split_of(make_dataset(np.tile(values, (2, 1, 1)), np.tile(labels, 2)))
    assert all(not set(train % 24) & set(test % 24) for train, test in split.folds)


def test_samples_that_merely_start_alike_are_independent():
    values, labels = waves()
    values[:, :10] = 0
    assert "stratified" in split_of(make_dataset(values, labels)).description


def test_too_little_data_is_explained():
    with pytest.raises(InputError, match="only one sample"):
        split_of(wave_dataset(count=3, labels=tuple("abc")))
    with pytest.raises(InputError, match="same target"):
        split_of(wave_dataset(labels=("a",)))
