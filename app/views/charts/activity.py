"""Charts of spikes and of single neurons."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from ...common.progress import SILENT, Progress
from ...engine.analysis.inspector import CubeInspector
from ...engine.snn.spikes import signed
from ...engine.utils.arrays import Array, outline
from ..state.selection import Selection
from ..widgets.theme import BLUE, ORANGE, RED
from .drawing import Canvas, Chart, add_bars, add_dots, align_left, name_ticks, short
from .spike_image import SpikeImage, pooled

_MOST_SIGNALS, _MOST_POINTS = 12, 4000
_MOST_STEMS = 3000


def raster_chart(inspector: CubeInspector, chosen: Selection, inputs_only: bool) -> Chart:
    """Drawing it returns a function that moves its cursor to a step, in later drawings too."""
    dataset, cube, axis = inspector.dataset, inspector.cube, inspector.dataset.time_axis
    replay = inspector.replay(chosen.sample)
    raster = replay.raster[0, : replay.lengths[0]]
    raster = signed(raster[:, cube.line_neurons]) if inputs_only else raster[:, : cube.placed]
    density = pooled(np.sign(raster))
    values = dataset.values[chosen.sample, : dataset.lengths[chosen.sample]]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    signals = (values - low) / np.where(high > low, high - low, 1)
    time, signals = outline(axis.at(np.arange(len(values))), signals.T, _MOST_POINTS)
    step = inspector.samples.encoder.points_per_step * axis.step
    now = chosen.step

    def draw(canvas: Canvas) -> Callable[[int], None]:
        above = canvas.plot("", "Inputs")
        below = canvas.plot(axis.title(), "" if inputs_only else "Neuron", 1)
        style = {"connect": "finite", "antialias": False}
        above.plot(*_as_one_line(time, signals[:_MOST_SIGNALS]), pen=canvas.colours.faint, **style)
        if chosen.variable is not None:
            above.plot(time, signals[chosen.variable], pen=pg.mkPen(ORANGE, width=2), **style)
        above.hideAxis("bottom")
        above.getAxis("left").setTicks([[]])
        above.setMaximumHeight(70)
        area = QRectF(axis.origin - step / 2, 0.5, len(raster) * step, raster.shape[1])
        below.addItem(SpikeImage(density, area))
        if inputs_only:
            name_ticks(below, "left", inspector.variables, 1, most=10)
        if chosen.variable is not None:
            row = 1 + (chosen.variable if inputs_only else cube.input_neurons[chosen.variable])
            below.addLine(y=row, pen=ORANGE)
        below.setXLink(above)
        cursors = [plot.addLine(x=axis.origin, pen=canvas.colours.ink) for plot in (above, below)]
        align_left(above, below)

        def move(to_step: int) -> None:
            nonlocal now
            now = to_step
            for cursor in cursors:
                cursor.setValue(axis.origin + to_step * step)

        move(now)
        return move

    reading = "Above, the signals; below, a mark for each spike (red is a negative input spike)."
    if len(raster) > -(-len(values) // inspector.samples.encoder.points_per_step):
        reading += " The cube runs on for its delayed spikes."
    return Chart(f"Spikes in sample {dataset.sample_names[chosen.sample]}", reading, draw)


def _as_one_line(time: Array, rows: Array) -> tuple[Array, Array]:
    """With a gap after each row. Every line costs some milliseconds to make."""
    gapped = np.pad(rows, ((0, 0), (0, 1)), constant_values=np.nan)
    return np.tile(np.append(time, time[-1]), len(rows)), gapped.ravel()


def emitted_chart(
    inspector: CubeInspector, variable: int | None, progress: Progress = SILENT
) -> Chart:
    cube, (up, down) = inspector.cube, inspector.emitted(progress).copy()
    if len(cube.line_neurons) == 2:  # M1's twin fires for each negative spike
        down[cube.line_neurons[1]], up[cube.line_neurons[1]] = up[cube.line_neurons[1]], 0
    up, down = (np.bincount(cube.homes, counts) for counts in (up, down))
    plain = ~cube.is_line[: cube.placed]
    starts = np.arange(0, cube.placed, -(-cube.placed // _MOST_STEMS))

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Neuron", "Spikes")
        stems = np.column_stack([0 * starts, np.maximum.reduceat(up * plain, starts)]).ravel()
        plot.plot(np.repeat(starts + 1, 2), stems, connect="pairs", pen=BLUE, antialias=False)
        inputs, places = canvas.plot("Input", "Spikes", col=1), np.arange(len(inspector.variables))
        for counts, colour in ((up, BLUE), (-down, RED)):
            brushes = [ORANGE if place == variable else colour for place in places]
            add_bars(
                inputs, x=places, height=counts[cube.input_neurons], width=0.7, brushes=brushes
            )
        name_ticks(inputs, "bottom", [short(name, 7) for name in inspector.variables], most=10)

    reading = "Spikes over all samples. Inputs also send negative spikes, drawn downward."
    return Chart("Spikes emitted", reading, draw)


def weights_chart(inspector: CubeInspector, neuron: int) -> Chart:
    cube = inspector.cube
    sends = bool(cube.is_line[neuron])  # an input hears nothing, so its outgoing weights are shown
    ends = cube.homes[cube.pre] if sends else cube.post
    synapses = np.flatnonzero((ends == neuron) & ((cube.weight != 0) | (cube.initial_weight != 0)))
    synapses = synapses[:_MOST_STEMS]
    places = np.arange(1, len(synapses) + 1)

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Outgoing synapse" if sends else "Incoming synapse", "Weight")
        bar = partial(pg.BarGraphItem, width=0.4, pen=None)
        before = bar(
            x=places - 0.2, height=cube.initial_weight[synapses], brush=canvas.colours.faint
        )
        after = bar(x=places + 0.2, height=cube.weight[synapses], brush=BLUE)
        for bars in (before, after) if len(synapses) else ():
            plot.addItem(bars)
        canvas.legend([(before, "before"), (after, "after")])

    return Chart(f"Weights of neuron {neuron + 1}", "Each synapse before and after learning.", draw)


def potential_chart(inspector: CubeInspector, sample: int, neuron: int) -> Chart:
    replay, axis = inspector.replay(sample, neuron), inspector.dataset.time_axis
    steps = replay.lengths[0]
    potential, fired = replay.potentials[0, :steps, 0], replay.raster[0, :steps, neuron] > 0
    time = axis.at(np.arange(steps) * inspector.samples.encoder.points_per_step)

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot(axis.title(), "Potential")
        entries = [(plot.plot(time, potential, pen=BLUE, autoDownsample=True), "potential")]
        if not inspector.cube.is_line[neuron]:
            level = [inspector.cube.threshold[neuron]] * 2
            entries.append((plot.plot(time[[0, -1]], level, pen=canvas.colours.faint), "threshold"))
        marked = np.flatnonzero(fired)[:_MOST_STEMS]
        spikes = add_dots(plot, time[marked], potential[marked], 6, ORANGE)
        canvas.legend([*entries, (spikes, "spike")])

    reading = "Its potential is the input that the neuron has collected. It fires at the threshold."
    return Chart(f"Potential of neuron {neuron + 1}", reading, draw)
