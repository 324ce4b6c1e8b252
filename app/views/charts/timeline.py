"""A recording from end to end: its signal, and the risks or stages that go with it."""

import re
from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.events.course import UNJUDGED, Course, FoundEvent
from ...engine.events.trace import MOST_CHANNELS, CourseSignal
from ...engine.utils.arrays import Array
from ..widgets.theme import BLUE, ORANGE, category
from .drawing import Canvas, Chart, add_bars, align_left, name_ticks, short_apart

_ON_TOP = (re.compile(r"(?i)\b(w|a?wake)$"), re.compile(r"(?i)(^|\s)(r|rem)$"))


def timeline_chart(signal: CourseSignal, course: Course, channels: tuple[str, ...]) -> Chart:
    """Drawing it returns the signal's plot, and the threshold's line if there is one."""
    end = float(course.onsets[-1]) + course.length
    time, unit = ("Time (hours)", 3600) if end > 3600 else ("Time (s)", 1)

    def draw(canvas: Canvas) -> tuple[Any, Any]:
        stages = course.quiet is None
        plots = [canvas.plot(time * (n == 1 + stages), "", row=n) for n in range(2 + stages)]
        above, below = plots[0], plots[-1]
        _add_signal(above, signal, channels[:MOST_CHANNELS], canvas.colours.ink)
        line = None
        if stages:
            canvas.legend(_add_stages(below, course) + _add_chances(canvas, plots[1], course))
        else:
            line = _add_risks(canvas, below, course)
            _shade(above, course.events, -0.6, len(channels[:MOST_CHANNELS]) + 0.2, f"{ORANGE}50")
        for plot in plots:
            plot.setXLink(None if plot is above else above)
            plot.setMouseEnabled(y=False)
            plot.getAxis("bottom").setScale(1 / unit)
            plot.setLimits(xMin=0, xMax=end, minXRange=min(1, end))
            plot.hideButtons()
        align_left(*plots)
        above.setXRange(0, end, padding=0)
        return above, line

    reading = "Scroll to zoom, and drag to move along."
    if course.quiet is not None:
        reading = f"Shaded stretches are the events found. Drag the level line. {reading}"
    return Chart(f"Timeline of {course.name}", reading, draw)


def _add_signal(plot: Any, signal: CourseSignal, names: tuple[str, ...], colour: str) -> None:
    curves = [plot.plot(pen=colour, antialias=False, connect="finite") for _ in names]

    def show(_: object, span: tuple[float, float]) -> None:
        times, values = signal.between(*span)
        for place, curve in enumerate(curves):
            curve.setData(times, place - 0.8 * values[:, place])

    plot.invertY()
    plot.setRange(xRange=(-2, -1), yRange=(-0.6, len(names) - 0.4), padding=0)
    plot.sigXRangeChanged.connect(show)
    name_ticks(plot, "left", short_apart(names, 12))


def _add_risks(canvas: Canvas, plot: Any, course: Course) -> Any:
    middles = course.onsets + course.length / 2
    thin = {"antialias": False, "connect": "finite"}
    entries = [
        (
            plot.plot(*course.broken_at_gaps(middles, course.risks), pen=f"{BLUE}70", **thin),
            "each epoch",
        )
    ]
    if course.width > 1:
        medians = np.where(course.said.declined, np.nan, course.smoothed_risks)
        smoothed = plot.plot(
            *course.broken_at_gaps(middles, medians), pen=pg.mkPen(BLUE, width=2), **thin
        )
        entries.append((smoothed, f"median over {course.width * course.length:g} s"))
    if course.true_events:
        _shade(plot, course.true_events, 1.04, 0.06, category(2))
        entries.append((pg.PlotDataItem(pen=pg.mkPen(category(2), width=5)), "marked events"))
    canvas.legend(entries)
    pens = {"pen": pg.mkPen(ORANGE, width=3), "hoverPen": pg.mkPen(canvas.colours.ink, width=4)}
    line = pg.InfiniteLine(course.threshold, 0, movable=True, bounds=(0.001, 0.999), **pens)
    plot.addItem(line)
    plot.setYRange(-0.02, 1.12, padding=0)
    plot.setLabel("left", "Probability of an event", color=canvas.colours.ink)
    return line


def _add_chances(canvas: Canvas, plot: Any, course: Course) -> list[tuple[Any, str]]:
    """Of the likeliest class; or, of two classes, the second's."""
    middles, said = course.onsets + course.length / 2, course.said
    two = len(said.classes) == 2
    name, chances = (said.classes[1], said.outputs[:, 1]) if two else ("the answer", course.risks)
    plot.setYRange(0, 1)
    plot.setLabel("left", "Probability", color=canvas.colours.ink)
    curve = plot.plot(
        *course.broken_at_gaps(middles, chances), pen=category(2), connect="finite", antialias=False
    )
    return [(curve, f"probability of {name}")]


def _add_stages(plot: Any, course: Course) -> list[tuple[Any, str]]:
    classes = course.said.classes
    # As sleep researchers draw it: wake on top, then REM, then ever deeper sleep.
    ranks = [[bool(top.search(name)) for top in _ON_TOP] for name in classes]
    order = sorted(range(len(classes)), key=ranks.__getitem__, reverse=True)

    def steps(stages: Array, shift: float, colour: str) -> Any:
        times = np.column_stack([course.onsets, course.onsets + course.length]).ravel()
        heights = np.where(stages == UNJUDGED, np.nan, np.argsort(order)[stages] + shift).repeat(2)
        joined = np.append(np.diff(times) <= course.length * 1.01, False) & ~np.isnan(heights)
        joined[:-1] &= ~np.isnan(heights[1:])
        return plot.plot(times, np.nan_to_num(heights), pen=colour, connect=joined, antialias=False)

    entries = [(steps(course.answers, 0, BLUE), "predicted")]
    if course.truth is not None:
        entries.append((steps(course.truth, 0.15, category(1)), "marked"))
    plot.invertY()
    plot.setYRange(-0.4, len(course.said.classes) - 0.5, padding=0)
    name_ticks(plot, "left", [classes[place] for place in order])
    return entries


def _shade(plot: Any, events: list[FoundEvent], low: float, height: float, brush: str) -> None:
    """Its outline keeps a brief event in a long night visible."""
    if events:
        starts, widths = zip(*((event.onset, event.duration) for event in events), strict=True)
        bars = add_bars(plot, x0=starts, width=widths, y0=low, height=height, brush=brush)
        bars.setOpts(pen=brush)
