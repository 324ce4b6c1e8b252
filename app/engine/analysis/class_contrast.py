"""Two copies of one cube, each trained on one class."""

from dataclasses import dataclass, replace

import numpy as np

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..model import stages
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..utils.arrays import Array


@dataclass(frozen=True)
class Contrast:
    labels: tuple[str, str]
    cubes: tuple[Cube, Cube]
    samples: int  # that each cube learned from

    @property
    def difference(self) -> Array:
        """First minus second, for each synapse."""
        return np.asarray(self.cubes[0].weight - self.cubes[1].weight)

    @property
    def by_variable(self) -> Array:
        """The size of the difference on the synapses that leave each input."""
        cube = self.cubes[0]
        sums = np.bincount(cube.homes[cube.pre], abs(self.difference), cube.placed)
        return np.asarray(sums[cube.input_neurons])


def contrast_classes(
    wired: stages.CubeState,
    settings: Settings,
    labels: tuple[str, str],
    progress: Progress = SILENT,
) -> Contrast:
    """Both see equally many samples, or the larger class would just look more strongly wired."""
    if labels[0] == labels[1]:
        raise InputError("Choose two different classes to compare.")
    encoded, random = wired.encoded, settings.random("contrast")
    members = [np.flatnonzero(encoded.dataset.known_targets == label) for label in labels]
    size = min(map(len, members))
    # Grown links would differ between the two, leaving nothing to subtract.
    settings = settings.changed({"learning.long_distance": 0})

    def trained(samples: Array) -> Cube:
        part = encoded.of(np.sort(random.choice(samples, size, replace=False)))
        return stages.train_cube(replace(wired, encoded=part), settings, progress.part(0.5)).cube

    return Contrast(labels, (trained(members[0]), trained(members[1])), size)
