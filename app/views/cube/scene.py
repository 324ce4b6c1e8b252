"""What to draw of a cube, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...engine.utils.arrays import Array
from .camera import Bounds

MOST_LINES = 3000
"""Lines set the cost of a frame. This many keep 30 frames a second in software OpenGL."""

MOST_POINTS = 12_000


@dataclass(frozen=True)
class Key:
    """One entry of the legend."""

    shape: Literal["dot", "square", "line", "scale"]
    colour: str
    text: str


@dataclass(frozen=True)
class Scene:
    positions: Array  # of every placed neuron
    bounds: Bounds
    neurons: Array  # those that are drawn
    colours: Array  # RGBA of each drawn neuron
    sizes: Array  # in pixels
    inputs: Array  # the neuron of each variable
    input_colours: Array
    names: tuple[str, ...]
    links: Array = field(default_factory=lambda: np.empty((0, 2, 3), np.float32))  # end points
    link_colours: Array = field(default_factory=lambda: np.empty((0, 4), np.float32))
    legend: tuple[Key, ...] = ()
    note: str = ""
    ringed: tuple[int, ...] = ()  # selected neurons
