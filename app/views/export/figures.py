"""Draws charts and cubes into images and files. It needs neither a display nor OpenGL."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QFontInfo, QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from ..charts.drawing import Canvas, Chart
from ..cube.painting import Picture
from ..widgets.theme import LIGHT
from .portable_svg import portable

Figure = Chart | Picture

KINDS = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF drawing"}
PRINT_WIDTH = 2100  # 178 mm, a journal's full width, at 300 dots per inch

LAYOUT_WIDTH = 760
"""Figures are laid out this wide and then scaled, so that text keeps its proportion."""


def figure_image(figure: Figure, width: int, height: int, laid_out: int = LAYOUT_WIDTH) -> QImage:
    size = _layout_size(width, height, laid_out)
    if isinstance(figure, Picture):
        return _fitted(figure, size).image(width / size.width()).scaled(width, height)
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(LIGHT.paper)
    with QPainter(image) as painter:
        painter.scale(scale := width / size.width(), scale)
        paint_figure(figure, QRect(QPoint(), size), painter, scale)
    return image


def png_bytes(image: QImage, dots_per_inch: int = 300) -> bytes:
    image.setDotsPerMeterX(round(dots_per_inch / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def vector_bytes(figure: Figure, kind: str, width: int, height: int) -> bytes:
    size, buffer = _layout_size(width, height, LAYOUT_WIDTH), QBuffer()
    with vector_painter(buffer, kind, size) as painter:
        paint_figure(figure, QRect(QPoint(), size), painter)
    return bytes(buffer.data().data())


@contextmanager
def vector_painter(buffer: QBuffer, kind: str, size: QSize) -> Iterator[QPainter]:
    """`kind` is "svg" or "pdf". pyqtgraph's own SVG exporter fails on PySide6 6.11 and later."""
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    # At any other resolution than the screen's, text and axes are misplaced.
    resolution = round(QGuiApplication.primaryScreen().logicalDotsPerInch())
    device: QSvgGenerator | QPdfWriter
    if kind == "svg":
        device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # which can clip
        device.setOutputDevice(buffer)
        device.setSize(size)
        device.setViewBox(QRect(0, 0, size.width(), size.height()))
    else:
        device = QPdfWriter(buffer)
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        device.setPageSize(QPageSize(QSizeF(size) / resolution, QPageSize.Unit.Inch, "", exactly))
        device.setPageMargins(QMarginsF())
    device.setResolution(resolution)
    with QPainter(device) as painter:
        # Or a PDF would hold its images as JPEGs, in which neighbouring cells tint each other.
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        yield painter
    if kind == "svg":
        buffer.close()
        buffer.setData(portable(bytes(buffer.data().data()), QFontInfo(QFont()).family()))


def paint_figure(figure: Figure, area: QRect, painter: QPainter, scale: float = 1) -> None:
    """`scale` is the pixels of an image to each of the layout's."""
    painter.save()
    painter.setBrush(Qt.BrushStyle.NoBrush)  # a plot would fill its frame with the last one used
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if isinstance(figure, Picture):
        painter.setClipRect(area)
        painter.translate(area.topLeft())
        _fitted(figure, area.size()).paint(painter)
    else:
        with _laid_out(figure, area.size()) as widget:
            for item in widget.scene().items():
                if hasattr(item, "setExportMode"):  # symbols as shapes, not cached pixels
                    item.setExportMode(
                        True, {"antialias": True, "painter": painter, "resolutionScale": scale}
                    )
                _thicken(item, scale)
            widget.render(painter, QRectF(area), widget.rect())
    painter.restore()


def _thicken(item: Any, scale: float) -> None:
    """pyqtgraph's pens are measured in pixels, however the picture is scaled."""

    def scaled(pen: Any) -> Any:
        pen = pg.mkPen(pen)
        pen.setWidthF(pen.widthF() * scale)
        return pen

    if isinstance(item, pg.PlotDataItem):
        item.setPen(scaled(item.opts["pen"]))
    elif isinstance(item, pg.InfiniteLine):
        item.setPen(scaled(item.pen))
    elif isinstance(item, pg.AxisItem):
        item.setPen(scaled(item.pen()))
        item.setTextPen(item.textPen())  # the title has taken the line's colour


def _layout_size(width: int, height: int, laid_out: int) -> QSize:
    return QSize(laid_out, max(1, round(laid_out * height / width)))


def _fitted(picture: Picture, size: QSize) -> Picture:
    return replace(picture, colours=LIGHT, width=size.width(), height=size.height())


class _Sheet(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        super().drawBackground(painter, area)
        # Qt's SVG cannot return to this outer clip, and would keep the last label's in its place.
        painter.setClipRect(area, Qt.ClipOperation.NoClip)


@contextmanager
def _laid_out(chart: Chart, size: QSize) -> Iterator[Any]:
    widget = _Sheet()
    try:
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.setBackground(LIGHT.paper)
        widget.resize(size)
        chart.draw(Canvas(widget.ci, LIGHT))
        widget.show()
        for _ in range(2):  # axes learn their width from being drawn
            widget.grab()
            for item in widget.scene().items():
                if isinstance(item, pg.PlotItem | pg.GraphicsLayout):
                    item.layout.activate()
        yield widget
    finally:
        widget.close()
        widget.deleteLater()
