"""Where the head points, and where it pointed a moment ago."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ..profile import HeadSettings


class Pose(NamedTuple):
    """Degrees to the right and upwards from straight ahead."""

    pan: float = 0.0
    tilt: float = 0.0

    def distance(self, other: "Pose") -> float:
        return math.dist(self, other)

    def within(self, limits: HeadSettings) -> "Pose":
        return Pose(
            min(max(self.pan, -limits.left), limits.right),
            min(max(self.tilt, -limits.down), limits.up),
        )


AHEAD = Pose()


class Trail:
    """The last few seconds of poses."""

    def __init__(self) -> None:
        self._marks: deque[tuple[float, float, float]] = deque(maxlen=256)

    def add(self, time: float, pose: Pose) -> None:
        self._marks.append((time, *pose))

    def at(self, time: float) -> Pose:
        times, *angles = np.array(self._marks).T
        return Pose(*(float(np.interp(time, times, angle)) for angle in angles))
