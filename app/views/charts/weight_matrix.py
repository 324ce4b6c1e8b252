"""M1's live picture of learning: the change of every weight, by sender and receiver."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.snn.simulator.observer import Frame
from ...engine.utils.arrays import Array
from .drawing import Canvas, Chart, diverging

_MOST_CELLS = 200  # along a side


@dataclass(frozen=True)
class WeightMatrix:
    cells: Array  # senders x receivers, from -1 for the largest fall to 1 for the largest rise
    neurons: int
    moment: str

    @classmethod
    def of(cls, frame: Frame) -> "WeightMatrix":
        """Neighbouring neurons share a cell, since a single one would be too small to see."""
        cube, side = frame.cube, min(_MOST_CELLS, frame.cube.placed)
        rows, columns = (cube.homes[ends] * side // cube.placed for ends in (cube.pre, cube.post))
        sums = np.bincount(rows * side + columns, frame.weight - cube.initial_weight, side * side)
        # The root lets small changes show beside the few large ones.
        cells = np.sign(sums) * np.sqrt(abs(sums) / (abs(sums).max() or 1))
        return cls(cells.reshape(side, side), cube.placed, frame.moment)

    def chart(self) -> Chart:
        """Drawing it returns the image, into which later cells can be put."""

        def draw(canvas: Canvas) -> Any:
            plot = canvas.plot("Receiving neuron", "Sending neuron")
            image = pg.ImageItem(self.cells, axisOrder="row-major")
            image.setRect(0.5, 0.5, self.neurons, self.neurons)
            image.setColorMap(diverging(canvas.colours))
            image.setLevels((1, -1))
            plot.addItem(image)
            plot.invertY()
            return image

        return Chart("Weight change", self.reading, draw)

    @property
    def reading(self) -> str:
        return f"{self.moment} Blue weights have risen, and red ones have fallen."
