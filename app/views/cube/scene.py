"""What to draw of a cube, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...engine.utils.arrays import Array
from .camera import Bounds
from .glass import Head

MOST_LINES = 3000
"""Lines set the cost of a frame. This many keep 30 frames a second in software OpenGL."""

MOST_POINTS = 12_000


@dataclass(frozen=True)
class Key:
    """One entry of the legend."""

    shape: Literal["dot", "input", "line", "scale", "glow", "arrow", "patch"]
    colour: str
    text: str


@dataclass(frozen=True)
class Shell:
    """What surrounds the neurons: a head, or else a frame."""

    head: Head | None = None
    lobes: bool = False
    on_a_map: bool = False  # x is east and y is north

    @property
    def keys(self) -> tuple[Key, ...]:
        lobes = self.head.lobe_colours() if self.head and self.lobes else {}
        return tuple(Key("patch", colour, name) for name, colour in lobes.items())


@dataclass(frozen=True)
class Mark:
    """A finding's place: a glowing neuron, or a disc on an input, split among its colours."""

    neuron: int
    colours: tuple[str, ...]
    size: float  # from 0 to 1
    opacity: float
    statement: int


@dataclass(frozen=True)
class Arc:
    path: Array  # points from the source to the target
    colour: str
    size: float
    opacity: float
    statement: int
    ends: tuple[int, int]  # the variables


@dataclass(frozen=True)
class Scene:
    positions: Array  # of every placed neuron
    bounds: Bounds
    shell: Shell
    neurons: Array  # those that are drawn
    colours: Array  # RGBA of each drawn neuron
    sizes: Array  # in pixels
    inputs: Array  # the neuron of each variable
    input_colours: Array
    names: tuple[str, ...]
    input_size: float = 9
    links: Array = field(default_factory=lambda: np.empty((0, 2, 3), np.float32))  # end points
    link_colours: Array = field(default_factory=lambda: np.empty((0, 4), np.float32))
    glows: tuple[Mark, ...] = ()
    discs: tuple[Mark, ...] = ()
    arcs: tuple[Arc, ...] = ()
    legend: tuple[Key, ...] = ()
    note: str = ""
    from_above: bool = False  # it reads best so, as left, right and a map are plainest then
    ringed: tuple[int, ...] = ()  # selected neurons
