"""What the output layer makes of each sample."""

import numpy as np

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..model.model import Model
from ..snn.readouts.base import transform
from ..snn.readouts.desnn import Desnn, output_potentials
from ..snn.simulator.run import simulate
from ..snn.spikes import NEVER, Spikes
from ..utils.arrays import Array
from .inspector import CubeInspector


def _model(inspector: CubeInspector) -> Model:
    if inspector.model is None:
        raise InputError("This view needs the output layer. Run Train classifier first.")
    return inspector.model


def _weights(inspector: CubeInspector, samples: Array | slice) -> Array:
    model, encoded = _model(inspector), inspector.samples
    values = encoded.dataset.values[samples]
    return model.readout.influence(
        transform(model.cube, encoded.spikes[samples], values, model.readout.bins)
    )


def sample_weights(inspector: CubeInspector, sample: int) -> Array:
    """How much each neuron, twins too, counts toward this sample's answer."""
    return np.asarray(_weights(inspector, slice(sample, sample + 1))[0])


def all_weights(inspector: CubeInspector, progress: Progress = SILENT) -> Array:
    return inspector.over_samples(
        lambda batch: _weights(inspector, batch).astype(np.float32), progress
    )


def class_means(
    inspector: CubeInspector, label: str, progress: Progress = SILENT
) -> tuple[Array, Array]:
    """The mean weight and mean first-spike time of each neuron over a class; NaN if never."""

    def totals(batch: slice) -> Array:
        members = np.arange(len(inspector.dataset))[batch][
            inspector.dataset.known_targets[batch] == label
        ]
        if not len(members):
            return np.zeros((1, 3, inspector.cube.size))
        spikes = inspector.samples.spikes[members]
        first = _with_falls(inspector, simulate(inspector.cube, spikes).first_spikes, spikes)
        parts = (_weights(inspector, members), np.maximum(first, 0), first != NEVER)
        return np.array([[part.sum(axis=0) for part in parts]])

    def means() -> tuple[Array, Array]:
        weights, times, fired = inspector.over_samples(totals, progress).sum(axis=0)
        size = (inspector.dataset.known_targets == label).sum()
        return weights / size, times / np.where(fired > 0, fired, np.nan)

    return inspector.remembered(("class", label), means)


def first_spike_times(inspector: CubeInspector, sample: int) -> Array:
    spikes = inspector.samples.spikes[sample : sample + 1]
    first = _with_falls(inspector, inspector.replay(sample).first_spikes, spikes)[0]
    return np.where(first == NEVER, np.nan, first)


def _with_falls(inspector: CubeInspector, first_spikes: Array, spikes: Spikes) -> Array:
    """The simulator times only an input's upward spikes, but a downward one is firing too."""
    sent, first = spikes.lines != 0, first_spikes.copy()
    first[:, inspector.cube.line_neurons.ravel()] = np.where(sent.any(1), sent.argmax(1), NEVER)
    return first


def input_order(inspector: CubeInspector, times: Array) -> list[tuple[str, float]]:
    """The variables that fired, earliest first, each with its step."""
    first = np.fmin.reduce(times[inspector.cube.line_neurons], axis=0)
    order = np.argsort(first, kind="stable")
    return [(inspector.variables[v], float(first[v])) for v in order if np.isfinite(first[v])]


def potentials(inspector: CubeInspector, progress: Progress = SILENT) -> Array:
    """deSNN's summed potential; for other readouts, the strength of the winning output."""
    model, encoded = _model(inspector), inspector.samples

    def of(batch: slice) -> Array:
        readout, spikes = model.readout, encoded.spikes[batch]
        if isinstance(readout, Desnn):
            return output_potentials(simulate(model.cube, spikes, raster=True), readout)
        features = transform(model.cube, spikes, encoded.dataset.values[batch], readout.bins)
        return np.asarray(readout.predict(features).max(axis=1))

    return inspector.remembered("potentials", lambda: inspector.over_samples(of, progress))
