"""A map of the scalp, seen from above with the nose at the top."""

import numpy as np
import pyqtgraph as pg
import scipy
from PySide6.QtCore import QRectF

from ...engine.data.montage import electrode_positions, short_name
from ...engine.utils.arrays import Array
from .drawing import Canvas, Chart, add_dots, diverging

_CENTRE, _CELLS = np.array([0, -16, 0]), 220
_MOST_NAMES = 12


def scalp_chart(
    title: str, unit: str, names: tuple[str, ...], values: Array, passed: list[int]
) -> Chart:
    places = flattened(electrode_positions(names, on_scalp=True))
    known = np.isfinite(places[:, 0])
    radius = 1.08 * max(1, np.hypot(*places[known].T).max())
    x, y = np.meshgrid(*[np.linspace(-radius, radius, _CELLS)] * 2, indexing="ij")
    cells = np.column_stack([x.ravel(), y.ravel()])
    # A linear kernel never overshoots, so the map shows no more than the electrodes do.
    between = scipy.interpolate.RBFInterpolator(
        places[known], values[known], kernel="linear", degree=0, smoothing=1e-6
    )
    near = scipy.spatial.KDTree(places[known]).query(cells)[0] < 0.5
    field = np.where(near & (np.hypot(*cells.T) <= radius), between(cells), np.nan)

    def draw(canvas: Canvas) -> None:
        plot, ink = canvas.plot("", ""), canvas.colours.ink
        image = pg.ImageItem(field.reshape(x.shape))
        image.setRect(QRectF(-radius, -radius, 2 * radius, 2 * radius))
        plot.addItem(image)
        most = float(abs(values[known]).max()) or 1
        canvas.colour_scale(image, (-most, most), diverging(canvas.colours), unit)
        turn, pen = np.linspace(0, 2 * np.pi, 90), pg.mkPen(ink, width=1.5)
        plot.plot(radius * np.cos(turn), radius * np.sin(turn), pen=pen)
        plot.plot(
            radius * np.array([-0.15, 0, 0.15]), radius * np.array([0.99, 1.14, 0.99]), pen=pen
        )
        add_dots(plot, places[known, 0], places[known, 1], 3, ink)
        ringed = [variable for variable in passed if known[variable]]
        add_dots(
            plot,
            places[ringed, 0],
            places[ringed, 1],
            8,
            canvas.colours.paper,
            pen=pg.mkPen(ink, width=1.5),
        )
        for variable in ringed[:_MOST_NAMES]:
            across, up = places[variable]
            # Toward the middle, so that the head's outline does not cross a name.
            anchor = (0.5 + 0.35 * across / radius, -0.05 if up > 0 else 1.05)
            canvas.text(plot, short_name(names[variable]), across, up, anchor=anchor)
        for name, side in (("L", -1), ("R", 1)):
            canvas.text(plot, name, 1.12 * side * radius, 0, color=canvas.colours.faint)
        for edge in ("left", "bottom"):
            plot.hideAxis(edge)
        plot.setAspectLocked()
        plot.setRange(xRange=(-1.2 * radius, 1.2 * radius), yRange=(-radius, 1.14 * radius))
        plot.hideButtons()

    return Chart(title, "Only the ringed electrodes passed the test.", draw)


def flattened(positions: Array) -> Array:
    """The distance from the middle is the angle from the top of the head; 1 is level with it."""
    x, y, z = (positions - _CENTRE).T
    out, around = np.arctan2(np.hypot(x, y), z) / (np.pi / 2), np.arctan2(y, x)
    return np.column_stack([out * np.cos(around), out * np.sin(around)])
