"""A new recording gets its own answer, or a reason. All signals are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from neucube_gui import Settings, make_dataset, read_for_model
from neucube_gui.common.errors import InputError
from neucube_gui.engine.importing.load import read_for_prediction
from neucube_gui.engine.importing.load_labelled import read_labelled
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.model.teaching import Lesson
from neucube_gui.engine.reporting.prediction_tables import overall_columns
from support.raw_files import imported, saved, write_attacks, write_clinic, write_edf

SMALL = Settings.of(changes={"cube.shape": "grid", "cube.grid": (5, 5, 5)})
CHANNELS = ("Fp1", "C3", "O2")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = write_clinic(tmp_path_factory.mktemp("old") / "clinic")
    return fit_model(imported(folder, signals__reject=300), SMALL)


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("listed")
    for number in range(1, 7):
        write_edf(folder / f"P{number}.edf", hertz=10 + number % 2 * 10)
    saved(people(), folder / "people.csv")
    return fit_model(imported(folder), SMALL)


def people(classes=("control", "ill")):
    return pd.DataFrame(
        {"patient": range(1, 7), "age": range(61, 67), "diagnosis": classes[::-1] * 3}
    )


@pytest.mark.parametrize(
    ("name", "age"),
    [
        ("P055_visit1", np.nan),
        ("EEG_55_1", np.nan),
        ("P2_visit1", 62),
        ("EEG_2021-03-04_visit1_P3", 63),
        ("Lab2_1", np.nan),
    ],
)
def test_a_file_finds_its_own_row_whatever_comes_with_it(name, age, listed, tmp_path):
    paths = [write_edf(tmp_path / f"{name}.edf"), saved(people(), tmp_path / "people.csv")]
    for others in ([], [write_edf(tmp_path / "5.edf")]):
        new = read_for_prediction([*paths, *others], listed)
        assert new.static["age"][new.files == f"{name}.edf"][0] == pytest.approx(age, nan_ok=True)


def test_a_class_in_another_case_is_no_new_class(listed, tmp_path):
    table = saved(people(("Control", "ILL")), tmp_path / "people.csv")
    paths = [write_edf(tmp_path / "P1.edf"), write_edf(tmp_path / "P2.edf"), table]
    assert read_labelled(paths, listed)[0].classes == listed.classes


def test_an_event_in_other_words_is_asked_about_before_teaching(tmp_path):
    model = fit_model(imported(write_attacks(tmp_path / "a.edf", (30, 100, 170, 250))), SMALL)
    values = np.random.default_rng(0).normal(0, 15, (2, 30_000))
    for text, doubts in (("Attack 2", 1), ("no attack", 0), ("eyes open", 0)):
        notes = [(30, 20, "attack"), (100, 20, text)]
        path = write_edf(tmp_path / "b.edf", values, ("C3", "O2"), notes=notes)
        lesson = Lesson.of(model, read_labelled([path], model)[0])
        assert sum("in other words" in each for each in lesson.doubts) == doubts


def test_every_file_is_accounted_for(model, tmp_path):
    wild = np.random.default_rng(0).normal(0, 15, (3, 1000))
    wild[0, 250::100] = 900
    write_edf(tmp_path / "wild.edf", wild)
    write_edf(tmp_path / "short.edf", wild[:, :100])
    new = read_for_model(tmp_path, model)
    assert "swings by more than 300" in overall_columns(new, model.predict(new))["problem"][0]
    assert "1 recording that gave no epoch was left out: short.edf." in new.notes


@pytest.mark.parametrize(("end", "told"), [("_REF", False), (":G2", False), ("-AVG", True)])
def test_another_reference_is_pointed_out(end, told, model, tmp_path):
    path = write_edf(tmp_path / "a.edf", labels=[name + end for name in CHANNELS])
    assert ("another reference" in " ".join(read_for_model(path, model).notes)) == told


def test_ready_samples_may_spell_electrodes_their_way_but_must_say_another_rate(model):
    values = np.random.default_rng(0).normal(0, 15, (2, 400, 3))
    plain = make_dataset(values[:, :200], variables=CHANNELS)
    spelled = replace(plain, variables=("EEG FP1-REF", "C3..", "o2"))
    assert np.array_equal(model.predict_all(spelled).outputs, model.predict_all(plain).outputs)
    with pytest.raises(InputError, match="do not say their rate"):
        model.predict(make_dataset(values, variables=CHANNELS))


def test_a_new_night_may_spell_its_stages_otherwise(tmp_path):
    def night(name, wake, rem):
        stages = [wake, "N2", rem, "N2", "U"] * 3
        values = np.random.default_rng(0).normal(0, 15, (2, 3000 * len(stages)))
        notes = [(30 * n, 30, stage) for n, stage in enumerate(stages)]
        return write_edf(tmp_path / name, values, ("C3", "O2"), notes=notes)

    model = fit_model(known := imported(night("a.edf", "W", "R")), SMALL)
    assert model.classes == ("N2", "R", "W")
    new = read_labelled([night("b.edf", "Wake", "REM")], model)[0]
    assert new.targets.tolist() == known.targets.tolist()
