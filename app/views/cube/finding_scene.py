"""Puts findings on the cube. Nothing is drawn that has not passed its test."""

from dataclasses import dataclass, replace

import numpy as np

from ...engine.data.montage import electrode_positions
from ...engine.findings.results import Effect, Findings, Link
from ...engine.reporting.finding_words import Statement, describe_nothing, statements
from ...engine.snn.encoders.base import Line
from ...engine.utils.arrays import Array
from ..widgets.theme import BLUE, GREEN, ORANGE, RED, VIOLET, rgba
from .scene import Arc, Key, Mark, Scene
from .scene_builder import SceneBuilder

_MOST_ARCS, _MOST_GLOWS = 40, 500
_UNDER = 20  # mm
_DIMMED = 0.18
_LEAST_ARC = 0.2
_ARC_POINTS = np.linspace(0, 1, 25)[:, None]
_ARC_GAP = 0.06  # of the cube's radius, left free at each end


@dataclass(frozen=True)
class Focus:
    """Which findings to show. By default, the effects and the links of all samples."""

    line: Line | None = None
    links: str | None = None  # alone: of all samples (empty), or of the class named
    lag: int | None = None
    differences: bool = False

    @property
    def on_links(self) -> bool:
        return self.links is not None or self.lag is not None or self.differences


def foci(findings: Findings) -> dict[Focus, str]:
    """Those with something to show."""
    lines = sorted({e.line for e in findings.effects}, key=lambda n: (n.feature, n.band or ()))
    options = {Focus(): "All findings"} | {Focus(line): line.name.capitalize() for line in lines}
    options = {focus: name.replace(" hz", " Hz") for focus, name in options.items()}
    options |= {Focus(links=""): "Links"} if findings.links else {}
    for lag in sorted({link.lag for link in findings.links}):
        options[Focus(lag=lag)] = f"Links at {findings.time_axis.length(lag)}"
    for label in sorted({link.label for link in findings.class_links}):
        options[Focus(links=label)] = f"Links in “{label}”"
    if findings.link_differences:
        options[Focus(differences=True)] = "Links that differ"
    return options


def finding_scene(
    builder: SceneBuilder,
    findings: Findings,
    focus: Focus,
    moment: int | None = None,
    chosen: int | None = None,
    also: Link | None = None,
) -> Scene:
    """`moment` is a time point, and `chosen` the place of a statement. `also` is drawn too."""
    scene, told = _on_the_scalp(builder.bare(), findings), statements(findings)
    teller = {effect: place for place, each in enumerate(told) for effect in each.effects}
    shown = [n for n, effect in enumerate(findings.effects) if _shows(focus, moment, effect)]
    links = _links(findings, focus, told[chosen].link if chosen is not None else also)
    links = links if moment is None else []

    def opacity(statement: int) -> float:
        return 1 if chosen in (None, statement) else _DIMMED

    neurons = [each for each in findings.neurons if each.effect in shown]
    glows = [
        Mark(
            each.neuron,
            (_colour(findings.effects[each.effect]),),
            each.size / findings.neurons[0].size,
            opacity(teller[each.effect]),
            teller[each.effect],
        )
        for each in neurons[:_MOST_GLOWS]
    ]
    discs = []
    for variable in dict.fromkeys(findings.effects[n].variable for n in shown):
        own = [n for n in shown if findings.effects[n].variable == variable]
        own = [n for n in own if teller[n] == chosen] or own
        colours = tuple(sorted({_colour(findings.effects[n]) for n in own}))
        size, statement = findings.effects[own[0]].size / findings.effects[0].size, teller[own[0]]
        discs.append(Mark(scene.inputs[variable], colours, size, opacity(statement), statement))
    arcs, strongest = [], max((link.strength for link in links), default=1)
    for link in links[:_MOST_ARCS]:
        path = _arc(link, scene)
        statement = _statement_of(link, told)
        colour, size = _link_key(link).colour, link.strength / strongest
        arcs.append(Arc(path, colour, size, opacity(statement), statement, link.ends))
    keys = [_effect_key(findings, findings.effects[n]) for n in shown]
    keys = sorted(set(keys), key=lambda key: key.colour, reverse=True)
    keys += [Key("glow", keys[0].colour, "neuron that fires differently for it")] if glows else []
    keys += dict.fromkeys(map(_link_key, links[:_MOST_ARCS]))
    notes = {
        describe_nothing(findings): not told,
        _time_of(findings, moment or 0): moment is not None,
        f"The strongest {_MOST_ARCS} of {len(links):,} links are drawn.": len(links) > _MOST_ARCS,
        f"{len(glows)} of {len(neurons):,} neurons are drawn.": len(glows) < len(neurons),
        "Pick a class's links from the list above.": bool(told)
        and not (keys or moment is not None),
    }
    return replace(
        scene,
        colours=np.tile(rgba(builder.colours.faint, 0.3), (len(scene.neurons), 1)),
        sizes=0.55 * scene.sizes,
        input_colours=np.tile(rgba(builder.colours.paper), (len(scene.inputs), 1)),
        input_size=6,
        glows=tuple(glows),
        discs=tuple(discs),
        arcs=tuple(arcs),
        legend=tuple(keys),
        note=" ".join(note for note, due in notes.items() if due),
        from_above=scene.shell.head is not None or scene.shell.on_a_map,
        ringed=(),
    )


def _on_the_scalp(scene: Scene, findings: Findings) -> Scene:
    """An input that sits under its electrode is drawn where the electrode is."""
    if scene.shell.head is None:
        return scene
    positions, below = scene.positions.copy(), electrode_positions(findings.variables)
    own = np.linalg.norm(below - positions[scene.inputs], axis=1) <= _UNDER
    positions[scene.inputs[own]] = electrode_positions(findings.variables, on_scalp=True)[own]
    return replace(scene, positions=positions)


def _shows(focus: Focus, moment: int | None, effect: Effect) -> bool:
    now = moment is None or effect.start <= moment < effect.stop
    return now and not focus.on_links and focus.line in (None, effect.line)


def _links(findings: Findings, focus: Focus, chosen: Link | None) -> list[Link]:
    links = [link for link in findings.links if focus.lag in (None, link.lag)]
    if focus.differences or focus.line:
        links = list(findings.link_differences) * focus.differences
    elif focus.links:
        links = [link for link in findings.class_links if link.label == focus.links]
    if chosen is None or focus != Focus():
        return links
    return [chosen, *(link for link in links if link.ends != chosen.ends)]


def _statement_of(link: Link, told: list[Statement]) -> int:
    """A class's own link may be told only as that of all samples."""
    same = [n for n, each in enumerate(told) if each.link and each.link.ends == link.ends]
    return next((n for n in same if told[n].link is link), same[-1])


def _colour(effect: Effect) -> str:
    return RED if effect.sign > 0 else BLUE


def _effect_key(findings: Findings, effect: Effect) -> Key:
    way = "more" if effect.sign > 0 else "less"
    text = f"{way} with higher {findings.target or 'values'}"
    if findings.classes:
        text = f"{way} in “{effect.label}”" if len(findings.classes) == 2 else f"{way} in one class"
    return Key("input", _colour(effect), text)


def _link_key(link: Link) -> Key:
    if link.change:
        way, colour = ("stronger", RED) if link.change > 0 else ("weaker", BLUE)
        return Key("arrow", colour, f"leads; {way} in “{link.label}”")
    return {
        "rising": Key("arrow", GREEN, "leads, the same way"),
        "falling": Key("arrow", VIOLET, "leads, the opposite way"),
    }.get(link.shape, Key("arrow", ORANGE, "leads, with a bend"))


def _time_of(findings: Findings, moment: int) -> str:
    axis = findings.time_axis
    if findings.target_point is None:
        return f"Effects at {axis.at(moment):.3g} {axis.unit}."
    return f"Effects {axis.length(findings.target_point - moment)} before."


def _arc(link: Link, scene: Scene) -> Array:
    """It bows outward, and to one side, so that the way back takes another path."""
    source, target = scene.positions[scene.inputs[list(link.ends)]]
    middle, along = (source + target) / 2, target - source
    outward = middle - scene.bounds.centre + (0, 0, 0.2 * scene.bounds.radius)
    outward /= np.linalg.norm(outward) + 1e-9
    length = np.linalg.norm(along) + 1e-9
    # Between neighbours it is a loop, or there would be no room for its head.
    span = length if length > _LEAST_ARC * scene.bounds.radius else scene.bounds.radius
    bend = middle + 0.3 * span * (outward + np.cross(along / length, outward))
    gap = min(0.25, _ARC_GAP * scene.bounds.radius / span)
    t = gap + (1 - 2 * gap) * _ARC_POINTS
    return np.asarray((1 - t) ** 2 * source + 2 * t * (1 - t) * bend + t**2 * target)
