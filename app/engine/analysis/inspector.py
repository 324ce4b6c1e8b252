"""Everything that the views ask about one cube, worked out when first asked for.

Activity comes from a frozen pass over the training samples, so that looking changes nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.montage import Brain
from ..model.model import Model, points_in
from ..model.stages import Encoded, encoded_for
from ..snn.encoders.base import Encoder
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.simulator.run import simulate
from ..snn.spikes import Activity
from ..snn.wiring.base import wiring_of
from ..utils.arrays import Array, slices
from ..utils.parallel import parallel_map
from ..utils.simd import CHUNK
from .anatomy import anatomy_of, region_name
from .clusters import Clusters, find_clusters, graph_of

Basis = Literal["weight", "spike"]


@dataclass(frozen=True, eq=False)
class CubeInspector:
    cube: Cube
    variables: tuple[str, ...]
    settings: Settings
    source: Encoded | Dataset | None = None  # a model file holds no samples
    model: Model | None = None
    _known: dict[object, Any] = field(default_factory=dict)

    def remembered[Result](self, key: object, work: Callable[[], Result]) -> Result:
        if key not in self._known:
            self._known[key] = work()
        found: Result = self._known[key]
        return found

    @cached_property
    def samples(self) -> Encoded:
        if isinstance(self.source, Encoded):
            return self.source
        if self.source is None or self.model is None:
            raise InputError("This view needs the samples, which a model file does not hold.")
        return encoded_for(self.model, self.source)

    @property
    def encoder(self) -> Encoder | None:
        owner = self.source if isinstance(self.source, Encoded) else self.model
        return None if owner is None else owner.encoder

    @property
    def visible_points(self) -> int:
        owner = self.source if isinstance(self.source, Encoded) else self.model
        points = 0 if owner is None else owner.time_points
        return points_in(self.settings.encoding.training_length, points)

    @property
    def dataset(self) -> Dataset:
        return self.samples.dataset

    @cached_property
    def anatomy(self) -> Brain | None:
        return anatomy_of(self.cube.positions[: self.cube.placed])

    def describe(self, neuron: int) -> str:
        place = ", ".join(f"{value:g}" for value in self.cube.positions[neuron])
        text = f"Neuron {neuron + 1} at ({place})"
        if (variable := self.variable_at(neuron)) is not None:
            text = f"{self.variables[variable]}: input {text.lower()}"
        return text if self.anatomy is None else f"{text}, {region_name(self.anatomy, neuron)}"

    def variable_at(self, neuron: int) -> int | None:
        return next(iter(np.flatnonzero(self.cube.input_neurons == neuron).tolist()), None)

    def over_samples(self, work: Callable[[slice], Array], progress: Progress = SILENT) -> Array:
        """Joins the results of batches, so that no pass holds every sample's activity at once."""
        count = len(self.dataset)

        def batch(span: slice) -> Array:
            result = work(span)
            progress.advance((span.stop - span.start) / count)
            return result

        return np.concatenate(parallel_map(batch, slices(count, CHUNK)))

    def emitted(self, progress: Progress = SILENT) -> Array:
        """Two rows: each neuron's positive spikes, and its negative ones."""

        def count(batch: slice) -> Array:
            spikes = self.samples.spikes[batch]
            totals = np.zeros((1, 2, self.cube.size))
            totals[0, 0] = simulate(self.cube, spikes).counts.sum(axis=(0, 1), dtype=float)
            for row, sign in enumerate((1, -1)):
                totals[0, row, self.cube.line_neurons] = np.maximum(sign * spikes.counts, 0).sum(
                    (0, 1)
                )
            return totals

        totals: Array = self.remembered(
            "emitted", lambda: self.over_samples(count, progress).sum(0)
        )
        return totals

    def activation(self, progress: Progress = SILENT) -> Array:
        """Spikes of each placed neuron, with its twins'."""
        return np.bincount(self.cube.homes, self.emitted(progress).sum(axis=0))

    def graph(self, basis: Basis, progress: Progress = SILENT) -> Any:
        def build() -> Any:
            cube = self.cube
            values = (
                abs(cube.weight) if basis == "weight" else self.emitted(progress).sum(0)[cube.pre]
            )
            return graph_of(cube, values, twins=wiring_of(self.settings).counts_twins)

        return self.remembered(("graph", basis), build)

    def clusters(self, basis: Basis, progress: Progress = SILENT) -> Clusters:
        return self.remembered(
            ("clusters", basis),
            lambda: find_clusters(self.graph(basis, progress), self.cube.input_neurons),
        )

    def replay(self, sample: int, neuron: int | None = None) -> Activity:
        """One sample's raster and, if one is named, a neuron's potential."""
        key, activity = self._known.get("replay", (None, None))
        if key is None or key[0] != sample or neuron not in (None, key[1]):
            probes = np.array([] if neuron is None else [neuron], np.int64)
            spikes = self.samples.spikes[sample : sample + 1]
            activity = simulate(self.cube, spikes, raster=True, probes=probes)
            self._known["replay"] = ((sample, neuron), activity)
        found: Activity = activity
        return found
