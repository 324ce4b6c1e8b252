"""What the head needs of its devices, real or simulated. A lost device raises InputError."""

from dataclasses import dataclass
from typing import Protocol

from ..audio.spectra import Array
from ..geometry.pose import Pose
from ..profile import HeadSettings


@dataclass(frozen=True)
class CameraFrame:
    pixels: Array  # rows x columns x (blue, green, red)
    arrived: float  # seconds, on the head's clock


class Microphones(Protocol):
    rate: float

    def listen(self) -> Array:
        """The samples x 2 channels that came since the last call. Never waits."""

    def close(self) -> None: ...


class Camera(Protocol):
    def look(self) -> CameraFrame | None:
        """The newest picture, once. Never waits."""

    def close(self) -> None: ...


class Motors(Protocol):
    def configure(self, settings: HeadSettings) -> None: ...

    def move(self, goal: Pose, speed: Pose) -> None:
        """Starts towards `goal`, with each axis at its speed in degrees a second."""

    def halt(self) -> None: ...

    def pose(self) -> Pose:
        """Asking also tells the motors that the host is alive."""

    def close(self) -> None: ...
