"""The kernel against the neuron's definition, written out plainly."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from neucube_gui.engine.snn.simulator import run
from neucube_gui.engine.snn.simulator.network import Cube
from neucube_gui.engine.snn.spikes import NEVER, Spikes


def random_case(seed, dtype=np.float64):
    """Every number is a small multiple of 1/8, so that sums are exact in any order."""
    random = np.random.default_rng(seed)
    size, synapses, samples = random.integers((8, 0, 1), (60, 400, 40))
    lines = random.choice(size, (2, 2), replace=False)
    weight = (random.integers(-4, 9, synapses) / 8).astype(dtype)
    cube = Cube(
        positions=random.random((size, 3)),
        line_neurons=lines,
        pre=random.integers(size, size=synapses),
        post=random.choice(np.setdiff1d(np.arange(size), lines), synapses),
        delay=random.integers(1, random.choice([2, 10]), synapses),
        weight=weight,
        initial_weight=weight,
        threshold=random.integers(-1, 12, size) / 8,
        decay=random.choice([0, 0.5, 1], size),
        leak=random.integers(2) / 8,
        floored=bool(random.integers(2)),
        resets=bool(random.integers(2)),
        refractory=int(random.integers(4)),
    )
    lengths = random.integers(1, 14, samples)
    counts = random.integers(-2, 4, (samples, lengths.max(), 2, 2)).astype(np.int8)
    counts[np.arange(lengths.max()) >= lengths[:, None]] = 0
    return cube, Spikes(counts, lengths)


def plainly(cube, lines):
    raster = np.zeros((len(lines), cube.size))
    potential, rest = np.zeros(cube.size), np.zeros(cube.size)
    for step in range(len(lines)):
        for pre, post, delay, weight in zip(
            cube.pre, cube.post, cube.delay, cube.weight, strict=True
        ):
            if step >= delay:
                potential[post] += weight * raster[step - delay, pre]
        fired = (potential >= cube.threshold) & (rest == 0) & ~cube.is_line
        potential = np.maximum(potential * cube.decay - cube.leak, 0 if cube.floored else -np.inf)
        potential[(fired & cube.resets) | (rest > 0)] = 0
        rest = np.where(fired, cube.refractory, np.maximum(rest - 1, 0))
        raster[step] = fired
        raster[step, cube.line_neurons.ravel()] = lines[step]
    return raster


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([np.float32, np.float64]))
def test_spikes_counts_and_first_spikes(seed, bins, dtype):
    cube, spikes = random_case(seed, dtype)
    activity = run.simulate(cube, spikes, bins, raster=True)
    for sample in {0, len(spikes) // 2, len(spikes) - 1}:
        steps = spikes.lengths[sample]
        expected = plainly(cube, spikes.lines[sample, :steps])
        assert_array_equal(activity.raster[sample, :steps], expected)
        assert not activity.raster[sample, steps:].any()
        which = np.arange(steps) * bins // steps
        assert_array_equal(
            activity.counts[sample], [expected[which == b].sum(0) for b in range(bins)]
        )
        first = np.where((expected > 0).any(0), (expected > 0).argmax(0), NEVER)
        assert_array_equal(activity.first_spikes[sample], first)


@given(st.integers(0, 10**6))
def test_slicing_the_work_changes_nothing(seed):
    cube, spikes = random_case(seed)
    whole = run.simulate(cube, spikes, 3)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "_SLICE_WORK", 1)
        assert_array_equal(run.simulate(cube, spikes, 3).counts, whole.counts)


@given(st.integers(1, 700), st.integers(0, 10**6))
def test_a_spike_arrives_after_a_delay_of_any_length(delay, seed):
    counts = np.random.default_rng(seed).integers(2, size=(3, 800, 1, 1)).astype(np.int8)
    weight, bare = np.ones(1, np.float32), Cube.unwired(np.zeros((2, 3)), np.array([[0]]))
    synapse = {"pre": np.array([0]), "post": np.array([1]), "delay": np.array([delay])}
    cube = replace(bare, **synapse, weight=weight, initial_weight=weight, threshold=np.ones(2))
    raster = run.simulate(cube, Spikes(counts, np.full(3, 800)), raster=True).raster
    assert_array_equal(raster[:, :, 1], np.pad(counts[:, :-delay, 0, 0], ((0, 0), (delay, 0))))
