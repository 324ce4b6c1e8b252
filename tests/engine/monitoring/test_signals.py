"""Recordings that are replayed, and signals that arrive piece by piece."""

import json
import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neucube_gui as nc
from neucube_gui.cli import main
from neucube_gui.common.errors import InputError
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.stages import partial_fit
from neucube_gui.engine.monitoring.alarms import Alarms, Vote, cases_of
from neucube_gui.engine.monitoring.feed import Batch
from neucube_gui.engine.monitoring.live_signal import LiveSignal
from neucube_gui.engine.monitoring.log import Log
from neucube_gui.engine.monitoring.rule import AlarmRule
from neucube_gui.engine.monitoring.sources import open_file
from neucube_gui.engine.monitoring.watch import Watch
from neucube_gui.engine.readers.recordings.channels import Channel
from neucube_gui.engine.readers.recordings.open import open_recording
from neucube_gui.engine.storage.model_file import save_model
from support.monitoring import attack_model
from support.raw_files import imported, write_attacks, write_edf, write_scalp

CHANNELS = [Channel("C3", scale=1), Channel("O2", scale=1)]
CLEANINGS = [
    {},
    {"signals__rate": 80, "signals__reference": "average", "signals__baseline": True},
    {"signals__high_pass": 1, "signals__notch": 40, "signals__forward_only": True},
    {"signals__high_pass": 0.5, "signals__low_pass": 30, "signals__notch": 40},
]


def watching(model, path, speed=math.inf, log=None):
    return Watch(model, open_file(model, path, speed), AlarmRule.of(model), log)


def to_the_end(watch):
    readings = []
    while not watch.feed.finished:
        readings += watch.step()
    return readings


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 15, (100 * seconds, 2))


def run(capsys, *words):
    code = main(list(map(str, words)))
    out, err = capsys.readouterr()
    return code, [json.loads(line) for line in out.splitlines()], err


@pytest.mark.parametrize("cleaning", CLEANINGS, ids=range(len(CLEANINGS)))
def test_replay_and_a_live_signal_give_the_risks_of_a_prediction(tmp_path, cleaning):
    model, path = attack_model(**cleaning), write_attacks(tmp_path / "new.edf", [40], 90, False)
    samples = nc.read_for_model(path, model)
    risks = model.predict(samples).outputs[:, model.classes.index("attack")]
    for speed in (math.inf, 200):
        replayed = to_the_end(watching(model, path, speed))
        assert [each.risk for each in replayed] == pytest.approx(risks, abs=1e-6)
        assert [each.cells["sample"] for each in replayed] == samples.sample_names.tolist()

    recording, live = open_recording(path), LiveSignal(model, "live", CHANNELS, 100, 0)
    values = recording.read([0, 1], 0, 9000).T * recording.channels[0].scale
    news = [each for piece in np.array_split(values, 701) for each in live.add(piece)]
    cut = [each.samples.values for each in news + live.break_off(0) if isinstance(each, Batch)]
    assert np.concatenate(cut) == pytest.approx(samples.values, abs=1e-6)


@given(st.lists(st.integers(0, 900), max_size=12))
def test_windows_do_not_depend_on_how_the_signal_was_split(cuts):
    live, values = LiveSignal(attack_model(), "live", CHANNELS, 100, 5), noise(9)
    batches = [each for piece in np.split(values, sorted(cuts)) for each in live.add(piece)]
    assert np.array_equal(
        np.vstack([b.samples.values for b in batches]), values[:800].reshape(4, -1, 2)
    )
    assert np.concatenate([each.times for each in batches]).tolist() == [7, 9, 11, 13]


def test_a_channel_that_is_lacking_is_interpolated_as_for_a_prediction(tmp_path):
    for person in range(8):
        write_scalp(tmp_path / f"study/{'ab'[person % 2]}/{person}.edf")
    model = fit_model(imported(tmp_path / "study"), nc.Settings.of(changes={"cube.shape": "grid"}))
    samples = nc.read_for_model(path := write_scalp(tmp_path / "new.edf", ["O2"]), model)
    watch = watching(model, path)
    risks = model.predict(samples).outputs[:, model.classes.index(watch.rule.classes[0])]
    assert [each.risk for each in to_the_end(watch)] == pytest.approx(risks, abs=1e-6)
    assert "O2 (missing)" in watch.feed.remark

    recording = open_recording(path)
    live = LiveSignal(model, "live", recording.channels, 100, 0)
    batches = live.add(recording.read(list(range(18)), 0, 1000).T)
    assert np.vstack([b.samples.values for b in batches]) == pytest.approx(samples.values)
    assert live.trace().values.any()
    with pytest.raises(InputError, match="needs the channels"):
        LiveSignal(model, "live", recording.channels[:9], 100, 0)


def test_memory_stays_level():
    live = LiveSignal(attack_model(), "live", CHANNELS, 100, 0)
    live.add(values := noise(100))
    tracemalloc.start()
    for _ in range(20):
        live.add(values)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < values.nbytes


def test_a_channel_that_was_dead_at_the_start_is_used_once_it_lives():
    live, dead = LiveSignal(attack_model(), "live", CHANNELS, 100, 0), noise(30) * [1, 0]
    assert np.isnan(live.add(dead)[-1].samples.values[:, :, 1]).all()
    assert "O2 (flat)" in live.remark
    assert np.isfinite(live.add(noise(60))[-1].samples.values).all() and not live.remark


def test_an_attack_raises_one_alarm_and_noise_none(tmp_path):
    watch = watching(attack_model(), write_attacks(tmp_path / "new.edf", [100], 600, False))
    readings = to_the_end(watch)
    [alarm] = watch.alarms.raised
    assert 100 < alarm.raised <= 108 and 120 < alarm.ended <= 130 and alarm.label == "attack"
    assert all(each.alarm == (alarm.raised <= each.time < alarm.ended) for each in readings)


@pytest.mark.parametrize("old", [False, True])
def test_flat_signal_and_gaps_get_no_risk(tmp_path, old):
    values = noise(40).T
    values[:, 1000:1600] = 0
    path = write_edf(tmp_path / "new.edf", values, ("C3", "O2"), notes=[(25, 4, "BAD_cable")])
    model = replace(attack_model(), familiarity=None) if old else attack_model()
    problems = {each.time: each for each in to_the_end(watching(model, path)) if each.problem}
    assert list(problems) == [12, 14, 16, 25]
    assert "flat" in problems[12].problem and "gap" in problems[25].problem
    assert all(e.facts["risk"] is e.facts["prediction"] is None for e in problems.values())


def test_judged_alarms_are_logged_and_can_be_taught(tmp_path):
    model, log = attack_model(), Log(tmp_path / "log.csv")
    watch = watching(model, write_attacks(tmp_path / "new.edf", [20, 80], 120, False), log=log)
    to_the_end(watch)
    real, false = watch.alarms.raised
    watch.decide(real, "confirmed")
    watch.decide(false, "rejected")
    cases = cases_of(model, watch.alarms.untaught())
    assert cases.targets.tolist() == ["attack"] * len(real.windows) + ["background"] * len(
        false.windows
    )
    assert len(real.windows) >= 9
    rejected = cases[np.flatnonzero(cases.targets == "background")]
    before, after = (
        each.predict(rejected).outputs[:, model.classes.index("attack")].mean()
        for each in (model, partial_fit(model, rejected))
    )
    assert after < before
    rows = pd.read_csv(log.path)
    assert (rows["event"] == "risk").sum() == 60
    events = rows[rows["event"] != "risk"]["event"].tolist()
    assert events == ["started", *["alarm", "alarm ended"] * 2, "confirmed", "rejected"]


def test_a_log_is_continued_after_a_cut_line_and_never_spoils_another_file(tmp_path):
    Log(path := tmp_path / "log.csv")
    path.write_bytes(path.read_bytes() + b"2027-01")
    (log := Log(path)).write([[2, "=cmd", "risk"]])
    assert pd.read_csv(path)["site"].tolist()[1:] == ["'=cmd"]
    path.unlink()
    path.mkdir()
    log.write([[4]])
    assert "not being written" in log.fault
    (other := tmp_path / "data.csv").write_text("a,b\n")
    with pytest.raises(InputError, match="no monitor's log"):
        Log(other)
    assert other.read_text() == "a,b\n"


def test_the_command_prints_what_predict_does_and_refuses_clearly(tmp_path, capsys):
    save_model(attack_model(), model := tmp_path / "model.neucube")
    path = write_attacks(tmp_path / "new.edf", [10], 40, False)
    _, [whole], _ = run(capsys, "predict", model, path, "--json")
    code, lines, _ = run(capsys, "monitor", model, path, "--fast")
    assert code == 0 and [line["time"] for line in lines] == list(range(2, 42, 2))
    for line, row in zip(lines, whole["predictions"], strict=True):
        assert {key: line[key] for key in row} == pytest.approx(row, abs=1e-5)
    assert any(line["alarm"] for line in lines)
    for words, cause in (
        ([tmp_path / "absent.edf"], "does not exist"),
        ([write_edf(tmp_path / "other.edf", labels=("Cz",)), "--fast"], "no channel C3"),
        ([path, "--alarm-for", "fit"], "not one of the model's classes"),
        ([path, "--speed", "0"], "above 0"),
        (["lsl:"], "lsl:NAME"),
    ):
        code, lines, err = run(capsys, "monitor", model, *words)
        assert (code, lines) == (2, []) and cause in err


def test_a_headsets_text_is_followed_as_it_is_written(tmp_path):
    model, values = attack_model(), noise(20)
    stamps = 1.7e9 + np.arange(2000) / 100 + 30 * (np.arange(2000) >= 1500)
    frame = pd.DataFrame({"timestamp": stamps, "O2 (uV)": values[:, 1], "C3 (uV)": values[:, 0]})
    text, path = frame.round(3).to_csv(index=False).encode(), tmp_path / "headset.csv"
    path.write_bytes(b"")
    watch, readings = watching(model, path, None), []
    for start in range(0, len(text), 2999):  # cut in the middle of rows
        with path.open("ab") as file:
            file.write(text[start : start + 2999])
        readings += watch.step(0)
    risks = model.predict(nc.read_for_model(path, model)).outputs[:, model.classes.index("attack")]
    assert [each.risk for each in readings if not each.problem] == pytest.approx(risks, abs=1e-5)
    assert ["gap" in each.problem for each in readings] == [False] * 7 + [True] + [False] * 2


@pytest.mark.slow
def test_the_replayed_seizure_alarms_within_15_seconds(reference):
    folder = reference / "recordings" / "seizure"
    model = fit_model(nc.read_dataset(folder / "train"), nc.Settings.of())
    to_the_end(watch := watching(model, folder / "new"))
    [raised] = [alarm.raised for alarm in watch.alarms.raised if alarm.raised > 600]
    assert 1100 < raised <= 1115


def test_an_alarm_ends_when_another_class_is_sought_and_is_taught_as_raised(tmp_path):
    model, log = attack_model(), Log(tmp_path / "log.csv")
    watch = watching(model, write_attacks(tmp_path / "new.edf", [20], 80, False), 100, log)
    while not watch.alarms.raised:
        watch.step(0)
    watch.use(AlarmRule.of(model, "background"))
    to_the_end(watch)
    attack, background = watch.alarms.raised
    assert (attack.title, background.title) == ("attack", "background")
    assert attack.ended <= background.raised
    watch.decide(attack, "rejected")
    watch.decide(background, "rejected")
    assert watch.alarms.untaught() == [(attack, "background"), (background, "attack")]
    events = pd.read_csv(log.path)["event"]
    assert events[events.str.startswith("alarm")].tolist() == ["alarm", "alarm ended", "alarm"]


def test_an_alarm_outlasts_a_gap_until_most_windows_are_calm():
    alarms, rule = Alarms(), AlarmRule("attack", 0.6, ("attack",), votes=5, held=0.8)

    def hear(*risks):
        return [alarms.hear("", Vote(0.0, r, "attack", noise(1)), rule, False)[1] for r in risks]

    assert hear(0.9, 0.9, 0.9) == [False, False, True]
    alarms.interrupt()
    assert hear(0.7, 0.1, 0.1, 0.1) == [True, True, True, False] and len(alarms.raised) == 1
