"""Recordings with their labels as clinics and sleep laboratories keep them. All are simulated."""

import datetime

import edfio
import numpy as np
import pandas as pd
import pytest

from neucube_gui import Settings, evaluate, read_for_model
from neucube_gui.common.errors import InputError
from neucube_gui.engine.model.pipeline import fit_model
from support.planted import ELECTRODES
from support.raw_files import imported, saved, write_attacks, write_edf, write_scalp

SMALL = Settings.of(changes={"cube.shape": "grid", "cube.grid": (5, 5, 5)})
STAGES = np.repeat(["W", "N1", "N2", "N3", "REM"], [3, 2, 4, 3, 2]).tolist()
LIGHTS_OFF = datetime.datetime(2020, 1, 1, 23, 57)


def write_night(path):
    signal = np.random.default_rng(0).normal(0, 20, 3000 * len(STAGES))
    channel = edfio.EdfSignal(signal, 100, label="C4-M1", physical_dimension="uV")
    edfio.Edf([channel], starttime=LIGHTS_OFF.time()).write(path)


def write_hypnogram(path, stages=STAGES, more=()):
    notes = [*((30 * n, 30, stage) for n, stage in enumerate(stages)), *more]
    annotations = [edfio.EdfAnnotation(*note) for note in notes]
    edfio.Edf([], annotations=annotations, starttime=LIGHTS_OFF.time()).write(path)


def clock(epoch):
    return f"{LIGHTS_OFF + datetime.timedelta(seconds=30 * epoch):%H:%M:%S}"


HYPNOGRAMS = {
    "": lambda n, stage: stage,
    "Epoch,Stage\n": lambda n, stage: f"{n + 1},{stage}",
    "onset,stage\n": lambda n, stage: f"{30 * n},{stage}",
    "start,stage\n": lambda n, stage: f"{30 * n},{stage}" * (stage != STAGES[n - 1]),
    "Start,End,Stage\n": lambda n, stage: f"{clock(n)},{clock(n + 1)},{stage}",
    "Sleep Stage\tTime [hh:mm:ss]\tDuration[s]\n": lambda n, stage: f"{stage}\t{clock(n)}\t30",
}


@pytest.mark.parametrize("header", HYPNOGRAMS)
def test_a_hypnogram_in_text_gives_each_epoch_its_stage(header, tmp_path):
    write_night(tmp_path / "night1.edf")
    lines = filter(None, (HYPNOGRAMS[header](*each) for each in enumerate(STAGES)))
    (tmp_path / "night1_hypnogram.txt").write_text(header + "\n".join(lines))
    dataset = imported(tmp_path)
    assert dataset.targets.tolist() == STAGES and dataset.values.shape[1] == 3000


def test_a_bare_list_of_stages_must_fit_its_recording(tmp_path):
    write_night(tmp_path / "night1.edf")
    (tmp_path / "night1_hypnogram.txt").write_text("\n".join(STAGES[:-4]))
    with pytest.raises(InputError, match=r"lists 10 stages.*14 epochs"):
        imported(tmp_path)


def test_apnoeas_and_spellings_do_not_change_the_stages(tmp_path):
    apnoeas = [(32 + 45 * n, 22, "Obstructive apnea") for n in range(8)]
    spelled = [f"Sleep stage {stage.removeprefix('N').replace('REM', 'R')}" for stage in STAGES]
    for name, stages in (("night1", STAGES), ("night2", spelled)):
        write_night(tmp_path / f"{name}.edf")
        write_hypnogram(tmp_path / f"{name}-Hypnogram.edf", stages, apnoeas)
    assert imported(tmp_path).targets.tolist() == 2 * STAGES


@pytest.mark.parametrize("orphan", ["night12", "night1", "night110"])
def test_a_hypnogram_is_not_given_to_another_night(orphan, tmp_path):
    for name in ("night11", "night20"):
        write_night(tmp_path / f"{name}.edf")
    write_hypnogram(tmp_path / f"{orphan}-Hypnogram.edf")
    with pytest.raises(InputError, match=f"{orphan}-Hypnogram.*not among these files"):
        imported(tmp_path)


def test_marks_of_a_start_and_an_end_are_one_event_and_remarks_are_none(tmp_path):
    signals = np.random.default_rng(0).normal(0, 15, (2, 20_000))
    marks = [(40, None, "Seizure onset"), (60, None, "seizure end"), (5, None, "Eyes closed")]
    for person in range(3):
        write_edf(tmp_path / f"p{person}.edf", signals + person, ("C3", "O2"), notes=marks)
    dataset = imported(tmp_path)
    assert set(dataset.classes) == {"Seizure", "background"}
    assert set(dataset.timeline.onset[dataset.targets == "Seizure"]) == set(range(40, 60, 2))


def test_events_of_a_misspelled_file_stop_the_import_and_of_an_absent_one_are_noted(tmp_path):
    for person in (1, 2, 3):
        write_attacks(tmp_path / f"pt{person}.edf", [50], 100, marked=False)
    table = pd.DataFrame({"file": ["pt1", "pt2", "patient3"], "onset": 50, "duration": 20})
    saved(table, tmp_path / "events.csv")
    with pytest.raises(InputError, match=r"patient3.*If it is “pt3\.edf”"):
        imported(tmp_path)
    saved(table.replace("patient3", "pt9"), tmp_path / "events.csv")
    assert "are not used (row 4)" in " ".join(imported(tmp_path).notes)


@pytest.mark.parametrize(
    ("file", "key"), [("EEG_P{:03}_2021", "P{:03}"), ("P{:03}", "{}"), ("S{:02}", "S{:02}")]
)
def test_a_table_finds_its_patients_within_the_files_names(file, key, tmp_path):
    people = [1, 2, 4, 5, 7, 8]
    for person in people:
        write_edf(tmp_path / f"{file.format(person)}.edf")
    ill = ["yes" if person % 2 else "no" for person in people]
    table = pd.DataFrame({"ID": map(key.format, people), "Epilepsy": ill, "Age": range(30, 36)})
    saved(pd.concat([table[::-1], table[:2]]), tmp_path / "patients.csv")
    dataset = imported(tmp_path)
    assert dataset.targets[::5].tolist() == ill
    if key.startswith("S"):  # new numbers would be taken for the clinic's own
        assert dataset.groups[::5].tolist() == table.ID.tolist()


def test_a_channel_that_one_file_lacks_is_interpolated_in_training_and_predicting(tmp_path):
    for person in range(8):
        write_scalp(tmp_path / f"study/{'ab'[person % 2]}/{person}.edf", ["Cz"] * (person == 0))
    dataset = imported(tmp_path / "study")
    assert len(dataset.variables) == 19 and "Cz in S01 (missing)" in " ".join(dataset.notes)
    model = fit_model(dataset, SMALL)
    new = read_for_model(write_scalp(tmp_path / "new.edf", ["O2"]), model)
    rebuilt, beside = (new.values[:, :, new.variables.index(n)].ravel() for n in ("O2", "O1"))
    assert np.corrcoef(rebuilt, beside)[0, 1] > 0.9
    write_scalp(tmp_path / "study/a/few.edf", ELECTRODES[6:])
    with pytest.raises(InputError, match=r"“few\.edf” has no channel"):
        imported(tmp_path / "study")


@pytest.mark.parametrize("by_class", [True, False])
def test_a_machine_for_each_class_is_said_beside_the_score(by_class, tmp_path):
    for person in range(12):
        rate = (100, 200)[person % 2 if by_class else person // 6]
        write_scalp(tmp_path / f"{'ab'[person % 2]}/{person}.edf", rate=rate)
    notes = " ".join(evaluate(imported(tmp_path), SMALL).notes)
    assert ("told apart by their sampling rate" in notes) == by_class


@pytest.mark.parametrize("names", ["Smith_1 Jones_2 Brown_1 Wu_2", "HC01 HC02 PD01 PD02"])
def test_a_visits_or_a_groups_own_number_names_no_patient(names, tmp_path):
    for name in names.split():
        write_edf(tmp_path / f"{name}.edf")
    saved(pd.DataFrame({"ID": [1, 2, 3, 4], "Diagnosis": list("aabb")}), tmp_path / "people.csv")
    assert imported(tmp_path).targets is None


def test_a_participants_table_with_a_time_and_a_duration_is_no_list_of_events(tmp_path):
    for person in range(4):
        write_edf(tmp_path / f"p{person}.edf")
    table = {"ID": [f"p{n}" for n in range(4)], "Group": list("abab"), "Time": 1, "Duration": 3}
    saved(pd.DataFrame(table), tmp_path / "people.csv")
    assert imported(tmp_path).classes == ("a", "b")


def test_a_block_around_trials_is_no_class_and_an_event_needs_both_ends(tmp_path):
    signals = np.random.default_rng(0).normal(0, 15, (2, 6000))
    trials = [(5 + 4 * n, None, ("face", "house")[n % 2]) for n in range(10)]
    marks = [(1, None, "Task start"), *trials, (50, None, "Task end")]
    task = write_edf(tmp_path / "task.edf", signals, ("C3", "O2"), notes=marks)
    assert imported(task).classes == ("face", "house")
    marks = [(10, None, "Seizure onset"), (25, None, "Seizure end"), (40, None, "Seizure onset")]
    with pytest.raises(InputError, match="“Seizure onset” at 40 s"):
        imported(write_edf(tmp_path / "open.edf", signals, ("C3", "O2"), notes=marks))


def test_a_stage_with_a_name_of_its_own_stays(tmp_path):
    stages = [stage.replace("N3", "SWS") for stage in STAGES]
    write_night(tmp_path / "night1.edf")
    write_hypnogram(tmp_path / "night1-Hypnogram.edf", stages)
    assert imported(tmp_path).targets.tolist() == stages


def test_clock_times_soon_after_midnight_are_not_taken_for_offsets(tmp_path):
    channel = edfio.EdfSignal(np.random.default_rng(0).normal(0, 20, 60_000), 100, label="C4")
    edfio.Edf([channel], starttime=datetime.time(0, 2)).write(tmp_path / "night1.edf")
    times = [f"00:{2 + n // 2:02}:{30 * (n % 2):02}" for n in range(len(STAGES))]
    saved(pd.DataFrame({"Start": times, "Stage": STAGES}), tmp_path / "night1_stages.csv")
    dataset = imported(tmp_path)
    assert dataset.targets.tolist() == STAGES and dataset.timeline.onset[0] == 0


def test_a_machine_for_each_class_is_seen_when_annotations_give_the_classes(tmp_path):
    for person in range(8):
        notes = [(2 * n, 2, ("calm", "alert")[person % 2]) for n in range(5)]
        write_edf(tmp_path / f"{person}.edf", rate=(100, 200)[person % 2], notes=notes)
    assert "told apart by their sampling rate alone" in " ".join(imported(tmp_path).notes)
