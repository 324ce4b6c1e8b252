"""The things that the cube can show."""

from dataclasses import dataclass, field, replace

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ...engine.analysis import output_layer
from ...engine.analysis.inspector import CubeInspector
from ...engine.findings.results import Findings
from ...engine.snn.simulator.network import Cube
from ...engine.snn.simulator.observer import Frame
from ...engine.utils.arrays import Array
from ..state.selection import Selection
from ..widgets.theme import LIGHT, Colours
from .finding_scene import Focus, finding_scene
from .scene import Scene
from .scene_builder import SceneBuilder

CONTENTS = {
    "findings": "Findings",
    "connections": "Connections",
    "changes": "Weight change",
    "activation": "Activation level",
    "neuron": "One neuron's links",
    "playback": "Playback",
    "weights": "Output weights",
    "order": "First-spike order",
}
LIVE_CONTENTS = {
    "firing": "Firing",
    "connections": "Synapses",
    "changes": "Weight change",
    "matrix": "Weight-change matrix",
}
OF_THE_WIRING = ("connections", "changes", "activation", "neuron")
WITH_LINKS = ("connections", "changes", "neuron")
_NO_NEURON = "Choose a neuron: click one in another view, or under Spikes, below."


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
    lobes: bool = False
    on_a_map: bool = False
    findings: Findings | None = None
    focus: Focus = field(default_factory=Focus)
    moment: int | None = None

    def builder(self, cube: Cube, names: tuple[str, ...]) -> SceneBuilder:
        neuron = self.selection.neuron
        neuron = neuron if neuron is not None and neuron < cube.placed else None
        chosen = (self.selection.variable, neuron)
        return SceneBuilder(
            cube, names, self.colours, *chosen, self.slab, self.lobes, self.on_a_map
        )


def scene_of(inspector: CubeInspector, look: Look, progress: Progress = SILENT) -> Scene:
    builder = look.builder(inspector.cube, inspector.variables)
    if look.content == "findings":
        if look.findings is None:
            return noted(builder.bare(), "No findings yet: press Run all.")
        return finding_scene(
            builder, look.findings, look.focus, look.moment, look.selection.finding
        )
    if look.content in ("connections", "changes"):
        return _linked(builder, look.content, inspector.cube.weight, look)
    scenes = _Scenes(inspector, builder, look, progress)
    draw = {
        "activation": scenes.activation,
        "neuron": scenes.neuron,
        "playback": scenes.playback,
        "weights": scenes.weights,
        "order": scenes.order,
    }
    return draw[look.content]()


def live_scene(frame: Frame, names: tuple[str, ...], look: Look) -> Scene:
    builder = look.builder(frame.cube, names)
    if look.live_content == "firing":
        scene = builder.firing(frame.firing)
    else:
        scene = _linked(builder, look.live_content, frame.weight, look)
    return noted(scene, frame.moment)


def noted(scene: Scene, text: str) -> Scene:
    return replace(scene, note=f"{text} {scene.note}".strip())


def _linked(builder: SceneBuilder, content: str, weight: Array, look: Look) -> Scene:
    draw = builder.connections if content == "connections" else builder.changes
    return draw(weight, look.threshold, look.sign)


@dataclass(frozen=True)
class _Scenes:
    """The contents that need more than the cube's weights."""

    inspector: CubeInspector
    builder: SceneBuilder
    look: Look
    progress: Progress

    def activation(self) -> Scene:
        spikes = self.inspector.activation(self.progress)
        active = np.where(spikes > 0, spikes, np.nan)
        return self.builder.shaded(active, "few to many spikes", "Over all samples.")

    def neuron(self) -> Scene:
        cube, neuron = self.inspector.cube, self.builder.neuron
        if neuron is None:
            raise InputError(_NO_NEURON)
        touching = (cube.post == neuron) | (cube.homes[cube.pre] == neuron)
        weight, builder = np.where(touching, cube.weight, 0), replace(self.builder, variable=None)
        scene = builder.connections(weight, self.look.threshold or 0, self.look.sign)
        return noted(scene, f"{self.inspector.describe(neuron)}:")

    def playback(self) -> Scene:
        inspector, chosen = self.inspector, replace(self.look.selection, label=None)
        replay = inspector.replay(chosen.sample)
        step, axis = min(chosen.step, replay.lengths[0] - 1), inspector.dataset.time_axis
        time = axis.at(step * inspector.samples.encoder.points_per_step)
        words = f"{_subject(inspector, chosen)} at {time:.4g} {axis.unit}."
        return noted(self.builder.firing(replay.raster[0, step]), words)

    def weights(self) -> Scene:
        chosen = self.look.selection
        if chosen.label is None:
            weights = output_layer.sample_weights(self.inspector, chosen.sample)
        else:
            weights = output_layer.class_means(self.inspector, chosen.label, self.progress)[0]
        times = self._times()
        weights = np.where(np.isnan(times), np.nan, weights)[: self.inspector.cube.placed]
        return self._with_order(self.builder.weighted(weights), times)

    def order(self) -> Scene:
        times = self._times()
        early = -times[: self.inspector.cube.placed]
        return self._with_order(self.builder.shaded(early, "late to early first spike"), times)

    def _times(self) -> Array:
        chosen = self.look.selection
        if chosen.label is None:
            return output_layer.first_spike_times(self.inspector, chosen.sample)
        return output_layer.class_means(self.inspector, chosen.label, self.progress)[1]

    def _with_order(self, scene: Scene, times: Array) -> Scene:
        inputs = output_layer.input_order(self.inspector, times)
        order = [f"{name} ({step + 1:.3g})" for name, step in inputs]
        words = f"Inputs first fired (step): {listing(order, 14)}." if order else "No input fired."
        if len(steps := {step for _, step in inputs}) == 1 and len(inputs) > 1:
            words = f"Inputs first fired together, at step {steps.pop() + 1:.3g}."
        return noted(scene, f"{_subject(self.inspector, self.look.selection)}. {words}")


def _subject(inspector: CubeInspector, chosen: Selection) -> str:
    if chosen.label is not None:
        return f"Mean of class {chosen.label}"
    return f"Sample {inspector.dataset.sample_names[chosen.sample]}"
