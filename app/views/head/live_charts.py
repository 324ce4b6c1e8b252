"""Charts that follow the head as it runs."""

from collections import deque
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QHideEvent, QShowEvent

from ...hardware.head import Status
from ...hardware.lookup import AZIMUTHS
from ...hardware.parisi import Map
from ...hardware.spectra import FREQUENCIES
from ..charts.chart import Canvas, Chart, ChartView
from ..theme import BLUE, GREEN, ORANGE
from .link import HeadLink

_HISTORY_SECONDS, _REDRAW_SECONDS = 15, 0.1
_MAPS: dict[Map, str] = {"ild": "Level (ILD)", "itd": "Time (ITD)", "joint": "Joint"}


class ErrorChart(ChartView):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link = link
        self.history: deque[tuple[float, ...]] = deque(maxlen=1000)
        self._curves: list[Any] = []
        self._redrawn = 0.0
        self._simulated: bool | None = None
        link.sensed.connect(self._add)
        link.changed.connect(self._start)
        self._start()

    def _start(self) -> None:
        if self._simulated != self._link.simulated:
            self._simulated = self._link.simulated
            self.history.clear()
            reading = "How far the speaker is to the right of the head's nose. Zero is dead ahead."
            self.show_chart(Chart("Error over time", reading, self._set_up))

    def _set_up(self, canvas: Canvas) -> None:
        plot = canvas.plot("Time (s)", "Error (°)")
        plot.setRange(xRange=(-_HISTORY_SECONDS, 0), yRange=(-90, 90))
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.addLine(y=0, pen=canvas.colours.faint)
        lines = {"by ear": ORANGE, "by eye": BLUE} | ({"true": GREEN} if self._simulated else {})
        self._curves = [
            pg.PlotCurveItem(pen=pg.mkPen(c, width=2), connect="finite") for c in lines.values()
        ]
        for curve in reversed(self._curves):
            plot.addItem(curve)
        canvas.legend(list(zip(self._curves, lines, strict=True)))

    def _add(self, status: Status) -> None:
        heard, face = status.estimate.azimuth, status.face_bearing
        self.history.append(
            (
                status.time,
                np.nan if heard is None else heard,
                np.nan if face is None else face.pan - status.pose.pan,
                self._link.scene.speaker.pan - self._link.facing.pan,
            )
        )
        if self.isVisible() and status.time - self._redrawn > _REDRAW_SECONDS:
            self._redrawn, rows = status.time, np.array(self.history)
            times, *errors = rows[rows[:, 0] > status.time - _HISTORY_SECONDS].T
            for curve, error in zip(self._curves, errors, strict=False):
                curve.setData(times - status.time, error)


class MapsChart(ChartView):
    """The maps cost about as much as hearing itself, so they are made only while shown."""

    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link = link
        self.images: dict[Map, Any] = {}
        self._shown: object = None
        reading = (
            "Bright is where each pitch places the sound. Level is vague and time has several "
            "answers; together they give one upright line."
        )
        self.show_chart(Chart("Direction by frequency", reading, self._set_up))
        link.sensed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._link.order(lambda head: setattr(head, "mapping", True))

    def hideEvent(self, event: QHideEvent) -> None:
        self._link.order(lambda head: setattr(head, "mapping", False))

    def _set_up(self, canvas: Canvas) -> None:
        for place, (name, title) in enumerate(_MAPS.items()):
            plot = canvas.plot(f"{title}: direction (°)", "" if place else "Pitch (kHz)", col=place)
            blank = np.zeros((len(AZIMUTHS), len(FREQUENCIES)))
            image = pg.ImageItem(blank, axisOrder="col-major", levels=(0, 1), colorMap="viridis")
            image.setRect(
                AZIMUTHS[0], FREQUENCIES[0] / 1000, np.ptp(AZIMUTHS), np.ptp(FREQUENCIES) / 1000
            )
            plot.addItem(image)
            plot.autoRange(padding=0)
            plot.setMouseEnabled(False, False)
            plot.hideButtons()
            self.images[name], self._shown = image, None

    def _show(self, status: Status) -> None:
        if self.isVisible() and status.maps is not self._shown:
            self._shown = status.maps
            for name, image in self.images.items():
                votes = status.maps.get(name, 0 * image.image)
                # Each pitch is scaled by itself, unless it is nearly silent.
                scale = votes.max(axis=0) + 0.05 * votes.max() + 1e-12
                image.setImage(votes / scale, autoLevels=False)
