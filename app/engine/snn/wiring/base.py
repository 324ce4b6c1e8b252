"""What every wiring offers: its synapses, and the rule by which they learn."""

from typing import Any, ClassVar, Protocol

import numpy as np

from ....common.progress import Progress
from ..encoders.base import Line
from ..readouts.base import Targets
from ..registry import WIRINGS
from ..settings import Settings
from ..simulator.network import Cube
from ..simulator.observer import Observer
from ..spikes import Spikes
from .placement import Layout

NO_STDP, NO_RECURRENCE, NO_UNMIXING = "no STDP", "no recurrence", "no unmixing"


class Wiring(Protocol):
    controls: ClassVar[dict[str, dict[str, Any]]]  # settings under which it learns less, by name
    counts_twins: ClassVar[bool] = True  # in the graph of the cube
    settings: Settings

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def connect(
        self, layout: Layout, spikes: Spikes, lines: tuple[Line, ...], random: np.random.Generator
    ) -> Cube: ...

    def train(
        self,
        cube: Cube,
        spikes: Spikes,
        targets: Targets | None,
        progress: Progress,
        observer: Observer | None,
    ) -> Cube: ...

    def describe(self) -> str:
        """Ends the sentence "The neurons were connected ..."."""

    def describe_learning(self, trained: Cube) -> str:
        """A sentence on how this cube's weights changed, given that some did."""


def wiring_of(settings: Settings) -> Wiring:
    return WIRINGS.kind(settings.cube.wiring)(settings)


def describe_learning(cube: Cube, settings: Settings) -> str:
    if not cube.changed_share:
        return "No connection was changed by learning."
    return wiring_of(settings).describe_learning(cube)
