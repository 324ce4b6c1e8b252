from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import ttest_ind, ttest_rel

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.dataset import Forecast, Timeline
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.studies import cohorts
from neucube_gui.engine.studies.personalised import compare_with_global, personalise
from neucube_gui.engine.studies.similarity import Personalising, Pool, in_cohort
from support.samples import opposite_cohorts, reversing_cohort, small

SETTINGS = small("recommended")


def test_it_beats_the_global_model_when_groups_respond_in_opposite_ways():
    result = compare_with_global(opposite_cohorts(), SETTINGS, Personalising())
    assert result.baselines[0].name == "global model"
    assert result.model.scores["accuracy"] > 0.9 > 0.65 > result.baselines[0].scores["accuracy"]
    assert "does better than the global model" in result.verdict


@pytest.mark.parametrize("seed", range(3))
def test_static_variables_that_mean_nothing_change_nothing(seed):
    dataset = reversing_cohort(120, seed, by="nothing")
    named = replace(dataset, static=dataset.static | {"bed": np.arange(120).astype(str)})
    result = compare_with_global(named, SETTINGS.changed({"seed": seed}), Personalising())
    own, common, static = (each.scores for each in (result.model, *result.baselines[:2]))
    assert own["brier"] == pytest.approx(common["brier"], abs=0.003)
    assert static["brier"] == pytest.approx(0.25, abs=0.01)


def test_a_cohort_is_scored_on_its_members_alone():
    dataset = opposite_cohorts()
    options = Personalising(method="cohort", cohort={"smoker": ("YES",)})
    result = compare_with_global(dataset, SETTINGS, options)
    assert result.notes == ("Models learned from everyone, among those with smoker YES.",)
    assert set(dataset.static["smoker"][result.tested]) == {"yes"}
    assert result.model.scores["accuracy"] > 0.9


@pytest.mark.parametrize("as_newcomer", [False, True])
def test_a_persons_own_samples_are_never_among_their_neighbours(as_newcomer):
    dataset = opposite_cohorts()
    newcomers = dataset[np.flatnonzero(dataset.groups == "P7")] if as_newcomer else None
    personal = personalise(
        dataset, "P7", SETTINGS, Personalising(method="nearest", neighbours=12), newcomers
    )
    assert len(personal.neighbourhood.people) == 12 and "P7" not in personal.neighbours.groups
    assert set(personal.neighbours.static["smoker"]) == set(personal.own.static["smoker"])
    assert (personal.prediction.answers == personal.own.targets).all()


def test_a_variable_that_separates_the_outcomes_counts_most():
    dataset = opposite_cohorts()
    telling = (dataset.targets == "ill") + np.random.default_rng(0).normal(0, 0.3, len(dataset))
    weights = Pool(
        replace(dataset, groups=None, static=dataset.static | {"marker": telling}), Personalising()
    ).weights
    assert max(weights, key=weights.get) == "marker" and sum(weights.values()) == pytest.approx(1)


def test_seasons_and_ranges_filter_a_cohort():
    dataset, day = opposite_cohorts(), np.arange(120) * 9
    dates = np.datetime64("2020-01-01") + day
    dated = replace(dataset, timeline=Timeline(day, day, day, "recording", dates))
    inside = in_cohort(dated, {"season": ("Dec–Feb",), "age": (40, 60)})
    winter = np.isin([date.item().month for date in dates], (12, 1, 2))
    assert (inside == winter & (abs(dataset.static["age"] - 50) <= 10)).all() and inside.any()


def test_welchs_test_counts_each_person_once():
    dataset = opposite_cohorts()
    _, measure = cohorts.measure_of(dataset, "feature 1", None)
    [found] = cohorts.compare_cohorts(dataset, "smoker", measure)
    by_person, smokes = measure.reshape(-1, 2).mean(axis=1), dataset.static["smoker"][::2] == "yes"
    expected = ttest_ind(by_person[~smokes], by_person[smokes], equal_var=False)
    assert found.sizes == (30, 30)
    assert (found.t, found.p_value) == pytest.approx((expected.statistic, expected.pvalue))


def test_what_is_missing_is_named():
    dataset = opposite_cohorts()
    with pytest.raises(InputError, match="needs static variables"):
        personalise(replace(dataset, static={}), "P1", SETTINGS, Personalising())
    with pytest.raises(InputError, match="Widen the cohort"):
        personalise(dataset, "P1", SETTINGS, Personalising(cohort={"age": (0, 1)}))


def test_sites_that_are_in_both_cohorts_are_compared_with_themselves():
    site, summer = np.arange(6).repeat(2), np.tile([0, 1], 6)
    counts = 10.0 * site + 3 * summer + np.random.default_rng(0).normal(0, 0.3, 12)
    data = make_dataset(
        np.zeros((12, 4, 1)), counts, groups=site, static={"part": np.array(["a", "b"])[summer]}
    )
    [found] = cohorts.compare_cohorts(data, "part", counts)
    assert found.p_value == pytest.approx(ttest_rel(counts[::2], counts[1::2]).pvalue)
    assert found.corrected < 0.001


def test_a_small_cohort_without_cases_is_not_called_different():
    random, smoker, false = np.random.default_rng(0), np.arange(100) < 10, 0
    data = make_dataset(random.normal(size=(100, 4, 1)), static={"smoker": smoker.astype(str)})
    for share in (0.05, 0.15, 0.5) * 100:
        [found] = cohorts.compare_cohorts(
            data, "smoker", (random.random(100) < share).astype(float)
        )
        false += found.corrected < 0.05
    assert false <= 15


def test_any_class_can_be_compared_between_cohorts():
    labels = np.tile(["healthy", "healthy", "sepsis", "stroke"], 10)
    values, sex = np.random.default_rng(0).normal(size=(40, 4, 1)), np.tile(["M", "F"], 20)
    data = make_dataset(values, labels, static={"sex": sex})
    title, measure = cohorts.measure_of(data, "Stroke", None)
    assert (
        title == "Share that is stroke"
        and cohorts.compare_cohorts(data, "Sex", measure)[0].p_value < 0.01
    )


@pytest.mark.parametrize("method", ["leaning", "nearest"])
def test_personal_risks_follow_the_real_prevalence_and_no_answer_changes(method):
    dataset, options = opposite_cohorts(), Personalising(method=method)
    plain, rare = (
        personalise(dataset, "P7", SETTINGS.changed({"readout.prevalence": share}), options)
        for share in (0, 0.02)
    )
    for name, said in (plain.rivals | {"own": plain.prediction}).items():
        shifted = rare.rivals.get(name, rare.prediction)
        before, after = (logit(each.outputs[:, dataset.positive]) for each in (said, shifted))
        assert after - before == pytest.approx(logit(0.02), abs=0.15)
    assert rare.prediction.answers.tolist() == plain.prediction.answers.tolist()


def test_a_forecast_with_too_few_earlier_samples_says_to_choose_a_later_one():
    days = np.arange(len(dataset := opposite_cohorts()))
    dataset = replace(dataset, timeline=Timeline(days - 7, days, days + 1, "forecast"))
    dataset = replace(dataset, forecast=Forecast(1))
    with pytest.raises(InputError, match="learns only from earlier dates"):
        personalise(dataset, str(dataset.groups[0]), SETTINGS, Personalising())
