import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from neucube_gui import Settings, explain, finding_facts, make_dataset, read_dataset
from neucube_gui.engine.data.montage import electrode_positions
from neucube_gui.engine.findings.explain import findings_of
from neucube_gui.engine.model.pipeline import Pipeline
from neucube_gui.engine.reporting.finding_tables import finding_rows
from neucube_gui.engine.reporting.finding_words import cautions, statements
from neucube_gui.engine.snn.simulator.network import RHYTHM
from support import no_signal, planted

SMALL = {"cube.shape": "grid", "cube.grid": (4, 4, 4)}


def distance(found, electrode):
    away = [neuron.position for neuron in found.neurons] - electrode_positions((electrode,))
    return np.linalg.norm(away, axis=1).mean()


@pytest.mark.parametrize("preset", ["recommended", "m1"])
def test_a_rhythm_comes_first_with_its_electrode_band_and_sign(preset):
    found = explain(planted.rhythm(0, "O2", 11.5), Settings.of(preset))
    assert statements(found)[0].text == "“patient” shows more 10–13 Hz power at O2 than “control”."
    assert {found.variables[effect.variable] for effect in found.effects} == {"O2"}
    assert preset == "m1" or distance(found, "O2") < 45


def test_a_brief_wave_is_timed_from_its_event():
    found = explain(planted.brief_wave(0, "Cz", 70, -9))
    first, text = found.effects[0], statements(found)[0].text
    assert first.start <= 70 < first.stop <= first.start + 16 and first.higher_in == "standard"
    assert text.startswith("“target” shows a more negative wave at Cz than “standard”, at 0.2")
    assert distance(found, "Cz") < 45


@pytest.mark.parametrize("dated", [True, False])
def test_a_lagged_effect_is_found_once_with_its_response(dated):
    found = explain(planted.forecast(planted.weather(0, 1, 5, -0.5), dated=dated))
    [effect], unit = found.effects, "weeks" if dated else "points"
    assert statements(found)[0].text == f"Higher rain 5 {unit} before goes with lower cases."
    assert np.polyfit(effect.response.x, effect.response.y, 1)[0] == pytest.approx(-0.5, abs=0.15)
    assert finding_rows(found)[1][6:8] == [-5, -5]


def test_a_response_that_bends_at_one_end():
    series = planted.weather(0, weeks=1500)
    series[2:, -1] += 1.5 * np.maximum(0, series[:-2, 0] - np.quantile(series[:, 0], 0.88))
    text = statements(explain(planted.forecast(series), Settings.of(changes=SMALL)))[0].text
    assert text == "Unusually high temperature 2 weeks before goes with higher cases."


def test_a_variable_that_could_stand_in_is_named():
    series = planted.weather(0, 0, 3, 0.6)
    series[:, 2] = series[:, 0] + np.random.default_rng(0).normal(0, 0.3, len(series))
    [effect] = explain(planted.forecast(series), Settings.of(changes=SMALL)).effects
    assert {effect.variable, *effect.stand_ins} == {0, 2}


def test_a_value_and_one_class_of_three():
    random = np.random.default_rng(0)
    values, amount = random.normal(size=(90, 40, 3)), np.arange(90) % 3
    values[:, 10:20, 1] -= amount[:, None]
    first = explain(make_dataset(values, amount, task="regression")).effects[0]
    assert (first.variable, first.start, first.stop, first.higher_in) == (1, 10, 20, "low")
    values[:, 10:20, 1] += (amount == 1)[:, None]
    first = explain(make_dataset(values, np.array(list("abc"))[amount])).effects[0]
    assert (first.label, first.sign) == ("c", -1) and first.higher_in in "ab"


TRAPS = {
    "people who differ": lambda random, _: no_signal.subjects(16, random),
    "a rare class": lambda random, _: no_signal.independent(4, 56, random),
    "drift": lambda random, _: no_signal.drift(40, random),
    "season": lambda random, _: planted.shared_season(random.integers(1000)),
    "shared weather": lambda *given: no_signal.shared_weather("classes", *given),
    "random walks": lambda random, _: planted.forecast(random.normal(size=(400, 5)).cumsum(0)),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_nothing_stands_out_of_nothing(trap, tmp_path):
    sets = (TRAPS[trap](np.random.default_rng(seed), tmp_path) for seed in range(12))
    assert sum(bool(explain(data, Settings.of(changes=SMALL)).effects) for data in sets) <= 2


def test_too_few_people_is_said():
    found = explain(no_signal.subjects(6, np.random.default_rng(0)))
    assert not found.effects and "6 subjects are too few" in found.methods[0]


@examples(max_examples=40)
@given(st.data())
def test_awkward_samples_give_findings_that_can_be_told(data):
    random = np.random.default_rng(data.draw(st.integers(0, 99)))
    count, points, width = (data.draw(st.integers(*span)) for span in ((2, 40), (1, 70), (1, 4)))
    targets = np.arange(count) % data.draw(st.integers(2, 4))
    values = random.normal(size=(count, points, width)) + 3 * targets[:, None, None]
    values[:, :, -1] *= data.draw(st.booleans())
    values[:, 1:][random.random(values[:, 1:].shape) < data.draw(st.sampled_from([0, 0.6]))] = (
        np.nan
    )
    values[::2, 1 + points // 2 :] = np.nan if data.draw(st.booleans()) else 0
    dataset = make_dataset(
        values,
        targets,
        task=data.draw(st.sampled_from(["classification", "regression"])),
        groups=data.draw(st.sampled_from([None, np.zeros(count), np.arange(count) // 3])),
        sampling_rate=data.draw(st.sampled_from([None, 100])),
    )
    found = explain(dataset, Settings.of(data.draw(st.sampled_from(["recommended", "m1"])), SMALL))
    facts = json.loads(json.dumps(finding_facts(found), allow_nan=False))
    for effect in facts["effects"]:
        assert 0 <= effect["start"] < effect["stop"] <= points and effect["p"] <= 0.05


@pytest.mark.slow
def test_alzheimers_slowing_and_nothing_with_shuffled_subjects(reference):
    data = read_dataset(reference / "eeg-alzheimer/ad_vs_control.npz")
    power = [e for e in finding_facts(explain(data))["effects"] if e["feature"] == "power"]
    seen = {(e["variable"], *e["band"], e["higher_in"]) for e in power}
    assert {("O2", 10, 13, "control"), ("F7", 4, 6, "AD")} <= seen
    _, first, subject = np.unique(data.groups, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(0).permutation(data.targets[first])[subject]
    sham = explain(replace(data, targets=shuffled))
    assert not (sham.effects or sham.neurons or sham.link_differences)


def test_the_neurons_that_unmix_a_rhythm_are_among_those_that_show_it():
    pipeline = Pipeline(planted.rhythm(0, "O2", 11.5), Settings.of())
    found, families = findings_of(pipeline), pipeline.trained().cube.families
    unmixing = [each for each in found.neurons if families[each.neuron] == RHYTHM]
    assert len(unmixing) >= 3
    assert all(each.higher_in == found.effects[each.effect].higher_in for each in unmixing)


def test_that_few_people_stand_only_for_themselves_is_said_once():
    values = np.random.default_rng(0).normal(size=(120, 60, 3))
    found = explain(make_dataset(values, np.arange(120) % 2, groups=np.arange(120) // 40))
    assert " ".join(cautions(found)).count("too few to stand for others") == 1


def test_the_average_reference_spreads_no_focus_over_the_head():
    """It would add about seven effects elsewhere to each study. One in six studies may be luck."""
    focus, person, strays = {"T7": 2, "F7": 1.2, "P7": 1.2}, np.repeat(np.arange(24), 10), []
    for random in map(np.random.default_rng, range(6)):
        values = planted.noise(random, (len(person), 256, 19), 0.8)
        values += 0.6 * planted.noise(random, (len(person), 256, 1), 0.8)
        theta = np.sin(2 * np.pi * (5 * np.arange(256) / 128 + random.random((len(person), 1))))
        strengths = [focus.get(electrode, 0) for electrode in planted.ELECTRODES]
        values += (theta * (person % 2)[:, None])[:, :, None] * strengths
        data = make_dataset(
            values, person % 2, variables=planted.ELECTRODES, groups=person, sampling_rate=128
        )
        found = [data.variables[effect.variable] for effect in explain(data).effects]
        assert set(found) >= set(focus)
        strays += [electrode for electrode in found if electrode not in focus]
    assert len(strays) <= 1


def test_of_several_classes_the_one_that_differs_most_is_told():
    """Waking lacks slow waves more steadily than deep sleep has them."""
    random, stage = np.random.default_rng(0), np.tile(np.arange(5).repeat(4), 18)
    slow = np.sin(2 * np.pi * (2 * np.arange(400) / 100 + random.random((len(stage), 1))))
    depth = np.where(stage == 4, random.lognormal(2, 0.8, 90).repeat(4), 1.5 * (stage > 0))
    values = (random.normal(size=slow.shape) + depth[:, None] * slow)[:, :, None]
    names = np.array(["W", "N1", "N2", "REM", "N3"])[stage]
    found = explain(make_dataset(values, names, groups=np.arange(360) // 60, sampling_rate=100))
    slowest = [each for each in found.effects if each.feature == "power" and each.band[0] < 2]
    assert [(each.label, each.sign) for each in slowest] == [("N3", 1)]
