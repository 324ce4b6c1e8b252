"""The camera's picture, with a box round the face."""

from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...hardware.audio.spectra import Array
from ...hardware.vision.face_detection import Face
from ..widgets.basic import tip
from ..widgets.theme import GREEN, current_colours
from .state import HeadLink

_CROSS = 12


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

    def _draw_picture(self, painter: QPainter, pixels: Array, face: Face | None) -> None:
        height, width, _ = pixels.shape
        scale = min(self.width() / width, self.height() / height)
        painter.translate((self.width() - scale * width) / 2, (self.height() - scale * height) / 2)
        painter.scale(scale, scale)
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_BGR888)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(0, 0, image)
        if self._link.simulated:
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() / scale)
            painter.setFont(font)
            painter.setPen(QColor("black"))
            painter.drawText(image.rect().adjusted(10, 8, 0, 0), "Simulated camera")
        x, y = width / 2, height / 2
        cross = [QLineF(x - _CROSS, y, x + _CROSS, y), QLineF(x, y - _CROSS, x, y + _CROSS)]
        for colour, thickness in (("black", 4), ("white", 2)):
            painter.setPen(QPen(QColor(colour), thickness))
            painter.drawLines(cross)
        if face is not None:
            painter.translate(*face.centre)
            painter.rotate(face.roll)
            painter.setPen(QPen(QColor(GREEN), 3 / scale))
            painter.drawRect(QRectF(-face.size / 2, -face.size / 2, face.size, face.size))
