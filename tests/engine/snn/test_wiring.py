import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from neucube_gui.common.errors import InputError
from neucube_gui.engine.data.make_dataset import make_dataset
from neucube_gui.engine.data.montage import brain
from neucube_gui.engine.model import stages
from neucube_gui.engine.snn.settings import Settings
from neucube_gui.engine.snn.wiring import graph_matching
from support.samples import small, wave_dataset, waves


def wired(dataset, settings):
    return stages.initialise(stages.encode(dataset, settings), settings)


def inputs_of(dataset, settings):
    cube = wired(dataset, settings).cube
    return cube.positions[cube.input_neurons]


@given(st.integers(0, 1000), st.floats(1, 3))
def test_m1s_small_world(seed, radius):
    cube = wired(wave_dataset(count=4), small("m1", seed=seed, cube__radius=radius)).cube
    apart = np.linalg.norm(cube.positions[:, None] - cube.positions, axis=2)
    links = np.zeros(apart.shape, int)
    np.add.at(links, (cube.pre, cube.post), 1)
    ordinary = np.ix_(~cube.is_line, ~cube.is_line)
    near = (apart > 0) & (apart <= 10 * radius + 1e-7)
    assert_array_equal((links + links.T)[ordinary], near[ordinary])
    assert not links[:, cube.is_line].any()
    assert not cube.weight[cube.pre >= cube.placed].any()
    assert (cube.weight[np.isin(cube.pre, cube.input_neurons)] > 0).all()


def test_long_distance_links_are_real_synapses():
    settings = small("m1", cube__grid=(8, 8, 8), learning__long_distance=0.3, learning__rounds=2)
    before = wired(wave_dataset(), settings)
    cube = stages.train_cube(before, settings).cube
    grown = slice(len(before.cube.pre), None)
    lengths = np.linalg.norm(cube.positions[cube.pre] - cube.positions[cube.post], axis=1)
    assert lengths[grown].max() > 25 >= lengths[: grown.start].max()
    assert lengths.min() > 0
    assert len(set(zip(cube.pre, cube.post, strict=True))) == len(cube.pre)
    assert not cube.is_line[cube.post].any()
    assert np.median(abs(cube.weight[grown])) > 0.04 and abs(cube.weight).max() <= 2


@given(st.integers(0, 1000), st.integers(6, 14))
def test_matching_recovers_a_planted_assignment(seed, count):
    random = np.random.default_rng(seed)
    sites, planted = graph_matching.site_graph(random.random((count, 3))), random.permutation(count)
    found = graph_matching.match(sites[np.ix_(planted, planted)], sites, random)
    assert_array_equal(found, planted)


def test_variables_that_behave_alike_are_placed_close_together():
    random = np.random.default_rng(0)
    family = np.arange(12) % 3
    values = random.normal(size=(6, 200, 3))[:, :, family] + random.normal(0, 0.3, (6, 200, 12))
    places = inputs_of(make_dataset(values), Settings.of("m1"))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    related = (family[:, None] == family) & (apart > 0)
    assert apart[related].mean() < 0.8 * apart[family[:, None] != family].mean()


def test_one_coordinate_for_each_variable_places_the_variables():
    values, labels = waves()
    voxels = 100 * np.arange(3.0 * values.shape[2]).reshape(-1, 3)
    dataset = make_dataset(values, labels, coordinates=voxels)
    assert dataset.coordinates is None
    assert np.diff(inputs_of(dataset, Settings.of())[:, 0]).min() > 0


def test_an_automatic_grid_grows_to_hold_many_variables():
    values, labels = waves(count=6, steps=8, variables=700)
    assert wired(make_dataset(values, labels), Settings.of()).cube.placed == 12**3


def test_typed_positions_and_coordinates_from_a_file():
    points = np.indices((4, 4, 4)).reshape(3, -1).T * 0.5
    typed = {"feature 1": (0, 0, 0), "Feature 3": (1.5, 0.5, 1)}
    cube = {"shape": "file", "coordinates": points.tolist() * 2, "inputs": "given"}
    settings = Settings.of("m1", {"cube": cube | {"input_positions": typed}})
    assert wired(wave_dataset(), settings).cube.placed == 64
    assert_array_equal(inputs_of(wave_dataset(), settings)[[0, 2]], list(typed.values()))
    with pytest.raises(InputError, match="feature 2 is outside the cube"):
        wired(wave_dataset(), settings.changed({"cube.input_positions": {"feature 2": (9, 9, 9)}}))


def test_eeg_channels_find_their_place_on_the_brain():
    names = ["EEG Fp1-Ref", "O2", "t3", "T8", "Cz", "ECG"]
    cube = wired(make_dataset(*waves(variables=6), variables=names), Settings.of()).cube
    template, inputs = brain(), cube.input_neurons[:5]
    assert_array_equal(cube.positions[: cube.placed], template.positions)
    assert list(template.lobes[inputs[:4]]) == ["frontal", "occipital", "temporal", "temporal"]
    assert list(template.hemispheres[inputs]) == ["left", "right", "left", "right", "midline"]
    assert template.areas[inputs[0]] in (10, 11)


def test_positions_in_other_units_keep_their_arrangement():
    sites = [[-89.5, 43.1, 0], [-93.2, 45.0, 0], [-86.9, 40.4, 0]]
    places = inputs_of(make_dataset(*waves(), input_coordinates=sites), Settings.of("m1"))
    assert_array_equal(places[:, :2].argsort(axis=0), np.array(sites)[:, :2].argsort(axis=0))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"cube.shape": "grid", "cube.grid": (1, 1, 4)}, "too few for 3 variables"),
        ({"cube.grid": (1000, 1000, 1000)}, "GB of memory"),
        ({"cube.grid": (0, 5, 5)}, "at least 1"),
        ({"cube.grid": (100, 100, 50), "cube.radius": 20}, "GB of memory"),
        ({"cube.shape": "file"}, "no file has been read"),
        ({"cube.inputs": "given"}, "No position has been given"),
    ],
)
def test_impossible_cubes_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        wired(wave_dataset(), Settings.of("m1", changes))
