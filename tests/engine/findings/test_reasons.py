from dataclasses import replace

import numpy as np
import pytest

from neucube_gui import Settings, explain_answer, make_dataset, read_for_model
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.reporting.reason_words import reason_lines
from support import planted
from support.raw_files import imported, saved, weather


def test_a_patients_answer_is_put_down_to_the_planted_rhythm():
    model, new = (
        fit_model(planted.rhythm(0, "P3", 11.5), Settings.of()),
        planted.rhythm(1, "P3", 11.5),
    )
    for person, way, place in (
        ("0", -1, "lower than nearly all of"),
        ("1", 1, "higher than nearly all of"),
    ):
        reasons = explain_answer(model, new[np.flatnonzero(new.groups == person)])
        assert reasons.variables[(way * reasons.by_variable).argmax()] == "P3"
        assert reasons.bands[(way * reasons.by_band).argmax()] in ((8, 10), (10, 13), (13, 20))
        text = reason_lines(reasons, model)[1]
        assert text.startswith("P3") and "power" in text and place in text


def test_a_rhythm_that_several_electrodes_share_is_put_down_to_them():
    values, person = planted.people(4, count=28)
    random, shared = np.random.default_rng(13), [3, 4, 5]
    values += 12 * planted.noise(random, (len(person), 256, 3), 0.8) @ random.normal(1, 1, (3, 19))
    turns = 6 * np.arange(256) / planted.RATE + random.random((len(person), 1))
    values[:, :, shared] += (9 * np.sin(2 * np.pi * turns) * (person % 2)[:, None])[:, :, None]
    data = planted.eeg(values, np.where(person % 2, "patient", "control"), person)
    model = fit_model(data[np.flatnonzero(person < 24)], Settings.of())
    for new in range(24, 28):
        reasons = explain_answer(model, data[np.flatnonzero(person == new)])
        doublings = np.log2(reasons.answer / (1 - reasons.answer))
        shares = reasons.by_variable / doublings
        assert set() < {detail.variable for detail in reasons.details} <= set(shared)
        assert shares[shared].min() > 0 and shares[shared].sum() > 0.4
        assert abs(np.delete(shares, shared)).max() < 0.05
        assert (reasons.by_band / doublings).max() > 0.6


@pytest.mark.parametrize("preset", ["recommended", "m1"])
def test_the_time_that_moved_an_answer(preset):
    values = np.random.default_rng(0).normal(0, 0.3, (61, 64, 4))
    values[::2, 24:32, 2] += np.tile([3, -1], 4)
    data = make_dataset(values, np.where(np.arange(61) % 2, "well", "ill"))
    changes = {"cube.grid": (6, 6, 6), "readout.method": "linear", "cube.firing_threshold": 0.3}
    model = fit_model(data[np.arange(60)], Settings.of(preset, changes))
    reasons = explain_answer(model, data[np.array([60])])
    assert (reasons.by_variable.argmax(), reasons.edges[reasons.by_time.argmax()]) == (2, 24)


def test_a_forecasts_moves_follow_the_planted_cause():
    data = planted.forecast(planted.weather(0, 1, 4, 1.5, weeks=900))
    model, moves = (
        fit_model(data[np.arange(800)], Settings.of(changes={"cube.grid": (8, 8, 8)})),
        [],
    )
    for sample in range(820, 880):
        moves.append(explain_answer(model, data[np.array([sample])]).by_time)
    follows = np.corrcoef(data.values[820:880, 8, 1], np.transpose(moves))[0, 1:]
    assert follows.argmax() == 5 and follows[5] > 0.6  # the part that holds point 8


def test_a_model_of_noise_has_no_reasons_and_says_so():
    model, new = fit_model(planted.sham_groups(0), Settings.of()), planted.sham_groups(1)
    lines = reason_lines(explain_answer(model, new[np.arange(8)]), model)
    assert (
        "No single variable" in lines[1]
        and "no up-to-date score, so they may mean nothing" in lines[-1]
    )
    with pytest.raises(ValueError, match="no answer to explain"):
        explain_answer(model, replace(new, values=0 * new.values)[np.arange(8)])


def test_a_nearer_forecast_counts_its_times_from_its_own_date(tmp_path):
    path = saved(weather(200), tmp_path / "t.csv")
    model = fit_model(imported(path, windows__horizon=4, windows__length=8), Settings.of())
    new = read_for_model(path, model)
    coming = np.flatnonzero(new.timeline.pending)[:4]
    assert [explain_answer(model, new[coming[[n]]]).target_point for n in range(4)] == [
        8,
        9,
        10,
        11,
    ]
