"""Charts of how variables relate, and of amounts by variable or region."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg

from ...engine.analysis.anatomy import CAUTION, RegionSums
from ...engine.analysis.clusters import Clusters
from ...engine.analysis.stability import StabilityResult
from ...engine.utils.arrays import Array
from ..widgets.theme import BLUE, ORANGE, category, rgba
from .drawing import Canvas, Chart, add_bars, add_dots, name_ticks, short

_MOST_LINKS = 150
_MOST_NAMES = 64
_MOST_BARS = 24
_WIDTHS = 5


def ring_chart(
    title: str, reading: str, names: Sequence[str], links: Array, chosen: int | None
) -> Chart:
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    one, other = np.nonzero(np.triu(links, 1) > 0)
    kept = np.argsort(-links[one, other], kind="stable")[:_MOST_LINKS]
    hidden = f" {len(one) - len(kept):,} weaker links are hidden." if len(kept) < len(one) else ""
    one, other = one[kept], other[kept]
    widths = np.ceil(_WIDTHS * links[one, other] / links[one, other].max(initial=1e-300))

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("", "")
        own = (one == chosen) | (other == chosen)
        for lit, colour in ((False, BLUE), (True, ORANGE)):
            for width in np.unique(widths[own == lit]):
                group = (own == lit) & (widths == width)
                ends = places[np.column_stack([one[group], other[group]]).ravel()]
                shade = 255 * rgba(colour, 0.15 + 0.8 * width / _WIDTHS)
                pen = pg.mkPen(tuple(shade.astype(int)), width=width)
                plot.plot(*ends.T, connect="pairs", pen=pen, antialias=True)
        brushes = [ORANGE if place == chosen else canvas.colours.ink for place in range(len(names))]
        add_dots(plot, places[:, 0], places[:, 1], 8, brushes)
        for place in {*range(0, len(names), -(-len(names) // _MOST_NAMES)), chosen or 0}:
            x, y = places[place]
            anchor = (0.5 - x / 2, 0.5 + y / 2)
            canvas.text(plot, short(names[place], 12), 1.04 * x, 1.04 * y, anchor=anchor)
        for side in ("left", "bottom"):
            plot.hideAxis(side)
        plot.setAspectLocked()
        plot.setRange(xRange=(-1.5, 1.5), yRange=(-1.2, 1.2))
        plot.hideButtons()

    return Chart(title, reading + hidden, draw)


def matrix_chart(title: str, names: Sequence[str], links: Array, chosen: int | None) -> Chart:
    between = np.where(np.eye(len(links), dtype=bool), np.nan, links)
    most = float(np.nan_to_num(between).max()) or 1

    def draw(canvas: Canvas) -> None:
        plot = canvas.plot("Variable", "Variable")
        image = pg.ImageItem(between if len(links) > 1 else 0 * links)
        plot.addItem(image)
        canvas.colour_scale(image, (0, most), "viridis", title)
        plot.invertY()
        name_ticks(plot, "left", names, 0.5)
        name_ticks(plot, "bottom", [short(name, 5) for name in names], 0.5, most=10)
        for edge in () if chosen is None else (chosen, chosen + 1):
            plot.addLine(y=edge, pen=pg.mkPen(ORANGE, width=2))

    return Chart(title, "Brighter cells join two variables more strongly.", draw)


def interaction_charts(
    names: Sequence[str], clusters: Clusters, mean: bool, chosen: int | None
) -> tuple[Chart, Chart]:
    title = "Mean interaction" if mean else "Total interaction"
    links = clusters.mean if mean else clusters.total
    reading = "Thicker lines join variables whose clusters are more strongly connected."
    ring = ring_chart(title, reading, names, links, chosen)
    return ring, matrix_chart(title, names, links, chosen)


def proportions_chart(names: Sequence[str], clusters: Clusters, chosen: int | None) -> Chart:
    shares = 100 * np.append(clusters.shares, 1 - clusters.shares.sum())
    colours = [*map(category, range(len(names))), "#8d96a1"]
    reading = "The share of all neurons that each input influences most."
    draw, note = _bars([*names, "unassigned"], shares[None], "Neurons (%)", chosen, colours)
    return Chart("Neuron proportions", reading + note, draw)


def importance_chart(
    finding: StabilityResult, chosen: str | None = None, in_order: bool = False
) -> Chart:
    place = finding.names.index(chosen) if chosen in finding.names else None
    draw, note = _bars(finding.names, finding.values, finding.unit, place, in_order=in_order)
    reading = f"Bars are means and dots are single seeds.{note} {finding.verdict}."
    return Chart(finding.title, reading, draw)


def regions_chart(regions: RegionSums, what: str) -> Chart:
    def draw(canvas: Canvas) -> None:
        plot, entries = canvas.plot(what, "Lobe"), []
        for place, side in enumerate(regions.hemispheres):
            heights = np.arange(len(regions.lobes)) + 0.27 * (place - 1)
            sums = regions.sums[:, place]
            bars = add_bars(plot, x0=0, y=heights, width=sums, height=0.25, brush=category(place))
            entries.append((bars, side))
        plot.invertY()
        name_ticks(plot, "left", regions.lobes)
        canvas.legend(entries)

    reading = f"Larger regions have more neurons to sum. {CAUTION}"
    return Chart(f"{what} by lobe and hemisphere", reading, draw)


def _bars(
    names: Sequence[str],
    values: Array,
    unit: str,
    chosen: int | None,
    colours: Sequence[str] = (),
    in_order: bool = False,
) -> tuple[Callable[[Canvas], None], str]:
    """Draws the largest means of `values` (runs x names) as bars, with a dot for each run.
    The note says how many are left out."""
    means = values.mean(axis=0)
    order = np.arange(len(names)) if in_order else np.argsort(-means, kind="stable")
    shown = order[:_MOST_BARS].tolist()
    shown += [chosen] if chosen is not None and chosen not in shown else []
    hidden = len(names) - len(shown)

    def draw(canvas: Canvas) -> None:
        plot, places, ink = canvas.plot(unit, ""), np.arange(len(shown)), canvas.colours.ink
        pens = [pg.mkPen(ink, width=3) if each == chosen else pg.mkPen(None) for each in shown]
        brushes = [colours[each] if colours else BLUE for each in shown]
        add_bars(plot, x0=0, y=places, width=means[shown], height=0.7, pens=pens, brushes=brushes)
        if len(values) > 1:
            add_dots(plot, values[:, shown].ravel(), np.tile(places, len(values)), 5, ink)
        plot.invertY()
        name_ticks(plot, "left", [names[each] for each in shown], most=_MOST_BARS + 1)

    return draw, f" {hidden:,} smaller ones are hidden." if hidden else ""
