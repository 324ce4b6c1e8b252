"""Charts that follow the head as it runs. Each can also draw itself afresh, to be saved."""

from collections import deque
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QHideEvent, QShowEvent

from ...hardware.audio.hrtf import AZIMUTHS
from ...hardware.audio.ild_itd import Map
from ...hardware.audio.spectra import FREQUENCIES, TINY
from ...hardware.control.head import Status
from ..charts.drawing import Canvas, Chart, fixed
from ..viewers.chart_view import ChartView
from ..widgets.theme import BLUE, GREEN, ORANGE
from .state import HeadLink

_HISTORY_SECONDS, _REDRAW_SECONDS = 15, 0.1
_MAPS: dict[Map, str] = {"ild": "Level (ILD)", "itd": "Time (ITD)", "joint": "Joint"}
_BLANK = np.zeros((len(AZIMUTHS), len(FREQUENCIES)))


class ErrorChart(ChartView):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link = link
        self._history: deque[tuple[float, ...]] = deque(maxlen=1000)
        self._redrawn = 0.0
        self._kind = ""
        link.sensed.connect(self._add)
        link.changed.connect(self._start)
        self._start()

    def _start(self) -> None:
        if self._kind != self._link.kind:
            self._kind = self._link.kind
            self._history.clear()
            reading = "How far the speaker is to the right of the head's nose. Zero is dead ahead."
            self.show_chart(Chart("Error over time", reading, self._set_up))

    def _set_up(self, canvas: Canvas) -> list[Any]:
        plot = fixed(canvas.plot("Time (s)", "Error (°)"))
        plot.setRange(xRange=(-_HISTORY_SECONDS, 0), yRange=(-90, 90))
        plot.addLine(y=0, pen=canvas.colours.faint)
        lines = {"by ear": ORANGE, "by eye": BLUE}
        if self._link.simulated:
            lines["true (simulated)"] = GREEN
        pens = (pg.mkPen(colour, width=2) for colour in lines.values())
        curves = [pg.PlotCurveItem(pen=pen, connect="finite") for pen in pens]
        for curve in reversed(curves):
            plot.addItem(curve)
        canvas.legend(list(zip(curves, lines, strict=True)))
        self._fill(curves)
        return curves

    def _add(self, status: Status) -> None:
        heard, face = status.estimate.azimuth, status.face_bearing
        by_ear = np.nan if heard is None else heard + self._link.sensing.pan - self._link.facing.pan
        by_eye = np.nan if face is None else face.pan - status.pose.pan
        true = self._link.talker.pan - self._link.facing.pan
        if status.parts:
            self._history.append((status.time, by_ear, by_eye, true))
        if self.isVisible() and status.time - self._redrawn > _REDRAW_SECONDS:
            self._redrawn = status.time
            self._fill(self.handle)

    def _fill(self, curves: list[Any]) -> None:
        if self._history:
            rows, now = np.array(self._history), self._history[-1][0]
            times, *errors = rows[rows[:, 0] > now - _HISTORY_SECONDS].T
            for curve, error in zip(curves, errors, strict=False):
                curve.setData(times - now, error)


class MapsChart(ChartView):
    """The maps cost about as much as hearing itself, so they are made only while shown."""

    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link = link
        self._maps = link.status.maps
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

    def _set_up(self, canvas: Canvas) -> dict[Map, Any]:
        images, pitches = {}, FREQUENCIES / 1000
        for place, (name, title) in enumerate(_MAPS.items()):
            plot = canvas.plot(f"{title}: direction (°)", "" if place else "Pitch (kHz)", col=place)
            image = pg.ImageItem(_BLANK, axisOrder="col-major", levels=(0, 1), colorMap="viridis")
            image.setRect(AZIMUTHS[0], pitches[0], np.ptp(AZIMUTHS), np.ptp(pitches))
            plot.addItem(image)
            fixed(plot).autoRange(padding=0)
            images[name] = image
        self._fill(images)
        return images

    def _show(self, status: Status) -> None:
        if self.isVisible() and status.maps is not self._maps:
            self._maps = status.maps
            self._fill(self.handle)

    def _fill(self, images: dict[Map, Any]) -> None:
        for name, image in images.items():
            votes = self._maps.get(name, _BLANK)
            # Each pitch is scaled by itself, unless it is nearly silent.
            scale = votes.max(axis=0) + 0.05 * votes.max() + TINY
            image.setImage(votes / scale, autoLevels=False)
