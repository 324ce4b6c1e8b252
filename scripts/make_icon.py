"""Draws resources/icon.png: a small cube of neurons, some of them firing."""

from itertools import product
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from neucube_gui.views.cube.camera import Bounds, Viewpoint, projected
from neucube_gui.views.widgets.theme import ORANGE

SIDE = 256

corners = np.array(list(product((0.0, 1.0), repeat=3)))
points = projected(corners, Viewpoint(-28, 22, 0.8).matrix(Bounds.around(corners), SIDE, SIDE))[
    :, :2
]
image = QImage(SIDE, SIDE, QImage.Format.Format_ARGB32)
image.fill(Qt.GlobalColor.transparent)
with QPainter(image) as painter:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor("#1f6fb8"))
    painter.drawRoundedRect(QRectF(4, 4, SIDE - 8, SIDE - 8), 48, 48)
    painter.setPen(QPen(QColor("white"), 7))
    for one, other in np.argwhere(abs(corners[:, None] - corners).sum(axis=2) == 1):
        painter.drawLine(QLineF(*points[one], *points[other]))
    for number, point in enumerate(points):
        painter.setBrush(QColor(ORANGE if number in (1, 4, 7) else "white"))
        painter.drawEllipse(QPointF(*point), 15, 15)
image.save(str(Path(__file__).parent.parent / "resources/icon.png"))
