import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from neucube_gui import NeuCubeClassifier, NeuCubeRegressor
from support.samples import waves

SMALL = {"cube.grid": (5, 5, 5)}


@pytest.mark.parametrize("labels", [("b", "a"), (10, 2), (True, False), ("10", "2"), (2.0, -1.0)])
def test_labels_come_back_as_they_were_given(labels):
    values, targets = waves(labels=labels)
    model = NeuCubeClassifier(settings=SMALL).fit(values, targets)
    said = model.predict(values)
    assert said.dtype == targets.dtype
    assert_array_equal(said, targets)
    assert_array_equal(model.classes_[model.predict_proba(values).argmax(axis=1)], targets)


def test_scikit_learns_tools():
    values, targets = waves()
    model = NeuCubeClassifier(preset="m1", settings=SMALL, random_state=3, channels=list("abc"))
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, values, targets, cv=3, scoring="roc_auc").mean() > 0.9
    deaf = SMALL | {"encoding.spike_threshold": 100}
    search = GridSearchCV(model, {"settings": [deaf, SMALL]}, cv=3).fit(values, targets)
    assert search.best_params_ == {"settings": SMALL}


def test_the_regressor_takes_whole_numbers_as_values():
    values, targets = waves(labels=(0, 10))
    assert cross_val_score(NeuCubeRegressor(settings=SMALL), values, targets, cv=3).mean() > 0.8


def test_the_callers_arrays_are_left_alone():
    values, targets = waves()
    values[0, 3] = np.nan
    before = values.copy()
    NeuCubeClassifier(settings=SMALL).fit(values, targets).predict(values)
    assert_array_equal(values, before)
    assert values.flags.writeable


def test_mistakes_are_named():
    values, targets = waves()
    with pytest.raises(NotFittedError):
        NeuCubeClassifier().predict(values)
    with pytest.raises(ValueError, match="24 samples but 23 targets"):
        NeuCubeClassifier().fit(values, targets[1:])
    with pytest.raises(ValueError, match=r"no setting called cube\.radios"):
        NeuCubeClassifier(settings={"cube": {"radios": 2}}).fit(values, targets)


def test_no_qt_is_imported():
    script = (
        "import sys; from neucube_gui import NeuCubeClassifier; print('PySide6' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_partial_fit_adds_a_class():
    values, targets = waves(count=36, labels=(5, 1, 3))
    model = NeuCubeClassifier(settings=SMALL).partial_fit(values[targets > 1], targets[targets > 1])
    model.partial_fit(values[targets == 1], targets[targets == 1])
    assert_array_equal(model.classes_, [1, 3, 5])
    assert_array_equal(model.predict(values), targets)
    assert_array_equal(model.classes_[model.predict_proba(values).argmax(axis=1)], targets)


TIME_MAY_DIFFER = "The second axis is time, and new samples may be longer or shorter."


@pytest.mark.parametrize("kind", [NeuCubeClassifier, NeuCubeRegressor])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_rules(kind):
    ruled_out = ("n_features_in_after_fitting", "estimators_partial_fit_n_features")
    reasons = {f"check_{name}": TIME_MAY_DIFFER for name in (*ruled_out, "classifiers_train")}
    check_estimator(kind(settings={"cube.grid": (4, 4, 4)}), expected_failed_checks=reasons)


def test_partial_fit_takes_classes():
    values, targets = waves(count=30, labels=("a", "b", "c"))
    model, first = NeuCubeClassifier(settings=SMALL), targets != "c"
    model.partial_fit(values[first], targets[first], classes=["a", "b", "c"])
    with pytest.raises(ValueError, match="y has c"):
        model.partial_fit(values, targets, classes=["a", "b"])
    assert_array_equal(model.partial_fit(values[~first], targets[~first]).predict(values), targets)


def test_an_array_that_looks_transposed_is_pointed_out():
    values, targets = waves(steps=64)
    with pytest.warns(UserWarning, match="3 time points of 64 variables"):
        NeuCubeClassifier(settings=SMALL).fit(values.transpose(0, 2, 1), targets)
