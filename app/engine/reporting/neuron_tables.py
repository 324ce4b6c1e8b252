"""M1's four statistics tables, with headers. Neurons count from 1, with the twins last."""

from collections.abc import Callable, Iterator

import numpy as np

from ...common.progress import Progress
from ..analysis.inspector import CubeInspector
from ..analysis.output_layer import all_weights
from .prediction_tables import Columns, Rows, rows_of


def cube_weights(inspector: CubeInspector, progress: Progress) -> Rows:
    """A row for each synapse: M1's N x N matrix would be almost all zeros."""
    cube = inspector.cube
    columns = {"sender": cube.pre + 1, "receiver": cube.post + 1, "delay": cube.delay}
    return rows_of(columns | {"initial weight": cube.initial_weight, "weight": cube.weight})


def output_weights(inspector: CubeInspector, progress: Progress) -> Rows:
    weights = all_weights(inspector, progress)

    def rows() -> Iterator[list[object]]:
        yield ["sample", *(f"neuron {number + 1}" for number in range(inspector.cube.size))]
        for name, row in zip(inspector.dataset.sample_names.tolist(), weights, strict=True):
            yield [name, *np.char.mod("%.6g", row).tolist()]

    return rows()


def activation_levels(inspector: CubeInspector, progress: Progress) -> Rows:
    return rows_of(
        _neurons(inspector) | {"spikes": inspector.emitted(progress).sum(axis=0).astype(int)}
    )


def spikes_emitted(inspector: CubeInspector, progress: Progress) -> Rows:
    positive, negative = inspector.emitted(progress).astype(int)
    return rows_of(_neurons(inspector) | {"positive spikes": positive, "negative spikes": negative})


STATISTICS: dict[str, Callable[[CubeInspector, Progress], Rows]] = {
    "Cube weights": cube_weights,
    "Output layer weights": output_weights,
    "Activation levels": activation_levels,
    "Spikes emitted": spikes_emitted,
}


def _neurons(inspector: CubeInspector) -> Columns:
    cube, anatomy = inspector.cube, inspector.anatomy
    inputs = np.full(cube.size, "", object)
    inputs[cube.line_neurons] = inspector.variables
    columns = {
        "neuron": np.arange(1, cube.size + 1),
        **dict(zip("xyz", cube.positions.T, strict=True)),
    }
    columns["input"] = inputs
    if anatomy is not None:
        regions = {
            "hemisphere": anatomy.hemispheres,
            "lobe": anatomy.lobes,
            "Brodmann area": anatomy.areas,
        }
        columns |= {name: values[cube.homes] for name, values in regions.items()}
    return columns
