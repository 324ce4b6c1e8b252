"""The Head tab: it holds the parts together, and says what the head is doing."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from ...hardware.control.controller import Mode
from ...hardware.control.head import Head, Status
from ...hardware.geometry.pose import AHEAD, Pose
from ..state.session import Session
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    boxed,
    button,
    caption,
    column,
    label,
    row,
    scrolling,
)
from .camera_view import CameraView
from .compass import Compass
from .devices_panel import DevicesPanel
from .live_charts import ErrorChart, MapsChart
from .meters import Meters
from .profile_panel import ProfilePanel
from .room_panel import RoomPanel
from .settings_panel import SettingsPanel
from .sound_recorder import TeachingPanel
from .state import KINDS, HeadLink
from .wizard import CalibrationWizard

_JOGS = {"Left": Pose(-5, 0), "Right": Pose(5, 0), "Up": Pose(0, 5), "Down": Pose(0, -5)}
_SIDE_WIDTH = 330
_RED_BUTTON = "QPushButton { background: #c0391b } QPushButton:hover { background: #9e2f16 }"


class HeadTab(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.link = link = HeadLink(self)
        self.banner = Banner()
        self.source = Choice(
            KINDS,
            "The simulated room needs no hardware, and uses no microphone or camera. This "
            "computer uses its own, and pans the picture in place of motors.",
        ).on_change(self._switch_source)
        self.room, self.devices = RoomPanel(link), DevicesPanel(link)
        self.profile, self.settings = ProfilePanel(link), SettingsPanel(link)
        self._jogs = self._jog_buttons()
        help = "Turn to the voice, then follow the face."
        self._start = button("Start", self._follow, help, main=True)
        self._stop = button("Stop", link.stop, "Halt the motors at once (Esc).", main=True)
        self._stop.setStyleSheet(self._stop.styleSheet() + _RED_BUTTON)
        self.doing, self.pose, self.heard = label(size=1.15, bold=True), label(), label()
        self.compass, self.camera, self.meters = Compass(link), CameraView(link), Meters(link)
        self.errors, self.maps = ErrorChart(link), MapsChart(link)
        self.teaching = TeachingPanel(link, session)
        self.side, self.below = QTabWidget(), QTabWidget()
        self.wizard: CalibrationWizard | None = None
        self._lay_out()
        self.profile.calibration_wanted.connect(self._calibrate)
        self.devices.camera.opened.connect(self.settings.detector.offer_yunet)
        link.failed.connect(self.banner.say)
        link.changed.connect(self._show)
        link.sensed.connect(self._show_status)
        self._show()

    def may_quit(self) -> bool:
        return self.teaching.may_discard() and self.profile.may_discard()

    def shut_down(self) -> None:
        self.link.shut_down()

    def showEvent(self, event: QShowEvent) -> None:
        self.link.wake()

    def hideEvent(self, event: QHideEvent) -> None:
        self.link.rest()

    def event(self, event: QEvent) -> bool:
        # Seen before any shortcut, so the window may have an Esc of its own.
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.link.stop()
        elif event.type() == QEvent.Type.WindowBlocked:
            self.link.stop()  # a dialog has put the Stop button out of reach
        return super().event(event)

    def _lay_out(self) -> None:
        source = row(caption("Use", self.source), self.source)
        source.setStretch(1, 1)
        panels = self.room, self.devices, self._jogs, self.profile
        set_up = column(source, *panels, STRETCH, margin=8)
        set_up.setSpacing(14)
        self.side.addTab(scrolling(boxed(set_up)), "Set-up")
        self.side.addTab(scrolling(self.settings), "Settings")
        self.side.setFixedWidth(_SIDE_WIDTH)
        self.below.addTab(self.errors, "Error over time")
        self.below.addTab(self.maps, "Hearing maps")
        self.below.addTab(self.teaching, "Teach sounds")
        self.below.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.below.setMinimumHeight(200)
        top = row(self._start, self._stop, self.doing)
        top.setStretch(2, 1)
        middle = row(
            column(self.compass, self.heard, grow=self.compass),
            column(self.camera, self.pose, grow=self.camera),
        )
        main = column(top, middle, self.meters, self.below)
        for layout, place, share in ((middle, 0, 6), (middle, 1, 5), (main, 1, 5), (main, 3, 3)):
            layout.setStretch(place, share)
        self._both = both = row(self.side, main)
        self.setLayout(column(self.banner, both, margin=6, grow=both))

    def _jog_buttons(self) -> QWidget:
        buttons = []
        for name, by in _JOGS.items():
            jog = partial(self.link.order, partial(Head.jog, by=by))
            buttons.append(button(name, jog, f"Move the head 5° {name.lower()}. Hold to go on."))
            buttons[-1].setAutoRepeat(True)
        centre = button("Ahead", lambda: self.link.order(_look_ahead), "Point straight ahead.")
        for each in (*buttons, centre):
            each.setMinimumWidth(40)
        return boxed(column(label("Move by hand", bold=True), row(*buttons, centre)))

    def _calibrate(self) -> None:
        """In place of the side panel, where it covers nothing that is to be watched."""
        self.wizard = CalibrationWizard(self.link, self)
        self.wizard.finished.connect(self._end_calibration)
        self.side.hide()
        self._both.insertWidget(0, self.wizard)
        self.wizard.show()
        self._show()

    def _end_calibration(self, finished: int) -> None:
        assert self.wizard is not None
        self.wizard.deleteLater()
        self.wizard = None
        self.side.show()
        self._show()
        if finished:
            self.profile.save()

    def _follow(self) -> None:
        self.link.order(Head.follow)
        self._stop.setFocus()  # so that the space bar and Esc reach it

    def _switch_source(self) -> None:
        self.link.switch_to(self.source.value())
        if not self.link.simulated:
            self.profile.reopen()

    def _show(self) -> None:
        parts = self.link.status.parts
        self.room.setVisible(self.link.simulated)
        self.devices.setVisible(not self.link.simulated)
        self._jogs.setEnabled("motors" in parts)
        self._start.setEnabled("motors" in parts and len(parts) > 1 and self.wizard is None)
        self._show_status(self.link.status)

    def _show_status(self, status: Status) -> None:
        if status.mode != Mode.STOPPED:
            self.doing.setText(status.mode.value)
        elif self.wizard is not None:
            self.doing.setText("Calibrating")
        elif self._start.isEnabled():
            self.doing.setText("Stopped. Click Start, and the head turns to whoever speaks.")
        elif self.link.kind == "computer":
            self.doing.setText("To follow someone, connect the microphones, the camera or both.")
        elif not self.link.simulated:
            self.doing.setText(
                "To follow someone, connect the motors, and microphones or a camera."
            )
        self.heard.setText(_heard(status, self.link.profile.knows_directions))
        self.pose.setText(_pose(status, "Picture" if self.link.kind == "computer" else "Head"))


def _pose(status: Status, what: str) -> str:
    if "motors" not in status.parts:
        return "No motors are connected"
    pan, tilt = _sided(status.pose.pan, "left", "right"), _sided(status.pose.tilt, "down", "up")
    return f"{what}: turned {pan}, tilted {tilt}"


def _heard(status: Status, calibrated: bool) -> str:
    estimate = status.estimate
    if "microphones" not in status.parts:
        return "No microphones are connected"
    if status.mono:
        return "The input is mono, so it tells no direction. It can still teach sounds."
    if not calibrated:
        return "Directions are not known yet. Click Calibrate…, which takes half a minute."
    if status.deaf:
        return "Not listening while the motors run"
    if estimate.azimuth is None:
        return "No clear sound"
    side = _sided(estimate.azimuth, "to the left", "to the right")
    kind = "Steady noise (not followed)" if estimate.steady else "Sound"
    side = "straight ahead" if round(estimate.azimuth) == 0 else side
    return f"{kind}: {side}, confidence {estimate.confidence:.0%}"


def _sided(degrees: float, negative: str, positive: str) -> str:
    whole = round(degrees)
    return f"{abs(whole)}° {negative if whole < 0 else positive}" if whole else "0°"


def _look_ahead(head: Head) -> None:
    head.stop()
    head.turn_to(AHEAD)
