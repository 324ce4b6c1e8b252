"""What NeuCube M1 saved opens here, and what is exported for it reads back."""

import json
import shutil

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.importing.load import read_dataset, read_for_model
from neucube_gui.engine.model.pipeline import Pipeline
from neucube_gui.engine.readers.m1_mat import read_structs
from neucube_gui.engine.snn.readouts.desnn import output_weights
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.simulator.run import simulate
from neucube_gui.engine.storage.m1.cube import m1_experiment, open_any_model
from neucube_gui.engine.storage.m1.export import export_dataset, export_folder, export_parameters
from neucube_gui.engine.storage.m1.parameters import mapping_changes, read_any_settings
from support.samples import waves

ENDINGS = [".mat", "_v73.mat", ".json"]
CHANNELS = ("AF3", "FC5", "O1", "FC6", "AF4")


def saved_by_m1(reference, name, struct):
    return loadmat(reference / f"m1-files/{name}.mat", simplify_cells=True)[struct]


@pytest.mark.parametrize("ending", ENDINGS)
def test_data_sets(reference, ending):
    dataset = read_dataset(reference / f"m1-files/dataset{ending}")
    np.testing.assert_allclose(
        dataset.values,
        saved_by_m1(reference, "dataset", "dataset")["data"].transpose(2, 0, 1),
        rtol=1e-9,
    )
    assert (dataset.variables, "".join(dataset.targets)) == (CHANNELS, "111222333")


@pytest.mark.parametrize("ending", ENDINGS)
def test_parameters_and_their_export(reference, ending, tmp_path):
    settings = Settings.of(
        None, read_any_settings(reference / f"m1-files/parameters{ending}", CHANNELS)
    )
    assert (settings.cube.grid, settings.cube.firing_threshold) == ((4, 3, 3), 0.25)
    export_parameters(
        settings, read_dataset(reference / "m1-files/dataset.mat"), tmp_path / "p.json"
    )
    original = json.loads((reference / "m1-files/parameters.json").read_text())
    assert json.loads((tmp_path / "p.json").read_text()) == original


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_cube_predicts_what_m1_predicted(reference, ending):
    path = reference / f"m1-files/cube{ending}"
    opened = m1_experiment(read_structs(path), path)
    model, held_back = opened.model, opened.new_samples.dataset
    theirs = saved_by_m1(reference, "dataset", "dataset")["predict_value_for_validation"]
    assert model.predict(held_back).answers.astype(int).tolist() == theirs.tolist()
    activity = simulate(model.cube, model.encoder.encode(held_back.values))
    np.testing.assert_allclose(
        output_weights(activity, model.readout.mod, model.readout.drift),
        saved_by_m1(reference, "cube", "neucube")["classifier"]["output_neurals_test_weight"],
        atol=1e-12,
    )


def test_exported_parameters_spell_out_an_automatic_shape(tmp_path):
    dataset = make_dataset(*waves(count=6), variables=["C3", "Cz", "O1"])
    export_parameters(Settings.of("m1"), dataset, tmp_path / "p.json")
    again = Settings.of(None, read_any_settings(tmp_path / "p.json", dataset.variables))
    ours, theirs = (Pipeline(dataset, each).wired().cube for each in (Settings.of("m1"), again))
    assert theirs.placed == ours.placed > 1000
    np.testing.assert_array_equal(*(c.positions[c.input_neurons] for c in (ours, theirs)))


def test_new_samples_in_a_plain_mat_file_get_their_axes_from_the_model(tmp_path):
    values, labels = waves(count=6)
    model = Pipeline(make_dataset(values, labels), Settings.of()).model()
    savemat(tmp_path / "new.mat", {"x": values.transpose(2, 1, 0)})
    np.testing.assert_array_equal(read_for_model(tmp_path / "new.mat", model).values, values)


def test_a_cube_asks_for_its_data_set(reference, tmp_path):
    shutil.copy(reference / "m1-files/cube.mat", path := tmp_path / "cube.mat")
    with pytest.raises(InputError, match="put it in the same folder"):
        open_any_model(path)


def test_a_cube_takes_no_other_participant_for_its_own(reference, tmp_path):
    other = json.loads((reference / "m1-files/dataset.json").read_text())
    for name in ("data", "training_data"):
        other[name]["_ArrayData_"] = [3 * value for value in other[name]["_ArrayData_"][::-1]]
    (tmp_path / "anna.json").write_text(json.dumps(other))
    shutil.copy(reference / "m1-files/cube.json", path := tmp_path / "cube.json")
    with pytest.raises(InputError, match="no data set beside it is the one"):
        open_any_model(path)
    shutil.copy(reference / "m1-files/dataset.json", tmp_path)
    assert m1_experiment(read_structs(path), path).dataset.title == "dataset"


def test_a_plain_mat_file_is_known_by_its_shapes(tmp_path):
    values, names = waves(count=6)[0], np.array(["a", "bb", "c"], object)
    savemat(
        path := tmp_path / "d.mat", {"q": [1, 2] * 3, "n": names, "eeg": values.transpose(1, 2, 0)}
    )
    dataset = read_dataset(path)
    np.testing.assert_array_equal(dataset.values, values)
    assert (dataset.variables, dataset.classes) == (("a", "bb", "c"), ("1", "2"))
    path.write_bytes(path.read_bytes()[:400])
    with pytest.raises(InputError, match="damaged"):
        read_dataset(path)


def test_exports_read_back(tmp_path):
    values, labels = waves(count=6)
    gappy = values.copy()
    gappy[0, 3, 1], values[0, 3, 1] = np.nan, values[0, 2, 1]
    dataset = make_dataset(gappy, labels, variables=["a b", "c", "d"])
    export_folder(dataset, tmp_path / "out")
    export_dataset(dataset, tmp_path / "out.json")
    for name in ("out", "out.json"):
        again = read_dataset(tmp_path / name)
        np.testing.assert_array_equal(again.values, values)
        assert (again.variables, "".join(again.targets)) == (("a_b", "c", "d"), "212121")
    with pytest.raises(InputError, match="not empty"):
        export_folder(dataset, tmp_path / "out")


def test_mapping_files(tmp_path):
    neurons = 10.0 * np.indices((2, 2, 2)).reshape(3, -1).T
    np.savetxt(tmp_path / "m.csv", neurons[[5, 2]], delimiter=",")
    np.savetxt(tmp_path / "m.txt", [*neurons[[5, 2]], *neurons])
    savemat(tmp_path / "m.mat", {"neuinput": neurons[[5, 2]], "neuron_location": neurons})
    for name, count in (("m.csv", 0), ("m.txt", 8), ("m.mat", 8)):
        cube = Settings.of("m1", mapping_changes(tmp_path / name, ["a", "b"])).cube
        assert cube.input_positions == {"a": (10, 0, 10), "b": (0, 10, 0)}
        assert len(set(cube.coordinates)) == count
    with pytest.raises(InputError, match="2 input positions, but there are 3"):
        mapping_changes(tmp_path / "m.csv", ["a", "b", "c"])
    np.savetxt(tmp_path / "montage.csv", neurons, delimiter=",")
    with pytest.raises(InputError, match="8 input positions, but there are 2"):
        mapping_changes(tmp_path / "montage.csv", ["a", "b"])
