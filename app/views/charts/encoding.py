"""A variable's signal, its spikes, and the signal rebuilt from them."""

import numpy as np
import pyqtgraph as pg

from ...engine.snn.stages import Encoded
from ...engine.study.time_axis import time_axis
from ..theme import BLUE, ORANGE, RED, rgba
from .drawing import Canvas, Chart, name_ticks, short


def encoding_chart(encoded: Encoded, sample: int, variable: int) -> Chart:
    dataset, encoder = encoded.dataset, encoded.encoder
    values = dataset.values[sample, : dataset.lengths[sample]]
    signal, rebuilt = values[:, variable], encoder.reconstruct(values)[:, variable]
    counts = encoded.spikes.counts[sample, : encoded.spikes.lengths[sample], :, variable]
    axis = time_axis(dataset)
    tick = axis.step
    time = np.arange(len(signal)) * tick

    def draw(canvas: Canvas) -> None:
        above = canvas.plot("", short(dataset.variables[variable], 14))
        style = {"autoDownsample": True, "connect": "finite", "antialias": len(time) < 2000}
        curves = [
            (above.plot(time, signal, pen=canvas.colours.ink, **style), "signal"),
            (above.plot(time, rebuilt, pen=ORANGE, **style), "rebuilt from spikes"),
        ]
        canvas.legend(curves)
        above.hideAxis("bottom")
        below = canvas.plot(axis.title(), "Spikes", row=1)
        shades = np.where(counts[:, :, None] < 0, rgba(RED), rgba(BLUE))
        shades[:, :, 3] = abs(counts.astype(float)) / max(1, abs(counts.astype(float)).max())
        image = pg.ImageItem((255 * shades).astype(np.uint8), axisOrder="col-major")
        step = encoder.points_per_step * tick
        image.setRect(-tick / 2, -0.5, len(counts) * step, counts.shape[1])
        below.addItem(image)
        below.invertY()
        name_ticks(below, "left", encoder.line_names, most=4)
        below.setXLink(above)
        for plot in (above, below):
            plot.getAxis("left").setWidth(84)
            plot.setMouseEnabled(y=False)

    return Chart(
        f"Encoding of {dataset.variables[variable]}",
        "The cube hears only the spikes: darker is more, and red is below the usual. The closer "
        "the rebuilt line is to the signal, the less was lost.",
        draw,
    )
