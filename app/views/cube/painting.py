"""Draws a scene with QPainter: the labels over every view, and the whole of the 2D projection."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPen

from ...engine.utils.arrays import Array
from ..widgets.theme import Colours, graded
from .camera import Viewpoint
from .scene import Key, Scene

_MOST_NAMES = 80
_INPUT_SIDE = 9
_PADDING = 8


@dataclass(frozen=True)
class Picture:
    """A scene as seen from somewhere, at a size."""

    scene: Scene
    camera: Viewpoint
    colours: Colours
    width: float
    height: float

    def project(self, points: Array) -> Array:
        return self.camera.project(points, self.scene.bounds, self.width, self.height)

    def paint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_body(painter)
        self.paint_labels(painter)

    def image(self, scale: float = 1) -> QImage:
        size = (round(self.width * scale), round(self.height * scale))
        image = QImage(*size, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.paint(painter)
        return image

    def paint_body(self, painter: QPainter) -> None:
        scene = self.scene
        painter.fillRect(QRectF(0, 0, self.width, self.height), QColor(self.colours.paper))
        ends = self.project(scene.links.reshape(-1, 3))[:, :2].reshape(-1, 4)
        for colour, _, members in _batches(scene.link_colours, np.ones(len(ends))):
            painter.setPen(QPen(colour, 1))
            painter.drawLines([QLineF(*line) for line in ends[members].tolist()])
        points = self.project(scene.positions[scene.neurons])
        for colour, size, members in _batches(scene.colours, scene.sizes):
            painter.setPen(QPen(colour, size, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints([QPointF(x, y) for x, y, _ in points[members].tolist()])

    def paint_labels(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_inputs(painter)
        painter.setPen(QPen(QColor(self.colours.ink), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y, _ in self.project(self.scene.positions[list(self.scene.ringed)]):
            painter.drawEllipse(QPointF(x, y), 10, 10)
        self._paint_axes(painter)
        line = painter.fontMetrics().height() + 2
        for place, key in enumerate(self.scene.legend):
            self._paint_key(painter, key, QRectF(_PADDING, _PADDING + place * line, 16, line))
        area = QRectF(_PADDING, 0, self.width - 90, self.height - _PADDING)
        self._paint_text(painter, area, Qt.AlignmentFlag.AlignBottom, self.scene.note)

    def _paint_inputs(self, painter: QPainter) -> None:
        scene, half = self.scene, _INPUT_SIDE / 2
        points = self.project(scene.positions[scene.inputs])
        nearest_first = np.argsort(points[:, 2])[: 10 * _MOST_NAMES].tolist()
        top_lefts = points[nearest_first, :2] - half
        taken = [QRectF(left, top, _INPUT_SIDE, _INPUT_SIDE) for left, top in top_lefts]
        painter.setPen(QColor(self.colours.ink))
        for variable, square in reversed(list(zip(nearest_first, taken, strict=True))):
            painter.setBrush(QColor.fromRgbF(*scene.input_colours[variable]))
            painter.drawRect(square)
        taken = taken[:_MOST_NAMES]
        metrics = painter.fontMetrics()
        for variable in nearest_first[:_MOST_NAMES]:
            x, y, _ = points[variable]
            name = metrics.elidedText(scene.names[variable], Qt.TextElideMode.ElideRight, 140)
            width, height = metrics.horizontalAdvance(name), metrics.height()
            corners = (
                (x + half + 3, y - height / 2),
                (x - half - 3 - width, y - height / 2),
                (x - width / 2, y - half - 1 - height),
                (x - width / 2, y + half + 1),
            )
            # A name with no free side is left for the tooltip.
            for box in (QRectF(*corner, width, height) for corner in corners):
                inside = box.left() >= 0 and box.right() <= self.width
                if inside and not any(map(box.intersects, taken)):
                    taken.append(box)
                    area = box.adjusted(0, 0, 9, 0)
                    self._paint_text(painter, area, Qt.AlignmentFlag.AlignTop, name)
                    break

    def _paint_axes(self, painter: QPainter) -> None:
        origin = QPointF(self.width - 44, self.height - 40)
        painter.setPen(QColor(self.colours.faint))
        for name, (right, up, _) in zip("xyz", self.camera.rotation().T, strict=True):
            if (length := np.hypot(right, up)) > 0.1:
                direction = QPointF(right, -up)
                painter.drawLine(origin, origin + direction * 22)
                painter.drawText(origin + direction * (22 + 8 / length) + QPointF(-3, 4), name)

    def _paint_key(self, painter: QPainter, key: Key, box: QRectF) -> None:
        middle, colour = box.center(), QColor(key.colour or "black")
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        if key.shape == "dot":
            painter.drawEllipse(middle, 3.5, 3.5)
        elif key.shape == "line":
            painter.drawRect(QRectF(box.left(), middle.y() - 1, box.width(), 2))
        elif key.shape == "square":
            painter.setPen(QColor(self.colours.ink))
            painter.drawRect(QRectF(middle.x() - 4, middle.y() - 4, 8, 8))
        else:
            box.setWidth(48)
            scale = QLinearGradient(box.topLeft(), box.topRight())
            shares = np.linspace(0, 1, 6)
            for share, shade in zip(shares, graded(shares), strict=True):
                scale.setColorAt(share, QColor.fromRgbF(*shade))
            painter.fillRect(box.adjusted(0, 4, 0, -4), scale)
        area = QRectF(box.right() + 6, box.top(), self.width, box.height())
        self._paint_text(painter, area, Qt.AlignmentFlag.AlignVCenter, key.text)

    def _paint_text(
        self, painter: QPainter, area: QRectF, align: Qt.AlignmentFlag, text: str
    ) -> None:
        flags = align.value | Qt.TextFlag.TextWordWrap.value
        veil = QColor(self.colours.paper)
        veil.setAlpha(190)
        painter.fillRect(painter.boundingRect(area, flags, text), veil)
        painter.setPen(QColor(self.colours.ink))
        painter.drawText(area, flags, text)


def _batches(colours: Array, sizes: Array) -> list[tuple[QColor, float, Array]]:
    """Things that look alike, smallest first, so that each kind takes one call."""
    looks = np.column_stack([sizes.round(), (colours * 15).round()]).astype(np.int64)
    codes = looks @ 16 ** np.arange(4, -1, -1)
    _, first, kind = np.unique(codes, return_index=True, return_inverse=True)
    return [
        (QColor.fromRgbF(*colours[one]), float(sizes[one]), np.flatnonzero(kind == number))
        for number, one in enumerate(first)
    ]
