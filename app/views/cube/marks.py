"""The shapes by which findings are shown."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QRadialGradient

_GLOW = {0: 1, 0.28: 0.9, 0.42: 0.35, 1: 0}  # the opacity at each share of the radius
_OPACITIES, _GLOW_PIXELS = 20, 64


def paint_glow(painter: QPainter, centre: QPointF, colour: QColor, radius: float) -> None:
    box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(box, _glow(colour.rgb(), round(colour.alphaF() * _OPACITIES) / _OPACITIES))


@lru_cache(maxsize=256)
def _glow(rgb: int, strength: float) -> QImage:
    """An image, since a gradient in Qt's PDFs is shown without its transparency."""
    image = QImage(_GLOW_PIXELS, _GLOW_PIXELS, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    glow = QRadialGradient(QRectF(image.rect()).center(), _GLOW_PIXELS / 2)
    for place, opacity in _GLOW.items():
        shade = QColor(rgb)
        shade.setAlphaF(opacity * strength)
        glow.setColorAt(place, shade)
    with QPainter(image) as painter:
        painter.fillRect(image.rect(), glow)
    return image


def paint_disc(
    painter: QPainter, centre: QPointF, colours: Sequence[QColor], radius: float, rim: QColor
) -> None:
    box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    sweep = 16 * 360 // len(colours)  # Qt counts in sixteenths of a degree
    painter.setPen(Qt.PenStyle.NoPen)
    for place, colour in enumerate(colours):
        painter.setBrush(colour)
        painter.drawPie(box, 16 * 90 + place * sweep, sweep)
    painter.setPen(QPen(rim, 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(box)


def paint_arrow(painter: QPainter, path: Sequence[QPointF], colour: QColor, width: float) -> None:
    tip, length = path[-1], 5 + 2 * width
    shaft = [point for point in path if QLineF(point, tip).length() > length]
    if not shaft:
        return
    along = QLineF(tip, shaft[-1]).unitVector()
    back, side = QPointF(along.dx(), along.dy()) * length, QPointF(along.dy(), -along.dx())
    painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.FlatCap))
    painter.drawPolyline([*shaft, tip + back])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([tip, tip + back + side * length / 2.3, tip + back - side * length / 2.3])
