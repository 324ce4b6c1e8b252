"""The things that the cube can show."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ...engine.analysis import output_layer
from ...engine.analysis.inspector import CubeInspector
from ...engine.snn.simulator.network import Cube
from ...engine.snn.simulator.observer import Frame
from ...engine.utils.arrays import Array
from ..state.selection import Selection
from ..widgets.theme import LIGHT, Colours
from .scene import Scene
from .scene_builder import SceneBuilder

CONTENTS = {
    "connections": "Connections",
    "changes": "Weight change",
    "activation": "Activation level",
    "neuron": "One neuron's links",
    "playback": "Playback",
    "weights": "Output weights",
    "order": "First-spike order",
}
LIVE_CONTENTS = {"firing": "Firing", "connections": "Synapses", "changes": "Weight change"}
WITH_LINKS = ("connections", "changes", "neuron")


@dataclass(frozen=True)
class Look:
    """The controls' values, in a form that other threads may read."""

    content: str = "connections"
    live_content: str = "firing"
    threshold: float | None = None
    sign: int = 0
    slab: tuple[int, float] | None = None
    selection: Selection = field(default_factory=Selection)
    colours: Colours = LIGHT

    def builder(self, cube: Cube, names: tuple[str, ...]) -> SceneBuilder:
        neuron = self.selection.neuron
        neuron = neuron if neuron is not None and neuron < cube.placed else None
        return SceneBuilder(cube, names, self.colours, self.selection.variable, neuron, self.slab)


def scene_of(inspector: CubeInspector, look: Look, progress: Progress = SILENT) -> Scene:
    builder = look.builder(inspector.cube, inspector.variables)
    if look.content in ("connections", "changes"):
        return _linked(builder, look.content, inspector.cube.weight, look)
    return _SCENES[look.content](inspector, builder, look, progress)


def live_scene(frame: Frame, names: tuple[str, ...], look: Look) -> Scene:
    builder = look.builder(frame.cube, names)
    if look.live_content == "firing":
        scene = builder.firing(frame.firing)
    else:
        scene = _linked(builder, look.live_content, frame.weight, look)
    return noted(
        scene, f"Round {frame.round + 1}, sample {frame.sample + 1}, step {frame.step + 1}."
    )


def noted(scene: Scene, text: str) -> Scene:
    return replace(scene, note=f"{text} {scene.note}".strip())


def _linked(builder: SceneBuilder, content: str, weight: Array, look: Look) -> Scene:
    draw = builder.connections if content == "connections" else builder.changes
    return draw(weight, look.threshold, look.sign)


def _activation(
    inspector: CubeInspector, builder: SceneBuilder, look: Look, progress: Progress
) -> Scene:
    spikes = inspector.activation(progress)
    return builder.shaded(
        np.where(spikes > 0, spikes, np.nan), "few to many spikes", "Over all samples."
    )


def _neuron(
    inspector: CubeInspector, builder: SceneBuilder, look: Look, progress: Progress
) -> Scene:
    cube, neuron = inspector.cube, builder.neuron
    if neuron is None:
        raise InputError("Choose a neuron: click one in another view, or in the Neuron tab below.")
    touching = (cube.post == neuron) | (cube.homes[cube.pre] == neuron)
    builder = replace(builder, variable=None)
    scene = builder.connections(np.where(touching, cube.weight, 0), look.threshold or 0, look.sign)
    return noted(scene, f"{inspector.describe(neuron)}:")


def _playback(
    inspector: CubeInspector, builder: SceneBuilder, look: Look, progress: Progress
) -> Scene:
    sample = look.selection.sample
    replay = inspector.replay(sample)
    step, axis = min(look.selection.step, replay.lengths[0] - 1), inspector.dataset.time_axis
    time = axis.at(step * inspector.samples.encoder.points_per_step)
    words = f"{_subject(inspector, replace(look.selection, label=None))} at {time:.4g} {axis.unit}."
    return noted(builder.firing(replay.raster[0, step]), words)


def _weights(
    inspector: CubeInspector, builder: SceneBuilder, look: Look, progress: Progress
) -> Scene:
    chosen, placed = look.selection, inspector.cube.placed
    if chosen.label is None:
        weights = output_layer.sample_weights(inspector, chosen.sample)
    else:
        weights = output_layer.class_means(inspector, chosen.label, progress)[0]
    times = _times(inspector, chosen, progress)
    note = f"{_subject(inspector, chosen)}. {_order_words(inspector, times)}"
    return builder.shaded(
        np.where(np.isnan(times), np.nan, weights)[:placed], "low to high weight", note
    )


def _order(
    inspector: CubeInspector, builder: SceneBuilder, look: Look, progress: Progress
) -> Scene:
    times = _times(inspector, look.selection, progress)
    note = f"{_subject(inspector, look.selection)}. {_order_words(inspector, times)}"
    return builder.shaded(-times[: inspector.cube.placed], "late to early first spike", note)


def _times(inspector: CubeInspector, chosen: Selection, progress: Progress) -> Array:
    if chosen.label is None:
        return output_layer.first_spike_times(inspector, chosen.sample)
    return output_layer.class_means(inspector, chosen.label, progress)[1]


def _order_words(inspector: CubeInspector, times: Array) -> str:
    order = [
        f"{name} ({step + 1:.3g})" for name, step in output_layer.input_order(inspector, times)
    ]
    return f"Inputs first fired (step): {listing(order, 14)}." if order else "No input fired."


def _subject(inspector: CubeInspector, chosen: Selection) -> str:
    if chosen.label is not None:
        return f"Mean of class {chosen.label}"
    return f"Sample {inspector.dataset.sample_names[chosen.sample]}"


_SCENES: dict[str, Callable[[CubeInspector, SceneBuilder, Look, Progress], Scene]] = {
    "activation": _activation,
    "neuron": _neuron,
    "playback": _playback,
    "weights": _weights,
    "order": _order,
}
