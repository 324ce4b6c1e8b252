"""Where in the cube the effects show.

Only a nearby neuron that hears an effect's spikes is tested for it, when they arrive. So
neurons add nothing to the chance of a false finding, and a brief effect is not lost in the rest.
"""

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..snn.encoders.base import Line
from ..snn.simulator.network import Cube
from ..snn.simulator.run import bin_ends, run_lengths, simulate
from ..snn.spikes import Spikes
from ..utils.arrays import Array, slices
from ..utils.parallel import parallel_map
from ..utils.simd import CHUNK
from .contrast import Contrast
from .effects import Measured, higher_in
from .results import LEVEL, NeuronEffect
from .scan import Family, scan

_MOST_BINS, _MOST_COUNTS, _MOST_PAIRS = 48, 400_000, 6000
_NEAR = 0.3  # of the cube's side. Further off, a neuron's place says nothing of what it hears


def find_neurons(
    dataset: Dataset,
    cube: Cube,
    spikes: Spikes,
    lines: tuple[Line, ...],
    contrast: Contrast,
    effects: list[Measured],
    progress: Progress = SILENT,
) -> list[NeuronEffect]:
    if not effects:
        return []
    steps = int(run_lengths(cube, spikes).max())
    bins = max(1, min(steps, _MOST_BINS, _MOST_COUNTS // cube.size))
    edges = np.append(0, bin_ends(np.array([steps]), bins)[0])
    strongest = _strongest(cube)
    listeners = [_arrivals(cube, lines, strongest, each, edges) for each in effects]
    effect = np.repeat(np.arange(len(effects)), [len(neurons) for neurons, _ in listeners])
    neurons, arrivals = (
        np.concatenate(part)[:_MOST_PAIRS] for part in zip(*listeners, strict=True)
    )
    if not len(neurons):
        return []

    def fired(span: slice) -> Array:
        share = progress.part(0.8 * (span.stop - span.start) / len(spikes))
        activity = simulate(cube, spikes[span], bins, first_spikes=False, progress=share)
        weighed = np.einsum("sbn,nb->sn", activity.counts[:, :, neurons], arrivals)
        return np.asarray(weighed / activity.lengths[:, None], np.float32)

    firing = np.concatenate(parallel_map(fired, slices(len(spikes), CHUNK)))
    family = Family(lambda some: firing[:, None, some], len(neurons), 1, 0)
    sizes, found = abs(contrast.correlations(firing)), {}
    hits = scan(contrast, [family], LEVEL, progress.part(0.2))
    for hit in sorted(hits, key=lambda hit: -sizes[hit.labels[0], hit.member]):
        pair, label, sign = hit.member, hit.labels[0], 1 if hit.slopes[0] > 0 else -1
        if (neuron := int(neurons[pair])) not in found:
            x, y, z = cube.positions[neuron].tolist()
            higher = higher_in(dataset, contrast, contrast.labels[label], sign, firing[:, pair])
            size, p = float(sizes[label, pair]), float(hit.p[0])
            found[neuron] = NeuronEffect(neuron, (x, y, z), higher, size, p, int(effect[pair]))
    return list(found.values())


def _arrivals(
    cube: Cube, lines: tuple[Line, ...], strongest: Array, found: Measured, edges: Array
) -> tuple[Array, Array]:
    """The nearby neurons that hear an effect, and how much reaches each in each time bin."""
    sender = cube.line_neurons[found.sent_on, found.effect.variable]
    away = np.linalg.norm(cube.positions - cube.positions[sender], axis=1)
    near = (away <= _NEAR * np.ptp(cube.positions, axis=0).max()) & ~cube.is_line
    hearing, wave = cube.pre == sender, Line("rhythm", found.effect.band)
    if found.effect.feature == "power" and wave in lines:  # power also arrives as the wave itself
        wave_sender = cube.line_neurons[lines.index(wave), found.effect.variable]
        hearing |= (cube.pre == wave_sender) & strongest
    synapses = np.flatnonzero(hearing & (cube.weight != 0) & near[cube.post])
    neurons, place = np.unique(cube.post[synapses], return_inverse=True)
    first, last = (step + cube.delay[synapses, None] for step in found.effect.steps)
    shared = np.maximum(0, np.minimum(last, edges[1:]) - np.maximum(first, edges[:-1]))
    arrivals = np.zeros((len(neurons), len(edges) - 1), np.float32)
    np.add.at(arrivals, place, shared * cube.weight[synapses, None])
    # Turned so that more means more spikes when most of the effect arrives.
    arrivals *= np.sign(arrivals[np.arange(len(neurons)), abs(arrivals).argmax(axis=1), None])
    return neurons, arrivals / (np.linalg.norm(arrivals, axis=1, keepdims=True) + 1e-9)


def _strongest(cube: Cube) -> Array:
    """Whether each synapse is the strongest that its neuron has."""
    most, sizes = np.zeros(cube.size, cube.weight.dtype), abs(cube.weight)
    np.maximum.at(most, cube.post, sizes)
    return np.asarray(sizes == most[cube.post])
