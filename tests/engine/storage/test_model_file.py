import json
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.model.pipeline import fit_model
from neucube_gui.engine.snn.settings import Preset
from neucube_gui.engine.snn.simulator.network import Cube
from neucube_gui.engine.storage.model_file import load_model, save_model
from support.samples import small, wave_dataset, waves


@pytest.fixture(scope="module", params=get_args(Preset))
def model(request):
    dataset = make_dataset(*waves(), groups=[f"Smith{i % 4}" for i in range(24)])
    private = replace(dataset, sample_names=dataset.groups, title="/home/Smith")
    return fit_model(private, small(request.param))


@pytest.fixture
def saved(model, tmp_path):
    save_model(model, tmp_path / "a.neucube")
    return tmp_path / "a.neucube"


def rewritten(path, change):
    arrays = dict(np.load(path))
    description = json.loads(arrays["description"].tobytes())
    change(description, arrays)
    arrays["description"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **arrays)
    return path


def test_a_reopened_model_predicts_the_same(model, saved):
    reopened, test = load_model(saved), wave_dataset(seed=1)
    assert_array_equal(reopened.predict(test).outputs, model.predict(test).outputs)
    assert reopened.settings == model.settings


def test_it_holds_no_recordings_names_or_paths(saved):
    content, values = saved.read_bytes(), waves()[0]
    assert b"Smith" not in content and "Smith".encode("utf-32-le") not in content
    for dtype in (np.float32, np.float64):
        assert not any(sample[:2].astype(dtype).tobytes() in content for sample in values)


def test_a_newer_version_is_named(saved):
    with pytest.raises(InputError, match="newer"):
        load_model(rewritten(saved, lambda description, _: description.update(version=99)))


def test_a_synapse_that_leads_nowhere_is_refused(saved):
    def change(description, arrays):
        arrays[description["content"]["fields"]["cube"]["fields"]["post"]["array"]][0] = 10**6

    with pytest.raises(InputError, match="damaged"):
        load_model(rewritten(saved, change))


def test_a_fault_of_ours_is_not_called_damage(saved, monkeypatch):
    monkeypatch.setattr(Cube, "__post_init__", lambda self: self.nope)
    with pytest.raises(InputError, match=r"is whole.*fault of NeuCube GUI.*nope") as caught:
        load_model(saved)
    assert "damaged" not in str(caught.value)


def test_python_objects_are_never_loaded(saved):
    with pytest.raises(InputError, match="damaged"):
        load_model(rewritten(saved, lambda _, arrays: arrays.update(array0=np.array([{}]))))


@given(st.floats(0, 0.999), st.booleans())
def test_damage_anywhere_is_noticed_or_harmless(model, saved, where, cut):
    content = bytearray(saved.read_bytes())
    place = int(where**3 * len(content))
    content[place] ^= 0x55
    damaged = saved.with_name("damaged.neucube")
    damaged.write_bytes(content[:place] if cut else content)
    test = wave_dataset(count=4)
    try:
        assert_array_equal(load_model(damaged).predict(test).outputs, model.predict(test).outputs)
    except InputError as error:
        assert "damaged" in str(error)
