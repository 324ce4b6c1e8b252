"""The control in which the readout gets the input spikes and nothing else."""

from dataclasses import replace

import numpy as np

from ..encoders.base import Encoder, Line
from ..simulator.network import UNREAD, Cube


def input_neurons_only(cube: Cube, encoder: Encoder) -> Cube:
    if encoder.population:
        return _population_members(cube, encoder.population, encoder.lines)
    neurons = np.sort(cube.line_neurons.ravel())
    return Cube.unwired(cube.positions[neurons], np.searchsorted(neurons, cube.line_neurons))


def _population_members(cube: Cube, population: int, sent: tuple[Line, ...]) -> Cube:
    """Each neuron just repeats one member of an input's population."""
    kinds, width = cube.line_neurons.shape
    lines = kinds * width
    side = int(np.clip(cube.placed // (2 * lines), 1, population))
    levels = np.unique(np.ceil(np.arange(side) / side * population * 0.8).astype(int) + 1)
    line, sign, level = (
        part.ravel() for part in np.meshgrid(np.arange(lines), (1, -1), levels, indexing="ij")
    )
    places = cube.positions[cube.line_neurons.ravel()]
    bare = Cube.unwired(np.vstack([places, places[line]]), np.arange(lines).reshape(kinds, width))
    family = np.array([each.family for each in sent])[line // width]
    return replace(
        bare,
        pre=line,
        post=lines + np.arange(len(line)),
        delay=np.ones(len(line), np.int32),
        weight=sign.astype(np.float32),
        initial_weight=sign.astype(np.float32),
        threshold=np.append(np.full(lines, np.inf), level),
        run_on=1e-9,  # one step more, for the last spikes to arrive
        families=np.append(np.full(lines, UNREAD), family),
    )
