"""Forecasts from tables, on simulated series whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from neucube_gui import Settings, evaluate, make_dataset, read_for_model
from neucube_gui.engine.importing.examples import simulated_trap_table
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.stages import partial_fit
from neucube_gui.engine.model.steps import Step
from neucube_gui.engine.outlook.forecasts import Forecasts
from neucube_gui.engine.outlook.scores import CONTINUATION, ONSET, by_horizon, by_site, by_stage
from neucube_gui.engine.storage.model_file import load_model, save_model
from neucube_gui.engine.utils.spread import LEVELS, chance_above, interval
from neucube_gui.engine.workflow.workflow import Workflow
from support.raw_files import imported, saved

SMALL = Settings.of(changes={"cube.grid": (6, 6, 6)})
WINDOWS = {"windows__length": 8, "windows__horizon": 4, "windows__threshold": 100}


def traps(path, table=None, **changes):
    table = simulated_trap_table() if table is None else table
    return imported(saved(table, path), roles={"mosquitoes": "target"}, **WINDOWS | changes)


def one_series(path, values, freq="D", **changes):
    dates = pd.date_range("2015-01-01", periods=len(values), freq=freq)
    other = np.random.default_rng(9).normal(size=len(values))
    table = pd.DataFrame({"date": dates, "other": other, "y": values})
    return imported(saved(table, path), roles={"y": "target"}, windows__length=6, **changes)


def last_value_ratio(result):
    [last] = [each for each in result.baselines if each.name == "last value"]
    return result.model.scores["rmse"] / last.scores["rmse"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return traps(tmp_path_factory.mktemp("traps") / "t.csv")


@pytest.fixture(scope="module")
def model(data):
    return fit_model(data, SMALL)


@pytest.fixture(scope="module")
def result(data):
    return evaluate(data, SMALL)


def test_intervals_hold_and_widen_at_every_horizon(data, result):
    every = Forecasts.by_horizon(data, result.prediction, result.tested)
    scores = by_horizon(every)
    assert list(scores) == [1, 2, 3, 4]
    assert all(
        0.74 < each.coverage < 0.88 and each.mae < each.last_value_mae for each in scores.values()
    )
    assert scores[1].rmse < scores[4].rmse == pytest.approx(result.model.scores["rmse"], rel=1e-4)
    for per_cent in (50, 95):
        low, high = interval(every.spread, per_cent)
        inside = (low <= every.observed) & (every.observed <= high)
        assert 100 * inside.mean() == pytest.approx(per_cent, abs=5)


def test_chances_come_true_and_onsets_are_scored_apart(data, result):
    own = Forecasts.of(data, result.prediction, result.tested)
    passed = own.observed > 100
    for rows in (own.chances < 0.05, (own.chances > 0.2) & (own.chances < 0.6), own.chances > 0.6):
        assert passed[rows].mean() == pytest.approx(own.chances[rows].mean(), abs=0.12)
    stages = by_stage(own)
    assert stages[ONSET].outbreaks == (passed & (data.values[result.tested, -1, -1] <= 100)).sum()
    assert stages[ONSET].outbreaks + stages[CONTINUATION].outbreaks == passed.sum()
    assert stages[ONSET].auc > stages[ONSET].last_value_auc
    assert sum(each.forecasts for each in by_site(own).values()) == len(own)


def test_the_cube_finds_what_the_history_cannot(tmp_path, result):
    random, table = np.random.default_rng(0), simulated_trap_table()
    blind = traps(tmp_path / "t.csv", table.assign(rain=random.permutation(table.rain)))
    assert result.model.scores["mae"] < 0.92 * evaluate(blind, SMALL).model.scores["mae"]


@settings(max_examples=4)
@given(st.integers(200, 280))
def test_no_forecast_depends_on_anything_later(tmp_path_factory, result, data, cut):
    table = simulated_trap_table()
    date = table.date[cut]
    table.loc[table.date > date, ["mosquitoes", "rain"]] *= 7
    changed = evaluate(traps(tmp_path_factory.mktemp("t") / "t.csv", table), SMALL)
    before = data.timeline.dates[result.tested] <= np.datetime64(date)
    assert_allclose(
        changed.prediction.by_horizon[before], result.prediction.by_horizon[before], 1e-5, 1e-5
    )


def test_one_sites_forecast_does_not_depend_on_the_others_in_the_file(tmp_path, model):
    table = simulated_trap_table()
    every, alone = (
        read_for_model(saved(t, tmp_path / "n.csv"), model)
        for t in (table, table[table.site == "Marsh"])
    )
    said = model.predict(every).spread[every.groups == "Marsh"]
    assert_allclose(model.predict(alone).spread, said, 1e-6)


def test_coming_steps_are_forecast_from_the_newest_window(tmp_path, data, model):
    save_model(model, path := tmp_path / "m.neucube")
    new = read_for_model(
        saved(simulated_trap_table(), tmp_path / "n.csv"), loaded := load_model(path)
    )
    coming = new[np.flatnonzero(new.timeline.pending)]
    assert coming.timeline.ahead.tolist() == [1, 2, 3, 4] * 6
    assert coming.timeline.due[:4].tolist() == [
        "2024-07-28",
        "2024-08-04",
        "2024-08-11",
        "2024-08-18",
    ]
    assert_allclose(loaded.predict(coming).spread, model.predict(data.upcoming).spread)


def test_a_window_with_no_counts_falls_back_on_the_sites_own_history(tmp_path, model):
    table = simulated_trap_table()
    table = table[table.site == "Ridge"].assign(mosquitoes=np.arange(290) % 26 // 25 * 1.0)
    table.loc[table.index[-30:], "mosquitoes"] = np.nan
    new = read_for_model(saved(table, tmp_path / "n.csv"), model)
    assert np.isnan(new.values[-1, :, -1]).all()
    assert model.predict_all(new).medians[-10:].max() < 2
    table["mosquitoes"] = np.nan
    assert model.predict(read_for_model(saved(table, tmp_path / "n.csv"), model)).declined.all()


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_is_forecast_as_its_last_value_and_no_better(tmp_path, seed):
    walk = 100 + np.random.default_rng(seed).normal(size=500).cumsum()
    result = evaluate(one_series(tmp_path / "t.csv", walk, windows__horizon=3), SMALL)
    assert 0.97 < last_value_ratio(result) < 1.08
    assert "better than repeating the last value" in result.verdict


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_no_better_than_chance_and_its_interval_holds(tmp_path, seed):
    noise = np.random.default_rng(seed).poisson(20, 600)
    result = evaluate(one_series(tmp_path / "t.csv", noise), SMALL)
    assert "beats chance" not in result.verdict
    assert result.model.scores["rmse"] < 1.05 * noise.std()
    assert 0.74 < result.model.scores["coverage"] < 0.88


def test_a_steady_rise_is_followed_beyond_all_that_was_seen(tmp_path):
    data = one_series(tmp_path / "t.csv", np.arange(720), "ME")
    assert fit_model(data, SMALL).predict(data.upcoming).answers[0] == pytest.approx(720, abs=1)


@pytest.mark.parametrize(("freq", "length"), [("D", 7), ("h", 24), ("W", 52)])
def test_a_cycle_far_longer_than_the_window_is_remembered(tmp_path, freq, length):
    random = np.random.default_rng(0)
    shape = random.normal(size=length) if length < 52 else np.sin(np.arange(52) / 52 * 2 * np.pi)
    values = 5 * np.resize(shape, 900) + random.normal(size=900)
    data = one_series(tmp_path / "t.csv", values, freq, windows__horizon=9)
    assert evaluate(data, SMALL).model.scores["rmse"] < 1.4


def test_the_scale_is_chosen_from_the_data(tmp_path, model):
    assert "square root" in " ".join(model.choices)
    warm = 15 + 8 * np.sin(np.arange(400) / 58) + np.random.default_rng(0).normal(size=400)
    assert "its own scale" in " ".join(
        fit_model(one_series(tmp_path / "t.csv", warm), SMALL).choices
    )


def test_the_targets_past_is_unheard_if_the_user_says_so(tmp_path):
    data = traps(tmp_path / "t.csv", inputs__past_target=False)
    model, history = fit_model(data, SMALL), data.timeline.history
    other = replace(data.timeline, history=replace(history, values=9 * history.values))
    assert_array_equal(
        model.predict(replace(data, timeline=other)).spread, model.predict(data).spread
    )


def test_part_of_a_window_hides_the_history_of_the_rest(data, model):
    history = data.timeline.history
    other = replace(
        data, timeline=replace(data.timeline, history=replace(history, values=9 * history.values))
    )
    assert_array_equal(
        *(model.predict_all(each[np.arange(40)], 0.5).outputs for each in (data, other))
    )


def test_bare_windows_can_be_predicted_and_more_can_be_taught(data, model):
    some = data[np.arange(100, 200)]
    bare = model.predict(make_dataset(some.values, variables=data.variables)).answers
    assert np.corrcoef(bare, some.targets)[0, 1] > 0.5
    taught = partial_fit(model, some)
    errors = [abs(each.predict(some).medians - some.targets).mean() for each in (taught, model)]
    assert errors[0] < errors[1]


@pytest.mark.parametrize("kind", ["own", "column"])
def test_each_site_can_have_a_threshold_of_its_own(tmp_path, kind):
    table = simulated_trap_table()
    table["limit"] = table.groupby("site").mosquitoes.transform("median")
    roles = {"mosquitoes": "target", "limit": "threshold" if kind == "column" else "ignore"}
    changes = WINDOWS | {"windows__outcome": "above", "windows__threshold_of": kind}
    data = imported(saved(table, tmp_path / "t.csv"), roles=roles, **changes)
    assert "limit" not in data.variables
    passed = data.targets == "above the site's threshold"
    row = np.flatnonzero(data.groups == "Ridge")[100]
    own, due = table[table.site == "Ridge"].set_index("date"), data.sample_names[row].split()[1]
    earlier = own.mosquitoes[:due][:-4]
    level = own.limit.iloc[0] if kind == "column" else earlier.quantile(0.8, "lower")
    assert passed[row] == (own.mosquitoes[due] > level)
    assert all(0.1 < passed[data.groups == site].mean() < 0.55 for site in set(data.groups))
    result = evaluate(data, SMALL)
    assert by_stage(Forecasts.of(data, result.prediction, result.tested))[ONSET].auc > 0.75


@given(st.floats(-3, 3))
def test_a_chance_is_read_from_the_quantiles(threshold):
    from scipy.stats import norm

    chance = chance_above(norm.ppf(LEVELS)[None], np.array([threshold]))[0]
    assert chance == pytest.approx(norm.sf(threshold), abs=0.006)


@pytest.mark.parametrize("method", ["linear", "desnn_wknn"])
def test_any_value_has_an_interval_that_holds(method):
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 16, 2)) + random.normal(size=(400, 1, 2))
    data = make_dataset(values, values[:, :, 0].mean(axis=1) + random.normal(0, 0.5, 400))
    result = evaluate(data, SMALL.changed({"readout.method": method}))
    assert 0.74 < result.model.scores["coverage"] < 0.88


@pytest.mark.parametrize("outcome", ["value", "above"])
def test_sites_that_merely_differ_in_level_are_no_skill(tmp_path, outcome):
    random, dates = np.random.default_rng(3), pd.date_range("2015-01-05", periods=200, freq="7D")
    table = pd.concat(
        pd.DataFrame({"date": dates, "site": site, "mosquitoes": random.poisson(level, 200)})
        for site, level in (("A", 3), ("B", 20), ("C", 12))
    )
    noise = traps(tmp_path / "noise.csv", table, windows__outcome=outcome, windows__threshold=15)
    verdict = evaluate(noise, SMALL).verdict
    assert "beats chance" not in verdict or "better than" in verdict.split(", but is")[1]


def test_noise_seldom_raises_a_warning_and_a_real_wave_does(tmp_path):
    shares = []
    for seed, wave in enumerate([0, 0, 0, 0, 6]):
        noise = np.random.default_rng(seed).normal(20, 3, 300)
        data = one_series(tmp_path / f"{seed}.csv", noise + wave * np.sin(np.arange(300) / 8))
        result = evaluate(data, SMALL)
        made = Forecasts.of(data, result.prediction, result.tested)
        # A shorter history cannot show that the series does not wander.
        shares.append(made.warned[made.step >= 100].mean())
    assert max(shares[:-1]) < 0.02
    assert shares[-1] > 0.1


@pytest.mark.parametrize("seed", range(6))
def test_a_short_record_that_ends_in_a_surge_gets_no_wild_forecast(seed, tmp_path):
    months = np.arange(60)
    cases = np.random.default_rng(seed).poisson(4 + 120 * np.exp(-(((months - 23) / 3) ** 2)))
    first, whole = (
        one_series(tmp_path / "t.csv", cases[:length], "MS", windows__horizon=8)
        for length in (25, 60)
    )
    assert fit_model(first, SMALL).predict_all(whole).answers.max() < 2.5 * cases.max()


def test_training_again_keeps_a_changed_warning_threshold(data):
    flow = Workflow(data, SMALL).run(Step.TRAIN_CLASSIFIER).with_warning({"windows.threshold": 15})
    assert flow.run(Step.TRAIN_CLASSIFIER).model.recipe.windows.threshold == 15
