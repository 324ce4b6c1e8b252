"""Between places in the picture and directions in the room, for a pinhole camera."""

import math

from ..profile import HeadSettings
from .pose import Pose

Point = tuple[float, float]


def focal_length(field_of_view: float, width: int) -> float:
    """In pixels."""
    return width / 2 / math.tan(math.radians(field_of_view) / 2)


def degrees_per_pixel(field_of_view: float, width: int) -> float:
    """At the picture's centre."""
    return math.degrees(1 / focal_length(field_of_view, width))


class View:
    """What a camera at `pose` sees in a picture of this `shape`."""

    def __init__(self, pose: Pose, shape: tuple[int, ...], settings: HeadSettings) -> None:
        self._pose, self._x, self._y = pose, shape[1] / 2, shape[0] / 2
        self._focal = focal_length(settings.field_of_view, shape[1])

    def bearing(self, point: Point) -> Pose:
        return Pose(
            self._pose.pan + math.degrees(math.atan2(point[0] - self._x, self._focal)),
            self._pose.tilt + math.degrees(math.atan2(self._y - point[1], self._focal)),
        )

    def point(self, bearing: Pose) -> Point:
        right, up = (
            self._focal * math.tan(math.radians(min(max(there - here, -85), 85)))
            for there, here in zip(bearing, self._pose, strict=True)
        )
        return self._x + right, self._y - up
