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
        """From the cube's coordinates to OpenGL's, which run from -1 to 1 across the view."""
        aspect = min(width, height) / np.array([width, height])
        scale = np.append(aspect * self.zoom * _MARGIN, 0.9) / bounds.radius
        matrix = np.eye(4)
        matrix[:3, :3] = scale[:, None] * self.rotation()
        matrix[:3, 3] = -matrix[:3, :3] @ bounds.centre
        matrix[:2, 3] += aspect * (self.pan_x, self.pan_y)
        return matrix

    def project(self, points: Array, bounds: "Bounds", width: float, height: float) -> Array:
        """Pixels from the left and from the top, and depth."""
        matrix = self.matrix(bounds, width, height)
        unit = points @ matrix[:3, :3].T + matrix[:3, 3]
        return np.asarray(unit * (width / 2, -height / 2, 1) + (width / 2, height / 2, 0))


@dataclass(frozen=True)
class Bounds:
    centre: Array
    radius: float

    @classmethod
    def around(cls, positions: Array) -> "Bounds":
        centre = (positions.min(axis=0) + positions.max(axis=0)) / 2
        return cls(centre, float(np.sqrt(((positions - centre) ** 2).sum(axis=1).max())) or 1.0)


VIEWPOINTS = {
    "Angled": Viewpoint(),
    "Top": Viewpoint(0, 90),
    "Side": Viewpoint(90, 0),
    "Front": Viewpoint(180, 0),
}
