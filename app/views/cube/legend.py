"""The keys and the note of a scene, which have a margin of their own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QGuiApplication, QLinearGradient, QPainter

from ..widgets.theme import Colours, graded
from .marks import paint_arrow, paint_glow
from .scene import Key

_PADDING, _SYMBOL, _COLUMN = 8, 22, 184
_WIDE = 1.35  # from this shape on, the margin is at the side
_WRAPPED = Qt.TextFlag.TextWordWrap.value


@dataclass(frozen=True)
class Legend:
    keys: tuple[Key, ...]
    note: str
    width: float  # of the whole picture
    height: float

    @property
    def stage(self) -> QRectF:
        """What is left for the cube."""
        if not (self.keys or self.note):
            return QRectF(0, 0, self.width, self.height)
        if self._beside:
            return QRectF(_COLUMN, 0, self.width - _COLUMN, self.height)
        return QRectF(0, 0, self.width, max(self.height / 2, self.height - self.needed_height))

    @property
    def needed_height(self) -> float:
        return self._boxes[-1].bottom() + _PADDING

    def paint(self, painter: QPainter, colours: Colours) -> None:
        stage, paper = self.stage, QColor(colours.paper)
        painter.fillRect(QRectF(0, 0, stage.left(), self.height), paper)
        painter.fillRect(QRectF(0, stage.bottom(), self.width, self.height), paper)
        self.paint_at(painter, colours, 0 if self._beside else stage.bottom())

    def paint_at(self, painter: QPainter, colours: Colours, top: float) -> None:
        *boxes, rest = (box.translated(0, top) for box in self._boxes)
        line = painter.fontMetrics().height()
        for key, box in zip(self.keys, boxes, strict=True):
            _paint_symbol(painter, key, QRectF(box.left(), box.top(), _SYMBOL - 4, line), colours)
            painter.setPen(QColor(colours.ink))
            painter.drawText(box.adjusted(_SYMBOL, 0, 4, 0), _WRAPPED, key.text)
        painter.setPen(QColor(colours.ink))
        painter.drawText(rest.adjusted(0, 0, 0, line), _WRAPPED, self.note)

    @property
    def _beside(self) -> bool:
        return self.width >= max(2.5 * _COLUMN, _WIDE * self.height)

    @cached_property
    def _boxes(self) -> list[QRectF]:
        """Of each key, and then of the note."""
        metrics, beside = QFontMetrics(QGuiApplication.font()), self._beside
        room = round(_COLUMN if beside else self.width) - 2 * _PADDING
        boxes, x, y, bottom = [], _PADDING, _PADDING, _PADDING
        for key in self.keys:
            size = metrics.boundingRect(QRect(0, 0, room - _SYMBOL, 0), _WRAPPED, key.text)
            if beside or x + _SYMBOL + size.width() > room:
                x, y = _PADDING, bottom
            boxes.append(QRectF(x, y, _SYMBOL + size.width(), size.height()))
            x, bottom = x + _SYMBOL + size.width() + 14, max(bottom, y + size.height() + 3)
        height = metrics.boundingRect(QRect(0, 0, room, 0), _WRAPPED, self.note).height()
        return [
            *boxes,
            QRectF(_PADDING, bottom + _PADDING * beside, room, height * bool(self.note)),
        ]


def _paint_symbol(painter: QPainter, key: Key, box: QRectF, colours: Colours) -> None:
    middle, colour = box.center(), QColor(key.colour or "black")
    painter.setPen(QColor(colours.ink) if key.shape == "input" else Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    if key.shape in ("dot", "input"):
        radius = 3.5 if key.shape == "dot" else 5
        painter.drawEllipse(middle, radius, radius)
    elif key.shape == "glow":
        paint_glow(painter, middle, colour, 9)
    elif key.shape == "arrow":
        paint_arrow(painter, [middle - QPointF(9, 0), middle + QPointF(9, 0)], colour, 2)
    elif key.shape == "scale":
        scale, shares = QLinearGradient(box.topLeft(), box.topRight()), np.linspace(0, 1, 6)
        for share, shade in zip(shares, graded(shares), strict=True):
            scale.setColorAt(share, QColor.fromRgbF(*shade))
        painter.fillRect(box.adjusted(0, 3, 0, -3), scale)
    else:
        half = 1 if key.shape == "line" else 5
        colour.setAlphaF(1 if key.shape == "line" else 0.5)
        painter.fillRect(QRectF(box.left(), middle.y() - half, box.width(), 2 * half), colour)
