"""Draws a scene with QPainter: all that lies over the neurons, and without OpenGL, those too."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from ...engine.utils.arrays import Array
from ..widgets.theme import Colours
from .camera import Viewpoint, projected
from .glass import LANDMARKS
from .legend import Legend
from .marks import paint_arrow, paint_disc, paint_glow
from .scene import Scene

_RING = 10  # pixels
_MOST_NAMES = 80
_FARTHEST_OPACITY = 0.35
_BEHIND = 0.35  # the depth from which an input is on the far side of the head
_USUAL_SIDE = 400  # of a view in which marks have their plain size
_SMOOTH = 1.5  # pixels of glass to each of the screen's, for an edge without steps
_MOST_GLASS = 500_000  # pixels, on screen; more would slow the turning


@dataclass(frozen=True)
class Picture:
    """A scene as seen from somewhere, at a size."""

    scene: Scene
    camera: Viewpoint
    colours: Colours
    width: float
    height: float

    @cached_property
    def legend(self) -> Legend:
        return Legend(
            (*self.scene.legend, *self.scene.shell.keys), self.scene.note, self.width, self.height
        )

    @cached_property
    def matrix(self) -> Array:
        stage = self.legend.stage
        matrix = self.camera.matrix(self.scene.bounds, stage.width(), stage.height())
        matrix[0, 3] += stage.left()
        return matrix

    def project(self, points: Array) -> Array:
        """Pixels from the left and from the top, and depth."""
        return projected(points, self.matrix)

    def faded(self, colours: Array, points: Array) -> Array:
        """What is further away is fainter."""
        faded = colours.copy()
        faded[:, 3] *= _nearness(self.project(points)[:, 2])
        return faded

    def paint(self, painter: QPainter, fineness: float = 3) -> None:
        """`fineness` is the glass's pixels to each of the picture's."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_body(painter)
        self.paint_cover(painter, fineness)

    def image(self, scale: float = 1) -> QImage:
        size = (round(self.width * scale), round(self.height * scale))
        image = QImage(*size, QImage.Format.Format_RGB32)
        image.fill(self.colours.paper)
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self.paint(painter, scale)
        return image

    def screen_fineness(self, pixel_ratio: float) -> float:
        area = self._glass_area
        return float(
            min(
                max(pixel_ratio, _SMOOTH),
                np.sqrt(_MOST_GLASS / max(1, area.width() * area.height())),
            )
        )

    def paint_body(self, painter: QPainter) -> None:
        scene = self.scene
        painter.fillRect(QRectF(0, 0, self.width, self.height), QColor(self.colours.paper))
        ends = self.project(scene.links.reshape(-1, 3))[:, :2].reshape(-1, 4)
        shades = self.faded(scene.link_colours, scene.links.mean(axis=1))
        for colour, _, members in _batches(shades, np.ones(len(ends))):
            painter.setPen(QPen(colour, 1))
            painter.drawLines([QLineF(*line) for line in ends[members].tolist()])
        places = scene.positions[scene.neurons]
        points = self.project(places)
        for colour, size, members in _batches(self.faded(scene.colours, places), scene.sizes):
            painter.setPen(QPen(colour, size, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(_points(points[members]))

    def paint_cover(self, painter: QPainter, fineness: float) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        in_head = self.scene.shell.head is not None
        taken = self._paint_head(painter, fineness) if in_head else self._paint_frame(painter)
        self._paint_findings(painter)
        self._paint_inputs(painter, taken)
        painter.setPen(QPen(QColor(self.colours.ink), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for point in _points(self.project(self.scene.positions[list(self.scene.ringed)])):
            painter.drawEllipse(point, _RING, _RING)
        self.legend.paint(painter, self.colours)

    @property
    def _growth(self) -> float:
        stage = self.legend.stage
        return float(np.sqrt(self.camera.zoom * min(stage.width(), stage.height()) / _USUAL_SIDE))

    @property
    def _glass_area(self) -> QRectF:
        x, y, _ = self.project(self.scene.bounds.centre)
        reach = 1.3 * self.scene.bounds.radius * np.linalg.norm(self.matrix[0, :3])
        around = QRectF(round(x - reach), round(y - reach), round(2 * reach), round(2 * reach))
        return around.intersected(self.legend.stage)

    def _paint_head(self, painter: QPainter, fineness: float) -> list[QRectF]:
        shell, area = self.scene.shell, self._glass_area
        if shell.head is None or area.isEmpty():
            return []
        size = (max(1, round(area.width() * fineness)), max(1, round(area.height() * fineness)))
        matrix = self.matrix.copy()
        matrix[:2, 3] -= (area.left(), area.top())
        matrix[:2] *= fineness
        glass = shell.head.image(matrix, self.camera.rotation(), size, self.colours, shell.lobes)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, glass)
        return self._paint_landmarks(painter, LANDMARKS)

    def _paint_frame(self, painter: QPainter) -> list[QRectF]:
        low, high = self.scene.positions.min(axis=0), self.scene.positions.max(axis=0)
        ends = np.array(list(product((0, 1), repeat=3)))
        corners = self.project(low + ends * (high - low))
        for one, other in np.argwhere(np.triu(abs(ends[:, None] - ends).sum(axis=2) == 1)):
            nearness = _nearness(corners[[one, other], 2].mean())
            painter.setPen(QPen(_shade(self.colours.faint, nearness), 0.6 + nearness))
            painter.drawLine(*_points(corners[[one, other]]))
        middle, beyond = (low + high) / 2, 0.12 * self.scene.bounds.radius
        marks = {
            "x": (middle[0], low[1] - beyond, low[2]),
            "y": (low[0] - beyond, middle[1], low[2]),
            "z": (low[0] - beyond, high[1], middle[2]),
        }
        if self.scene.shell.on_a_map:
            marks = {
                "north": (middle[0], high[1] + beyond, high[2]),
                "east": (high[0] + beyond, middle[1], high[2]),
            }
        return self._paint_landmarks(painter, marks, hide_behind=False)

    def _paint_landmarks(
        self, painter: QPainter, marks: dict[str, Any], hide_behind: bool = True
    ) -> list[QRectF]:
        font, boxes, stage = painter.font(), [], self.legend.stage
        plain = painter.font()
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(self.colours.faint))
        for name, (x, y, depth) in zip(
            marks, self.project(np.array([*marks.values()])), strict=True
        ):
            if abs(depth) < 0.7 or not hide_behind:
                box = QRectF(painter.fontMetrics().boundingRect(name)).adjusted(-2, 0, 2, 0)
                box.moveCenter(QPointF(x, y))
                if self.camera.zoom <= 1:
                    box.moveLeft(min(max(box.left(), stage.left()), stage.right() - box.width()))
                    box.moveTop(min(max(box.top(), 0), stage.bottom() - box.height()))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
                boxes.append(box)
        painter.setFont(plain)
        return boxes

    def _paint_findings(self, painter: QPainter) -> None:
        scene, growth = self.scene, self._growth
        places = self.project(scene.positions[[glow.neuron for glow in scene.glows]])
        points, nearness = _points(places), _nearness(places[:, 2]).tolist()
        for place in np.argsort(-places[:, 2]).tolist():
            glow = scene.glows[place]
            colour = _shade(glow.colours[0], glow.opacity * nearness[place])
            paint_glow(painter, points[place], colour, growth * (5 + 9 * glow.size))
        paths = [self.project(arc.path) for arc in scene.arcs]
        for arc, path in sorted(
            zip(scene.arcs, paths, strict=True), key=lambda p: -p[1][:, 2].sum()
        ):
            colour = _shade(arc.colour, arc.opacity * (1 + _nearness(path[:, 2].mean())) / 2)
            paint_arrow(painter, _points(path), colour, growth * (1.2 + 2.4 * arc.size))

    def _paint_inputs(self, painter: QPainter, taken: list[QRectF]) -> None:
        scene, ink = self.scene, self.colours.ink
        points = self.project(scene.positions[scene.inputs])
        discs = {disc.neuron: disc for disc in scene.discs}
        marked = np.isin(scene.inputs, list(discs))
        marked[[end for arc in scene.arcs for end in arc.ends]] = True
        # Those with a finding are named first, even on the far side, and then the nearest.
        behind = (points[:, 2] > _BEHIND) & (scene.shell.head is not None)
        order = np.lexsort((points[:, 2], ~marked, behind))[: 10 * _MOST_NAMES].tolist()
        boxes = {}
        for variable in reversed(order):
            (x, y, depth), radius = points[variable], scene.input_size / 2
            shades = [QColor.fromRgbF(*scene.input_colours[variable])]
            if disc := discs.get(scene.inputs[variable]):
                shades = [
                    _shade(colour, disc.opacity * (1 - 0.6 * behind[variable]))
                    for colour in disc.colours
                ]
                radius = self._growth * (5 + 4 * disc.size)
            paint_disc(painter, QPointF(x, y), shades, radius, _shade(ink, _nearness(depth)))
            if scene.inputs[variable] in scene.ringed:
                radius = max(radius, _RING + 1)
            boxes[variable] = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
        named = [each for each in order[:_MOST_NAMES] if marked[each] or not behind[each]]
        taken += [boxes[variable] for variable in named]
        for variable in named:
            clear = marked[variable] and not behind[variable]
            opacity = 1 if clear else (0.6 + _nearness(points[variable, 2])) / 1.6
            self._paint_name(painter, scene.names[variable], boxes[variable], taken, opacity)

    def _paint_name(
        self, painter: QPainter, name: str, disc: QRectF, taken: list[QRectF], opacity: float
    ) -> None:
        """A name with no free side is left for the tooltip."""
        metrics, middle = painter.fontMetrics(), disc.center()
        name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, 140)
        width, height = metrics.horizontalAdvance(name) + 4, metrics.height() - 2
        corners = (
            (disc.right() + 1, middle.y() - height / 2),
            (disc.left() - 1 - width, middle.y() - height / 2),
            (middle.x() - width / 2, disc.top() - 1 - height),
            (middle.x() - width / 2, disc.bottom() + 1),
        )
        for box in (QRectF(*corner, width, height) for corner in corners):
            if self.legend.stage.contains(box) and not any(map(box.intersects, taken)):
                taken.append(box)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(_shade(self.colours.paper, 0.6 * opacity))
                painter.drawRoundedRect(box, 3, 3)
                painter.setPen(_shade(self.colours.ink, opacity))
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextDontClip.value
                painter.drawText(box, flags, name)
                return


def _nearness(depths: Any) -> Any:
    return np.interp(depths, (-0.4, 0.7), (1, _FARTHEST_OPACITY))


def _shade(colour: str, opacity: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(float(opacity))
    return shade


def _points(places: Array) -> list[QPointF]:
    return [QPointF(x, y) for x, y, _ in places.tolist()]


def _batches(colours: Array, sizes: Array) -> list[tuple[QColor, float, Array]]:
    """Things that look alike, smallest first, so that each kind takes one call."""
    looks = np.column_stack([sizes.round(), (colours * 15).round()]).astype(np.int64)
    codes = looks @ 16 ** np.arange(4, -1, -1)
    _, first, kind = np.unique(codes, return_index=True, return_inverse=True)
    return [
        (QColor.fromRgbF(*colours[one]), float(sizes[one]), np.flatnonzero(kind == number))
        for number, one in enumerate(first)
    ]
