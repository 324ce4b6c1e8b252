import numpy as np
import pytest

from neucube_gui import evaluate, make_dataset, permutation_test
from neucube_gui.common.errors import InputError
from neucube_gui.engine.evaluation.cross_validation import plan_validation
from support import no_signal
from support.samples import small

SETTINGS = small("recommended")


@pytest.mark.parametrize("scheme", ["folds", "ratio", "leave_one_out"])
@pytest.mark.parametrize("kind", ["values", "classes"])
def test_neither_a_date_nor_a_site_is_on_both_sides(tmp_path, kind, scheme):
    dataset = no_signal.shared_weather(kind, np.random.default_rng(0), tmp_path)
    split = plan_validation(dataset, SETTINGS.changed({"validation.scheme": scheme})).split
    days = dataset.timeline.start[:, None] + np.arange(dataset.values.shape[1])
    for train, test in split.folds:
        assert not np.isin(days[train], days[test]).any()
        assert not np.isin(dataset.groups[train], dataset.groups[test]).any()
    assert scheme == "ratio" or split.tested.tolist() == list(range(len(dataset)))


@pytest.mark.parametrize("scheme", ["folds", "ratio", "leave_one_out"])
@pytest.mark.parametrize("runs", [4, 6, 20])
def test_a_run_of_one_class_is_never_split(runs, scheme):
    dataset = no_signal.drift(runs, np.random.default_rng(0))
    split = plan_validation(dataset, SETTINGS.changed({"validation.scheme": scheme})).split
    run = np.arange(120) // (120 // runs)
    assert len(np.unique(split.units)) == runs and split.unit_name == "runs"
    for train, test in split.folds:
        assert not np.isin(run[train], run[test]).any() and len(set(dataset.targets[train])) == 2


def test_one_run_of_each_class_allows_no_claim():
    dataset = no_signal.drift(2, np.random.default_rng(0))
    result = evaluate(dataset, SETTINGS)
    assert result.verdict.startswith("No claim") and not any(result.model.intervals.values())
    with pytest.raises(InputError, match="drift"):
        permutation_test(dataset, SETTINGS, 3)


def test_a_real_effect_in_many_runs_is_still_found():
    dataset = no_signal.drift(20, np.random.default_rng(0))
    rhythm = 3 * np.sin(np.arange(32) * 2)[:, None] * (dataset.targets == "task")[:, None, None]
    planted = make_dataset(dataset.values + rhythm, dataset.targets, groups=np.zeros(120))
    assert "beats chance" in evaluate(planted, SETTINGS).verdict


@pytest.mark.parametrize("seed", range(5))
def test_pieces_of_one_series_are_recognised_and_strangers_are_not(seed):
    random = np.random.default_rng(seed)
    values, labels = no_signal.drifting(random, 120), np.arange(120) // 20 % 2
    assert make_dataset(values, labels).design == "recording"
    assert make_dataset(random.permutation(values), labels).design == "samples"
    sorted_by_class = random.permutation(values) + 5 * labels[:, None, None]
    assert make_dataset(sorted_by_class, labels).design == "samples"


@pytest.mark.slow
@pytest.mark.parametrize("people", [6, 10])
def test_few_subjects_without_signal_seldom_beat_chance(people):
    studies = [no_signal.subjects(people, np.random.default_rng(seed)) for seed in range(30)]
    spans = [evaluate(each, SETTINGS, 0).model.intervals["balanced_accuracy"] for each in studies]
    assert sum(low <= 0.5 <= high for low, high in spans) >= 27
