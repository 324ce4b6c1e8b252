"""Charts of early prediction, personal models and the optimiser."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from ...engine.evaluation.metrics import TITLES, main_score_name
from ...engine.studies.early_prediction import EarlyPredictionResult
from ...engine.studies.personalised import PersonalModel, mean_course
from ...engine.tuning.optimiser import Trial
from ..widgets.theme import BLUE, GREEN, ORANGE, RED, category
from .drawing import Canvas, Chart, add_dots, short

_DOTS = {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": BLUE}


def _dashed(colour: str) -> object:
    return pg.mkPen(colour, style=Qt.PenStyle.DashLine)


def earliness_chart(early: EarlyPredictionResult, level: float) -> Chart:
    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(early.axis.title("Lead time"), TITLES[early.score_name])
        ends = early.leads[[0, -1]]
        plot.invertX()
        if np.isfinite(early.intervals).all():
            edges = (pg.PlotDataItem(early.leads, edge) for edge in early.intervals.T)
            plot.addItem(pg.FillBetweenItem(*edges, brush=f"{BLUE}40"))
        entries = [
            (plot.plot(early.leads, early.scores, pen=pg.mkPen(BLUE, width=2), **_DOTS), "score"),
            (plot.plot(ends, [level] * 2, pen=_dashed(ORANGE)), "your level"),
            (plot.plot(ends, [early.chance] * 2, pen=canvas.colours.faint), "chance"),
        ]
        if early.calendar is not None:
            entries.append((plot.plot(ends, [early.calendar] * 2, pen=GREEN), "calendar"))
        if (cut := early.earliest(level)) is not None:
            mark = pg.ScatterPlotItem(
                [early.leads[cut]], [early.scores[cut]], size=15, symbol="star", brush=ORANGE
            )
            plot.addItem(mark)
            entries.append((mark, "earliest"))
        canvas.legend(entries)

    reading = "Further left, less of each sample was seen. The band is the 95% interval."
    return Chart("How early, how accurate", reading, draw)


def risk_chart(
    early: EarlyPredictionResult, row: int, column: int, threshold: float, name: str
) -> Chart:
    """`row` counts the tested samples, and `column` the classes."""
    risk, time = early.outputs[:, row, column], early.axis.at(early.seen)
    alarms = np.flatnonzero(risk >= threshold)
    what = f"Probability of {short(early.classes[column])}" if early.classes else "Predicted value"

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(early.axis.title(), what)
        entries = [
            (plot.plot(time, risk, pen=pg.mkPen(BLUE, width=2), **_DOTS), "risk"),
            (plot.plot(time[[0, -1]], [threshold] * 2, pen=_dashed(RED)), "alarm"),
        ]
        if early.classes:
            plot.setYRange(0, 1)
        canvas.legend(entries)

    when = "The alarm never sounds."
    if len(alarms):
        when = f"The alarm first sounds at {time[alarms[0]]:.3g} {early.axis.unit}."
    reading = f"Each point uses only what came before it. {when}"
    return Chart(f"Risk over time for {name}", reading, draw)


def profile_chart(personal: PersonalModel, variable: int) -> Chart:
    axis, name = personal.neighbours.time_axis, personal.neighbours.variables[variable]
    own = mean_course(personal.model.visible(personal.own).values[:, :, variable])
    courses = list(personal.profiles(variable).items())[:9]

    def draw(canvas: Canvas) -> None:
        plot, entries = canvas.plot(axis.title(), short(name)), []
        lines = [
            (f"mean of {label}", course, category(n), 1)
            for n, (label, course) in enumerate(courses)
        ]
        for words, course, colour, width in [*lines, ("this person", own, canvas.colours.ink, 2)]:
            known = np.flatnonzero(np.isfinite(course))
            pen = pg.mkPen(colour, width=width)
            entries.append((plot.plot(axis.at(known), course[known], pen=pen), words))
        canvas.legend(entries)

    reading = "This person, beside the neighbours with each outcome."
    return Chart(f"Profile of {name}", reading, draw)


def search_chart(trials: Sequence[Trial], classes: bool) -> Chart:
    scores, number = np.array([trial.score for trial in trials]), np.arange(len(trials))
    best = (np.maximum if classes else np.minimum).accumulate(scores)
    some = slice(None, None, -(-len(trials) // 1500))

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Trial", TITLES[main_score_name(classes)])
        dots = add_dots(plot, number[some], scores[some], 5, canvas.colours.faint)
        if classes:
            plot.setLimits(yMin=-0.02, yMax=1.02)
        line = plot.plot(number, best, pen=pg.mkPen(BLUE, width=2))
        canvas.legend([(dots, "trial"), (line, "best so far")])

    reading = (
        "Trial 0 is the untuned settings. The best of many trials is partly luck: do not report it."
    )
    return Chart("Progress of the search", reading, draw)
