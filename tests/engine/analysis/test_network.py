import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from neucube_gui.engine.analysis import routes
from neucube_gui.engine.analysis.anatomy import anatomy_of, sum_by_region
from neucube_gui.engine.analysis.clusters import UNASSIGNED, find_clusters, graph_of
from neucube_gui.engine.data.montage import brain
from neucube_gui.engine.snn.wiring.placement import grid_positions
from support.golden import golden_cube


@pytest.fixture
def golden(reference):
    return np.load(reference / "m1-golden/network_analysis.npz")


@pytest.fixture
def case(reference):
    stored = np.load(reference / "m1-golden/cube_classification.npz")
    cube = golden_cube(stored, "weights_trained")
    values = {"weight": abs(cube.weight), "spike": stored["traffic"]}
    return cube.input_neurons, {name: graph_of(cube, v, twins=False) for name, v in values.items()}


def edges(rows):
    return sorted(map(tuple, np.asarray(rows).tolist()))


@pytest.mark.parametrize("basis", ["weight", "spike"])
def test_clusters_and_interactions_are_m1s(golden, case, basis):
    inputs, graphs = case
    found = find_clusters(graphs[basis], inputs)
    lonely = found.labels == UNASSIGNED  # M1 counts these in its first cluster
    assert not (graphs[basis] + graphs[basis].T)[np.flatnonzero(lonely)].nnz
    assert_array_equal(np.maximum(found.labels, 0), golden[f"{basis}_labels"])
    assert_array_equal(found.sizes + lonely.sum() * (np.arange(14) == 0), golden[f"{basis}_counts"])
    assert_allclose(found.total, golden[f"{basis}_total"], rtol=1e-12)
    unaffected = np.ix_(*[(found.labels[inputs] != 0) | ~lonely.any()] * 2)
    assert_allclose(found.mean[unaffected], golden[f"{basis}_average"][unaffected], rtol=1e-12)


def test_routes_are_m1s(golden, case):
    inputs, traffic, variable = case[0], case[1]["spike"], int(golden["tree_feature"])
    assert edges(routes.gradient_routes(traffic, inputs).edges) == edges(golden["gradient_edges"])
    tree = routes.spreading_tree(traffic, inputs[variable], traffic.sum(axis=0), 1000)
    for part, name in ((tree.neurons, "nodes"), (tree.parents, "parents"), (tree.levels, "levels")):
        assert_array_equal(part, golden[f"tree_{name}"])
    assert_allclose(tree.shares, golden["tree_shares"], atol=1e-12)

    # M1 tests each limit on the node found just before; we test the node itself.
    links = np.column_stack([tree.parents, tree.neurons])[1:]
    for limits, passes, name in (
        ((2, -1), tree.levels <= 2, "level2_edges"),
        ((1000, 0.1), tree.shares > 0.1, "amount_edges"),
    ):
        assert edges(links[passes[:-1]]) == edges(golden[name])
        ours = routes.spreading_routes(traffic, inputs, [variable], *limits)
        assert edges(ours.edges) == edges(links[passes[1:]])


def test_a_neuron_that_no_input_reaches_is_unassigned():
    links = csr_array(([1.0, 1, 1], ([0, 2, 4], [1, 3, 5])), (7, 7))
    assert_array_equal(find_clusters(links, np.array([0, 2])).labels, [0, 0, 1, 1, -1, -1, -1])


def test_only_a_brain_has_regions(reference):
    assert anatomy_of(grid_positions((13, 13, 13))) is None
    kedri = np.loadtxt(reference / "kedri/wrist_movement_eeg/brain_coordinates.csv", delimiter=",")
    assert set(anatomy_of(kedri).lobes[(kedri == (30, -80, 10)).all(axis=1)]) == {"occipital"}
    template = brain()
    sums = sum_by_region(anatomy_of(template.positions), 1.0 * (template.positions[:, 0] < 0))
    assert sums.sums[:, sums.hemispheres.index("left")].sum() == sums.sums.sum() > 600
