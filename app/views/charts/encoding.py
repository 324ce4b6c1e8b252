"""A variable's signal, its spikes, and the signal rebuilt from them."""

import numpy as np
from PySide6.QtCore import QRectF

from ...engine.model.stages import Encoded
from ..widgets.theme import ORANGE
from .drawing import Canvas, Chart, align_left, name_ticks, short
from .spike_image import SpikeImage

_SPREAD_SAMPLES = 100


def encoding_chart(encoded: Encoded, sample: int, variable: int) -> Chart:
    dataset, encoder = encoded.dataset, encoded.encoder
    values = dataset.values[sample, : dataset.lengths[sample]]
    signal, rebuilt = values[:, variable], encoder.reconstruct(values)[:, variable]
    counts = encoded.spikes.counts[sample, : encoded.spikes.lengths[sample], :, variable]
    density = counts / max(1, abs(counts.astype(float)).max())
    some = dataset.values[:: 1 + len(dataset) // _SPREAD_SAMPLES, :, variable]
    known = some[np.isfinite(some)]
    usual_spread = float(np.ptp(np.quantile(known, (0.25, 0.75)))) if known.size else 0
    axis = dataset.time_axis
    duration = len(counts) * encoder.points_per_step * axis.step
    time = axis.at(np.arange(len(signal)))

    def draw(canvas: Canvas) -> None:
        above = canvas.plot("", short(dataset.variables[variable], 14))
        style = {"autoDownsample": True, "connect": "finite", "antialias": len(time) < 2000}
        curves = [
            (above.plot(time, signal, pen=canvas.colours.ink, **style), "signal"),
            (above.plot(time, rebuilt, pen=ORANGE, **style), "rebuilt from spikes"),
        ]
        canvas.legend(curves)
        # Or the last bit of rounding in a steady signal would fill the plot.
        above.setLimits(minYRange=usual_spread or None)
        above.hideAxis("bottom")
        below = canvas.plot(axis.title(), "Spikes", row=1)
        below.addItem(SpikeImage(density, QRectF(axis.at(-0.5), -0.5, duration, counts.shape[1])))
        below.invertY()
        name_ticks(below, "left", [line.name for line in encoder.lines], most=4)
        below.setXLink(above)
        align_left(above, below)
        for plot in (above, below):
            plot.setMouseEnabled(y=False)

    return Chart(
        f"Encoding of {dataset.variables[variable]}",
        "The cube hears only the spikes: a stronger colour is more, and red is below the usual. "
        "The closer the rebuilt line is to the signal, the less was lost.",
        draw,
    )
