import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics

from neucube_gui.engine.evaluation.baselines import LARGEST_CLASS, LAST_VALUE, NO_CUBE
from neucube_gui.engine.evaluation.fit_and_score import MODEL
from neucube_gui.engine.evaluation.intervals import CROSS_VALIDATED
from neucube_gui.engine.evaluation.metrics import Scorer
from neucube_gui.engine.evaluation.verdict import UNTUNED, Contest
from neucube_gui.engine.model.prediction import Prediction


def predicted(outputs):
    return Prediction(outputs, tuple("abcd"[: outputs.shape[1]]))


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_class_scores_agree_with_scikit_learn_under_any_resample(seed, classes):
    random = np.random.default_rng(seed)
    truth, units = np.arange(60) % classes, np.arange(60) // 5
    outputs = random.integers(1, 5, (60, classes)) / 4  # with many ties
    outputs = np.rint(1024 * outputs / outputs.sum(axis=1, keepdims=True)) / 1024
    outputs[:, -1] = 1 - outputs[:, :-1].sum(axis=1)
    scorer = Scorer(truth, classes, 1, units, subjects=None)
    weights = scorer.weights(seed)[:3]
    scores, said = scorer.scores(predicted(outputs), weights), outputs.argmax(axis=1)
    for row, weight in enumerate(weights[:, units]):
        on = {"sample_weight": weight}
        areas = [metrics.roc_auc_score(truth == c, outputs[:, c], **on) for c in range(classes)]
        expected = {
            "accuracy": metrics.accuracy_score(truth, said, **on),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, said, **on),
            "auc": areas[1] if classes == 2 else np.mean(areas),
        }
        expected["brier"] = metrics.brier_score_loss(truth, outputs, **on)
        if classes == 2:
            expected["sensitivity"] = metrics.recall_score(truth, said, **on)
            expected["specificity"] = metrics.recall_score(truth, said, pos_label=0, **on)
        assert {name: scores[name].resampled[row] for name in expected} == pytest.approx(expected)
    assert (scorer.confusion(predicted(outputs)) == metrics.confusion_matrix(truth, said)).all()


def test_value_scores_agree_with_scikit_learn():
    truth, said = 1e6 + np.random.default_rng(0).normal(size=(2, 30))
    scores = Scorer(truth, 0, 0, np.arange(30), None).scores(
        Prediction(said[:, None], ()), np.ones((1, 30))
    )
    scores = {name: estimate.value for name, estimate in scores.items()}
    assert scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(truth, said))
    assert scores["mae"] == pytest.approx(metrics.mean_absolute_error(truth, said))
    assert scores["r2"] == pytest.approx(metrics.r2_score(truth, said))


def test_a_subject_is_judged_by_their_mean_risk():
    truth, risks = np.repeat([0, 0, 1, 1], 2), np.array([1, 1, 2, 6, 4, 4, 4, 9]) / 10
    scorer = Scorer(truth, 2, 1, np.arange(8) // 2, subjects=np.arange(8) // 2)
    said = predicted(np.column_stack([1 - risks, risks]))
    assert scorer.scores(said, np.ones((1, 4)))["subject_accuracy"].value == 3 / 4


@given(st.integers(0, 10**6), st.integers(4, 40), st.integers(1, 6), st.floats(0, 3))
def test_the_verdict_never_contradicts_the_intervals(seed, people, each, skill):
    random, units = np.random.default_rng(seed), np.arange(people).repeat(each)
    truth = (np.arange(people) % 3 == 0)[units] * 1
    risks = expit(
        skill * (truth - 0.5) + random.normal(size=people)[units] + random.normal(size=len(units))
    )
    scorer = Scorer(truth, 2, 1, units, None, CROSS_VALIDATED)
    said = {MODEL: np.column_stack([1 - risks, risks]), LARGEST_CLASS: np.eye(2)[0 * truth]}
    scores = {name: scorer.scores(predicted(s), scorer.weights(0)) for name, s in said.items()}
    verdict, own = Contest(scores, scorer).verdict("subjects"), scores[MODEL]
    assert all(e.interval[0] - 1e-9 <= e.value <= e.interval[1] + 1e-9 for e in own.values())
    assert ("beats chance" in verdict) == (own["balanced_accuracy"].interval[0] > 0.5)
    if "no better" in verdict:
        assert own["balanced_accuracy"].interval[1] <= 0.55 and own["auc"].interval[0] <= 0.5


def test_more_epochs_of_the_same_subjects_do_not_narrow_the_interval():
    truth, said = np.arange(20) % 2, np.arange(20) % 2 ^ (np.arange(20) < 6)
    spans = []
    for epochs in (1, 30):
        people = np.arange(20).repeat(epochs)
        scorer = Scorer(truth.repeat(epochs), 2, 1, people, people)
        scores = scorer.scores(predicted(np.eye(2)[said.repeat(epochs)]), scorer.weights(0))
        spans.append(scores["accuracy"].interval)
    assert spans[0] == pytest.approx(spans[1])


@pytest.mark.parametrize(
    ("right", "right_without", "words"),
    [
        (40, 50, "no better than chance"),
        (54, 50, "cannot yet be told from chance"),
        (90, 92, "the cube adds nothing here"),
        (80, 95, "the cube makes it worse"),
        (90, 89, "could be luck"),
        (90, 70, "the cube helps"),
    ],
)
def test_the_verdict(right, right_without, words):
    truth = np.arange(100) % 2
    scorer = Scorer(truth, 2, 1, np.arange(100), None)
    said = {
        MODEL: truth ^ (np.arange(100) >= right),
        NO_CUBE: truth ^ (np.arange(100) >= right_without),
        LARGEST_CLASS: 0 * truth,
    }
    scores = {
        name: scorer.scores(predicted(np.eye(2)[s]), scorer.weights(0)) for name, s in said.items()
    }
    assert words in Contest(scores, scorer).verdict("samples")


@pytest.mark.parametrize(
    ("right", "rival", "words"),
    [
        (80, UNTUNED, "does worse than with the untuned"),
        (54, LAST_VALUE, "not beaten chance (50.0%), and does worse than repeating the last"),
    ],
)
def test_a_model_that_loses_to_a_rival_is_called_worse(right, rival, words):
    truth = np.arange(100) % 2
    scorer = Scorer(truth, 2, 1, np.arange(100), None)
    said = {MODEL: truth ^ (np.arange(100) >= right), rival: truth, LARGEST_CLASS: 0 * truth}
    scores = {
        name: scorer.scores(predicted(np.eye(2)[s]), scorer.weights(0)) for name, s in said.items()
    }
    assert words in Contest(scores, scorer).verdict("samples")


def test_a_perfect_score_from_few_people_is_still_uncertain():
    truth = np.arange(120) // 60
    scorer = Scorer(truth, 2, 1, np.arange(120) // 10, np.arange(120) // 10)
    scores = scorer.scores(predicted(np.eye(2)[truth]), scorer.weights(0))
    assert scores["accuracy"].interval == pytest.approx((0.757, 1), abs=0.001)
    assert scores["sensitivity"].interval[0] == pytest.approx(0.61, abs=0.001)
