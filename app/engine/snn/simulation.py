"""Presents samples to a cube."""

from collections.abc import Iterator
from typing import Any
from zlib import crc32

import numpy as np

from ..arrays import Array
from ..parallel import parallel_map
from ..progress import SILENT, Progress
from .cube import Cube
from .kernel import CHUNK, Network, Plasticity, Record, State, run_steps
from .spikes import NEVER, Activity, Spikes

# Synapses x steps in one call of the kernel, which cannot be cancelled: about a tenth of a second.
_SLICE_WORK = 100_000_000

_NO_INDICES = np.empty(0, np.uint32)
FROZEN = Plasticity(
    rate=0.0,
    marks=np.empty(0, np.int32),
    stamps=np.empty(0, np.int32),
    incoming_starts=_NO_INDICES,
    incoming_synapses=_NO_INDICES,
    incoming_senders=_NO_INDICES,
    growth=np.empty((0, 3), np.int64),
    growth_step=0.0,
    grown=np.zeros(1, np.int64),
)


def simulate(
    cube: Cube,
    spikes: Spikes,
    bins: int = 1,
    *,
    raster: bool = False,
    probes: Array = _NO_INDICES,
    progress: Progress = SILENT,
) -> Activity:
    """A pass with frozen weights. `probes` are neurons whose potentials to record."""
    network, _ = cube.delivery
    record = new_record(cube, spikes, bins, raster, probes)
    by_length = np.argsort(-spikes.lengths, kind="stable").tolist()

    def run_batch(first: int) -> None:
        samples = by_length[first : first + CHUNK]
        lanes = tuple(samples + samples[-1:] * (CHUNK - len(samples)))
        state = new_state(cube, CHUNK)
        seed_dice(state, cube, spikes, samples)
        steps = int(spikes.lengths[samples[0]])
        for start, stop in slices(steps, slice_length(network)):
            run_steps(
                network, state, FROZEN, record, spikes.lines, lanes, len(samples), start, stop, 0
            )
            progress.advance((stop - start) / steps * len(samples) / len(spikes))

    parallel_map(run_batch, range(0, len(spikes), CHUNK))
    return Activity(
        record.counts, record.first_spikes, spikes.lengths, record.raster, record.potentials
    )


def slice_length(network: Network) -> int:
    return max(1, _SLICE_WORK // (len(network.post) + len(network.decay)))


def slices(total: int, size: int) -> Iterator[tuple[int, int]]:
    for start in range(0, total, size):
        yield start, min(total, start + size)


def new_record(
    cube: Cube, spikes: Spikes, bins: int = 1, raster: bool = False, probes: Array = _NO_INDICES
) -> Record:
    samples, steps = spikes.counts.shape[:2]
    if spikes.counts.shape[2:] != cube.line_neurons.shape or spikes.lengths.max() > steps:
        raise ValueError("the spikes do not fit this cube")
    return Record(
        bin_ends=-(-spikes.lengths[:, None].astype(np.int64) * np.arange(1, bins + 1) // bins),
        counts=np.zeros((samples, bins, cube.size), np.float32),
        first_spikes=np.full((samples, cube.size), NEVER, np.int32),
        raster=np.zeros((samples, steps if raster else 0, cube.size), np.int8),
        probes=np.arange(cube.size, dtype=np.uint32)[probes] if len(probes) else _NO_INDICES,
        potentials=np.zeros((samples, steps, len(probes)), np.float32),
    )


def new_state(cube: Cube, lanes: int) -> State:
    network, _ = cube.delivery
    dtype, neurons = network.weight.dtype, len(network.decay)
    chunks = neurons * lanes // CHUNK
    memory = _ring_size(max(int(network.neuron_delays[-1]), network.refractory + 1))
    line_memory = _ring_size(int(network.line_branches[:, 1].max(initial=1)))
    return State(
        potential=_aligned_zeros(neurons * lanes, dtype),
        resting=np.zeros(chunks, np.int32),
        senders=np.empty((memory, neurons), np.uint32),
        sender_lanes=np.empty((memory, neurons), np.int32),
        sender_count=np.zeros(memory, np.int64),
        line_history=_aligned_zeros(line_memory * cube.line_neurons.size * lanes, dtype).reshape(
            line_memory, -1
        ),
        tally=_aligned_zeros(neurons * lanes, dtype),
        has_fired=np.zeros(cube.size, np.int32),
        fired_chunks=np.empty(chunks, np.uint32),
        fired_masks=np.empty(chunks, np.int32),
        dice=np.zeros(lanes, np.int64),
    )


def seed_dice(state: State, cube: Cube, spikes: Spikes, samples: list[int]) -> None:
    """A sample's luck comes from the seed and its own spikes, whoever it is run with."""
    if min(cube.transmission, cube.firing) < 1:
        for lane, sample in enumerate(samples):
            content = crc32(spikes.counts[sample, : spikes.lengths[sample]].tobytes())
            state.dice[lane] = np.random.default_rng([cube.noise_seed, content]).integers(2**63)


def _ring_size(look_back: int) -> int:
    """A power of two, so that a mask finds a step's row."""
    return 1 << look_back.bit_length()


def _aligned_zeros(size: int, dtype: np.dtype[Any]) -> Array:
    """Zeros that start on a cache line, so that no pack straddles two."""
    spare = np.zeros(size + 64, dtype)
    offset = -spare.ctypes.data % 64 // dtype.itemsize
    return spare[offset : offset + size]
