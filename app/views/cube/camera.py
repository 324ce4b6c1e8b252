"""Where the cube is seen from. The projection is parallel, so distances stay comparable."""

from dataclasses import dataclass, replace

import numpy as np

from ...engine.utils.arrays import Array

_MARGIN = 0.94


@dataclass(frozen=True)
class Viewpoint:
    azimuth: float = -62.0  # degrees around z; at 0, x runs to the right and y into the screen
    elevation: float = 34.0
    zoom: float = 1.0
    pan_x: float = 0.0  # in halves of the view's shorter side
    pan_y: float = 0.0

    def turned(self, sideways: float, upward: float) -> "Viewpoint":
        elevation = float(np.clip(self.elevation + upward, -90, 90))
        return replace(self, azimuth=(self.azimuth + sideways) % 360, elevation=elevation)

    def zoomed(self, factor: float) -> "Viewpoint":
        return replace(self, zoom=float(np.clip(self.zoom * factor, 0.3, 30)))

    def panned(self, right: float, up: float) -> "Viewpoint":
        return replace(self, pan_x=self.pan_x + right, pan_y=self.pan_y + up)

    def rotation(self) -> Array:
        """Rows: the directions right, up and away."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        right, ahead = [np.cos(turn), -np.sin(turn), 0], np.array([np.sin(turn), np.cos(turn), 0])
        vertical = np.array([0, 0, 1])
        up = np.cos(tilt) * vertical + np.sin(tilt) * ahead
        return np.array([right, up, np.cos(tilt) * ahead - np.sin(tilt) * vertical])

    def matrix(self, bounds: "Bounds", width: float, height: float) -> Array:
        """From the cube's coordinates to pixels from the left and the top, and depth in radii."""
        half, matrix = min(width, height) / 2, np.eye(4)
        scale = np.array([half, -half, 1]) * np.append([self.zoom * _MARGIN] * 2, 1) / bounds.radius
        matrix[:3, :3] = scale[:, None] * self.rotation()
        matrix[:3, 3] = -matrix[:3, :3] @ bounds.centre
        matrix[:2, 3] += (width / 2 + half * self.pan_x, height / 2 - half * self.pan_y)
        return matrix


@dataclass(frozen=True)
class Bounds:
    centre: Array
    radius: float

    @classmethod
    def around(cls, positions: Array) -> "Bounds":
        centre = (positions.min(axis=0) + positions.max(axis=0)) / 2
        return cls(centre, float(np.sqrt(((positions - centre) ** 2).sum(axis=1).max())) or 1.0)


def projected(points: Array, matrix: Array) -> Array:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


VIEWPOINTS = {
    "Angled": Viewpoint(),
    "Top": Viewpoint(0, 90),
    "Left": Viewpoint(90, 0),
    "Right": Viewpoint(270, 0),
    "Front": Viewpoint(180, 0),
    "Back": Viewpoint(0, 0),
}
