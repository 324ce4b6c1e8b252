"""One site's observed values and forecasts against dates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsPathItem

from ...engine.data.calendar import DAY_SECONDS
from ...engine.outlook.forecasts import Forecasts
from ...engine.outlook.outlook import Outlook
from ...engine.utils.arrays import Array
from ...engine.utils.spread import INTERVALS, at_levels, interval
from ..widgets.theme import BLUE, ORANGE, RED
from .axes import DateAxis
from .drawing import Canvas, Chart, add_dots, align_left, short

_SHOWN_STEPS, _MOST_DRAWN = 105, 4000
_SHADE = 55  # of 255, for each band; the narrower ones lie on the wider


@dataclass(frozen=True)
class _Course:
    """Forecasts in time order, cut where there is a break between them."""

    forecasts: Forecasts
    x: Array
    runs: list[Array]
    step: float  # along x

    @classmethod
    def of(cls, forecasts: Forecasts, unit: float, origin: float) -> "_Course":
        known = forecasts[forecasts.problems == ""]
        known = known[known.stamps.argsort(kind="stable")[-_MOST_DRAWN:]]
        gaps = np.diff(x := known.stamps * unit - origin)
        breaks = np.flatnonzero(gaps > 3.5 * np.median(gaps)) + 1 if len(gaps) else gaps.astype(int)
        return cls(
            known, x, np.split(np.arange(len(x)), breaks), forecasts.history.pace.spacing * unit
        )

    def line(self, plot: Any, y: Array, **pen: Any) -> Any:
        joined = ~np.isin(np.arange(len(y)), [run[-1] for run in self.runs if len(run)])
        return plot.plot(self.x, y, pen=pg.mkPen(**pen), connect=joined)

    def bands(self, plot: Any, colour: str) -> None:
        if (spread := self.forecasts.spread) is None:
            return
        brush = pg.mkColor(colour)
        brush.setAlpha(_SHADE)
        for low, high in (interval(spread, per_cent) for per_cent in INTERVALS):
            for run in (run for run in self.runs if len(run)):
                # A lone forecast is drawn as a bar.
                rows = run if len(run) > 1 else run.repeat(2)
                x = self.x[rows] + (len(run) == 1) * np.linspace(-0.4, 0.4, len(rows)) * self.step
                outline = pg.arrayToQPath(
                    np.append(x, x[::-1]), np.append(low[rows], high[rows][::-1])
                )
                band = QGraphicsPathItem(outline)
                band.setBrush(brush)
                band.setPen(pg.mkPen(None))
                plot.addItem(band, ignoreBounds=True)


def forecast_chart(outlook: Outlook, site: int, ahead: int | None) -> Chart:
    history, every = outlook.history, outlook.held_out_at(site)
    pace, own = history.pace, slice(*history.bounds[site : site + 2])
    unit = {"date": DAY_SECONDS, "elapsed": 24, "number": 1}[pace.clock]
    origin = float(history.stamps[own][-1] * unit) if pace.clock == "date" else 0
    past = _Course.of(every[every.ahead == ahead], unit, origin)
    coming = _Course.of(outlook.coming[outlook.coming.sites == site], unit, origin)
    known = np.flatnonzero(~np.isnan(history.values[own]))
    times, observed = history.stamps[own] * unit - origin, history.values[own]
    first = times[known[-_SHOWN_STEPS:][0]] if len(known) else times[0]
    last = max(times[known[-1]] if len(known) else first, coming.x.max(initial=-np.inf))
    values = every.means is not None

    def draw(canvas: Canvas) -> None:
        plot = _dated_plot(canvas, pace.clock, origin, short(outlook.target, 28), 0)
        style = {
            "connect": "finite",
            "autoDownsample": True,
            "clipToView": len(times) > _MOST_DRAWN,
        }
        entries = [
            (seen := plot.plot(times, observed, pen=canvas.colours.ink, **style), "observed")
        ]
        seen.setZValue(1)
        shown = plot if values else _dated_plot(canvas, pace.clock, origin, "Chance", 1)
        tops = [observed[times >= first]]
        for course, colour, name in (
            (past, BLUE, "held-out forecast"),
            (coming, ORANGE, "outlook"),
        ):
            if not len(each := course.forecasts):
                continue
            course.bands(plot, colour)
            middle = each.chances if each.means is None else each.means
            middle = middle if each.spread is None else at_levels(each.spread, 0.5)
            entries.append((course.line(shown, middle, color=colour, width=2), name))
            limit = course.line(plot, each.thresholds, color=RED, style=Qt.PenStyle.DashLine)
            if course is coming:
                add_dots(shown, course.x, middle, 6, colour)
            if each.spread is not None:
                tops += [
                    end[course.x >= first]
                    for end in interval(each.spread, 80 if course is past else 95)
                ]
        if len(past.x) or len(coming.x):
            entries.append((limit, "threshold"))
        if not values:
            shown.setXLink(plot)
            shown.setYRange(0, 1)
            plot.hideAxis("bottom")
            align_left(plot, shown)
        if np.isfinite(heights := np.concatenate(tops)).any():
            plot.setYRange(np.nanmin(heights), np.nanmax(heights))
        plot.setXRange(first, last, padding=0.02)
        canvas.legend(entries)

    bands = " Bands are the 50, 80 and 95% intervals around the median." * (
        every.spread is not None
    )
    name = str(history.names[site])
    made = (
        f"Each held-out forecast was made {pace.time_axis.length(ahead or 0)} ahead, by a model "
        "that had seen only earlier times."
    ) * bool(len(past.x))
    return Chart(f"Forecast{f' for {name}' if name else ''}", (made + bands).strip(), draw)


def _dated_plot(canvas: Canvas, clock: str, origin: float, up: str, row: int) -> Any:
    if clock == "date":
        # The ticks of a short stretch give neither month nor year.
        across = f"Date (the series ends on {np.datetime64(int(origin // DAY_SECONDS), 'D')})"
        return canvas.plot(across, up, row, axes={"bottom": DateAxis(origin)})
    return canvas.plot("Time (hours)" if clock == "elapsed" else "Time", up, row)
