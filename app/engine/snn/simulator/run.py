"""Presents samples to a cube."""

from typing import Any
from zlib import crc32

import numpy as np

from ....common.errors import DamageError
from ....common.progress import SILENT, Progress
from ...utils.arrays import Array, slices
from ...utils.parallel import parallel_map
from ...utils.simd import CHUNK
from ..spikes import NEVER, Activity, Spikes
from .first_start import wait_for_compiler
from .kernel import STRIDE, KernelState, Network, Record, run_steps
from .network import Cube

# Synapses x steps in one call of the kernel, which cannot be cancelled: about a tenth of a second.
_SLICE_WORK = 100_000_000

_NO_INDICES = np.empty(0, np.uint32)


def simulate(
    cube: Cube,
    spikes: Spikes,
    bins: int = 1,
    *,
    raster: bool = False,
    trains: bool = False,
    first_spikes: bool = True,
    probes: Array = _NO_INDICES,
    probed_steps: Array | None = None,
    progress: Progress = SILENT,
) -> Activity:
    """A pass with frozen weights. `probes` are neurons whose potentials to record.

    With no `bins`, spikes are not recorded at all.
    """
    network, _ = cube.delivery
    lengths = run_lengths(cube, spikes)
    record = new_record(cube, spikes, bins, first_spikes, probes, probed_steps)
    batches = batches_of(spikes)
    wait_for_compiler()

    def run_batch(samples: list[int]) -> Array:
        lanes = tuple(samples + samples[-1:] * (CHUNK - len(samples)))
        state, steps = new_state(cube, CHUNK), int(lengths[samples[0]])
        seed_dice(state, cube, spikes, samples)
        own = record._replace(trains=np.zeros((cube.size, steps * (raster or trains)), np.uint16))
        for part in slices(steps, slice_length(network)):
            start, stop = part.start, part.stop
            run_steps(network, state, None, own, spikes.lines, lanes, len(samples), start, stop, 0)
            progress.advance((stop - start) / steps * len(samples) / len(spikes))
        return own.trains

    masks = parallel_map(run_batch, batches)
    unpacked = np.zeros((len(spikes), lengths.max() * raster, cube.size), np.int8)
    if raster:
        for samples, fired in zip(batches, masks, strict=True):
            for lane, sample in enumerate(samples):
                unpacked[sample, : fired.shape[1]] = fired.T >> lane & 1
        steps = spikes.lengths.max()
        unpacked[:, :steps, cube.line_neurons.ravel()] = spikes.lines[:, :steps]
    return Activity(
        record.counts, record.first_spikes, lengths, unpacked, record.potentials, tuple(masks)
    )


def run_lengths(cube: Cube, spikes: Spikes) -> Array:
    return np.asarray(spikes.lengths + np.ceil(spikes.lengths * cube.run_on).astype(np.int64))


def batches_of(spikes: Spikes) -> list[list[int]]:
    """The samples that run side by side, longest first, so that few lanes idle."""
    by_length = np.argsort(-spikes.lengths, kind="stable").tolist()
    return [by_length[part] for part in slices(len(spikes), CHUNK)]


def slice_length(network: Network) -> int:
    synapses = len(network.post) + len(network.inputs.weight) + len(network.links.weight)
    return max(1, _SLICE_WORK // (synapses + len(network.decay)))


def new_record(
    cube: Cube,
    spikes: Spikes,
    bins: int = 1,
    first_spikes: bool = True,
    probes: Array = _NO_INDICES,
    probed_steps: Array | None = None,
) -> Record:
    samples, steps = spikes.counts.shape[:2]
    if spikes.counts.shape[2:] != cube.line_neurons.shape or spikes.lengths.max() > steps:
        raise DamageError("the spikes do not fit this cube")
    lengths = run_lengths(cube, spikes)
    slots = np.full(lengths.max(), -1)
    probed_steps = np.arange(len(slots)) if probed_steps is None else probed_steps
    slots[probed_steps] = np.arange(len(probed_steps))
    return Record(
        bin_ends=bin_ends(lengths, bins),
        counts=np.zeros((samples, bins, cube.size), np.float32),
        first_spikes=np.full((samples, cube.size * first_spikes), NEVER, np.int32),
        trains=np.zeros((0, 0), np.uint16),
        probes=np.arange(cube.size, dtype=np.uint32)[probes] if len(probes) else _NO_INDICES,
        probe_slots=slots,
        potentials=np.zeros((len(probes), len(probed_steps), samples), np.float32),
    )


def bin_ends(lengths: Array, bins: int) -> Array:
    return np.asarray(-(-lengths[:, None] * np.arange(1, bins + 1) // bins))


def new_state(cube: Cube, lanes: int) -> KernelState:
    network, _ = cube.delivery
    dtype, neurons = network.weight.dtype, len(network.decay)
    last = np.flatnonzero(~cube.is_line).max(initial=0)  # twins come after it, and never fire
    chunks, memory = last * lanes // CHUNK + 1, _ring_size(network.refractory + 1)
    return KernelState(
        potential=_aligned_zeros(neurons * lanes, dtype),
        drive=_aligned_zeros(len(network.inputs.starts) * STRIDE * lanes, dtype),
        resting=np.zeros(chunks, np.int32),
        senders=np.empty((memory, neurons), np.uint32),
        sender_lanes=np.empty((memory, neurons), np.int32),
        sender_count=np.zeros(memory, np.int64),
        line_history=_aligned_zeros((int(network.line_rows[-1]) + network.period) * lanes, dtype),
        coming=_aligned_zeros(cube.line_neurons.size * STRIDE * lanes, np.dtype(np.int8)),
        spike_history=np.zeros(
            _ring_size(int(network.links.back.max(initial=0)) + neurons), np.uint16
        ),
        tally=_aligned_zeros(neurons * lanes, dtype),
        has_fired=np.zeros(cube.size, np.int32),
        fired_chunks=np.empty(chunks, np.uint32),
        fired_masks=np.empty(chunks, np.int32),
        dice=np.zeros(lanes, np.int64),
    )


def seed_dice(state: KernelState, cube: Cube, spikes: Spikes, samples: list[int]) -> None:
    """A sample's luck comes from the seed and its own spikes, whoever it is run with."""
    if min(cube.transmission, cube.firing) < 1:
        for lane, sample in enumerate(samples):
            content = crc32(spikes.counts[sample, : spikes.lengths[sample]].tobytes())
            state.dice[lane] = np.random.default_rng([cube.noise_seed, content]).integers(2**63)


def _ring_size(look_back: int) -> int:
    """A power of two, so that a mask finds a step's row."""
    return 1 << look_back.bit_length()


def _aligned_zeros(size: int, dtype: np.dtype[Any]) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(size + 64, dtype)
    offset = -spare.ctypes.data % 64 // dtype.itemsize
    return spare[offset : offset + size]
