"""Draws charts and cubes into images and files. It needs neither a display nor OpenGL."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from ..charts.drawing import Canvas, Chart
from ..cube.painting import Picture
from ..widgets.theme import LIGHT

Figure = Chart | Picture

LAYOUT_WIDTH = 760
"""Figures are laid out this wide and then scaled, so that text keeps its proportion."""


def figure_image(figure: Figure, width: int, height: int) -> QImage:
    size = _layout_size(width, height)
    if isinstance(figure, Picture):
        return _fitted(figure, size).image(width / size.width()).scaled(width, height)
    from pyqtgraph.exporters import ImageExporter

    with _laid_out(figure, size) as widget:
        exporter = ImageExporter(widget.scene())
        exporter.params.param("width").setValue(width, blockSignal=exporter.widthChanged)
        exporter.params.param("height").setValue(height, blockSignal=exporter.heightChanged)
        image: QImage = exporter.export(toBytes=True)
        return image


def png_bytes(image: QImage, dots_per_inch: int = 300) -> bytes:
    image.setDotsPerMeterX(round(dots_per_inch / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def vector_bytes(figure: Figure, kind: str, width: int, height: int) -> bytes:
    """`kind` is "svg" or "pdf". pyqtgraph's own SVG exporter fails on PySide6 6.11 and later."""
    size, buffer = _layout_size(width, height), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    # At any other resolution than the screen's, text and axes are misplaced.
    resolution = round(QGuiApplication.primaryScreen().logicalDotsPerInch())
    device: QSvgGenerator | QPdfWriter
    if kind == "svg":
        device = QSvgGenerator()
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
        if isinstance(figure, Picture):
            _fitted(figure, size).paint(painter)
        else:
            _paint_chart(figure, size, painter)
    return bytes(buffer.data().data())


def _paint_chart(chart: Chart, size: QSize, painter: QPainter) -> None:
    with _laid_out(chart, size) as widget:
        for item in widget.scene().items():
            if hasattr(item, "setExportMode"):  # symbols as shapes, not cached pixels
                item.setExportMode(True, {"antialias": True, "painter": painter})
        widget.render(painter, QRectF(0, 0, size.width(), size.height()), widget.rect())


def _layout_size(width: int, height: int) -> QSize:
    return QSize(LAYOUT_WIDTH, max(1, round(LAYOUT_WIDTH * height / width)))


def _fitted(picture: Picture, size: QSize) -> Picture:
    return replace(picture, colours=LIGHT, width=size.width(), height=size.height())


@contextmanager
def _laid_out(chart: Chart, size: QSize) -> Iterator[Any]:
    widget = pg.GraphicsLayoutWidget()
    try:
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.setBackground(LIGHT.paper)
        widget.resize(size)
        chart.draw(Canvas(widget.ci, LIGHT))
        widget.show()
        for _ in range(2):  # axes learn their width from being drawn
            widget.grab()
            widget.ci.layout.activate()
        yield widget
    finally:
        widget.close()
        widget.deleteLater()
