"""The one simulator: leaky integrate-and-fire neurons with delays, driven by spikes.

It runs 1 or 16 samples side by side, one per *lane*. Lanes never mix, so a sample's spikes do not
depend on its companions. State is laid out neuron by neuron, lane by lane, and is updated 16
cells (a *chunk*) at a time. M1's STDP is sequential by definition, so it takes one lane.

Functions that call each other stay in this file: numba's cache misses edits in other files.
"""

from typing import Any, NamedTuple

import numpy as np

from ...utils.arrays import Array
from ...utils.jit import filling_kernel, kernel_part
from ...utils.simd import (
    CHUNK,
    WHOLE_CHUNK,
    at_least,
    filled,
    larger,
    load,
    load_counts,
    lowest_bit,
    store,
    where,
)

WEIGHT_LIMIT = 2.0
STRIDE = 4  # steps of the lines that are taken in at once
UNBORN = -1
"""The mark of a long-distance synapse that has not grown yet."""

Lanes = tuple[int, ...]
"""The sample that each lane runs."""


class Inputs(NamedTuple):
    """Synapses from lines, by receiver. Each hears the line history from one of its `rows` on."""

    starts: Array
    rows: Array
    weight: Array


class Links(NamedTuple):
    """Synapses from neurons. Each one's source lies `back` cells earlier in the spike history."""

    post: Array
    back: Array
    weight: Array


class Network(NamedTuple):
    """A cube, ordered for delivery.

    Where spikes are rare and undelayed, as in M1, only the neurons that fired deliver. Where some
    lane of nearly every sender fires, it is several times faster for receivers to collect.
    """

    starts: Array  # by sender, into `post` and `weight`
    post: Array
    weight: Array
    inputs: Inputs
    links: Links
    line_neurons: Array
    line_rows: Array  # where each line's present period starts in the line history
    period: int  # steps between moves of that history: a power of two, and whole strides
    threshold: Array
    decay: Array
    leak: float
    floor: float
    resets: bool
    refractory: int
    transmission: float
    firing: float


class KernelState(NamedTuple):
    """What one run remembers between steps. Neurons' spikes lie in rings of a power of two."""

    potential: Array
    drive: Array  # from the lines, by neuron, step of the stride and lane
    resting: Array  # per chunk, the mask of refractory cells
    senders: Array  # per step, the neurons that fired in any lane
    sender_lanes: Array
    sender_count: Array
    line_history: Array  # spikes, by line, step and lane
    coming: Array  # the same for the next stride alone, as bytes
    spike_history: Array  # masks of lanes, by step and neuron
    tally: Array  # spikes in the current time bin
    has_fired: Array  # per neuron, a mask of lanes
    fired_chunks: Array
    fired_masks: Array
    dice: Array  # per lane, the state of its own random numbers


class Plasticity(NamedTuple):
    """M1's STDP."""

    rate: float
    marks: Array
    stamps: Array  # when each neuron's latest spike arrived
    incoming_starts: Array
    incoming_synapses: Array
    incoming_senders: Array
    growth: Array  # rows of time, synapse, sign
    growth_step: float
    grown: Array  # one number: the rows of `growth` already applied


class Record(NamedTuple):
    """Where results go, by sample. Empty arrays are not recorded."""

    bin_ends: Array
    counts: Array
    first_spikes: Array
    trains: Array  # this run's masks of lanes, by neuron and step
    probes: Array
    probe_slots: Array  # where each step's potentials go; -1 for nowhere
    potentials: Array


@filling_kernel
def run_steps(
    network: Network,
    state: KernelState,
    plasticity: Plasticity | None,
    record: Record,
    lines: Array,
    lanes: Lanes,
    used_lanes: int,
    start: int,
    stop: int,
    clock: int,
) -> None:
    """Advance from step `start` to `stop`. `clock` counts the steps of earlier samples."""
    for step in range(start, stop):
        if step % STRIDE == 0:
            _emit_lines(network, state, lines, lanes, used_lanes, step)
            _hear_lines(network, state, lanes, step)
        if network.post.size:
            _deliver(network, state, lanes, step)
        else:
            _collect(network, state, lanes, step)
        if record.probes.size and record.probe_slots[step] >= 0:
            _record_potentials(state, record, lanes, used_lanes, record.probe_slots[step])
        _fire(network, state, lanes, step)
        if plasticity is not None:
            _learn(network, state, plasticity, step, clock + step + 1)
        elif record.counts.size:
            _record_lines(network, state, record, lanes, step)
            _record_spikes(state, record, lanes, used_lanes, step)


@kernel_part
def _stride(lanes: Lanes) -> Lanes:
    """The width of a vector that holds STRIDE steps. numba can add tuples, but not repeat them."""
    return lanes + lanes + lanes + lanes


@kernel_part
def _line_cell(network: Network, lanes: Lanes, line: int, step: int, ago: int) -> int:
    return int(network.line_rows[line] + (step & (network.period - 1)) - ago) * len(lanes)


@kernel_part
def _gain(network: Network, state: KernelState, lanes: Lanes, weight: float, spikes: Any) -> Any:
    gain = filled(weight, spikes) * spikes
    if network.transmission < 1:
        sending = at_least(spikes * spikes, filled(1, spikes))
        return where(_lucky(state, lanes, sending, network.transmission), gain, filled(0, spikes))
    return gain


@kernel_part
def _send(network: Network, state: KernelState, lanes: Lanes, sender: int, spikes: Any) -> None:
    for synapse in range(network.starts[sender], network.starts[sender + 1]):
        cell = network.post[synapse] * len(lanes)
        gain = _gain(network, state, lanes, network.weight[synapse], spikes)
        store(state.potential, cell, load(state.potential, cell, lanes) + gain)


@kernel_part
def _deliver(network: Network, state: KernelState, lanes: Lanes, step: int) -> None:
    like = load(state.potential, 0, lanes)
    for line in range(network.line_neurons.size):
        spikes = load(state.line_history, _line_cell(network, lanes, line, step, 1), lanes)
        if at_least(spikes * spikes, filled(1, like)):
            _send(network, state, lanes, network.line_neurons[line], spikes)
    row = (step - 1) & (state.sender_count.size - 1)
    for event in range(state.sender_count[row]):
        spikes = where(state.sender_lanes[row, event], filled(1, like), filled(0, like))
        _send(network, state, lanes, state.senders[row, event], spikes)


@kernel_part
def _hear_lines(network: Network, state: KernelState, lanes: Lanes, step: int) -> None:
    """No line depends on the cube, so each synapse is visited once for a whole stride."""
    inputs, stride = network.inputs, _stride(lanes)
    history = state.line_history[(step & (network.period - 1)) * len(lanes) :]
    for neuron in range(inputs.starts.size - 1):
        total = filled(0, load(state.drive, 0, stride))
        for synapse in range(inputs.starts[neuron], inputs.starts[neuron + 1]):
            spikes = load(history, inputs.rows[synapse] * len(lanes), stride)
            total = total + _gain(network, state, lanes, inputs.weight[synapse], spikes)
        store(state.drive, neuron * len(stride), total)


@kernel_part
def _collect(network: Network, state: KernelState, lanes: Lanes, step: int) -> None:
    links, history, potential = network.links, state.spike_history, state.potential
    for neuron in range(network.inputs.starts.size - 1):
        drive = load(state.drive, (neuron * STRIDE + step % STRIDE) * len(lanes), lanes)
        store(potential, neuron * len(lanes), load(potential, neuron * len(lanes), lanes) + drive)
    for link in range(links.post.size):
        cell = links.post[link] * len(lanes)
        sent = (step * network.decay.size - links.back[link]) & (history.size - 1)
        fired = int(history[np.uint64(sent)])
        if network.transmission < 1:
            fired = _lucky(state, lanes, fired, network.transmission)
        value = load(potential, cell, lanes)
        gain = where(fired, filled(links.weight[link], value), filled(0, value))
        store(potential, cell, value + gain)


@kernel_part
def _lucky(state: KernelState, lanes: Lanes, mask: int, chance: float) -> int:
    """Keeps each bit by chance. A lane draws only for its own spikes, so lanes stay apart."""
    kept = 0
    while mask:
        bit = lowest_bit(mask)
        lane = bit % len(lanes)
        # Knuth's 64-bit linear congruential generator; only its high bits are used.
        state.dice[lane] = state.dice[lane] * 6364136223846793005 + 1442695040888963407
        kept |= (((state.dice[lane] >> 40) & 0xFFFFFF) < chance * 0x1000000) << bit
        mask &= mask - 1
    return kept


@kernel_part
def _per_cell(values: Array, chunk: int, lanes: Lanes, like: Any) -> Any:
    if len(lanes) == 1:
        return load(values, chunk * CHUNK, WHOLE_CHUNK)
    return filled(values[chunk], like)


@kernel_part
def _fire(network: Network, state: KernelState, lanes: Lanes, step: int) -> None:
    """Test thresholds, then leak, and list the neurons that fired in ascending order."""
    potential, resting = state.potential, state.resting
    like = load(potential, 0, WHOLE_CHUNK)
    zero, leak, floor = filled(0, like), filled(network.leak, like), filled(network.floor, like)
    resets = -1 if network.resets else 0
    ring = state.sender_count.size - 1
    if network.refractory:
        _toggle_resting(state, lanes, (step - network.refractory - 1) & ring)

    row = step & ring
    chunks = state.fired_chunks if len(lanes) == 1 else state.senders[row]
    masks = state.fired_masks if len(lanes) == 1 else state.sender_lanes[row]
    count = 0
    for chunk in range(resting.size):
        value = load(potential, chunk * CHUNK, WHOLE_CHUNK)
        fired = at_least(value, _per_cell(network.threshold, chunk, lanes, like)) & ~resting[chunk]
        if network.firing < 1:
            fired = _lucky(state, lanes, fired, network.firing)
        value = larger(value * _per_cell(network.decay, chunk, lanes, like) - leak, floor)
        store(potential, chunk * CHUNK, where(fired & resets | resting[chunk], zero, value))
        # Written always and kept only if it fired: a branch here would be mispredicted.
        chunks[count], masks[count] = chunk, fired
        count += fired != 0
        if len(lanes) > 1:
            history = state.spike_history
            history[np.uint64((step * network.decay.size + chunk) & (history.size - 1))] = fired

    if len(lanes) == 1:
        chunk_count, count = count, 0
        for event in range(chunk_count):
            fired = masks[event]
            while fired:
                state.senders[row, count] = chunks[event] * CHUNK + lowest_bit(fired)
                state.sender_lanes[row, count] = 1
                count += 1
                fired &= fired - 1
    state.sender_count[row] = count
    if network.refractory:
        _toggle_resting(state, lanes, row)


@kernel_part
def _toggle_resting(state: KernelState, lanes: Lanes, row: int) -> None:
    for event in range(state.sender_count[row]):
        cell = state.senders[row, event] * len(lanes)
        state.resting[cell >> 4] ^= state.sender_lanes[row, event] << (cell & 15)


@kernel_part
def _learn(
    network: Network, state: KernelState, plasticity: Plasticity, step: int, time: int
) -> None:
    """M1's rule, in which every delay is one step."""
    ring = state.sender_count.size - 1
    before, row = (step - 1) & ring, step & ring
    for event in range(state.sender_count[before]):
        plasticity.stamps[state.senders[before, event]] = time
    for line in range(network.line_neurons.size):
        if state.line_history[_line_cell(network, (0,), line, step, 1)] > 0:
            plasticity.stamps[network.line_neurons[line]] = time

    starts = plasticity.incoming_starts
    for event in range(state.sender_count[row]):
        neuron = state.senders[row, event]
        for entry in range(starts[neuron], starts[neuron + 1]):
            synapse, other = plasticity.incoming_synapses[entry], plasticity.incoming_senders[entry]
            _pair(network, plasticity, synapse, other, True, time)
        for synapse in range(network.starts[neuron], network.starts[neuron + 1]):
            _pair(network, plasticity, synapse, network.post[synapse], False, time)

    growth, grown = plasticity.growth, plasticity.grown
    while grown[0] < growth.shape[0] and growth[grown[0], 0] == time:
        synapse = growth[grown[0], 1]
        plasticity.marks[synapse] = max(plasticity.marks[synapse], 0)
        weight = network.weight[synapse] + growth[grown[0], 2] * plasticity.growth_step
        network.weight[synapse] = min(WEIGHT_LIMIT, max(-WEIGHT_LIMIT, weight))
        grown[0] += 1


@kernel_part
def _pair(
    network: Network, plasticity: Plasticity, synapse: int, other: int, rises: bool, time: int
) -> None:
    stamp, mark = plasticity.stamps[other], plasticity.marks[synapse]
    if plasticity.growth.size and mark == UNBORN:
        return
    # A product, not a branch: whether a change is due is too hard to predict.
    change = (mark != stamp) * plasticity.rate / (time + 1 - stamp)
    if rises:
        network.weight[synapse] = min(network.weight[synapse] + change, WEIGHT_LIMIT)
    else:
        network.weight[synapse] = max(network.weight[synapse] - change, -WEIGHT_LIMIT)
    plasticity.marks[synapse] = stamp


@kernel_part
def _emit_lines(
    network: Network, state: KernelState, lines: Array, lanes: Lanes, used_lanes: int, step: int
) -> None:
    """Puts the coming stride after each line's past, which moves back once a period."""
    history, coming, stride = state.line_history, state.coming, _stride(lanes)
    # Gathering the lanes as bytes first keeps these scattered writes in the processor's cache.
    for lane in range(used_lanes):
        for ahead in range(STRIDE):
            sample, row = np.uint64(lanes[lane]), np.uint64(step + ahead)
            live, place = step + ahead < lines.shape[1], ahead * len(lanes) + lane
            for line in range(lines.shape[2]):
                cell = np.uint64(line * len(stride) + place)
                coming[cell] = lines[sample, row, np.uint64(line)] if live else 0
    oldest, like, period = 0, load(history, 0, stride), network.period
    within = step & (period - 1)
    for line in range(lines.shape[2]):
        now = network.line_rows[line]
        for past in range(oldest, oldest if within else now):
            store(history, past * len(lanes), load(history, (past + period) * len(lanes), lanes))
        spikes = load_counts(coming, line * len(stride), like)
        store(history, (now + within) * len(lanes), spikes)
        oldest = now + period


@kernel_part
def _record_lines(
    network: Network, state: KernelState, record: Record, lanes: Lanes, step: int
) -> None:
    for line in range(network.line_neurons.size):
        spikes = load(state.line_history, _line_cell(network, lanes, line, step, 0), lanes)
        fired = at_least(spikes, filled(1, spikes))
        _count(state, record, lanes, network.line_neurons[line], spikes, fired, step)


@kernel_part
def _count(
    state: KernelState,
    record: Record,
    lanes: Lanes,
    neuron: int,
    spikes: Any,
    fired: int,
    step: int,
) -> None:
    cell = neuron * len(lanes)
    store(state.tally, cell, load(state.tally, cell, lanes) + spikes)
    fresh = fired & ~state.has_fired[neuron] if record.first_spikes.size else 0
    while fresh:
        record.first_spikes[lanes[lowest_bit(fresh)], neuron] = step
        state.has_fired[neuron] |= fresh
        fresh &= fresh - 1


@kernel_part
def _record_spikes(
    state: KernelState, record: Record, lanes: Lanes, used_lanes: int, step: int
) -> None:
    like = load(state.potential, 0, lanes)
    row = step & (state.sender_count.size - 1)
    live = 0
    for lane in range(used_lanes):
        live |= (step < record.bin_ends[lanes[lane], -1]) << lane
    for event in range(state.sender_count[row]):
        neuron, fired = state.senders[row, event], state.sender_lanes[row, event] & live
        spikes = where(fired, filled(1, like), filled(0, like))
        _count(state, record, lanes, neuron, spikes, fired, step)
        if record.trains.size:
            record.trains[neuron, step] = fired

    for lane in range(used_lanes):
        sample = lanes[lane]
        for time_bin in range(record.bin_ends.shape[1]):
            if record.bin_ends[sample, time_bin] == step + 1:
                for neuron in range(record.counts.shape[2]):
                    record.counts[sample, time_bin, neuron] = state.tally[
                        neuron * len(lanes) + lane
                    ]
                    state.tally[neuron * len(lanes) + lane] = 0


@kernel_part
def _record_potentials(
    state: KernelState, record: Record, lanes: Lanes, used_lanes: int, slot: int
) -> None:
    for probe in range(record.probes.size):
        for lane in range(used_lanes):
            cell = record.probes[probe] * len(lanes) + lane
            record.potentials[probe, slot, lanes[lane]] = state.potential[cell]
