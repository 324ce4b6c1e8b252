"""M1's four statistics tables, with headers. Neurons count from 1, with the twins last."""

from collections.abc import Callable, Iterator

import numpy as np

from ...common.progress import Progress
from ..analysis.inspector import Insight
from ..analysis.output_layer import all_weights
from .prediction_tables import Columns, Rows, rows_of


def cube_weights(insight: Insight, progress: Progress) -> Rows:
    """A row for each synapse: M1's N x N matrix would be almost all zeros."""
    cube = insight.cube
    columns = {"sender": cube.pre + 1, "receiver": cube.post + 1, "delay": cube.delay}
    return rows_of(columns | {"initial weight": cube.initial_weight, "weight": cube.weight})


def output_weights(insight: Insight, progress: Progress) -> Rows:
    weights = all_weights(insight, progress)

    def rows() -> Iterator[list[object]]:
        yield ["sample", *(f"neuron {number + 1}" for number in range(insight.cube.size))]
        for name, row in zip(insight.dataset.sample_names.tolist(), weights, strict=True):
            yield [name, *np.char.mod("%.6g", row).tolist()]

    return rows()


def activation_levels(insight: Insight, progress: Progress) -> Rows:
    return rows_of(
        _neurons(insight) | {"spikes": insight.emitted(progress).sum(axis=0).astype(int)}
    )


def spikes_emitted(insight: Insight, progress: Progress) -> Rows:
    positive, negative = insight.emitted(progress).astype(int)
    return rows_of(_neurons(insight) | {"positive spikes": positive, "negative spikes": negative})


STATISTICS: dict[str, Callable[[Insight, Progress], Rows]] = {
    "Cube weights": cube_weights,
    "Output layer weights": output_weights,
    "Activation levels": activation_levels,
    "Spikes emitted": spikes_emitted,
}


def _neurons(insight: Insight) -> Columns:
    cube, anatomy = insight.cube, insight.anatomy
    inputs = np.full(cube.size, "", object)
    inputs[cube.line_neurons] = insight.variables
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
