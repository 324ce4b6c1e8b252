import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui import NeuCubeClassifier, evaluate, load_model, make_dataset
from neucube_gui.cli import main
from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.make_dataset import with_positive_class
from neucube_gui.engine.evaluation.risks import HeldOutRisks
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.stages import partial_fit
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.storage.model_file import save_model
from neucube_gui.engine.workflow.workflow import Workflow
from support.no_signal import slow
from support.rare_outcome import rare
from support.samples import small

SETTINGS = small("recommended")


@pytest.mark.parametrize("method", ["linear", "desnn", "desnnm"])
@pytest.mark.parametrize(("count", "effect"), [(600, 0), (600, 1.5), (1500, 1.5)])
def test_the_mean_risk_is_the_rate_in_training(method, count, effect):
    train, new = rare(0, count, effect)[0], rare(1, 600, effect)[0]
    model = fit_model(train, SETTINGS.changed({"readout.method": method}))
    risks = model.predict_all(new).outputs[:, 0]
    assert risks.mean() == pytest.approx((train.targets == "died").mean(), rel=0.25)
    assert effect or np.quantile(risks, 0.95) < 0.15


def test_risks_follow_the_planted_ones_and_a_rare_class_is_still_found():
    (train, _), (new, planted) = rare(0, 1500), rare(1, 1500)
    model = fit_model(train, SETTINGS)
    said = model.predict(new)
    high = planted > 0.15
    assert said.outputs[high, 0].mean() == pytest.approx(planted[high].mean(), rel=0.35)
    assert model.threshold < 0.2 and (said.answers[new.targets == "died"] == "died").mean() > 0.6
    assert_array_equal(said.answers == "died", said.outputs[:, 0] >= model.threshold)


def test_a_moved_threshold_is_stored_and_changes_no_risk(tmp_path):
    model, new = fit_model(rare(0)[0], SETTINGS), rare(1)[0]
    save_model(model.with_threshold(0.2), tmp_path / "m")
    said = load_model(tmp_path / "m").predict(new)
    assert_array_equal(said.outputs, model.predict(new).outputs)
    assert_array_equal(said.answers == "died", said.outputs[:, 0] >= 0.2)
    with pytest.raises(InputError, match="between 0 and 1"):
        model.with_threshold(20)


def test_a_stated_prevalence_scales_the_odds_and_changes_no_answer():
    train, new = rare(0)[0], rare(1, 50)[0]
    share = (train.targets == "died").mean()
    usual, stated = (
        fit_model(train, SETTINGS.changed({"readout.prevalence": p})).predict(new)
        for p in (0, 0.01)
    )
    odds = [said.outputs[:, 0] / said.outputs[:, 1] for said in (usual, stated)]
    assert_allclose(odds[1] / odds[0], (0.01 / 0.99) / (share / (1 - share)))
    assert_array_equal(usual.answers, stated.answers)


def test_teaching_keeps_a_stated_prevalence():
    model, more = fit_model(rare(0)[0], SETTINGS.changed({"readout.prevalence": 0.01})), rare(1)[0]
    cases = more[np.flatnonzero(more.targets == "died")]
    assert partial_fit(model, cases).threshold == model.threshold


@pytest.mark.parametrize("most", [0, 150])
def test_without_balance_the_likeliest_class_is_the_answer(most):
    changes = {"readout.balance": False, "encoding.most_samples": most}
    model = (
        Workflow(rare(0, 900, 2.5)[0], SETTINGS.changed(changes)).run(Step.TRAIN_CLASSIFIER).model
    )
    said = model.predict_all(rare(1, 900, 2.5)[0])
    assert model.threshold == 0.5 and "died" in said.answers
    assert_array_equal(said.answers == "died", said.outputs[:, 0] > 0.5)


def test_scores_for_shortened_samples_say_so_and_do_not_judge_the_whole_model():
    flow = Workflow(rare(0, 200)[0], SETTINGS.changed({"validation.length": 0.3})).run_all()
    assert "only the first 30%" in " ".join(flow.evaluation.notes) and flow.held_out_risks is None


@pytest.mark.parametrize("method", ["linear", "desnn"])
@pytest.mark.parametrize("prevalence", [0, 0.0002])
def test_the_risk_page_agrees_with_the_scores_also_without_the_samples(method, prevalence):
    changes = {"readout.method": method, "readout.prevalence": prevalence}
    flow = Workflow(rare(0, 300, 2.5)[0], SETTINGS.changed(changes)).run(Step.VALIDATE)
    for each in (flow, flow.without_samples()):
        hits = each.held_out_risks.rates(np.array([flow.model.threshold])).hits
        assert hits == pytest.approx(flow.evaluation.model.scores["sensitivity"])
        assert " 0.0%" not in each.held_out_risks.words(flow.model.threshold)


def test_a_prevalence_stays_with_its_class_or_lapses():
    data = with_positive_class(rare(0, 100)[0], "lived")
    flow = Workflow.of_model(fit_model(data, SETTINGS.changed({"readout.prevalence": 0.9})))
    again = flow.opening(rare(0, 100)[0])
    assert (again.dataset.positive_class, again.settings.readout.prevalence) == ("lived", 0.9)
    other = make_dataset(data.values, np.arange(100) % 2)
    assert again.opening(other).settings.readout.prevalence == 0


def test_rates_at_a_threshold_are_those_counted():
    result = evaluate(rare(0)[0], SETTINGS)
    risks = HeldOutRisks.of(result, result.positive)
    alarm, ill = risks.risks >= 0.1, result.truth == "died"
    counted = [alarm[ill].mean(), alarm[~ill].mean(), ill[alarm].mean(), 1 - ill[~alarm].mean()]
    assert_allclose(np.ravel(risks.rates(np.array([0.1]))), counted)
    said, _, low, high = risks.calibration(None)
    assert ((low <= said) & (said <= high)).mean() >= 0.8
    assert result.model.scores["brier"] < result.baselines[0].scores["brier"]


def patients(seed, count=40):
    """Body temperature, and a rhythm in microvolts."""
    random = np.random.default_rng(seed)
    waves = slow(random, (100, count, 2), 0.8).transpose(1, 0, 2)
    return waves * [0.4, 20] * random.lognormal(0, 0.2, (count, 1, 2)) + [37, 0]


def spoil(variable, change):
    def spoiled(values):
        values[:, :, variable] = change(values[:, :, variable])
        return values

    return spoiled


SPOILED = {
    "Every variable is flat": lambda values: 0 * values,
    "eeg is flat": spoil(1, lambda v: 0),
    "eeg varies by": spoil(1, lambda v: v / 1000),
    "eeg reaches": spoil(1, lambda v: v * 100),
    "temp reaches 100": spoil(0, lambda v: v * 1.8 + 32),
    "temp reaches -999": spoil(0, lambda v: np.where(np.arange(100) == 7, -999, v)),
    "temp has no values": spoil(0, lambda v: np.nan),
    "eeg is nearly empty": spoil(1, lambda v: np.where(np.arange(100) < 3, v, np.nan)),
    "eeg is much rougher": spoil(1, lambda v: np.resize([20, -20], 100) + v / 10),
    "too short": lambda values: values[:, :5],
}


@pytest.fixture(scope="module")
def fitted():
    estimator = NeuCubeClassifier(settings={"cube.grid": (4, 4, 4)}, channels=["temp", "eeg"])
    return estimator.fit(patients(0), np.arange(40) % 2)


@pytest.mark.parametrize("cause", SPOILED)
def test_what_cannot_be_judged_gets_no_answer(fitted, cause, tmp_path, capsys):
    values = SPOILED[cause](patients(1, 1))
    fitted.save(tmp_path / "m")
    np.savez(tmp_path / "new.npz", X=values)
    command = ["predict", str(tmp_path / "m"), str(tmp_path / "new.npz")]
    assert main([*command, "--json", "-o", str(tmp_path / "out.csv")]) == 0
    [row] = json.loads(capsys.readouterr().out)["predictions"]
    assert row["prediction"] is row["probability of 1"] is None and cause in row["problem"]
    assert "1,,,," in (text := (tmp_path / "out.csv").read_text()) and cause in text
    with pytest.warns(UserWarning, match=cause):
        assert np.isfinite(fitted.predict_proba(values)).all()
    assert cause in fitted.problems(values)[0]


def test_ordinary_newcomers_are_answered_whoever_comes_with_them(fitted):
    values = patients(2, 300)
    values[0] = np.nan
    said = fitted.model_.predict(make_dataset(values))
    assert said.declined[0] and said.declined[1:].mean() <= 0.02
    assert not fitted.model_.predict(make_dataset(values[1:9]), length=0.2).declined.any()
    overall = said[np.arange(5)].by_owner(np.array([0, 0, 0, 1, 1]))
    assert_allclose(overall.outputs[0], said.outputs[1:3].mean(axis=0))
    assert said[np.array([0, 0, 1])].by_owner(np.zeros(3, int)).declined.all()


def test_a_predictive_value_needs_enough_subjects_however_many_samples():
    owners = np.arange(40).repeat(12)
    risks = HeldOutRisks("ill", (owners + 0.5) / 40, owners % 2 == 0, 0.5, owners)
    alarms, all_clears = risks.are_enough(np.array([0.1, 0.5, 0.9]))
    assert (alarms.tolist(), all_clears.tolist()) == ([True, True, False], [False, True, True])
    assert "rest on few" in risks.words(0.9) and "rest on few" not in risks.words(0.5)
