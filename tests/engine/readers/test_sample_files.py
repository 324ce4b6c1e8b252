"""Files that are cut into samples already: M1's folder, .npz and .ts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.overlap import find_overlap
from neucube_gui.engine.data.targets import as_task, ordered_labels
from neucube_gui.engine.importing.load import read_dataset
from support.samples import waves, write_folder

VALUES, LABELS = waves(count=12, steps=6)


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "data", VALUES, LABELS, names=["a b", "c", "d"])


def test_samples_follow_their_numbers(folder):
    dataset = read_dataset(folder)
    np.testing.assert_array_equal(dataset.values, VALUES)
    assert (dataset.targets.tolist(), dataset.variables) == (LABELS.tolist(), ("a b", "c", "d"))


@pytest.mark.parametrize(
    ("respell", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace(".", ","), "cp1252"),
        (lambda text: text.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (lambda text: "Trial of 3 May\n\n" + text.replace("\n", ",\n\n"), "utf-8-sig"),
        (lambda text: " A B , c,D\n" + text, "utf-8"),
        (lambda text: "a b,c,d\nmm,s,kg\n" + text, "utf-8"),
        (lambda text: "# a b,c,d\n" + text, "utf-8"),
        (lambda text: ",a b,c,d\n" + "".join(f"7,{row}\n" for row in text.split()), "utf-8"),
        (lambda text: text.replace(",", "   ").replace("\n", "\n  "), "utf-8"),
    ],
)
def test_ways_of_saving_a_sample(folder, respell, encoding):
    path = folder / "sam2.csv"
    path.write_bytes(respell(path.read_text()).encode(encoding))
    np.testing.assert_array_equal(read_dataset(folder).values, VALUES)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sam2.csv", "", "“sam2.csv” is empty"),
        ("sam2.csv", "1,2,3\n4,x,6\n7,8,9", "Row 2, column “column 2” of “sam2.csv”"),
        ("sam2.csv", "1,2,3\n4,5,6\n7,8", "Row 3 of “sam2.csv” has 2 columns"),
        ("sam2.csv", "1,2\n4,5", "“sam2.csv” has 2 columns"),
        ("sam2.csv", "1,234\t2\t3\n4\t5\t6", "decimals or thousands"),
        ("sam02.csv", "1,2,3", "same sample number"),
        ("tar.csv", "1\n2\n3\n4", "4 targets, but the folder has 12"),
        ("names.txt", "a\nb", "does not hold 3 names"),
        ("mapping.csv", "1,2,3\n4,5,6", "2 positions"),
    ],
)
def test_faults_in_a_folder_are_named(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_dataset(folder)


def test_gaps_and_counting_rows_keep_their_places(tmp_path):
    values = np.arange(48.0).reshape(2, 6, 4)
    values[1, 2], values[1, :, 1] = np.nan, np.nan
    folder = write_folder(tmp_path / "data", values)
    for number, sample in enumerate(values, 1):
        pd.DataFrame(sample).to_csv(
            folder / f"sam{number}.csv", header=False, index=False, na_rep="NA", float_format="%g"
        )
    np.testing.assert_array_equal(read_dataset(folder).values, values)


def test_the_kedri_folder_with_its_side_files(reference):
    dataset = read_dataset(reference / "kedri/wrist_movement_eeg")
    assert (dataset.values.shape, dataset.classes) == ((60, 128, 14), ("1", "2", "3"))
    assert (dataset.coordinates.shape, dataset.input_coordinates.shape) == ((1485, 3), (14, 3))


def test_npz(tmp_path):
    np.savez(path := tmp_path / "d.npz", X=VALUES, y=LABELS, subject=np.arange(12) // 3, sfreq=50)
    dataset = read_dataset(path)
    np.testing.assert_array_equal(dataset.values, VALUES)
    assert (dataset.group_count, dataset.sampling_rate) == (4, 50)
    for arrays, message in (
        ({"X": VALUES, "y": LABELS.astype(object)}, "unsafe"),
        ({"data": VALUES}, "no array called X"),
        ({"X": VALUES, "y": LABELS[1:]}, "12 samples but 11 targets"),
    ):
        np.savez(path, **arrays)
        with pytest.raises(InputError, match=message):
            read_dataset(path)


@pytest.mark.parametrize("name", ["BasicMotions", "JapaneseVowels"])
@pytest.mark.parametrize("part", ["train", "test"])
def test_ts_files_match_their_archive(reference, name, part):
    dataset = read_dataset(reference / f"uea/ts/{name}_{part.upper()}.ts")
    with np.load(reference / f"uea/{name}.npz") as known:
        np.testing.assert_allclose(
            dataset.values, known[f"X_{part}"][:, : dataset.values.shape[1]], atol=1e-5
        )
        assert np.char.lower(dataset.targets).tolist() == np.char.lower(known[f"y_{part}"]).tolist()


def test_ts_with_gaps_values_and_a_cut(tmp_path):
    (path := tmp_path / "d.ts").write_text(
        "# note\n@targetLabel true\n@data\n1,?,3:4,5,6:1\n7,8:9,10:1\n"
    )
    dataset = read_dataset(path)
    assert (dataset.task, dataset.lengths.tolist(), dataset.missing) == ("regression", [3, 2], 1)
    path.write_text(path.read_text()[:-6])
    with pytest.raises(InputError, match="Line 5"):
        read_dataset(path)


def test_targets_decide_the_task():
    assert as_task(np.array([1.0, 2, 1, 2])).tolist() == ["1", "2", "1", "2"]
    assert as_task(np.array([1, 2, 2, 3])).dtype == as_task(np.array([0.5, 0.5])).dtype == float
    assert ordered_labels(np.array(["trial 10", "Trial 9"])) == ("Trial 9", "trial 10")
    with pytest.raises(InputError, match="“b”"):
        as_task(np.array(["1", "b"]), "regression")


@given(st.integers(1, 10), st.permutations(range(8)))
def test_overlapping_windows_are_put_back_in_order(stride, order):
    random, starts = np.random.default_rng(0), stride * np.array(order)
    windows = random.random((100, 2))[starts[:, None] + np.arange(20)]
    np.testing.assert_array_equal(find_overlap(windows, np.full(8, 20)).start, starts)
    assert find_overlap(random.random(windows.shape), np.full(8, 20)) is None
