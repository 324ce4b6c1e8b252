"""Charts of a validation."""

from os.path import commonprefix
from textwrap import wrap

import numpy as np
import pyqtgraph as pg

from ...engine.data.targets import class_numbers
from ...engine.evaluation.cross_validation import Evaluation
from ..widgets.theme import BLUE, RED, category, rgba
from .drawing import Canvas, Chart, add_dots, name_ticks, short

_MOST_NUMBERED_CLASSES = 12
_MOST_MARKERS, _UNCROWDED = 1500, 80
_GOLDEN = (5**0.5 - 1) / 2  # steps of this fill a range evenly


def agreement_chart(evaluation: Evaluation, rows: str = "Samples") -> Chart:
    return confusion_chart(evaluation, rows) if evaluation.classes else scatter_chart(evaluation)


def confusion_chart(evaluation: Evaluation, rows: str) -> Chart:
    counts = np.asarray(evaluation.confusion)
    shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    # Columns are narrow, so "Sleep stage 1" and "Sleep stage R" become "1" and "R".
    shared = commonprefix(list(evaluation.classes)).rfind(" ") + 1  # noqa: RUF071
    endings = [name[shared:] for name in evaluation.classes]

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Predicted", "True")
        shades = np.tile(rgba(BLUE), (*counts.shape, 1))
        shades[:, :, 3] = 0.75 * shares
        plot.addItem(pg.ImageItem((255 * shades).astype(np.uint8), axisOrder="row-major"))
        if len(counts) <= _MOST_NUMBERED_CLASSES:
            for (true, said), count in np.ndenumerate(counts):
                canvas.text(plot, f"{count:,}", said + 0.5, true + 0.5)
        plot.invertY()
        plot.setMouseEnabled(False, False)
        plot.setRange(xRange=(0, len(counts)), yRange=(0, len(counts)), padding=0)
        plot.hideButtons()
        name_ticks(plot, "left", evaluation.classes, 0.5)
        name_ticks(plot, "bottom", [_column_name(name, len(counts)) for name in endings], 0.5)
        two_lines = any(" " in name for name in endings)
        plot.getAxis("bottom").setHeight(58 if two_lines else None)

    return Chart("Confusion matrix", f"{rows} on the diagonal were predicted correctly.", draw)


def _column_name(name: str, columns: int) -> str:
    width = max(3, 18 // columns)
    return "\n".join(short(line, width) for line in wrap(name, width, break_long_words=False)[:2])


def scatter_chart(evaluation: Evaluation) -> Chart:
    shown = _some(len(evaluation.truth))
    truth, said = evaluation.truth[shown], evaluation.prediction.answers[shown]

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("True value", "Predicted")
        span = [min(truth.min(), said.min()), max(truth.max(), said.max())]
        plot.plot(span, span, pen=canvas.colours.faint)
        add_dots(plot, truth, said, 6, BLUE)

    reading = f"Perfect predictions would lie on the line.{_thinning(shown)}"
    return Chart("Predicted against true", reading, draw)


def samples_chart(evaluation: Evaluation) -> Chart:
    shown, classes = _some(len(evaluation.truth)), evaluation.classes
    number = evaluation.tested[shown] + 1
    truth, said = evaluation.truth[shown], evaluation.prediction.answers[shown]
    wrong, crowded = (truth != said) & bool(classes), len(number) > _UNCROWDED
    ring, dot = (6, 3) if crowded else (9, 5)
    if classes:
        # Side by side on one line, many marks would run together.
        stagger = crowded * 0.6 * (np.arange(len(number)) * _GOLDEN % 1 - 0.5)
        truth, said = (class_numbers(each, classes) + stagger for each in (truth, said))

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Sample", "Class" if classes else "Value")
        rings = add_dots(plot, number, truth, ring, None, pen=canvas.colours.faint)
        dots = add_dots(plot, number[~wrong], said[~wrong], dot, BLUE)
        entries = [(rings, "true"), (dots, "predicted")]
        if classes:
            crosses = add_dots(plot, number[wrong], said[wrong], ring, RED, symbol="x")
            entries.append((crosses, "mistake"))
            name_ticks(plot, "left", classes)
            plot.setYRange(-0.4, len(classes) - 0.6)
        canvas.legend(entries)

    reading = f"Each sample was predicted by a model that had not seen it.{_thinning(shown)}"
    reading += " Height within a class means nothing." * (crowded and bool(classes))
    return Chart("True and predicted, by sample", reading, draw)


def roc_chart(evaluation: Evaluation) -> Chart:
    curves = evaluation.roc_curves()[:10]

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("False alarms (1 − specificity)", "Sensitivity")
        entries = [(plot.plot([0, 1], [0, 1], pen=canvas.colours.faint), "chance")]
        for number, (name, alarms, hits, area) in enumerate(curves):
            curve = plot.plot(alarms, hits, pen=pg.mkPen(category(number), width=2))
            entries.append((curve, f"AUC {area:.2f}: {name}"))
        canvas.legend(entries)

    reading = (
        "The nearer a curve bends to the top left, the better its class is told from the rest."
    )
    return Chart("ROC curve", reading, draw)


def _some(count: int) -> slice:
    return slice(None, None, -(-count // _MOST_MARKERS))


def _thinning(shown: slice) -> str:
    return f" One sample in {shown.step} is drawn." if shown.step > 1 else ""
