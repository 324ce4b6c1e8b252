"""Draws some seconds of every channel, and tells where the user drags or clicks."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal

from ...engine.importing.recordings.excerpts import Excerpt, SignalReader, Trace
from ..charts.drawing import Canvas, name_ticks, short
from ..widgets.basic import is_theme_change
from ..widgets.theme import BLUE, ORANGE, RED, category, current_colours

_MOST_EVENTS = 2000


class _Gestures(pg.ViewBox):  # type: ignore[misc]
    dragged = Signal(float, float)
    clicked = Signal(float)
    scrolled = Signal(float)

    def __init__(self) -> None:
        super().__init__(invertY=True, enableMouse=False, enableMenu=False)
        self._band = pg.LinearRegionItem(movable=False, brush=f"{ORANGE}50", pen=ORANGE)
        self._band.hide()
        self.addItem(self._band, ignoreBounds=True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() == Qt.MouseButton.LeftButton and axis is None:
            event.accept()
            ends = sorted(self.mapToView(at).x() for at in (event.buttonDownPos(), event.pos()))
            self._band.setRegion(ends)
            self._band.setVisible(not event.isFinish())
            if event.isFinish():
                self.dragged.emit(*ends)

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self.clicked.emit(self.mapSceneToView(event.scenePos()).y())

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        self.scrolled.emit(-event.delta() / 120)


class SignalPlot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    outdated = Signal()  # by a change of theme

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Signal")
        self.gestures = _Gestures()
        self.plot = self.ci.addPlot(viewBox=self.gestures, enableMenu=False)
        self.plot.hideButtons()
        self.plot.getAxis("bottom").enableAutoSIPrefix(False)
        self.plot.getAxis("bottom").setStyle(maxTickLevel=1)

    def show_excerpt(
        self,
        reader: SignalReader,
        excerpt: Excerpt,
        span: tuple[float, float],
        rows: range,
        microvolts: float,
        views: tuple[bool, bool],
    ) -> None:
        """`microvolts` fill one row. `views` say whether to draw it as recorded, and cleaned."""
        plot, colours, states = self.plot, current_colours(), excerpt.states
        plot.clear()
        self.setBackground(colours.paper)
        for side in ("left", "bottom"):
            plot.getAxis(side).setPen(colours.faint)
            plot.getAxis(side).setTextPen(colours.ink)
        plot.setLabel("bottom", "Time (s)", color=colours.ink)
        plot.setRange(xRange=span, yRange=(-1.1, len(rows) - 0.3), padding=0)
        names = [
            short(reader.recording.names[n], 16) + f" ({states[n]})" * bool(states[n]) for n in rows
        ]
        name_ticks(plot, "left", names, most=len(rows))
        self._add_stretches(reader, excerpt, span, len(rows))
        cleaned = [n for n in rows if n in reader.used] if views[1] and excerpt.cleaned else []
        plain = [n for n in rows if views[0] or n not in cleaned]
        used = [n for n in plain if not (cleaned or states[n])]
        unused, grey = [n for n in plain if n not in used], f"{colours.faint}a0"
        for places, pen in ((unused, grey), (used, colours.ink)):
            heights = np.subtract(places, rows.start)
            self._add_traces(excerpt.recorded, places, heights, microvolts, pen)
        for trace in excerpt.cleaned:
            places = [reader.used.index(n) for n in cleaned]
            self._add_traces(trace, places, np.subtract(cleaned, rows.start), microvolts, BLUE)
        at, canvas = span[0] + 0.985 * (span[1] - span[0]), Canvas(self.ci, colours)
        plot.plot([at, at], [len(rows) - 1.5, len(rows) - 0.5], pen=pg.mkPen(colours.ink, width=3))
        canvas.text(
            plot, f"{microvolts:g} µV", at, len(rows) - 1, anchor=(1.1, 0.5), fill=colours.paper
        )

    def _add_traces(
        self, trace: Trace, places: list[int], heights: Any, microvolts: float, pen: str
    ) -> None:
        """As one curve, which Qt draws much faster than many."""
        if places:
            y = heights[:, None] - np.clip(trace.values[places] / microvolts, -4, 4)
            y = np.pad(y, ((0, 0), (0, 1)), constant_values=np.nan)
            x = np.tile(np.append(trace.times, trace.times[-1]), len(places))
            self.plot.addItem(pg.PlotCurveItem(x, y.ravel(), pen=pen, connect="finite"))

    def _add_stretches(
        self, reader: SignalReader, excerpt: Excerpt, span: tuple[float, float], height: int
    ) -> None:
        start, stop = span
        recording, canvas = reader.recording, Canvas(self.ci, current_colours())
        events = [e for e in recording.events if e.onset <= stop and e.onset + e.duration >= start]
        signals = reader.signals
        shades = {name: category(2 + n % 3) for n, name in enumerate(signals.annotations)}
        shown = [
            (
                e.onset,
                e.onset + e.duration,
                signals.class_of(e.text),
                shades.get(e.text, canvas.colours.faint),
            )
            for e in events
        ]
        shown += [(*ends, "bad" * (ends[1] > ends[0]), RED) for ends in recording.breaks]
        shown += [(*ends, "rejected", ORANGE) for ends in excerpt.rejected]
        shown = [each for each in shown if each[0] <= stop and each[1] >= start][:_MOST_EVENTS]
        for colour in {each[3] for each in shown}:
            x0, x1 = np.clip(
                [each[:2] for each in shown if each[3] == colour], start - 1, stop + 1
            ).T
            style = {"pen": colour, "brush": f"{colour}28"}
            self.plot.addItem(pg.BarGraphItem(x0=x0, x1=x1, y0=-2, y1=height + 1, **style))
        free, per_pixel = start, (stop - start) / max(1, self.gestures.width())
        for begin, _, text, _ in sorted(shown):
            if text and max(start, begin) >= free:  # names that would overlap are left out
                canvas.text(self.plot, short(text), max(start, begin), -1.1, anchor=(0, 0))
                pixels = self.fontMetrics().horizontalAdvance(short(text)) + 8
                free = max(start, begin) + pixels * per_pixel

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_theme_change(event):
            self.outdated.emit()
