"""The camera's picture, with a box round the face."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...hardware.audio.spectra import Array
from ...hardware.geometry.optics import View
from ...hardware.geometry.pose import AHEAD
from ...hardware.vision.face_detection import Face
from ..widgets.basic import tip
from ..widgets.theme import GREEN, current_colours
from .state import HeadLink

_CROSS, _ZOOM = 12, 1.6


class CameraView(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link = link
        self.setMinimumSize(200, 150)
        self.setAccessibleName("The camera's picture")
        self.setToolTip(tip("What the head sees. It turns to put the boxed face on the cross."))
        link.sensed.connect(self._refresh)

    def sizeHint(self) -> QSize:
        return QSize(440, 320)

    def _refresh(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, status = current_colours(), self._link.status
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.paper)
            if status.pixels is None:
                centred = Qt.AlignmentFlag.AlignCenter
                painter.drawText(self.rect(), centred, "No camera is connected")
            else:
                self._draw_picture(painter, status.pixels, status.face)

    def _pan(self, painter: QPainter, pixels: Array) -> tuple[float, float]:
        """Shows the part that a head would face, as far as the picture goes. Returns its aim."""
        size = np.array(pixels.shape[1::-1])
        aim = View(AHEAD, pixels.shape, self._link.profile.settings).point(self._link.facing)
        corner = np.clip(aim - size / _ZOOM / 2, 0, size - size / _ZOOM)
        painter.setClipRect(0, 0, *size.tolist())
        painter.scale(_ZOOM, _ZOOM)
        painter.translate(*(-corner).tolist())
        return aim

    def _draw_picture(self, painter: QPainter, pixels: Array, face: Face | None) -> None:
        height, width, _ = pixels.shape
        scale = min(self.width() / width, self.height() / height)
        painter.translate((self.width() - scale * width) / 2, (self.height() - scale * height) / 2)
        painter.scale(scale, scale)
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        x, y = width / 2, height / 2
        if self._link.kind == "computer":
            x, y = self._pan(painter, pixels)
            scale *= _ZOOM
        painter.drawImage(0, 0, image)
        if self._link.simulated:
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() / scale)
            painter.setFont(font)
            painter.setPen(QColor("black"))
            painter.drawText(image.rect().adjusted(10, 8, 0, 0), "Simulated camera")
        cross = [QLineF(x - _CROSS, y, x + _CROSS, y), QLineF(x, y - _CROSS, x, y + _CROSS)]
        for colour, thickness in (("black", 4), ("white", 2)):
            painter.setPen(QPen(QColor(colour), thickness))
            painter.drawLines(cross)
        if face is not None:
            painter.translate(*face.centre)
            painter.rotate(face.roll)
            painter.setPen(QPen(QColor(GREEN), 3 / scale))
            painter.drawRect(QRectF(-face.size / 2, -face.size / 2, face.size, face.size))
