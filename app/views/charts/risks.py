"""Charts of held-out risks: whether they come true, and what a threshold would do."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from ...engine.evaluation.cross_validation import Evaluation
from ...engine.evaluation.risks import HeldOutRisks
from ..widgets.theme import ORANGE, category
from .drawing import Canvas, Chart

_RATES = ("hits", "false alarms", "alarms that are right", "all-clears that are right")
_MOST_CLASSES = 10


def calibration_chart(evaluation: Evaluation) -> Chart:
    classes = evaluation.classes
    numbers = [evaluation.positive] if len(classes) == 2 else range(len(classes))[:_MOST_CLASSES]
    curves = [HeldOutRisks.of(evaluation, n).calibration(evaluation.subjects) for n in numbers]

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Risk given", "Share that had it")
        top = max(max(said.max(), high.max()) for said, *_, high in curves)
        entries = [(plot.plot([0, top], [0, top], pen=canvas.colours.faint), "ideal")]
        for place, (number, (said, seen, low, high)) in enumerate(
            zip(numbers, curves, strict=True)
        ):
            colour = category(place)
            if len(curves) == 1:
                plot.addItem(
                    pg.ErrorBarItem(x=said, y=seen, top=high - seen, bottom=seen - low, pen=colour)
                )
            dots = {"symbol": "o", "symbolSize": 7, "symbolBrush": colour, "symbolPen": None}
            entries.append((plot.plot(said, seen, pen=colour, **dots), classes[number]))
        canvas.legend(entries)

    brier = evaluation.model.scores["brier"]
    reading = f"Risks that come true lie on the line. Brier score {brier:.3f}; lower is better."
    return Chart("Calibration", reading, draw)


def threshold_chart(risks: HeldOutRisks, threshold: float, movable: bool = False) -> Chart:
    """Drawing it returns the line that marks the threshold."""
    top = min(1, 1.1 * max(float(risks.risks.max()), threshold))
    levels = np.linspace(0, top, 200)
    rates, enough = list(risks.rates(levels)), risks.are_enough(levels)
    rates[2:] = (np.where(sure, rate, np.nan) for sure, rate in zip(enough, rates[2:], strict=True))

    def draw(canvas: Canvas) -> Any:
        plot = canvas.plot("Threshold of risk", "Share")
        curves = (
            plot.plot(levels, rate, pen=pg.mkPen(category(place), width=2), connect="finite")
            for place, rate in enumerate(rates)
        )
        canvas.legend(list(zip(curves, _RATES, strict=True)))
        pens = {"pen": pg.mkPen(canvas.colours.ink, width=3), "hoverPen": pg.mkPen(ORANGE, width=4)}
        line = pg.InfiniteLine(threshold, movable=movable, bounds=(1e-4, min(top, 0.9999)), **pens)
        plot.addItem(line)
        plot.setRange(xRange=(0, top), yRange=(0, 1))
        plot.setMouseEnabled(False, False)
        return line

    reading = "Drag the upright line to move the threshold." if movable else risks.words(threshold)
    return Chart("What the threshold does", reading, draw)
