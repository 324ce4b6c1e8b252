"""Turns a cube, and something measured on it, into a scene."""

from dataclasses import dataclass, replace

import numpy as np

from ...engine.arrays import Array
from ...engine.snn.cube import Cube
from ..theme import BLUE, ORANGE, PINK, RED, SKY, YELLOW, Colours, rgba
from .camera import Bounds
from .scene import MOST_LINES, MOST_POINTS, Key, Scene

_INPUT_KEY = Key("square", YELLOW, "input")


@dataclass(frozen=True)
class Stage:
    """A cube with its variables' names, ready to be dressed in a theme's colours."""

    cube: Cube
    names: tuple[str, ...]
    colours: Colours

    def bare(self) -> Scene:
        cube = self.cube
        positions = cube.positions[: cube.placed].astype(np.float32)
        neurons = thinned(np.flatnonzero(~cube.is_line[: cube.placed]))
        shown = len(neurons) + len(self.names)
        return Scene(
            positions=positions,
            bounds=Bounds.around(positions),
            neurons=neurons,
            colours=np.tile(rgba(self.colours.faint, 0.55), (len(neurons), 1)),
            sizes=np.full(len(neurons), 3.5 if len(neurons) < 5000 else 2.0),
            inputs=cube.input_neurons,
            input_colours=np.tile(rgba(YELLOW), (len(self.names), 1)),
            names=self.names,
            legend=(_INPUT_KEY, Key("dot", self.colours.faint, "neuron")),
            note="" if shown == cube.placed else f"{shown:,} of {cube.placed:,} neurons are drawn.",
        )

    def connections(self, weight: Array, threshold: float | None, sign: int = 0) -> Scene:
        keys = (Key("line", BLUE, "excites"), Key("line", RED, "inhibits"))
        return self._linked(weight, threshold, sign, keys, "connections")

    def changes(self, weight: Array, threshold: float | None, sign: int = 0) -> Scene:
        keys = (Key("line", BLUE, "weight rose"), Key("line", RED, "weight fell"))
        return self._linked(weight - self.cube.initial_weight, threshold, sign, keys, "changes")

    def firing(self, spikes: Array) -> Scene:
        """One step of activity: `spikes` has a count for every neuron, twins too."""
        scene, lines = self.bare(), spikes[self.cube.line_neurons]
        fired = spikes[scene.neurons] > 0
        two_sided = len(lines) == 2 and lines.min() >= 0
        signal = lines[0] - lines[1] if two_sided else lines[0]
        return replace(
            scene,
            colours=np.where(fired[:, None], rgba(ORANGE), scene.colours),
            sizes=np.where(fired, scene.sizes * (2 if fired.mean() < 0.1 else 1.4), scene.sizes),
            input_colours=np.array([rgba(SKY), rgba(YELLOW), rgba(PINK)])[np.sign(signal) + 1],
            legend=(
                Key("dot", ORANGE, "firing"),
                Key("dot", self.colours.faint, "quiet"),
                Key("square", PINK, "input: up"),
                Key("square", SKY, "input: down"),
                Key("square", YELLOW, "input: quiet"),
            ),
        )

    def _linked(
        self, values: Array, threshold: float | None, sign: int, keys: tuple[Key, Key], what: str
    ) -> Scene:
        """`threshold` None shows the strongest few. `sign` 1 or -1 keeps that sign alone."""
        strength = sign * values if sign else abs(values)
        above = np.flatnonzero(strength > (threshold or 0))
        most = MOST_LINES if threshold is not None else MOST_LINES // 3
        drawn = above[strongest(strength[above], most)]
        scene, cube = self.bare(), self.cube
        colours = np.where(values[drawn, None] > 0, rgba(BLUE), rgba(RED))
        colours[:, 3] = np.linspace(0.25, 0.85, len(drawn))
        if len(drawn) < len(above):
            note = (
                f"The strongest {len(drawn):,} {what} (above {strength[drawn[0]]:.3g}); "
                f"{len(above) - len(drawn):,} weaker ones are hidden."
            )
        else:
            note = f"{len(drawn):,} {what} above {threshold or 0:g}."
        return replace(
            scene,
            links=cube.positions[np.column_stack([cube.pre[drawn], cube.post[drawn]])],
            link_colours=colours,
            legend=(*scene.legend, *{0: keys, 1: keys[:1], -1: keys[1:]}[sign]),
            note=f"{note} {scene.note}".strip(),
        )


def strongest(strength: Array, most: int) -> Array:
    """Indices of the largest values, weakest first, so that the strongest are drawn on top."""
    kept = (
        np.argpartition(-strength, most)[:most]
        if len(strength) > most
        else np.arange(len(strength))
    )
    return np.asarray(kept[np.argsort(strength[kept], kind="stable")])


def thinned(neurons: Array) -> Array:
    if len(neurons) <= MOST_POINTS:
        return neurons
    return np.sort(np.random.default_rng(0).choice(neurons, MOST_POINTS, replace=False))
