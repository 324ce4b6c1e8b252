"""Runs a head in the simulated room on a clock of its own, as fast as the computer can."""

import numpy as np

from ..audio.hrtf import Responses
from ..audio.spectra import Array
from ..control.head import PARTS, STEP_SECONDS, Head
from ..geometry.pose import Pose
from ..profile import Profile
from .room import RoomScene, SimulatedRoom, built_in_room


class SimulatedRun:
    def __init__(
        self,
        scene: RoomScene,
        responses: Responses | None = None,
        profile: Profile | None = None,
        seed: int = 0,
    ) -> None:
        self.now = 0.0
        self.room = SimulatedRoom(responses or built_in_room(), lambda: self.now, scene, seed)
        self.head = Head(profile or Profile())
        for part in PARTS:
            self.head.attach(part, self.room)

    def run(self, seconds: float) -> Array:
        """The head's true pan and tilt after each step."""
        poses = []
        for _ in range(round(seconds / STEP_SECONDS)):
            self.now += STEP_SECONDS
            self.head.step(self.now)
            poses.append(self.room.facing)
        return np.array(poses)


def final_error(azimuth: float = 50, seconds: float = 2) -> float:
    """Degrees between the head and a simulated speaker. Only the camera can find their height."""
    speaker = Pose(azimuth, 8)
    trial = SimulatedRun(RoomScene(speaker))
    trial.head.follow()
    return speaker.distance(Pose(*trial.run(seconds)[-1]))
