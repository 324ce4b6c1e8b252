"""How much of a view of the wiring the same cube would show on shuffled data."""

from dataclasses import replace

import numpy as np

from ...common.progress import Progress
from ..snn.spikes import Spikes
from ..snn.wiring.base import wiring_of
from ..snn.wiring.graph_matching import correlations
from ..utils.arrays import Array
from .inspector import CubeInspector

WIRING_ONLY = "This is wiring, not a finding: shuffled data give a picture like it."

_MUCH_THE_SAME = 0.7


def shuffled_twin(inspector: CubeInspector, progress: Progress) -> CubeInspector:
    """The same cube, trained again with each variable's steps dealt out at random."""

    def train() -> CubeInspector:
        encoded, cube, settings = inspector.samples, inspector.cube, inspector.settings
        counts, random = encoded.spikes.counts.copy(), settings.random("shuffled twin")
        within = np.arange(counts.shape[1]) < encoded.spikes.lengths[:, None]
        for variable in range(counts.shape[3]):
            counts[within, :, variable] = random.permutation(counts[within, :, variable])
        spikes = Spikes(counts, encoded.spikes.lengths)
        if cube.changed_share:
            fresh = replace(cube, weight=cube.initial_weight)
            cube = wiring_of(settings).train(fresh, spikes, None, progress, None)
        return CubeInspector(cube, inspector.variables, settings, replace(encoded, spikes=spikes))

    return inspector.remembered("shuffled twin", train)


def likeness(real: Array, shuffled: Array) -> float:
    """Of amounts, their correlation. Of labels, the share that agree; -1 is none."""
    if real.dtype.kind != "f":
        used = np.maximum(real, shuffled) >= 0
        return float((real == shuffled)[used].mean()) if used.any() else 1.0
    if not (np.ptp(real) if real.size else 0):
        return 1.0
    return float(correlations(np.column_stack([real, shuffled]))[0, 1])


def describe_likeness_to_shuffled(alike: float) -> str:
    if alike >= _MUCH_THE_SAME:
        return (
            f"This shows the wiring, not your data: shuffled data give much the same ({alike:.0%} "
            "alike). Do not report it. Findings, beside the cube, have been tested."
        )
    return (
        f"This shows the wiring. It is {max(0, alike):.0%} like what shuffled data give, but it "
        "has had no test. Findings, beside the cube, have been tested."
    )
