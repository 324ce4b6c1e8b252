"""Trains a cube with M1's STDP rule, one sample after another."""

from dataclasses import replace
from functools import partial
from math import sqrt

import numpy as np
import scipy

from ....common.errors import InputError
from ....common.progress import SILENT, Progress
from ...utils.arrays import Array
from ..settings import Learning
from ..simulator.kernel import UNBORN, KernelState, Network, Plasticity, run_steps
from ..simulator.network import Cube
from ..simulator.observer import Frame, Observer
from ..simulator.run import new_record, new_state, seed_dice, slice_length
from ..spikes import Spikes
from .long_distance import GROWTH_STEP, plan_growth

_WATCHED_STRIDE = 37  # steps between chances to show a frame


def train_m1(
    cube: Cube,
    spikes: Spikes,
    settings: Learning,
    random: np.random.Generator,
    progress: Progress = SILENT,
    observer: Observer | None = None,
) -> Cube:
    total_steps, rounds = int(spikes.lengths.sum()), settings.rounds
    if total_steps >= np.iinfo(np.int32).max:
        raise InputError("M1's rule can count 2 billion time points. Use fewer or shorter samples.")
    rate = 0.1 * settings.stdp_rate / sqrt(rounds)
    for round_number in range(rounds):
        born = len(cube.pre)
        cube, growth = plan_growth(cube, spikes, settings.long_distance, random)
        network, order = cube.delivery
        network = network._replace(weight=network.weight.copy())
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        plasticity = _plasticity(cube, rate, born, growth, place)
        state, clock = new_state(cube, 1), 0
        record = new_record(cube, spikes[:1])
        stride = min(slice_length(network), total_steps if observer is None else _WATCHED_STRIDE)
        for sample, steps in enumerate(spikes.lengths.tolist()):
            _rest(state, plasticity)
            seed_dice(state, cube, spikes, [sample])
            lines, step = spikes.lines[sample : sample + 1], 0
            while step < steps:
                watched = observer if observer is not None and observer.watching() else None
                stop = min(steps, step + (1 if watched else stride))
                run_steps(network, state, plasticity, record, lines, (0,), 1, step, stop, clock)
                if watched:
                    moment = (round_number, sample, step)
                    watched.show(partial(_frame, cube, network, state, place, lines, moment))
                progress.advance((stop - step) / total_steps / rounds)
                step = stop
            clock += steps
        cube = replace(cube, weight=network.weight[place])
    return cube


def _plasticity(cube: Cube, rate: float, born: int, growth: Array, place: Array) -> Plasticity:
    marks = np.zeros(len(place), np.int32)
    marks[place[born:]] = UNBORN
    # A sparse matrix groups the synapses by receiver in linear time.
    incoming = scipy.sparse.coo_array(
        (place, (cube.post, cube.pre)), (cube.size, cube.size)
    ).tocsr()
    return Plasticity(
        rate=rate,
        marks=marks,
        stamps=np.zeros(cube.size, np.int32),
        incoming_starts=incoming.indptr.astype(np.uint32),
        incoming_synapses=incoming.data.astype(np.uint32),
        incoming_senders=incoming.indices.astype(np.uint32),
        growth=np.column_stack([growth[:, 0], place[growth[:, 1]], growth[:, 2]]),
        growth_step=GROWTH_STEP,
        grown=np.zeros(1, np.int64),
    )


def _rest(state: KernelState, plasticity: Plasticity) -> None:
    """Between samples M1 forgets everything but the weights, their marks and the clock."""
    for array in (state.potential, state.resting, state.sender_count, state.line_history):
        array.fill(0)
    plasticity.stamps.fill(0)


def _frame(
    cube: Cube,
    network: Network,
    state: KernelState,
    place: Array,
    lines: Array,
    moment: tuple[int, int, int],
) -> Frame:
    step = moment[-1]
    row = step % len(state.sender_count)
    firing = np.zeros(cube.size, np.int8)
    firing[state.senders[row, : state.sender_count[row]]] = 1
    firing[network.line_neurons] = lines[0, step]
    return Frame(cube, network.weight[place], firing, *moment)
