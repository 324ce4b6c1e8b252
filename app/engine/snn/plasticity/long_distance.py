"""M1's long-distance connections: links between the targets of inputs that fire in succession.

Growth depends on the input spikes and on chance, never on the cube's activity, so a whole round
is planned ahead and the kernel's sparse synapses need not change size while it runs.
"""

from dataclasses import replace

import numpy as np

from ...utils.arrays import Array
from ...utils.jit import kernel
from ..simulator.network import Cube
from ..spikes import Spikes

GROWTH_STEP = 0.05


def plan_growth(
    cube: Cube, spikes: Spikes, probability: float, random: np.random.Generator
) -> tuple[Cube, Array]:
    """The cube with its future synapses at weight 0, and rows of (time, synapse, sign)."""
    if probability == 0:
        return cube, np.empty((0, 3), np.int64)
    within = np.arange(spikes.counts.shape[1]) < spikes.lengths[:, None]
    firing = spikes.counts[:, :, 0][within] > 0
    direct = [cube.post[cube.pre == neuron] for neuron in cube.input_neurons]
    starts = np.cumsum([0, *map(len, direct)])
    keys = cube.pre.astype(np.int64) * cube.size + cube.post
    targets = np.concatenate(direct).astype(np.int64)
    new_keys, events = _plan(firing, targets, starts, keys, cube.size, probability, random)

    def extended(old: Array, new: Array | int) -> Array:
        return np.append(old, np.broadcast_to(new, new_keys.shape).astype(old.dtype))

    grown = replace(
        cube,
        pre=extended(cube.pre, new_keys // cube.size),
        post=extended(cube.post, new_keys % cube.size),
        delay=extended(cube.delay, 1),
        weight=extended(cube.weight, 0),
        initial_weight=extended(cube.initial_weight, 0),
    )
    return grown, events.reshape(-1, 3)


@kernel
def _plan(
    firing: Array,
    targets: Array,
    starts: Array,
    keys: Array,
    size: int,
    probability: float,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    synapses = {keys[index]: index for index in range(len(keys))}
    new_keys, events = [0][:0], [0][:0]

    def two_targets(variable: np.integer) -> tuple[int, int]:
        count = starts[variable + 1] - starts[variable]
        one = int(random.random() * count)
        other = (one + 1 + int(random.random() * (count - 1))) % count
        return targets[starts[variable] + one], targets[starts[variable] + other]

    able = np.diff(starts) >= 2
    for step in range(1, len(firing)):
        if random.random() >= probability:
            continue
        for earlier in np.flatnonzero(firing[step - 1] & able):
            for later in np.flatnonzero(firing[step] & able):
                (a, c), (b, d) = two_targets(earlier), two_targets(later)
                ab, ba, cd, dc = a * size + b, b * size + a, c * size + d, d * size + c
                if a == b or c == d or dc in synapses:
                    continue
                if cd in synapses and (ab in synapses or ba in synapses):
                    continue
                stronger, weaker = (cd, ba) if ba in synapses and ab not in synapses else (ab, dc)
                for key, sign in ((stronger, 1), (weaker, -1)):
                    if key not in synapses:
                        synapses[key] = len(keys) + len(new_keys)
                        new_keys.append(key)
                    events.extend([step + 1, synapses[key], sign])
    return np.array(new_keys), np.array(events)
