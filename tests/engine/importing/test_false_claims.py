"""Simulated tables whose layout could fool a score, or hide a measurement."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from neucube_gui import Settings, evaluate, explain, read_for_model
from neucube_gui.engine.data.targets import guess_positive_class
from neucube_gui.engine.evaluation.baselines import CALENDAR, MEAN, simple_baselines
from neucube_gui.engine.evaluation.splits import split_samples
from neucube_gui.engine.model.pipeline import fit_model
from support.no_signal import farms, slow
from support.raw_files import imported, saved, write_edf

SMALL = Settings.of(changes={"cube.shape": "grid", "cube.grid": (5, 5, 5)})


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def read(tmp_path):
    return lambda table, **more: imported(saved(table, tmp_path / "t.csv"), **more)


def patients(random, count=60, hours=24):
    table = pd.DataFrame({"patient": np.arange(count).repeat(hours) + 1})
    table["hour"], table["died"] = np.tile(np.arange(hours), count), table.patient % 2
    table[["pulse", "pressure", "lactate"]] = random.normal(60, 5, (len(table), 3)).round(1)
    return table


def daily(random, days=300):
    dates, rain = pd.date_range("2020-01-01", periods=days), random.gamma(2, 5, days).round(1)
    return pd.DataFrame({"date": dates, "rain": rain, "cases": random.poisson(50, days)})


def test_plots_of_one_farm_are_held_out_together_if_the_farm_tells_the_target(random, read):
    target = {"biomass": "target"}
    result = evaluate(read(table := farms(random, 4), roles=target), SMALL)
    assert "none of the 8 values of “farm”" in result.split and "beats" not in result.verdict
    assert read(table, roles=target | {"farm": "ignore"}).cluster_count == 48
    assert read(farms(random, 0), roles=target).cluster_count == 48


@pytest.mark.parametrize("name", ["tumour_site", "falls_last_year", "age (year)", "ward"])
def test_a_predictor_is_not_taken_for_a_centre(name, random, read):
    table = farms(random, 4).rename(columns={"farm": name})
    assert read(table, roles={"biomass": "target"}).centres is None


def test_effects_are_sought_within_a_few_centres(random, read):
    table, target = farms(random, 4), {"biomass": "target"}
    found = explain(read(table, roles=target), SMALL)
    assert not found.effects and not found.all_links
    table["damp"] += table.biomass - table.groupby("farm").biomass.transform("mean")
    found = explain(read(table, roles=target), SMALL)
    assert {effect.variable for effect in found.effects} == {1}
    assert "48 subjects within their centres" in " ".join(found.how_tested)


def test_subjects_within_centres_get_an_answer_each(random, read):
    table = patients(random, 64).assign(
        hospital=lambda t: t.patient % 8, visit=lambda t: t.hour // 8
    )
    table["pulse"] += 20 * table.died
    roles = {"died": "target", "hospital": "centre", "visit": "trial"}
    result = evaluate(read(table, roles=roles), SMALL)
    assert result.resampled == "centres" and len(result.by_subject().truth) == 64
    said = result.by_subject()
    assert (
        result.model.scores["subject_accuracy"]
        == np.mean(said.prediction.answers == said.truth)
        > 0.9
    )


def test_a_centre_is_no_input_and_is_not_needed_to_predict(random, read, tmp_path):
    dataset = read(table := farms(random, 4), roles={"biomass": "target"})
    assert dataset.variables == ("warmth", "damp") and dataset.group_count == 48
    new = saved(table.drop(columns=["farm", "biomass"]), tmp_path / "new.csv")
    model = fit_model(dataset, SMALL)
    assert len(model.predict(read_for_model(new, model)).answers) == 48


@pytest.mark.parametrize("sides", [("_L", "_R"), ("-OD", "-OS"), (" left", " right")])
def test_both_eyes_are_one_person(sides, random, read):
    table = patients(random)
    table["died"] = (table.patient - 1) // 2 % 2
    table["patient"] = [f"P{(n - 1) // 2:03}{sides[n % 2]}" for n in table.patient]
    assert read(table).cluster_count == 30


@pytest.mark.parametrize("days_apart", [0, 1])
def test_plots_that_are_numbered_afresh_at_each_site_stay_apart(days_apart, random, read):
    places = [(site, plot) for site in range(3) for plot in range(4)]
    table = pd.concat(daily(random, 40).assign(site="NSE"[s], plot=p + 1) for s, p in places)
    days = 7 * table.index + days_apart * table.site.map("NSE".index)
    dataset = read(table.assign(date=pd.Timestamp("2020-01-07") + pd.to_timedelta(days, "D")))
    assert dataset.group_count == 12 and not dataset.missing


def test_letters_that_number_people_are_not_sides(random, read):
    table = patients(random)
    table["patient"] = [f"{'LM'[n % 2]}{n // 2:02}" for n in table.patient]
    assert read(table).cluster_count == 60
    table = patients(random, 20)
    assert read(table.assign(patient=[chr(64 + n) for n in table.patient])).cluster_count == 20


@pytest.mark.parametrize("in_a_row", [4, 1])
def test_one_persons_runs_in_folders_of_classes_must_take_turns(in_a_row, tmp_path):
    for run in range(8):
        write_edf(tmp_path / ("rest", "task")[run // in_a_row % 2] / f"sub01_run{run}.edf")
    result = evaluate(imported(tmp_path, signals__labels="folder"), SMALL)
    assert "within-subject" in result.split and ("No claim" in result.verdict) == (in_a_row == 4)


def test_a_score_that_rests_on_what_was_measured_says_so(random, read):
    table = patients(random)
    table.loc[random.random(len(table)) > 0.15 + 0.55 * table.died, "lactate"] = np.nan
    assert "better than going by which values are missing" in evaluate(read(table), SMALL).verdict


@pytest.mark.parametrize("filling", ["zeros", "last values"])
def test_hours_that_were_filled_in_after_death_are_cut_off(filling, random, read):
    table, signs = patients(random), ["pulse", "pressure", "lactate"]
    table.loc[(table.died == 1) & (table.hour >= 12 + table.patient % 7), signs] = np.nan
    dataset = read(table.fillna(0) if filling == "zeros" else table.ffill())
    assert dataset.values.shape[1] <= 12 and dataset.values[:, :, :3].all()


def test_pain_that_eases_to_nothing_is_not_cut_off(random, read):
    table = patients(random)
    easing = (14 - table.hour).clip(lower=0).where(table.died == 0, 14)
    table[["pulse", "pressure", "lactate"]] *= easing.to_numpy()[:, None] / 14
    assert read(table).values.shape[1] == 24


def test_a_river_keeps_the_rain_that_feeds_it(random, read):
    table = daily(random).drop(columns="cases")
    table["flow"] = lfilter([0, 0.5], [1, -0.7], table.rain) + random.normal(0, 0.1, len(table))
    assert "rain" in read(table, roles={"flow": "target"}).variables


@pytest.mark.parametrize(
    ("made", "is_used"),
    [
        (lambda cases: cases.rolling(7, center=True).mean().round(1), False),
        (lambda cases: cases.rolling(7, center=True).mean().round(), False),
        (lambda cases: np.log(cases.shift(-1) / cases), False),
        (lambda cases: cases.rolling(7).mean(), True),
        (lambda cases: cases.diff(), True),
        (lambda cases: cases.shift(-2) + np.random.default_rng(1).normal(0, 3, len(cases)), True),
    ],
)
def test_only_a_column_that_is_made_of_later_targets_is_left_out(made, is_used, random, read):
    table = daily(random)
    assert ("other" in read(table.assign(other=made(table.cases))).variables) == is_used


def test_a_target_that_was_filled_in_by_lines_gives_no_claim(random, read):
    table = daily(random)

    def doubt(cases):
        return split_samples(read(table.assign(cases=cases)), SMALL.validation, 0).doubt

    for every in (3, 7, 30):
        assert "straight" in doubt(table.cases.where(table.index % every == 0).interpolate())
    smooth = 50 + 10 * np.sin(table.index / 20)
    dry_days = table.groupby((table.rain > 25).cumsum()).cumcount()
    for cases in (table.cases, table.cases.cumsum(), dry_days, smooth, slow(random, (300,), 0.99)):
        assert not doubt(cases)


def errors_of_baselines(dataset):
    train, test = split_samples(dataset, SMALL.validation, 0).folds[0]
    said, truth = simple_baselines(dataset, train, test), dataset.targets[test]
    return {name: np.sqrt(np.mean((each.answers - truth) ** 2)) for name, each in said.items()}


def test_chance_is_not_weakened_by_the_luck_of_each_sites_mean(random, read):
    table = patients(random, 40, 48).drop(columns="died")
    assert errors_of_baselines(read(table, roles={"lactate": "target"}))[MEAN] < 5.15


def test_the_calendar_knows_the_time_of_day(random, read):
    table = daily(random, 600).assign(date=pd.date_range("2020-01-01", periods=600, freq="h"))
    table["cases"] += (30 * np.sin(table.index * 2 * np.pi / 24)).astype(int)
    errors = errors_of_baselines(read(table))
    assert errors[CALENDAR] < errors[MEAN] / 2


def test_measurements_with_misleading_names_are_kept(random, read):
    table, names = patients(random, 20), ["Lead II", "blood lead", "FEV1 % predicted", "NO", "T"]
    table[names] = random.normal(size=(len(table), len(names)))
    table["BP"] = [f"{120 + n % 9}/{80 - n % 7}" for n in range(len(table))]
    table["deaths_lead1"] = table.pulse.shift(-1)
    dataset = read(table)
    assert dataset.variables[3:] == (*names, "BP, systolic", "BP, diastolic")
    assert dataset.values[0, 1, -2:].tolist() == [121, 79]


@pytest.mark.parametrize("clock", ["{}", "{:02}:00"])
def test_a_studys_day_and_the_hour_make_a_time(clock, random, read):
    table = patients(random, 8)
    plain = read(table)
    table["day"], table["hour"] = table.hour // 6 + 1, (table.hour % 6 * 4).map(clock.format)
    np.testing.assert_array_equal(read(table).values, plain.values)


@pytest.mark.parametrize(
    "pair",
    [
        ("absent", "present"),
        ("good", "not good"),
        ("benign", "malignant"),
        ("Survivor", "Non-survivor"),
    ],
)
def test_the_class_to_detect_is_the_bad_one_even_if_it_is_commoner(pair):
    assert guess_positive_class(pair, np.repeat(pair, [23, 25])) == pair[1]
