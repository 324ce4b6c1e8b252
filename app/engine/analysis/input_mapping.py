"""An input mapping while it is being edited."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...common.errors import InputError
from ..data.dataset import Dataset
from ..model import stages
from ..snn.settings import Settings
from ..snn.wiring.graph_matching import neighbour_graph, similarity, site_graph
from ..snn.wiring.placement import draw_sites, lay_out, nearest_free, neuron_positions
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import plain_blas

_LEAST_MATCHED, _SHUFFLES = 3, 200


@dataclass(frozen=True)
class Mapping(ReadOnly):
    dataset: Dataset
    settings: Settings
    positions: Array
    spacing: float
    inputs: Array  # the neuron of each variable
    variable_graph: Array
    rule: str  # the value of cube.inputs that stands for this mapping

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Mapping":
        encoded, cube = stages.encode(dataset, settings), settings.cube
        neuron_positions(dataset, cube)  # only faults in the inputs can be mended here
        try:
            layout = lay_out(encoded.dataset, encoded.spikes, cube, settings.random("layout"))
        except InputError:
            cube = cube.changed({"inputs": "auto"})
            layout = lay_out(encoded.dataset, encoded.spikes, cube, settings.random("layout"))
        rule = cube.inputs if cube is settings.cube else "given"
        graph = _variable_graph(encoded, settings)
        return cls(
            dataset, settings, layout.positions, layout.spacing, layout.input_neurons, graph, rule
        )

    @property
    def points(self) -> Array:
        return np.asarray(self.positions[self.inputs])

    @property
    def site_graph(self) -> Array:
        return site_graph(self.points)

    def describe_match(self) -> str:
        """How alike the two graphs are, beside the same sites dealt out at random."""
        own, sites, count = self.variable_graph, self.site_graph, len(self.inputs)
        pairs = np.triu_indices(count, 1)
        if count < _LEAST_MATCHED or not (np.ptp(own[pairs]) and np.ptp(sites[pairs])):
            return "There are too few variables, or they are too much alike, to judge the match."
        one, other = np.nonzero(np.triu(own, 1))
        random = self.settings.random("match")
        orders = [np.arange(count), *(random.permutation(count) for _ in range(_SHUFFLES))]
        shared = np.array([own[one, other] @ sites[order[one], order[other]] for order in orders])
        alike, beaten = (
            np.corrcoef(own[pairs], sites[pairs])[0, 1],
            np.mean(shared[1:] < shared[0] - 1e-9),
        )
        return (
            f"The two graphs correlate by {alike:.2f}, where 1 is a perfect match and 0 is none. "
            f"That is better than {beaten:.0%} of random placings. This judges the placing, and "
            "is not a finding."
        )

    @property
    def changes(self) -> dict[str, Any]:
        """The settings that make this mapping."""
        changes = {
            "cube.inputs": self.rule,
            "cube.similarity": self.settings.cube.similarity,
            "encoding.variable_thresholds": self.settings.encoding.variable_thresholds,
        }
        points = dict(zip(self.dataset.variables, self.points.tolist(), strict=True))
        return changes | (
            {"cube.input_positions": points} if self.rule in ("given", "sites") else {}
        )

    def with_settings(self, changes: dict[str, Any]) -> "Mapping":
        settings = self.settings.changed(changes)
        if self.rule in ("sites", "matching"):
            return replace(self, settings=settings).matched()
        graph = _variable_graph(stages.encode(self.dataset, settings), settings)
        return replace(self, settings=settings, variable_graph=graph)

    def matched(self) -> "Mapping":
        """Only the sites are kept: each fold matches again, without its test samples."""
        return Mapping.of(self.dataset, self.settings.changed(replace(self, rule="sites").changes))

    def shuffled(self, random: np.random.Generator) -> "Mapping":
        return replace(self, inputs=random.permutation(self.inputs), rule="given")

    def redrawn(self, random: np.random.Generator) -> "Mapping":
        sites = draw_sites(self.positions, self.spacing, len(self.inputs), self.inputs[:0], random)
        return replace(self, inputs=sites, rule="given")

    def moved(self, variable: int, neuron: int) -> "Mapping":
        """If another variable has that neuron, the two change places."""
        if not 0 <= neuron < len(self.positions):
            raise InputError(
                f"Neurons are numbered from 1 to {len(self.positions)}. Choose one of them."
            )
        inputs = np.where(self.inputs == neuron, self.inputs[variable], self.inputs)
        inputs[variable] = neuron
        return replace(self, inputs=inputs, rule="given")

    def moved_near(self, variable: int, point: Array) -> "Mapping":
        return self.moved(variable, int(nearest_free(point[None], self.positions)[0]))

    def at(self, points: Array) -> "Mapping":
        typed = dict(zip(self.dataset.variables, points.tolist(), strict=True))
        cube = self.settings.cube.changed({"inputs": "given", "input_positions": typed})
        spikes = stages.encode(self.dataset[np.arange(1)], self.settings).spikes
        layout = lay_out(self.dataset, spikes, cube, self.settings.random("layout"))
        return replace(self, inputs=layout.input_neurons, rule="given")


@plain_blas()
def _variable_graph(encoded: stages.Encoded, settings: Settings) -> Array:
    alike = similarity(encoded.dataset.values, encoded.spikes, settings.cube.similarity)
    return neighbour_graph(1 - alike)
