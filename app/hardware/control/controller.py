"""Decides where to look: listen, turn to the voice, find the face, follow it."""

from collections import deque
from enum import Enum
from statistics import median
from typing import NamedTuple

from ..geometry.pose import AHEAD, Pose
from ..profile import HeadSettings

_AGREEING_DEGREES = 10
_OTHER_VOICE_DEGREES = 15  # from the face being followed
_NEW_VOICE_DEGREES = 4  # smaller changes are the localiser's own scatter
# An estimate covers half a second, so even one clap is reported for that long.
_PERSISTING_SECONDS, _PERSISTING_VOTES = 1.0, 7
_CONVINCING = 1.3  # summed confidence: two sure estimates, or more weak ones
_MEMORY_SECONDS = 2.5
_SEARCH_SECONDS = 1.5
_STALLED_SECONDS = 0.3


class Mode(Enum):
    STOPPED = "Stopped"
    LISTENING = "Listening for a voice"
    TURNING = "Turning to the voice"
    SEARCHING = "Looking for a face"
    TRACKING = "Following the face"


class Voice(NamedTuple):
    time: float
    bearing: float
    confidence: float


class Controller:
    """Directions are the room's, so that they stay true while the head moves."""

    def __init__(self, settings: HeadSettings) -> None:
        self.settings = settings
        self.mode = Mode.STOPPED
        self.goal = AHEAD
        self.since = 0.0  # when this mode began
        self._voices: deque[Voice] = deque()
        self._correcting = False

    def enter(self, mode: Mode, now: float) -> None:
        self.mode, self.since, self._correcting = mode, now, False
        if mode in (Mode.STOPPED, Mode.TURNING):
            self._voices.clear()

    def hear(self, heard: Voice, pose: Pose) -> None:
        now = heard.time
        if self.mode in (Mode.STOPPED, Mode.TURNING):
            return
        self._voices.append(heard)
        while now - self._voices[0].time > _MEMORY_SECONDS:
            self._voices.popleft()
        agreeing = [v for v in self._voices if abs(v.bearing - heard.bearing) < _AGREEING_DEGREES]
        voice = median(vote.bearing for vote in agreeing[-3:])
        if self.mode == Mode.TRACKING:
            if (
                abs(voice - self.goal.pan) > _OTHER_VOICE_DEGREES
                and now - agreeing[0].time >= _PERSISTING_SECONDS
                and len(agreeing) >= max(_PERSISTING_VOTES, 2 / 3 * len(self._voices))
            ):
                self.enter(Mode.LISTENING, now)
        elif sum(v.confidence for v in agreeing) > _CONVINCING and agreeing[-2] == self._voices[-2]:
            goal = Pose(voice, pose.tilt)
            if goal.within(self.settings).distance(pose) > _NEW_VOICE_DEGREES:
                self.goal = goal
                self.enter(Mode.TURNING, now)
            elif self.mode == Mode.LISTENING:
                self.goal = goal
                self.enter(Mode.SEARCHING, now)

    def see(self, now: float, face: Pose) -> None:
        if self.mode == Mode.SEARCHING:
            self.enter(Mode.TRACKING, now)
        if self.mode == Mode.TRACKING:
            self.goal = face

    def lose_face(self, now: float) -> None:
        if self.mode == Mode.TRACKING:
            self.enter(Mode.LISTENING, now)

    def steer(self, now: float, pose: Pose, moved: float) -> tuple[Pose, Pose] | None:
        """A goal and speeds for the motors, or None to keep still. They last `moved` then."""
        goal, settings = self.goal.within(self.settings), self.settings
        error = goal.distance(pose)
        if self.mode == Mode.TURNING:
            # Coarse steppers may never come closer than a degree.
            if error > 1 and now - max(moved, self.since) < _STALLED_SECONDS:
                return goal, Pose(settings.speed, settings.speed)
            self.enter(Mode.SEARCHING, now)
        elif self.mode == Mode.SEARCHING and now - self.since > _SEARCH_SECONDS:
            self.enter(Mode.LISTENING, now)
        elif self.mode == Mode.TRACKING:
            # Stopping well inside the dead band keeps the head from twitching at its edge.
            self._correcting = error > settings.dead_band / (2 if self._correcting else 1)
            if self._correcting:
                speeds = (settings.gain * abs(a - b) for a, b in zip(goal, pose, strict=True))
                return goal, Pose(*(min(speed, settings.speed) for speed in speeds))
        return None
