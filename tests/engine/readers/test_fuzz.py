"""However a file is damaged, reading it gives samples or a message."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neucube_gui.common.errors import InputError
from neucube_gui.engine.importing.load import read_dataset
from support.samples import waves, write_folder

EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.binary(max_size=3) | st.sampled_from([b",", b"\n", b"-", b":", b'"', b"9e999"]),
    ),
    min_size=1,
    max_size=6,
)


def read_damaged(source, target, opened, edits, keep):
    content = bytearray(source.read_bytes())
    for where, new in edits:
        place = int(where**2 * len(content))
        content[place : place + max(1, len(new))] = new
    target.write_bytes(content[: int(keep * len(content))])
    try:
        dataset = read_dataset(opened)
    except InputError as error:
        assert len(str(error)) > 20
    else:
        assert (
            dataset.values.ndim == 3 and dataset.values.size and not np.isinf(dataset.values).any()
        )


@pytest.mark.parametrize("name", ["sam2.csv", "tar.csv", "names.txt"])
@given(edits=EDITS, keep=st.just(1) | st.floats(0, 1))
def test_an_m1_folder(tmp_path, name, edits, keep):
    folder = write_folder(tmp_path, *waves(count=4, steps=5), names=list("abc"))
    read_damaged(folder / name, folder / name, folder, edits, keep)


@given(edits=EDITS, keep=st.just(1) | st.floats(0, 1))
def test_an_npz_file(tmp_path, edits, keep):
    np.savez_compressed(tmp_path / "a.npz", X=waves(count=4, steps=5)[0], y=list("abab"))
    read_damaged(*[tmp_path / "a.npz"] * 3, edits, keep)


@pytest.mark.parametrize(
    "name",
    [
        "uea/ts/BasicMotions_TRAIN.ts",
        "m1-files/dataset.json",
        "m1-files/dataset.mat",
        "formats/edf/duplicate_channel_labels.edf",
        "formats/bdf/test_bdf_stim_channel.bdf",
    ],
)
@given(edits=EDITS, keep=st.just(1) | st.floats(0, 1))
def test_other_formats(reference, tmp_path, name, edits, keep):
    copy = tmp_path / (reference / name).name
    shutil.copyfile(reference / name, copy)
    read_damaged(copy, copy, copy, edits, keep)
