"""Shows a chart in the window."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ...common.progress import Progress
from ..charts.drawing import Canvas, Chart
from ..export.figure_export import figure_button
from ..widgets.basic import column, is_theme_change, label, row
from ..widgets.deferred import Deferred
from ..widgets.theme import current_colours
from ..widgets.turns import Turn


class ChartView(QWidget):
    """Draws only while it can be seen, and again when the theme changes."""

    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._drawn = False
        self.graphics = pg.GraphicsLayoutWidget()
        self.graphics.setAntialiasing(True)
        self.graphics.ci.setContentsMargins(4, 6, 8, 2)
        self.graphics.setMinimumSize(120, 90)
        self.handle: Any = None  # whatever the chart's drawing returned
        self.reading = label(size=0.92, muted=True)
        self._deferred = Deferred(self, self.show_chart, self.say)
        self._painting = Turn(self, lambda: self.graphics.setUpdatesEnabled(True))
        self.save_button = figure_button(self, lambda: self.chart)
        footer = row(self.reading, self.save_button, grow=self.reading)
        self.setLayout(column(self.graphics, footer, spacing=2, grow=self.graphics))

    def compute(self, job: Callable[[Progress], Chart]) -> None:
        """Makes the chart on a worker, once it can be seen."""
        self._deferred.request(job)

    def say(self, text: str) -> None:
        """Shows why there is no chart."""
        self._deferred.cancel()
        self.show_chart(Chart("", "", lambda canvas: canvas.message(text)))

    def show_chart(self, chart: Chart | None) -> None:
        self.chart, self._drawn = chart, False
        if self.isVisible():
            self._draw()

    def _draw(self) -> None:
        colours, self._drawn = current_colours(), True
        self.graphics.clear()
        self.graphics.ci.layout.setColumnMinimumWidth(1, 0)
        self.graphics.ci.layout.setColumnPreferredWidth(1, 0)
        self.graphics.ci.layout.setColumnMaximumWidth(1, 1e6)
        self.graphics.setBackground(colours.paper)
        self.reading.setText(self.chart.reading if self.chart else "")
        self.graphics.setAccessibleName(self.chart.title if self.chart else "")
        self.save_button.setEnabled(bool(self.chart and self.chart.title))
        self.handle = self.chart and self.chart.draw(Canvas(self.graphics.ci, colours))
        self.drawn.emit()
        # Building and painting take about as long, and between them the window can answer.
        self.graphics.setUpdatesEnabled(False)
        self._painting.ask()

    def sizeHint(self) -> QSize:
        return QSize(320, 200)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._drawn:
            self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if is_theme_change(event):
            self.show_chart(self.chart)
