"""From the answers for epochs to events."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neucube_gui as nc
from neucube_gui.cli import main
from neucube_gui.engine.events.course import Course, courses_of
from neucube_gui.engine.events.scoring import EventScore, describe_agreement
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.prediction import Prediction
from neucube_gui.engine.reporting.event_tables import describe_events
from support.raw_files import write_attacks, write_clinic, write_edf


def course(risks, truth=None, width=1, onsets=None):
    risks = np.array(risks, float)
    said = Prediction(np.column_stack([1 - risks, risks]), ("background", "attack"))
    onsets = 2.0 * np.arange(len(risks)) if onsets is None else np.array(onsets, float)
    truth = None if truth is None else np.array(truth)
    return Course("a", np.arange(len(risks)), onsets, 2, said, truth, 0, width, 0.5)


def spans(found):
    return [event[:2] for event in found.events]


def test_flickers_go_and_lulls_are_filled():
    assert spans(course([0, 1, 0, 0, 0, 1, 1, 0, 1, 1, 1, 0, 0], width=3)) == [(10, 12)]


def test_an_event_must_reach_the_threshold_and_then_lasts_while_it_is_near():
    assert spans(course([0.4, 0.4, 0, 0, 0.4, 0.6, 0.4, 0.2])) == [(8, 6)]


def test_no_event_spans_a_gap():
    assert spans(course([1, 1, 1, 1], onsets=[0, 2, 60, 62])) == [(0, 4), (60, 4)]


def test_caught_missed_false_and_late():
    truth = [0, 1, 1, 1, 0, 0, 0, 0, 1, 0]
    score = EventScore.of([course([0, 0, 1, 1, 1, 0, 1, 0, 0, 0], truth)])
    assert (score.events, score.caught, score.false_alarms, score.delay) == (2, 1, 1, 2)
    assert score.false_alarms_per_hour == pytest.approx(180)


def test_an_alarm_that_never_stops_is_false_however_common_the_events():
    score = EventScore.of([course([1] * 30, [0, 1, 1] * 10)])
    assert (score.caught, score.false_alarms) == (0, 1)


def test_an_alarm_that_never_stops_catches_nothing():
    score = EventScore.of([course([1] * 30, [0, 0, 0, 0, 0, 1] * 5)])
    assert (score.events, score.caught, score.false_alarms, score.flagged) == (5, 0, 1, 1)


@pytest.mark.parametrize("lasting", [20, 50])
def test_a_model_of_noise_finds_no_event(tmp_path, lasting):
    old, new = np.random.default_rng(lasting).normal(0, 15, (2, 3, 60_000))
    notes = [(onset, lasting, "attack") for onset in (40, 150, 270, 380, 520)]
    dataset = nc.read_dataset(write_edf(tmp_path / "old.edf", old, notes=notes))
    settings = nc.Settings.of(None, {"cube.shape": "grid", "cube.grid": [6, 6, 6]})
    score = nc.evaluate(dataset, settings).events
    assert (score.caught, score.false_alarms) == (0, 0)
    model = fit_model(dataset, settings)
    assert not nc.find_events(model, nc.read_for_model(write_edf(tmp_path / "b.edf", new), model))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.sampled_from([1, 3, 7]))
def test_events_are_in_order_apart_and_within_the_recording(risks, width):
    edges = [
        edge
        for onset, lasts in spans(course(risks, width=width))
        for edge in (onset, onset + lasts)
    ]
    assert (np.diff([-1, *edges, 2 * len(risks) + 1]) > 0).all()


def run(capsys, *words):
    assert main(list(map(str, words))) == 0
    return capsys.readouterr().out


def test_planted_events_are_found_and_none_in_noise(tmp_path, capsys):
    old, model = write_attacks(tmp_path / "old.edf", (30, 100, 170, 250)), tmp_path / "m.neucube"
    small = ("--set", "cube.shape=grid", "--set", "cube.grid=[6,6,6]")
    score = json.loads(run(capsys, "evaluate", old, *small, "--json"))["events"]
    assert (score["events"], score["caught"], score["false_alarms"]) == (4, 4, 0)
    run(capsys, "train", old, *small, "-o", model)
    new = write_attacks(tmp_path / "new.edf", (64, 200), marked=False)
    run(capsys, "predict", model, new, "--events", "-o", table := tmp_path / "events.tsv")
    rows = pd.read_csv(table, sep="\t")[["onset", "duration", "trial_type"]]
    assert rows.to_numpy().tolist() == [[64, 20, "attack"], [200, 20, "attack"]]
    trained = nc.load_model(model)
    found = nc.find_events(trained, nc.read_for_model(new, trained))
    assert found == json.loads(run(capsys, "predict", model, new, "--events", "--json"))["events"]
    quiet = write_attacks(tmp_path / "quiet.edf", (), marked=False)
    assert json.loads(run(capsys, "predict", model, quiet, "--events", "--json"))["events"] == []


def test_a_class_that_is_called_normal_is_no_event(tmp_path):
    spans = [(20 * n, 20, ("normal", "attack")[n % 3 == 1]) for n in range(9)]
    noise = np.random.default_rng(0).normal(0, 15, (3, 18_000))
    dataset = nc.read_dataset(write_edf(tmp_path / "a.edf", noise, notes=spans))
    said = Prediction(1.0 * (dataset.targets[:, None] == dataset.classes), dataset.classes)
    [found] = courses_of(dataset, said)
    assert [event[:3] for event in found.events] == [s for s in spans if s[2] == "attack"]


def test_the_command_line_filters_forward_when_it_predicts_early(tmp_path, capsys):
    folder, small = (
        write_clinic(tmp_path, 4),
        ("--set", "cube.shape=grid", "--set", "cube.grid=[5,5,5]"),
    )
    for command in (["early"], ["evaluate", "--set", "encoding.training_length=0.5"]):
        assert (
            main([*command, str(folder), *small, "--folds=2", "--import=signals.high_pass=1"]) == 0
        )
        assert "forward only" in capsys.readouterr().err


def test_time_that_could_not_be_judged_is_told():
    found = course([0, 0, 0, 0])
    found = replace(found, said=found.said.declining(np.array(["", "flat", "flat", "flat"])))
    assert describe_events([found]).endswith("But 3 of the 4 epochs could not be judged.")


def test_a_stage_does_not_span_an_epoch_that_was_left_out():
    night = replace(course([1, 1, 1], onsets=[0, 2, 6]), quiet=None)
    assert spans(night) == [(0, 4), (6, 2)]


def test_a_night_with_unscored_epochs_is_compared_on_the_rest(tmp_path):
    awake = np.arange(120_000) // 15_000 % 2
    values = np.random.default_rng(0).normal(0, 10, (3, len(awake))) * (1 + 2 * awake)
    notes = [(150 * n, 150, f"Sleep stage {'2W'[n % 2]}") for n in range(8)]
    settings = nc.Settings.of(None, {"cube.shape": "grid", "cube.grid": [5, 5, 5]})
    model = fit_model(nc.read_dataset(write_edf(tmp_path / "a.edf", values, notes=notes)), settings)
    notes[3] = (450, 150, "Sleep stage ?")
    new = nc.read_for_model(write_edf(tmp_path / "b.edf", values, notes=notes), model)
    assert describe_agreement(courses_of(new, model.predict(new))).startswith("100% of 35 epochs")
