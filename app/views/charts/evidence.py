"""The evidence for a finding, in up to three charts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from ...engine.data.dataset import Dataset
from ...engine.data.montage import are_electrodes
from ...engine.findings.curves import average_waves
from ...engine.findings.evidence import Evidence, Witness
from ...engine.findings.results import Curve, Effect, Findings, Link
from ...engine.reporting.finding_words import Statement, name_of, time_of
from ...engine.utils.arrays import Array
from ..widgets.theme import BLUE, category
from .drawing import Canvas, Chart, add_bars, add_dots, diverging, name_ticks, short, short_apart
from .scalp import scalp_chart

_LEAST_ELECTRODES, _MOST_GROUPS = 6, 8
_ALL_ROWS, _MOST_ROWS = 8, 12
_BAND = "Bands are 95% intervals."


def evidence_charts(findings: Findings, told: Statement, witness: Witness | None) -> list[Chart]:
    """Without the samples, only what the findings themselves hold."""
    if told.link is not None:
        return _link_charts(findings, told.link)
    effect = findings.effects[told.effects[0]]
    if effect.response is not None:
        return [effect_map(findings), _response_chart(findings, effect, effect.response)]
    if witness is None:
        return [effect_map(findings)]
    evidence, where = witness.evidence(effect), effect_map(findings)
    if are_electrodes(findings.variables).sum() >= _LEAST_ELECTRODES:
        passed = [each.variable for each in findings.effects if _alike(each, effect)]
        unit = f"r with “{short(effect.label, 12)}”" if findings.classes else "r with the target"
        title = f"{effect.line.name[0].upper()}{effect.line.name[1:]} over the scalp"
        where = scalp_chart(title, unit, findings.variables, evidence.by_variable, passed)
    name = f"{name_of(findings, effect.variable)}, {effect.line.name}"
    reading = f"A dot for each {evidence.dot_name}, and a line at the mean."
    reading += " 0 is the usual count."
    dots = _dots_chart(name, reading, "Spikes", evidence.groups, evidence.dots, evidence.dot_groups)
    evidence = replace(evidence, marked=told.band or evidence.marked)
    return [where, _curves_chart(name_of(findings, effect.variable), evidence), dots]


def effect_map(findings: Findings) -> Chart:
    """Variables by time, or for a forecast by lag."""
    axis, target = findings.time_axis, findings.target_point
    rows = list(dict.fromkeys(effect.variable for effect in findings.effects))[:_MOST_ROWS]
    if len(findings.variables) <= _ALL_ROWS:
        rows = list(range(len(findings.variables)))
    cells = np.zeros((findings.time_points, len(rows)))
    for effect in reversed(findings.effects):
        if effect.variable in rows:
            cells[effect.start : effect.stop, rows.index(effect.variable)] = (
                effect.sign * effect.size
            )
    first, title = axis.at(-0.5), axis.title()
    if target is not None:
        cells, title = cells[::-1], axis.title("Time before the target")
        first = (target - findings.time_points + 0.5) * axis.step

    def draw(canvas: Canvas) -> None:
        plot, image, most = canvas.plot(title, ""), pg.ImageItem(cells), abs(cells).max() or 1
        image.setRect(QRectF(first, 0, findings.time_points * axis.step, len(rows)))
        plot.addItem(image)
        canvas.colour_scale(image, (-most, most), diverging(canvas.colours), "r with the target")
        plot.invertY()
        name_ticks(plot, "left", [name_of(findings, variable) for variable in rows], 0.5)

    reading = "Only what passed the test is coloured."
    return Chart("Effects by variable and " + ("time" if target is None else "lag"), reading, draw)


def _alike(one: Effect, other: Effect) -> bool:
    return (one.line, one.label) == (other.line, other.label) and one.overlaps(other)


def _add_curve(plot: Any, curve: Curve, colour: str, **style: Any) -> Any:
    edges = (pg.PlotCurveItem(curve.x, curve.y + side * curve.margin) for side in (-1, 1))
    plot.addItem(pg.FillBetweenItem(*edges, brush=f"{colour}38"))
    return plot.plot(curve.x, curve.y, pen=pg.mkPen(colour, width=2), **style)


def _curves_chart(name: str, evidence: Evidence) -> Chart:
    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(evidence.across, short(evidence.up))
        shade = f"{canvas.colours.faint}30"
        plot.addItem(pg.LinearRegionItem(evidence.marked, brush=shade, pen=shade, movable=False))
        groups = list(zip(evidence.groups, evidence.curves, strict=True))[:_MOST_GROUPS]
        canvas.legend([(_add_curve(plot, c, category(n)), g) for n, (g, c) in enumerate(groups)])

    return Chart(f"Means at {name}", f"Lines are means. {_BAND} Grey is the finding.", draw)


def waves_chart(dataset: Dataset, variable: int) -> Chart:
    name, waves = dataset.variables[variable], average_waves(dataset, variable)

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(
            dataset.time_axis.title(), short(name) + " (µV)" * bool(are_electrodes((name,))[0])
        )
        plot.addLine(x=0, pen=canvas.colours.faint)
        groups = list(zip(dataset.classes, waves, strict=True))[:_MOST_GROUPS]
        canvas.legend([(_add_curve(plot, c, category(n)), g) for n, (g, c) in enumerate(groups)])

    reading = f"{_BAND} Only the findings say whether a difference is real."
    return Chart(f"Average waves at {name}", reading, draw)


def _response_chart(findings: Findings, effect: Effect, curve: Curve) -> Chart:
    name = name_of(findings, effect.variable)
    across = f"{short(name)}, {time_of(findings, effect)}"
    across += f": {effect.line.name} (SD)" * ("level" not in effect.feature)
    what = f"chance of “{short(effect.label, 12)}”" if findings.classes else findings.target
    up = f"Change in {short(what or 'the target')}"
    reading = f"Beyond the season, the target's own past and the other effects. {_BAND}"
    return _curve_chart(f"Response to {name}", reading, across, up, curve)


def _curve_chart(title: str, reading: str, across: str, up: str, curve: Curve) -> Chart:
    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(across, up)
        plot.addLine(y=0, pen=canvas.colours.faint)
        _add_curve(plot, curve, BLUE, symbol="o", symbolSize=5, symbolPen=None, symbolBrush=BLUE)

    return Chart(title, reading, draw)


def _link_charts(findings: Findings, link: Link) -> list[Chart]:
    source, target = (short(name_of(findings, variable), 14) for variable in link.ends)
    axis, name = findings.time_axis, f"{source} to {target}"
    scale, unit = (1000, "ms") if axis.unit == "s" and axis.step < 0.1 else (1, axis.unit)

    def draw(canvas: Canvas) -> None:
        plot, lags = canvas.plot(f"Lag ({unit})", "Partial r"), 1 + np.arange(len(link.profile))
        brushes = [BLUE if lag == link.lag else canvas.colours.faint for lag in lags]
        step = scale * axis.step
        add_bars(plot, x=lags * step, height=link.profile, width=0.7 * step, brushes=brushes)

    earlier = f"{source}, {axis.length(link.lag)} earlier (SD)"
    charts = [
        Chart(f"{name}, by lag", f"{name} at each lag, given all the other variables.", draw),
        _curve_chart(f"{name}, response", _BAND, earlier, f"{target} (SD)", link.response),
    ]
    if len(link.by_unit):
        groups = findings.classes if link.unit_classes.min() >= 0 else ("all",)
        reading = "A dot for each subject, or each sample if there are none."
        places = np.maximum(0, link.unit_classes)
        charts.append(_dots_chart(name, reading, "Partial r", groups, link.by_unit, places))
    return charts


def _dots_chart(
    title: str, reading: str, up: str, groups: Sequence[str], dots: Array, places: Array
) -> Chart:
    across = places + np.random.default_rng(0).uniform(-0.22, 0.22, len(dots))

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("", up)
        for group in np.unique(places).tolist():
            own, pen = places == group, pg.mkPen(canvas.colours.ink, width=2)
            add_dots(plot, across[own], dots[own], 6, f"{category(group)}c0")
            plot.plot([group - 0.3, group + 0.3], [dots[own].mean()] * 2, pen=pen)
        name_ticks(plot, "bottom", short_apart(groups, 36 // len(groups) + 2))
        plot.setXRange(-0.5, len(groups) - 0.5)

    return Chart(title, reading, draw)
