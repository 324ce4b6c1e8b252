"""M1's small-world wiring."""

from typing import ClassVar

import numpy as np
import scipy

from ....common.progress import Progress
from ...utils.memory import require_memory
from ..encoders.base import Line
from ..plasticity.m1_stdp import train_m1
from ..readouts.base import Targets
from ..registry import WIRINGS
from ..simulator.network import Cube
from ..simulator.observer import Observer
from ..spikes import Spikes
from .base import NO_STDP, Wiring
from .placement import Layout

_POSITIVE_SHARE = 0.8
_BYTES_PER_SYNAPSE = 150  # at the peak of wiring and training


@WIRINGS.add(m1="M1 small world")
class SmallWorld(Wiring):
    controls: ClassVar = {NO_STDP: {"learning.stdp_rate": 0, "learning.long_distance": 0}}
    counts_twins = False

    def describe(self) -> str:
        return "as a small world, as in NeuCube M1"

    def describe_learning(self, trained: Cube) -> str:
        learning = self.settings.learning
        ways = {
            "unsupervised spike timing (M1's STDP)": learning.stdp_rate,
            "the growth of long-distance links": learning.long_distance,
        }
        return f"Connections were learned by {' and '.join(filter(ways.__getitem__, ways))}."

    def train(
        self,
        cube: Cube,
        spikes: Spikes,
        targets: Targets | None,
        progress: Progress,
        observer: Observer | None,
    ) -> Cube:
        learning, random = self.settings.learning, self.settings.random("learning")
        return train_m1(cube, spikes, learning, random, progress, observer)

    def connect(
        self, layout: Layout, spikes: Spikes, lines: tuple[Line, ...], random: np.random.Generator
    ) -> Cube:
        settings = self.settings.cube
        positions, line_neurons = layout.with_twins(len(lines))
        tree, reach = scipy.spatial.KDTree(positions), settings.radius * layout.spacing * (1 + 1e-9)
        probes = positions[:: max(1, len(positions) // 200)]
        expected = (
            tree.query_ball_point(probes, reach, return_length=True).mean() * len(positions) / 2
        )
        require_memory(
            expected * _BYTES_PER_SYNAPSE,
            f"A cube with {expected:,.0f} connections",
            "Under Initialise, reduce the small-world radius or the number of neurons.",
        )
        low, high = tree.query_pairs(reach, output_type="ndarray").astype(np.int32).T
        order = np.argsort(low.astype(np.int64) * len(positions) + high)
        low, high = low[order], high[order]
        distance = np.sqrt(sum((axis[low] - axis[high]) ** 2 for axis in positions.T))
        nearest = distance[distance > 0].min(initial=np.inf)

        is_line = np.isin(np.arange(len(positions)), line_neurons)
        # As in M1, a line with the higher number reaches its neighbour; the rest go by a coin.
        upward = (random.random(len(low)) < 0.5) & ~is_line[high]
        pre, post = np.where(upward, low, high), np.where(upward, high, low)
        kept = ~is_line[post]
        pre, post, distance = pre[kept], post[kept], distance[kept]

        size = 0.1 * random.random(len(pre)) * nearest / distance
        sign = np.where(random.random(len(pre)) < _POSITIVE_SHARE, 1, -1)
        weight = size * np.where(is_line[pre], 2 * (pre < len(layout.positions)), sign)
        weight = weight.astype(settings.precision)
        return Cube(
            positions=positions,
            line_neurons=line_neurons,
            pre=pre,
            post=post,
            delay=np.ones(len(pre), np.int16),
            weight=weight,
            initial_weight=weight,
            threshold=np.full(len(positions), settings.firing_threshold),
            decay=np.ones(len(positions)),
            leak=settings.leak,
            floored=True,
            resets=True,
            refractory=settings.refractory,
        )
