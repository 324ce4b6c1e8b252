"""The one simulator: leaky integrate-and-fire neurons with delays, driven by spikes.

It runs 1 or 16 samples side by side, one per *lane*. Lanes never mix, so a sample's spikes do not
depend on its companions. State is laid out neuron by neuron, lane by lane, and is updated 16
cells (a *chunk*) at a time. M1's STDP is sequential by definition, so it takes one lane.

Functions that call each other stay in this file: numba's cache misses edits in other files.
"""

from typing import Any, NamedTuple

from ..arrays import Array
from ..compiled import kernel, kernel_part
from .packs import at_least, filled, larger, load, lowest_bit, store, where

CHUNK = 16
WHOLE_CHUNK = (0,) * CHUNK
WEIGHT_LIMIT = 2.0
UNBORN = -1
"""The mark of a long-distance synapse that has not grown yet."""

Lanes = tuple[int, ...]
"""The sample that each lane runs."""


class Network(NamedTuple):
    """A cube, ordered for delivery. Synapses that share a sender and a delay lie together."""

    post: Array
    weight: Array
    neuron_delays: Array
    neuron_starts: Array  # first synapse of each (delay, sender)
    line_branches: Array  # rows of line, delay, first synapse, end
    line_neurons: Array
    threshold: Array
    decay: Array
    leak: float
    floor: float
    resets: bool
    refractory: int
    transmission: float
    firing: float


class State(NamedTuple):
    """What one run remembers between steps. Histories are rings indexed by step."""

    potential: Array
    resting: Array  # per chunk, the mask of refractory cells
    senders: Array  # per step, the neurons that fired in any lane
    sender_lanes: Array
    sender_count: Array
    line_history: Array
    tally: Array  # spikes in the current time bin
    has_fired: Array  # per neuron, a mask of lanes
    fired_chunks: Array
    fired_masks: Array
    dice: Array  # per lane, the state of its own random numbers


class Plasticity(NamedTuple):
    """M1's STDP. A rate of 0 with no marks freezes the weights."""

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
    raster: Array
    probes: Array
    potentials: Array


@kernel
def run_steps(
    network: Network,
    state: State,
    plasticity: Plasticity,
    record: Record,
    lines: Array,
    lanes: Lanes,
    used_lanes: int,
    start: int,
    stop: int,
    clock: int,
) -> None:
    """Advance from step `start` to `stop`. `clock` counts the steps of earlier samples."""
    learning = len(lanes) == 1 and plasticity.marks.size > 0
    for step in range(start, stop):
        _deliver_from_lines(network, state, lanes, step)
        _deliver_from_neurons(network, state, lanes, step)
        if record.probes.size:
            _record_potentials(state, record, lanes, used_lanes, step)
        _fire(network, state, lanes, step)
        _emit_lines(state, lines, lanes, used_lanes, step)
        if learning:
            _learn(network, state, plasticity, step, clock + step + 1)
        else:
            _record_lines(network, state, record, lines, lanes, used_lanes, step)
            _record_spikes(state, record, lanes, used_lanes, step)


@kernel_part
def _deliver(network: Network, state: State, lanes: Lanes, spikes: Any, a: int, b: int) -> None:
    potential, post, weight = state.potential, network.post, network.weight
    chancy, zero = network.transmission < 1, filled(0, spikes)
    sending = at_least(spikes * spikes, filled(1, spikes))
    for synapse in range(a, b):
        cell = post[synapse] * len(lanes)
        gain = filled(weight[synapse], spikes) * spikes
        if chancy:
            gain = where(_lucky(state, lanes, sending, network.transmission), gain, zero)
        store(potential, cell, load(potential, cell, lanes) + gain)


@kernel_part
def _lucky(state: State, lanes: Lanes, mask: int, chance: float) -> int:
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
def _deliver_from_lines(network: Network, state: State, lanes: Lanes, step: int) -> None:
    branches, history = network.line_branches, state.line_history
    ring = history.shape[0] - 1
    for branch in range(branches.shape[0]):
        row = (step - branches[branch, 1]) & ring
        spikes = load(history, row * history.shape[1] + branches[branch, 0] * len(lanes), lanes)
        if at_least(spikes * spikes, filled(1, spikes)):
            _deliver(network, state, lanes, spikes, branches[branch, 2], branches[branch, 3])


@kernel_part
def _deliver_from_neurons(network: Network, state: State, lanes: Lanes, step: int) -> None:
    like = load(state.potential, 0, lanes)
    ring = state.sender_count.size - 1
    for kind in range(network.neuron_delays.size):
        row = (step - network.neuron_delays[kind]) & ring
        for event in range(state.sender_count[row]):
            branch = kind * state.has_fired.size + state.senders[row, event]
            spikes = where(state.sender_lanes[row, event], filled(1, like), filled(0, like))
            first, end = network.neuron_starts[branch], network.neuron_starts[branch + 1]
            _deliver(network, state, lanes, spikes, first, end)


@kernel_part
def _per_cell(values: Array, chunk: int, lanes: Lanes, like: Any) -> Any:
    if len(lanes) == 1:
        return load(values, chunk * CHUNK, WHOLE_CHUNK)
    return filled(values[chunk], like)


@kernel_part
def _fire(network: Network, state: State, lanes: Lanes, step: int) -> None:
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
def _toggle_resting(state: State, lanes: Lanes, row: int) -> None:
    for event in range(state.sender_count[row]):
        cell = state.senders[row, event] * len(lanes)
        state.resting[cell >> 4] ^= state.sender_lanes[row, event] << (cell & 15)


@kernel_part
def _learn(network: Network, state: State, plasticity: Plasticity, step: int, time: int) -> None:
    """M1's rule, in which every delay is one step."""
    ring = state.sender_count.size - 1
    before, row = (step - 1) & ring, step & ring
    for event in range(state.sender_count[before]):
        plasticity.stamps[state.senders[before, event]] = time
    before = (step - 1) & (state.line_history.shape[0] - 1)
    for line in range(network.line_neurons.size):
        if state.line_history[before, line] > 0:
            plasticity.stamps[network.line_neurons[line]] = time

    starts = plasticity.incoming_starts
    for event in range(state.sender_count[row]):
        neuron = state.senders[row, event]
        for entry in range(starts[neuron], starts[neuron + 1]):
            synapse, other = plasticity.incoming_synapses[entry], plasticity.incoming_senders[entry]
            _pair(network, plasticity, synapse, other, True, time)
        for synapse in range(network.neuron_starts[neuron], network.neuron_starts[neuron + 1]):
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
def _emit_lines(state: State, lines: Array, lanes: Lanes, used_lanes: int, step: int) -> None:
    row = step & (state.line_history.shape[0] - 1)
    for lane in range(used_lanes):
        sample = lanes[lane]
        for line in range(lines.shape[2]):
            state.line_history[row, line * len(lanes) + lane] = lines[sample, step, line]


@kernel_part
def _record_lines(
    network: Network,
    state: State,
    record: Record,
    lines: Array,
    lanes: Lanes,
    used_lanes: int,
    step: int,
) -> None:
    row = step & (state.line_history.shape[0] - 1)
    for lane in range(used_lanes if record.raster.size else 0):
        sample = lanes[lane]
        for line in range(lines.shape[2]):
            record.raster[sample, step, network.line_neurons[line]] = lines[sample, step, line]
    for line in range(lines.shape[2]):
        spikes = load(
            state.line_history, row * state.line_history.shape[1] + line * len(lanes), lanes
        )
        fired = at_least(spikes, filled(1, spikes))
        _count(state, record, lanes, network.line_neurons[line], spikes, fired, step)


@kernel_part
def _count(
    state: State, record: Record, lanes: Lanes, neuron: int, spikes: Any, fired: int, step: int
) -> None:
    cell = neuron * len(lanes)
    store(state.tally, cell, load(state.tally, cell, lanes) + spikes)
    fresh = fired & ~state.has_fired[neuron]
    while fresh:
        record.first_spikes[lanes[lowest_bit(fresh)], neuron] = step
        state.has_fired[neuron] |= fresh
        fresh &= fresh - 1


@kernel_part
def _record_spikes(state: State, record: Record, lanes: Lanes, used_lanes: int, step: int) -> None:
    like = load(state.potential, 0, lanes)
    row = step & (state.sender_count.size - 1)
    live = 0
    for lane in range(used_lanes):
        live |= (step < record.bin_ends[lanes[lane], -1]) << lane
    for event in range(state.sender_count[row]):
        neuron, fired = state.senders[row, event], state.sender_lanes[row, event] & live
        spikes = where(fired, filled(1, like), filled(0, like))
        _count(state, record, lanes, neuron, spikes, fired, step)
        while fired and record.raster.size:
            record.raster[lanes[lowest_bit(fired)], step, neuron] = 1
            fired &= fired - 1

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
    state: State, record: Record, lanes: Lanes, used_lanes: int, step: int
) -> None:
    for lane in range(used_lanes):
        for probe in range(record.probes.size):
            cell = record.probes[probe] * len(lanes) + lane
            record.potentials[lanes[lane], step, probe] = state.potential[cell]
