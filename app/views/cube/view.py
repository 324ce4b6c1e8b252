"""The cube on screen: turned, zoomed and moved by mouse or keys."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from ...common.progress import Progress
from ..widgets.basic import tip
from ..widgets.deferred import Deferred
from ..widgets.theme import BLUE, current_colours
from .camera import VIEWPOINTS, Viewpoint
from .painting import Picture
from .scene import Scene

HOW_TO_MOVE = "Drag or use the arrow keys to turn, scroll or + and − to zoom, Shift to move."

_ARROWS = {
    Qt.Key.Key_Left: QPointF(-20, 0),
    Qt.Key.Key_Right: QPointF(20, 0),
    Qt.Key.Key_Up: QPointF(0, -20),
    Qt.Key.Key_Down: QPointF(0, 20),
}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 1.2, Qt.Key.Key_Equal: 1.2, Qt.Key.Key_Minus: 1 / 1.2}
_PICK_PIXELS = 7
_STILL_MILLISECONDS, _MOVING_FINENESS = 150, 0.55  # a moving brain is drawn more coarsely


class CubeView(QWidget):
    moved = Signal(object)  # the new camera
    picked = Signal(int)  # a neuron
    found = Signal(object)  # the place of a finding's statement; None for a click beside them all

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.camera = self._home = Viewpoint()
        self.placeholder = placeholder
        self.describe: Callable[[int], str] = lambda neuron: f"Neuron {neuron + 1}"
        self.tell: Callable[[int], str] = lambda statement: ""
        self._pressed_at = self._dragged_to = QPointF()
        self._kept = QPixmap()
        self._kept_look: object = None
        self._deferred = Deferred(self, self._take, self.say)
        self.moving = QTimer(self, singleShot=True, interval=_STILL_MILLISECONDS)
        self.moving.timeout.connect(self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(220, 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Cube")
        self.setAccessibleDescription(HOW_TO_MOVE)

    @property
    def uses_opengl(self) -> bool:
        return opengl_body() is not None

    @property
    def picture(self) -> Picture | None:
        if self.scene is None:
            return None
        return Picture(self.scene, self.camera, current_colours(), self.width(), self.height())

    def compute(self, job: Callable[[Progress], Scene]) -> None:
        """Makes the scene on a worker, once it can be seen."""
        self._deferred.request(job)

    def say(self, text: str) -> None:
        """Shows why there is no cube."""
        self.placeholder = text
        self.show_scene(None)

    def show_scene(self, scene: Scene | None) -> None:
        self._deferred.cancel()
        self._take(scene)

    def _take(self, scene: Scene | None) -> None:
        self.scene, self._kept_look = scene, None
        if scene is not None:
            home = VIEWPOINTS["Top" if scene.from_above else "Angled"]
            unmoved, self._home = self.camera == self._home, home
            if unmoved and home != self.camera:
                self.camera = home
                self.moved.emit(home)
        self.update()

    def set_camera(self, camera: Viewpoint) -> None:
        if camera != self.camera:
            self.camera = camera
            self.moving.start()
            self.update()
            self.moved.emit(camera)

    def neuron_at(self, place: QPointF) -> int | None:
        """The input, or else the drawn neuron, nearest the viewer under the pointer."""
        if (picture := self.picture) is None:
            return None
        for neurons in (picture.scene.inputs, picture.scene.neurons):
            x, y, depth = picture.project(picture.scene.positions[neurons]).T
            away = np.hypot(x - place.x(), y - place.y())
            if away.min(initial=np.inf) <= _PICK_PIXELS:
                return int(neurons[(away + depth).argmin()])
        return None

    def finding_at(self, place: QPointF) -> int | None:
        """Discs lie over arcs, and arcs over glowing neurons."""
        if (picture := self.picture) is None:
            return None
        scene = picture.scene
        for spots in (
            [(scene.positions[disc.neuron], disc.statement) for disc in scene.discs],
            [(point, arc.statement) for arc in scene.arcs for point in arc.path],
            [(scene.positions[glow.neuron], glow.statement) for glow in scene.glows],
        ):
            x, y, _ = picture.project(np.array([point for point, _ in spots]).reshape(-1, 3)).T
            away = np.hypot(x - place.x(), y - place.y())
            if away.min(initial=np.inf) <= _PICK_PIXELS + 2:
                return spots[int(away.argmin())][1]
        return None

    def _drag(self, by: QPointF, pans: bool) -> None:
        half = min(self.width(), self.height()) / 2
        if pans:
            self.set_camera(self.camera.panned(by.x() / half, -by.y() / half))
        else:
            self.set_camera(self.camera.turned(by.x() / 2, by.y() / 2))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            neuron = self.neuron_at(QPointF(event.pos()))
            text = HOW_TO_MOVE if neuron is None else self.describe(neuron)
            if (finding := self.finding_at(QPointF(event.pos()))) is not None:
                text = "\n".join([self.tell(finding), *[text] * (neuron is not None)])
            QToolTip.showText(event.globalPos(), tip(text), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._dragged_to = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        pans = shifted or event.buttons() != Qt.MouseButton.LeftButton
        self._drag(event.position() - self._dragged_to, pans)
        self._dragged_to = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = (event.position() - self._pressed_at).manhattanLength() < 4
        if clicked and (scene := self.scene) and (scene.discs or scene.arcs):
            self.found.emit(self.finding_at(event.position()))
        elif clicked and (neuron := self.neuron_at(event.position())) is not None:
            self.picked.emit(neuron)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.set_camera(self.camera.zoomed(1.0015 ** event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self._drag(_ARROWS[key], bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key in _ZOOM_KEYS:
            self.set_camera(self.camera.zoomed(_ZOOM_KEYS[key]))
        elif key == Qt.Key.Key_Home:
            self.set_camera(self._home)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = current_colours()
        with QPainter(self) as painter:
            if (picture := self.picture) is None:
                painter.fillRect(self.rect(), QColor(colours.paper))
                painter.setPen(self.palette().placeholderText().color())
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), flags, self.placeholder)
            else:
                painter.drawPixmap(0, 0, self._pixmap_of(picture))
            if self.hasFocus():
                painter.setPen(QColor(BLUE))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def _pixmap_of(self, picture: Picture) -> QPixmap:
        """Kept, as a change of focus or a passing tooltip repaints the same picture."""
        ratio = self.devicePixelRatioF()
        look = (
            self.camera,
            picture.colours,
            self.size(),
            ratio,
            self.font(),
            self.moving.isActive(),
        )
        if look != self._kept_look:
            self._kept, self._kept_look = QPixmap(self.size() * ratio), look
            self._kept.setDevicePixelRatio(ratio)
            with QPainter(self._kept) as painter:
                painter.setFont(self.font())
                self._paint_picture(painter, picture)
        return self._kept

    def _paint_picture(self, painter: QPainter, picture: Picture) -> None:
        ratio, body = self.devicePixelRatioF(), opengl_body()
        if body is None:
            picture.paint_body(painter)
        else:
            painter.drawImage(self.rect(), body.image(picture, ratio))
        coarser = _MOVING_FINENESS if self.moving.isActive() else 1
        picture.paint_cover(painter, coarser * picture.screen_fineness(ratio))
        if body is None:
            painter.setPen(QColor(picture.colours.faint))
            corner = Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
            text = "2D projection:\nOpenGL is not available"
            painter.drawText(self.rect().adjusted(0, 6, -8, 0), corner, text)


@cache
def load_opengl() -> Callable[[], Any]:
    """Returns what makes the body. Loading is slow, so the first call should come from a worker."""
    try:
        from .opengl import make_body
    except ImportError:  # PyOpenGL found no OpenGL library
        return lambda: None
    return make_body


@cache
def opengl_body() -> Any:
    """One serves every view. There is none where OpenGL does not work."""
    return load_opengl()()
