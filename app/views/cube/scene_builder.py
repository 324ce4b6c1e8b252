"""Turns a cube, and something measured on it, into a scene."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...common.errors import counted
from ...engine.analysis.anatomy import anatomy_of
from ...engine.analysis.routes import Routes
from ...engine.data.montage import are_electrodes, short_name
from ...engine.snn.simulator.network import Cube
from ...engine.snn.spikes import signed
from ...engine.utils.arrays import Array
from ..widgets.theme import BLUE, ORANGE, PINK, RED, SKY, YELLOW, Colours, category, graded, rgba
from .camera import Bounds
from .glass import HEAD_BOUNDS, head
from .scene import MOST_LINES, MOST_POINTS, Key, Scene, Shell

_SLAB_REACH = 0.06  # of the cube, to each side of a slice
_NO_FINDING = "This is no finding: a model of noise has such weights too."
_INPUT_KEY = Key("input", YELLOW, "input")


@dataclass(frozen=True)
class SceneBuilder:
    """A cube with its variables' names, ready to be dressed in a theme's colours."""

    cube: Cube
    names: tuple[str, ...]
    colours: Colours
    variable: int | None = None  # selected
    neuron: int | None = None
    slab: tuple[int, float] | None = None  # the axis of a slice, and how far along it
    lobes: bool = False
    on_a_map: bool = False

    def bare(self) -> Scene:
        cube = self.cube
        positions = cube.positions[: cube.placed].astype(np.float32)
        wanted = np.flatnonzero((~cube.is_line & self._in_slab)[: cube.placed])
        neurons = thinned(wanted)
        ringed = [] if self.variable is None else [int(cube.input_neurons[self.variable])]
        ringed += [] if self.neuron is None else [self.neuron]
        thinning = f"{len(neurons):,} of {len(wanted):,} neurons are drawn."
        return Scene(
            positions=positions,
            bounds=HEAD_BOUNDS if self._shell.head else Bounds.around(positions),
            shell=self._shell,
            neurons=neurons,
            colours=np.tile(rgba(self.colours.faint, 0.55), (len(neurons), 1)),
            sizes=np.full(len(neurons), 3.5 if len(neurons) < 5000 else 2.0),
            inputs=cube.input_neurons,
            input_colours=np.tile(rgba(YELLOW), (len(self.names), 1)),
            names=tuple(
                short_name(name) if electrode else name
                for name, electrode in zip(self.names, are_electrodes(self.names), strict=True)
            ),
            legend=(_INPUT_KEY, Key("dot", self.colours.faint, "neuron")),
            note=thinning if len(neurons) < len(wanted) else "",
            ringed=tuple(ringed),
        )

    @cached_property
    def _shell(self) -> Shell:
        if anatomy_of(self.cube.positions[: self.cube.placed]) is None:
            return Shell(on_a_map=self.on_a_map)
        return Shell(head(), self.lobes)

    @cached_property
    def _in_slab(self) -> Array:
        if self.slab is None:
            return np.ones(self.cube.size, bool)
        along = self.cube.positions[:, self.slab[0]]
        place = (along - along.min()) / (np.ptp(along) or 1)
        return np.asarray(abs(place - self.slab[1]) <= _SLAB_REACH)

    def shaded(self, values: Array, words: str, note: str = "") -> Scene:
        """Placed neurons coloured by the rank of a value; NaN stays grey."""
        scene, known = self.bare(), np.isfinite(values)
        ordered = np.sort(values[known])
        middle = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2
        shades = graded(np.where(known, middle / max(1, len(ordered)), 0))
        shades[~known] = rgba(self.colours.faint, 0.3)
        return replace(
            scene,
            colours=shades[scene.neurons],
            sizes=scene.sizes * np.where(known[scene.neurons], 1.7, 0.8),
            input_colours=shades[scene.inputs],
            legend=(Key("scale", "", words), Key("dot", self.colours.faint, "silent")),
            note=f"{note} {scene.note}".strip(),
        )

    def weighted(self, weights: Array) -> Scene:
        """Placed neurons coloured by a weight's sign, with an area that grows with its size."""
        scene, weights = self.bare(), np.nan_to_num(weights)
        strength = np.sqrt(abs(weights) / (abs(weights[scene.neurons]).max(initial=0) or 1))
        shades = np.where((weights > 0)[:, None], rgba(BLUE), rgba(RED))
        shades[:, 3] = np.clip(0.2 + 2 * strength, 0, 1)
        shades[weights == 0] = rgba(self.colours.faint, 0.3)
        keys = {"positive weight": BLUE, "negative weight": RED, "none": self.colours.faint}
        return replace(
            scene,
            colours=shades[scene.neurons],
            sizes=scene.sizes * (0.8 + 2.7 * strength[scene.neurons]),
            legend=(_INPUT_KEY, *(Key("dot", colour, text) for text, colour in keys.items())),
            note=f"A larger dot weighs more. {_NO_FINDING} {scene.note}".strip(),
        )

    def clustered(self, labels: Array) -> Scene:
        scene, shades = self.bare(), self._variable_shades()
        lit = (labels >= 0) & ((labels == self.variable) | (self.variable is None))
        lit, own = lit[scene.neurons], shades[labels[scene.neurons]]
        return replace(
            scene,
            colours=np.where(lit[:, None], own, rgba(self.colours.faint, 0.25)),
            sizes=scene.sizes * np.where(lit, 1.7, 0.8),
            input_colours=shades,
            legend=(Key("input", self._example, "input"), Key("dot", self._example, "its cluster")),
        )

    def routed(self, routes: Routes, hide_others: bool) -> Scene:
        scene, shades = self.bare(), self._variable_shades()
        kept = slice(None, None, max(1, -(-len(routes.edges) // MOST_LINES)))
        shown = np.isin(scene.neurons, routes.edges) | (not hide_others)
        hidden = len(routes.edges) - len(routes.edges[kept])
        return replace(
            scene,
            neurons=scene.neurons[shown],
            colours=scene.colours[shown],
            sizes=scene.sizes[shown],
            input_colours=shades,
            links=scene.positions[routes.edges[kept]],
            link_colours=shades[routes.variables[kept]],
            legend=(Key("input", self._example, "input"), Key("line", self._example, "its routes")),
            note=f"{counted(len(routes.edges), 'link')}."
            + (f" {hidden:,} of them are hidden." if hidden else ""),
        )

    @property
    def _example(self) -> str:
        """The colour that a legend shows: the chosen variable's, or else the first one's."""
        return category(self.variable or 0)

    def _variable_shades(self) -> Array:
        return np.array([rgba(category(variable)) for variable in range(len(self.names))])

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
        signal = signed(lines)
        growth = 2 if 10 * fired.sum() < len(fired) else 1.4
        return replace(
            scene,
            colours=np.where(fired[:, None], rgba(ORANGE), scene.colours),
            sizes=np.where(fired, scene.sizes * growth, scene.sizes),
            input_colours=np.array([rgba(SKY), rgba(YELLOW), rgba(PINK)])[np.sign(signal) + 1],
            legend=(
                Key("dot", ORANGE, "firing"),
                Key("dot", self.colours.faint, "quiet"),
                Key("input", PINK, "input: up"),
                Key("input", SKY, "input: down"),
                Key("input", YELLOW, "input: quiet"),
            ),
        )

    def _linked(
        self, values: Array, threshold: float | None, sign: int, keys: tuple[Key, Key], what: str
    ) -> Scene:
        """`threshold` None shows the strongest few. `sign` 1 or -1 keeps that sign alone."""
        strength = sign * values if sign else abs(values)
        counted = strength > (threshold or 0)
        if self.slab is not None:
            counted &= self._in_slab[self.cube.post]
        above = np.flatnonzero(counted)
        most = MOST_LINES if threshold is not None else MOST_LINES // 3
        drawn = above[strongest(strength[above], most)]
        scene, cube = self.bare(), self.cube
        colours = np.where(values[drawn, None] > 0, rgba(BLUE), rgba(RED))
        colours[:, 3] = np.linspace(0.25, 0.85, len(drawn))
        if self.variable is not None:
            own = cube.homes[cube.pre[drawn]] == cube.input_neurons[self.variable]
            colours[:, 3] = np.where(own, 0.95, colours[:, 3] / 4)
        if len(drawn) < len(above):
            note = (
                f"The strongest {len(drawn):,} of {len(above):,} {what} "
                f"(above {strength[drawn[0]]:.3g}); the weaker ones are hidden."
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
    too_many = len(strength) > most
    kept = np.argpartition(-strength, most)[:most] if too_many else np.arange(len(strength))
    return np.asarray(kept[np.argsort(strength[kept], kind="stable")])


def thinned(neurons: Array) -> Array:
    if len(neurons) <= MOST_POINTS:
        return neurons
    return np.sort(np.random.default_rng(0).choice(neurons, MOST_POINTS, replace=False))
