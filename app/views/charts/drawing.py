"""A chart is a way to draw something, whether on screen or into a file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from textwrap import wrap
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from ..widgets.theme import BLUE, RED, Colours
from .axes import Axis

_LONGEST_TICK = 24
_ALIGNED_AXIS_PIXELS = 84


@dataclass(frozen=True)
class Canvas:
    layout: Any  # a pyqtgraph GraphicsLayout
    colours: Colours

    def plot(self, across: str, up: str, row: int = 0, col: int = 0, axes: Any = None) -> Any:
        axes = {side: Axis(side) for side in ("bottom", "left")} | (axes or {})
        plot = self.layout.addPlot(row=row, col=col, enableMenu=False, axisItems=axes)
        for side, name in (("bottom", across), ("left", up)):
            axis = plot.getAxis(side)
            axis.setPen(self.colours.faint)
            axis.setTextPen(self.colours.ink)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(maxTickLevel=1)
            if name:
                axis.setLabel(escape(name), color=self.colours.ink)
        return plot

    def legend(self, entries: Sequence[tuple[Any, str]], col: int = 1) -> None:
        """Beside the plot, where it hides no data."""
        legend = pg.LegendItem(labelTextColor=self.colours.ink, verticalSpacing=-6)
        # So that it scales in exports.
        legend.setFlag(legend.GraphicsItemFlag.ItemIgnoresTransformations, False)
        for item, name in entries:
            legend.addItem(item, escape(short(name, 28)))
        holder = self.layout.addLayout(row=0, col=col)
        holder.setContentsMargins(0, 0, 0, 0)
        holder.addItem(legend)
        holder.layout.setRowMaximumHeight(0, 20 * len(entries))
        self.layout.layout.setColumnFixedWidth(col, legend.layout.preferredWidth())

    def colour_scale(
        self, image: Any, limits: tuple[float, float], colours: Any, name: str
    ) -> None:
        """Colours an image, and says beside the plot what the colours mean."""
        scale = pg.ColorBarItem(limits, colorMap=colours, interactive=False, width=12)
        scale.setImageItem(image)
        axis = scale.getAxis("right")
        axis.setTextPen(self.colours.ink)
        axis.enableAutoSIPrefix(False)  # before the label, which would fix a prefix
        axis.setLabel(escape(name), color=self.colours.ink)
        axis.setStyle(maxTickLevel=0)
        width = 50 if max(map(abs, limits)) < 10 else 72
        axis.setWidth(width)
        self.layout.addItem(scale, 0, 1)
        self.layout.layout.setColumnFixedWidth(1, width + 24)

    def message(self, words: str) -> None:
        lines = "<br>".join(map(escape, wrap(words, 42)))
        self.layout.addLabel(lines, color=self.colours.faint).setMinimumSize(0, 0)

    def text(self, plot: Any, words: str, x: float, y: float, **style: Any) -> None:
        item = pg.TextItem(words, **({"color": self.colours.ink, "anchor": (0.5, 0.5)} | style))
        item.setPos(x, y)
        plot.addItem(item)


@dataclass(frozen=True)
class Chart:
    title: str
    reading: str  # how to read it, in a line
    draw: Callable[[Canvas], object]


def diverging(colours: Colours) -> Any:
    """From blue to red, with nothing at 0."""
    return pg.ColorMap(None, [pg.mkColor(each) for each in (BLUE, colours.paper, RED)])


def fixed(plot: Any) -> Any:
    """For a plot that follows something live, and so cannot be moved by hand."""
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    return plot


def add_dots(plot: Any, x: Any, y: Any, size: int, brush: Any, **style: Any) -> Any:
    dots = pg.ScatterPlotItem(x, y, size=size, brush=brush, **({"pen": None} | style))
    plot.addItem(dots)
    return dots


def add_bars(plot: Any, **style: Any) -> Any:
    bars = pg.BarGraphItem(pen=None, **style)
    plot.addItem(bars)
    return bars


def short(name: str, most: int = _LONGEST_TICK) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def short_apart(names: Sequence[str], most: int = _LONGEST_TICK) -> list[str]:
    """Names that are too long first lose the words that they all start with, as “Sleep stage”."""
    crowded = len(names) > 1 and max(map(len, names)) > most
    while crowded:
        firsts, _, rests = zip(*(name.partition(" ") for name in names), strict=True)
        if len(set(firsts)) > 1 or not all(rests):
            break
        names = rests
    return [short(name, most) for name in names]


def name_ticks(
    plot: Any, side: str, names: Sequence[str], offset: float = 0, most: int = 0
) -> None:
    """Names at 0, 1, 2 and so on; only some of them, if there are many."""
    axis = plot.getAxis(side)
    ticks = [(place + offset, name) for place, name in enumerate(short_apart(names))]
    every = -(-len(ticks) // (most or (24 if side == "left" else 14)))
    axis.setTicks([ticks[::every], []])
    axis.setStyle(hideOverlappingLabels=False)
    if side == "left":
        # pyqtgraph leaves out a name that is wider than its axis, so the room is made first.
        metrics = QFontMetrics(axis.font())
        widest = max((metrics.horizontalAdvance(name) for _, name in ticks[::every]), default=0)
        axis.setStyle(autoExpandTextSpace=False, tickTextWidth=widest + 8)


def align_left(*plots: Any) -> None:
    """Gives stacked plots one left edge, with room for their names."""
    axes = [plot.getAxis("left") for plot in plots]
    width = max(_ALIGNED_AXIS_PIXELS, *(axis.minimumWidth() for axis in axes))
    for axis in axes:
        axis.setWidth(width)
