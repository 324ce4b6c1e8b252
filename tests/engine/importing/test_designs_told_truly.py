"""What is said of sites, seasons, events and patients agrees with the truth that was planted."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from neucube_gui import Settings, evaluate, explain, make_dataset, read_for_model
from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.time_axis import unit_named_by
from neucube_gui.engine.findings.reasons import explain_answer
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.outlook.scores import _auc
from neucube_gui.engine.reporting.finding_words import statements
from neucube_gui.engine.reporting.methods import describe_preparation
from neucube_gui.engine.reporting.reason_words import reason_lines, time_names
from neucube_gui.engine.reporting.summaries import describe_task
from support.raw_files import imported, saved, stays, write_edf

SMALL = Settings.of(changes={"cube.grid": (6, 6, 6)})
SEASONS = {"windows__layout": "season", "windows__length": 20, "windows__summary": "sum"}
TOGETHER = {"inputs__sites_together": True, "windows__summary": "sum"}


def sites(seed=0, weeks=156):
    """Cases rise with the rain of three weeks before, at sites of very different size."""
    random, dates = (
        np.random.default_rng(seed),
        pd.date_range("2018-01-07", periods=weeks, freq="W"),
    )
    rain = random.gamma(4, 5, (4, weeks + 3)).round(1)
    usual = np.array([[5], [20], [60], [150]])
    return pd.DataFrame(
        {
            "site": np.repeat(list("ABCD"), weeks),
            "date": np.tile(dates, 4),
            "rain": rain[:, 3:].ravel(),
            "cases": random.poisson(usual * np.exp(0.04 * (rain[:, :-3] - 20))).ravel(),
        }
    )


@pytest.fixture
def read(tmp_path):
    return lambda table, **more: imported(saved(table, tmp_path / "t.csv"), **more)


@pytest.mark.parametrize("seed", range(3))
def test_a_flat_floor_is_not_called_a_rise(seed, read):
    own = {"windows__outcome": "above", "windows__threshold_of": "own"}
    found = explain(read(sites(seed), windows__length=6, windows__horizon=2, **own), SMALL)
    assert found.effects and "low level" not in {effect.feature for effect in found.effects}


def test_why_names_the_driver_at_a_small_site(read, tmp_path):
    model = fit_model(read(table := sites(), windows__length=6, windows__horizon=2), SMALL)
    new = read_for_model(saved(table[table.site == "A"], tmp_path / "new.csv"), model)
    reasons = explain_answer(model, new[int(new.values[:, -2, 0].argmax())])
    assert reasons.details[0].variable == 0 and reasons.details[0].move > 0


def test_why_counts_back_from_the_event_in_case_crossover(read, tmp_path):
    table = sites(weeks=600).query("site == 'D'").drop(columns="site")
    dataset = read(table, windows__layout="crossover", windows__length=4)
    model = fit_model(dataset, SMALL)
    reasons = explain_answer(model, read_for_model(tmp_path / "t.csv", model)[0])
    assert time_names(reasons)[-1] == "1 week before"
    assert "case-crossover, with these controls: same season" in describe_preparation(dataset)


def test_a_season_is_foreseen_from_its_first_step(read):
    dataset = read(sites(weeks=313), **SEASONS, windows__horizon=3)
    assert "for the rest of the season, from 3 weeks after" in describe_task(dataset)
    assert "its target is the sum over the rest" in describe_preparation(dataset)


def test_a_sum_with_much_missing_is_no_target(read):
    table = sites(weeks=313)
    patchy = table[~((table.site == "D") & table.date.between("2020-07", "2020-10-31"))]
    assert len(read(patchy, **SEASONS)) == len(read(table, **SEASONS)) - 1
    whole, lacking = (read(each, **TOGETHER) for each in (table, patchy))
    assert len(lacking) < len(whole) and set(lacking.targets) <= set(whole.targets)
    assert len(read(patchy, inputs__sites_together=True)) == len(whole)


@pytest.mark.parametrize("design", [SEASONS, TOGETHER])
def test_the_first_threshold_is_on_the_scale_of_the_combined_target(design, read):
    dataset = read(sites(weeks=313), **design)
    assert (dataset.targets > dataset.recipe.windows.threshold).mean() == pytest.approx(
        0.2, abs=0.05
    )


def test_numbered_days_keep_their_unit_step_and_start(read):
    person, visit = np.divmod(np.arange(600), 20)
    table = pd.DataFrame({"patient": person, "day": 7 * visit + 7, "outcome": person % 2})
    dataset = read(table.assign(weight=np.random.default_rng(0).normal(70, 5, 600)))
    assert dataset.time_axis.span(4, 8) == "35–63 days" and "One step is 7 days." in dataset.notes


@pytest.mark.parametrize(
    ("name", "unit"),
    [("Time (min)", "minutes"), ("hours_since_onset", "hours"), ("half_hour", ""), ("10-day", "")],
)
def test_a_unit_is_taken_only_from_a_name_that_says_it_plainly(name, unit):
    assert unit_named_by(name) == unit


def test_milliseconds_count_from_the_event(read):
    trial, point = np.divmod(np.arange(2000), 100)
    table = pd.DataFrame({"trial": trial, "time_ms": 10 * point - 200, "label": trial % 2})
    dataset = read(table.assign(pupil=np.random.default_rng(0).normal(size=2000)))
    assert dataset.time_axis.span(56, 69) == "0.36 to 0.49 s"


def test_being_measured_often_is_not_called_restlessness(read):
    table, random = stays(80), np.random.default_rng(0)
    table.loc[random.random(len(table)) < np.where(table.outcome == "died", 0.2, 0.7), "temp"] = (
        None
    )
    found = explain(read(table), SMALL)
    assert {found.variables[effect.variable] for effect in found.effects} == {"pulse"}
    assert "goes with the target: temp" in found.methods[0]


def test_a_category_is_told_once_and_as_the_patient_has_it(read):
    table = stays(80)
    table["sex"] = np.where((table.outcome == "died") ^ (table.index // 24 % 9 == 0), "M", "F")
    dataset = read(table.assign(pulse=np.random.default_rng(0).normal(80, 7, len(table))))
    assert [each.text for each in statements(explain(dataset, SMALL))] == [
        "“died” shows a larger share of “sex: M” than “survived”."
    ]
    reasons = explain_answer(model := fit_model(dataset, SMALL), dataset[1])
    told = reason_lines(reasons, model)
    assert told[1].startswith("sex: M raised the odds") and "sex: F" not in " ".join(told)


def test_a_delayed_link_is_not_told_as_more_synchrony_in_those_who_lack_it():
    values, linked = np.random.default_rng(0).normal(size=(200, 200, 4)), np.arange(200) // 10 % 2
    values[:, :, 3] -= 0.75 * linked[:, None] * np.roll(values[:, :, 0], 4, axis=1)
    dataset = make_dataset(values, linked, groups=np.arange(200) // 10, sampling_rate=100)
    found = explain(dataset, SMALL)
    assert [link.ends for link in found.link_differences] == [(0, 3)]
    assert "synchrony" not in {effect.feature for effect in found.effects}


def test_one_more_of_a_few_measurements_is_not_called_restlessness(read):
    table = stays(300)
    hours = np.where(table.outcome == "died", 8, 12)
    table.loc[table.index % hours > 0, "temp"] = None
    found = explain(read(table), SMALL)
    assert {found.variables[effect.variable] for effect in found.effects} == {"pulse"}
    assert "goes with the target: temp" in found.methods[0]


def test_a_repeated_value_that_lags_behind_a_trend_is_no_finding(read):
    table, random = stays(60), np.random.default_rng(0)
    hour = table.index % 24
    table["temp"] = (39 - hour / 10 + random.normal(0, 0.15, len(table))).round(1)
    table.loc[(table.outcome == "survived") & (hour % 12 > 0), "temp"] = None
    found = explain(read(table), SMALL)
    assert {found.variables[effect.variable] for effect in found.effects} == {"pulse"}


def test_as_many_gaps_at_other_times_are_no_finding(read):
    table, random = stays(60), np.random.default_rng(0)
    hour, died = table.index % 24, table.outcome == "died"
    table["temp"] = (36 + hour / 10 + random.normal(0, 0.15, len(table))).round(1)
    table.loc[np.where(died, hour >= 12, hour % 2), "temp"] = None
    found = explain(read(table), SMALL)
    assert {found.variables[effect.variable] for effect in found.effects} == {"pulse"}


def test_one_letter_among_small_counts_is_a_slip(read):
    table = stays(8).assign(pain=(np.arange(192) % 5).astype(str))
    table.loc[7, "pain"] = "3a"
    with pytest.raises(InputError, match="“3a”, which is not a number"):
        read(table)


def test_a_few_more_gaps_do_not_hide_true_restlessness(read):
    table, random = stays(60), np.random.default_rng(0)
    died = table.outcome == "died"
    table["pulse"] = random.normal(80, np.where(died, 14, 4)).round()
    table.loc[random.random(len(table)) < np.where(died, 0.05, 0.02), "pulse"] = None
    assert "restlessness" in {effect.feature for effect in explain(read(table), SMALL).effects}


@pytest.mark.parametrize(
    "outcomes", [[0, 1] * 3 + [None], ["died", "died", "alive", "moved"], [2.5, 3, 8, 4.1, 7]]
)
def test_files_with_one_outcome_each_are_patients(outcomes, tmp_path):
    table = stays(len(outcomes))
    for (name, own), outcome in zip(table.groupby("patient"), outcomes, strict=True):
        saved(own[["time", "pulse", "temp"]].assign(outcome=outcome), tmp_path / f"{name}.csv")
    dataset = imported(tmp_path)
    assert dataset.design == "subjects" and dataset.variables == ("pulse", "temp")


def test_an_age_that_is_left_out_for_telling_the_class_is_pointed_out(read):
    table = stays(30)
    dataset = read(table.assign(age=50 + 25 * (table.outcome == "died") + table.index // 48))
    assert "age" not in dataset.variables and "in part by age" in " ".join(dataset.notes)


def test_stages_with_letters_are_categories_and_an_open_age_is_a_number(read):
    table = stays(20)
    person = table.index // 24
    stage, age = (
        np.array(["1", "2", "Unknown", "3a", "4"])[person % 5],
        np.where(person, "61", "90+"),
    )
    dataset = read(table.assign(stage=stage, age=age))
    assert "stage: 3a" in dataset.variables and dataset.static["age"][:2].tolist() == [90, 61]


def study(folder, signal, ages, sites=(4,), **facts):
    random, channels = np.random.default_rng(0), ("F3", "F4", "C3", "C4", "T7", "T8", "O1", "O2")
    for number in range(len(ages)):
        values = random.normal(0, 10, (8, 1200))
        values[sites[number // 2 % len(sites)]] += signal * (number % 2)
        write_edf(folder / f"P{number}.edf", values, channels)
    people = {"id": np.char.mod("P%d", np.arange(len(ages))), "age": ages}
    people |= facts
    saved(pd.DataFrame(people).assign(group=["well", "ill"] * (len(ages) // 2)), folder / "t.csv")
    return imported(folder)


def test_slow_waves_that_only_patients_have_are_not_mended_away(tmp_path):
    dataset = study(tmp_path, 150 * np.sin(np.arange(1200) * 0.15), range(60, 76))
    assert dataset.values[dataset.targets == "ill", :, 4].std() > 90
    assert [note for note in dataset.notes if "told apart" in note] == [dataset.notes[-1]]
    assert "by T7" in dataset.notes[-1] and "not mended" in dataset.notes[-1]


def test_slow_waves_at_another_place_in_each_patient_are_not_mended_away(tmp_path):
    dataset = study(tmp_path, 150 * np.sin(np.arange(1200) * 0.15), range(60, 76), range(8))
    assert dataset.values[dataset.targets == "ill"].std(axis=1).max(axis=1).min() > 90
    assert dataset.recipe.signals.bad_channels


def test_two_hospitals_that_go_with_the_class_are_pointed_out(tmp_path):
    dataset = study(tmp_path, 0, range(50, 74), hospital=["A", "A"] + ["A", "B"] * 11)
    assert "in part by hospital" in " ".join(evaluate(dataset, SMALL).notes)


def test_groups_that_differ_in_age_are_pointed_out_with_the_score(tmp_path):
    dataset = study(tmp_path, 0, 55 + np.arange(24) % 2 * 20 + np.arange(24) // 2)
    assert "in part by age" in " ".join(evaluate(dataset, SMALL).notes)


def test_the_only_column_of_a_participants_table_is_the_target(tmp_path):
    for number in range(8):
        write_edf(tmp_path / f"P{number}.edf")
    scores = pd.DataFrame({"ID": np.char.mod("P%d", np.arange(8)), "MMSE": range(20, 28)})
    saved(scores.assign(Notes="awake", Centre=[1, 2] * 4, Seen="2024-03-01"), tmp_path / "t.csv")
    assert imported(tmp_path).target_name == "MMSE"


def test_sites_that_only_differ_in_size_add_nothing_to_the_auc():
    random, site = np.random.default_rng(0), np.arange(4000) % 4
    passed, belief = random.random(4000) < 0.1 + site / 4, site + random.random(4000).round(1) / 2
    assert _auc(belief, passed, site) == pytest.approx(0.5, abs=0.03)
    assert _auc(belief, passed, 0 * site) == pytest.approx(roc_auc_score(passed, belief))
