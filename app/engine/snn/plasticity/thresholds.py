"""Sets each neuron's threshold from training samples, so that none is silent or saturated."""

import numpy as np

from ....common.progress import Progress
from ...utils.arrays import Array
from ..simulator.network import Cube
from ..simulator.run import run_lengths, simulate
from ..spikes import Activity, Spikes

CALIBRATION_SAMPLES = 32

_PASSES = 2
_MOMENTS = 512  # potentials seen of each neuron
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
        probes=np.arange(cube.placed),
        probed_steps=steps,
        progress=progress,
    )
    within = (steps[:, None] < lengths).ravel()
    return activity, activity.potentials.reshape(cube.placed, -1).compress(within, axis=1)


def calibrated(cube: Cube, spikes: Spikes, random: np.random.Generator, progress: Progress) -> Cube:
    """Moves each threshold to the quantile of its neuron's potential that gives its rate."""
    rates = np.asarray(cube.rates)[: cube.placed]
    # Among linked neurons, thresholds that were free to fall as well would oscillate.
    linked = cube.weight[~cube.is_line[cube.pre]].any()
    for _ in range(_PASSES):
        potentials = probed(cube, spikes, random, progress.part(1 / _PASSES))[1]
        potentials.sort(axis=1)
        ranks = np.minimum(((1 - rates) * potentials.shape[1]).astype(int), potentials.shape[1] - 1)
        wanted = potentials[np.arange(len(rates)), ranks] + _MARGIN
        threshold = cube.threshold.copy()
        threshold[: cube.placed] = (
            np.maximum(threshold[: cube.placed], wanted) if linked else wanted
        )
        cube = cube.with_thresholds(threshold)
    return cube
