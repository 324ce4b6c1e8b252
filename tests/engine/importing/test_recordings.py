"""Recordings become epochs with the right values, labels and subjects, and nobody's name."""

import shutil

import mne
import numpy as np
import pandas as pd
import pytest

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.montage import electrode_positions
from neucube_gui.engine.importing.load import read_dataset, read_files
from neucube_gui.engine.importing.source import open_source
from support.raw_files import imported, saved, write_clinic, write_edf

RAMP = np.arange(1000.0)[None]  # each value is its own time point
FORMATS = {
    "edf/MB0400FU.EDF": (200, 21, 21),
    "edf/test_edf_overlapping_annotations.edf": (128, 64, 64),
    "edf/test_reduced.edf": (512, 135, 0),
    "edf/duplicate_channel_labels.edf": (250, 3, 3),
    "bdf/test.bdf": (2048, 66, 66),
    "bdf/test_bdf_stim_channel.bdf": (500, 3, 3),
    "brainvision/test.vhdr": (1000, 26, 26),
    "eeglab/sub-001_eeg_chunk_0.set": (95, 19, 19),
}


@pytest.mark.parametrize("name", FORMATS)
def test_real_formats(reference, name):
    dataset = read_dataset(path := reference / "formats" / name)
    placed = np.isfinite(electrode_positions(dataset.variables)[:, 0]).sum()
    assert (dataset.sampling_rate, len(dataset.variables), placed) == FORMATS[name]
    volts = mne.io.read_raw(path, preload=True, verbose="error").get_data(list(dataset.variables))
    for values, start in zip(dataset.values, dataset.timeline.start, strict=True):
        np.testing.assert_allclose(values, 1e6 * volts[:, start : start + len(values)].T, atol=1e-6)


def test_fieldtrip(reference):
    from pymatreader import read_mat

    path = reference / "formats/mat73/raw_v73.mat"
    saved_as, dataset = read_mat(path)["data"], imported(path, signals__unit="uV")
    rows = [saved_as["label"].index(name) for name in dataset.variables]
    assert dataset.sampling_rate == pytest.approx(saved_as["fsample"])
    first = dataset.values[0]
    np.testing.assert_allclose(first, np.array(saved_as["trial"])[rows, : len(first)].T, rtol=1e-6)


def test_gdf_xdf_and_wfdb_equal_their_own_readers(reference):
    import pyxdf
    import wfdb

    folder = reference / "formats"
    for path in folder.glob("gdf/*.gdf"):
        raw, dataset = (
            mne.io.read_raw(path, verbose="error"),
            imported(path, signals__labels="none"),
        )
        first = dataset.values[0]
        volts = raw.get_data(list(dataset.variables), stop=len(first))
        np.testing.assert_allclose(first, 1e6 * volts.T, rtol=1e-6)
    [recording] = open_source([path := folder / "xdf/minimal.xdf"]).recordings
    signal, markers = pyxdf.load_xdf(path)[0]
    np.testing.assert_array_equal(recording.raw.get_data().T, signal["time_series"])
    assert {e.text for e in recording.events} <= {each[0] for each in markers["time_series"]}
    dataset = imported(folder / "wfdb", signals__annotations=["N", "A"])
    beats = wfdb.read_annotations(folder / "wfdb/100.atr")
    assert (dataset.targets == "A").sum() == list(beats.symbol).count("A") > 0
    record, start = (
        wfdb.read_record(folder / "wfdb/100.hea", layout="uniform"),
        dataset.timeline.start[9],
    )
    own = dataset.values[9] - dataset.values[9, 0]
    theirs = 1000 * record.signals.values[start : start + len(own)]
    np.testing.assert_allclose(own, theirs - theirs[0], atol=1e-6)


def test_fif_without_its_bad_stretch(tmp_path):
    info = mne.create_info(["Cz", "heart"], 100, ["eeg", "ecg"])
    raw = mne.io.RawArray(np.vstack([RAMP, RAMP]) * 1e-6, info, first_samp=500, verbose="error")
    raw.set_annotations(mne.Annotations([3], [1.5], ["BAD_blink"]))
    raw.save(tmp_path / "a_raw.fif", verbose="error")
    dataset = read_dataset(tmp_path / "a_raw.fif")
    assert dataset.variables == ("Cz",)
    assert dataset.values[:, 0, 0].round().tolist() == [0, 450, 650]


def test_a_folder_per_class_and_no_names(tmp_path):
    dataset = read_dataset(write_clinic(tmp_path / "Smith"))
    assert (dataset.values.shape, dataset.classes) == ((30, 200, 3), ("fast", "slow"))
    assert sorted(set(dataset.groups)) == [f"S0{number}" for number in range(1, 7)]
    shown = [dataset.title, *dataset.notes, *dataset.sample_names, dataset.recipe.model_dump_json()]
    assert not [text for text in shown if "Smith" in text or "Doe" in text]
    assert "Smithf0.edf" in imported(tmp_path / "Smith", file_names=True).groups


def test_a_copied_recording_is_the_same_subject(tmp_path):
    write_clinic(tmp_path)
    shutil.copy(tmp_path / "slow/Smiths0.edf", tmp_path / "slow/copy.edf")
    dataset = read_dataset(tmp_path)
    assert (dataset.group_count, dataset.cluster_count) == (7, 6)


def test_a_participants_table(tmp_path):
    for name in ("P01_a", "P01_b", "P02_a", "P10_a", "P11_a"):
        write_edf(tmp_path / f"{name}.edf")
    people = pd.DataFrame(
        {
            "id": ["p1", "p2", "p10"],
            "Age": [70, 60, 50],
            "Group": ["A", "C", "A"],
            "MMSE": [9, 30, 12],
        }
    )
    saved(people, tmp_path / "participants.tsv", sep="\t")
    dataset = read_dataset(tmp_path)
    assert dataset.targets[::5].tolist() == ["A", "A", "C", "A"]
    assert dataset.groups[::5].tolist() == ["S01", "S01", "S03", "S04"]
    assert {name: ages[::5].tolist() for name, ages in dataset.static.items()} == {
        "Age": [70, 70, 60, 50]
    }
    assert "1 recording without a label was left out: S05." in dataset.notes
    assert len(read_files([tmp_path / "P11_a.edf"], dataset.recipe, predicting=True)) == 5


def test_epochs_around_and_within_annotations(tmp_path):
    notes = [(0.1, 0, "left"), (2, 2, "right"), (4, 4, "left"), (9.8, 0, "right")]
    path = write_edf(tmp_path / "a.edf", RAMP, ["Cz"], notes=notes)
    choices = {"signals__labels": "annotations", "signals__annotations": ["left", "right"]}
    around = imported(path, **choices, signals__offset=-0.25, signals__length=1)
    assert (around.values[:, 0, 0].round().tolist(), around.targets.tolist()) == (
        [175, 375],
        ["right", "left"],
    )
    tiled = imported(path, **choices, signals__epochs="fixed", signals__length=2)
    assert (tiled.values[:, 0, 0].round().tolist(), tiled.targets.tolist()) == (
        [200, 400, 600],
        ["right", "left", "left"],
    )


@pytest.mark.parametrize("name", ["a.edf", "a.EDF"])
def test_no_epoch_spans_a_pause(tmp_path, name):
    path = write_edf(tmp_path / name, RAMP, ["Cz"], notes=[(8, None, "room for the later times")])
    content = bytearray(path.read_bytes().replace(b"EDF+C", b"EDF+D"))
    size = (len(content) - 768) // 10
    for record in range(3, 10):  # the clock jumps by 10 s after the third record
        notes = b"+1%d\x14\x14\0" % record + b"+18\x14go\x14\0" * (record == 8)
        content[768 + record * size + 200 : 768 + (record + 1) * size] = notes.ljust(
            size - 200, b"\0"
        )
    path.write_bytes(content)
    assert read_dataset(path).values[:, 0, 0].round().tolist() == [0, 300, 500, 700]
    assert read_dataset(path).timeline.onset.tolist() == [0, 13, 15, 17]
    around = imported(path, signals__epochs="around", signals__length=1)
    assert around.values[:, 0, 0].round().tolist() == [800]


def amplitude(dataset, hertz):
    signal = dataset.values[-1, :, 0]
    return (
        2
        * abs(np.fft.rfft(signal)[round(hertz * len(signal) / dataset.sampling_rate)])
        / len(signal)
    )


def test_cleaning(tmp_path):
    time = np.arange(2500) / 250
    tones = 300 + sum(50 * np.sin(2 * np.pi * hertz * time) for hertz in (10, 50, 100))
    spike = 1000.0 * (time == 3)
    path = write_edf(tmp_path / "a.edf", [tones, spike], ["C3", "A1"], rate=250)
    filters = {"signals__high_pass": 1, "signals__low_pass": 70, "signals__notch": 50}
    for forward, settled in ((True, 4), (False, 2)):  # a two-way filter rings at the end too
        band = imported(path, **filters, signals__forward_only=forward)[np.array([settled])]
        heights = [amplitude(band, hertz) for hertz in (0, 10, 50, 100)]
        assert heights == pytest.approx([0, 50, 0, 0], abs=1.5)
    slower = imported(path, signals__rate=64)
    assert slower.values.shape == (5, 128, 2)
    assert [amplitude(slower[np.array([2])], hertz) for hertz in (10, 14, 28)] == pytest.approx(
        [50, 0, 0], abs=1
    )
    assert np.abs(imported(path, signals__reference="average").values.sum(axis=2)).max() < 1e-9
    to_ear = imported(path, signals__reference="A1", signals__channels=["C3"])
    np.testing.assert_allclose(to_ear.values.ravel(), tones - spike, atol=0.1)
    assert imported(path, signals__reject=500).timeline.start.tolist() == [0, 1000, 1500, 2000]
    with pytest.raises(InputError, match="nothing above 125 Hz"):
        imported(path, signals__low_pass=200)


def test_recall_finds_channels_by_name_at_any_rate(tmp_path):
    levels = np.array([[10.0], [20], [30]])
    trained = read_dataset(
        write_edf(tmp_path / "a.edf", levels + 0 * RAMP, ["EEG T3-Ref", "Fp1", "ECG"])
    )
    new = write_edf(tmp_path / "b.edf", levels + 0 * RAMP, ["O1", "FP1", "T7.."], rate=250)
    dataset = read_files([new], trained.recipe, predicting=True)
    assert (dataset.variables, dataset.values.shape) == (("EEG T3-Ref", "Fp1"), (2, 200, 2))
    np.testing.assert_allclose(dataset.values[1, 50], [30, 20], atol=0.1)
    with pytest.raises(InputError, match=r"“c.edf” has no channel EEG T3-Ref"):
        read_files([write_edf(tmp_path / "c.edf")], trained.recipe, predicting=True)


@pytest.mark.parametrize(
    ("kept", "message"), [(0, "empty"), (100, "is damaged"), (3000, "cut off")]
)
def test_cut_off_files(tmp_path, kept, message):
    path = write_edf(tmp_path / "a.edf")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=message):
        read_dataset(path)


def test_labels_find_their_electrodes():
    plain = electrode_positions(("Fp1", "Fp1", "FC5", "T7", "F7"))
    found = electrode_positions(("EEG Fp1-Ref", "FP1", "Fc5.", "T3", "Fp1-F7", "heart"))
    np.testing.assert_array_equal(found[:4], plain[:4])
    np.testing.assert_allclose(found[4], (plain[0] + plain[4]) / 2)
    assert np.isnan(found[5]).all() and plain[0, 0] < 0 < plain[0, 1]
    assert np.isnan(
        electrode_positions(tuple(f"{bank}{n}" for bank in "ABCDEF" for n in range(1, 17)))
    ).all()


def test_a_cut_off_brainvision_recording(reference, tmp_path):
    for part in (reference / "formats/brainvision").iterdir():
        (tmp_path / part.name).write_bytes(part.read_bytes()[:200_000])
    with pytest.raises(InputError, match="cut off"):
        read_dataset(tmp_path / "test.vhdr")


def test_remarks_stay_out_of_the_recipe(tmp_path):
    path = write_edf(tmp_path / "a.edf", notes=[(1, None, "Mrs Smith coughs")])
    assert "Smith" not in read_dataset(path).recipe.model_dump_json()
