"""Motors that move nothing: those of the simulated head, and of a picture that pans."""

from collections.abc import Callable

import numpy as np

from ..geometry.pose import AHEAD, Pose
from ..profile import HeadSettings


class Glide:
    """Where a goal and a speed have led by now."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._time = clock, clock()
        self._pose = self._goal = self._speed = AHEAD

    def move(self, goal: Pose, speed: Pose) -> None:
        self.pose()
        self._goal, self._speed = goal, speed

    def halt(self) -> None:
        self._goal = self.pose()

    def pose(self) -> Pose:
        now = self._clock()
        reach, self._time = np.multiply(self._speed, now - self._time), now
        self._pose = Pose(*np.clip(self._goal, self._pose - reach, self._pose + reach).tolist())
        return self._pose


class PanningPicture(Glide):
    """In place of motors, for a camera and microphones that stay where they are."""

    def configure(self, settings: HeadSettings) -> None:
        """Nothing is wired."""

    def close(self) -> None:
        self.halt()
