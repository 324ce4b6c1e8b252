"""The tab's state, and its line to the head, which runs on another thread."""

import threading
import time
from dataclasses import replace
from typing import Any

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
from ...hardware.geometry.pose import Pose
from ...hardware.profile import Profile
from ...hardware.simulation.room import RoomScene, SimulatedRoom
from ..widgets.worker import Worker


class HeadLink(QObject):
    changed = Signal()  # the profile, the scene, the source or what is connected
    sensed = Signal(object)  # a new Status
    found = Signal(object)  # a calibration task's CalibrationResult
    caught = Signal(object)  # a sound's band levels
    failed = Signal(str)  # empty when earlier trouble no longer applies

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.simulated = True
        self.scene = RoomScene()
        self.status = Status()
        self._room: SimulatedRoom | None = None
        # By `simulated`: playing in the room must not spoil a real head's calibration.
        self._profiles = {True: Profile(), False: Profile()}
        self._loop = HeadLoop()
        self._switched: threading.Event | None = None
        self.order = self._loop.order
        self._timer = QTimer(self, interval=round(1000 * STEP_SECONDS))
        self._timer.timeout.connect(self._poll)

    @property
    def profile(self) -> Profile:
        return self._profiles[self.simulated]

    @property
    def facing(self) -> Pose:
        """The simulated room knows the truth; a real head only reports what it was told."""
        return self._room.facing if self.simulated and self._room else self.status.pose

    def use(self, profile: Profile) -> None:
        self._profiles[self.simulated] = profile
        self.order(lambda head: head.use(profile))
        self.changed.emit()

    def edit(self, name: str, value: Any) -> None:
        self.use(replace(self.profile, settings=self.profile.settings.changed({name: value})))

    def place_speaker(self, direction: float) -> None:
        self.change_scene(speaker=Pose(direction, self.scene.speaker.tilt))

    def change_scene(self, **changes: Any) -> None:
        self.scene = replace(self.scene, **changes)
        if self._room is not None:
            self._room.scene = self.scene
        self.changed.emit()

    def simulate(self, simulated: bool) -> None:
        self.simulated = simulated
        self.failed.emit("")
        self.order(Head.close)
        # Until the head has done that, what it reports is of the other source.
        self.status, self._switched = Status(), (switched := threading.Event())
        self.order(lambda _: switched.set())
        self.use(self.profile)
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

        if self.simulated and self._timer.isActive() and (room := self._room) is not None:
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
