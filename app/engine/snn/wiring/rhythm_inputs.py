"""The synapses through which a neuron hears one rhythm."""

import numpy as np
import scipy

from ...utils.arrays import Array
from .placement import Layout

_NEIGHBOURS = 8  # variables that a rhythm is heard from


def rhythm_inputs(
    layout: Layout,
    line_neurons: Array,
    sent: Array,
    neurons: Array,
    families: Array,
    random: np.random.Generator,
) -> tuple[Array, ...]:
    """Each neuron hears one rhythm of the nearest variable and of one of its neighbours.

    The other neighbours start at weight 0, for unmixing to use. `sent` is each line's family.
    Gives the senders, receivers, delays and weights.
    """
    places = layout.positions[layout.input_neurons]
    inputs, count = scipy.spatial.KDTree(places), min(len(places), _NEIGHBOURS)
    home = inputs.query(layout.positions[neurons])[1]
    variables = inputs.query(places, k=range(1, count + 1))[1][home]
    weights = np.zeros(variables.shape)
    other = (count ** random.random(len(neurons))).astype(int) % count
    weights[np.arange(len(neurons)), other] = random.normal(size=len(neurons))
    weights[:, 0] = 1
    line = np.zeros(len(neurons), int)
    for family in np.unique(families):
        # Taking turns, so that no variable's rhythm goes unheard by chance.
        own, offered = np.flatnonzero(families == family), np.flatnonzero(sent == family)
        own = own[np.argsort(home[own] + random.random(len(own)))]
        line[own] = np.resize(offered, len(own))
    order = variables.argsort(axis=1)
    variables, weights = (np.take_along_axis(each, order, 1) for each in (variables, weights))
    senders = line_neurons[line[:, None], variables].ravel()
    return senders, neurons.repeat(count), np.ones(senders.size), weights.ravel()
