"""The brain and the scalp as tinted glass, which is laid over the neurons.

It is drawn here and not by OpenGL, so that exports and reports show the very same picture.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import numpy as np
from PySide6.QtGui import QImage

from ...engine.utils.arrays import Array
from ...engine.utils.jit import filling_kernel
from ...engine.utils.simd import filled, load, store
from ..widgets.theme import Colours, category, rgba
from .camera import Bounds, projected

HEAD_BOUNDS = Bounds(np.array([0.0, -10, 4]), 103)
LANDMARKS = {"L": (-96, 22, 0), "R": (96, 22, 0), "nose": (0, 90, -32)}

_LIGHT = np.array([-0.35, 0.45, -0.82])  # toward it: from the upper left, in front
_RGBA = (0,) * 4
_NECK = (-85, -50)  # the heights between which the scalp fades in


@dataclass(frozen=True)
class _Surface:
    points: Array
    faces: Array
    normals: Array

    @classmethod
    def of(cls, tenths: Array, faces: Array) -> "_Surface":
        points, faces = tenths.astype(np.float32) / 10, faces.astype(np.int32)
        first, second, third = points[faces.T]
        normals = np.zeros_like(points)
        np.add.at(normals, faces.T, np.cross(second - first, third - first))
        return cls(points, faces, normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-9))


@dataclass(frozen=True, eq=False)
class Head:
    brain: _Surface
    scalp: _Surface
    depths: Array  # of each point of the brain: 1 at the bottom of a fold, 0 on top
    lobes: Array
    lobe_names: tuple[str, ...]

    def lobe_colours(self) -> dict[str, str]:
        return {self.lobe_names[lobe]: category(lobe) for lobe in np.unique(self.lobes).tolist()}

    def image(
        self, matrix: Array, rotation: Array, size: tuple[int, int], colours: Colours, lobes: bool
    ) -> QImage:
        """`matrix` leads to the image's pixels. Most repaints are from the same viewpoint."""
        matrices = (tuple(map(tuple, each.tolist())) for each in (matrix, rotation))
        return _remembered(self, *matrices, size, colours, lobes)

    def drawn(
        self, matrix: Array, rotation: Array, size: tuple[int, int], colours: Colours, lobes: bool
    ) -> QImage:
        pixels = np.zeros((size[1], size[0], 4), np.uint8)
        dark = rgba(colours.paper)[0] < 0.5
        tint = rgba("#b9c8de" if dark else "#2c3a4f")[None]
        rim = 1 - abs(self.scalp.normals @ rotation[2].astype(np.float32))
        fading = np.interp(self.scalp.points[:, 2], _NECK, (0, 1))
        layers = [(self.scalp, tint, (0.025 + 0.3 * rim**3) * fading)]
        lit = np.maximum(0, self.brain.normals @ (_LIGHT @ rotation).astype(np.float32))
        # On white the glass adds shadow, and on black it adds light.
        shade = 0.3 * (1 - lit) + 0.2 * self.depths
        opacity = 0.42 - 0.8 * shade if dark else 0.03 + shade
        if lobes:
            hues = np.array([rgba(category(lobe)) for lobe in range(len(self.lobe_names))])
            tint, opacity = 0.8 * hues[self.lobes] + 0.2 * tint, opacity + 0.2
        for surface, hue, alpha in (*layers, (self.brain, tint, opacity)):
            shades = np.empty((len(alpha), 4), np.float32)
            shades[:, 3] = 255 * alpha.clip(0, 1)
            shades[:, :3] = hue[:, :3] * shades[:, 3:]
            corners = projected(surface.points, matrix.astype(np.float32))
            _lay_over(pixels, corners, surface.faces, shades)
        kind = QImage.Format.Format_RGBA8888_Premultiplied
        return QImage(pixels.data, *size, kind).convertToFormat(
            QImage.Format.Format_ARGB32_Premultiplied
        )


@lru_cache(maxsize=3)
def _remembered(head: Head, matrix: Any, rotation: Any, *rest: Any) -> QImage:
    return head.drawn(np.array(matrix), np.array(rotation), *rest)


@cache
def head() -> Head:
    """The first call compiles the drawing, so it should come from a worker."""
    with files("neucube_gui.resources").joinpath("head_surfaces.npz").open("rb") as file:
        stored = dict(np.load(file))
    brain, scalp = (
        _Surface.of(stored[f"{n}_points"], stored[f"{n}_faces"]) for n in ("brain", "scalp")
    )
    depths = (stored["depths"] / 100 + 0.4).clip(0, 1).astype(np.float32)
    _lay_over(np.zeros((1, 1, 4), np.uint8), scalp.points, scalp.faces[:0], np.zeros((0, 4), "f"))
    return Head(brain, scalp, depths, stored["lobes"], tuple(stored["lobe_names"].tolist()))


def _lay_over(pixels: Array, corners: Array, faces: Array, shades: Array) -> None:
    """Blends the nearest side of a surface over the pixels. Colours are premultiplied."""
    height, width, _ = pixels.shape
    nearest = np.full((height, width), np.inf, np.float32)
    seen, shares = np.empty((height, width), np.int32), np.empty((height, width, 2), np.float32)
    _rasterise(pixels, corners, faces, shades, nearest, seen, shares, np.empty(4, np.float32))


@filling_kernel
def _rasterise(
    pixels: Array,
    corners: Array,
    faces: Array,
    shades: Array,
    nearest: Array,
    seen: Array,
    shares: Array,
    own: Array,
) -> None:
    height, width, _ = pixels.shape
    zero, one = np.float32(0), np.float32(1)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        x, y, z = corners[a, 0], corners[a, 1], corners[a, 2]
        bx, by, bz = corners[b, 0] - x, corners[b, 1] - y, corners[b, 2] - z
        cx, cy, cz = corners[c, 0] - x, corners[c, 1] - y, corners[c, 2] - z
        area = bx * cy - by * cx
        if area >= 0:  # it faces away
            continue
        left, right = int(np.ceil(x + min(bx, cx, zero))), int(np.floor(x + max(bx, cx, zero)))
        top, bottom = int(np.ceil(y + min(by, cy, zero))), int(np.floor(y + max(by, cy, zero)))
        inverse = one / area
        for row in range(max(0, top), min(height, bottom + 1)):
            depths, down = nearest[row], np.float32(row) - y
            for column in range(max(0, left), min(width, right + 1)):
                across = np.float32(column) - x
                to_b, to_c = (
                    (across * cy - down * cx) * inverse,
                    (down * bx - across * by) * inverse,
                )
                depth = z + to_b * bz + to_c * cz
                if min(to_b, to_c, one - to_b - to_c) >= -1e-4 and depth < depths[column]:
                    depths[column], seen[row, column] = depth, face
                    shares[row, column, 0], shares[row, column, 1] = to_b, to_c
    for row in range(height):
        for column in range(width):
            if nearest[row, column] < np.inf:
                corner = faces[seen[row, column]]
                shade = load(shades, 4 * corner[0], _RGBA)
                to_b, to_c = (
                    filled(shares[row, column, 0], shade),
                    filled(shares[row, column, 1], shade),
                )
                by_b, by_c = load(shades, 4 * corner[1], _RGBA), load(shades, 4 * corner[2], _RGBA)
                store(own, 0, shade + to_b * (by_b - shade) + to_c * (by_c - shade))
                kept, pixel = one - own[3] / np.float32(255), pixels[row, column]
                for part in range(4):
                    pixel[part] = np.int32(own[part] + kept * pixel[part])
