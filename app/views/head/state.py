"""The tab's state, and its line to the head, which runs on another thread."""

import threading
import time
from dataclasses import replace
from typing import Any, Literal

from PySide6.QtCore import QObject, QTimer, Signal

from ...common.errors import explain
from ...hardware.audio.hrtf import Responses
from ...hardware.control.head import (
    PARTS,
    STEP_SECONDS,
    CalibrationResult,
    Head,
    Lost,
    Sound,
    Status,
)
from ...hardware.control.loop import HeadLoop
from ...hardware.devices.panning import PanningPicture
from ...hardware.geometry.pose import AHEAD, Pose
from ...hardware.profile import HeadSettings, Profile
from ...hardware.simulation.room import RoomScene, SimulatedRoom
from ..widgets.worker import Worker

Kind = Literal["room", "computer", "own"]
KINDS: dict[Kind, str] = {
    "room": "Simulated room",
    "computer": "This computer",
    "own": "My own head",
}
FIRST_PROFILES: dict[Kind, Profile] = {
    "room": Profile(),
    "computer": Profile(HeadSettings(mounting="bare")),
    "own": Profile(),
}


class HeadLink(QObject):
    changed = Signal()  # the profile, the scene, the source or what is connected
    sensed = Signal(object)  # a new Status
    found = Signal(object)  # a calibration task's CalibrationResult
    caught = Signal(object)  # a sound's band levels
    failed = Signal(str)  # empty when earlier trouble no longer applies

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.kind: Kind = "room"
        self.scene = RoomScene()
        self.status = Status()
        self._room: SimulatedRoom | None = None
        self.profiles = dict(FIRST_PROFILES)  # playing in the room must spoil no calibration
        self._loop = HeadLoop()
        self._switched: threading.Event | None = None
        self.order = self._loop.order
        self._timer = QTimer(self, interval=round(1000 * STEP_SECONDS))
        self._timer.timeout.connect(self._poll)

    @property
    def simulated(self) -> bool:
        return self.kind == "room"

    @property
    def in_room(self) -> bool:
        """Whether the simulated room is running."""
        return self.simulated and self._timer.isActive() and self._room is not None

    @property
    def profile(self) -> Profile:
        return self.profiles[self.kind]

    @property
    def sensing(self) -> Pose:
        """Where the microphones and the camera point."""
        return AHEAD if self.kind == "computer" else self.facing

    @property
    def talker(self) -> Pose:
        return self.scene.speaker if self._room is None else self._room.talker

    @property
    def facing(self) -> Pose:
        """The simulated room knows the truth; a real head only reports what it was told."""
        return self._room.facing if self.simulated and self._room else self.status.pose

    def use(self, profile: Profile) -> None:
        self.profiles[self.kind] = profile
        self.order(lambda head: head.use(profile))
        self.changed.emit()

    def edit(self, name: str, value: Any) -> None:
        self.use(replace(self.profile, settings=self.profile.settings.changed({name: value})))

    def place_speaker(self, direction: float, who: str = "speaker") -> None:
        """`who` may also be the partner."""
        self.change_scene(**{who: Pose(direction, getattr(self.scene, who).tilt)})

    def change_scene(self, **changes: Any) -> None:
        self.scene = replace(self.scene, **changes)
        if self._room is not None:
            self._room.scene = self.scene
        self.changed.emit()

    def switch_to(self, kind: Kind) -> None:
        self.kind = kind
        self.failed.emit("")
        self.order(Head.close)
        # Until the head has done that, what it reports is of the other source.
        self.status, self._switched = Status(), (switched := threading.Event())
        self.order(lambda _: switched.set())
        self.use(self.profile)
        if kind == "computer":
            self.order(lambda head: head.attach("motors", PanningPicture(time.monotonic)))
        self._enter_room()

    def furnish(self, responses: Responses) -> None:
        self._room = SimulatedRoom(responses, time.monotonic, self.scene)
        self._enter_room()

    def stop(self) -> None:
        self.order(Head.stop)

    def wake(self) -> None:
        self._timer.start()
        self._enter_room()

    def rest(self) -> None:
        """While the tab, and with it the Stop button, is out of sight."""
        self._timer.stop()
        self.order(Head.close if self.simulated else Head.stop)
        self.changed.emit()

    def worker(self) -> Worker:
        worker = Worker(self)
        worker.failed.connect(self.failed)
        return worker

    def shut_down(self) -> None:
        self._timer.stop()
        self.stop()
        for worker in self.findChildren(Worker):
            worker.shut_down()
        self._loop.close()

    def _enter_room(self) -> None:
        def enter(head: Head) -> None:
            for part in PARTS:
                head.attach(part, room)

        room = self._room
        if self.in_room:
            self.order(enter)

    def _poll(self) -> None:
        if self._switched is not None and not self._switched.is_set():
            return
        before, self.status = self.status, self._loop.status
        if self.status.parts != before.parts:
            self.changed.emit()
        if self.status is not before:
            self.sensed.emit(self.status)
        while not self._loop.news.empty():
            match self._loop.news.get():
                case Lost(description=description):
                    self.failed.emit(f"The head has stopped. {description}")
                case Sound(levels=levels):
                    self.caught.emit(levels)
                case CalibrationResult() as result:
                    self.found.emit(result)
                case Exception() as error:
                    self.failed.emit(explain(error))
