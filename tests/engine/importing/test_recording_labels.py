"""Labels from wherever they are kept, and recordings in the shapes that people save them in."""

import shutil
from collections import Counter
from datetime import UTC, datetime

import edfio
import mffpy
import mne
import numpy as np
import pandas as pd
import pytest
import scipy

from neucube_gui.common.errors import InputError
from neucube_gui.engine.importing.load import read_dataset
from support.raw_files import imported, saved, write_edf

NOISE = np.random.default_rng(0).normal(0, 15, (3, 30_000))
INFO = mne.create_info(["C3", "C4", "O1"], 100, "eeg")


def counts(dataset):
    return dict(Counter(dataset.targets.tolist()))


def test_a_table_of_events_labels_only_their_time(tmp_path):
    for name, part in (("rec1", NOISE[:, :4000]), ("rec2", NOISE[:, 4000:8000])):
        write_edf(tmp_path / f"{name}.edf", part)
    events = {"File": ["rec1.edf", "rec2.edf"], "Start (s)": [10, 20], "End (s)": [16, 24]}
    saved(pd.DataFrame(events | {"Label": "seizure"}), tmp_path / "events.csv", sep=";")
    dataset = read_dataset(tmp_path)
    assert counts(dataset) == {"background": 35, "seizure": 5}
    assert dataset.timeline.onset[dataset.targets == "seizure"].tolist() == [10, 12, 14, 20, 22]


def test_bids(tmp_path):
    for person in (1, 2):
        stem = tmp_path / f"sub-0{person}/eeg/sub-0{person}_task-move"
        values = np.vstack([NOISE[:, 4000 * person :][:, :4000], NOISE[0, :4000]])
        write_edf(stem.with_name(f"{stem.name}_eeg.edf"), values, ["C3", "C4", "O1", "X1"])
        events = {"onset": np.arange(1, 36, 3), "duration": "n/a", "trial_type": ["l", "r"] * 6}
        channels = {"name": ["C3", "C4", "O1", "X1"], "type": ["EEG"] * 3 + ["ECG"], "units": "uV"}
        channels["status"] = ["good", "bad", "good", "good"]
        for kind, table in (("events", events), ("channels", channels)):
            saved(pd.DataFrame(table), stem.with_name(f"{stem.name}_{kind}.tsv"), sep="\t")
    dataset = read_dataset(tmp_path)
    assert (counts(dataset), dataset.variables) == ({"l": 12, "r": 12}, ("C3", "O1"))
    assert dataset.group_count == 2


def test_a_hypnogram_of_its_own_gives_epochs_of_30_s_and_keeps_rare_stages(tmp_path):
    write_edf(tmp_path / "SC01E0-PSG.edf", NOISE)
    stages = [(0, 60, "W"), (60, 120, "2"), (180, 30, "R"), (210, 60, "2"), (270, 30, "?")]
    notes = [edfio.EdfAnnotation(onset, lasts, f"Sleep stage {s}") for onset, lasts, s in stages]
    edfio.Edf([], annotations=notes).write(tmp_path / "SC01EC-Hypnogram.edf")
    dataset = read_dataset(tmp_path)
    assert dataset.values.shape[1] == 3000
    assert counts(dataset) == {"Sleep stage W": 2, "Sleep stage 2": 6, "Sleep stage R": 1}
    assert "Annotations that are not used: Sleep stage ? (1)." in dataset.notes
    merged = dict.fromkeys(("Sleep stage 2", "Sleep stage R"), "asleep")
    assert counts(imported(tmp_path, signals__classes=merged))["asleep"] == 7


@pytest.mark.parametrize("names", [("good", "bad", "neutral"), ("AAAA", "BBBB", "rest")])
def test_no_class_is_lost_to_its_spelling(tmp_path, names):
    notes = [(3 * n + 1, 2, names[n % 3]) for n in range(18)]
    path = write_edf(tmp_path / "a.edf", NOISE[:, :6000], notes=notes)
    in_gbk = path.read_bytes().replace(b"AAAA\x14", "睁眼".encode("gbk") + b"\x14")
    path.write_bytes(in_gbk.replace(b"BBBB\x14", "闭眼".encode("gbk") + b"\x14"))
    assert list(counts(read_dataset(path)).values()) == [6, 6, 6]


def test_triggers_count_beside_annotations(tmp_path):
    triggers = np.zeros(6000)
    triggers[300:5700:300] = [1, 2] * 9
    info = mne.create_info(["C3", "C4", "O1", "STI"], 100, ["eeg"] * 3 + ["stim"])
    raw = mne.io.RawArray(np.vstack([NOISE[:, :6000] / 1e6, triggers]), info, verbose="error")
    raw.set_annotations(mne.Annotations(0.2, 0.1, "BAD_blink"))
    raw.save(path := tmp_path / "a_raw.fif", verbose="error")
    assert counts(read_dataset(path)) == {"trigger 1": 9, "trigger 2": 9}


def test_a_file_that_is_cut_into_epochs(tmp_path):
    trials = NOISE[:, :1170].reshape(3, 18, 65).swapaxes(0, 1)
    events = np.column_stack([100 * np.arange(18), np.zeros(18, int), [1, 2] * 9])
    epochs = mne.EpochsArray(trials / 1e6, INFO, events, -0.2, {"l": 1, "r": 2}, verbose="error")
    epochs.save(path := tmp_path / "a-epo.fif", verbose="error")
    dataset = read_dataset(path)
    assert counts(dataset) == {"l": 9, "r": 9} and dataset.time_axis.at(0) == pytest.approx(-0.2)
    np.testing.assert_allclose(dataset.values, trials.swapaxes(1, 2), atol=1e-4)


def test_a_recording_that_is_a_folder(tmp_path, capsys):
    writer = mffpy.Writer(str(path := tmp_path / "a.mff"))
    writer.addxml("fileInfo", recordTime=datetime(2020, 1, 1, tzinfo=UTC))
    writer.add_coordinates_and_sensor_layout("HydroCel GSN 32 1.0")
    signals, values = mffpy.bin_writer.BinWriter(250, "EEG"), NOISE[0, :16_500].reshape(33, 500)
    signals.add_block(values.astype(np.float32))
    writer.addbin(signals)
    writer.write()
    for dataset in map(read_dataset, (path, tmp_path)):
        np.testing.assert_allclose(dataset.values[0], values.T, atol=1e-4)
        assert np.isfinite(dataset.input_coordinates[:32]).all()
    assert not capsys.readouterr().out


def test_a_recording_in_several_files_is_read_once(tmp_path):
    raw = mne.io.RawArray(np.tile(NOISE, 6) / 1e6, INFO, verbose="error")
    assert len(raw.save(tmp_path / "a_raw.fif", split_size="2MB", verbose="error")) > 1
    assert len(read_dataset(tmp_path)) == 900


def test_an_unused_fast_channel_does_not_set_the_rate(tmp_path):
    slow = edfio.EdfSignal(NOISE[0, :2000], 100, label="C3", physical_dimension="uV")
    fast = edfio.EdfSignal(NOISE[1, :20_000], 1000, label="ECG", physical_dimension="uV")
    edfio.Edf([slow, fast]).write(path := tmp_path / "a.edf")
    dataset = read_dataset(path)
    assert dataset.sampling_rate == 100 and not any("Resampled" in note for note in dataset.notes)
    np.testing.assert_allclose(dataset.values.ravel(), NOISE[0, :2000], atol=0.01)


def headset(rows=3072, start=1.7e9, seed=0):
    values = np.random.default_rng(seed).normal(0, 15, (rows, 4)).round(3)
    frame = pd.DataFrame(values, columns=["TP9", "AF7", "AF8", "TP10"])
    frame.insert(0, "timestamps", (start + np.arange(rows) / 256).round(3))
    return frame.assign(Battery=80, Counter=np.arange(rows) % 256)


def test_a_headsets_text_is_a_recording(tmp_path):
    frame = headset().assign(Marker=0)
    frame.loc[10:2400:300, "Marker"] = [1, 2] * 4
    dataset = read_dataset(saved(frame, tmp_path / "a.csv"))
    assert (dataset.sampling_rate, dataset.variables) == (256, ("TP9", "AF7", "AF8", "TP10"))
    assert counts(dataset) == {"marker 1": 4, "marker 2": 4}
    np.testing.assert_array_equal(dataset.values[0, :9], frame.iloc[10:19, 1:5])


def test_blank_rows_and_odd_cells_in_a_headsets_text(tmp_path):
    clean = read_dataset(path := saved(headset().assign(Remark="fine"), tmp_path / "a.csv"))
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:9], ",,,,,,,", *lines[9:], " ", ""]))
    np.testing.assert_array_equal(read_dataset(path).values, clean.values)
    assert clean.targets is None
    frame = headset().astype(object)
    frame.loc[3, "AF7"] = "#DIV/0!"
    with pytest.raises(InputError, match="Row 5, column “AF7”"):
        read_dataset(saved(frame, path))


def test_an_event_without_a_time_is_not_taken_for_background(tmp_path):
    write_edf(tmp_path / "a.edf", NOISE)
    (tmp_path / "events.csv").write_text("onset,duration,label\n10,6,fit\n,8,fit\n")
    with pytest.raises(InputError, match="Row 3, column “onset”"):
        read_dataset(tmp_path)


def test_a_rate_can_be_typed(tmp_path):
    path = saved(headset().drop(columns="timestamps"), tmp_path / "a.csv")
    assert imported(path, signals__recorded_rate=128).values.shape == (12, 256, 4)


def test_folders_of_headset_text_are_classes(tmp_path):
    for n in range(12):
        path = tmp_path / ("rest", "task")[n % 2] / f"p{n:02}.csv"
        saved(headset(1024, 1.7e9 + 500 * n, n), path)
    for dataset in (read_dataset(tmp_path), imported(tmp_path, roles={"(folder name)": "target"})):
        assert (counts(dataset), dataset.group_count) == ({"rest": 12, "task": 12}, 12)


@pytest.mark.parametrize(("names", "people"), [("S001R0{}", 1), ("S00{}R04", 3), ("day{}", 3)])
def test_runs_are_one_person_only_if_the_names_say_so(tmp_path, names, people):
    notes = [(3 * n + 1, 2, "ab"[n % 2]) for n in range(8)]
    for n in range(3):
        write_edf(
            tmp_path / f"{names.format(n + 1)}.edf", NOISE[:, 3000 * n :][:, :3000], notes=notes
        )
    assert read_dataset(tmp_path).group_count == people


def test_the_axes_of_a_matlab_array(tmp_path):
    values, labels = NOISE[0, :8000].reshape(4, 100, 20), np.arange(20) % 2
    names = np.array(["C3", "C4", "O1", "O2"], object)
    scipy.io.savemat(path := tmp_path / "a.mat", {"x": values, "y": labels, "names": names})
    np.testing.assert_array_equal(read_dataset(path).values, values.T)
    scipy.io.savemat(path, {"x": values[:, :20], "y": labels})
    with pytest.raises(InputError, match="--axes"):
        read_dataset(path)
    chosen = imported(path, reading__axes="variables,samples,time")
    np.testing.assert_array_equal(chosen.values, values[:, :20].transpose(1, 2, 0))


def test_blinks_are_removed_by_each_recording_alone(reference, tmp_path):
    path = reference / "recordings/eeglab/eeglab_data.set"
    how = {"signals__labels": "none", "signals__high_pass": 1}
    before, after = (imported(path, **how, signals__blinks=on) for on in (False, True))
    front, back = map(before.variables.index, ("FPz", "Oz"))
    blinking = [(np.ptp(each.values[:, :, front], axis=1) > 150).sum() for each in (before, after)]
    assert blinking[0] >= 10 and blinking[1] <= blinking[0] / 5
    assert np.corrcoef(*(each.values[:, :, back].ravel() for each in (before, after)))[0, 1] > 0.97
    shutil.copytree(path.parent, tmp_path / "a")
    write_edf(
        tmp_path / "b.edf",
        np.random.default_rng(0).normal(0, 20, (30, 7680)),
        before.variables,
        128,
    )
    together = imported(tmp_path, **how, signals__blinks=True, signals__subjects="file")
    np.testing.assert_allclose(together.values[: len(after)], after.values, atol=1e-6)
