"""Charts of early prediction, personal models and the optimiser."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...engine.evaluation.metrics import TITLES, main_score_name
from ...engine.studies.early_prediction import EarlyPredictionResult
from ...engine.studies.personalised import PersonalModel
from ...engine.studies.profiles import LEAST_PEOPLE, mean_course, profiles_of
from ...engine.tuning.optimiser import Trial
from ..widgets.theme import BLUE, GREEN, ORANGE, RED, category
from .drawing import Canvas, Chart, add_dots, align_left, short

_COUNTS_PIXELS = 95
_DOTS = {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": BLUE}


def _dashed(colour: str) -> object:
    return pg.mkPen(colour, style=Qt.PenStyle.DashLine)


def _ahead(canvas: Canvas, early: EarlyPredictionResult, what: str) -> Any:
    """Time runs to the right, counting down to the outcome."""
    plot = canvas.plot(early.axis.title("Time ahead"), what)
    plot.invertX()
    return plot


def earliness_chart(early: EarlyPredictionResult, level: float) -> Chart:
    scale, ends = early.shown_scale, early.leads[[0, -1]]
    scores = scale * early.scores

    def draw(canvas: Canvas) -> None:
        plot = _ahead(canvas, early, TITLES[early.score_name] + " (%)" * bool(early.classes))
        if np.isfinite(early.intervals).all():
            edges = (pg.PlotDataItem(early.leads, scale * edge) for edge in early.intervals.T)
            plot.addItem(pg.FillBetweenItem(*edges, brush=f"{BLUE}40"))
        entries = [(plot.plot(early.leads, scores, pen=pg.mkPen(BLUE, width=2), **_DOTS), "score")]
        for height, pen, name in (
            (level, _dashed(ORANGE), "level to reach"),
            (early.chance, canvas.colours.faint, "chance"),
            (early.calendar, GREEN, "calendar"),
        ):
            if height is not None:
                entries.append((plot.plot(ends, [scale * height] * 2, pen=pen), name))
        if (cut := early.earliest(level)) is not None:
            mark = add_dots(plot, [early.leads[cut]], [scores[cut]], 15, ORANGE, symbol="star")
            entries.append((mark, "earliest"))
        canvas.legend(entries)

    reading = "Further left, the prediction is made earlier. The band is the 95% interval."
    reading += " Lower is better." * (not early.classes)
    return Chart("How early, how accurate", reading, draw)


def risk_chart(
    early: EarlyPredictionResult, row: int, column: int, threshold: float, name: str
) -> Chart:
    """`row` counts the tested samples, and `column` the classes."""
    risk, scale = early.outputs[:, row, column], early.shown_scale
    line = "risk" if early.classes else "prediction"
    alarms = early.leads[risk >= threshold]
    what = f"Risk of {short(early.classes[column])} (%)" if early.classes else "Predicted value"

    def draw(canvas: Canvas) -> None:
        plot = _ahead(canvas, early, what)
        entries = [
            (plot.plot(early.leads, scale * risk, pen=pg.mkPen(BLUE, width=2), **_DOTS), line),
            (plot.plot(early.leads[[0, -1]], [scale * threshold] * 2, pen=_dashed(RED)), "alarm"),
        ]
        if early.classes:
            plot.setYRange(0, 100)
        canvas.legend(entries)

    when = "The alarm never sounds."
    if len(alarms):
        when = f"The alarm first sounds {early.axis.length(alarms[0] / early.axis.step)} ahead."
    reading = f"Each point uses only what came before it. {when}"
    return Chart(f"{line.capitalize()} over time for {name}", reading, draw)


def profile_chart(personal: PersonalModel, variable: int) -> Chart:
    axis, name = personal.neighbours.time_axis, personal.neighbours.variables[variable]
    own = mean_course(personal.model.visible(personal.own).values[:, :, variable])
    measured = np.flatnonzero(np.isfinite(own))
    profiles = list(profiles_of(personal.neighbours, variable).items())[:9]
    outcome = personal.neighbours.target_name or "class"

    def draw(canvas: Canvas) -> None:
        plot, below = canvas.plot("", short(name)), canvas.plot(axis.title(), "People", row=1)
        entries = []
        for number, (label, profile) in enumerate(profiles):
            colour, time, known = (
                category(number),
                axis.at(profile.points),
                np.isfinite(profile.means),
            )
            for run in np.split(
                np.flatnonzero(known), np.flatnonzero(np.diff(np.flatnonzero(known)) > 1) + 1
            ):
                means, margins = profile.means[run], profile.margins[run]
                edges = (pg.PlotDataItem(time[run], means + way * margins) for way in (-1, 1))
                plot.addItem(pg.FillBetweenItem(*edges, brush=f"{colour}40", pen=f"{colour}40"))
            title = f"{outcome} {label}" if label.isdecimal() else label
            entries.append((plot.plot(time, profile.means, pen=colour, connect="finite"), title))
            below.plot(time, profile.counts, pen=colour)
        ink = canvas.colours.ink
        style = {"pen": None, **_DOTS, "symbolBrush": ink} if 2 * len(measured) < len(own) else {}
        line = plot.plot(
            axis.at(measured), own[measured], **({"pen": pg.mkPen(ink, width=2)} | style)
        )
        canvas.legend(entries + [(line, "this person")] * bool(len(measured)))
        plot.hideAxis("bottom")
        below.setXLink(plot)
        below.setYRange(0, max(profile.counts.max() for _, profile in profiles))
        below.setMaximumHeight(_COUNTS_PIXELS)
        align_left(plot, below)

    reading = (
        "The neighbours' mean for each outcome, with its 95% band. Below is how many were "
        f"measured; with fewer than {LEAST_PEOPLE}, no mean is drawn."
    )
    reading += " This person has no such measurement." * (not len(measured))
    return Chart(f"Profile of {name}", reading, draw)


def search_chart(trials: Sequence[Trial], classes: bool, generation: int = 0) -> Chart:
    """Given the size of a `generation`, the trials are grouped by it."""
    scores, number = np.array([trial.score for trial in trials]), np.arange(len(trials))
    scores, place = scores * (100 if classes else 1), -(-number // (generation or 1))
    ends = np.flatnonzero(np.diff(place, append=-1))
    best = (np.maximum if classes else np.minimum).accumulate(scores)[ends]
    some, unit = slice(None, None, -(-len(trials) // 1500)), "Generation" if generation else "Trial"

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(unit, TITLES[main_score_name(classes)] + " (%)" * classes)
        entries = [(add_dots(plot, place[some], scores[some], 5, canvas.colours.faint), "trial")]
        if classes:
            plot.setLimits(yMin=-2, yMax=102)
        if generation:
            means = np.bincount(place, scores) / np.bincount(place)
            entries.append((plot.plot(place[ends], means, pen=ORANGE), "mean"))
        entries.append((plot.plot(place[ends], best, pen=pg.mkPen(BLUE, width=2)), "best so far"))
        if place[-1] < 8:
            plot.getAxis("bottom").setTickSpacing(1, 1)
        canvas.legend(entries)

    reading = (
        f"{unit} 0 is where the search began. The best score is partly luck: do not report it."
    )
    return Chart("Progress of the search", reading, draw)
