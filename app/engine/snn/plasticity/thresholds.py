"""Sets each neuron's threshold from training samples, so that none is silent or saturated."""

import numpy as np

from ....common.progress import Progress
from ...utils.arrays import Array, slices
from ...utils.parallel import parallel_map
from ..simulator.network import Cube
from ..simulator.run import run_lengths, simulate
from ..spikes import Activity, Spikes

CALIBRATION_SAMPLES = 32

_MOMENTS = 512  # potentials seen of each neuron
_SORTED_AT_ONCE = 256  # neurons, which fit in the processor's cache
_MARGIN = 1e-3  # keeps a neuron whose potential never moves from firing


def drawn(spikes: Spikes, count: int, random: np.random.Generator) -> Spikes:
    return spikes[np.sort(random.permutation(len(spikes))[:count])]


def probed(
    cube: Cube,
    spikes: Spikes,
    random: np.random.Generator,
    progress: Progress,
    bins: int = 1,
    trains: bool = False,
) -> tuple[Activity, Array]:
    """A pass, and neurons x moments of potentials from steps spread over the samples."""
    lengths = run_lengths(cube, spikes)
    count = min(lengths.max(), int(np.ceil(_MOMENTS * lengths.max() / lengths.sum())))
    steps = ((np.arange(count) + random.random(count)) * lengths.max() / count).astype(int)
    steps = np.unique(steps)
    activity = simulate(
        cube,
        spikes,
        bins,
        trains=trains,
        first_spikes=False,
        probes=np.arange(cube.placed),
        probed_steps=steps,
        progress=progress,
    )
    within = (steps[:, None] < lengths).ravel()
    potentials = activity.potentials.reshape(cube.placed, -1)
    return activity, potentials if within.all() else potentials.compress(within, axis=1)


def calibrated(cube: Cube, spikes: Spikes, random: np.random.Generator, progress: Progress) -> Cube:
    _, potentials = probed(cube, spikes, random, progress, bins=0)
    return cube.with_thresholds(thresholds_for(cube, potentials))


def thresholds_for(cube: Cube, potentials: Array) -> Array:
    """The quantile of each neuron's potential that gives its rate."""
    rates, moments = np.asarray(cube.rates)[: cube.placed], potentials.shape[1]
    ranks = np.minimum(((1 - rates) * moments).astype(int), moments - 1)

    def quantiles(rows: slice) -> Array:
        return np.take_along_axis(np.sort(potentials[rows], axis=1), ranks[rows, None], 1)[:, 0]

    blocks = slices(len(rates), _SORTED_AT_ONCE)
    wanted = np.concatenate(parallel_map(quantiles, blocks)) + _MARGIN
    # Among linked neurons, thresholds that were free to fall as well would oscillate.
    linked = cube.post[(cube.weight != 0) & ~cube.is_line[cube.pre]]
    wanted[linked] = np.maximum(cube.threshold[linked], wanted[linked])
    return np.append(wanted, cube.threshold[cube.placed :])
