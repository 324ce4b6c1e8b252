"""One head: its devices, and one pass from ears and eye to motors."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ...common.errors import InputError
from ..audio.ild_itd import Map
from ..audio.spectra import Array, are_copies, decibels, ear_products
from ..devices.base import Camera, CameraFrame, Microphones, Motors
from ..devices.loudspeaker import Loudspeaker
from ..devices.panning import PanningPicture
from ..geometry.optics import View
from ..geometry.pose import AHEAD, Pose, Trail
from ..localisation.localiser import Estimate, Localiser
from ..localisation.segmentation import SoundCatcher
from ..localisation.stream import Hearing
from ..profile import Profile
from ..vision.face_detection import Face, ViolaJones
from ..vision.face_tracker import FaceTracker
from .controller import Controller, Mode, Voice

Part = Literal["microphones", "camera", "motors"]
PARTS: tuple[Part, ...] = ("motors", "camera", "microphones")  # in the order that they are closed
STEP_SECONDS = 1 / 30

_RINGING_SECONDS = 0.15  # of motor noise after a move: servos lag, and sound arrives late
_FACE_NEAR_VOICE = 25  # degrees
_COPIED_SECONDS = 1  # the memory by which the channels are compared
_GLANCE_SECONDS = 0.2  # between searches of the whole picture, while no face is wanted
_JOG_SPEED = 60


@dataclass(frozen=True)
class CalibrationResult:
    """The outcome of a calibration task."""

    description: str
    profile: Profile | None = None  # as corrected; None if the task failed


@dataclass(frozen=True)
class Lost:
    part: Part
    description: str


@dataclass(frozen=True)
class Sound:
    levels: Array


_STOPPED = CalibrationResult("Stopped before it was finished. Nothing was changed.")

News = CalibrationResult | Lost | Sound
Task = Generator[float, None, CalibrationResult]  # yields the share done, once a step


@dataclass
class Status:
    """What the head last sensed."""

    time: float = 0
    parts: tuple[Part, ...] = ()  # those that are connected
    mode: Mode = Mode.STOPPED
    pose: Pose = AHEAD
    deaf: bool = False  # to its own motors
    levels: tuple[float, ...] = (-180, -180)  # dB below full scale
    mono: bool = False  # the two channels are the same, or nearly
    estimate: Estimate = field(default_factory=Estimate)
    maps: dict[Map, Array] = field(default_factory=dict)
    pixels: Array | None = None
    face: Face | None = None
    face_bearing: Pose | None = None
    progress: float | None = None  # of a calibration task


class Head:
    """Used from one thread. Any of the devices may be absent."""

    def __init__(self, profile: Profile) -> None:
        self.status = Status()
        self.news: list[News] = []
        self.tracker = FaceTracker(ViolaJones())
        self.mapping = self.catching = False
        self.microphones: Microphones | None = None
        self.camera: Camera | None = None
        self.motors: Motors | None = None
        self.loudspeaker: Loudspeaker | None = None  # plays what the microphones hear
        self.sound: Array = np.empty((0, 2))  # this step's, as (left, right)
        self.picture: CameraFrame | None = None  # this step's, the right way round
        self._controller = Controller(profile.settings)
        self._trail = Trail()
        self._task: Task | None = None
        self._moved = self._looked = -np.inf
        self._products, self._compared = np.zeros((2, 2)), 0.0
        self._steering = False
        self._held_bearing: Pose | None = None
        self.use(profile)

    @property
    def busy(self) -> bool:
        """Whether a step has anything to do."""
        return bool(self.status.parts or self._task)

    @property
    def _senses_move(self) -> bool:
        return not isinstance(self.motors, PanningPicture)

    @property
    def _hears_directions(self) -> bool:
        return bool(self.microphones and self.profile.knows_directions and not self.status.mono)

    def play_through(self, loudspeaker: Loudspeaker | None) -> None:
        if self.loudspeaker is not None:
            self.loudspeaker.close()
        self.loudspeaker = loudspeaker

    def use(self, profile: Profile) -> None:
        self.profile, self._controller.settings = profile, profile.settings
        self._localiser = Localiser(profile.lookup, profile.settings.method)
        if self.microphones is not None:
            self._hearing = Hearing(self._localiser, self.microphones.rate)
            self._catcher = SoundCatcher(self.microphones.rate)
        self._drive(lambda motors: motors.configure(profile.settings))

    def attach(self, part: Part, device: Any) -> None:
        """Replaces a device, or removes it with None. Either way the motors stop."""
        old = getattr(self, part)
        setattr(self, part, device)
        self.stop()
        if old is not None:
            old.close()
        parts = tuple(each for each in PARTS if getattr(self, each) is not None)
        self.status = Status(self.status.time, parts, pose=self.status.pose)
        self._products, self._compared = np.zeros((2, 2)), 0.0
        self.tracker.let_go()
        self.use(self.profile)

    def close(self) -> None:
        for part in PARTS:
            self.attach(part, None)
        self.play_through(None)
        self.status.pose = AHEAD

    def follow(self) -> None:
        self.stop()
        self._controller.enter(Mode.LISTENING, self.status.time)

    def stop(self) -> None:
        self._controller.enter(Mode.STOPPED, self.status.time)
        self._steering, self.status.mode = False, Mode.STOPPED
        if self._task is not None:
            self._task, self.status.progress = None, None
            self.news.append(_STOPPED)
        self._halt()

    def jog(self, by: Pose) -> None:
        self.stop()
        self.turn_to(Pose(*np.add(self.status.pose, by).tolist()))

    def turn_to(self, goal: Pose, speed: float = _JOG_SPEED) -> None:
        speed = min(speed, self.profile.settings.speed)
        self._move(goal.within(self.profile.settings), Pose(speed, speed))

    def begin(self, task: Task) -> None:
        self.stop()
        self._task = task

    def step(self, now: float) -> None:
        status = self.status
        status.time = now
        self._drive(self._feel)
        self._trail.add(now, status.pose if self._senses_move else AHEAD)
        self.status.deaf = self._senses_move and now - self._moved < _RINGING_SECONDS
        if self.microphones is not None:
            with self._watching("microphones"):
                self._hear(self.microphones.listen(), self.microphones.rate, now)
        if self.camera is not None:
            with self._watching("camera"):
                self._see(self.camera.look(), now)
        self._steer(now)
        self._advance_task()
        self.status.mode = self._controller.mode

    def _feel(self, motors: Motors) -> None:
        if (pose := motors.pose()) != self.status.pose:
            self.status.pose, self._moved = pose, self.status.time

    def _hear(self, sound: Array, rate: float, now: float) -> None:
        status = self.status
        self.sound = sound = sound[:, ::-1] if self.profile.settings.swapped else sound
        if not len(sound):
            return
        status.levels = tuple(float(decibels(abs(ear).max() ** 2)) for ear in sound.T)
        if self.loudspeaker is not None:
            self.loudspeaker.play(sound)
        self._compare_channels(sound, len(sound) / rate)
        if status.deaf or not self.catching:
            self._catcher.forget()
        elif (levels := self._catcher.hear(sound)) is not None:
            self.news.append(Sound(levels))
        if status.deaf or not self._hears_directions:
            self._hearing.forget()
            status.estimate = Estimate()
        elif (estimate := self._hearing.hear(sound)) is not None:
            status.estimate = estimate
            if estimate.azimuth is not None and self.mapping:
                status.maps = self._hearing.maps()
            if estimate.azimuth is not None and not estimate.steady:
                bearing = self._trail.at(now).pan + estimate.azimuth
                self._controller.hear(Voice(now, bearing, estimate.confidence), status.pose)

    def _compare_channels(self, sound: Array, seconds: float) -> None:
        """Loud moments count most, so the verdict outlasts a pause in which only noise differs."""
        self._products = self._products * np.exp(-seconds / _COPIED_SECONDS) + ear_products(sound)
        self._compared += seconds
        self.status.mono = self._compared > _COPIED_SECONDS / 10 and are_copies(self._products)

    def _see(self, picture: CameraFrame | None, now: float) -> None:
        status, settings, controller = self.status, self.profile.settings, self._controller
        self.picture = picture
        if picture is None:
            return
        down, across = -1 if settings.inverted else 1, -1 if settings.mirrored else 1
        status.pixels = pixels = np.ascontiguousarray(picture.pixels[::down, ::across])
        self.picture = CameraFrame(pixels, picture.arrived)
        status.face = status.face_bearing = None
        taken = picture.arrived - settings.camera_delay / 1000
        searching = controller.mode == Mode.SEARCHING
        blurred = controller.mode == Mode.TURNING or (searching and taken < controller.since)
        if blurred or self._task is not None:
            self.tracker.let_go()
            return
        if self.tracker.held is None and not searching and now - self._looked < _GLANCE_SECONDS:
            return
        self._looked = now
        # The pose when the picture was taken: using the present one would make the head overshoot.
        view = View(self._trail.at(taken), pixels.shape, settings)
        sides = (controller.goal.pan - _FACE_NEAR_VOICE, controller.goal.pan + _FACE_NEAR_VOICE)
        left, right = (view.point(Pose(pan))[0] for pan in sides)
        expected = None if self._held_bearing is None else view.point(self._held_bearing)
        before = self.tracker.held
        face = self.tracker.follow(pixels, now, expected, (left, right) if searching else None)
        if self.tracker.held is None:
            controller.lose_face(now)
        elif self.tracker.held is not before:
            self._held_bearing = view.bearing(self.tracker.held.centre)
        if face is not None:
            status.face, status.face_bearing = face, view.bearing(face.centre)
            if not self._hears_directions and controller.mode == Mode.LISTENING:
                controller.enter(Mode.SEARCHING, now)  # no voice will come, so any face will do
            controller.see(now, status.face_bearing)

    def _steer(self, now: float) -> None:
        command = self._controller.steer(now, self.status.pose, self._moved)
        if command is not None:
            self._move(*command)
        elif self._steering:
            self._halt()
        self._steering = command is not None

    def _advance_task(self) -> None:
        if self._task is None:
            return
        try:
            progress = next(self._task)
            self.status.progress = progress if self._task else None  # lost motors end it
            return
        except StopIteration as end:
            self.news.append(end.value)
        except InputError as error:
            self.news.append(CalibrationResult(str(error)))
        self._task, self.status.progress = None, None
        self._halt()

    def _move(self, goal: Pose, speed: Pose) -> None:
        self._drive(lambda motors: motors.move(goal, speed))

    def _halt(self) -> None:
        self._drive(lambda motors: motors.halt())

    def _drive(self, order: Callable[[Motors], None]) -> None:
        if self.motors is not None:
            with self._watching("motors"):
                order(self.motors)

    @contextmanager
    def _watching(self, part: Part) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.news.append(Lost(part, str(error)))
            self.attach(part, None)
