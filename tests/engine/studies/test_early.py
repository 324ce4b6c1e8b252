from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui import evaluate
from neucube_gui.common.progress import SILENT
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.evaluation.baselines import MEAN
from neucube_gui.engine.importing.examples import simulated_traps
from neucube_gui.engine.snn.settings import Preset
from neucube_gui.engine.studies.early_prediction import _at_each_cut, study_earliness
from support.raw_files import imported, saved, wandering_cases
from support.samples import small, waves


def test_the_earliest_point_is_where_the_classes_begin_to_differ():
    values, labels = waves(count=60)
    values[:, :22] = waves(count=60, labels=("same",), seed=1)[0][:, :22]
    early = study_earliness(make_dataset(values, labels, sampling_rate=0.5), small("recommended"))
    assert_allclose(early.leads, np.arange(72, -1, -8))
    assert early.scores[:5].max() < 0.72
    assert early.seen[early.earliest(0.9)] in (24, 28)
    assert " s ahead" in early.words(0.9) and "does not reach" in early.words(1.1)
    assert (early.intervals[:, 0] <= early.scores).all() and (
        early.scores <= early.intervals[:, 1]
    ).all()


@pytest.mark.parametrize("preset", get_args(Preset))
def test_nothing_after_a_cut_affects_its_prediction(preset):
    values, labels = waves()
    altered, fold = values.copy(), (np.arange(18), np.arange(18, 24))
    altered[18:, 20:] *= -50
    first, second = (
        [
            said.outputs
            for said in _at_each_cut(
                make_dataset(v, labels), fold, small(preset), [10, 20, 30], SILENT
            )
        ]
        for v in (values, altered)
    )
    assert_array_equal(first[:2], second[:2])
    assert not np.array_equal(first[2], second[2])


def test_chance_for_a_value_is_that_of_the_scores():
    data, settings = simulated_traps()[np.arange(0, 900, 6)], small("recommended")
    [mean] = [each for each in evaluate(data, settings).baselines if each.name == MEAN]
    assert study_earliness(data, settings).chance == pytest.approx(mean.scores["rmse"])


def test_an_earlier_forecast_scores_as_one_imported_with_that_horizon(tmp_path):
    path, settings = saved(wandering_cases(), tmp_path / "t.csv"), small("recommended")
    early = study_earliness(imported(path), settings)
    for horizon in (1, 3, 5):
        own = evaluate(imported(path, windows__horizon=horizon), settings).model.scores["rmse"]
        assert early.scores[early.leads == horizon] == pytest.approx([own], rel=0.05)


def test_an_earlier_forecast_knows_nothing_of_the_weeks_since(tmp_path):
    table, fold = wandering_cases(), (np.arange(199), np.array([200]))
    altered = table.assign(cases=table.cases + 50 * (table.index > 207))
    first, second = (
        _at_each_cut(
            imported(saved(each, tmp_path / "t.csv")), fold, small("recommended"), [8, 9], SILENT
        )
        for each in (table, altered)
    )
    assert first[0].outputs == second[0].outputs and first[1].outputs != second[1].outputs


def test_a_short_series_is_forecast_only_as_far_ahead_as_it_can_teach(tmp_path):
    dataset = imported(saved(wandering_cases(90), tmp_path / "t.csv"), windows__length=28)
    early = study_earliness(dataset, small("recommended"))
    assert 1 < early.leads[0] < 10 and np.isfinite(early.scores).all()


def test_a_level_that_is_reached_and_lost_again_is_not_called_unreached():
    early = study_earliness(make_dataset(*waves()), small("recommended"))
    fading = replace(early, scores=np.linspace(0.9, 0.7, len(early.seen)))
    assert "reaches 80.0% at some points, but does not stay" in fading.words(0.8)


def test_early_risks_follow_the_real_prevalence():
    values, labels = waves()
    dataset = make_dataset(np.random.default_rng(0).normal(size=values.shape), labels)
    early = study_earliness(dataset, small("recommended").changed({"readout.prevalence": 0.02}))
    assert early.outputs[..., early.positive].mean() == pytest.approx(0.02, abs=0.01)
    assert "2.00% are" in early.words(0.8)
