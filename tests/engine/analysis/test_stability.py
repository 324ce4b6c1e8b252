from typing import get_args

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from neucube_gui.engine.analysis.importance import find_importance
from neucube_gui.engine.analysis.stability import (
    TIMES,
    VARIABLES,
    StabilityResult,
    repeat_importance,
)
from neucube_gui.engine.data.dataset import Forecast, Timeline
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.snn.settings import Preset
from support.raw_files import imported, saved, wandering_cases
from support.samples import small

pytestmark = pytest.mark.slow


def planted():
    """The classes differ only in the third variable, at time points 25 to 29."""
    random, labels = np.random.default_rng(0), np.arange(80) % 2
    values = random.normal(size=(80, 40, 5))
    values[labels == 1, 25:30, 2] += 5 * np.array([1, -1, 1, -1, 1])
    return make_dataset(values, labels)


@pytest.mark.parametrize("preset", get_args(Preset))
def test_importance_names_the_planted_variable_and_time(preset):
    found = find_importance(planted(), small(preset, cube__grid=(7, 7, 7)))
    assert found.variables.argmax() == 2
    assert found.edges[found.windows.argmax()] == 25


def test_a_real_finding_is_stable_over_seeds():
    findings = {each.key: each for each in repeat_importance(planted(), small("recommended"))}
    assert findings[VARIABLES].verdict == "Stable"
    assert findings[VARIABLES].leader == ("feature 3", 3)


def test_what_the_wiring_alone_explains_is_called_out():
    values = np.array([[1, 2, 5.0], [1, 2.2, 5]])
    assert (
        "before learning" in StabilityResult("", "", "", tuple("abc"), values, 2 * values).verdict
    )


def test_a_forecasts_times_are_counted_back_from_its_target():
    series = np.random.default_rng(0).normal(size=(130, 2))
    windows = sliding_window_view(series, 8, axis=0).transpose(0, 2, 1)[:120]
    end = np.arange(120) + 7
    dataset = make_dataset(
        windows,
        0.5 + series[5:125, 0],
        timeline=Timeline(end - 7, end, end + 3, "forecast"),
        forecast=Forecast(3),
    )
    findings = {
        each.key: each for each in repeat_importance(dataset, small("recommended"), seeds=2)
    }
    assert findings[TIMES].leader[0] == "5 points before"


def test_a_forecast_that_follows_the_last_value_relies_on_that(tmp_path):
    dataset = imported(saved(wandering_cases(), tmp_path / "t.csv"))
    found = find_importance(dataset, small("recommended"))
    assert found.variables[1] > 0.5 and abs(found.variables[0]) < 0.02
    assert found.windows[-1] > 0.5 and abs(found.windows[:-1]).max() < 0.05
