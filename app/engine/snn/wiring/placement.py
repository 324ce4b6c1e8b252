"""Decides where the neurons sit, and which of them the variables take over."""

from dataclasses import dataclass
from math import prod

import numpy as np
import scipy

from ....common.errors import InputError, listing
from ...data.dataset import Dataset, plain_name
from ...data.montage import are_electrodes, brain, electrode_positions
from ...utils.arrays import Array, ReadOnly
from ..settings import CubeSettings
from ..spikes import Spikes
from .graph_matching import match, neighbour_graph, similarity, site_graph

GRID_PITCH = 10.0
MOST_NEURONS = 1_000_000
_REACH = 2.5  # spacings between a given position and the neuron that stands for it


@dataclass(frozen=True)
class Layout(ReadOnly):
    positions: Array
    input_neurons: Array
    spacing: float
    choices: tuple[str, ...]  # what was decided, in words
    real_places: bool = False  # most inputs sit where they were measured

    def with_twins(self, lines: int) -> tuple[Array, Array]:
        """All positions, and the neuron of each of a variable's lines."""
        inputs = self.input_neurons
        twins = len(self.positions) + np.arange((lines - 1) * len(inputs)).reshape(-1, len(inputs))
        positions = np.vstack([self.positions, *[self.positions[inputs]] * (lines - 1)])
        return positions, np.vstack([inputs, twins]).astype(np.int32)


def lay_out(
    dataset: Dataset, spikes: Spikes, settings: CubeSettings, random: np.random.Generator
) -> Layout:
    positions, shape = neuron_positions(dataset, settings)
    if 2 * len(dataset.variables) > len(positions):
        raise InputError(
            f"The cube has {len(positions)} neurons, too few for {len(dataset.variables)} "
            "variables. Under Initialise, choose a grid with at least two neurons per variable."
        )
    spacing = spacing_of(positions)
    wanted, source = _wanted_positions(dataset, settings, positions, spacing)
    known = ~np.isnan(wanted[:, 0])
    inputs = np.empty(len(wanted), np.int64)
    inputs[known] = nearest_free(wanted[known], positions)
    choices = [f"The cube is {shape} of {len(positions):,} neurons."]
    if known.any():
        choices.append(f"Inputs sit at {source}.")
    moving = ~known | (settings.inputs == "sites")
    if moving.any():
        inputs[~known] = draw_sites(positions, spacing, int((~known).sum()), inputs[known], random)
        alike = similarity(dataset.values, spikes, settings.similarity)[np.ix_(moving, moving)]
        sites = np.sort(inputs[moving])
        inputs[moving] = sites[
            match(neighbour_graph(1 - alike), site_graph(positions[sites]), random)
        ]
        which = "the inputs" if moving.all() else listing(np.array(dataset.variables)[moving])
        choices.append(f"Graph matching placed {which}.")
    return Layout(positions, inputs, spacing, tuple(choices), bool(moving.mean() < 0.5))


def spelled_out(dataset: Dataset, settings: CubeSettings) -> CubeSettings:
    """The same cube for a program that knows only grids, and positions that it is given."""
    positions = neuron_positions(dataset, settings)[0]
    grid = grid_for(len(dataset.variables), settings)
    wanted = _wanted_positions(dataset, settings, positions, spacing_of(positions))[0]
    changes: dict[str, object] = {"shape": "file", "coordinates": positions.tolist()}
    if np.array_equal(positions, grid_positions(grid)):
        changes = {"shape": "grid", "grid": grid}
    if settings.inputs == "auto" and not np.isnan(wanted).any():
        places = positions[nearest_free(wanted, positions)].tolist()
        by_name = dict(zip(dataset.variables, places, strict=True))
        changes |= {"inputs": "given", "input_positions": by_name}
    return settings.changed(changes)


def known_positions(dataset: Dataset) -> Array:
    """Where the data or their names put each variable; NaN if nowhere."""
    if dataset.input_coordinates is not None:
        return dataset.input_coordinates
    return electrode_positions(dataset.variables)


def neuron_positions(dataset: Dataset, settings: CubeSettings) -> tuple[Array, str]:
    if settings.shape == "file":
        if not settings.coordinates:
            raise InputError(
                "The cube's shape is “From a file”, but no file has been read. "
                "Under Initialise, choose a file of coordinates or another shape."
            )
        return np.unique(settings.coordinates, axis=0), "the shape in your file,"
    if settings.shape == "auto" and dataset.coordinates is not None:
        return np.unique(dataset.coordinates, axis=0), "the shape that came with the data,"
    if settings.shape == "brain" or (settings.shape == "auto" and _belongs_in_brain(dataset)):
        return brain().positions, "a brain"
    if min(settings.grid) < 1 or prod(settings.grid) > MOST_NEURONS:
        raise InputError(
            f"A grid needs at least 1 neuron along each side, and at most {MOST_NEURONS:,} in "
            "all. Under Initialise, change its size."
        )
    grid = grid_for(len(dataset.variables), settings)
    return grid_positions(grid), "a grid, {} × {} × {},".format(*grid)


def grid_for(variables: int, settings: CubeSettings) -> tuple[int, int, int]:
    """An automatic shape grows until it has room for the variables."""
    x, y, z = settings.grid
    while settings.shape == "auto" and x * y * z < 2 * variables:
        x, y, z = x + 1, y + 1, z + 1
    return x, y, z


def grid_positions(size: tuple[int, int, int]) -> Array:
    """Numbered as in M1, with x running fastest."""
    return GRID_PITCH * (np.indices(size[::-1]).reshape(3, -1)[::-1].T + 1)


def spacing_of(positions: Array) -> float:
    """The usual distance from a neuron to its nearest neighbour."""
    probes = positions[:: max(1, len(positions) // 500)]
    return float(np.median(scipy.spatial.KDTree(positions).query(probes, k=2)[0][:, 1]))


def draw_sites(
    positions: Array, spacing: float, count: int, taken: Array, random: np.random.Generator
) -> Array:
    """Random free neurons, from the surface while it lasts."""
    pairs = scipy.spatial.KDTree(positions).query_pairs(1.01 * spacing, output_type="ndarray")
    touching = np.bincount(pairs.ravel(), minlength=len(positions))
    free = random.permutation(np.setdiff1d(np.arange(len(positions)), taken))
    sites: Array = free[np.argsort(touching[free] >= 6, kind="stable")[:count]]
    return sites


def _belongs_in_brain(dataset: Dataset) -> bool:
    recorded = dataset.recipe is not None and dataset.recipe.kind == "recordings"
    placed = recorded and dataset.input_coordinates is not None
    return placed or bool(are_electrodes(dataset.variables).any())


def _wanted_positions(
    dataset: Dataset, settings: CubeSettings, positions: Array, spacing: float
) -> tuple[Array, str]:
    nowhere = np.full((len(dataset.variables), 3), np.nan)
    if settings.inputs == "matching":
        return nowhere, ""
    if settings.inputs in ("given", "sites"):
        return _typed_positions(dataset, settings, positions, spacing), "the positions you gave"
    wanted = known_positions(dataset)
    source = "their electrodes" if dataset.input_coordinates is None else "the data's positions"
    if not _too_far(wanted, positions, spacing).any():
        return wanted, source
    # Positions in other units, such as latitude and longitude, keep their arrangement.
    low, span = np.nanmin(wanted, axis=0), np.nanmax(wanted, axis=0) - np.nanmin(wanted, axis=0)
    room = np.ptp(positions, axis=0)
    scale = min(room[span > 0] / span[span > 0], default=0)
    centre = positions.min(axis=0) + room / 2
    return centre + (wanted - low - span / 2) * scale, f"{source}, scaled to fit the cube"


def _typed_positions(
    dataset: Dataset, settings: CubeSettings, positions: Array, spacing: float
) -> Array:
    typed = {plain_name(name): point for name, point in settings.input_positions.items()}
    names = [plain_name(name) for name in dataset.variables]
    if not typed.keys() & set(names):
        raise InputError(
            f"No position has been given for any of {listing(dataset.variables)}. "
            "Under Initialise, type or load their positions, or set Inputs to Automatic."
        )
    wanted = np.array([typed.get(name, (np.nan,) * 3) for name in names], float)
    if (far := _too_far(wanted, positions, spacing)).any():
        raise InputError(
            f"The position of {listing(np.array(dataset.variables)[far])} is outside the cube, "
            f"which runs from {tuple(positions.min(axis=0).tolist())} to "
            f"{tuple(positions.max(axis=0).tolist())}. Correct it under Initialise."
        )
    return wanted


def _too_far(wanted: Array, positions: Array, spacing: float) -> Array:
    known = ~np.isnan(wanted[:, 0])
    far = np.zeros(len(wanted), bool)
    far[known] = scipy.spatial.KDTree(positions).query(wanted[known])[0] > _REACH * spacing
    return far


def nearest_free(wanted: Array, positions: Array) -> Array:
    """A neuron for each position. Where two want the same one, the nearer gets it."""
    distances, neurons = scipy.spatial.KDTree(positions).query(wanted)
    taken = np.zeros(len(positions), bool)
    for variable in np.argsort(distances, kind="stable"):
        if taken[neurons[variable]]:
            away = ((positions - wanted[variable]) ** 2).sum(axis=1)
            neurons[variable] = np.where(taken, np.inf, away).argmin()
        taken[neurons[variable]] = True
    return np.asarray(neurons)
