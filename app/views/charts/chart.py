"""A chart is a way to draw something; a ChartView shows one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..theme import Colours, current_colours
from ..widgets import column, is_theme_change, label

_LONGEST_TICK = 18


@dataclass(frozen=True)
class Canvas:
    layout: Any  # a pyqtgraph GraphicsLayout
    colours: Colours

    def plot(self, across: str, up: str, row: int = 0, col: int = 0) -> Any:
        plot = self.layout.addPlot(row=row, col=col, enableMenu=False)
        for side, name in (("bottom", across), ("left", up)):
            axis = plot.getAxis(side)
            axis.setPen(self.colours.faint)
            axis.setTextPen(self.colours.ink)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1)
            if name:
                axis.setLabel(escape(name), color=self.colours.ink)
        return plot

    def legend(self, entries: Sequence[tuple[Any, str]], col: int = 1) -> None:
        """Beside the plot, where it hides no data."""
        legend = pg.LegendItem(labelTextColor=self.colours.ink, verticalSpacing=-6)
        for item, name in entries:
            legend.addItem(item, escape(short(name, 28)))
        holder = self.layout.addLayout(row=0, col=col)
        holder.setContentsMargins(0, 0, 0, 0)
        holder.addItem(legend)
        holder.layout.setRowMaximumHeight(0, 20 * len(entries))
        self.layout.layout.setColumnFixedWidth(col, legend.layout.preferredWidth())

    def text(self, plot: Any, words: str, x: float, y: float, **style: Any) -> None:
        item = pg.TextItem(words, **({"color": self.colours.ink, "anchor": (0.5, 0.5)} | style))
        item.setPos(x, y)
        plot.addItem(item)


@dataclass(frozen=True)
class Chart:
    title: str
    reading: str  # how to read it, in a line
    draw: Callable[[Canvas], object]


def short(name: str, most: int = _LONGEST_TICK) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def name_ticks(plot: Any, side: str, names: Sequence[str], offset: float = 0) -> None:
    """Names at 0, 1, 2…. As the second level of ticks, those without room are left out."""
    axis = plot.getAxis(side)
    ticks = [(place + offset, short(name)) for place, name in enumerate(names)]
    every = -(-len(ticks) // (24 if side == "left" else 14))
    axis.setTicks([ticks[::every], []])
    axis.setStyle(hideOverlappingLabels=False)


class ChartView(QWidget):
    """Draws only while it can be seen, and again when the theme changes."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._drawn = False
        self.graphics = pg.GraphicsLayoutWidget()
        self.graphics.setAntialiasing(True)
        self.graphics.ci.setContentsMargins(4, 6, 8, 2)
        self.graphics.setMinimumSize(120, 90)
        self._reading = label(size=0.92, muted=True)
        self.setLayout(column(self.graphics, self._reading, grow=self.graphics))
        self.layout().setSpacing(2)  # type: ignore[union-attr]

    def show_chart(self, chart: Chart | None) -> None:
        self.chart, self._drawn = chart, False
        if self.isVisible():
            self._draw()

    def _draw(self) -> None:
        colours, self._drawn = current_colours(), True
        self.graphics.clear()
        self.graphics.setBackground(colours.paper)
        self._reading.setText(self.chart.reading if self.chart else "")
        self.graphics.setAccessibleName(self.chart.title if self.chart else "")
        if self.chart is not None:
            self.chart.draw(Canvas(self.graphics.ci, colours))

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._drawn:
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if is_theme_change(event):
            self.show_chart(self.chart)
