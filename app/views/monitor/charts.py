"""The signal and the risk, as they arrive."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.monitoring.feed import TRACE_SECONDS, Trace
from ...engine.monitoring.rule import AlarmRule
from ...engine.monitoring.watch import Reading
from ...engine.utils.arrays import Array, outline
from ..charts.axes import DateAxis
from ..charts.drawing import Canvas, Chart, add_bars, align_left, fixed, name_ticks, short
from ..viewers.chart_view import ChartView
from ..widgets.theme import BLUE, ORANGE, RED

_MOST_POINTS, _SHOWN_READINGS = 700, 900
_SIZE_MEMORY = 0.995


class SignalChart(ChartView):
    def __init__(self) -> None:
        super().__init__()
        self._trace: Trace | None = None
        self._size = np.empty(0)

    def show_trace(self, trace: Trace | None) -> None:
        before, self._trace = self._trace, trace
        if trace is None:
            if before is not None or self.chart is None:
                self.say("No signal")
        elif before is None or (before.names, before.site) != (trace.names, trace.site):
            self._size = np.zeros(len(trace.names))
            self.show_chart(
                Chart("Signal", "The newest values, before any cleaning.", self._set_up)
            )
        elif self.isVisible() and trace is not before:
            self._fill(self.handle, trace)

    def _set_up(self, canvas: Canvas) -> list[Any]:
        trace = self._trace
        assert trace is not None
        place = f", at {trace.site}" * bool(trace.site)
        plot = fixed(canvas.plot(f"Time before now ({trace.unit}){place}", ""))
        start = -TRACE_SECONDS if trace.unit == "s" else trace.times[0]
        plot.setRange(xRange=(start, 0), yRange=(-0.6, len(trace.names) - 0.4), padding=0)
        plot.invertY()
        name_ticks(plot, "left", [short(name, 12) for name in trace.names])
        align_left(plot)
        pen = canvas.colours.ink
        curves = [pg.PlotCurveItem(pen=pen, antialias=False, connect="finite") for _ in trace.names]
        for curve in curves:
            plot.addItem(curve)
        self._fill(curves, trace)
        return curves

    def _fill(self, curves: list[Any], trace: Trace) -> None:
        times, values = outline(trace.times, trace.values, _MOST_POINTS)
        high, low = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
        # The scale shrinks back only slowly, so that a signal that has died down looks so.
        self._size = np.fmax(_SIZE_MEMORY * self._size, high - low)
        heights = (values - (high + low)[:, None] / 2) / np.where(self._size, self._size, 1)[
            :, None
        ]
        for place, curve in enumerate(curves):
            curve.setData(times, place - 0.9 * heights[place])


class RiskChart(ChartView):
    def __init__(self) -> None:
        super().__init__()
        self._readings: list[Reading] = []
        self._rule = AlarmRule()
        self._kind: type = float  # of the times

    def show_readings(self, readings: list[Reading], rule: AlarmRule) -> None:
        """Of one site. Their times are all of one kind, bar troubles from before the first."""
        judged = [each for each in readings if each.cells]
        kind = type(judged[-1].time) if judged else float
        self._readings = [each for each in readings[-_SHOWN_READINGS:] if type(each.time) is kind]
        if (rule, kind) != (self._rule, self._kind) or self.chart is None:
            self._rule, self._kind = rule, kind
            reading = "Red is an alarm. Amber is time for which no risk is known."
            if rule.title:
                self.show_chart(Chart(f"Risk of {rule.title}", reading, self._set_up))
            else:
                self.say("Choose what raises an alarm, and its risk is shown here.")
        elif self.isVisible() and self.handle:
            self._fill(*self.handle)

    def _set_up(self, canvas: Canvas) -> tuple[Any, ...]:
        dated = self._kind is str and self._readings
        origin = _numbers([self._readings[-1].time])[0] if dated else 0
        axes = {"bottom": DateAxis(origin)} if dated else None
        across = {str: "Date", int: "Step"}.get(self._kind, "Minutes since the start")
        plot = fixed(canvas.plot(across, "Risk (%)", axes=axes))
        plot.setYRange(-2, 102, padding=0)
        align_left(plot)
        unknown, alarms = (
            add_bars(plot, x0=[], x1=[], y0=-2, y1=102, brush=f"{tint}60") for tint in (ORANGE, RED)
        )
        dashed = pg.mkPen(RED, width=1, style=pg.QtCore.Qt.PenStyle.DashLine)
        plot.addLine(y=100 * self._rule.threshold, pen=dashed)
        thin = {"antialias": False, "connect": "finite"}
        each = plot.plot(pen=f"{BLUE}80", **thin)
        counted = plot.plot(pen=pg.mkPen(BLUE, width=2), **thin)
        votes = self._rule.votes
        entries = [(each, "each window"), (counted, f"median of {votes}")]
        entries = entries if votes > 1 else [(counted, "risk")]
        canvas.legend([*entries, (pg.PlotDataItem(pen=dashed), "threshold")])
        self._fill(*(parts := (origin, plot, unknown, alarms, each, counted)))
        return parts

    def _fill(
        self, origin: float, plot: Any, unknown: Any, alarms: Any, each: Any, counted: Any
    ) -> None:
        readings = self._readings
        times = (
            _numbers([reading.time for reading in readings]) - origin if readings else np.zeros(0)
        )
        risks = np.array([(r.risk, r.counted) for r in readings], float).reshape(-1, 2)
        # A risk of what was watched for earlier says nothing of this.
        known = np.array([r.sought == self._rule.title and not r.problem for r in readings], bool)
        risks[~known] = np.nan
        each.setData(times, 100 * risks[:, 0])
        counted.setData(times, 100 * risks[:, 1])
        first, last = (times[0], times[-1]) if readings else (0, 0)
        span = max(last - first, 60 if self._kind is str else 1)
        edges = np.concatenate([times[:1], times, [last + span / 50]])
        gaps = np.flatnonzero(np.diff(known, prepend=True, append=True)).reshape(-1, 2)
        own = ("", self._rule.title)  # a trouble is of nothing in particular
        high = np.flatnonzero([r.alarm and r.sought in own for r in readings])
        unknown.setOpts(x0=edges[gaps[:, 0]], x1=edges[gaps[:, 1] + 1])
        alarms.setOpts(x0=edges[high + 1], x1=edges[high + 2])
        plot.setXRange(first, first + 1.02 * span, padding=0)


def _numbers(times: list[Any]) -> Array:
    """Dates as seconds, seconds as minutes, and steps as they are."""
    if isinstance(times[0], str):
        return np.array(times, "datetime64[s]").astype(float)
    return np.asarray(np.array(times) / (1 if isinstance(times[0], int) else 60))
