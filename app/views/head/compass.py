"""The room from above: the head, what it sees and hears, and the simulated speaker."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...hardware.audio.hrtf import AZIMUTHS
from ..widgets.basic import tip
from ..widgets.theme import BLUE, GREEN, ORANGE, Colours, current_colours
from .state import HeadLink

_KEYS: dict[int, int] = {Qt.Key.Key_Left: -5, Qt.Key.Key_Right: 5}
_MARGIN, _BELOW = 54, 36
_HELP = (
    "The blue wedge is what the camera sees. The orange line points at the sound, and grows with "
    "confidence. Drag the simulated speaker, or use the arrow keys."
)


class Compass(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self._link, self._held = link, "speaker"
        self.setMinimumSize(260, 170)
        self.setAccessibleName("The room from above")
        self.setToolTip(tip(_HELP))
        link.sensed.connect(self._refresh)
        link.changed.connect(self._adapt)
        self._adapt()

    def sizeHint(self) -> QSize:
        return QSize(520, 320)

    def place_of(self, direction: float, share: float = 1) -> QPointF:
        """`share` is of the way from the head to the rim."""
        angle = math.radians(direction)
        return self._centre + QPointF(math.sin(angle), -math.cos(angle)) * (share * self._radius)

    @property
    def _radius(self) -> float:
        return min(self.width() / 2 - _MARGIN, self.height() - _MARGIN - _BELOW)

    @property
    def _centre(self) -> QPointF:
        return QPointF(self.width() / 2, (self.height() + self._radius + _MARGIN - _BELOW) / 2)

    @property
    def _speakers(self) -> dict[str, float]:
        scene = self._link.scene
        return {"speaker": scene.speaker.pan} | (
            {"partner": scene.partner.pan} if scene.partner else {}
        )

    def _refresh(self) -> None:
        self.update()

    def _adapt(self) -> None:
        movable, shapes = self._link.simulated, Qt.CursorShape
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if movable else Qt.FocusPolicy.NoFocus)
        self._held = self._held if self._held in self._speakers else "speaker"
        self.setCursor(shapes.OpenHandCursor if movable else shapes.ArrowCursor)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        places = self._speakers
        away = {
            who: (self.place_of(at) - event.position()).manhattanLength()
            for who, at in places.items()
        }
        self._held = min(away, key=away.__getitem__)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        offset = event.position() - self._centre
        self._move_speaker(math.degrees(math.atan2(offset.x(), -offset.y())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self._move_speaker(self._speakers[self._held] + _KEYS[event.key()])
        else:
            super().keyPressEvent(event)

    def _move_speaker(self, direction: float) -> None:
        if self._link.simulated:
            self._link.place_speaker(min(max(round(direction), -90), 90), self._held)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, link = current_colours(), self._link
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), colours.paper)
            self._draw_scale(painter)
            half = link.profile.settings.field_of_view / 2
            rim = [self.place_of(link.sensing.pan + half * step / 8) for step in range(-8, 9)]
            _fill(painter, [self._centre, *rim], BLUE, 45)
            self._draw_sound(painter)
            self._draw_head(painter, colours)
            if link.simulated:
                self._draw_speaker(painter, colours)

    def _draw_scale(self, painter: QPainter) -> None:
        painter.setPen(self.palette().placeholderText().color())
        painter.drawPolyline([self.place_of(direction) for direction in range(-90, 91, 3)])
        for direction in range(-90, 91, 30):
            painter.drawLine(self.place_of(direction, 0.96), self.place_of(direction))
            _write(painter, self.place_of(direction, 1 + 22 / self._radius), f"{direction}°")

    def _draw_sound(self, painter: QPainter) -> None:
        estimate, pan = self._link.status.estimate, self._link.sensing.pan
        if estimate.azimuth is None:
            return
        support = estimate.support.clip(0)[::2] / max(estimate.support.max(), 1e-12)
        reach = 0.15 + 0.75 * estimate.confidence
        lobe = zip(AZIMUTHS[::2].tolist(), (support * reach).tolist(), strict=True)
        _fill(painter, [self._centre, *(self.place_of(pan + a, s) for a, s in lobe)], ORANGE, 70)
        painter.setPen(QPen(QColor(ORANGE), 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(self._centre, self.place_of(pan + estimate.azimuth, reach))

    def _draw_head(self, painter: QPainter, colours: Colours) -> None:
        pan, size = self._link.facing.pan, 0.11
        nose = [self.place_of(pan + a, s * size) for a, s in ((-30, 0.9), (0, 1.6), (30, 0.9))]
        _fill(painter, nose, colours.ink, 255)
        for side in (-90, 90):
            painter.drawEllipse(self.place_of(pan + side, size), 5, 5)
        painter.setBrush(QColor(BLUE))
        painter.drawEllipse(self._centre, size * self._radius, size * self._radius)

    def _draw_speaker(self, painter: QPainter, colours: Colours) -> None:
        """Of two, the one who is silent is hollow."""
        for who, direction in self._speakers.items():
            talking = direction == self._link.talker.pan
            painter.setPen(
                QPen(QColor(ORANGE if self.hasFocus() and who == self._held else GREEN), 2)
            )
            painter.setBrush(QColor(GREEN if talking else colours.paper))
            painter.drawEllipse(self.place_of(direction, 0.95), 11, 11)
        painter.setPen(QColor(colours.ink))
        painter.drawText(self.rect().adjusted(8, 6, 0, 0), "Simulated room: drag a green speaker")


def _fill(painter: QPainter, corners: list[QPointF], colour: str, opacity: int) -> None:
    tint = QColor(colour)
    tint.setAlpha(opacity)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint)
    painter.drawPolygon(corners)


def _write(painter: QPainter, centre: QPointF, text: str) -> None:
    box = QRectF(centre.x() - 60, centre.y() - 15, 120, 30)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
